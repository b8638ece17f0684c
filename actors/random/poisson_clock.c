/* Events at exponentially distributed intervals. */
#include "kernel/support/actor_parts.h"
#include "kernel/support/random.h"

enum { OUTPUT, TRIGGER };
enum { MEAN_TIME = EPI_SEED_PARAM_COUNT, VALUES, FIRE_AT_START, STOP_TIME };

typedef struct {
    epi_random stream;
    epi_time due;
    int64_t sent;
} process;

static const epi_port_def ports[] = {
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS},
    [TRIGGER] = {"trigger", EPI_IN | EPI_MULTI | EPI_ANY | EPI_EVENTS},
};
static const epi_param_def params[] = {
    EPI_SEED_PARAMS,
    [MEAN_TIME] = {"meanTime", "1.0", "double", EPI_POSITIVE | EPI_MEAN_DURATION},
    [VALUES] = {"values", "{1, 0}"},
    [FIRE_AT_START] = {"fireAtStart", "true", "boolean"},
    [STOP_TIME] = {"stopTime", "Infinity", "double"},
};

static epi_time stop_time(const epi_actor *a) {
    return epi_time_nearest(epi_param_real(a, STOP_TIME), a->run->resolution);
}

static void request_stop(epi_actor *a) {
    const epi_time stop = stop_time(a);
    if (epi_time_is_finite(stop) && stop > epi_now(a)) epi_request_tag(a, stop, 1);
}

static epi_time next_time(epi_actor *a, process *p) {
    epi_random_follow(a, &p->stream);
    return epi_after(a, -log(1 - epi_random_uniform(&p->stream)) * epi_param_real(a, MEAN_TIME));
}

static void schedule(epi_actor *a, process *p, epi_time due) {
    p->due = due;
    if (due != EPI_NEVER) epi_request(a, due);
}

static void start(epi_actor *a, void *state) {
    process *p = state;
    epi_random_start(a, &p->stream);
    p->sent = 0;
    request_stop(a);
    schedule(a, p, epi_param_bool(a, FIRE_AT_START) ? epi_now(a) : next_time(a, p));
}

static void changed(epi_actor *a, void *state, int param) {
    if (param == STOP_TIME && ((process *)state)->stream.seeded) request_stop(a);
}

static bool ready(epi_actor *a, void *state) {
    if (epi_now(a) > stop_time(a) && !epi_has_quirk(a, EPI_QUIRK_CLOCK_OVERRUNS)) {
        epi_end(a);
        return false;
    }
    return epi_now(a) == ((process *)state)->due || epi_some_have(a, TRIGGER);
}

static bool sends(const epi_actor *a) {
    return epi_microstep(a) >= 1 || epi_any_present(a, TRIGGER);
}

static void fire(epi_actor *a, void *state) {
    const epi_elements values = epi_param_elements(a, VALUES);
    if (!values.count) epi_fail(a, "'values' is empty; give it at least one value");
    if (sends(a)) epi_send(a, OUTPUT, values.items[((process *)state)->sent % values.count]);
}

static void commit(epi_actor *a, void *state) {
    process *p = state;
    if (sends(a)) {
        p->sent++;
        schedule(a, p, next_time(a, p));
    } else {
        epi_request(a, epi_now(a));
    }
    if (epi_now(a) >= stop_time(a)) epi_end(a);
}

const epi_class epi_poisson_clock_class = {
    .name = "ptolemy.actor.lib.PoissonClock",
    .doc = "Sends its values in turn, at random intervals that average meanTime. A trigger brings "
           "the next event forward.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output >= elem(values)",
    .state = EPI_SHAPE(process, 0, 0),
    .start = start,
    .ready = ready,
    .fire = fire,
    .commit = commit,
    .changed = changed,
    .lower = epi_lower_reactive,
};
