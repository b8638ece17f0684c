/* A study: outcomes over the cases of a sweep or an exploration. Different cases are never pooled.
 * Failures are EPI_FAULT_USAGE. */
#ifndef EPI_OUTPUT_STUDY_H
#define EPI_OUTPUT_STUDY_H

#include "output/figure/order.h"

typedef struct {
    const char *name;
    bool is_drawn; /* by each run, so that it tells no cases apart */
} epi_study_factor;

typedef struct {
    const char *name;   /* "v5.final" */
    const char *legend; /* "v5", among its family */
    const char *label;  /* of an axis that has only this */
    const char *family; /* the label of an axis that it shares with its kin */
    int rank;           /* from -1, by interest; its legend alone names one of rank 0 */
} epi_study_outcome;

typedef struct {
    const char **texts; /* by factor */
    double *places;     /* the same as numbers; NaN for one that is none */
    double *values;     /* by outcome; NaN where there is none */
    double *low, *high; /* the ends of their intervals, or NaN; NULL if there are none */
} epi_study_point;
typedef EPI_VECTOR(epi_study_point) epi_study_points;

typedef struct {
    epi_ctx *cx;
    const epi_figure_order *order;
    EPI_VECTOR(epi_study_factor) factors;
    EPI_VECTOR(epi_study_outcome) outcomes;
    epi_study_points cases;
    epi_study_points runs; /* a sample of them */
    bool branches;         /* a case has a point for each of its outcomes, and none are joined */
} epi_study;

/* outcomes.c */

/* -1 if there is none. */
int epi_study_factor_named(const epi_study *study, const char *name);
int epi_study_outcome_named(const epi_study *study, const char *name);
/* Fails if the order names what the study lacks. It needs no points. */
void epi_study_check(const epi_study *study);
/* The outcomes that were ordered, if any were; else those that vary, those of most interest first,
 * without any that only repeats an earlier one of its signal. */
epi_ints epi_study_outcomes_of_note(const epi_study *study);
bool epi_study_varies(const epi_study *study, int outcome);

/* panels.c */

typedef struct {
    EPI_VECTOR(epi_panel) panels;
    int left_out;
} epi_study_figure;

/* Those that were ordered, or else at most `most` for the outcomes that vary. Panels that are
 * `stacked` share a legend and the label of their x axis. */
epi_study_figure epi_study_draw(const epi_study *study, int most, bool stacked);
/* Adds the figure to a stream, and warns if that lacks a panel that was ordered. */
void epi_study_save(const epi_study *study, epi_stream *out, const char *name);

#endif
