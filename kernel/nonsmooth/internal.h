/* What the files on nonsmooth motion share. */
#ifndef EPI_KERNEL_NONSMOOTH_INTERNAL_H
#define EPI_KERNEL_NONSMOOTH_INTERNAL_H

#include "kernel/nonsmooth/complementarity.h"
#include "kernel/nonsmooth/nonsmooth.h"
#include "kernel/tape/derivative.h"
#include "kernel/tape/graph.h"

/* Of a vector. C allows no arithmetic on the NULL of an empty one. */
#define END(vector) ((vector).count ? (vector).items + (vector).count : (vector).items)

/* Run state names a term by a hash of how it is made, which is the same on every making of the
 * tape. 0 is no term. */
typedef uint64_t epi_key;

/* The sides of a surface, and the surface itself. */
enum { EPI_PLUS, EPI_MINUS, EPI_SURFACE, EPI_PLACES };

/* Stands for a value just off zero, so that x/abs(x) has its value on each side. */
#define EPI_JUST_OFF 1e-150

/* Something that goes with a phase. */
typedef struct {
    enum {
        EPI_PART_SWITCH, /* a term that switches on the surface, with its value in each place */
        EPI_PART_KINK,   /* a min or a max whose operands are equal there */
        EPI_PART_MODE,   /* a parameter that events change from side to side */
        EPI_PART_FLAT,   /* a switch within the gap, whose own surface the motion is on too */
        EPI_PART_WATCH,  /* the input of a guard that is at its level there */
        EPI_PART_TWIN,   /* two states, one for each mode, that stand for one quantity */
        EPI_PART_RESET,  /* a state that each change of mode resets */
        EPI_PART_PUSH,   /* a state that an impact moves: values[0] ∂φ/∂x + values[1] */
    } kind;
    int32_t state, twin, unused;
    epi_key term;
    double values[EPI_PLACES];
} epi_phase_part;

/* The gap is g = sign (input - level - offset). It is of order 1 if the multiplier acts on g', and
 * then φ = g; or of order 2, and then φ = g'. */
typedef struct {
    epi_list parts;
    epi_key origin;             /* the switch or the guard that has led to it */
    epi_key input, level, gate; /* the phase ends if the gate is false */
    double offset, sign;
    double multiplier; /* as the phase was last decided on */
    double margin;     /* by which it has to leave its range */
    double approach;   /* a small φ, at which a declared law shows its direction */
    double lively;     /* of a reset: a φ at which a bounce is sure to be followed by another */
    double depth;      /* and a gap within which its latest impact was found */
    epi_phase_kind kind;
    int32_t order;
    bool is_declared, is_constraint;
    bool is_dependent; /* the others hold it on its surface, and its multiplier is fixed */
    bool has_modes;
    int32_t unused;
} epi_phase;
#define EPI_PHASE_SHAPE ((epi_shape)EPI_SHAPE(epi_phase, 0, 1))

static inline const epi_phase_part *epi_part_at(const epi_phase *p, int i) {
    return epi_list_at(&p->parts, i);
}

/* A phase as terms. */
typedef struct {
    epi_phase phase;
    const epi_impact *impact; /* if it is declared */
    epi_term gap, phi, gate;
    epi_term whole_gap;  /* with its flat parts left in */
    epi_term multiplier; /* a leaf */
    epi_replacements at[EPI_PLACES];
} epi_constraint;

/* Constraints, and the motion that their multipliers make. */
typedef struct {
    EPI_VECTOR(epi_constraint) all;
    epi_ints rates;         /* by state */
    epi_ints drifts;        /* by constraint: φ' */
    epi_term_matrix effect; /* of the multipliers on the drifts */
} epi_constraints;

typedef struct {
    int state; /* or the number of states, for time */
    double slope;
} epi_slope;
typedef EPI_VECTOR(epi_slope) epi_gradient;

