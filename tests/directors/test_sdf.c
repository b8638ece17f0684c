/* The dataflow director, and IterateOverArray. */
#include "tests/support/simulate.h"

#define SDF(options, contents)                                                                     \
    "<model name='m'><director class='SDF' " options "/>"                                          \
    "<entity name='D' class='Display'/>" contents "</model>"
#define RAMP "<entity name='r' class='Ramp' init='1'/>"
#define PORTS "<port name='in' direction='input'/><port name='out' direction='output'/>"
#define AROUND(director, actor)                                                                    \
    "<entity name='C'><director class='SDF' " director "/>" PORTS "<entity name='a' " actor "/>"   \
    "<connect from='in' to='a.input'/><connect from='a.output' to='out'/></entity>"                \
    "<connect from='r.output' to='C.in'/><connect from='C.out' to='D.input'/>"

static const char *values(const char *model) {
    return values_of(simulate(model, NULL), "D.input[0]");
}
static const char *shown(const char *model) {
    return trace_of(simulate(model, NULL), "D.input[0]");
}

TEST(rates_decide_how_often_each_actor_fires) {
    CHECK_TEXT(values(SDF("iterations='2'", RAMP "<entity name='u' class='UpSample' factor='3'/>"
                                                 "<entity name='d' class='DownSample'/>"
                                                 "<connect from='r.output' to='u.input'/>"
                                                 "<connect from='u.output' to='d.input'/>"
                                                 "<connect from='d.output' to='D.input'/>")),
               "0 0 2 0 0 4");
}

TEST(an_iteration_takes_a_period) {
    CHECK_TEXT(shown(SDF("iterations='2' period='1.5' vectorizationFactor='2'",
                         RAMP "<connect from='r.output' to='D.input'/>")),
               "1@(0,0) 2@(0,0) 3@(1.5,0) 4@(1.5,0)");
}

TEST(a_composite_has_the_rates_of_its_contents) {
    CHECK_TEXT(values(SDF("iterations='2'", RAMP AROUND("", "class='DownSample' factor='3'"))),
               "3 6");
    CHECK_TEXT(values(SDF("iterations='3'", RAMP AROUND("", "class='SampleDelay'"))), "0 1 2");
}

#define UNDER_DE(contents)                                                                         \
    "<model name='m'><director class='DE' stopTime='1.6'/><entity name='D' class='Display'/>" RAMP \
    "<entity name='c' class='DiscreteClock' period='0.5'/>"                                        \
    "<connect from='c.output' to='r.trigger'/>" contents "</model>"

TEST(under_de_it_waits_for_tokens_and_for_its_period) {
    CHECK_TEXT(shown(UNDER_DE(AROUND("", "class='DownSample'"))), "2@(0.5,1) 4@(1.5,1)");
    CHECK_TEXT(shown(UNDER_DE(AROUND("period='0.75'", "class='Scale'"))),
               "1@(0,1) 2@(0.75,1) 3@(1.5,1)");
}

#define FEEDBACK(through)                                                                          \
    SDF("iterations='4'", RAMP "<entity name='s' class='AddSubtract'/>"                            \
                               "<entity name='back' class='" through "'/>"                         \
                               "<connect from='r.output, back.output' to='s.plus'/>"               \
                               "<connect from='s.output' to='back.input, D.input'/>")

TEST(a_loop_needs_initial_tokens_and_balanced_rates) {
    CHECK_TEXT(values(FEEDBACK("SampleDelay")), "1 3 6 10");
    CHECK_CONTAINS(values(FEEDBACK("Scale")), "deadlock");
    CHECK_CONTAINS(values(FEEDBACK("Scale")), "waits for back.output");
    CHECK_CONTAINS(values(FEEDBACK("UpSample")), "the balance equations have no solution");
    CU_ASSERT_EQUAL(simulate(FEEDBACK("Scale"), NULL).fault, EPI_FAULT_MODEL);
}

#define TWO_PARTS RAMP "<entity name='lone' class='Ramp'/><connect from='r.output' to='D.input'/>"

TEST(separate_parts_must_be_allowed) {
    CHECK_CONTAINS(values(SDF("iterations='2'", TWO_PARTS)), "allowDisconnectedGraphs");
    CHECK_TEXT(values(SDF("iterations='2' allowDisconnectedGraphs='true'", TWO_PARTS)), "1 2");
}

TEST(a_rate_of_zero_idles_the_other_end) {
    CHECK_TEXT(
        values(SDF("iterations='2'", RAMP "<entity name='n' class='Repeat' numberOfTimes='0'/>"
                                          "<entity name='never' class='ThrowException'/>"
                                          "<entity name='t' class='Const' value='true'/>"
                                          "<connect from='r.output' to='D.input, n.input'/>"
                                          "<connect from='n.output' to='t.trigger'/>"
                                          "<connect from='t.output' to='never.input'/>")),
        "1 2");
}

