/* CyPhySim's quantized-state integrators and smooth-token actors. */
#include "kernel/quantized/roots.h"
#include "tests/support/simulate.h"

#define DECAY(director)                                                                            \
    "<model name='m'><director class='QSS' stopTime='2' " director "/>"                            \
    "<entity name='x' class='QSSIntegrator' xInit='1.0' propagateInputDerivatives='false'/>"       \
    "<entity name='f' class='Expression' expression='-x'/><entity name='R' class='Recorder'/>"     \
    "<connect from='x.q' to='f.x, R.input'/><connect from='f.output' to='x.u'/></model>"

TEST(qss1_steps_by_the_quantum) {
    const sample *x;
    CU_ASSERT_FATAL(samples_of(simulate(DECAY("absoluteQuantum='0.25'"), NULL), "R.input[0]", &x) ==
                    5);
    double t = 0;
    for (int i = 0; i < 4; t += 1.0 / (4 - i++)) {
        CHECK_NEAR(x[i].time, t, 1e-9);
        CHECK_NEAR(x[i].value, 1 - 0.25 * i, 1e-9);
    }
    CHECK_NEAR(x[4].time, 2, 0);
}

TEST(the_higher_orders_follow_the_solution) {
    CHECK_NEAR(final_value(simulate(DECAY("QSSSolver='QSS2Fd'"), NULL), "R.input[0]"), exp(-2),
               1e-3);
    CHECK_NEAR(final_value(simulate(DECAY("QSSSolver='QSS3Pts'"), NULL), "R.input[0]"), exp(-2),
               1e-3);
}

TEST(a_crossing_is_predicted_from_the_derivatives) {
    const outcome o = simulate(
        "<model name='m'><director class='QSS' stopTime='5'/>"
        "<entity name='s' class='SingleEvent' value='smoothToken(4.0, {0.0, -2.0})'/>"
        "<entity name='z' class='SmoothZeroCrossingDetector'/><entity name='R' class='Recorder'/>"
        "<connect from='s.output' to='z.input'/><connect from='z.output' to='R.input'/></model>",
        NULL);
    CHECK_TEXT(trace_of(o, "R.input[0]"), "0.0@(2,1)");
}

TEST(a_smooth_signal_is_extrapolated_when_sampled) {
    const outcome o = simulate(
        "<model name='m'><director class='QSS' stopTime='2'/>"
        "<entity name='x' class='SingleEvent' value='1.0'/>"
        "<entity name='v' class='SingleEvent' value='3.0'/><entity name='s' class='SmoothSignal'/>"
        "<entity name='tick' class='DiscreteClock'/><entity name='a' class='Align'/>"
        "<entity name='d' class='SmoothToDouble'/><entity name='R' class='Recorder'/>"
        "<connect from='x.output, v.output' to='s.input'/><connect from='s.output' to='a.input'/>"
        "<connect from='tick.output' to='a.trigger'/><connect from='a.output' to='d.input'/>"
        "<connect from='d.output' to='R.input'/></model>",
        NULL);
    CHECK_TEXT(trace_of(o, "R.input[0]"), "1.0@(0,1) 4.0@(1,1) 7.0@(2,1)");
}

TEST(least_positive_roots) {
    /* (s + 1)(s - 2)(s - 5), (s - 3)(s² + 1), and two with no positive root. */
    CHECK_NEAR(epi_least_positive_root((const double[]){10, 3, -6, 1}, 1e-15, 1e-12), 2, 1e-11);
    CHECK_NEAR(epi_least_positive_root((const double[]){-3, 1, -3, 1}, 1e-15, 1e-12), 3, 1e-11);
    CHECK_NEAR(epi_least_positive_root((const double[]){1, 1, 1, 1}, 1e-15, 1e-12), INFINITY, 0);
    CHECK_NEAR(epi_least_positive_root((const double[]){1, 0, 1, 0}, 0, 0), INFINITY, 0);
}
