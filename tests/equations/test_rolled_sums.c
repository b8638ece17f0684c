/* Long sums over two indices stay rolled up, and mean what they would unrolled. */
#include "tests/equations/written.h"

#include <string.h>

#define EACH " for i = 0..69\n"
#define OVER " for j = 0..69)"
/* Each x(i) goes to the mean, which is 34.5, at the rate 1. */
#define PULL "sum((x(j) - x(i))/70" OVER
#define START "initial x(i) = i" EACH

TEST(all_pairs_pull_together_under_each_solver) {
    CHECK_STEPPED(UNTIL("1", "x(i)' = " PULL EACH START), "x(3)", 34.5 - 31.5 * exp(-1), 1e-6);
    const char *model = UNTIL("1", "x(i)' = mean(2*(x(j) - x(i))" OVER EACH START);
    CHECK_NEAR(final_value(solved(model, "ExplicitRK45Solver"), "x(3)"), 34.5 - 31.5 * exp(-2),
               1e-3);
    const simulation quantized = {.model.solver = "qss2", .run = {.rtol = 1e-3, .atol = 1e-3}};
    CHECK_NEAR(final_value(simulate(model, &quantized), "x(3)"), 34.5 - 31.5 * exp(-2), 0.05);
}

TEST(a_few_states_may_have_long_sums) {
    const char *model =
        UNTIL("300", "x(i)' = v(i) for i = 0..1\n initial x(i) = 1 for i = 0..1\n"
                     "v(i)' = -sum((j + 70*i + 0.5)*x(i)" OVER "/2450 for i = 0..1");
    const outcome o = solved(model, "dopri5");
    CHECK_NEAR(final_value(o, "x(0)"), cos(300), 1e-6);
    CHECK_NEAR(final_value(o, "x(1)"), cos(300 * sqrt(3)), 1e-6);
}

TEST(a_dense_matrix_multiplies) {
    /* A is -1/70 everywhere, so only the mean decays. */
    const char *model = UNTIL("1", "A(i, j) = -1/70 for i = 0..69, j = 0..69\n x' = A*x\n" START);
    CHECK_STEPPED(model, "x(3)", 3 - 34.5 * (1 - exp(-1)), 1e-6);
}

TEST(conditions_on_the_indices_leave_terms_out) {
    const outcome o =
        solved(UNTIL("1", "x(i) = i*time" EACH
                          "a(i) = sum(j != i ? (x(j) - x(i))^2/(x(j) - x(i)) : 0" OVER EACH
                          "b(i) = sum(i + j < 70 ? (x(i + j) - x(i))^2 : 1" OVER EACH
                          "c(i) = x(i) - sum(j < i ? (c(j) + x(i) - i)*2/2 : 0" OVER EACH
                          "d = sum(x(i)*x(j) for i = 0..69, j = 0..i)"),
               NULL);
    CHECK_TEXT(o.error, "");
    CHECK_NEAR(final_value(o, "a(10)"), 2415 - 700, 1e-9);
    CHECK_NEAR(final_value(o, "b(10)"), 59 * 60 * 119 / 6.0 + 10, 1e-9);
    CHECK_NEAR(final_value(o, "c(60)"), 1, 1e-9);
    CHECK_NEAR(final_value(o, "d"), (2415.0 * 2415 + 69 * 70 * 139 / 6.0) / 2, 1e-9);
}

TEST(an_index_out_of_range_is_named) {
    const outcome o = solved(UNTIL("1", "x(i)' = sum(sin(x(i + j) - x(i))" OVER EACH), NULL);
    CU_ASSERT_PTR_NOT_NULL(strstr(o.error, "the index 70 is out of range for i = 1, j = 69"));
}

TEST(a_condition_on_a_sum_is_located) {
    const char *model =
        UNTIL("2", "a(i) = " PULL EACH "x(i)' = a(i)" EACH START "when a(0) < 10: seen := time");
    CHECK_STEPPED(model, "seen", log(3.45), 1e-7);
    /* x(0) rises at its limit until the pull has fallen to that, while the others stay. */
    model = UNTIL("3", "x(i)' = i == 0 ? min(20, " PULL ") : 0" EACH START);
    const double until = (35 - 20 * 70 / 69.0) / 20;
    CHECK_STEPPED(model, "x(0)", 35 - 20 * 70 / 69.0 * exp(-69 / 70.0 * (3 - until)), 1e-6);
}

