/* A delay of one microstep. */
#include "kernel/lower.h"

enum { INPUT, OUTPUT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_LATE},
    [OUTPUT] = {"output", EPI_OUT, .ignores = EPI_BIT(INPUT)},
};

static void start(epi_actor *a, void *held) {
    if (!a->clock->has_microsteps)
        epi_fail(a, "this actor's director has no microsteps; under SDF use a SampleDelay");
    *(epi_value *)held = epi_absent();
}

static void fire(epi_actor *a, void *held) { epi_send(a, OUTPUT, *(const epi_value *)held); }

static void commit(epi_actor *a, void *held) {
    *(epi_value *)held = epi_present(a, INPUT) ? epi_in(a, INPUT) : epi_absent();
    if (epi_present(a, INPUT)) epi_request_tag(a, epi_now(a), 1);
}

const epi_class epi_microstep_delay_class = {
    .name = "ptolemy.actor.lib.MicrostepDelay",
    .doc = "Sends each input again one microstep later. It breaks a feedback loop without letting "
           "time pass.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(ports),
    .types = "output = input",
    .state = EPI_SHAPE(epi_value, 1, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_reactive,
};
