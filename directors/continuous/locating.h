/* What the steppers that locate events share, be they classical or quantized. */
#ifndef EPI_DIRECTORS_CONTINUOUS_LOCATING_H
#define EPI_DIRECTORS_CONTINUOUS_LOCATING_H

#include "directors/continuous/engine/engine.h"
#include "kernel/system/system.h"

typedef EPI_VECTOR(epi_actor *) epi_actors;

/* What is on a lowering's tape, and what is not. */
typedef struct {
    epi_lowering *l;
    /* Its states are the engine's, and its guards the engine's watches and then its alarms. Its
     * outputs are what unlowered actors read. */
    epi_system system;
    epi_ints unlowered_states;
    epi_actors guarded;    /* unlowered actors that have guards */
    epi_actors suggesting; /* unlowered children that limit steps */
    EPI_VECTOR(epi_lowered_past) pasts;
} epi_survey;
epi_survey epi_survey_of(const epi_engine *e);

/* The least errorTolerance of a root and those nested in it, or 0 if the root is given none. */
double epi_given_tolerance(const epi_actor *self);
/* The limit for steppers that choose their own steps. */
double epi_longest_step(const epi_actor *self, epi_time now);

/* `limit`, or the end of a step of `size` seconds if that is positive and comes first. */
epi_time epi_within(const epi_actor *self, epi_time limit, epi_time start, double size);
/* Where breakpoints, the planned size and unlowered children make a step end at the latest. */
epi_time epi_step_limit_of(epi_engine *e, const epi_survey *survey, epi_time start);
/* If the first stage has asked for another microstep, evaluates that in place of the step. */
bool epi_yield_to_microstep(epi_actor *self);
/* Puts the engine at an inner stage, with the states that its trial registers hold. */
void epi_engine_visit(epi_engine *e, epi_time t);

#endif
