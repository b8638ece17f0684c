/* Widths, channels, dependencies and probes. */
#include "tests/elaborate/models.h"

#define MULTI "multiport='true'"
#define PASS(director)                                                                             \
    SUB("S", director PORT("in", "input", MULTI) PORT("out", "output", MULTI) WIRE("in", "out"))
#define TWO_INTO(port) CONST("A", "1") CONST("B", "2") WIRE("A.output", port) WIRE("B.output", port)

TEST(a_bus_keeps_the_order_of_its_channels) {
    const char *const models[] = {
        SDF(1, PASS("") TWO_INTO("S.in") SHOW("0") WIRE("S.out", "Out.input")),
        SDF(1, PASS(OPAQUE) TWO_INTO("S.in") SHOW("0") WIRE("S.out", "Out.input")),
    };
    for (int i = 0; i < EPI_COUNT(models); i++) {
        const outcome o = simulate(models[i], NULL);
        CHECK_TEXT(values_of(o, "Out.input[1]"), "1");
        CHECK_TEXT(values_of(o, "Out.input[2]"), "2");
    }
}

TEST(joined_relations_act_as_one) {
    CHECK_TEXT(
        shown(SDF(1, CONST("A", "1") RELATION("r", "") RELATION("s", "") LINK("A.output", "r")
                         LINK("Out.input", "s") "<link relation1='r' relation2='s'/>")),
        "1");
    CHECK_CONTAINS(refusal(SDF(1, RELATION("r", "width='1'") RELATION("s", "width='2'") LINK(
                                      "Out.input", "s") "<link relation1='r' relation2='s'/>")),
                   "a relation joined to this one has width");
}

TEST(a_relation_of_width_zero_is_disconnected) {
    CHECK_TEXT(shown(SDF(1, CONST("A", "1") RELATION("r", "width='0'") LINK("A.output", "r")
                                LINK("Out.input", "r") SHOW("2"))),
               "2");
}

TEST(an_actor_ties_widths) {
    const outcome o = simulate(
        SDF(1, ACTOR("P", "IsPresent", "") TWO_INTO("P.input") WIRE("P.output", "Out.input")),
        NULL);
    CHECK_TEXT(values_of(o, "Out.input[1]"), "true");
}

TEST(a_single_port_takes_the_first_channel_of_a_bus) {
    const outcome o = simulate(
        SDF(2, ACTOR("R", "Ramp", "") ACTOR("D", "Distributor", "") ACTOR("G", "Scale", "")
                   WIRE("R.output", "D.input") RELATION("r", "width='3'") LINK("D.output", "r")
                       LINK("G.input", "r") WIRE("G.output", "Out.input")),
        NULL);
    CHECK_TEXT(values_of(o, "Out.input[0]"), "0 3");
    CHECK_CONTAINS(o.warnings, "G.input: this is not a multiport");
}

TEST(a_subscriber_may_be_given_fewer_channels_than_are_published) {
    CHECK_TEXT(shown(SDF(1, ACTOR("P", "Publisher", "channel='x'") TWO_INTO("P.input")
                                ACTOR("L", "Subscriber", "channel='x'") RELATION("r", "width='1'")
                                    LINK("L.output", "r") LINK("Out.input", "r"))),
               "1");
}

TEST(widths_that_cannot_be) {
    CHECK_CONTAINS(
        refusal(SDF(1, BY_PTOLEMY ACTOR("D", "Distributor", "") WIRE("D.output", "Out.input"))),
        "cannot be inferred");
    CHECK_CONTAINS(refusal(SDF(1, SUB("S", PORT("in", "input", MULTI) ACTOR("G", "Scale", "")
                                               WIRE("in", "G.input")) TWO_INTO("S.in"))),
                   "width 2 outside but 1 inside");
}

#define LOOP(through)                                                                              \
    DE(ACTOR("E", "SingleEvent", "value='1'") ACTOR("M", "Merge", "")                              \
           SUB("S", "<director class='SR'/>" PORT("in", "input", "") PORT("out", "output", "")     \
                        ACTOR("X", through, "") WIRE("in", "X.input") WIRE("X.output", "out"))     \
               WIRE("E.output", "M.input") WIRE("M.output", "S.in, Out.input")                     \
                   WIRE("S.out", "M.input"))

