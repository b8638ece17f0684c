/* Deals ticks out to output channels in turn. */
#include "kernel/actor.h"

enum { INPUT, OUTPUT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI},
};

static void start(epi_actor *a, void *turn) { *(int *)turn = 0; }

static void fire(epi_actor *a, void *turn) {
    epi_send_at(a, OUTPUT, *(int *)turn, epi_in(a, INPUT));
}

static void commit(epi_actor *a, void *state) {
    int *turn = state;
    if (++*turn >= epi_fanout(a, OUTPUT)) *turn = 0;
}

const epi_class epi_single_token_distributor_class = {
    .name = "ptolemy.domains.sr.lib.SingleTokenDistributor",
    .doc = "Sends its input to one output channel, moving on to the next channel in every tick.",
    EPI_PORTS(ports),
    .state = EPI_SHAPE(int, 0, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
};
