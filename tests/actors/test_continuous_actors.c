/* The actors and library classes of continuous time, against closed forms. */
#include "tests/directors/machines.h"

#include <math.h>

#define UNTIL(stop, contents)                                                                      \
    MODEL("'Continuous' solver='ExplicitRK23Solver' stopTime='" stop "'", contents)
#define FINE(stop, contents)                                                                       \
    MODEL("'Continuous' ODESolver='ExplicitRK45Solver' errorTolerance='1e-10' stopTime='" stop     \
          "'",                                                                                     \
          contents)
#define ACTOR(attributes) "<entity name='a' class=" attributes "/>"
#define DRIVEN(source, port)                                                                       \
    "<entity name='u' class=" source "/><connect from='u.output' to='a." port "'/>"
#define SHOW(port) "<connect from='a." port "' to='D.input'/>"
#define SAMPLE(period)                                                                             \
    "<entity name='p' class='PeriodicSampler' samplePeriod='" period "'/>"                         \
    "<connect from='a.output' to='p.input'/><connect from='p.output' to='D.input'/>"

static const simulation accurate = {.model.solver = "dopri5",
                                    .run = {.rtol = 1e-10, .atol = 1e-10}};

static double last(const char *model) { return final_value(run_every_way(model), "D.input[0]"); }

static void check_samples(outcome o, const double *expected, int count, double tolerance) {
    const sample *samples;
    const int found = samples_of(o, "D.input[0]", &samples);
    CHECK_TEXT(o.error, "");
    CU_ASSERT_EQUAL(found, count);
    for (int i = 0; i < count && i < found; i++)
        CHECK_NEAR(samples[i].value, expected[i], tolerance);
}

#define CLOCK ACTOR("'ContinuousClock' values='{1.0, 2.0}'")

TEST(a_sampler_takes_the_left_limit_unless_told_a_microstep) {
    CHECK_TEXT(shown(UNTIL("2", CLOCK SAMPLE("1"))), "0.0@(0,1) 1.0@(1,1) 2.0@(2,1)");
    CHECK_TEXT(shown(UNTIL("2", CLOCK SAMPLE("1' microstep='2"))), "1.0@(0,2) 2.0@(1,2) 1.0@(2,2)");
}

TEST(a_hold_refuses_a_continuous_input) {
    CHECK_CONTAINS(error_of(UNTIL("1", BY_PTOLEMY ACTOR("'ZeroOrderHold'")
                                           DRIVEN("'Const'", "input") SHOW("output"))),
                   "not purely discrete");
}

TEST(equal_offsets_take_successive_microsteps) {
    CHECK_TEXT(shown(UNTIL("2.6", ACTOR("'EventSource' offsets='{0.5, 0.5}' values='{1, 2}'")
                                      SHOW("output"))),
               "1@(0.5,1) 2@(0.5,2) 1@(2.5,1) 2@(2.5,2)");
    CHECK_CONTAINS(error_of(UNTIL("1", ACTOR("'EventSource' values='{1}'") SHOW("output"))),
                   "one length");
    CHECK_CONTAINS(error_of(UNTIL("3", ACTOR("'EventSource' offsets='{1.0, 0.5}'") SHOW("output"))),
                   "must rise");
}

TEST(a_waveform_joins_its_knots) {
    const double lines[] = {1, 0.5, 0, -0.5, -1, -0.5},
                 cubics[] = {1, 0.6875, 0, -0.6875, -1, -0.6875};
    check_samples(run_every_way(UNTIL("1.25", ACTOR("'Waveform'") SAMPLE("0.25"))), lines, 6,
                  1e-12);
    const char *hermite = UNTIL("1.25", ACTOR("'Waveform' interpolation='hermite'") SAMPLE("0.25"));
    check_samples(run_every_way(hermite), cubics, 6, 1e-12);
    check_samples(simulate(hermite, &accurate), cubics, 6, 1e-12);
}

