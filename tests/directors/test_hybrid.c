/* Modal models in continuous time, under the compatible and the accurate solvers. */
#include "tests/directors/machines.h"

#include <math.h>

#define CONTINUOUS(stop, contents)                                                                 \
    MODEL("'Continuous' solver='ExplicitRK23Solver' stopTime='" stop "'", contents)
#define SQUARE FEED("'Expression' expression='time*time'")
#define WHEN(guard)                                                                                \
    IN "<state name='a'/><state name='b'/><transition from='a' to='b' guard='" guard               \
       "' output='out = 1.0'/>"

static const simulation accurate[] = {
    {.model.solver = "dopri5", .run = {.rtol = 1e-10, .atol = 1e-10}},
    {.model.solver = "dopri5", .run = {.rtol = 1e-10, .atol = 1e-10, .no_tape = true}},
    {.model.solver = "dopri5", .run = {.rtol = 1e-10, .atol = 1e-10}, .clone_every = 1},
};

static double time_of_last(outcome o, int expected_count) {
    const sample *samples;
    const int count = samples_of(o, "D.input[0]", &samples);
    CHECK_TEXT(o.error, "");
    if (expected_count) CU_ASSERT_EQUAL(count, expected_count);
    return count ? samples[count - 1].time : NAN;
}

/* Ptolemy II repeats the output at each of the steps that close in on the threshold. */
TEST(steps_close_in_on_a_threshold) {
    const char *model = MODEL("'Continuous' ODESolver='ExplicitRK23Solver' stopTime='2'",
                              MODAL(WHEN("in > 2.0")) SQUARE);
    CHECK_NEAR(time_of_last(run_every_way(model), 1), 1.4142310087, 1e-12);
    CHECK_NEAR(
        time_of_last(simulate(by_ptolemy(model), &(simulation){.model.as_ptolemy = true}), 5),
        1.4142310087, 1e-12);
}

TEST(equality_finds_a_crossing_within_the_tolerance) {
    const double t =
        time_of_last(run_every_way(CONTINUOUS("2", MODAL(WHEN("in == 2.0")) SQUARE)), 0);
    CHECK_NEAR(t * t, 2, 1e-4);
}

TEST(a_bare_machine_locates_nothing) {
    CHECK_TEXT(shown(CONTINUOUS("2", BARE(WHEN("in > 1.0")) SQUARE)), "1.0@(1.1,0)");
}

TEST(a_test_of_presence_shields_a_comparison) {
    CHECK_TEXT(shown(CONTINUOUS("2", MODAL(WHEN("!(in_isPresent &amp;&amp; in > 0)"))
                                         FEED("'SingleEvent' time='1.5' value='1'"))),
               "1.0@(0,0)");
}

TEST(an_accurate_solver_takes_a_transition_once_at_the_crossing) {
    for (int i = 0; i < EPI_COUNT(accurate); i++) {
        CHECK_NEAR(time_of_last(
                       simulate(CONTINUOUS("2", MODAL(WHEN("in > 2.0")) SQUARE), &accurate[i]), 1),
                   sqrt(2), 1e-9);
        CHECK_NEAR(time_of_last(
                       simulate(CONTINUOUS("2", MODAL(WHEN("in == 2.0")) SQUARE), &accurate[i]), 1),
                   sqrt(2), 1e-9);
    }
}

#define FLOW(name, rate, initial)                                                                  \
    "<state name='" name "'><director class='Continuous'/>"                                        \
    "<entity name='f' class='Expression' expression='" rate                                        \
    "'/><entity name='x' class='Integrator' initialState='" initial "'/>"                          \
    "<connect from='f.output' to='x.derivative'/><connect from='x.state' to='f.x, out'/></state>"

