/* Rooms that heat up to 22 and cool down to 18. */
#include "cash_karp.h"

/* By room: how fast it responds, the temperature it tends to, and +1 if heating or else -1. */
static double *gain, *target, *heading;

static inline void rates(int n, const double *restrict x, double *restrict k) {
    for (int i = 0; i < n; i++) k[i] = gain[i] * (target[i] - x[i]);
}

static inline double margin(int i, double temperature) {
    return 2 - heading[i] * (temperature - 20);
}

static double overshoot(int n, const double *x, const double *y, double tolerance) {
    double fraction = 1;
    for (int i = 0; i < n; i++)
        fraction = landing(margin(i, x[i]), margin(i, y[i]), tolerance, fraction);
    return fraction;
}

static bool react(int n, double *x) {
    bool switched = false;
    for (int i = 0; i < n; i++)
        if (margin(i, x[i]) <= 0) {
            heading[i] = -heading[i];
            target[i] = 20 + 10 * heading[i];
            switched = true;
        }
    return switched;
}

static void sample(int n, double t, const double *x) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += x[i];
    printf("%.17g %.17g\n", t, sum);
}

int main(int argc, char **argv) {
    const int rooms = size_argument(argc, argv);
    const double scale = tightening(argc, argv);
    double *x = zeroed(11 * rooms, sizeof *x);
    gain = x + 8 * (size_t)rooms;
    target = gain + rooms;
    heading = target + rooms;
    for (int i = 0; i < rooms; i++) {
        x[i] = 20;
        gain[i] = scattered(i, 0.1, 0.3);
        target[i] = 30;
        heading[i] = 1;
    }
    integrate(
        (problem){rooms, 100, 10, 1e-6 * scale, 1, 1e-7 * scale, rates, overshoot, react, sample},
        x, x + rooms);
    free(x);
    return 0;
}
