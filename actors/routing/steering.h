/* What the switches and multiplexors share. The state of each is its latest control token. */
#ifndef EPI_ACTORS_ROUTING_STEERING_H
#define EPI_ACTORS_ROUTING_STEERING_H

#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { CONTROL };

#define STEERED .state = EPI_SHAPE(epi_value, 1, 0), .start = forget_control

static inline void forget_control(epi_actor *a, void *latest) {
    *(epi_value *)latest = epi_absent();
}

/* The control as a number: 0 for false, and before the first token. */
static inline int position(const epi_value *latest) { return (int)latest->integer; }

static inline int steer(epi_actor *a, epi_value *latest) {
    if (epi_present(a, CONTROL)) *latest = epi_in(a, CONTROL);
    return position(latest);
}

/* Wakes the actor to remember each new value of the control. */
static inline void watch_control(epi_lowering *l, const epi_value *latest) {
    const epi_symbolic control = epi_lower_in(l, CONTROL, 0);
    epi_lower_assume(l, &latest->kind, sizeof latest->kind);
    if (epi_symbolic_is_absent(control)) return;
    epi_tape *tape = epi_lower_tape(l);
    epi_lower_alarm(l, epi_is_present(*latest) ? epi_symbolic_binary(tape, EPI_NOT_EQUAL, control,
                                                                     epi_lower_held(l, latest))
                                               : epi_symbolic_constant(tape, epi_bool(true)));
}

/* The position, for a lowering that lasts only while that stays as it is. */
static inline int assume_position(epi_lowering *l, const epi_value *latest) {
    watch_control(l, latest);
    epi_lower_assume(l, &latest->integer, sizeof latest->integer);
    return position(latest);
}

/* The same as `steer`, in a trace. It is -1 before the first token. */
static inline int trace_position(epi_lowering *l, epi_actor *a) {
    const epi_symbolic control = epi_lower_in(l, CONTROL, 0), latest = epi_lower_held(l, a->state);
    const int before = latest.term ? (int)epi_trace_fix(l, latest.term) : -1;
    const int after = control.term ? (int)epi_trace_fix(l, control.term) : before;
    if (after != before && epi_lower_is_second_pass(l)) epi_trace_hold(l, a->state, control);
    return after;
}

#endif
