/* FMUs inside models, in both versions and both interfaces. The specimens check the calling
 * sequence, and the expected values are closed forms. */
#include "tests/support/simulate.h"

#include <stdio.h>

#define FOR_EACH_VERSION for (int version = 2; version <= 3; version++)
#define ME "interface='ModelExchange'"
#define CS "interface='CoSimulation'"
#define CONTINUOUS(stop) "<director class='Continuous' solver='dopri5' stopTime='" #stop "'/>"
#define QSS(stop) "<director class='QSS' absoluteQuantum='1e-6' stopTime='" #stop "'/>"
#define DE(stop) "<director class='DE' stopTime='" #stop "'/>"
/* The version takes the place of the question mark. */
#define FMU(name, attributes)                                                                      \
    "<entity name='F' class='FMU' fmuFile='" FMUS name "?.fmu' " attributes "/>"
#define RECORD(ports) "<entity name='R' class='Recorder'/><connect from='" ports "' to='R'/>"
#define FIRST "R.input[0]"
#define SECOND "R.input[1]"

static outcome run_as(int version, const char *body, simulation how) {
    char xml[4096];
    snprintf(xml, sizeof xml, "<model name='m'>%s</model>", body);
    for (char *mark = xml; (mark = strstr(mark, "?.fmu"));) *mark = (char)('0' + version);
    return simulate(xml, &how);
}

static outcome solve(int version, const char *solver, const char *body) {
    const outcome o = run_as(version, body, (simulation){.model.solver = solver});
    CHECK_TEXT(o.error, "");
    return o;
}

static outcome run(int version, const char *body) { return solve(version, NULL, body); }

static sample first_at_least(outcome o, const char *signal, double value) {
    const sample *samples;
    for (int i = 0, count = samples_of(o, signal, &samples); i < count; i++)
        if (samples[i].value >= value) return samples[i];
    return (sample){NAN};
}

static sample last_of(outcome o, const char *signal) {
    const sample *samples;
    const int count = samples_of(o, signal, &samples);
    return count ? samples[count - 1] : (sample){NAN, 0, NAN, ""};
}

/* The ball falls 5 m under 10 m/s², lands at 1 s and at 2.6 s, and leaves at 6.4 m/s. */
#define BALL(attributes) FMU("ball", attributes) RECORD("F.h, F.bounces")
static void check_ball(outcome o, double tolerance) {
    CHECK_NEAR(first_at_least(o, SECOND, 1).time, 1, tolerance);
    CHECK_NEAR(first_at_least(o, SECOND, 2).time, 2.6, tolerance);
    CHECK_NEAR(final_value(o, FIRST), 6.4 * 0.4 - 5 * 0.16, 10 * tolerance);
}

TEST(state_events_under_every_solver) {
    static const struct {
        const char *name;
        double tolerance;
    } solvers[] = {{"dopri5", 1e-9},
                   {"rk8pd", 1e-9},
                   {"rk4", 1e-9},
                   {"bdf", 1e-4},
                   {"ExplicitRK23Solver", 1e-6},
                   {"ExplicitRK45Solver", 1e-6}};
    FOR_EACH_VERSION
    for (int i = 0; i < EPI_COUNT(solvers); i++)
        check_ball(solve(version, solvers[i].name, CONTINUOUS(3) BALL(ME)), solvers[i].tolerance);
}

TEST(state_events_under_qss) {
    FOR_EACH_VERSION {
        check_ball(solve(version, "qss2", QSS(3) BALL("")), 1e-8);
        check_ball(solve(version, "qss3", QSS(3) BALL("")), 1e-8);
    }
}

TEST(an_early_return_is_an_event) {
    check_ball(run(3, CONTINUOUS(3) BALL(CS)), 1e-9);
    check_ball(solve(3, "ExplicitRK23Solver", CONTINUOUS(3) BALL(CS)), 1e-9);
    check_ball(run(3, DE(3) BALL("")), 1e-9);
}

