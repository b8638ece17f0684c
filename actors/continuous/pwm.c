/* Pulse-width modulation on a fixed carrier. */
#include "kernel/stepping.h"
#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { OUTPUT, DUTY_PORT };
enum { LEVEL, FREQUENCY, DUTY };

typedef struct {
    epi_value output;
    epi_time fall, next; /* the end of this period's pulse, and the start of the next period */
    /* Periods are counted from the last change of frequency, so that rounding does not add up. */
    epi_time origin;
    int64_t periods;
    double frequency;
} carrier;

static const epi_port_def ports[] = {
    [OUTPUT] = {"output", EPI_OUT | EPI_CONTINUOUS, "double"},
    [DUTY_PORT] = {"dutyCycle", EPI_IN | EPI_PARAMETER | EPI_MANUAL | EPI_LATE, "double"},
};
static const epi_param_def params[] = {
    [LEVEL] = {"outputLevel", "1.0", "double"},
    [FREQUENCY] = {"frequency", "1000.0", "double", EPI_POSITIVE},
    [DUTY] = {"dutyCycle", "0.1", "double"},
};

static epi_time time_at(const epi_actor *a, const carrier *c, double periods) {
    return epi_time_add(c->origin, epi_time_nearest(periods / c->frequency, a->run->resolution));
}

static double duty(epi_actor *a) {
    const double d = epi_has(a, DUTY_PORT, 0, 1) ? epi_real(a->cx, epi_take(a, DUTY_PORT, 0))
                                                 : epi_param_real(a, DUTY);
    if (isnan(d)) epi_fail(a, "the duty cycle is NaN");
    return fmin(fmax(d, 0), 1);
}

/* Edges are at microstep 1, but the output has its first value from the very start. */
static bool is_due(const epi_actor *a, const carrier *c, epi_time edge) {
    return epi_now(a) >= edge && (epi_microstep(a) > 0 || !c->frequency);
}

static carrier react(epi_actor *a, carrier c) {
    if (is_due(a, &c, c.next)) {
        if (c.frequency != epi_param_real(a, FREQUENCY))
            c = (carrier){.origin = epi_now(a), .frequency = epi_param_real(a, FREQUENCY)};
        c.fall = time_at(a, &c, (double)c.periods + duty(a));
        c.next = time_at(a, &c, (double)++c.periods);
        if (c.next <= epi_now(a)) epi_fail(a, "the frequency is too high for the time resolution");
        c.output = epi_double(c.fall > epi_now(a) ? epi_param_real(a, LEVEL) : 0);
    } else if (is_due(a, &c, c.fall)) {
        c.output = epi_double(0);
    }
    return c;
}

static void setup(epi_actor *a, void *state) { epi_need_continuous(a); }

static void start(epi_actor *a, void *state) {
    *(carrier *)state = (carrier){epi_double(0), .next = epi_now(a)};
}

static void fire(epi_actor *a, void *state) {
    const carrier *c = state;
    epi_send(a, OUTPUT, react(a, *c).output);
}

static void commit(epi_actor *a, void *state) {
    carrier *c = state;
    epi_update(a, DUTY_PORT);
    /* A duty cycle that is given by an event at the start comes a microstep later. */
    const bool is_first = !c->frequency && epi_microstep(a) == 0;
    const epi_time next = c->next;
    *c = react(a, *c);
    if (is_first) {
        c->periods = 0;
        c->next = epi_now(a);
        epi_request(a, c->next);
    } else if (c->next != next) {
        if (c->fall > epi_now(a) && c->fall < c->next) epi_request(a, c->fall);
        if (c->next != EPI_NEVER) epi_request(a, c->next);
    }
}

/* Events on the port wake it, and a continuous duty cycle matters only when a period begins. */
static bool lower(epi_lowering *l, epi_actor *a) {
    const carrier *c = a->state;
    epi_lower_assume(l, &c->frequency, sizeof c->frequency);
    epi_lower_out(l, OUTPUT, 0, epi_lower_held(l, &c->output));
    return c->frequency != 0;
}

