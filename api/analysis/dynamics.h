/* The continuous part of a run that stands still, in its present modes, as equations:
 *
 *     x' = f(x, z, u),   0 = g(x, z, u),   y = h(x, z, u).
 *
 * The z are the unknowns of algebraic loops, the parameters that follow an input and, at rest, what
 * is sampled or delayed. All else, and the time, keeps its value. */
#ifndef EPI_API_ANALYSIS_DYNAMICS_H
#define EPI_API_ANALYSIS_DYNAMICS_H

#include "api/analysis/analysis.h"
#include "kernel/lower/lowering.h"
#include "kernel/system/jacobian.h"

typedef struct {
    const char *name;
    epi_term term;
    const epi_channel *channel; /* of an output */
} epi_named_term;
typedef EPI_VECTOR(epi_named_term) epi_named_terms;

typedef struct {
    epi_ctx *cx; /* the run's */
    const epicycle_analysis *analysis;
    epi_lowering *l;
    epi_system system; /* for its guards */
    int size;          /* of the tape */
    double *registers;
    /* By term: */
    double *magnitudes; /* of what was added up to give it, which bounds its rounding error */
    bool *moves;        /* with a state or an input */
    bool *is_needed;    /* by f, g or h in the present modes */
    const epi_tie **ties;
    const epi_actor **samplers; /* of a held leaf: what passes moving values to it as events */

    bool *follows_input; /* by parameter */
    epi_named_terms states, inputs, outputs;
    int unknowns;          /* how many x and z there are */
    epi_ints rows, leaves; /* f, g and h; and x, z and u */
    const char **names;    /* of x and z */
    const epi_tie *memory; /* a z that is sampled or delayed, or NULL */
    epi_jacobian *jacobian;
    /* f and g for the search for rest, in which f also pulls toward the surfaces of sliding and
     * contact, since the rates alone would let it drift off them. */
    epi_ints rest_rows;
    epi_jacobian *rest_jacobian;
} epi_dynamics;

/* `outputs` are receivers with their names. It fails, naming the part, if one is in the way. */
epi_dynamics *epi_dynamics_of(epicycle_analysis *a, const epi_named_terms *outputs);

static inline double *epi_dynamics_at(const epi_dynamics *d, epi_term term) {
    return &d->registers[epi_tape_register(d->l->tape, term)];
}
/* Brings every term up to date with the leaves. */
void epi_dynamics_evaluate(const epi_dynamics *d);

/* obstacles.c */

/* Fills `moves` and `samplers`. */
void epi_find_movement(epi_dynamics *d);
/* Fails for the actor, or for the one before it that keeps its inputs off the tape. */
_Noreturn void epi_refuse_unknown(const epi_dynamics *d, const epi_actor *actor);
_Noreturn void epi_refuse_part(const epi_dynamics *d, const epi_actor *actor, const char *reason);

/* steady.c: moves x and z to where f and g are zero, or fails */
void epi_settle(const epi_dynamics *d);
bool epi_is_at_rest(const epi_dynamics *d);

#endif
