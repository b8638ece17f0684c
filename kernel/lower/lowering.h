/* The director's side of lowering: running the hooks, and what they have declared. */
#ifndef EPI_KERNEL_LOWERING_H
#define EPI_KERNEL_LOWERING_H

#include "kernel/director.h"
#include "kernel/lower.h"
#include "kernel/stepping.h"
#include "kernel/system/system.h"

#include <math.h>

/* A leaf that is loaded from one of three things. */
typedef struct {
    epi_term term;
    epi_kind kind;
    const epi_value *token;
    const epi_actor *clock_owner; /* how far its clock lags, in ticks */
    epi_actor *suggester;         /* the step size that it suggests */
    /* Where the token is an array, a matrix or a record: its shape, and which element this is. */
    const epi_symbolic_array *array;
    int element;
    const epi_actor *actor; /* the first that asked for it */
} epi_hold;
typedef EPI_VECTOR(epi_hold) epi_holds_list;

typedef struct {
    const void *bytes, *copy;
    size_t size;
} epi_assumption;

typedef enum { EPI_EITHER_WAY, EPI_RISING, EPI_FALLING } epi_direction;

static inline bool epi_has_crossed(epi_watch u, double level, epi_direction direction) {
    if (!((u.previous - level) * (u.latest - level) < 0 || u.latest == level)) return false;
    return (u.latest > u.previous && direction != EPI_FALLING) ||
           (u.latest < u.previous && direction != EPI_RISING);
}

/* The step that would end half the tolerance past the level, if the input were a straight line. */
static inline double epi_landing_size(epi_watch u, double level, double tolerance, double size) {
    return (fabs(u.previous - level) + tolerance / 2) * size / fabs(u.latest - u.previous);
}

/* epi_lower_watch, for an actor that acts only if epi_has_crossed. Where a stage of a compatible
 * solver is `tolerance` or more past the level, all that it does is to set *overshot, and later to
 * clear it and ask for epi_landing_size. That is done for it while it sleeps. */
void epi_lower_crossing(epi_lowering *l, epi_watch *watch, epi_symbolic input, epi_symbolic level,
                        epi_direction direction, double tolerance, bool *overshot);

typedef struct {
    epi_watch *watch;
    const epi_actor *actor;
    epi_term input, level; /* the input is NaN while the actor is inactive */
    epi_direction direction;
    double tolerance;
    bool *overshot; /* NULL if it was declared by epi_lower_watch */
    int reflex;     /* 1 + the index to give its reflex, or 0 */
} epi_watcher;

typedef struct {
    const epi_actor *actor;
    epi_term condition;
    int reflex; /* as for a watcher */
} epi_alarm;

/* The director, as it keeps the states of an actor that sleeps. */
typedef struct epi_keeper {
    void (*latch)(struct epi_keeper *keeper, epi_actor *a); /* its inputs, as a firing would */
    void (*fetch)(struct epi_keeper *keeper, epi_variable *variable);
    /* These two tell of changes, once all has been fetched. The token is a double. */
    void (*store)(struct epi_keeper *keeper, const epi_variable *variable);
    void (*hold)(struct epi_keeper *keeper, const epi_value *token);
    void (*follow_up)(struct epi_keeper *keeper, epi_actor *a); /* asks for another microstep */
} epi_keeper;

/* Does what the commit would, with no firing before it, if the actor has only one cause to wake. */
typedef void epi_reflex(epi_actor *a, int index, epi_watch watch, epi_keeper *keeper);
/* For an actor whose request is due: the index to give its reflex, or one of these. */
enum { EPI_NOTHING_DUE = -1, EPI_MUST_WAKE = -2 };
typedef int epi_due_reflex(epi_actor *a);
void epi_lower_due_reflex(epi_lowering *l, epi_due_reflex *due);
/* The actor's later watches and alarms need not wake it; with NULL they do again. */
void epi_lower_reflex(epi_lowering *l, epi_reflex *reflex, int index);

typedef struct {
    epi_actor *composite;
    epi_term active;
    /* The director's, while it sleeps: it is so many microsteps ahead, until a step is tried. */
    int64_t lead, lead_generation;
} epi_inner_clock;

typedef struct {
    epi_variable *variable;
    const epi_actor *actor;
    epi_term state;
    epi_term rate, active; /* both zero while it is inactive, or if its child is unlowered */
} epi_lowered_variable;

typedef struct {
    struct epi_past *past;
    const epi_actor *actor;
    epi_term input, active;
} epi_lowered_past;

/* For an analysis: what gives a held leaf its value. */
typedef struct {
    /* `term` is a residual that the leaf makes zero; or what it is given at each tick; or the
     * signal that it is a delayed copy of. It is 0 if it is not on the tape. */
    enum { EPI_TIE_LOOP, EPI_TIE_SAMPLE, EPI_TIE_DELAY } kind;
    epi_term leaf, term, active;
    const epi_actor *actor;
    const char *name; /* of the leaf, or NULL */
} epi_tie;

