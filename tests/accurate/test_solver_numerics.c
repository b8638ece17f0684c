/* Orders of convergence, stiff problems, and what the solvers say when they cannot go on. */
#include "kernel/ode/ode.h"
#include "tests/accurate/models.h"

/* x' = -2 t x², whose solution is 1 / (1 + t²). */
static void witch(epi_ode *ode, double t, double *f) { f[0] = -2 * t * ode->x[0] * ode->x[0]; }
static double exact(double t) { return 1 / (1 + t * t); }

typedef struct {
    double at_ends, within;
} errors;

/* The largest errors over [0, 2] in equal steps, whatever the method thinks of them. */
static errors errors_of(const epi_ode_method *method, int steps) {
    epi_arena arena = {0};
    epi_ctx cx = {.arena = &arena};
    epi_ode ode = {&cx, &arena, 1, epi_stride_of(1), 1e-10, (double[EPI_LANES]){1}, witch};
    epi_ode_step step;
    epi_ode_step_create(&step, &ode);
    step.x0[0] = 1;
    step.h = 2.0 / steps;
    errors worst = {0};
    for (int i = 0; i < steps; i++) {
        step.t0 = i * step.h;
        step.t1 = step.t0 + step.h;
        CU_ASSERT(method->attempt(&step));
        method->interpolate(&step);
        worst.at_ends = fmax(worst.at_ends, fabs(step.x1[0] - exact(step.t1)));
        worst.within = fmax(worst.within, fabs(epi_ode_step_value(&step, 0, 0.45) -
                                               exact(step.t0 + 0.45 * step.h)));
        step.x0[0] = step.x1[0];
        step.f0[0] = step.f1[0];
    }
    epi_arena_free(&arena);
    return worst;
}

TEST(one_step_methods_and_their_dense_output_converge_at_their_orders) {
    const struct {
        const epi_ode_method *method;
        int order, steps;
    } cases[] = {
        {&epi_euler, 1, 200}, {&epi_rk4, 4, 80}, {&epi_dopri5, 5, 80}, {&epi_rk8pd, 8, 14}};
    for (int i = 0; i < EPI_COUNT(cases); i++) {
        const errors coarse = errors_of(cases[i].method, cases[i].steps);
        const errors fine = errors_of(cases[i].method, 2 * cases[i].steps);
        CHECK_NEAR(log2(coarse.at_ends / fine.at_ends), cases[i].order, 0.5);
        CHECK_NEAR(log2(coarse.within / fine.within), cases[i].order, 0.5);
    }
}

#define OSCILLATOR(stop)                                                                           \
    MODEL(stop, STATE("x", "1.0", "v") STATE("v", "0.0", "-x") USE("dx", "v") USE("dv", "x")       \
                    SINK("X", "x.state"))
#define X "X.input[0]"

/* Its steps cannot be fixed, so the order is how the error falls as they grow in number. */
TEST(bdf_converges_at_the_fifth_order) {
    double error[2] = {0}, steps[2];
    for (int i = 0; i < 2; i++) {
        const double tolerance = i ? 1e-11 : 1e-7;
        const outcome o = solve_with(OSCILLATOR(100), "bdf",
                                     (epi_settings){.rtol = tolerance, .atol = tolerance});
        const sample *x;
        for (int k = samples_of(o, X, &x); k-- > 0;)
            error[i] = fmax(error[i], fabs(x[k].value - cos(x[k].time)));
        steps[i] = (double)o.counters.steps;
    }
    CHECK_NEAR(log(error[0] / error[1]) / log(steps[1] / steps[0]), 5, 0.5);
}

