/* With no solver and no tolerance named, models get their true answers, in any units. */
#include "tests/accurate/models.h"

#include <stdarg.h>
#include <stdio.h>

static const char *model_of(double stop, const char *format, ...) EPI_PRINTF(2, 3);
static const char *model_of(double stop, const char *format, ...) {
    static char model[2000];
    char equations[1500];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(equations, sizeof equations, format, arguments);
    va_end(arguments);
    snprintf(model, sizeof model,
             "<model name='M'><director class='Continuous' stopTime='%.17g'/>"
             "<equations><![CDATA[%s]]></equations></model>",
             stop, equations);
    return model;
}
#define RUN(...) solve(model_of(__VA_ARGS__), NULL)

/* One state starts at zero, and another of size 1 stands by. */
TEST(units_of_size_and_of_time_do_not_matter) {
    for (double size = 1e-18; size < 1e19; size *= 1e6)
        for (double unit = 1e-12; unit < 1e13; unit *= 1e6) {
            const outcome o =
                RUN(10 * unit, "x' = v/%g\nv' = (%g - x)/%g\nother' = 0\ninitial other = 1", unit,
                    size, unit);
            CHECK_NEAR(final_value(o, "x") / size, 1 - cos(10), 2e-8);
            CU_ASSERT(o.counters.steps < 1500);
        }
}

TEST(a_population_comes_back_from_next_to_nothing) {
    const outcome o = RUN(20, "x' = (time - 10)*x\ninitial x = 1");
    CHECK_NEAR(final_value(o, "x"), 1, 1e-6);
}

TEST(a_state_that_is_only_rounding_error_does_not_hold_the_steps_back) {
    outcome o = RUN(100, "x' = sin(time)^2 + cos(time)^2 - 1");
    CHECK_NEAR(final_value(o, "x"), 0, 1e-12);
    CU_ASSERT(o.counters.steps < 1000);
    o = RUN(1, "x' = 1 - cos(time)");
    CHECK_NEAR(final_value(o, "x"), 1 - sin(1), 1e-9);
    CU_ASSERT(o.counters.steps < 1000);
}

TEST(stiff_models_take_few_steps) {
    outcome o = RUN(1000, "x' = -1e7*(x - cos(time)) - sin(time)\ninitial x = 1");
    CHECK_NEAR(final_value(o, "x"), cos(1000), 1e-8);
    CU_ASSERT(o.counters.steps < 50000);
    /* The reference solution of the Test Set for IVP Solvers. */
    o = RUN(1e11,
            "a' = -0.04*a + 1e4*b*c\nb' = 0.04*a - 1e4*b*c - 3e7*b^2\nc' = 3e7*b^2\ninitial a = 1");
    CHECK_NEAR(final_value(o, "a") / 2.083340149701255e-8, 1, 1e-3);
    CU_ASSERT(o.counters.steps < 5000);
}

TEST(a_clone_goes_on_exactly_through_changes_of_method) {
    const char *model = model_of(3, "x' = v\nv' = ((1 - x^2)*v - x)/1e-4 + u\ninitial x = 2\n"
                                    "every 0.7: u := 1 - u\nevery 0.45: n := n + 1");
    const outcome cloned = simulate(model, &(simulation){.clone_every = 97});
    CHECK_TEXT(trace_of(cloned, "x"), trace_of(solve(model, NULL), "x"));
}

TEST(narrow_smooth_pulses_are_not_stepped_over) {
    const struct {
        const char *shape;
        double area;
    } pulses[] = {{"exp(-u^2)", sqrt(M_PI)},
                  {"1/cosh(u)^2", 2},
                  {"tanh(u + 1) - tanh(u - 1)", 4},
                  {"1/(1 + u^8)", M_PI / 4 / sin(M_PI / 8)},
                  {"1/(1 + u^14)", M_PI / 7 / sin(M_PI / 14)},
                  {"2^(-u^2)", sqrt(M_PI / M_LN2)},
                  {"1/(1 + exp(u))/(1 + exp(-u))", 1}};
    for (int i = 0; i < EPI_COUNT(pulses); i++) FOR_EACH_OF(solver, "auto", "bdf")
    FOR_EACH_OF(place, "time", "y") {
        const char *model =
            model_of(1000, "y' = 1\nu = (%s - 612.3)/0.01\nx' = 100*(%s)", place, pulses[i].shape);
        CHECK_NEAR(final_value(solve(model, solver), "x"), pulses[i].area, 1e-6);
    }
}

TEST(tanks_come_to_rest_at_the_edge_of_a_square_root) {
    FOR_EACH_OF(solver, "auto", "dopri5", "bdf") {
        outcome o = solve(model_of(20, "h' = -0.5*sqrt(h)\ninitial h = 4"), solver);
        CHECK_NEAR(final_value(o, "h"), 0, 0);
        CU_ASSERT(o.counters.steps < 2000);
        o = solve(model_of(20, "h' = -sqrt(h - 0.3)\ninitial h = 4"), solver);
        CHECK_NEAR(final_value(o, "h"), 0.3, 1e-15);
        o = solve(model_of(20, "q = sqrt(a - b)\na' = -q\nb' = q/2\ninitial a = 3"), solver);
        CHECK_NEAR(final_value(o, "b"), 1, 1e-8);
        CU_ASSERT(o.counters.steps < 2000);
        CHECK_CONTAINS(
            solve_with(model_of(5, "h' = -1 - sqrt(h)\ninitial h = 1"), solver, (epi_settings){0})
                .error,
            "NaN");
    }
}