TEST(an_fmu_that_returns_late_is_not_asked_for_an_empty_step) {
#define FINE FMU("stair", CS " communicationStep='0.0004'") RECORD("F.count")
    static const char *const bodies[] = {CONTINUOUS(0.34) FINE, DE(0.34) FINE};
    for (int i = 0; i < EPI_COUNT(bodies); i++) {
        const outcome o = run(3, bodies[i]);
        CHECK_NEAR(first_at_least(o, FIRST, 1).time, 1.0 / 3, 1e-3);
        CHECK_NEAR(last_of(o, FIRST).time, 0.34, 1e-12);
    }
}

TEST(without_early_return_events_show_at_the_next_point) {
    const outcome o = run(2, DE(3) BALL("communicationStep='0.3'"));
    CHECK_NEAR(first_at_least(o, SECOND, 1).time, 1.2, 1e-12);
    CHECK_NEAR(final_value(o, FIRST), 1.76, 1e-9);
}

TEST(rounds_of_an_event_are_microsteps) {
    FOR_EACH_VERSION {
        const outcome o = run(version, CONTINUOUS(9) FMU("stair", ME) RECORD("F.count, F.copy"));
        CHECK_NEAR(first_at_least(o, FIRST, 2).time, 2.0 / 3, 1e-10);
        CU_ASSERT_EQUAL(first_at_least(o, FIRST, 2).microstep, 1);
        CU_ASSERT_EQUAL(first_at_least(o, SECOND, 2).microstep, 2);
    }
}

TEST(step_events) {
#define WHEEL FMU("wheel", ME) RECORD("F.turns, F.total")
    static const char *const bodies[] = {CONTINUOUS(3.5) WHEEL, QSS(3.5) WHEEL};
    FOR_EACH_VERSION
    for (int i = 0; i < EPI_COUNT(bodies); i++) {
        const outcome o = solve(version, i ? "qss2" : NULL, bodies[i]);
        CHECK_NEAR(final_value(o, FIRST), 3, 0);
        CHECK_NEAR(final_value(o, SECOND), 3.5, 1e-9);
    }
}

TEST(a_discarded_evaluation_shortens_the_step) {
    static const char *const solvers[] = {"dopri5", "rk8pd", "bdf", "ExplicitRK45Solver"};
    FOR_EACH_VERSION
    for (int i = 0; i < EPI_COUNT(solvers); i++) {
        const outcome o =
            solve(version, solvers[i], CONTINUOUS(1) FMU("lag", "longest='0.02'") RECORD("F.x"));
        CHECK_NEAR(final_value(o, FIRST), exp(-1), 1e-5);
        CU_ASSERT(o.counters.steps >= 50);
    }
}

TEST(an_fmu_may_end_the_run) {
    static const char *const bodies[] = {
#define STAIR(attributes) FMU("stair", attributes) RECORD("F.copy")
        CONTINUOUS(9) STAIR(ME), CONTINUOUS(9) STAIR(CS), QSS(9) STAIR(ME)};
    FOR_EACH_VERSION
    for (int i = 0; i < EPI_COUNT(bodies); i++) {
        const sample last = last_of(run(version, bodies[i]), FIRST);
        CHECK_NEAR(last.time, 4.0 / 3, 1e-10);
        CHECK_NEAR(last.value, 4, 0);
    }
}

/* x' = -2x - x. */
#define LOOP(name, attributes)                                                                     \
    FMU(name, attributes)                                                                          \
    RECORD("F.x")                                                                                  \
    "<entity name='K' class='Scale' factor='-2.0'/>"                                               \
    "<connect from='F.x' to='K'/><connect from='K' to='F.u'/>"

TEST(feedback_through_a_state) {
    FOR_EACH_VERSION {
        CHECK_NEAR(final_value(run(version, CONTINUOUS(1) LOOP("lag", ME)), FIRST), exp(-3), 1e-6);
        const char *const solvers[] = {"QSS2", "qss3", "liqss2", "liqss3"};
        for (int i = 0; i < EPI_COUNT(solvers); i++)
            CHECK_NEAR(final_value(solve(version, solvers[i], QSS(1) LOOP("lag", ME)), FIRST),
                       exp(-3), 3e-6);
    }
}