/* What is known of one term of the tape. */
typedef struct {
    epi_key key;
    epi_term rate; /* its derivative along the free motion, once that is asked for; -1 for none */
    epi_term partner;  /* of a comparison: another with which it makes one condition */
    int state, impact; /* counted from 1: the state that it is, and the impact whose gap it is */
    int reset;         /* likewise, where among the resets one with this input was last found */
    uint64_t pulls;    /* a bit for each state that its rate reads; and bit 0, once that is known */
    uint64_t stamp;
    double value, adjoint;
} epi_term_facts;

struct epi_nonsmooth {
    epi_ctx *cx;
    epi_arena *arena;
    const epi_system *free, *constrained;
    epi_tape *tape; /* it can grow; NULL until it is needed */
    int shared;     /* how many of its terms are the system's */
    epi_term_facts *facts;
    int capacity;
    epi_term *by_key; /* open addressing */
    size_t key_places;
    epi_ints stack;
    epi_constraints *in_force; /* NULL until they are needed */
    /* The point at which terms are evaluated. */
    const epi_situation *now;
    const double *x;
    uint64_t epoch;
};

/* terms.c */

/* Makes the facts about `tape`, which has the system's terms. */
void epi_terms_begin(epi_nonsmooth *n, epi_tape *tape);
epi_term_facts *epi_facts_of(epi_nonsmooth *n, epi_term term);
static inline epi_key epi_key_of(epi_nonsmooth *n, epi_term term) {
    return term && term < n->shared ? n->facts[term].key : 0;
}
static inline epi_key epi_watch_key(epi_nonsmooth *n, const epi_system_guard *guard) {
    return epi_key_of(n, guard->input) + 2 * epi_key_of(n, guard->level) + 1;
}
/* 0 if this tape has no such term. */
epi_term epi_term_of(epi_nonsmooth *n, epi_key key);
/* Replaces terms by their derivatives along a motion, which gives a term for each state. */
void epi_terms_along(epi_nonsmooth *n, const epi_term *rates, epi_term *terms, int count);
/* Along the free motion. 0 if it is always zero. */
epi_term epi_rate_of(epi_nonsmooth *n, epi_term term);

/* Terms are evaluated at `x`, and again after each call of this. */
static inline void epi_terms_at(epi_nonsmooth *n, const double *x) {
    n->x = x;
    n->epoch++;
}
/* Gives a value to a held leaf that is not the system's. */
void epi_term_set(epi_nonsmooth *n, epi_term leaf, double value);
double epi_term_value(epi_nonsmooth *n, epi_term term);
/* By state, in rising order. */
epi_gradient epi_term_gradient(epi_nonsmooth *n, epi_term term);
/* How far a term with this gradient may be off by rounding, and by the solver's tolerance. */
double epi_rounding_of(const epi_nonsmooth *n, const epi_gradient *gradient);
double epi_tolerance_of(const epi_nonsmooth *n, const epi_gradient *gradient);
double epi_state_tolerance(const epi_nonsmooth *n, int state);

/* constraints.c */

/* Returns false if the tape lacks the phase's terms. */
bool epi_constraint_of(epi_nonsmooth *n, const epi_phase *phase, epi_constraint *c);
/* Whose law it is, or who watches its surface, or else who switches on it. */
const struct epi_actor *epi_constraint_owner(epi_nonsmooth *n, const epi_constraint *c);
/* Fills in the rest, from `all`. */
void epi_constraints_join(epi_nonsmooth *n, epi_constraints *set);
/* Replaces terms by the convex combinations of their values on the sides of the sliding surfaces.
 */
void epi_constraints_blend(epi_nonsmooth *n, const epi_constraints *set, epi_term *terms,
                           int count);

/* parts.c */

/* The places where terms of the system switch, as they are at the present point. */
typedef EPI_VECTOR(struct epi_surface) epi_surfaces;
epi_surfaces epi_find_surfaces(epi_nonsmooth *n);
/* Adds to a new phase what switches on its surface. */
void epi_add_switches(epi_nonsmooth *n, const epi_surfaces *surfaces, epi_constraint *c);
/* And to one of order 2, what switches where φ is zero. */
void epi_add_rate_switches(epi_nonsmooth *n, const epi_surfaces *surfaces, epi_constraint *c);
/* Adds the switches within its gap that are at their own surfaces, and returns whether it has any
 * new ones. */
