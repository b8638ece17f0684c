/* Plain MoML: classes, links, old versions, encodings and limits. */
#include "tests/moml/trees.h"

TEST(descriptors_come_first_and_files_reopen_them) {
    const epi_node *tree = tree_of(PLAIN("<entity name='s' class='ptolemy.actor.lib.Scale'>"
                                         " <property name='extra' value='3'/>"
                                         " <property name='factor' value='2'/></entity>"));
    const epi_node *scale = entity_at(tree, "s");
    CHECK_TEXT(names_of(&scale->members[EPI_PROPERTY]), "factor scaleOnLeft extra");
    CHECK_TEXT(names_of(&scale->members[EPI_PORT]), "input output");
    CHECK_TEXT(text_at(tree, "s.factor"), "2");
}

TEST(a_reopened_class_reaches_what_has_not_overridden_it) {
    const epi_node *tree = tree_of("<model>"
                                   "<class name='A' p='1' q='1'/>"
                                   "<class name='B' extends='A' p='2'/>"
                                   "<class name='Box'><entity name='in' class='A' q='7'/></class>"
                                   "<entity name='a' class='A'/><entity name='b' class='B'/>"
                                   "<entity name='box' class='Box'/>"
                                   "<class name='A' p='5'><property name='r' value='9'/></class>"
                                   "<property name='A.q' value='6'/></model>");
    CHECK_TEXT(text_at(tree, "a.p"), "5");
    CHECK_TEXT(text_at(tree, "b.p"), "2");
    CHECK_TEXT(text_at(tree, "b.q"), "6");
    CHECK_TEXT(text_at(tree, "box.in.p"), "5");
    CHECK_TEXT(text_at(tree, "box.in.q"), "7");
    CHECK_TEXT(text_at(tree, "box.in.r"), "9");
}

TEST(instances_of_a_nested_class_follow_its_copy) {
    const epi_node *tree =
        tree_of("<model><class name='Outer'>"
                " <class name='K' p='1'><entity name='sum' class='AddSubtract'/>"
                "  <entity name='c' class='Const'/></class>"
                " <entity name='i' class='K'/><entity name='j' class='K' p='2'/></class>"
                "<entity name='x' class='Outer'><class name='K' p='3'/></entity>"
                "<entity name='y' class='Outer'/>"
                "<class name='Outer'><class name='K'><connect from='c' to='sum.plus'/></class>"
                "</class></model>");
    CHECK_TEXT(text_at(tree, "x.i.p"), "3");
    CHECK_TEXT(text_at(tree, "x.j.p"), "2");
    CHECK_TEXT(text_at(tree, "y.i.p"), "1");
    CHECK_TEXT(links_of(tree, "x.i.sum.plus"), "c_output");
}

TEST(the_last_shared_value_reaches_the_whole_family) {
    const epi_node *tree = tree_of("<model><entity name='a' class='Uniform' seed='1L'/>"
                                   "<entity name='in'><entity name='b' class='Gaussian' seed='2L'/>"
                                   "</entity><entity name='c' class='Uniform'/></model>");
    CHECK_TEXT(text_at(tree, "a.seed"), "2L");
    CHECK_TEXT(text_at(tree, "c.seed"), "2L");
}

#define RELATIONS "<relation name='a'/><relation name='b'/><relation name='c'/>"
#define SUM "<entity name='s' class='ptolemy.actor.lib.AddSubtract'/>"

