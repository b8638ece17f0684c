/* The discrete-event director: order, hierarchy, and instants that never end. */
#include "tests/support/simulate.h"

#define DE(stop, contents)                                                                         \
    "<model name='m'><director class='DE' stopTime='" stop "'/>"                                   \
    "<entity name='D' class='Display'/>" contents "</model>"
#define PORTS "<port name='in' direction='input'/><port name='out' direction='output'/>"
#define BURST                                                                                      \
    "<entity name='e' class='SingleEvent' value='{1,2,3}'/>"                                       \
    "<entity name='burst' class='ArrayToSequence' arrayLength='3'/>"                               \
    "<connect from='e.output' to='burst.input'/>"

static const char *shown(const char *model) {
    return trace_of(simulate(model, NULL), "D.input[0]");
}

TEST(a_period_is_rounded_to_ticks_once_unless_that_would_show) {
    CHECK_CONTAINS(shown("<model name='m'><director class='DE' stopTime='2' timeResolution='0.25'/>"
                         "<entity name='c' class='DiscreteClock' period='0.375'/></model>"),
                   "would be rounded by 33%");
    CHECK_TEXT(shown("<model name='m'><director class='DE' stopTime='2' timeResolution='0.25'/>"
                     "<entity name='c' class='DiscreteClock' period='0.4999'/>"
                     "<entity name='D' class='Display'/><connect from='c.output' to='D.input'/>"
                     "</model>"),
               "1@(0,1) 1@(0.5,1) 1@(1,1) 1@(1.5,1) 1@(2,1)");
}

TEST(tokens_of_one_tag_cause_a_firing_each) {
    CHECK_TEXT(shown(DE("1", BURST "<connect from='burst.output' to='D.input'/>")),
               "1@(0,1) 2@(0,1) 3@(0,1)");
}

TEST(a_composite_lets_one_token_out_a_microstep) {
    CHECK_TEXT(shown(DE("1", "<entity name='C'><director class='DE'/>"
                             "<port name='out' direction='output'/>" BURST
                             "<connect from='burst.output' to='out'/></entity>"
                             "<connect from='C.out' to='D.input'/>")),
               "1@(0,1) 2@(0,2) 3@(0,3)");
}

TEST(an_actor_waits_for_its_deeper_input) {
    CHECK_TEXT(shown(DE("0", "<entity name='sum' class='AddSubtract'/>"
                             "<entity name='e' class='SingleEvent' value='1'/>"
                             "<entity name='a' class='Scale' factor='10'/>"
                             "<entity name='b' class='Scale' factor='10'/>"
                             "<connect from='e.output' to='sum.plus, a.input'/>"
                             "<connect from='a.output' to='b.input'/>"
                             "<connect from='b.output' to='sum.plus'/>"
                             "<connect from='sum.output' to='D.input'/>")),
               "101@(0,1)");
}

#define TWO_WRITERS(priority)                                                                      \
    DE("0", "<entity name='a' class='SingleEvent' value='1'/>"                                     \
            "<entity name='b' class='SingleEvent' value='2'>" priority "</entity>"                 \
            "<relation name='r'/><link port='a.output' relation='r'/>"                             \
            "<link port='b.output' relation='r'/><link port='D.input' relation='r'/>")

TEST(priority_comes_before_the_order_of_posting) {
    CHECK_TEXT(shown(TWO_WRITERS("")), "1@(0,1) 2@(0,1)");
    CHECK_TEXT(shown(TWO_WRITERS("<property name='p' class='ptolemy.actor.parameters.Priority' "
                                 "value='-1'/>")),
               "2@(0,1) 1@(0,1)");
}

#define DOUBLE_TICK(readers)                                                                       \
    DE("0", "<entity name='c' class='DiscreteClock' offsets='{0.0, 0.0}' values='{1, 2}'/>"        \
            "<entity name='d' class='MicrostepDelay'/><entity name='other' class='Discard'/>"      \
            "<connect from='c.output' to='" readers "'/><connect from='d.output' to='D.input'/>")

