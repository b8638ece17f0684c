/* A proportional, integral and derivative controller for a signal given by events. */
#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { INPUT, OUTPUT, RESET };
enum { KP, KI, KD };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_EVENTS, "double"},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, "double"},
    [RESET] = {"reset", EPI_IN | EPI_MULTI | EPI_ANY},
};
static const epi_param_def params[] = {
    [KP] = {"Kp", "1.0", "double"},
    [KI] = {"Ki", "0.0", "double"},
    [KD] = {"Kd", "0.0", "double"},
};

typedef struct {
    double input, integral;
    epi_time time;
    bool has_input;
} pid_state;

static double zero_of(const epi_actor *a) {
    return epi_has_quirk(a, EPI_QUIRK_PID_NEGLECTS) ? 1e-9 : 0;
}
static bool is_zero(const epi_actor *a, double x) { return fabs(x) <= zero_of(a); }

/* Takes the input into the state, and returns the output. */
static double respond(const epi_actor *a, pid_state *s) {
    const double x = epi_in_real(a, INPUT), ki = epi_param_real(a, KI), kd = epi_param_real(a, KD);
    const pid_state last = *s;
    *s = (pid_state){x, last.integral, epi_now(a), true};
    double y = x * epi_param_real(a, KP);
    if (!last.has_input) return y;
    const double h = epi_seconds(a, epi_time_add(epi_now(a), -last.time));
    if (is_zero(a, h)) {
        if (!is_zero(a, kd) && x != last.input)
            epi_fail(a,
                     "the input jumps from %g to %g in no time, so it has no derivative; "
                     "send one input at a time, or set Kd to 0",
                     last.input, x);
        return epi_has_quirk(a, EPI_QUIRK_PID_NEGLECTS) ? y : y + s->integral * ki;
    }
    if (!is_zero(a, ki)) {
        s->integral += (x + last.input) * h * 0.5;
        y += s->integral * ki;
    }
    return is_zero(a, kd) ? y : y + (x - last.input) / h * kd;
}

static void start(epi_actor *a, void *state) { *(pid_state *)state = (pid_state){0}; }

static void fire(epi_actor *a, void *state) {
    pid_state s = *(const pid_state *)state;
    if (epi_present(a, INPUT)) epi_send_real(a, OUTPUT, respond(a, &s));
}

static void commit(epi_actor *a, void *state) {
    if (epi_present(a, INPUT)) respond(a, state);
    if (epi_present(a, RESET)) start(a, state);
}

static bool traces_zero(epi_lowering *l, const epi_actor *a, epi_term x) {
    return epi_trace_holds(l, epi_trace_op(l, EPI_OP_ABS, x, 0), EPI_OP_LESS_EQUAL, zero_of(a));
}

static bool react(epi_lowering *l, epi_actor *a) {
    pid_state *s = a->state;
    const epi_symbolic input = epi_lower_in(l, INPUT, 0);
    if (epi_lower_any_present(l, a, RESET)) return false;
    if (epi_symbolic_is_absent(input)) return true;
    const epi_term x = input.term, ki = epi_lower_param(l, KI).term,
                   kd = epi_lower_param(l, KD).term;
    const epi_term last = epi_trace_get(l, EPI_FIELD_DOUBLE, &s->input);
    const epi_term h = epi_trace_op(l, EPI_OP_MULTIPLY, epi_trace_get(l, EPI_FIELD_TIME, &s->time),
                                    epi_trace_number(l, -a->run->resolution));
    if (!x || !epi_trace_fixed(l, EPI_FIELD_BOOL, &s->has_input) || traces_zero(l, a, h))
        return false;
    epi_term y = epi_trace_op(l, EPI_OP_MULTIPLY, x, epi_lower_param(l, KP).term);
    epi_term integral = epi_trace_get(l, EPI_FIELD_DOUBLE, &s->integral);
    if (!traces_zero(l, a, ki)) {
        const epi_term area =
            epi_trace_op(l, EPI_OP_MULTIPLY, epi_trace_op(l, EPI_OP_ADD, x, last), h);
        integral = epi_trace_op(l, EPI_OP_ADD, integral,
                                epi_trace_op(l, EPI_OP_MULTIPLY, area, epi_trace_number(l, 0.5)));
        y = epi_trace_op(l, EPI_OP_ADD, y, epi_trace_op(l, EPI_OP_MULTIPLY, integral, ki));
    }
    if (!traces_zero(l, a, kd)) {
        const epi_term slope =
            epi_trace_op(l, EPI_OP_DIVIDE, epi_trace_op(l, EPI_OP_SUBTRACT, x, last), h);
        y = epi_trace_op(l, EPI_OP_ADD, y, epi_trace_op(l, EPI_OP_MULTIPLY, slope, kd));
    }
    epi_lower_out(l, OUTPUT, 0, epi_trace_real(y));
    if (!epi_lower_is_second_pass(l)) return true;
    epi_trace_set(l, EPI_FIELD_DOUBLE, &s->input, x);
    epi_trace_set(l, EPI_FIELD_DOUBLE, &s->integral, integral);
    epi_trace_set(l, EPI_FIELD_TIME, &s->time, epi_trace_number(l, 0));
    return true;
}

static const epi_tracing tracing = {react, .only_reads_time = true};

const epi_class epi_pid_class = {
    .name = "ptolemy.domains.de.lib.PID",
    .doc = "On each input, sends Kp times it, plus Ki times its integral by the trapezoidal rule, "
           "plus Kd times its slope since the last input. A reset forgets the past.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(pid_state, 0, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_reactive,
    .tracing = &tracing,
};
