/* A timer that a later input can restart or cancel. */
#include "kernel/lower.h"

enum { INPUT, OUTPUT };
enum { VALUE, PREEMPTIVE };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_EVENTS, "double"},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, .ignores = EPI_BIT(INPUT)},
};
static const epi_param_def params[] = {
    [VALUE] = {"value", "true"},
    [PREEMPTIVE] = {"preemptive", "true", "boolean"},
};

typedef struct {
    epi_list waiting; /* durations, as tokens */
    epi_tag expiry;
    bool running;
} timer_state;

static bool expires(const epi_actor *a, const timer_state *s) {
    return s->running && s->expiry.time == epi_now(a) &&
           s->expiry.microstep == a->clock->now.microstep;
}

static void run_for(epi_actor *a, timer_state *s, double duration) {
    s->expiry = (epi_tag){epi_after(a, duration), duration == 0 ? a->clock->now.microstep + 1 : 1};
    s->running = true;
    epi_request(a, s->expiry.time);
}

static void start(epi_actor *a, void *state) {
    timer_state *s = state;
    epi_list_clear(&s->waiting);
    s->running = false;
}

static void fire(epi_actor *a, void *state) {
    if (expires(a, state)) epi_send(a, OUTPUT, epi_param_value(a, VALUE));
}

static void commit(epi_actor *a, void *state) {
    timer_state *s = state;
    const bool preemptive = epi_param_bool(a, PREEMPTIVE);
    if (expires(a, s)) s->running = false;
    if (epi_present(a, INPUT)) {
        const bool cancels = epi_in_real(a, INPUT) < 0;
        if (preemptive || (cancels && epi_list_count(&s->waiting) == 0))
            s->running = false;
        else if (cancels)
            epi_list_pop(&s->waiting);
        if (!cancels) epi_list_push_token(a->cx, &s->waiting, epi_in(a, INPUT));
    }
    if (!s->running && epi_list_count(&s->waiting) > 0)
        run_for(a, s, epi_real(a->cx, *(epi_value *)epi_list_shift(&s->waiting)));
    else if (preemptive && s->running && s->expiry.time == epi_now(a) &&
             s->expiry.microstep > a->clock->now.microstep)
        epi_request(a, epi_now(a));
}

const epi_class epi_resettable_timer_class = {
    .name = "ptolemy.actor.lib.ResettableTimer",
    .doc = "Sends a value when the duration given at its input has passed. A new duration replaces "
           "the old one, or waits for it if not preemptive; a negative one cancels.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output = value",
    .state = EPI_SHAPE(timer_state, 0, 1),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_reactive,
};
