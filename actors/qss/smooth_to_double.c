/* Drops a smooth token's derivatives. */
#include "kernel/actor.h"

enum { INPUT, OUTPUT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN, "double"},
    [OUTPUT] = {"output", EPI_OUT, "double"},
};

static bool ready(epi_actor *a, void *state) { return epi_has_new(a, INPUT, 0); }
static void fire(epi_actor *a, void *state) { epi_send_real(a, OUTPUT, epi_in_real(a, INPUT)); }

const epi_class epi_smooth_to_double_class = {
    .name = "ptolemy.actor.lib.conversions.SmoothToDouble",
    .doc = "Sends the value of each new smooth token as a plain double, which does not persist.",
    EPI_PORTS(ports),
    .ready = ready,
    .fire = fire,
};