#define GROWING                                                                                    \
    "<property name='k' value='1'/>" RAMP "<entity name='n' class='Repeat' numberOfTimes='k'/>"    \
    "<entity name='more' class='Expression' expression='x + 1'/>"                                  \
    "<entity name='set' class='SetVariable' variableName='k'/>"                                    \
    "<connect from='r.output' to='n.input, more.x'/><connect from='n.output' to='D.input'/>"       \
    "<connect from='more.output' to='set.input'/>"

TEST(changing_rates_must_be_allowed) {
    CHECK_CONTAINS(values(SDF("iterations='3'", GROWING)), "allowRateChanges");
    CHECK_TEXT(values(SDF("iterations='3' allowRateChanges='true'", GROWING)), "1 2 2 3 3 3");
}

#define TOO_MANY                                                                                   \
    "<entity name='k' class='Const' value='{1, 2}'/>"                                              \
    "<entity name='a' class='ArrayToSequence' enforceArrayLength='false'/>"                        \
    "<connect from='k.output' to='a.input'/><connect from='a.output' to='D.input'/>"

TEST(queues_are_bounded_unless_told_otherwise) {
    CHECK_CONTAINS(values(SDF("iterations='3'", TOO_MANY)), "capacity of 1");
    CHECK_TEXT(values(SDF("iterations='3' constrainBufferSizes='false'", TOO_MANY)), "1 2 1");
}

TEST(a_ramp_completes_its_block) {
    CHECK_TEXT(values(SDF("iterations='0'",
                          BY_PTOLEMY "<entity name='r' class='Ramp' firingCountLimit='3'/>" AROUND(
                              "", "class='DownSample'"))),
               "1 3");
}

TEST(a_probe_leaves_the_schedule_alone) {
    const simulation how = {.model.probes = (const char *[]){"r.output", NULL}};
    const outcome o = simulate(SDF("iterations='1'", RAMP AROUND("", "class='DownSample'")), &how);
    CHECK_TEXT(values_of(o, "r.output[0]"), "1 2");
    CHECK_TEXT(values_of(o, "D.input[0]"), "2");
}

#define ITERATE(body, wires)                                                                       \
    SDF("iterations='2'", "<entity name='a' class='Sequence' values='{{1, 2, 3}, {4}}'/>"          \
                          "<entity name='I' class='IterateOverArray'>" body "</entity>" wires      \
                          "<connect from='I.output' to='D.input'/>")

TEST(iteration_over_arrays_counts_from_one) {
    CHECK_TEXT(
        values(ITERATE("<entity name='f' class='Expression' expression='x * iterationCount'/>",
                       "<connect from='a.output' to='I.x'/>")),
        "{1, 4, 9} {4}");
}

TEST(iteration_over_arrays_keeps_the_state_of_the_body) {
    CHECK_TEXT(values(ITERATE("<entity name='f' class='Accumulator'/>",
                              "<connect from='a.output' to='I.input'/>")),
               "{1, 3, 6} {10}");
}

TEST(iteration_over_arrays_takes_at_most_one_body) {
    CHECK_CONTAINS(
        values(ITERATE("<entity name='p' class='Scale'/><entity name='q' class='Scale'/>", "")),
        "only one actor");
}

/* x' = -x, sampled and held every half second, so that x halves from one sample to the next. */
#define SAMPLED_LOOP                                                                               \
    "<model name='m'><director class='Continuous' stopTime='1.6'/>"                                \
    "<entity name='x' class='Integrator' initialState='8.0'/><entity name='D' class='Display'/>"   \
    "<entity name='hold' class='ZeroOrderHold'/>"                                                  \
    "<entity name='C'><director class='SDF' period='0.5'/>" PORTS                                  \
    "<entity name='a' class='Scale' factor='-1'/>"                                                 \
    "<connect from='in' to='a.input'/><connect from='a.output' to='out'/></entity>"                \
    "<connect from='x.state' to='C.in'/><connect from='C.out' to='hold.input, D.input'/>"          \
    "<connect from='hold.output' to='x.derivative'/></model>"

TEST(a_periodic_composite_samples_a_continuous_signal) {
    const char *expected = "-8.0@(0,1) -4.0@(0.5,1) -2.0@(1,1) -1.0@(1.5,1)";
    CHECK_TEXT(shown(SAMPLED_LOOP), expected);
    const outcome plain = simulate(SAMPLED_LOOP, &(simulation){.run.no_tape = true});
    CHECK_TEXT(trace_of(plain, "D.input[0]"), expected);
}
