/* The analysis behind its handle, and what the files of this folder share. Failures unwind. */
#ifndef EPI_API_ANALYSIS_H
#define EPI_API_ANALYSIS_H

#include "api/run.h"
#include "include/epicycle/analysis.h"
#include "kernel/director.h"
#include "output/figure/figure.h"

/* By rows, each of which may have a name. */
typedef struct {
    int rows, columns;
    double *numbers;
    const char **names;
} epi_result;

static inline epi_result epi_result_new(epi_ctx *cx, int rows, int columns) {
    return (epi_result){rows, columns, EPI_NEW(cx, double, (size_t)rows *(size_t)columns),
                        EPI_NEW(cx, const char *, rows)};
}
static inline double *epi_result_row(const epi_result *r, int row) {
    return r->numbers + (size_t)row * (size_t)r->columns;
}

typedef struct {
    const char *name;
    double value; /* NaN for the model's own */
    bool is_port;
} epi_analysis_input;

typedef struct {
    const char *path;
    double low, high, start;
} epi_free_parameter;

typedef EPI_VECTOR(epi_point) epi_curve;

typedef struct {
    const char *name;
    const char *file; /* NULL if the caller gave the numbers */
    const char *flaw; /* why its column cannot be used, or NULL */
    epi_curve measured, fitted;
} epi_data_series;

struct epicycle_analysis {
    epi_reporter reporter;
    epi_ctx cx;
    epi_arena arena;
    epi_files files;
    epicycle_question question;
    const epicycle_model *base;
    epi_settings settings;
    atomic_bool interrupt;

    double time; /* NaN for the start, until that is known */
    bool settles;
    int threads;
    EPI_VECTOR(epi_analysis_input) inputs;
    epi_names outputs, paths;
    EPI_VECTOR(epi_free_parameter) parameters;
    EPI_VECTOR(epi_data_series) series;

    bool has_run, has_answer;
    epicycle_model *model; /* the base, loaded again with what the question needs */
    epicycle_run *run;     /* at the operating point; results may lie in its heap */
    epi_result results[EPICYCLE_POINTS + 1];
    bool is_at_rest, has_poles;
    epi_problem warnings[16];
    int warning_count, warnings_left_out;
};

/* analysis.c: models and runs. A model is NULL if memory runs out. */

/* Whether its solver is one that can meet a tight tolerance. */
bool epi_analysis_is_adaptive(const epicycle_analysis *a);
/* Set up as the base was, apart from its probes, and not loaded. */
epicycle_model *epi_analysis_model(const epicycle_analysis *a);
epicycle_status epi_analysis_load(const epicycle_analysis *a, epicycle_model *model);
/* A run with the analysis's settings, which its interrupt reaches. It prints and writes nothing. */
epicycle_run *epi_analysis_run(const epicycle_analysis *a, const epicycle_model *model);
/* Fails with `error` if there is a status. */
void epi_analysis_require(epicycle_analysis *a, epicycle_status status,
                          const epicycle_problem *error);
/* A problem callback, whose user is an analysis. */
void epi_analysis_hear(void *analysis, const epicycle_problem *problem);
void epi_analysis_poll(const epicycle_analysis *a, epi_ctx *cx);
/* What to probe so that `name` is recorded; NULL if the base records it without a probe. */
const char *epi_analysis_probe(epicycle_analysis *a, const char *name);
/* A message that the model has nothing of that name. `file` may be NULL. */
const char *epi_analysis_unknown(epicycle_analysis *a, const char *name, const char *file);
/* The value with which a variable of equations starts in the base; NaN if there is none. */
double epi_analysis_initial(epicycle_analysis *a, const char *variable);

/* point.c: steady and linearize */
void epi_analyse_point(epicycle_analysis *a);
/* fit.c */
void epi_analyse_fit(epicycle_analysis *a);
/* data.c */
void epi_read_data(epicycle_analysis *a, const char *path);

/* linear.c */

/* Of A, in the order of EPICYCLE_POLES. Returns false if they cannot be had. */
bool epi_find_poles(epi_ctx *cx, const epi_result *a, epi_result *poles);
/* The sign of a pole's real part, where what rounding could give counts as 0. */
int epi_pole_side(const epi_result *poles, int pole);
/* C (jwI - A)^-1 B + D at each frequency: a row of real and imaginary parts for each of the first
 * `inputs` inputs and, varying fastest, the first `outputs` outputs. NaN at a pole. */
epi_result epi_frequency_response(epicycle_analysis *a, const double *frequencies, int count,
                                  int inputs, int outputs);

/* figures.c */

typedef EPI_VECTOR(epi_panel) epi_analysis_panels;
epi_analysis_panels epi_analysis_draw(epicycle_analysis *a);

/* write.c */
void epi_analysis_write(epi_stream *out, epicycle_analysis *a, epicycle_form form);

#endif
