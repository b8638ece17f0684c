/* Zeno points, chattering and endless microsteps, under every kind of solver. */
#include "tests/accurate/models.h"

#define FOR_EVERY_SOLVER(name)                                                                     \
    FOR_EACH_OF(name, "dopri5", "rk8pd", "bdf", "rk4", "ExplicitRK23Solver", "ExplicitRK45Solver")

/* A ball in a modal model, which rests once it lands slower than a threshold. */
#define MODAL_BALL(threshold)                                                                      \
    MODEL(14,                                                                                      \
          "<entity name='Ball' class='ModalModel'>"                                                \
          "<port name='h' direction='output'/><port name='u' direction='output'/>"                 \
          "<state name='air' initial='true'><director class='Continuous'/>" STATE(                 \
              "v", "0.0", "-9.8") ACTOR("x", "Integrator",                                         \
                                        "initialState='10.0'") LINK("v.state", "x.derivative, u")  \
              LINK("x.state", "h") "</state><state name='rest'/>"                                  \
                                   "<transition from='air' to='air' guard='h &lt;= 0 &amp;&amp; "  \
                                   "u &lt; -" threshold "' "                                       \
                                   "set='air.x.initialState = 0.0; air.v.initialState = -0.8*u'/>" \
                                   "<transition from='air' to='rest' guard='h &lt;= 0 &amp;&amp; " \
                                   "u &lt; 0 &amp;&amp; u >= -" threshold "'/>"                    \
                                   "</entity>")

static const epi_settings stopping = {.stop_at_zeno = true};

TEST(a_solver_that_cannot_go_on_fails_at_the_limit) {
    FOR_EACH_OF(solver, "ExplicitRK23Solver", "ExplicitRK45Solver", "qss3") {
        const outcome o = solve_with(MODEL(15, BALL("", "0.8")), solver, (epi_settings){0});
        CHECK_CONTAINS(o.error, "the events of 'Floor' accumulate at time 12.857");
        CHECK_CONTAINS(o.error, "only the solvers auto");
    }
}

TEST(a_file_that_ptolemy_saved_is_only_warned) {
    const outcome o = solve_with(by_ptolemy(MODEL(15, BALL("", "0.8"))), NULL, (epi_settings){0});
    CHECK_TEXT(o.error, "");
    CHECK_NEAR(zeno_limit(o), impact_time(0.8, 1000), 1e-3);
}

TEST(the_limits_of_dead_and_lively_balls_are_predicted) {
    FOR_EACH_SOLVER(solver) {
        CHECK_NEAR(zeno_limit(solve_with(MODEL(3, BALL("", "0.1")), solver, stopping)),
                   impact_time(0.1, 100), 1e-5);
        CHECK_NEAR(zeno_limit(solve_with(MODEL(300, BALL("", "0.99")), solver, stopping)),
                   impact_time(0.99, 10000), 1e-3);
    }
}

TEST(a_run_can_end_at_the_limit) {
    FOR_EVERY_SOLVER(solver) {
        const outcome o = solve_with(MODEL(15, BALL("", "0.8") SINK("X", "x.state")), solver,
                                     (epi_settings){.stop_at_zeno = true});
        const sample *x;
        const int count = samples_of(o, "X.input[0]", &x);
        CHECK_TEXT(o.error, "");
        CHECK_CONTAINS(o.warnings, "the run ends here");
        CHECK_NEAR(x[count - 1].time, impact_time(0.8, 1000), 1e-3);
    }
}

TEST(the_window_sets_how_early_the_report_comes) {
    const outcome o = solve_with(MODEL(15, BALL("", "0.8")), "dopri5",
                                 (epi_settings){.stop_at_zeno = true, .zeno_window = 0.5});
    const sample *hits;
    /* 11.43 s remain after the first impact, and 0.8 times as much after each next one. */
    CHECK_NEAR(samples_of(o, "Hits.input[0]", &hits), 16, 0);
}

