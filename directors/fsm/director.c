/* The director of a modal model: it fires the controller, which fires the refinements. */
#include "directors/fsm/hybrid.h"
#include "kernel/equations/equations.h"

const epi_param_def epi_modal_params[] = {{"controllerName", "_Controller", NULL, EPI_LITERAL}};

static const epi_unit *controller_unit(epi_elab *e, const epi_unit *unit) {
    const epi_node *node = epi_controller_of(unit->node);
    if (!node || !epi_def_of(node) || epi_def_of(node)->declare != epi_machine_declare ||
        node->slot < 0)
        epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &unit->director_node->site,
                     "controllerName must name an FSMActor beside this director");
    return epi_elab_model(e)->units.items[node->slot];
}

/* The copies of a mirrored output all have one type. */
void epi_modal_declare(epi_elab *e, epi_unit *unit) {
    controller_unit(e, unit);
    if (!epi_node_member(unit->node, EPI_PROPERTY, "directorClass")) return;
    for (int i = 0; i < unit->port_count; i++) {
        epi_port *port = &unit->ports[i];
        for (int j = 0; port->flags & EPI_OUT && j < unit->children.count; j++) {
            epi_unit *child = unit->children.items[j];
            const int copy = epi_unit_port(child, port->node->site.name);
            if (copy >= 0) epi_type_at_least(e, &child->ports[copy].type, &port->type);
        }
    }
}

static void feed(const epi_model *model, bool *feeds, epi_ints refinements) {
    for (int i = 0; i < refinements.count; i++)
        feeds[model->units.items[refinements.items[i]]->rank] = true;
}

/* Marks the refinements that may fire from a state on, along its transitions with those flags. */
static void feed_from(const epi_machine *p, bool *feeds, bool *seen, int from, unsigned wanted) {
    const epi_mode *mode = &p->modes.items[from];
    if (seen[from] || (mode->flags & wanted) != wanted) return;
    seen[from] = true;
    feed(p->model, feeds, mode->refinements);
    for (int i = 0; i < mode->out.count; i++) {
        const epi_transition *t = mode->out.items[i];
        if ((t->flags & wanted) != wanted) continue;
        feed(p->model, feeds, t->refinements);
        feed_from(p, feeds, seen, t->to, EPI_IMMEDIATE);
    }
}

/* Ptolemy II looks only one preemptive transition ahead. Any other state that a chain passes
 * through acts on the inputs that it was last given. */
static void feed_nearby(const epi_machine *p, bool *feeds, const epi_mode *mode) {
    feed(p->model, feeds, mode->refinements);
    for (int i = 0; i < mode->out.count; i++) {
        const epi_transition *t = mode->out.items[i];
        const epi_mode *next = &p->modes.items[t->to];
        feed(p->model, feeds, t->refinements);
        if (t->flags & EPI_PREEMPTIVE) feed(p->model, feeds, next->refinements);
    }
}

static void classify_receiver(epi_ctx *cx, epi_modal *plan, const epi_unit *unit, int index) {
    const epi_model *model = plan->model;
    const epi_receiver *receiver = &model->receivers.items[index];
    const epi_unit *reader = model->units.items[receiver->at.unit];
    const bool is_output = reader->ports[receiver->at.port].flags & EPI_OUT;
    const bool is_controller = reader == unit->children.items[plan->controller];
    if (!is_output && !receiver->senders.count)
        EPI_APPEND(cx, plan->silent, index);
    else if (is_output || is_controller ||
             model->senders.items[receiver->senders.items[0]].at.unit != unit->index)
        EPI_APPEND(cx, plan->cells, index);
}

void epi_modal_prepare(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_unit *controller = controller_unit(e, unit);
    const epi_machine *p = controller->plan;
    epi_modal *plan = EPI_NEW(cx, epi_modal, 1);
    *plan = (epi_modal){p->model, controller->rank, -1, EPI_NEW(cx, bool *, p->modes.count)};
    for (int i = 0; i < unit->children.count; i++)
        if (unit->children.items[i]->def == &epi_equations_class) plan->equations = i;
    bool *seen = EPI_NEW(cx, bool, p->modes.count);
    for (int i = 0; i < p->modes.count; i++) {
        plan->feeds[i] = EPI_NEW(cx, bool, unit->children.count);
        plan->feeds[i][controller->rank] = true;
        if (plan->equations >= 0) plan->feeds[i][plan->equations] = true;
        if (epi_unit_has_quirk(controller, EPI_QUIRK_STALE_INPUTS))
            feed_nearby(p, plan->feeds[i], &p->modes.items[i]);
        else
            feed_from(p, plan->feeds[i], memset(seen, false, (size_t)p->modes.count), i, 0);
    }
    for (int i = 0; i < unit->receivers; i++)
        classify_receiver(cx, plan, unit, unit->first_receiver + i);
    unit->plan = plan;
}

