/* A running sum of the inputs. */
#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { INPUT, OUTPUT, RESET };
enum { INIT, LOWER_BOUND, UPPER_BOUND };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT | EPI_CONTINUOUS},
    [RESET] = {"reset", EPI_IN | EPI_MULTI, "boolean"},
};
static const epi_param_def params[] = {
    [INIT] = {"init", "0"},
    [LOWER_BOUND] = {"lowerBound"},
    [UPPER_BOUND] = {"upperBound"},
};

static epi_value in_output_type(epi_actor *a, int param) {
    return epi_convert(a->cx, epi_param_value(a, param), epi_port_type(a, OUTPUT));
}

static inline epi_value bounded(epi_actor *a, epi_value sum, epi_operator beyond, int bound) {
    const epi_value limit = epi_param_value(a, bound);
    if (!epi_is_present(limit) || !epi_holds(a->cx, beyond, sum, limit)) return sum;
    return in_output_type(a, bound);
}

static epi_value next_sum(epi_actor *a, const epi_value *state) {
    const bool reset = epi_width(a, RESET) && epi_any_true(a, RESET);
    const epi_value sum = epi_fold(a, INPUT, EPI_ADD, reset ? in_output_type(a, INIT) : *state);
    return bounded(a, bounded(a, sum, EPI_LESS, LOWER_BOUND), EPI_GREATER, UPPER_BOUND);
}

static void start(epi_actor *a, void *sum) { *(epi_value *)sum = in_output_type(a, INIT); }
static void fire(epi_actor *a, void *sum) { epi_send(a, OUTPUT, next_sum(a, sum)); }
static void commit(epi_actor *a, void *sum) { *(epi_value *)sum = next_sum(a, sum); }

/* Between inputs it holds the sum, unless a bound moves across it. */
static bool lower(epi_lowering *l, epi_actor *a) {
    const epi_symbolic sum = epi_lower_held(l, a->state);
    for (int bound = LOWER_BOUND; bound <= UPPER_BOUND; bound++) {
        const epi_symbolic limit = epi_lower_param(l, bound);
        const epi_operator beyond = bound == LOWER_BOUND ? EPI_LESS : EPI_GREATER;
        if (!epi_symbolic_is_absent(limit))
            epi_lower_alarm(l, epi_symbolic_binary(epi_lower_tape(l), beyond, sum, limit));
    }
    epi_lower_out(l, OUTPUT, 0, sum);
    return epi_lower_reactive(l, a);
}

static epi_symbolic traced_param(epi_lowering *l, const epi_actor *a, int param) {
    return epi_symbolic_convert(epi_lower_param(l, param), epi_port_type(a, OUTPUT));
}

static bool react(epi_lowering *l, epi_actor *a) {
    epi_tape *tape = epi_lower_tape(l);
    epi_symbolic sum = epi_lower_held(l, a->state);
    for (int i = 0; i < epi_width(a, RESET); i++) {
        const epi_symbolic reset = epi_lower_in(l, RESET, i);
        if (!epi_symbolic_is_absent(reset))
            sum = epi_symbolic_select(tape, reset, traced_param(l, a, INIT), sum);
    }
    sum = epi_lower_fold(l, a, INPUT, EPI_ADD, sum);
    for (int bound = LOWER_BOUND; bound <= UPPER_BOUND; bound++) {
        const epi_symbolic limit = epi_lower_param(l, bound);
        const epi_operator beyond = bound == LOWER_BOUND ? EPI_LESS : EPI_GREATER;
        if (!epi_symbolic_is_absent(limit))
            sum = epi_symbolic_select(tape, epi_symbolic_binary(tape, beyond, sum, limit),
                                      traced_param(l, a, bound), sum);
    }
    epi_lower_out(l, OUTPUT, 0, sum);
    if (epi_lower_is_second_pass(l)) epi_trace_hold(l, a->state, sum);
    return true;
}

static const epi_tracing tracing = {react, .is_timeless = true};

const epi_class epi_accumulator_class = {
    .name = "ptolemy.actor.lib.Accumulator",
    .doc = "Sends init plus all inputs so far, kept within any bounds. A true reset restarts it.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output >= input; output >= init; output >= lowerBound; output >= upperBound",
    .state = EPI_SHAPE(epi_value, 1, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = lower,
    .tracing = &tracing,
};
