/* Many independent parts, which are stepped apart. */
#include "tests/accurate/models.h"

#include <stdio.h>

enum { COUNT = 100 };

/* Copies of a body, which has the output y and the parameter k from 1 to 2. The sum of their
 * outputs is sampled twice, at the start and at `time`. */
#define MANY(time, body)                                                                           \
    "<model name='M'><director class='Continuous' stopTime='" #time "'/>"                          \
    "<entity name='all' class='MultiInstanceComposite' nInstances='100'>"                          \
    "<director class='Continuous'/>"                                                               \
    "<property name='k' value='1 + instance/100'/><port name='y' direction='output'/>" body        \
    "</entity>" ACTOR("Sum", "AddSubtract", "") LINK("all.y", "Sum.plus")                          \
        ACTOR("Read", "PeriodicSampler", "samplePeriod='" #time "'")                               \
            LINK("Sum.output", "Read.input") SINK("Y", "Read.output") "</model>"
#define WRITTEN(text) "<equations><![CDATA[" text "]]></equations>"
#define Y "Y.input[0]"

static double sum_of(double (*one)(double k)) {
    double sum = 0;
    for (int i = 0; i < COUNT; i++) sum += one(1 + i / (double)COUNT);
    return sum;
}

/* The sum is as wanted, and the same to the bit in a clone and with a grid of samples. */
static outcome check_sum(const char *model, double want) {
    const outcome o = solve(model, "auto");
    CHECK_NEAR(final_value(o, Y), want, 1e-5);
    const simulation ways[] = {{.clone_every = 97}, {.run.interval = 0.3}};
    for (int i = 0; i < EPI_COUNT(ways); i++)
        CHECK_NEAR(final_value(simulate(model, &ways[i]), Y), final_value(o, Y), 0);
    return o;
}

static double height(double k) {
    double t = 6 + sqrt(2 * k / 9.8), v = sqrt(2 * 9.8 * k);
    for (; t > 2 * v / 9.8; v *= 0.95) t -= 2 * v / 9.8;
    return v * t - 4.9 * t * t;
}

#define BLOCK_BALL(restitution)                                                                    \
    STATE("v", "0.0", "-9.8")                                                                      \
    ACTOR("x", "Integrator", "initialState='k'")                                                   \
    LINK("v.state", "x.derivative, Impact.input")                                                  \
    LINK("x.state", "y")                                                                           \
    DETECTOR("Floor", "x.state", "direction='falling'")                                            \
    ACTOR("Impact", "Sampler", "")                                                                 \
    LINK("Floor.output", "Impact.trigger")                                                         \
    ACTOR("Kick", "Scale", "factor='-1 - " restitution "'")                                        \
    LINK("Impact.output", "Kick.input")                                                            \
    ACTOR("Delay", "MicrostepDelay", "")                                                           \
    LINK("Kick.output", "Delay.input") LINK("Delay.output", "v.impulse")
#define FALLING "y' = v \n v' = -9.8 \n initial y = k \n"

TEST(balls_bounce_however_they_are_written) {
    FOR_EACH_OF(model, MANY(6, BLOCK_BALL("0.95")),
                MANY(6, WRITTEN(FALLING "when y < 0: v := -0.95*v")),
                MANY(6, WRITTEN(FALLING "keep y >= 0: v := -0.95*v")),
                MANY(6, WRITTEN(FALLING "when y <= 0 && v < 0: v := -0.95*v"))) {
        const outcome o = check_sum(model, sum_of(height));
        /* Together, a step would be an iteration. */
        CU_ASSERT(o.counters.steps != o.counters.iterations - o.counters.events);
    }
}

TEST(balls_that_come_to_rest_stay_on_the_floor) {
    FOR_EACH_OF(model, MANY(3, BLOCK_BALL("0.5")),
                MANY(9, WRITTEN(FALLING "when y <= 0 && v < 0: v := time < 4 ? -v : 0")))
    CHECK_NEAR(final_value(solve(model, "auto"), Y), 0, 1e-8);
}

/* cos(k t) rises through 1/2 once in each period, and has fallen through it many steps before. */
static double rises(double k) { return floor((40 * k + M_PI / 3) / (2 * M_PI)); }

/* The lags and the second detector make it pay to go apart. */
#define COUNTER                                                                                    \
    WRITTEN("x' = k*v \n v' = -k*x \n initial x = 1 \n"                                            \
            "a' = x - a \n b' = a - b \n c' = b - c")                                              \
    DETECTOR("Rise", "x", "level='0.5' direction='rising' value='1.0'")                            \
    DETECTOR("Later", "x", "level='0.7' direction='rising'")                                       \
    ACTOR("n", "Integrator", "") LINK("Rise.output", "n.impulse") LINK("n.state", "y")

TEST(a_detector_sees_each_return_of_an_input_that_left_unseen) {
    const outcome o =
        simulate(MANY(40, COUNTER), &(simulation){.run = {.rtol = 1e-4, .atol = 1e-4}});
    CHECK_NEAR(final_value(o, Y), sum_of(rises), 0);
    CU_ASSERT(o.counters.steps != o.counters.iterations - o.counters.events);
}

/* From 0 to 1 under y' = k + 1 - y, again and again. */
static double charge(double k) { return (k + 1) * -expm1(-fmod(7, log((k + 1) / k))); }

TEST(a_jump_reaches_a_sum_that_is_sampled) {
    check_sum(MANY(7, STATE("x", "0.0", "k + 1 - x") USE("dx", "x") LINK("x.state", "y")
                          DETECTOR("Spike", "x.state", "level='1' value='0.0' direction='rising'")
                              LINK("Spike.output", "x.initialState")),
              sum_of(charge));
}

TEST(a_stiff_part_gets_the_stiff_method) {
    const outcome o =
        check_sum(MANY(7, WRITTEN("y' = k + 1 - y \n when y > 1: y := 0 \n"
                                  "z' = (instance == 3 && time > 3 ? 1e6 : 1)*(y - z)")),
                  sum_of(charge));
    CU_ASSERT(o.counters.steps < 100000);
}

static double triangle(double k) { return 1 - fabs(fmod(10 * k, 2) - 1); }

TEST(modes_switch) {
    check_sum(MANY(10,
                   "<entity name='m' class='ModalModel'><port name='y' direction='output'/>"
                   "<state name='up'>" WRITTEN(
                       "y' = k") "</state>"
                                 "<state name='down'>" WRITTEN(
                                     "y' = -k") "</state>"
                                                "<transition from='up' to='down' guard='y >= 1'/>"
                                                "<transition from='down' to='up' guard='0 >= "
                                                "y'/></entity>" LINK("m.y", "y")),
              sum_of(triangle));
}

TEST(a_part_that_fails_is_named) {
    const outcome o =
        solve_with(MANY(7, WRITTEN("y' = k + 1 - y \n when y > 1: y := 0 \n"
                                   "z' = instance == 3 ? z^2 : 0 \n initial z = 0.2")),
                   "auto", (epi_settings){0});
    CHECK_CONTAINS(o.error, "for all_3.z, the step size has collapsed");
}

/* In each tick B copies the count that A had before it, so both end at the number of periods. */
TEST(clauses_of_one_microstep_do_not_see_each_other) {
    char *model;
    size_t size;
    FILE *out = open_memstream(&model, &size);
    fputs("<model name='M'>" CONTINUOUS(3) ACTOR("Sum", "AddSubtract", "")
              ACTOR("Read", "PeriodicSampler", "samplePeriod='3'") LINK("Sum", "Read")
                  SINK("Y", "Read"),
          out);
    double periods = 0;
    for (int i = 0; i < COUNT; i++) {
        const double period = 0.4 + i * 0.001003;
        periods += floor(3 / period);
        fprintf(
            out,
            "<entity name='A%d' class='CompositeActor'><port name='h' direction='output'/>" WRITTEN(
                "every %f: h := h + 1") "</entity>"
                                        "<entity name='B%d' class='CompositeActor'><port name='h' "
                                        "direction='input'/>"
                                        "<port name='y' direction='output'/>" WRITTEN(
                                            "every %f: y := h \n z' = y - z") "</entity>" LINK("A%"
                                                                                               "d."
                                                                                               "h",
                                                                                               "B%"
                                                                                               "d."
                                                                                               "h")
                                            LINK("B%d.y", "Sum.plus"),
            i, period, i, period, i, i, i);
    }
    fputs("</model>", out);
    fclose(out);
    check_sum(model, periods);
    free(model);
}

/* Detectors in refinements, as Ptolemy II's users write modes. */
TEST(parts_play_their_reactions) {
#define RAMP(state, rate, level, settings)                                                         \
    "<state name='" state "'>" STATE("z", "0.0", rate) LINK("z", "y")                              \
        DETECTOR("D", "z", "level='" level "' " settings) LINK("D", "hit") "</state>"
    char *model;
    size_t size;
    FILE *out = open_memstream(&model, &size);
    fputs("<model name='M'>" CONTINUOUS(30) ACTOR("Sum", "AddSubtract", "")
              ACTOR("Read", "PeriodicSampler", "samplePeriod='30'") LINK("Sum", "Read")
                  SINK("Y", "Read"),
          out);
    double sum = 0;
    for (int i = 0; i < COUNT; i++) {
        sum += triangle(3 * (1 + i / (double)COUNT));
        fprintf(
            out,
            "<entity name='m%d' class='ModalModel'><property name='k' value='1 + %d/100'/>"
            "<port name='y' direction='output'/><port name='hit' direction='output'/>" RAMP(
                "up", "k", "1", "direction='rising'")
                RAMP("down", "-k", "0",
                     "direction='falling'") "<transition from='up' to='down' guard='hit_isPresent' "
                                            "set='down.z.initialState = y'/>"
                                            "<transition from='down' to='up' guard='hit_isPresent' "
                                            "set='up.z.initialState = y'/>"
                                            "</entity>" LINK("m%d.y", "Sum.plus"),
            i, i, i);
    }
    fputs("</model>", out);
    fclose(out);
    CU_ASSERT(check_sum(model, sum).reactions > 2000);
    free(model);
}

/* v is tan(k t) until that is 1000, and then goes on from -1000. */
static double spikes(double k) { return floor((20 * k + atan(1000)) / (2 * atan(1000))); }

TEST(cells_go_apart_if_their_spikes_take_short_steps) {
    const outcome o = check_sum(MANY(20, WRITTEN("v' = k*(1 + v^2) \n initial y = 0 \n"
                                                 "when v >= 1000: v := -1000, y := y + 1")),
                                sum_of(spikes));
    CU_ASSERT(o.counters.steps > 10 * o.counters.iterations);
}
