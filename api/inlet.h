/* Inlets: sources that stand in for input ports of the top level, and send what the caller of the
 * API injects. Being ordinary actors, they work under any director and are cloned with the run. */
#ifndef EPI_API_INLET_H
#define EPI_API_INLET_H

#include "kernel/actor.h"

extern const epi_class epi_inlet_class, epi_held_inlet_class;

/* Replaces the input port `name` of the top level by an inlet. */
void epi_inlet_open(epi_loader *loader, epi_node *top, const char *name, bool holds);
/* The name of the port that a unit stands in for, if it is an inlet that holds; or NULL. */
const char *epi_held_port(const epi_unit *unit);
/* What such an inlet starts with. */
epi_value epi_held_start(epi_ctx *cx, const epi_model *model, const epi_unit *unit);
/* Whether it is present at all times, and not only when it changes. */
bool epi_held_flows(const epi_model *model, const epi_unit *unit);
/* These act between iterations. */
void epi_inlet_inject(epi_run *run, const char *name, epi_time time, epi_value token);
/* Prepares to pause at a finite horizon: a Continuous run will end a step there, and a DE run with
 * inlets will reach it, and not end for want of events. */
void epi_run_aim(epi_run *run, epi_time horizon);

#endif
