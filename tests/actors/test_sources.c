/* Sources that follow a pattern. */
#include "tests/actors/rig.h"

TEST(a_limit_ends_the_run_after_its_last_output) {
    CHECK_TEXT(SOURCE("Const value='7' firingCountLimit='2'", 5), "7 7");
    CHECK_TEXT(SOURCE("Ramp init='1' step='0.5' firingCountLimit='3'", 5), "1.0 1.5 2.0");
    CHECK_TEXT(SOURCE("StringConst value='$(1+1) $$'", 1), "\"2 $\"");
}

TEST(a_step_shows_in_the_next_output) { CHECK_TEXT(FED("Ramp", "step", "{5, 10, 0}"), "0 5 15"); }

static const char *restarted_ramp(const char *director) {
    char xml[RIG_SIZE] = "";
    rig_add(
        xml,
        "<model name='m'><director class='%s' iterations='4'/><entity name='A' class='Ramp'/>"
        "<entity name='In' class='Sequence' values='{10, 20, 20, 30}'/><entity name='Out' "
        "class='Recorder'/>"
        "<connect from='In.output' to='A.init'/><connect from='A.output' to='Out.input'/></model>",
        director);
    return rig_values(simulate(xml, NULL));
}

TEST(every_init_token_restarts_a_ramp) {
    CHECK_TEXT(restarted_ramp("SR"), "10 20 20 30");
    CHECK_TEXT(restarted_ramp("SDF"), "10 20 20 30");
}

TEST(a_saved_ramp_completes_its_block) {
    const char *xml =
        "<model name='m'><director class='SDF' vectorizationFactor='3' iterations='9'/>"
        "<entity name='A' class='Ramp' firingCountLimit='4'/><entity name='Out' class='Recorder'/>"
        "<connect from='A.output' to='Out.input'/></model>";
    CHECK_TEXT(rig_values(simulate(xml, NULL)), "0 1 2 3");
    CHECK_TEXT(rig_values(simulate(by_ptolemy(xml), NULL)), "0 1 2 3 4 5");
}

TEST(a_sequence_ends_repeats_or_holds) {
    CHECK_TEXT(SOURCE("Sequence values='{1, 2}'", 5), "1 2");
    CHECK_TEXT(SOURCE("Sequence values='{1, 2}' repeat='true'", 5), "1 2 1 2 1");
    CHECK_TEXT(SOURCE("Sequence values='{1, 2}' holdLastOutput='true'", 4), "1 2 2 2");
    CHECK_TEXT(FED("Sequence values='{1, 2, 3}'", "enable", "{true, false, true}"), "1 2");
}

TEST(pulses) {
    CHECK_TEXT(SOURCE("Pulse indexes='{1, 3}' values='{5, 7}'", 6), "0 5 0 7 0 0");
    CHECK_TEXT(SOURCE("Pulse indexes='{1, 3}' values='{5, 7}' repeat='true'", 6), "0 5 0 7 0 5");
    CHECK_TEXT(IF_SAVED(SOURCE("Pulse indexes='{1, 3}' values='{5, 7}' repeat='true'", 10)),
               "0 5 0 7 5 0 7 5");
    CHECK_CONTAINS(SOURCE("Pulse indexes='{3, 1}'", 1), "must rise");
    CHECK_CONTAINS(SOURCE("Pulse values='{1}'", 1), "2 indexes but 1 values");
}

#define POINTS "Interpolator indexes='{0, 4}' values='{0.0, 8.0}' "

TEST(interpolation) {
    CHECK_TEXT(SOURCE(POINTS "period='0'", 6), "0.0 0.0 0.0 0.0 8.0 0.0");
    CHECK_TEXT(SOURCE(POINTS "period='6' order='1'", 8), "0.0 2.0 4.0 6.0 8.0 4.0 0.0 2.0");
    /* The slopes are zero at both ends, so this is 8 (3t^2 - 2t^3). */
    CHECK_TEXT(SOURCE(POINTS "period='8' order='3'", 5), "0.0 1.25 4.0 6.75 8.0");
    CHECK_CONTAINS(SOURCE(POINTS "period='4'", 1), "more than the last index");
}

TEST(sine_waves) {
    const sample *s;
    const outcome o = rig("Sinewave samplingFrequency='12.0' frequency='1.0' phase='0.5'", "output",
                          5, NULL, NULL);
    CU_ASSERT_EQUAL_FATAL(samples_of(o, "Out.input[0]", &s), 5);
    for (int k = 0; k < 5; k++) CHECK_NEAR(s[k].value, sin(k * M_PI / 6 + 0.5), 1e-14);

    const char *xml = "<model name='m'><director class='DE' stopTime='0.3'/>"
                      "<entity name='Clock' class='DiscreteClock' period='0.25'/>"
                      "<entity name='A' class='TriggeredSinewave' magnitude='3.0'/><entity "
                      "name='Out' class='Recorder'/>"
                      "<connect from='Clock.output' to='A.trigger'/><connect from='A.output' "
                      "to='Out.input'/></model>";
    CHECK_TEXT(rig_values(simulate(xml, NULL)), "0.0 3.0");
}