TEST(a_ball_that_is_stopped_in_time_is_not_reported) {
    FOR_EVERY_SOLVER(solver) {
        solve(MODEL(12, BALL("", "0.8")), solver);
        solve(MODAL_BALL("0.5"), solver);
    }
}

TEST(transitions_that_accumulate_name_the_machine) {
    FOR_EACH_SOLVER(solver) {
        const outcome o =
            solve_with(MODAL_BALL("0.0"), solver, (epi_settings){.stop_at_zeno = true});
        CHECK_CONTAINS(o.warnings, "'Ball'");
        CHECK_NEAR(zeno_limit(o), impact_time(0.8, 1000), 1e-3);
    }
}

TEST(a_relay_without_hysteresis_chatters_unless_the_solver_can_slide) {
    const char *model = MODEL(
        2, ACTOR("x", "Integrator",
                 "") "<entity name='Relay' class='ModalModel'><port name='x' "
                     "direction='input'/><port name='u' direction='output'/>"
                     "<state name='up' initial='true'><director class='Continuous'/>" FORMULA("k",
                                                                                              "1.0")
                         LINK("k.output",
                              "u") "</state>"
                                   "<state name='down'><director class='Continuous'/>" FORMULA(
                                       "k", "-3.0")
                                       LINK("k.output",
                                            "u") "</state>"
                                                 "<transition from='up' to='down' guard='x > "
                                                 "0.5'/><transition from='down' to='up' guard='x "
                                                 "&lt; 0.5'/></entity>" LINK("x.state", "Relay.x")
                                                     LINK("Relay.u", "x.derivative")
                                                         SINK("X", "x.state"));
    const outcome o = solve_with(model, "qss2", (epi_settings){.max_chatter = 200});
    CHECK_CONTAINS(o.error, "the guards of 'Relay' have switched 200 times");
    CHECK_CONTAINS(o.error, "hysteresis");
    FOR_EACH_SOLVER(solver) CHECK_NEAR(final_value(solve(model, solver), "X.input[0]"), 0.5, 1e-8);
}

TEST(endless_microsteps_name_the_cycle) {
    const char *model = MODEL(
        2, ACTOR("Once", "SingleEvent", "time='1.0' value='1.0'") ACTOR("Sum", "AddSubtract", "")
               ACTOR("Gate", "Sampler", "") ACTOR("Delay", "MicrostepDelay", "")
                   LINK("Once.output", "Sum.plus, Gate.trigger")
                       LINK("Delay.output", "Sum.plus, Gate.trigger")
                           LINK("Sum.output", "Gate.input") LINK("Gate.output", "Delay.input"));
    FOR_EVERY_SOLVER(solver) {
        const outcome o = solve_with(model, solver, (epi_settings){.max_microsteps = 50});
        CHECK_CONTAINS(o.error, "50 microsteps");
        CHECK_CONTAINS(o.error, "Delay -> Gate -> Delay");
    }
}

TEST(a_sliding_mode_that_stalls_a_compatible_solver_is_reported) {
    const char *model =
        "<model name='M'><director class='Continuous' stopTime='2' errorTolerance='1e-9'/>" STATE(
            "x", "0.0", "x > 0.5 ? -1.0 : 1.0") USE("dx", "x") "</model>";
    FOR_EACH_OF(solver, "ExplicitRK23Solver", "ExplicitRK45Solver") {
        const outcome o = solve_with(model, solver, (epi_settings){0});
        CHECK_CONTAINS(o.error, "x: chattering: its derivative, from 'dx'");
        CU_ASSERT(o.counters.steps < 50000);
    }
}

TEST(four_bounces_are_enough_for_a_solver_that_misses_the_rest) {
    const outcome o = solve_with(MODEL(5, BALL("", "0.4")), "ExplicitRK23Solver", stopping);
    CHECK_NEAR(zeno_limit(o), impact_time(0.4, 100), 1e-3);
}

