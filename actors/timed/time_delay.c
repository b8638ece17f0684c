/* A delay that keeps each token's microstep. */
#include "kernel/lower.h"

enum { INPUT, OUTPUT, DELAY_PORT };
enum { DELAY, MINIMUM };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_LATE},
    [OUTPUT] = {"output", EPI_OUT, .ignores = EPI_BIT(INPUT) | EPI_BIT(DELAY_PORT)},
    [DELAY_PORT] = {"delay", EPI_IN | EPI_PARAMETER | EPI_LATE, "double"},
};
static const epi_param_def params[] = {
    [DELAY] = {"delay", "1.0", "double", EPI_NON_NEGATIVE},
    [MINIMUM] = {"minimumDelay", "delay", "double", EPI_NON_NEGATIVE},
};

/* The state is a list of these, in order of time. */
typedef struct {
    epi_value token;
    epi_tag tag;
} pending;

static const pending *entry(const epi_list *list, int index) { return epi_list_at(list, index); }

static bool first_is_at(const epi_list *list, epi_time t) {
    return epi_list_count(list) > 0 && entry(list, 0)->tag.time == t;
}

static bool first_is_due(const epi_actor *a, const epi_list *list) {
    return first_is_at(list, epi_now(a)) && entry(list, 0)->tag.microstep <= epi_microstep(a);
}

/* Among equal times a token goes last, unless its microstep is below that of the very last. */
static void store(epi_ctx *cx, epi_list *list, pending item) {
    const epi_shape shape = EPI_SHAPE(pending, 1, 0);
    const int count = epi_list_count(list);
    int at = count;
    if (count > 0) {
        const bool goes_first = item.tag.microstep < entry(list, count - 1)->tag.microstep;
        while (at > 0 && entry(list, at - 1)->tag.time > item.tag.time - goes_first) at--;
    }
    *(pending *)(at == count ? epi_list_push(cx, list, shape)
                             : epi_list_insert(cx, list, shape, at)) = item;
}

static void start(epi_actor *a, void *state) { epi_list_clear(state); }

static void fire(epi_actor *a, void *state) {
    if (epi_list_count(state) > 0 && entry(state, 0)->tag.time < epi_now(a))
        epi_fail(a, "this delay was not fired at time %g, when a token was due",
                 epi_seconds(a, entry(state, 0)->tag.time));
    epi_send(a, OUTPUT, first_is_due(a, state) ? entry(state, 0)->token : epi_absent());
}

static void commit(epi_actor *a, void *state) {
    const double delay = epi_param_real(a, DELAY), minimum = epi_param_real(a, MINIMUM);
    if (minimum > delay) epi_fail(a, "the delay %g is below minimumDelay, %g", delay, minimum);
    if (first_is_due(a, state)) epi_list_shift(state);
    if (first_is_at(state, epi_now(a))) epi_request(a, epi_now(a));
    if (!epi_present(a, INPUT)) return;
    const epi_tag tag = {epi_after(a, delay), epi_microstep(a) + (delay == 0)};
    store(a->cx, state, (pending){epi_in(a, INPUT), tag});
    epi_request(a, tag.time);
}

const epi_class epi_time_delay_class = {
    .name = "ptolemy.actor.lib.TimeDelay",
    .doc = "Sends each input again after a delay, at the same microstep; a delay of zero is one "
           "microstep. It breaks a feedback loop.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output = input",
    .state = EPI_SHAPE(epi_list, 0, 1),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_reactive,
};
