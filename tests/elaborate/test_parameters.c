/* Scope, evaluation, overrides, and parameters that follow others. */
#include "tests/elaborate/models.h"

#include "api/catalog.h"

TEST(order_of_declaration_is_irrelevant) {
    CHECK_TEXT(shown(SDF(1, SHOW("a") SET("a", "b*2") SET("b", "c+1") SET("c", "20"))), "42");
}

TEST(a_parameter_skips_itself) {
    CHECK_TEXT(shown(SDF(1, SET("value", "4") SHOW("value+1"))), "5");
}

TEST(the_nearest_parameter_wins) {
    CHECK_TEXT(shown(SDF(1, SET("k", "1") SUB("S", SET("k", "k+10") SET("j", "k*2")) SHOW("S::j"))),
               "22");
}

TEST(scope_extending_attributes_count_as_their_container) {
    CHECK_TEXT(
        shown(SDF(1, "<property name='g' class='ptolemy.data.expr.ScopeExtendingAttribute'>"
                     "<property name='k' class='Parameter' value='7'/></property>" SHOW("k"))),
        "7");
}

TEST(a_refinement_sees_its_state_first) {
    const char *model = SDF(
        1,
        "<entity name='M' class='ModalModel'>" SET("k", "1") SET("j", "10")
            PORT("y", "output", "") "<entity name='_Controller'>" SET("k", "2") SET(
                "j", "20") "<entity name='s' class='State' isInitialState='true' "
                           "refinementName='r'>" SET(
                               "k",
                               "3") "</entity></entity>"
                                    "<entity name='r' "
                                    "class='ptolemy.domains.modal.modal.Refinement'>" OPAQUE PORT(
                                        "y", "output", "") CONST("C", "j+k")
                                        WIRE("C.output", "y") "</entity>"
                                                              "</entity>" WIRE("M.y", "Out.input"));
    CHECK_TEXT(shown(model), "23");
}

TEST(objects_of_the_model) {
    CHECK_TEXT(shown(SDF(1, CONST("C", "5") SHOW("C.value+C.portList().size()"))), "7");
    CHECK_TEXT(shown(SDF(1, SHOW("this.getContainer().getName()+this.getName()"))), "\"mShown\"");
    CHECK_TEXT(shown(SDF(1, SHOW("Out.input.connectedPortList().toArray()(0).getName()"))),
               "\"output\"");
}

TEST(ports_are_connected_through_joined_relations) {
    const char *model = SDF(
        1,
        CONST("C",
              "5") "<entity name='D' class='ptolemy.actor.lib.Discard'/>"
                   "<relation name='a'/><relation name='b'/><link relation1='a' relation2='b'/>"
                   "<link port='C.output' relation='a'/><link port='D.input' relation='b'/>" SHOW(
                       "D.input.connectedPortList().toArray()(0).getName()"));
    CHECK_TEXT(shown(model), "\"output\"");
}

TEST(a_cycle_is_spelt_out) {
    CHECK_CONTAINS(refusal(SDF(1, SET("a", "b") SET("b", "a"))),
                   "circular definition: a (test.xml:1) needs b (test.xml:1) needs a");
}

TEST(independent_errors_come_together_and_echoes_do_not) {
    const char *error =
        refusal(SDF(1, SET("gain", "1") SET("a", "gian") SET("echo", "a+1") SET("b", "div(1, 0)")));
    CHECK_CONTAINS(error, "did you mean 'gain'");
    CHECK_CONTAINS(error, ": b: ");
    CU_ASSERT_PTR_NULL(strstr(error, "echo"));
}

TEST(values_are_checked) {
    CHECK_CONTAINS(refusal(SDF(1, ACTOR("T", "TrigFunction", "function='sine'"))),
                   "'sine' is not a choice");
    CHECK_CONTAINS(refusal(DE(ACTOR("D", "TimeDelay", "minimumDelay='-1'"))), "negative");
    CHECK_CONTAINS(refusal(SDF(1, SET("blank", "") SHOW("blank"))),
                   "blank (test.xml:1) has no value");
}

TEST(a_stop_time_must_be_a_number) {
    const outcome o = simulate(DE(""), &(simulation){{LIST("director.stopTime=true")}});
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_MODEL);
    CHECK_CONTAINS(o.error, "director.stopTime: ");
}

TEST(overrides) {
    const char *model = SDF(1, SET("gain", "1") SHOW("gain*2"));
    CHECK_TEXT(values_of(simulate(model, &(simulation){{LIST("gain=3+4")}}), "Out.input[0]"), "14");
    const outcome misspelt = simulate(model, &(simulation){{LIST("gian=1", "value=2", "gain")}});
    CU_ASSERT_EQUAL(misspelt.fault, EPI_FAULT_USAGE);
    CHECK_CONTAINS(misspelt.error, "did you mean 'gain'");
    CHECK_CONTAINS(misspelt.error, "did you mean 'Shown.value'");
    CHECK_CONTAINS(misspelt.error, "PATH=EXPRESSION");
}

TEST(followers_are_updated_in_order) {
    CHECK_TEXT(shown(SDF(3, SET("c", "a+b") SET("b", "a*10") SET("a", "0") SHOW("c")
                                ACTOR("R", "Ramp", "init='1'")
                                    ACTOR("S", "SetVariable", "variableName='a'")
                                        WIRE("R.output", "S.input"))),
               "0 11 22");
}

TEST(a_long_chain_needs_no_deep_stack) {
    enum { LENGTH = 50000 };
    epi_arena arena = {0};
    epi_text text = {&(epi_ctx){.arena = &arena}};
    for (int i = 0; i < LENGTH; i++) epi_text_printf(&text, SET("p%d", "p%d+1"), i, i + 1);
    const char *model =
        epi_format(text.cx, SDF(1, "%s" SET("p%d", "0") SHOW("p0")), text.chars, LENGTH);
    CHECK_TEXT(shown(model), "50000");
    epi_arena_free(&arena);
}

static const epi_param *param_named(const epi_model *model, const char *path) {
    return &model->params.items[epi_node_find(model->tree, EPI_PROPERTY, path)->slot];
}

TEST(what_elaboration_consumes_is_structural) {
    const char *text = SDF(1, SET("n", "1") SET("w", "n") SET("k", "2") CONST("C", "k") RELATION(
                                  "r", "width='w'") LINK("C.output", "r") LINK("Out.input", "r"));
    epi_model model = {0};
    epi_ctx cx = {.arena = &model.arena};
    const epi_catalog catalog = epi_built_in_catalog();
    epi_loader *loader = epi_loader_new(&cx, &catalog);
    epi_elaborate(&model, loader, epi_load_tree(loader, "test.xml", text),
                  &(epi_elab_options){.tunable = LIST("n", "k")});
    CU_ASSERT(param_named(&model, "n")->structural);
    CU_ASSERT(!param_named(&model, "k")->structural);
    CU_ASSERT(param_named(&model, "C.value")->varies);
    CU_ASSERT_EQUAL(param_named(&model, "k")->followers.count, 1);
    epi_arena_free(&model.arena);
}

TEST(an_override_leaves_a_double_a_double) {
    const char *model =
        SDF(1, BY_PTOLEMY SET("k", "0.5") SET("m", "2*k") SET("n", "3") SET("v", "{1.0}")
                   SET("bad", "nobody") SHOW("{1/m, 1/n, 1/v(1), 1/bad}"));
    const simulation how = {.model.overrides = LIST("m=2", "n=2", "v={1, 4}", "bad=2")};
    CHECK_TEXT(values_of(simulate(model, &how), "Out.input[0]"), "{0.5, 0.0, 0.25, 0.0}");
}