TEST(co_simulation_holds_inputs_for_a_step) {
    const double held = pow(3 * exp(-0.25) - 2, 4);
    static const char *const bodies[] = {CONTINUOUS(1) LOOP("lag", CS), DE(1) LOOP("lag", CS),
                                         CONTINUOUS(1) LOOP("lag-plain", CS),
                                         DE(1) LOOP("lag-plain", CS)};
    FOR_EACH_VERSION
    for (int i = 0; i < EPI_COUNT(bodies); i++)
        CHECK_NEAR(final_value(run(version, bodies[i]), FIRST), held, 1e-7);
}

TEST(direct_dependencies_make_loops) {
    FOR_EACH_VERSION {
#define SHORT_CIRCUIT FMU("lag", ME) "<connect from='F.sum_y' to='F.u'/>"
        CHECK_CONTAINS(run_as(version, CONTINUOUS(1) SHORT_CIRCUIT, (simulation){0}).error, "loop");
        CHECK_CONTAINS(run_as(version, QSS(1) SHORT_CIRCUIT, (simulation){0}).error, "loop");
        const outcome o =
            run(version, CONTINUOUS(1) LOOP("lag", ME) "<connect from='F.sum_y' to='R'/>");
        CHECK_NEAR(final_value(o, SECOND), -exp(-3), 1e-6);
    }
}

TEST(an_unused_output_does_not_make_the_others_early) {
#define FED_AT_START                                                                               \
    DE(1)                                                                                          \
    FMU("echo", ME)                                                                                \
    RECORD("F.real_out")                                                                           \
    "<entity name='S' class='SingleEvent' time='0.0' value='2.5'/>"                                \
    "<connect from='S' to='F.real_in'/>"
    FOR_EACH_VERSION CHECK_NEAR(first_at_least(run(version, FED_AT_START), FIRST, 0).value, 2.5, 0);
}

TEST(aliases_name_ports_and_parameters) {
    const outcome o = run(3, CONTINUOUS(1) FMU("lag", "also_gain_k='2'") RECORD("F.also_x"));
    CHECK_NEAR(final_value(o, FIRST), exp(-2), 1e-6);
}

/* The input becomes 2 at 0.6, between two communication points. */
#define KICKED(name, attributes)                                                                   \
    FMU(name, attributes)                                                                          \
    RECORD("F.x")                                                                                  \
    "<entity name='S' class='SingleEvent' time='0.6' value='2.0'/><connect from='S' to='F.u'/>"
static double after_kick(double t) { return exp(-1) + 2 * (1 - exp(t - 1)); }

TEST(an_input_event_takes_effect_at_once_if_the_fmu_can_go_back) {
    static const char *const bodies[] = {CONTINUOUS(1) KICKED("lag", ME), DE(1) KICKED("lag", CS),
                                         CONTINUOUS(1) KICKED("lag", CS)};
    FOR_EACH_VERSION {
        for (int i = 0; i < EPI_COUNT(bodies); i++)
            CHECK_NEAR(final_value(run(version, bodies[i]), FIRST), after_kick(0.6), 1e-6);
        CHECK_NEAR(final_value(solve(version, "qss2", QSS(1) KICKED("lag", ME)), FIRST),
                   after_kick(0.6), 2e-6);
    }
}

TEST(otherwise_it_waits_for_the_next_point) {
    FOR_EACH_VERSION {
        CHECK_NEAR(final_value(run(version, CONTINUOUS(1) KICKED("lag-plain", CS)), FIRST),
                   after_kick(0.75), 1e-6);
        CHECK_NEAR(final_value(run(version, DE(1) KICKED("lag-plain", CS)), FIRST),
                   after_kick(0.75), 1e-6);
    }
}

TEST(a_discarded_step_is_shortened) {
#define PICKY(name) FMU(name, CS " longest='0.1'") RECORD("F.x")
    FOR_EACH_VERSION {
        const outcome o = run(version, CONTINUOUS(1) PICKY("lag"));
        CHECK_NEAR(final_value(o, FIRST), exp(-1), 1e-6);
        CHECK_CONTAINS(o.warnings, "the FMU says: steps are limited");
        CHECK_NEAR(final_value(run(version, DE(1) PICKY("lag")), FIRST), exp(-1), 1e-6);
        CHECK_CONTAINS(run_as(version, DE(1) PICKY("lag-plain"), (simulation){0}).error,
                       "set a smaller communicationStep: the step is too long");
    }
}

