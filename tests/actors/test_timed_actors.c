/* Clocks, delays, timers and the other discrete-event actors. */
#include "tests/support/simulate.h"

#define UNDER(director, contents)                                                                  \
    "<model name='m'><director class='" director "' stopTime='4'/>"                                \
    "<entity name='D' class='Display'/>" contents "</model>"
/* The actor `a`, with its output shown. */
#define SHOW(actor, contents)                                                                      \
    "<entity name='a' " actor "/><connect from='a.output' to='D.input'/>" contents
#define DE(actor, contents) UNDER("DE", SHOW(actor, contents))
/* Events at one of its inputs. */
#define AT(name, port, times, values)                                                              \
    "<entity name='" name "' class='DiscreteClock' period='100' offsets='{" times                  \
    "}' values='{" values "}'/><connect from='" name ".output' to='a." port "'/>"
#define IN(times, values) AT("i", "input", times, values)
#define TRIGGER(times, values) AT("t", "trigger", times, values)

static const char *shown(const char *model) {
    return trace_of(simulate(model, NULL), "D.input[0]");
}

TEST(discrete_clock_starts_stops_and_waits_for_triggers) {
    CHECK_TEXT(shown(DE("class='DiscreteClock'",
                        AT("go", "start", "0.5", "1") AT("halt", "stop", "2.25", "1"))),
               "1@(0.5,1) 1@(1.5,1)");
    CHECK_TEXT(shown(DE("class='DiscreteClock'", TRIGGER("1.5, 4.0", "1, 1"))),
               "1@(0,1) 1@(2,1) 1@(4,1)");
    CHECK_TEXT(shown(DE("class='DiscreteClock'", AT("p", "period", "0.5", "1.5"))),
               "1@(0,1) 1@(1,1) 1@(2.5,1) 1@(4,1)");
}

TEST(a_tick_at_the_stop_time_depends_on_the_director) {
    CHECK_TEXT(shown(DE("class='DiscreteClock' stopTime='1'", "")), "1@(0,1) 1@(1,1)");
    CHECK_TEXT(shown(UNDER("Continuous", SHOW("class='DiscreteClock' stopTime='1'", ""))),
               "1@(0,1)");
}

TEST(clocks_check_their_parameters) {
    CHECK_CONTAINS(shown(DE("class='DiscreteClock' values='{1, 2}'", "")),
                   "2 values but 1 offsets");
    CHECK_CONTAINS(shown(DE("class='Clock' offsets='{1.0, 0.5}'", "")), "decrease");
    CHECK_CONTAINS(shown(DE("class='Clock' offsets='{0.0, 3.0}'", "")), "more than the period");
    CHECK_CONTAINS(shown(DE("class='DiscreteClock' period='1e-20'", "")), "time resolution");
}

TEST(clock_ticks_at_once_and_counts_cycles) {
    CHECK_TEXT(shown(UNDER("Continuous", SHOW("class='Clock' period='3'", ""))),
               "1@(0,0) 0@(1,0) 1@(3,0) 0@(4,0)");
    CHECK_TEXT(shown(DE("class='Clock' period='1.5' numberOfCycles='1'", "")), "1@(0,1) 0@(1,1)");
    CHECK_TEXT(shown(DE("class='Clock' period='1.5' numberOfCycles='1'", BY_PTOLEMY)),
               "1@(0,1) 0@(1,1) 1@(1.5,1) 0@(2.5,1)");
    CHECK_TEXT(shown(DE("class='TriggeredClock'",
                        AT("go", "start", "0.5", "1") AT("halt", "stop", "3.0", "1"))),
               "1@(0.5,1) 0@(1.5,1) 1@(2.5,1)");
}

TEST(single_event_and_the_tellers_of_time) {
    CHECK_TEXT(shown(UNDER("Continuous", SHOW("class='SingleEvent' time='1.5'", ""))),
               "true@(1.5,1)");
    CHECK_TEXT(shown(DE("class='CurrentTime'", TRIGGER("0.5, 2.0", "1, 1"))),
               "0.5@(0.5,1) 2.0@(2,1)");
    CHECK_TEXT(shown(DE("class='CurrentMicrostep'", TRIGGER("1.0, 1.0", "1, 1"))),
               "1@(1,1) 2@(1,2)");
}

TEST(time_delay_keeps_the_microstep_and_timed_delay_does_not) {
    CHECK_TEXT(shown(DE("class='TimeDelay' delay='0.5'", IN("1.0, 1.0", "1, 2"))),
               "1@(1.5,1) 2@(1.5,2)");
    CHECK_TEXT(shown(UNDER("Continuous", SHOW("class='TimeDelay'", IN("1.0", "7")))), "7@(2,1)");
    CHECK_TEXT(shown(UNDER("Continuous", SHOW("class='TimedDelay'", IN("1.0", "7")))), "7@(2,0)");
}

#define SHRINKING IN("0.0, 1.0", "1, 2") AT("d", "delay", "0.0, 1.0", "3.0, 0.5")

