/* Steady states, against closed forms. */
#include "tests/analysis/asking.h"

#include <stdlib.h>

static double state(const char *name) { return named(EPICYCLE_STATES, name); }

TEST(an_unstable_equilibrium_is_found_too) {
    ask(EPICYCLE_STEADY, MODEL(EQUATIONS("x' = v\nv' = -9.8*sin(x) - 0.1*v\ninitial x = 3")));
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(state("x"), M_PI, 1e-15);
    CHECK_NEAR(state("v"), 0, 0);
    CHECK_NEAR(entry(EPICYCLE_POLES, 0, 0), -0.05 + sqrt(0.0025 + 9.8), 1e-13);
}

TEST(starts_that_defeat_newtons_method) {
    const struct {
        const char *rate;
        double start, root;
    } cases[] = {
        {"4 - x^2", 0, 2},
        {"x^3 - 2*x + 2", 0, -1.7692923542386314},
        {"-atan(x - 1)", 50, 1},
        {"max(-1, min(1, 3 - x))", -40, 3},
        {"-x^3", 1, 0},
        {"0.5 - sqrt(x)", 0, 0.25},
        {"0.01 - sqrt(x)", 9, 1e-4},
        {"1e-3 - 1e-12*(exp(x/0.025) - 1)", 0, 0.025 * log1p(1e9)},
        {"1e-20*(7 - x)", 0, 7},
        {"1e20*(1e-12 - x)", 1, 1e-12},
        {"x*(1 - x/1e9)", 9e8, 1e9},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char xml[300];
        snprintf(xml, sizeof xml, MODEL(EQUATIONS("x' = %s\ninitial x = %g")), cases[i].rate,
                 cases[i].start);
        ask(EPICYCLE_STEADY, xml);
        CHECK_ANSWER(EPICYCLE_OK, "");
        CHECK_NEAR(state("x"), cases[i].root, 1e-13 * fabs(cases[i].root));
    }
}

TEST(it_says_when_there_is_none) {
    const char *const rates[] = {"1",          "1 + x^2",     "exp(-x)",
                                 "2 + sin(x)", "1e-12 + x^2", "1/(1 + x^2)",
                                 "1/x",        "1e-30",       "x > 0 ? -1 : 1"};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        char xml[300];
        snprintf(xml, sizeof xml, MODEL(EQUATIONS("y' = 1 - y\nx' = %s\ninitial x = 0.5")),
                 rates[i]);
        ask(EPICYCLE_STEADY, xml);
        CHECK_ANSWER(EPICYCLE_RUN_FAILED, "no steady state");
        CHECK_CONTAINS(asked.problems, "derivative of x");
        CU_ASSERT(isnan(state("x")));
    }
}

TEST(what_is_conserved_stays) {
    ask(EPICYCLE_STEADY,
        MODEL(EQUATIONS("a' = b - 3*a\nb' = 3*a - b\nc' = 0\ninitial a = 8\ninitial c = 5")));
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(state("a"), 2, 1e-10);
    CHECK_NEAR(state("b"), 6, 1e-10);
    CHECK_NEAR(state("c"), 5, 0);
    ask(EPICYCLE_STEADY, MODEL(EQUATIONS("a' = -0.04*a + 1e4*b*c\nb' = 0.04*a - 1e4*b*c - "
                                         "3e7*b^2\nc' = 3e7*b^2\ninitial a = 1")));
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(state("a"), 0, 0);
    CHECK_NEAR(state("c"), 1, 1e-6);
}

TEST(a_large_insulated_rod_reaches_its_mean) {
    ask(EPICYCLE_STEADY,
        MODEL(EQUATIONS(
            "u(i)' = (i > 0 ? u(i-1) - u(i) : 0) + (i < 999 ? u(i+1) - u(i) : 0) for i = 0..999\n"
            "initial u(i) = i for i = 0..999")));
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(state("u(0)"), 499.5, 1e-6);
    CHECK_NEAR(state("u(999)"), 499.5, 1e-6);
}

/* Chains that exchange matter at random rates settle where each exchange balances. */
TEST(random_chains_reach_detailed_balance) {
    unsigned short seed[3] = {1, 2, 3};
    for (int round = 0; round < 40; round++) {
        double k[4];
        for (int i = 0; i < 4; i++) k[i] = pow(10, 4 * erand48(seed) - 2);
        char xml[500];
        snprintf(xml, sizeof xml,
                 MODEL(EQUATIONS("p = %.17g*a^2 - %.17g*b\nq = %.17g*b - %.17g*c\na' = -2*p\nb' = "
                                 "p - q\nc' = q\ninitial a = 1")),
                 k[0], k[1], k[2], k[3]);
        ask(EPICYCLE_STEADY, xml);
        CHECK_ANSWER(EPICYCLE_OK, "");
        const double bound = 2 * k[0] / k[1] * (1 + k[2] / k[3]);
        CHECK_NEAR(state("a") * (1 + sqrt(1 + 4 * bound)) / 2, 1, 1e-8);
    }
}

