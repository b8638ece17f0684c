/* Delays that count samples. */
#include "actors/signal/block.h"
#include "kernel/trace.h"

enum { INITIAL };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_NEEDED | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT},
};

static const epi_param_def delay_params[] = {[INITIAL] = {"initialOutputs", "{0}"}};

static void rates(epi_actor *a, int port, epi_rates *result) {
    if (port == OUTPUT) result->initial = epi_param_elements(a, INITIAL).count;
}

static void start_delay(epi_actor *a, void *state) {
    const epi_elements initial = epi_param_elements(a, INITIAL);
    epi_block_send(a, initial.items, initial.count);
}

static void fire_delay(epi_actor *a, void *state) { epi_send(a, OUTPUT, epi_in(a, INPUT)); }

static bool trace_delay(epi_lowering *l, epi_actor *a) {
    epi_lower_out(l, OUTPUT, 0, epi_lower_in(l, INPUT, 0));
    return true;
}

static const epi_tracing delay_tracing = {trace_delay, .is_timeless = true};

const epi_class epi_sample_delay_class = {
    .name = "ptolemy.domains.sdf.lib.SampleDelay",
    .doc = "Sends its initial outputs at the start, and then its inputs. Every feedback loop under "
           "SDF needs one.",
    EPI_PORTS(ports),
    EPI_PARAMS(delay_params),
    .types = "output >= input; output >= elem(initialOutputs)",
    .start = start_delay,
    .fire = fire_delay,
    .tracing = &delay_tracing,
    .rates = rates,
};

static const epi_param_def line_params[] = {[INITIAL] = {"initialValues", "{0, 0, 0, 0}"}};

typedef struct {
    epi_value line, next;
} line_state;

static void start_line(epi_actor *a, void *state) {
    ((line_state *)state)->line = epi_param_value(a, INITIAL);
    if (epi_length(a->cx, epi_param_value(a, INITIAL)) == 0)
        epi_fail(a, "initialValues is empty; give one for each place in the line");
}

static void fire_line(epi_actor *a, void *state) {
    line_state *s = state;
    const int length = epi_length(a->cx, s->line);
    epi_value *items = EPI_NEW(a->cx, epi_value, length);
    items[0] = epi_in(a, INPUT);
    memcpy(items + 1, epi_items(a->cx, s->line), (size_t)(length - 1) * sizeof *items);
    s->next = epi_array(a->cx, items, length);
    epi_send(a, OUTPUT, s->next);
}

static void commit_line(epi_actor *a, void *state) {
    line_state *s = state;
    s->line = s->next;
}

const epi_class epi_delay_line_class = {
    .name = "ptolemy.domains.sdf.lib.DelayLine",
    .doc = "Sends an array of the latest inputs, newest first.",
    EPI_PORTS(ports),
    EPI_PARAMS(line_params),
    .types = "output >= array(input); output >= initialValues",
    .state = EPI_SHAPE(line_state, 2, 0),
    .start = start_line,
    .fire = fire_line,
    .commit = commit_line,
};
