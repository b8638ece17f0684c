/* Atomic DEVS models, against traces worked out from the formalism. */
#include "tests/entities/flows.h"

#include <epicycle/devs.h>

static const char *gpt(const char *setting, const char *signal) {
    const char *const overrides[] = {setting, NULL};
    return trace_of(simulate("models/devs_gpt.xml",
                             &(simulation){.model.overrides = overrides, .clone_every = 1}),
                    signal);
}

/* Job k is made at 2k. One that starts at 4k ends at 4k + 3, so the odd ones find it busy. The
 * generator is stopped at 13, and by then three jobs have been solved. */
TEST(generator_processor_transducer) {
    CHECK_TEXT(gpt(NULL, "Jobs.input[0]"),
               "0.0@(0,1) 1.0@(2,1) 2.0@(4,1) 3.0@(6,1) 4.0@(8,1) 5.0@(10,1) 6.0@(12,1)");
    CHECK_TEXT(gpt(NULL, "Jobs.input[1]"), "0.0@(3,1) 2.0@(7,1) 4.0@(11,1) 6.0@(15,1)");
    const summary *s = summary_of("models/devs_gpt.xml", NULL, NULL);
    CHECK_NEAR(figure(s, "Transducer.throughput"), 3 / 13.0, 1e-12);
    CHECK_NEAR(figure(s, "Transducer.turnaround"), 3, 1e-12);
    /* A job that comes as the last one ends is taken, since the internal transition is first. */
    CHECK_TEXT(gpt("processingTime=6.0", "Jobs.input[1]"), "0.0@(6,1) 3.0@(12,1) 6.0@(18,1)");
}

// clang-format off
#define UNDER(director, body) "<model name='M'><director class='" director "' stopTime='10'/>" body BLOCK(Log, Recorder, "") "</model>"

static void check_under_both(const char *de, const char *continuous, const char *expected) {
    CHECK_TEXT(trace_of(simulate(de, &(simulation){.clone_every = 1}), "Log.input[0]"), expected);
    CHECK_TEXT(trace_of(simulate(continuous, &(simulation){.clone_every = 1}), "Log.input[0]"), expected);
}
#define CHECK_TRACE(body, expected) check_under_both(UNDER("DE", body), UNDER("Continuous", body), expected)

TEST(a_bag_holds_all_inputs_of_a_tag) {
    CHECK_TRACE(AT(A, 2, 1) AT(B, 2, 10) AT(C, 5, 100) BLOCK(X, Scale, "factor='2'")
                BLOCK(D, AtomicDEVS, "variables='total = 0.0; sigma = Infinity' timeAdvance='sigma' output='y = total' "
                                     "external='total = sum(x_bag) + elapsed/10; sigma = 0' internal='sigma = Infinity'")
                WIRE(A, D.x) WIRE(B, X) WIRE(X, D.x) WIRE(C, D.x) WIRE(D.y, Log), "21.2@(2,2) 100.3@(5,2)");
}

TEST(confluence) {
#define COLLIDING(confluent) AT(A, 3, 5) BLOCK(D, AtomicDEVS, "variables='n = 1.0' timeAdvance='3' output='y = n' " \
                             "internal='n = n*2' external='n = n + x + elapsed' " confluent) WIRE(A, D.x) WIRE(D.y, Log)
    CHECK_TRACE(COLLIDING(""), "1.0@(3,1) 7.0@(6,1) 14.0@(9,1)");
    CHECK_TRACE(COLLIDING("confluent='n = (n + x + elapsed)*2'"), "1.0@(3,1) 18.0@(6,1) 36.0@(9,1)");
}

TEST(feedback_takes_a_microstep_a_round) {
#define PLAYER(name, sigma) BLOCK(name, AtomicDEVS, "variables='n = 0; sigma = " sigma "' timeAdvance='sigma' " \
                            "output='y = n > 4 ? nil : n' internal='sigma = Infinity' external='n = x + 1; sigma = 0'")
    CHECK_TRACE(PLAYER(A, "1.0") PLAYER(B, "Infinity") WIRE(A.y, B.x) WIRE(B.y, A.x) WIRE(A.y, Log),
                "0@(1,1) 2@(1,3) 4@(1,5)");
}

