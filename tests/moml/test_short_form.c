/* The short form, and what is said about the usual slips. */
#include "tests/moml/trees.h"
#include "tests/support/simulate.h"

#define SDF(contents)                                                                              \
    "<model><director class='SDF' iterations='2'/><entity name='Out' class='Recorder'/>" contents  \
    "</model>"

TEST(connections_share_a_source_and_append_channels) {
    const outcome o = simulate(SDF("<entity name='r' class='Ramp' init='1'/>"
                                   "<entity name='f' class='Expression' expression='10*x + y'/>"
                                   "<connect from='r' to='f.x'/><connect from='r.output' to='f.y'/>"
                                   "<connect from='f, r' to='Out'/>"),
                               NULL);
    CHECK_TEXT(values_of(o, "Out.input[0]"), "11 22");
    CHECK_TEXT(values_of(o, "Out.input[1]"), "1 2");
}

TEST(a_distributor_deals_to_successive_connections) {
    const outcome o = simulate(SDF("<entity name='r' class='Ramp'/>"
                                   "<entity name='d' class='Distributor'/>"
                                   "<connect from='r' to='d.input'/><connect from='d' to='Out'/>"
                                   "<connect from='d' to='Out' width='2'/>"),
                               NULL);
    CHECK_TEXT(values_of(o, "Out.input[0]"), "0 3");
    CHECK_TEXT(values_of(o, "Out.input[2]"), "2 5");
}

TEST(a_composite_carries_all_its_channels) {
    const outcome o = simulate(SDF("<entity name='two' k='5'>"
                                   " <port name='out' direction='output' multiport='true'/>"
                                   " <entity name='a' class='Const' value='k'/>"
                                   " <entity name='b' class='Const'/>"
                                   " <connect from='a, b' to='out'/></entity>"
                                   "<connect from='two' to='Out'/>"),
                               NULL);
    CHECK_TEXT(values_of(o, "Out.input[0]"), "5 5");
    CHECK_TEXT(values_of(o, "Out.input[1]"), "1 1");
}

TEST(short_names_find_library_classes_and_prefer_general_ones) {
    const epi_node *tree = tree_of("<model><director class='DEDirector' clockRate='2'/>"
                                   "<entity name='a' class='Sinewave'/>"
                                   "<entity name='b' class='Sampler'/></model>");
    CU_ASSERT(entity_at(tree, "a")->members[EPI_ENTITY].count > 0);
    CHECK_TEXT(epi_class_name(entity_at(tree, "b")), "ptolemy.actor.lib.Sampler");
    CHECK_TEXT(text_at(tree, "director.localClock.clockRate"), "2");
}

TEST(states_are_spelt_out_as_in_a_saved_file) {
    const epi_node *tree =
        tree_of("<model><entity name='M' class='ModalModel'>"
                " <transition from='a' to='b' guard='y > 1' history='true' default='true'/>"
                " <state name='a' initial='true'><entity name='c' class='Const'/>"
                "  <connect from='c' to='y'/></state>"
                " <state name='b'><state name='deep'><entity name='c' class='Const'/>"
                "  <connect from='c' to='y'/></state></state>"
                " <port name='y' direction='output'/></entity>"
                "<director class='Continuous'/></model>");
    CHECK_TEXT(names_of(&entity_at(tree, "M")->members[EPI_ENTITY]), "_Controller a b");
    CHECK_TEXT(text_at(tree, "M._Controller.a.refinementName"), "a");
    CHECK_TEXT(text_at(tree, "M._Controller.a to b.guardExpression"), "y > 1");
    CHECK_TEXT(text_at(tree, "M._Controller.a to b.defaultTransition"), "true");
    CHECK_TEXT(links_of(tree, "M._Controller.b.incomingPort"), "a to b");
    CHECK_TEXT(links_of(tree, "M.b.deep.y"), "yRelation");
    CU_ASSERT(epi_node_find(tree, EPI_PORT, "M._Controller.y")->flags & EPI_NODE_INPUT);
    CHECK_CONTAINS(epi_class_name(epi_node_director(entity_at(tree, "M.b.deep"))), "Continuous");
}

