/* Slips that a newcomer makes, and what must come back. */
#include "tests/support/simulate.h"

#define MODEL(body) "<model name='m'><director class='Continuous' stopTime='1'/>\n" body "</model>"

TEST(a_problem_inside_a_built_in_class_is_placed_in_the_users_file) {
    const outcome o = simulate(MODEL("<entity name='b' class='Ball' velocity='true'/>"), NULL);
    CHECK_CONTAINS(o.error, "test.xml:2: b.");
    CU_ASSERT_PTR_NULL(strstr(o.error, "Ball.xml"));
}

TEST(habits_from_other_languages_get_a_hint) {
    CHECK_CONTAINS(simulate(MODEL("<property name='p' value='true and false'/>"), NULL).error,
                   "write &&");
    CHECK_CONTAINS(simulate(MODEL("<property name='p' value='9,8'/>"), NULL).error, "decimal mark");
}

TEST(check_warns_of_a_sampler_with_no_trigger) {
    const outcome o =
        simulate(MODEL("<entity name='c' class='Const'/><entity name='s' class='Sampler'/>"
                       "<connect from='c' to='s'/>"),
                 &(simulation){.model.lint = true});
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_NONE);
    CHECK_CONTAINS(o.warnings, "s.trigger: nothing feeds this input");
}
