/* Firing, resetting and resuming refinements, and handling their errors. */
#include "directors/fsm/modal.h"
#include "kernel/stepping.h"

/* An immediate transition makes Ptolemy II fire a refinement again. Where signals are resolved
 * once for each tag, that could add nothing. */
static bool is_settled(const epi_actor *refinement, const epi_list *fired) {
    return refinement->inside && refinement->def->directing->receivers == EPI_CELL &&
           epi_list_has(fired, refinement->unit->index);
}

void epi_refinements_fire(epi_actor *m, epi_ints refinements, epi_list *fired) {
    const epi_machine_state *s = m->state;
    for (int i = 0; i < refinements.count && !s->rescue; i++) {
        epi_actor *refinement = epi_refinement(m, refinements, i);
        if (refinement->status.ended || is_settled(refinement, fired) || !epi_prefire(refinement))
            continue;
        epi_fire(refinement);
        if (!s->rescue) epi_push_int(m->cx, fired, refinement->unit->index);
    }
}

/* What a refinement schedules for now while it is reset belongs to the next reaction. */
void epi_refinements_reset(epi_actor *m, const epi_mode *mode) {
    m->clock->now.microstep++;
    for (int i = 0; i < mode->refinements.count; i++)
        epi_start(epi_refinement(m, mode->refinements, i));
    m->clock->now.microstep--;
}

static bool is_continuous(const epi_actor *a) {
    return a->def->directing->domain == EPI_DOMAIN_CONTINUOUS;
}

/* Under a discrete director a solver runs ahead, and may be preempted within its step. An accurate
 * one has its clock stopped at the time really reached, so that on resuming it takes the step again
 * as it would for an input. Ptolemy II skips the rest of the step. */
static void anchor_at(epi_actor *m, epi_actor *refinement, epi_time reached) {
    epi_anchor_clock(refinement);
    if (!epi_machine_of(m)->hybrid && is_continuous(refinement) &&
        refinement->def->stepping->step(refinement)->locates &&
        reached < refinement->inside->now.time)
        refinement->inside->local_anchor = reached;
}

void epi_refinement_suspend(epi_actor *m, epi_actor *refinement) {
    if (!epi_machine_of(m)->hybrid && !is_continuous(refinement) &&
        !epi_has_quirk(m, EPI_QUIRK_PREEMPTION_REWINDS))
        epi_follow_clock(refinement);
    anchor_at(m, refinement, epi_local_time(refinement, epi_now(refinement)));
}

void epi_refinements_resume(epi_actor *m, const epi_mode *mode) {
    for (int i = 0; i < mode->refinements.count; i++) {
        epi_actor *refinement = epi_refinement(m, mode->refinements, i);
        if (!refinement->inside) continue;
        anchor_at(m, refinement, refinement->inside->local_anchor);
        if (refinement->def->directing->resumed) refinement->def->directing->resumed(refinement);
    }
}

/* Errors */

extern const epi_class epi_throw_model_error_class;

/* Guards compare these texts, so they are Ptolemy II's. */
static const epi_transition *select_handler(epi_actor *m, const char *message,
                                            const epi_node *cause) {
    epi_value *errors = epi_error_locals(m);
    errors[EPI_ERROR_MESSAGE] = epi_string(
        m->cx, epi_format(m->cx, "%s\n  in %s", message, epi_site_full_name(m->cx, &cause->site)));
    errors[EPI_ERROR_CLASS] = epi_string(m->cx, epi_def_of(cause) == &epi_throw_model_error_class
                                                    ? "ptolemy.actor.InvariantViolationException"
                                                    : "ptolemy.kernel.util.IllegalActionException");
    errors[EPI_ERROR_CAUSE] = epi_node_object(cause);
    return epi_select(m, epi_current_mode(m), EPI_ON_ERROR, 0).chosen;
}

const epi_transition *epi_take_rescue(epi_actor *m) {
    epi_machine_state *s = m->state;
    const int rescue = s->rescue;
    s->rescue = 0;
    return rescue ? &epi_machine_of(m)->transitions.items[rescue - 1] : NULL;
}

static void fire_current(void *machine) {
    epi_actor *m = machine;
    epi_refinements_fire(m, epi_current_mode(m)->refinements, &epi_state_of(m)->fired);
}

static const epi_node *element_at_fault(const epi_actor *m, const epi_problem *problem) {
    for (int kind = EPI_NODE_KINDS - 1; kind >= 0; kind--) {
        const epi_node *node = epi_node_find(m->run->model->tree, kind, problem->element);
        if (node) return node;
    }
    return m->parent->unit->node;
}

const epi_transition *epi_refinements_fire_protected(epi_actor *m) {
    if (!(epi_current_mode(m)->flags & EPI_ON_ERROR)) {
        fire_current(m);
        return NULL;
    }
    if (epi_try(m->cx, fire_current, m)) return epi_take_rescue(m);
    if (m->cx->problem.fault == EPI_FAULT_INTERRUPTED) epi_reraise(m->cx);
    const epi_problem problem = m->cx->problem;
    epi_take_rescue(m);
    const epi_transition *t = select_handler(m, problem.message, element_at_fault(m, &problem));
    if (t) return t;
    m->cx->problem = problem;
    epi_reraise(m->cx);
}

bool epi_handle_model_error(epi_actor *cause, const char *message) {
    const epi_actor *modal = cause->parent;
    while (modal && !epi_has_modes(modal->unit)) modal = modal->parent;
    if (!modal) return false;
    epi_actor *m = epi_controller(modal);
    epi_machine_state *s = m->state;
    const epi_transition *t = select_handler(m, message, cause->unit->node);
    if (t) s->rescue = 1 + epi_transition_index(m, t);
    if (t || (s->phase == EPI_COMMITTING && epi_list_count(&s->chain))) return true;
    return epi_has_candidate(m, EPI_PREEMPTIVE | EPI_ON_ERROR | EPI_ON_TERMINATION);
}
