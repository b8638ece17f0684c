/* Reading the states and transitions of a machine from the tree. */
#include "directors/fsm/modal.h"

static bool flag(epi_machine *p, const epi_node *node, const char *name) {
    const epi_value v = epi_elab_value(p->elab, epi_node_member(node, EPI_PROPERTY, name));
    return epi_is_present(v) && epi_truth(p->cx, v);
}

epi_node *epi_controller_of(const epi_node *composite) {
    const char *name = epi_node_text(epi_node_director(composite), "controllerName");
    return name ? epi_node_member(composite, EPI_ENTITY, name) : NULL;
}

static const char *near_entity(epi_ctx *cx, const epi_node *container, const char *name) {
    epi_near near = {.wanted = name};
    for (int i = 0; container && i < container->members[EPI_ENTITY].count; i++)
        epi_near_offer(&near, container->members[EPI_ENTITY].items[i]->site.name);
    return epi_near_hint(cx, &near);
}

epi_nodes epi_refinements_of(epi_ctx *cx, const epi_node *machine, const epi_node *owner) {
    const epi_node *container = epi_node_parent(machine);
    epi_nodes found = {0};
    for (const char *rest = epi_node_text(owner, "refinementName"); rest && *rest;) {
        const size_t length = strcspn(rest, ",");
        const char *name = epi_trim(cx, epi_copy_text(cx, rest, length));
        rest += length + (rest[length] == ',');
        if (!*name) continue;
        epi_node *entity = epi_node_member(container, EPI_ENTITY, name);
        if (!entity || entity == machine)
            epi_raise_at(cx, EPI_FAULT_MODEL, &owner->site, "there is no refinement '%s'%s", name,
                         entity ? "" : near_entity(cx, container, name));
        EPI_APPEND(cx, found, entity);
    }
    return found;
}

/* An empty refinement needs no director, and then has no unit. */
static epi_ints refinement_units(epi_machine *p, const epi_node *owner) {
    const epi_nodes nodes = epi_refinements_of(p->cx, p->unit->node, owner);
    if (nodes.count && !p->controls)
        epi_raise(p->cx, "only the controller of a modal model can have refinements; use a "
                         "ModalModel in place of the FSMActor");
    epi_ints units = {0};
    for (int i = 0; i < nodes.count; i++) {
        if (nodes.items[i]->slot >= 0)
            EPI_APPEND(p->cx, units, nodes.items[i]->slot);
        else if (nodes.items[i]->members[EPI_ENTITY].count ||
                 nodes.items[i]->members[EPI_RELATION].count)
            epi_raise_at(p->cx, EPI_FAULT_MODEL, &nodes.items[i]->site,
                         "a refinement needs a director of its own");
    }
    return units;
}

static void note_place(epi_machine *p, const epi_node *node, int index) {
    int *place = EPI_NEW(p->cx, int, 1);
    *place = index;
    epi_table_put(p->cx, &p->places, node, "", place);
}

static void add_mode(epi_machine *p, const epi_node *node) {
    p->cx->site = &node->site;
    epi_mode mode = {node, flag(p, node, "isFinalState"), .refinements = refinement_units(p, node)};
    mode.nests = mode.refinements.count > 0;
    for (int i = 0; i < mode.refinements.count; i++) {
        mode.nests &= epi_has_modes(p->model->units.items[mode.refinements.items[i]]);
        epi_ints_include(p->cx, &p->refinements, mode.refinements.items[i]);
    }
    note_place(p, node, p->modes.count);
    EPI_APPEND(p->cx, p->modes, mode);
}

/* The last state marked, by flag or by name; failing that the first, unless it says otherwise. */
static int initial_mode(epi_machine *p) {
    const epi_node *machine = p->unit->node;
    const char *text = epi_node_text(machine, "initialStateName");
    const char *name = epi_trim(p->cx, text ? text : "");
    for (int i = p->modes.count - 1; i >= 0; i--) {
        const epi_node *node = p->modes.items[i].node;
        if (flag(p, node, "isInitialState") || epi_same(node->site.name, name)) return i;
    }
    p->cx->site = &machine->site;
    if (*name)
        epi_raise(p->cx, "initialStateName is '%s', but there is no such state%s", name,
                  near_entity(p->cx, machine, name));
    if (!p->modes.count) epi_raise(p->cx, "the state machine has no states; add at least one");
    if (epi_node_member(p->modes.items->node, EPI_PROPERTY, "isInitialState")->flags &
        EPI_NODE_GIVEN)
        epi_raise(p->cx, "the state machine has no initial state; mark one as initial");
    return 0;
}

