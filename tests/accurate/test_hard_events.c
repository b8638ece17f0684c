/* Events that simulators commonly get wrong, under each adaptive solver at default tolerances. */
#include "tests/accurate/models.h"

#define RAMP STATE("x", "0.0", "1.0")
#define X "X.input[0]"
#define TICK 1.01e-10

TEST(a_close_pair_of_crossings_is_two_events) {
    FOR_EACH_SOLVER(solver) {
        outcome o = solve(MODEL(10, RAMP GUARD("(x - 5.3)*(x - 5.31)") USE("g", "x")), solver);
        CHECK_TIMES(o, EVENTS, TICK, 5.3, 5.31);
        o = solve(MODEL(1000, RAMP GUARD("(x - 5.3)*(x - 5.30000001)") USE("g", "x")), solver);
        CHECK_TIMES(o, EVENTS, TICK, 5.3, 5.30000001);
        o = solve(MODEL(10, GUARD("exp(-1e8*(time - 5.3)^2) - 0.5")), solver);
        CHECK_TIMES(o, EVENTS, TICK, 5.3 - 1e-4 * sqrt(log(2)), 5.3 + 1e-4 * sqrt(log(2)));
    }
}

TEST(a_one_way_detector_sees_its_half_of_a_close_pair) {
    FOR_EACH_SOLVER(solver) {
        const outcome o = solve(MODEL(10, FORMULA("g", "(time - 5.3)*(time - 5.31)")
                                              DETECTOR("D", "g.output", "direction='rising'")
                                                  SINK("Events", "D.output")),
                                solver);
        CHECK_TIMES(o, EVENTS, TICK, 5.31);
    }
}

TEST(a_one_way_detector_sees_a_jump_back_across_its_level) {
    FOR_EACH_OF(solver, "dopri5", "rk8pd", "bdf", "qss2") {
        const outcome o =
            solve(MODEL(3, FORMULA("g", "time % 0.7")
                               DETECTOR("D", "g.output", "level='0.5' direction='falling'")
                                   SINK("Events", "D.output")),
                  solver);
        CHECK_TIMES(o, EVENTS, TICK, 0.7, 1.4, 2.1, 2.8);
    }
}

TEST(a_sawtooth_that_wraps_on_a_tick_loses_no_tooth) {
    double times[59];
    for (int i = 0; i < EPI_COUNT(times); i++) times[i] = 0.05 * (i + 1) - (i % 2 ? 0 : 0.02);
    FOR_EACH_OF(solver, "dopri5", "rk8pd", "bdf", "rk4", "qss2") {
        FOR_EACH_OF(model, MODEL(2.99, GUARD("time % 0.1 - 0.03")),
                    MODEL(2.99, GUARD("(3 - time) % 0.1 - 0.07")),
                    MODEL(2.99, GUARD("-time % 0.1 + 0.03")),
                    MODEL(2.99, GUARD("time - 0.1*floor(time/0.1) - 0.03")))
        check_times(solve(model, solver), EVENTS, times, EPI_COUNT(times), TICK, __FILE__,
                    __LINE__);
    }
}

TEST(a_smooth_spike_in_a_guard_is_two_events) {
    FOR_EACH_OF(solver, "dopri5", "rk8pd", "bdf", "qss2") {
        CHECK_TIMES(solve(MODEL(100, GUARD("1/(1 + 1e8*(time - 61.7)^2) - 0.5")), solver), EVENTS,
                    TICK, 61.6999, 61.7001);
        CHECK_TIMES(solve(MODEL(100, GUARD("tanh(1e5*(time - 42)) - tanh(1e5*(time - 42.01)) - 1")),
                          solver),
                    EVENTS, 2 * TICK, 42, 42.01);
    }
}

TEST(three_close_roots_are_told_apart) {
    FOR_EACH_OF(solver, "dopri5", "rk8pd", "bdf", "qss2")
    CHECK_TIMES(solve(MODEL(10, GUARD("(time - 3.3)*(time - 3.3001)*(time - 3.3002)")), solver),
                EVENTS, TICK, 3.3, 3.3001, 3.3002);
}

