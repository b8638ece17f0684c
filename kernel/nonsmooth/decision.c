/* Deciding which of some constraints hold. */
#include "kernel/nonsmooth/internal.h"

#define LEAST_MARGIN 1e-9

static double drift_of(const epi_drifts *l, ptrdiff_t k) {
    double drift = l->a[k];
    for (int j = 0; j < l->count; j++) drift += l->w[k * l->count + j] * l->z[j];
    return drift;
}

static double most_of(const epi_constraint *c) {
    return c->phase.kind == EPI_SLIDING ? 1 : INFINITY;
}

/* Leaves the multipliers in l->z. A constraint whose multiplier works the wrong way has none. */
static bool solve(epi_nonsmooth *n, const epi_constraints *set, const epi_drifts *l,
                  double *slack) {
    enum { ROUNDS = 6 };
    double *most = EPI_NEW(n->cx, double, l->count), *was = EPI_NEW(n->cx, double, l->count);
    for (int k = 0; k < l->count; k++) slack[k] = epi_standing_of(n, &set->all.items[k]).slack;
    for (int round = 0, moves = true; round < ROUNDS && moves; round++) {
        epi_drifts_update(n, set, l);
        for (ptrdiff_t k = 0; k < l->count; k++) {
            most[k] = most_of(&set->all.items[k]);
            was[k] = l->z[k];
            if (l->w[k * l->count + k] > 0) continue;
            memset(l->w + k * l->count, 0, (size_t)l->count * sizeof *l->w);
            l->w[k * l->count + k] = l->a[k] = 1;
        }
        if (!epi_solve_box(n->cx, &(epi_box_problem){(int)l->count, l->w, l->a, most, slack}, l->z))
            return false;
        moves = false;
        for (int k = 0; k < l->count; k++)
            moves |= isfinite(most[k]) && fabs(l->z[k] - was[k]) > 1e-12;
    }
    return true;
}

static void find_dependent(const epi_nonsmooth *n, const epi_drifts *l, const bool *holds,
                           bool *is_dependent) {
    double *m = EPI_NEW(n->cx, double, l->count * l->count);
    for (ptrdiff_t k = 0; k < l->count; k++)
        for (int j = 0; holds[k] && j < l->count; j++)
            m[k * l->count + j] = holds[j] ? l->w[k * l->count + j] : 0;
    epi_solve_rows((int)l->count, m, EPI_NEW(n->cx, double, l->count), is_dependent);
}

/* The first `old` of the set are in force. Returns whether the phases have changed. */
bool epi_decide(epi_nonsmooth *n, epi_constraints *set, int old, epi_constraints *ended) {
    epi_surfaces surfaces = {0};
    for (epi_constraint *c = old ? set->all.items + old : set->all.items; c < END(set->all); c++) {
        if (c->phase.kind != EPI_CONTACT) continue;
        if (!surfaces.count) surfaces = epi_find_surfaces(n);
        epi_add_switches(n, &surfaces, c);
        epi_add_rate_switches(n, &surfaces, c);
    }
    epi_constraints_join(n, set);
    const epi_drifts l = epi_drifts_new(n, set);
    double *slack = EPI_NEW(n->cx, double, l.count);
    bool *holds = EPI_NEW(n->cx, bool, 2 * l.count), *is_dependent = holds + l.count;
    const bool is_solved = solve(n, set, &l, slack);
    for (ptrdiff_t k = 0; k < l.count; k++) {
        epi_phase *phase = &set->all.items[k].phase;
        const double effect = l.w[k * l.count + k];
        phase->margin = phase->kind == EPI_SLIDING ? LEAST_MARGIN
                                                   : 10 * slack[k] / effect + LEAST_MARGIN * l.z[k];
        holds[k] = is_solved && l.z[k] > (phase->kind == EPI_SLIDING ? 0 : slack[k] / effect) &&
                   l.z[k] < most_of(&set->all.items[k]);
        /* A flow along the surface is taken across it by the errors of the method. */
        if (is_solved && phase->kind == EPI_SLIDING && n->now->memory->crossed.count == EPI_ROUND)
            holds[k] |= fabs(drift_of(&l, k)) < LEAST_MARGIN / 2 * effect;
    }
    find_dependent(n, &l, holds, is_dependent);
    bool changes = ended->all.count;
    for (int k = 0; k < l.count; k++)
        changes |= holds[k] != (k < old) ||
                   (holds[k] && (is_dependent[k] || set->all.items[k].phase.is_dependent));
    if (!changes) return false;

    epi_project(n, set, &l, holds);
    epi_list *phases = &n->now->memory->phases;
    *phases = (epi_list){0};
    for (int k = 0; k < l.count; k++) {
        epi_constraint *c = &set->all.items[k];
        if (!holds[k] && k < old) EPI_APPEND(n->cx, ended->all, *c);
        if (!holds[k]) continue;
        c->phase.multiplier = l.z[k];
        c->phase.is_dependent = is_dependent[k];
        *(epi_phase *)epi_list_push(n->cx, phases, EPI_PHASE_SHAPE) = c->phase;
    }
    epi_rearm(n, ended);
    return true;
}