/* A modal model has the tag of the director above, less the time for which it was suspended. */
bool epi_modal_ready(epi_actor *self, void *state) {
    epi_tag *now = &self->inside->now;
    now->microstep = self->parent ? epi_microstep(self) : 1;
    if (self->parent && epi_has_quirk(self, EPI_QUIRK_SUB_MACHINE_RUNS)) now->time = epi_now(self);
    return true;
}

void epi_modal_start_children(epi_actor *self) {
    const epi_modal *plan = self->plan;
    epi_modal_ready(self, NULL);
    for (int i = 0; i < plan->silent.count; i++)
        epi_put(&self->run->channels[plan->silent.items[i]], epi_absent());
    if (plan->equations >= 0) epi_start(epi_modal_equations(self));
    epi_start(epi_controller(self));
    for (int i = 0; i < self->child_count; i++)
        if (i != plan->controller && i != plan->equations) epi_start(self->children[i]);
}

void epi_modal_start(epi_actor *self, void *state) {
    epi_modal_start_children(self);
    for (int port = 0; port < self->port_count; port++)
        for (int i = 0; self->ports[port].flags & EPI_OUT && i < epi_width(self, port); i++)
            if (epi_has_new(self, port, i)) epi_send_at(self, port, i, epi_take(self, port, i));
    epi_modal_empty_cells(self);
}

void epi_modal_begin_firing(epi_actor *self) {
    epi_modal_pass_inputs(self);
    if (epi_modal_equations(self)) epi_fire(epi_modal_equations(self));
}

void epi_modal_fire(epi_actor *self, void *state) {
    epi_modal_begin_firing(self);
    epi_machine_fire(epi_controller(self));
    epi_modal_pass_outputs(self, EPI_FULL_FIRING);
}

void epi_modal_commit(epi_actor *self, void *state) {
    if (epi_modal_equations(self)) epi_postfire(epi_modal_equations(self));
    if (!epi_postfire(epi_controller(self))) epi_end(self);
    epi_modal_empty_cells(self);
}

void epi_modal_rates(epi_actor *self, int port, epi_rates *rates) {
    epi_actor *m = epi_controller(self);
    const int inner = epi_modal_inner_port(self, port, 0, m);
    if (inner >= 0 && !rates->initial) rates->initial = epi_port_rates(m, inner).initial;
}

/* At the top level, a request is all that moves time. */
static epi_time request(epi_actor *self, epi_actor *child, epi_time t, int64_t microstep) {
    if (!self->parent) {
        if (t > self->inside->now.time && epi_time_is_finite(t)) self->inside->now.time = t;
        return t;
    }
    const epi_time outer = epi_outer_time(self, t),
                   offered = epi_request_tag(self, outer, microstep);
    return offered == outer ? t : epi_local_time(self, offered);
}

/* A refinement must not run ahead of a transition that is about to be taken. */
epi_time epi_modal_next_time(epi_actor *self) {
    if (!self->parent || epi_has_candidate(epi_controller(self), EPI_ON_ERROR | EPI_ON_TERMINATION))
        return self->inside->now.time;
    return epi_local_time(self, epi_next_time(self->parent));
}

static void resumed(epi_actor *self) {
    epi_actor *m = epi_controller(self);
    if (epi_has_quirk(self, EPI_QUIRK_SUB_MACHINE_RUNS)) return;
    epi_state_of(m)->alarm = EPI_NEVER;
    if (epi_step_of(self)) {
        epi_refinements_resume(m, epi_current_mode(m));
        return;
    }
    /* A solver that has run ahead keeps its anchor, as the clock that it follows stood still. */
    const epi_ints refinements = epi_current_mode(m)->refinements;
    for (int i = 0; i < refinements.count; i++) {
        epi_actor *refinement = epi_refinement(m, refinements, i);
        if (epi_has_modes(refinement->unit)) resumed(refinement);
    }
}

static const epi_value *is_in_state(epi_actor *self, const epi_node *state) {
    epi_actor *m = epi_controller(self);
    int mode = 0;
    while (epi_machine_of(m)->modes.items[mode].node != state) mode++;
    return &epi_memory_of(m)->is_current[mode];
}

const epi_directing epi_modal_directing = {
    .domain = EPI_DOMAIN_MODAL,
    .receivers = EPI_LATEST,
    .has_microsteps = true,
    .request = request,
    .next_time = epi_modal_next_time,
    .resumed = resumed,
    .is_in_state = is_in_state,
};

const epi_class epi_fsm_director_class = {
    .name = "ptolemy.domains.modal.kernel.FSMDirector",
    .doc = "Runs a modal model: the refinements of the current state fire, and then a transition "
           "may be taken.",
    EPI_MODAL_HOOKS,
    .start = epi_modal_start,
    .fire = epi_modal_fire,
    .commit = epi_modal_commit,
    .rates = epi_modal_rates,
    .directing = &epi_modal_directing,
};