TEST(fixed_steps_are_those_asked_for) {
    const char *decay = MODEL(1, STATE("x", "1.0", "-x") USE("dx", "x") SINK("X", "x.state"));
    const double h = 0.125;
    outcome o = solve_with(decay, "euler", (epi_settings){.step = h});
    CHECK_NEAR(final_value(o, X), pow(1 - h, 8), 1e-15);
    CHECK_NEAR((double)o.counters.steps, 8, 0);
    o = solve_with(decay, "rk4", (epi_settings){.step = h});
    CHECK_NEAR(final_value(o, X), pow(1 - h + h * h / 2 - pow(h, 3) / 6 + pow(h, 4) / 24, 8),
               1e-15);
    o = solve_with(MODEL(4, BALL("", "0.8")), "rk4", (epi_settings){.step = 0.3});
    CHECK_TIMES(o, "Hits.input[0]", 1e-8, impact_time(0.8, 1), impact_time(0.8, 2));
}

TEST(default_tolerances_follow_the_lorenz_system) {
    FOR_EACH_SOLVER(solver) {
        const outcome o =
            solve(MODEL(5, STATE("x", "1.0", "10*(y - x)") STATE("y", "1.0", "x*(25 - z) - y")
                               STATE("z", "1.0", "x*y - 2*z") USE("dx", "x") USE("dx", "y")
                                   USE("dy", "x") USE("dy", "y") USE("dy", "z") USE("dz", "x")
                                       USE("dz", "y") USE("dz", "z") SINK("X", "x.state")),
                  solver);
        CHECK_NEAR(final_value(o, X), -9.370215231, 9e-6);
    }
}

#define ROBERTSON(stop, b_squared)                                                                 \
    MODEL(stop,                                                                                    \
          STATE("a", "1.0", "-0.04*a + 1e4*b*c")                                                   \
              STATE("b", "0.0", "0.04*a - 1e4*b*c - 3e7*" b_squared) STATE("c", "0.0", "3e7*b*b")  \
                  USE("da", "a") USE("da", "b") USE("da", "c") USE("db", "a") USE("db", "b")       \
                      USE("db", "c") USE("dc", "b") SINK("A", "a.state") SINK("B", "b.state"))

TEST(bdf_does_robertson_in_under_a_thousand_steps) {
    FOR_EACH_OF(model, ROBERTSON(40, "b*b"), ROBERTSON(40, "sum({b*b})")) {
        const outcome o = solve(model, "bdf");
        CHECK_NEAR(final_value(o, "A.input[0]"), 0.715827069, 1e-7);
        CHECK_NEAR(final_value(o, "B.input[0]"), 9.18553476e-6, 1e-11);
        CU_ASSERT(o.counters.steps + o.counters.rejected_steps < 1000);
    }
}

/* The value is the reference solution of the Test Set for IVP Solvers. Its jumps take nanoseconds.
 */
TEST(bdf_does_the_stiff_van_der_pol_oscillator) {
    const outcome o =
        solve(MODEL(2, STATE("x", "2.0", "v") STATE("v", "0.0", "((1 - x*x)*v - x)/1e-6")
                           USE("dx", "v") USE("dv", "x") USE("dv", "v") SINK("X", "x.state")),
              "bdf");
    CHECK_NEAR(final_value(o, X), 1.706167732170483, 1e-6);
}

TEST(time_constants_below_a_tick_are_followed) {
    const outcome o = solve(
        MODEL(1, STATE("x", "0.0", "1e13*(cos(time) - x)") USE("dx", "x") SINK("X", "x.state")),
        "bdf");
    CHECK_NEAR(final_value(o, X), cos(1), 1e-8);
}

TEST(explicit_solvers_suggest_auto_for_a_stiff_problem) {
    FOR_EACH_OF(solver, "dopri5", "rk8pd") {
        const outcome o = solve_with(ROBERTSON(40, "b*b"), solver, (epi_settings){0});
        CHECK_CONTAINS(o.warnings, "stiff");
        CHECK_CONTAINS(o.warnings, "--solver auto");
        CHECK_NEAR(final_value(o, "A.input[0]"), 0.715827069, 1e-7);
        const char *mild = MODEL(10, STATE("x", "1.0", "1000*(cos(time) - x)") USE("dx", "x"));
        CHECK_CONTAINS(solve_with(mild, solver, (epi_settings){0}).warnings,
                       "x: the model is stiff");
        solve(OSCILLATOR(3000), solver);
    }
}

