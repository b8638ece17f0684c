/* Keeping the pasts of delayed signals, from the dense output of each step. */
#include "directors/continuous/ode/stepper.h"

#include "kernel/support/past.h"
#include "kernel/tape/graph.h"
#include "kernel/tape/updater.h"

enum { NODES = EPI_PIECE_DEGREE + 1, SHORTEST = 64 /* ticks */, DEEPEST = 16 };

typedef struct epi_recording {
    epi_past *past;
    const epi_actor *actor;
    const double *active; /* among the engine's registers */
    int place;            /* of the input, among the integrator's */
} recording;

void epi_pasts_prepare(epi_ode_solver *solver) {
    const epi_engine *e = solver->engine;
    const epi_integrator *it = &solver->integrator;
    const int count = solver->survey.pasts.count;
    epi_term *inputs = EPI_NEW(it->ode.cx, epi_term, count);
    solver->recordings = EPI_NEW(it->ode.cx, recording, count);
    for (int i = 0; i < count; i++) {
        const epi_lowered_past *p = &solver->survey.pasts.items[i];
        inputs[i] = it->live_copies[p->input];
        solver->recordings[i] =
            (recording){p->past, p->actor,
                        e->registers.values + epi_tape_register(e->lowering->tape, p->active),
                        epi_tape_register(it->watch.tape, inputs[i])};
    }
    solver->delayed = epi_tape_moving_program(it->watch.tape, inputs, count);
}

/* How far the actor's clock is behind the director's. */
static epi_time lag_of(const epi_ode_solver *solver, const recording *r) {
    epi_time lag = 0;
    for (const epi_actor *a = r->actor->parent; a != solver->engine->self; a = a->parent)
        lag += a->inside->outer_anchor - a->inside->local_anchor;
    return lag;
}

epi_time epi_pasts_due(const epi_ode_solver *solver) {
    epi_time due = EPI_NEVER;
    for (int i = 0; i < solver->survey.pasts.count; i++) {
        const recording *r = &solver->recordings[i];
        const epi_time t = epi_time_add(r->past->is.due, lag_of(solver, r));
        if (t < due && *r->active != 0) due = t;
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
static bool copy_state(epi_ode_solver *solver, const recording *r, epi_time end) {
    const epi_ode_step *step = &solver->integrator.step;
    const int state = r->place - 1;
    if (state >= step->ode->n || step->degree > EPI_PIECE_DEGREE) return false;
    const epi_time lag = lag_of(solver, r);
    epi_piece *piece = epi_past_add(step->ode->cx, r->past, step->start - lag, end - lag,
                                    step->x0[state], step->degree);
    piece->span = (double)(step->end - step->start);
    for (ptrdiff_t k = 1; k <= step->degree; k++)
        piece->c[k] = step->dense[k * step->ode->stride + state];
    return true;
}

/* All the others are sampled together, over stretches that are halved until each fits its piece. */
typedef struct {
    epi_ode_solver *solver;
    const recording **pasts;
    int count;
    double *noise; /* by past: how much it moves from tick to tick; NULL until that matters */
} sampling;

static void sample(const sampling *s, epi_time t, double *values, int stride) {
    epi_integrator *it = &s->solver->integrator;
    double *registers = it->watch.registers;
    epi_ode_copy(&it->ode, it->ode.x,
                 t == it->step.start ? it->step.x0 : epi_integrator_states_at(it, t, 0));
    registers[it->watch.time_place] = epi_time_seconds(t, it->ode.resolution);
    epi_program_call(s->solver->delayed, registers);
    ++*it->evaluations;
    for (ptrdiff_t i = 0; i < s->count; i++) values[i * stride] = registers[s->pasts[i]->place];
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
    for (int k = 0; k < NODES; k++) size = fabs(values[k]) > size ? fabs(values[k]) : size;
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
        pieces[i] = epi_piece_through(times, values + NODES * (ptrdiff_t)i, count, 0);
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
        pieces[i].start -= lag_of(s->solver, s->pasts[i]);
        pieces[i].end -= lag_of(s->solver, s->pasts[i]);
        epi_past_copy(cx, s->pasts[i]->past, &pieces[i]);
    }
}

void epi_pasts_record(epi_ode_solver *solver, epi_time end) {
    epi_integrator *it = &solver->integrator;
    const recording *first = solver->recordings, *last = first + solver->survey.pasts.count;
    sampling s = {solver};
    if (it->step.end - it->step.start > 1) epi_integrator_interpolate(it);
    for (const recording *p = first; p < last; p++) {
        if (*p->active == 0) continue;
        p->past->is.tolerance = it->ode.tolerances.rtol > 1e-13 ? it->ode.tolerances.rtol : 1e-13;
        p->past->is.is_checked = true;
        if (copy_state(solver, p, end)) continue;
        if (!s.pasts) s.pasts = EPI_NEW(it->ode.cx, const recording *, last - first);
        s.pasts[s.count++] = p;
    }
    if (s.count) cover(&s, it->step.start, end, 0);
}

epi_event_search epi_pasts_end_step(epi_ode_solver *solver, epi_event_search found) {
    epi_engine *e = solver->engine;
    const recording *first = solver->recordings, *last = first + solver->survey.pasts.count;
    if (!e->state->redoing) epi_pasts_record(solver, found.time);
    epi_time trusted = EPI_NEVER;
    for (const recording *p = first; p < last && !e->state->redoing; p++) {
        const epi_time t =
            epi_time_add(epi_past_trust(p->past, e->self->run->resolution), lag_of(solver, p));
        if (t < trusted && *p->active != 0) trusted = t;
    }
    if (trusted < found.time)
        found = (epi_event_search){
            trusted > solver->integrator.step.start ? trusted : solver->integrator.step.start + 1};
    /* Windows that are renewed together end fewer steps. */
    const bool is_due = last - first > 1 && !e->self->parent && epi_pasts_due(solver) <= found.time;
    for (const recording *p = first; is_due && p < last; p++)
        epi_past_hurry(p->past, found.time - lag_of(solver, p));
    for (const recording *p = first; p < last; p++) {
        const epi_actor *child = p->actor;
        while (child->parent != e->self) child = child->parent;
        if (*p->active != 0 && (trusted <= found.time ||
                                epi_time_add(p->past->is.due, lag_of(solver, p)) <= found.time))
            epi_engine_wake(e, child->rank);
    }
    return found;
}
