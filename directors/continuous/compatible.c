/* Ptolemy II's two solvers, reproduced bit for bit: the order of every operation here, and the
 * policy of growing fivefold and halving, show in results. */
#include "directors/continuous/engine.h"

enum { MOST_STAGES = 7 };

typedef struct {
    int stages;
    int early_stages;
    int error_terms; /* the leading stages that the error estimate uses */
    double c[MOST_STAGES];
    double a[MOST_STAGES][MOST_STAGES];
    double e[MOST_STAGES];
} tableau;

static const tableau bogacki_shampine = {
    .stages = 4,
    .early_stages = 3,
    .error_terms = 4,
    .c = {0, 0.5, 0.75, 1},
    .a = {{0}, {0.5}, {0, 0.75}, {2.0 / 9, 1.0 / 3, 4.0 / 9}},
    .e = {-5.0 / 72, 1.0 / 12, 1.0 / 9, -1.0 / 8},
};

static const tableau cash_karp = {
    .stages = 7,
    .early_stages = 4,
    .error_terms = 6,
    .c = {0, 0.2, 0.3, 0.6, 1, 0.875, 1},
    .a = {{0},
          {0.2},
          {3.0 / 40, 9.0 / 40},
          {0.3, -0.9, 1.2},
          {-11.0 / 54, 5.0 / 2, -70.0 / 27, 35.0 / 27},
          {1631.0 / 55296, 175.0 / 512, 575.0 / 13824, 44275.0 / 110592, 253.0 / 4096},
          {37.0 / 378, 0, 250.0 / 621, 125.0 / 594, 0, 512.0 / 1771}},
    .e = {37.0 / 378 - 2825.0 / 27648, 0, 250.0 / 621 - 18575.0 / 48384,
          125.0 / 594 - 13525.0 / 55296, -277.0 / 14336, 512.0 / 1771 - 0.25},
};

typedef struct {
    double *k[MOST_STAGES];
    double *error;
    double *own_rate; /* of the states whose children are awake */
} workspace;

static workspace *workspace_of(epi_engine *e) {
    if (e->workspace) return e->workspace;
    epi_ctx *cx = e->self->cx;
    epi_arena *heap = epi_use_arena(cx, &e->arena);
    workspace *w = e->workspace = EPI_NEW(cx, workspace, 1);
    for (int j = 0; j < MOST_STAGES; j++) w->k[j] = EPI_NEW(cx, double, e->count);
    w->error = EPI_NEW(cx, double, e->count);
    w->own_rate = EPI_NEW(cx, double, e->count);
    epi_use_arena(cx, heap);
    return w;
}

/* The arithmetic. With a constant `terms` the inner loop unrolls. */

static inline double weighted(double *const *k, const double *weights, int terms, int i) {
    double sum = k[0][i] * weights[0];
#pragma GCC unroll 8
    for (int j = 1; j < terms; j++) sum += k[j][i] * weights[j];
    return sum;
}

static inline void combine_terms(epi_engine *e, const workspace *w, const double *a, int terms,
                                 double h) {
    double *restrict trial = e->trial;
    for (int i = 0; i < e->count; i++) trial[i] = e->committed[i] + h * weighted(w->k, a, terms, i);
}

static void combine(epi_engine *e, const workspace *w, const double *a, int stage, double h) {
    switch (stage) {
    case 1:
        for (int i = 0; i < e->count; i++) e->trial[i] = e->committed[i] + h * w->k[0][i] * a[0];
        break;
    case 2: combine_terms(e, w, a, 2, h); break;
    case 3: combine_terms(e, w, a, 3, h); break;
    case 4: combine_terms(e, w, a, 4, h); break;
    case 5: combine_terms(e, w, a, 5, h); break;
    default: combine_terms(e, w, a, 6, h); break;
    }
}

static inline bool errors_are_small(const epi_engine *e, const workspace *w, const double *weights,
                                    int terms, double h) {
    double *restrict error = w->error;
    bool small = true;
    for (int i = 0; i < e->count; i++) {
        error[i] = h * fabs(weighted(w->k, weights, terms, i));
        small &= error[i] < e->tolerances[i];
    }
    return small;
}

