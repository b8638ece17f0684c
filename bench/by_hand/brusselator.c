/* Stiff reaction and diffusion on a line. The two species of a cell are side by side. */
#include "stiff.h"

static int n; /* states */
static double diffusion;

static int rates(double t, N_Vector states, N_Vector out, void *user) {
    const double *x = NV_DATA_S(states);
    double *k = NV_DATA_S(out);
    for (int i = 0; i < n; i += 2) {
        const double u = x[i], v = x[i + 1], made = u * u * v;
        const bool is_first = !i, is_last = i + 2 == n;
        k[i] = 1 + made - 4 * u +
               diffusion * ((is_first ? 1 : x[i - 2]) - 2 * u + (is_last ? 1 : x[i + 2]));
        k[i + 1] = 3 * u - made +
                   diffusion * ((is_first ? 3 : x[i - 1]) - 2 * v + (is_last ? 3 : x[i + 3]));
    }
    return 0;
}

static int jacobian(double t, N_Vector states, N_Vector f, SUNMatrix matrix, void *user, N_Vector a,
                    N_Vector b, N_Vector c) {
    const double *x = NV_DATA_S(states);
    rows r = rows_of(matrix);
    for (int i = 0; i < n; i++) {
        const int cell = i - i % 2;
        const double u = x[cell], v = x[cell + 1];
        if (cell) put(&r, i - 2, diffusion);
        put(&r, cell, i == cell ? 2 * u * v - 4 - 2 * diffusion : 3 - 2 * u * v);
        put(&r, cell + 1, i == cell ? u * u : -u * u - 2 * diffusion);
        if (cell + 2 < n) put(&r, i + 2, diffusion);
        end_row(&r);
    }
    return 0;
}

int main(int argc, char **argv) {
    const int cells = size_argument(argc, argv);
    n = 2 * cells;
    diffusion = (cells + 1.0) * (cells + 1.0) / 50;
    double *x = zeroed(n, sizeof *x);
    for (int i = 0; i < n; i++) x[i] = i % 2 ? 3 : 1 + sin(M_PI * (i + 2) / (cells + 1));
    solve(x, n, 4, rates, jacobian, 1e-6 * tightening(argc, argv), 10);
    printf("10 %.17g\n", x[cells - cells % 2]);
    free(x);
    return 0;
}