/* The first two normal draws of java.util.Random with the seed 1. */
TEST(bandlimited_noise_joins_its_draws) {
    const double first = 1.561581040188955, second = -0.6081826070068602;
    check_samples(
        run_every_way(UNTIL("0.1", ACTOR("'BandlimitedNoise' privateSeed='1L'") SAMPLE("0.05"))),
        (double[]){first, (first + second) / 2, second}, 3, 1e-12);
    check_samples(run_every_way(UNTIL("0.1", ACTOR("'Noise' privateSeed='1L'") SHOW("output"))),
                  (double[]){first, second, second}, 3, 1e-12);
    check_samples(
        run_every_way(UNTIL("0.1", ACTOR("'Noise' privateSeed='1L' linearlyInterpolate='false'")
                                       SHOW("output"))),
        (double[]){first, first, second}, 3, 1e-12);
}

TEST(a_derivative_tells_slopes_from_jumps) {
    CHECK_NEAR(last(UNTIL("1", ACTOR("'Derivative'") DRIVEN("'Expression' expression='3*time'",
                                                            "input") SHOW("derivative"))),
               3, 1e-12);
    CHECK_TEXT(shown(UNTIL("1.5", ACTOR("'Derivative'") DRIVEN("'ContinuousClock'", "input")
                                      SHOW("impulse"))),
               "1.0@(0,1) -1.0@(1,1)");
}

#define MERGED(discard)                                                                            \
    UNTIL("1", ACTOR("'ContinuousMerge' discard='" discard "'")                                    \
                   DRIVEN("'SingleEvent' value='1'",                                               \
                          "input") "<entity name='v' class='SingleEvent' value='2'/><connect "     \
                                   "from='v.output' to='a.input'/>" SHOW("output"))

TEST(a_merge_prefers_the_lowest_channel) {
    CHECK_TEXT(shown(MERGED("true")), "1@(0,1)");
    CHECK_TEXT(shown(MERGED("false")), "1@(0,1) 2@(0,2)");
    CHECK_TEXT(shown(by_ptolemy(MERGED("false"))), "1@(0,1) 1@(0,2) 2@(0,3)");
}

#define DELAY(source, then)                                                                        \
    ACTOR("'ContinuousTimeDelay' delay='0.75' initialOutput='5.0'") DRIVEN(source, "input") then

TEST(a_delay_shifts_a_signal) {
    check_samples(run_every_way(UNTIL("2", DELAY("'CurrentTime'", SAMPLE("0.5")))),
                  (double[]){5, 5, 0.25, 0.75, 1.25}, 5, 1e-9);
    check_samples(
        simulate(UNTIL("2", DELAY("'Expression' expression='sin(9*time)'", SAMPLE("0.5"))),
                 &accurate),
        (double[]){5, 5, sin(2.25), sin(6.75), sin(11.25)}, 5, 1e-8);
}

TEST(an_accurate_delay_carries_a_jump_exactly) {
    const char *trace = trace_of(
        simulate(UNTIL("2", DELAY("'ContinuousClock'", SHOW("output"))), &accurate), "D.input[0]");
    CHECK_CONTAINS(trace, "5.0@(0.75,0) 1.0@(0.75,1)");
    CHECK_CONTAINS(trace, "1.0@(1.75,0) 0.0@(1.75,1)");
}

/* By the method of steps, x' = -x(t - 1) from a history of 1 has x(3) = -1/6. */
TEST(an_accurate_delay_solves_a_delay_equation) {
    const char *model = UNTIL(
        "3",
        ACTOR("'ContinuousTimeDelay' initialOutput='1.0'") "<entity name='k' class='Scale' "
                                                           "factor='-1'/><entity name='x' "
                                                           "class='Integrator' initialState='1.0'/>"
                                                           "<connect from='a.output' "
                                                           "to='k.input'/><connect from='k.output' "
                                                           "to='x.derivative'/>"
                                                           "<connect from='x.state' to='a.input, "
                                                           "D.input'/>");
    CHECK_NEAR(final_value(simulate(model, &accurate), "D.input[0]"), -1.0 / 6, 1e-7);
}

