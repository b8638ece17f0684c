/* Pulse-width modulation on a fixed carrier. */
#include "kernel/stepping.h"
#include "kernel/support/actor_parts.h"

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

static void translate(epi_loader *loader, epi_node *source, const epi_value *values) {
    source->class_name = "ptolemy.domains.continuous.lib.PWM";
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
};
