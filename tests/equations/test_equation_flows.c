/* Derivatives, definitions, initial values, algebraic equations, arrays, delays and tables. */
#include "tests/equations/written.h"

TEST(a_derivative_is_integrated) {
    CHECK_END(UNTIL("1", "x' = v\nv' = -x\ninitial x = 1"), "x", cos(1), 1e-6);
    CHECK_END(UNTIL("2", "x' = time // a comment\n\n"), "x", 2, 1e-6);
    CHECK_END(UNTIL("1", "x' = 1 +\n  max(2,\n  3)"), "x", 4, 1e-6);
}

TEST(definitions_hold_in_any_order) {
    CHECK_END(UNTIL("1", "c = 2*b\nb = a + 1/2\na' = 1"), "c", 3, 1e-6);
    CHECK_END(UNTIL("2", "y = time^2"), "y", 4, 1e-9);
    CHECK_END(UNTIL("2", "initial k = 3\ny = 2*k"), "y", 6, 0);
    CHECK_END(UNTIL("2", "initial k = 3"), "k", 3, 0);
}

TEST(initial_values_may_depend_on_other_variables) {
    CHECK_END(
        UNTIL("1", "initial x = 2*y\ny = z + 1\ninitial z = k\ninitial k = 3\nz' = 1\nx' = 0"), "x",
        8, 0);
    CHECK_END(UNTIL("1", "initial x = z\n0 = z - 2*w\nunknown z = 0\ninitial w = 3\nx' = 1"), "x",
              7, 1e-6);
    CHECK_STEPPED(
        UNTIL("1", "initial x = z\n0 = z^3 - w\nunknown z = 1\ninitial w = 8\nw' = 1\nx' = 1"), "x",
        3, 1e-6);
}

TEST(a_variable_hides_a_function_or_constant) {
    CHECK_END(
        UNTIL("1",
              "e' = 1\nsum = 2*e\ni = sum + pi\nj = i\npi = 1\nexp = j\ngamma = exp\nt = gamma"),
        "t", 3, 1e-6);
    CHECK_END(UNTIL("1", "_a1' = 1\nkeep = _a1\nevery = keep\ninitial = every\nunknown = "
                         "initial\nwhen = unknown"),
              "when", 1, 1e-6);
}

