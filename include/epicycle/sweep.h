/* Sweeps: many runs of one model over parameter values and seeds, each of which is a row of a
 * table. The table does not depend on how many threads or processes share the work. */
#ifndef EPICYCLE_SWEEP_H
#define EPICYCLE_SWEEP_H

#include "explore.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct epicycle_sweep epicycle_sweep;

/* Each run gets the model and the settings of `pattern`, and a seed that comes from the
 * pattern's; the cases share their seeds. The model must have been loaded, and must outlive the
 * sweep; the pattern need not. */
EPICYCLE_API epicycle_sweep *epicycle_sweep_new(const epicycle_run *pattern);
EPICYCLE_API void epicycle_sweep_free(epicycle_sweep *sweep);
EPICYCLE_API const epicycle_problem *epicycle_sweep_error(const epicycle_sweep *sweep);
/* All callbacks are called by the thread that runs the sweep. */
EPICYCLE_API void epicycle_sweep_on_problem(epicycle_sweep *sweep,
                                            epicycle_problem_callback *callback, void *user);

/* Setting up. The cases are every combination of what is varied, the last varying fastest. */

/* `values` is a list of expressions and of ranges, such as "1, 2, 5:5:20", or a distribution, such
 * as "normal(1, 0.1)", from which each run draws. */
EPICYCLE_API epicycle_status epicycle_sweep_vary(epicycle_sweep *sweep, const char *path,
                                                 const char *values);
/* Varies parameters together: a CSV file has a column for each, headed by its path. */
EPICYCLE_API epicycle_status epicycle_sweep_add_cases(epicycle_sweep *sweep, const char *file);

typedef enum {
    EPICYCLE_SWEEP_RUNS,    /* of each case; 1 at first */
    EPICYCLE_SWEEP_THREADS, /* at first one for each processor or, in a cluster, 1 */
    EPICYCLE_SWEEP_TIMEOUT, /* seconds of wall time for each run */
    EPICYCLE_SWEEP_RESUME   /* a switch: keep the rows that the first .csv output has */
} epicycle_sweep_setting;

EPICYCLE_API epicycle_status epicycle_sweep_set(epicycle_sweep *sweep,
                                                epicycle_sweep_setting setting, double value);
/* The table as .csv ("-" is standard output), a page as .html, or a figure as .svg, .pdf or .png.
 */
EPICYCLE_API epicycle_status epicycle_sweep_add_output(epicycle_sweep *sweep, const char *path);

/* A row for each case, as .csv or as a .tex table. */
EPICYCLE_API epicycle_status epicycle_sweep_add_summary(epicycle_sweep *sweep, const char *path);

/* Processes that share a sweep, such as the ranks of an MPI job. Each sets up and runs the same
 * sweep, and only rank 0 writes outputs and has results. */
typedef struct {
    int rank, size;
    void *user;
    /* Messages between two ranks arrive whole and in order. */
    void (*send)(void *user, int rank, const void *bytes, size_t size);
    /* Without waiting: whether a message has come, and if so from where and how large it is. */
    bool (*peek)(void *user, int *rank, size_t *size);
    /* Takes the message that `peek` has just found. */
    void (*receive)(void *user, int rank, void *bytes, size_t size);
} epicycle_cluster;

EPICYCLE_API void epicycle_sweep_set_cluster(epicycle_sweep *sweep,
                                             const epicycle_cluster *cluster);

/* Running */

/* Called many times a second; it may read the sweep, or interrupt it. */
typedef void epicycle_sweep_callback(void *user, const epicycle_sweep *sweep);
EPICYCLE_API void epicycle_sweep_on_progress(epicycle_sweep *sweep,
                                             epicycle_sweep_callback *callback, void *user);
/* Runs the sweep, once. A run that fails is a row like any other, and no failure of the sweep. */
EPICYCLE_API epicycle_status epicycle_sweep_run(epicycle_sweep *sweep);
/* Gets each case, such as "e=0.5 m=2", with the run that was explored and what was found. Those
 * last for the call. `found` is NULL if the model is invalid with these values, or fails before any
 * choice. */
typedef void epicycle_case_callback(void *user, const char *name, const epicycle_model *model,
                                    const epicycle_run *run, const epicycle_exploration *found);
/* In place of running it: explores each case, as epicycle_run_explore does. The outputs are then
 * the outcomes as .csv or .jsonl, and figures of them. `callback` may be NULL. */
EPICYCLE_API epicycle_status epicycle_sweep_explore(epicycle_sweep *sweep, int64_t max_branches,
                                                    size_t max_bytes,
                                                    epicycle_case_callback *callback, void *user);
/* Makes epicycle_sweep_run return EPICYCLE_INTERRUPTED, with the table fit to be resumed. Any
 * thread, or a signal handler, may call this. */
EPICYCLE_API void epicycle_sweep_interrupt(epicycle_sweep *sweep);

/* Results */

typedef enum {
    EPICYCLE_SWEEP_CASES,
    EPICYCLE_SWEEP_ROWS,    /* that the whole table has */
    EPICYCLE_SWEEP_DONE,    /* so far; those that follow are among these */
    EPICYCLE_SWEEP_RESUMED, /* found in the table */
    EPICYCLE_SWEEP_FAILED,  /* or timed out */
    EPICYCLE_SWEEP_WARNED
} epicycle_sweep_counter;

EPICYCLE_API int64_t epicycle_sweep_count(const epicycle_sweep *sweep,
                                          epicycle_sweep_counter counter);
/* The message of the first row that counts as failed, or as warned; NULL if there is none. */
EPICYCLE_API const char *epicycle_sweep_message(const epicycle_sweep *sweep,
                                                epicycle_sweep_counter counter);

/* The words to give `epicycle run` for the first row that failed; NULL past the last. */
EPICYCLE_API const char *epicycle_sweep_repeat(const epicycle_sweep *sweep, int index);
/* The table of the cases that the command prints. */
EPICYCLE_API epicycle_status epicycle_sweep_summarise(epicycle_sweep *sweep,
                                                      epicycle_text_callback *write, void *user);

/* Outcomes are the table's columns of results, numbered from 0: the "final", "min", "max" and
 * "mean" of each signal, and then the statistics that actors give. */
EPICYCLE_API int epicycle_sweep_signal_count(const epicycle_sweep *sweep);
/* The signal or the actor; NULL past the last. */
EPICYCLE_API const char *epicycle_sweep_outcome_subject(const epicycle_sweep *sweep, int outcome);
EPICYCLE_API const char *epicycle_sweep_outcome_measure(const epicycle_sweep *sweep, int outcome);

typedef struct {
    int64_t count; /* of the rows in which the outcome is a number */
    double mean;
    double margin; /* half the width of its 95% confidence interval; NaN below two rows */
} epicycle_estimate;

enum { EPICYCLE_ALL_CASES = -1, EPICYCLE_ESTIMATED_CASES = 64 };
/* Over all the rows, or over those of one of the first EPICYCLE_ESTIMATED_CASES cases. */
EPICYCLE_API epicycle_estimate epicycle_sweep_estimate(const epicycle_sweep *sweep, int case_index,
                                                       int outcome);
/* Of one of those cases, such as "e=0.5 m=2"; else NULL. */
EPICYCLE_API const char *epicycle_sweep_case_name(const epicycle_sweep *sweep, int case_index);

#ifdef __cplusplus
}
#endif

#endif