TEST(events_that_quicken_without_a_limit_are_not_reported) {
    FOR_EACH_OF(model, MODEL(10, GUARD("sin(time^3)")), MODEL(7, GUARD("sin(exp(time))")),
                MODEL(9, GUARD("sin(30*atan(time - 4))"))) {
        solve(model, "dopri5");
    }
}

TEST(a_limit_that_is_approached_at_a_crawl_is_still_predicted) {
    const outcome o = solve_with(MODEL(3, GUARD("sin(3 / (2 - time)^2)")), "dopri5",
                                 (epi_settings){.stop_at_zeno = true});
    CHECK_TEXT(o.error, "");
    CHECK_NEAR(zeno_limit(o), 2, 1e-3);
}

TEST(a_ball_with_few_visible_bounces_is_reported) {
    FOR_EACH_SOLVER(solver) {
        const outcome o = solve_with(MODEL(2, BALL("", "0.03")), solver, stopping);
        CHECK_NEAR(zeno_limit(o), impact_time(0.03, 100), 1e-5);
    }
}

TEST(three_bounces_are_enough_for_a_ball_dropped_from_rest) {
    FOR_EACH_SOLVER(solver) {
        const outcome o = solve_with(MODEL(2, BALL("", "0.002")), solver, stopping);
        CHECK_NEAR(zeno_limit(o), impact_time(0.002, 100), 1e-6);
    }
    const outcome o = solve_with(MODEL(5, BALL("", "0.3")), "ExplicitRK23Solver", stopping);
    CHECK_NEAR(zeno_limit(o), impact_time(0.3, 100), 1e-3);
}

TEST(steps_that_shrink_for_ever_end_the_run) {
    const char *model = MODEL(3, STATE("x", "1.0", "v") STATE("v", "0.0", "-x/(1 - time)^4")
                                     USE("dx", "v") USE("dv", "x"));
    FOR_EACH_OF(solver, "dopri5", "rk8pd", "bdf", "qss1", "ExplicitRK23Solver")
    CHECK_CONTAINS(solve_with(model, solver, (epi_settings){.max_chatter = 1000}).error,
                   "too short ever to reach the stop time");
}

TEST(short_steps_in_a_short_run_do_not) {
    const char *model = MODEL(1e-4, STATE("x", "1.0", "1e7*v") STATE("v", "0.0", "-1e7*x")
                                        USE("dx", "v") USE("dv", "x") SINK("X", "x.state"));
    CHECK_NEAR(
        final_value(solve_with(model, "dopri5", (epi_settings){.max_chatter = 100}), "X.input[0]"),
        cos(1000), 1e-5);
}

/* A hose that gives 0.75 goes to whichever is empty of two tanks that each lose 0.5. */
#define FILLING(name, share)                                                                       \
    "<state name='" name "'><director class='Continuous'/>" FORMULA("k", share)                    \
        LINK("k.output", "u") "</state>"
#define TANKS                                                                                      \
    MODEL(10,                                                                                      \
          STATE("a", "1.0", "0.75*u - 0.5") STATE(                                                 \
              "b", "0.6",                                                                          \
              "0.25 - 0.75*u") "<entity name='Hose' class='ModalModel'><port name='a' "            \
                               "direction='input'/>"                                               \
                               "<port name='b' direction='input'/><port name='u' "                 \
                               "direction='output'/>" FILLING("first", "1.0") FILLING(             \
                                   "second",                                                       \
                                   "0.0") "<transition from='first' to='second' guard='0 >= b'/>"  \
                                          "<transition from='second' to='first' guard='0 >= "      \
                                          "a'/></entity>" USE("Hose", "a") USE("Hose", "b")        \
                                              LINK("Hose.u", "da.u, db.u"))