TEST(links_insert_pad_and_unlink) {
    const epi_node *tree = tree_of(PLAIN("<link port='s.plus' relation='a' insertAt='2'/>"
                                         "<link port='s.plus' relation='b' insertAt='0'/>"
                                         "<link port='s.minus' relation='c'/>"
                                         "<link port='s.minus' relation='a'/>"
                                         "<link port='s.minus' relation='b'/>"
                                         "<unlink port='s.minus' index='0'/>"
                                         "<link relation1='a' relation2='c'/>" SUM RELATIONS));
    CHECK_TEXT(links_of(tree, "s.plus"), "b - - a");
    CHECK_TEXT(links_of(tree, "s.minus"), "a b");
    CHECK_TEXT(names_of(epi_inside(epi_node_member(tree, EPI_RELATION, "c"))), "a");
    CHECK_CONTAINS(problems_of(PLAIN(SUM RELATIONS "<link port='s.output' relation='a'/>"
                                                   "<link port='s.output' relation='b'/>")),
                   "not a multiport");
}

TEST(groups_renames_and_deletions) {
    const epi_node *tree =
        tree_of(PLAIN(SUM RELATIONS "<deleteRelation name='b'/><link port='s.plus' relation='b'/>"
                                    "<group name='auto'>" SUM RELATIONS
                                    "<link port='s.plus' relation='a'/></group>"
                                    "<group name='g'>" SUM "</group>"
                                    "<entity name='g:s'><rename name='t'/></entity>"));
    CHECK_TEXT(names_of(&tree->members[EPI_ENTITY]), "s s2 t");
    CHECK_TEXT(links_of(tree, "s.plus"), "");
    CHECK_TEXT(links_of(tree, "s2.plus"), "a2");
    CHECK_CONTAINS(problems_of(PLAIN(SUM "<deletePort name='s.plus'/>")), "cannot be deleted");
}

TEST(many_members_are_found_after_renaming_and_deleting) {
    enum { COUNT = 500 };
    epi_text text = {&test_cx};
    epi_text_printf(&text, "<model>");
    for (int i = 0; i < COUNT; i++)
        epi_text_printf(&text, "<property name='p%d' value='%d'/>", i, i);
    for (int i = 0; i < COUNT; i += 3) {
        epi_text_printf(&text, "<property name='p%d'><rename name='q%d'/></property>", i, i);
        epi_text_printf(&text, "<deleteProperty name='p%d'/>", i + 1);
    }
    const epi_node *tree = tree_of(epi_format(&test_cx, "%s</model>", text.chars));
    for (int i = 0; i < COUNT; i++) {
        const char *p = epi_node_text(tree, epi_format(&test_cx, "p%d", i));
        const char *q = epi_node_text(tree, epi_format(&test_cx, "q%d", i));
        const char *number = epi_format(&test_cx, "%d", i);
        CHECK_TEXT(p ? p : "", i % 3 == 2 ? number : "");
        CHECK_TEXT(q ? q : "", i % 3 == 0 ? number : "");
    }
}

TEST(a_port_parameter_goes_with_its_port) {
    const epi_node *tree =
        tree_of("<model><property name='a' class='PortParameter'/>"
                "<property name='b' class='PortParameter'><rename name='c'/></property>"
                "<deletePort name='a'/></model>");
    CHECK_TEXT(names_of(&tree->members[EPI_PROPERTY]), "c");
    CHECK_TEXT(names_of(&tree->members[EPI_PORT]), "c");
}

#define VERSION(v)                                                                                 \
    "<property name='_createdBy' class='ptolemy.kernel.util.VersionAttribute' value='" v "'/>"

TEST(old_files_have_widths_of_one) {
    const epi_node *tree = tree_of(PLAIN(
        VERSION("7.1.devel") "<relation name='a'/><relation name='b'>"
                             "<property name='width' value='0'/></relation>"
                             "<entity name='pasted'>" VERSION("10.0") "</entity>"
                                                                      "<relation name='c'/>"));
    CHECK_TEXT(text_at(tree, "a.width"), "1");
    CHECK_TEXT(text_at(tree, "b.width"), "-1");
    CHECK_TEXT(text_at(tree, "c.width"), "(none)");
    CU_ASSERT(epi_node_compare_version(tree, "10.0.beta") < 0);
    CU_ASSERT(epi_node_compare_version(tree, "7.1.beta") > 0);
    CU_ASSERT(epi_node_compare_version(tree, "07.1.devel.0") == 0);
}

