/* Independent bouncing balls. The states are all heights, then all velocities. */
#include "cash_karp.h"

static inline void rates(int n, const double *restrict x, double *restrict k) {
    for (int i = 0; i < n / 2; i++) {
        k[i] = x[n / 2 + i];
        k[n / 2 + i] = -9.81;
    }
}

static double overshoot(int n, const double *x, const double *y, double tolerance) {
    double fraction = 1;
    for (int i = 0; i < n / 2; i++) fraction = landing(x[i], y[i], tolerance, fraction);
    return fraction;
}

static bool react(int n, double *x) {
    bool bounced = false;
    for (int i = 0; i < n / 2; i++)
        if (x[i] <= 0 && x[n / 2 + i] < 0) {
            x[n / 2 + i] *= -0.95;
            bounced = true;
        }
    return bounced;
}

static void sample(int n, double t, const double *x) {
    double sum = 0;
    for (int i = 0; i < n / 2; i++) sum += x[i];
    printf("%.17g %.17g\n", t, sum);
}

int main(int argc, char **argv) {
    const int balls = size_argument(argc, argv);
    const double scale = tightening(argc, argv);
    double *x = zeroed(16 * balls, sizeof *x);
    for (int i = 0; i < balls; i++) x[i] = scattered(i, 1, 4);
    integrate((problem){2 * balls, 15, 1, 1e-6 * scale, 0.05, 1e-7 * scale, rates, overshoot, react,
                        sample},
              x, x + 2 * (size_t)balls);
    free(x);
    return 0;
}
