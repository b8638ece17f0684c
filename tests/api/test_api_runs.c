/* Loading, driving, reading and cloning through the public API. */
#include "tests/api/session.h"

#include <pthread.h>

/* Records `shown`, an expression of n = 0, 1, 2 ..., at times 0, 1, 2 ... */
#define COUNTER(shown, stop)                                                                       \
    "<model name='Counter'>\n<director class='DE' stopTime='" stop "'/>\n"                         \
    "<property name='gain' value='1'/>\n"                                                          \
    "<entity name='Clock' class='DiscreteClock'/>\n<entity name='n' class='Ramp'/>\n"              \
    "<entity name='F' class='Expression' expression='" shown "'/>\n"                               \
    "<entity name='Log' class='Recorder'/>\n<connect from='Clock.output' to='n.trigger'/>\n"       \
    "<connect from='n.output' to='F.n'/>\n<connect from='F.output' to='Log.input'/>\n</model>"

static epicycle_model *model_of(const char *xml) {
    epicycle_model *model = epicycle_model_new(NULL);
    epicycle_model_add_tunable(model, "gain");
    return loaded(model, xml);
}

TEST(advances_by_time_and_by_tag) {
    epicycle_model *model = model_of(COUNTER("gain*n", "4"));
    CHECK_TEXT(epicycle_model_name(model), "Counter");
    CU_ASSERT_EQUAL(epicycle_model_find_signal(model, "Log.input"), 0);
    CU_ASSERT_EQUAL(epicycle_model_find_signal(model, "Log"), -1);
    trace t;
    epicycle_run *run = traced(epicycle_run_new(model), &t);
    CU_ASSERT_EQUAL(epicycle_value_kind(epicycle_run_read(run, 0, NULL)), EPICYCLE_ABSENT);
    CHECK_OK(epicycle_run_until(run, 1.5));
    CHECK_TEXT(t.text, "0@(0,1) 1@(1,1)");
    CHECK_OK(epicycle_run_set_parameter(run, "gain", epicycle_integer(10)));
    CHECK_OK(epicycle_run_step(run, 1));
    epicycle_tag tag;
    CU_ASSERT_EQUAL(epicycle_value_integer(epicycle_run_read(run, 0, &tag)), 20);
    CU_ASSERT(tag.time == 2 && tag.microstep == 1 && !epicycle_run_is_done(run));
    CHECK_OK(epicycle_run_to_end(run));
    CU_ASSERT(epicycle_run_is_done(run) && latest(run) == 40);
    CHECK_REFUSED(epicycle_run_step(run, 1));
    epicycle_run_free(run);
    epicycle_model_free(model);
}

TEST(a_continuous_run_pauses_at_the_time_given) {
    epicycle_model *model =
        loaded(epicycle_model_new(NULL),
               "<model name='Line'><director class='Continuous'/><entity name='Two' class='Const' "
               "value='2.0'/>"
               "<entity name='x' class='Integrator'/><entity name='Log' class='Recorder'/>"
               "<connect from='Two.output' to='x.derivative'/><connect from='x.state' "
               "to='Log.input'/></model>");
    epicycle_run *run = epicycle_run_new(model);
    for (int i = 1; i < 5; i++) {
        CHECK_OK(epicycle_run_until(run, 0.37 * i));
        CHECK_NEAR(latest(run), 0.74 * i, 1e-9);
    }
    epicycle_run_free(run);
    epicycle_model_free(model);
}

TEST(a_clone_goes_its_own_way) {
    epicycle_model *model = model_of(COUNTER("{gain*n}", "3"));
    epicycle_run *run = epicycle_run_new(model);
    CHECK_OK(epicycle_run_until(run, 1));
    trace first, second;
    epicycle_run *clone = traced(epicycle_run_clone(run), &second);
    CHECK_OK(epicycle_run_set_parameter(run, "gain", epicycle_run_evaluate(run, "2 - 3")));
    CHECK_OK(epicycle_run_to_end(traced(run, &first)));
    epicycle_run_free(run);
    CHECK_NEAR(epicycle_value_real(epicycle_value_item(epicycle_run_read(clone, 0, NULL), 0)), 1,
               0);
    CHECK_OK(epicycle_run_to_end(clone));
    CHECK_TEXT(first.text, "{-2}@(2,1) {-3}@(3,1)");
    CHECK_TEXT(second.text, "{2}@(2,1) {3}@(3,1)");
    epicycle_run_free(clone);
    epicycle_model_free(model);
}

