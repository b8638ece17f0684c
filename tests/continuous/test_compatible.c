/* The Continuous director under Ptolemy II's solvers, against closed forms. */
#include "tests/support/simulate.h"

#define DECAY(director)                                                                            \
    "<model name='m'><director class='Continuous' solver='ExplicitRK23Solver' "                    \
    "stopTime='1' " director "/>"                                                                  \
    "<entity name='x' class='Integrator' initialState='1.0'/>"                                     \
    "<entity name='f' class='Scale' factor='-1.0'/><entity name='P' class='TimedPlotter'/>"        \
    "<connect from='x.state' to='f.input, P.input'/><connect from='f.output' to='x.derivative'/>"  \
    "</model>"

TEST(the_first_rk23_step_is_the_cubic_taylor_polynomial) {
    const sample *x;
    CU_ASSERT_FATAL(samples_of(simulate(DECAY(""), NULL), "P.input[0]", &x) > 2);
    CHECK_NEAR(x[1].time, 0.1, 0);
    CHECK_NEAR(x[1].value, 1 - 0.1 + 0.01 / 2 - 0.001 / 6, 2e-16);
    /* 0.5 and 0.25 are rejected. */
    CHECK_NEAR(x[2].time, 0.225, 1e-15);
}

TEST(rk45_meets_its_tolerance_and_ends_on_two_microsteps) {
    const outcome o =
        simulate(DECAY("ODESolver='ExplicitRK45Solver' errorTolerance='1e-10'"), NULL);
    const sample *x;
    const int count = samples_of(o, "P.input[0]", &x);
    CU_ASSERT_FATAL(count > 2);
    CHECK_NEAR(x[count - 1].value, exp(-1), 1e-9);
    CU_ASSERT(x[count - 2].time == 1 && x[count - 2].microstep == 0);
    CU_ASSERT(x[count - 1].time == 1 && x[count - 1].microstep == 1);
    CU_ASSERT(o.counters.tape_evaluations > 5 * o.counters.steps);
}

TEST(an_unknown_solver_is_refused_with_the_near_name) {
    const outcome o = simulate(DECAY("ODESolver='ExplicitRK54Solver'"), NULL);
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_MODEL);
    CHECK_CONTAINS(o.error, "did you mean 'ExplicitRK45Solver'");
}

#define BALL(kick)                                                                                 \
    "<model name='m'><director class='Continuous' solver='ExplicitRK23Solver' stopTime='1.2'/>\n"  \
    "<entity name='g' class='Const' value='-2.0'/><entity name='v' class='Integrator'/>\n"         \
    "<entity name='x' class='Integrator' initialState='1.0'/>\n"                                   \
    "<entity name='floor' class='LevelCrossingDetector' direction='falling'/>\n"                   \
    "<entity name='speed' class='Sampler'/><entity name='kick' class='Scale' factor='-1.5'/>\n"    \
    "<entity name='P' class='TimedPlotter'/><connect from='g.output' to='v.derivative'/>\n"        \
    "<connect from='v.state' to='x.derivative, speed.input, P.input'/>\n"                          \
    "<connect from='x.state' to='floor.trigger'/><connect from='floor.output' "                    \
    "to='speed.trigger'/><connect from='speed.output' to='kick.input'/>" kick "</model>"

TEST(an_impulse_acts_in_the_microstep_in_which_it_arrives) {
    const outcome o = simulate(BALL("<entity name='late' class='MicrostepDelay'/>"
                                    "<connect from='kick.output' to='late.input'/>"
                                    "<connect from='late.output' to='v.impulse'/>"),
                               NULL);
    const sample *v;
    const int count = samples_of(o, "P.input[0]", &v);
    int i = 0;
    while (i < count && v[i].microstep != 2) i++;
    CU_ASSERT_FATAL(i >= 2 && i < count);
    CHECK_NEAR(v[i].time, 1, 1e-4);
    CU_ASSERT(v[i - 2].time == v[i].time && v[i - 2].value == v[i - 1].value);
    CHECK_NEAR(v[i].value, -0.5 * v[i - 1].value, 1e-15);
}

