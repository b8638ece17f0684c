/* Sweeps through the public API. */
#include "tests/api/session.h"

#include <epicycle/sweep.h>

static const char SQUARE[] = "<model name='M'><director class='SDF' iterations='1'/>"
                             "<property name='x' value='1.0'/>"
                             "<entity name='C' class='Const' value='x*x'/>"
                             "<entity name='R' class='Recorder'/>"
                             "<connect from='C.output' to='R.input'/></model>";

static epicycle_sweep *sweep_of(const epicycle_model *model, const char *values) {
    epicycle_run *pattern = epicycle_run_new(model);
    epicycle_sweep *sweep = epicycle_sweep_new(pattern);
    epicycle_run_free(pattern);
    CHECK_OK(epicycle_sweep_vary(sweep, "x", values));
    return sweep;
}

TEST(estimates_have_students_interval) {
    epicycle_model *model = loaded(epicycle_model_new(NULL), SQUARE);
    epicycle_sweep *sweep = sweep_of(model, "1.0:3");
    CHECK_REFUSED(epicycle_sweep_vary(sweep, "y", "1"));
    CHECK_OK(epicycle_sweep_run(sweep));
    CHECK_REFUSED(epicycle_sweep_run(sweep));
    /* 1, 4 and 9 have a variance of 49/3, and Student's t for two degrees has a closed form. */
    const epicycle_estimate e = epicycle_sweep_estimate(sweep, EPICYCLE_ALL_CASES, 0);
    CU_ASSERT_EQUAL(e.count, 3);
    CHECK_NEAR(e.mean, 14.0 / 3, 1e-14);
    CHECK_NEAR(e.margin, 0.95 * sqrt(2 / (1 - 0.95 * 0.95)) * 7 / 3, 1e-9);
    CHECK_NEAR(epicycle_sweep_estimate(sweep, 2, 0).mean, 9, 0);
    CHECK_TEXT(epicycle_sweep_case_name(sweep, 2), "x=3.0");
    CHECK_TEXT(epicycle_sweep_outcome_subject(sweep, 3), "R.input[0]");
    CHECK_TEXT(epicycle_sweep_outcome_measure(sweep, 3), "mean");
    CU_ASSERT_PTR_NULL(epicycle_sweep_outcome_subject(sweep, 4));
    CU_ASSERT_EQUAL(epicycle_sweep_estimate(sweep, 3, 0).count, 0);
    epicycle_sweep_free(sweep);
    epicycle_model_free(model);
}

static void interrupt_when_begun(void *sweep, const epicycle_sweep *same) {
    if (epicycle_sweep_count(same, EPICYCLE_SWEEP_DONE)) epicycle_sweep_interrupt(sweep);
}

TEST(a_sweep_too_large_to_list_begins_and_can_be_interrupted) {
    epicycle_model *model = loaded(epicycle_model_new(NULL), SQUARE);
    epicycle_sweep *sweep = sweep_of(model, "1e-13:1e-13:1");
    epicycle_sweep_on_progress(sweep, interrupt_when_begun, sweep);
    CU_ASSERT_EQUAL(epicycle_sweep_run(sweep), EPICYCLE_INTERRUPTED);
    CU_ASSERT_EQUAL(epicycle_sweep_count(sweep, EPICYCLE_SWEEP_ROWS), INT64_C(10000000000000));
    CU_ASSERT(epicycle_sweep_count(sweep, EPICYCLE_SWEEP_DONE) > 0);
    CU_ASSERT_EQUAL(epicycle_sweep_count(sweep, EPICYCLE_SWEEP_FAILED), 0);
    epicycle_sweep_free(sweep);
    epicycle_model_free(model);
}
