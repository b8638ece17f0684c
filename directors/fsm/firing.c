/* A firing: choosing transitions and producing outputs, without changing state. */
#include "directors/fsm/modal.h"

enum { SPECIAL = EPI_ON_ERROR | EPI_ON_TERMINATION };

void epi_machine_forget_choices(epi_actor *m) {
    epi_machine_state *s = m->state;
    epi_list_clear(&s->chain);
    epi_list_clear(&s->aides);
    epi_list_clear(&s->withheld);
    s->share = 0;
    s->rescue = 0;
    s->preempted = s->chain_waits = false;
}

const epi_transition *epi_machine_next_immediate(epi_actor *m, const epi_mode *mode) {
    epi_machine_state *s = m->state;
    s->chain_waits = false;
    if (mode->final || !(mode->flags & EPI_IMMEDIATE)) return NULL;
    s->share = 0;
    const epi_selection first = epi_select(m, mode, EPI_IMMEDIATE | EPI_PREEMPTIVE, SPECIAL);
    if (first.chosen) return first.chosen;
    const epi_selection second = epi_select(m, mode, EPI_IMMEDIATE, EPI_PREEMPTIVE | SPECIAL);
    s->chain_waits = first.waits || second.waits;
    return second.chosen;
}

static void refuse_cycle(epi_actor *m, const epi_transition *t) {
    const int length = epi_list_count(&epi_state_of(m)->chain);
    bool cyclic = t->from == t->to && t->flags & EPI_IMMEDIATE;
    for (int i = 0; i < length; i++) cyclic |= epi_chain_at(m, i)->to == t->to;
    if (!cyclic) return;
    epi_text path = {.cx = m->cx};
    for (int i = 0; i < length; i++) epi_text_printf(&path, "%s, ", epi_chain_at(m, i)->label);
    epi_raise_at(m->cx, m->cx->fault, &t->node->site,
                 "a cycle of immediate transitions would never end: %s%s; change a guard, or make "
                 "one of them not immediate",
                 epi_text_chars(&path), t->label);
}

/* An immediate transition that is not preemptive lets the state that it leaves act first. */
static void pass_through(epi_actor *m, const epi_transition *t) {
    epi_machine_state *s = m->state;
    const epi_mode *mode = &epi_machine_of(m)->modes.items[t->from];
    if (!mode->refinements.count || s->phase == EPI_COMMITTING) return;
    if (s->phase != EPI_REACTING)
        epi_raise_at(m->cx, m->cx->fault, &t->node->site,
                     "the immediate transition %s is enabled at the start, when the refinement of "
                     "its state cannot fire yet; make it preemptive",
                     t->label);
    const int length = epi_list_count(&s->chain);
    if (length && !(epi_chain_at(m, length - 1)->flags & EPI_HISTORY))
        epi_refinements_reset(m, mode);
    epi_refinements_fire(m, mode->refinements, &s->fired);
}

void epi_machine_follow(epi_actor *m, const epi_transition *t) {
    epi_machine_state *s = m->state;
    for (; t; t = epi_machine_next_immediate(m, &epi_machine_of(m)->modes.items[t->to])) {
        refuse_cycle(m, t);
        if ((t->flags & (EPI_IMMEDIATE | EPI_PREEMPTIVE)) == EPI_IMMEDIATE) pass_through(m, t);
        epi_push_int(m->cx, &s->chain, epi_transition_index(m, t));
        epi_run_output_actions(m, t);
        if (s->phase == EPI_REACTING) epi_refinements_fire(m, t->refinements, &s->aides);
    }
}

/* Whether each sub-machine is in a final state, or has just chosen a transition into one. */
static bool sub_machines_are_done(const epi_actor *m, const epi_mode *mode) {
    for (int i = 0; i < mode->refinements.count; i++) {
        const epi_actor *sub = epi_controller(epi_refinement(m, mode->refinements, i));
        const epi_machine_state *s = sub->state;
        const int length = epi_list_count(&s->chain);
        const int seen = epi_has_quirk(m, EPI_QUIRK_ENDS_UNSEEN) ? 0 : length - 1;
        const int reached = length ? epi_chain_at(sub, seen)->to : s->current;
        if (!epi_machine_of(sub)->modes.items[reached].final) return false;
    }
    return true;
}

/* At the end of a step the refinements have run already: preemption cannot take that back. */
static bool refinements_go_first(const epi_actor *m, const epi_mode *mode) {
    return mode->flags & EPI_PREEMPTIVE && epi_machine_of(m)->hybrid && epi_is_accurate(m) &&
           epi_step_of(m)->size > 0;
}

static const epi_transition *react_without_preemption(epi_actor *m, const epi_mode *mode) {
    unsigned unwanted = EPI_PREEMPTIVE | SPECIAL;
    if (mode->refinements.count && !mode->final) {
        const epi_transition *rescue =
            refinements_go_first(m, mode) ? NULL : epi_refinements_fire_protected(m);
        if (rescue) return rescue;
        epi_machine_read(m);
        if (mode->flags & EPI_ON_TERMINATION && mode->nests && sub_machines_are_done(m, mode))
            unwanted &= ~(unsigned)EPI_ON_TERMINATION;
    }
    return epi_select(m, mode, 0, unwanted).chosen;
}

static void begin_firing(epi_actor *m) {
    epi_machine_state *s = m->state;
    s->phase = EPI_REACTING;
    epi_machine_forget_choices(m);
    epi_list_clear(&s->fired);
}

void epi_machine_fire(epi_actor *m) {
    const epi_mode *mode = epi_current_mode(m);
    if (mode->flaw) epi_raise_at(m->cx, EPI_FAULT_MODEL, &mode->node->site, "%s", mode->flaw);
    begin_firing(m);
    if (refinements_go_first(m, mode)) {
        const epi_transition *rescue = epi_refinements_fire_protected(m);
        epi_machine_follow(m, rescue);
        if (rescue) return;
    }
    epi_machine_read(m);
    const epi_selection preemption = epi_select(m, mode, EPI_PREEMPTIVE, 0);
    epi_state_of(m)->preempted = preemption.chosen;
    if (preemption.chosen)
        epi_machine_follow(m, preemption.chosen);
    else if (!preemption.waits)
        epi_machine_follow(m, react_without_preemption(m, mode));
}

void epi_machine_fire_refinements(epi_actor *m) {
    begin_firing(m);
    if (!epi_current_mode(m)->final) epi_refinements_fire_protected(m);
}
