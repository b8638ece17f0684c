/* Case: runs the one refinement whose name is the value of `control`. */
#include "directors/fsm/modal.h"

typedef struct {
    epi_value control; /* the value for which `current` was chosen */
    int current;       /* a rank, or -1 for an empty refinement */
} choice;

typedef struct {
    int port, param;
} control_input;

static void declare(epi_elab *e, epi_unit *unit) {
    control_input *control = EPI_NEW(epi_elab_ctx(e), control_input, 1);
    control->port = epi_unit_port(unit, "control");
    if (control->port < 0 || unit->ports[control->port].param < 0)
        epi_raise(epi_elab_ctx(e), "a CaseDirector belongs in a Case");
    control->param = unit->ports[control->port].param;
    unit->ports[control->port].flags |= EPI_MANUAL;
    unit->plan = control;
    const epi_nodes refinements = unit->node->members[EPI_ENTITY];
    for (int i = 0; i < refinements.count; i++) {
        const epi_node *node = refinements.items[i];
        if (node->slot < 0 && !(node->flags & EPI_NODE_CLASS) && node->members[EPI_ENTITY].count)
            epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &node->site,
                         "a refinement needs a director of its own");
    }
}

static void start(epi_actor *self, void *state) {
    *(choice *)state = (choice){epi_unknown(), -1};
    for (int i = 0; i < self->child_count; i++) epi_start(self->children[i]);
}

static int rank_for(const epi_actor *self, epi_value control) {
    const char *name = control.kind == EPI_STRING ? epi_chars(self->cx, control)
                       : epi_is_present(control)  ? epi_print(self->cx, control)
                                                  : "default";
    const epi_node *node = epi_node_member(self->unit->node, EPI_ENTITY, name);
    if (!node) node = epi_node_member(self->unit->node, EPI_ENTITY, "default");
    return node && node->slot >= 0 ? self->run->actors[node->slot].rank : -1;
}

/* The token replaces any that the refinement has left unread. */
static void pass_input(epi_actor *self, int port, int channel, const epi_actor *refinement) {
    const epi_value v = epi_take(self, port, channel);
    if (!epi_is_present(v) || channel >= epi_fanout(self, port)) return;
    const epi_ints receivers = self->ports[port].out[channel].receivers;
    for (int i = 0; i < receivers.count; i++) {
        epi_channel *c = &self->run->channels[receivers.items[i]];
        if (c->reader != refinement) continue;
        epi_channel_reset(c);
        epi_put(c, v);
    }
}

static bool ready(epi_actor *self, void *state) {
    const control_input *control = self->plan;
    choice *s = state;
    epi_update(self, control->port);
    const epi_value value = self->run->params[control->param];
    if (!epi_identical(value, s->control)) *s = (choice){value, rank_for(self, value)};
    epi_actor *refinement = s->current < 0 ? NULL : self->children[s->current];
    for (int port = 0; port < self->port_count; port++) {
        if ((self->ports[port].flags & (EPI_IN | EPI_PARAMETER)) != EPI_IN) continue;
        for (int i = 0; i < epi_width(self, port); i++) pass_input(self, port, i, refinement);
    }
    return !refinement || epi_prefire(refinement);
}

static void fire(epi_actor *self, void *state) {
    const choice *s = state;
    if (s->current >= 0) epi_fire(self->children[s->current]);
    epi_pass_outputs(self);
}

static void commit(epi_actor *self, void *state) {
    const choice *s = state;
    if (s->current >= 0 && !epi_postfire(self->children[s->current])) epi_end(self);
}

/* A Continuous refinement shares the steps of the director outside. */
static epi_actor *stepper(const epi_actor *self) {
    const choice *s = self->state;
    epi_actor *refinement = s->current < 0 ? NULL : self->children[s->current];
    const bool steps = refinement && refinement->inside &&
                       refinement->def->directing->domain == EPI_DOMAIN_CONTINUOUS;
    return steps ? refinement : NULL;
}

static bool objects(epi_actor *self, double *size) {
    epi_actor *refinement = stepper(self);
    return refinement && refinement->def->stepping->objects(refinement, size);
}

static double suggest(epi_actor *self) {
    epi_actor *refinement = stepper(self);
    return refinement ? refinement->def->stepping->suggest(refinement) : INFINITY;
}

static void roll_back(epi_actor *self) {
    epi_actor *refinement = stepper(self);
    if (refinement) refinement->def->stepping->roll_back(refinement);
}

static const epi_stepping stepping = {
    .objects = objects, .suggest = suggest, .roll_back = roll_back};
static const epi_directing directing = {.domain = EPI_DOMAIN_CASE, .receivers = EPI_QUEUE};

const epi_class epi_case_director_class = {
    .name = "ptolemy.actor.lib.hoc.CaseDirector",
    .doc = "The director inside a Case.",

    .state = EPI_SHAPE(choice, 1, 0),
    .declare = declare,
    .start = start,
    .ready = ready,
    .fire = fire,
    .commit = commit,
    .stepping = &stepping,
    .directing = &directing,
};

const epi_class epi_case_refinement_class = {
    .name = "ptolemy.actor.lib.hoc.Refinement",
    .short_name = "",
    .doc = "One of the submodels of a Case, with a director of its own.",
    .traits = EPI_COMPOSITE,
};

static void create(epi_loader *loader, epi_node *node) {
    epi_tree_add(loader, node, EPI_PROPERTY, "control", "ptolemy.actor.parameters.PortParameter",
                 "true");
    epi_tree_add(loader, node, EPI_PROPERTY, "_director", epi_case_director_class.name, NULL);
    epi_tree_add(loader, node, EPI_ENTITY, "default", epi_case_refinement_class.name, NULL);
}

const epi_class epi_case_class = {
    .name = "ptolemy.actor.lib.hoc.Case",
    .doc = "Runs the refinement whose name is the value of control, or else the one named default.",
    .traits = EPI_COMPOSITE,
    .create = create,
};
