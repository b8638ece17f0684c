/* A running sum of equal steps. */
#include "actors/sources/limited.h"
#include "kernel/director.h"
#include "kernel/support/quirks.h"
#include "kernel/trace.h"

enum { INIT_PORT = SOURCE_PORT_COUNT, STEP_PORT };
enum { INIT = LIMIT_PARAM_COUNT, STEP };

typedef struct {
    epi_value sum;
    int64_t firings;
    /* Where Ptolemy II runs a Ramp in blocks of firings, it ignores the trigger, reads `init` only
     * after sending, and completes the block in which it reaches its limit. */
    bool in_blocks;
} ramp;

static const epi_port_def ports[] = {
    [OUTPUT] = {"output", EPI_OUT},
    [TRIGGER] = {"trigger", EPI_IN | EPI_MULTI | EPI_ANY},
    [INIT_PORT] = {"init", EPI_IN | EPI_PARAMETER | EPI_MANUAL},
    [STEP_PORT] = {"step", EPI_IN | EPI_PARAMETER | EPI_MANUAL},
};
static const epi_param_def params[] = {
    LIMIT_PARAMS,
    [INIT] = {"init", "0"},
    [STEP] = {"step", "1"},
};

static epi_value initial(epi_actor *a) {
    return epi_convert(a->cx, epi_param_value(a, INIT), epi_port_type(a, OUTPUT));
}

static void start(epi_actor *a, void *state) {
    const epi_domain domain = epi_domain_of(a);
    *(ramp *)state = (ramp){initial(a), 0,
                            (domain == EPI_DOMAIN_SDF || domain == EPI_DOMAIN_ITERATE) &&
                                epi_has_quirk(a, EPI_QUIRK_RAMP_IN_BLOCKS)};
}

static void changed(epi_actor *a, void *state, int param) {
    if (param == INIT) ((ramp *)state)->sum = initial(a);
}

static bool ready(epi_actor *a, void *state) {
    return ((ramp *)state)->in_blocks || !epi_is_fed(a, TRIGGER) || epi_some_have(a, TRIGGER);
}

/* Even a token equal to the last one restarts the sum. */
static inline void read_init(epi_actor *a, ramp *s) {
    if (!epi_width(a, INIT_PORT) || !epi_has(a, INIT_PORT, 0, 1)) return;
    epi_update(a, INIT_PORT);
    s->sum = initial(a);
}

static void fire(epi_actor *a, void *state) {
    ramp *s = state;
    if (!s->in_blocks) read_init(a, s);
    epi_send(a, OUTPUT, s->sum);
}

static void commit(epi_actor *a, void *state) {
    ramp *s = state;
    if (epi_width(a, STEP_PORT)) epi_update(a, STEP_PORT);
    if (s->in_blocks) read_init(a, s);
    s->sum = epi_arithmetic(a, EPI_ADD, s->sum, epi_param_value(a, STEP));
    if (!reaches_limit(a, &s->firings)) return;
    if (s->in_blocks && epi_domain_of(a) == EPI_DOMAIN_SDF)
        epi_stop_director(a);
    else
        epi_end(a);
}

static bool lower(epi_lowering *l, epi_actor *a) {
    return epi_is_fed(a, TRIGGER) && epi_lower_reactive(l, a);
}

static bool react(epi_lowering *l, epi_actor *a) {
    ramp *s = a->state;
    if (epi_width(a, INIT_PORT) || epi_width(a, STEP_PORT) || epi_param_int(a, LIMIT) > 0 ||
        epi_param_varies(a, LIMIT))
        return epi_trace_as_lowered(l, a);
    if (!epi_lower_any_present(l, a, TRIGGER)) return true;
    const epi_symbolic sum = epi_lower_held(l, &s->sum);
    epi_lower_out(l, OUTPUT, 0, sum);
    if (epi_lower_is_second_pass(l))
        epi_trace_hold(l, &s->sum,
                       epi_symbolic_binary_in(epi_lower_tape(l), a->unit->dialect, EPI_ADD, sum,
                                              epi_lower_param(l, STEP)));
    return true;
}

static const epi_tracing tracing = {react, .is_timeless = true};

const epi_class epi_ramp_class = {
    .name = "ptolemy.actor.lib.Ramp",
    .doc = "Sends init, and then at each firing one step more. A new init restarts it.",
    .traits = EPI_SEQUENCE,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output >= init; output >= step",
    .state = EPI_SHAPE(ramp, 1, 0),
    .start = start,
    .ready = ready,
    .fire = fire,
    .commit = commit,
    .changed = changed,
    .lower = lower,
    .tracing = &tracing,
};
