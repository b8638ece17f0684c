/* Turns events into a piecewise constant signal. */
#include "kernel/lower.h"
#include "kernel/stepping.h"
#include "kernel/support/quirks.h"
#include "kernel/trace.h"

enum { INPUT, OUTPUT };
enum { DEFAULT_VALUE };
typedef struct {
    epi_value held;
    bool has_run;
} hold;

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT | EPI_CONTINUOUS},
};
static const epi_param_def params[] = {
    [DEFAULT_VALUE] = {"defaultValue"},
};

static void setup(epi_actor *a, void *state) { epi_need_continuous(a); }

static void start(epi_actor *a, void *state) {
    hold *s = state;
    s->held = epi_param_value(a, DEFAULT_VALUE);
    s->has_run = false;
}

/* A transition sends where a step ends. The output follows a microstep later. */
static bool is_early(const epi_actor *a, const hold *s) {
    return epi_present(a, INPUT) && s->has_run && epi_step_of(a)->size != 0;
}

static void fire(epi_actor *a, void *state) {
    const hold *s = state;
    if (is_early(a, s) &&
        (!a->unit->ports[INPUT].is_discrete || epi_has_quirk(a, EPI_QUIRK_EVENTS_AT_ZERO)))
        epi_fail(a, "the input is not purely discrete: it is present between events; sample it "
                    "first, with a PeriodicSampler for example");
    epi_send(a, OUTPUT, epi_present(a, INPUT) && !is_early(a, s) ? epi_in(a, INPUT) : s->held);
}

static void commit(epi_actor *a, void *state) {
    hold *s = state;
    if (is_early(a, s)) epi_request(a, epi_now(a));
    if (epi_present(a, INPUT)) s->held = epi_in(a, INPUT);
    s->has_run = true;
}

static bool lower(epi_lowering *l, epi_actor *a) {
    const hold *s = a->state;
    epi_lower_assume(l, &s->has_run, sizeof s->has_run);
    epi_lower_out(l, OUTPUT, 0, epi_lower_held(l, &s->held));
    /* The output is held even if the events that change it are not on the tape. */
    const epi_kind input = epi_lower_in(l, INPUT, 0).kind;
    return s->has_run &&
           (input == EPI_ABSENT || (input == EPI_UNKNOWN && !epi_lower_is_second_pass(l)));
}

static bool react(epi_lowering *l, epi_actor *a) {
    hold *s = a->state;
    const epi_symbolic input = epi_lower_in(l, INPUT, 0);
    const bool comes = !epi_symbolic_is_absent(input), early = comes && !epi_trace_microstep(l);
    epi_lower_out(l, OUTPUT, 0, comes && !early ? input : epi_lower_held(l, &s->held));
    if (comes && epi_lower_is_second_pass(l)) epi_trace_hold(l, &s->held, input);
    if (early) epi_trace_request_now(l);
    return !early ||
           (a->unit->ports[INPUT].is_discrete && !epi_has_quirk(a, EPI_QUIRK_EVENTS_AT_ZERO));
}

static const epi_tracing tracing = {react, .is_timeless = true};

const epi_class epi_zero_order_hold_class = {
    .name = "ptolemy.domains.continuous.lib.ZeroOrderHold",
    .doc = "Outputs the latest input event at all times, and defaultValue before the first.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output >= input; output >= defaultValue",
    .state = EPI_SHAPE(hold, 1, 0),
    .setup = setup,
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = lower,
    .tracing = &tracing,
};
