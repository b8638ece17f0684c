/* What theory promises of QSS and LIQSS, under both directors. */
#include "tests/qss/methods.h"

#include <stdio.h>

#define SECOND_ORDER(director, integrator, initial, u, f)                                          \
    "<model name='m'><director class='" director "' stopTime='8'/>"                                \
    "<entity name='x' class='" integrator "' " initial "='1.0'/>"                                  \
    "<entity name='v' class='" integrator "'/><entity name='R' class='Recorder'/>"                 \
    "<entity name='f' class='Expression' expression='" f "'/>"                                     \
    "<connect from='x' to='f.x, R'/><connect from='v' to='f.v, x." u ", R'/>"                      \
    "<connect from='f' to='v." u "'/></model>"
#define BOTH(f)                                                                                    \
    {                                                                                              \
        SECOND_ORDER("Continuous", "Integrator", "initialState", "derivative", f),                 \
            SECOND_ORDER("QSS", "QSSIntegrator", "xInit", "u", f)                                  \
    }

static const char *const damped[] = BOTH("-2*x - 3*v");
static double position(double t) { return 2 * exp(-t) - exp(-2 * t); }
static double velocity(double t) { return 2 * exp(-2 * t) - 2 * exp(-t); }

/* The eigenvalues are real and V = [1 1; -1 -2], so |V| |1/V| has the row sums 5 and 7. */
TEST(the_error_on_a_linear_system_is_within_the_bound) {
    for (int i = 0; i < EPI_COUNT(damped); i++)
        EACH_METHOD (m)
            for (double quantum = 1e-2; quantum > 5e-5; quantum /= 10) {
                const outcome o = run_by(damped[i], m->name, quantum);
                const double scale = quantum * (m->is_implicit ? 2 : 1);
                CHECK_NEAR(worst_error(o, "R.input[0]", position), 0, 5 * scale);
                CHECK_NEAR(worst_error(o, "R.input[1]", velocity), 0, 7 * scale);
            }
}

TEST(events_grow_as_the_root_of_the_quantum) {
    for (int i = 0; i < EPI_COUNT(damped); i++)
        EACH_METHOD (m) {
            const double coarse = pow(10, -2.0 * m->order - 0.5), fine = coarse / pow(8, m->order);
            const double few = (double)run_by(damped[i], m->name, coarse).counters.steps;
            const double many = (double)run_by(damped[i], m->name, fine).counters.steps;
            CHECK_NEAR(log(many / few) / log(coarse / fine) * m->order, 1, 0.05);
        }
}

static const char *stiff_model(char *text, size_t size, double k, const char *pull) {
    snprintf(text, size,
             "<model name='m'><director class='Continuous' stopTime='5'/>"
             "<entity name='x' class='Integrator' initialState='1.0'/>"
             "<entity name='y' class='Integrator'/><entity name='R' class='Recorder'/>"
             "<entity name='f' class='Expression' expression='-y'/>"
             "<entity name='g' class='Expression' expression='%.1f*(%s)'/>"
             "<connect from='x' to='g.x, R'/><connect from='y' to='f.y, g.y'/>"
             "<connect from='f' to='x.derivative'/><connect from='g' to='y.derivative'/></model>",
             k, pull);
    return text;
}

#define LINEAR "x - y"
#define CUBIC "x + x*x*x - y - y*y*y"

/* y is pulled to x at the rate k, so that x' = -x up to 1/k. */
TEST(liqss_takes_no_more_events_as_stiffness_grows) {
    static const struct {
        const char *pull, *method;
        double quantum;
    } cases[] = {{LINEAR, "liqss1", 1e-3},
                 {LINEAR, "liqss2", 1e-3},
                 {LINEAR, "liqss3", 1e-3},
                 {CUBIC, "liqss2", 1e-3},
                 {CUBIC, "liqss3", 1e-5}};
    char text[1024];
    for (int i = 0; i < EPI_COUNT(cases); i++) {
        const char *pull = cases[i].pull, *method = cases[i].method;
        const double quantum = cases[i].quantum;
        const outcome mild = run_by(stiff_model(text, sizeof text, 1e4, pull), method, quantum);
        const outcome hard = run_by(stiff_model(text, sizeof text, 1e7, pull), method, quantum);
        CHECK_NEAR((double)hard.counters.steps / (double)mild.counters.steps, 1, 0.25);
        CHECK_NEAR(final_value(hard, "R.input[0]"), exp(-5), 4 * quantum);
    }
    const outcome explicit = run_by(stiff_model(text, sizeof text, 1e4, LINEAR), "qss2", 1e-3);
    CU_ASSERT(explicit.counters.steps > 20 * run_by(text, "liqss2", 1e-3).counters.steps);
}

