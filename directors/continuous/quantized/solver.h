/* Quantized-state integration of an engine's model. It is a cache, made anew after each lowering.
 *
 * The states follow their own events, wherever steps end. A step is only the stretch after which
 * the actors are next fired: it ends where a watch, an alarm or a breakpoint calls for them. */
#ifndef EPI_DIRECTORS_QUANTIZED_SOLVER_H
#define EPI_DIRECTORS_QUANTIZED_SOLVER_H

#include "directors/continuous/locating.h"
#include "directors/continuous/sampling.h"
#include "kernel/quantized/quantized.h"

typedef struct {
    epi_engine *engine;
    epi_survey survey;
    epi_sampler sampler;
    bool looks_back; /* the states are read as they were to be from the start of the step */
    epi_qss_problem problem;
    epi_qss *system;
    int64_t budget;      /* of quantized events in a step */
    int64_t assignments; /* the run's count when the system last read the parameters */
} epi_quantized_solver;

/* obstacles.c */

/* Fails if a state that is not on the tape is moving. */
void epi_refuse_unlowered_states(const epi_quantized_solver *solver);
/* The guards that are not on the tape, as of the latest evaluation. If `before` is not NULL, fails
 * unless they are the same as those. */
const double *epi_refuse_moving_guards(const epi_quantized_solver *solver, const double *before);

#endif