TEST(a_token_overtakes_when_the_delay_shrinks) {
    CHECK_TEXT(shown(DE("class='TimeDelay'", SHRINKING)), "2@(1.5,1) 1@(3,1)");
    CHECK_TEXT(shown(DE("class='VariableDelay'", SHRINKING)), "2@(1.5,1) 1@(3,1)");
    CHECK_CONTAINS(shown(DE("class='TimeDelay' minimumDelay='1'", SHRINKING)), "minimumDelay");
}

#define OVERLAPPING IN("0.0, 1.0", "2.0, 0.5")

TEST(timers_differ_in_what_a_second_input_does) {
    CHECK_TEXT(shown(DE("class='Timer'", OVERLAPPING)), "true@(1.5,1) true@(2,1)");
    CHECK_TEXT(shown(DE("class='NonInterruptibleTimer'", OVERLAPPING)), "true@(2,1) true@(2.5,1)");
    CHECK_TEXT(shown(DE("class='ResettableTimer'", OVERLAPPING)), "true@(1.5,1)");
    CHECK_TEXT(shown(DE("class='ResettableTimer' preemptive='false'", OVERLAPPING)),
               "true@(2,1) true@(2.5,1)");
    CHECK_TEXT(shown(DE("class='ResettableTimer'", IN("0.0, 1.0", "2.0, -1.0"))), "");
}

#define SIMULTANEOUS IN("1.0", "1") AT("j", "input", "1.0", "2")

TEST(merge_parts_simultaneous_events_where_it_can) {
    CHECK_TEXT(shown(DE("class='Merge'", SIMULTANEOUS)), "1@(1,1) 2@(1,2)");
    CHECK_TEXT(shown(DE("class='Merge' discardEvents='true'", SIMULTANEOUS)), "1@(1,1)");
    CHECK_TEXT(shown(UNDER("Continuous", SHOW("class='Merge'", SIMULTANEOUS))), "1@(1,1) 2@(1,2)");
    CHECK_TEXT(shown(UNDER("Continuous", SHOW("class='Merge'", SIMULTANEOUS BY_PTOLEMY))),
               "1@(1,1)");
}

#define SAMPLED IN("1.0, 2.0", "1, 2") TRIGGER("0.0, 2.0, 3.0", "1, 1, 1")

TEST(samplers_differ_in_what_they_remember) {
    CHECK_TEXT(shown(DE("class='Sampler'", SAMPLED)), "2@(2,1)");
    CHECK_TEXT(shown(DE("class='MostRecent' initialValue='9'", SAMPLED)),
               "9@(0,1) 2@(2,1) 2@(3,1)");
    CHECK_TEXT(shown(UNDER("Continuous", SHOW("class='MostRecent'", SAMPLED))), "2@(2,1) 2@(3,1)");
    CHECK_TEXT(shown(UNDER("Continuous", SHOW("class='Register'", SAMPLED))), "1@(2,1) 2@(3,1)");
    CHECK_TEXT(shown(DE("class='Queue'", SAMPLED)), "1@(2,1) 2@(3,1)");
    CHECK_TEXT(shown(DE("class='Queue' persistentTrigger='true'", SAMPLED)), "1@(1,1) 2@(2,1)");
}

TEST(filters_drop_events) {
    CHECK_TEXT(shown(DE("class='Inhibit'", IN("1.0, 2.0", "1, 2") AT("no", "inhibit", "1.0", "1"))),
               "2@(2,1)");
    CHECK_TEXT(shown(DE("class='EventFilter'", IN("1.0, 2.0", "false, true"))), "true@(2,1)");
    CHECK_TEXT(shown(DE("class='QuantizedSampler'", IN("0.0, 1.0, 2.0", "0.0, 1.0, 1.5"))),
               "0.0@(0,1) 1.5@(2,1)");
}

TEST(actors_that_look_back) {
    CHECK_TEXT(shown(DE("class='Previous'", IN("1.0, 2.5", "1, 2"))), "1@(2.5,1)");
    CHECK_TEXT(shown(DE("class='TimeGap'", IN("1.0, 2.5", "1, 2"))), "1.5@(2.5,1)");
    CHECK_TEXT(shown(DE("class='WaitingTime'",
                        AT("x", "waiter", "1.0, 2.5", "1, 1") AT("y", "waitee", "3.0", "1"))),
               "2.0@(3,1) 0.5@(3,1)");
    /* 3·2 + 10·(1 + 3)·2/2 + 100·(3 − 1)/2 */
    CHECK_TEXT(shown(DE("class='PID' Kp='2' Ki='10' Kd='100'", IN("0.0, 2.0", "1.0, 3.0"))),
               "2.0@(0,1) 146.0@(2,1)");
}

TEST(a_server_takes_one_job_at_a_time) {
    CHECK_TEXT(shown(DE("class='Server'", IN("0.0, 0.25, 0.5", "1, 2, 3"))),
               "1@(1,1) 2@(2,1) 3@(3,1)");
    CHECK_TEXT(shown(DE("class='Server' capacity='2'", IN("0.0, 0.25, 0.5", "1, 2, 3"))),
               "1@(1,1) 2@(2,1)");
    CHECK_TEXT(shown(DE("class='Server' serviceTime='0'", IN("1.0", "1"))), "1@(1,2)");
}
