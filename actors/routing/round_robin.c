/* Interleaving channels into one stream, and dealing one stream out to channels. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };
enum { BLOCK_SIZE };

typedef struct {
    int channel;
    int reached; /* by the latest firing, which a commit makes final */
} turn;

static const epi_param_def params[] = {[BLOCK_SIZE] = {"blockSize", "1", "int", EPI_POSITIVE}};

static bool gathers(const epi_actor *a) { return a->def->ports[INPUT].flags & EPI_MULTI; }
static int channels(const epi_actor *a) {
    return gathers(a) ? epi_width(a, INPUT) : epi_fanout(a, OUTPUT);
}

static bool has_block(epi_actor *a, int channel) {
    return epi_has(a, INPUT, gathers(a) ? channel : 0, epi_param_int(a, BLOCK_SIZE));
}

static void start(epi_actor *a, void *state) { *(turn *)state = (turn){0}; }

/* With no channels, dataflow gives it a rate of 0, and it may fire for nothing. */
static bool ready(epi_actor *a, void *state) {
    return !channels(a) || has_block(a, ((turn *)state)->channel);
}

static void fire(epi_actor *a, void *state) {
    turn *t = state;
    const int width = channels(a), size = epi_param_int(a, BLOCK_SIZE);
    int c = t->channel;
    if (!width) epi_take(a, INPUT, 0);
    for (int k = 0; k < width && has_block(a, c); k++, c = (c + 1) % width)
        for (int i = 0; i < size; i++)
            epi_send_at(a, OUTPUT, gathers(a) ? 0 : c, epi_take(a, INPUT, gathers(a) ? c : 0));
    t->reached = c;
}

static void commit(epi_actor *a, void *state) {
    turn *t = state;
    t->channel = t->reached;
}

static void rates(epi_actor *a, int port, epi_rates *r) {
    const bool single = port == (gathers(a) ? OUTPUT : INPUT);
    r->rate = epi_param_int(a, BLOCK_SIZE) * (single ? channels(a) : 1);
}

#define ROUND_ROBIN                                                                                \
    EPI_PARAMS(params), .state = EPI_SHAPE(turn, 0, 0), .start = start, .ready = ready,            \
                        .fire = fire, .commit = commit, .rates = rates,                            \
                        .lower = epi_lower_reactive

static const epi_port_def commutator_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_MANUAL | EPI_EVENTS, .rate = "blockSize"},
    [OUTPUT] = {"output", EPI_OUT},
};

const epi_class epi_commutator_class = {
    .name = "ptolemy.actor.lib.Commutator",
    .doc = "Passes a block of tokens from each input channel in turn.",
    EPI_PORTS(commutator_ports),
    ROUND_ROBIN,
};

static const epi_port_def distributor_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MANUAL | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI, .rate = "blockSize"},
};

const epi_class epi_distributor_class = {
    .name = "ptolemy.actor.lib.Distributor",
    .doc = "Passes a block of tokens to each output channel in turn.",
    EPI_PORTS(distributor_ports),
    ROUND_ROBIN,
};