TEST(the_relations_of_an_old_modal_model_stay_inferred) {
    const epi_node *tree = tree_of(PLAIN(VERSION(
        "4.1") "<entity name='M' class='ModalModel'><relation name='pRelation'/></entity>"));
    CHECK_TEXT(text_at(tree, "M.pRelation.width"), "(none)");
}

TEST(graphics_are_skipped_with_one_warning) {
    const loaded model = load_text(
        PLAIN("<property name='p' class='ptolemy.vergil.icon.EditorIcon'><property name='x' "
              "value='('/></property>" SUM RELATIONS
              "<entity name='view' class='ptolemy.actor.TypedCompositeActor'>"
              " <property name='d' class='ptolemy.domains.gr.kernel.GRDirector'/>"
              " <port name='in'/><entity name='x' class='org.example.Unknown'/></entity>"
              "<entity name='knob' class='ptolemy.actor.lib.gui.SliderSource'>"
              " <property name='slider' value='7'/></entity>"
              "<link port='view.in' relation='a'/>"));
    CHECK_TEXT(names_of(&model.tree->members[EPI_ENTITY]), "s knob");
    CHECK_TEXT(names_of(&model.tree->members[EPI_PROPERTY]), "");
    CHECK_TEXT(text_at(model.tree, "knob.slider"), "7");
    CHECK_CONTAINS(model.problems, "graphics are not shown");
    CU_ASSERT_PTR_EQUAL(strchr(model.problems, '\n'), strrchr(model.problems, '\n'));
}

TEST(configure_is_text_and_never_elements) {
    const epi_node *tree = tree_of(PLAIN(
        "<doc> two <b>bold</b> words </doc>"
        "<configure>\n<?plotml <plot><title>T</title></plot>?>\n</configure>"
        "<entity name='e'><configure><entity name='x&amp;'>a&lt;</entity></configure></entity>"));
    CHECK_TEXT(epi_node_doc(tree), "two bold words");
    CHECK_TEXT(epi_node_configuration(tree), "<plot><title>T</title></plot>");
    CHECK_TEXT(epi_node_configuration(entity_at(tree, "e")),
               "<entity name=\"x&amp;\">a&lt;</entity>");
}

TEST(missing_classes_are_listed_together) {
    const loaded model = load_text(PLAIN("<entity name='a' class='org.example.One'/>"
                                         "<entity name='b' class='ptolemy.actor.lib.Scal'/>"
                                         "<entity name='c' class='org.example.One'/>"
                                         "<relation name='r'/><link port='a.in' relation='r'/>"));
    CU_ASSERT_EQUAL(model.fault, EPI_FAULT_UNSUPPORTED);
    CHECK_CONTAINS(model.problems, "2 classes");
    CHECK_CONTAINS(
        model.problems,
        "org.example.One, ptolemy.actor.lib.Scal (did you mean ptolemy.actor.lib.Scale?)");
}

TEST(classes_and_inputs_come_from_files) {
    save("Gain.xml", "<class name='Gain' extends='Scale' factor='4'/>");
    save("Scale.xml", "<class name='Scale' extends='Scale' factor='3' scaleOnLeft='false'/>");
    save("part.xml", "<group><entity name='included' class='Const'/></group>");
    const loaded model = load_file(save(
        "Const.xml", "<model><entity name='g' class='Gain'/><input source='part.xml'/></model>"));
    CHECK_TEXT(model.problems, "");
    CHECK_TEXT(text_at(model.tree, "g.factor"), "4");
    CHECK_TEXT(text_at(model.tree, "g.scaleOnLeft"), "false");
    CHECK_TEXT(epi_class_name(entity_at(model.tree, "included")), "ptolemy.actor.lib.Const");
    CU_ASSERT_EQUAL(load_file("no such file.xml").fault, EPI_FAULT_USAGE);
}

