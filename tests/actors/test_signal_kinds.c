/* Events and continuous signals together, in hand-written models. */
#include "tests/directors/machines.h"

#include <math.h>

#define UNTIL(stop, contents) MODEL("'Continuous' stopTime='" stop "'", contents)
#define ACTOR(name, rest) "<entity name='" name "' class=" rest "/>"
#define WIRE(from, to) "<connect from='" from "' to='" to "'/>"
#define CLOCK ACTOR("c", "'DiscreteClock' period='0.5' values='{2.0}'")
#define TIME ACTOR("t", "'CurrentTime'")
#define PLANT(source) ACTOR("x", "'Integrator'") WIRE(source, "x.derivative") WIRE("x", "D")

static epi_arena arena;
static epi_ctx cx = {.arena = &arena};

static double last(const char *model, const char *solver) {
    const outcome o = simulate(model, &(simulation){.model.solver = solver});
    CHECK_TEXT(o.error, "");
    return final_value(o, "D.input[0]");
}

#define FOR_EACH_KIND_OF_SOLVER(solver)                                                            \
    for (const char *const *solver =                                                               \
             (const char *const[]){"auto", "bdf", "ExplicitRK45Solver", NULL};                     \
         *solver; solver++)

TEST(events_do_not_drive_a_derivative) {
    const char *const mistakes[] = {
        UNTIL("1", CLOCK TIME ACTOR("f", "'Expression' expression='u - t'") WIRE("c", "f.u")
                       WIRE("t", "f.t") PLANT("f")),
        UNTIL("1", CLOCK TIME ACTOR("f", "'AddSubtract'") WIRE("c", "f.plus") WIRE("t", "f.minus")
                       PLANT("f")),
        UNTIL("1", CLOCK ACTOR("g", "'ContinuousTransferFunction' denominator='{1, 1}'")
                       WIRE("c", "g") WIRE("g", "D")),
        MODEL("'DE' stopTime='1'",
              CLOCK "<entity name='s'><director class='Continuous'/>" IN ACTOR("x", "'Integrator'")
                  WIRE("in", "x.derivative") "</entity>" WIRE("c", "s.in")),
    };
    for (int i = 0; i < EPI_COUNT(mistakes); i++) {
        CHECK_CONTAINS(error_of(mistakes[i]), "hold them with a ZeroOrderHold");
        CHECK_TEXT(error_of(by_ptolemy(mistakes[i])), "");
    }
    CHECK_CONTAINS(error_of(mistakes[0]), "events from c.output");
    CHECK_CONTAINS(error_of(UNTIL("1", ACTOR("x", "'Integrator'") WIRE("x", "D"))),
                   "x.derivative: nothing is connected");
    CHECK_NEAR(
        last(UNTIL("1", CLOCK ACTOR("h", "'ZeroOrderHold'") WIRE("c", "h") PLANT("h")), NULL), 2,
        1e-9);
}

static const char *const event_actors[] = {"TimeGap",
                                           "Previous",
                                           "Accumulator",
                                           "Average",
                                           "Differential",
                                           "MovingAverage",
                                           "IIR' denominator='{2, -1}",
                                           "PID' Ki='1",
                                           "Pre",
                                           "TimeDelay' delay='0.2",
                                           "Server' serviceTime='0.7",
                                           "Timer",
                                           "QuantizedSampler' quantum='0.1",
                                           "Merge"};

static const char *around(const char *director, const char *actor, const char *source) {
    return epi_format(&cx,
                      MODEL("%s stopTime='3'",
                            CLOCK TIME ACTOR("s", "'Ramp' init='1.0'") WIRE("c", "s.trigger")
                                ACTOR("a", "'%s'") WIRE("%s", "a.input") WIRE("a.output", "D")),
                      director, actor, source);
}

TEST(an_event_actor_refuses_a_continuous_signal) {
    for (int i = 0; i < EPI_COUNT(event_actors); i++)
        CHECK_CONTAINS(
            error_of(around("'Continuous'", event_actors[i], "t")),
            "a.input: this input takes events, but gets a continuous signal from t.output");
    CHECK_CONTAINS(error_of(UNTIL("1", ACTOR("r", "'Gaussian'") PLANT("r"))), "at every step");
}

