/* Compiled instants give what firing their actors gives. */
#include "tests/accurate/models.h"

#include <stdio.h>

#define WRITTEN(text) "<equations><![CDATA[" text "]]></equations>"
#define Y "Y.input[0]"

/* A clone starts with no reactions, and is replaced before it has made one. */
static outcome check_against_firing(const char *model, epi_settings settings) {
    const outcome played = simulate(model, &(simulation){.run = settings});
    const outcome fired = simulate(model, &(simulation){.run = settings, .clone_every = 2});
    CHECK_TEXT(played.error, "");
    CU_ASSERT_EQUAL(fired.reactions, 0);
    CU_ASSERT_EQUAL(played.counters.iterations, fired.counters.iterations);
    CU_ASSERT_EQUAL(played.counters.events, fired.counters.events);
    FOR_EACH_OF(signal, Y, EVENTS) CHECK_TEXT(trace_of(played, signal), trace_of(fired, signal));
    CHECK_NEAR(final_value(played, Y), final_value(fired, Y), 0);
    return played;
}

#define READ(from, time)                                                                           \
    ACTOR("Read", "PeriodicSampler", "samplePeriod='" #time "'")                                   \
    LINK(from, "Read.input") SINK("Y", "Read.output")

/* x' = u, where u = -2 x is held for 0.01, shrinks x by 0.98 a sample. */
TEST(a_sampled_loop_follows_its_recurrence) {
    FOR_EACH_OF(
        model,
        MODEL(2, ACTOR("x", "Integrator", "initialState='1.0'")
                     ACTOR("S", "PeriodicSampler", "samplePeriod='0.01'") LINK("x", "S")
                         ACTOR("K", "PID", "Kp='-2.0'") LINK("S", "K.input")
                             ACTOR("H", "ZeroOrderHold", "defaultValue='0.0'") LINK("K", "H")
                                 LINK("H", "x.derivative") READ("x", 2) SINK("Events", "S")),
        MODEL(2,
              "<entity name='P' class='CompositeActor'><port name='x' direction='output'/>" WRITTEN(
                  "x' = u \n initial x = 1 \n every 0.01: u := -2*x") "</entity>" READ("P.x", 2)
                  SINK("Events", "Read"))) {
        const outcome o = check_against_firing(model, (epi_settings){0});
        CHECK_NEAR(final_value(o, Y), pow(0.98, 200), 1e-12);
        CU_ASSERT(o.reactions > 180);
    }
}

/* The current rises at 1 for 0.03, falls at 1 to nothing, and rests: 0.03^2 of charge a period. */
TEST(a_diode_blocks_in_each_period) {
    const char *model = MODEL(
        10, ACTOR("Supply", "PWM", "outputLevel='2.0' frequency='10.0' dutyCycle='0.3'")
                ACTOR("D", "IdealDiode", "") FORMULA("Applied", "u - 1") LINK("Supply", "Applied.u")
                    STATE("i", "0.0", "applied - drop") LINK("Applied", "di.applied, D.applied")
                        LINK("D.voltage", "di.drop") LINK("i", "D.current, q.derivative")
                            LINK("D.stop", "i.initialState") ACTOR("q", "Integrator", "")
                                READ("q", 10) SINK("Events", "D.stop"));
    const outcome o = check_against_firing(model, (epi_settings){0});
    CHECK_NEAR(final_value(o, Y), 100 * 0.03 * 0.03, 1e-8);
    CU_ASSERT(o.reactions > 250);
}

/* B's time is up at 1, and the rest of its guard becomes true two microsteps later. */
TEST(a_timeout_stays_true_for_the_rest_of_its_instant) {
    const char *model = MODEL(
        2,
        "<entity name='A' class='ModalModel'><port name='u' direction='output'/>"
        "<state name='a'>" ACTOR("k", "Const", "value='0.0'") LINK(
            "k",
            "u") "</state>"
                 "<state name='b'>" ACTOR("k", "Const", "value='1.0'") LINK(
                     "k",
                     "u") "</state>"
                          "<transition from='a' to='b' guard='timeout(1.0)'/></entity>"
                          "<entity name='B' class='ModalModel'><port name='u' direction='input'/>"
                          "<port name='o' direction='output'/><state name='a'/><state name='b'/>"
                          "<transition from='a' to='b' guard='timeout(1.0) &amp;&amp; u > 0' "
                          "output='o = 7'/>"
                          "</entity>" LINK("A.u", "B.u") SINK("Y", "B.o"));
    const sample *s;
    CU_ASSERT_EQUAL_FATAL(samples_of(solve(model, "auto"), Y, &s), 1);
    CHECK_NEAR(s->time, 1, 1e-12);
    CU_ASSERT_EQUAL(s->microstep, 2);
}

TEST(a_failure_comes_at_its_own_tag) {
    const char *model =
        MODEL(9, FORMULA("t", "time") ACTOR("S", "PeriodicSampler", "samplePeriod='0.125'")
                     LINK("t", "S") ACTOR("A", "Assert", "expression='5 > t'") LINK("S", "A.t"));
    const outcome o = simulate(model, NULL);
    CHECK_CONTAINS(o.error, "t = 5.0");
    CU_ASSERT(o.reactions > 25);
}

/* Random chains. In a piece, $ is its name and @ the events that come to it. It sends on $.output.
 */

#define PASS(class, settings) ACTOR("$", class, settings) LINK("@", "$.input")
#define PICK(from) ACTOR("$", "Sampler", "") LINK(from, "$.input") LINK("@", "$.trigger")
#define MODAL(body)                                                                                \
    "<entity name='$m' class='ModalModel'><port name='u' direction='input'/>"                      \
    "<port name='e' direction='input' type='double'/><property name='p' value='0.5'/>"             \
    "<port name='v' direction='output' type='double'/>"                                            \
    "<port name='o' direction='output' type='double'/>" body "</entity>" LINK("x", "$m.u")         \
        LINK("@", "$m.e") ACTOR("$s", "Sampler", "") LINK("$m.v", "$s.input")                      \
            LINK("@", "$s.trigger") ACTOR("$", "AddSubtract", "") LINK("$s, $m.o", "$.plus")
#define FLOW(name, rate)                                                                           \
    "<state name='" name "'>" STATE("z", "0.1", rate) LINK("z", "dz.z, v") "</state>"
#define PROGRAM(text)                                                                              \
    "<entity name='$q' class='CompositeActor'><port name='u' direction='input'/>"                  \
    "<port name='e' direction='input' type='double'/><port name='v' direction='output'/>" WRITTEN( \
        "initial e = 0 \n v' = h - v + u \n" text) "</entity>" LINK("x", "$q.u") LINK("@", "$q.e") \
        PICK("$q.v")

static const char *const sources[] = {
    ACTOR("$", "PeriodicSampler", "samplePeriod='0.1'") LINK("x", "$"),
    ACTOR("$", "PeriodicSampler", "samplePeriod='0.13' microstep='2'") LINK("y", "$"),
    ACTOR("$", "DiscreteClock", "period='0.2' offsets='{0.0, 0.05}' values='{0.5, -0.5}'"),
    DETECTOR("$", "x", "level='0.01' value='0.3'"),
};

static const char *const pieces[] = {
    FORMULA("$", "a > b ? 0.3 : sin(time) - a") LINK("@", "$.a") LINK("y", "$.b"),
    PASS("PID", "Kp='0.5' Ki='0.1'"),
    PASS("Limiter", "bottom='-0.3' top='0.4'"),
    PASS("MicrostepDelay", ""),
    PASS("Previous", "initialValue='0.0'"),
    PASS("IIR", "numerator='{0.3, 0.2}' denominator='{2.0, 0.1, 0.3}'"),
    PASS("Differential", ""),
    PASS("FIR", "taps='{0.5, 0.3, 0.2}'"),
    PASS("MovingAverage", "maxPastInputsToAverage='3'"),
    PASS("TimeDelay", "delay='0.2'"),
    PASS("TimeDelay", "delay='0.013'"),
    ACTOR("$", "Gaussian", "seed='1L'") LINK("@", "$.trigger"),
    ACTOR("$c", "Counter", "") LINK("@", "$c.increment") FORMULA("$", "sin(n)") LINK("$c", "$.n"),
    ACTOR("$s", "BooleanSwitch", "") ACTOR("$b", "Bernoulli", "seed='1L' trueProbability='0.8'")
        LINK("@", "$s.input, $b.trigger") LINK("$b", "$s.control") ACTOR("$", "Scale", "")
            LINK("$s.trueOutput", "$.input"),
    ACTOR("$m", "BooleanMultiplexor", "") FORMULA("$f", "a > 0") LINK("@", "$f.a")
        LINK("$f", "$m.select") LINK("x", "$m.trueInput") LINK("y", "$m.falseInput") PICK("$m"),
    "<entity name='$' class='FSMActor'><port name='input' direction='input'/><port name='output' "
    "direction='output'/>"
    "<state name='a'/><state name='b'/><transition from='a' to='b' guard='input > 0' "
    "output='output = input'/>"
    "<transition from='b' to='a' guard='timeout(0.11)' output='output = -1.0'/></entity>" LINK(
        "@", "$.input"),
    "<entity name='$' class='CompositeActor'><director class='SDF'/>"
    "<port name='input' direction='input'/><port name='output' direction='output'/>" ACTOR(
        "z", "SampleDelay", "initialOutputs='{0.0}'") FORMULA("f", "u/2 + p/3 + sin(time)/9")
        ACTOR("g", "Differential", "") LINK("input", "f.u") LINK("f", "z, g") LINK("z", "f.p")
            LINK("g", "output") "</entity>" LINK("@", "$.input"),
    "<entity name='$' class='CompositeActor'><director class='DE'/>"
    "<port name='input' direction='input'/><port name='output' direction='output'/>" ACTOR(
        "c", "PID", "Kp='0.5' Ki='0.1'") FORMULA("f", "u/2 + sin(p + time)/9")
        LINK("input", "c.input, f.p") LINK("c", "f.u")
            LINK("f", "output") "</entity>" LINK("@", "$.input"),
    ACTOR("$a", "Accumulator", "init='0.0' lowerBound='-1.0' upperBound='1.0'")
        LINK("@", "$a.input") PICK("$a"),
    PASS("Register", "initialValue='0.0'") LINK("@", "$.trigger"),
    PASS("MostRecent", "initialValue='0.0'") ACTOR("$c", "DiscreteClock", "period='0.15'")
        LINK("$c", "$.trigger"),
    PASS("Merge", "") ACTOR("$c", "DiscreteClock", "period='0.31' values='{0.2}'")
        LINK("$c", "$.input"),
    PASS("When", "") FORMULA("$f", "a > 0") LINK("@", "$f.a") LINK("$f", "$.control"),
    ACTOR("$", "Ramp", "step='0.001'") LINK("@", "$.trigger"),
    ACTOR("$", "CurrentTime", "") LINK("@", "$.trigger"),
    ACTOR("$p", "PWM", "frequency='7.0'") LINK("@", "$p.dutyCycle") ACTOR("$i", "Integrator", "")
        LINK("$p", "$i.derivative") PICK("$i"),
    ACTOR("$i", "Integrator", "") LINK("x", "$i.derivative") LINK("@", "$i.impulse") PICK("$i"),
    MODAL(FLOW("a", "p - z") FLOW(
        "b",
        "-1 - z") "<transition from='a' to='b' guard='e_isPresent &amp;&amp; e > 0' output='o = u' "
                  "set='b.z.initialState = v; p = -p'/><transition from='b' to='a' "
                  "guard='timeout(0.17)'/>"),
    MODAL(WRITTEN("initial v = 0.1") "<state name='a'>" WRITTEN(
        "v' = 1 - v") "</state>"
                      "<state name='b'>" WRITTEN(
                          "v' = -1 - v") "</state>"
                                         "<transition from='a' to='b' guard='v > 0.2 || e > 9' "
                                         "set='v = 0.5*v'/>"
                                         "<transition from='b' to='a' guard='-0.1 > v' output='o = "
                                         "1'/>"),
    MODAL("<port name='w' direction='output' type='double'/>"
          "<state name='a'>" STATE("z", "0.0", "3") LINK("z", "v") DETECTOR("D", "z", "level='0.3'")
              LINK("D", "w") "</state>"
                             "<state name='b'>" LINK("u", "v") DETECTOR("D", "u", "level='0.1'")
                                 LINK("D", "w") "</state>"
                                                "<transition from='a' to='b' guard='w_isPresent'/>"
                                                "<transition from='b' to='a' guard='w_isPresent' "
                                                "output='o = 1' set='a.z.initialState = v/2'/>"),
    "<entity name='$' class='CompositeActor'><director class='Continuous'/>"
    "<port name='input' direction='input'/><port name='output' direction='output'/>" ACTOR(
        "H", "ZeroOrderHold", "defaultValue='0.0'") LINK("input", "H")
        DETECTOR("D", "H", "value='0.2'") LINK("D", "output") "</entity>" LINK("@", "$.input"),
    MODAL(WRITTEN(
        "v' = h - v \n every 0.1: h := u - h/2 \n keep v >= -9: v := -9") "<state name='a'/><state "
                                                                          "name='b'/><transition "
                                                                          "from='a' to='b' "
                                                                          "guard='timeout(0.17)'/>"
                                                                          "<transition from='b' "
                                                                          "to='a' guard='u > 0'/>"),
    PROGRAM("every 0.1: h := e - h/2 \n when v > 0.1: h := -0.5 \n assert v < 100"),
    PROGRAM("when e_isPresent: h := e \n when u == 0.02: v := v/2"),
};

static unsigned draw(uint64_t *seed, int count) {
    return (unsigned)(epi_mix(++*seed) % (uint64_t)count);
}

static void write_piece(FILE *out, const char *piece, int place) {
    for (; *piece; piece++)
        if (*piece == '$' || *piece == '@')
            fprintf(out, *piece == '$' ? "n%d" : "n%d.output", place - (*piece == '@'));
        else
            fputc(*piece, out);
}

static char *random_model(uint64_t *seed, const char *first) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("<model name='M'>" CONTINUOUS(6) STATE("x", "0.5", "-200*y - 0.2*x + sin(h)")
              ACTOR("y", "Integrator", "") LINK("x", "dx.x, y.derivative") LINK("y", "dx.y"),
          out);
    int place = 0;
    write_piece(out, sources[draw(seed, EPI_COUNT(sources))], place++);
    write_piece(out, first, place++);
    for (unsigned left = draw(seed, 3); left; left--)
        write_piece(out, pieces[draw(seed, EPI_COUNT(pieces))], place++);
    write_piece(out,
                ACTOR("H", "ZeroOrderHold", "defaultValue='0.0'") LINK("@", "H") LINK("H", "dx.h")
                    SINK("Events", "@"),
                place);
    fputs(draw(seed, 2) ? SINK("Y", "y") : READ("y", 1.5), out);
    fputs("</model>", out);
    fclose(out);
    return text;
}

TEST(random_chains_play_as_they_fire) {
    uint64_t seed = 1;
    for (int i = 0; i < EPI_COUNT(pieces); i++) {
        int64_t reactions = 0;
        for (int round = 0; round < 3; round++) {
            char *model = random_model(&seed, pieces[i]);
            reactions +=
                check_against_firing(model, (epi_settings){.interval = round == 2 ? 0.2 : 0})
                    .reactions;
            free(model);
        }
        CU_ASSERT(reactions > 30);
    }
}

TEST(a_probe_inside_a_dataflow_controller_misses_nothing) {
    const char *model = MODEL(
        2, ACTOR("C", "DiscreteClock",
                 "period='0.01'") "<entity name='K' class='CompositeActor'><director class='SDF'/>"
                                  "<port name='u' direction='input'/>" ACTOR("S", "Scale", "")
                                      LINK("u", "S.input") "</entity>" LINK("C", "K.u"));
    const outcome o =
        simulate(model, &(simulation){{.probes = (const char *[]){"K.S.output", NULL}}});
    const sample *s;
    CU_ASSERT_EQUAL(samples_of(o, "K.S.output[0]", &s), 201);
}