/* What one child of the lowering director has declared, for itself and all inside it. */
typedef struct {
    bool unlowered; /* it declined, and never sleeps */
    /* The declarations hold, if only for accurate solvers: it declined just for the sake of actors
     * inside it, such as plotters, on which no state and no guard depends. */
    bool is_described, has_bystander;
    bool has_own_bystander; /* one that is the model's, and no hidden probe of a report */
    bool had_ended;         /* assumed, like the bytes in `assumptions` */
    int first_variable, variable_count;
    epi_holds_list holds;
    EPI_VECTOR(epi_assumption) assumptions;
    EPI_VECTOR(epi_watcher) watchers;
    EPI_VECTOR(epi_alarm) alarms;
    EPI_VECTOR(epi_impact) impacts;
    EPI_VECTOR(epi_lowered_past) pasts;
    EPI_VECTOR(epi_inner_clock) clocks; /* outermost first */
    epi_ints seen;                      /* see epi_lower_seen */
    epi_reflex *reflex;
    epi_due_reflex *due_reflex;
    epi_term longest_step; /* or 0 */
} epi_lowered_child;

/* Whether it would be unlowered with no report. Only that may shape the steps or the samples. */
static inline bool epi_is_unlowered_itself(const epi_lowered_child *child) {
    return !child->is_described || child->has_own_bystander;
}

typedef enum {
    EPI_LOWER_EXACTLY, /* bit for bit, where a local time is a whole number of ticks */
    EPI_LOWER_SMOOTHLY,
} epi_lowering_manner;

/* For an explanation: how an actor has fared in the second pass. */
typedef struct {
    bool has_declined;
    const char *reason; /* if it has given one: what is in the way, and what to write instead */
} epi_verdict;

struct epi_lowering {
    epi_ctx *cx;
    epi_actor *director;
    epi_lowering_manner manner;
    bool keeps_pasts; /* the director records them from its steps */
    /* Nobody will sleep on this tape. The unknowns of loops are held leaves, with ties, and a rate
     * that is not on the tape is the term 0. */
    bool is_for_analysis;
    EPI_VECTOR(epi_tie) ties;
    epi_verdict *verdicts; /* by unit; NULL unless they are wanted */
    epi_tape *tape;
    epi_term time; /* 0 if nothing reads it */
    /* By rank. Most declare nothing, and share `undescribed` or `plain`. */
    epi_lowered_child **children;
    epi_lowered_child undescribed, plain;
    /* All states that the director integrates, nested ones too; their leaves are consecutive. */
    EPI_VECTOR(epi_lowered_variable) variables;
    epi_holds_list params;
    epi_symbolic *symbolics; /* by receiver, from first_receiver */
    int first_receiver, receivers;
    /* While a hook runs: */
    bool second_pass, declined;
    epi_actor *actor;
    epi_lowered_child *child;
    int rank;
    epi_term active;
    int reflex;
    epi_table leaves;          /* by the address that they stand for */
    struct epi_tracer *tracer; /* NULL unless an instant is traced: see kernel/trace.h */
};

static inline epi_domain epi_domain_of_director(const epi_actor *a) {
    return a->inside ? a->def->directing->domain : EPI_DOMAIN_OTHER;
}

/* Whether what is inside an actor takes part in the steps of a Continuous director around it. */
static inline bool epi_shares_steps(const epi_actor *a) {
    const epi_domain domain = epi_domain_of_director(a);
    return domain == EPI_DOMAIN_CONTINUOUS || domain == EPI_DOMAIN_MODAL ||
           domain == EPI_DOMAIN_CASE;
}

/* Everything is allocated in cx->arena. All symbolic values start unknown, except those of
 * receivers that nothing inside feeds, which are absent; all children start unlowered. */
epi_lowering *epi_lowering_new(epi_actor *director, epi_lowering_manner manner);
/* Makes the symbolic values of a range of receivers what they are at first. */
void epi_lowering_forget(epi_lowering *l, int first, int count);
/* Makes a child that which declares, with a record of its own. */
void epi_lowering_turn_to(epi_lowering *l, int rank);
/* The first pass of one child, which may be repeated as more of its inputs become known. */
void epi_lowering_outputs(epi_lowering *l, epi_actor *child);
/* The second pass of one child, which decides whether it is unlowered. */
void epi_lowering_declarations(epi_lowering *l, epi_actor *child);

/* Makes ports and parameters those of another actor, and returns the one whose they were. */
static inline epi_actor *epi_lower_as(epi_lowering *l, epi_actor *a) {
    epi_actor *previous = l->actor;
    l->actor = a;
    return previous;
}
/* Calls the `lower` hook of the actor that is being lowered, which is ready to fire. */
bool epi_lower_by_hook(epi_lowering *l, epi_actor *a);

/* In the second pass: whether the first has given channel 0 of an output a term. */
bool epi_lower_has_sent(epi_lowering *l, int port);

/* In the second pass of an actor that declines: it computes this term on its way, so the switches
 * in it are events. */
void epi_lower_seen(epi_lowering *l, epi_term term);

/* Where the actor that is being lowered may leave its reason to decline; NULL if nobody asks. */
static inline const char **epi_lower_reason(const epi_lowering *l) {
    return l->verdicts && l->second_pass ? &l->verdicts[l->actor->unit->index].reason : NULL;
}

/* For an actor that does not fire between events: it is still asked about step sizes, and gives
 * the same answer each time. */
void epi_lower_idle_suggestion(epi_lowering *l);
/* The leaf of a scalar that is held, or 0. */
epi_term epi_lowered_leaf(const epi_lowering *l, const epi_value *token);
/* Whether no other child of the director than this has asked for a hold's leaf. */
bool epi_lowered_is_own(const epi_lowering *l, const epi_value *token, int rank);
/* The place of a continuous state of the child that is being lowered. */
int epi_lowered_index(epi_lowering *l, const epi_variable *variable);
/* What a hold's leaf should be now. Returns false if its token has changed kind. */
bool epi_hold_read(const epi_lowering *l, const epi_hold *hold, double *value);

#endif