TEST(the_modes_are_those_at_the_time) {
    const char *room =
        MODEL("<entity name='Room' class='ModalModel'><equations>initial T = 18</equations>"
              "<state name='on'><equations>T' = 30 - T</equations></state>"
              "<state name='off'><equations>T' = 20 - T</equations></state>"
              "<transition from='on' to='off' guard='T >= 22'/></entity>");
    ask(EPICYCLE_STEADY, room);
    CHECK_ANSWER(EPICYCLE_OK, "Room: the steady state of the present modes lies beyond a guard");
    CHECK_NEAR(state("Room.T"), 30, 0);
    epicycle_analysis_set(ask(EPICYCLE_STEADY, room), EPICYCLE_ANALYSIS_TIME, 1);
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(state("Room.T"), 20, 0);
}

TEST(lasting_contact_is_a_mode) {
    const char *ball =
        MODEL(EQUATIONS("x' = v\nv' = -10\ninitial x = 1\nkeep x >= 0: v := -0.5*v"));
    ask(EPICYCLE_STEADY, ball);
    CHECK_ANSWER(EPICYCLE_RUN_FAILED, "no steady state");
    epicycle_analysis_set(ask(EPICYCLE_STEADY, ball), EPICYCLE_ANALYSIS_TIME, 5);
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(state("x"), 0, 1e-8);
    ask(EPICYCLE_STEADY,
        MODEL(EQUATIONS("x' = u\ny' = v\nu' = 0\nv' = -10\ninitial y = -1\ninitial u = 2\n"
                        "out = x*u + y*v\nkeep x^2 + y^2 <= 1: u := u - out*x, v := v - out*y")));
    epicycle_analysis_set(asked.analysis, EPICYCLE_ANALYSIS_TIME, 0.3);
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(state("x"), 0, 1e-12);
    CHECK_NEAR(state("y"), -1, 1e-12);
    /* It slides along a parabola, to where the rate along that is zero. */
    ask(EPICYCLE_STEADY, MODEL(EQUATIONS("x' = 2 - x\ny' = y > x^2 ? -9 : 9\ninitial y = 0.1")));
    epicycle_analysis_set(asked.analysis, EPICYCLE_ANALYSIS_TIME, 0.3);
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(state("y"), 4, 1e-12);
}

TEST(loops_delays_and_sampled_equations_settle_too) {
    epicycle_analysis_add_output(
        ask(EPICYCLE_STEADY, MODEL(EQUATIONS("x' = 2 - z\nunknown z = 0\n0 = z^3 + z - x"))), "z");
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(state("x"), 10, 1e-13);
    CHECK_NEAR(named(EPICYCLE_OUTPUTS, "z"), 2, 1e-14);
    ask(EPICYCLE_STEADY, MODEL(EQUATIONS("x' = 6 - x - 2*delay(x, 1)")));
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(state("x"), 2, 1e-14);
    CU_ASSERT(isnan(entry(EPICYCLE_POLES, 0, 0)));
    ask(EPICYCLE_STEADY, MODEL(EQUATIONS("x' = u - 2*x\nevery 0.1: u := u + 0.1*(3 - x)")));
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(state("x"), 3, 1e-14);
}

TEST(time_is_held) {
    epicycle_analysis_set(ask(EPICYCLE_STEADY, MODEL(EQUATIONS("x' = time - x"))),
                          EPICYCLE_ANALYSIS_TIME, 3);
    CHECK_ANSWER(EPICYCLE_OK, "depends on time, which is held at 3");
    CHECK_NEAR(state("x"), 3, 1e-14);
}

TEST(misuse_is_refused) {
    epicycle_analysis *a =
        ask(EPICYCLE_STEADY, MODEL(PARAMETER(gain, 1.0) EQUATIONS("x' = gain - x")));
    CHECK_REFUSED(epicycle_analysis_add_input(a, "gian", NAN));
    CHECK_CONTAINS(asked.problems, "did you mean 'gain'");
    CHECK_REFUSED(epicycle_analysis_add_input(a, "x", NAN));
    CHECK_REFUSED(epicycle_analysis_add_parameter(a, "gain", 0, 1));
    CHECK_REFUSED(epicycle_analysis_set(a, EPICYCLE_ANALYSIS_TIME, INFINITY));
    CHECK_OK(epicycle_analysis_run(a));
    CHECK_REFUSED(epicycle_analysis_run(a));
    epicycle_analysis_interrupt(ask(EPICYCLE_STEADY, MODEL(EQUATIONS("x' = 1 - x"))));
    CHECK_ANSWER(EPICYCLE_INTERRUPTED, "interrupted");
}