TEST(an_output_may_be_a_bag) {
    CHECK_TEXT(log_of(UNDER("DE", BLOCK(D, AtomicDEVS, "timeAdvance='6' output='y_bag = {1, 2}; y = 3'") WIRE(D.y, Log))), "1@6 2@6 3@6");
}

/* The level rises at rate 1 until it is 2; a second later the model drains it at rate 4. */
TEST(it_closes_a_loop_round_an_integrator) {
    const outcome o = simulate(UNDER("Continuous' solver='dopri5",
        BLOCK(D, AtomicDEVS, "variables='sigma = Infinity' timeAdvance='sigma' output='rate = -4.0' external='sigma = 1' internal='sigma = Infinity'")
        BLOCK(H, ZeroOrderHold, "defaultValue='1.0'") BLOCK(I, Integrator, "") BLOCK(L, LevelCrossingDetector, "level='2' direction='rising'")
        WIRE(D.rate, H) WIRE(H, I.derivative) WIRE(I, L) WIRE(L, D.full) WIRE(I, Log)), NULL);
    CHECK_NEAR(final_value(o, "Log.input[0]"), 3 - 4 * 7, 1e-8);
}

TEST(a_mode_restarts_or_resumes_it) {
#define MODES(director, history) UNDER(director, AT(A, 2.5, 0) AT(B, 6, 0) \
    "<entity name='Modes' class='ModalModel'><port name='off' direction='input'/><port name='on' direction='input'/><port name='y' direction='output'/>" \
    "<state name='a'>" BLOCK(D, AtomicDEVS, "variables='n = 0' timeAdvance='1.9' output='y = n' internal='n = n + 1'") WIRE(D.y, y) "</state><state name='b'/>" \
    "<transition from='a' to='b' guard='off_isPresent'/><transition from='b' to='a' guard='on_isPresent' history='" history "'/></entity>" \
    WIRE(A, Modes.off) WIRE(B, Modes.on) WIRE(Modes.y, Log))
    CHECK_TEXT(log_of(MODES("DE", "false")), "0@1.9 0@7.9 1@9.8");
    CHECK_TEXT(log_of(MODES("DE", "true")), "0@1.9 1@7.3 2@9.2");
    CHECK_TEXT(log_of(MODES("Continuous' solver='dopri5", "false")), "0@1.9 0@7.9 1@9.8");
    CHECK_TEXT(log_of(MODES("Continuous' solver='dopri5", "true")), "0@1.9 1@7.3 2@9.2");
}

TEST(mistakes_are_explained) {
#define WRONG(functions) log_of(UNDER("DE", AT(A, 1, 0.5) AT(B, 20, 0) BLOCK(D, AtomicDEVS, "variables='count = 0' " functions) \
                                            WIRE(A, D.x) WIRE(B, D.z)))
    CHECK_CONTAINS(WRONG("internal='cuont = 1'"), "did you mean 'count'");
    CHECK_CONTAINS(WRONG("internal='count = x'"), "only the external and confluent transitions can read the input 'x'");
    CHECK_CONTAINS(WRONG("external='count = x'"), "the variable 'count' cannot take 0.5");
    CHECK_CONTAINS(WRONG("external='count = z'"), "test z_isPresent");
    CHECK_CONTAINS(WRONG("output='y = 1'"), "there is no output 'y'");
    CHECK_CONTAINS(WRONG("timeAdvance='-1'"), "the time advance came to -1");
    CHECK_CONTAINS(log_of(UNDER("Continuous", BLOCK(C, Const, "") BLOCK(D, AtomicDEVS, "") WIRE(C, D.x))), "present between events");
}
// clang-format on

/* A processor in C, which sends the sum of the jobs that came together. */

enum { JOB, DONE };
typedef struct {
    double sigma, sum;
} processor;

static double time_advance(epicycle_actor *actor, const void *p) {
    return ((const processor *)p)->sigma;
}

static void rest(epicycle_actor *actor, void *p) { *(processor *)p = (processor){INFINITY}; }

