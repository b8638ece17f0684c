/* Fitting, against NIST's certified values and data from closed forms. */
#include "tests/analysis/asking.h"

static void set_free(const char *path, double low, double high) {
    CHECK_OK(epicycle_analysis_add_parameter(asked.analysis, path, low, high));
}

static void measure(const char *name, double (*law)(double), double spacing, int count) {
    double times[64], values[64];
    for (int i = 0; i < count; i++)
        values[i] = law(times[i] = spacing * (count - i + 0.3 * sin(i)));
    values[count / 2] = NAN;
    CHECK_OK(epicycle_analysis_add_data(asked.analysis, name, times, values, count));
}

static double estimate(const char *path) { return named(EPICYCLE_PARAMETERS, path); }

#define BOXBOD(first, second)                                                                      \
    MODEL(PARAMETER(b1, first) PARAMETER(b2, second) EQUATIONS("y' = b2*(b1 - y)"))

static void ask_boxbod(const char *xml, double most_b2) {
    const double times[] = {1, 2, 3, 5, 7, 10}, values[] = {109, 149, 149, 191, 213, 224};
    epicycle_analysis_add_data(ask(EPICYCLE_FIT, xml), "y", times, values, 6);
    set_free("b1", -INFINITY, INFINITY);
    set_free("b2", -INFINITY, most_b2);
}

/* The Statistical Reference Datasets give both starts. */
TEST(boxbod_gives_the_certified_values) {
    const char *const starts[] = {BOXBOD(100, 0.75), BOXBOD(1, 1)};
    for (int i = 0; i < 2; i++) {
        ask_boxbod(starts[i], INFINITY);
        CHECK_ANSWER(EPICYCLE_OK, "");
        CHECK_NEAR(estimate("b1"), 213.80941, 5e-6);
        CHECK_NEAR(estimate("b2"), 0.54723749, 1e-8);
        CHECK_NEAR(entry(EPICYCLE_PARAMETERS, 0, 1), 12.354515, 5e-7);
        CHECK_NEAR(entry(EPICYCLE_PARAMETERS, 1, 1), 0.10455993, 5e-9);
    }
}

TEST(threads_change_nothing) {
    double found[2];
    for (int i = 0; i < 2; i++) {
        ask_boxbod(BOXBOD(100, 0.75), INFINITY);
        epicycle_analysis_set(asked.analysis, EPICYCLE_ANALYSIS_THREADS, 1 + 3 * i);
        CHECK_ANSWER(EPICYCLE_OK, "");
        found[i] = estimate("b1");
    }
    CHECK_NEAR(found[0], found[1], 0);
}

/* With b2 held, b1 is a linear regression. */
TEST(a_bound_holds_and_lets_go) {
    const char *const starts[] = {BOXBOD(100, 0.1), BOXBOD(100, 0.75)};
    for (int i = 0; i < 2; i++) {
        ask_boxbod(starts[i], 0.4);
        CHECK_ANSWER(EPICYCLE_OK, "'b2' ends at its bound");
        double products = 0, squares = 0;
        for (int k = 0; k < 6; k++) {
            const double shape = -expm1(-0.4 * entry(EPICYCLE_POINTS, k, 1));
            products += shape * entry(EPICYCLE_POINTS, k, 2);
            squares += shape * shape;
        }
        CHECK_NEAR(estimate("b2"), 0.4, 0);
        CHECK_NEAR(estimate("b1"), products / squares, 1e-6);
    }
    ask_boxbod(BOXBOD(100, 0.75), 0.6);
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(estimate("b2"), 0.54723749, 1e-8);
}

static double height(double t) {
    double speed = sqrt(2 * 9.81 * 4);
    for (t += speed / 9.81; t > 2 * speed / 9.81; speed *= 0.8) t -= 2 * speed / 9.81;
    return speed * t - 9.81 * t * t / 2;
}

TEST(through_impacts_with_an_initial_value) {
    ask(EPICYCLE_FIT, MODEL(PARAMETER(g, 9) PARAMETER(e, 0.7) EQUATIONS(
                          "x' = v\nv' = -g\ninitial x = 3.8\nkeep x >= 0: v := -e*v")));
    measure("x", height, 0.1, 35);
    set_free("g", 0, INFINITY);
    set_free("e", 0, 1);
    set_free("x", -INFINITY, INFINITY);
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(estimate("g"), 9.81, 1e-7);
    CHECK_NEAR(estimate("e"), 0.8, 1e-8);
    CHECK_NEAR(estimate("x"), 4, 1e-8);
}

