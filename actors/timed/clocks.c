/* Periodic sources: each sends values[i] at offsets[i] into every cycle. */
#include "actors/timed/source.h"
#include "kernel/support/quirks.h"
#include "kernel/trace.h"

enum { PERIOD_PORT = SOURCE_PORTS, START, STOP };
enum { PERIOD = SOURCE_PARAMS, OFFSETS, VALUES, CYCLES };

static const epi_port_def ports[] = {
    [TRIGGER] = {"trigger", EPI_IN | EPI_MULTI | EPI_ANY},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS},
    [PERIOD_PORT] = {"period", EPI_IN | EPI_PARAMETER | EPI_MANUAL, "double"},
    [START] = {"start", EPI_IN | EPI_OPTIONAL | EPI_ANY},
    [STOP] = {"stop", EPI_IN | EPI_OPTIONAL | EPI_ANY},
};

#define CLOCK_PARAMS(period, offsets, values)                                                      \
    EPI_TIMED_SOURCE_PARAMS, [PERIOD] = {"period", period, "double", EPI_POSITIVE | EPI_DURATION}, \
                             [OFFSETS] = {"offsets", offsets, "arrayType(double)", EPI_DURATION},  \
                             [VALUES] = {"values", values}

static const epi_param_def pulse_params[] = {CLOCK_PARAMS("1.0", "{0.0}", "{1}")};
static const epi_param_def square_params[] = {
    CLOCK_PARAMS("2.0", "{0.0, 1.0}", "{1, 0}"),
    [CYCLES] = {"numberOfCycles", "UNBOUNDED", "int"},
    {"UNBOUNDED", "-1", "int"},
};

typedef struct {
    epi_timed_source source;
    bool armed, running, has_ticked;
    int phase;
    epi_time cycle; /* when this one began */
    epi_tag due;
    epi_time period; /* of a Clock, as it was before an assignment */
    int64_t cycles;
} clock_state;

static int phase_count(const epi_actor *a) {
    return epi_length(a->cx, epi_param_value(a, OFFSETS));
}

static double offset_of(const epi_actor *a, int phase) {
    return epi_real(a->cx, epi_items(a->cx, epi_param_value(a, OFFSETS))[phase]);
}

static void check_offsets(const epi_actor *a) {
    if (phase_count(a) == 0) epi_fail(a, "offsets is empty; give at least one, such as {0.0}");
    for (int i = 0; i < phase_count(a); i++)
        if (!(offset_of(a, i) >= (i ? offset_of(a, i - 1) : 0)))
            epi_fail(a, "offsets must not be negative or decrease, but they are %s",
                     epi_print(a->cx, epi_param_value(a, OFFSETS)));
}

static bool ready(epi_actor *a, void *state) {
    const int values = epi_length(a->cx, epi_param_value(a, VALUES));
    if (values != phase_count(a))
        epi_fail(a, "there are %d values but %d offsets; give one value for each offset", values,
                 phase_count(a));
    return true;
}

static epi_value value_of(const epi_actor *a, int phase) {
    const epi_value values = epi_param_value(a, VALUES);
    return epi_items(a->cx, values)[phase % epi_length(a->cx, values)];
}

static epi_time period_of(const epi_actor *a) {
    const epi_time period = epi_time_nearest(epi_param_real(a, PERIOD), a->run->resolution);
    if (period == 0)
        epi_fail(a, "the period %g rounds to zero; make the director's timeResolution finer",
                 epi_param_real(a, PERIOD));
    return period;
}

static void rewind_clock(const epi_actor *a, clock_state *s) {
    *s = (clock_state){s->source,
                       .armed = true,
                       .running = true,
                       .cycle = epi_now(a),
                       .due = {epi_after(a, offset_of(a, 0)), 1},
                       .period = period_of(a)};
}

/* Returns whether a new cycle has begun. */
static bool next_phase(const epi_actor *a, clock_state *s) {
    if (++s->phase >= phase_count(a)) {
        s->phase = 0;
        s->cycle = epi_time_add(s->cycle, period_of(a));
    }
    const double offset = offset_of(a, s->phase);
    if (offset > epi_param_real(a, PERIOD))
        epi_fail(a, "the offset %g is more than the period %g", offset, epi_param_real(a, PERIOD));
    const epi_time due = epi_time_add(s->cycle, epi_ticks(a, offset));
    s->due = (epi_tag){due, due == s->due.time ? s->due.microstep + 1 : 1};
    return s->phase == 0;
}

static void request_due(epi_actor *a, const clock_state *s) {
    if (s->due.time != EPI_NEVER) epi_request(a, s->due.time);
}

static void begin(epi_actor *a, clock_state *s) {
    check_offsets(a);
    epi_timed_source_start(a, s);
    rewind_clock(a, s);
    request_due(a, s);
}

