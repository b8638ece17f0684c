/* The other shipped models, against closed forms and reference solutions to 1e-12. */
#include "tests/physics/laboratory.h"

#include <stdlib.h>

static void check_bounces(outcome o, double h, double e) {
    const series v = series_of(o, "Velocity.input", 0);
    for (int n = 0; n < 4; n++)
        CHECK_NEAR(jump_time(v, n), sqrt(2 * h / 9.8) * (1 + 2 * e * (1 - pow(e, n)) / (1 - e)),
                   ACCURACY);
}

TEST(the_ball_bounces_on_time_and_rests_after_its_zeno_point) {
    const outcome o = EXPERIMENT("bouncing_ball");
    check_bounces(o, 10, 0.8);
    CHECK_TEXT(o.warnings, "");
    CHECK_NEAR(nearest(series_of(o, "Height.input", 0), 90.0 / 7 + 1e-3).value, 0, 2e-12);
    check_bounces(EXPERIMENT("bouncing_ball", "h=3", "e=0.5"), 3, 0.5);
}

TEST(the_ball_comes_to_rest_however_it_bounces) {
    const char *settings[] = {"e=0.8", "e=0.3", "e=0", "h=0", "h=0.5"};
    for (int i = 0; i < EPI_COUNT(settings); i++) {
        const outcome o = EXPERIMENT("bouncing_ball", settings[i]);
        const series x = series_of(o, "Height.input", 0);
        for (int j = 0; j < x.count; j++) CU_ASSERT(x.at[j].value > -ACCURACY);
        CHECK_NEAR(nearest(x, 14).value, 0, 2e-12); /* the margin of a detector */
        CU_ASSERT_EQUAL(nearest(series_of(o, "Velocity.input", 0), 14).value, 0);
        CHECK_TEXT(o.warnings, "");
    }
}

TEST(pushed_balls_move_as_one) {
    const outcome o = EXPERIMENT("pushing");
    CHECK_VELOCITIES(o, 1.25, 1.25);
    CU_ASSERT(o.counters.events < 10);
    CHECK_VELOCITIES(EXPERIMENT("pushing", "m1=3", "m2=2"), 0.5, 0.5);
}

TEST(the_blocks_count_pi) {
    CU_ASSERT_EQUAL(last_of(EXPERIMENT("counting_pi", "ratio=1"), "Impacts.input", 0), 3);
    CU_ASSERT_EQUAL(last_of(EXPERIMENT("counting_pi"), "Impacts.input", 0), 31);
    CU_ASSERT_EQUAL(last_of(EXPERIMENT("counting_pi", "ratio=10000"), "Impacts.input", 0), 314);
    CU_ASSERT_EQUAL(last_of(EXPERIMENT("counting_pi", "ratio=1e6"), "Impacts.input", 0), 3141);
    for (int ratio = 2; ratio < 60; ratio++) {
        char setting[32];
        snprintf(setting, sizeof setting, "ratio=%d", ratio);
        CU_ASSERT_EQUAL(last_of(EXPERIMENT("counting_pi", setting), "Impacts.input", 0),
                        ceil(M_PI / atan(1 / sqrt(ratio)) - 1e-9) - 1);
    }
}

TEST(a_flurry_of_impacts_that_passes_is_neither_zeno_nor_chattering) {
    const outcome o = EXPERIMENT("counting_pi", "ratio=1e8");
    CHECK_TEXT(o.warnings, "");
    CU_ASSERT_EQUAL(last_of(o, "Impacts.input", 0), 31415);
}

TEST(friction_shortens_each_swing_until_the_block_sticks) {
    const outcome o = EXPERIMENT("friction");
    const double turns[] = {-0.8, 0.6, -0.4, 0.2, 0};
    for (int k = 0; k < EPI_COUNT(turns); k++) {
        const sample turn = nearest(series_of(o, "Motion.input", 0), (k + 1) * M_PI);
        CHECK_NEAR(turn.time, (k + 1) * M_PI, ACCURACY);
        CHECK_NEAR(turn.value, turns[k], ACCURACY);
    }
    CHECK_NEAR(last_of(o, "Motion.input", 0), 0, ACCURACY);
    CHECK_NEAR(last_of(o, "Motion.input", 1), 0, 1e-15);
}

