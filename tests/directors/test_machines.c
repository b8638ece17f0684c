/* State machines: guards, actions, kinds of transition, and unknown inputs. */
#include "tests/directors/machines.h"

#include <math.h>

#define DE(stop, contents) MODEL("'DE' stopTime='" stop "'", contents)
#define SR(ticks, contents) MODEL("'SR' period='1' iterations='" ticks "'", contents)
#define SDF(ticks, contents) MODEL("'SDF' iterations='" ticks "'", contents)
#define ABC "<state name='a'/><state name='b'/><state name='c'/>"
#define RAMP FEED("'Ramp'")

TEST(timeouts_count_from_entering_a_state) {
    CHECK_TEXT(
        shown(DE("3",
                 MODAL(ABC "<transition from='a' to='b' guard='timeout(1.0)' output='out = 1'/>"
                           "<transition from='b' to='c' output='out = 2'/>"
                           "<transition from='c' to='a' guard='timeout(0.5)' output='out = 3'/>"))),
        "1@(1,1) 2@(1,2) 3@(1.5,1) 1@(2.5,1) 2@(2.5,2) 3@(3,1)");
}

TEST(a_later_timeout_is_armed_when_an_earlier_one_passes) {
    CHECK_TEXT(
        shown(
            DE("5", BARE(ABC "<transition from='a' to='b' guard='timeout(1) &amp;&amp; false'/>"
                             "<transition from='a' to='c' guard='timeout(2)' output='out = 1'/>"))),
        "1@(2,1)");
}

TEST(set_actions_run_in_order_after_the_outputs) {
    CHECK_TEXT(values(SDF("4", BARE("<property name='p' value='0'/><property name='q' value='0'/>"
                                    "<state name='a'/><transition from='a' to='a' output='out = q' "
                                    "set='p = p + 1; q = q + p'/>"))),
               "0 1 3 6");
}

TEST(the_set_actions_of_an_initial_chain_run_twice_only_in_saved_files) {
    const char *model = DE(
        "1",
        MODAL("<property name='n' value='0'/>" ABC
              "<transition from='a' to='b' immediate='true' output='out = 10 + n' set='n = n + 1'/>"
              "<transition from='b' to='c' output='out = n'/>"));
    CHECK_TEXT(shown(model), "10@(0,1) 1@(0,1)");
    CHECK_TEXT(shown(by_ptolemy(model)), "11@(0,1) 2@(0,1)");
}

TEST(an_initial_output_is_a_delay_under_sdf) {
    CHECK_TEXT(
        values(
            SDF("3",
                BARE(IN ABC
                     "<transition from='a' to='b' immediate='true' output='out = 1'/>"
                     "<transition from='b' to='b' output='out = 2 * in'/>") "<connect from='M.out' "
                                                                            "to='M.in'/>")),
        "1 2 4");
}

TEST(a_default_transition_yields_to_any_other) {
    CHECK_TEXT(
        values(SR("4",
                  BARE(IN "<state name='a'/>"
                          "<transition from='a' to='a' default='true' output='out = 0'/>"
                          "<transition from='a' to='a' guard='in % 2 == 1' output='out = in'/>")
                      RAMP)),
        "0 1 0 3");
}

TEST(a_guard_that_reaches_an_absent_input_is_not_true) {
    CHECK_TEXT(
        values(SR("1", BARE(IN ABC
                            "<transition from='a' to='b' guard='in > 5 || true' output='out = 1'/>"
                            "<transition from='a' to='b' guard='!(in > 5)' output='out = 2'/>"
                            "<transition from='a' to='c' guard='true || in > 5' output='out = 3'/>")
                           FEED("'Absent'"))),
        "3");
}

TEST(in_a_saved_file_the_name_of_an_absent_input_means_the_variable_that_it_hides) {
    CHECK_TEXT(values(SR("1", BY_PTOLEMY "<property name='in_0' value='7'/>" BARE(
                                  IN ABC "<transition from='a' to='b' output='out = in_0'/>")
                                  FEED("'Absent'"))),
               "7");
}

TEST(a_nil_input_is_a_false_guard) {
    CHECK_TEXT(
        shown(SR("2", BARE(IN ABC "<transition from='a' to='b' guard='in' output='out = 1'/>")
                          FEED("'Sequence' values='{nil, true}'"))),
        "1@(1,1)");
}

TEST(channels_have_names_of_their_own) {
    CHECK_TEXT(
        values(SDF("1",
                   BARE("<port name='in' direction='input' multiport='true'/>" ABC
                        "<transition from='a' to='b' output='out = 100 * in_0 + 10 * in_1 + in'/>")
                       FEED("'Const' value='1'") "<entity name='v' class='Const' value='2'/>"
                                                 "<connect from='v.output' to='M.in'/>")),
        "122");
}

#define CHAIN                                                                                      \
    ABC "<transition from='a' to='b' guard='in_isPresent' output='out = 1'/>"                      \
        "<transition from='b' to='c' immediate='true' output='out = 2'/>"

