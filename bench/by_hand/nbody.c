/* A turning disc of softened bodies. Each pair is visited once. */
#include "dormand_prince.h"

static inline void rates(int n, double t, const double *restrict state, double *restrict k) {
    const size_t bodies = (size_t)n / 4;
    const double *x = state, *y = x + bodies, mass = 1.0 / (double)bodies;
    double *ax = k + 2 * bodies, *ay = ax + bodies;
    memcpy(k, state + 2 * bodies, 2 * bodies * sizeof *k);
    for (size_t i = 0; i < bodies; i++) {
        double sum_x = 0, sum_y = 0;
        for (size_t j = 0; j < i; j++) {
            const double dx = x[j] - x[i], dy = y[j] - y[i], r2 = dx * dx + dy * dy + 0.04;
            const double w = mass / (r2 * sqrt(r2));
            sum_x += w * dx;
            sum_y += w * dy;
            ax[j] -= w * dx;
            ay[j] -= w * dy;
        }
        ax[i] = sum_x;
        ay[i] = sum_y;
    }
}

int main(int argc, char **argv) {
    const int n = size_argument(argc, argv);
    stepper s = new_stepper(4 * n, 1e-9 * tightening(argc, argv), zeroed(36 * n, sizeof(double)));
    for (int i = 0; i < n; i++) {
        const double r = sqrt((i + 0.5) / n), angle = 2 * M_PI * spread(i);
        s.x[i] = s.x[3 * n + i] = r * cos(angle);
        s.x[n + i] = r * sin(angle);
        s.x[2 * n + i] = -s.x[n + i];
    }
    restart(&s, rates);
    run_until(&s, rates, 5);
    printf("%.17g %.17g\n", s.t, s.x[0]);
    free(s.x);
    return 0;
}
