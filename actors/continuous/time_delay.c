/* Delays a continuous signal. */
#include "actors/continuous/history.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/accuracy.h"
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };
enum { DELAY, INITIAL };
typedef struct {
    epi_value passed; /* the latest sample to have left the list */
    epi_list samples;
    epi_time passed_at, committed_at;
    bool answered; /* it has sent its output, and waits for its input */
} line;

#define DEFAULT_TOLERANCE 1e-8
/* After an event nothing is known of how smooth the input is, so the first step is short. */
#define FIRST_STEP_PER_DELAY (1.0 / 1024)
/* In a loop, a jump comes back as a kink in ever higher derivatives, which has no event. */
#define LONGEST_STEP_PER_DELAY (1.0 / 16)

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def params[] = {
    [DELAY] = {"delay", "1.0", "double", EPI_NON_NEGATIVE | EPI_DURATION},
    [INITIAL] = {"initialOutput"},
};

static void declare(epi_elab *e, epi_unit *unit) {
    const epi_model *model = epi_elab_model(e);
    if (!epi_is_present(model->params.items[unit->first_param + INITIAL].value)) return;
    unit->traits |= EPI_NON_STRICT;
    unit->ports[INPUT].flags |= EPI_LATE;
}

static void causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live, epi_causality *c) {
    if (unit->traits & EPI_NON_STRICT) c->depends[OUTPUT * c->ports + INPUT] = false;
}

static epi_time delay_of(const epi_actor *a) { return epi_ticks(a, epi_param_real(a, DELAY)); }

static epi_value initial_output(const epi_actor *a) {
    const epi_value v = epi_param_value(a, INITIAL);
    return epi_is_present(v) ? epi_convert(a->cx, v, epi_port_type(a, OUTPUT)) : v;
}

/* As in Ptolemy II: every stage of every attempt leaves a sample, which is used once. */

static void insert_sample(epi_actor *a, line *s, epi_value v) {
    int place = epi_list_count(&s->samples);
    while (place && epi_sample_at(&s->samples, place - 1)->tag.time > epi_now(a)) place--;
    *(epi_past_value *)epi_list_insert(a->cx, &s->samples, EPI_SAMPLE_SHAPE, place) =
        (epi_past_value){v, {epi_now(a)}};
}

static const epi_past_value *oldest(const line *s) {
    return epi_list_count(&s->samples) ? epi_sample_at(&s->samples, 0) : NULL;
}

static epi_value pass_oldest(line *s) {
    const epi_past_value *sample = epi_list_shift(&s->samples);
    s->passed_at = sample->tag.time;
    return s->passed = sample->value;
}

static epi_value compatible_output(epi_actor *a, line *s) {
    const epi_time then = epi_time_add(epi_now(a), -delay_of(a));
    while (oldest(s) && oldest(s)->tag.time < then) pass_oldest(s);
    const epi_past_value *next = oldest(s);
    if (next && next->tag.time == then) return pass_oldest(s);
    if (then < 0) return initial_output(a);
    if (!next || !epi_is_present(s->passed) || next->tag.time == s->passed_at) return s->passed;
    if (epi_port_type(a, OUTPUT)->kind < EPI_DOUBLE) return s->passed;
    const double part = (double)(then - s->passed_at) / (double)(next->tag.time - s->passed_at);
    const epi_value rise = epi_arithmetic(a, EPI_SUBTRACT, next->value, s->passed);
    return epi_arithmetic(a, EPI_ADD, s->passed,
                          epi_arithmetic(a, EPI_MULTIPLY, rise, epi_double(part)));
}

/* Under an accurate solver: only what is committed is kept, and a jump comes back as a jump. */

static epi_value accurate_output(epi_actor *a, const line *s) {
    const epi_time then = epi_time_add(epi_now(a), -delay_of(a));
    if (then == epi_now(a) && epi_in(a, INPUT).kind != EPI_UNKNOWN) return epi_in(a, INPUT);
    if (then < oldest(s)->tag.time) return initial_output(a);
    const bool past_events = epi_step_of(a)->size > 0 && epi_now(a) == s->committed_at;
    return epi_history_value(&s->samples,
                             (epi_tag){then, past_events ? INT64_MAX : epi_microstep(a)});
}

