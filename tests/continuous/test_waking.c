/* Rare moments at which a sleeper must wake: each model runs the same on the tape and off it. */
#include "tests/support/simulate.h"

#define CONTINUOUS(contents)                                                                       \
    "<model name='m'><director class='Continuous' stopTime='2'/>" contents "</model>"

/* A Continuous composite `b` whose input `v` gets events that DE has not seen coming. */
#define UNDER_DE(period, delay, contents)                                                          \
    "<model name='m'><property name='k' value='1.0'/><director class='DE' stopTime='2'/>"          \
    "<entity name='b'><port name='v' direction='input'/><director class='Continuous'/>" contents   \
    "</entity><entity name='c' class='DiscreteClock' period='" period "' values='{1.0}'/>"         \
    "<entity name='d' class='TimeDelay' delay='" delay "'/>"                                       \
    "<connect from='c' to='d.input'/><connect from='d' to='b.v'/></model>"

#define RECORDER "<entity name='P' class='Recorder'/>"
#define PORTS "<port name='u' direction='input'/><port name='y' direction='output'/>"
#define CLOCKED_STATE                                                                              \
    "<state name='a'><director class='Continuous'/>"                                               \
    "<entity name='t' class='CurrentTime'/><connect from='t' to='y'/></state>"

static void check_same(const char *model, const char *signal) {
    const outcome plain = simulate(model, &(simulation){.run.no_tape = true});
    CHECK_TEXT(plain.error, "");
    CU_ASSERT(*trace_of(plain, signal));
    CHECK_TEXT(trace_of(simulate(model, NULL), signal), trace_of(plain, signal));
}

TEST(one_woken_after_its_turn_still_gives_its_outputs) {
    check_same(
        CONTINUOUS(
            "<entity name='e' class='LevelCrossingDetector' level='5.0'/>"
            "<entity name='c' class='SingleEvent' time='1.0' value='1.0'/>"
            "<entity name='x' class='Integrator'/><entity name='d' class='Default'/>" RECORDER
            "<connect from='c' to='x.impulse, d.alternate'/>"
            "<connect from='x.state' to='e'/><connect from='e' to='d.preferred'/>"
            "<entity name='late' class='TimeDelay' delay='0.5'/>"
            "<connect from='d' to='late.input'/><connect from='late' to='P'/>"),
        "P.input[0]");
}

TEST(an_enable_that_is_off_the_tape_may_be_false) {
    check_same(CONTINUOUS(BY_PTOLEMY
                          "<entity name='e' class='EnabledComposite'><property name='inner' "
                          "class='ptolemy.domains.continuous.kernel.ContinuousDirector'/>"
                          "<port name='y' direction='output'/><entity name='one' class='Const'/>"
                          "<connect from='one' to='y'/></entity>" RECORDER
                          "<entity name='n' class='Sequence' values='{false,false,false,true}' "
                          "repeat='true'/>"
                          "<connect from='n' to='e.enable'/><connect from='e.y' to='P'/>"),
               "P.input[0]");
}

TEST(a_sample_is_taken_at_the_end_of_an_abandoned_step) {
    check_same(UNDER_DE("0.32", "0.05",
                        "<entity name='t' class='CurrentTime'/>"
                        "<entity name='s' class='PeriodicSampler'/>" RECORDER
                        "<connect from='t' to='s'/><connect from='s' to='P'/>"
                        "<entity name='sink' class='Discard'/><connect from='v' to='sink'/>"),
               "b.P.input[0]");
}

TEST(a_crossing_found_in_an_abandoned_step_is_reported) {
    check_same(UNDER_DE("0.3", "0.05",
                        "<entity name='t' class='CurrentTime'/>"
                        "<entity name='e' class='LevelCrossingDetector' level='0.37'/>" RECORDER
                        "<connect from='t' to='e'/><connect from='e' to='P'/>"
                        "<entity name='sink' class='Discard'/><connect from='v' to='sink'/>"),
               "b.P.input[0]");
}

TEST(a_nested_director_counts_microsteps_while_it_sleeps) {
    check_same(UNDER_DE("0.25", "0.05",
                        "<entity name='n'><director class='Continuous'/>" PORTS RECORDER
                        "<connect from='u' to='P'/></entity><connect from='v' to='n.u'/>"),
               "b.n.P.input[0]");
}

TEST(one_woken_by_a_commit_counts_that_microstep) {
    check_same(UNDER_DE("0.3", "0.1",
                        "<entity name='f' class='FSMActor'>" PORTS "<state name='a'/>"
                        "<state name='b'/><transition from='a' to='b' guard='u_isPresent' "
                        "set='k=2.0'/><transition from='b' to='a' output='y=1.0'/></entity>"
                        "<entity name='n'><director class='Continuous'/>" PORTS RECORDER
                        "<entity name='x' class='Integrator' initialState='k'/>"
                        "<connect from='u' to='P'/></entity>"
                        "<connect from='v' to='f.u'/><connect from='f.y' to='n.u'/>"),
               "b.n.P.input[0]");
}

TEST(a_preempted_refinement_leaves_what_it_wrote_in_earlier_stages) {
    check_same(CONTINUOUS("<entity name='c' class='Clock' offsets='{0.5}' values='{1}'/>"
                          "<entity name='f' class='ModalModel'>" PORTS CLOCKED_STATE
                          "<state name='b'/><transition from='a' to='b' guard='u_isPresent' "
                          "preemptive='true'/></entity>" RECORDER "<connect from='c' to='f.u'/>"
                          "<connect from='f.y' to='P'/>"),
               "P.input[0]");
}

TEST(a_periodic_dataflow_recovers_from_a_missed_tick) {
    check_same(CONTINUOUS("<entity name='f' class='ModalModel'>" PORTS CLOCKED_STATE
                          "<state name='b'/><transition from='a' to='b'/>"
                          "<transition from='b' to='a' guard='timeout(0.25)'/></entity>"
                          "<entity name='s'><director class='SDF' period='0.25'/>" PORTS
                          "<entity name='g' class='Scale'/><connect from='u' to='g'/>"
                          "<connect from='g' to='y'/></entity>" RECORDER
                          "<connect from='f.y' to='s.u'/><connect from='s.y' to='P'/>"),
               "P.input[0]");
}

TEST(one_whose_parameter_is_assigned_after_its_turn_keeps_its_outputs) {
    const char *model = CONTINUOUS(
        "<property name='x0' value='1.0'/><entity name='one' class='Const' value='1.0'/>"
        "<entity name='x' class='Integrator' initialState='x0'/>" RECORDER
        "<entity name='c' class='SingleEvent' time='0.25'/><entity name='m' class='Sampler'/>"
        "<entity name='k' class='Scale' factor='-2.0'/>"
        "<entity name='s' class='SetVariable' variableName='x0' delayed='false'/>"
        "<connect from='one' to='x.derivative'/><connect from='c' to='m.trigger'/>"
        "<connect from='m' to='k'/><connect from='k' to='s'/><connect from='x' to='P, m'/>");
    check_same(model, "P.input[0]");
}
