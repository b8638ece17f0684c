/* An integrator's steps: which method takes them, and what is done where one goes wrong. */
#include "kernel/ode/integrator.h"

#include "kernel/tape/graph.h"

#define NEAR_MISS 0.25 /* ticks */
/* Checks for stiffness are at first 2 to this power of steps apart, and then less often. */
enum { LEAST_PATIENCE = 5, MOST_PATIENCE = 9, MOST_PATIENCE_AFTER_FAILURE = 16 };
enum { PROOFS_TO_CHANGE = 2, PROOFS_TO_WARN = 6, STIFF_PATIENCE = 7 };
/* A step of the stiff method costs about as much as so many explicit ones. */
enum { STIFF_COST = 3, LEAST_GAIN = 10 };
enum { POLE_BISECTIONS = 16, FEW_TO_REST = 32 };

/* The edge of the rates' domain */

static bool is_defined(epi_ode_step *step, double t, int state, double x) {
    step->ode->x[state] = x;
    step->ode->rates(step->ode, t, step->spare);
    return epi_ode_irregular(step->ode, step->spare) < 0;
}

/* The last value on the way to `outside` at which the rates are defined. Zero is tried first. */
static double find_edge(epi_ode_step *step, double t, int state, double inside, double outside) {
    if ((inside < 0) != (outside < 0) && is_defined(step, t, state, 0) &&
        !is_defined(step, t, state, copysign(1e-300, outside)))
        return 0;
    for (;;) {
        const double middle = inside + (outside - inside) / 2;
        if (middle == inside || middle == outside) return inside;
        *(is_defined(step, t, state, middle) ? &inside : &outside) = middle;
    }
}

static double beyond(const epi_ode_step *step, int i, const double *x, const double *f) {
    return f[i] == 0 ? x[i] : x[i] + copysign(epi_tolerance_at(step, i, x[i]), f[i]);
}

static bool rest_state(epi_ode_step *step, double t, double *x, double *f, int i) {
    const double outside = beyond(step, i, x, f);
    bool rests = f[i] != 0 && !is_defined(step, t, i, outside);
    if (rests) {
        const double edge = find_edge(step, t, i, x[i], outside);
        rests = is_defined(step, t, i, edge) && fabs(step->spare[i]) < fabs(f[i]) / 16;
        if (rests) {
            x[i] = edge;
            epi_ode_copy(step->ode, f, step->spare);
        }
    }
    step->ode->x[i] = x[i];
    return rests;
}

/* Many states are cleared at once: the even ones and then the odd, since what lies between two
 * neighbours may not change if both move. */
static bool are_clear_of_edge(epi_ode_step *step, double t, const double *x, const double *f,
                              int first, int end) {
    bool are_clear = true;
    for (int from = first; are_clear && from < first + 2; from++) {
        for (int i = from; i < end; i += 2) step->ode->x[i] = beyond(step, i, x, f);
        are_clear = is_defined(step, t, from, step->ode->x[from]);
        for (int i = from; i < end; i += 2) step->ode->x[i] = x[i];
    }
    return are_clear;
}

static bool rest_states(epi_ode_step *step, double t, double *x, double *f, int first, int end) {
    bool has_moved = false;
    if (end - first <= FEW_TO_REST) {
        for (int i = first; i < end; i++) has_moved |= rest_state(step, t, x, f, i);
    } else if (!are_clear_of_edge(step, t, x, f, first, end)) {
        has_moved = rest_states(step, t, x, f, first, first + (end - first) / 2);
        has_moved |= rest_states(step, t, x, f, first + (end - first) / 2, end);
    }
    return has_moved;
}

/* A tank that drains as sqrt(h) is empty in a finite time, and any step would take it further. So a
 * state that is within its tolerance of such an edge, and would rest there, is put on it. */
static bool rest_on_edge(epi_ode_step *step, double t, double *x, double *f) {
    epi_ode *ode = step->ode;
    if (epi_ode_irregular(ode, x) >= 0 || epi_ode_irregular(ode, f) >= 0) return false;
    epi_ode_copy(ode, ode->x, x);
    return rest_states(step, t, x, f, 0, ode->n);
}

/* Poles */

