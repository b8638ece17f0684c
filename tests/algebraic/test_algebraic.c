/* The algebraic loop director's three methods. */
#include "tests/support/simulate.h"

#include <math.h>

#define LOOP(director, formula, guess)                                                             \
    "<model name='m'><director class='SDF' iterations='2'/><entity name='R' class='Recorder'/>"    \
    "<entity name='L'><director class='AlgebraicLoop' " director "/>"                              \
    "<port name='y' direction='output'/><entity name='g' class='Expression' expression='" formula  \
    "'><port name='x' direction='input' " guess "/></entity>"                                      \
    "<connect from='g.output' to='g.x, y'/></entity><connect from='L.y' to='R.input'/></model>"

static double answer(const char *model) { return final_value(simulate(model, NULL), "R.input[0]"); }

TEST(each_method_finds_the_fixed_point_of_the_cosine) {
    const double dottie = 0.7390851332151607;
    CHECK_NEAR(answer(LOOP("method='SuccessiveSubstitution'", "cos(x)", "defaultValue='1.0'")),
               dottie, 1e-4);
    CHECK_NEAR(answer(LOOP("method='NewtonRaphson'", "cos(x)", "defaultValue='1.0'")), dottie,
               1e-9);
    CHECK_NEAR(answer(LOOP("", "cos(x)", "defaultValue='1.0'")), dottie, 1e-11);
}

TEST(homotopy_solves_what_newton_overshoots) {
    CHECK_NEAR(answer(LOOP("", "x - atan(x - 20.0)", "defaultValue='0.0'")), 20, 1e-9);
    CHECK_NEAR(answer(LOOP("", "1.0 + x/2.0", "defaultValue='0.0'")), 2, 1e-9);
    CHECK_NEAR(answer(LOOP("", "1.0e6 - 3.0*x", "defaultValue='0.0'")), 2.5e5, 1e-4);
}

TEST(newton_takes_an_unsymmetric_jacobian) {
    /* x = 1 + 3y and y = 2 - 5x, so x = 7/16. */
    CHECK_NEAR(
        answer("<model name='m'><director class='AlgebraicLoop' method='NewtonRaphson'/>"
               "<entity name='a' class='Expression' expression='1.0 + 3.0*y'>"
               "<port name='y' direction='input' defaultValue='0.0'/></entity>"
               "<entity name='b' class='Expression' expression='2.0 - 5.0*x'>"
               "<port name='x' direction='input' defaultValue='0.0'/></entity>"
               "<entity name='R' class='Recorder'/><entity name='end' class='Stop'/>"
               "<connect from='a.output' to='b.x, R.input'/><connect from='b.output' to='a.y'/>"
               "</model>"),
        7.0 / 16, 1e-8);
}

TEST(failure_names_the_unknowns_and_residuals) {
    const outcome o = simulate(
        LOOP("method='SuccessiveSubstitution' maxIterations='5'", "x + 1.0", "defaultValue='0.0'"),
        NULL);
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_RUN);
    CHECK_CONTAINS(o.error, "L.g.x = 5, with residual -1");
    CHECK_CONTAINS(
        simulate(LOOP("method='NewtonRaphson'", "x + 1.0", "defaultValue='0.0'"), NULL).error,
        "singular");
}

TEST(an_iteration_that_overflows_is_not_passed_in_silence) {
    const char *model = LOOP("method='SuccessiveSubstitution'", "x*x + 1.0", "defaultValue='0.0'");
    CHECK_CONTAINS(simulate(model, NULL).error, "it has diverged");
    CHECK_CONTAINS(simulate(by_ptolemy(model), NULL).error, "it has diverged");
    CHECK_CONTAINS(simulate(by_ptolemy(model), &(simulation){.model.as_ptolemy = true}).warnings,
                   "L.g.x: the algebraic loop has diverged");
}

TEST(a_whole_first_guess_will_do) {
    CHECK_NEAR(answer(LOOP("", "1 - x*x", "defaultValue='1'")), (sqrt(5) - 1) / 2, 1e-9);
}

TEST(bdf_keeps_its_history_through_the_noise_of_a_loop) {
    /* x' = -y where y^3 + y = x, so y falls from 1 to 1/2 in ln 2 + 9/8 seconds. */
    const outcome o = simulate(
        "<model name='m'><director class='Continuous' solver='bdf' stopTime='log(2) + 1.125'/>"
        "<entity name='x' class='Integrator' initialState='2.0'/>"
        "<entity name='L'><director class='AlgebraicLoop' method='NewtonRaphson' "
        "errorTolerance='1e-12'/>"
        "<port name='u' direction='input'/><port name='y' direction='output'/>"
        "<entity name='g' class='Expression' expression='u - y^3'>"
        "<port name='y' direction='input' defaultValue='0.0'/></entity>"
        "<connect from='u' to='g.u'/><connect from='g' to='g.y, y'/></entity>"
        "<entity name='n' class='Scale' factor='-1'/><entity name='R' class='Recorder'/>"
        "<connect from='x.state' to='L.u'/><connect from='L.y' to='n, R'/>"
        "<connect from='n' to='x.derivative'/></model>",
        NULL);
    CHECK_TEXT(o.error, "");
    CHECK_NEAR(final_value(o, "R.input[0]"), 0.5, 1e-7);
    CU_ASSERT(o.counters.steps < 300);
}

TEST(a_loop_needs_a_double_unknown) {
    CHECK_CONTAINS(simulate(LOOP("", "cos(x)", "type='double'"), NULL).error, "defaultValue");
    CHECK_CONTAINS(simulate(by_ptolemy(LOOP("", "x/2", "defaultValue='1'")), NULL).error,
                   "must be a double");
}