TEST(a_loop_through_a_composite_is_spelt_out) {
    const char *error = refusal(LOOP("Scale"));
    CHECK_CONTAINS(error,
                   "S.in (test.xml:1)\n  S.out (test.xml:1)\n  M.input (test.xml:1)\n  M.output");
}

TEST(a_delay_inside_a_composite_breaks_a_loop) {
    CU_ASSERT_EQUAL(simulate(LOOP("NonStrictDelay"), &(simulation){.run.iterations = 3}).fault,
                    EPI_FAULT_NONE);
}

TEST(an_unconnected_input_of_a_composite_triggers_nothing) {
    CHECK_TEXT(
        shown(DE(SUB("S", "<director class='DE'/>" PORT("in", "input", "") PORT("out", "output", "")
                              SUB("T", "<director class='DE'/>" PORT("in", "input", "")
                                           PORT("out", "output", "") ACTOR("C", "DiscreteClock", "")
                                               WIRE("in", "C.trigger") WIRE("C.output", "out"))
                                  WIRE("in", "T.in") WIRE("T.out", "out"))
                     WIRE("S.out", "Out.input"))),
        "1 1 1");
}

TEST(lint_and_run_agree_on_unconnected_inputs) {
    const char *model = DE(ACTOR("A", "Scale", "") ACTOR("B", "Scale", ""));
    const simulation lint = {.model.lint = true};
    CHECK_CONTAINS(simulate(model, NULL).error, "A.input: nothing feeds");
    CHECK_CONTAINS(simulate(model, &lint).error, "A.input: nothing feeds");
    const char *const saved[] = {by_ptolemy(model),
                                 "<model name='m'>" BY_PTOLEMY
                                 "<director class='Continuous' stopTime='1'/>" ACTOR(
                                     "A", "LevelCrossingDetector", "") "</model>"};
    for (int i = 0; i < EPI_COUNT(saved); i++) {
        CHECK_TEXT(simulate(saved[i], NULL).error, "");
        const outcome o = simulate(saved[i], &lint);
        CHECK_TEXT(o.error, "");
        CHECK_CONTAINS(o.warnings, "nothing feeds");
    }
}

TEST(the_top_level_needs_a_director) {
    CHECK_CONTAINS(refusal("<model name='m'/>"), "no director");
}

#define CHAIN(director)                                                                            \
    "<model name='m'><director class='" director                                                   \
    "' iterations='2'/>" ACTOR("R", "Ramp", "init='1'")                                            \
        SUB("S",                                                                                   \
            PORT("in", "input", "") PORT("out", "output", "") ACTOR("G", "Scale", "factor='3'")    \
                WIRE("in", "G.input") WIRE("G.output", "out")) WIRE("R.output", "S.in") "</model>"

TEST(probes_hear_any_port) {
    const char *const models[] = {CHAIN("SDF"), CHAIN("SR")};
    for (int i = 0; i < EPI_COUNT(models); i++) {
        const outcome o =
            simulate(models[i], &(simulation){.model.probes = LIST("S.*", "S.G.*put", "S.in")});
        CHECK_TEXT(values_of(o, "S.in[0]"), "1 2");
        CHECK_TEXT(values_of(o, "S.G.input[0]"), "1 2");
        CHECK_TEXT(values_of(o, "S.G.output[0]"), "3 6");
        CHECK_TEXT(values_of(o, "S.out[0]"), "3 6");
    }
}

TEST(a_probe_hears_an_unconnected_output) {
    const outcome o = simulate(DE(ACTOR("C", "DiscreteClock", "")),
                               &(simulation){.model.probes = LIST("C.output")});
    CHECK_TEXT(trace_of(o, "C.output[0]"), "1@(0,1) 1@(1,1) 1@(2,1)");
}

TEST(a_probe_must_match) {
    const outcome o = simulate(CHAIN("SDF"), &(simulation){.model.probes = LIST("R.outptu")});
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_USAGE);
    CHECK_CONTAINS(o.error, "did you mean 'R.output'");
}
