/* The constructive fixed point, and the SR director's ticks. */
#include "tests/support/simulate.h"

#define COUNTER(delay)                                                                             \
    "<model name='m'><director class='SR' iterations='3' period='0.5' startTime='0.25'/>"          \
    "<entity name='one' class='Const'/><entity name='sum' class='AddSubtract'/>"                   \
    "<entity name='d' class='" delay "' initialValue='0'/><entity name='R' class='Recorder'/>"     \
    "<connect from='one.output, d.output' to='sum.plus'/>"                                         \
    "<connect from='sum.output' to='d.input, R.input'/></model>"

TEST(a_non_strict_delay_breaks_a_loop) {
    CHECK_TEXT(trace_of(simulate(COUNTER("NonStrictDelay"), NULL), "R.input[0]"),
               "1@(0.25,1) 2@(0.75,1) 3@(1.25,1)");
}

TEST(a_strict_delay_does_not) {
    const outcome o = simulate(COUNTER("Pre"), NULL);
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_MODEL);
    CHECK_CONTAINS(o.error, "sum.output -> d.input");
    CHECK_CONTAINS(o.error, "d.output -> sum.plus");
}

TEST(a_cycle_fails_only_at_the_tick_that_does_not_resolve_it) {
    const outcome o = simulate(
        "<model name='m'><director class='SR' period='1'/>"
        "<entity name='s' class='Sequence' values='{true, true, false, true}'/>"
        "<entity name='or' class='NonStrictLogicGate' logic='or'/><entity name='R' "
        "class='Recorder'/>"
        "<connect from='s.output' to='or.input'/><connect from='or.output' to='or.input, R.input'/>"
        "</model>",
        NULL);
    CHECK_CONTAINS(trace_of(o, "R.input[0]"), "true@(0,1) true@(1,1) test.xml");
    CHECK_CONTAINS(o.error, "or.output -> or.input");
}

TEST(under_de_an_event_waits_for_the_next_tick) {
    const outcome o = simulate(
        "<model name='m'><director class='DE' stopTime='2'/>"
        "<entity name='c' class='DiscreteClock' period='0.75'/><entity name='R' class='Recorder'/>"
        "<entity name='S'><director class='SR' period='0.5'/><port name='i' direction='input'/>"
        "<port name='o' direction='output'/><entity name='p' class='IsPresent'/>"
        "<connect from='i' to='p.input'/><connect from='p.output' to='o'/></entity>"
        "<connect from='c.output' to='S.i'/><connect from='S.o' to='R.input'/></model>",
        NULL);
    CHECK_TEXT(trace_of(o, "R.input[0]"),
               "true@(0,1) false@(0.5,1) true@(1,1) true@(1.5,1) false@(2,1)");
}

/* Rivest's ring of alternating gates is cyclic, yet always has one constructive answer. The order
 * of the file is the order of firing within the cycle, so shuffling it changes the schedule. */
TEST(the_fixed_point_does_not_depend_on_the_schedule) {
    enum { GATES = 6 };
    epi_arena arena = {0};
    epi_ctx cx = {.arena = &arena};
    int order[GATES] = {0, 1, 2, 3, 4, 5};
    for (unsigned trial = 0, stream = 1; trial < 40; trial++) {
        for (int i = GATES - 1; i > 0; i--) {
            const int j = (int)((stream = stream * 1103515245U + 12345U) >> 16) % (i + 1);
            const int moved = order[i];
            order[i] = order[j];
            order[j] = moved;
        }
        epi_text model = {.cx = &cx};
        epi_text_printf(&model, "<model name='m'><director class='SR' iterations='8'/>"
                                "<entity name='R' class='Recorder'/>");
        for (int i = 0; i < GATES; i++)
            epi_text_printf(&model,
                            "<entity name='x%d' class='Expression' "
                            "expression='((iteration - 1) >> %d) %% 2 == 1'/>"
                            "<entity name='g%d' class='NonStrictLogicGate' logic='%s'/>"
                            "<connect from='x%d.output, g%d.output' to='g%d.input'/>",
                            order[i], order[i] % 3, order[i], order[i] % 2 ? "or" : "and", order[i],
                            (order[i] + GATES - 1) % GATES, order[i]);
        epi_text_printf(&model, "<connect from='g0.output' to='R.input'/></model>");
        /* g0 = x0 and (x2 or x1) */
        CHECK_TEXT(values_of(simulate(model.chars, NULL), "R.input[0]"),
                   "false false false true false true false true");
    }
    epi_arena_free(&arena);
}
