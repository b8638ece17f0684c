/* The quantized-state integrator: when it speaks and listens. quantizer.c has its arithmetic. */
#include "actors/qss/quantizer.h"
#include "kernel/director.h"
#include "kernel/quantized/quantized.h"

enum { U, IMPULSE, Q };
enum { X_INIT, SOLVER, ABSOLUTE_QUANTUM, RELATIVE_QUANTUM, PROPAGATE, EXACT_INPUTS };

static const epi_port_def ports[] = {
    [U] = {"u", EPI_IN | EPI_MANUAL | EPI_LATE, "double"},
    [IMPULSE] = {"impulse", EPI_IN | EPI_MANUAL | EPI_OPTIONAL, "double"},
    [Q] = {"q", EPI_OUT, "double", .ignores = EPI_BIT(U) | EPI_BIT(IMPULSE)},
};
static const epi_param_def params[] = {
    [X_INIT] = {"xInit", "0.0", "double"},
    [SOLVER] = {"solver", "", "string", EPI_STRING_MODE},
    [ABSOLUTE_QUANTUM] = {"absoluteQuantum", NULL, "double", EPI_POSITIVE},
    [RELATIVE_QUANTUM] = {"relativeQuantum", NULL, "double", EPI_NON_NEGATIVE},
    [PROPAGATE] = {"propagateInputDerivatives", "true", "boolean"},
    [EXACT_INPUTS] = {"exactInputs", "false", "boolean"},
};

typedef struct {
    epi_quantizer z;
    epi_smooth input; /* the last one accepted */
    epi_time fired_at, requested;
    int32_t inputs_now; /* accepted at the current time */
    bool has_input, has_fired;
} state;

static void causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live, epi_causality *c) {
    c->group[IMPULSE] = c->group[U];
}

/* The actor's own setting if it has one, else its director's. */
static epi_value setting(const epi_actor *a, int param, const char *name) {
    const epi_node *shared = epi_node_member(a->parent->unit->director_node, EPI_PROPERTY, name);
    if (!shared || !(shared->flags & EPI_NODE_BUILT_IN))
        epi_raise_at(a->cx, EPI_FAULT_MODEL, a->site, "a QSSIntegrator needs a QSS director");
    const epi_value own = epi_param_value(a, param);
    const bool blank =
        own.kind == EPI_STRING ? !*epi_trim(a->cx, epi_chars(a->cx, own)) : !epi_is_present(own);
    return blank ? a->run->params[shared->slot] : own;
}

static const epi_solver *compatible(const char *name) {
    return epi_solver_named(name, 1 << EPI_SOLVES_QUANTIZED_AS_PTOLEMY);
}

/* Whether the solver that the user has chosen can only be meant for QSS integrators. */
static bool is_forced(const epi_model *model) {
    if (!model->solver || compatible(model->solver)) return model->solver;
    for (int i = 0; i < model->units.count; i++) {
        const epi_directing *directing = model->units.items[i]->def->directing;
        if (directing && directing->domain == EPI_DOMAIN_CONTINUOUS) return false;
    }
    return true;
}

static int order_of_solver(const epi_actor *a) {
    const bool forced = is_forced(a->run->model);
    const char *name = forced ? a->run->model->solver
                              : epi_trim(a->cx, epi_chars(a->cx, setting(a, SOLVER, "QSSSolver")));
    const epi_solver *solver = epi_solver_find(a->cx, name, EPI_QSS_SOLVERS,
                                               forced ? EPI_FAULT_USAGE : EPI_FAULT_MODEL, a->site);
    if (!compatible(name))
        epi_raise_at(a->cx, EPI_FAULT_MODEL, a->site,
                     "only the director can take the solver %s; move it there", name);
    return solver->order;
}

static double quantum(const epi_actor *a, double forced, int param) {
    return forced > 0 ? forced : epi_real(a->cx, setting(a, param, params[param].name));
}

/* Under an exact method the director integrates, and never fires this actor. */
static bool is_replaced(const epi_actor *a) { return epi_qss_method_of(a->parent); }

static void setup(epi_actor *a, void *data) {
    setting(a, SOLVER, "QSSSolver");
    if (!is_replaced(a)) order_of_solver(a);
}

static void start(epi_actor *a, void *data) {
    state *s = data;
    const epi_time now = epi_now(a);
    if (is_replaced(a)) return;
    if (a->clock->stop <= 0) epi_fail(a, "the director's stopTime must be positive");
    *s = (state){.fired_at = now, .requested = EPI_NEVER};
    s->z.order = order_of_solver(a);
    s->z.absolute_quantum = quantum(a, a->run->settings.atol, ABSOLUTE_QUANTUM);
    s->z.relative_quantum = quantum(a, a->run->settings.rtol, RELATIVE_QUANTUM);
    s->z.resolution = a->run->resolution;
    s->z.exact_inputs = epi_param_bool(a, EXACT_INPUTS);
    s->z.u.anchor = now;
    epi_quantizer_hold(&s->z, epi_param_real(a, X_INIT), now);
    const epi_value initial = epi_param_value(a, X_INIT);
    if (initial.kind == EPI_SMOOTH) epi_quantizer_load(&s->z, epi_smooth_of(initial)->d + 1, now);
    epi_request(a, now);
}