#define QUADRATURE(f)                                                                              \
    "<model name='m'><director class='Continuous' stopTime='3'/>"                                  \
    "<entity name='x' class='Integrator'/><entity name='R' class='Recorder'/>"                     \
    "<entity name='f' class='Expression' expression='" f "'/>"                                     \
    "<connect from='f' to='x.derivative'/><connect from='x' to='R'/></model>"

TEST(a_rate_whose_series_starts_flat_is_still_followed) {
    EACH_METHOD (m) {
        const double quantum = m->order == 1 ? 1e-4 : 1e-6, tolerance = 50 * quantum;
        CHECK_NEAR(final_value(run_by(QUADRATURE("cos(time)"), m->name, quantum), "R.input[0]"),
                   sin(3), m->order == 1 ? 1e-2 : tolerance);
        CHECK_NEAR(final_value(run_by(QUADRATURE("(time/3)^6"), m->name, quantum), "R.input[0]"),
                   3.0 / 7, m->order == 1 ? 1e-2 : tolerance);
    }
}

TEST(a_rate_that_turns_flat_and_steep_again_is_followed) {
    EACH_METHOD (m) {
        const double quantum = m->order == 1 ? 1e-5 : 1e-7;
        const outcome o = run_by(QUADRATURE("sin(2*pi*time)^8"), m->name, quantum);
        CHECK_NEAR(final_value(o, "R.input[0]"), 3 * 35.0 / 128, 100 * quantum);
    }
}

#define FEEDBACK(stop, f)                                                                          \
    "<model name='m'><director class='Continuous' stopTime='" #stop "'/>"                          \
    "<entity name='x' class='Integrator' initialState='1.0'/><entity name='R' class='Recorder'/>"  \
    "<entity name='f' class='Expression' expression='" f "'/>"                                     \
    "<connect from='f' to='x.derivative'/><connect from='x' to='f.x, R'/></model>"

TEST(liqss_keeps_to_a_curved_balance_at_a_coarse_quantum) {
    EACH_METHOD (m) {
        if (!m->is_implicit) continue;
        const outcome o = run_by(FEEDBACK(10, "1e6*(2 + cos(time) - x*x*x)"), m->name, 1e-3);
        CHECK_NEAR(final_value(o, "R.input[0]"), cbrt(2 + cos(10)), 3e-3);
    }
}

TEST(liqss_follows_time_constants_near_and_below_a_tick) {
    const char *const models[] = {FEEDBACK(1, "3e9*(3 + sin(time) - x)"),
                                  FEEDBACK(1, "1e12*(3 + sin(time) - x)")};
    EACH_METHOD (m) {
        for (int i = 0; m->is_implicit && i < EPI_COUNT(models); i++) {
            const outcome o = run_by(models[i], m->name, 1e-3);
            CHECK_NEAR(final_value(o, "R.input[0]"), 3 + sin(1), 3e-3);
            CU_ASSERT(o.counters.steps < 10000);
        }
    }
}

TEST(a_state_that_grows_without_bound_is_reported) {
    const simulation how = {.model.solver = "qss3", .run = {.atol = 1e-3, .rtol = 1e-3}};
    CHECK_CONTAINS(simulate(FEEDBACK(20, "100*x"), &how).error, "x: its state has grown beyond");
}

