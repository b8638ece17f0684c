/* A chain of masses on hardening springs. The states are all positions, then all velocities. */
#include "cash_karp.h"

static inline double spring(double d) { return 100.0 * d + 50.0 * d * d * d; }

static inline void rates(int n, const double *restrict x, double *restrict k) {
    const int masses = n / 2;
    const double *v = x + masses;
    double behind = spring(x[0]);
    for (int i = 0; i < masses; i++) {
        const double ahead = i + 1 < masses ? spring(x[i + 1] - x[i]) : 0;
        k[i] = v[i];
        k[masses + i] = ahead - behind - 0.05 * v[i];
        behind = ahead;
    }
}

static void sample(int n, double t, const double *x) { printf("%.17g %.17g\n", t, x[0]); }

int main(int argc, char **argv) {
    const int masses = size_argument(argc, argv);
    double *x = zeroed(16 * masses, sizeof *x);
    for (int i = 0; i < masses; i++) x[i] = scattered(i, -0.1, 0.1);
    integrate((problem){2 * masses, 20, 2, 1e-6 * tightening(argc, argv), 1, .rates = rates,
                        .sample = sample},
              x, x + 2 * (size_t)masses);
    free(x);
    return 0;
}
