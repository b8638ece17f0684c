/* The sweep behind its handle, and what the files of this folder share. Failures unwind. */
#ifndef EPI_API_SWEEP_SWEEP_H
#define EPI_API_SWEEP_SWEEP_H

#include "api/run.h"
#include "api/sweep/design.h"
#include "include/epicycle/sweep.h"

enum { EPI_FINAL, EPI_MINIMUM, EPI_MAXIMUM, EPI_MEAN, EPI_MEASURES };

/* A column of results. */
typedef struct {
    const char *subject, *measure;
    const char *source; /* the name of the signal, or the path of the actor */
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

struct epicycle_sweep {
    epi_reporter reporter;
    epi_ctx cx;
    epi_arena arena;
    const epicycle_model *model;
    const char *xml; /* as it was when the sweep began */
    epi_settings settings;
    epi_design design;
    epi_pieces outputs; /* paths */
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
    bool is_unread;          /* its only outputs are pipes that have been closed */
    struct epi_plots *plots; /* NULL unless an output wants them */
    int64_t counts[EPICYCLE_SWEEP_WARNED + 1];
    const char *messages[EPICYCLE_SWEEP_WARNED + 1];
    const char *case_names[EPICYCLE_ESTIMATED_CASES];
    epi_moments *moments; /* by outcome, for all rows and then for each estimated case */
    double *numbers;      /* the cells of the latest row; NaN where they are not numbers */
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

/* survey.c: notes in s->files what the runs read and write */
void epi_sweep_survey_files(epicycle_sweep *s);

/* trial.c */

/* Does the run of a row, and adds the row's line. The run lasts as long as cx->arena. Setting
 * *abandon makes it time out. */
void epi_trial(epi_ctx *cx, const epicycle_sweep *s, epi_shelf *shelf, int64_t row,
               const atomic_bool *abandon, epi_stream *line);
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
void epi_moments_add(epi_moments *m, double x);
epicycle_estimate epi_moments_estimate(const epi_moments *m);

/* plots.c */

void epi_plots_add_output(epicycle_sweep *s, epi_stream *out, bool is_page);
/* Takes s->numbers as those of a row. */
void epi_plots_add(epicycle_sweep *s, int64_t row);
void epi_plots_write(epicycle_sweep *s, epi_ending ending);

/* share.c: does the rows, as the only process or as one of a cluster */
void epi_sweep_share(epicycle_sweep *s);

#endif
