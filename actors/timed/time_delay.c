/* A delay that keeps each token's microstep. */
#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { INPUT, OUTPUT, DELAY_PORT };
enum { DELAY, MINIMUM };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_LATE | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, .ignores = EPI_BIT(INPUT) | EPI_BIT(DELAY_PORT)},
    [DELAY_PORT] = {"delay", EPI_IN | EPI_PARAMETER | EPI_LATE, "double"},
};
static const epi_param_def params[] = {
    [DELAY] = {"delay", "1.0", "double", EPI_NON_NEGATIVE | EPI_DURATION},
    [MINIMUM] = {"minimumDelay", "delay", "double", EPI_NON_NEGATIVE},
};

typedef struct {
    epi_value token;
    epi_tag tag;
} pending;

typedef struct {
    epi_list list; /* of pending tokens, in order of time */
    epi_duration delay;
} delay_state;

static const pending *entry(const epi_list *list, int index) { return epi_list_at(list, index); }

/* The first entry, if its time has come. */
static inline const pending *ripe(const epi_actor *a, const epi_list *list) {
    if (epi_list_count(list) == 0) return NULL;
    const pending *first = entry(list, 0);
    return first->tag.time <= epi_now(a) ? first : NULL;
}

/* In order of tags. Among equal times Ptolemy II looks only at the microstep of the very last. */
static pending *place_for(const epi_actor *a, epi_list *list, epi_tag tag) {
    epi_ctx *cx = a->cx;
    const epi_shape shape = EPI_SHAPE(pending, 1, 0);
    int at = epi_list_count(list);
    if (at == 0 || !epi_tag_before(tag, entry(list, at - 1)->tag))
        return epi_list_push(cx, list, shape);
    const bool goes_first = tag.microstep < entry(list, at - 1)->tag.microstep;
    if (epi_has_quirk(a, EPI_QUIRK_DELAY_OVERTAKES))
        while (at > 0 && entry(list, at - 1)->tag.time > tag.time - goes_first) at--;
    else
        while (at > 0 && epi_tag_before(tag, entry(list, at - 1)->tag)) at--;
    return epi_list_insert(cx, list, shape, at);
}

static void start(epi_actor *a, void *state) { epi_list_clear(state); }

static void fire(epi_actor *a, void *state) {
    const pending *first = ripe(a, state);
    if (first && first->tag.time < epi_now(a))
        epi_fail(a, "this delay was not fired at time %g, when a token was due",
                 epi_seconds(a, first->tag.time));
    const bool due = first && first->tag.microstep <= epi_microstep(a);
    epi_send(a, OUTPUT, due ? first->token : epi_absent());
}

static void keep_input(epi_actor *a, delay_state *s) {
    const double delay = epi_param_real(a, DELAY);
    const epi_tag tag = {epi_after_usual(a, &s->delay, delay), epi_microstep(a) + (delay == 0)};
    *place_for(a, &s->list, tag) = (pending){epi_in(a, INPUT), tag};
    epi_request(a, tag.time);
}

static void commit(epi_actor *a, void *state) {
    const double delay = epi_param_real(a, DELAY), minimum = epi_param_real(a, MINIMUM);
    if (minimum > delay) epi_fail(a, "the delay %g is below minimumDelay, %g", delay, minimum);
    const pending *first = ripe(a, state);
    if (first && first->tag.microstep <= epi_microstep(a)) epi_list_shift(state);
    if (first && ripe(a, state)) epi_request(a, epi_now(a));
    if (epi_present(a, INPUT)) keep_input(a, state);
}

/* Tracing, for a fixed delay. What comes in an instant is not ripe within it. */

static double peek_microstep(epi_actor *a, int index) {
    const epi_list *list = a->state;
    return index < epi_list_count(list) && entry(list, index)->tag.time <= epi_now(a)
               ? (double)entry(list, index)->tag.microstep
               : INFINITY;
}

static void shift(const epi_effect *effect, double value, epi_time now) {
    epi_list_shift(effect->target);
}

static void keep(const epi_effect *effect, double value, epi_time now) {
    const epi_actor *a = effect->target;
    delay_state *s = a->state;
    const epi_tag tag = {epi_after_usual(a, &s->delay, epi_param_real(a, DELAY)),
                         effect->numbers[1]};
    *place_for(a, &s->list, tag) =
        (pending){epi_scalar_token((epi_kind)effect->numbers[0], value), tag};
}

static bool react(epi_lowering *l, epi_actor *a) {
    delay_state *s = a->state;
    if (epi_any_param_varies(a) || epi_width(a, DELAY_PORT)) return epi_trace_as_lowered(l, a);
    int *sent = epi_trace_count(l, s);
    const int microstep = epi_trace_microstep(l);
    const bool sends = epi_trace_holds(l, epi_trace_peek(l, peek_microstep, a, *sent),
                                       EPI_OP_LESS_EQUAL, microstep);
    if (sends) epi_lower_out(l, OUTPUT, 0, epi_trace_item(l, &s->list, *sent));
    if (!epi_lower_is_second_pass(l)) return true;
    if (sends) epi_trace_effect(l, (epi_effect){shift, &s->list}, 0);
    *sent += sends;
    if (epi_trace_holds(l, epi_trace_peek(l, peek_microstep, a, *sent), EPI_OP_LESS, INFINITY))
        epi_trace_request_now(l);
    const epi_symbolic x = epi_lower_in(l, INPUT, 0);
    if (epi_symbolic_is_absent(x)) return true;
    const epi_term ticks = epi_trace_ticks(l, epi_lower_param(l, DELAY).term);
    epi_trace_effect(l, (epi_effect){keep, a, {x.kind, microstep}}, x.term);
    epi_trace_request(l, ticks, 1);
    return epi_trace_is_token(l, x) && !epi_trace_holds(l, ticks, EPI_OP_LESS, 1);
}

static const epi_tracing tracing = {react};

const epi_class epi_time_delay_class = {
    .name = "ptolemy.actor.lib.TimeDelay",
    .doc = "Sends each input again after a delay, at the same microstep; a delay of zero is one "
           "microstep. It breaks a feedback loop.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output = input",
    .state = EPI_SHAPE(delay_state, 0, 1),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_reactive,
    .tracing = &tracing,
};
