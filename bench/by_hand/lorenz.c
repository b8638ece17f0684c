/* The Lorenz system up to t = size. It is chaotic, so the check value is x(10). */
#include "cash_karp.h"

static inline void rates(int n, const double *restrict x, double *restrict k) {
    k[0] = 10.0 * (x[1] - x[0]);
    k[1] = x[0] * (28.0 - x[2]) - x[1];
    k[2] = x[0] * x[1] - 8.0 / 3.0 * x[2];
}

static void sample(int n, double t, const double *x) { printf("%.17g %.17g\n", t, x[0]); }

int main(int argc, char **argv) {
    double x[3] = {1, 1, 1}, work[7 * 3];
    integrate((problem){3, size_argument(argc, argv), 10, 1e-9 * tightening(argc, argv), 1,
                        .rates = rates, .sample = sample},
              x, work);
    return 0;
}