/* Whether a rate that changes its sign on the way from x0 to x1 does so through infinity. */
static bool has_pole(epi_ode_step *step, int state) {
    const double *x0 = step->x0, f0 = step->f0[state];
    epi_ode *ode = step->ode;
    double low = 0, high = 1, f = 0;
    for (int round = 0; round < POLE_BISECTIONS && isfinite(f); round++) {
        const double s = (low + high) / 2;
        for (int i = 0; i < ode->n; i++) ode->x[i] = x0[i] + s * (step->x1[i] - x0[i]);
        ode->tape_rates(ode, step->t1 - (1 - s) * step->h, step->spare);
        f = step->spare[state];
        *((f < 0) == (f0 < 0) ? &low : &high) = s;
    }
    return fabs(f) > 10 * fmax(fabs(f0), fabs(step->f1[state]));
}

/* The many steps within one tick can be too short for the time or the states to tell them apart,
 * and so get across. Returns the state, or -1. */
static int find_pole(epi_ode_step *step) {
    const double *x0 = step->x0, *f0 = step->f0;
    for (int i = 0; i < step->ode->n; i++) {
        const double least = fmin(fabs(f0[i]), fabs(step->f1[i])) * step->ode->resolution;
        if (f0[i] * step->f1[i] < 0 && least > epi_tolerance_at(step, i, x0[i]) &&
            has_pole(step, i))
            return i;
    }
    return -1;
}

/* Steps */

static void change_method(epi_integrator *it, bool is_stiff, double reach) {
    epi_ode_memory *memory = it->step.memory;
    memory->stiffness.is_stiff = is_stiff;
    memory->stiffness.reach = reach;
    memory->stiffness.proofs = memory->stiffness.steps = 0;
    memory->stiffness.since = it->step.end;
    memory->log_error = 0;
    epi_list_clear(&memory->origin);
    epi_list_clear(&memory->journal);
}

EPI_INLINE epi_ode_step_result take(epi_integrator *it, epi_time limit) {
    const epi_solver *solver = it->solver;
    const bool is_stiff = solver->stiff_method && it->step.memory->stiffness.is_stiff;
    it->method = is_stiff ? solver->stiff_method : solver->method;
    if (it->kinked.terms.count && it->watch.passes_kinks != (is_stiff || solver->is_implicit))
        epi_kinks_toggle(it);
    it->step.end = limit;
    return epi_ode_step_take(&it->step, it->method, limit, solver->stiff_method);
}

/* Takes the step again for as long as there is a remedy for what went wrong with it. */
__attribute__((noinline)) static epi_ode_step_result mend(epi_integrator *it, epi_time limit,
                                                          epi_ode_step_result result) {
    epi_ode_step *step = &it->step;
    for (;;) {
        if (result.verdict == EPI_STEP_TAKEN && step->end - step->start == 1 && it->method->order &&
            (result.culprit = find_pole(step)) >= 0)
            result.verdict = EPI_STEP_COLLAPSED;
        if (result.verdict == EPI_STEP_TAKEN) {
            limit = it->pulses.all ? epi_pulses_check(it, limit) : step->end;
            if (limit == step->end) break;
        } else if (result.has_met_nan && rest_on_edge(step, step->t0, step->x0, step->f0)) {
            step->memory->size = fmax(step->memory->size, 2 * it->ode.resolution);
        } else if (result.verdict == EPI_STEP_TOO_STIFF) {
            change_method(it, true, it->method->stability);
        } else {
            return result;
        }
        const int rejections = result.rejections + 1;
        result = take(it, limit);
        result.rejections += rejections;
    }
    if (result.has_met_nan) rest_on_edge(step, step->t1, step->x1, step->f1);
    it->is_at_end = !it->ode.is_external;
    return result;
}

epi_ode_step_result epi_integrator_step(epi_integrator *it, epi_time limit) {
    const epi_ode_step_result result = take(it, limit);
    if (result.verdict != EPI_STEP_TAKEN || result.has_met_nan ||
        it->step.end - it->step.start == 1 || (it->pulses.all && !epi_pulses_are_cleared(it)))
        return mend(it, limit, result);
    it->is_at_end = !it->ode.is_external;
    return result;
}

/* Stiffness */

/* The stiff method has to earn its cost, restarts at events included. */
__attribute__((noinline)) static void review_stiff_method(epi_integrator *it) {
    epi_ode_step *step = &it->step;
    epi_ode_memory *memory = step->memory;
    if (++memory->stiffness.steps < 1 << STIFF_PATIENCE) return;
    const double mean = epi_time_seconds(step->end - memory->stiffness.since, it->ode.resolution) /
                        (double)memory->stiffness.steps;
    memory->stiffness.steps = 0;
    memory->stiffness.since = step->end;
    for (int i = 0; i < it->ode.n; i++)
        step->error[i] = epi_tolerance_at(step, i, step->x1[i]) * sin(1 + i * (double)i);
    int state;
    const double rate = epi_ode_fastest_rate(step, &state);
    if (mean * rate > STIFF_COST * memory->stiffness.reach ||
        mean < LEAST_GAIN * it->ode.resolution) {
        memory->stiffness.patience -= memory->stiffness.patience > 0;
        return;
    }
    change_method(it, false, 0);
    memory->stiffness.patience +=
        memory->stiffness.patience + LEAST_PATIENCE < MOST_PATIENCE_AFTER_FAILURE;
}

