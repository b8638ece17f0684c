/* One event at a given time. */
#include "kernel/lower.h"

enum { OUTPUT };
enum { TIME, VALUE };

static const epi_port_def ports[] = {[OUTPUT] = {"output", EPI_OUT | EPI_EVENTS}};
static const epi_param_def params[] = {
    [TIME] = {"time", "0.0", "double", EPI_DURATION},
    [VALUE] = {"value", "true"},
};

typedef struct {
    int64_t sent_at; /* the microstep, or 0 */
} event_state;

static epi_time event_time(const epi_actor *a) { return epi_ticks(a, epi_param_real(a, TIME)); }

static void start(epi_actor *a, void *state) {
    ((event_state *)state)->sent_at = 0;
    if (epi_param_real(a, TIME) >= 0) epi_request(a, event_time(a));
}

static void fire(epi_actor *a, void *state) {
    const int64_t sent_at = ((const event_state *)state)->sent_at, microstep = epi_microstep(a);
    if (epi_now(a) == event_time(a) && microstep > 0 && (!sent_at || sent_at == microstep))
        epi_send(a, OUTPUT, epi_param_value(a, VALUE));
    else
        epi_clear(a, OUTPUT);
}

static void commit(epi_actor *a, void *state) {
    event_state *s = state;
    if (epi_now(a) != event_time(a)) return;
    if (epi_microstep(a) == 0) epi_request(a, epi_now(a));
    if (!s->sent_at) s->sent_at = epi_microstep(a);
}

const epi_class epi_single_event_class = {
    .name = "ptolemy.actor.lib.SingleEvent",
    .doc = "Sends one value at a given time, or nothing if that is negative.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output = value",
    .state = EPI_SHAPE(event_state, 0, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_timed,
};
