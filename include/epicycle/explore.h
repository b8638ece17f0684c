/* Epicycle: every outcome of a model's nondeterministic choices.
 *
 * An outcome is the last value of every signal; numbers that agree to 1e-9 are the same. The
 * conventions are those of epicycle/epicycle.h. */
#ifndef EPICYCLE_EXPLORE_H
#define EPICYCLE_EXPLORE_H

#include "epicycle.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct epicycle_exploration epicycle_exploration;

/* Follows copies of the run, from where it stands, through every choice that it would leave to
 * chance. It gives up after `max_branches` alternatives, when it holds about `max_bytes`, or when
 * the run is interrupted; 0 means a default. Warnings and errors go to the run, which is otherwise
 * left as it was. NULL on failure, which includes the model's failing before any choice. */
EPICYCLE_API epicycle_exploration *epicycle_run_explore(epicycle_run *run, int64_t max_branches,
                                                        size_t max_bytes);
EPICYCLE_API void epicycle_exploration_free(epicycle_exploration *exploration);

typedef enum {
    EPICYCLE_EXPLORED_ALL,
    EPICYCLE_EXPLORED_TO_BRANCH_LIMIT, /* with this and those below, outcomes may be missing */
    EPICYCLE_EXPLORED_TO_MEMORY_LIMIT,
    EPICYCLE_EXPLORED_TO_INTERRUPT
} epicycle_coverage;

EPICYCLE_API epicycle_coverage
epicycle_exploration_coverage(const epicycle_exploration *exploration);
/* The alternatives that it tried, which are fewer than the paths where branches merge. */
EPICYCLE_API int64_t epicycle_exploration_branches(const epicycle_exploration *exploration);
/* Whether the outcomes depend on the run's seed, as they do if the model draws random numbers. */
EPICYCLE_API bool epicycle_exploration_used_seed(const epicycle_exploration *exploration);
/* The number of paths to all outcomes, in decimal, as it may be of any size. */
EPICYCLE_API const char *epicycle_exploration_paths(const epicycle_exploration *exploration);
EPICYCLE_API int epicycle_exploration_outcome_count(const epicycle_exploration *exploration);
/* Writes an outcome a line to a .jsonl or .csv file; "-" is CSV on standard output. Failures go to
 * the run that was explored, which must still exist. */
EPICYCLE_API epicycle_status epicycle_exploration_write(epicycle_exploration *exploration,
                                                        const char *path);

/* Outcomes are numbered from 0, in the order of their values. Out of range: NULL, or absent. */

EPICYCLE_API const char *epicycle_outcome_paths(const epicycle_exploration *exploration,
                                                int outcome);
/* One way to the outcome, for epicycle_run_add_choice. NULL past its last choice. */
EPICYCLE_API const char *epicycle_outcome_choice(const epicycle_exploration *exploration,
                                                 int outcome, int index);
EPICYCLE_API epicycle_value epicycle_outcome_value(const epicycle_exploration *exploration,
                                                   int outcome, int signal);
/* NULL unless the runs that lead to it fail. */
EPICYCLE_API const epicycle_problem *epicycle_outcome_error(const epicycle_exploration *exploration,
                                                            int outcome);
/* Whether a signal ends differently in some two outcomes. */
EPICYCLE_API bool epicycle_exploration_signal_varies(const epicycle_exploration *exploration,
                                                     int signal);

#ifdef __cplusplus
}
#endif

#endif