/* States of children that are awake. One that reports no rate holds still, and one that was not
 * rolled back does not repeat a stage. */

typedef void variable_visitor(epi_engine *e, workspace *w, int i, epi_variable *v);

static void for_awake_variables(epi_engine *e, workspace *w, variable_visitor *visit) {
    if (!e->awake_shapers) return;
    EPI_FOR_EACH_BIT (position, &e->awake) {
        const epi_lowered_child *child = &e->lowering->children[epi_engine_rank_at(e, position)];
        for (int i = child->first_variable; i < child->first_variable + child->variable_count; i++)
            visit(e, w, i, e->lowering->variables.items[i].variable);
    }
}

static void read_own_rate(epi_engine *e, workspace *w, int i, epi_variable *v) {
    const int stage = e->state->step.stage;
    if (stage < v->next_stage) v->has_rate = false;
    w->own_rate[i] = v->has_rate ? v->rate : stage < v->next_stage ? w->k[stage][i] : 0;
    e->committed[i] = v->committed;
}

static void store_own_rate(epi_engine *e, workspace *w, int i, epi_variable *v) {
    w->k[e->state->step.stage][i] = w->own_rate[i];
}

static void move_on(epi_engine *e, workspace *w, int i, epi_variable *v) {
    if (v->has_rate) {
        v->trial = e->trial[i];
        v->next_stage = e->state->step.stage;
    }
    v->has_rate = false;
    e->trial[i] = v->trial;
}

static void end_attempt(epi_engine *e, workspace *w, int i, epi_variable *v) {
    if (v->has_rate) v->next_stage = MOST_STAGES;
    v->has_rate = false;
    v->error = w->error[i];
}

static void gather_rates(epi_engine *e, workspace *w) {
    double *restrict k = w->k[e->state->step.stage];
    for_awake_variables(e, w, read_own_rate);
    for (int i = 0; i < e->count; i++) k[i] = e->registers[e->rate_registers[i]];
    for_awake_variables(e, w, store_own_rate);
}

/* Attempts */

static void check_finite(const epi_engine *e, const workspace *w, int stages) {
    for (int i = 0; i < e->count; i++)
        for (int j = 0; !isfinite(w->error[i]) && j < stages; j++)
            if (!isfinite(w->k[j][i]))
                epi_fail(e->lowering->variables.items[i].actor, "its derivative is %s",
                         isnan(w->k[j][i]) ? "NaN" : "infinite");
}

static bool estimate_errors(const epi_engine *e, const workspace *w, const tableau *t, double h) {
    const bool small = t->error_terms == 6 ? errors_are_small(e, w, t->e, 6, h)
                                           : errors_are_small(e, w, t->e, 4, h);
    if (!small) check_finite(e, w, t->error_terms);
    return small;
}

/* Runs the stages after the first. Returns whether the sleepers' errors are small enough. */
static bool run_stages(epi_engine *e, workspace *w, const tableau *t) {
    epi_actor *self = e->self;
    epi_continuous *s = e->state;
    const double h = s->size;
    for (int j = 1; j < t->stages; j++) {
        const bool last = j == t->stages - 1;
        s->step.stage = j;
        s->step.early = j < t->early_stages;
        const epi_time advance = epi_time_nearest(h * t->c[j], self->run->resolution);
        self->inside->now = (epi_tag){epi_time_add(s->start.time, advance), 0};
        combine(e, w, t->a[j], j, h);
        for_awake_variables(e, w, move_on);
        epi_engine_moved(e);
        if (j == t->error_terms && !e->awake_shapers) {
            /* The last stage adds nothing to the estimate, and may matter to nobody. */
            const bool small = estimate_errors(e, w, t, h);
            if (!small && !e->watches.count && !e->alarms.shaping &&
                epi_first_breakpoint(s).time > self->inside->now.time)
                return false;
            epi_engine_evaluate(e, EPI_EVALUATE_ALL, EPI_INPUTS_ABSENT);
            if (!e->awake_shapers) return small;
            break;
        }
        epi_engine_evaluate(e, last ? EPI_EVALUATE_ALL : EPI_EVALUATE_RATES, EPI_INPUTS_ABSENT);
        if (j < t->error_terms) gather_rates(e, w);
    }
    const bool small = estimate_errors(e, w, t, h);
    for_awake_variables(e, w, end_attempt);
    return small;
}

