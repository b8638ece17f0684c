/* CyPhySim's older QSS1 integrator, for plain DE. */
#include "kernel/actor.h"

enum { U, Q };
enum { X_INIT, QUANTUM };

static const double LEAST_SLOPE = 1e-8;

static const epi_port_def ports[] = {
    [U] = {"u", EPI_IN | EPI_MANUAL | EPI_LATE, "double"},
    [Q] = {"q", EPI_OUT, "double", .ignores = EPI_BIT(U)},
};
static const epi_param_def params[] = {
    [X_INIT] = {"xInit", "0.0", "double"},
    [QUANTUM] = {"quantum", "0.01", "double", EPI_POSITIVE},
};

typedef struct {
    epi_value input;
    double x, sent, next, slope, earlier_slope;
    epi_time due, fired_at;
    int64_t has_fired;
} state;

static void start(epi_actor *a, void *data) {
    const double x = epi_param_real(a, X_INIT), quantum = epi_param_real(a, QUANTUM);
    *(state *)data = (state){.x = x, .next = floor(x / quantum) * quantum, .due = EPI_NEVER};
    epi_request(a, epi_now(a));
}

static bool is_due(const epi_actor *a, const state *s) {
    return !s->has_fired || s->due == epi_now(a);
}

static void fire(epi_actor *a, void *data) {
    const state *s = data;
    if (is_due(a, s))
        epi_send_real(a, Q, s->next);
    else
        epi_clear(a, Q);
}

static void head_for(const epi_actor *a, state *s, double slope) {
    s->next = s->sent + (slope > 0 ? 1 : -1) * epi_param_real(a, QUANTUM);
}

static void aim(const epi_actor *a, state *s, double from, double level) {
    const double threshold = level + (s->slope > 0 ? 1 : -1) * epi_param_real(a, QUANTUM);
    s->due = fabs(s->slope) > LEAST_SLOPE ? epi_after(a, fmax((threshold - from) / s->slope, 0))
                                          : EPI_NEVER;
    head_for(a, s, s->slope);
}

static bool input_has_changed(epi_actor *a, state *s) {
    const epi_value input = epi_take(a, U, 0), before = s->input;
    if (!epi_is_present(input)) return false;
    if (epi_is_present(before) && epi_holds(a->cx, EPI_EQUAL, input, before)) return false;
    s->input = input;
    s->slope = epi_real(a->cx, input);
    s->earlier_slope = epi_is_present(before) ? epi_real(a->cx, before) : s->slope;
    return true;
}

static void commit(epi_actor *a, void *data) {
    state *s = data;
    const bool changed = input_has_changed(a, s);
    if (is_due(a, s)) {
        if (s->has_fired) s->x = s->next;
        s->sent = s->next;
        aim(a, s, 0, 0);
    } else if (changed) {
        s->x += s->earlier_slope * epi_seconds(a, epi_now(a) - s->fired_at);
        aim(a, s, s->x, s->sent);
    } else {
        head_for(a, s, s->earlier_slope);
    }
    s->has_fired = true;
    s->fired_at = epi_now(a);
    if (s->due != EPI_NEVER) epi_request(a, s->due);
}

const epi_class epi_first_order_integrator_class = {
    .name = "org.ptolemy.qss.QSSIntegrator",
    .short_name = "",
    .doc = "An older first-order quantized-state integrator, whose outputs are plain doubles.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(state, 1, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
};
