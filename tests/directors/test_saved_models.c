/* What models saved by Ptolemy II rely on, though few of them do. */
#include "tests/directors/machines.h"

#define SAVED(version, director, contents)                                                         \
    MODEL(director, "<property name='_createdBy' value='" version "'/>" contents)
#define TICKS(count) "'SR' period='1' iterations='" count "'"

#define SLIP(guard)                                                                                \
    BARE(IN "<property name='limit' value='1'/><state name='a'/>"                                  \
            "<transition from='a' to='a' guard='" guard "' output='out = in'/>")                   \
    FEED("'Ramp'")

TEST(an_undefined_name_in_a_saved_guard_fails_only_when_it_is_reached) {
    const outcome spared = run_every_way(SAVED("10.0", TICKS("2"), SLIP("in &lt; 2 || in > limt")));
    CHECK_TEXT(values_of(spared, "D.input[0]"), "0 1");
    CHECK_CONTAINS(spared.warnings, "undefined name 'limt'");

    const char *reached = values(SAVED("10.0", TICKS("3"), SLIP("in &lt; 2 || in > limt")));
    CHECK_CONTAINS(reached, "0 1");
    CHECK_CONTAINS(reached, "undefined name 'limt'");
    CHECK_CONTAINS(error_of(SAVED("10.0", "'Continuous' stopTime='1'", SLIP("limt(in)"))),
                   "unknown function 'limt'");
    CHECK_CONTAINS(error_of(MODEL(TICKS("1"), SLIP("true || in > limt"))), "undefined name 'limt'");
}

/* The state b rests in tick 1, and is passed through in tick 3. */
#define PASSING(preemptive)                                                                        \
    MODAL(IN "<state name='a'/><state name='b'><director class='SR'/>"                             \
             "<connect from='in' to='out'/></state>"                                               \
             "<transition from='a' to='b' guard='in == 0 || in == 3' preemptive='" preemptive      \
             "'/>"                                                                                 \
             "<transition from='b' to='a' guard='in == 1'/>"                                       \
             "<transition from='b' to='a' guard='in == 3' immediate='true'/>")                     \
    FEED("'Ramp'")

TEST(a_saved_state_that_is_passed_through_acts_on_its_old_inputs) {
    CHECK_TEXT(values(SAVED("10.0", TICKS("4"), PASSING("false"))), "1 1");
    CHECK_TEXT(values(SAVED("10.0", TICKS("4"), PASSING("true"))), "1 3");
    CHECK_TEXT(values(MODEL(TICKS("4"), PASSING("false"))), "1 3");
}

#define THRESHOLD(director, choice)                                                                \
    SAVED(                                                                                         \
        "10.0", director,                                                                          \
        "<entity name='Shelf'><director class='DE'/><class name='K' extends='ModalModel'>" choice  \
            IN OUT "<state name='a'/><state name='b'/>"                                            \
        "<transition from='a' to='b' guard='in > 0.25' output='out = in'/></class></entity>"       \
        "<entity name='M' class='Shelf.K'/><connect from='M.out' to='D.input'/>" FEED(             \
            "'CurrentTime'"))
#define STEPS "'Continuous' stopTime='1' maxStepSize='0.1'"

static double first_shown(const char *model, const char *solver) {
    const sample *samples;
    const outcome o = simulate(model, &(simulation){.model.solver = solver});
    CHECK_TEXT(o.error, "");
    return samples_of(o, "D.input[0]", &samples) ? samples->value : -1;
}

TEST(our_solvers_locate_the_guards_of_a_class_defined_elsewhere) {
    CHECK_NEAR(first_shown(THRESHOLD(STEPS, ""), NULL), 0.3, 1e-9);
    CHECK_NEAR(first_shown(THRESHOLD(STEPS, ""), "dopri5"), 0.25, 1e-9);
    CHECK_NEAR(first_shown(THRESHOLD(STEPS " ODESolver='dopri5'", ""), NULL), 0.25, 1e-9);
    CHECK_NEAR(first_shown(THRESHOLD(STEPS " ODESolver='dopri5'", ""), "ExplicitRK45Solver"), 0.3,
               1e-9);
    CHECK_NEAR(first_shown(THRESHOLD(STEPS, "<property name='directorClass' value='FSMDirector'/>"),
                           "rk4"),
               0.3, 1e-9);
}

/* Only the early stages of a step write the output, so no discrete iteration has a sample. */
TEST(a_preemptive_guard_on_an_output_waits_on_the_tape_too) {
    CHECK_TEXT(
        shown(MODEL(
            "'Continuous' stopTime='0.2' solver='ExplicitRK23Solver'",
            BY_PTOLEMY MODAL("<port name='never' direction='output'/><state name='a'>"
                             "<director class='Continuous'/><entity name='s' class='CurrentTime'/>"
                             "<entity name='z' class='LevelCrossingDetector' level='5'/>"
                             "<connect from='s.output' to='out, z.trigger'/>"
                             "<connect from='z.output' to='never'/></state><transition from='a' "
                             "to='a' guard='never_isPresent' preemptive='true'/>"))),
        "0.1@(0.1,0) 0.2@(0.2,0)");
}

