/* What a Continuous director works out before any run. */
#include "directors/continuous/continuous.h"
#include "kernel/quantized/quantized.h"

static const epi_stepper *const classical[] = {
    &epi_rk23_stepper, &epi_rk45_stepper,  &epi_dopri5_stepper, &epi_rk8pd_stepper,
    &epi_bdf_stepper,  &epi_euler_stepper, &epi_rk4_stepper};

enum { STEPPERS = EPI_COUNT(classical) + EPI_QSS_METHODS };

static const epi_stepper *stepper_at(int i) {
    return i < EPI_COUNT(classical) ? classical[i]
                                    : &epi_quantized_steppers[i - EPI_COUNT(classical)];
}

static bool has_states(const epi_unit *unit) {
    bool found = unit->def->stepping && unit->def->stepping->variables;
    for (int i = 0; !found && i < unit->children.count; i++)
        found = has_states(unit->children.items[i]);
    return found;
}

static const epi_stepper *choose_stepper(epi_elab *e, const epi_unit *root) {
    epi_ctx *cx = epi_elab_ctx(e);
    const char *forced = epi_elab_model(e)->solver;
    const char *name =
        forced ? forced : epi_trim(cx, epi_chars(cx, epi_elab_param(e, root, EPI_ODE_SOLVER)));
    /* Without states there is nothing to quantize, and only events to locate. */
    for (int i = 0; i < STEPPERS; i++)
        if (epi_same(name, stepper_at(i)->name))
            return i < EPI_COUNT(classical) || has_states(root) ? stepper_at(i)
                                                                : &epi_dopri5_stepper;
    epi_near near = {.wanted = name};
    epi_text names = {.cx = cx};
    for (int i = 0; i < STEPPERS; i++) {
        epi_near_offer(&near, stepper_at(i)->name);
        epi_text_printf(&names, "%s%s", i ? ", " : "", stepper_at(i)->name);
    }
    epi_raise_at(cx, forced ? EPI_FAULT_USAGE : EPI_FAULT_MODEL, &root->director_node->site,
                 "there is no solver '%s' (the solvers are %s)%s", name, names.chars,
                 epi_near_hint(cx, &near));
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
static bool *find_step_shapers(epi_ctx *cx, const epi_model *model, const epi_unit *unit,
                               const epi_schedule *schedule) {
    bool *shapes = EPI_NEW(cx, bool, schedule->count);
    epi_ints open = {0};
    for (int i = 0; i < schedule->count; i++) {
        shapes[i] = sees_stages(unit->children.items[i]);
        if (shapes[i]) EPI_APPEND(cx, open, i);
    }
    while (open.count) {
        const epi_unit *child = unit->children.items[open.items[--open.count]];
        for (const epi_port *p = child->ports; p < child->ports + child->port_count; p++)
            for (int i = 0; p->flags & EPI_IN && i < p->receivers; i++) {
                const int receiver = p->first_receiver + i;
                const int source = schedule->sources[receiver - unit->first_receiver];
                if (source < 0 || shapes[source]) continue;
                if (epi_is_late(model, receiver) && !sees_stages(child)) continue;
                shapes[source] = true;
                EPI_APPEND(cx, open, source);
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
    plan->stepper = choose_stepper(e, root);
    plan->shapes_steps = find_step_shapers(cx, model, unit, &plan->schedule);
    for (int i = 0; i < unit->children.count; i++) {
        const epi_stepping *stepping = unit->children.items[i]->def->stepping;
        plan->integrates |= stepping && stepping->variables;
    }
    for (int i = 0; i < unit->receivers; i++)
        if (plan->schedule.sources[i] == EPI_FROM_OUTSIDE ||
            model->receivers.items[unit->first_receiver + i].at.unit == unit->index)
            EPI_APPEND(cx, plan->boundary, unit->first_receiver + i);
    unit->plan = plan;
}
