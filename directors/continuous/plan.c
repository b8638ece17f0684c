/* What a Continuous director works out before any run. */
#include "directors/continuous/continuous.h"

static const epi_stepper *const steppers[] = {
    [EPI_SOLVES_ODE] = &epi_ode_stepper,
    [EPI_SOLVES_QUANTIZED] = &epi_quantized_stepper,
    [EPI_SOLVES_AS_PTOLEMY] = &epi_ptolemy_stepper,
};

static bool has_states(const epi_unit *unit) {
    bool found = unit->def->stepping && unit->def->stepping->variables;
    for (int i = 0; !found && i < unit->children.count; i++)
        found = has_states(unit->children.items[i]);
    return found;
}

/* The one that the user or the model names, or NULL. */
static const epi_solver *named_solver(epi_elab *e, const epi_unit *root) {
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_model *model = epi_elab_model(e);
    const char *forced = model->solver;
    const char *name =
        forced ? forced : epi_trim(cx, epi_chars(cx, epi_elab_param(e, root, EPI_ODE_SOLVER)));
    if (!forced &&
        !(model->params.items[root->first_param + EPI_ODE_SOLVER].node->flags & EPI_NODE_GIVEN))
        return NULL;
    const epi_solver *solver =
        epi_solver_find(cx, name, EPI_CONTINUOUS_SOLVERS,
                        forced ? EPI_FAULT_USAGE : EPI_FAULT_MODEL, &root->director_node->site);
    /* Without states there is nothing to quantize, and only events to locate. */
    return solver->family == EPI_SOLVES_QUANTIZED && !has_states(root) ? &epi_solvers[EPI_DOPRI5]
                                                                       : solver;
}

static void choose_solvers(epi_elab *e, const epi_unit *root, epi_continuous_plan *plan) {
    const epi_solver *named = named_solver(e, root);
    for (int is_old = 0; is_old < 2; is_old++) {
        if (is_old && !named && epi_elab_model(e)->is_lone_fmu) named = &epi_solvers[EPI_DOPRI5];
        const bool is_ptolemys = is_old || root->dialect == EPI_DIALECT_PTOLEMY;
        plan->solvers[is_old] = named ? named : &epi_solvers[is_ptolemys ? EPI_RK23 : EPI_AUTO];
        plan->steppers[is_old] = steppers[plan->solvers[is_old]->family];
    }
}

/* The Continuous director whose steps this one shares, or NULL. */
static const epi_unit *enclosing_continuous(const epi_unit *unit) {
    for (const epi_unit *outer = unit->parent; outer; outer = outer->parent) {
        const epi_domain domain = outer->def->directing->domain;
        if (domain == EPI_DOMAIN_CONTINUOUS) return outer;
        if (domain != EPI_DOMAIN_MODAL && domain != EPI_DOMAIN_CASE) break;
    }
    return NULL;
}

static bool sees_stages(const epi_unit *unit) {
    return unit->def->stepping || unit->def->directing || unit->traits & EPI_EAGER;
}

/* An inner stage matters only to actors that see stages, and to all that their inputs wait for. */
static bool *find_step_shapers(epi_elab *e, const epi_unit *unit, const epi_schedule *schedule) {
    epi_ctx *cx = epi_elab_ctx(e);
    bool *shapes = EPI_NEW(cx, bool, schedule->count);
    epi_arena *lasting = epi_use_arena(cx, epi_elab_scratch(e));
    int *found = EPI_NEW(cx, int, schedule->count), count = 0;
    epi_use_arena(cx, lasting);
    for (int i = 0; i < schedule->count; i++) {
        epi_read_ahead(unit->children.items[i], EPI_UNIT_BYTES);
        shapes[i] = sees_stages(unit->children.items[i]);
        if (shapes[i]) found[count++] = i;
    }
    for (int k = 0; k < count; k++) {
        const epi_unit *child = unit->children.items[found[k]];
        if (k + EPI_AHEAD < count)
            epi_prefetch(unit->children.items[found[k + EPI_AHEAD]], EPI_UNIT_BYTES);
        const bool ignores_late = child->traits & EPI_NON_STRICT && !sees_stages(child);
        for (const epi_port *p = child->ports; p < child->ports + child->port_count; p++) {
            if (!(p->flags & EPI_IN) || (ignores_late && p->flags & EPI_LATE)) continue;
            for (int i = 0; i < p->receivers; i++) {
                const int source = schedule->sources[p->first_receiver + i - unit->first_receiver];
                if (source >= 0 && !shapes[source]) shapes[found[count++] = source] = true;
            }
        }
    }
    return shapes;
}

void epi_continuous_prepare(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_model *model = epi_elab_model(e);
    const epi_unit *root = unit;
    while (enclosing_continuous(root)) root = enclosing_continuous(root);

    epi_continuous_plan *plan = EPI_NEW(cx, epi_continuous_plan, 1);
    plan->schedule = epi_schedule_of(e, unit);
    plan->placement = root != unit ? EPI_NESTED : unit->parent ? EPI_EMBEDDED : EPI_TOP_LEVEL;
    choose_solvers(e, root, plan);
    plan->shapes_steps = find_step_shapers(e, unit, &plan->schedule);
    for (int i = 0; i < unit->children.count && !plan->integrates; i++) {
        const epi_stepping *stepping = unit->children.items[i]->def->stepping;
        plan->integrates |= stepping && stepping->variables;
    }
    for (int i = 0; i < unit->receivers; i++)
        if (plan->schedule.sources[i] == EPI_FROM_OUTSIDE ||
            model->receivers.items[unit->first_receiver + i].at.unit == unit->index)
            EPI_APPEND(cx, plan->boundary, unit->first_receiver + i);
    unit->plan = plan;
}
