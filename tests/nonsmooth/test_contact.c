/* Going on from Zeno points, and lasting contact, against closed forms and conservation laws. */
#include "tests/nonsmooth/checks.h"

#include "tests/accurate/models.h"

#include <stdio.h>

#define FALLING "x' = v \n v' = -9.8 \n initial x = 10 \n"

TEST(a_ball_comes_to_rest_however_it_is_written) {
    FOR_EACH_OF(model, UNTIL("30", FALLING "keep x >= 0: v := -0.7*v"),
                UNTIL("30", FALLING "when x < 0: v := -0.7*v"),
                UNTIL("30", FALLING "when x < 0: v := -0.002*v"),
                UNTIL("30", FALLING "when x < 0: v := -0.7*v, x := 0"),
                UNTIL("30", FALLING "when x <= 0 && v < 0: v := 0"),
                UNTIL("40", FALLING "when x < 0: v := -0.5*v \n when time > 20: v := 5")) {
        CHECK_MOTION(model, "x", 0);
        CHECK_MOTION(model, "v", 0);
    }
    CHECK_MOTION(MODEL(30, BALL("", "0.8") SINK("X", "x.state")), "X.input[0]", 0);
    CHECK_MOTION(UNTIL("5", "x' = v \n v' = -9.8 \n keep x >= 0: v := -0.5*v"), "x", 0);
}

TEST(late_in_a_run_long_steps_hide_no_small_bounce) {
    FOR_EACH_OF(
        model,
        UNTIL("10100",
              "x' = v \n v' = time > 1e4 ? -9.8 : 0 \n initial x = 10 \n when x < 0: v := -0.1*v"),
        UNTIL("2e6",
              "x' = v \n v' = time > 1e6 ? -9.8 : 0 \n initial x = 10 \n when x < 0: v := -0.1*v"))
    CHECK_MOTION(model, "x", 0);
}

TEST(a_dead_ball_that_cannot_clear_the_floor_again_rests_on_it) {
    FOR_EACH_OF(
        model, UNTIL("9", FALLING "when x < 0: v := -1e-6*v"),
        UNTIL("9", FALLING "when x < 0: v := -3e-4*v"),
        UNTIL("10100",
              "x' = v \n v' = time > 1e4 ? -9.8 : 0 \n initial x = 10 \n when x < 0: v := -0.01*v"))
    CHECK_MOTION(model, "x", 0);
}

TEST(a_single_reset_is_no_constraint) {
    const double fall = 3 - sqrt(20 / 9.8);
    CHECK_MOTION(UNTIL("3", FALLING "when x < 0: v := 0"), "x", -4.9 * fall * fall);
}

TEST(a_law_that_needs_some_speed_holds_nothing_up) {
    /* It sinks by 0.005 in each tenth of a second. */
    CHECK_MOTION(UNTIL("3", "x' = v \n v' = -1 \n initial x = 0.5 \n"
                            "when x < 0 && v < -0.1: v := 0"),
                 "x", -0.005 * 20);
}

TEST(a_floor_can_be_taken_away) {
    CHECK_MOTION(UNTIL("21", FALLING "when x < 0 && time < 20: v := -0.5*v"), "x", -4.9);
}

TEST(contact_ends_when_its_force_would_pull) {
    CHECK_MOTION(UNTIL("4", "x' = v \n v' = time - 3 \n keep x >= 0: v := -0.5*v"), "x", 1.0 / 6);
    CHECK_MOTION(UNTIL("10", "h' = cos(time) \n keep h <= 0.5: h := 0.5"), "h", sin(10) - 0.5);
}

TEST(a_constraint_may_move_or_be_curved) {
    CHECK_MOTION(UNTIL("30", FALLING "keep x >= 0.1*sin(time): v := 0.15*cos(time) - 0.5*v"), "x",
                 0.1 * sin(30));
    CHECK_MOTION(UNTIL("20",
                       "x' = u \n y' = w \n u' = 0 \n w' = 0 \n initial x = 1 \n initial w = 1 \n"
                       "out = (u*x + w*y)/(x^2 + y^2) \n"
                       "keep x^2 + y^2 <= 1: u := u - out*x, w := w - out*y"),
                 "y", sin(20));
}

TEST(two_constraints_hold_a_body_in_a_wedge) {
    CHECK_MOTION(
        UNTIL("20", "x' = u \n y' = w \n u' = 0 \n w' = -10 \n initial x = 0.3 \n initial y = 2 \n"
                    "keep y + x >= 0: u := u - 0.75*(u + w), w := w - 0.75*(u + w) \n"
                    "keep y - x >= 0: u := u + 0.75*(w - u), w := w - 0.75*(w - u)"),
        "y", 0);
}