TEST(a_chain_writes_twice_from_a_bare_machine_and_once_from_a_modal_model) {
    CHECK_TEXT(shown(DE("1", BARE(IN CHAIN) FEED("'SingleEvent'"))), "1@(0,1) 2@(0,1)");
    CHECK_TEXT(shown(DE("1", MODAL(IN CHAIN) FEED("'SingleEvent'"))), "2@(0,1)");
}

TEST(a_final_state_ends_the_machine_after_its_outputs) {
    CHECK_TEXT(
        values(SDF("9", BARE(IN "<state name='a'/><state name='z' final='true'/>"
                                "<transition from='a' to='a' default='true' output='out = in'/>"
                                "<transition from='a' to='z' guard='in == 2' output='out = -1'/>")
                            RAMP)),
        "0 1 -1");
}

static double mean_shown(const char *model) {
    const sample *samples;
    const simulation seeded = {.run = {.has_seed = true, .seed = 1}};
    const int count = samples_of(simulate(model, &seeded), "D.input[0]", &samples);
    double sum = 0;
    for (int i = 0; i < count; i++) sum += samples[i].value;
    CU_ASSERT_EQUAL(count, 2000);
    return sum / count;
}

/* The bounds are four standard errors. */
TEST(chance_follows_its_distribution) {
    CHECK_NEAR(mean_shown(SDF(
                   "2000",
                   BARE("<state name='a'/>"
                        "<transition from='a' to='a' nondeterministic='true' output='out = 0'/>"
                        "<transition from='a' to='a' nondeterministic='true' output='out = 1'/>"))),
               0.5, 4 * sqrt(0.25 / 2000));
    CHECK_NEAR(
        mean_shown(
            SDF("2000",
                BARE("<state name='a'/>"
                     "<transition from='a' to='a' guard='probability(0.8)' output='out = 0'/>"
                     "<transition from='a' to='a' guard='probability(0.2)' output='out = 1'/>"))),
        0.2, 4 * sqrt(0.16 / 2000));
}

#define FEEDBACK "<connect from='M.out' to='M.in'/>"
#define TOGGLE                                                                                     \
    IN ABC "<transition from='a' to='b' output='out = 1'/>"                                        \
           "<transition from='b' to='a' guard='!in_isPresent'/>"

TEST(an_output_that_no_transition_can_write_is_absent_in_a_loop) {
    CHECK_TEXT(shown(SR("4", BARE(TOGGLE) FEEDBACK)), "1@(0,1) 1@(2,1)");
    CHECK_TEXT(shown(SR("4", MODAL(TOGGLE) FEEDBACK)), "1@(0,1) 1@(2,1)");
}

TEST(an_output_that_waits_for_itself_is_a_causality_loop) {
    const outcome o = simulate(
        SR("1", MODAL(IN ABC "<transition from='a' to='b' guard='!in_isPresent' output='out = 1'/>")
                    FEEDBACK),
        NULL);
    CHECK_CONTAINS(o.error, "loop");
    CHECK_CONTAINS(o.error, "M.in");
}

#define GUARDED_ELSEWHERE                                                                          \
    IN ABC "<transition from='a' to='b' guard='timeout(1)' output='out = 1'/>"                     \
           "<transition from='c' to='a' guard='in_isPresent' output='out = 2'/>"

TEST(causality_can_depend_on_the_state) {
    CHECK_CONTAINS(error_of(DE("2", MODAL(GUARDED_ELSEWHERE) FEEDBACK)), "loop");
    CHECK_TEXT(
        shown(DE("2",
                 MODAL("<property name='stateDependentCausality' value='true'/>" GUARDED_ELSEWHERE)
                     FEEDBACK)),
        "1@(1,1)");
}

TEST(mistakes_are_explained) {
#define WITH(transitions)                                                                          \
    error_of(SR("2", BARE(IN "<property name='count' value='0'/>" ABC                              \
                             "<transition from='c' to='a' output='out = 0'/>" transitions)         \
                         FEED("'Absent'")))
    CHECK_CONTAINS(WITH("<transition from='a' to='b'/><transition from='a' to='c' guard='1 > 0'/>"),
                   "both a->b (true) and a->c (1 > 0) are enabled");
    CHECK_CONTAINS(WITH("<transition from='a' to='b' immediate='true'/><transition from='b' to='a' "
                        "immediate='true'/>"),
                   "would never end: a->b, b->a, a->b");
    CHECK_CONTAINS(WITH("<transition from='a' to='b' guard='count'/>"),
                   "must be true or false, but is 0");
    CHECK_CONTAINS(WITH("<transition from='a' to='b' guard='in_isPresnt'/>"),
                   "did you mean 'in_isPresent'");
    CHECK_CONTAINS(WITH("<transition from='a' to='b' set='cuont = 1'/>"), "did you mean 'count'");
    CHECK_CONTAINS(WITH("<transition from='a' to='b' output='count = 1'/>"), "not an output port");
    CHECK_CONTAINS(WITH("<transition from='a' to='b' output='out = in'/>"),
                   "test in_isPresent in the guard");
    CHECK_CONTAINS(WITH("<transition from='a' to='b' guard='timeout(1, 2)'/>"), "one argument");
    CHECK_CONTAINS(WITH("<transition from='a' to='b' termination='true'/>"), "no refinement");
    CHECK_CONTAINS(error_of(SR("1", BARE(""))), "no states");
}