bool epi_add_flats(epi_nonsmooth *n, const epi_constraint *c, epi_phase *phase);
/* Adds what the latest event has changed as it crossed to the positive side. */
void epi_add_modes(epi_nonsmooth *n, epi_phase *phase);
void epi_add_part(epi_nonsmooth *n, epi_phase *phase, epi_phase_part part);
/* Whether two gaps are zero on the same surface. */
bool epi_share_surface(epi_nonsmooth *n, epi_term a, epi_term b);

/* candidates.c */

/* Run state: a guard that has ended a step. */
typedef struct {
    int32_t guard; /* or -1 */
    uint32_t from;
    epi_key origin;
} epi_fired;

/* Its gap is positive on the side that the guard has left. Its input is 0 if there is none. */
epi_phase epi_phase_of(epi_nonsmooth *n, const epi_fired *f);

/* Makes the tape if need be, and evaluates terms where the run stands. */
void epi_nonsmooth_begin(epi_nonsmooth *n, const epi_situation *now);

/* By the system's registers. One that is all but closed soon has an impact, which closes it. */
static inline bool epi_may_touch(const epi_system *system, const epi_impact *law) {
    return system->registers[epi_tape_register(system->tape, law->gap)] <= law->reach;
}

/* How a constraint stands at the present point. */
typedef struct {
    double gap, phi;
    double drift;      /* φ', with the phases in force */
    double height;     /* a gap that is lost in rounding, or in the errors of the method */
    double near, slow; /* a gap and a φ that are negligible */
    double gap_tolerance, phi_tolerance;
    double slack; /* a drift that is negligible */
} epi_standing;
epi_standing epi_standing_of(epi_nonsmooth *n, const epi_constraint *c);
/* Learns from the first jump of the states after an event. */
void epi_watch_bounces(epi_nonsmooth *n);
/* Adds the contacts that touch and are not in the set: all, or only those that may have begun to.
 */
void epi_add_touching(epi_nonsmooth *n, epi_constraints *set, bool all, double speed);

/* chatter.c */

/* After so many crossings with no surface that holds alone, all of theirs are tried together. */
enum { EPI_ROUND = 16 };
/* Adds the surfaces on which the latest events chatter. */
bool epi_add_chattering(epi_nonsmooth *n, epi_constraints *set);

/* Flights shorter than this are over as good as at once. */
enum { EPI_INSTANT = 1000 /* ticks */ };

/* A jump of so many tolerances ends a phase. */
enum { EPI_JUMP = 1000 };

/* projection.c */

/* The drifts of a set of constraints as a + w z, in the multipliers z. */
typedef struct {
    ptrdiff_t count;
    double *w, *a, *z;
} epi_drifts;
epi_drifts epi_drifts_new(const epi_nonsmooth *n, const epi_constraints *set);
/* Fills in w and a, about z. */
void epi_drifts_update(epi_nonsmooth *n, const epi_constraints *set, const epi_drifts *l);
void epi_apply_impulses(epi_nonsmooth *n, const epi_constraints *set, const epi_drifts *l,
                        const double *p);
void epi_project(epi_nonsmooth *n, const epi_constraints *set, const epi_drifts *l,
                 const bool *holds);
void epi_rearm(epi_nonsmooth *n, const epi_constraints *ended);

/* decision.c */

bool epi_decide(epi_nonsmooth *n, epi_constraints *set, int old, epi_constraints *ended);

/* collapse.c */

/* Iterations that follow each other at once are a burst, which is looked at in windows of so many.
 */
enum { EPI_WINDOW = 16 };
/* At the end of a window. Returns whether it has moved the states. */
bool epi_review_burst(epi_nonsmooth *n, const epi_situation *now);

#endif