static epi_time next_event(const epi_actor *a, const state *s) {
    const epi_time t = epi_quantizer_next(&s->z, a->clock->stop);
    if (t == EPI_LONG_AGO) epi_fail(a, "its state or its derivative is NaN");
    return t;
}

/* Returns whether the state has drifted by a quantum. */
static bool catch_up(const epi_actor *a, state *s) {
    s->inputs_now = 0;
    const bool was_predicted = !s->z.stale && s->requested != EPI_NEVER;
    if (s->z.stale) epi_quantizer_fit(&s->z, s->fired_at);
    s->fired_at = epi_now(a);
    return (was_predicted ? s->requested : next_event(a, s)) <= epi_now(a);
}

static bool take_impulse(epi_actor *a, state *s) {
    if (!epi_has_new(a, IMPULSE, 0)) return false;
    const double jump = epi_real(a->cx, epi_take(a, IMPULSE, 0));
    if (jump == 0) return false;
    const epi_time now = epi_now(a);
    epi_quantizer_hold(&s->z, epi_quantizer_value(&s->z, now) + jump, now);
    if (!s->has_input) return true;
    const epi_smooth input = epi_smooth_at(&s->input, now, s->z.resolution);
    epi_quantizer_load(&s->z, input.d, now);
    return true;
}

static void send_state(epi_actor *a, const state *s) {
    const epi_time now = epi_now(a);
    epi_smooth q = {now, 0, {epi_quantizer_value(&s->z, now)}, s->z.resolution};
    if (s->has_input) {
        const epi_smooth input = epi_smooth_at(&s->input, now, s->z.resolution);
        q.order = input.order + 1;
        for (int k = 1; k <= q.order; k++) q.d[k] = input.d[k - 1];
    }
    epi_send(a, Q, epi_smooth_token(a->cx, &q));
}

static bool echoes(const epi_actor *a, const state *s) {
    return epi_param_value(a, PROPAGATE).integer && s->inputs_now >= 1 &&
           s->inputs_now <= s->z.order;
}

static void fire(epi_actor *a, void *data) {
    state *s = data;
    const bool advanced = epi_now(a) > s->fired_at;
    bool due = !advanced && echoes(a, s) && !epi_has_new(a, U, 0);
    if ((advanced && catch_up(a, s)) || !s->has_fired) {
        epi_quantizer_quantize(&s->z, epi_now(a));
        due = s->has_fired = true;
        a->run->counters.steps++;
    }
    if (take_impulse(a, s)) {
        epi_quantizer_quantize(&s->z, epi_now(a));
        due = true;
    }
    if (due) send_state(a, s);
}

static bool repeats_input(const state *s, epi_value v) {
    if (!s->inputs_now || v.kind != EPI_SMOOTH) return false;
    for (int k = 0; k <= EPI_MAX_ORDER; k++)
        if (epi_smooth_of(v)->d[k] != s->input.d[k]) return false;
    return true;
}

static bool accept_input(epi_actor *a, state *s) {
    if (!epi_has_new(a, U, 0)) return false;
    const epi_value v = epi_take(a, U, 0);
    if (repeats_input(s, v)) return false;
    const epi_time now = epi_now(a);
    s->input =
        v.kind == EPI_SMOOTH ? *epi_smooth_of(v) : (epi_smooth){now, 0, {epi_real(a->cx, v)}};
    s->has_input = true;
    s->inputs_now++;
    epi_quantizer_load(&s->z, s->input.d, now);
    if (s->input.order < s->z.order) return true;
    s->input.stamp = now;
    while (s->input.order >= s->z.order) s->input.d[s->input.order--] = 0;
    return true;
}

static void withdraw_request(epi_actor *a, state *s) {
    if (s->requested != EPI_NEVER && s->requested > epi_now(a)) epi_withdraw(a, s->requested);
    s->requested = EPI_NEVER;
}

static void renew_request(epi_actor *a, state *s) {
    const epi_time now = epi_now(a), t = next_event(a, s);
    const bool wanted = t > now && t != EPI_NEVER;
    if (wanted && s->requested > now && s->requested != EPI_NEVER) {
        epi_reschedule(a, s->requested, t);
    } else {
        withdraw_request(a, s);
        if (wanted) epi_request(a, t);
    }
    if (wanted) s->requested = t;
}

static void commit(epi_actor *a, void *data) {
    state *s = data;
    if (accept_input(a, s) && echoes(a, s)) {
        withdraw_request(a, s);
        epi_request(a, epi_now(a));
    } else {
        renew_request(a, s);
    }
}

static void stop_moved(epi_actor *a, void *data, epi_time old) {
    state *s = data;
    if (!s->has_fired || (s->requested < old && s->requested <= a->clock->stop)) return;
    renew_request(a, s);
}

const epi_class epi_qss_integrator_class = {
    .name = "ptolemy.domains.qss.kernel.QSSIntegrator",
    .doc = "Integrates `u`, and sends its state as a smooth token whenever that has drifted by a "
           "quantum. An event on `impulse` is added to the state.",
    .traits = EPI_NON_STRICT | EPI_EAGER,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(state, 0, 0),
    .causality = causality,
    .setup = setup,
    .start = start,
    .fire = fire,
    .commit = commit,
    .stop_moved = stop_moved,
    .quantizing = &(const epi_quantizing){EPI_QUANTIZED_STATE, U, Q, X_INIT, IMPULSE,
                                          ABSOLUTE_QUANTUM, RELATIVE_QUANTUM},
};