TEST(one_body_pushes_another) {
    CHECK_MOTION(UNTIL("9", "a' = u \n b' = w \n u' = time < 3 ? 1 : 0 \n w' = 0 \n initial b = 2 "
                            "\n keep b - a >= 2: u := w, w := u"),
                 "w", 1.5);
    CHECK_MOTION(UNTIL("10", "a' = u \n b' = w \n u' = 1 \n w' = 0 \n initial b = 1 \n"
                             "when a > b: u := u - 0.75*(u - w), w := w + 0.75*(u - w)"),
                 "w", 5);
}

/* The force must overcome the friction too, which it does from t = 4. */
TEST(friction_holds_a_body_that_its_contact_has_let_go) {
    CHECK_MOTION(UNTIL("5", "x' = v \n v' = time - 3 - sgn(v) \n initial x = 0.1 \n when x <= 0 && "
                            "v < 0: v := -0.2*v"),
                 "x", 1.0 / 6);
}

static double draw(uint64_t *seed, double low, double high) {
    *seed = *seed * UINT64_C(6364136223846793005) + 1442695040888963407;
    return low + (high - low) * (double)(*seed >> 11) / 0x1p53;
}

/* Four bodies on a line, with forces that add up to nothing and so leave the momentum alone. */
static const char row[] = UNTIL(
    "12", "m = {%g, %g, %g, %g} \n f = {%g, %g, %g, 0} \n e = %g \n"
          "force(i) = f(i) - (f(0) + f(1) + f(2))/4 for i = 0..3 \n"
          "initial x = {0, 1, 2.5, 3} \n initial v = {%g, %g, %g, %g} \n"
          "x' = v \n v(i)' = force(i)/m(i) for i = 0..3 \n"
          "keep x(i+1) >= x(i): v(i) := v(i) - (1 + e)*m(i+1)/(m(i) + m(i+1))*(v(i) - v(i+1)), "
          "v(i+1) := v(i+1) + (1 + e)*m(i)/(m(i) + m(i+1))*(v(i) - v(i+1)) for i = 0..2 \n"
          "gap(i) = x(i+1) - x(i) for i = 0..2 \n"
          "momentum = sum(m(i)*v(i) for i = 0..3) \n"
          "energy = sum(m(i)*v(i)^2/2 - force(i)*x(i) for i = 0..3) \n"
          /* Contacts that only push can only take momentum from the bodies on their left. */
          "given(i) = sum((j <= i ? force(j)*time - m(j)*v(j) : 0) for j = 0..3) for i = 0..2");

static void check_never_rises(outcome o, const char *signal, double sign) {
    const sample *s;
    const int count = samples_of(o, signal, &s);
    double least = INFINITY, rise = 0;
    for (int i = 0; i < count; i++) {
        least = fmin(least, sign * s[i].value);
        rise = fmax(rise, sign * s[i].value - least);
    }
    CU_ASSERT(count > 0);
    CHECK_NEAR(rise, 0, 1e-5);
}

TEST(random_bodies_never_overlap_or_pull_or_gain_momentum_or_energy) {
    for (uint64_t run = 0; run < 16; run++) {
        uint64_t seed = run * 7919;
        double p[12];
        for (int i = 0; i < 12; i++)
            p[i] = i < 4 ? draw(&seed, 0.3, 3) : i == 7 ? draw(&seed, 0, 0.8) : draw(&seed, -1, 1);
        char model[sizeof row + 300];
        snprintf(model, sizeof model, row, p[0], p[1], p[2], p[3], p[4] + 2, p[5], p[6], p[7], p[8],
                 p[9], p[10], p[11]);
        const outcome o = simulate(model, &(simulation){.model.solver = run % 4 ? "auto" : "bdf"});
        CHECK_TEXT(o.error, "");
        double least = INFINITY;
        FOR_EACH_OF(signal, "gap(0)", "gap(1)", "gap(2)") {
            const sample *gap;
            for (int i = samples_of(o, signal, &gap); i-- > 0;) least = fmin(least, gap[i].value);
        }
        CHECK_NEAR(least, 0, 1e-6);
        check_never_rises(o, "energy", 1);
        check_never_rises(o, "momentum", 1);
        check_never_rises(o, "momentum", -1);
        /* bdf cuts the last bounces short, once they are as low as its tolerance. */
        if (run % 4 == 0) continue;
        FOR_EACH_OF(signal, "given(0)", "given(1)", "given(2)")
        check_never_rises(o, signal, -1);
    }
}
