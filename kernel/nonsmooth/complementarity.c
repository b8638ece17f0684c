/* Small linear systems and complementarity problems. Their matrices are mostly zeros, and may be
 * singular, as when one body rests on more contacts than it needs. */
#include "kernel/nonsmooth/complementarity.h"

#include <math.h>

/* A pivot that has shrunk to this part of its entry belongs to a row that follows from others. */
#define DEPENDENT 1e-9

/* With `is_yielding`, such a row is made barely independent instead of being left out. */
static void eliminate(ptrdiff_t n, double *m, double *z, bool *is_dependent, bool is_yielding) {
    for (ptrdiff_t i = 0; i < n; i++) {
        double *row = m + i * n;
        const double least = DEPENDENT * fabs(row[i]);
        for (ptrdiff_t k = 0; k < i; k++) {
            if (row[k] == 0 || m[k * n + k] == 0) continue;
            const double factor = row[k] / m[k * n + k];
            for (ptrdiff_t j = k + 1; j < n; j++) row[j] -= factor * m[k * n + j];
            z[i] -= factor * z[k];
        }
        const bool follows = !(fabs(row[i]) > least);
        if (follows) row[i] = is_yielding ? least : 0;
        if (is_dependent) is_dependent[i] = follows;
    }
    for (ptrdiff_t i = n - 1; i >= 0; i--) {
        for (ptrdiff_t j = i + 1; j < n; j++) z[i] -= m[i * n + j] * z[j];
        z[i] = m[i * n + i] != 0 ? z[i] / m[i * n + i] : 0;
    }
}

void epi_solve_rows(int count, double *m, double *z, bool *is_dependent) {
    eliminate(count, m, z, is_dependent, false);
}

typedef enum { BETWEEN, AT_ZERO, AT_MOST } status;

typedef struct {
    const epi_box_problem *p;
    status *statuses;
    int *free;
    double *m, *b;
} pivoting;

static void solve_between(const pivoting *v, double *z) {
    const epi_box_problem *p = v->p;
    ptrdiff_t count = 0;
    for (int i = 0; i < p->count; i++) {
        z[i] = v->statuses[i] == AT_MOST ? p->most[i] : 0;
        if (v->statuses[i] == BETWEEN) v->free[count++] = i;
    }
    for (ptrdiff_t i = 0; i < count; i++) {
        const double *row = p->w + (ptrdiff_t)v->free[i] * p->count;
        v->b[i] = -p->a[v->free[i]];
        for (int j = 0; j < p->count; j++) v->b[i] -= row[j] * z[j];
        for (ptrdiff_t j = 0; j < count; j++) v->m[i * count + j] = row[v->free[j]];
    }
    eliminate(count, v->m, v->b, NULL, true);
    for (int i = 0; i < count; i++) z[v->free[i]] = v->b[i];
}

static status proper_status(const pivoting *v, const double *z, ptrdiff_t i) {
    const epi_box_problem *p = v->p;
    if (v->statuses[i] == BETWEEN)
        return z[i] < 0 ? AT_ZERO : z[i] > p->most[i] ? AT_MOST : BETWEEN;
    double y = p->a[i];
    for (int j = 0; j < p->count; j++) y += p->w[i * p->count + j] * z[j];
    return (v->statuses[i] == AT_ZERO ? -y : y) > p->slack[i] ? BETWEEN : v->statuses[i];
}

/* Block principal pivoting, after Júdice and Pires (1994): all that are wrong change at once while
 * that makes them fewer, and otherwise only the first, which is Murty's rule and cannot cycle. */
bool epi_solve_box(epi_ctx *cx, const epi_box_problem *p, double *z) {
    enum { PATIENCE = 3, ROUNDS = 100, ROUNDS_EACH = 20 };
    const ptrdiff_t n = p->count;
    const pivoting v = {p, EPI_NEW(cx, status, n), EPI_NEW(cx, int, n), EPI_NEW(cx, double, n *n),
                        EPI_NEW(cx, double, n)};
    status *wanted = EPI_NEW(cx, status, n);
    for (int round = 0, fewest = p->count + 1, patience = 0; round < ROUNDS + ROUNDS_EACH * n;
         round++) {
        solve_between(&v, z);
        int wrong = 0;
        for (int i = 0; i < n; i++) wrong += (wanted[i] = proper_status(&v, z, i)) != v.statuses[i];
        if (!wrong) return true;
        patience = wrong < fewest ? PATIENCE : patience - 1;
        if (wrong < fewest) fewest = wrong;
        for (int i = 0, changed = 0; i < n && (patience >= 0 || !changed); i++) {
            changed += wanted[i] != v.statuses[i];
            v.statuses[i] = wanted[i];
        }
    }
    return false;
}