TEST(adjacent_events_of_an_actor_make_one_firing) {
    CHECK_TEXT(shown(DOUBLE_TICK("d.input")), "1@(0,2) 2@(0,3)");
    CHECK_TEXT(shown(by_ptolemy(DOUBLE_TICK("other.input, d.input"))), "1@(0,2) 2@(0,2)");
    CHECK_TEXT(shown(DOUBLE_TICK("other.input, d.input")), "1@(0,2) 2@(0,3)");
}

TEST(an_inner_clock_has_its_own_origin_and_rate) {
    CHECK_TEXT(shown(DE("1", "<entity name='C'><port name='out' direction='output'/>"
                             "<director class='DE' startTime='5'><property name='localClock'>"
                             "<property name='clockRate' value='2'/></property></director>"
                             "<entity name='c' class='DiscreteClock'/>"
                             "<entity name='t' class='CurrentTime'/>"
                             "<connect from='c.output' to='t.trigger'/>"
                             "<connect from='t.output' to='out'/></entity>"
                             "<connect from='C.out' to='D.input'/>")),
               "5.0@(0,1) 6.0@(0.5,1) 7.0@(1,1)");
}

#define INNER_CLOCK(outer, inner)                                                                  \
    "<model name='m'><director " outer "/><entity name='D' class='Display'/>"                      \
    "<entity name='C'><director class='DE' " inner "/><port name='out' direction='output'/>"       \
    "<entity name='c' class='DiscreteClock'/><connect from='c.output' to='out'/></entity>"         \
    "<connect from='C.out' to='D.input'/></model>"

TEST(it_runs_inside_every_timed_director) {
    CHECK_TEXT(shown(INNER_CLOCK("class='Continuous' stopTime='2.5'", "")),
               "1@(0,1) 1@(1,1) 1@(2,1)");
    CHECK_TEXT(shown(INNER_CLOCK("class='SR' period='0.5' iterations='5'", "")),
               "1@(0,1) 1@(1,1) 1@(2,1)");
    CHECK_TEXT(shown(INNER_CLOCK("class='SDF' period='1' iterations='3'", "")),
               "1@(0,0) 1@(1,0) 1@(2,0)");
    CHECK_CONTAINS(shown(INNER_CLOCK("class='SR' period='0.3' iterations='5'", "")),
                   "timing incompatibility");
}

TEST(an_inner_stop_time_ends_only_the_composite) {
    CHECK_TEXT(shown(INNER_CLOCK("class='DE' stopTime='5'", "stopTime='1.5'")), "1@(0,1) 1@(1,1)");
}

/* Every input makes the composite ask again for its stop time, thousands of times in all. */
TEST(repeated_requests_make_one_event) {
    const outcome o =
        simulate(DE("5000", "<entity name='c' class='DiscreteClock' stopTime='2999'/>"
                            "<entity name='C'><director class='DE' stopTime='4000'/>" PORTS
                            "<entity name='d' class='TimeDelay' delay='0.5'/>"
                            "<connect from='in' to='d.input'/>"
                            "<connect from='d.output' to='out'/></entity>"
                            "<connect from='c.output' to='C.in'/>"
                            "<connect from='C.out' to='D.input'/>"),
                 NULL);
    const sample *samples;
    CU_ASSERT_EQUAL_FATAL(samples_of(o, "D.input[0]", &samples), 3000);
    CHECK_NEAR(samples[2999].time, 2999.5, 1e-9);
    /* A tick fires c, C and d, then C, d and D; and C fires once at its stop time. */
    CHECK_NEAR((double)o.counters.events, 6 * 3000 + 1, 0);
}

#define LOOP(through)                                                                              \
    DE("1",                                                                                        \
       "<entity name='e' class='SingleEvent' value='1'/><entity name='m' class='Merge'/>"          \
       "<entity name='back' " through "/><connect from='e.output' to='m.input'/>"                  \
       "<connect from='m.output' to='back.input'/><connect from='back.output' to='m.input'/>")

TEST(a_loop_without_a_delay_is_refused) {
    const outcome o = simulate(LOOP("class='Scale'"), NULL);
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_MODEL);
    CHECK_CONTAINS(o.error, "zero delay loop");
    CHECK_CONTAINS(o.error, "back.input");
}

