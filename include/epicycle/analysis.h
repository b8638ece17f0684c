/* Epicycle: where a model settles, how it behaves near a point, and which parameters match data.
 * The conventions are those of epicycle/epicycle.h. */
#ifndef EPICYCLE_ANALYSIS_H
#define EPICYCLE_ANALYSIS_H

#include "epicycle.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct epicycle_analysis epicycle_analysis;

typedef enum { EPICYCLE_STEADY, EPICYCLE_LINEARIZE, EPICYCLE_FIT } epicycle_question;

/* Make it, set it up, run it once, and read it. Its runs get the model, the seed and the tolerances
 * of `pattern`. The model must have been loaded, and must outlive the analysis; the pattern need
 * not. */
EPICYCLE_API epicycle_analysis *epicycle_analysis_new(const epicycle_run *pattern,
                                                      epicycle_question question);
EPICYCLE_API void epicycle_analysis_free(epicycle_analysis *analysis);
EPICYCLE_API const epicycle_problem *epicycle_analysis_error(const epicycle_analysis *analysis);
/* It is called by the thread that runs the analysis. */
EPICYCLE_API void epicycle_analysis_on_problem(epicycle_analysis *analysis,
                                               epicycle_problem_callback *callback, void *user);

/* Setting up */

typedef enum {
    EPICYCLE_ANALYSIS_TIME,   /* steady and linearize: first run the model until then */
    EPICYCLE_ANALYSIS_SETTLE, /* linearize, a switch: go on from there to the steady state */
    EPICYCLE_ANALYSIS_THREADS /* fit: at first one for each processor */
} epicycle_analysis_setting;

EPICYCLE_API epicycle_status epicycle_analysis_set(epicycle_analysis *analysis,
                                                   epicycle_analysis_setting setting, double value);
/* For steady and linearize. An input is a parameter or an input port of the top level, and is held
 * at `value` or, if that is NaN, at its own. An output is a variable, a port, a recorded signal or
 * an Integrator. An array counts as its elements. */
EPICYCLE_API epicycle_status epicycle_analysis_add_input(epicycle_analysis *analysis,
                                                         const char *name, double value);
EPICYCLE_API epicycle_status epicycle_analysis_add_output(epicycle_analysis *analysis,
                                                          const char *name);
/* For fit: a parameter, or a variable's initial value. The bounds may be infinite. */
EPICYCLE_API epicycle_status epicycle_analysis_add_parameter(epicycle_analysis *analysis,
                                                             const char *path, double low,
                                                             double high);
/* Measurements of a signal, a variable or a port, in any order. A value of NaN is a gap. */
EPICYCLE_API epicycle_status epicycle_analysis_add_data(epicycle_analysis *analysis,
                                                        const char *name, const double *times,
                                                        const double *values, int count);
/* The same from a CSV file with a `time` column. Columns that name nothing get a warning. */
EPICYCLE_API epicycle_status epicycle_analysis_read_data(epicycle_analysis *analysis,
                                                         const char *path);
/* The result as .json ("-" is standard output), a page as .html, or a figure as .svg, .pdf or .png.
 * It is guarded as an epicycle_file is. */
EPICYCLE_API epicycle_status epicycle_analysis_add_file(epicycle_analysis *analysis,
                                                        const char *path);

/* Running */

/* EPICYCLE_RUN_FAILED if there is no answer; EPICYCLE_UNSUPPORTED if a part of the model, which the
 * error names, stands in the way. */
EPICYCLE_API epicycle_status epicycle_analysis_run(epicycle_analysis *analysis);
/* Makes that return EPICYCLE_INTERRUPTED. Any thread, or a signal handler, may call this. */
EPICYCLE_API void epicycle_analysis_interrupt(epicycle_analysis *analysis);

/* Results, which are empty unless it has run and succeeded */

/* Each is a matrix. The first five have names. */
typedef enum {
    EPICYCLE_STATES, /* one column: the values at the steady state, or at the operating point */
    EPICYCLE_INPUTS,
    EPICYCLE_OUTPUTS,
    EPICYCLE_PARAMETERS, /* two columns: the estimate and its standard error */
    EPICYCLE_SERIES,     /* of data: the number of its points, and its sum of squared residuals */
    EPICYCLE_MATRIX_A,
    EPICYCLE_MATRIX_B,
    EPICYCLE_MATRIX_C,
    EPICYCLE_MATRIX_D,
    EPICYCLE_POLES,      /* real and imaginary parts, the rightmost first */
    EPICYCLE_COVARIANCE, /* of the estimates */
    EPICYCLE_POINTS      /* of data, by time: the index of the series, time, measured and fitted */
} epicycle_result;

/* By rows. `rows` and `columns` may be NULL. */
EPICYCLE_API const double *epicycle_analysis_numbers(const epicycle_analysis *analysis,
                                                     epicycle_result result, int *rows,
                                                     int *columns);
/* NULL past the last. */
EPICYCLE_API const char *epicycle_analysis_name(const epicycle_analysis *analysis,
                                                epicycle_result result, int row);

typedef enum { EPICYCLE_AS_SUMMARY, EPICYCLE_AS_JSON, EPICYCLE_AS_PAGE } epicycle_form;
/* What the command prints, or writes to a .json or an .html file. */
EPICYCLE_API epicycle_status epicycle_analysis_describe(epicycle_analysis *analysis,
                                                        epicycle_form form,
                                                        epicycle_text_callback *write, void *user);

#ifdef __cplusplus
}
#endif

#endif
