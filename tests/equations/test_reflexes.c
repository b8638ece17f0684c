/* Clauses that run while their equations sleep do what they would do awake. */
#include "tests/equations/written.h"

#define EACH " for i = 0..99\n"
#define SAMPLED(stop, text)                                                                        \
    AMONG(stop,                                                                                    \
          TEXT(text                                                                                \
               "k(i) = 1 + i/100" EACH                                                             \
               "total = sum(y)") "<entity name='Read' class='PeriodicSampler' samplePeriod='" stop \
                                 "'/>"                                                             \
                                 "<entity name='Y' class='Display'/>"                              \
                                 "<connect from='total' to='Read'/><connect from='Read' to='Y'/>")
#define BALLS(clause)                                                                              \
    SAMPLED("6", "y(i)' = v(i)" EACH "v(i)' = -9.8" EACH "initial y(i) = k(i)" EACH clause EACH)

static double height(double k) {
    double t = 6 + sqrt(2 * k / 9.8), v = sqrt(2 * 9.8 * k);
    for (; t > 2 * v / 9.8; v *= 0.95) t -= 2 * v / 9.8;
    return v * t - 4.9 * t * t;
}

/* Up and down between 0 and 1, at the speed k. */
static double triangle(double k) { return 1 - fabs(1 - fmod(7.3 * k, 2)); }

static void check_sum(const char *model, double (*one)(double k)) {
    double want = 0;
    for (int i = 0; i < 100; i++) want += one(1 + i / 100.0);
    const double got = final_value(simulate(model, &(simulation){0}), "Y.input[0]");
    CHECK_NEAR(got, want, 1e-5);
    CHECK_NEAR(final_value(simulate(model, &(simulation){.clone_every = 53}), "Y.input[0]"), got,
               0);
}

TEST(a_hundred_balls_in_one_statement) {
    check_sum(BALLS("when y(i) < 0: v(i) := -0.95*v(i)"), height);
    check_sum(BALLS("keep y(i) >= 0: v(i) := -0.95*v(i)"), height);
    check_sum(BALLS("when y(i) <= 0 && v(i) < 0: v(i) := -v(i); v(i) := 0.95*v(i)"), height);
}

TEST(a_reflex_changes_what_is_held) {
    check_sum(SAMPLED("7.3", "y(i)' = s(i)*k(i)" EACH "initial s(i) = 1" EACH
                             "when y(i) > 1: s(i) := -1" EACH "when y(i) < 0: s(i) := 1" EACH),
              triangle);
}

/* Each clause makes the next one due by a jump, so the last sees the time of the first. */
TEST(a_reflex_sets_off_another) {
    CHECK_END(
        AMONG(
            "2",
            TEXT(
                "y(i)' = 1/(i + 1)" EACH "initial seen = 0\n"
                "when y(i) >= 1: y(i + 1) := y(i + 1) + 1 for i = 0..98\n"
                "when y(99) >= 1: seen := seen + time") "<entity name='Read' "
                                                        "class='PeriodicSampler' samplePeriod='2'/>"
                                                        "<entity name='Y' class='Display'/>"
                                                        "<connect from='seen' to='Read'/><connect "
                                                        "from='Read' to='Y'/>"),
        "Y.input[0]", 1, 1e-8);
}

/* The level 1 + t/2 is met at t = 2, and from 0 again at t = 6. */
TEST(a_reflex_reads_its_inputs) {
    CHECK_END(
        AMONG(
            "7",
            TEXT(
                "x' = 1\n when x > level: x := 0, seen := seen + level") "<entity name='e' "
                                                                         "class='Expression' "
                                                                         "expression='1 + time/2'/>"
                                                                         "<entity name='Read' "
                                                                         "class='PeriodicSampler' "
                                                                         "samplePeriod='7'/>"
                                                                         "<entity name='Y' "
                                                                         "class='Display'/"
                                                                         "><connect from='e' "
                                                                         "to='level'/>"
                                                                         "<connect from='seen' "
                                                                         "to='Read'/><connect "
                                                                         "from='Read' to='Y'/>"),
        "Y.input[0]", 2 + 4, 1e-8);
}

/* Each counts its ticks after the one at the start, and integrates the count. */
static double staircase(double k) {
    const double ticks = floor(7.305 / k);
    return k * ticks * (ticks - 1) / 2 + ticks * (7.305 - k * ticks);
}

TEST(a_hundred_clocks_in_one_statement) {
    check_sum(SAMPLED("7.305", "y(i)' = n(i) - 1" EACH "every k(i): n(i) := n(i) + 1" EACH),
              staircase);
}