static epi_term traced_time_at(epi_lowering *l, const carrier *c, epi_term periods) {
    const epi_term ticks = epi_trace_ticks(
        l, epi_trace_op(l, EPI_OP_DIVIDE, periods, epi_trace_number(l, c->frequency)));
    return epi_trace_op(l, EPI_OP_ADD, epi_trace_get(l, EPI_FIELD_TIME, &c->origin), ticks);
}

static bool has_come(epi_lowering *l, epi_term time) {
    return epi_trace_holds(l, time, EPI_OP_LESS_EQUAL, 0);
}

static epi_term traced_duty(epi_lowering *l) {
    const epi_symbolic given = epi_lower_in(l, DUTY_PORT, 0);
    const epi_term d = (epi_symbolic_is_absent(given) ? epi_lower_param(l, DUTY) : given).term;
    return d ? epi_trace_op(l, EPI_OP_MIN, epi_trace_op(l, EPI_OP_MAX, d, epi_trace_number(l, 0)),
                            epi_trace_number(l, 1))
             : 0;
}

/* Returns the output, or 0. */
static epi_term trace_period(epi_lowering *l, carrier *c) {
    const epi_term duty = traced_duty(l), periods = epi_trace_get(l, EPI_FIELD_INT64, &c->periods);
    if (!duty ||
        !epi_trace_holds(l, epi_lower_param(l, FREQUENCY).term, EPI_OP_EQUAL, c->frequency))
        return 0;
    const epi_term count = epi_trace_op(l, EPI_OP_ADD, periods, epi_trace_number(l, 1));
    const epi_term fall = traced_time_at(l, c, epi_trace_op(l, EPI_OP_ADD, periods, duty));
    const epi_term next = traced_time_at(l, c, count);
    if (has_come(l, next)) return 0;
    const bool rises = !has_come(l, fall);
    if (epi_lower_is_second_pass(l)) {
        epi_trace_set(l, EPI_FIELD_INT64, &c->periods, count);
        epi_trace_set(l, EPI_FIELD_TIME, &c->fall, fall);
        epi_trace_set(l, EPI_FIELD_TIME, &c->next, next);
        if (rises && epi_trace_if(l, epi_trace_op(l, EPI_OP_LESS, fall, next)))
            epi_trace_request(l, fall, 1);
        epi_trace_request(l, next, 1);
    }
    return rises ? epi_lower_param(l, LEVEL).term : epi_trace_number(l, 0);
}

static bool trace(epi_lowering *l, epi_actor *a) {
    carrier *c = a->state;
    epi_term output = epi_lower_held(l, &c->output).term;
    if (epi_trace_microstep(l) && has_come(l, epi_trace_get(l, EPI_FIELD_TIME, &c->next)))
        output = trace_period(l, c);
    else if (epi_trace_microstep(l) && has_come(l, epi_trace_get(l, EPI_FIELD_TIME, &c->fall)))
        output = epi_trace_number(l, 0);
    if (!output) return false;
    epi_lower_out(l, OUTPUT, 0, epi_trace_real(output));
    if (!epi_lower_is_second_pass(l)) return true;
    epi_trace_hold(l, &c->output, epi_trace_real(output));
    epi_trace_update(l, a, DUTY_PORT);
    return true;
}

static const epi_tracing tracing = {trace};

static void translate(epi_loader *loader, epi_node *source, const epi_value *values) {
    epi_tree_set_class(loader, source, "ptolemy.domains.continuous.lib.PWM");
    if (epi_node_member(source, EPI_PORT, "dutyCycle")->outside.count)
        epi_warn(
            epi_loader_ctx(loader), &source->site,
            "Ptolemy II's PWM shifts its carrier when the duty cycle changes; results will differ");
}

const epi_class epi_pwm_class = {
    .name = "epicycle.PWM",
    .short_name = "PWM",
    .doc = "Pulse-width modulation: outputLevel for the fraction dutyCycle of each period, then 0. "
           "The parameters are read as each period begins, and the duty cycle is held between 0 "
           "and 1.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(carrier, 1, 0),
    .translate = translate,
    .setup = setup,
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = lower,
    .tracing = &tracing,
};