TEST(static_friction_may_exceed_the_kinetic) {
    const outcome o = simulate(
        "<model name='m'><director class='Continuous' stopTime='20'/>"
        "<entity name='v' class='Integrator'/><entity name='x' class='Integrator' "
        "initialState='1'/>"
        "<entity name='spring' class='Scale' factor='-1'/><entity name='sum' class='AddSubtract'/>"
        "<entity name='ground' class='StickSlip' kinetic='0.1' static='0.5'/>"
        "<entity name='P' class='TimedPlotter'/><connect from='x' to='spring, P'/>"
        "<connect from='v' to='x.derivative, ground.v'/><connect from='sum' to='v.derivative'/>"
        "<connect from='spring' to='sum.plus, ground.applied'/>"
        "<connect from='ground.force' to='sum.plus'/>"
        "<connect from='ground.stop' to='v.initialState'/></model>",
        NULL);
    CHECK_NEAR(last_of(o, "P.input", 0), -0.4, ACCURACY);
}

TEST(the_diode_passes_half_a_sine_wave) {
    const outcome o = EXPERIMENT("diode_lc");
    const series i = series_of(o, "Circuit.input", 0);
    for (const sample *s = i.at; s < i.at + i.count; s++)
        CHECK_NEAR(s->value, s->time < M_PI ? sin(s->time) : 0, ACCURACY);
    CU_ASSERT_EQUAL(last_of(o, "Circuit.input", 0), 0);
    CHECK_NEAR(last_of(o, "Circuit.input", 1), -1, ACCURACY);
}

TEST(a_switch_levels_two_capacitors_at_once) {
    const outcome o = EXPERIMENT("two_capacitors");
    for (int c = 0; c < 2; c++) {
        CU_ASSERT_EQUAL(jump_time(series_of(o, "Voltages.input", c), 0), 1);
        CHECK_NEAR(last_of(o, "Voltages.input", c), 1, 1e-12);
    }
}

TEST(a_closed_switch_shares_a_current_between_its_capacitors) {
    const outcome o = simulate(
        "<model name='m'><director class='Continuous' solver='dopri5' stopTime='3'/>"
        "<entity name='c' class='DiscreteClock' period='9' offsets='{1.0, 2.0}' "
        "values='{true, false}'/><entity name='feed' class='Const' value='1.0'/>"
        "<entity name='s' class='IdealSwitch'/><entity name='net' class='AddSubtract'/>"
        "<entity name='back' class='Scale' factor='-1'/><entity name='a' class='Integrator'/>"
        "<entity name='b' class='Integrator'/><entity name='P' class='TimedPlotter'/>"
        "<connect from='c' to='s.control'/><connect from='feed' to='s.i1, net.plus'/>"
        "<connect from='s.current' to='net.minus, b.derivative'/>"
        "<connect from='net' to='a.derivative'/><connect from='s.charge' to='back, b.impulse'/>"
        "<connect from='back' to='a.impulse'/><connect from='a' to='s.v1, P'/>"
        "<connect from='b' to='s.v2, P'/></model>",
        NULL);
    CHECK_TEXT(o.error, "");
    CHECK_NEAR(last_of(o, "P.input", 0), 2, 1e-9);
    CHECK_NEAR(last_of(o, "P.input", 1), 1, 1e-9);
}

TEST(the_driver_switches_at_the_two_speeds) {
    const series a = series_of(EXPERIMENT("bang_bang"), "Car.input", 1);
    const double times[] = {15, 17.5, 22.5, 25};
    for (int k = 0; k < EPI_COUNT(times); k++) CHECK_NEAR(jump_time(a, k), times[k], ACCURACY);
}

