/* Blocks that delay a signal or carry arrays are on the tape, so no event on them is missed. */
#include "tests/equations/written.h"

#define SPIKE "exp(-(2000*(time - 1.2345))^2)"
#define DETECT(from)                                                                               \
    "<entity name='L' class='LevelCrossingDetector' level='0.5' direction='rising'/><entity "      \
    "name='D' class='Display'/>"                                                                   \
    "<connect from='" from "' to='L'/><connect from='L' to='D'/>"

static void check_spike(const char *model, double at) {
    const sample *events;
    const outcome o = simulate(model, NULL);
    CHECK_TEXT(o.error, "");
    CU_ASSERT_FATAL(samples_of(o, "D.input[0]", &events) == 1);
    CHECK_NEAR(events->time, at - sqrt(log(2)) / 2000, 1e-7);
}

TEST(a_guard_on_a_delay_is_not_missed) {
    check_spike(AMONG("9", "<entity name='S' class='Expression' expression='" SPIKE
                           "'/><entity name='T' class='ContinuousTimeDelay' delay='3' "
                           "initialOutput='0.0'/><connect from='S' to='T'/>" DETECT("T")),
                4.2345);
}

TEST(a_guard_on_an_array_is_not_missed) {
    check_spike(AMONG("9", "<entity name='S' class='Expression' expression='{time, " SPIKE
                           "}'/><entity name='K' class='Scale' factor='2'/>"
                           "<entity name='E' class='Expression' expression='u(1)/2'/><connect "
                           "from='S' to='K'/><connect from='K' to='E.u'/>" DETECT("E")),
                1.2345);
}

#define FEEDBACK(stop, delay)                                                                      \
    AMONG(stop, "<entity name='x' class='Integrator' initialState='1.0'/><entity name='k' "        \
                "class='Scale' factor='-1'/>"                                                      \
                "<entity name='T' class='ContinuousTimeDelay' initialOutput='1.0' delay='" delay   \
                "'/><entity name='D' class='Display'/>"                                            \
                "<connect from='x' to='T, D'/><connect from='T' to='k'/><connect from='k' "        \
                "to='x.derivative'/>")

/* Just beyond its switch the root is undefined. Each arch has the area B(3/4, 1/2). */
TEST(a_delayed_root_is_recorded_across_its_switch) {
    const char *model =
        AMONG("17", "<equations>x' = delay(sqrt(max(sin(time), 0)), 1)</equations>");
    CHECK_NEAR(final_value(solved(model, NULL), "x"), 3 * sqrt(M_PI) * tgamma(0.75) / tgamma(1.25),
               1e-6);
}

TEST(a_delay_of_zero_passes_its_input_on) {
    CHECK_NEAR(final_value(solved(FEEDBACK("1", "0"), NULL), "D.input[0]"), exp(-1), 1e-7);
}

TEST(an_expression_actor_can_call_delay) {
    CHECK_STEPPED(
        AMONG("3", "<entity name='x' class='Integrator' initialState='1.0'/><entity name='f' "
                   "class='Expression' "
                   "expression='-delay(x, tau)'>" PARAMETER(
                       "tau",
                       "1") "</entity><entity name='D' class='Display'/>"
                            "<connect from='x' to='f.x, D'/><connect from='f' to='x.derivative'/>"),
        "D.input[0]", -1.0 / 6, 1e-7);
}

TEST(a_short_delay_does_not_bound_the_step) {
    const outcome o = solved(FEEDBACK("1", "1e-7"), NULL);
    CHECK_NEAR(final_value(o, "D.input[0]"), exp(-1), 1e-6);
    CU_ASSERT(o.counters.steps < 2000);
}

TEST(a_delay_does_not_multiply_the_steps_of_ptolemys_solvers) {
    const outcome o =
        simulate(FEEDBACK("300", "1.3"), &(simulation){.model.solver = "ExplicitRK45Solver"});
    CHECK_TEXT(o.error, "");
    CU_ASSERT(o.counters.steps < 10000);
}

/* Every cell is drawn to the mean, which decays. Newton's method needs that coupling. */
TEST(a_stiff_solver_knows_of_a_term_that_all_rates_share) {
    const outcome o = solved(UNTIL("1", "u(i)' = 1e6*(a - u(i)) - a for i = 0..499\n"
                                        "initial u(i) = i/249.5 for i = 0..499\n a = sum(u)/500"),
                             "bdf");
    CHECK_NEAR(final_value(o, "u(7)"), exp(-1), 1e-7);
    CU_ASSERT(o.counters.steps < 1000);
}

