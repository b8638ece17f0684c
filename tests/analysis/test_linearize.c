/* Linearisation, against matrices that were worked out on paper. */
#include "tests/analysis/asking.h"

#include <stdlib.h>

static void linearize(const char *xml, const char *input, const char *output) {
    epicycle_analysis *a = ask(EPICYCLE_LINEARIZE, xml);
    if (input) CHECK_OK(epicycle_analysis_add_input(a, input, NAN));
    if (output) CHECK_OK(epicycle_analysis_add_output(a, output));
}

#define CHECK_SCALARS(a, b, c, d)                                                                  \
    do {                                                                                           \
        CHECK_ANSWER(EPICYCLE_OK, "");                                                             \
        const double wanted[] = {a, b, c, d};                                                      \
        for (int i = 0; i < 4; i++)                                                                \
            CHECK_NEAR(entry(EPICYCLE_MATRIX_A + i, 0, 0), wanted[i], 1e-14);                      \
    } while (0)

#define PENDULUM                                                                                   \
    MODEL(PARAMETER(u, 0.5)                                                                        \
              EQUATIONS("x' = v\nv' = u - sin(x) - 0.2*v\ny = x^2 + 3*u\ninitial x = 0.3"))

TEST(at_the_start_and_at_rest) {
    linearize(PENDULUM, "u", "y");
    CHECK_ANSWER(EPICYCLE_OK, "");
    const int x = index_of(EPICYCLE_STATES, "x"), v = index_of(EPICYCLE_STATES, "v");
    CHECK_NEAR(entry(EPICYCLE_MATRIX_A, x, v), 1, 0);
    CHECK_NEAR(entry(EPICYCLE_MATRIX_A, v, x), -cos(0.3), 0);
    CHECK_NEAR(entry(EPICYCLE_MATRIX_B, v, 0), 1, 0);
    CHECK_NEAR(entry(EPICYCLE_MATRIX_C, 0, x), 0.6, 0);
    CHECK_NEAR(entry(EPICYCLE_MATRIX_D, 0, 0), 3, 0);
    CHECK_NEAR(entry(EPICYCLE_POLES, 0, 0), -0.1, 1e-15);
    CHECK_NEAR(entry(EPICYCLE_POLES, 0, 1), sqrt(cos(0.3) - 0.01), 1e-15);
    linearize(PENDULUM, "u", "y");
    epicycle_analysis_set(asked.analysis, EPICYCLE_ANALYSIS_SETTLE, 1);
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(entry(EPICYCLE_MATRIX_A, v, x), -sqrt(0.75), 1e-15);
}

TEST(at_a_time_beyond_the_stop_time) {
    linearize("<model name='m'><director class='Continuous' stopTime='0.5'/>" EQUATIONS(
                  "x' = -x^2\ninitial x = 1") "</model>",
              NULL, NULL);
    epicycle_analysis_set(asked.analysis, EPICYCLE_ANALYSIS_TIME, 3);
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(entry(EPICYCLE_MATRIX_A, 0, 0), -0.5, 1e-6);
}

#define LAG_IN_BLOCKS(source)                                                                      \
    "<entity name='sum' class='AddSubtract'/><entity name='x' class='Integrator' "                 \
    "initialState='2'/>"                                                                           \
    "<entity name='k' class='Scale' factor='3'/><connect from='" source "' to='sum.plus'/>"        \
    "<connect from='sum' to='x.derivative'/><connect from='x.state' to='k'/><connect from='k' "    \
    "to='sum.minus'/>"

TEST(blocks_with_a_port_for_input) {
    const char *xml = MODEL("<port name='u' direction='input'/>" LAG_IN_BLOCKS("u"));
    linearize(xml, "u", "k.output");
    CHECK_SCALARS(-3, 1, 3, 0);
    CHECK_NEAR(named(EPICYCLE_STATES, "x"), 2, 0);
    CHECK_NEAR(named(EPICYCLE_OUTPUTS, "k.output"), 6, 0);
    linearize(xml, "u", "x");
    CHECK_SCALARS(-3, 1, 1, 0);
    linearize(xml, "k.factor", "sum.output");
    CHECK_SCALARS(-3, -2, -3, -2);
}

TEST(a_port_is_held_at_its_own_value_or_the_one_given) {
    const char *xml =
        MODEL("<port name='u' direction='input'/><port name='y' direction='output'/>" EQUATIONS(
            "x' = u^2 - x\ny = x\ninitial u = 4"));
    linearize(xml, "u", "y");
    CHECK_SCALARS(-1, 8, 1, 0);
    linearize(xml, NULL, "y");
    epicycle_analysis_add_input(asked.analysis, "u", 5);
    CHECK_SCALARS(-1, 10, 1, 0);
}

TEST(parameters_that_follow_an_input_follow_it) {
    linearize(
        MODEL(PARAMETER(u, 2) PARAMETER(
            w, u * u) "<entity name='c' class='Const' value='sin(w) + u'/>" LAG_IN_BLOCKS("c")),
        "u", "c.output");
    CHECK_SCALARS(-3, 4 * cos(4) + 1, 0, 4 * cos(4) + 1);
}