TEST(the_entities_of_a_case_are_its_refinements) {
    const outcome o =
        simulate(SDF("<entity name='r' class='Ramp'/><entity name='C' class='Case'>"
                     " <port name='y' direction='output'/>"
                     " <entity name='1'><entity name='c' class='Const' value='10'/>"
                     "  <connect from='c' to='y'/></entity>"
                     " <entity name='default'><entity name='c' class='Const' value='20'/>"
                     "  <connect from='c' to='y'/></entity></entity>"
                     "<connect from='r' to='C.control'/><connect from='C' to='Out'/>"),
                 NULL);
    CHECK_TEXT(values_of(o, "Out.input[0]"), "20 10");
}

TEST(slips_are_explained) {
    static const char *const slips[][2] = {
        {"<entity name='a' class='Scael'/>", "no class 'Scael'; did you mean 'Scale'?"},
        {"<entity name='a' class='Scale' facter='2'/>",
         "no parameter 'facter'; did you mean 'factor'?"},
        {"<entity name='a'><entity name='b' class='Nil'/></entity><entity name='a' b.k='1'/>",
         "no class 'Nil'"},
        {"<entity name='a' class='DE'/>", "DE is a director"},
        {"<entity name='Out' class='Recorder'/>", "the name 'Out' is already taken"},
        {"<entity name='a.b' class='Scale'/>", "has a period"},
        {"<entity class='Scale'/>", "needs the attribute name"},
        {"<entty name='a'/>", "did you mean 'entity'?"},
        {"<director class='DE'/>", "already has a director"},
        {"<entity name='a'><director class='Continous'/></entity>", "did you mean 'Continuous'?"},
        {"<port name='p' direction='in'/>", "must be \"input\" or \"output\""},
        {"<property name='p' valeu='1'/>", "did you mean 'value'?"},
        {"<property name='p' value='1 < 2'/>", "write &lt; for <"},
        {"<property name='p' value='a && b'/>", "write &amp; for &"},
        {"<state name='s'/>", "ModalModel or FSMActor"},
        {"<connect from='Out.input' to='Out.input'/>", "is an input, so it belongs in to"},
        {"<connect from='Otu.x' to='Out'/>", "did you mean 'Out'?"},
        {"<entity name='a' class='Scale'/><connect from='a.outptu' to='Out'/>",
         "did you mean 'output'?"},
        {"<entity name='a' class='Scale'/><entity name='c' class='Const'/>"
         "<connect from='c, a' to='a'/>",
         "already connected to 'c.output'"},
        {"<entity name='m' class='FSMActor'><state name='idle'/>"
         "<transition from='idle' to='idel'/></entity>",
         "no state 'idel'; did you mean 'idle'?"},
        {"<entity name='m' class='FSMActor'><state name='a'/>"
         "<transition from='a' to='a' gaurd='true'/></entity>",
         "did you mean 'guard'?"},
    };
    for (int i = 0; i < EPI_COUNT(slips); i++)
        CHECK_CONTAINS(problems_of(epi_format(&test_cx, SDF("%s"), slips[i][0])), slips[i][1]);
}

TEST(independent_problems_are_all_reported_and_no_others) {
    const loaded model = load_text("<model>\n<entity name='a' class='Cosnt'/>\n"
                                   "<entity name='b' class='Scale'/>\n"
                                   "<connect from='a.output' to='b.inptu'/></model>");
    CU_ASSERT_EQUAL(model.fault, EPI_FAULT_MODEL);
    CHECK_TEXT(model.problems, "2: a: there is no class 'Cosnt'; did you mean 'Const'?\n"
                               "4: : 'b' has no port 'inptu'; did you mean 'input'?\n");
}

TEST(a_later_format_is_refused) {
    CHECK_TEXT(problems_of("<model format='1'/>"), "");
    const loaded model = load_text("<model format='2'><novelty/></model>");
    CU_ASSERT_EQUAL(model.fault, EPI_FAULT_UNSUPPORTED);
    CHECK_CONTAINS(model.problems, "use a newer Epicycle");
}