TEST(a_cubic_has_three_roots) {
    FOR_EACH_SOLVER(solver) {
        const outcome o = solve(
            "<model name='M'><director class='Continuous' startTime='-8' stopTime='4'/>" STATE(
                "y", "-120.0", "3*time^2 + 12*time - 4") GUARD("y") USE("g", "y") "</model>",
            solver);
        CHECK_TIMES(o, EVENTS, 1e-6, -6, -2, 2);
    }
}

TEST(a_pulse_in_an_expression_is_not_stepped_over) {
#define PULSE STATE("x", "0.0", "time > 20.0 &amp;&amp; time &lt; 20.1 ? 1e4 : 0.0")
    FOR_EACH_SOLVER(solver) {
        CHECK_NEAR(final_value(solve(MODEL(30, PULSE SINK("X", "x.state")), solver), X), 1000,
                   1e-5);
        const outcome nested =
            solve(MODEL(30, "<entity name='S'><director class='Continuous'/>" PULSE SINK(
                                "X", "x.state") "</entity>"),
                  solver);
        CHECK_NEAR(final_value(nested, "S." X), 1000, 1e-5);
    }
}

TEST(a_guard_that_rests_on_zero_is_one_event) {
    FOR_EACH_SOLVER(solver) {
        const outcome o = solve(MODEL(3, GUARD("min(time - 1, 0) + max(time - 2, 0)")), solver);
        CHECK_TIMES(o, EVENTS, TICK, 1);
    }
}

TEST(identical_balls_bounce_at_the_same_tag) {
    FOR_EACH_SOLVER(solver) {
        const outcome o = solve(MODEL(4, BALL("1", "0.8") BALL("2", "0.8")), solver);
        CHECK_TIMES(o, "Hits1.input[0]", 1e-6, impact_time(0.8, 1), impact_time(0.8, 2));
        CHECK_TEXT(trace_of(o, "Hits2.input[0]"), trace_of(o, "Hits1.input[0]"));
    }
}

TEST(crossings_a_few_ticks_apart_come_in_order) {
#define LATE(name, d) DETECTOR(name, "t.output", "level='1 + " d "'") SINK("E" name, name ".output")
    FOR_EACH_SOLVER(solver) {
        const outcome o = solve(
            MODEL(2, FORMULA("t", "time") LATE("c", "2e-7") LATE("a", "1e-8") LATE("b", "2e-8")),
            solver);
        CHECK_TIMES(o, "Ea.input[0]", TICK, 1 + 1e-8);
        CHECK_TIMES(o, "Eb.input[0]", TICK, 1 + 2e-8);
        CHECK_TIMES(o, "Ec.input[0]", TICK, 1 + 2e-7);
    }
}

TEST(starting_on_zero_is_no_event_but_returning_is) {
    FOR_EACH_SOLVER(solver) {
        const outcome o =
            solve(MODEL(300, STATE("x", "0.0", "1 - time") GUARD("x") USE("g", "x")), solver);
        CHECK_TIMES(o, EVENTS, 1e-6, 2);
    }
}

TEST(a_crossing_at_the_stop_time_is_seen) {
    FOR_EACH_SOLVER(solver) {
        CHECK_TIMES(solve(MODEL(100, GUARD("time - 100")), solver), EVENTS, 0, 100);
        CHECK_TIMES(solve(MODEL(100, RAMP GUARD("x - 100") USE("g", "x")), solver), EVENTS, 0, 100);
    }
}

#define CLOCK(name, settings)                                                                      \
    ACTOR(name, "ptolemy.actor.lib.DiscreteClock", settings) SINK("E" name, name ".output")

