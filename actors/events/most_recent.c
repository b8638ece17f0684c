/* Actors that remember the last token of each channel, and send it when triggered. */
#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { INPUT, OUTPUT, TRIGGER };
enum { INITIAL };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_MANUAL},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI},
    [TRIGGER] = {"trigger", EPI_IN | EPI_MULTI | EPI_ANY | EPI_WANTED},
};
static const epi_port_def register_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_MANUAL | EPI_LATE},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI, .ignores = EPI_BIT(INPUT)},
    [TRIGGER] = {"trigger", EPI_IN | EPI_MULTI | EPI_ANY | EPI_WANTED},
};
static const epi_param_def params[] = {[INITIAL] = {"initialValue"}};

/* The state is a list with a token, or absent, for each output channel. */
static void start(epi_actor *a, void *memory) {
    epi_list_clear(memory);
    for (int channel = 0; channel < epi_fanout(a, OUTPUT); channel++)
        epi_list_push_token(a->cx, memory, epi_param_value(a, INITIAL));
}

static void changed(epi_actor *a, void *memory, int param) { start(a, memory); }

static void remember(epi_actor *a, void *memory) {
    for (int channel = 0; channel < epi_width(a, INPUT); channel++) {
        while (epi_has_new(a, INPUT, channel)) {
            const epi_value token = epi_take(a, INPUT, channel);
            if (channel < epi_list_count(memory)) *epi_list_token(memory, channel) = token;
            if (epi_inputs_persist(a)) break;
        }
    }
}

static void recall(epi_actor *a, const epi_list *memory) {
    for (int channel = 0; channel < epi_list_count(memory); channel++)
        epi_send_at(a, OUTPUT, channel, *epi_list_token(memory, channel));
}

static bool is_triggered(const epi_actor *a) {
    for (int channel = 0; channel < epi_width(a, TRIGGER); channel++)
        if (epi_has_new(a, TRIGGER, channel)) return true;
    return false;
}

/* An input that is not queued must be read now or never. */
static bool ready(epi_actor *a, void *memory) { return is_triggered(a) || epi_inputs_persist(a); }

static void fire(epi_actor *a, void *memory) {
    if (!epi_any_present(a, TRIGGER)) return;
    remember(a, memory);
    recall(a, memory);
}

static bool ready_register(epi_actor *a, void *memory) {
    return ready(a, memory) || epi_has_new(a, INPUT, 0);
}

static void fire_register(epi_actor *a, void *memory) {
    bool known = true;
    for (int channel = 0; channel < epi_width(a, TRIGGER); channel++)
        known &= epi_known(a, TRIGGER, channel);
    if (epi_any_present(a, TRIGGER))
        recall(a, memory);
    else if (known)
        epi_clear(a, OUTPUT);
}

/* The list keeps the length that it starts with. */
static bool trace(epi_lowering *l, epi_actor *a, bool sends_new) {
    const bool is_triggered = epi_lower_any_present(l, a, TRIGGER);
    for (int channel = 0; channel < epi_fanout(a, OUTPUT); channel++) {
        const epi_symbolic x = epi_lower_in(l, INPUT, channel);
        const bool comes = !epi_symbolic_is_absent(x);
        if (is_triggered)
            epi_lower_out(l, OUTPUT, channel,
                          comes && sends_new ? x : epi_trace_item(l, a->state, channel));
        if (comes && epi_lower_is_second_pass(l)) epi_trace_set_item(l, a->state, channel, x);
    }
    return true;
}

static bool trace_latest(epi_lowering *l, epi_actor *a) { return trace(l, a, true); }
static bool trace_register(epi_lowering *l, epi_actor *a) { return trace(l, a, false); }
static const epi_tracing latest_tracing = {trace_latest, .is_timeless = true},
                         register_tracing = {trace_register, .is_timeless = true};

#define MEMORY                                                                                     \
    EPI_PARAMS(params), .types = "output >= input; input = initialValue",                          \
                        .widths = "output <- input", .state = EPI_SHAPE(epi_list, 0, 1),           \
                        .start = start, .commit = remember, .changed = changed,                    \
                        .lower = epi_lower_reactive

const epi_class epi_most_recent_class = {
    .name = "ptolemy.domains.de.lib.MostRecent",
    .doc = "When triggered, sends the latest token of each input channel, including one that "
           "comes with the trigger.",
    EPI_PORTS(ports),
    MEMORY,
    .ready = ready,
    .fire = fire,
    .tracing = &latest_tracing,
};

const epi_class epi_register_class = {
    .name = "ptolemy.domains.de.lib.Register",
    .doc = "When triggered, sends the latest token that each input channel had before the trigger. "
           "It breaks a feedback loop through its input.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(register_ports),
    MEMORY,
    .ready = ready_register,
    .fire = fire_register,
    .tracing = &register_tracing,
};