/* A solver brackets a jump at microstep 0 with a step of one tick, so the sample from the tick
 * before is the left limit of this one. */
static void close_bracket(epi_actor *a, epi_list *samples) {
    const int count = epi_list_count(samples);
    const epi_past_value before = *epi_sample_at(samples, count - 1);
    if (before.tag.time + 1 != epi_now(a)) return;
    if (count > 1 && epi_sample_at(samples, count - 2)->tag.time != before.tag.time)
        epi_list_pop(samples);
    *(epi_past_value *)epi_list_push(a->cx, samples, EPI_SAMPLE_SHAPE) =
        (epi_past_value){before.value, {epi_now(a), 0}};
}

static void record(epi_actor *a, line *s) {
    close_bracket(a, &s->samples);
    const epi_past_value last = *epi_sample_at(&s->samples, epi_list_count(&s->samples) - 1);
    epi_past_value sample = {epi_in(a, INPUT), {epi_now(a), epi_microstep(a)}};
    const bool same_time = sample.tag.time == last.tag.time;
    if (same_time && sample.tag.microstep <= last.tag.microstep)
        sample.tag.microstep = last.tag.microstep + 1;
    const bool glides =
        !same_time && sample.value.kind == EPI_DOUBLE && last.value.kind == EPI_DOUBLE;
    const bool jumps = !glides && !epi_identical(sample.value, last.value);
    if ((jumps || epi_list_count(&s->samples) == 1) && delay_of(a) > 0)
        epi_request_tag(a, epi_time_add(epi_now(a), delay_of(a)), sample.tag.microstep);
    *(epi_past_value *)epi_list_push(a->cx, &s->samples, EPI_SAMPLE_SHAPE) = sample;
    s->committed_at = epi_now(a);
    epi_history_forget(&s->samples, epi_time_add(epi_now(a), -delay_of(a)));
}

/* No step may outrun the record, nor leave it too sparse to interpolate. */
static double suggest(epi_actor *a) {
    const line *s = a->state;
    const double delay = epi_param_real(a, DELAY), rtol = a->run->settings.rtol;
    if (!epi_is_accurate(a) || !delay_of(a)) return INFINITY;
    const double ticks = epi_history_spacing(&s->samples, rtol > 0 ? rtol : DEFAULT_TOLERANCE);
    const double shortest = fmax(delay * FIRST_STEP_PER_DELAY, a->run->resolution);
    return fmin(delay * LONGEST_STEP_PER_DELAY, ticks > 0 ? ticks * a->run->resolution : shortest);
}

static void start(epi_actor *a, void *state) {
    line *s = state;
    epi_list_clear(&s->samples);
    s->passed = epi_absent();
    s->committed_at = EPI_LONG_AGO;
    s->answered = false;
    if (epi_is_accurate(a) || epi_is_present(initial_output(a)))
        insert_sample(a, s, initial_output(a));
}

static void fire(epi_actor *a, void *state) {
    line *s = state;
    const bool accurate = epi_is_accurate(a), answered = s->answered;
    s->answered = epi_in(a, INPUT).kind == EPI_UNKNOWN;
    if (!accurate && epi_present(a, INPUT)) insert_sample(a, s, epi_in(a, INPUT));
    if (accurate && (s->answered || !answered)) epi_send(a, OUTPUT, accurate_output(a, s));
    if (!accurate && !answered) epi_send(a, OUTPUT, compatible_output(a, s));
}

static void commit(epi_actor *a, void *state) {
    line *s = state;
    if (epi_is_accurate(a))
        record(a, s);
    else if (oldest(s))
        epi_request_tag(a, epi_time_add(oldest(s)->tag.time, delay_of(a)), 1);
}

static const epi_stepping stepping = {.suggest = suggest};

const epi_class epi_continuous_time_delay_class = {
    .name = "ptolemy.domains.continuous.lib.ContinuousTimeDelay",
    .doc = "Outputs what its input was a delay earlier, and initialOutput until then. With an "
           "initialOutput it breaks feedback loops.",
    .traits = EPI_EAGER,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output = input; output >= initialOutput",
    .state = EPI_SHAPE(line, 1, 1),
    .declare = declare,
    .causality = causality,
    .start = start,
    .fire = fire,
    .commit = commit,
    .stepping = &stepping,
};
