/* Export gives plain MoML with the same behaviour. */
#include "kernel/moml/export.h"
#include "tests/moml/trees.h"
#include "tests/support/simulate.h"

static void export_into(void *arg) {
    loaded *model = arg;
    model->text = epi_export(model->loader, model->tree);
}

static loaded exported(const char *text) {
    const loaded model = load_text(text);
    CHECK_TEXT(model.problems, "");
    CU_ASSERT_PTR_NOT_NULL_FATAL(model.tree);
    return attempt(model, export_into);
}

static void check_round_trip(const char *text) {
    const char *plain = exported(text).text;
    CU_ASSERT(!strstr(plain, "<connect") && !strstr(plain, "<state"));
    CHECK_TEXT(exported(plain).text, plain);
    const outcome before = simulate(text, NULL), after = simulate(plain, NULL);
    CHECK_TEXT(before.error, "");
    static const char *const signals[] = {"Out.input[0]", "Out.input[1]"};
    for (int i = 0; i < EPI_COUNT(signals); i++) {
        const sample *samples;
        CU_ASSERT(samples_of(before, signals[i], &samples) > 1);
        CHECK_TEXT(trace_of(after, signals[i]), trace_of(before, signals[i]));
    }
}

TEST(classes_are_spelt_out_and_channels_keep_their_order) {
    check_round_trip("<model><director class='SDF' iterations='4'/><doc>a &lt; b</doc>"
                     "<class name='Twice' extends='Scale' factor='2'/>"
                     "<entity name='symbolic' class='Sinewave'/><entity name='t' class='Twice'/>"
                     "<entity name='Out' class='Recorder'/><connect from='symbolic' to='t'/>"
                     "<connect from='t' to='Out'/>"
                     "<link port='Out.input' relation='symbolic_output' insertAt='0'/></model>");
}

TEST(a_hybrid_model_keeps_its_trace) {
    check_round_trip(
        "<model><director class='Continuous' stopTime='3' solver='ExplicitRK23Solver'/>"
        "<class name='Saw' extends='ModalModel'><port name='y' direction='output'/>"
        " <state name='up'><entity name='c' class='Const' value='1.0'/>"
        "  <entity name='x' class='Integrator'/><connect from='c' to='x.derivative'/>"
        "  <connect from='x' to='y'/></state>"
        " <transition from='up' to='up' guard='y > 0.77' set='up.x.initialState = 0.0'/>"
        "</class><entity name='saw' class='Saw'/>"
        "<entity name='t' class='CurrentTime'/><entity name='Out' class='Recorder'/>"
        "<connect from='saw, t' to='Out'/></model>");
}

TEST(classes_are_named_as_ptolemy_names_them) {
    const char *plain = exported("<model><entity name='M' class='ModalModel'>"
                                 "<port name='y' direction='output'/><state name='a'/>"
                                 "</entity></model>")
                            .text;
    CHECK_CONTAINS(plain, "<!DOCTYPE entity PUBLIC");
    CHECK_CONTAINS(plain, "name=\"_createdBy\"");
    CHECK_CONTAINS(plain, "<port name=\"y\" class=\"ptolemy.domains.modal.modal.ModalPort\">");
    CHECK_CONTAINS(plain, "<link port=\"_Controller.y\" relation=\"yRelation\"/>");
}

TEST(an_accurate_solver_is_replaced) {
    const loaded model = exported("<model><director class='Continuous' solver='dopri5'/></model>");
    CHECK_CONTAINS(model.text, "value=\"ExplicitRK45Solver\"");
    CHECK_CONTAINS(model.problems, "no solver dopri5");
}

static void export_with_an_extension(void *arg) {
    static const epi_class novelty = {.name = "epicycle.Novelty", .traits = EPI_EXTENSION};
    static const epi_class *const family[] = {&novelty, NULL};
    static const epi_class *const *const families[] = {family, NULL};
    epi_loader *loader = epi_loader_new(&test_cx, &(epi_catalog){families});
    epi_export(loader, epi_load_tree(loader, "test.xml", "<model class='Novelty'/>"));
}

TEST(actors_that_only_epicycle_has_are_named) {
    CU_ASSERT_EQUAL(attempt((loaded){0}, export_with_an_extension).fault, EPI_FAULT_UNSUPPORTED);
    CHECK_CONTAINS(test_cx.problem.message, "only Epicycle has Novelty");
}
