/* Finding the first event in a step, from guards on the tape and the step's dense output. */
#ifndef EPI_DIRECTORS_ACCURATE_WATCH_H
#define EPI_DIRECTORS_ACCURATE_WATCH_H

#include "directors/continuous/accurate/ode.h"
#include "kernel/class.h"
#include "kernel/tape/switches.h"

typedef struct {
    epi_term term;
    epi_term needed; /* 0 if always; it does not vary */
    epi_opcode op;   /* of a switch */
    unsigned from;   /* of a detector: the sides from which reaching zero is an event */
    bool jumps;      /* some signal jumps here */
    epi_actor *actor;
    epi_program *cone; /* made when first needed */
} epi_guard;

typedef struct {
    epi_tape *tape; /* its states are in registers 1 to n */
    double *registers;
    int time_place;
    EPI_VECTOR(epi_guard) guards;
    int *places;    /* by guard: its register */
    double *starts; /* by guard: its value at the start of the step */
    epi_program *all;
    epi_ints held; /* the registers of its leaves that events change */
    epi_interval *ranges;
    epi_enclosure *enclosures;
} epi_watch_list;

/* Completes a watch whose first four members are set, once the tape is sealed. */
void epi_watch_prepare(epi_ctx *cx, epi_watch_list *watch);
/* Notes where each guard stands. The registers must hold the start of the step. */
void epi_watch_arm(epi_watch_list *watch);

typedef struct {
    epi_time time;          /* where the step must end */
    const epi_guard *guard; /* whose event is at that tick, or NULL */
    const epi_guard *blind; /* one that could only be sampled, or NULL */
    bool is_early;          /* the event is at the next tick */
} epi_event_search;

/* Searches the ticks after `start` up to `end`, which the step's dense output spans. */
epi_event_search epi_watch_search(epi_watch_list *watch, const epi_ode_step *step, epi_time start,
                                  epi_time end, double resolution);

/* How many guards would have an event if the step ended with the registers as they are. */
int epi_watch_count_events(epi_watch_list *watch);

/* The states at a tick of that span. */
static inline double epi_ode_step_state(const epi_ode_step *step, int state, epi_time elapsed,
                                        epi_time span) {
    if (elapsed == span) return step->x1[state];
    return epi_ode_step_value(step, state, (double)elapsed / (double)span);
}

#endif
