/* Actor types that are registered through the API. */
#include "tests/api/session.h"

enum { INPUT, OUTPUT };

/* Holds each token for `delay`, dropping any that it already holds. */
typedef struct {
    double due;
} holder;

static bool is_due(epicycle_actor *actor, const holder *h) {
    return epicycle_actor_tag(actor).time == h->due && epicycle_actor_tag(actor).microstep > 0;
}

static void fire_holder(epicycle_actor *actor, void *state) {
    if (is_due(actor, state))
        epicycle_actor_send(actor, OUTPUT, 0, epicycle_actor_memory(actor, 0));
}

static void commit_holder(epicycle_actor *actor, void *state) {
    holder *h = state;
    if (is_due(actor, h)) epicycle_actor_set_memory(actor, 0, (epicycle_value){0});
    const epicycle_value input = epicycle_actor_input(actor, INPUT, 0);
    if (epicycle_value_kind(input) == EPICYCLE_ABSENT) return;
    epicycle_actor_set_memory(actor, 0, input);
    h->due = epicycle_actor_request(actor, epicycle_value_real(epicycle_actor_parameter(actor, 0)));
}

static epicycle_type *add_type(epicycle_registry *registry, unsigned input_flags, void *user) {
    epicycle_type *type = epicycle_registry_add_type(registry, "test.Mine", "A test actor.", user);
    epicycle_type_add_port(type, "input", EPICYCLE_INPUT | input_flags, NULL);
    epicycle_type_add_port(type, "output", EPICYCLE_OUTPUT, NULL);
    return type;
}

#define LOOP(director)                                                                             \
    "<model name='Loop'><director class='" director "' stopTime='0.35'/>"                          \
    "<entity name='Seed' class='SingleEvent' value='\"x\"'/><entity name='Either' class='Merge'/>" \
    "<entity name='Hold' class='Mine' delay='0.1'/><entity name='Log' class='Recorder'/>"          \
    "<entity name='Grow' class='Expression' expression='s + \"y\"'/>"                              \
    "<connect from='Seed.output' to='Either.input'/><connect from='Either.output' "                \
    "to='Hold.input'/>"                                                                            \
    "<connect from='Hold.output' to='Grow.s, Log.input'/>"                                         \
    "<connect from='Grow.output' to='Either.input'/></model>"

TEST(a_delayed_input_closes_a_loop_and_the_state_is_cloned) {
    epicycle_registry *registry = epicycle_registry_new();
    epicycle_type *type = add_type(registry, EPICYCLE_DELAYED, NULL);
    CU_ASSERT_EQUAL(epicycle_type_add_parameter(type, "delay", "1.0", "double"), 0);
    CU_ASSERT_EQUAL(epicycle_type_add_memory(type), 0);
    epicycle_type_set_state_size(type, sizeof(holder));
    epicycle_type_on(type, EPICYCLE_FIRE, fire_holder);
    epicycle_type_on(type, EPICYCLE_COMMIT, commit_holder);
    const char *const models[] = {LOOP("DE"), LOOP("Continuous")};
    for (int i = 0; i < 2; i++) {
        epicycle_model *model = loaded(epicycle_model_new(registry), models[i]);
        trace t;
        epicycle_run *run = traced(epicycle_run_new(model), &t);
        CHECK_OK(epicycle_run_until(run, 0.15));
        epicycle_run *clone = epicycle_run_clone(run);
        CHECK_TEXT(error_of(run), "");
        epicycle_run_free(run);
        epicycle_run_on_signal(clone, add_to_trace, &t);
        CHECK_OK(epicycle_run_to_end(clone));
        CHECK_TEXT(t.text, "\"x\"@(0.1,1) \"xy\"@(0.2,1) \"xyy\"@(0.3,1)");
        epicycle_run_free(clone);
        epicycle_model_free(model);
    }
    epicycle_registry_free(registry);
}

#define CHAIN(director)                                                                            \
    "<model name='Chain'><director " director "/><entity name='One' class='Const' value='1.0'/>"   \
    "<entity name='A' class='test.Mine'/><entity name='Log' class='Recorder'/>"                    \
    "<connect from='One.output' to='A.input'/><connect from='A.output' to='Log.input'/></model>"

/* x'' = input - x from rest, so x = 1 - cos t. */
static void fire_spring(epicycle_actor *actor, void *state) {
    epicycle_actor_send(actor, OUTPUT, 0, epicycle_real(epicycle_actor_variable(actor, 0)));
}