static void accept(epicycle_actor *actor, void *state) {
    processor *p = state;
    if (isfinite(p->sigma)) {
        CHECK_NEAR(epicycle_devs_remaining(actor), p->sigma - epicycle_devs_elapsed(actor), 1e-9);
        p->sigma = epicycle_devs_remaining(actor);
        return;
    }
    p->sigma = 3;
    for (int i = 0; i < epicycle_devs_bag_size(actor, JOB); i++)
        p->sum += epicycle_value_real(epicycle_devs_input(actor, JOB, i));
    epicycle_actor_set_memory(actor, 0, epicycle_real(p->sum));
}

static void deliver(epicycle_actor *actor, void *p) {
    epicycle_actor_send(actor, DONE, 0, epicycle_actor_memory(actor, 0));
}

static void peek(epicycle_actor *actor, void *p) { epicycle_devs_bag_size(actor, JOB); }

static const char *run_in_c(const char *xml, epicycle_actor_callback *output) {
    static trace t;
    epicycle_registry *registry = epicycle_registry_new();
    epicycle_type *type = epicycle_registry_add_devs_type(registry, "Cpu", "", time_advance, NULL);
    epicycle_type_add_port(type, "job", EPICYCLE_INPUT, "double");
    epicycle_type_add_port(type, "done", EPICYCLE_OUTPUT, "double");
    epicycle_type_set_state_size(type, sizeof(processor));
    epicycle_type_add_memory(type);
    epicycle_type_on(type, EPICYCLE_START, rest);
    epicycle_type_on_devs(type, EPICYCLE_DEVS_INTERNAL, rest);
    epicycle_type_on_devs(type, EPICYCLE_DEVS_EXTERNAL, accept);
    CHECK_OK(epicycle_type_on_devs(type, EPICYCLE_DEVS_OUTPUT, output));
    epicycle_model *model = loaded(epicycle_model_new(registry), xml);
    epicycle_run *run = traced(epicycle_run_new(model), &t);
    while (!epicycle_run_is_done(run) && !epicycle_run_step(run, 1)) {
        epicycle_run *clone = epicycle_run_clone(run);
        epicycle_run_free(run);
        epicycle_run_on_signal(run = clone, add_to_trace, &t);
    }
    if (*error_of(run)) snprintf(t.text, sizeof t.text, "%s", error_of(run));
    epicycle_run_free(run);
    epicycle_model_free(model);
    epicycle_registry_free(registry);
    return t.text;
}

#define JOBS                                                                                       \
    AT(A, 1, 1)                                                                                    \
    AT(B, 1, 2)                                                                                    \
    AT(C, 2, 4)                                                                                    \
    AT(E, 4, 8) BLOCK(P, Cpu, "") "<connect from='A, B, C, E' to='P.job'/>" WIRE(P.done, Log)

TEST(callbacks_in_c) {
    CHECK_TEXT(run_in_c(UNDER("DE", JOBS), deliver), "3.0@(4,1) 8.0@(7,1)");
    CHECK_TEXT(run_in_c(UNDER("Continuous", JOBS), deliver), "3.0@(4,1) 8.0@(7,1)");
    CHECK_CONTAINS(run_in_c(UNDER("DE", JOBS), peek), "only a DEVS transition has");
}

TEST(a_type_is_devs_or_ordinary) {
    epicycle_registry *registry = epicycle_registry_new();
    epicycle_type *plain = epicycle_registry_add_type(registry, "Plain", "", NULL);
    epicycle_type *devs = epicycle_registry_add_devs_type(registry, "Devs", "", time_advance, NULL);
    CHECK_REFUSED(epicycle_type_on_devs(plain, EPICYCLE_DEVS_INTERNAL, rest));
    CHECK_REFUSED(epicycle_type_on(devs, EPICYCLE_COMMIT, rest));
    CU_ASSERT_EQUAL(epicycle_type_add_variable(devs), -1);
    CU_ASSERT_PTR_NULL(epicycle_registry_add_devs_type(registry, "Timeless", "", NULL, NULL));
    epicycle_registry_free(registry);
}
