/* A solver of the ODE family at work on an engine's model. It is a cache, made anew after each
 * lowering.
 *
 * What is not on the tape is evaluated by firing actors. The division follows who is unlowered,
 * never who happens to be awake, so that results do not depend on sleep. */
#ifndef EPI_DIRECTORS_CONTINUOUS_ODE_STEPPER_H
#define EPI_DIRECTORS_CONTINUOUS_ODE_STEPPER_H

#include "directors/continuous/locating.h"
#include "directors/continuous/sampling.h"
#include "kernel/nonsmooth/nonsmooth.h"
#include "kernel/ode/integrator.h"

typedef struct {
    epi_integrator integrator;
    epi_engine *engine;
    epi_survey survey;
    epi_sampler sampler;
    epi_nonsmooth *nonsmooth;
    struct epi_recording *recordings; /* by past */
    epi_program *delayed;             /* their inputs, on the integrator's tape */
    double *moved;                    /* states, for that to change */
} epi_ode_solver;

/* solver.c */

epi_ode_solver *epi_ode_solver_of(epi_engine *e);
/* The tolerances that the user, the model and the solver's defaults make together. */
epi_tolerances epi_tolerances_of(const epi_actor *self);
/* Starts a step at the engine's trial states. */
void epi_ode_solver_load(epi_ode_solver *solver, epi_time t);
/* Moves the engine to a tick of the latest step, with the states of a fraction `lean` later. */
void epi_ode_solver_visit(epi_ode_solver *solver, epi_time t, double lean);
/* Says why an integrator's step has failed. */
_Noreturn void epi_ode_fail(const epi_actor *self, const epi_integrator *it,
                            epi_ode_step_result result);

/* pasts.c */

/* In cx->arena, once the integrator is made. */
void epi_pasts_prepare(epi_ode_solver *solver);
/* When a delay next needs a new window; and whether one reads a guess. */
epi_time epi_pasts_due(const epi_ode_solver *solver);
bool epi_pasts_guess(const epi_ode_solver *solver);
/* Records the latest step, as far as `end`. */
void epi_pasts_record(epi_ode_solver *solver, epi_time end);
/* Records the step, ends it sooner if a guess was wrong, and wakes those that need a window. */
epi_event_search epi_pasts_end_step(epi_ode_solver *solver, epi_event_search found);

/* phases.c: two of the stepper's hooks, and what they need to hear */

void epi_phases_constrain(epi_actor *self);
bool epi_phases_review(epi_actor *self);
/* The engine is at the end of a step, where the first `count` of watch.reached have their events.
 */
void epi_phases_note(epi_ode_solver *solver, int count);

epi_nonsmooth_memory *epi_phases_memory(const epi_actor *self);

/* apart.c */

/* A step of all states together has been taken, which an event may have stopped. */
void epi_apart_note_step(const epi_ode_solver *solver, bool is_stopped);
/* Between iterations: returns whether the other stepper takes over. */
bool epi_apart_begins(epi_actor *self);

/* sampled_guards.c */

/* The guards of the unlowered actors as of the latest evaluation, or NULL if there are none. */
const double *epi_ode_read_guards(const epi_ode_solver *solver);
/* The first tick up to `end` at which one of them has changed side, or EPI_NEVER. */
epi_time epi_ode_sample_guards(epi_ode_solver *solver, const double *at_start, epi_time end);

#endif
