/* Leaky integrate-and-fire neurons, each of which inhibits three others. */
#include "dormand_prince.h"

static double *drive;

static inline void rates(int n, double t, const double *restrict x, double *restrict k) {
    for (int i = 0; i < n; i++) k[i] = drive[i] - x[i];
}

int main(int argc, char **argv) {
    const int n = size_argument(argc, argv);
    stepper s = new_stepper(n, 1e-8 * tightening(argc, argv), zeroed(10 * n, sizeof(double)));
    drive = s.x + 9 * (size_t)n;
    for (int i = 0; i < n; i++) {
        s.x[i] = spread(i * i);
        drive[i] = 1.5 + spread(i);
    }
    restart(&s, rates);
    while (s.t < 20) {
        step(&s, rates, lesser(20, s.t + 3.0 / n));
        int first = -1;
        double when = 1;
        for (int i = 0; i < n; i++) {
            const double u = s.y[i] >= 1 ? crossing(&s, i, 1) : 2;
            if (u > when) continue;
            first = i;
            when = u;
        }
        if (first < 0) {
            accept(&s);
            continue;
        }
        stop_at(&s, when);
        s.x[first] = 0;
        s.x[(first + 1) % n] -= 0.05;
        s.x[(first + 7) % n] -= 0.05;
        s.x[(first + 31) % n] -= 0.05;
        restart(&s, rates);
    }
    double sum = 0;
    for (int i = 0; i < n; i++) sum += s.x[i];
    printf("%.17g %.17g\n", s.t, sum);
    free(s.x);
    return 0;
}