static void spring_rates(epicycle_actor *actor, void *state) {
    const double force = epicycle_value_real(epicycle_actor_input(actor, INPUT, 0));
    epicycle_actor_set_rate(actor, 0, epicycle_actor_variable(actor, 1));
    epicycle_actor_set_rate(actor, 1, force - epicycle_actor_variable(actor, 0));
}

TEST(every_classical_solver_integrates_its_variables) {
    epicycle_registry *registry = epicycle_registry_new();
    epicycle_type *type = add_type(registry, EPICYCLE_DELAYED, NULL);
    epicycle_type_add_variable(type);
    epicycle_type_add_variable(type);
    epicycle_type_on(type, EPICYCLE_FIRE, fire_spring);
    epicycle_type_on(type, EPICYCLE_RATES, spring_rates);
    const char *const solvers[] = {"ExplicitRK23Solver", "ExplicitRK45Solver", "dopri5", "rk8pd",
                                   "bdf"};
    for (int i = 0; i < 5; i++) {
        epicycle_model *model = epicycle_model_new(registry);
        epicycle_model_set_solver(model, solvers[i]);
        epicycle_run *run = epicycle_run_new(
            loaded(model, CHAIN("class='Continuous' stopTime='2' errorTolerance='1e-9'")));
        epicycle_run_to_end(run);
        CHECK_TEXT(error_of(run), "");
        CHECK_NEAR(latest(run), 1 - cos(2), 1e-6);
        epicycle_run_free(run);
        epicycle_model_free(model);
    }
    epicycle_model *model = loaded(epicycle_model_new(registry), CHAIN("class='SDF'"));
    epicycle_run *run = epicycle_run_new(model);
    CU_ASSERT_NOT_EQUAL(epicycle_run_check(run), EPICYCLE_OK);
    CHECK_CONTAINS(error_of(run), "Continuous");
    epicycle_run_free(run);
    epicycle_model_free(model);
    epicycle_registry_free(registry);
}

typedef struct {
    int which;
    bool returned;
} blunder;

static void fire_blunder(epicycle_actor *actor, void *state) {
    blunder *b = epicycle_actor_user(actor);
    switch (b->which) {
    case 0: epicycle_actor_send(actor, INPUT, 0, epicycle_real(1)); break;
    case 1: epicycle_actor_parameter(actor, 3); break;
    case 2: epicycle_actor_request(actor, 1); break;
    case 3: epicycle_actor_make_array(actor, &(epicycle_value){0}, 1); break;
    default: epicycle_actor_send(actor, OUTPUT, 0, epicycle_actor_make_string(actor, "one"));
    }
    epicycle_actor_fail(actor, "a later failure");
    b->returned = true;
}

TEST(a_mistake_in_a_callback_fails_the_run_once_it_returns) {
    const char *const messages[] = {"output port 0", "parameter 3", "only the START and COMMIT",
                                    "is absent", "string"};
    blunder b;
    epicycle_registry *registry = epicycle_registry_new();
    epicycle_type_on(add_type(registry, 0, &b), EPICYCLE_FIRE, fire_blunder);
    epicycle_model *model =
        loaded(epicycle_model_new(registry), CHAIN("class='SDF' iterations='1'"));
    for (int i = 0; i < 5; i++) {
        b = (blunder){i};
        epicycle_run *run = epicycle_run_new(model);
        CU_ASSERT_EQUAL(epicycle_run_to_end(run), EPICYCLE_RUN_FAILED);
        CHECK_CONTAINS(error_of(run), messages[i]);
        CU_ASSERT(b.returned);
        epicycle_run_free(run);
    }
    epicycle_model_free(model);
    epicycle_registry_free(registry);
}

TEST(a_faulty_description_is_not_passed_over) {
    epicycle_registry *registry = epicycle_registry_new();
    epicycle_type *type = add_type(registry, 0, NULL);
    CU_ASSERT_EQUAL(epicycle_type_add_port(type, "input", EPICYCLE_INPUT, NULL), -1);
    CU_ASSERT_EQUAL(epicycle_type_add_port(type, "both", EPICYCLE_INPUT | EPICYCLE_OUTPUT, NULL),
                    -1);
    CU_ASSERT_EQUAL(epicycle_type_add_variable(add_type(registry, 0, NULL)), -1);
    CHECK_REFUSED(epicycle_type_set_state_size(type, 1 << 20));
    epicycle_model *model = epicycle_model_new(registry);
    CHECK_REFUSED(epicycle_model_load_string(model, CHAIN("class='SDF'"), NULL));
    CHECK_CONTAINS(epicycle_problem_text(epicycle_model_error(model)),
                   "test.Mine: the state may be 32 KiB");
    epicycle_model_free(model);
    epicycle_registry_free(registry);
}
