/* The poles and the frequency response of a linear system. */
#include "api/analysis/analysis.h"

#include <gsl/gsl_eigen.h>
#include <klu.h>
#include <stdlib.h>

static int rightmost_first(const void *a, const void *b) {
    const double *p = a, *q = b;
    return p[0] != q[0] ? (p[0] < q[0]) - (p[0] > q[0]) : (p[1] < q[1]) - (p[1] > q[1]);
}

bool epi_find_poles(epi_ctx *cx, const epi_result *a, epi_result *poles) {
    const size_t n = (size_t)a->rows;
    const epi_result found = epi_result_new(cx, a->rows, 2);
    if (n) {
        double *copy = memcpy(EPI_NEW(cx, double, n *n), a->numbers, n * n * sizeof *copy);
        gsl_matrix matrix = gsl_matrix_view_array(copy, n, n).matrix;
        gsl_vector_complex values = gsl_vector_complex_view_array(found.numbers, n).vector;
        gsl_eigen_nonsymm_workspace *workspace = gsl_eigen_nonsymm_alloc(n);
        if (!workspace) return false;
        gsl_eigen_nonsymm_params(false, true, workspace);
        const int failure = gsl_eigen_nonsymm(&matrix, &values, workspace);
        gsl_eigen_nonsymm_free(workspace);
        if (failure) return false;
        for (size_t i = 0; i < 2 * n; i++) found.numbers[i] += 0.0;
        qsort(found.numbers, n, 2 * sizeof *found.numbers, rightmost_first);
    }
    *poles = found;
    return true;
}

int epi_pole_side(const epi_result *poles, int pole) {
    double largest = 0;
    for (int i = 0; i < 2 * poles->rows; i++) largest = fmax(largest, fabs(poles->numbers[i]));
    const double real = epi_result_row(poles, pole)[0];
    return (real > 1e-13 * largest) - (real < -1e-13 * largest);
}

/* jwI - A by columns, as KLU takes it, with the diagonal first in each. */
typedef struct {
    int *starts;
    epi_ints rows;
    EPI_VECTOR(double) entries; /* real and imaginary parts */
    klu_common klu;
    klu_symbolic *analysis;
} pencil;

static void release(void *resource) {
    pencil *p = resource;
    klu_free_symbolic(&p->analysis, &p->klu);
}

static pencil *pencil_of(epi_ctx *cx, const epi_result *a) {
    pencil *p = EPI_NEW(cx, pencil, 1);
    p->starts = EPI_NEW(cx, int, a->rows + 1);
    for (int j = 0; j < a->rows; j++) {
        for (int k = 0; k < a->rows; k++) {
            const int i = (j + k) % a->rows;
            if (k && epi_result_row(a, i)[j] == 0) continue;
            EPI_APPEND(cx, p->rows, i);
            EPI_APPEND(cx, p->entries, -epi_result_row(a, i)[j]);
            EPI_APPEND(cx, p->entries, 0);
        }
        p->starts[j + 1] = p->rows.count;
    }
    klu_defaults(&p->klu);
    epi_defer(cx, release, p);
    if (a->rows) p->analysis = klu_analyze(a->rows, p->starts, p->rows.items, &p->klu);
    return p;
}

epi_result epi_frequency_response(epicycle_analysis *a, const double *frequencies, int count,
                                  int inputs, int outputs) {
    const epi_result *b = &a->results[EPICYCLE_MATRIX_B], *c = &a->results[EPICYCLE_MATRIX_C];
    const ptrdiff_t n = b->rows;
    const epi_result response = epi_result_new(&a->cx, inputs * outputs, 2 * count);
    pencil *p = pencil_of(&a->cx, &a->results[EPICYCLE_MATRIX_A]);
    double *x = EPI_NEW(&a->cx, double, 2 * n);
    for (ptrdiff_t k = 0; k < count; k++) {
        epi_analysis_poll(a, &a->cx);
        for (int j = 0; j < n; j++)
            p->entries.items[2 * (ptrdiff_t)p->starts[j] + 1] = frequencies[k];
        klu_numeric *factors =
            n ? klu_z_factor(p->starts, p->rows.items, p->entries.items, p->analysis, &p->klu)
              : NULL;
        for (int u = 0; u < inputs; u++) {
            for (ptrdiff_t i = 0; i < n; i++) {
                x[2 * i] = factors ? epi_result_row(b, (int)i)[u] : NAN;
                x[2 * i + 1] = 0;
            }
            if (factors) klu_z_solve(p->analysis, factors, (int)n, 1, x, &p->klu);
            for (int y = 0; y < outputs; y++) {
                double *sum = epi_result_row(&response, u * outputs + y) + 2 * k;
                sum[0] = epi_result_row(&a->results[EPICYCLE_MATRIX_D], y)[u];
                for (ptrdiff_t i = 0; i < 2 * n; i++)
                    sum[i % 2] += epi_result_row(c, y)[i / 2] * x[i];
            }
        }
        klu_z_free_numeric(&factors, &p->klu);
    }
    return response;
}
