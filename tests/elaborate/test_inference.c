/* Type inference, as it shows in results and in errors. */
#include "tests/elaborate/models.h"

#define HALVE(ports)                                                                               \
    BY_PTOLEMY                                                                                     \
    CONST("C", "9")                                                                                \
    "<entity name='E' class='Expression' expression='x/2'>" ports                                  \
    "</entity>" WIRE("C.output", "E.x") WIRE("E.output", "Out.input")

TEST(tokens_are_converted_where_they_arrive) {
    CHECK_TEXT(shown(SDF(1, HALVE(""))), "4");
    CHECK_TEXT(shown(SDF(1, HALVE(PORT("x", "input", "type='double'")))), "4.5");
    CHECK_TEXT(shown(SDF(1, HALVE("<port name='output' type='double'/>"))), "4.0");
}

TEST(a_loop_rises_to_its_least_solution) {
    CHECK_TEXT(shown(SDF(3, ACTOR("D", "SampleDelay", "initialOutputs='{3}'") ACTOR(
                                "G", "Scale", "factor='0.5'") WIRE("D.output", "G.input, Out.input")
                                WIRE("G.output", "D.input"))),
               "3.0 1.5 0.75");
}

#define QUOTIENT                                                                                   \
    BY_PTOLEMY                                                                                     \
    CONST("A", "9")                                                                                \
    CONST("B", "2")                                                                                \
    ACTOR("Q", "MultiplyDivide", "")                                                               \
    ACTOR("P", "SequencePlotter", "")                                                              \
    WIRE("A.output", "Q.multiply") WIRE("B.output", "Q.divide") WIRE("Q.output", "P.input")

TEST(backward_inference_changes_arithmetic) {
    CHECK_NEAR(final_value(simulate(SDF(1, QUOTIENT), NULL), "P.input[0]"), 4.0, 0);
    CHECK_NEAR(
        final_value(simulate(SDF(1, SET("enableBackwardTypeInference", "true") QUOTIENT), NULL),
                    "P.input[0]"),
        4.5, 0);
}

TEST(a_conflict_is_traced_to_its_origin) {
    const char *error = refusal(
        SDF(1, CONST("C", "1L") ACTOR("P", "SequencePlotter", "") WIRE("C.output", "P.input")));
    CHECK_CONTAINS(error, "P.input: type conflict: this takes double, but gets long");
    CHECK_CONTAINS(error, "long comes from C.value (test.xml:1)");
}

TEST(an_unknown_type_is_reported_where_it_begins) {
    const char *error = refusal(DE(BY_PTOLEMY ACTOR("A", "TimeDelay", "") ACTOR(
        "B", "TimeDelay", "") WIRE("A.output", "B.input") WIRE("B.output", "Out.input")));
    CHECK_CONTAINS(error, "A.output: the type of this output cannot be inferred");
    CU_ASSERT_PTR_NULL(strstr(error, "B.output"));
}

TEST(a_type_that_grows_for_ever_is_refused) {
    CHECK_CONTAINS(refusal(SDF(1, ACTOR("D", "SampleDelay", "initialOutputs='{{0}}'")
                                      ACTOR("E", "Expression", "expression='{x}'")
                                          WIRE("D.output", "E.x") WIRE("E.output", "D.input"))),
                   "grows without end");
}
