/* Moving the states onto their constraints, and off them. */
#include "kernel/nonsmooth/internal.h"

static void set_multipliers(epi_nonsmooth *n, const epi_constraints *set, const double *z) {
    for (int k = 0; k < set->all.count; k++) epi_term_set(n, set->all.items[k].multiplier, z[k]);
}

epi_drifts epi_drifts_new(const epi_nonsmooth *n, const epi_constraints *set) {
    const ptrdiff_t count = set->all.count;
    const epi_drifts l = {count, EPI_NEW(n->cx, double, count *count),
                          EPI_NEW(n->cx, double, count), EPI_NEW(n->cx, double, count)};
    for (int k = 0; k < count; k++) l.z[k] = set->all.items[k].phase.multiplier;
    return l;
}

void epi_drifts_update(epi_nonsmooth *n, const epi_constraints *set, const epi_drifts *l) {
    const epi_term_matrix *effect = &set->effect;
    set_multipliers(n, set, l->z);
    memset(l->w, 0, (size_t)(l->count * l->count) * sizeof *l->w);
    for (ptrdiff_t k = 0; k < l->count; k++) {
        memset(l->w + k * l->count, 0, (size_t)l->count * sizeof *l->w);
        l->a[k] = epi_term_value(n, set->drifts.items[k]);
        for (int i = effect->first[k]; i < effect->first[k + 1]; i++) {
            const int j = effect->columns.items[i];
            l->w[k * l->count + j] = epi_term_value(n, effect->entries.items[i]);
            l->a[k] -= l->w[k * l->count + j] * l->z[j];
        }
    }
}

/* Moves the states as impulses `p` of the constraints would. */
void epi_apply_impulses(epi_nonsmooth *n, const epi_constraints *set, const epi_drifts *l,
                        const double *p) {
    double largest = 0, size = 0, *moved = EPI_NEW(n->cx, double, l->count);
    double *changes = EPI_NEW(n->cx, double, set->rates.count);
    for (int k = 0; k < l->count; k++) {
        largest = fmax(largest, fabs(p[k]));
        size = fmax(size, set->all.items[k].phase.kind == EPI_SLIDING ? 0 : fabs(l->z[k]));
    }
    if (!(largest > 0 && isfinite(largest))) return;
    /* A power of two, and large enough that the difference of the rates is not mostly rounding. */
    const double scale = exp2(ceil(log2(fmax(size, 0.125) / largest)));
    for (int k = 0; k < l->count; k++) moved[k] = l->z[k] + scale * p[k];
    set_multipliers(n, set, moved);
    for (int i = 0; i < set->rates.count; i++) changes[i] = epi_term_value(n, set->rates.items[i]);
    set_multipliers(n, set, l->z);
    for (int i = 0; i < set->rates.count; i++) changes[i] -= epi_term_value(n, set->rates.items[i]);
    for (int i = 0; i < set->rates.count; i++) {
        const double x = n->now->moved[i] + changes[i] / scale;
        if (isfinite(x)) n->now->moved[i] = fabs(x) < 1e-12 * fabs(n->now->moved[i]) ? 0 : x;
    }
    epi_terms_at(n, n->now->moved);
}

static double weight_of(const epi_nonsmooth *n, int state, double least) {
    return state < n->free->states.count ? fmax(epi_state_tolerance(n, state), least) / least : 0;
}

/* The least move, measured in tolerances, that brings gaps to their targets. NaN leaves one alone.
 */