TEST(failures_name_the_integrator_and_the_time) {
    FOR_EACH_SOLVER(solver) {
        outcome o =
            solve_with(MODEL(2, STATE("x", "1.0", "x*x") USE("dx", "x") SINK("X", "x.state")),
                       solver, (epi_settings){0});
        const sample *x;
        const int count = samples_of(o, X, &x);
        CHECK_CONTAINS(o.error, "x: the step size has collapsed");
        CHECK_NEAR(x[count - 1].time, 1, 1e-6);
        FOR_EACH_OF(model, MODEL(2, STATE("x", "0.0", "sqrt(1 - time)")),
                    MODEL(2, STATE("x", "0.0", "sum({sqrt(1 - time)})"))) {
            o = solve_with(model, solver, (epi_settings){0});
            CHECK_CONTAINS(o.error, "x: its ");
            CHECK_CONTAINS(o.error, "NaN");
        }
    }
    const outcome o = solve_with(ROBERTSON(40, "b*b"), "euler", (epi_settings){0});
    CHECK_CONTAINS(o.error, "smaller --step");
}

TEST(a_clone_goes_on_bit_for_bit) {
    FOR_EACH_OF(model, ROBERTSON(1, "b*b"), ROBERTSON(0.1, "sum({b*b})"),
                MODEL(9, BALL("", "0.8") STATE("a", "0.0", "abs(x - 3) - a") USE("da", "a")
                             USE("da", "x") SINK("A", "a.state"))) {
        FOR_EACH_SOLVER(solver) {
            const sample *whole, *cloned;
            const int count = samples_of(simulate(model, &(simulation){{.solver = solver}}),
                                         "A.input[0]", &whole);
            const outcome o = simulate(model, &(simulation){{.solver = solver}, .clone_every = 7});
            CU_ASSERT_FATAL(count > 20 && samples_of(o, "A.input[0]", &cloned) == count);
            for (int i = 0; i < count; i++)
                CU_ASSERT(whole[i].time == cloned[i].time && whole[i].value == cloned[i].value);
        }
    }
}

TEST(steps_are_the_same_whether_or_not_anyone_watches_them) {
#define SAMPLED                                                                                    \
    STATE("x", "1.0", "sin(9*time) - x")                                                           \
    USE("dx", "x")                                                                                 \
    ACTOR("S", "PeriodicSampler", "samplePeriod='7.0'")                                            \
    LINK("x.state", "S.input") SINK("X", "S.output")
    FOR_EACH_OF(solver, "dopri5", "rk8pd", "bdf", "rk4") {
        const outcome alone = solve(MODEL(30, SAMPLED), solver);
        const outcome watched = solve(MODEL(30, SAMPLED SINK("W", "x.state")), solver);
        CHECK_NEAR(final_value(alone, X), final_value(watched, X), 0);
        CU_ASSERT(alone.counters.steps == watched.counters.steps);
        CU_ASSERT(alone.counters.iterations < watched.counters.iterations);
    }
}

/* x' = -x(t - 1) with a history of ones is a polynomial in each second, and -1/6 at 3. */
TEST(a_delay_in_a_loop_keeps_its_accuracy) {
    FOR_EACH_SOLVER(solver) {
        const outcome o = solve(
            MODEL(3,
                  STATE("x", "1.0", "-y") ACTOR("D", "ContinuousTimeDelay", "initialOutput='1.0'")
                      LINK("x.state", "D.input") LINK("D.output", "dx.y") SINK("X", "x.state")),
            solver);
        CHECK_NEAR(final_value(o, X), -1.0 / 6, 1e-6);
    }
}
