/* Inlets: sources that stand in for input ports of the top level, and send what the caller of the
 * API injects. Being ordinary actors, they work under any director and are cloned with the run. */
#ifndef EPI_API_INLET_H
#define EPI_API_INLET_H

#include "kernel/actor.h"

extern const epi_class epi_inlet_class;

/* Replaces the input port `name` of the top level by an inlet of that name. */
void epi_inlet_open(epi_loader *loader, epi_node *top, const char *name);
/* These act between iterations. */
void epi_inlet_inject(epi_run *run, const char *name, epi_time time, epi_value token);
/* Prepares to pause at a finite horizon: a Continuous run will end a step there, and a DE run with
 * inlets will reach it, and not end for want of events. */
void epi_run_aim(epi_run *run, epi_time horizon);

#endif