static double decay(double t) { return 2 * exp(-0.6 * t); }
static double late_ramp(double t) { return fmax(0, t - 1.234); }

TEST(parameters_that_the_data_cannot_tell_apart) {
    ask(EPICYCLE_FIT, MODEL(PARAMETER(a, 1) PARAMETER(b, 2) PARAMETER(idle, 3)
                                EQUATIONS("x' = -a*b*x\ninitial x = 1\ny' = idle")));
    measure("x", decay, 0.2, 12);
    for (const char *const *path = (const char *[]){"a", "b", "idle", "x", NULL}; *path; path++)
        set_free(*path, -INFINITY, INFINITY);
    CHECK_ANSWER(EPICYCLE_OK, "cannot tell 'a', 'b' apart");
    CHECK_CONTAINS(asked.problems, "cannot tell the value of 'idle'");
    CHECK_NEAR(estimate("a") * estimate("b"), 0.6, 1e-8);
    CHECK_NEAR(estimate("x"), 2, 1e-8);
    for (int i = 0; i < 4; i++)
        CU_ASSERT_EQUAL(isinf(entry(EPICYCLE_PARAMETERS, i, 1)) != 0, i < 3);
}

#define DECAY_IN_BLOCKS(integrator, from, to)                                                      \
    "<entity name='x' class='" integrator "/><entity name='gain' class='Scale' factor='-k'/>"      \
    "<entity name='P' class='TimedPlotter' legend='level'/><connect from='" from                   \
    "' to='gain, P'/><connect from='gain' to='" to "'/>"
#define CONTINUOUS_DECAY DECAY_IN_BLOCKS("Integrator' initialState='2'", "x.state", "x.derivative")

TEST(blocks_under_other_directors) {
    const char *const cases[][2] = {
        {MODEL(PARAMETER(k, 1.0) CONTINUOUS_DECAY), "level"},
        {MODEL(PARAMETER(k, 1.0) CONTINUOUS_DECAY), "x"},
        {MODEL(PARAMETER(k, 1.0) CONTINUOUS_DECAY), "gain.input"},
        {"<model name='m'><director class='DE'/>" PARAMETER(
             k, 1.0) "<entity name='plant'><director class='Continuous'/>" CONTINUOUS_DECAY
                     "</entity></model>",
         "level"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ask(EPICYCLE_FIT, cases[i][0]);
        measure(cases[i][1], decay, 0.2, 12);
        set_free("k", 0, 10);
        CHECK_ANSWER(EPICYCLE_OK, "");
        CHECK_NEAR(estimate("k"), 0.6, 1e-8);
    }
}

TEST(the_time_of_an_event) {
    ask(EPICYCLE_FIT, MODEL(PARAMETER(late, 0.5) EQUATIONS("x' = time > late ? 1 : 0")));
    measure("x", late_ramp, 0.2, 12);
    set_free("late", 0, 2);
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(estimate("late"), 1.234, 1e-8);
}

static double growth(double t) { return 1 / (1 - 0.39 * t); }

TEST(runs_that_fail_on_the_way_are_stepped_back_from) {
    ask(EPICYCLE_FIT,
        MODEL(PARAMETER(k, 0.2) EQUATIONS("x' = k*x^2\ninitial x = 1\nassert x < 99")));
    measure("x", growth, 0.2, 12);
    set_free("k", -INFINITY, INFINITY);
    CHECK_ANSWER(EPICYCLE_OK, "");
    CHECK_NEAR(estimate("k"), 0.39, 1e-9);
    ask(EPICYCLE_FIT, MODEL(PARAMETER(k, 1) EQUATIONS("x' = k*x^2\ninitial x = 1\nassert x < 99")));
    measure("x", growth, 0.2, 12);
    set_free("k", -INFINITY, INFINITY);
    CHECK_ANSWER(EPICYCLE_TEST_FAILED, "the run with k=1 has failed");
}
