/* The stages of an attempt. While nobody is awake they run the tape and nothing else. */
#include "directors/continuous/ptolemy/ptolemy.h"

#include "directors/continuous/ptolemy/tableau.h"
#include "kernel/tape/graph.h"

typedef struct {
    epi_rk_arrays x;
    double *own_rate; /* of the states whose children are awake */
    epi_oversight *oversight;
} workspace;

static workspace *workspace_of(epi_engine *e) {
    if (e->workspace) return e->workspace;
    epi_ctx *cx = e->self->cx;
    epi_arena *heap = epi_use_arena(cx, &e->arena);
    workspace *w = e->workspace = EPI_NEW(cx, workspace, 1);
    w->x = (epi_rk_arrays){e->states.count, e->states.committed, e->states.tolerances,
                           e->states.trial, epi_new_lanes(cx, (size_t)e->states.count, 0)};
    for (int j = 0; j < EPI_MOST_RK_STAGES; j++)
        w->x.k[j] = epi_new_lanes(cx, (size_t)e->states.count, 0);
    w->own_rate = EPI_NEW(cx, double, e->states.count);
    w->oversight = epi_oversight_new(e, w->x.k[0]);
    epi_use_arena(cx, heap);
    return w;
}

epi_oversight *epi_oversight_of(epi_engine *e) { return workspace_of(e)->oversight; }

/* States of children that are awake. One that reports no rate holds still, and one that was not
 * rolled back does not repeat a stage. */

typedef void variable_visitor(epi_engine *e, workspace *w, int i, epi_variable *v);

static void visit_awake_variables(epi_engine *e, workspace *w, variable_visitor *visit) {
    EPI_FOR_EACH_BIT (position, &e->awake.firing) {
        const epi_lowered_child *child = e->lowering->children[epi_engine_rank_at(e, position)];
        for (int i = child->first_variable; i < child->first_variable + child->variable_count; i++)
            visit(e, w, i, e->lowering->variables.items[i].variable);
    }
}

static void read_own_rate(epi_engine *e, workspace *w, int i, epi_variable *v) {
    const int stage = e->state->step.stage;
    if (stage < v->next_stage) v->has_rate = false;
    w->own_rate[i] = v->has_rate ? v->rate : stage < v->next_stage ? w->x.k[stage][i] : 0;
    e->states.committed[i] = v->committed;
}

static void store_own_rate(epi_engine *e, workspace *w, int i, epi_variable *v) {
    w->x.k[e->state->step.stage][i] = w->own_rate[i];
}

static void move_on(epi_engine *e, workspace *w, int i, epi_variable *v) {
    if (v->has_rate) {
        v->trial = e->states.trial[i];
        v->next_stage = e->state->step.stage;
    }
    v->has_rate = false;
    e->states.trial[i] = v->trial;
}

static void end_attempt(epi_engine *e, workspace *w, int i, epi_variable *v) {
    if (v->has_rate) v->next_stage = EPI_MOST_RK_STAGES;
    v->has_rate = false;
    v->error = w->x.error[i];
}

/* Stages */

EPI_INLINE void gather_rates(epi_engine *e, workspace *w, int stage) {
    if (e->awake.shapers) visit_awake_variables(e, w, read_own_rate);
    epi_gather(w->x.k[stage], e->registers.values, e->states.rates, e->states.count);
    if (e->awake.shapers) visit_awake_variables(e, w, store_own_rate);
}

void epi_keep_first_rates(epi_engine *e) { gather_rates(e, workspace_of(e), 0); }

static void check_finite(const epi_engine *e, const workspace *w, int stages) {
    for (int i = 0; i < e->states.count; i++)
        for (int j = 0; !isfinite(w->x.error[i]) && j < stages; j++)
            if (!isfinite(w->x.k[j][i]))
                epi_fail(e->lowering->variables.items[i].actor, "its derivative is %s",
                         isnan(w->x.k[j][i]) ? "NaN" : "infinite");
}

EPI_INLINE void enter_stage(epi_engine *e, const epi_tableau *t, int stage) {
    epi_continuous *s = e->state;
    s->step.stage = stage;
    s->step.early = stage < t->early_stages;
    const epi_time advance = epi_time_nearest(s->size * t->c[stage], e->self->run->resolution);
    e->self->inside->now = (epi_tag){epi_time_add(s->start.time, advance), 0};
}

/* `quiet` says that no request falls within the step. */
EPI_INLINE void run_inner_stage(epi_engine *e, const epi_tableau *t, int stage, bool quiet) {
    if (quiet && !e->awake.shapers && e->registers.time < 0) {
        epi_program *program = e->registers.programs[EPI_EVALUATE_RATES];
        if (program->native)
            program->native(e->registers.values);
        else
            epi_program_run(program, e->registers.values);
        e->registers.computed = EPI_EVALUATE_RATES;
        e->self->run->counters.tape_evaluations++;
        if ((!e->watches.count && !e->alarms.shaping) || epi_engine_sleeps_through(e)) {
            e->self->run->counters.evaluations++;
            return;
        }
    }
    enter_stage(e, t, stage);
    epi_engine_evaluate(e, EPI_EVALUATE_RATES, EPI_INPUTS_ABSENT);
}

EPI_INLINE void move_to_stage(epi_engine *e, workspace *w, const epi_tableau *t, int stage) {
    epi_rk_combine(&w->x, t, stage, e->state->size);
    e->state->step.stage = stage;
    if (e->awake.shapers) visit_awake_variables(e, w, move_on);
    epi_engine_moved(e);
}

EPI_INLINE bool attempt(epi_engine *e, const epi_tableau *t) {
    workspace *w = e->workspace;
    const epi_continuous *s = e->state;
    const int last = t->stages - 1;
    const epi_time length = epi_time_nearest(s->size, e->self->run->resolution);
    const bool quiet = epi_first_breakpoint(s).time > epi_time_add(s->start.time, length);
#pragma GCC unroll 8
    for (int stage = 1; stage < last; stage++) {
        move_to_stage(e, w, t, stage);
        run_inner_stage(e, t, stage, quiet);
        gather_rates(e, w, stage);
    }
    bool small = t->error_terms > last || epi_rk_estimate(&w->x, t, s->size);
    enter_stage(e, t, last);
    /* The last stage of an attempt that has already failed may matter to nobody. */
    if (small || !quiet || e->awake.shapers || e->watches.count || e->alarms.shaping) {
        move_to_stage(e, w, t, last);
        epi_engine_evaluate(e, EPI_EVALUATE_ALL, EPI_INPUTS_ABSENT);
        if (t->error_terms > last) gather_rates(e, w, last);
        /* Those woken just now no longer count among the sleepers. */
        if (t->error_terms > last || (!small && e->awake.shapers))
            small = epi_rk_estimate(&w->x, t, s->size);
        if (e->awake.shapers) visit_awake_variables(e, w, end_attempt);
    }
    if (!small) check_finite(e, w, t->error_terms);
    return small;
}

EPI_WIDE bool epi_attempt_rk23(epi_engine *e) { return attempt(e, &epi_bogacki_shampine); }
EPI_WIDE bool epi_attempt_rk45(epi_engine *e) { return attempt(e, &epi_cash_karp); }