TEST(the_charged_ball_meets_eight_cushions) {
    const outcome o = EXPERIMENT("pool_table");
    const series vx = series_of(o, "Velocity.input", 0), vy = series_of(o, "Velocity.input", 1);
    CHECK_NEAR(fmin(jump_time(vx, 0), jump_time(vy, 0)), 2.214297436, ACCURACY);
    int cushions = 0;
    for (int k = 0; k < 9; k++) cushions += !isnan(jump_time(vx, k)) + !isnan(jump_time(vy, k));
    CU_ASSERT_EQUAL(cushions, 8);
    CHECK_NEAR(last_of(o, "Path.inputX", 0), 5.03296929, ACCURACY);
    CHECK_NEAR(last_of(o, "Path.inputY", 0), 4.53229857, ACCURACY);
    const outcome straight = EXPERIMENT("pool_table", "B=0");
    CHECK_NEAR(last_of(straight, "Path.inputX", 0), 1, ACCURACY);
    CHECK_NEAR(last_of(straight, "Path.inputY", 0), 1, ACCURACY);
}

static void check_first_impacts(outcome o, double first, double second) {
    const series impacts = series_of(o, "Impacts.input", 0);
    CU_ASSERT_FATAL(impacts.count > 1);
    CHECK_NEAR(impacts.at[0].time, first, ACCURACY);
    CHECK_NEAR(impacts.at[1].time, second, ACCURACY);
}

TEST(the_discs_keep_their_energy_unless_the_method_is_poor) {
    const outcome equal = EXPERIMENT("two_discs"), heavy = EXPERIMENT("two_discs", "m2=10");
    check_first_impacts(equal, 1.233475043, 4.644948344);
    check_first_impacts(heavy, 1.539028563, 6.425977659);
    CHECK_NEAR(last_of(heavy, "Paths.inputX", 0), -15.29407293, ACCURACY);
    CHECK_NEAR(departure(series_of(equal, "Energy.input", 0), -17.5), 0, ACCURACY);
    const outcome poor =
        experiment_of((const char *[]){"two_discs", NULL}, (simulation){.model.solver = "euler"});
    CU_ASSERT(departure(series_of(poor, "Energy.input", 0), -17.5) > 0.1);
}

TEST(the_oven_resumes_by_history_and_restarts_by_reset) {
    const outcome o = EXPERIMENT("nested_modes");
    const series T = series_of(o, "Oven.input", 0), beeps = series_of(o, "Oven.input", 1);
    const double heating = log(4), cycle = heating + 2 + 0.5;
    for (const sample *s = T.at; s < T.at + T.count; s++) {
        CU_ASSERT_FALSE(s->time > 1 && s->time < 2);
        const double t = fmod(s->time - (s->time >= 2) + 1e-8, cycle);
        CHECK_NEAR(s->value, t < heating ? 2 - 2 * exp(-t) : 1.5 - (t - heating) / 2, ACCURACY);
    }
    CU_ASSERT_EQUAL_FATAL(beeps.count, 6);
    for (int k = 0; k < 6; k++) {
        const int cycles = k / 3;
        CHECK_NEAR(beeps.at[k].time, 3 + heating + cycles * cycle + 0.25 * (k % 3), ACCURACY);
        CU_ASSERT_EQUAL(beeps.at[k].value, k % 3 + 1);
    }
}

TEST(lorenz_reaches_the_reference_state) {
    const outcome o = EXPERIMENT("lorenz");
    const double state[] = {-9.370215231, -9.360472729, 26.707784666};
    for (int i = 0; i < 3; i++) CHECK_NEAR(last_of(o, "State.input", i), state[i], ACCURACY);
}

TEST(robertson_takes_few_steps) {
    const outcome o = EXPERIMENT("robertson");
    const double state[] = {0.715827069, 9.18553476e-6, 0.284163746};
    for (int i = 0; i < 3; i++)
        CHECK_NEAR(last_of(o, "Concentrations.input", i) / state[i], 1, ACCURACY);
    CU_ASSERT(o.counters.steps < 1000);
}

TEST(three_methods_solve_the_algebraic_loop) {
    const outcome o = EXPERIMENT("algebraic_loop");
    for (int i = 0; i < 3; i++) CHECK_NEAR(last_of(o, "Voltage.input", i), 0.682327804, 1e-8);
}