TEST(failures_quote_the_fmu) {
    FOR_EACH_VERSION {
        const outcome o =
            run_as(version, CONTINUOUS(1) FMU("lag", "failure='0.5'"), (simulation){0});
        CU_ASSERT_EQUAL(o.fault, EPI_FAULT_RUN);
        CHECK_CONTAINS(o.error, "Derivatives: the boiler has burst at x, #1");
    }
}

static void check_echo(int version, const char *name, const char *value, const char *expected) {
    static const char *const settings[] = {CONTINUOUS(1) FMU("echo", ME), QSS(1) FMU("echo", ME),
                                           CONTINUOUS(1) FMU("echo", CS), DE(1) FMU("echo", CS)};
    for (int i = 0; i < EPI_COUNT(settings); i++) {
        char body[1024];
        snprintf(body, sizeof body,
                 "%s<entity name='S' class='SingleEvent' time='0.6' value='%s'/>"
                 "<connect from='S' to='F.%s_in'/>" RECORD("F.%s_out"),
                 settings[i], value, name, name);
        CHECK_TEXT(last_of(run(version, body), FIRST).text, expected ? expected : value);
    }
}

TEST(every_type_goes_in_and_out) {
    FOR_EACH_VERSION {
        check_echo(version, "real", "2.5", NULL);
        check_echo(version, "integer", "-7", NULL);
        check_echo(version, "boolean", "false", NULL);
        check_echo(version, "option", "2", NULL);
        check_echo(version, "text", "\"hello\"", NULL);
    }
    check_echo(3, "single", "0.375", NULL);
    check_echo(3, "tiny", "-128", NULL);
    check_echo(3, "word", "65535", NULL);
    check_echo(3, "huge", "5000000000L", NULL);
    check_echo(3, "bytes", "\"FF41\"", "\"ff41\"");
}

TEST(structural_parameters_size_arrays) {
#define VECTOR(attributes) FMU("vector", attributes " n='3' rates='{0, 1, 2}'") RECORD("F.x")
    static const char *const bodies[] = {CONTINUOUS(1) VECTOR(ME), CONTINUOUS(1) VECTOR(CS)};
    for (int i = 0; i < EPI_COUNT(bodies); i++) {
        const char *text = last_of(run(3, bodies[i]), FIRST).text;
        CHECK_CONTAINS(text, "{1.0, 0.3678");
        CHECK_CONTAINS(text, ", 0.1353");
    }
}

TEST(mistakes_are_explained) {
    static const char *const cases[][2] = {
        {DE(1) FMU("lag", "longset='1'"), "no variable 'longset'; did you mean 'longest'?"},
        {DE(1) FMU("lag", "sum_y='1'"), "'sum_y' is constant or calculated"},
        {DE(1) FMU("ball", "") RECORD("F.bounce"), "did you mean 'bounces'?"},
        {DE(1) FMU("ball", "") "<connect from='F.v' to='F.h'/>", "nothing can feed it"},
        {DE(1) FMU("echo", "tiny_in='128'"), "whole number from -128 to 127, not 128"},
        {DE(1) FMU("echo", "boolean_in='2'"), "takes true or false, not 2"},
        {DE(1) FMU("vector", "rates='{1, 2, 3}'"), "'rates' takes 2 elements"},
        {"<director class='SR'/>" FMU("lag", ""), "needs a Continuous, DE or QSS director"},
        {DE(1) "<entity name='F' class='ptolemy.actor.lib.fmi.FMUImport'/>", "set fmuFile"},
    };
    for (int i = 0; i < EPI_COUNT(cases); i++) {
        const outcome o = run_as(3, cases[i][0], (simulation){0});
        CU_ASSERT_EQUAL(o.fault, EPI_FAULT_MODEL);
        CHECK_CONTAINS(o.error, cases[i][1]);
    }
}

