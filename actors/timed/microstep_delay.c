/* A delay of one microstep. */
#include "kernel/lower.h"
#include "kernel/support/quirks.h"
#include "kernel/trace.h"

enum { INPUT, OUTPUT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_LATE | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, .ignores = EPI_BIT(INPUT)},
};

typedef struct {
    epi_value held;
    epi_tag came;
} delay;

static void start(epi_actor *a, void *state) {
    if (!a->clock->has_microsteps)
        epi_fail(a, "this actor's director has no microsteps; under SDF use a SampleDelay");
    *(delay *)state = (delay){0};
}

static void migrate(epi_actor *a, void *state, const void *old, int version) {
    *(delay *)state = (delay){*(const epi_value *)old, {EPI_LONG_AGO}};
}

/* A second token of the same tag waits in its queue. */
static bool ready(epi_actor *a, void *state) {
    const delay *s = state;
    return !epi_is_present(s->held) || s->came.time != epi_now(a) ||
           s->came.microstep != epi_microstep(a) || epi_inputs_persist(a) ||
           epi_has_quirk(a, EPI_QUIRK_DELAY_SKIPPED);
}

static void fire(epi_actor *a, void *state) { epi_send(a, OUTPUT, ((const delay *)state)->held); }

static void commit(epi_actor *a, void *state) {
    *(delay *)state = epi_present(a, INPUT)
                          ? (delay){epi_in(a, INPUT), {epi_now(a), epi_microstep(a)}}
                          : (delay){0};
    if (epi_present(a, INPUT)) epi_request_tag(a, epi_now(a), 1);
}

/* It holds nothing as an instant begins or ends. */
static bool react(epi_lowering *l, epi_actor *a) {
    epi_symbolic *held = epi_trace_note(l, a->state);
    epi_lower_out(l, OUTPUT, 0, *held);
    if (!epi_lower_is_second_pass(l)) return true;
    *held = epi_lower_in(l, INPUT, 0);
    if (!epi_symbolic_is_absent(*held)) epi_trace_request_now(l);
    return true;
}

static const epi_tracing tracing = {react, .is_timeless = true};

const epi_class epi_microstep_delay_class = {
    .name = "ptolemy.actor.lib.MicrostepDelay",
    .doc = "Sends each input again one microstep later. It breaks a feedback loop without letting "
           "time pass.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(ports),
    .types = "output = input",
    .state = EPI_SHAPE(delay, 1, 0),
    .state_version = 1,
    .migrate = migrate,
    .start = start,
    .ready = ready,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_reactive,
    .tracing = &tracing,
};
