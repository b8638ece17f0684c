/* The integrator, whose state can also jump: by an impulse, or to a new value. */
#include "kernel/lower.h"
#include "kernel/stepping.h"
#include "kernel/support/quirks.h"
#include "kernel/trace.h"

enum { INITIAL_STATE_PORT, IMPULSE, DERIVATIVE, STATE };
enum { INITIAL_STATE };

static const epi_port_def ports[] = {
    [INITIAL_STATE_PORT] = {"initialState", EPI_IN | EPI_PARAMETER | EPI_MANUAL | EPI_EVENTS,
                            "double"},
    [IMPULSE] = {"impulse", EPI_IN | EPI_OPTIONAL | EPI_EVENTS, "double"},
    [DERIVATIVE] = {"derivative", EPI_IN | EPI_OPTIONAL | EPI_LATE | EPI_CONTINUOUS, "double"},
    [STATE] = {"state", EPI_OUT | EPI_CONTINUOUS, "double", .ignores = EPI_BIT(DERIVATIVE)},
};
static const epi_param_def params[] = {
    [INITIAL_STATE] = {"initialState", "0.0", "double"},
};

typedef struct {
    epi_variable x;
    int64_t has_committed;
} state;

static void setup(epi_actor *a, void *data) { epi_need_continuous(a); }

static void changed(epi_actor *a, void *data, int param) {
    epi_variable_set(&((state *)data)->x, epi_param_real(a, INITIAL_STATE));
}

static void start(epi_actor *a, void *data) {
    ((state *)data)->has_committed = false;
    changed(a, data, INITIAL_STATE);
}

static void check_discrete(const epi_actor *a, int port) {
    if (epi_microstep(a) == 0)
        epi_fail(a,
                 "the signal at '%s' is not purely discrete: it is present at microstep 0; feed "
                 "the port events, such as those of a Sampler",
                 ports[port].name);
}

/* A transition sends at microstep 0, where the step ends. Its event acts at the commit. */
static bool is_early(const epi_actor *a, int port) {
    return a->unit->ports[port].is_discrete && epi_microstep(a) == 0 &&
           ((const state *)a->state)->has_committed && !epi_has_quirk(a, EPI_QUIRK_EVENTS_AT_ZERO);
}

static void fire(epi_actor *a, void *data) {
    state *s = data;
    if (!epi_known(a, IMPULSE, 0) || !epi_known(a, INITIAL_STATE_PORT, 0)) return;
    if (epi_present(a, IMPULSE) && epi_in_real(a, IMPULSE) != 0 && !is_early(a, IMPULSE)) {
        if (s->has_committed) check_discrete(a, IMPULSE);
        s->x.trial = s->x.committed + epi_in_real(a, IMPULSE);
    }
    if (epi_has_new(a, INITIAL_STATE_PORT, 0) && !is_early(a, INITIAL_STATE_PORT)) {
        check_discrete(a, INITIAL_STATE_PORT);
        s->x.trial = epi_real(a->cx, epi_take(a, INITIAL_STATE_PORT, 0));
    }
    epi_send_real(a, STATE, s->x.trial);
    s->x.has_rate = epi_present(a, DERIVATIVE);
    if (!s->x.has_rate) return;
    s->x.rate = epi_in_real(a, DERIVATIVE);
    /* An accurate solver tries again with a shorter step. */
    if (!isfinite(s->x.rate) && !(epi_step_of(a)->locates && epi_step_of(a)->early))
        epi_fail(a, "its derivative is %s", isnan(s->x.rate) ? "NaN" : "infinite");
}

static void commit(epi_actor *a, void *data) {
    state *s = data;
    const bool adds = epi_present(a, IMPULSE) && is_early(a, IMPULSE);
    const bool replaces = epi_has_new(a, INITIAL_STATE_PORT, 0) && is_early(a, INITIAL_STATE_PORT);
    if (adds) s->x.trial += epi_in_real(a, IMPULSE);
    if (replaces) s->x.trial = epi_real(a->cx, epi_take(a, INITIAL_STATE_PORT, 0));
    if (adds || replaces) epi_request(a, epi_now(a));
    epi_variable_set(&s->x, s->x.trial);
    s->has_committed = true;
}

static int variables(epi_actor *a, epi_variable **first) {
    *first = &((state *)a->state)->x;
    return 1;
}

static bool lower(epi_lowering *l, epi_actor *a) {
    state *s = a->state;
    epi_lower_out(l, STATE, 0, epi_lower_state(l, &s->x));
    epi_lower_rate(l, &s->x, epi_lower_in(l, DERIVATIVE, 0));
    return !epi_lower_is_second_pass(l) ||
           (epi_symbolic_is_absent(epi_lower_in(l, IMPULSE, 0)) &&
            epi_symbolic_is_absent(epi_lower_in(l, INITIAL_STATE_PORT, 0)));
}

/* Events would find its refinement at another microstep, and need has_committed. */
static bool trace_start(epi_lowering *l, epi_actor *a) {
    epi_trace_set_state(l, &((state *)a->state)->x, epi_lower_param(l, INITIAL_STATE).term);
    return !epi_is_fed(a, IMPULSE);
}

static bool trace_change(epi_lowering *l, epi_actor *a, int param) { return trace_start(l, a); }

static bool react(epi_lowering *l, epi_actor *a) {
    epi_variable *x = &((state *)a->state)->x;
    const epi_symbolic impulse = epi_lower_in(l, IMPULSE, 0),
                       reset = epi_lower_in(l, INITIAL_STATE_PORT, 0);
    const bool adds = !epi_symbolic_is_absent(impulse), replaces = !epi_symbolic_is_absent(reset);
    const bool early = (adds || replaces) && !epi_trace_microstep(l);
    if ((adds && !impulse.term) || (replaces && !reset.term)) return false;
    if (early && (epi_has_quirk(a, EPI_QUIRK_EVENTS_AT_ZERO) ||
                  (adds && !a->unit->ports[IMPULSE].is_discrete) ||
                  (replaces && !a->unit->ports[INITIAL_STATE_PORT].is_discrete)))
        return false;
    const epi_term before = epi_lower_state(l, x).term;
    epi_term after = replaces ? reset.term : before;
    if (adds && !replaces && (early || !epi_trace_holds(l, impulse.term, EPI_OP_EQUAL, 0)))
        after = epi_trace_op(l, EPI_OP_ADD, before, impulse.term);
    epi_lower_out(l, STATE, 0, epi_trace_real(early ? before : after));
    epi_lower_rate(l, x, epi_lower_in(l, DERIVATIVE, 0));
    if (after != before && epi_lower_is_second_pass(l)) epi_trace_set_state(l, x, after);
    if (early) epi_trace_request_now(l);
    return true;
}

static const epi_tracing tracing = {react, trace_start, trace_change, .is_timeless = true};
static const epi_stepping stepping = {.variables = variables};

const epi_class epi_integrator_class = {
    .name = "ptolemy.domains.continuous.lib.Integrator",
    .doc = "Integrates `derivative`. An event on `impulse` is added to the state, and one on "
           "`initialState` replaces it, in the same microstep.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(state, 0, 0),
    .setup = setup,
    .start = start,
    .fire = fire,
    .commit = commit,
    .changed = changed,
    .lower = lower,
    .tracing = &tracing,
    .stepping = &stepping,
};
