/* Time, the collector and clones. */
#include "tests/support/simulate.h"

TEST(time_rounds_to_the_nearest_tick_with_ties_going_up) {
    CU_ASSERT_EQUAL(epi_time_nearest(0.375, 0.25), 2);
    CU_ASSERT_EQUAL(epi_time_nearest(-0.375, 0.25), -1);
    CU_ASSERT_EQUAL(epi_time_nearest(0.49999999999999994, 1), 0);
    CU_ASSERT_EQUAL(epi_time_nearest(1e300, 1e-10), EPI_NEVER);
    CU_ASSERT_EQUAL(epi_time_add(EPI_NEVER - 1, 5), EPI_NEVER);
    CU_ASSERT_EQUAL(epi_time_add(EPI_NEVER, -5), EPI_NEVER);
}

TEST(a_time_too_large_says_which_resolution_to_set) {
    const outcome o = simulate(
        "<model name='m'><director class='DE' stopTime='1e12' timeResolution='1e-10'/></model>",
        NULL);
    CHECK_CONTAINS(o.error, "timeResolution to 1e-06");
}

TEST(a_local_clock_has_an_offset_and_a_rate) {
    const outcome o = simulate(
        "<model name='m'><director class='DE' stopTime='1'/><entity name='R' class='Recorder'/>"
        "<entity name='C'><director class='DE' startTime='5' clockRate='2'/>"
        "<port name='t' direction='output'/><entity name='c' class='DiscreteClock'/>"
        "<entity name='now' class='CurrentTime'/><connect from='c.output' to='now.trigger'/>"
        "<connect from='now.output' to='t'/></entity><connect from='C.t' to='R.input'/></model>",
        NULL);
    CHECK_TEXT(trace_of(o, "R.input[0]"), "5.0@(0,1) 6.0@(0.5,1) 7.0@(1,1)");
}

/* Some 10 MB of arrays and strings pass through, while a hundred of them wait in the delay. */
static const char *const churning =
    "<model name='m'><director class='DE' stopTime='5000'/><entity name='c' class='DiscreteClock'/>"
    "<entity name='make' class='Expression' "
    "expression='{name = \"n\" + iteration, data = repeat(100, iteration)}'/>"
    "<entity name='wait' class='TimeDelay' delay='100'/>"
    "<entity name='read' class='Expression' expression='r.name + \":\" + sum(r.data)'/>"
    "<entity name='R' class='Recorder'/><connect from='c.output' to='make.tick'/>"
    "<connect from='make.output' to='wait.input'/><connect from='wait.output' to='read.r'/>"
    "<connect from='read.output' to='R.input'/></model>";

static void check_churning(const simulation *how) {
    const sample *s;
    CU_ASSERT_FATAL(samples_of(simulate(churning, how), "R.input[0]", &s) == 4901);
    for (int i = 0; i < 4901; i++) {
        char want[32];
        snprintf(want, sizeof want, "\"n%d:%d\"", i + 1, 100 * (i + 1));
        CHECK_TEXT(s[i].text, want);
    }
}

TEST(tokens_in_state_survive_collections) { check_churning(NULL); }
TEST(tokens_in_state_survive_clones) { check_churning(&(simulation){.clone_every = 97}); }

TEST(a_stop_time_needs_time_to_advance) {
    const simulation until_two = {.run = {.has_stop_time = true, .stop_time = 2}};
    CU_ASSERT_EQUAL(simulate("<model name='m'><director class='SR'/></model>", &until_two).fault,
                    EPI_FAULT_USAGE);
    const outcome o = simulate("<model name='m'><director class='SDF' period='1' iterations='0'/>"
                               "<entity name='r' class='Ramp'/><entity name='R' class='Recorder'/>"
                               "<connect from='r.output' to='R.input'/></model>",
                               &until_two);
    CHECK_TEXT(values_of(o, "R.input[0]"), "0 1 2");
}
