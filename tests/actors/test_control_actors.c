/* Actors that check, assign and stop. */
#include "tests/actors/rig.h"

/* A Ramp of 0, 1, 2 and the test `x > 0` on it, around a further part of the model. */
static outcome with_ramp(const char *part) {
    char xml[RIG_SIZE] = "";
    rig_add(
        xml,
        "<model name='m'><director class='SDF' iterations='3'/><entity name='Ramp' class='Ramp'/>"
        "<entity name='Late' class='Expression' expression='x > 0'/><entity name='Out' "
        "class='Recorder'/>"
        "<connect from='Ramp.output' to='Late.x, Out.input'/>%s</model>",
        part);
    return simulate(xml, NULL);
}

#define ON(source, actor)                                                                          \
    with_ramp("<entity name='A' " actor "/><connect from='" source ".output' to='A.input'/>")

TEST(a_wrong_value_fails_the_test) {
    const outcome o = ON("Ramp", "class='Test' correctValues='{0, 5}'");
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_TEST);
    CHECK_CONTAINS(o.error, "value 2 should be 5 (to within 1.0E-9), but is 1");
    CU_ASSERT_EQUAL(ON("Ramp", "class='NonStrictTest' correctValues='{true}'").fault,
                    EPI_FAULT_TEST);
}

TEST(surplus_tokens_pass_and_missing_ones_do_not) {
    CHECK_TEXT(ON("Ramp", "class='Test' correctValues='{0.1}' tolerance='0.1'").error, "");
    CHECK_TEXT(ON("Ramp", "class='NonStrictTest' correctValues='{0, nil, 2}'").error, "");
    CHECK_CONTAINS(ON("Ramp", "class='Test' correctValues='{0, 1, 2, 3}'").error,
                   "only 3 of the 4");
    const outcome o =
        ON("Ramp", "class='Test' correctValues='{0, 1, 2, 3}' requireAllCorrectValues='false'");
    CHECK_TEXT(o.error, "");
    CHECK_CONTAINS(o.warnings, "only 3 of the 4");
}

TEST(an_array_on_one_channel_needs_its_own_braces) {
    CHECK_TEXT(FED("Test correctValues='{{{1, nil}}}'", "input", "{{1, nil}}"), "true");
    CHECK_CONTAINS(FED("Test correctValues='{{1, 2}}'", "input", "{{1, 2}}"), "one value for each");
}

TEST(stopping_and_throwing) {
    CHECK_TEXT(rig_values(ON("Late", "class='Stop'")), "0 1");
    const outcome o = ON("Late", "class='ThrowException' message='too late'");
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_RUN);
    CHECK_CONTAINS(o.error, "too late");
}

TEST(an_assertion_passes_its_inputs_on_or_shows_them) {
    CHECK_TEXT(FED_TO("_correspondingOutputPort_x", "Assert expression='x > 0'", "x", "{4, 5}"),
               "4 5");
    CHECK_CONTAINS(FED("Assert expression='x > 0'", "x", "{-4}"), "x > 0 is false, x = -4");
}

TEST(a_link_may_name_an_output_of_an_assertion_undeclared) {
    const outcome o = with_ramp("<entity name='A' class='Assert' expression='x >= 0'><port "
                                "name='x' direction='input'/></entity>"
                                "<connect from='Ramp.output' to='A.x'/><relation name='r'/>"
                                "<link port='A._correspondingOutputPort_x' relation='r'/><link "
                                "port='Out.input' relation='r'/>");
    CHECK_TEXT(values_of(o, "Out.input[1]"), "0 1 2");
}

TEST(a_delayed_assignment_shows_at_the_next_tag) {
    const outcome o = simulate(
        "<model name='m'><director class='DE' stopTime='2.5'/><property name='x' value='-1'/>"
        "<entity name='Clock' class='DiscreteClock'/><entity name='Ramp' class='Ramp'/>"
        "<entity name='Set' class='SetVariable' variableName='x'/><entity name='Delay' "
        "class='TimeDelay' delay='0.0'/>"
        "<entity name='Get' class='Const' value='x'/><entity name='Out' class='Recorder'/>"
        "<connect from='Clock.output' to='Ramp.trigger'/><connect from='Ramp.output' "
        "to='Set.input, Delay.input'/>"
        "<connect from='Delay.output' to='Get.trigger'/><connect from='Set.output' to='Out.input'/>"
        "<connect from='Get.output' to='Out.input'/></model>",
        NULL);
    CHECK_TEXT(trace_of(o, "Out.input[0]"), "-1@(0,1) 0@(1,1) 1@(2,1)");
    CHECK_TEXT(trace_of(o, "Out.input[1]"), "0@(0,2) 1@(1,2) 2@(2,2)");
}

TEST(a_variable_that_is_missing_is_created) {
    CHECK_TEXT(FED("SetVariable variableName='fresh'", "input", "{1, 2, 3}"), "1 2");
}
