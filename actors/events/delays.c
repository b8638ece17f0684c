/* Delays and timers that keep a token for a time, whatever its microstep. */
#include "kernel/lower.h"

enum { INPUT, OUTPUT, DELAY_PORT };
enum { DELAY };
enum { VALUE };

typedef struct {
    epi_value token;
    epi_time time;
} pending;

typedef struct {
    epi_list pending; /* by time, then by arrival */
    epi_list waiting; /* durations that have not started, as tokens */
} delay_state;

static const pending *entry(const delay_state *s, int index) {
    return epi_list_at(&s->pending, index);
}

/* The place of the first entry whose time has not passed. */
static int first_live(const epi_actor *a, const delay_state *s) {
    int at = 0;
    while (at < epi_list_count(&s->pending) && entry(s, at)->time < epi_now(a)) at++;
    return at;
}

static bool is_due(const epi_actor *a, const delay_state *s, int at) {
    return at < epi_list_count(&s->pending) && entry(s, at)->time == epi_now(a);
}

static void start(epi_actor *a, void *state) {
    delay_state *s = state;
    epi_list_clear(&s->pending);
    epi_list_clear(&s->waiting);
}

static void fire(epi_actor *a, void *state) {
    const int at = first_live(a, state);
    epi_send(a, OUTPUT, is_due(a, state, at) ? entry(state, at)->token : epi_absent());
}

static void retire(epi_actor *a, delay_state *s) {
    for (int missed = first_live(a, s); missed > 0; missed--) epi_list_shift(&s->pending);
    if (is_due(a, s, 0)) epi_list_shift(&s->pending);
    if (is_due(a, s, 0)) epi_request(a, epi_now(a));
}

static void keep(epi_actor *a, delay_state *s, epi_value token, double delay) {
    const pending item = {token, epi_after(a, delay)};
    int at = epi_list_count(&s->pending);
    while (at > 0 && entry(s, at - 1)->time > item.time) at--;
    *(pending *)epi_list_insert(a->cx, &s->pending, (epi_shape)EPI_SHAPE(pending, 1, 0), at) = item;
    epi_request(a, item.time);
}

#define KEEPS_TOKENS                                                                               \
    .state = EPI_SHAPE(delay_state, 0, 2), .start = start, .fire = fire, .lower = epi_lower_reactive

static const epi_port_def delay_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, .ignores = EPI_BIT(INPUT)},
};
static const epi_port_def variable_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_LATE | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, .ignores = EPI_BIT(INPUT) | EPI_BIT(DELAY_PORT)},
    [DELAY_PORT] = {"delay", EPI_IN | EPI_PARAMETER | EPI_LATE, "double"},
};
static const epi_param_def delay_params[] = {
    [DELAY] = {"delay", "1.0", "double", EPI_NON_NEGATIVE | EPI_DURATION},
};

static void commit_delay(epi_actor *a, void *state) {
    retire(a, state);
    if (epi_present(a, INPUT)) keep(a, state, epi_in(a, INPUT), epi_param_real(a, DELAY));
}

const epi_class epi_timed_delay_class = {
    .name = "ptolemy.domains.de.lib.TimedDelay",
    .doc = "Sends each input again after a delay, forgetting its microstep. New models should use "
           "TimeDelay.",
    EPI_PORTS(delay_ports),
    EPI_PARAMS(delay_params),
    .types = "output = input",
    KEEPS_TOKENS,
    .commit = commit_delay,
};

const epi_class epi_variable_delay_class = {
    .name = "ptolemy.domains.de.lib.VariableDelay",
    .doc = "A TimedDelay whose delay is also an input.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(variable_ports),
    EPI_PARAMS(delay_params),
    .types = "output = input",
    KEEPS_TOKENS,
    .commit = commit_delay,
};

static const epi_port_def timer_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_EVENTS, "double"},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, .ignores = EPI_BIT(INPUT)},
};
static const epi_param_def timer_params[] = {[VALUE] = {"value", "true"}};

static double duration(const epi_actor *a) {
    const double seconds = epi_in_real(a, INPUT);
    if (seconds < 0) epi_fail(a, "a timer's input must not be negative, but it is %g", seconds);
    return seconds;
}

static void commit_timer(epi_actor *a, void *state) {
    retire(a, state);
    if (epi_present(a, INPUT)) keep(a, state, epi_param_value(a, VALUE), duration(a));
}

const epi_class epi_timer_class = {
    .name = "ptolemy.domains.de.lib.Timer",
    .doc = "Sends a value when the duration given at its input has passed. Any number of durations "
           "run at once.",
    EPI_PORTS(timer_ports),
    EPI_PARAMS(timer_params),
    .types = "output = value",
    KEEPS_TOKENS,
    .commit = commit_timer,
};

static void commit_in_turn(epi_actor *a, void *state) {
    delay_state *s = state;
    retire(a, s);
    if (epi_present(a, INPUT)) epi_list_push_token(a->cx, &s->waiting, epi_double(duration(a)));
    if (epi_list_count(&s->pending) == 0 && epi_list_count(&s->waiting) > 0)
        keep(a, s, epi_param_value(a, VALUE), ((epi_value *)epi_list_shift(&s->waiting))->real);
}

const epi_class epi_non_interruptible_timer_class = {
    .name = "ptolemy.domains.de.lib.NonInterruptibleTimer",
    .doc = "A Timer that runs one duration at a time, while later ones wait their turn.",
    EPI_PORTS(timer_ports),
    EPI_PARAMS(timer_params),
    .types = "output = value",
    KEEPS_TOKENS,
    .commit = commit_in_turn,
};