/* Each rate reads the sum of the cells so far, which goes to i + 1. */
TEST(a_stiff_solver_follows_a_chain_of_shared_sums) {
    const outcome o =
        solved(UNTIL("1", "c(i) = u(i) + (i > 0 ? c(i - 1) : 0) for i = 0..299\n"
                          "u(i)' = 1e6*(1 - u(i)) + 1e3*(i + 1 - c(i)) for i = 0..299"),
               "bdf");
    CHECK_NEAR(final_value(o, "c(299)"), 300, 1e-6);
    CU_ASSERT(o.counters.steps < 1000);
}

/* The table is t² at t = 0.5, 0.6, ... 9.9, with a spike of area 1 at 5. By trapezoids, with both
 * ends held, its integral to 11 is known. */
TEST(a_long_table_over_time_is_followed_stretch_by_stretch) {
    const double want =
        0.25 * 0.5 + (pow(9.9, 3) - 0.125) / 3 + 9.4 * 0.01 / 6 + 1 + 1.1 * 9.9 * 9.9;
    CHECK_END(UNTIL("11", "x' = lookup({i/10 for i = 5..99}, "
                          "{i*i/100 + (i == 50 ? 10 : 0) for i = 5..99}, time)"),
              "x", want, 95 * 1e-9 * want); /* bdf starts anew at each breakpoint */
}

/* With x = 1 before the start, x(i)' = -delay(x(i), tau) is 1 - t + (t - tau)²/2 up to 2 tau. */
TEST(many_delays_renew_their_windows_together) {
    const char *model = UNTIL("1.9", "x(i)' = -delay(x(i), 1 + i/50) for i = 0..39\n"
                                     "initial x(i) = 1 for i = 0..39");
    CHECK_STEPPED(model, "x(10)", -0.9 + 0.7 * 0.7 / 2, 1e-7);
}

/* After a few indices the body of a `for` is filled in from a pattern, which must change nothing.
 */
TEST(a_long_for_gives_what_its_statements_would) {
    const outcome o = solved(
        AMONG("1", PARAMETER("f", "function(n) n*n + 8") PARAMETER("w", "{3, 1, 4, 1, 5}") TEXT(
                       "x(i)' = i for i = 0..29\n"
                       "a(i) = (i > 0 && 29 > i ? x(i-1)*x(i+1) : -1) + w(i % 5) for i = 0..29\n"
                       "b(i) = sum(x(j)^(i % 4) for j = 0..i) + sum(x(j) - i for j = 0..9) for i = "
                       "0..29\n"
                       "m(i, j) = x(w(j))*i for i = 0..19, j = 0..4\n"
                       "c(i) = m(i, 4 - i % 5) + f(i % 6) + (i % 2 == 0 ? x(i) > 11.5 : 7) for i = "
                       "0..19")),
        NULL);
    CHECK_NEAR(final_value(o, "a(17)"), 16 * 18 + 4, 1e-9);
    CHECK_NEAR(final_value(o, "a(29)"), -1 + 5, 1e-9);
    CHECK_NEAR(final_value(o, "b(22)"), 22 * 23 * 45 / 6.0 + 45 - 220, 1e-8);
    CHECK_NEAR(final_value(o, "c(16)"), 1 * 16 + 24 + 1, 1e-9);
    CHECK_NEAR(final_value(o, "c(17)"), 4 * 17 + 33 + 7, 1e-9);
    CU_ASSERT_PTR_NOT_NULL(strstr(solved(UNTIL("1", "x(i)' = x(i + 1) for i = 0..29"), NULL).error,
                                  "the index 30 is out of range for i = 29"));
}

TEST(an_index_in_a_long_for_may_be_a_parameter_that_changes) {
    const char *model = AMONG(
        "2",
        PARAMETER("k", "0") "<entity name='once' class='SingleEvent' time='1' value='3'/>"
                            "<entity name='set' class='SetVariable' variableName='k'/>"
                            "<connect from='once' to='set'/>" TEXT(
                                "x(i) = i*time for i = 0..19\n y(i) = x(k) + i for i = 0..19"));
    CHECK_NEAR(final_value(solved(model, NULL), "y(15)"), 3 * 2 + 15, 1e-9);
}
