/* Exact QSS methods among events, modes and other directors. */
#include "tests/qss/methods.h"

static double impact(int n) { return sqrt(20 / 9.8) * (1 + 8 * (1 - pow(0.8, n - 1))); }

TEST(the_qss_ball_computes_only_at_impacts) {
    const outcome o = simulate("models/bouncing_ball_qss.xml", NULL);
    const sample *s;
    const int count = samples_of(o, "Impacts.input[0]", &s);
    CHECK_TEXT(o.warnings, "");
    CU_ASSERT_FATAL(count > 20 && impact(count) < 12.8 && impact(count + 1) > 12.8);
    for (int i = 0; i < count; i++) {
        CHECK_NEAR(s[i].time, impact(i + 1), 1e-7);
        CHECK_NEAR(s[i].value, -14 * pow(0.8, i), 1e-6);
    }
    /* Both states are renewed when gravity sets in, and then the height at each impact. */
    CHECK_NEAR((double)o.counters.steps, 2 + count, 0);
    samples_of(o, "Height.input[0]", &s);
    CHECK_NEAR(s[50].value, 10 - 4.9, 1e-9);
    check_clones("models/bouncing_ball_qss.xml", (simulation){0}, "Height.input[0]");
}

TEST(zeno_points_are_reported_under_both_directors) {
    const char *const models[] = {"models/bouncing_ball.xml", "models/bouncing_ball_qss.xml"};
    for (int i = 0; i < EPI_COUNT(models); i++) {
        simulation how = {.model.solver = "qss3", .run = {.has_stop_time = true, .stop_time = 14}};
        CHECK_CONTAINS(simulate(models[i], &how).error, "accumulate at time 12.857");
        how.run.stop_at_zeno = true;
        CHECK_NEAR(final_value(simulate(models[i], &how), "Height.input[0]"), 0, 1e-2);
    }
}

#define BALL                                                                                       \
    "<entity name='g' class='Const' value='-9.8'/><entity name='v' class='Integrator'/>"           \
    "<entity name='x' class='Integrator' initialState='10.0'/>"                                    \
    "<entity name='floor' class='LevelCrossingDetector' direction='falling'/>"                     \
    "<entity name='hit' class='Sampler'/><entity name='kick' class='Scale' factor='-1.8'/>"        \
    "<entity name='late' class='MicrostepDelay'/><connect from='g' to='v.derivative'/>"            \
    "<connect from='v' to='x.derivative, hit'/><connect from='x' to='floor'/>"                     \
    "<connect from='floor' to='hit.trigger'/><connect from='hit' to='kick'/>"                      \
    "<connect from='kick' to='late'/><connect from='late' to='v.impulse'/>"

static const char *const ball =
    "<model name='m'><director class='Continuous' stopTime='6'/>" BALL
    "<entity name='R' class='Recorder'/><connect from='floor' to='R'/><connect from='x' to='R'/>"
    "</model>";

TEST(a_continuous_ball_bounces_by_every_method) {
    EACH_METHOD (m) {
        const outcome o = run_by(ball, m->name, 1e-3);
        CHECK_TIMES(o, "R.input[0]", m->order > 1 ? 1e-8 : 2e-3, impact(1), impact(2), impact(3));
        if (m->order > 1) CHECK_NEAR((double)o.counters.steps, 0, 0);
    }
    check_clones(ball, by("qss2", 1e-3), "R.input[1]");
}

TEST(a_grid_is_recorded_and_leaves_the_trajectory_alone) {
    simulation how = by("qss1", 1e-2);
    const double last = final_value(simulate(ball, &how), "R.input[1]");
    how.run.interval = 0.25;
    const outcome o = simulate(ball, &how);
    CHECK_NEAR(final_value(o, "R.input[1]"), last, 0);
    const sample *x;
    int on_grid = 0, count = samples_of(o, "R.input[1]", &x);
    for (int i = 0; i < count; i++)
        on_grid += x[i].microstep == 0 && fabs(remainder(x[i].time, 0.25)) < 1e-12;
    CHECK_NEAR(on_grid, 25, 0);
    CU_ASSERT(count < 50);
}

#define MODE(name, target, director, integrator, u, rest)                                          \
    "<state name='" name "'><director class='" director "'/>"                                      \
    "<entity name='T' class='" integrator "'/>"                                                    \
    "<entity name='f' class='Expression' expression='" target " - x'/>"                            \
    "<connect from='T' to='f.x'/><connect from='f' to='T." u "'/>" rest "</state>"
#define CONTINUOUS_MODE(name, target)                                                              \
    MODE(name, target, "Continuous", "Integrator", "derivative", "<connect from='T' to='y'/>")
#define QSS_MODE(name, target, level)                                                              \
    MODE(name, target, "QSS", "QSSIntegrator", "u",                                                \
         "<entity name='gap' class='Expression' expression='x - " level "'/>"                      \
         "<entity name='z' class='SmoothZeroCrossingDetector'/><connect from='T' to='gap.x'/>"     \
         "<connect from='gap' to='z'/><connect from='z' to='done'/>")