#define SAME(expression)                                                                           \
    CHECK_STEPPED(UNTIL("0.5", "x' = 1\ny = " #expression), "y", expression, 1e-7)
TEST(functions_are_those_of_the_expression_language) {
    const double x = 0.5;
    SAME(sin(x) + cos(x) + tan(x) + asin(x) + acos(x) + atan(x) + atan2(x, 2));
    SAME(sinh(x) + cosh(x) + tanh(x) + asinh(x) + acosh(x + 1) + atanh(x));
    SAME(exp(x) + log(x + 1) + log10(x + 1) + log2(x + 1) + sqrt(x + 1) + cbrt(x + 1) +
         pow(x + 1, x));
    SAME(floor(5 * x) + ceil(5 * x) + round(4.4 * x) + hypot(x, 2));
    CHECK_STEPPED(
        UNTIL("0.5",
              "x' = 1\ny = abs(x - 2) + min(x, 1) + max(x, 1) + sgn(x + 1) + 7*x % 2 + 2^-x"),
        "y", 5.5 + pow(2, -x), 1e-7);
    CHECK_STEPPED(AMONG("1", PARAMETER("f", "function(u) 3*u^2") TEXT("x' = f(time)")), "x", 1,
                  1e-7);
}

TEST(pieces_are_integrated_exactly) {
    CHECK_END(UNTIL("3", "x' = time < 1 ? 1 : time <= 2 && !(x > 5) ? 2 : 0"), "x", 3, 1e-6);
    CHECK_END(UNTIL("3.5", "x' = floor(time)"), "x", 4.5, 1e-6);
    CHECK_END(UNTIL("2", "on = time > 1\nx' = on ? 1 : 0"), "x", 1, 1e-6);
    CHECK_END(UNTIL("1", "x' = 1\ny = x > 2 ? log(x - 2) : 0"), "y", 0, 0);
}

TEST(a_linear_loop_stays_on_the_tape) {
    CHECK_END(
        UNTIL("1",
              "x' = -a\n0 = a + b - 3*x\n0 = b - 2*a\nunknown a = 0\nunknown b = 0\ninitial x = 1"),
        "x", exp(-1), 1e-6);
    CHECK_END(UNTIL("1", "a = x - b\nb = a/2\nx' = 3"), "b", 1, 1e-6);
    CHECK_END(UNTIL("1", "0 = total - x - y\ny = 2*z\nunknown z = 0\nx' = 1\ninitial total = 5"),
              "z", 2, 1e-6);
}

TEST(a_nonlinear_loop_follows_its_guess) {
    CHECK_STEPPED(UNTIL("3", "0 = z^2 - 1 - time\nunknown z = -1"), "z", -2, 1e-7);
    CHECK_STEPPED(UNTIL("1", "x' = z\n0 = z^3 + z - x^3 - x\nunknown z = 0\ninitial x = 1"), "x",
                  exp(1), 1e-6);
    CHECK_STEPPED(UNTIL("1", "y = cos(y)"), "y", 0.7390851332151607, 1e-9);
    CHECK_STEPPED(
        UNTIL("2", "0 = z^2 - k\nunknown z = 1\ninitial k = 4\nwhen time > 1: k := 9\nx' = z"), "x",
        5, 1e-6);
    CHECK_STEPPED(
        UNTIL("9", "0 = z^2 - x\nunknown z = 1\ninitial x = 1\nx' = 1\nwhen z > 2: at := time"),
        "at", 3, 1e-6);
}

TEST(arrays_are_written_by_element_or_whole) {
    CHECK_END(UNTIL("1", "u(0)' = 1\nu(i)' = u(i-1) for i = 1..3"), "u(3)", 1.0 / 24, 1e-6);
    CHECK_END(AMONG("1", PARAMETER("A", "[0, 1; -1, 0]") TEXT("x' = A*x\ninitial x = {1, 0}")),
              "x(1)", -sin(1), 1e-6);
    CHECK_END(UNTIL("1", "u(i)' = i for i = 0..4\ns = sum(j*u(j) for j = 0..4) + sum(u)"), "s", 40,
              1e-6);
    CHECK_END(UNTIL("1", "m(i, j)' = i + 10*j for i = 0..1, j = 0..2\ny = m(1, 2)"), "y", 21, 1e-6);
    CHECK_END(UNTIL("2.5", "initial u = {1, 10, 100}\nx' = u(floor(time))"), "x", 61, 1e-6);
}

/* By the method of steps. */
TEST(a_delay_has_the_solvers_accuracy) {
    CHECK_STEPPED(UNTIL("3", "x' = -delay(x, 1)\ninitial x = 1"), "x", -1.0 / 6, 1e-7);
    CHECK_STEPPED(UNTIL("3", "x = sin(9*time)\ny = delay(x, 0.75)"), "y", sin(9 * 2.25), 1e-7);
    CHECK_STEPPED(UNTIL("4", "x' = cos(time)\ny = delay(x, time/2)"), "y", sin(2), 1e-7);
    CHECK_STEPPED(UNTIL("1", "x' = -delay(x, 0)\ninitial x = 1"), "x", exp(-1), 1e-7);
    CHECK_STEPPED(UNTIL("1", "x' = -delay(x, 1e-9)\ninitial x = 1"), "x", exp(-1), 1e-6);
}

TEST(a_delay_carries_jumps_and_brief_events) {
    CHECK_STEPPED(UNTIL("3", "when time > 0.3: u := 1\nx' = delay(delay(u, 1), 0.5)"), "x", 1.2,
                  1e-7);
    const outcome o = solved(
        UNTIL("9", "x = exp(-(1000*(time - 2))^2)\nwhen delay(x, 3) > 0.5: at := time"), NULL);
    CHECK_NEAR(final_value(o, "at"), 5 - sqrt(log(2)) / 1000, 1e-7);
}

TEST(a_table_is_interpolated_and_holds_its_ends) {
    CHECK_END(UNTIL("4", "x' = lookup({1, 2, 3}, {0, 2, 1}, time)"), "x", 3.5, 1e-6);
    CHECK_END(UNTIL("0.5", "y = lookup({0, 1}, {0, 2}, [0, 2; 10, 12], time, 1)"), "y", 6, 1e-9);
    CHECK_END(AMONG("1", PARAMETER("k", "lookup({0, 2}, {0, 1}, 1)") TEXT("x' = k")), "x", 0.5,
              1e-9);
}

TEST(ptolemys_solvers_run_equations) {
    CHECK_NEAR(final_value(simulate(UNTIL("1", "x' = -x\ninitial x = 1"),
                                    &(simulation){.model.solver = "ExplicitRK45Solver"}),
                           "x"),
               exp(-1), 1e-4);
}

/* Until it reaches 1 at time 1/k, x is k t. From then on it is 1 + k (1 - exp(1/k - t)). */
TEST(the_stiff_method_steps_over_the_kinks_of_many_cells) {
    const char *model = UNTIL("1.5", "x(i)' = 1 + i/1000 - max(x(i) - 1, 0) for i = 0..999 \n"
                                     "initial mean = 0 \n every 1.5: mean := sum(x)/1000");
    double mean = 0;
    for (int i = 0; i < 1000; i++)
        mean += (1 + (1 + i / 1000.0) * (1 - exp(1 / (1 + i / 1000.0) - 1.5))) / 1000;
    simulation way = {.model.solver = "bdf", .run = {.rtol = 1e-6, .atol = 1e-6}};
    const outcome o = simulate(model, &way);
    CHECK_NEAR(final_value(o, "mean"), mean, 2e-5);
    CU_ASSERT(o.counters.steps < 1000);
    way.clone_every = 50;
    CHECK_NEAR(final_value(simulate(model, &way), "mean"), final_value(o, "mean"), 0);
}

#define PULSES(rate)                                                                               \
    UNTIL("30", "t(i) = time - i - 1.5 for i = 0..19 \n x(i)' = " rate " for i = 0..19")

TEST(no_pulse_among_many_kinks_is_stepped_over) {
    const char *const models[] = {PULSES("max(0, 0.001 - abs(t(i)))*1e6"),
                                  PULSES("max(0, t(i))*max(0, 0.001 - t(i))*6e9"),
                                  PULSES("max(0, 1e-6 - t(i)^2)*0.75e9")};
    for (int i = 0; i < EPI_COUNT(models); i++)
        CHECK_NEAR(final_value(solved(models[i], "bdf"), "x(17)"), 1, 1e-5);
}

/* The impulse response of n equal lags is a Poisson term, and their step response a sum of those.
 */
TEST(a_chain_that_starts_at_zero_takes_an_ordinary_first_step) {
    const outcome o = simulate(UNTIL("1", "x(i)' = 20*((i > 0 ? x(i-1) : 1) - x(i)) for i = 0..19"),
                               &(simulation){0});
    double rest = 0;
    for (int k = 0; k < 20; k++) rest += exp(k * log(20) - 20 - lgamma(k + 1));
    CHECK_NEAR(final_value(o, "x(19)"), 1 - rest, 1e-9);
    CU_ASSERT(o.counters.rejected_steps < 15);
}

/* Heat on a ring keeps its sum, and its variance grows by twice the time. */
TEST(the_tails_of_a_gaussian_are_not_followed_but_small_units_are) {
    const outcome o =
        simulate(UNTIL("20", "u(i)' = u((i + 1)%201) - 2*u(i) + u((i + 200)%201) for i = 0..200 \n"
                             "initial u(i) = exp(-(i - 100)^2/18) for i = 0..200 \n"
                             "variance = sum((i - 100)^2*u(i) for i = 0..200)/sum(u)"),
                 &(simulation){0});
    CHECK_NEAR(final_value(o, "variance"), 9 + 40, 1e-7);
    CU_ASSERT(o.counters.steps < 2500);
    const char *tiny =
        UNTIL("20", "a' = 0 \n initial a = 1 \n x(i)' = 1e-40*cos(time) for i = 0..19"
                    "\n initial x(i) = 1e-40 for i = 0..19");
    CHECK_NEAR(final_value(simulate(tiny, &(simulation){0}), "x(7)") * 1e40, 1 + sin(20), 1e-7);
}