TEST(clocks_coincide_exactly) {
    FOR_EACH_SOLVER(solver) {
        const outcome o =
            solve(MODEL(10, RAMP CLOCK("a", "period='0.02'") CLOCK("b", "period='0.1'")), solver);
        const sample *fast, *slow;
        const bool counts = samples_of(o, "Ea.input[0]", &fast) == 501 &&
                            samples_of(o, "Eb.input[0]", &slow) == 101;
        CU_ASSERT(counts);
        for (ptrdiff_t i = 0; counts && i <= 100; i++)
            CHECK_NEAR(slow[i].time, fast[5 * i].time, 0);
    }
}

TEST(a_delayed_jump_stays_a_jump) {
    FOR_EACH_SOLVER(solver) {
        const outcome o =
            solve(MODEL(1, FORMULA("x", "time &lt; 0.5 ? 1.0 : time")
                               ACTOR("y", "ContinuousTimeDelay", "delay='0.1' initialOutput='1.0'")
                                   LINK("x.output", "y.input") SINK("X", "y.output")),
                  solver);
        const sample *y;
        const int count = samples_of(o, X, &y);
        int i = 0;
        while (i < count && y[i].value == 1) i++;
        CU_ASSERT_FATAL(i > 0 && i < count);
        CHECK_NEAR(y[i - 1].time, 0.6, TICK);
        CHECK_NEAR(y[i].time, 0.6, TICK);
        for (; i < count; i++) CHECK_NEAR(y[i].value, y[i].time - 0.1, 1e-8);
    }
}

TEST(a_timer_and_a_crossing_at_one_time_both_act) {
    FOR_EACH_SOLVER(solver) {
        const outcome o =
            solve(MODEL(2, RAMP ACTOR("Timer", "SingleEvent", "time='1.0' value='1.0'")
                               DETECTOR("D", "x.state", "level='1.0' value='10.0'")
                                   ACTOR("Sum", "AddSubtract", "") LINK("Timer.output", "Sum.plus")
                                       LINK("D.output", "Sum.plus") ACTOR("n", "Integrator", "")
                                           LINK("Sum.output", "n.impulse") SINK("X", "n.state")),
                  solver);
        CHECK_NEAR(final_value(o, X), 11, 0);
    }
}

TEST(watching_a_ball_does_not_change_its_impacts) {
    FOR_EACH_SOLVER(solver) {
        const char *ball = MODEL(12, BALL("", "0.8")), *hits = "Hits.input[0]";
        const char *plain = trace_of(solve(ball, solver), hits);
        const char *idle = MODEL(12, BALL("", "0.8") DETECTOR("Idle", "x.state", "level='10.001'"));
        const simulation probed = {{.solver = solver, .probes = (const char *[]){"x.state", NULL}},
                                   {.interval = 0.01}};
        CHECK_TEXT(trace_of(solve(idle, solver), hits), plain);
        CHECK_TEXT(trace_of(simulate(ball, &probed), hits), plain);
    }
}

TEST(continuous_zeno_is_reported_and_never_hangs) {
    FOR_EACH_SOLVER(solver) {
        const char *model = MODEL(2, GUARD("sin(2*pi*time/(1 - time))"));
        outcome o = solve_with(model, solver, (epi_settings){.stop_at_zeno = true});
        CHECK_CONTAINS(o.warnings, "the events of 'D' accumulate");
        CHECK_NEAR(zeno_limit(o), 1, 1e-5);
        CHECK_TEXT(o.error, "");
        o = solve_with(model, solver, (epi_settings){0});
        CHECK_NEAR(zeno_limit(o), 1, 1e-5);
        CHECK_CONTAINS(o.error, "neither sliding nor lasting contact");
    }
}

TEST(every_crossing_of_a_fast_guard_is_found) {
    FOR_EACH_SOLVER(solver) {
        const outcome o =
            solve(MODEL(1, RAMP GUARD("sin(2000*pi*x) - 0.9999") USE("g", "x")), solver);
        const sample *events;
        CHECK_NEAR(samples_of(o, EVENTS, &events), 2000, 0);
    }
}

