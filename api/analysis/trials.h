/* The runs of a fit: the model's values at the times of the data, for given parameters. */
#ifndef EPI_API_ANALYSIS_TRIALS_H
#define EPI_API_ANALYSIS_TRIALS_H

#include "api/analysis/analysis.h"

/* The columns of EPICYCLE_POINTS. */
enum { EPI_POINT_SERIES, EPI_POINT_TIME, EPI_POINT_MEASURED, EPI_POINT_FITTED, EPI_POINT_COLUMNS };

typedef struct {
    double *parameters;
    double *values; /* by point */
    bool is_shown;  /* its warnings are passed on, and its curves are kept */
    int64_t iterations;
    epi_problem problem; /* without a fault if it has succeeded */
} epi_fit_trial;

typedef struct {
    epicycle_analysis *a;
    epi_names probes;
    const char **signals; /* by series: the name in the model */
    epi_fit_trial *trials;
    int count;
    atomic_int next;
} epi_fit_trials;

/* Matches the data with the model, and fills EPICYCLE_POINTS. */
epi_fit_trials *epi_fit_trials_new(epicycle_analysis *a);
/* On as many threads as there are. It fails only if it is interrupted. */
void epi_fit_trials_run(epi_fit_trials *t, epi_fit_trial *trials, int count);

#endif