TEST(a_switch_in_one_index_is_located) {
    const char *model = UNTIL("1", "x(i)' = sum((time > j/70 ? 1 : 0)*(i + j)" OVER EACH);
    double want = 0;
    for (int j = 0; j < 70; j++) want += (1 - j / 70.0) * (5 + j);
    CHECK_NEAR(final_value(solved(model, NULL), "x(5)"), want, 1e-5);
}

TEST(a_pulse_in_one_lane_is_not_stepped_over) {
    const char *model =
        UNTIL("100", "x(i)' = sum(exp(-(1e3*(time - 50.1 - 100*j - i))^2)" OVER " for i = 0..9");
    CHECK_NEAR(final_value(solved(model, NULL), "x(7)"), sqrt(M_PI) / 1e3, 1e-9);
}

TEST(a_sum_pushes_against_a_wall_and_a_switch) {
    /* The others go to where x(0) is held, each at the rate 1/70. */
    const double mean = 35 * exp(-1 / 70.0), want = mean - 32 * exp(-1);
    const char *const models[] = {
        UNTIL("1", "x(i)' = " PULL " - (i == 0 ? 99*sgn(x(0)) : 0)" EACH START),
        UNTIL("1", "x(i)' = " PULL EACH START "keep x(0) <= 0: x(0) := 0")};
    for (int i = 0; i < 4; i++)
        CHECK_NEAR(final_value(solved(models[i / 2], i % 2 ? "bdf" : NULL), "x(3)"), want, 1e-6);
}

TEST(a_sum_may_be_assigned_or_solved_for) {
    CHECK_NEAR(final_value(solved(UNTIL("1", START "every 9: y(i) := " PULL EACH), NULL), "y(3)"),
               31.5, 1e-12);
    const char *model =
        UNTIL("1", "x(i) = z*i" EACH "a(i) = " PULL EACH "unknown z = 1\n 0 = a(3)*z - 126");
    CHECK_NEAR(final_value(solved(model, NULL), "z"), 2, 1e-9);
}

/* Nearly every step ends at the event of one of 70 parts. */
TEST(parts_go_apart_beside_a_sum) {
    const char *model =
        AMONG("40", TEXT("x(i)' = 1 + i/70" EACH "when x(i) > 1: x(i) := 0, n(i) := n(i) + 1" EACH
                         "p(i)' = 1" EACH "q(i)' = 1" EACH "r(i)' = 1" EACH
                         "s = sum(sum((x(j) + n(j))*(i + j)" OVER
                         " for i = 0..1)") "<entity "
                                           "name='S' class='PeriodicSampler' "
                                           "samplePeriod='40'/><entity name='D' "
                                           "class='Display'/><connect from='s' to='S'/><connect "
                                           "from='S' to='D'/>");
    double want = 0;
    for (int j = 0; j < 70; j++) want += 40 * (1 + j / 70.0) * (2 * j + 1);
    CHECK_NEAR(final_value(solved(model, NULL), "D.input[0]"), want, 1e-6 * want);
}

/* All states are alike, and go to u at the rate 1. */
TEST(a_dense_state_space_is_the_same_on_and_off_the_tape) {
    const char *model =
        AMONG("2", "<entity name='S' class='LinearStateSpace' A='zeroMatrixDouble(70, 70) - 1/70' "
                   "B='zeroMatrixDouble(70, 1) + 1' C='zeroMatrixDouble(1, 70) + 1' D='[3]' "
                   "initialStates='zeroMatrixDouble(1, 70)'/><entity name='D' class='Display'/>"
                   "<connect from='u' to='S.input'/><connect from='S.output' to='D'/>" TEXT(
                       "every 1: u := time < 1.5 ? time : u"));
    CHECK_STEPPED(model, "D.input[0]", 3 + 70 * (1 - exp(-1)), 1e-6);
    simulation how = {.model.solver = "ExplicitRK45Solver"};
    const double on_tape = final_value(simulate(model, &how), "D.input[0]");
    how.run.no_tape = true;
    CHECK_NEAR(final_value(simulate(model, &how), "D.input[0]"), on_tape, 0);
}
