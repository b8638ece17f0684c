/* What a hybrid machine remembers of the comparisons in its guards. */
#ifndef EPI_DIRECTORS_FSM_HYBRID_H
#define EPI_DIRECTORS_FSM_HYBRID_H

#include "directors/fsm/modal.h"
#include "kernel/support/actor_parts.h"

typedef struct {
    epi_watch difference; /* the left side less the right */
    double crossing;      /* the difference, if a solver has just located its change of sign */
} epi_comparison_record;

/* What the tape reads and writes while the machine sleeps, and so must not move. It is the cache of
 * the machine's actor. */
typedef struct {
    epi_value entered;     /* in seconds */
    epi_value timed_out;   /* whether a timeout has been true since then */
    epi_value *is_current; /* by state */
    epi_comparison_record *records;
} epi_machine_memory;

epi_machine_memory *epi_memory_of(epi_actor *m);
/* Notes the current state, and erases the records. */
void epi_memory_enter(epi_actor *m);
void epi_memory_flush(epi_actor *m, void *state);

static inline epi_comparison_record *epi_record_of(epi_actor *m, const epi_guard_part *part) {
    return &epi_memory_of(m)->records[part->record];
}
/* Evaluates a part only for its records. The guard may never reach it, so it cannot fail. */
void epi_part_observe(epi_actor *m, const epi_guard_part *part);
/* Makes the latest difference the previous one. */
void epi_comparison_commit(epi_actor *m, const epi_guard_part *part);

/* The closeness that `==` allows under Ptolemy II's solvers. */
static inline double epi_guard_tolerance(const epi_actor *m) {
    const int param = epi_machine_of(m)->tolerance;
    return param < 0 ? 1e-4 : epi_real(m->cx, m->run->params[param]);
}
static inline bool epi_is_equality(const epi_guard_part *comparison) {
    return comparison->expr->op == EPI_EQUAL || comparison->expr->op == EPI_NOT_EQUAL;
}
static inline bool epi_is_ordered(epi_operator op, double a, double b) {
    return op == EPI_LESS         ? a < b
           : op == EPI_LESS_EQUAL ? a <= b
           : op == EPI_GREATER    ? a > b
                                  : a >= b;
}

/* The `lower` hooks of a machine and of a hybrid modal model. */
bool epi_machine_lower(epi_lowering *l, epi_actor *m);
bool epi_hybrid_lower(epi_lowering *l, epi_actor *self);
/* Whether a part of a guard may be true, and may be false. One that is aborted is neither. */
typedef struct {
    epi_symbolic yes, no;
} epi_outcomes;

/* For trace.c, with no timeouts: a part that is not logic; an expression, by default in the
 * machine's scope; and the refinements of one state, with the outputs that they give. */
epi_outcomes epi_lower_part(epi_lowering *l, epi_actor *m, const epi_guard_part *part);
epi_symbolic epi_lower_in_machine(epi_lowering *l, epi_actor *m, const epi_expr *expr,
                                  const epi_scope *scope);
bool epi_trace_mode(epi_lowering *l, epi_actor *self, int mode);
extern const struct epi_tracing epi_machine_tracing;

/* Whether a state is current. */
static inline epi_symbolic epi_lower_is_current(epi_lowering *l, epi_actor *m, int mode) {
    return epi_lower_held(l, &epi_memory_of(m)->is_current[mode]);
}
/* The lowering does not cover a state, so entering or leaving it calls for another. Returns whether
 * the machine can sleep all the same, being elsewhere. */
static inline bool epi_lower_without(epi_lowering *l, epi_actor *m, int mode) {
    const epi_value *is_current = &epi_memory_of(m)->is_current[mode];
    epi_lower_assume(l, &is_current->integer, sizeof is_current->integer);
    return !is_current->integer;
}

#endif
