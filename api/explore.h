/* An exploration behind its handle: a graph whose vertices are states and outcomes. */
#ifndef EPI_API_EXPLORE_H
#define EPI_API_EXPLORE_H

#include "api/run.h"
#include "include/epicycle/explore.h"

/* The choices of a path, latest first. Paths share their beginnings. */
typedef struct epi_trail {
    const struct epi_trail *before;
    const char *choice;
    int length;
} epi_trail;

/* The state just after an iteration that made choices, or an outcome. */
typedef struct epi_vertex {
    EPI_VECTOR(struct epi_vertex *) next; /* one for each branch, so some may repeat */
    const epi_trail *trail;               /* the first path that came here */
    epicycle_run *run;                    /* until its branches have been followed */
    int uncounted;                        /* branches that lead here */
    epi_ints paths;                       /* digits of base 10^9, least first */
} epi_vertex;

typedef struct epi_outcome {
    epi_vertex vertex;
    epi_value *values; /* by signal */
    int signals;
    const epicycle_problem *error;
    struct epi_outcome *neighbour; /* the next with the same entry in the index */
    /* Once the search is over: */
    const char *paths;
    const char **choices; /* ends with NULL */
} epi_outcome;

struct epicycle_exploration {
    epicycle_run *origin;
    const atomic_bool *interrupt;
    epi_arena arena; /* holds the graph */
    epi_ctx cx;
    epi_vertex root;
    EPI_VECTOR(epi_outcome *) outcomes;
    epi_table index; /* of the outcomes */
    epicycle_coverage coverage;
    int64_t branches;
    bool used_seed;
    const char *paths;
    bool *varies; /* by signal */
};

/* As epicycle_run_explore, until `interrupt` is set. */
epicycle_exploration *epi_explore(epicycle_run *run, int64_t max_branches, size_t max_bytes,
                                  const atomic_bool *interrupt);
/* The outcome of a run that is over, which is added if it is new. */
epi_outcome *epi_outcome_of(epicycle_exploration *x, const epicycle_run *run);
/* Sorts the outcomes, and works out what is reported of them. */
void epi_outcomes_complete(epicycle_exploration *x);
/* Fills in the numbers of paths. */
void epi_count_paths(epicycle_exploration *x);
/* The rest of its line: after the opening brace; and from the cell `paths`, with these values. */
void epi_outcome_write_json(epi_stream *out, const epi_model *model, const epi_outcome *o);
void epi_outcome_write_row(epi_stream *out, const epi_outcome *o, const epi_value *values,
                           int count);

#endif
