/* What the owner of a run may ask of its state machines. */
#ifndef EPI_DIRECTORS_FSM_TELLING_H
#define EPI_DIRECTORS_FSM_TELLING_H

#include "kernel/run/run.h"

/* Tells the observer the state of every machine that is in force, in a run that has started. */
void epi_tell_modes(const epi_run *run);

#endif
