/* The accurate solvers in modal models and under DE, and recording on a grid. */
#include "tests/accurate/models.h"

#define X "X.input[0]"
#define INNER "<director class='Continuous'/>"
#define MODE(name, attributes, target)                                                             \
    "<state name='" name "' " attributes ">" INNER STATE("x", "20.0", "0.2*(" target " - x)")      \
        USE("dx", "x") LINK("x.state", "y") "</state>"
#define THERMOSTAT(hot, cold)                                                                      \
    "<entity name='Room' class='ModalModel'><port name='y' direction='output'/><port name='e' "    \
    "direction='output'/>" MODE("on", "initial='true'", "30")                                      \
        MODE("off", "", "10") "<transition from='on' to='off' guard='" hot                         \
                              "' output='e = 1' set='off.x.initialState = y'/>"                    \
                              "<transition from='off' to='on' guard='" cold                        \
                              "' output='e = 0' set='on.x.initialState = y'/></entity>" SINK(      \
                                  "Events", "Room.e") SINK("X", "Room.y")

TEST(transitions_are_located) {
    const double first = 5 * log(10.0 / 8), next = 5 * log(12.0 / 8);
    FOR_EACH_OF(model, MODEL(6, THERMOSTAT("y >= 22", "y &lt;= 18")),
                MODEL(6, THERMOSTAT("y == 22", "y == 18")),
                MODEL(6, THERMOSTAT("sum({y}) > 22", "sum({y}) &lt; 18"))) {
        FOR_EACH_SOLVER(solver)
        CHECK_TIMES(solve(model, solver), EVENTS, 1e-6, first, first + next, first + 2 * next);
    }
}

TEST(a_guard_that_is_true_only_briefly_is_taken) {
    FOR_EACH_SOLVER(solver) {
        const outcome o =
            solve(MODEL(6, THERMOSTAT("y > 21 &amp;&amp; y &lt; 21.000001", "false")), solver);
        CHECK_TIMES(o, EVENTS, 1e-6, 5 * log(10.0 / 9));
    }
}

/* x' = u - x, where u steps to 1 at 0.15 s, and each crossing of 0.5 comes back 0.01 s later as a
 * new u, of 0. The second input is not yet known when the step that holds it is taken. */
#define UNDER_DE                                                                                   \
    "<model name='M'><director class='DE' stopTime='3'/>" ACTOR(                                   \
        "On", "SingleEvent",                                                                       \
        "time='0.15' value='1.0'") "<entity name='P'>" INNER                                       \
                                   "<port name='u' direction='input'/><port name='e' "             \
                                   "direction='output'/>" ACTOR("Hold", "ZeroOrderHold",           \
                                                                "defaultValue='0.0'")              \
                                       LINK("u", "Hold.input") STATE("x", "0.0", "u - x")          \
                                           USE("dx", "x") LINK("Hold.output", "dx.u") DETECTOR(    \
                                               "D", "x.state",                                     \
                                               "level='0.5' value='0.0' direction='rising'")       \
                                               LINK("D.output", "e")                               \
                                                   SINK("X", "x.state") "</entity>" ACTOR(         \
                                                       "Wait", "TimeDelay",                        \
                                                       "delay='0.01'") ACTOR("Both", "Merge", "")  \
                                                       LINK("P.e", "Wait.input")                   \
                                                           LINK("On.output", "Both.input")         \
                                                               LINK("Wait.output", "Both.input")   \
                                                                   LINK("Both.output", "P.u")      \
                                                                       SINK("Events",              \
                                                                            "P.e") "</model>"

static double under_de(double t) {
    const double off = 0.16 + log(2);
    if (t > off) return under_de(off) * exp(off - t);
    return t < 0.15 ? 0 : 1 - exp(0.15 - t);
}

TEST(a_solver_runs_ahead_of_discrete_events) {
    FOR_EACH_SOLVER(solver) {
        const outcome o = solve(UNDER_DE, solver);
        CHECK_TIMES(o, EVENTS, 1e-6, 0.15 + log(2));
        CHECK_NEAR(final_value(o, "P." X), under_de(3), 1e-6);
        const outcome cloned =
            simulate(UNDER_DE, &(simulation){{.solver = solver}, .clone_every = 1});
        CHECK_TEXT(trace_of(cloned, "P." X), trace_of(o, "P." X));
    }
}

/* Checks that each multiple of 0.01 up to `stop` is sampled, and returns how many other times are.
 */