static void close_gaps(epi_nonsmooth *n, const epi_constraints *set, const double *targets) {
    const ptrdiff_t count = set->all.count;
    epi_gradient *normals = EPI_NEW(n->cx, epi_gradient, count);
    double *m = EPI_NEW(n->cx, double, count *count), *p = EPI_NEW(n->cx, double, count);
    double *row = EPI_NEW(n->cx, double, n->free->states.count + 1), least = 1e-300;
    for (int k = 0; k < count; k++) {
        if (isnan(targets[k])) continue;
        normals[k] = epi_term_gradient(n, set->all.items[k].gap);
        p[k] = targets[k] - epi_term_value(n, set->all.items[k].gap);
        for (int i = 0; i < normals[k].count; i++)
            least = fmax(least, 1e-3 * epi_state_tolerance(n, normals[k].items[i].state));
    }
    for (ptrdiff_t k = 0; k < count; k++) {
        const epi_slope *own = normals[k].items, *end = END(normals[k]);
        for (const epi_slope *s = own; s < end; s++)
            row[s->state] = s->slope * weight_of(n, s->state, least);
        for (int j = 0; j < count; j++)
            for (int i = 0; i < normals[j].count; i++)
                m[j * count + k] += normals[j].items[i].slope * row[normals[j].items[i].state];
        for (const epi_slope *s = own; s < end; s++) row[s->state] = 0;
    }
    epi_solve_rows((int)count, m, p, NULL);
    for (int k = 0; k < count; k++)
        for (const epi_slope *s = normals[k].items; s < END(normals[k]); s++)
            row[s->state] += p[k] * s->slope * weight_of(n, s->state, least);
    for (int i = 0; i < n->free->states.count; i++) {
        const double x = n->now->moved[i] + row[i];
        if (isfinite(x)) n->now->moved[i] = fabs(x) < 1e-12 * fabs(n->now->moved[i]) ? 0 : x;
    }
    epi_terms_at(n, n->now->moved);
}

/* Puts the states on the surfaces of the constraints that `holds` names. Where several bodies rest
 * on each other, rounding is left on the side on which their laws see them touch and not approach.
 */
void epi_project(epi_nonsmooth *n, const epi_constraints *set, const epi_drifts *l,
                 const bool *holds) {
    const ptrdiff_t count = l->count;
    double *targets = EPI_NEW(n->cx, double, count), *p = EPI_NEW(n->cx, double, count);
    double *m = EPI_NEW(n->cx, double, count *count), *parting = EPI_NEW(n->cx, double, count);
    for (int k = 0; k < count; k++) {
        const epi_constraint *c = &set->all.items[k];
        targets[k] = holds[k] && c->phase.order == 2 ? 0 : NAN;
        if (count == 1 || !c->phase.is_constraint || isnan(targets[k])) continue;
        const epi_gradient normal = epi_term_gradient(n, c->gap),
                           of_phi = epi_term_gradient(n, c->phi);
        targets[k] = -2 * epi_rounding_of(n, &normal);
        parting[k] = 4 * epi_rounding_of(n, &of_phi);
    }
    close_gaps(n, set, targets);
    for (int round = 0; round < 2; round++) {
        epi_drifts_update(n, set, l);
        for (ptrdiff_t k = 0; k < count; k++) {
            p[k] = holds[k] ? parting[k] - epi_term_value(n, set->all.items[k].phi) : 0;
            for (int j = 0; j < count; j++)
                m[k * count + j] = holds[k] && holds[j] ? l->w[k * count + j] : 0;
        }
        epi_solve_rows((int)count, m, p, NULL);
        epi_apply_impulses(n, set, l, p);
    }
}

/* A detector that has seen its input at the level must see it above, or it would miss the next
 * fall. */
void epi_rearm(epi_nonsmooth *n, const epi_constraints *ended) {
    double *targets = EPI_NEW(n->cx, double, ended->all.count);
    for (int k = 0; k < ended->all.count; k++) {
        const epi_constraint *c = &ended->all.items[k];
        const epi_standing s = epi_standing_of(n, c);
        const epi_gradient normal = epi_term_gradient(n, c->gap);
        const double lift = 8 * epi_rounding_of(n, &normal) + 1e-6 * s.gap_tolerance;
        const bool is_reset = c->phase.kind == EPI_CONTACT && !c->phase.is_constraint;
        targets[k] =
            is_reset && s.gap < lift && s.gap > -EPI_JUMP * s.gap_tolerance - s.near ? lift : NAN;
    }
    close_gaps(n, ended, targets);
}
