/* An accurate solver at work on an engine's model. It is a cache, made anew after each lowering.
 *
 * What is on the engine's tape is copied to a tape of the solver's own, where it is smooth between
 * events. What is not is evaluated by firing actors. The division follows who is unlowered, never
 * who happens to be awake, so that results do not depend on sleep. */
#ifndef EPI_DIRECTORS_ACCURATE_SOLVER_H
#define EPI_DIRECTORS_ACCURATE_SOLVER_H

#include "directors/continuous/accurate/watch.h"
#include "directors/continuous/locating.h"
#include "kernel/tape/series.h"

/* Two registers, of which `to`, that of a leaf, is loaded from `from` at the start of each step. */
typedef struct {
    int from, to;
    epi_term leaf;
} epi_transfer;
typedef EPI_VECTOR(epi_transfer) epi_transfers;

typedef struct {
    epi_ode ode;
    epi_ode_step step;
    const epi_method *method;
    epi_engine *engine;
    epi_watch_list watch;

    epi_program *rates, *live_rates; /* the second ignores the switches, and is NULL if none */
    int *rate_places, *live_rate_places;
    epi_program *switch_values;
    epi_program *plain_rates; /* for Jacobians: its results are the rates themselves */
    epi_updater *updater;
    epi_transfers holds;    /* from the engine's registers */
    epi_transfers switches; /* within the solver's own */
    epi_series *series;

    epi_survey survey;

    /* The latest step spans these ticks. */
    epi_time start, end;
    double lean;   /* a visit takes the states from this fraction of a tick later */
    bool is_fresh; /* its x1 and f1 still agree with the registers */
} epi_solver;

/* system.c */
epi_solver *epi_solver_of(epi_engine *e, const epi_method *method);

/* rates.c */
/* Gives the solver's ODE its functions. */
void epi_solver_connect(epi_solver *solver);
/* Starts a step at the engine's trial states. */
void epi_solver_load(epi_solver *solver, epi_time t);
/* Moves the engine to a tick of the latest step. */
void epi_solver_visit(epi_solver *solver, epi_time t);

/* sampled_guards.c */
/* The guards of the unlowered actors as of the latest evaluation, or NULL if there are none. */
const double *epi_solver_read_guards(const epi_solver *solver);
/* The first tick up to `end` at which one of them has changed side, or EPI_NEVER. */
epi_time epi_solver_sample_guards(epi_solver *solver, const double *at_start, epi_time end);

#endif
