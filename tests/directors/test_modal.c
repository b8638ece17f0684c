/* Modal models: refinements, their time, hierarchy, errors, multirate modes, and Case. */
#include "tests/directors/machines.h"

#define SR(ticks, contents) MODEL("'SR' period='1' iterations='" ticks "'", contents)
#define RAMP FEED("'Ramp'")

#define TICKER(director)                                                                           \
    "<director class='DE'" director "/><entity name='c' class='DiscreteClock'/>"                   \
    "<entity name='r' class='Ramp'/><connect from='c.output' to='r.trigger'/><connect "            \
    "from='r.output' to='out'/>"
/* The ticker is left at 1.5 and entered again at 4.25. */
#define INTERRUPTED(director, leave, enter)                                                        \
    MODEL("'DE' stopTime='6.5'",                                                                   \
          MODAL(IN "<state name='a'>" TICKER(                                                      \
              director) "</state><state name='b'/>"                                                \
                        "<transition from='a' to='b' guard='in_isPresent'" leave "/>"              \
                        "<transition from='b' to='a' guard='in_isPresent'" enter "/>")             \
              FEED("'DiscreteClock' period='10' offsets='{1.5, 4.25}' values='{1, 1}'"))

TEST(time_stands_still_in_a_suspended_refinement) {
    CHECK_TEXT(shown(INTERRUPTED("", "", " history='true'")),
               "0@(0,1) 1@(1,1) 2@(4.75,1) 3@(5.75,1)");
    CHECK_TEXT(shown(INTERRUPTED("", " preemptive='true'", " history='true'")),
               "0@(0,1) 1@(1,1) 2@(4.75,1) 3@(5.75,1)");
    CHECK_TEXT(shown(by_ptolemy(INTERRUPTED("", " preemptive='true'", " history='true'"))),
               "0@(0,1) 1@(1,1) 2@(5.25,1) 3@(6.25,1)");
}

TEST(a_reset_starts_the_refinement_again) {
    const char *expected = "0@(0,1) 1@(1,1) 0@(4.25,2) 1@(5.25,1) 2@(6.25,1)";
    CHECK_TEXT(shown(INTERRUPTED("", "", "")), expected);
    CHECK_TEXT(shown(INTERRUPTED(" startTime='0.0'", "", "")), expected);
}

#define COUNTERS(kind)                                                                             \
    SR("5",                                                                                        \
       MODAL(IN "<state name='a'>" SOURCE(                                                         \
           "'SDF'",                                                                                \
           "'Ramp'") "</state>"                                                                    \
                     "<state name='b'>" SOURCE(                                                    \
                         "'SDF'",                                                                  \
                         "'Ramp' init='100'") "</state>"                                           \
                                              "<transition from='a' to='b' guard='in == 2' " kind  \
                                              "/>") RAMP)

TEST(the_kind_of_transition_decides_what_the_last_reaction_outputs) {
    CHECK_TEXT(values(COUNTERS("")), "0 1 2 100 101");
    CHECK_TEXT(values(COUNTERS("output='out = -1'")), "0 1 -1 100 101");
    CHECK_TEXT(values(COUNTERS("preemptive='true'")), "0 1 100 101");
    CHECK_TEXT(values(COUNTERS("immediate='true'")), "0 1 3 100 101");
}

TEST(guards_read_outputs_and_actions_reach_into_refinements) {
    CHECK_TEXT(
        values(
            SR("7", MODAL("<state name='a'><property name='from' value='0'/>" SOURCE(
                        "'SR'", "'Ramp' init='from'") "</state>"
                                                      "<transition from='a' to='a' guard='out == "
                                                      "a.from + 2' set='a.from = a.from + 10'/>"))),
        "0 1 2 10 11 12 20");
}

TEST(refinements_of_one_state_leave_each_others_outputs_alone) {
    CHECK_TEXT(
        values(SR("2", MODAL("<entity name='first'>" SOURCE(
                           "'SR'", "'Ramp'") "</entity>"
                                             "<entity name='second'><director class='SR'/><entity "
                                             "name='k' class='Const'/></entity>"
                                             "<state name='a' refinement='first, second'/>"))),
        "0 1");
}

#define AWAITS(name, value)                                                                        \
    "<entity name='" name "' class='ModalRefinement'><state name='wait'/>"                         \
    "<state name='done' final='true'/><transition from='wait' to='done' guard='in == " value       \
    "'/></entity>"

TEST(termination_waits_for_all_sub_machines) {
    CHECK_TEXT(
        shown(SR("6", MODAL(IN AWAITS("early", "1") AWAITS(
                          "late",
                          "3") "<state name='a' refinement='early, late'/><state name='b'/>"
                               "<transition from='a' to='b' termination='true' output='out = in'/>")
                          RAMP)),
        "3@(3,1)");
}

TEST(termination_follows_the_last_iteration_of_a_refinement) {
    CHECK_TEXT(
        values(SR("4", MODAL("<state name='a'>" SOURCE(
                           "'SR' iterations='2'",
                           "'Ramp'") "</state>"
                                     "<state name='b'>" SOURCE(
                                         "'SR'", "'Const' value='9'") "</state>"
                                                                      "<transition from='a' to='b' "
                                                                      "termination='true'/>"))),
        "0 1 9 9");
}

