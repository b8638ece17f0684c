/* A buck converter at 20 kHz, whose diode blocks in each period. */
#include "dormand_prince.h"

enum { CURRENT, VOLTAGE, STATES };

static double supply;
static bool conducts;

static inline void rates(int n, double t, const double *restrict x, double *restrict k) {
    k[CURRENT] = conducts ? 1e4 * (supply - x[VOLTAGE]) : 0;
    k[VOLTAGE] = 1e4 * (x[CURRENT] - 0.05 * x[VOLTAGE]);
}

INLINE void drive(stepper *s, double level, double end) {
    supply = level;
    conducts |= supply > s->x[VOLTAGE];
    restart(s, rates);
    while (s->t < end) {
        step(s, rates, end);
        if (conducts ? s->y[CURRENT] >= 0 : s->y[VOLTAGE] >= supply) {
            accept(s);
            continue;
        }
        stop_at(s, conducts ? crossing(s, CURRENT, 0) : crossing(s, VOLTAGE, supply));
        s->x[CURRENT] = 0;
        conducts = !conducts;
        restart(s, rates);
    }
}

int main(int argc, char **argv) {
    double work[9 * STATES] = {0};
    stepper s = new_stepper(STATES, 1e-6 * tightening(argc, argv), work);
    for (int period = 0, periods = size_argument(argc, argv); period < periods; period++) {
        drive(&s, 12, (period + 0.4) / 20000);
        drive(&s, 0, (period + 1.0) / 20000);
    }
    printf("%.17g %.17g\n", s.t, s.x[VOLTAGE]);
    return 0;
}