TEST(switches_in_a_rate_are_located) {
    CHECK_NEAR(final_value(run_by(QUADRATURE("time > 1.25 ? 2.0 : 1.0"), "qss1", 1), "R.input[0]"),
               4.75, 1e-9);
    CHECK_NEAR(final_value(run_by(QUADRATURE("floor(2*time)"), "qss2", 1), "R.input[0]"), 7.5,
               1e-9);
    CHECK_NEAR(final_value(run_by(QUADRATURE("abs(time - 1)"), "qss2", 1), "R.input[0]"), 2.5,
               1e-9);
    CHECK_NEAR(final_value(run_by(QUADRATURE("sin(50*time) > 0.999 ? 1.0 : 0.0"), "qss2", 1),
                           "R.input[0]"),
               24 * 2 * acos(0.999) / 50, 1e-8);
}

TEST(a_clone_goes_on_bit_for_bit) {
    const char *const models[] = BOTH("-sin(x) - 0.3*abs(v)*v + (time > 2 ? 0.2 : 0.0)");
    for (int i = 0; i < EPI_COUNT(models); i++)
        EACH_METHOD (m) check_clones(models[i], by(m->name, 1e-2), "R.input[0]");
}

TEST(a_rate_that_is_not_finite_is_reported) {
    const char *const models[] = BOTH("log(x - 2) + v");
    for (int i = 0; i < EPI_COUNT(models); i++)
        CHECK_CONTAINS(simulate(models[i], &(simulation){.model.solver = "qss2"}).error,
                       "v: its derivative is NaN");
    const char *const escaping[] = BOTH("x + v*v");
    CHECK_CONTAINS(simulate(escaping[0], &(simulation){.model.solver = "qss2"}).error, "infinit");
}

/* The level of a draining tank is (1 - t/2)², and then stays at 0. */
TEST(q_may_leave_the_domain_of_a_rate_where_x_does_not) {
    const char *tank =
        "<model name='m'><director class='Continuous' stopTime='3'/>"
        "<entity name='x' class='Integrator' initialState='1.0'/><entity name='R' "
        "class='Recorder'/>"
        "<entity name='f' class='Expression' expression='-sqrt(max(x, 0.0))'/>"
        "<connect from='f' to='x.derivative'/><connect from='x' to='f.x, R'/></model>";
    EACH_METHOD (m) CHECK_NEAR(final_value(run_by(tank, m->name, 1e-4), "R.input[0]"), 0, 2e-4);
}

TEST(a_sliding_mode_is_reported_as_chattering) {
    const char *const models[] = BOTH("x + v > 0 ? -4.0 : 4.0");
    for (int i = 0; i < EPI_COUNT(models); i++)
        CHECK_CONTAINS(simulate(models[i], &(simulation){.model.solver = "qss2"}).error,
                       "f: chatter");
}

#define RETUNED(director, integrator, initial, u)                                                  \
    "<model name='m'><property name='k' value='1.0'/><director class='" director                   \
    "' stopTime='3'/>"                                                                             \
    "<entity name='x' class='" integrator "' " initial                                             \
    "='1.0'/><entity name='R' class='Recorder'/>"                                                  \
    "<entity name='f' class='Expression' expression='-k*x'/>"                                      \
    "<entity name='e' class='SingleEvent' time='1.0' value='2.0'/>"                                \
    "<entity name='set' class='SetVariable' variableName='k'/><connect from='e' to='set.input'/>"  \
    "<connect from='x' to='f.x, R'/><connect from='f' to='x." u "'/></model>"

TEST(a_parameter_that_is_assigned_takes_effect_at_once) {
    const char *const models[] = {RETUNED("Continuous", "Integrator", "initialState", "derivative"),
                                  RETUNED("QSS", "QSSIntegrator", "xInit", "u")};
    for (int i = 0; i < EPI_COUNT(models); i++) {
        CHECK_NEAR(final_value(run_by(models[i], "qss3", 1e-8), "R.input[0]"), exp(-5), 1e-8);
        check_clones(models[i], by("qss3", 1e-4), "R.input[0]");
    }
}