static const char *first_name_in(const char *bytes, size_t size) {
    const loaded model = load_file(save_bytes("an encoded model.xml", bytes, size));
    return model.tree ? names_of(&model.tree->members[EPI_ENTITY]) : model.problems;
}
#define FIRST_NAME_IN(bytes) first_name_in(bytes, sizeof(bytes) - 1)

TEST(encodings) {
    CHECK_TEXT(FIRST_NAME_IN("\xef\xbb\xbf<model>\r\n<entity name='球'/>\r\n</model>"), "球");
    CHECK_CONTAINS(problems_of("<model><entity name='\xe9'/></model>"), "save it as UTF-8");
    CHECK_TEXT(FIRST_NAME_IN("<?xml version='1.0' encoding='ISO-8859-1'?>"
                             "<model><entity name='\xe9'/></model>"),
               "é");
    CHECK_TEXT(FIRST_NAME_IN("\n <?xml version='1.0'?><model><entity name='a'/></model>"), "a");
    CHECK_CONTAINS(problems_of("<?xml version='1.0' encoding='UTF-16'?><model/>"),
                   "encoding is not the one that it declares");
    static const char latin[] = "<model><entity name='\xe9'/></model>";
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        char wide[2 * sizeof latin] = {0};
        wide[big_endian] = '\xff';
        wide[!big_endian] = '\xfe';
        for (size_t i = 0; latin[i]; i++) wide[2 + 2 * i + (size_t)big_endian] = latin[i];
        CHECK_TEXT(first_name_in(wide, sizeof wide), "é");
    }
}

static const char *repeated(const char *head, const char *piece, int count, const char *tail) {
    epi_text text = {&test_cx};
    epi_text_printf(&text, "%s", head);
    while (count--) epi_text_add(&text, piece, strlen(piece));
    epi_text_printf(&text, "%s", tail);
    return text.chars;
}

TEST(lines_are_true_in_long_files_and_long_tags) {
    CHECK_CONTAINS(
        problems_of(repeated("<model>", "\n", 70000, "<entity name='a'\nclass='Nope'\n/></model>")),
        "70001: a: there is no class");
}

TEST(entities_are_expanded_within_a_limit_and_never_fetched) {
    CHECK_TEXT(text_at(tree_of("<!DOCTYPE model [<!ENTITY g '9.8'>]><model a='&g;'/>"), "a"),
               "9.8");
    CHECK_CONTAINS(
        problems_of("<!DOCTYPE model [<!ENTITY g SYSTEM 'other.xml'>]><model>&g;</model>"),
        "never read");
    epi_text text = {&test_cx};
    epi_text_printf(&text, "<!DOCTYPE model [<!ENTITY e0 'ha'>");
    for (int i = 0; i < 40; i++) epi_text_printf(&text, "<!ENTITY e%d '&e%d;&e%d;'>", i + 1, i, i);
    CHECK_CONTAINS(problems_of(epi_format(&test_cx, "%s]><model a='&e40;'/>", text.chars)),
                   "expand");
    CHECK_CONTAINS(problems_of(epi_format(&test_cx, "%s]><model>&e40;</model>", text.chars)),
                   "expand");
}

TEST(recursion_is_refused) {
    CHECK_CONTAINS(problems_of(repeated("", "<entity name='a'>", 600, "")), "nest more than 500");
    CHECK_CONTAINS(
        problems_of("<model><class name='A'><entity name='a' class='A'/></class></model>"),
        "an instance of itself");
    save("Egg.xml", "<class name='Egg'><entity name='h' class='Hen'/></class>");
    CHECK_CONTAINS(load_file(save("Hen.xml", "<class name='Hen' extends='Egg'/>")).problems,
                   "defined in terms of itself");
    save("loop.xml", "<group><input source='loop.xml'/></group>");
    CHECK_CONTAINS(
        load_file(save("outer.xml", "<model><input source='loop.xml'/></model>")).problems,
        "nest more than 500");
}