TEST(a_saved_file_and_a_transfer_function) {
    linearize(MODEL("<property name='_createdBy' "
                    "class='ptolemy.kernel.attributes.VersionAttribute' value='11.0'/>" PARAMETER(
                        u, 1.0) "<entity name='c' class='Const' value='u'/>"
                                "<entity name='G' class='ContinuousTransferFunction' "
                                "numerator='{1.0}' denominator='{1.0, 5.0, 6.0}'/>"
                                "<entity name='P' class='TimedPlotter' legend='y'/><connect "
                                "from='c' to='G'/><connect from='G' to='P'/>"),
              "u", "y");
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(entry(EPICYCLE_POLES, 0, 0), -2, 1e-14);
    CHECK_NEAR(entry(EPICYCLE_POLES, 1, 0), -3, 1e-14);
}

/* z^3 + z = x + u is 1 at x + u = 2, where it grows a quarter as fast. */
TEST(a_nonlinear_loop_is_differentiated_implicitly) {
    linearize(MODEL(PARAMETER(u, 0.5) EQUATIONS(
                  "x' = -8*z\nunknown z = 0\n0 = z^3 + z - x - u\ninitial x = 1.5")),
              "u", "z");
    CHECK_SCALARS(-2, -2, 0.25, 0.25);
}

TEST(random_linear_systems_come_back_as_they_are) {
    unsigned short seed[3] = {4, 5, 6};
    for (int round = 0; round < 10; round++) {
        double m[16];
        for (int i = 0; i < 16; i++) m[i] = erand48(seed) - 0.5;
#define MATRIX(name) "<property name='" name "' value='[%.17g, %.17g; %.17g, %.17g]'/>"
        char xml[1000];
        snprintf(xml, sizeof xml,
                 MODEL(MATRIX("A") MATRIX("B") MATRIX("C")
                           MATRIX("D") "<property name='u' value='{1.0, 2.0}'/>" EQUATIONS(
                               "x' = A*x + B*u\ny = C*x + D*u\ninitial x = {3, 4}")),
                 m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], m[9], m[10], m[11], m[12],
                 m[13], m[14], m[15]);
        linearize(xml, "u", "y");
        CHECK_ANSWER(EPICYCLE_OK, "");
        CU_ASSERT(index_of(EPICYCLE_INPUTS, "u(1)") == 1 &&
                  index_of(EPICYCLE_OUTPUTS, "y(1)") == 1);
        for (int i = 0; i < 16; i++)
            CHECK_NEAR(entry(EPICYCLE_MATRIX_A + i / 4, i / 2 % 2, i % 2), m[i], 0);
    }
}

#define SAMPLER(from)                                                                              \
    "<entity name='sensor' class='PeriodicSampler' samplePeriod='0.1'/><entity name='g' "          \
    "class='Scale' factor='-2'/>"                                                                  \
    "<entity name='hold' class='ZeroOrderHold' defaultValue='0.0'/><connect from='" from           \
    "' to='sensor'/>"                                                                              \
    "<connect from='sensor' to='g'/><connect from='g' to='hold'/>"

TEST(what_cannot_be_linearised_is_named) {
    const char *const cases[][2] = {
        {MODEL(SAMPLER("x.state") LAG_IN_BLOCKS("hold")),
         "sensor: this cannot be linearised: it is a sampled block"},
        {MODEL("<entity name='pipe' class='ContinuousTimeDelay' delay='1' "
               "initialOutput='0.0'/><connect from='x.state' to='pipe.input'/>" LAG_IN_BLOCKS(
                   "pipe")),
         "pipe: this cannot be linearised"},
        {MODEL("<entity name='p' class='PWM'/><connect from='x.state' "
               "to='p.dutyCycle'/>" LAG_IN_BLOCKS("p")),
         "p: this cannot be linearised"},
        {MODEL(EQUATIONS("x' = -delay(x, 1)")), "a delay"},
        {MODEL(EQUATIONS("x' = u\nevery 1: e := x; u := -e")), "u is sampled"},
        {MODEL(EQUATIONS("x' = -x\nevery 1: x := x/2")), "x is sampled"},
        {MODEL(EQUATIONS("x' = u") "<entity name='sensor' class='PeriodicSampler'/><connect "
                                   "from='x' to='sensor'/><connect from='sensor' to='u'/>"),
         "sensor: this cannot"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        linearize(cases[i][0], NULL, NULL);
        CHECK_ANSWER(EPICYCLE_UNSUPPORTED, cases[i][1]);
    }
}

TEST(events_that_carry_no_state_into_the_equations_are_no_obstacle) {
    linearize(MODEL("<entity name='t' class='CurrentTime'/>" SAMPLER("t") LAG_IN_BLOCKS("hold")),
              NULL, NULL);
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(entry(EPICYCLE_MATRIX_A, 0, 0), -3, 0);
    linearize(
        MODEL(PARAMETER(u, 1.0) EQUATIONS(
            "x' = r*u - k*x\nevery 1: r := r + 2, seen := x\ninitial k = 5\nwhen x > 9: k := x")),
        "u", "x");
    CHECK_SCALARS(-5, 2, 1, 0);
}

TEST(corners_idle_inputs_and_infinite_slopes_are_told) {
    linearize(MODEL(EQUATIONS("x' = -abs(x)")), NULL, NULL);
    CHECK_ANSWER(EPICYCLE_OK, "on a switch");
    linearize(MODEL(PARAMETER(u, 1.0) EQUATIONS("x' = -x\ninitial x = u")), "u", "x");
    CHECK_ANSWER(EPICYCLE_OK, "'u' reaches no derivative");
    linearize(MODEL(EQUATIONS("x' = -sqrt(x)")), NULL, NULL);
    CHECK_ANSWER(EPICYCLE_RUN_FAILED, "x' has no finite derivative with respect to x");
}
