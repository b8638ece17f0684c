/* Changing state: at the end of a reaction, and at the start. */
#include "directors/fsm/hybrid.h"

static void forget_reaction(epi_actor *m) {
    epi_machine_state *s = m->state;
    epi_value *errors = epi_error_locals(m);
    for (epi_value *local = epi_locals(m); local < errors; local++) *local = epi_unknown();
    if (errors[EPI_ERROR_CAUSE].kind != EPI_OBJECT || errors[EPI_ERROR_CAUSE].integer) {
        errors[EPI_ERROR_MESSAGE] = errors[EPI_ERROR_CLASS] = epi_string(m->cx, "");
        errors[EPI_ERROR_CAUSE] = (epi_value){.kind = EPI_OBJECT};
    }
    epi_machine_forget_choices(m);
    epi_list_clear(&s->picked);
    s->phase = EPI_REACTING;
}

/* The directors above order their actors again, if that depends on the state. */
static void announce_new_order(epi_actor *m) {
    for (const epi_actor *a = m; a->parent; a = a->parent) a->clock->stale_order = true;
}

static void enter(epi_actor *m, int mode, const epi_transition *by) {
    const epi_machine *p = m->plan;
    epi_machine_state *s = m->state;
    if (p->state_dependent && s->current != mode) announce_new_order(m);
    s->current = mode;

    if (s->phase == EPI_REHEARSING) return;
    if (p->uses[EPI_TIMEOUT]) {
        s->entered = epi_now(m);
        s->alarm = EPI_NEVER;
    }
    if (p->stepped || m->cache) epi_memory_enter(m);
    epi_machine_tell_state(m, by);
}

/* Time stands still in the refinements that are left. */
static void switch_clocks(epi_actor *m, const epi_transition *t, bool first, bool last) {
    const epi_mode *modes = epi_machine_of(m)->modes.items;
    const epi_ints left = modes[t->from].refinements;
    for (int i = 0; first && i < left.count; i++) {
        epi_actor *refinement = epi_refinement(m, left, i);
        if (!refinement->inside) continue;
        if (epi_machine_of(m)->hybrid && epi_state_of(m)->preempted) epi_follow_clock(refinement);
        epi_refinement_suspend(m, refinement);
    }
    if (first || (last && !epi_has_quirk(m, EPI_QUIRK_RESUMES_FIRST)))
        epi_refinements_resume(m, &modes[t->to]);
}

static void take_chain(epi_actor *m) {
    const epi_machine *p = m->plan;
    const epi_machine_state *s = m->state;
    const int length = epi_list_count(&s->chain);
    for (int i = 0; i < length; i++) {
        const epi_transition *t = epi_chain_at(m, i);
        const bool running = s->phase == EPI_COMMITTING, last = i == length - 1;
        if (running) switch_clocks(m, t, i == 0, last);
        /* The rates of a multirate machine may rest on these before anything has started. */
        if (s->phase != EPI_REHEARSING || p->multirate || epi_has_quirk(m, EPI_QUIRK_STARTS_TWICE))
            epi_run_set_actions(m, t);
        if (running && last && !(t->flags & EPI_HISTORY))
            epi_refinements_reset(m, &p->modes.items[t->to]);
        enter(m, t->to, t);
        if (s->phase != EPI_REHEARSING && !p->multirate) epi_request_tag(m, epi_now(m), 1);
    }
}

static int count_ended(const epi_actor *m, epi_ints refinements) {
    int count = 0;
    for (int i = 0; i < refinements.count; i++)
        count += epi_refinement(m, refinements, i)->status.ended;
    return count;
}

static bool refinements_have_ended(const epi_actor *m, const epi_mode *mode) {
    const int needed = mode->refinements.count;
    if (count_ended(m, mode->refinements) == needed) return true;
    return !mode->nests && epi_has_quirk(m, EPI_QUIRK_ANY_END_TERMINATES) &&
           count_ended(m, epi_machine_of(m)->refinements) == needed;
}

static void postfire_all(epi_actor *m, const epi_list *refinements) {
    for (int i = 0; i < epi_list_count(refinements); i++)
        epi_postfire(&m->run->actors[epi_int_at(refinements, i)]);
}

static void draw(epi_actor *m) {
    epi_machine_state *s = m->state;
    if (epi_machine_of(m)->uses[EPI_PROBABILITY]) s->draw = epi_random_uniform(&s->random);
}

void epi_machine_commit(epi_actor *m) {
    epi_machine_state *s = m->state;
    const epi_mode *mode = epi_current_mode(m);
    s->phase = EPI_COMMITTING;
    postfire_all(m, &s->fired);
    const epi_transition *late = epi_take_rescue(m);
    if (late) epi_list_clear(&s->chain);
    if (!late && !epi_list_count(&s->chain) && mode->flags & EPI_ON_TERMINATION &&
        refinements_have_ended(m, mode))
        late = epi_select(m, mode, EPI_ON_TERMINATION, 0).chosen;
    if (late) epi_machine_follow(m, late);
    take_chain(m);
    postfire_all(m, &s->aides);
    if (epi_list_count(&s->chain) && epi_current_mode(m)->final) epi_end(m);
    forget_reaction(m);
    /* The solver still asks these for the size of its next step. */
    if (!epi_machine_of(m)->hybrid) epi_list_clear(&s->fired);
    draw(m);
}

static void enter_initial_state(epi_actor *m, epi_machine_phase phase) {
    forget_reaction(m);
    epi_list_clear(&epi_state_of(m)->fired);
    epi_state_of(m)->phase = phase;
    enter(m, epi_machine_of(m)->initial, NULL);
    epi_machine_fall_back(m);
    epi_machine_follow(m, epi_machine_next_immediate(m, epi_current_mode(m)));
    take_chain(m);
}

void epi_machine_set_up(epi_actor *m) {
    const int locals =
        epi_error_local(epi_machine_of(m), EPI_ERROR_LOCALS) + epi_machine_of(m)->action_locals;
    epi_list_resize(m->cx, &epi_state_of(m)->locals, EPI_TOKEN_SHAPE, locals);
    enter_initial_state(m, EPI_REHEARSING);
    forget_reaction(m);
}

static void request_if_enabled(void *machine) {
    epi_actor *m = machine;
    if (epi_has_candidate(m, EPI_ON_ERROR | EPI_ON_TERMINATION)) epi_request_tag(m, epi_now(m), 1);
}

void epi_machine_start(epi_actor *m) {
    epi_machine_state *s = m->state;
    if (epi_machine_of(m)->uses[EPI_PROBABILITY] &&
        (!s->random.seeded || epi_param_bool(m, EPI_RESET_SEED))) {
        const int64_t shared = epi_long_integer(m->cx, epi_param_value(m, EPI_MACHINE_SEED));
        epi_random_seed(&s->random, epi_seed_for(m, shared, epi_absent()));
    }
    draw(m);
    enter_initial_state(m, EPI_STARTING);
    /* A guard that fails here may be fine once there are inputs. */
    epi_try(m->cx, request_if_enabled, m);
    forget_reaction(m);
}
