/* A motor under a saturating PI controller that samples every 0.01 s. */
#include "dormand_prince.h"

enum { CURRENT, SPEED, ANGLE, STATES };

static double voltage;

static inline void rates(int n, double t, const double *restrict x, double *restrict k) {
    k[CURRENT] = 20 * (voltage - x[CURRENT] - 0.5 * x[SPEED]);
    k[SPEED] = 10 * (x[CURRENT] - 0.2 * x[SPEED]);
    k[ANGLE] = x[SPEED];
}

int main(int argc, char **argv) {
    double work[9 * STATES] = {0}, integral = 0, last_error = 0;
    stepper s = new_stepper(STATES, 1e-6 * tightening(argc, argv), work);
    for (int sample = 1, samples = size_argument(argc, argv); sample <= samples; sample++) {
        const double error = 1.5 * sin(s.t) - s.x[ANGLE];
        integral += (error + last_error) * 0.005;
        last_error = error;
        const double wanted = 3 * error + integral;
        voltage = wanted > 1 ? 1 : wanted < -1 ? -1 : wanted;
        restart(&s, rates);
        run_until(&s, rates, sample * 0.01);
    }
    printf("%.17g %.17g\n", s.t, s.x[ANGLE]);
    return 0;
}