TEST(a_guard_that_only_comes_near_is_no_event) {
    FOR_EACH_SOLVER(solver) {
        const outcome o =
            solve(MODEL(10, RAMP GUARD("sin(500*x)*cos(500*x) - 0.500001") USE("g", "x")), solver);
        CHECK_TEXT(trace_of(o, EVENTS), "");
    }
}

TEST(guards_off_the_tape_are_sampled_closely) {
    FOR_EACH_SOLVER(solver) {
        outcome o =
            solve(MODEL(10, RAMP GUARD("sum({x*x, -10.61*x, 5.3*5.31})") USE("g", "x")), solver);
        CHECK_TIMES(o, EVENTS, 1e-9, 5.3, 5.31);
        o = solve(MODEL(1, GUARD("sum({sin(200*pi*time), -0.9})")), solver);
        const sample *events;
        CHECK_NEAR(samples_of(o, EVENTS, &events), 200, 0);
    }
}

TEST(kinks_and_steps_in_the_dynamics_cost_no_accuracy) {
#define INTEGRAL(stop, rate)                                                                       \
    final_value(solve(MODEL(stop, STATE("x", "0.0", rate) SINK("X", "x.state")), solver), X)
    FOR_EACH_SOLVER(solver) {
        CHECK_NEAR(INTEGRAL(4, "abs(sin(pi*time))"), 8 / M_PI, 1e-6);
        CHECK_NEAR(INTEGRAL(10, "floor(time)"), 45, 1e-6);
        CHECK_NEAR(INTEGRAL(10, "time % 0.5"), 2.5, 1e-6);
        CHECK_NEAR(INTEGRAL(10, "1e6*max(0, 1e-3 - abs(time - 7))"), 1, 1e-6);
        CHECK_NEAR(INTEGRAL(1, "sgn(sin(20*pi*time) - 0.5)"), -1.0 / 3, 1e-6);
    }
}

TEST(a_wave_whose_periods_fill_a_step_is_not_taken_for_flat) {
    FOR_EACH_SOLVER(solver) {
        CHECK_NEAR(INTEGRAL(2, "1 - cos(100*pi*time)"), 2, 1e-6);
        CHECK_NEAR(INTEGRAL(10, "time >= 5 ? sin(2*pi*time)^2 : 0.0"), 2.5, 1e-6);
    }
}

TEST(a_steep_tanh_does_not_overflow) {
    FOR_EACH_SOLVER(solver) CHECK_NEAR(INTEGRAL(3, "tanh(1e4*(time - 1.25))"), 0.5, 1e-6);
}

TEST(a_tank_drains_to_the_edge_of_a_square_root) {
    FOR_EACH_SOLVER(solver) {
        const outcome o = solve(
            MODEL(3, STATE("x", "1.0", "-sqrt(max(x, 0))") USE("dx", "x") SINK("X", "x.state")),
            solver);
        CHECK_NEAR(final_value(o, X), 0, 1e-6);
    }
}

TEST(rounding_does_not_move_a_crossing_past_the_stop_time) {
    FOR_EACH_SOLVER(solver) {
        CHECK_TIMES(solve(MODEL(10, STATE("x", "0.0", "cos(0*time)/3")
                                        GUARD("3*x - 10.00000000000001") USE("g", "x")),
                          solver),
                    EVENTS, 0, 10);
    }
}

TEST(rounding_does_not_part_crossings_that_coincide) {
#define ARRIVAL(x, from, speed)                                                                    \
    STATE(x, from, speed) DETECTOR("D" x, x ".state", "") SINK("E" x, "D" x ".output")
    FOR_EACH_SOLVER(solver) {
        const outcome o =
            solve(MODEL(2, ARRIVAL("a", "-0.07", "0.1") ARRIVAL("b", "2.1", "-3.0")
                               ARRIVAL("c", "-4.9", "7.0") ARRIVAL("d", "0.91", "-1.3")
                                   ARRIVAL("f", "-0.7", "1.0")),
                  solver);
        FOR_EACH_OF(other, "Eb.input[0]", "Ec.input[0]", "Ed.input[0]", "Ef.input[0]")
        CHECK_TEXT(trace_of(o, other), trace_of(o, "Ea.input[0]"));
        CHECK_TIMES(o, "Ea.input[0]", TICK, 0.7);
    }
}