TEST(a_limit_at_which_time_stands_still_is_reported) {
    FOR_EVERY_SOLVER(solver) {
        const outcome o =
            solve_with(TANKS, solver, (epi_settings){.stop_at_zeno = true, .max_microsteps = 100});
        CHECK_TEXT(o.error, "");
        CHECK_NEAR(zeno_limit(o), 1.6 / 0.25, 1e-3);
    }
}

/* The delays fall for a while as if towards 1.9, and then stay the same. */
TEST(times_on_a_grid_do_not_accumulate_by_chance) {
    const char *model =
        MODEL(4, "<entity name='F' class='FSMActor'><port name='o' direction='output'/>"
                 "<property name='delays' value='{0.1, 0.1, 0.1, 0.1, 0.7, 0.2, 0.2, 0.1}'/>"
                 "<property name='n' value='0'/><state name='a'/>"
                 "<transition from='a' to='a' guard='timeout(delays(min(n, 7)))' output='o = n' "
                 "set='n = n + 1'/>"
                 "</entity>" SINK("Y", "F.o"));
    CHECK_NEAR(final_value(solve(model, "auto"), "Y.input[0]"), 31, 0);
}

/* Each sawtooth is reset at the multiples of 1/k, so the count is the sum of floor(3 k). */
TEST(unrelated_clauses_do_not_accumulate_by_chance) {
    const char *model = MODEL(
        3, "<equations>x(i)' = sqrt(40.5 + 9*i) for i = 0..299\n initial n = 0\n"
           "when x(i) >= 1: x(i) := 0, n := n + 1 for i = 0..299</equations>" ACTOR(
               "S", "PeriodicSampler", "samplePeriod='3'") LINK("n", "S") SINK("Y", "S.output"));
    double count = 0;
    for (int i = 0; i < 300; i++) count += floor(3 * sqrt(40.5 + 9 * i));
    FOR_EACH_OF(solver, "auto", "qss2")
    CHECK_NEAR(final_value(solve(model, solver), "Y.input[0]"), count, 0);
}

TEST(a_limit_of_one_clause_is_found_among_others) {
    const char *model =
        MODEL(3, "<equations>x(i)' = sqrt(40.5 + i) for i = 0..29\n"
                 "when x(i) >= 1: x(i) := 0 for i = 0..29\n"
                 "y' = k\n initial k = 1\n when y >= 1: y := 0, k := 2*k</equations>");
    CHECK_NEAR(zeno_limit(solve_with(model, "auto", (epi_settings){.stop_at_zeno = true})), 2,
               1e-6);
}

/* The resets are at the whole values of k t + 1 - cos(t), and draw closer for a while. */
TEST(gaps_that_fall_and_then_rise_have_no_limit) {
    const char *model =
        MODEL(20, "<equations>x(i)' = 1.2 + i/100 + sin(time) for i = 0..99\n initial n = 0\n"
                  "when x(i) >= 1: x(i) := 0, n := n + 1 for i = 0..99</equations>" SINK("Y", "n"));
    double count = 0;
    for (int i = 0; i < 100; i++) count += floor(20 * (1.2 + i / 100.0) + 1 - cos(20));
    FOR_EACH_OF(solver, "auto", "qss3") {
        const outcome o = solve_with(model, solver, (epi_settings){.rtol = 1e-4, .atol = 1e-4});
        CHECK_TEXT(o.error, "");
        CHECK_NEAR(final_value(o, "Y.input[0]"), count, 0);
    }
}

TEST(irregular_crossings_have_no_limit) {
    const char *model = MODEL(
        40,
        "<equations>x(i)' = cos((3 + i/100)*time) + cos(7*time + i) + cos(11.3*time) - x(i) "
        "for i = 0..99\n initial n = 0\n when x(i) >= 0: n := n + 1 for i = 0..99</equations>" SINK(
            "Y", "n"));
    FOR_EACH_OF(solver, "auto", "qss3")
    CHECK_TEXT(solve_with(model, solver, (epi_settings){.rtol = 1e-4, .atol = 1e-4}).error, "");
}
