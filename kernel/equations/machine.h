/* Equations in a run. */
#ifndef EPI_KERNEL_EQUATIONS_MACHINE_H
#define EPI_KERNEL_EQUATIONS_MACHINE_H

#include "kernel/equations/plan.h"
#include "kernel/lower/lowering.h"
#include "kernel/support/past.h"

typedef struct {
    epi_watch gap;
    epi_time due, origin; /* of `every`: the next time, and the one that its periods count from */
    int64_t periods;
    double period;
    int64_t is_pending;
} epi_eq_clause_state;

/* The actor's state. The lists are as of the last snapshot. */
typedef struct {
    epi_list states, held, clauses, pasts;
    epi_time requested; /* the latest time in the future that it has asked for */
    int32_t failed;     /* 1 + the assertion that ends the run in the next microstep */
    int32_t is_fresh;   /* it has not committed since it started */
} epi_eq_state;

/* What a clause has done with a place in the present microstep. */
typedef struct {
    uint64_t read, written;
} epi_eq_use;

/* The actor's cache. The tape reads and writes the first five while it sleeps, so they stay put.
 */
typedef struct {
    epi_variable *states;
    epi_value *held; /* by place, after the states */
    epi_eq_clause_state *clauses;
    epi_past *pasts;      /* by delay */
    epi_value *stretches; /* the parts of each track's, as of the latest commit */
    epi_arena arena;
    epi_actor *a;
    const epi_eq_plan *plan;
    const epi_value **modes;
    /* A node is computed when it is read, unless its stamp is as late as the epoch. */
    double *values;
    uint64_t *stamps, clock, epoch, inner_epoch;
    epi_ints stack;
    double *temporaries;            /* of sums */
    double *iterates;               /* by place */
    struct epi_eq_solver **solvers; /* by loop */
    bool is_lenient;                /* what would fail gives NaN */
    bool ignores_presence;          /* inputs count as absent, though with their values */
    uint64_t *visits;               /* by node, for other walks */
    epi_term *terms;                /* by node, while it is lowered */
    uint8_t *needs;                 /* by node: what it takes to compute it in a reflex */
    epi_eq_use *uses;               /* by place */
    double *results;                /* of a group of assignments */
    /* Without a solver, a firing reacts, and one that is repeated starts over from these. */
    epi_value *held_before;
    epi_eq_clause_state *clauses_before;
    bool has_reacted, has_news;
} epi_eq_machine;

/* evaluate.c */

epi_eq_machine *epi_eq_machine_of(epi_actor *a);
/* Zeroed memory that lasts as long as the machine. */
void *epi_eq_alloc(epi_eq_machine *m, size_t count, size_t size);
#define EPI_EQ_NEW(m, type, count) ((type *)epi_eq_alloc(m, (size_t)(count), sizeof(type)))
void epi_eq_flush(epi_actor *a, void *state);
void epi_eq_release(void *machine);

/* Call when anything that nodes read has changed. */
static inline void epi_eq_forget(epi_eq_machine *m) { m->epoch = m->inner_epoch = ++m->clock; }
static inline void epi_eq_push(epi_eq_machine *m, int node) {
    if (m->stack.count == m->stack.capacity) {
        epi_arena *heap = epi_use_arena(m->a->cx, &m->arena);
        m->stack.items =
            epi_grow(m->a->cx, m->stack.items, m->stack.count, &m->stack.capacity, sizeof(int));
        epi_use_arena(m->a->cx, heap);
    }
    m->stack.items[m->stack.count++] = node;
}
double epi_eq_read(epi_eq_machine *m, int wanted);
static inline epi_value *epi_eq_held(const epi_eq_machine *m, int place) {
    return &m->held[place - m->plan->state_count];
}
static inline double epi_eq_stored(const epi_eq_machine *m, int place) {
    return place < m->plan->state_count ? m->states[place].trial : epi_eq_held(m, place)->real;
}
static inline void epi_eq_put(const epi_eq_machine *m, int place, double x) {
    if (place < m->plan->state_count)
        epi_variable_set(&m->states[place], x);
    else
        *epi_eq_held(m, place) = epi_double(x);
}

/* loops.c */

/* One unknown of a loop, which is solved unless it has been in this epoch. */
double epi_eq_solution(epi_eq_machine *m, int loop, int unknown);

/* events.c */

void epi_eq_start_clauses(epi_eq_machine *m);
/* Looks at the conditions as they are now. Unless `is_first`, those that have become true are due.
 */
void epi_eq_observe(epi_eq_machine *m, bool is_first);
/* Runs the clauses that are due, as far as they share no variable. Returns whether any was. */
bool epi_eq_react(epi_eq_machine *m);
/* The same two for one clause, if no other can be due. */
bool epi_eq_react_alone(epi_eq_machine *m, int clause);
/* Adds a clause to a round, a reading of the clock, unless it shares a variable with one there. */
bool epi_eq_joins(epi_eq_machine *m, const epi_eq_clause *clause, uint64_t round);
/* Visits the places that a clause reads. */
void epi_eq_visit_reads(epi_eq_machine *m, const epi_eq_clause *clause,
                        void (*visit)(epi_eq_machine *m, int place, void *user), void *user);
/* The first assertion that is false, or -1. */
int epi_eq_broken_assertion(epi_eq_machine *m);
_Noreturn void epi_eq_fail_assertion(epi_eq_machine *m, int clause);
/* Asks for the next time at which something may be due by the clock. */
void epi_eq_request_next(epi_eq_machine *m);

/* tracks.c */

double epi_eq_stretch(const epi_eq_machine *m, int index, int part);
static inline epi_value *epi_eq_held_stretch(const epi_eq_machine *m, ptrdiff_t index) {
    return m->stretches + index * EPI_EQ_STRETCH_PARTS;
}
/* Brings `stretches` up to date, and returns whether one begins now. */
bool epi_eq_follow_tracks(epi_eq_machine *m);

/* reflex.c */

static inline bool epi_eq_has_reflexes(const epi_eq_plan *plan) {
    return plan->modes.count == 1 && !plan->delays.count && !plan->tracks.count;
}
bool epi_eq_can_be_reflex(epi_eq_machine *m, const epi_eq_clause *clause);
epi_reflex epi_eq_reflex;
epi_due_reflex epi_eq_due_reflex;

/* lower.c */

bool epi_eq_lower(epi_lowering *l, epi_actor *a);
/* Its parts. Nodes keep their terms for as long as `visit`, a reading of the clock, is the same. */
epi_term epi_eq_term(epi_lowering *l, epi_eq_machine *m, uint64_t visit, int node);
void epi_eq_lower_outputs(epi_lowering *l, epi_eq_machine *m, uint64_t visit);

/* trace.c */

extern const struct epi_tracing epi_eq_tracing;

#endif
