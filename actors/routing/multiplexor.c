/* Actors that pass one input and drop the rest, without waiting for those to be known. */
#include "actors/routing/steering.h"

enum { OUTPUT = CONTROL + 1, INPUT, FALSE_INPUT = INPUT, TRUE_INPUT };

typedef struct {
    int port, channel;
} source;

static bool is_boolean(const epi_actor *a) { return a->def->port_count > TRUE_INPUT; }
static int choices(const epi_actor *a) { return is_boolean(a) ? 2 : epi_width(a, INPUT); }
static source source_at(const epi_actor *a, int k) {
    return is_boolean(a) ? (source){FALSE_INPUT + k, 0} : (source){INPUT, k};
}

static void fire(epi_actor *a, void *state) {
    epi_value *latest = state;
    if (epi_in(a, CONTROL).kind == EPI_UNKNOWN) return;
    const int k = steer(a, latest);
    const source s = source_at(a, k);
    if (!epi_is_present(*latest))
        epi_send(a, OUTPUT, epi_absent());
    else if (k >= 0 && k < choices(a))
        epi_send(a, OUTPUT, epi_in_at(a, s.port, s.channel));
    else
        epi_fail(a, "select is %d, but the input has channels 0 to %d", k, choices(a) - 1);
}

static epi_symbolic symbolic_at(epi_lowering *l, const epi_actor *a, int k) {
    const source s = source_at(a, k);
    return epi_lower_in(l, s.port, s.channel);
}

/* The whole choice as arithmetic; unknown unless there is a control, and all inputs are continuous.
 */
static epi_symbolic choice_symbolic(epi_lowering *l, epi_actor *a) {
    epi_tape *tape = epi_lower_tape(l);
    const epi_symbolic given = epi_lower_in(l, CONTROL, 0), unknown = {.kind = EPI_UNKNOWN};
    const epi_symbolic control =
        epi_symbolic_is_absent(given) ? epi_lower_held(l, a->state) : given;
    if (epi_symbolic_is_absent(control) || !choices(a)) return unknown;
    epi_symbolic result = symbolic_at(l, a, 0);
    for (int k = 1; k < choices(a); k++) {
        const epi_symbolic x = symbolic_at(l, a, k);
        if (epi_symbolic_is_absent(x) || x.kind != result.kind) return unknown;
        const epi_symbolic chosen =
            is_boolean(a) ? control
                          : epi_symbolic_binary(tape, EPI_EQUAL, control,
                                                epi_symbolic_constant(tape, epi_int(k)));
        result = epi_symbolic_select(tape, chosen, x, result);
    }
    return result;
}

static bool lower(epi_lowering *l, epi_actor *a) {
    const epi_value *latest = a->state;
    epi_symbolic result = choice_symbolic(l, a);
    if (result.kind == EPI_UNKNOWN) {
        const int k = assume_position(l, latest);
        result = epi_is_present(*latest) ? symbolic_at(l, a, k) : epi_symbolic_absent();
    } else {
        watch_control(l, latest);
    }
    epi_lower_out(l, OUTPUT, 0, result);
    return true;
}

static bool react(epi_lowering *l, epi_actor *a) {
    const int k = trace_position(l, a);
    if (k < 0 || k >= choices(a)) return false;
    epi_lower_out(l, OUTPUT, 0, symbolic_at(l, a, k));
    return true;
}

static const epi_tracing tracing = {react, .is_timeless = true};

static const epi_port_def ports[] = {
    [CONTROL] = {"select", EPI_IN, "int"},
    [OUTPUT] = {"output", EPI_OUT},
    [INPUT] = {"input", EPI_IN | EPI_MULTI},
};

const epi_class epi_multiplexor_class = {
    .name = "ptolemy.actor.lib.Multiplexor",
    .doc = "Passes the channel that the latest select numbers, and drops the others.",
    .traits = EPI_NON_STRICT | EPI_EAGER,
    EPI_PORTS(ports),
    STEERED,
    .fire = fire,
    .lower = lower,
    .tracing = &tracing,
};

static const epi_port_def boolean_ports[] = {
    [CONTROL] = {"select", EPI_IN, "boolean"},
    [OUTPUT] = {"output", EPI_OUT},
    [FALSE_INPUT] = {"falseInput", EPI_IN},
    [TRUE_INPUT] = {"trueInput", EPI_IN},
};

const epi_class epi_boolean_multiplexor_class = {
    .name = "ptolemy.actor.lib.BooleanMultiplexor",
    .doc = "Passes the input that the latest select names, and drops the other.",
    .traits = EPI_NON_STRICT | EPI_EAGER,
    EPI_PORTS(boolean_ports),
    STEERED,
    .fire = fire,
    .lower = lower,
    .tracing = &tracing,
};
