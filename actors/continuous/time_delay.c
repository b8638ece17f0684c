/* Delays a continuous signal. */
#include "actors/continuous/history.h"
#include "kernel/director.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/accuracy.h"
#include "kernel/support/actor_parts.h"
#include "kernel/support/past.h"

#include <stdlib.h>

enum { INPUT, OUTPUT };
enum { DELAY, INITIAL };

/* A line goes from one of these to the next if its input, or its length, calls for that. */
typedef enum {
    BY_PIECES,  /* a continuous double: kernel/support/past.h */
    BY_STAGES,  /* as in Ptolemy II */
    BY_SAMPLES, /* any other signal: the tokens of all commits */
} method;

typedef struct {
    epi_value passed; /* the latest sample to have left the list */
    epi_list samples;
    epi_list past; /* as of the last snapshot */
    epi_time passed_at, committed_at;
    int32_t method;
    bool answered;  /* it has sent its output, and waits for its input */
    bool is_silent; /* it has no initialOutput, and the delay has not yet passed */
} line;

typedef struct {
    epi_value passed;
    epi_list samples;
    epi_time passed_at, committed_at;
    bool answered;
} first_line;

/* Each stage comes back as a breakpoint, so Ptolemy II's steps multiply from delay to delay. */
enum { MOST_STAGES = 4096 };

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
    const epi_value delay = model->params.items[unit->first_param + DELAY].value;
    if (!epi_is_present(model->params.items[unit->first_param + INITIAL].value)) return;
    if (delay.real == 0 && !(model->as_ptolemy && unit->dialect == EPI_DIALECT_PTOLEMY)) {
        epi_elab_param(e, unit, DELAY);
        return;
    }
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

/* By samples: only what is committed is kept, and a jump comes back as a jump. */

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

/* By pieces */

static epi_past *past_of(epi_actor *a) {
    if (a->cache) return a->cache;
    if (!(a->cache = calloc(1, sizeof(epi_past)))) epi_fail(a, "out of memory");
    epi_past_restore(a, a->cache, &((line *)a->state)->past, 0);
    return a->cache;
}

static void flush(epi_actor *a, void *state) {
    line *s = state;
    if (a->cache) epi_list_clear(&s->past);
    if (a->cache && s->method == BY_PIECES) epi_past_save(a->cx, a->cache, &s->past);
}

static void release(void *past) {
    epi_past_free(past);
    free(past);
}

static bool passes_on(const epi_actor *a) {
    return !(a->unit->traits & EPI_NON_STRICT) && !delay_of(a);
}

static epi_value piece_output(epi_actor *a, const line *s) {
    if (passes_on(a)) return epi_in(a, INPUT);
    if (s->is_silent) return epi_absent();
    return epi_double(
        epi_past_at(a, past_of(a), epi_seconds(a, epi_now(a)) - epi_param_real(a, DELAY)));
}

static void push_sample(epi_actor *a, line *s, epi_time t, int64_t microstep, double x) {
    *(epi_past_value *)epi_list_push(a->cx, &s->samples, EPI_SAMPLE_SHAPE) =
        (epi_past_value){epi_double(x), {t, microstep}};
}

/* For an input that has turned out not to be present at all times. */
static void go_over_to_samples(epi_actor *a, line *s) {
    const epi_past *past = past_of(a);
    s->method = BY_SAMPLES;
    for (const epi_piece *piece = past->pieces + past->first;
         piece < past->pieces + past->count && piece->start < epi_now(a); piece++) {
        const epi_time length = (piece->end < epi_now(a) ? piece->end : epi_now(a)) - piece->start;
        const int parts = length < EPI_PIECE_DEGREE ? 1 : EPI_PIECE_DEGREE;
        const bool starts_anew = piece->follows_jump || piece == past->pieces + past->first;
        if (starts_anew && piece->start + delay_of(a) >= epi_now(a))
            epi_request_tag(a, piece->start + delay_of(a), 1);
        for (int k = !starts_anew; k <= parts; k++) {
            const epi_time part = k == parts ? length : length / parts * k;
            push_sample(a, s, piece->start + part, !k, epi_piece_at(piece, (double)part));
        }
    }
}

static void commit_piece(epi_actor *a, line *s) {
    epi_past *past = past_of(a);
    const bool was_silent = s->is_silent;
    const bool has_jumped = epi_past_commit(a, past, epi_in_real(a, INPUT),
                                            epi_param_real(a, DELAY), !epi_param_varies(a, DELAY));
    s->is_silent &= past->window.low.real == -INFINITY;
    if ((has_jumped && !passes_on(a)) || was_silent != s->is_silent)
        epi_request_tag(a, epi_now(a), 1);
}

static bool lower(epi_lowering *l, epi_actor *a) {
    const line *s = a->state;
    const epi_symbolic input = epi_lower_in(l, INPUT, 0), delay = epi_lower_param(l, DELAY);
    if (passes_on(a) && s->method != BY_STAGES) {
        epi_lower_out(l, OUTPUT, 0, input);
        return !epi_param_varies(a, DELAY);
    }
    epi_lower_assume(l, &s->method, sizeof s->method);
    epi_lower_assume(l, &s->is_silent, sizeof s->is_silent);
    if (s->method != BY_PIECES || !epi_is_accurate(a)) return false;
    if (!s->is_silent) epi_lower_out(l, OUTPUT, 0, epi_lower_delayed(l, past_of(a), delay));
    epi_lower_past(l, past_of(a), input, delay, !epi_param_varies(a, DELAY));
    return true;
}