/* Heating towards 3 reaches 2 after ln 3, and each later phase between 1 and 2 takes ln 2. */
static const char *const thermostats[] = {
    "<model name='m'><director class='Continuous' stopTime='3'/><entity name='R' class='Recorder'/>"
    "<entity name='M' class='ModalModel'><port name='y' direction='output'/>"
    "<port name='flip' direction='output' type='double'/>" CONTINUOUS_MODE("on", "3")
        CONTINUOUS_MODE("off", "0") "<transition from='on' to='off' guard='y >= 2' output='flip = "
                                    "0.0' set='off.T.initialState = y'/>"
                                    "<transition from='off' to='on' guard='1 >= y' output='flip = "
                                    "0.0' set='on.T.initialState = y'/>"
                                    "</entity><connect from='M.flip' to='R'/></model>",
#define QSS_THERMOSTAT(director)                                                                   \
    "<model name='m'><director class='" director "' stopTime='3'/>"                                \
    "<entity name='R' class='Recorder'/><entity name='M' class='ModalModel'>"                      \
    "<port name='done' direction='output' type='double'/>" QSS_MODE("on", "3", "2") QSS_MODE(      \
        "off", "0",                                                                                \
        "1") "<transition from='on' to='off' guard='done_isPresent' set='off.T.xInit = 2.0'/>"     \
             "<transition from='off' to='on' guard='done_isPresent' set='on.T.xInit = 1.0'/>"      \
             "</entity><connect from='M.done' to='R'/></model>"
    QSS_THERMOSTAT("DE"),
    QSS_THERMOSTAT("QSS"),
    QSS_THERMOSTAT("Continuous"),
};

TEST(modes_are_refined_by_either_director) {
    for (int i = 0; i < EPI_COUNT(thermostats); i++) {
        CHECK_TIMES(run_by(thermostats[i], "qss3", 1e-8), "R.input[0]", 1e-6, log(3), log(6),
                    log(12));
        check_clones(thermostats[i], by("liqss2", 1e-3), "R.input[0]");
    }
}

/* x' = u - x, where u steps to 1 at time 0.5, reaches a half ln 2 later. */
#define LAG(outer, inside)                                                                         \
    "<model name='m'><director class='" outer                                                      \
    "' stopTime='2'/><entity name='R' class='Recorder'/>"                                          \
    "<entity name='step' class='SingleEvent' time='0.5' value='1.0'/><entity name='plant'>"        \
    "<port name='u' direction='input'/><port name='half' direction='output'/>"                     \
    "<entity name='f' class='Expression' expression='u - x'/>" inside                              \
    "<connect from='x' to='f.x'/>"                                                                 \
    "<connect from='z' to='half'/></entity><connect from='step' to='plant.u'/>"                    \
    "<connect from='plant.half' to='R'/></model>"
#define CONTINUOUS_LAG                                                                             \
    "<director class='Continuous'/><entity name='x' class='Integrator'/>"                          \
    "<entity name='hold' class='ZeroOrderHold' defaultValue='0.0'/>"                               \
    "<entity name='z' class='LevelCrossingDetector' level='0.5'/><connect from='u' to='hold'/>"    \
    "<connect from='hold' to='f.u'/><connect from='f' to='x.derivative'/><connect from='x' "       \
    "to='z'/>"
#define QSS_LAG                                                                                    \
    "<director class='QSS'/><entity name='x' class='QSSIntegrator'/>"                              \
    "<entity name='gap' class='Expression' expression='x - 0.5'/>"                                 \
    "<entity name='z' class='SmoothZeroCrossingDetector'/><connect from='u' to='f.u'/>"            \
    "<connect from='f' to='x.u'/><connect from='x' to='gap.x'/><connect from='gap' to='z'/>"

TEST(the_directors_nest_either_way) {
    const char *const models[] = {
        LAG("DE", CONTINUOUS_LAG), LAG("QSS", CONTINUOUS_LAG), LAG("Continuous", CONTINUOUS_LAG),
        LAG("DE", QSS_LAG),        LAG("QSS", QSS_LAG),        LAG("Continuous", QSS_LAG)};
    for (int i = 0; i < EPI_COUNT(models); i++) {
        CHECK_TIMES(run_by(models[i], "qss2", 1e-7), "R.input[0]", 1e-6, 0.5 + log(2));
        check_clones(models[i], by("qss2", 1e-3), "R.input[0]");
    }
}

