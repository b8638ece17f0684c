/* Sources given by values at numbered firings: zero in between, or interpolated. */
#include "actors/sources/limited.h"
#include "kernel/support/quirks.h"

enum { INDEXES = LIMIT_PARAM_COUNT, VALUES, REPEAT, ORDER = REPEAT, PERIOD };

typedef struct {
    int64_t firings, n;
    int64_t next; /* the first point not yet sent */
} position;

static const epi_port_def ports[] = {
    [OUTPUT] = {"output", EPI_OUT},
    [TRIGGER] = EPI_TRIGGER_PORT,
};

static void check_indexes(epi_actor *a, int least_gap) {
    const epi_elements indexes = epi_param_elements(a, INDEXES);
    for (int i = 0; i < indexes.count; i++)
        if (indexes.items[i].integer < (i ? indexes.items[i - 1].integer + least_gap : 0))
            epi_fail(a, "'indexes' must rise from 0 or more, but is %s",
                     epi_print(a->cx, epi_param_value(a, INDEXES)));
}

static int point_count(epi_actor *a) {
    const int count = epi_param_elements(a, VALUES).count;
    const int indexes = epi_param_elements(a, INDEXES).count;
    if (count == 0) epi_fail(a, "'values' is empty; give it one value for each index");
    if (count != indexes)
        epi_fail(a, "there are %d indexes but %d values; give one value for each", indexes, count);
    return count;
}

static void start(epi_actor *a, void *state) { *(position *)state = (position){0}; }

/* Pulse */

static const epi_param_def pulse_params[] = {
    LIMIT_PARAMS,
    [INDEXES] = {"indexes", "{0, 1}", "arrayType(int)"},
    [VALUES] = {"values", "{1, 0}"},
    [REPEAT] = {"repeat", "false", "boolean"},
};

static void check_pulse(epi_actor *a, void *state) {
    check_indexes(a, !epi_has_quirk(a, EPI_QUIRK_PULSE_GAPS));
}
static void pulse_changed(epi_actor *a, void *state, int param) { check_pulse(a, state); }

/* Moves on by one firing, and returns what that firing sends. */
static epi_value advance(epi_actor *a, position *p) {
    const int count = point_count(a);
    const epi_value *indexes = epi_param_elements(a, INDEXES).items;
    const epi_value *values = epi_param_elements(a, VALUES).items;
    const bool wraps = p->next >= count && epi_param_bool(a, REPEAT);
    if (wraps) p->n = p->next = 0;
    const int64_t n = p->n++;
    if (p->next < count && indexes[p->next].integer == n) return values[p->next++];
    return wraps && epi_has_quirk(a, EPI_QUIRK_PULSE_GAPS) ? epi_absent()
                                                           : epi_zero(a->cx, values[0]);
}

static void fire_pulse(epi_actor *a, void *state) {
    position trial = *(position *)state;
    epi_send(a, OUTPUT, advance(a, &trial));
}

static void commit_pulse(epi_actor *a, void *state) {
    position *p = state;
    advance(a, p);
    if (reaches_limit(a, &p->firings)) epi_end(a);
}

const epi_class epi_pulse_class = {
    .name = "ptolemy.actor.lib.Pulse",
    .doc = "Sends values(k) at firing number indexes(k), and zero at the others.",
    .traits = EPI_SEQUENCE,
    EPI_PORTS(ports),
    EPI_PARAMS(pulse_params),
    .types = "output >= elem(values)",
    .state = EPI_SHAPE(position, 0, 0),
    .setup = check_pulse,
    .start = start,
    .fire = fire_pulse,
    .commit = commit_pulse,
    .changed = pulse_changed,
};

/* Interpolator */

static const epi_param_def interpolator_params[] = {
    LIMIT_PARAMS,
    [INDEXES] = {"indexes", "{0, 1}", "arrayType(int)"},
    [VALUES] = {"values", "{1.0, 0.0}", "arrayType(double)"},
    [ORDER] = {"order", "0", "int"},
    [PERIOD] = {"period", "2", "int", EPI_NON_NEGATIVE},
};

typedef struct {
    double x, y;
} point;

/* Point k, where the points repeat in both directions or else are flanked by zeros. */
static point point_at(epi_actor *a, int k) {
    const epi_elements indexes = epi_param_elements(a, INDEXES);
    const int period = epi_param_int(a, PERIOD), last = indexes.count - 1;
    if (period == 0 && k < 0) return (point){(double)indexes.items[0].integer + k, 0};
    if (period == 0 && k > last) return (point){(double)indexes.items[last].integer + k - last, 0};
    const int cycle = (int)floor((double)k / indexes.count), i = k - cycle * indexes.count;
    return (point){(double)indexes.items[i].integer + (double)cycle * period,
                   epi_real(a->cx, epi_param_elements(a, VALUES).items[i])};
}

static double chord(point p, point q) { return (q.y - p.y) / (q.x - p.x); }

static double hermite(epi_actor *a, int k, double x) {
    const point p = point_at(a, k), q = point_at(a, k + 1);
    const double slope = chord(p, q), h = q.x - p.x, t = (x - p.x) / h;
    const double left = (chord(point_at(a, k - 1), p) + slope) / 2;
    const double right = (slope + chord(q, point_at(a, k + 2))) / 2;
    return p.y +
           h * t * (left + t * (3 * slope - 2 * left - right + t * (left + right - 2 * slope)));
}

static double interpolate(epi_actor *a, int64_t n) {
    const int count = point_count(a);
    const int period = epi_param_int(a, PERIOD), order = epi_param_int(a, ORDER);
    const double last = point_at(a, count - 1).x, x = (double)(period ? n % period : n);
    if (period && period <= last)
        epi_fail(a, "'period' is %d; make it 0, or more than the last index, %g", period, last);
    if (order != 0 && order != 1 && order != 3)
        epi_fail(a, "'order' is %d; make it 0, 1 or 3", order);
    if (!period && x > last) return 0;
    if (count == 1) return point_at(a, 0).y;
    int k = -1;
    while (point_at(a, k + 1).x <= x) k++;
    const point p = point_at(a, k), q = point_at(a, k + 1);
    if (order == 0 || x <= p.x) return p.y;
    return order == 1 ? p.y + (x - p.x) * (q.y - p.y) / (q.x - p.x) : hermite(a, k, x);
}

static void check_interpolator(epi_actor *a, void *state) { check_indexes(a, 1); }
static void interpolator_changed(epi_actor *a, void *state, int param) { check_indexes(a, 1); }

static void fire_interpolator(epi_actor *a, void *state) {
    epi_send_real(a, OUTPUT, interpolate(a, ((position *)state)->n));
}

static void commit_interpolator(epi_actor *a, void *state) {
    position *p = state;
    p->n++;
    if (reaches_limit(a, &p->firings)) epi_end(a);
}

const epi_class epi_interpolator_class = {
    .name = "ptolemy.actor.lib.Interpolator",
    .doc = "Sends values(k) at firing number indexes(k). In between it holds (order 0), or follows "
           "a line (1) or a cubic (3).",
    .traits = EPI_SEQUENCE,
    EPI_PORTS(ports),
    EPI_PARAMS(interpolator_params),
    .types = "output >= double",
    .state = EPI_SHAPE(position, 0, 0),
    .setup = check_interpolator,
    .start = start,
    .fire = fire_interpolator,
    .commit = commit_interpolator,
    .changed = interpolator_changed,
};