/* All together */

/* No step may outrun the record, nor leave it too sparse to interpolate. */
static double suggest(epi_actor *a) {
    const line *s = a->state;
    const double delay = epi_param_real(a, DELAY), rtol = a->run->settings.rtol;
    if (s->method == BY_STAGES || passes_on(a)) return INFINITY;
    if (s->method == BY_PIECES) return past_of(a)->window.longest.real;
    if (!delay_of(a)) return INFINITY;
    const double ticks = epi_history_spacing(&s->samples, rtol > 0 ? rtol : DEFAULT_TOLERANCE);
    const double shortest = fmax(delay * FIRST_STEP_PER_DELAY, a->run->resolution);
    return fmin(delay * LONGEST_STEP_PER_DELAY, ticks > 0 ? ticks * a->run->resolution : shortest);
}

/* Ptolemy II's solvers ask for no suggestion after an event. */
static bool objects(epi_actor *a, double *size) {
    const double longest = suggest(a);
    if (epi_is_accurate(a) || *size <= longest + a->run->resolution) return false;
    *size = longest;
    return true;
}

static void start(epi_actor *a, void *state) {
    line *s = state;
    const epi_value initial = initial_output(a);
    const bool is_stepped = epi_domain_of(a) == EPI_DOMAIN_CONTINUOUS;
    epi_list_clear(&s->samples);
    s->passed = epi_absent();
    s->committed_at = EPI_LONG_AGO;
    s->answered = false;
    s->method = !epi_is_accurate(a) && (a->unit->dialect == EPI_DIALECT_PTOLEMY || !is_stepped)
                    ? BY_STAGES
                : is_stepped && epi_port_type(a, OUTPUT)->kind == EPI_DOUBLE ? BY_PIECES
                                                                             : BY_SAMPLES;
    s->is_silent = !epi_is_present(initial);
    if (s->method != BY_STAGES || epi_is_present(initial)) insert_sample(a, s, initial);
    if (s->method == BY_PIECES)
        epi_past_start(a, past_of(a), s->is_silent ? 0 : epi_real(a->cx, initial));
}

static void fire(epi_actor *a, void *state) {
    line *s = state;
    const bool answered = s->answered;
    s->answered = epi_in(a, INPUT).kind == EPI_UNKNOWN;
    if (s->method == BY_STAGES) {
        if (epi_present(a, INPUT)) insert_sample(a, s, epi_in(a, INPUT));
        if (!answered) epi_send(a, OUTPUT, compatible_output(a, s));
    } else if (s->answered || !answered) {
        epi_send(a, OUTPUT, s->method == BY_PIECES ? piece_output(a, s) : accurate_output(a, s));
    }
}

/* The samples of stages beyond the present were never committed. */
static void give_up_stages(epi_actor *a, line *s) {
    s->method = BY_SAMPLES;
    while (epi_list_count(&s->samples) &&
           epi_sample_at(&s->samples, epi_list_count(&s->samples) - 1)->tag.time >= epi_now(a))
        epi_list_pop(&s->samples);
    *(epi_past_value *)epi_list_insert(a->cx, &s->samples, EPI_SAMPLE_SHAPE, 0) =
        epi_is_present(s->passed) ? (epi_past_value){s->passed, {s->passed_at}}
                                  : (epi_past_value){initial_output(a), {a->clock->start}};
}

static void commit(epi_actor *a, void *state) {
    line *s = state;
    if (s->method == BY_PIECES && !epi_present(a, INPUT)) go_over_to_samples(a, s);
    if (s->method == BY_STAGES && epi_list_count(&s->samples) > MOST_STAGES &&
        !a->run->model->as_ptolemy && epi_step_of(a))
        give_up_stages(a, s);
    if (s->method == BY_PIECES)
        commit_piece(a, s);
    else if (s->method == BY_SAMPLES)
        record(a, s);
    else if (oldest(s))
        epi_request_tag(a, epi_time_add(oldest(s)->tag.time, delay_of(a)), 1);
}

static void migrate(epi_actor *a, void *state, const void *old, int version) {
    const first_line *was = old;
    *(line *)state =
        (line){was->passed,    was->samples,      {0},
               was->passed_at, was->committed_at, epi_is_accurate(a) ? BY_SAMPLES : BY_STAGES,
               was->answered};
}

static const epi_stepping stepping = {.objects = objects, .suggest = suggest};

const epi_class epi_continuous_time_delay_class = {
    .name = "ptolemy.domains.continuous.lib.ContinuousTimeDelay",
    .doc = "Outputs what its input was a delay earlier, and initialOutput until then. With an "
           "initialOutput it breaks feedback loops.",
    .traits = EPI_EAGER,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output = input; output >= initialOutput",
    .state = EPI_SHAPE(line, 1, 2),
    .state_version = 1,
    .declare = declare,
    .causality = causality,
    .start = start,
    .fire = fire,
    .commit = commit,
    .flush = flush,
    .release = release,
    .migrate = migrate,
    .lower = lower,
    .stepping = &stepping,
};
