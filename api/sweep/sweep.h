/* The sweep behind its handle, and what the files of this folder share. Failures unwind. */
#ifndef EPI_API_SWEEP_SWEEP_H
#define EPI_API_SWEEP_SWEEP_H

#include "api/run.h"
#include "api/sweep/design.h"
#include "include/epicycle/sweep.h"
#include "output/grid.h"
#include "output/study/study.h"

enum { EPI_FINAL, EPI_MINIMUM, EPI_MAXIMUM, EPI_MEAN, EPI_MEASURES };

/* A column of results. */
typedef struct {
    const char *subject, *measure;
    const char *source;      /* the name of the signal, or the path of the actor */
    const char *sink, *unit; /* the title and the y label of a signal's plotter, or NULL */
} epi_run_outcome;

/* The model as elaborated for the values of one row. It serves any row that differs only in what a
 * run can set. */
typedef struct {
    epicycle_model *model;
    const char **texts;       /* by factor */
    const epi_param **params; /* by factor; NULL unless runs can set it */
    int *columns;             /* by signal: its first outcome, or -1 */
} epi_variant;

/* A running mean, and the sum of squared deviations from it. */
typedef struct {
    int64_t count;
    double mean, squares;
} epi_moments;

typedef struct {
    int64_t done, ok;
} epi_case_counts;

/* A row that has failed, or that is the first to give its warning. */
typedef struct {
    int64_t row;
    const char *status, *message;
} epi_incident;
typedef EPI_VECTOR(epi_incident) epi_incidents;

struct epicycle_sweep {
    epi_reporter reporter;
    epi_ctx cx;
    epi_arena arena;
    const epicycle_model *model;
    const char *xml; /* as it was when the sweep began */
    epi_settings settings;
    epi_design design;
    epi_pieces outputs, summaries; /* paths */
    epi_files files;
    int threads;
    double timeout;
    bool resumes, has_run;
    epicycle_cluster cluster;
    epicycle_sweep_callback *progress;
    void *progress_user;
    atomic_bool interrupt;

    /* Fixed before the first run. */
    epi_variant first; /* without a model if the first row is invalid */
    EPI_VECTOR(epi_run_outcome) outcomes;
    int signal_count;
    epi_table columns;  /* by the name of a signal: its first outcome */
    char id[16];        /* a letter for the format of the table, and a fingerprint */
    bool numbers_files; /* its runs would otherwise write the same ones */

    /* The rest belongs to the thread that runs the sweep. */
    EPI_VECTOR(epi_stream *) tables;
    const char *heading;
    bool is_open;
    bool is_unread;                 /* its only outputs are pipes that have been closed */
    EPI_VECTOR(epi_stream *) views; /* figures, pages and summaries, which are written at the end */
    int first_summary;              /* among those */
    int64_t counts[EPICYCLE_SWEEP_WARNED + 1];
    epi_incidents failures, warnings; /* the first few */
    epi_pieces repeat;                /* the options of `run` that give the first failure */
    int kept_cases;                   /* the first ones, of which these are known: */
    epi_case_counts *case_counts;
    epi_moments *moments; /* by outcome, for all rows and then for each case */
    bool has_tests;
    double *numbers; /* the cells of the latest row; NaN where they are not numbers */
    /* A uniform sample of the rows, with their numbers. */
    int sample_size;
    int64_t *sampled_rows;
    double *sample;
    const char *case_names[EPICYCLE_ESTIMATED_CASES];
};

/* Where the cells of a row are, after those of the factors. */
enum { EPI_SEED_CELL, EPI_STATUS_CELL, EPI_OUTCOME_CELLS };

/* variant.c */

/* Returns false, with the reason in cx->problem, if the model is invalid with these values. */
bool epi_variant_load(epi_ctx *cx, const epicycle_sweep *s, const char **texts, epi_variant *v);
/* Finds v->columns, once the outcomes are fixed. */
void epi_variant_map(const epicycle_sweep *s, epi_variant *v);
const char **epi_row_texts(epi_ctx *cx, const epi_design *design, int64_t row);

enum { EPI_SHELF_SIZE = 64 };
/* The variants that one thread has needed, the most recent first. */
typedef struct {
    epi_variant items[EPI_SHELF_SIZE];
    int count;
} epi_shelf;