/* The plant feeds back through a composite, which sets its rate to -1 whenever it reaches 1. */
#define AROUND(inside)                                                                             \
    "<model name='m'><director class='QSS' stopTime='3'/><entity name='R' class='Recorder'/>"      \
    "<entity name='go' class='SingleEvent' value='1.0'/><entity name='x' class='QSSIntegrator'/>"  \
    "<entity name='gap' class='Expression' expression='x*x - 1'/><entity name='u' class='Merge'/>" \
    "<entity name='z' class='SmoothZeroCrossingDetector' direction='rising'/>"                     \
    "<entity name='C' " inside "</entity><connect from='go, C.out' to='u.input'/>"                 \
    "<connect from='u.output' to='x.u'/><connect from='x' to='gap.x, R'/>"                         \
    "<connect from='gap' to='z'/><connect from='z' to='C.in'/></model>"
#define PORTS                                                                                      \
    "<port name='in' direction='input'/><port name='out' direction='output' type='double'/>"

TEST(other_directors_close_a_loop_around_an_integrator) {
    const char *const models[] = {
        AROUND(">" PORTS "<director class='DE'/><entity name='c' class='Const' value='-0.5'/>"
               "<connect from='in' to='c.trigger'/><connect from='c' to='out'/>"),
        AROUND("class='ModalModel'>" PORTS "<state name='up'/><state name='down'/>"
               "<transition from='up' to='down' guard='in_isPresent' output='out = -0.5'/>")};
    for (int i = 0; i < EPI_COUNT(models); i++)
        CHECK_NEAR(final_value(run_by(models[i], "qss2", 1e-6), "R.input[0]"), 0, 1e-9);
}

TEST(a_step_that_an_input_interrupts_is_taken_again) {
    const char *model =
        "<model name='m'><director class='DE' stopTime='3'/><entity name='R' class='Recorder'/>"
        "<entity name='source'><director class='Continuous' maxStepSize='0.05'/>"
        "<port name='out' direction='output'/><entity name='t' class='CurrentTime'/>"
        "<entity name='z' class='LevelCrossingDetector' level='0.33' value='1.0'/>"
        "<connect from='t' to='z'/><connect from='z' to='out'/></entity>"
        "<entity name='late' class='TimeDelay' delay='0.17'/>"
        "<entity name='plant'><port name='u' direction='input'/><port name='half' "
        "direction='output'/>"
        "<entity name='f' class='Expression' expression='u - x + 0.25'/>" CONTINUOUS_LAG
        "<connect from='x' to='f.x'/><connect from='z' to='half'/></entity>"
        "<connect from='source.out' to='late'/><connect from='late' to='plant.u'/>"
        "<connect from='plant.half' to='R'/></model>";
    CHECK_TIMES(run_by(model, "qss3", 1e-8), "R.input[0]", 1e-6,
                0.5 + log((1 + 0.25 * exp(-0.5)) / 0.75));
    check_clones(model, by("qss3", 1e-4), "R.input[0]");
}

/* The controller counts its firings, which the tape cannot do: u is 1, 2 and 3 for a second each.
 */
TEST(any_discrete_controller_may_feed_a_hold) {
    const char *model =
        "<model name='m'><director class='Continuous' stopTime='3'/>"
        "<entity name='x' class='Integrator'/><entity name='R' class='Recorder'/>"
        "<entity name='s' class='PeriodicSampler' samplePeriod='1'/><entity name='C'>"
        "<director class='SDF'/><port name='in' direction='input'/><port name='u' "
        "direction='output'/>"
        "<entity name='f' class='Expression' expression='iteration + 0*in'/>"
        "<connect from='in' to='f.in'/><connect from='f' to='u'/></entity>"
        "<entity name='hold' class='ZeroOrderHold' defaultValue='0.0'/><connect from='x' to='s, "
        "R'/>"
        "<connect from='s' to='C.in'/><connect from='C.u' to='hold'/>"
        "<connect from='hold' to='x.derivative'/></model>";
    CHECK_NEAR(final_value(run_by(model, "qss2", 1e-6), "R.input[0]"), 6, 1e-9);
}

#define OBSTRUCTED(director, integrator, u)                                                        \
    "<model name='m'><director class='" director "' stopTime='1'/>"                                \
    "<entity name='x' class='" integrator "'/><entity name='s' class='Scale'/>"                    \
    "<entity name='odd' class='Expression' expression='x + iteration'/>"                           \
    "<connect from='x' to='odd.x'/><connect from='odd' to='s'/><connect from='s' to='x." u "'/>"   \
    "</model>"

TEST(the_actor_that_is_in_the_way_is_named) {
    const char *const models[] = {OBSTRUCTED("Continuous", "Integrator", "derivative"),
                                  OBSTRUCTED("QSS", "QSSIntegrator", "u")};
    for (int i = 0; i < EPI_COUNT(models); i++) {
        const outcome o = simulate(models[i], &(simulation){.model.solver = "qss2"});
        CU_ASSERT_EQUAL(o.fault, EPI_FAULT_UNSUPPORTED);
        CHECK_CONTAINS(o.error, "odd: qss2 cannot run this model");
    }
    const outcome o = simulate(models[1], &(simulation){.model.solver = "dopri5"});
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_USAGE);
    CHECK_CONTAINS(o.error, "no solver 'dopri5' for a QSS model");
}
