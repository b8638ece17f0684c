/* Keeping the pasts of delayed signals, from the dense output of each step. */
#include "directors/continuous/ode/stepper.h"

#include "kernel/support/past.h"
#include "kernel/tape/graph.h"

enum { NODES = EPI_PIECE_DEGREE + 1, SHORTEST = 64 /* ticks */, DEEPEST = 16 };

/* How far the actor's clock is behind the director's. */
static epi_time lag_of(const epi_ode_solver *solver, const epi_actor *a) {
    epi_time lag = 0;
    for (a = a->parent; a != solver->engine->self; a = a->parent)
        lag += a->inside->outer_anchor - a->inside->local_anchor;
    return lag;
}

static double value_of(const epi_ode_solver *solver, epi_term term) {
    const epi_engine *e = solver->engine;
    return e->registers.values[epi_tape_register(e->lowering->tape, term)];
}

epi_time epi_pasts_due(const epi_ode_solver *solver) {
    epi_time due = EPI_NEVER;
    for (int i = 0; i < solver->survey.pasts.count; i++) {
        const epi_lowered_past *p = &solver->survey.pasts.items[i];
        const epi_time t = epi_time_add(p->past->is.due, lag_of(solver, p->actor));
        if (t < due && value_of(solver, p->active) != 0) due = t;
    }
    return due;
}

bool epi_pasts_guess(const epi_ode_solver *solver) {
    for (int i = 0; i < solver->survey.pasts.count; i++)
        if (solver->survey.pasts.items[i].past->is.known <
            solver->survey.pasts.items[i].past->is.end)
            return true;
    return false;
}

/* A state's own polynomial. Returns false if the input is no state, or that is of too high a
 * degree. */
static bool copy_state(epi_ode_solver *solver, const epi_lowered_past *p, epi_time end) {
    const epi_ode_step *step = &solver->integrator.step;
    const epi_tape *tape = solver->engine->lowering->tape;
    if (epi_tape_at(tape, p->input)->op != EPI_OP_STATE || step->degree > EPI_PIECE_DEGREE)
        return false;
    const epi_time lag = lag_of(solver, p->actor);
    const int state = epi_tape_register(tape, p->input) - 1;
    epi_piece piece = {step->start - lag,
                       end - lag,
                       (double)(step->end - step->start),
                       {step->x0[state]},
                       step->degree};
    for (ptrdiff_t k = 1; k <= step->degree; k++)
        piece.c[k] = step->dense[k * step->ode->stride + state];
    epi_past_add(step->ode->cx, p->past, &piece);
    return true;
}

/* All the others are sampled together, over stretches that are halved until each fits its piece. */
typedef struct {
    epi_ode_solver *solver;
    const epi_lowered_past **pasts;
    int count;
    double *noise; /* by past: how much it moves from tick to tick; NULL until that matters */
} sampling;

static void sample(const sampling *s, epi_time t, double *values, int stride) {
    epi_engine *e = s->solver->engine;
    epi_ode_solver_visit(s->solver, t, 0);
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    for (ptrdiff_t i = 0; i < s->count; i++)
        values[i * stride] = value_of(s->solver, s->pasts[i]->input);
}

static void measure_noise(sampling *s, epi_time middle) {
    epi_ctx *cx = s->solver->integrator.ode.cx;
    double *values = EPI_NEW(cx, double, NODES * s->count);
    s->noise = EPI_NEW(cx, double, s->count);
    for (int k = 0; k < NODES; k++) sample(s, middle + k, values + k, NODES);
    for (ptrdiff_t i = 0; i < s->count; i++)
        for (const double *v = values + NODES * i; v + 3 < values + NODES * (i + 1); v++)
            s->noise[i] = fmax(s->noise[i], fabs(v[0] - 3 * v[1] + 3 * v[2] - v[3]));
}

/* By the two highest Chebyshev coefficients. */
static bool is_resolved(const sampling *s, int i, const epi_piece *piece, const double *values) {
    const struct epi_past_state *past = &s->pasts[i]->past->is;
    double size = 1e-3 * past->largest;
    for (int k = 0; k < NODES; k++) size = fmax(size, fabs(values[k]));
    const double *c = piece->c, doubt = fabs(c[6]) / 2048 + fabs(c[5] + 3 * c[6]) / 512 / 16;
    return !(doubt > past->tolerance * size + (s->noise ? 2 * s->noise[i] : 0));
}