TEST(a_link_may_use_the_old_name_of_a_port) {
    CHECK_TEXT(shown(SAVED("7.0", "'DE'",
                           "<entity name='e' class='SingleEvent' value='0.5'/>"
                           "<entity name='s' class='Server'/><relation name='r'/>"
                           "<link port='e.output' relation='r'/><link port='s.input' relation='r'/>"
                           "<link port='s.newServiceTime' relation='r'/>"
                           "<connect from='s.output' to='D.input'/>")),
               "0.5@(0.5,1)");
}

TEST(an_old_model_may_read_only_the_first_state_of_a_system) {
    CHECK_TEXT(
        values(SAVED("6.0", "'Continuous' stopTime='0'",
                     "<entity name='M' class='LinearStateSpace' A='[0,1;-1,0]' B='[0;1]' "
                     "C='[1,0]' initialStates='[3,4]'/><relation name='r'/>"
                     "<link port='M.stateOutput' relation='r'/>"
                     "<link port='D.input' relation='r'/>"
                     "<entity name='u' class='Const'/><connect from='u.output' to='M.input'/>")),
        "3.0");
}

#define LATE_ERROR(director)                                                                       \
    MODAL("<property name='why' value='\"\"'/><state name='a'><director class='" director "'/>"    \
          "<entity name='s' class='Sequence' values='{false, true, false}'/>"                      \
          "<entity name='t' class='ThrowModelError' throwInPostfire='true'/>"                      \
          "<connect from='s.output' to='t.input'/></state><state name='b'/>"                       \
          "<transition from='a' to='b' error='true' set='why = errorCause.getName()'/>"            \
          "<transition from='b' to='b' output='out = why'/>")

TEST(a_model_error_raised_at_the_commit_takes_the_error_transition) {
    CHECK_TEXT(shown(MODEL(TICKS("3"), LATE_ERROR("SR"))), "\"t\"@(2,1)");
    CHECK_TEXT(shown(MODEL(TICKS("3"), LATE_ERROR("SDF"))), "\"t\"@(2,1)");
}

#define WRITER(name, transition)                                                                   \
    "<entity name='" name "' class='ModalRefinement'><state name='a'/>"                            \
    "<transition from='a' to='a' " transition "/></entity>"
#define TWO_WRITERS                                                                                \
    MODAL(IN WRITER("first", "output='out = 1'") WRITER(                                           \
        "second",                                                                                  \
        "guard='in == 2' output='out = 2'") "<state name='both' refinementName='first, second'/>")

TEST(a_waiting_sub_machine_holds_back_what_an_earlier_one_wrote) {
    CHECK_TEXT(values(MODEL(TICKS("3"), TWO_WRITERS FEED("'Ramp'"))), "1 1 2");
    CHECK_CONTAINS(error_of(MODEL(TICKS("1"), TWO_WRITERS "<connect from='M.out' to='M.in'/>")),
                   "not constructive");
}

TEST(a_disabled_composite_does_not_hold_the_steps_back) {
    CHECK_TEXT(
        shown(MODEL(
            "'Continuous' stopTime='2'",
            "<entity name='e' class='SingleEvent'/><entity name='t' class='CurrentTime'/>"
            "<entity name='M' class='EnabledComposite'><director name='c' class='Continuous'/>"
            "<entity name='k' class='Const'/></entity>"
            "<connect from='e.output' to='M.enable'/><connect from='t.output' to='D.input'/>"
            "<property name='_createdBy' value='10.0'/>")),
        "0.0@(0,0) 0.0@(0,1) 0.1@(0.1,0) 1.1@(1.1,0) 2.0@(2,0) 2.0@(2,1)");
}

#define COUNTING "<entity name='r' class='Ramp'/><connect from='r' to='D'/>"

TEST(a_hand_written_stop_time_is_heeded) {
    CHECK_TEXT(values(MODEL("'SDF' period='0.5' stopTime='1'", COUNTING)), "0 1 2");
    CHECK_TEXT(values(MODEL("'SR' period='0.5' stopTime='1'", COUNTING)), "0 1 2");
    CHECK_TEXT(values(MODEL("'SR' period='0.5' stopTime='1' iterations='4'", BY_PTOLEMY COUNTING)),
               "0 1 2 3");
}

TEST(an_iteration_over_arrays_may_be_empty) {
    CHECK_TEXT(
        error_of(MODEL("'DE'", "<entity name='c' class='SingleEvent' value='{1}'/><entity name='e' "
                               "class='IterateOverArray'/><connect from='c' to='e.in'/>")),
        "");
}

TEST(a_port_may_have_more_channels_inside_than_outside) {
    CHECK_TEXT(
        values(SAVED("10.0", TICKS("1"),
                     "<entity name='c' class='Const' value='5'/><entity name='s'>" OUT
                     "<port name='in' class='ptolemy.actor.TypedIOPort'><property "
                     "name='input'/><property name='multiport'/></port>"
                     "<entity name='g' class='Scale'/><entity name='h' class='Scale'/><relation "
                     "name='a'/><relation name='b'/>"
                     "<link port='in' relation='a'/><link port='g.input' relation='a'/><link "
                     "port='in' relation='b'/><link port='h.input' relation='b'/>"
                     "<connect from='g' to='out'/></entity><connect from='c' to='s.in'/><connect "
                     "from='s.out' to='D'/>")),
        "5");
}
