/* Heat along a rod that is held at 1 at one end and at 0 at the other, and radiates. */
#include "stiff.h"

static int n;
static double diffusion;

static int rates(double t, N_Vector states, N_Vector out, void *user) {
    const double *u = NV_DATA_S(states);
    double *k = NV_DATA_S(out);
    for (int i = 0; i < n; i++)
        k[i] = diffusion * ((i ? u[i - 1] : 1) - 2 * u[i] + (i + 1 < n ? u[i + 1] : 0)) -
               u[i] * u[i] * u[i] * u[i];
    return 0;
}

static int jacobian(double t, N_Vector states, N_Vector f, SUNMatrix matrix, void *user, N_Vector a,
                    N_Vector b, N_Vector c) {
    const double *u = NV_DATA_S(states);
    rows r = rows_of(matrix);
    for (int i = 0; i < n; i++) {
        if (i) put(&r, i - 1, diffusion);
        put(&r, i, -2 * diffusion - 4 * u[i] * u[i] * u[i]);
        if (i + 1 < n) put(&r, i + 1, diffusion);
        end_row(&r);
    }
    return 0;
}

int main(int argc, char **argv) {
    n = size_argument(argc, argv);
    diffusion = (n + 1.0) * (n + 1.0);
    double *u = zeroed(n, sizeof *u);
    for (int i = 0; i < n; i++) u[i] = cos(M_PI / 2 * (i + 1) / (n + 1));
    solve(u, n, 3, rates, jacobian, 1e-6 * tightening(argc, argv), 1);
    printf("1 %.17g\n", u[n / 2]);
    free(u);
    return 0;
}