static void cover(sampling *s, epi_time from, epi_time to, int depth) {
    static const double lobatto[NODES] = {0, 0.0669872981, 0.25, 0.5, 0.75, 0.9330127019, 1};
    epi_ctx *cx = s->solver->integrator.ode.cx;
    const int count = to - from < SHORTEST ? 2 : NODES;
    epi_time times[NODES];
    double *values = EPI_NEW(cx, double, NODES * s->count);
    epi_piece *pieces = EPI_NEW(cx, epi_piece, s->count);
    for (int k = 0; k < count; k++) {
        times[k] = k == count - 1 ? to : from + (epi_time)(lobatto[k] * (double)(to - from));
        sample(s, times[k], values + k, NODES);
    }
    bool are_resolved = true;
    for (int i = 0; i < s->count; i++) {
        pieces[i] = epi_piece_through(times, values + NODES * (ptrdiff_t)i, count);
        are_resolved &=
            count < NODES || is_resolved(s, i, &pieces[i], values + NODES * (ptrdiff_t)i);
    }
    if (!are_resolved && depth < DEEPEST) {
        if (depth == 2 && !s->noise) measure_noise(s, times[NODES / 2]);
        cover(s, from, times[NODES / 2], depth + 1);
        cover(s, times[NODES / 2], to, depth + 1);
        return;
    }
    for (int i = 0; i < s->count; i++) {
        pieces[i].start -= lag_of(s->solver, s->pasts[i]->actor);
        pieces[i].end -= lag_of(s->solver, s->pasts[i]->actor);
        epi_past_add(cx, s->pasts[i]->past, &pieces[i]);
    }
}

void epi_pasts_record(epi_ode_solver *solver, epi_time end) {
    epi_integrator *it = &solver->integrator;
    const epi_lowered_past *first = solver->survey.pasts.items,
                           *last = first + solver->survey.pasts.count;
    sampling s = {solver};
    if (it->step.end - it->step.start > 1) epi_integrator_interpolate(it);
    for (const epi_lowered_past *p = first; p < last; p++) {
        if (value_of(solver, p->active) == 0) continue;
        p->past->is.tolerance = fmax(it->ode.tolerances.rtol, 1e-13);
        p->past->is.is_checked = true;
        if (copy_state(solver, p, end)) continue;
        if (!s.pasts) s.pasts = EPI_NEW(it->ode.cx, const epi_lowered_past *, last - first);
        s.pasts[s.count++] = p;
    }
    if (s.count) cover(&s, it->step.start, end, 0);
}

epi_event_search epi_pasts_end_step(epi_ode_solver *solver, epi_event_search found) {
    epi_engine *e = solver->engine;
    const epi_lowered_past *first = solver->survey.pasts.items,
                           *last = first + solver->survey.pasts.count;
    if (!e->state->redoing) epi_pasts_record(solver, found.time);
    epi_time trusted = EPI_NEVER;
    for (const epi_lowered_past *p = first; p < last && !e->state->redoing; p++) {
        const epi_time t = epi_time_add(epi_past_trust(p->past, e->self->run->resolution),
                                        lag_of(solver, p->actor));
        if (t < trusted && value_of(solver, p->active) != 0) trusted = t;
    }
    if (trusted < found.time)
        found = (epi_event_search){
            trusted > solver->integrator.step.start ? trusted : solver->integrator.step.start + 1};
    /* Windows that are renewed together end fewer steps. */
    const bool is_due = last - first > 1 && !e->self->parent && epi_pasts_due(solver) <= found.time;
    for (const epi_lowered_past *p = first; is_due && p < last; p++)
        epi_past_hurry(p->past, found.time - lag_of(solver, p->actor));
    for (const epi_lowered_past *p = first; p < last; p++) {
        const epi_actor *child = p->actor;
        while (child->parent != e->self) child = child->parent;
        if (value_of(solver, p->active) != 0 &&
            (trusted <= found.time ||
             epi_time_add(p->past->is.due, lag_of(solver, p->actor)) <= found.time))
            epi_engine_wake(e, child->rank);
    }
    return found;
}
