/* Exploring choices through the API, against closed forms and a search of every order. */
#include "tests/api/session.h"

#include <epicycle/explore.h>

#include <stdlib.h>

typedef struct {
    epicycle_model *model;
    epicycle_run *run;
    epicycle_exploration *found;
    int outcomes;
} study;

static study study_of(epicycle_model *model, int64_t max_branches, size_t max_bytes) {
    study s = {model, epicycle_run_new(model)};
    s.found = epicycle_run_explore(s.run, max_branches, max_bytes);
    CHECK_TEXT(error_of(s.run), "");
    CU_ASSERT_PTR_NOT_NULL_FATAL(s.found);
    s.outcomes = epicycle_exploration_outcome_count(s.found);
    return s;
}

static void end(study s) {
    epicycle_exploration_free(s.found);
    epicycle_run_free(s.run);
    epicycle_model_free(s.model);
}

static epicycle_model *collision(const char *masses, const char *velocities, const char *e) {
    epicycle_model *model = epicycle_model_new(NULL);
    epicycle_model_set_parameter(model, "masses", masses);
    epicycle_model_set_parameter(model, "velocities", velocities);
    epicycle_model_set_parameter(model, "e", e);
    CHECK_OK(epicycle_model_load_file(model, SOURCE_DIR "/models/simultaneous_collision.xml"));
    return model;
}

static double value(study s, int outcome, int signal) {
    return epicycle_value_real(epicycle_outcome_value(s.found, outcome, signal));
}

static int outcome_with(study s, const double *v, int n) {
    for (int outcome = 0; outcome < s.outcomes; outcome++) {
        int same = 0;
        while (same < n && fabs(value(s, outcome, same) - v[same]) < 1e-9) same++;
        if (same == n) return outcome;
    }
    return -1;
}

TEST(three_unequal_balls_have_two_outcomes) {
    const study s = study_of(collision("{0.2, 1, 5}", "{1, 0, -1}", "1"), 0, 0);
    CU_ASSERT_EQUAL(s.outcomes, 2);
    CU_ASSERT_EQUAL(outcome_with(s, (double[]){-31.0 / 9, -7.0 / 9, -2.0 / 3}, 3), 0);
    CU_ASSERT_EQUAL(outcome_with(s, (double[]){-73.0 / 27, -40.0 / 27, -5.0 / 9}, 3), 1);
    CHECK_TEXT(epicycle_outcome_choice(s.found, 1, 0), "1-2");
    CU_ASSERT_PTR_NULL(epicycle_outcome_choice(s.found, 1, 1));
    CU_ASSERT_PTR_NULL(epicycle_outcome_paths(s.found, 2));
    CU_ASSERT_FALSE(epicycle_exploration_used_seed(s.found));
    end(s);
}

TEST(bernoullis_discs_have_two_outcomes_that_mirror_each_other) {
    epicycle_model *model = epicycle_model_new(NULL);
    epicycle_model_set_parameter(model, "policy", "any");
    CHECK_OK(epicycle_model_load_file(model, SOURCE_DIR "/models/bernoulli.xml"));
    const study s = study_of(model, 0, 0);
    const double y = sqrt(3) / 8;
    CU_ASSERT_EQUAL(s.outcomes, 2);
    CU_ASSERT(outcome_with(s, (double[]){-0.125, 0.375, 0.75, y, y, -2 * y}, 6) >= 0);
    CU_ASSERT(outcome_with(s, (double[]){-0.125, 0.75, 0.375, -y, 2 * y, -y}, 6) >= 0);
    end(s);
}

TEST(four_balls_have_eight_outcomes_and_each_replays) {
    const study s = study_of(collision("{1, 2, 3, 4}", "{2, 1, 0, -1}", "1"), 0, 0);
    CU_ASSERT_EQUAL(s.outcomes, 8);
    CHECK_TEXT(epicycle_exploration_paths(s.found), "16");
    CU_ASSERT(outcome_with(s, (double[]){-2, -1, 0, 1}, 4) >= 0);
    for (int outcome = 0; outcome < s.outcomes; outcome++) {
        epicycle_run *run = epicycle_run_new(s.model);
        const char *choice;
        for (int i = 0; (choice = epicycle_outcome_choice(s.found, outcome, i)); i++)
            CHECK_OK(epicycle_run_add_choice(run, choice));
        CHECK_OK(epicycle_run_to_end(run));
        for (int i = 0; i < 4; i++)
            CU_ASSERT_EQUAL(epicycle_value_real(epicycle_run_read(run, i, NULL)),
                            value(s, outcome, i));
        CU_ASSERT_FALSE(epicycle_run_used_seed(run, &(uint64_t){0}));
        epicycle_run_free(run);
    }
    end(s);
}

enum { BODIES = 5 };

/* Walks every order of impacts, and counts the paths that end in each outcome. */
static void walk(study s, const double *m, const double *v, double e, long *paths) {
    bool is_over = true;
    for (int i = 0; i + 1 < BODIES; i++) {
        if (v[i] <= v[i + 1] + 1e-9) continue;
        double w[BODIES];
        memcpy(w, v, sizeof w);
        const double momentum = m[i] * v[i] + m[i + 1] * v[i + 1], mass = m[i] + m[i + 1];
        w[i] = (e * m[i + 1] * (v[i + 1] - v[i]) + momentum) / mass;
        w[i + 1] = (e * m[i] * (v[i] - v[i + 1]) + momentum) / mass;
        walk(s, m, w, e, paths);
        is_over = false;
    }
    if (is_over) paths[1 + outcome_with(s, v, BODIES)]++;
}

