/* Finding the first event in a step, from guards on the tape and the step's dense output. */
#ifndef EPI_KERNEL_ODE_EVENTS_H
#define EPI_KERNEL_ODE_EVENTS_H

#include "kernel/ode/ode.h"
#include "kernel/system/system.h"
#include "kernel/tape/graph.h"

typedef struct {
    epi_term term;
    epi_term needed; /* 0 if always; it does not vary */
    epi_opcode op;   /* of a switch */
    unsigned from;   /* of a detector: the sides from which reaching zero is an event */
    bool jumps;      /* some signal jumps here */
    const struct epi_actor *owner;
    int index;               /* of a detector, among the system's guards; -1 for a switch */
    epi_term origin;         /* of a switch, on the system's tape */
    epi_program *cone;       /* made when first needed */
    const double *is_needed; /* the register of `needed`, or NULL */
    bool may_be_passed;      /* it is a kink that matters only to the rates */
} epi_guard;

typedef struct {
    epi_tape *tape; /* its states are in registers 1 to n */
    double *registers;
    int time_place;
    EPI_VECTOR(epi_guard) guards;
    int *places;     /* by guard: its register */
    int *reached;    /* guards: see epi_watch_count_events */
    double *starts;  /* by guard: its value at the start of the step */
    int most_bounds; /* on one guard in one step */
    epi_program *all;
    epi_ints held; /* the registers of its leaves that events change */
    epi_interval *ranges;
    epi_enclosure *enclosures;
    bool passes_kinks; /* in the latest step: see kinks.c */
} epi_watch_list;

/* Completes a watch whose first four members are set, once the tape is sealed. */
void epi_watch_prepare(epi_ctx *cx, epi_watch_list *watch);
/* Notes where each guard stands. The registers must hold the start of the step. */
static inline void epi_watch_arm(epi_watch_list *watch) {
    if (!watch->all) return;
    epi_program_call(watch->all, watch->registers);
    for (int i = 0, count = watch->guards.count; i < count; i++)
        watch->starts[i] = watch->registers[watch->places[i]];
}

static inline bool epi_guard_is_idle(const epi_guard *guard) {
    return guard->is_needed && *guard->is_needed == 0;
}

/* The side that a guard has left, if it has had its event in the step. One that starts at zero is
 * on the side with which its comparison counts zero. */
static inline unsigned epi_side_left(const epi_watch_list *watch, int guard) {
    const double start = watch->starts[guard];
    return start < 0 || (start == 0 && watch->guards.items[guard].op == EPI_OP_LESS_EQUAL)
               ? EPI_BELOW
               : EPI_ABOVE;
}

typedef struct {
    epi_time time;          /* where the step must end */
    const epi_guard *guard; /* whose event is at that tick, or NULL */
    const epi_guard *blind; /* one that could only be sampled, or NULL */
    bool has_given_up;      /* it ends early only because a guard took too many bounds */
    bool is_early;          /* the event is at the next tick */
} epi_event_search;

/* Searches the ticks of a step after its start. If there are several, it needs its dense output.
 * There must be some guard. */
epi_event_search epi_watch_search(epi_watch_list *watch, const epi_ode_step *step);

/* Makes room for bounds on the terms of the tape, if there is none yet. */
void epi_watch_reserve(epi_ctx *cx, epi_watch_list *watch);
/* Leaves in watch->enclosures the bounds on a program's terms, over some ticks of a step. */
void epi_watch_enclose(const epi_watch_list *watch, const epi_program *cone,
                       const epi_ode_step *step, epi_time first, epi_time last);

/* How many guards would have an event if the step ended with the registers as they are. Leaves them
 * in watch->reached. */
int epi_watch_count_events(epi_watch_list *watch);

/* The states at a tick of that span. */
static inline double epi_ode_step_state(const epi_ode_step *step, int state, epi_time elapsed,
                                        epi_time span) {
    if (elapsed == span) return step->x1[state];
    return epi_ode_step_value(step, state, (double)elapsed / (double)span);
}

#endif