/* The state at one end of a transition. */
static int end_of(epi_machine *p, const epi_node *relation, const char *port) {
    int found = -1;
    for (int i = 0; i < relation->outside.count; i++) {
        const epi_node *end = relation->outside.items[i];
        if (!end || !epi_same(end->site.name, port)) continue;
        const int *place = epi_table_get(&p->places, epi_node_parent(end), "");
        if (place && found >= 0)
            epi_raise(p->cx, "a transition can be linked to only one %s", port);
        if (place) found = *place;
    }
    return found;
}

static unsigned transition_flags(epi_machine *p, const epi_node *node) {
    static const char *const names[] = {"preemptive",       "immediate", "defaultTransition",
                                        "nondeterministic", "history",   "error",
                                        "termination"};
    unsigned flags = 0;
    for (int i = 0; i < EPI_COUNT(names); i++)
        if (flag(p, node, names[i])) flags |= EPI_BIT(i);
    if (epi_node_compare_version(node, "9.0.devel") > 0) return flags;
    /* Until that version, a transition kept history unless told to reset. */
    return flag(p, node, "reset") ? flags & ~(unsigned)EPI_HISTORY : flags | EPI_HISTORY;
}

static bool is_action_list(const epi_node *property, const char *name, const char *class_name) {
    return epi_same(property->site.name, name) ||
           (epi_class_name(property) && strstr(epi_class_name(property), class_name));
}

static void read_guard(epi_machine *p, epi_transition *t) {
    const epi_node *guard = epi_node_member(t->node, EPI_PROPERTY, "guardExpression");
    t->guard = guard->text ? epi_expr_parse(p->cx, guard->text, guard->dialect) : NULL;
    const epi_ints locals = epi_machine_mentions(p, t->guard);
    for (int i = 0; i < locals.count; i++) {
        const int input = locals.items[i] / EPI_LOCALS_PER_INPUT;
        if (input < p->inputs.count) epi_ints_include(p->cx, &t->mentions, input);
    }
}

static void add_transition(epi_machine *p, const epi_node *node) {
    p->cx->site = &node->site;
    epi_transition t = {node, .from = end_of(p, node, "outgoingPort"),
                        .to = end_of(p, node, "incomingPort")};
    if (t.from < 0) return; /* nothing can take it */
    if (t.to < 0) epi_raise(p->cx, "the transition leads nowhere; link it to an incomingPort");
    t.label = epi_format(p->cx, "%s->%s", p->modes.items[t.from].node->site.name,
                         p->modes.items[t.to].node->site.name);
    t.flags = transition_flags(p, node);
    t.refinements = refinement_units(p, node);
    read_guard(p, &t);
    for (int i = 0; i < node->members[EPI_PROPERTY].count; i++) {
        const epi_node *list = node->members[EPI_PROPERTY].items[i];
        if (is_action_list(list, "outputActions", ".OutputActionsAttribute"))
            epi_actions_declare(p, &t, list, &t.output_actions);
        else if (is_action_list(list, "setActions", ".CommitActionsAttribute"))
            epi_actions_declare(p, &t, list, &t.set_actions);
    }
    note_place(p, node, p->transitions.count);
    EPI_APPEND(p->cx, p->transitions, t);
}

static const char *flaw_of(const epi_mode *mode, const epi_transition *t) {
    if (mode->final) return "leaves a final state";
    if (t->flags & EPI_ON_ERROR && t->flags & (EPI_PREEMPTIVE | EPI_ON_TERMINATION))
        return "is an error transition, so it cannot be a preemptive or termination transition";
    if (!(t->flags & EPI_ON_TERMINATION)) return NULL;
    if (t->flags & EPI_PREEMPTIVE) return "is a termination transition, so it cannot be preemptive";
    if (!mode->refinements.count)
        return "is a termination transition, but its state has no refinement that could end";
    if (t->output_actions.count && !mode->nests)
        return "is a termination transition, which is taken too late to have output actions "
               "unless all the refinements are state machines";
    return NULL;
}

static void list_outgoing(epi_machine *p, epi_mode *mode) {
    const epi_nodes links = epi_node_member(mode->node, EPI_PORT, "outgoingPort")->outside;
    for (int i = 0; i < links.count; i++) {
        const int *place = epi_table_get(&p->places, links.items[i], "");
        if (!place) continue;
        const epi_transition *t = &p->transitions.items[*place];
        EPI_APPEND(p->cx, mode->out, t);
        mode->flags |= t->flags;
        const char *flaw = flaw_of(mode, t);
        if (flaw) mode->flaw = epi_format(p->cx, "the transition %s %s", t->label, flaw);
    }
}