TEST(five_balls_agree_with_a_walk_of_every_order) {
    const study s = study_of(collision("{1, 2, 3, 4, 5}", "{2, 1, 0, -1, -2}", "0.95"), 0, 0);
    long *paths = calloc((size_t)s.outcomes + 1, sizeof *paths);
    walk(s, (double[]){1, 2, 3, 4, 5}, (double[]){2, 1, 0, -1, -2}, 0.95, paths);
    CU_ASSERT_EQUAL(paths[0], 0);
    for (int i = 0; i < s.outcomes; i++)
        CU_ASSERT_EQUAL(strtol(epicycle_outcome_paths(s.found, i), NULL, 10), paths[i + 1]);
    free(paths);
    end(s);
}

/* Equal balls swap velocities, so the paths are the reduced words of the longest permutation. */
TEST(branches_that_reach_one_state_are_merged) {
    const study s = study_of(collision("repeat(5, 1)", "{2, 1, 0, -1, -2}", "1"), 0, 0);
    CU_ASSERT_EQUAL(s.outcomes, 1);
    CHECK_TEXT(epicycle_outcome_paths(s.found, 0), "768");
    CU_ASSERT(epicycle_exploration_branches(s.found) < 768);
    end(s);
}

TEST(plastic_impacts_have_one_outcome) {
    const study s = study_of(collision("{1, 2, 3, 4}", "{2, 1, 0, 0}", "0"), 0, 0);
    CU_ASSERT_EQUAL(epicycle_exploration_coverage(s.found), EPICYCLE_EXPLORED_ALL);
    CU_ASSERT_EQUAL(s.outcomes, 1);
    CU_ASSERT_EQUAL(outcome_with(s, (double[]){0.4, 0.4, 0.4, 0.4}, 4), 0);
    end(s);
}

#define COIN(name)                                                                                 \
    "<entity name='" name                                                                          \
    "' class='FSMActor' n='0'><port name='y' direction='output' type='int'/>"                      \
    "<state name='s'/><transition from='s' to='s' nondeterministic='true' output='y = n'/>"        \
    "<transition from='s' to='s' nondeterministic='true' output='y = n + 1' set='n = n + 1'/>"     \
    "</entity><connect from='" name ".y' to='R'/>"
#define TOSSES(count, coins)                                                                       \
    loaded(epicycle_model_new(NULL), "<model name='m'><director class='SR' iterations='" count     \
                                     "'/><entity name='R' class='Recorder'/>" coins "</model>")

TEST(counts_of_paths_outgrow_64_bits) {
    const study s = study_of(TOSSES("80", COIN("a")), 0, 0);
    CU_ASSERT_EQUAL(s.outcomes, 81);
    CHECK_TEXT(epicycle_outcome_paths(s.found, 40), "107507208733336176461620");
    CHECK_TEXT(epicycle_exploration_paths(s.found), "1208925819614629174706176");
    end(s);
}

TEST(one_iteration_may_make_several_choices) {
    const study s = study_of(TOSSES("2", COIN("a") COIN("b")), 0, 0);
    CU_ASSERT_EQUAL(s.outcomes, 9);
    CHECK_TEXT(epicycle_outcome_paths(s.found, outcome_with(s, (double[]){1, 1}, 2)), "4");
    end(s);
}

TEST(limits_end_an_endless_search) {
    const study branches = study_of(TOSSES("0", COIN("a")), 100, 0);
    CU_ASSERT_EQUAL(epicycle_exploration_coverage(branches.found),
                    EPICYCLE_EXPLORED_TO_BRANCH_LIMIT);
    CU_ASSERT_EQUAL(epicycle_exploration_branches(branches.found), 100);
    end(branches);
    const study memory = study_of(TOSSES("0", COIN("a")), 0, 1 << 20);
    CU_ASSERT_EQUAL(epicycle_exploration_coverage(memory.found), EPICYCLE_EXPLORED_TO_MEMORY_LIMIT);
    end(memory);
}

TEST(a_branch_that_fails_is_an_outcome) {
    const study s = study_of(TOSSES("2", COIN("a") "<entity name='t' class='Assert' "
                                                   "expression='y != 2'/><connect from='a.y' "
                                                   "to='t.y'/>"),
                             0, 0);
    int failures = 0;
    for (int i = 0; i < s.outcomes; i++) failures += epicycle_outcome_error(s.found, i) != NULL;
    CU_ASSERT_EQUAL(failures, 1);
    CHECK_TEXT(epicycle_exploration_paths(s.found), "4");
    end(s);
}

TEST(a_search_starts_from_where_the_run_stands_and_leaves_it_there) {
    study s = {TOSSES("5", COIN("a"))};
    s.run = epicycle_run_new(s.model);
    CHECK_OK(epicycle_run_step(s.run, 2));
    s.found = epicycle_run_explore(s.run, 0, 0);
    CU_ASSERT_PTR_NOT_NULL_FATAL(s.found);
    CHECK_TEXT(epicycle_exploration_paths(s.found), "8");
    CU_ASSERT_EQUAL(epicycle_run_count(s.run, EPICYCLE_COUNT_ITERATIONS), 2);
    CHECK_OK(epicycle_run_to_end(s.run));
    end(s);
}