/* Each time x falls to 1/2 the refinement starts again from x = 2, so that at 3 ln 2 + 0.5 it has
 * been running for 0.5. */
#define RESTARTING(attributes)                                                                     \
    CONTINUOUS(2.5794415417)                                                                       \
    "<entity name='M' class='ModalModel'><port name='x' direction='output'/>"                      \
    "<state name='a' initial='true'><director class='Continuous'/>" FMU(                           \
        "lag", attributes) "<connect from='F.x' to='x'/></state>"                                  \
                           "<transition from='a' to='a' guard='x &lt; 0.5' set='a.F.x = "          \
                           "2.0'/></entity>" RECORD("M.x")

TEST(in_a_refinement_that_is_reset) {
    FOR_EACH_VERSION {
        CHECK_NEAR(final_value(run(version, RESTARTING(ME)), FIRST), 2 * exp(-0.5), 1e-5);
        CHECK_NEAR(final_value(solve(version, "ExplicitRK45Solver", RESTARTING(ME)), FIRST),
                   2 * exp(-0.5), 1e-3);
        CHECK_NEAR(final_value(run(version, RESTARTING(CS " communicationStep='0.002'")), FIRST),
                   2 * exp(-0.5), 1e-5);
    }
}

#define NESTED(director, attributes)                                                               \
    director                                                                                       \
        "<entity name='N'><director class='Continuous' solver='dopri5'/>"                          \
        "<port name='h' direction='output'/><port name='n' direction='output'/>" FMU(              \
            "ball", attributes) "<connect from='F.h' to='h'/>"                                     \
                                "<connect from='F.bounces' to='n'/></entity>" RECORD("N.h, N.n")

TEST(nested_and_embedded) {
    check_ball(run(3, NESTED(CONTINUOUS(3), CS)), 1e-9);
    FOR_EACH_VERSION {
        check_ball(run(version, NESTED(CONTINUOUS(3), ME)), 1e-9);
        check_ball(solve(version, "ExplicitRK23Solver", NESTED(CONTINUOUS(3), ME)), 1e-6);
        CHECK_NEAR(first_at_least(run(version, NESTED(DE(3), ME)), SECOND, 2).time, 2.6, 1e-9);
    }
}

TEST(tunable_parameters_take_events) {
    FOR_EACH_VERSION {
#define RETUNED(attributes)                                                                        \
    CONTINUOUS(1)                                                                                  \
    FMU("lag", attributes)                                                                         \
    RECORD("F.x")                                                                                  \
    "<entity name='S' class='SingleEvent' time='0.6' "                                             \
    "value='3.0'/><connect from='S' to='F.gain_k'/>"
        CHECK_NEAR(final_value(run(version, RETUNED(ME)), FIRST), exp(-1.8), 1e-6);
        CHECK_NEAR(final_value(run(version, RETUNED(CS)), FIRST), exp(-1.8), 1e-6);
    }
}

TEST(a_stiff_fmu_takes_few_implicit_steps) {
    const char *const solvers[] = {"liqss1", "liqss2", "liqss3"};
    for (int i = 0; i < EPI_COUNT(solvers); i++) {
        const outcome o = solve(3, solvers[i],
                                "<director class='QSS' absoluteQuantum='1e-3' stopTime='1'/>" FMU(
                                    "lag", "gain_k='1e6' u='3.3333e5'") RECORD("F.x"));
        CHECK_NEAR(final_value(o, FIRST), 0.33333, 2e-3);
        CU_ASSERT(o.counters.events < 5000);
    }
}

TEST(clones_go_on_as_the_original_would) {
    static const char *const bodies[] = {CONTINUOUS(3) BALL(ME),  CONTINUOUS(3) BALL(CS),
                                         DE(1) KICKED("lag", CS), CONTINUOUS(1) KICKED("lag", CS),
                                         CONTINUOUS(9) STAIR(ME), QSS(9) STAIR(ME),
                                         RESTARTING(ME)};
    FOR_EACH_VERSION
    for (int i = 0; i < EPI_COUNT(bodies); i++)
        CHECK_TEXT(trace_of(run_as(version, bodies[i], (simulation){.clone_every = 1}), FIRST),
                   trace_of(run(version, bodies[i]), FIRST));
}