static int tolerance_above(const epi_unit *unit) {
    while ((unit = unit->parent))
        if (unit->def->directing->domain == EPI_DOMAIN_CONTINUOUS)
            return epi_node_member(unit->director_node, EPI_PROPERTY, "errorTolerance")->slot;
    return -1;
}

void epi_machine_declare(epi_elab *e, epi_unit *unit) {
    epi_machine *p = EPI_NEW(epi_elab_ctx(e), epi_machine, 1);
    *p = (epi_machine){.cx = epi_elab_ctx(e), .elab = e, .model = epi_elab_model(e), .unit = unit};
    unit->plan = p;
    p->controls =
        epi_has_modes(unit->parent) && epi_controller_of(unit->parent->node) == unit->node;
    p->hybrid = p->controls && unit->parent->def == &epi_hybrid_modal_director_class;
    p->multirate = p->controls && unit->parent->def == &epi_multirate_fsm_director_class;
    p->stepped = p->hybrid || unit->parent->def->directing->domain == EPI_DOMAIN_CONTINUOUS;
    p->tolerance = tolerance_above(unit);
    if (p->controls) p->equations = epi_equations_in(epi_outermost_modal(unit->parent->node));
    p->state_dependent = flag(p, unit->node, "stateDependentCausality");

    const epi_nodes *members = unit->node->members;
    for (int i = 0; i < members[EPI_ENTITY].count; i++) {
        const epi_node *node = members[EPI_ENTITY].items[i];
        if (node->flags & EPI_NODE_CLASS) continue;
        if (epi_def_of(node) != &epi_state_class)
            epi_raise_at(p->cx, EPI_FAULT_MODEL, &node->site,
                         "a state machine holds only states; put actors in a state's refinement");
        add_mode(p, node);
    }
    p->initial = initial_mode(p);
    /* The file that has its states counts, not one that only makes an instance of it. */
    unit->dialect = p->modes.items->node->dialect;
    if (p->controls) unit->parent->dialect = unit->dialect;
    for (int i = 0; i < unit->port_count; i++)
        if (unit->ports[i].flags & EPI_OUT) unit->ports[i].flags |= EPI_EVENTS;
    epi_machine_bind_names(p);
    for (int i = 0; i < members[EPI_RELATION].count; i++)
        if (epi_def_of(members[EPI_RELATION].items[i]) == &epi_transition_class)
            add_transition(p, members[EPI_RELATION].items[i]);
    for (int i = 0; i < p->modes.count; i++) list_outgoing(p, &p->modes.items[i]);
}

typedef struct {
    epi_machine *plan;
    epi_transition *transition;
} guard_job;

static void compile_guard(void *arg) {
    const guard_job *job = arg;
    epi_transition *t = job->transition;
    job->plan->cx->site = &t->node->site;
    if (t->guard) t->code = epi_expr_compile(job->plan->cx, t->guard, &job->plan->scope);
}

/* Ptolemy II notices an undefined name only when evaluation reaches it, so a saved model that works
 * may hold one. */
static void compile_transition(epi_machine *p, epi_transition *t) {
    if (!epi_try(p->cx, compile_guard, &(guard_job){p, t})) {
        if (!epi_unit_has_quirk(p->unit, EPI_QUIRK_LATE_NAME_ERRORS)) epi_reraise(p->cx);
        t->mistake = epi_format(p->cx, "%s", p->cx->problem.message);
    }
    epi_actions_compile(p, &t->output_actions);
    epi_actions_compile(p, &t->set_actions);
}

void epi_machine_prepare(epi_elab *e, epi_unit *unit) {
    epi_machine *p = (epi_machine *)unit->plan;
    p->elab = NULL;
    p->scope.outer = epi_elab_scope(e, unit->node);
    for (int i = 0; i < p->transitions.count; i++) compile_transition(p, &p->transitions.items[i]);
    for (int i = 0; i < p->transitions.count; i++) {
        epi_transition *t = &p->transitions.items[i];
        p->cx->site = &t->node->site;
        if (t->mistake) {
            epi_machine_allow_undefined_names(p);
            compile_guard(&(guard_job){p, t});
            epi_warn(p->cx, NULL, "the run will fail if this guard is evaluated: %s", t->mistake);
        }
        if (t->guard && p->stepped) epi_guard_take_apart(p, t);
    }
    p->cx = NULL;
}
