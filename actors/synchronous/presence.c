/* Actors that test, or decide, whether a signal is present. */
#include "kernel/director.h"
#include "kernel/lower.h"
#include "kernel/trace.h"

enum { INPUT, OUTPUT, CONTROL };

/* Absent */

static const epi_port_def absent_ports[] = {
    [INPUT] = {"trigger", EPI_IN | EPI_MULTI | EPI_ANY | EPI_LATE},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, .ignores = EPI_BIT(INPUT)},
};
static const epi_param_def absent_params[] = {{"outputType", "int"}};

static void absent_fire(epi_actor *a, void *state) { epi_send(a, OUTPUT, epi_absent()); }

const epi_class epi_absent_class = {
    .name = "ptolemy.domains.sr.lib.Absent",
    .doc = "A signal that is always absent, with the type given by outputType.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(absent_ports),
    EPI_PARAMS(absent_params),
    .types = "output >= outputType",
    .fire = absent_fire,
    .lower = epi_lower_timed,
};

/* When */

static const epi_port_def when_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MANUAL},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS | EPI_CONTINUOUS},
    [CONTROL] = {"control", EPI_IN, "boolean"},
};

static void when_fire(epi_actor *a, void *state) {
    if (epi_any_true(a, CONTROL))
        epi_send(a, OUTPUT, epi_take(a, INPUT, 0));
    else if (epi_domain_of(a) == EPI_DOMAIN_DE) /* which would refire it until the token is read */
        epi_take(a, INPUT, 0);
}

static bool when_lower(epi_lowering *l, epi_actor *a) {
    const epi_symbolic control = epi_lower_in(l, CONTROL, 0);
    if (!epi_symbolic_is_absent(control) && !epi_symbolic_is_absent(epi_lower_in(l, INPUT, 0)))
        epi_lower_alarm(l, control);
    return true;
}

static bool when_react(epi_lowering *l, epi_actor *a) {
    const epi_symbolic control = epi_lower_in(l, CONTROL, 0), x = epi_lower_in(l, INPUT, 0);
    if (!epi_symbolic_is_absent(control) && !epi_symbolic_is_absent(x) &&
        epi_trace_if(l, control.term))
        epi_lower_out(l, OUTPUT, 0, x);
    return true;
}

static const epi_tracing when_tracing = {when_react, .is_timeless = true};

const epi_class epi_when_class = {
    .name = "ptolemy.domains.sr.lib.When",
    .doc = "Passes its input on when control is present and true.",
    EPI_PORTS(when_ports),
    .types = "output >= input",
    .fire = when_fire,
    .lower = when_lower,
    .tracing = &when_tracing,
};

/* Default */

enum { PREFERRED, ALTERNATE, CHOICE };

static const epi_port_def default_ports[] = {
    [PREFERRED] = {"preferred", EPI_IN},
    [ALTERNATE] = {"alternate", EPI_IN | EPI_MANUAL | EPI_OPTIONAL},
    [CHOICE] = {"output", EPI_OUT, .ignores = EPI_BIT(ALTERNATE)},
};

static void default_fire(epi_actor *a, void *state) {
    const epi_value preferred = epi_in(a, PREFERRED);
    epi_send(a, CHOICE, preferred.kind == EPI_ABSENT ? epi_take(a, ALTERNATE, 0) : preferred);
}

static bool default_lower(epi_lowering *l, epi_actor *a) {
    const epi_symbolic preferred = epi_lower_in(l, PREFERRED, 0);
    epi_lower_out(l, CHOICE, 0,
                  epi_symbolic_is_absent(preferred) ? epi_lower_in(l, ALTERNATE, 0) : preferred);
    return true;
}

const epi_class epi_default_class = {
    .name = "ptolemy.actor.lib.Default",
    .doc = "Outputs preferred if that is present, and otherwise alternate.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(default_ports),
    .fire = default_fire,
    .lower = default_lower,
};

/* IsPresent */

static const epi_port_def is_present_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_ANY},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI | EPI_CONTINUOUS, "boolean"},
};

static void is_present_fire(epi_actor *a, void *state) {
    for (int i = 0; i < epi_width(a, INPUT); i++)
        epi_send_at(a, OUTPUT, i, epi_bool(epi_is_present(epi_in_at(a, INPUT, i))));
}

static bool is_present_lower(epi_lowering *l, epi_actor *a) {
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_symbolic x = epi_lower_in(l, INPUT, i);
        if (x.kind == EPI_UNKNOWN) return false;
        const epi_value present = epi_bool(!epi_symbolic_is_absent(x));
        epi_lower_out(l, OUTPUT, i, epi_symbolic_constant(epi_lower_tape(l), present));
    }
    return true;
}

const epi_class epi_is_present_class = {
    .name = "ptolemy.actor.lib.logic.IsPresent",
    .doc = "Outputs, on each channel, whether the input on that channel is present.",
    EPI_PORTS(is_present_ports),
    .widths = "input = output",
    .fire = is_present_fire,
    .lower = is_present_lower,
};

/* TrueGate */

static const epi_port_def true_gate_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI, "boolean"},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI | EPI_EVENTS | EPI_CONTINUOUS, "boolean"},
};

static void true_gate_fire(epi_actor *a, void *state) {
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_value x = epi_in_at(a, INPUT, i);
        if (x.kind == EPI_BOOL && x.integer) epi_send_at(a, OUTPUT, i, x);
    }
}

static bool true_gate_lower(epi_lowering *l, epi_actor *a) {
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_symbolic x = epi_lower_in(l, INPUT, i);
        if (!epi_symbolic_is_absent(x)) epi_lower_alarm(l, x);
    }
    return true;
}

static bool true_gate_react(epi_lowering *l, epi_actor *a) {
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_symbolic x = epi_lower_in(l, INPUT, i);
        if (!epi_symbolic_is_absent(x) && epi_trace_if(l, x.term)) epi_lower_out(l, OUTPUT, i, x);
    }
    return true;
}

static const epi_tracing true_gate_tracing = {true_gate_react, .is_timeless = true};

const epi_class epi_true_gate_class = {
    .name = "ptolemy.actor.lib.logic.TrueGate",
    .doc = "Passes on the inputs that are true, channel by channel; the others become absent.",
    EPI_PORTS(true_gate_ports),
    .widths = "input = output",
    .fire = true_gate_fire,
    .lower = true_gate_lower,
    .tracing = &true_gate_tracing,
};
