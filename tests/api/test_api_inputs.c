/* Injecting events into the top level's input ports. */
#include "tests/api/session.h"

#define ECHO(director, type)                                                                       \
    "<model name='Echo'><director " director "/><port name='in' direction='input' " type "/>"      \
    "<entity name='Log' class='Recorder'/><connect from='in' to='Log.input'/></model>"

static epicycle_model *opened(const char *xml) {
    epicycle_model *model = epicycle_model_new(NULL);
    epicycle_model_add_input(model, "in");
    return loaded(model, xml);
}

static void converse(const char *xml) {
    epicycle_model *model = opened(xml);
    trace t;
    epicycle_run *run = traced(epicycle_run_new(model), &t);
    CHECK_OK(epicycle_run_inject(run, "in", 0.5, epicycle_real(2)));
    CHECK_OK(epicycle_run_inject(run, "in", 0.25, epicycle_integer(1)));
    CHECK_OK(epicycle_run_inject(run, "in", 0.5, epicycle_real(3)));
    CHECK_OK(epicycle_run_until(run, 1));
    CHECK_TEXT(t.text, "1.0@(0.25,1) 2.0@(0.5,1) 3.0@(0.5,2)");
    CHECK_NEAR(epicycle_run_tag(run).time, 1, 0);
    CHECK_REFUSED(epicycle_run_inject(run, "in", 0.75, epicycle_real(0)));
    CHECK_CONTAINS(error_of(run), "has passed");
    CHECK_REFUSED(epicycle_run_inject(run, "in", 2, epicycle_run_evaluate(run, "\"text\"")));

    CHECK_OK(epicycle_run_inject(run, "in", 1, epicycle_real(4)));
    CHECK_OK(epicycle_run_inject(run, "in", 1.5, epicycle_real(5)));
    epicycle_run *clone = epicycle_run_clone(run);
    CU_ASSERT_PTR_NOT_NULL_FATAL(clone);
    traced(clone, &t);
    epicycle_run_free(run);
    CHECK_OK(epicycle_run_until(clone, 1));
    CHECK_CONTAINS(t.text, "4.0@(1,");
    CHECK_OK(epicycle_run_to_end(clone));
    CHECK_CONTAINS(t.text, ") 5.0@(1.5,1)");
    epicycle_run_free(clone);
    epicycle_model_free(model);
}

TEST(under_de) { converse(ECHO("class='DE'", "")); }

TEST(under_continuous) { converse(ECHO("class='Continuous' stopTime='3'", "")); }

TEST(under_an_accurate_solver) {
    converse(ECHO("class='Continuous' stopTime='3' ODESolver='dopri5'", ""));
}

TEST(a_periodic_model_takes_an_event_at_its_next_tick) {
    epicycle_model *model = opened(ECHO("class='SR' period='1.0' iterations='4'", "type='string'"));
    trace t;
    epicycle_run *run = traced(epicycle_run_new(model), &t);
    CHECK_OK(epicycle_run_until(run, 0));
    CHECK_OK(epicycle_run_inject(run, "in", 1.5, epicycle_run_evaluate(run, "\"go\"")));
    CHECK_OK(epicycle_run_to_end(run));
    CHECK_CONTAINS(t.text, "\"go\"@(2,");
    epicycle_run_free(run);
    epicycle_model_free(model);
}

TEST(an_unknown_port_suggests_a_near_one) {
    epicycle_model *model = epicycle_model_new(NULL);
    epicycle_model_add_input(model, "inn");
    CHECK_REFUSED(epicycle_model_load_string(model, ECHO("class='DE'", ""), NULL));
    CHECK_CONTAINS(epicycle_problem_text(epicycle_model_error(model)), "did you mean 'in'?");
    epicycle_model_free(model);
}

#define TANK                                                                                       \
    "<model name='Tank'><director class='Continuous' stopTime='3'/>"                               \
    "<port name='in' direction='input' defaultValue='1'/><entity name='x' class='Integrator'/>"    \
    "<entity name='Log' class='Recorder'/><connect from='in' to='x.derivative'/>"                  \
    "<connect from='x.state' to='Log.input'/></model>"

TEST(a_held_input_keeps_its_value_also_in_a_snapshot) {
    epicycle_model *model = epicycle_model_new(NULL);
    epicycle_model_add_held_input(model, "in");
    epicycle_run *run = epicycle_run_new(loaded(model, TANK)), *other = epicycle_run_new(model);
    CHECK_OK(epicycle_run_inject(run, "in", 0.5, epicycle_real(4)));
    CHECK_OK(epicycle_run_until(run, 1));
    CHECK_NEAR(latest(run), 2.5, 1e-12);

    const void *bytes;
    size_t size;
    CHECK_OK(epicycle_run_save_bytes(run, &bytes, &size));
    CHECK_OK(epicycle_run_inject(run, "in", 1, epicycle_real(-1)));
    CHECK_OK(epicycle_run_until(run, 2));
    CHECK_NEAR(latest(run), 1.5, 1e-12);
    CHECK_OK(epicycle_run_restore_bytes(other, bytes, size));
    CHECK_OK(epicycle_run_until(other, 2));
    CHECK_NEAR(latest(other), 6.5, 1e-12);
    epicycle_run_free(other);

    other = epicycle_run_new(model);
    CHECK_REFUSED(epicycle_run_restore_bytes(other, bytes, size - 1));
    CHECK_CONTAINS(error_of(other), "damaged or cut short");
    epicycle_run_free(other);
    epicycle_run_free(run);
    epicycle_model_free(model);
}