TEST(an_fmu_without_a_state_refuses_to_be_cloned) {
    const outcome o = run_as(2, CONTINUOUS(1) FMU("lag-plain", ""), (simulation){.clone_every = 2});
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_UNSUPPORTED);
    CHECK_CONTAINS(o.error, "cannot be cloned or checkpointed");
}

TEST(a_single_instance_fmu_may_be_used_twice) {
    const outcome o =
        run(2, CONTINUOUS(1) FMU("lag-plain", "") "<entity name='G' class='FMU' fmuFile='" FMUS
                                                  "lag-plain?.fmu' x='0.0'/>"
                                                  "<connect from='F.x' to='G.u'/>" RECORD("G.x"));
    CHECK_NEAR(final_value(o, FIRST), exp(-1), 1e-6);
}

/* Each starts at its input, so the last stays at 5 from the first sample on. */
TEST(starts_pass_along_a_chain_in_any_order) {
#define FOLLOWER "<entity name='%c' class='FMU' fmuFile='" FMUS "follower?.fmu' %s/>"
    static const char *const settings[][2] = {
        {CONTINUOUS(1), ME}, {CONTINUOUS(1), CS}, {DE(1), CS}, {QSS(1), ME}};
    static const char *const orders[] = {"ABC", "CBA", "BCA"};
    FOR_EACH_VERSION
    for (int i = 0; i < EPI_COUNT(settings); i++)
        for (int j = 0; j < EPI_COUNT(orders); j++) {
            char body[2048];
            const char *how = settings[i][1], *order = orders[j];
            snprintf(body, sizeof body,
                     "%s" FOLLOWER FOLLOWER FOLLOWER "<entity name='S' class='%s' value='5.0'/>"
                     "<connect from='S' to='A.u'/><connect from='A.x' to='B.u'/>"
                     "<connect from='B.x' to='C.u'/>" RECORD("C.x"),
                     settings[i][0], order[0], how, order[1], how, order[2], how,
                     i < 2 ? "Const" : "SingleEvent");
            const sample *samples;
            const int count = samples_of(run(version, body), FIRST, &samples);
            CU_ASSERT(count > 0);
            for (int k = 0; k < count; k++) CHECK_NEAR(samples[k].value, 5, 0);
        }
}

TEST(a_start_that_feeds_itself_must_agree) {
#define HALVED(attributes)                                                                         \
    CONTINUOUS(1)                                                                                  \
    FMU("follower", attributes)                                                                    \
    RECORD("F.x")                                                                                  \
    "<entity name='E' class='Expression' expression='x / 2 + 1'/>"                                 \
    "<connect from='F.x' to='E.x'/><connect from='E' to='F.u'/>"
    FOR_EACH_VERSION {
        CHECK_CONTAINS(run_as(version, HALVED(ME), (simulation){0}).error, "set the parameter 'u'");
        CHECK_CONTAINS(run_as(version, HALVED(CS), (simulation){0}).error, "set the parameter 'u'");
        CHECK_NEAR(final_value(run(version, HALVED(ME " u='2.0'")), FIRST), 2, 0);
    }
}

TEST(one_output_may_feed_the_input_of_another) {
    const outcome o =
        run(3, CONTINUOUS(1) FMU("echo", ME " real_in='2.5'")
                   RECORD("F.integer_out") "<entity name='S' class='Const' value='true'/><connect "
                                           "from='S' to='F.boolean_in'/>"
                                           "<connect from='F.letter' to='F.integer_in'/>");
    CHECK_NEAR(final_value(o, FIRST), 'a', 0);
}

TEST(nominals_scale_an_absolute_tolerance) {
    const outcome o = run(3, "<director class='Continuous' solver='bdf' errorTolerance='1e-7' "
                             "maxStepSize='9' stopTime='3'/>" FMU("tiny", "") RECORD("F.x"));
    CHECK_NEAR(final_value(o, FIRST) * 1e9, exp(-3), 1e-5);
}