bool epi_child_objects(epi_actor *child, const epi_step *step, double *size) {
    const epi_stepping *stepping = child->def->stepping;
    if (!stepping) return false;
    bool objects = false;
    epi_variable *variables;
    const int count = stepping->variables ? stepping->variables(child, &variables) : 0;
    for (int i = 0; i < count; i++) objects |= !(variables[i].error < step->tolerance);
    if (objects) *size = fmin(*size, 0.5 * step->size);
    double proposed = step->size;
    if (!stepping->objects || !stepping->objects(child, &proposed)) return objects;
    *size = fmin(*size, proposed);
    return true;
}

double epi_refined_size(epi_actor *self, double proposed) {
    epi_continuous *s = self->state;
    const double resolution = self->run->resolution;
    const bool was_too_fine = s->too_fine;
    s->too_fine = proposed < resolution;
    if (s->too_fine && was_too_fine)
        epi_fail(self,
                 "the step size has been refined below the time resolution, %g; a signal may jump "
                 "without an event, or the tolerance is too tight; try --solver dopri5",
                 resolution);
    double size = s->too_fine ? resolution : proposed;
    const epi_time breakpoint = epi_first_breakpoint(s).time;
    if (breakpoint < epi_time_add(s->start.time, epi_time_nearest(size, resolution)))
        size = epi_seconds(self, breakpoint - s->start.time);
    return size >= s->size ? 0.5 * s->size : size;
}

static void step(epi_actor *self, const epi_stepper *stepper) {
    epi_engine *e = self->cache;
    epi_continuous *s = e->state;
    workspace *w = workspace_of(e);
    gather_rates(e, w);
    for (;;) {
        const bool small = run_stages(e, w, stepper->method);
        bool objects = !small || epi_first_breakpoint(s).time < self->inside->now.time;
        double proposed = small ? s->size : 0.5 * s->size;
        if (e->awake_shapers) {
            EPI_FOR_EACH_BIT (position, &e->awake)
                objects |= epi_child_objects(self->children[epi_engine_rank_at(e, position)],
                                             &s->step, &proposed);
        }
        if (!objects || s->size == 0) break;
        self->run->counters.rejected_steps++;
        s->step.size = s->size = epi_refined_size(self, proposed);
        s->step.retry = s->step.early = true;
        epi_roll_back(self);
        /* With nobody awake, the first stage would only give the same rates again. */
        if (!e->awake_shapers) continue;
        epi_engine_evaluate(e, EPI_EVALUATE_RATES, EPI_INPUTS_ABSENT);
        gather_rates(e, w);
    }
    self->run->counters.steps++;
}

static double least_suggestion(epi_actor *child, double size) {
    const epi_stepping *stepping = child->def->stepping;
    return stepping && stepping->suggest ? fmin(size, stepping->suggest(child)) : size;
}

static double next_size(epi_actor *self, double taken) {
    const epi_engine *e = self->cache;
    double size = epi_param_real(self, EPI_INITIAL_STEP);
    if (taken != 0) size = (epi_plan_of(self)->integrates ? 5 : 10) * taken;
    if (taken != 0 && !e) {
        for (int i = 0; i < self->child_count; i++)
            size = least_suggestion(self->children[i], size);
    } else if (taken != 0) {
        for (int i = 0; i < e->limits.count; i++) {
            const epi_step_limit limit = e->limits.items[i];
            if (e->registers[limit.longest] < size && limit.child->asleep)
                size = e->registers[limit.longest];
        }
        EPI_FOR_EACH_BIT (position, &e->awake)
            size = least_suggestion(self->children[epi_engine_rank_at(e, position)], size);
    }
    const double longest = epi_param_real(self, EPI_LONGEST_STEP);
    return longest < size ? longest : size;
}

const epi_stepper epi_rk23_stepper = {"ExplicitRK23Solver", false, step, next_size,
                                      &bogacki_shampine};
const epi_stepper epi_rk45_stepper = {"ExplicitRK45Solver", false, step, next_size, &cash_karp};
