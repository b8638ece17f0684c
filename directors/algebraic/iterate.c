/* Successive substitution and Newton-Raphson. Models set loose tolerances, so the stopping rule and
 * the difference step are part of the result. */
#include "directors/algebraic/solve.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

static const double INCREMENT = 1e-5, LEAST_DETERMINANT = 1e-5;
static const char *const TOO_SLOW = "it has not converged";

/* A residual that has overflowed passes, and is the director's to report. */
static bool has_converged(const epi_loop *loop) {
    for (int i = 0; i < loop->n; i++) {
        const double residual = fabs(loop->x[i] - loop->g[i]), tolerance = loop->tolerances[i];
        if (residual > tolerance && residual > tolerance * residual) return false;
    }
    return true;
}

const char *epi_solve_by_substitution(epi_loop *loop) {
    for (;;) {
        epi_loop_evaluate(loop);
        if (has_converged(loop)) return NULL;
        if (loop->evaluations > loop->most_evaluations) return TOO_SLOW;
        for (int i = 0; i < loop->n; i++) loop->x[i] = loop->g[i];
    }
}

double epi_solve_linear(epi_ctx *cx, int n, double *m, double *b) {
    gsl_matrix_view matrix = gsl_matrix_view_array(m, (size_t)n, (size_t)n);
    gsl_vector_view vector = gsl_vector_view_array(b, (size_t)n);
    gsl_permutation order = {(size_t)n, EPI_NEW(cx, size_t, n)};
    int sign;
    gsl_linalg_LU_decomp(&matrix.matrix, &order, &sign);
    const double determinant = gsl_linalg_LU_det(&matrix.matrix, sign);
    if (!(fabs(determinant) > 0)) return 0;
    gsl_linalg_LU_svx(&matrix.matrix, &order, &vector.vector);
    return determinant;
}

static void differentiate(epi_loop *loop, const double *residual, double *jacobian) {
    for (int i = 0; i < loop->n; i++) {
        const double x = loop->x[i];
        loop->x[i] = x + INCREMENT;
        epi_loop_evaluate(loop);
        for (int k = 0; k < loop->n; k++)
            jacobian[k * loop->n + i] = ((loop->x[k] - loop->g[k]) - residual[k]) / INCREMENT;
        loop->x[i] = x;
    }
}

const char *epi_solve_by_newton(epi_loop *loop) {
    const int n = loop->n;
    double *step = EPI_NEW(loop->cx, double, n);
    double *jacobian = EPI_NEW(loop->cx, double, (size_t)n *(size_t)n);
    epi_loop_evaluate(loop);
    for (;;) {
        for (int i = 0; i < n; i++) step[i] = loop->x[i] - loop->g[i];
        differentiate(loop, step, jacobian);
        if (fabs(epi_solve_linear(loop->cx, n, jacobian, step)) < LEAST_DETERMINANT) {
            epi_loop_evaluate(loop);
            return "the Jacobian is singular";
        }
        for (int i = 0; i < n; i++) loop->x[i] -= step[i];
        epi_loop_evaluate(loop);
        if (has_converged(loop)) return NULL;
        if (loop->evaluations > loop->most_evaluations) return TOO_SLOW;
    }
}