/* DiscreteClock, whose ticks are events with microsteps of their own */

static void start_discrete(epi_actor *a, void *state) {
    clock_state *s = state;
    begin(a, s);
    s->running = epi_width(a, START) == 0;
}

static bool ready_discrete(epi_actor *a, void *state) {
    return ready(a, state) && epi_timed_source_lateness(a) <= 0;
}

/* Applies the trigger and stop inputs, and says whether this firing is a tick. */
static bool react_discrete(const epi_actor *a, clock_state *s) {
    s->armed |= epi_any_present(a, TRIGGER);
    s->running &= !epi_present(a, STOP);
    if (!s->running) return false;
    if (s->due.time < epi_now(a))
        epi_fail(a, "this clock was not fired at time %g, when a tick was due",
                 epi_seconds(a, s->due.time));
    return s->due.time == epi_now(a) &&
           (epi_microstep(a) >= s->due.microstep || !a->clock->has_microsteps);
}

static void fire_discrete(epi_actor *a, void *state) {
    clock_state s = *(const clock_state *)state;
    if (epi_present(a, START)) rewind_clock(a, &s);
    if (react_discrete(a, &s) && s.armed)
        epi_send(a, OUTPUT, value_of(a, s.phase));
    else
        epi_clear(a, OUTPUT);
}

static void commit_discrete(epi_actor *a, void *state) {
    clock_state *s = state;
    if (epi_present(a, START)) {
        if (epi_has_quirk(a, EPI_QUIRK_START_RESTORES)) epi_restore_params(a);
        begin(a, s);
    }
    epi_update(a, PERIOD_PORT);
    if (react_discrete(a, s)) {
        next_phase(a, s);
        s->armed = !epi_is_fed(a, TRIGGER);
        request_due(a, s);
    } else if (s->running && s->due.time == epi_now(a)) {
        request_due(a, s);
    }
    epi_timed_source_commit(a, s);
}

static void changed_discrete(epi_actor *a, void *state, int param) {
    if (param == OFFSETS) check_offsets(a);
    epi_timed_source_changed(a, state, param);
}

static bool is_free_running(const epi_actor *a) {
    for (int param = PERIOD; param <= VALUES; param++)
        if (epi_param_varies(a, param)) return false;
    return !a->input_count && epi_timed_source_never_stops(a) &&
           offset_of(a, phase_count(a) - 1) <= epi_param_real(a, PERIOD);
}

static bool trace_discrete(epi_lowering *l, epi_actor *a) {
    clock_state *s = a->state;
    if (!is_free_running(a)) return epi_trace_as_lowered(l, a);
    if (!epi_trace_holds(l, epi_trace_get(l, EPI_FIELD_TIME, &s->due.time), EPI_OP_EQUAL, 0))
        return true;
    if (epi_trace_microstep(l) < epi_trace_fixed(l, EPI_FIELD_INT64, &s->due.microstep)) {
        epi_trace_request_now(l);
        return true;
    }
    int phase = (int)epi_trace_fixed(l, EPI_FIELD_INT32, &s->phase);
    epi_lower_out(l, OUTPUT, 0, epi_symbolic_constant(epi_lower_tape(l), value_of(a, phase)));
    if (!epi_lower_is_second_pass(l)) return true;
    phase = (phase + 1) % phase_count(a);
    const epi_term cycle = epi_trace_op(
        l, EPI_OP_ADD, epi_trace_get(l, EPI_FIELD_TIME, &s->cycle),
        epi_trace_ticks(l, epi_trace_number(l, phase ? 0 : epi_param_real(a, PERIOD))));
    const epi_term due = epi_trace_op(l, EPI_OP_ADD, cycle,
                                      epi_trace_ticks(l, epi_trace_number(l, offset_of(a, phase))));
    epi_trace_set(l, EPI_FIELD_INT32, &s->phase, epi_trace_number(l, phase));
    epi_trace_set(l, EPI_FIELD_TIME, &s->cycle, cycle);
    epi_trace_set(l, EPI_FIELD_TIME, &s->due.time, due);
    epi_trace_set(l, EPI_FIELD_INT64, &s->due.microstep, epi_trace_number(l, 1));
    epi_trace_request(l, due, 1);
    return !epi_trace_holds(l, due, EPI_OP_LESS_EQUAL, 0);
}

static const epi_tracing discrete_tracing = {trace_discrete};

#define DISCRETE_CLOCK                                                                             \
    EPI_PORTS(ports), .types = "output >= elem(values)", .state = EPI_SHAPE(clock_state, 0, 0),    \
                      .start = start_discrete, .ready = ready_discrete, .fire = fire_discrete,     \
                      .commit = commit_discrete, .changed = changed_discrete,                      \
                      .lower = epi_timed_source_lower, .tracing = &discrete_tracing

