/* A continuous periodic signal through given points. */
#include "actors/continuous/cycle.h"
#include "actors/continuous/segment.h"
#include "kernel/support/accuracy.h"

enum { TRIGGER, OUTPUT, START, STOP, PERIOD_PORT };
enum { INTERPOLATION = CYCLE_PARAMS, STOP_TIME, STOP_IS_LOCAL };
typedef struct {
    epi_segment segment; /* that ends at the knot due next */
    epi_cycle cycle;
    bool running, reached;
} waveform;

static const epi_port_def ports[] = {
    [TRIGGER] = {"trigger", EPI_IN | EPI_MULTI | EPI_ANY},
    [OUTPUT] = {"output", EPI_OUT | EPI_CONTINUOUS, "double"},
    [START] = {"start", EPI_IN | EPI_OPTIONAL | EPI_ANY},
    [STOP] = {"stop", EPI_IN | EPI_OPTIONAL | EPI_ANY},
    [PERIOD_PORT] = {"period", EPI_IN | EPI_PARAMETER},
};
static const epi_param_def params[] = {
    [PERIOD] = {"period", "2.0", "double", EPI_POSITIVE | EPI_DURATION},
    [OFFSETS] = {"offsets", "{0.0, 1.0}", "arrayType(double)", EPI_DURATION},
    [VALUES] = {"values", "{1.0, -1.0}", "arrayType(double)"},
    [INTERPOLATION] = {"interpolation", "linear", NULL, EPI_STRING_MODE, "linear|hermite"},
    [STOP_TIME] = {"stopTime", "Infinity", "double"},
    [STOP_IS_LOCAL] = {"stopTimeIsLocal", "false", "boolean"},
};

typedef struct {
    double offset, value;
} knot;

/* The knots repeat in both directions. */
static knot knot_at(const epi_actor *a, int index) {
    const int count = epi_cycle_length(a), phase = (index % count + count) % count;
    const int cycles = (index - phase) / count;
    return (knot){epi_cycle_offset(a, phase) + cycles * epi_param_real(a, PERIOD),
                  epi_real(a->cx, epi_cycle_value(a, phase))};
}

/* A jump has no slope, and takes that of its neighbour. */
static double chord(knot from, knot to, double otherwise) {
    return to.offset > from.offset ? (to.value - from.value) / (to.offset - from.offset)
                                   : otherwise;
}

static epi_segment next_segment(const epi_actor *a, const epi_cycle *cycle) {
    const int phase = (int)cycle->phase;
    const knot from = knot_at(a, phase - 1), to = knot_at(a, phase);
    const double origin = epi_seconds(a, cycle->start) + from.offset;
    const double length = to.offset - from.offset, slope = chord(from, to, 0);
    if (!(length > 0) || !epi_param_choice(a, INTERPOLATION))
        return epi_cubic(origin, from.value, slope, 0, 0);
    const double first = (chord(knot_at(a, phase - 2), from, slope) + slope) / 2;
    const double last = (slope + chord(to, knot_at(a, phase + 1), slope)) / 2;
    return epi_cubic(origin, from.value, first, (3 * slope - 2 * first - last) / length,
                     (first + last - 2 * slope) / (length * length));
}

static void begin(epi_actor *a, waveform *s) {
    if (isinf(epi_param_real(a, PERIOD))) epi_fail(a, "period must be finite");
    epi_cycle_start(a, &s->cycle, 0);
    s->segment = next_segment(a, &s->cycle);
    s->reached = false;
}

static epi_time stop_time(const epi_actor *a) {
    return epi_time_nearest(epi_param_real(a, STOP_TIME), a->run->resolution);
}

static epi_time time_for_stopping(const epi_actor *a) {
    return epi_param_bool(a, STOP_IS_LOCAL) ? epi_now(a) : epi_global_now(a);
}

static void start(epi_actor *a, void *state) {
    waveform *s = state;
    begin(a, s);
    s->running = !epi_is_fed(a, START);
    if (stop_time(a) != EPI_NEVER && stop_time(a) > time_for_stopping(a))
        epi_request_tag(a, stop_time(a), 1);
}

static bool ready(epi_actor *a, void *state) { return time_for_stopping(a) <= stop_time(a); }

/* Ptolemy II moves on from a knot that any attempt has reached, even a rejected one. */
static void fire(epi_actor *a, void *state) {
    waveform *s = state;
    if (epi_present(a, START)) begin(a, s);
    s->running = (s->running || epi_present(a, START)) && !epi_present(a, STOP);
    if (!s->running) return;
    const bool due = epi_cycle_is_due(a, &s->cycle);
    s->reached = due || (s->reached && !epi_is_accurate(a));
    epi_send_real(a, OUTPUT,
                  due ? epi_real(a->cx, epi_cycle_value(a, (int)s->cycle.phase))
                      : epi_segment_now(a, &s->segment));
}

static void commit(epi_actor *a, void *state) {
    waveform *s = state;
    if (s->reached) {
        epi_cycle_advance(a, &s->cycle, 0);
        s->segment = next_segment(a, &s->cycle);
        s->reached = false;
    }
    if (time_for_stopping(a) >= stop_time(a)) epi_end(a);
}

static bool lower(epi_lowering *l, epi_actor *a) {
    const waveform *s = a->state;
    if (!epi_is_accurate(a) || epi_param_varies(a, STOP_TIME) || stop_time(a) != EPI_NEVER)
        return false;
    for (int port = START; port <= PERIOD_PORT; port++)
        if (!epi_symbolic_is_absent(epi_lower_in(l, port, 0))) return false;
    epi_lower_assume(l, &s->running, sizeof s->running);
    if (s->running) epi_lower_out(l, OUTPUT, 0, epi_segment_lower(l, &s->segment));
    return true;
}

const epi_class epi_waveform_class = {
    .name = "ptolemy.domains.continuous.lib.Waveform",
    .doc = "A continuous periodic signal that passes through values(i) at offsets(i), with linear "
           "or hermite interpolation.",
    .traits = EPI_EAGER,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(waveform, EPI_SEGMENT_TOKENS, 0),
    .start = start,
    .ready = ready,
    .fire = fire,
    .commit = commit,
    .lower = lower,
};