/* Heating from 20 takes ln(10/8), cooling ln(12/8), and heating from 18 ln(12/8). */
#define THERMOSTAT(kind)                                                                           \
    CONTINUOUS("1.2", MODAL(FLOW("heat", "30 - x", "20")                                           \
                                FLOW("cool", "10 - x",                                             \
                                     "0") "<transition from='heat' to='cool' guard='out >= 22' "   \
                                          "set='cool.x.initialState = out'" kind "/>"              \
                                          "<transition from='cool' to='heat' guard='18 >= out' "   \
                                          "set='heat.x.initialState = out'" kind "/>"))

TEST(a_thermostat_follows_its_closed_form) {
    const double expected = 10 + 12 * exp(-(1.2 - log(1.25) - 2 * log(1.5)));
    CHECK_NEAR(final_value(run_every_way(THERMOSTAT("")), "D.input[0]"), expected, 2e-3);
    CHECK_NEAR(final_value(run_every_way(THERMOSTAT(" history='true'")), "D.input[0]"), expected,
               2e-3);
    for (int i = 0; i < EPI_COUNT(accurate); i++)
        CHECK_NEAR(final_value(simulate(THERMOSTAT(""), &accurate[i]), "D.input[0]"), expected,
                   1e-7);
}

/* The state runs for 1, pauses for 0.5, and runs for the last 0.5. */
#define PAUSED(running, kind)                                                                      \
    CONTINUOUS("2",                                                                                \
               MODAL(IN running                                                                    \
                     "<state name='pause'/><property name='first' value='true'/>"                  \
                     "<transition from='run' to='pause' guard='first &amp;&amp; in > 1' "          \
                     "set='first = false'" kind "/>"                                               \
                     "<transition from='pause' to='run' guard='timeout(0.5)' history='true'/>")    \
                   SQUARE)
#define CLOCKED(name) FLOW(name, "time - x", "0")

TEST(states_and_local_time_resume_where_they_were) {
    const double expected = 1.5 - 1 + exp(-1.5);
    CHECK_NEAR(final_value(run_every_way(PAUSED(CLOCKED("run"), "")), "D.input[0]"), expected,
               1e-3);
    for (int i = 0; i < EPI_COUNT(accurate); i++) {
        CHECK_NEAR(final_value(simulate(PAUSED(CLOCKED("run"), ""), &accurate[i]), "D.input[0]"),
                   expected, 1e-8);
        CHECK_NEAR(final_value(simulate(PAUSED(CLOCKED("run"), " preemptive='true'"), &accurate[i]),
                               "D.input[0]"),
                   expected, 1e-8);
        CHECK_NEAR(
            final_value(simulate(PAUSED("<state name='run'>" CLOCKED("inner") "</state>", ""),
                                 &accurate[i]),
                        "D.input[0]"),
            expected, 1e-8);
    }
}

TEST(a_refinement_that_cannot_be_lowered_runs_beside_one_that_can) {
    const outcome o = run_every_way(CONTINUOUS(
        "3",
        MODAL(FLOW("rise", "1.0", "0") "<state name='count'>" SOURCE(
            "'DE'",
            "'DiscreteClock' period='0.4' values='{7.0}'") "</state>"
                                                           "<transition from='rise' to='count' "
                                                           "guard='timeout(1)'/><transition "
                                                           "from='count' to='rise' "
                                                           "guard='timeout(1)'/>")));
    CHECK_CONTAINS(trace_of(o, "D.input[0]"), "7.0@(1.4,1) 7.0@(1.8,1) 0.0@(2,2)");
}

TEST(a_case_lets_its_refinement_control_the_step) {
    const char *model = CONTINUOUS(
        "1",
        SHOWN("Case", "<entity name='default'><director class='Continuous' errorTolerance='1e-8'/>"
                      "<entity name='f' class='Scale' factor='-5'/><entity name='x' "
                      "class='Integrator' initialState='1'/>"
                      "<connect from='f.output' to='x.derivative'/><connect from='x.state' "
                      "to='f.input, out'/></entity>"));
    CHECK_NEAR(final_value(run_every_way(model), "D.input[0]"), exp(-5), 1e-6);
}
