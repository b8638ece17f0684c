/* Solving x = g(x), where g is costly and may only be called so often. */
#ifndef EPI_DIRECTORS_ALGEBRAIC_SOLVE_H
#define EPI_DIRECTORS_ALGEBRAIC_SOLVE_H

#include "kernel/base/context.h"

typedef struct epi_loop {
    epi_ctx *cx;
    int n;
    double *x; /* the first guess; then the point of the latest evaluation */
    double *g;
    const double *tolerances;
    int evaluations, most_evaluations;
    void (*evaluate)(struct epi_loop *loop); /* from x to g */
    void *user;
} epi_loop;

static inline void epi_loop_evaluate(epi_loop *loop) {
    loop->evaluations++;
    loop->evaluate(loop);
}

/* Each returns NULL, having last evaluated at the solution, or else the reason why it failed. */
const char *epi_solve_by_substitution(epi_loop *loop);
const char *epi_solve_by_newton(epi_loop *loop);
const char *epi_solve_by_homotopy(epi_loop *loop);

/* Solves m d = b in place, m being n by n. Returns the determinant; if it is 0, b is unchanged. */
double epi_solve_linear(epi_ctx *cx, int n, double *m, double *b);

#endif
