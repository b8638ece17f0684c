/* Stepping over kinks.
 *
 * A method with a history starts anew at each event, so a front that passes an `abs`, `min` or
 * `max` in each of n cells would cost n starts. The rates are continuous there, so error control
 * can do without the events. Such a kink is still watched, in case it turns back within a step. One
 * that a guard, an output or a pulse is made of stays an event. So do two in one rate, since there
 * may be a pulse between them. */
#include "kernel/ode/integrator.h"

enum { MANY_KINKS = 16, SEVERAL = -1 };

static bool has_kink(const epi_tape_node *node) {
    return node->varies &&
           (node->op == EPI_OP_ABS || node->op == EPI_OP_MIN || node->op == EPI_OP_MAX);
}

static bool is_kink(const epi_integrator *it, const epi_guard *guard) {
    return guard->index < 0 && has_kink(epi_tape_at(it->system->tape, guard->origin));
}

/* Kinks with the same operands, as max(u, 0) and min(u, 0), are one. */
static epi_term join(const epi_tape *tape, epi_term a, epi_term b) {
    if (!a || !b) return a ? a : b;
    if (a == SEVERAL || b == SEVERAL) return SEVERAL;
    const epi_term *x = epi_tape_at(tape, a)->operands, *y = epi_tape_at(tape, b)->operands;
    return (x[0] == y[0] && x[1] == y[1]) || (x[0] == y[1] && x[1] == y[0]) ? a : SEVERAL;
}

/* By term of the system: the kink that it is made of, 0 or SEVERAL. */
static epi_term *kinks_within(epi_ctx *cx, const epi_tape *tape) {
    epi_term *kinks = EPI_NEW(cx, epi_term, epi_tape_size(tape));
    for (epi_term term = 1; term < epi_tape_size(tape); term++) {
        const epi_tape_node *node = epi_tape_at(tape, term);
        kinks[term] = has_kink(node) ? term : 0;
        for (int k = 0; k < 3; k++) kinks[term] = join(tape, kinks[term], kinks[node->operands[k]]);
    }
    return kinks;
}

/* By term: whether a kink in it has to be an event. `behind` has the guard of each kink's leaf. */
static bool *find_watched(const epi_integrator *it, const epi_term *behind) {
    epi_ctx *cx = it->ode.cx;
    epi_ints stack = epi_pulses_terms(it);
    for (int i = 0; i < it->system->outputs.count; i++)
        EPI_APPEND(cx, stack, it->copies[it->system->outputs.items[i]]);
    for (int i = 0; i < it->watch.guards.count; i++)
        if (!is_kink(it, &it->watch.guards.items[i]))
            EPI_APPEND(cx, stack, it->watch.guards.items[i].term);
    const epi_term *kinks = kinks_within(cx, it->system->tape);
    for (int i = 0; i < it->ode.n; i++)
        if (kinks[it->system->states.items[i].rate] == SEVERAL)
            EPI_APPEND(cx, stack, it->rate_terms.items[i]);
    bool *is_watched = EPI_NEW(cx, bool, epi_tape_size(it->watch.tape));
    while (stack.count) {
        const epi_term term = stack.items[--stack.count];
        if (is_watched[term]) continue;
        is_watched[term] = true;
        EPI_APPEND(cx, stack, behind[term]);
        for (int k = 0; k < 3; k++)
            EPI_APPEND(cx, stack, epi_tape_at(it->watch.tape, term)->operands[k]);
    }
    return is_watched;
}

void epi_kinks_find(epi_integrator *it, const epi_smoothed *copy) {
    epi_ctx *cx = it->ode.cx;
    const int count = copy->switches.count;
    if (count < MANY_KINKS) return;
    const epi_switch *switches = copy->switches.items;
    epi_guard *guards = it->watch.guards.items + it->watch.guards.count - count;
    epi_term *behind = EPI_NEW(cx, epi_term, epi_tape_size(copy->tape));
    for (int i = 0; i < count; i++) behind[switches[i].held] = switches[i].guard;
    const bool *is_watched = find_watched(it, behind);
    epi_replacements thawed = {0};
    for (int i = 0; i < count; i++) {
        guards[i].may_be_passed = is_kink(it, &guards[i]) && !is_watched[switches[i].held];
        if (guards[i].may_be_passed)
            EPI_APPEND(cx, thawed, (epi_replacement){switches[i].held, switches[i].live});
    }
    if (thawed.count < MANY_KINKS) return;
    for (int i = 0; i < it->ode.n; i++) EPI_APPEND(cx, it->kinked.terms, it->rate_terms.items[i]);
    epi_tape_substitute(copy->tape, &thawed, it->kinked.terms.items, it->ode.n);
}

void epi_kinks_toggle(epi_integrator *it) {
    if (!it->kinked.other_rates) {
        epi_arena *heap = epi_use_arena(it->ode.cx, it->ode.arena);
        it->kinked.other_rates =
            epi_tape_moving_program(it->watch.tape, it->kinked.terms.items, it->ode.n);
        it->kinked.other_places = EPI_NEW(it->ode.cx, int, it->ode.stride);
        for (int i = 0; i < it->ode.n; i++)
            it->kinked.other_places[i] =
                epi_tape_register(it->watch.tape, it->kinked.terms.items[i]);
        epi_use_arena(it->ode.cx, heap);
    }
    epi_program *rates = it->rates;
    int *places = it->rate_places;
    it->rates = it->kinked.other_rates;
    it->rate_places = it->kinked.other_places;
    it->kinked.other_rates = rates;
    it->kinked.other_places = places;
    it->watch.passes_kinks = !it->watch.passes_kinks;
}
