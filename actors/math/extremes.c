/* The largest or smallest token, among channels or over time. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT, CHANNEL };

/* Among channels */

/* The lowest channel that holds the extreme, or -1. */
static int best_channel(epi_actor *a, epi_operator direction) {
    int best = -1;
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_value x = epi_in_at(a, INPUT, i);
        if (!epi_is_present(x)) continue;
        if (best < 0 || epi_beats(a->cx, direction, x, epi_in_at(a, INPUT, best))) best = i;
    }
    return best;
}

static void send_best(epi_actor *a, epi_operator direction) {
    const int best = best_channel(a, direction);
    if (best < 0) return;
    epi_broadcast(a, OUTPUT, epi_in_at(a, INPUT, best));
    epi_broadcast(a, CHANNEL, epi_int(best));
}

typedef struct {
    epi_symbolic value, channel;
} winner;

static winner best_symbolic(epi_lowering *l, epi_actor *a, epi_operator direction) {
    epi_tape *tape = epi_lower_tape(l);
    winner best = {epi_symbolic_absent(), epi_symbolic_absent()};
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        winner next = {epi_lower_in(l, INPUT, i), epi_symbolic_constant(tape, epi_int(i))};
        if (epi_symbolic_is_absent(next.value)) continue;
        if (!epi_symbolic_is_absent(best.value)) {
            const epi_symbolic beats = epi_symbolic_binary(tape, direction, next.value, best.value);
            next.value = epi_symbolic_select(tape, beats, next.value, best.value);
            next.channel = epi_symbolic_select(tape, beats, next.channel, best.channel);
        }
        best = next;
    }
    return best;
}

static bool lower_best(epi_lowering *l, epi_actor *a, epi_operator direction) {
    const winner best = best_symbolic(l, a, direction);
    for (int i = 0; i < epi_fanout(a, OUTPUT); i++) epi_lower_out(l, OUTPUT, i, best.value);
    for (int i = 0; i < epi_fanout(a, CHANNEL); i++) epi_lower_out(l, CHANNEL, i, best.channel);
    return true;
}

static void fire_maximum(epi_actor *a, void *state) { send_best(a, EPI_GREATER); }
static void fire_minimum(epi_actor *a, void *state) { send_best(a, EPI_LESS); }
static bool lower_maximum(epi_lowering *l, epi_actor *a) { return lower_best(l, a, EPI_GREATER); }
static bool lower_minimum(epi_lowering *l, epi_actor *a) { return lower_best(l, a, EPI_LESS); }

static const epi_port_def maximum_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI},
    [OUTPUT] = {"maximumValue", EPI_OUT | EPI_MULTI},
    [CHANNEL] = {"channelNumber", EPI_OUT | EPI_MULTI, "int"},
};

const epi_class epi_maximum_class = {
    .name = "ptolemy.actor.lib.Maximum",
    .doc = "Sends the largest of the tokens present, and its channel.",
    EPI_PORTS(maximum_ports),
    .types = "input <= scalar; maximumValue >= input",
    .widths = "maximumValue ~ 1; channelNumber ~ 1",
    .fire = fire_maximum,
    .lower = lower_maximum,
};

static const epi_port_def minimum_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI},
    [OUTPUT] = {"minimumValue", EPI_OUT | EPI_MULTI},
    [CHANNEL] = {"channelNumber", EPI_OUT | EPI_MULTI, "int"},
};

const epi_class epi_minimum_class = {
    .name = "ptolemy.actor.lib.Minimum",
    .doc = "Sends the smallest of the tokens present, and its channel.",
    EPI_PORTS(minimum_ports),
    .types = "input <= scalar; minimumValue >= input",
    .widths = "minimumValue ~ 1; channelNumber ~ 1",
    .fire = fire_minimum,
    .lower = lower_minimum,
};

static void fire_index(epi_actor *a, void *state) {
    const int best = best_channel(a, EPI_GREATER);
    if (best >= 0) epi_send(a, OUTPUT, epi_int(best));
}

static bool lower_index(epi_lowering *l, epi_actor *a) {
    epi_lower_out(l, OUTPUT, 0, best_symbolic(l, a, EPI_GREATER).channel);
    return true;
}

static const epi_port_def index_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI, "double"},
    [OUTPUT] = {"output", EPI_OUT, "int"},
};

const epi_class epi_max_index_class = {
    .name = "ptolemy.actor.lib.MaxIndex",
    .doc = "Sends the channel of the largest of the tokens present.",
    EPI_PORTS(index_ports),
    .fire = fire_index,
    .lower = lower_index,
};

/* Over time */

extern const epi_class epi_running_minimum_class;

static const epi_port_def running_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_NEEDED},
    [OUTPUT] = {"output", EPI_OUT},
};

static epi_value record_so_far(epi_actor *a, const epi_value *best) {
    const epi_operator direction = a->def == &epi_running_minimum_class ? EPI_LESS : EPI_GREATER;
    const epi_value x = epi_in(a, INPUT);
    return !epi_is_present(*best) || epi_beats(a->cx, direction, x, *best) ? x : *best;
}

static void forget(epi_actor *a, void *best) { *(epi_value *)best = epi_absent(); }
static void fire_running(epi_actor *a, void *best) { epi_send(a, OUTPUT, record_so_far(a, best)); }
static void commit_running(epi_actor *a, void *best) {
    *(epi_value *)best = record_so_far(a, best);
}

#define RUNNING                                                                                    \
    EPI_PORTS(running_ports), .types = "input <= scalar; output >= input",                         \
                              .state = EPI_SHAPE(epi_value, 1, 0), .start = forget,                \
                              .fire = fire_running, .commit = commit_running

const epi_class epi_running_maximum_class = {
    .name = "ptolemy.actor.lib.RunningMaximum",
    .doc = "Sends the largest input so far.",
    RUNNING,
};

const epi_class epi_running_minimum_class = {
    .name = "ptolemy.actor.lib.RunningMinimum",
    .doc = "Sends the smallest input so far.",
    RUNNING,
};

const epi_class epi_moving_maximum_class = {
    .name = "ptolemy.actor.lib.MovingMaximum",
    .doc = "Another name for RunningMaximum: it has no window.",
    RUNNING,
};