#define NESTED(entry)                                                                              \
    SR("6", MODAL(IN "<state name='on'><state name='one'/><state name='two'>" SOURCE(              \
                "'SR'",                                                                            \
                "'Ramp' init='10'") "</state><transition from='one' to='two' output='out = "       \
                                    "1'/></state>"                                                 \
                                    "<state name='off'/><transition from='on' to='off' guard='in " \
                                    "== 2'/><transition from='off' to='on' " entry "/>") RAMP)

TEST(history_and_reset_reach_every_depth) {
    CHECK_TEXT(values(NESTED("history='true'")), "1 10 11 12 13");
    CHECK_TEXT(values(NESTED("")), "1 10 11 1 10");
}

#define FAILING(thrower, transitions)                                                              \
    SR("4", MODAL(IN "<state name='a'><director class='SDF'/>"                                     \
                     "<entity name='big' class='Expression' expression='x > 1'/><entity "          \
                     "name='check' class=" thrower "/>"                                            \
                     "<connect from='in' to='big.x, out'/><connect from='big.output' "             \
                     "to='check.input'/></state>"                                                  \
                     "<state name='b'/>" transitions) RAMP)

TEST(an_error_transition_catches_a_failure) {
    CHECK_TEXT(shown(FAILING("'ThrowException'",
                             "<transition from='a' to='b' error='true' "
                             "guard='errorCause.getName() == \"check\"' output='out = -1'/>")),
               "0@(0,1) 1@(1,1) -1@(2,1)");
    CHECK_CONTAINS(error_of(FAILING("'ThrowException' message='too big'",
                                    "<transition from='a' to='b' error='true' guard='false'/>")),
                   "too big");
}

TEST(a_model_error_lets_the_firing_finish) {
    CHECK_TEXT(values(FAILING("'ThrowModelError'", "<transition from='a' to='b' error='true'/>")),
               "0 1 2");
    CHECK_TEXT(
        values(FAILING("'ThrowModelError'", "<transition from='a' to='b' guard='in == 2'/>")),
        "0 1 2");
    CHECK_CONTAINS(error_of(FAILING("'ThrowModelError'", "")), "A model error.");
}

#define DOWNSAMPLE(factor)                                                                         \
    "<director class='SDF'/><entity name='d' class='DownSample' factor='" factor "'/>"             \
    "<connect from='in' to='d.input'/><connect from='d.output' to='out'/>"

TEST(multirate_modes_change_the_schedule) {
    CHECK_TEXT(values(MODEL(
                   "'SDF' iterations='4' allowRateChanges='true'",
                   MODAL("<property name='directorClass' value='MultirateFSMDirector'/>" IN
                         "<state name='a'>" DOWNSAMPLE("2") "</state><state name='b'>" DOWNSAMPLE(
                             "3") "</state>"
                                  "<transition from='a' to='b' guard='inArray == {3, 2}'/>") RAMP)),
               "1 3 6 9");
}

TEST(case_runs_the_refinement_that_control_names) {
    CHECK_TEXT(
        values(MODEL(
            "'SDF' iterations='4'",
            SHOWN("Case",
                  "<property name='control' value='0'/>"
                  "<entity name='1'>" SOURCE(
                      "'SDF'",
                      "'Ramp' init='10'") "</entity>"
                                          "<entity name='default'>" SOURCE(
                                              "'SDF'",
                                              "'Ramp'") "</entity>") "<entity name='u' "
                                                                     "class='Sequence' values='{1, "
                                                                     "2, 1, 3}'/><connect "
                                                                     "from='u.output' "
                                                                     "to='M.control'/>")),
        "10 0 11 1");
}

TEST(mistakes_are_explained) {
    CHECK_CONTAINS(
        error_of(SR("1", MODAL("<entity name='counter'>" SOURCE(
                             "'SR'", "'Ramp'") "</entity>"
                                               "<state name='a' refinement='countr'/>"))),
        "did you mean 'counter'");
    CHECK_CONTAINS(
        error_of(SR("1", MODAL("<property name='directorClass' value='SDF'/><state name='a'/>"))),
        "use FSMDirector");
}

#define SAVED_BY(version)                                                                          \
    SR("4", "<property name='_createdBy' class='ptolemy.kernel.attributes.VersionAttribute' "      \
            "value='" version "'/>" MODAL("<state name='a'>" SOURCE(                               \
                "'SDF'", "'Ramp'") "</state><transition from='a' to='a' guard='out == 1'/>"))

TEST(old_files_keep_history_by_default) {
    CHECK_TEXT(values(SAVED_BY("8.1.devel")), "0 1 2 3");
    CHECK_TEXT(values(SAVED_BY("10.0.beta")), "0 1 0 1");
}

TEST(a_state_passed_through_acts_on_the_inputs) {
    CHECK_TEXT(
        shown(SR("3", MODAL(IN "<state name='a'/><state name='b'><director class='SR'/>"
                               "<entity name='k' class='Scale' factor='10'/><connect from='in' "
                               "to='k.input'/><connect from='k.output' to='out'/></state>"
                               "<state name='c'/><transition from='a' to='b' guard='in == "
                               "1'/><transition from='b' to='c' immediate='true'/>") RAMP)),
        "10@(1,1)");
}