TEST(an_event_actor_does_not_see_the_steps) {
    for (int i = 0; i < EPI_COUNT(event_actors); i++) {
        if (epi_same(event_actors[i], "Accumulator")) continue; /* it holds its sum */
        const char *want = values(around("'DE'", event_actors[i], "s"));
        CU_ASSERT(*want);
        CHECK_TEXT(values(around("'Continuous' maxStepSize='0.07'", event_actors[i], "s")), want);
        CHECK_TEXT(
            values(around("'Continuous' ODESolver='ExplicitRK23Solver'", event_actors[i], "s")),
            want);
    }
}

#define ON_THRESHOLD(kind)                                                                         \
    TIME SHOWN(kind, IN "<state name='a'/><state name='b'/><transition from='a' to='b' guard='in " \
                        "> 1' output='out = 3.0'/>") WIRE("t", "M.in")
#define KICKED(kind, port)                                                                         \
    UNTIL("2", ON_THRESHOLD(kind) ACTOR("x", "'Integrator' initialState='1'")                      \
                   WIRE("M.out", "x." port) WIRE("x", "R") ACTOR("R", "'Recorder'"))

TEST(a_transition_can_kick_an_integrator_or_feed_a_hold) {
    FOR_EACH_KIND_OF_SOLVER(solver) {
        const simulation how = {.model.solver = *solver};
        CHECK_NEAR(final_value(simulate(KICKED("FSMActor", "impulse"), &how), "R.input[0]"), 4, 0);
        CHECK_NEAR(final_value(simulate(KICKED("ModalModel", "impulse"), &how), "R.input[0]"), 4,
                   0);
        CHECK_NEAR(final_value(simulate(KICKED("ModalModel", "initialState"), &how), "R.input[0]"),
                   3, 0);
        const char *held =
            UNTIL("2", ON_THRESHOLD("ModalModel") ACTOR("h", "'ZeroOrderHold' defaultValue='0.0'")
                           WIRE("M.out", "h") ACTOR("x", "'Integrator'") WIRE("h", "x.derivative")
                               WIRE("x", "R") ACTOR("R", "'Recorder'"));
        CHECK_NEAR(final_value(simulate(held, &how), "R.input[0]"), 3,
                   **solver == 'E' ? 1e-3 : 1e-8);
    }
}

#define MODULATED(duty)                                                                            \
    UNTIL("1", ACTOR("d", "'Expression' expression='" duty "'") ACTOR("p", "'PWM' frequency='10'") \
                   WIRE("d", "p.dutyCycle") PLANT("p"))
#define PULSES(duty)                                                                               \
    UNTIL("1", ACTOR("p", "'PWM' frequency='10' dutyCycle='" duty "'") WIRE("p", "D"))

TEST(a_modulator_keeps_its_carrier_and_has_no_glitches) {
    FOR_EACH_KIND_OF_SOLVER(solver) {
        CHECK_NEAR(last(MODULATED("time > 0.45 ? 0.4 : 0.2"), *solver), 0.3, 1e-9);
        CHECK_NEAR(last(MODULATED("time > 0.45 ? 7 : -1.0"), *solver), 0.5, 1e-9);
        CHECK_NEAR(last(MODULATED("time"), *solver), 0.45, 1e-8);
    }
    CU_ASSERT_PTR_NULL(strstr(values(PULSES("0")), "1.0"));
    CU_ASSERT_PTR_NULL(strstr(values(PULSES("1")), "0.0"));
}

#define DIFFERENTIATED(formula, rest)                                                              \
    UNTIL("5", ACTOR("u", "'Expression' expression='" formula "'") ACTOR("d", "'Derivative'")      \
                   WIRE("u", "d") rest)

TEST(a_derivative_is_right_at_every_sample) {
    FOR_EACH_KIND_OF_SOLVER(solver) {
        const sample *s;
        const int count =
            samples_of(simulate(DIFFERENTIATED("100 + sin(3*time)", WIRE("d.derivative", "D")),
                                &(simulation){.model.solver = *solver}),
                       "D.input[0]", &s);
        double worst = 0;
        for (int i = 0; i < count; i++)
            if (s[i].time > 1e-7) worst = fmax(worst, fabs(s[i].value - 3 * cos(3 * s[i].time)));
        CU_ASSERT(count > 10 && count < 20000);
        CHECK_NEAR(worst, 0, 1e-4);
        CHECK_NEAR(last(DIFFERENTIATED("sin(time)", PLANT("d.derivative")), *solver), sin(5), 1e-6);
        CHECK_NEAR(last(DIFFERENTIATED("abs(time - 2)", PLANT("d.derivative")), *solver), 1, 1e-4);
    }
}
