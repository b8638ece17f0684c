/* What the Python package needs beside the C API. python/epicycle/_library.py mirrors this. */
#ifndef EPICYCLE_PYTHON_LOG_H
#define EPICYCLE_PYTHON_LOG_H

#include <epicycle/analysis.h>
#include <epicycle/sweep.h>

typedef struct {
    char *bytes;
    size_t size, capacity;
} log_buffer;

enum { PYTHON_COUNTERS = 4 };

/* What callbacks have heard, so that none has to wait for the interpreter. It starts zeroed. */
typedef struct {
    log_buffer samples; /* of log_sample */
    log_buffer notes;   /* JSON arrays, each with a comma after it */
    size_t limit;       /* of the two together, at which the run is interrupted; 0 for none */
    epicycle_run *run;
    int64_t counts[PYTHON_COUNTERS];
    uint64_t seed;
    bool used_seed, is_full, was_signalled;
} python_log;

typedef struct {
    double time;
    int64_t microstep;
    double value;
    int32_t signal;
    int32_t kind; /* EPICYCLE_OTHER if a double cannot hold it, and then a note has the value */
} log_sample;

/* log.c */

/* An epicycle_problem_callback, an epicycle_text_callback and an epicycle_case_callback. */
EPICYCLE_API void epicycle_python_problem(void *log, const epicycle_problem *problem);
EPICYCLE_API void epicycle_python_text(void *log, const char *text);
void python_note_case(void *log, const char *name, const epicycle_model *model,
                      const epicycle_run *run, const epicycle_exploration *found);
EPICYCLE_API void epicycle_python_listen(python_log *log, epicycle_run *run);
EPICYCLE_API void epicycle_python_release(python_log *log);

/* table.c */

/* Takes the run's counters and its seed. */
void python_count(python_log *log);
/* Fills a zeroed table of words. For each signal it has the end of its samples; then for each the
 * bits of their kinds. Four columns of all samples follow: time, microstep, value, and 16 times the
 * row of the CSV table plus the kind. A full log counts as having no samples. */
EPICYCLE_API void epicycle_python_tabulate(python_log *log, int64_t signals, int64_t *table);

/* calls.c */

typedef enum {
    PYTHON_UNTIL,
    PYTHON_STEP,
    PYTHON_SWEEP,
    PYTHON_EXPLORE,
    PYTHON_ANALYSE
} python_call;

/* Makes one of the long calls, on a run, a sweep or an analysis, with its numbers. If this
 * is the thread that Python gives signals to, SIGINT interrupts it, and still reaches Python. */
EPICYCLE_API epicycle_status epicycle_python_call(python_log *log, python_call call, void *object,
                                                  double first, double second, bool is_main);

/* A whole run in one call. `settings` are pairs of a setting and its value, up to a negative one.
 * `texts` are strings, one after another: a path, its expression, and so on up to an empty path.
 * The seed is the log's, if that is said to be used. Returns -1 if the texts need another model. */
EPICYCLE_API int epicycle_python_run(python_log *log, const epicycle_model *model,
                                     const double *settings, const char *texts, bool is_main);

#endif
