/* Motion along switching surfaces, against closed forms. */
#include "tests/nonsmooth/checks.h"

#include "tests/accurate/models.h"

TEST(a_relay_holds_its_state_and_records_its_equivalent_value) {
    const char *model = UNTIL("3", "u = -sgn(x) \n x' = u + 0.5*sin(time) \n initial x = 1");
    CHECK_MOTION(model, "x", 0);
    CHECK_MOTION(model, "u", -0.5 * sin(3));
    CHECK_MOTION(UNTIL("5", "x' = 0.5 - sgn(x)"), "x", 0);
}

TEST(sliding_ends_when_one_side_lets_go) {
    CHECK_MOTION(UNTIL("3", "x' = time - 2*sgn(x)"), "x", 0.5);
    CHECK_MOTION(UNTIL("3", "x' = -time - 2*sgn(x)"), "x", -0.5);
}

TEST(any_switch_will_do) {
    CHECK_MOTION(UNTIL("5", "x' = x > 0.5 ? -1 : 3"), "x", 0.5);
    CHECK_MOTION(UNTIL("5", "x' = -x/abs(x) \n initial x = 1"), "x", 0);
    CHECK_MOTION(UNTIL("5", "x' = 0.5 - floor(x) \n initial x = 3.5"), "x", 1);
    CHECK_MOTION(UNTIL("9", "x' = 1.3 - round(x)"), "x", 1.5);
    CHECK_MOTION(UNTIL("5", "x' = u \n initial u = 1 \n when x > 1: u := -1 \n when x < 1: u := 2"),
                 "x", 1);
    CHECK_MOTION(
        MODEL(2, STATE("x", "0.0", "x > 0.5 ? -1.0 : 1.0") USE("dx", "x") SINK("X", "x.state")),
        "X.input[0]", 0.5);
}

/* Each half swing loses 0.44, until the spring is weaker than the friction. */
TEST(dry_friction_sticks) {
    CHECK_MOTION(UNTIL("30", "x' = v \n v' = -x - 0.22*sgn(v) \n initial x = 1"), "x", 0.12);
    CHECK_MOTION(UNTIL("50", "x' = v \n v' = -x - sgn(v - 0.01) \n initial v = 0.01"), "x", 0.5);
    CHECK_MOTION(UNTIL("10", "a' = 1 - 3*sgn(a - b) \n b' = 1.5*sgn(a - b) \n initial a = 5"), "b",
                 5);
}

TEST(two_tanks_level_out) {
    const char *level =
        UNTIL("10", "q = sgn(a - b)*sqrt(abs(a - b)) \n a' = -q \n b' = q \n initial a = 1");
    CHECK_NEAR(final_value(solve(level, "auto"), "b"), 0.5, 1e-8);
    /* They part again when one is filled, until half of that flows on. */
    const char *filled = UNTIL("60", "d = a - b \n q = d > 0 ? sqrt(d) : -sqrt(-d) \n"
                                     "a' = (time > 5 ? 1 : 0) - q \n b' = q \n initial a = 1");
    CHECK_NEAR(final_value(solve(filled, "auto"), "d"), 0.25, 1e-7);
}

TEST(surfaces_that_hold_only_together) {
    const char *spiral = UNTIL("5", "x' = 2*sgn(y) - sgn(x) \n y' = -2*sgn(x) - sgn(y) \n"
                                    "initial x = 1 \n initial y = 0.5");
    CHECK_MOTION(spiral, "x", 0);
    CHECK_MOTION(spiral, "y", 0);
}

/* Both surfaces hold together, and each alone holds for part of every turn about their crossing. */
TEST(a_spiral_of_slides_ends_at_its_centre) {
    CHECK_MOTION(
        UNTIL("3", "p = a + 0.35*b \n q = b - 0.8*a \n initial a = 0.1 \n"
                   "a' = -0.58*sgn(p) - 0.3*sgn(q) + 0.2 \n b' = 0.15*sgn(p) - 0.83*sgn(q) - 0.1"),
        "a", 0);
}

TEST(controllers_that_reach_their_target_in_a_finite_time) {
    CHECK_MOTION(UNTIL("20", "x' = v \n v' = -2*sgn(x) - sgn(v) \n initial x = 1"), "x", 0);
    CHECK_MOTION(UNTIL("20", "s' = w + 0.3*sin(time) - 2*sqrt(abs(s))*sgn(s) \n"
                             "w' = -1.5*sgn(s) \n initial s = 1"),
                 "w", -0.3 * sin(20));
    CHECK_MOTION(UNTIL("10", "x' = v \n v' = -sgn(x + 0.4446*v*abs(v)) \n initial x = 1"), "x", 0);
    CHECK_MOTION(UNTIL("10", "x' = v \n v' = -sgn(x + v*abs(v)) \n initial x = 1"), "x", 0);
    CHECK_MOTION(UNTIL("10", "x' = v \n v' = -sgn(x - r + v*abs(v)/2) \n initial x = 1 \n"
                             "when time > 5: r := 2"),
                 "x", 2);
}

TEST(a_director_within_discrete_events_slides_too) {
    CHECK_MOTION(
        UNDER("'DE' stopTime='3'",
              "<entity name='Clock' class='DiscreteClock' period='0.5'/>"
              "<entity name='Plant' class='CompositeActor'><director class='Continuous'/>"
              "<port name='tick' direction='input'/><port name='out' direction='output'/>" TEXT(
                  "x' = time - 2*sgn(x)") "<entity name='Read' class='Sampler'/>" LINK("x",
                                                                                       "Read.input")
                  LINK("tick", "Read.trigger") LINK("Read.output", "out") "</entity>" LINK(
                      "Clock.output", "Plant.tick") SINK("X", "Plant.out")),
        "X.input[0]", 0.5);
}

TEST(a_switch_that_is_off_the_tape_ends_the_run) {
    const char *model = UNTIL(
        "5", "x' = z - 2*sgn(x) \n unknown z = 1 \n 0 = z^3 + z - sin(time) \n initial x = 1");
    CHECK_CONTAINS(solve_with(model, "auto", (epi_settings){.max_chatter = 100}).error,
                   "too short ever to reach the stop time");
}