const epi_class epi_discrete_clock_class = {
    .name = "ptolemy.actor.lib.DiscreteClock",
    .doc = "Sends values[i] at offsets[i] into each period. Events at start and stop switch it on "
           "and off; with a trigger, each tick after the first is sent only if one has come.",
    EPI_PARAMS(pulse_params),
    DISCRETE_CLOCK,
};

const epi_class epi_continuous_discrete_clock_class = {
    .name = "ptolemy.domains.continuous.lib.DiscreteClock",
    .short_name = "",
    .doc = "A DiscreteClock that by default sends 1 and 0 in turn.",
    .params = square_params,
    .param_count = CYCLES,
    DISCRETE_CLOCK,
};

/* Clock and TriggeredClock, which tick in the first firing at the due time */

static void skip_past_phases(const epi_actor *a, clock_state *s) {
    while (s->running && s->due.time < epi_now(a)) {
        const epi_time period = period_of(a), whole_cycles = (epi_now(a) - s->cycle) / period - 1;
        if (whole_cycles > 0) s->cycle += whole_cycles * period;
        next_phase(a, s);
    }
}

static bool react(const epi_actor *a, clock_state *s) {
    s->armed |= epi_any_present(a, TRIGGER);
    skip_past_phases(a, s);
    return s->running && s->due.time == epi_now(a);
}

static void start(epi_actor *a, void *state) { begin(a, state); }

static void fire(epi_actor *a, void *state) {
    epi_update(a, PERIOD_PORT);
    clock_state s = *(const clock_state *)state;
    if (react(a, &s) && (s.armed || !epi_is_fed(a, TRIGGER)))
        epi_send(a, OUTPUT, value_of(a, s.phase));
}

static void commit(epi_actor *a, void *state) {
    clock_state *s = state;
    const bool ticks = react(a, s);
    if (ticks) {
        const int limit = epi_param_int(a, CYCLES);
        s->armed = false;
        s->has_ticked = true;
        if (next_phase(a, s) && ++s->cycles - epi_has_quirk(a, EPI_QUIRK_CLOCK_OVERRUNS) >= limit &&
            limit > 0)
            s->running = false;
    }
    const bool awaited = epi_is_fed(a, TRIGGER) ? s->armed : ticks;
    if (awaited && s->due.time >= epi_now(a)) request_due(a, s);
    epi_timed_source_commit(a, s);
}

/* Between cycles, a new period also moves the tick that the old one placed. */
static void change_period(epi_actor *a, clock_state *s) {
    skip_past_phases(a, s);
    const epi_time moved = epi_time_add(epi_time_add(s->cycle, -s->period), period_of(a));
    if (s->phase == 0 && s->has_ticked && moved >= epi_now(a)) s->cycle = s->due.time = moved;
    s->period = period_of(a);
    if (s->due.time >= epi_now(a)) request_due(a, s);
}

static void changed(epi_actor *a, void *state, int param) {
    clock_state *s = state;
    if (s->period == 0) return;
    if (param == PERIOD) change_period(a, s);
    if (param == OFFSETS) a->def->start(a, s);
    epi_timed_source_changed(a, s, param);
}

/* With a trigger, a tick that was not requested still moves the phase on. */
static bool lower(epi_lowering *l, epi_actor *a) {
    return !epi_is_fed(a, TRIGGER) && epi_timed_source_lower(l, a);
}

#define CLOCK                                                                                      \
    EPI_PARAMS(square_params), .types = "output >= elem(values)",                                  \
                               .state = EPI_SHAPE(clock_state, 0, 0), .ready = ready,              \
                               .commit = commit, .changed = changed, .lower = lower

const epi_class epi_clock_class = {
    .name = "ptolemy.actor.lib.Clock",
    .doc = "Sends values[i] at offsets[i] into each period, at whatever microstep it is first "
           "fired then. New models should use DiscreteClock.",
    .ports = ports,
    .port_count = START,
    .start = start,
    .fire = fire,
    CLOCK,
};

static void start_triggered(epi_actor *a, void *state) {
    clock_state *s = state;
    begin(a, s);
    s->running = false;
}

static void fire_triggered(epi_actor *a, void *state) {
    clock_state *s = state;
    if (epi_present(a, START)) {
        s->period = 0; /* restoring it is no assignment */
        if (epi_has_quirk(a, EPI_QUIRK_START_RESTORES)) epi_restore_params(a);
        begin(a, s);
    }
    s->running &= !epi_present(a, STOP);
    fire(a, s);
}

const epi_class epi_triggered_clock_class = {
    .name = "ptolemy.actor.lib.TriggeredClock",
    .doc = "A Clock that runs from an event at start until one at stop.",
    .traits = EPI_EAGER,
    EPI_PORTS(ports),
    .start = start_triggered,
    .fire = fire_triggered,
    CLOCK,
};
