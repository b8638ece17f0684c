/* Actors that change the number of samples. */
#include "actors/signal/block.h"

enum { FACTOR, PHASE };

static int checked_phase(const epi_actor *a) {
    const int factor = epi_param_int(a, FACTOR), phase = epi_param_int(a, PHASE);
    if (phase >= factor) epi_fail(a, "the phase %d must be less than the factor %d", phase, factor);
    return phase;
}

static const epi_port_def up_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_NEEDED | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT, .rate = "factor"},
};
static const epi_param_def up_params[] = {
    [FACTOR] = {"factor", "2", "int", EPI_POSITIVE},
    [PHASE] = {"phase", "factor-1", "int", EPI_NON_NEGATIVE},
};

static void fire_up(epi_actor *a, void *state) {
    const epi_value x = epi_in(a, INPUT), zero = epi_zero(a->cx, x);
    const int phase = checked_phase(a);
    for (int i = 0; i < epi_param_int(a, FACTOR); i++) epi_send(a, OUTPUT, i == phase ? x : zero);
}

const epi_class epi_up_sample_class = {
    .name = "ptolemy.domains.sdf.lib.UpSample",
    .doc = "Sends a block of zeros for each input, with the input at the place given by phase.",
    EPI_PORTS(up_ports),
    EPI_PARAMS(up_params),
    .fire = fire_up,
};

static const epi_port_def down_ports[] = {
    [INPUT] = {"input", EPI_BLOCK_INPUT, .rate = "factor"},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def down_params[] = {
    [FACTOR] = {"factor", "2", "int", EPI_POSITIVE},
    [PHASE] = {"phase", "0", "int", EPI_NON_NEGATIVE},
};

static void fire_down(epi_actor *a, void *block) {
    const int factor = epi_param_int(a, FACTOR);
    epi_send(a, OUTPUT, epi_block_read(a, block, factor)[factor - 1 - checked_phase(a)]);
}

const epi_class epi_down_sample_class = {
    .name = "ptolemy.domains.sdf.lib.DownSample",
    .doc = "Sends one token of each block; phase 0 is the newest.",
    EPI_PORTS(down_ports),
    EPI_PARAMS(down_params),
    EPI_BLOCK_STATE,
    .fire = fire_down,
};

enum { TIMES_PORT = OUTPUT + 1 };
enum { BLOCK_SIZE, TIMES };

static const epi_port_def repeat_ports[] = {
    [INPUT] = {"input", EPI_BLOCK_INPUT, .rate = "blockSize"},
    [OUTPUT] = {"output", EPI_OUT, .rate = "numberOfTimes * blockSize"},
    [TIMES_PORT] = {"numberOfTimes", EPI_IN | EPI_PARAMETER, "int"},
};
static const epi_param_def block_params[] = {
    [BLOCK_SIZE] = {"blockSize", "1", "int", EPI_POSITIVE},
    [TIMES] = {"numberOfTimes", "2", "int", EPI_NON_NEGATIVE},
};

static void fire_repeat(epi_actor *a, void *block) {
    const int size = epi_param_int(a, BLOCK_SIZE);
    const epi_value *x = epi_block_read(a, block, size);
    for (int i = 0; i < epi_param_int(a, TIMES); i++) epi_block_send(a, x, size);
}

const epi_class epi_repeat_class = {
    .name = "ptolemy.domains.sdf.lib.Repeat",
    .doc = "Sends each block of inputs a number of times.",
    EPI_PORTS(repeat_ports),
    EPI_PARAMS(block_params),
    .types = "output >= input",
    EPI_BLOCK_STATE,
    .fire = fire_repeat,
};

static const epi_port_def count_ports[] = {
    [INPUT] = {"input", EPI_BLOCK_INPUT, "boolean", .rate = "blockSize"},
    [OUTPUT] = {"output", EPI_OUT, "int"},
};

static void fire_count(epi_actor *a, void *block) {
    const int size = epi_param_int(a, BLOCK_SIZE);
    const epi_value *x = epi_block_read(a, block, size);
    int count = 0;
    for (int i = 0; i < size; i++) count += epi_truth(a->cx, x[i]);
    epi_send(a, OUTPUT, epi_int(count));
}

const epi_class epi_count_trues_class = {
    .name = "ptolemy.domains.sdf.lib.CountTrues",
    .doc = "Sends the number of true tokens in each block.",
    EPI_PORTS(count_ports),
    .params = block_params,
    .param_count = TIMES,
    EPI_BLOCK_STATE,
    .fire = fire_count,
};