/* A new run with a row's values and seed, and its variant; or NULL, with the reason in
 * cx->problem. */
epi_run *epi_shelf_run(epi_ctx *cx, const epicycle_sweep *s, epi_shelf *shelf, int64_t row,
                       const char **texts, const epi_variant **variant);
void epi_shelf_clear(epi_shelf *shelf);

/* outcomes.c: loads the first variant, and fixes the columns and the id */
void epi_sweep_find_outcomes(epicycle_sweep *s);
void epi_sweep_add_signals(epicycle_sweep *s, const epi_model *model);

/* survey.c: notes in s->files what the runs read and write */
void epi_sweep_survey_files(epicycle_sweep *s);

/* trial.c */

/* Does the run of a row, and adds the row's line. The run lasts as long as cx->arena. Setting
 * *abandon makes it time out. */
void epi_trial(epi_ctx *cx, const epicycle_sweep *s, epi_shelf *shelf, int64_t row,
               const atomic_bool *abandon, epi_stream *line);
void epi_row_add_value(epi_stream *line, const epi_factor *f, const char *text);
/* The cells up to the seed, each with a comma after it. */
void epi_row_begin(epi_stream *line, const epi_design *design, int64_t row, const char **texts);

/* table.c */

/* Opens the outputs, and takes in the rows that are to be kept. */
void epi_outputs_open(epicycle_sweep *s);
/* Takes the next row, with its line end. */
void epi_outputs_add(epicycle_sweep *s, const char *line);
void epi_outputs_flush(epicycle_sweep *s);
void epi_outputs_close(epicycle_sweep *s);

/* resume.c */

enum { EPI_FIRST_TABLE_LETTER = 's' };
/* That of the table that is to be resumed, if there is one; else the present one. */
int epi_table_format(epicycle_sweep *s);
/* Takes in the rows of the table, or of a draft of it that was left, and gives them to the other
 * tables. Returns false if there is not even a heading to keep. */
bool epi_table_resume(epicycle_sweep *s);

/* estimates.c */

void epi_estimates_begin(epicycle_sweep *s);
/* Counts the next row. Returns false, and does not, if it has too few or too many cells. */
bool epi_estimates_add(epicycle_sweep *s, const char *line);
epicycle_estimate epi_moments_estimate(const epi_moments *m);
static inline int epi_row_cells(const epicycle_sweep *s) { /* before the message */
    return s->design.factors.count + EPI_OUTCOME_CELLS + s->outcomes.count;
}
/* "e=0.5 m=2", of the factors that are listed or, with `drawn`, of all. */
const char *epi_row_name(epi_ctx *cx, const epi_design *design, int64_t row, bool drawn);

/* study.c */

/* The factors, with no outcomes or points yet. */
epi_study epi_study_of_design(epicycle_sweep *s);
epi_study_outcome epi_study_outcome_of(epi_ctx *cx, const epi_run_outcome *o, bool measured);
/* With the values of a row's factors, and room for `outcomes`. */
epi_study_point epi_study_point_of(epicycle_sweep *s, int64_t row, int outcomes);
/* Of the rows so far. The last outcome is the part of a case's runs that pass, in percent. */
epi_study epi_sweep_study(epicycle_sweep *s);

/* summary.c */

/* A row for each of the first `most` cases. */
epi_grid epi_summary_grid(const epicycle_sweep *s, const epi_study *study, epi_ints outcomes,
                          int most);
/* What its numbers are. */
const char *epi_summary_caption(const epicycle_sweep *s, const epi_study *study);
void epi_summary_write_text(epi_stream *out, const epicycle_sweep *s, const epi_study *study);
void epi_summary_write_file(epi_stream *out, const epicycle_sweep *s, const epi_study *study);

/* page.c */
void epi_sweep_write_page(epi_stream *out, const epicycle_sweep *s, const epi_study *study);

/* branches.c: explores each case */
void epi_sweep_explore(epicycle_sweep *s, int64_t max_branches, size_t max_bytes,
                       epicycle_case_callback *callback, void *user);

/* share.c: does the rows, as the only process or as one of a cluster */
void epi_sweep_share(epicycle_sweep *s);

#endif
