/* The director's side of tracing. */
#ifndef EPI_KERNEL_TRACE_TRACER_H
#define EPI_KERNEL_TRACE_TRACER_H

#include "kernel/trace/reaction.h"

/* A piece of state, as the trace has left it so far. */
typedef struct {
    epi_load load;
    epi_symbolic value;
    epi_symbolic stored; /* as the effects so far have it; unknown if it must be written */
    epi_term leaf;       /* that stands for it on the director's own tape, or 0 */
    int state;           /* 1 + its place among the continuous states, or 0 */
    int writer;          /* the child that has last written it */
    /* Of a token: 1 + the latest microstep that has used it, and the one child that did, or -1. */
    int used_at, user;
    bool is_assigned; /* then */
} epi_cell;

typedef struct {
    int rank, microstep;
    const epi_actor *by; /* NULL unless it has been made in this instant */
} epi_summons;

typedef struct epi_tracer {
    epi_lowering l; /* `symbolics` is the director's to give, and is as large as the base's */
    const epi_lowering *base;
    epi_scene scene;
    epi_lowered_child declared; /* by the child at hand */
    /* Set by the director: */
    int rank, microstep;
    double *previous;    /* the inputs of the child's watches at the latest commit */
    bool knows_previous; /* else those are out of date, and count as what they are now */
    EPI_VECTOR(epi_summons) summonses; /* the requests for this time that are still to be met */
    /* The outcome: */
    bool is_spoilt;
    bool has_shared_change; /* a parameter has been assigned that other children read */
    epi_term verdict;
    epi_reaction reaction;
    EPI_VECTOR(epi_cell *) cells;

    const epi_actor *honorary_child; /* see epi_trace_child */
    epi_table cells_by_address;
    EPI_VECTOR(double) values; /* by term, as far as they have been asked for */
    EPI_VECTOR(bool) is_decided;
} epi_tracer;

/* Everything is allocated in cx->arena. */
epi_tracer *epi_tracer_new(const epi_lowering *base, epi_symbolic *symbolics, epi_scene scene);
/* One pass of one child, whose inputs the director has put. */
void epi_tracer_visit(epi_tracer *t, epi_actor *child, bool is_second_pass);
/* What the director's own tape has for a signal, before the instant changes anything. */
epi_symbolic epi_tracer_import(epi_tracer *t, epi_symbolic w);
/* Whether a cell is one whose value the base has assumed, and is no longer that. */
bool epi_tracer_breaks_assumption(const epi_tracer *t, const epi_cell *cell, int rank);
/* Copies what the reaction needs to cx->arena, where the table of their codes is too. */
void epi_tracer_finish(epi_tracer *t, epi_table *codes, epi_reaction *r);

static inline bool epi_symbolic_is_same(epi_symbolic a, epi_symbolic b) {
    return a.kind == b.kind && a.term == b.term && a.array == b.array;
}

/* Whether an actor has the hooks, or needs none, to take part in an instant with events of its own.
 */
bool epi_can_trace_events(const epi_actor *a, const epi_actor *director);

/* For kernel/lower */

bool epi_tracer_react(epi_tracer *t, epi_actor *a);
epi_symbolic epi_tracer_token(epi_tracer *t, const epi_value *token);
epi_term epi_tracer_state(epi_tracer *t, int index);
epi_term epi_tracer_lag(epi_tracer *t, const epi_actor *clock_owner);

/* Between the files of this folder */

/* A new leaf, with its present value. */
epi_term epi_tracer_load(epi_tracer *t, epi_load load);
double epi_tracer_value(epi_tracer *t, epi_term term);

#endif