__attribute__((noinline)) static int review_explicit_method(epi_integrator *it) {
    epi_ode_step *step = &it->step;
    epi_ode_memory *memory = step->memory;
    memory->stiffness.steps = 0;
    int state;
    const double reach = memory->size * epi_ode_fastest_rate(step, &state);
    /* If the fastest mode were part of the solution, accuracy would hold h |λ| far below this. */
    const epi_tolerances given = it->ode.tolerances;
    const double resolved =
        16 * pow(fmax(given.rtol, given.share > 0 ? 0 : given.atol), 1.0 / it->method->order);
    const bool is_held = reach > fmin(resolved, 0.6 * it->method->stability);
    memory->stiffness.proofs = is_held ? memory->stiffness.proofs + 1 : 0;
    if (!is_held || !it->solver->stiff_method)
        memory->stiffness.patience += memory->stiffness.patience + LEAST_PATIENCE < MOST_PATIENCE;
    else if (memory->stiffness.proofs == PROOFS_TO_CHANGE)
        change_method(it, true, reach);
    return memory->stiffness.proofs == PROOFS_TO_WARN ? state : -1;
}

int epi_integrator_review(epi_integrator *it, double room) {
    epi_ode_memory *memory = it->step.memory;
    if (it->method == it->solver->stiff_method) {
        review_stiff_method(it);
        return -1;
    }
    if (it->method->stability == 0 || memory->stiffness.proofs == PROOFS_TO_WARN) return -1;
    /* Steps that are nearly as long as they may be leave little to gain. */
    const bool would_restart = it->step.is_fresh && !it->kinked.terms.count;
    if (would_restart || memory->size * LEAST_GAIN > room) {
        memory->stiffness.steps = 0;
        return -1;
    }
    if (++memory->stiffness.steps < INT64_C(1) << (LEAST_PATIENCE + memory->stiffness.patience))
        return -1;
    return review_explicit_method(it);
}

/* Within a step */

const double *epi_integrator_states_within(epi_integrator *it, epi_time t, double lean) {
    epi_ode_step *step = &it->step;
    epi_integrator_interpolate(it);
    epi_ode_step_values(
        step, ((double)(t - step->start) + lean) / (double)(step->end - step->start), step->spare);
    return step->spare;
}

/* It does not do so twice, since states that move less than their rounding would never get there.
 */
void epi_integrator_stop_short(epi_integrator *it, epi_event_search *found) {
    const epi_time start = it->step.start;
    found->is_early = found->guard && found->guard->jumps && found->time - start > 1 &&
                      (!start || it->step.memory->early != start);
    found->time -= found->is_early;
    if (found->is_early) it->step.memory->early = found->time;
}

static int count_events(epi_integrator *it, epi_time t, double lean) {
    const epi_ode_step *step = &it->step;
    const double s = ((double)(t - step->start) + lean) / (double)(step->end - step->start);
    if (step->end - step->start > 1)
        epi_ode_step_values(step, s, it->ode.x);
    else
        epi_ode_copy(&it->ode, it->ode.x, step->x1);
    it->watch.registers[it->watch.time_place] = epi_time_seconds(t, it->ode.resolution);
    return epi_watch_count_events(&it->watch);
}

/* Crossings that are meant to coincide, with each other or with a scheduled time, often lie right
 * on a tick, where rounding would part them. */
double epi_integrator_lean(epi_integrator *it, epi_time t, const epi_guard *known, int *count) {
    const int least = *count = known != NULL;
    const bool has_room = it->step.end - it->step.start > 1;
    if (it->watch.guards.count > least) {
        if (has_room) epi_integrator_interpolate(it);
        *count = count_events(it, t, has_room ? NEAR_MISS : 0);
    }
    if (*count > least && has_room) {
        if (count_events(it, t, 0) == *count) return 0;
        count_events(it, t, NEAR_MISS);
        return NEAR_MISS;
    }
    if (*count > least) return 0;
    *count = least;
    if (known) it->watch.reached[0] = (int)(known - it->watch.guards.items);
    return 0;
}