TEST(the_fmu_is_told_the_tolerance) {
#define TOLD(director, attributes) director FMU("witness", attributes) RECORD("F.tolerance")
#define FUSSY "<director class='Continuous' errorTolerance='1e-5' stopTime='1'/>"
    FOR_EACH_VERSION {
        CHECK_NEAR(final_value(run(version, TOLD(FUSSY, ME)), FIRST), 1e-5, 0);
        CHECK_NEAR(final_value(run(version, TOLD(FUSSY, CS)), FIRST), 1e-5, 0);
        CHECK_NEAR(final_value(run(version, TOLD(CONTINUOUS(1), ME)), FIRST), 1e-9, 0);
    }
}

TEST(a_jump_of_a_continuous_input_is_an_event_in_co_simulation) {
#define JUMP(director)                                                                             \
    director FMU("witness", CS) RECORD("F.y") "<entity name='S' class='SingleEvent' time='0.15' "  \
                                              "value='2.0'/><connect from='S' to='F.u'/>"
    CHECK_NEAR(first_at_least(run(3, JUMP(CONTINUOUS(1))), FIRST, 2).time, 0.15, 1e-12);
    CHECK_NEAR(first_at_least(run(3, JUMP(DE(1))), FIRST, 2).time, 0.15, 1e-12);
}

TEST(a_time_event_that_is_due_happens_at_once) {
    FOR_EACH_VERSION {
        const outcome o =
            run(version, CONTINUOUS(1) FMU("witness", "_asked='0.0'") RECORD("F.rounds"));
        CHECK_NEAR(first_at_least(o, FIRST, 2).time, 0, 0);
    }
}

TEST(a_discarded_access_shortens_the_step) {
    static const char *const solvers[] = {"auto", "bdf", "ExplicitRK45Solver"};
    FOR_EACH_VERSION
    for (int i = 0; i < EPI_COUNT(solvers); i++) {
        outcome o =
            solve(version, solvers[i], CONTINUOUS(1) LOOP("lag", "longest='0.002' manner='1'"));
        CHECK_NEAR(final_value(o, FIRST), exp(-3), 1e-5);
        o = solve(version, solvers[i], CONTINUOUS(1) LOOP("lag", "longest='0.002' manner='2'"));
        CHECK_NEAR(final_value(o, FIRST), exp(-3), 1e-5);
    }
}

/* x is the time, and moves in steps of 0.1. */
TEST(results_are_shown_at_the_time_that_they_belong_to) {
#define COARSE(name) FMU(name, CS " communicationStep='0.15'") RECORD("F.x")
    static const char *const bodies[] = {CONTINUOUS(0.95) COARSE("coarse"), DE(1) COARSE("coarse"),
                                         CONTINUOUS(1) COARSE("coarse-secret"),
                                         DE(1) COARSE("coarse-secret")};
    for (int i = 0; i < EPI_COUNT(bodies); i++) {
        const sample *samples;
        const int count = samples_of(run(3, bodies[i]), FIRST, &samples);
        CU_ASSERT(count > 5);
        for (int k = 0; k < count; k++) CHECK_NEAR(samples[k].value, samples[k].time, 1e-9);
    }
}

TEST(bounds_are_checked) {
    FOR_EACH_VERSION {
        CHECK_CONTAINS(run_as(version, DE(1) FMU("witness", "_asked='-2'"), (simulation){0}).error,
                       "'_asked' must be at least -1, but is -2");
        CHECK_CONTAINS(run(version, CONTINUOUS(1) FMU(
                                        "witness", "") "<entity name='S' class='Const' "
                                                       "value='11.0'/><connect from='S' to='F.u'/>")
                           .warnings,
                       "'u' must be at most 10, but is 11.0");
    }
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST(an_fmu_keeps_its_own_symbols) {
    CHECK_NEAR(final_value(run(3, DE(1) FMU("witness", "") RECORD("F.sum")), FIRST), 42, 0);
}
#endif