TEST(the_time_resolution_follows_the_shortest_delay) {
    const outcome o =
        solve("<model name='M'><director class='DE' stopTime='1'/>" ACTOR("E", "SingleEvent", "")
                  ACTOR("D", "TimeDelay", "delay='130e-12'") LINK("E", "D.input")
                      SINK("R", "D.output") "</model>",
              NULL);
    CHECK_TIMES(o, "R.input[0]", 1e-20, 130e-12);
}

/* Checks that lines between samples keep to the curve, and that its extremes are samples. */
static void check_curve(outcome o, const char *signal, double (*exact)(double), double low,
                        double high, int most) {
    const sample *x;
    const int count = samples_of(o, signal, &x);
    double least = INFINITY, greatest = -INFINITY, worst = 0;
    for (int i = 0; i < count; i++) {
        least = fmin(least, x[i].value);
        greatest = fmax(greatest, x[i].value);
        for (int k = 1; i && k < 8; k++) {
            const double t = x[i - 1].time + (x[i].time - x[i - 1].time) * k / 8;
            worst = fmax(worst,
                         fabs(x[i - 1].value + (x[i].value - x[i - 1].value) * k / 8 - exact(t)));
        }
    }
    CHECK_NEAR(worst / (high - low), 0, 1.3e-3);
    CHECK_NEAR(least, low, 1e-8 * (high - low));
    CHECK_NEAR(greatest, high, 1e-8 * (high - low));
    CU_ASSERT(count <= most);
}

static double thrown(double t) { return t * (7 - 4.9 * t); }
static double fast_sine(double t) { return 101325 + sin(200 * t); }
static double spike(double t) { return exp(-pow((t - 6.3) / 1e-3, 2)); }

TEST(samples_draw_the_true_curve_and_are_no_more_than_it_needs) {
    FOR_EACH_OF(solver, "auto", "rk8pd", "qss3")
    check_curve(solve(model_of(1, "x' = v\nv' = -9.8\ninitial v = 7"), solver), "x", thrown, 0, 2.5,
                solver[0] == 'q' ? 3000 : 100);
    check_curve(RUN(M_PI, "y = 101325 + sin(200*time)"), "y", fast_sine, 101324, 101326, 100 * 100);
    check_curve(RUN(10, "y = exp(-((time - 6.3)/1e-3)^2)"), "y", spike, 0, 1, 1500);
    const sample *x;
    CU_ASSERT(samples_of(RUN(10, "y = sin(time)^2 + cos(time)^2 - 1"), "y", &x) < 1000);
    CU_ASSERT(samples_of(RUN(10, "y = 3*time"), "y", &x) < 20);
}

#define SAVED(contents) "<model name='M'>" BY_PTOLEMY CONTINUOUS(30) contents "</model>"

TEST(a_saved_file_loses_no_pulse_and_no_pair_of_crossings) {
    const simulation as_ptolemy = {.model.as_ptolemy = true};
    const char *pulse = SAVED(STATE("x", "0.0", "time > 20 &amp;&amp; 20.1 > time ? 1e4 : 0.0")
                                  SINK("X", "x.state"));
    CHECK_NEAR(final_value(solve(pulse, NULL), "X.input[0]"), 1000, 0.01);
    CHECK_NEAR(final_value(simulate(pulse, &as_ptolemy), "X.input[0]"), 0, 0);
    const char *smooth =
        SAVED(STATE("x", "0.0", "100*exp(-1e4*(time - 20.3)*(time - 20.3))") SINK("X", "x.state"));
    CHECK_NEAR(final_value(solve(smooth, NULL), "X.input[0]"), sqrt(M_PI), 0.01);
    const char *pair = SAVED(GUARD("100*(time - 5.3)*(time - 5.4)"));
    CHECK_TIMES(solve(pair, NULL), EVENTS, 1e-4, 5.3, 5.4);
    CHECK_TEXT(values_of(simulate(pair, &as_ptolemy), EVENTS), "");
}

TEST(a_pole_is_never_crossed) {
    FOR_EACH_OF(model, MODEL(7, STATE("x", "0.2", "x^2") USE("dx", "x")),
                MODEL(3, STATE("x", "0.0", "1 + x^2") USE("dx", "x")),
                MODEL(9, STATE("x", "-1.0", "exp(x)") USE("dx", "x")),
                MODEL(2, STATE("x", "0.0", "1/(1 - time)^2")),
                MODEL(2, STATE("x", "0.0", "tan(time)")),
                MODEL(2, STATE("x", "1.0", "-1/x") USE("dx", "x")))
    FOR_EACH_OF(solver, "auto", "dopri5", "bdf", "qss1", "qss2", "qss3", "liqss2") {
        const outcome o = solve_with(model, solver, (epi_settings){0});
        CHECK_CONTAINS(o.error, "x: ");
    }
}

TEST(a_state_may_leave_zero_as_a_root_of_time) {
    FOR_EACH_OF(solver, "auto", "dopri5", "bdf") {
        const outcome root =
            solve(MODEL(4, STATE("x", "0.0", "sqrt(time)") SINK("X", "x.state")), solver);
        CHECK_NEAR(final_value(root, "X.input[0]"), 16.0 / 3, 1e-6);
        const outcome late =
            solve(MODEL(2, STATE("x", "0.0", "max(0, time - 1)^0.1") SINK("X", "x.state")), solver);
        CHECK_NEAR(final_value(late, "X.input[0]"), 1 / 1.1, 1e-6);
    }
}

/* The wire would carry a signal only while the modal model happened to be awake. */
TEST(a_saved_refinement_with_only_a_wire_needs_a_director_too) {
    const char *model = MODEL(
        1, BY_PTOLEMY
        "<entity name='M' class='ModalModel'><port name='u' direction='input'/>"
        "<port name='v' direction='output'/><state name='a'>" LINK("u", "v") "</state></entity>");
    CHECK_CONTAINS(simulate(model, NULL).error, "M.a: a refinement needs a director of its own");
}