#define STEP_RESPONSE(actor)                                                                       \
    FINE("1", ACTOR(actor) DRIVEN("'Const' value='1.0'", "input") SHOW("output"))
#define TRANSFER(top, bottom)                                                                      \
    STEP_RESPONSE("'ContinuousTransferFunction' numerator='" top "' denominator='" bottom "'")

TEST(a_transfer_function_has_its_step_response) {
    CHECK_NEAR(last(TRANSFER("{2}", "{2, 0, 2}")), 1 - cos(1), 1e-8);
    CHECK_NEAR(last(TRANSFER("{1, 0}", "{1, 1}")), exp(-1), 1e-8);
    CHECK_NEAR(last(TRANSFER("{3}", "{2}")), 1.5, 0);
    CHECK_CONTAINS(error_of(TRANSFER("{1, 0}", "{1}")), "no higher degree");
    CHECK_NEAR(last(TRANSFER("{0, 0, 0, 1}", "{0, 2, 1}")), 1 - exp(-0.5), 1e-8);
    CHECK_CONTAINS(error_of(TRANSFER("{1}", "{0, 0}")), "must not be zero");
}

#define OSCILLATOR(c)                                                                              \
    STEP_RESPONSE("'LinearStateSpace' A='[0, 1; -1, 0]' B='[0; 1]' C='" c                          \
                  "' D='[2]' initialStates='[1, 1]'")

TEST(a_state_space_system_has_its_step_response) {
    CHECK_NEAR(last(OSCILLATOR("[1, 0]")), 1 + sin(1) + 2, 1e-8);
    CHECK_CONTAINS(error_of(OSCILLATOR("[1]")), "C must be 1 by 2");
}

#define SYSTEM(formulas)                                                                           \
    MODEL("'Continuous' solver='ExplicitRK23Solver' stopTime='1' maxStepSize='0.01' "              \
          "initStepSize='0.01'",                                                                   \
          SHOWN("DifferentialSystem", IN "<property name='stateVariableNames' value='{\"x\", "     \
                                         "\"y\"}'/><property name='x' value='1.0'/>"               \
                                         "<property name='out' value='x + y'/><property "          \
                                         "name='x_dot' value='-in * x'/>" formulas)                \
              FEED("'Const' value='2.0'"))

TEST(a_differential_system_reads_states_inputs_and_time) {
    CHECK_NEAR(last(SYSTEM("<property name='y_dot' value='t'/>")), exp(-2) + 0.5, 1e-6);
    CHECK_CONTAINS(error_of(SYSTEM("")), "add a parameter 'y_dot'");
}

TEST(a_sinewave_has_its_frequency_and_phase) {
    CHECK_NEAR(last(UNTIL("0.3", ACTOR("'ContinuousSinewave' magnitude='2' frequency='3' phase='1'")
                                     SHOW("output"))),
               2 * sin(2 * M_PI * 0.9 + 1), 1e-12);
}

TEST(pulses_have_their_duty_cycle) {
    CHECK_NEAR(
        last(UNTIL(
            "1",
            ACTOR("'PWM' frequency='10' dutyCycle='0.3'") "<entity name='x' class='Integrator'/>"
                                                          "<connect from='a.output' "
                                                          "to='x.derivative'/><connect "
                                                          "from='x.state' to='D.input'/>")),
        0.3, 1e-8);
}

/* At rest the current carries the load, and the back EMF takes the rest of the voltage. */
TEST(a_motor_settles_at_its_steady_speed) {
#define MOTOR(load)                                                                                \
    FINE("40", ACTOR("'DCMotor' I='1' kb='2' kT='1' R='3' L='1'")                                  \
                   DRIVEN("'Const' value='5.0'", "voltage") load SHOW("angularVelocity"))
    CHECK_NEAR(last(MOTOR("")), 2.5, 1e-8);
    CHECK_NEAR(last(MOTOR("<entity name='l' class='Const' value='1.0'/><connect from='l.output' "
                          "to='a.loadTorque'/>")),
               1, 1e-8);
}
