/* Newton's cradle on strings. The states are all angles, then all angular velocities. */
#include "cash_karp.h"

#define CONTACT 1e-4
#define LEAST_SPEED 0.01

static inline void rates(int n, const double *restrict x, double *restrict k) {
    for (int i = 0; i < n / 2; i++) {
        k[i] = x[n / 2 + i];
        k[n / 2 + i] = -9.81 * sin(x[i]);
    }
}

static double overshoot(int n, const double *x, const double *y, double tolerance) {
    const int last = n / 2 - 1;
    const double fraction = landing(x[1] - x[0], y[1] - y[0], tolerance, 1);
    return landing(x[last] - x[last - 1], y[last] - y[last - 1], tolerance, fraction);
}

/* Ptolemy II's steps land where the detectors see a gap of 0, but the model says that balls collide
 * at a gap of CONTACT. The reference, with tightened tolerances, solves the model as written. */
static double overshoot_as_written(int n, const double *x, const double *y, double tolerance) {
    const double *w = y + n / 2;
    double fraction = 1;
    for (int i = 0; i + 1 < n / 2; i++)
        if (w[i] - w[i + 1] > LEAST_SPEED)
            fraction =
                landing(x[i + 1] - x[i] - CONTACT, y[i + 1] - y[i] - CONTACT, tolerance, fraction);
    return fraction;
}

static bool react(int n, double *x) {
    double *w = x + n / 2;
    bool any = false;
    for (int i = 0; i + 1 < n / 2; i++) {
        if (!(x[i + 1] - x[i] < CONTACT && w[i] - w[i + 1] > LEAST_SPEED)) continue;
        const double faster = w[i];
        w[i] = w[i + 1];
        w[i + 1] = faster;
        any = true;
        i = i ? i - 2 : -1;
    }
    return any;
}

static void sample(int n, double t, const double *x) { printf("%.17g %.17g\n", t, x[0]); }

int main(int argc, char **argv) {
    const int balls = size_argument(argc, argv);
    const double scale = tightening(argc, argv);
    double *x = zeroed(16 * balls, sizeof *x);
    x[0] = -0.5;
    integrate((problem){2 * balls, 20, 2, 1e-8 * scale, 0.1, 1e-7 * scale, rates,
                        scale < 1 ? overshoot_as_written : overshoot, react, sample},
              x, x + 2 * (size_t)balls);
    free(x);
    return 0;
}