TEST(endless_microsteps_name_the_cycle) {
    const outcome o =
        simulate(LOOP("class='TimeDelay' delay='0.0'"), &(simulation){.run.max_microsteps = 100});
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_RUN);
    CHECK_CONTAINS(o.error, "after 100 microsteps");
    CHECK_CONTAINS(o.error, "\n  back (");
    CHECK_CONTAINS(o.error, "\n  m (");
    CU_ASSERT_PTR_NULL(strstr(o.error, "\n  e ("));
}

/* Each token that follows another into a MicrostepDelay releases it at once. */
TEST(an_endless_tag_is_caught_too) {
    const outcome o =
        simulate(DE("1", BY_PTOLEMY BURST
                    "<entity name='d' class='MicrostepDelay'/><entity name='s' class='Scale'/>"
                    "<relation name='r'/><link port='burst.output' relation='r'/>"
                    "<link port='d.output' relation='r'/><link port='s.input' relation='r'/>"
                    "<connect from='s.output' to='d.input'/>"),
                 &(simulation){.run.max_microsteps = 100});
    CHECK_CONTAINS(o.error, "after 100 events at one tag");
}

TEST(an_actor_that_never_reads_is_named) {
    const outcome o = simulate(DE("1", "<entity name='e' class='SingleEvent' value='1'/>"
                                       "<entity name='s' class='SequenceToArray' arrayLength='0'/>"
                                       "<connect from='e.output' to='s.input'/>"),
                               &(simulation){.run.max_microsteps = 100});
    CHECK_CONTAINS(o.error, "its input 'input' has not emptied");
}

TEST(iterations_are_counted_by_tag) {
    const outcome o = simulate(DE("1000", "<entity name='c' class='DiscreteClock'/>"
                                          "<connect from='c.output' to='D.input'/>"),
                               &(simulation){.run.iterations = 100});
    const sample *samples;
    CU_ASSERT_EQUAL(samples_of(o, "D.input[0]", &samples), 100);
    CU_ASSERT_EQUAL(o.counters.iterations, 100);
}

TEST(assigning_the_start_time_sets_an_inner_clock) {
    CHECK_TEXT(
        shown(DE("2", "<entity name='c' class='DiscreteClock'/>"
                      "<entity name='e' class='SingleEvent' time='1' value='50.0'/>"
                      "<entity name='C'><director class='DE' startTime='origin'/>" PORTS
                      "<property name='origin' class='PortParameter' value='0.0'/>"
                      "<entity name='t' class='CurrentTime'/>"
                      "<connect from='in' to='t.trigger'/><connect from='t.output' to='out'/>"
                      "</entity><connect from='c.output' to='C.in'/>"
                      "<connect from='e.output' to='C.origin'/>"
                      "<connect from='C.out' to='D.input'/>")),
        "0.0@(0,1) 50.0@(1,1) 51.0@(2,1)");
}

/* Enough wait at once for the wheel and the prefetcher. Each of 8,192 tokens, born in the first 4
 * s, is counted 3 s later and then every 7 s: three times before 21 s. */
TEST(thousands_of_waiting_events_all_come) {
    const char *model =
        "<model name='m'><director class='DE' stopTime='21' timeResolution='0.000244140625'/>"
        "<entity name='c' class='DiscreteClock' period='0.00048828125' stopTime='3.9997'/>"
        "<entity name='join' class='Merge'/><entity name='a' class='TimeDelay' delay='1.0'/>"
        "<entity name='b' class='TimeDelay' delay='2.0'/><entity name='n' class='Counter'/>"
        "<entity name='C'><director class='DE'/>" PORTS
        "<entity name='d' class='TimeDelay' delay='4.0'/>"
        "<connect from='in' to='d.input'/><connect from='d.output' to='out'/></entity>"
        "<entity name='D' class='Display'/><connect from='c.output' to='join.input'/>"
        "<connect from='join.output' to='a.input'/><connect from='a.output' to='b.input'/>"
        "<connect from='b.output' to='C.in, n.increment'/><connect from='C.out' to='join.input'/>"
        "<connect from='n.output' to='D.input'/></model>";
    CU_ASSERT_EQUAL(final_value(simulate(model, NULL), "D.input[0]"), 3 * 8192);
    const simulation cloned = {.clone_every = 5000};
    CU_ASSERT_EQUAL(final_value(simulate(model, &cloned), "D.input[0]"), 3 * 8192);
}
