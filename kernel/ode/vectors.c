/* SUNDIALS' serial vector, with the operations that CVODE spends its time in done four lanes at a
 * time. Some distributions build theirs without optimisation. The bits are the same. */
#include "kernel/ode/vectors.h"

#include "kernel/base/simd.h"

#include <math.h>
#include <nvector/nvector_serial.h>

/* The statement is compiled for lanes and for the numbers that are left over. */
#define FOR_ELEMENTS(vector, STATEMENT)                                                            \
    do {                                                                                           \
        const sunindextype n = NV_LENGTH_S(vector);                                                \
        sunindextype i = 0;                                                                        \
        for (; i + EPI_LANES <= n; i += EPI_LANES) STATEMENT(EPI_LANES_AT, i);                     \
        for (; i < n; i++) STATEMENT(*, i);                                                        \
    } while (0)

#define SUM(AT, i) AT(z + (i)) = a * AT(x + (i)) + b * AT(y + (i))
#define SCALED_SUM(AT, i) AT(z + (i)) = a * (AT(x + (i)) + sign * AT(y + (i)))
#define SCALED(AT, i) AT(z + (i)) = a * AT(x + (i))

EPI_WIDE static void linear_sum(double a, N_Vector first, double b, N_Vector second, N_Vector to) {
    const double *x = NV_DATA_S(first), *y = NV_DATA_S(second), sign = a == b ? 1 : -1;
    double *z = NV_DATA_S(to);
    if (fabs(a) == fabs(b) && fabs(a) != 1)
        FOR_ELEMENTS(to, SCALED_SUM);
    else
        FOR_ELEMENTS(to, SUM);
}

EPI_WIDE static void scale(double a, N_Vector from, N_Vector to) {
    const double *x = NV_DATA_S(from);
    double *z = NV_DATA_S(to);
    FOR_ELEMENTS(to, SCALED);
}

static void fill(double a, N_Vector to) {
    double *z = NV_DATA_S(to);
    for (sunindextype i = 0, n = NV_LENGTH_S(to); i < n; i++) z[i] = a;
}

static double weighted_norm(N_Vector vector, N_Vector weights) {
    const double *x = NV_DATA_S(vector), *w = NV_DATA_S(weights);
    const sunindextype n = NV_LENGTH_S(vector);
    double sum = 0;
    for (sunindextype i = 0; i < n; i++) sum += (x[i] * w[i]) * (x[i] * w[i]);
    return sum <= 0 ? 0 : sqrt(sum / (double)n);
}

N_Vector epi_vector_new(int length, SUNContext context) {
    N_Vector v = N_VNew_Serial(length, context);
    if (!v) return NULL;
    v->ops->nvlinearsum = linear_sum;
    v->ops->nvscale = scale;
    v->ops->nvconst = fill;
    v->ops->nvwrmsnorm = weighted_norm;
    return v;
}