TEST(structured_values_outlive_the_heap_that_they_came_from) {
    epicycle_model *model = model_of(COUNTER("{id = \"n\" + n, pair = {n, 0.5}}", "20000"));
    epicycle_run *run = epicycle_run_new(model);
    CHECK_OK(epicycle_run_to_end(run));
    const epicycle_value record = epicycle_run_read(run, 0, NULL),
                         pair = epicycle_value_item(record, 1);
    CU_ASSERT(epicycle_value_kind(record) == EPICYCLE_RECORD && epicycle_value_length(record) == 2);
    CHECK_TEXT(epicycle_value_label(record, 1), "pair");
    CHECK_TEXT(epicycle_value_string(epicycle_value_item(record, 0)), "n20000");
    CHECK_NEAR(epicycle_value_real(epicycle_value_item(pair, 1)), 0.5, 0);
    CU_ASSERT_EQUAL(epicycle_value_kind(epicycle_value_item(pair, 2)), EPICYCLE_ABSENT);
    CU_ASSERT(!epicycle_value_label(pair, 0) && !epicycle_value_string(pair) &&
              isnan(epicycle_value_real(pair)));
    char cut[6];
    CU_ASSERT_EQUAL(epicycle_value_print(pair, cut, sizeof cut), strlen("{20000.0, 0.5}"));
    CHECK_TEXT(cut, "{2000");
    epicycle_run_free(run);
    epicycle_model_free(model);
}

TEST(a_failure_says_where_and_when_and_lasts) {
    epicycle_model *model = model_of(COUNTER("{1, 2}(n)", "4"));
    epicycle_run *run = epicycle_run_new(model);
    CU_ASSERT_EQUAL(epicycle_run_until(run, 3), EPICYCLE_RUN_FAILED);
    CU_ASSERT_EQUAL(epicycle_run_step(run, 1), EPICYCLE_RUN_FAILED);
    CU_ASSERT_PTR_NULL(epicycle_run_clone(run));
    CU_ASSERT_EQUAL(epicycle_run_finish(run), EPICYCLE_RUN_FAILED);
    const epicycle_problem *error = epicycle_run_error(run);
    CHECK_TEXT(epicycle_problem_file(error), "model.xml");
    CHECK_TEXT(epicycle_problem_element(error), "F");
    CU_ASSERT(epicycle_problem_line(error) == 6 && epicycle_problem_tag(error).time == 2);
    CHECK_CONTAINS(epicycle_problem_text(error), epicycle_problem_message(error));
    epicycle_run_free(run);
    epicycle_model_free(model);
}

static void meddle(void *run, int signal, epicycle_tag tag, epicycle_value value) {
    CHECK_REFUSED(epicycle_run_step(run, 1));
    CHECK_REFUSED(epicycle_run_finish(run));
    if (tag.time == 1) epicycle_run_interrupt(run);
}

TEST(misuse_is_refused_and_harms_nothing) {
    epicycle_model *model = epicycle_model_new(NULL);
    epicycle_run *run = epicycle_run_new(model);
    CHECK_REFUSED(epicycle_run_to_end(run));
    epicycle_model_add_tunable(model, "gain");
    loaded(model, COUNTER("gain*n", "4"));
    CHECK_REFUSED(epicycle_model_add_probe(model, "n.output"));
    CHECK_REFUSED(epicycle_model_load_file(model, "other.xml"));
    CHECK_REFUSED(epicycle_run_set(run, (epicycle_setting)99, 1));
    CHECK_REFUSED(epicycle_run_set_parameter(run, "gian", epicycle_integer(2)));
    CHECK_CONTAINS(error_of(run), "did you mean 'gain'?");
    CHECK_REFUSED(epicycle_run_set_seed(run, 1));
    CHECK_REFUSED(epicycle_run_inject(run, "gain", 0, epicycle_real(1)));
    CU_ASSERT_EQUAL(epicycle_value_kind(epicycle_run_evaluate(run, "1 +")), EPICYCLE_ABSENT);

    epicycle_run_on_signal(run, meddle, run);
    CU_ASSERT_EQUAL(epicycle_run_to_end(run), EPICYCLE_INTERRUPTED);
    CHECK_NEAR(latest(run), 1, 0);
    CHECK_OK(epicycle_run_to_end(run));
    CHECK_NEAR(latest(run), 4, 0);
    epicycle_run_free(run);
    epicycle_model_free(model);
}

typedef struct {
    const epicycle_model *shared;
    int gain;
    double results[2];
} worker;

static double result_of(const epicycle_model *model, int gain) {
    epicycle_run *run = epicycle_run_new(model);
    epicycle_run_set_parameter(run, "gain", epicycle_integer(gain));
    epicycle_run_to_end(run);
    const double result = latest(run);
    epicycle_run_free(run);
    return result;
}

static void *work(void *arg) {
    worker *w = arg;
    epicycle_model *own = model_of(COUNTER("gain + n", "5000"));
    w->results[0] = result_of(w->shared, w->gain);
    w->results[1] = result_of(own, w->gain);
    epicycle_model_free(own);
    return NULL;
}

TEST(threads_share_a_model_and_load_their_own) {
    enum { THREADS = 4 };
    epicycle_model *model = model_of(COUNTER("gain*n", "5000"));
    pthread_t threads[THREADS];
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (worker){model, i};
        pthread_create(&threads[i], NULL, work, &workers[i]);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) {
        CHECK_NEAR(workers[i].results[0], 5000 * i, 0);
        CHECK_NEAR(workers[i].results[1], 5000 + i, 0);
    }
    epicycle_model_free(model);
}