TEST(a_loop_through_an_impulse_is_spelt_out) {
    const outcome o = simulate(BALL("<connect from='kick.output' to='v.impulse'/>"), NULL);
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_MODEL);
    CHECK_CONTAINS(o.error, "MicrostepDelay");
    CHECK_CONTAINS(o.error, "test.xml:2: v.state -> speed.input");
    CHECK_CONTAINS(o.error, "test.xml:5: speed.output -> kick.input");
    CHECK_CONTAINS(o.error, "test.xml:5: kick.output -> v.impulse");
}

TEST(a_loop_of_arithmetic_is_told_how_to_be_solved) {
    const outcome o = simulate(
        "<model name='m'><director class='Continuous' solver='ExplicitRK23Solver' stopTime='1'/>"
        "<entity name='f' class='Expression' expression='cos(x)'>"
        "<port name='x' direction='input' type='double'/></entity>"
        "<connect from='f.output' to='f.x'/></model>",
        NULL);
    CHECK_CONTAINS(o.error, "AlgebraicLoop director");
}

TEST(a_continuous_impulse_is_refused) {
    const outcome o =
        simulate("<model name='m'><director class='Continuous' solver='ExplicitRK23Solver' "
                 "stopTime='1'/>" BY_PTOLEMY
                 "<entity name='c' class='Const'/><entity name='x' class='Integrator'/>"
                 "<connect from='c.output' to='x.impulse'/></model>",
                 NULL);
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_RUN);
    CHECK_CONTAINS(o.error, "not purely discrete");
}

TEST(a_derivative_that_turns_nan_names_its_integrator) {
    const outcome o = simulate(
        "<model name='m'><director class='Continuous' solver='ExplicitRK23Solver' stopTime='2'/>"
        "<entity name='f' class='Expression' expression='time > 0.5 ? sqrt(0.5-time) : 0.0'/>"
        "<entity name='x' class='Integrator'/><connect from='f.output' to='x.derivative'/></model>",
        NULL);
    CHECK_CONTAINS(o.error, "x: its derivative is NaN");
}

TEST(under_de_an_input_follows_a_sample_at_microstep_zero) {
    const outcome o =
        simulate("<model name='m'><director class='DE' stopTime='0.3'/>"
                 "<entity name='e' class='SingleEvent' time='0.15' value='1.0'/>"
                 "<entity name='C'><director class='Continuous'/><port name='u' direction='input'/>"
                 "<entity name='hold' class='ZeroOrderHold' defaultValue='0.0'/>"
                 "<entity name='x' class='Integrator'/><entity name='P' class='TimedPlotter'/>"
                 "<connect from='u' to='hold.input'/><connect from='hold.output' to='x.derivative, "
                 "P.input'/>"
                 "<connect from='x.state' to='P.input'/></entity><connect from='e.output' "
                 "to='C.u'/></model>",
                 NULL);
    CHECK_CONTAINS(trace_of(o, "C.P.input[0]"), "0.0@(0.15,0) 1.0@(0.15,1)");
    CHECK_NEAR(final_value(o, "C.P.input[1]"), 0.15, 1e-12);
}

TEST(a_nested_director_limits_the_steps_even_while_it_is_disabled) {
    const outcome o = simulate(
        "<model name='m'><director class='Continuous' solver='ExplicitRK23Solver' stopTime='0.4'/>"
        "<entity name='off' class='Const' value='false'/><entity name='P' class='Recorder'/>"
        "<entity name='C' class='EnabledComposite'><property name='D' "
        "class='ptolemy.domains.continuous.kernel.ContinuousDirector'/></entity>"
        "<connect from='off.output' to='C.enable, P.input'/></model>",
        NULL);
    CHECK_CONTAINS(trace_of(o, "P.input[0]"), "false@(0.2,0) false@(0.3,0)");
}