/* y gains the length of a pulse that lasts from x = 5 to x = 5.001. */
#define WINDOW(x) x " > 5 &amp;&amp; 5.001 > " x
#define GAINS(rate, rest)                                                                          \
    MODEL(10, STATE("x", "0.0", "1.0") STATE("y", "0.0", rate) SINK("Y", "y.state") rest)
#define BUS(text) FORMULA("bus", text) USE("bus", "x")

TEST(a_pulse_is_found_in_a_record_and_beside_what_the_tape_lacks) {
    FOR_EACH_OF(
        model, GAINS("{a = " WINDOW("x") "}.a ? 1 : 0", USE("dy", "x")),
        GAINS("r.a ? 1 : 0", BUS("{a = " WINDOW("x") ", b = 2}") LINK("bus.output", "dy.r")),
        GAINS(WINDOW("(r + r).q.p(1)") " ? 1 : 0",
              BUS("x > 1 ? [q = {p = {0, x/2}}, n = 1] : [q = {p = {x, x}}, n = 2]")
                  LINK("bus.output", "dy.r")),
        GAINS(WINDOW("u") " ? 1 : 0",
              ACTOR("A", "RecordAssembler", "") ACTOR("U", "RecordUpdater", "")
                  ACTOR("D", "RecordDisassembler", "") LINK("x.state", "A.p, U.q")
                      LINK("A.output", "U.input") LINK("U.output", "D.input") LINK("D.p", "dy.u")),
        GAINS("x > r.from &amp;&amp; r.to > x ? 1 : 0",
              ACTOR("C", "DiscreteClock",
                    "period='20' offsets='{0, 3}' values='{{from = 1.0, to = 1.0}, "
                    "{from = 5.0, to = 5.001}}'")
                  ACTOR("H", "ZeroOrderHold", "defaultValue='{from = 0.0, to = 0.0}'")
                      LINK("C.output", "H.input") LINK("H.output", "dy.r") USE("dy", "x")),
        GAINS("{a = " WINDOW("x") ", name = \"on\"}.a ? 1 : 0", USE("dy", "x")),
        GAINS("(" WINDOW("x") " ? \"on\" : \"off\") == \"on\" ? 1 : 0", USE("dy", "x")),
        GAINS("(function(p) p ? 1.0 : 0.0)(" WINDOW("x") ")", USE("dy", "x"))) {
        FOR_EACH_OF(solver, "auto", "rk8pd", "bdf")
        CHECK_NEAR(final_value(solve(model, solver), "Y.input[0]"), 0.001, 1e-7);
    }
}

#define PARAMETER(name, value) "<property name='" name "' value='" value "'/>"
#define CALLS(function, rest) GAINS("f(x)", PARAMETER("f", function) USE("dy", "x") rest)

TEST(a_pulse_is_found_inside_a_function) {
    FOR_EACH_OF(
        model, CALLS("function(t) " WINDOW("t") " ? 1.0 : 0.0", ""),
        CALLS("function(t: double) " WINDOW("t") " ? t/t : 0", ""),
        CALLS("function(t) g(t - 1)", PARAMETER("g", "function(t) " WINDOW("t + 1") " ? 1 : 0")),
        CALLS("function(t) {0.0, 1.0}(" WINDOW("t") " ? 1 : 0)", ""),
        CALLS("function(t) " WINDOW("t - k") " ? 1 : 0",
              PARAMETER("k", "-100.0") ACTOR("Once", "SingleEvent", "time='1' value='2.0'") ACTOR(
                  "Set", "SetVariable", "variableName='k'") LINK("Once.output", "Set.input"))) {
        FOR_EACH_OF(solver, "auto", "rk8pd", "bdf")
        CHECK_NEAR(final_value(solve(model, solver), "Y.input[0]"), 0.001, 1e-7);
    }
}