static int check_grid(outcome o, const char *signal, double stop, double (*exact)(double),
                      double tolerance) {
    const sample *x;
    const int count = samples_of(o, signal, &x);
    int points = 0, others = 0;
    for (int i = 0; i < count; i++) {
        CHECK_NEAR(x[i].value, exact(x[i].time), tolerance);
        if (i && x[i].time == x[i - 1].time) continue;
        *(fabs(x[i].time - points * 0.01) < 1e-12 ? &points : &others) += 1;
    }
    CHECK_NEAR(points, stop * 100 + 1, 0);
    return others;
}

static double height(double t) {
    const double first = impact_time(0.8, 1);
    return t < first ? 10 - 4.9 * t * t : (t - first) * (0.8 * 9.8 * first - 4.9 * (t - first));
}

TEST(the_grid_has_its_points_and_the_events_and_nothing_else) {
    const epi_settings grid = {.interval = 0.01};
    FOR_EACH_OF(solver, "dopri5", "rk8pd", "bdf", "rk4", "ExplicitRK23Solver",
                "ExplicitRK45Solver") {
        const double tolerance = solver[0] == 'E' ? 1e-3 : 1e-6;
        const char *ball = MODEL(3, BALL("", "0.8") SINK("X", "x.state") SINK("V", "v.state"));
        outcome o = solve_with(ball, solver, grid);
        CHECK_NEAR(check_grid(o, X, 3, height, tolerance), 1, 0);
        CHECK_NEAR(final_value(o, X), final_value(solve(ball, solver), X), 0);
        const sample *v;
        CU_ASSERT_FATAL(samples_of(o, "V.input[0]", &v) > 146);
        CHECK_NEAR(v[143].value, -14, tolerance);
        CHECK_NEAR(v[145].value, 11.2, tolerance);
        CHECK_NEAR(v[145].time, v[143].time, 0);

        o = solve_with(UNDER_DE, solver, grid);
        /* The crossing, the second input, and the ends of the steps that the two inputs cut. */
        CU_ASSERT(check_grid(o, "P." X, 3, under_de, tolerance * 5) <= 4);
        CHECK_NEAR(final_value(o, "P." X), final_value(solve(UNDER_DE, solver), "P." X), 0);
    }
}

/* The delay keeps each switch a surprise. The mode `on` is active until 0.37 and from 1.07, so its
 * own time reaches 0.5 at 1.2. */
#define SUSPENDED(director, contents)                                                              \
    "<model name='M'><director class='" director "' stopTime='1.5'/>"                              \
    "<entity name='Clock' class='DiscreteClock' period='0.7' offsets='{0.3}'/>"                    \
    "<entity name='Delay' class='TimeDelay' delay='0.07'/>"                                        \
    "<entity name='Modes' class='ModalModel'>"                                                     \
    "<port name='k' direction='input'/><port name='y' direction='output'/>"                        \
    "<state name='on'>" contents "</state><state name='off'/>"                                     \
    "<transition from='on' to='off' guard='k_isPresent' preemptive='true'/>"                       \
    "<transition from='off' to='on' guard='k_isPresent' history='true'/></entity>"                 \
    "<entity name='Events' class='Recorder'/>"                                                     \
    "<connect from='Clock' to='Delay'/><connect from='Delay' to='Modes.k'/>"                       \
    "<connect from='Modes.y' to='Events'/></model>"
#define TIMER INNER STATE("x", "0.0", "1.0") DETECTOR("D", "x", "level='0.5'") LINK("D", "y")

TEST(a_mode_under_de_that_is_preempted_within_a_step_resumes_where_it_was) {
    FOR_EACH_SOLVER(solver) CHECK_TIMES(solve(SUSPENDED("DE", TIMER), solver), EVENTS, 1e-9, 1.2);
}

TEST(a_sub_machine_that_may_be_preempted_commits_once_a_step) {
    const char *model = SUSPENDED("Continuous", "<state name='only'>" TIMER "</state>");
    FOR_EACH_SOLVER(solver) CHECK_TIMES(solve(model, solver), EVENTS, 1e-9, 1.2);
}

TEST(time_stands_still_in_a_suspended_sub_machine_under_de) {
    const char *model = SUSPENDED("DE", "<state name='only'>" TIMER "</state>");
    FOR_EACH_SOLVER(solver) CHECK_TIMES(solve(model, solver), EVENTS, 1e-9, 1.2);
}

TEST(a_preempted_de_mode_keeps_the_time_of_the_solver_within_it) {
    const char *model = SUSPENDED("DE", "<entity name='C'><port name='y' direction='output'/>" TIMER
                                        "</entity>" LINK("C", "y"));
    FOR_EACH_SOLVER(solver) CHECK_TIMES(solve(model, solver), EVENTS, 1e-9, 1.2);
}
