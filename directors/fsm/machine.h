/* A state machine in a run. Throughout, `m` is the actor of a bare machine or of a controller. */
#ifndef EPI_DIRECTORS_FSM_MACHINE_H
#define EPI_DIRECTORS_FSM_MACHINE_H

#include "directors/fsm/plan.h"
#include "kernel/director.h"
#include "kernel/support/accuracy.h"
#include "kernel/support/random.h"

typedef enum {
    EPI_REACTING,
    EPI_COMMITTING,
    EPI_STARTING,
    EPI_REHEARSING, /* the start that is made once before the run, to find the initial outputs */
    EPI_PEEKING,    /* guards are evaluated without asking for firings */
} epi_machine_phase;

typedef struct {
    epi_list locals;
    epi_list records;         /* of its comparisons, as of the last snapshot */
    epi_list initial_outputs; /* the ports written when it starts */
    /* Lists of ints that are empty between reactions: */
    epi_list chain;        /* the transitions chosen in the latest firing */
    epi_list picked;       /* the nondeterministic choices of this reaction */
    epi_list fired, aides; /* refinements to postfire: of states, and of transitions */
    epi_list withheld;     /* ports that a guard stuck at an unknown input may yet assign */
    epi_list visited;      /* states, in a search */
    epi_random random;
    double draw, share;      /* for probability(): this reaction's number, and the part given out */
    epi_time entered, alarm; /* for timeout(): since when, and the earliest firing requested */
    int current;
    int rescue; /* 1 + the error transition that has handled a model error */
    epi_machine_phase phase;
    bool preempted, chain_waits;
} epi_machine_state;

static inline const epi_machine *epi_machine_of(const epi_actor *m) { return m->plan; }
static inline epi_machine_state *epi_state_of(const epi_actor *m) { return m->state; }
static inline const epi_mode *epi_current_mode(const epi_actor *m) {
    return &epi_machine_of(m)->modes.items[epi_state_of(m)->current];
}
static inline epi_value *epi_locals(const epi_actor *m) {
    return epi_list_token(&epi_state_of(m)->locals, 0);
}
static inline epi_value *epi_error_locals(const epi_actor *m) {
    return epi_locals(m) + (ptrdiff_t)EPI_LOCALS_PER_INPUT * epi_machine_of(m)->inputs.count;
}
static inline epi_actor *epi_refinement(const epi_actor *m, epi_ints refinements, int index) {
    return &m->run->actors[refinements.items[index]];
}

static inline int epi_int_at(const epi_list *list, int index) {
    return *(int *)epi_list_at(list, index);
}
static inline void epi_push_int(epi_ctx *cx, epi_list *list, int item) {
    *(int *)epi_list_push(cx, list, (epi_shape)EPI_SHAPE(int, 0, 0)) = item;
}
static inline bool epi_list_has(const epi_list *list, int item) {
    for (int i = 0; i < epi_list_count(list); i++)
        if (epi_int_at(list, i) == item) return true;
    return false;
}
static inline int epi_transition_index(const epi_actor *m, const epi_transition *t) {
    return (int)(t - epi_machine_of(m)->transitions.items);
}
static inline const epi_transition *epi_chain_at(const epi_actor *m, int index) {
    return &epi_machine_of(m)->transitions.items[epi_int_at(&epi_state_of(m)->chain, index)];
}

/* Inputs and guards */

void epi_machine_read(epi_actor *m);
/* Gives the names of inputs that have no token the values of the variables that they hide. */
void epi_machine_fall_back(epi_actor *m);
epi_value epi_machine_evaluate(epi_actor *m, const epi_code *code);
/* True, false, or the absent or unknown input at which evaluation stopped. */
epi_value epi_guard_value(epi_actor *m, const epi_transition *t);
/* The same without side effects. */
epi_value epi_guard_peek(epi_actor *m, const epi_transition *t);
epi_value epi_part_value(epi_actor *m, const epi_guard_part *part);
static inline bool epi_is_true(epi_value v) { return v.kind == EPI_BOOL && v.integer; }

typedef struct {
    const epi_transition *chosen;
    bool waits; /* a guard mentions an unknown input */
} epi_selection;
/* Selects among the transitions that have all the flags `wanted` and none of `unwanted`. */
epi_selection epi_select(epi_actor *m, const epi_mode *mode, unsigned wanted, unsigned unwanted);
/* Whether one that leaves the current state, with none of those flags, could be selected now. */
bool epi_has_candidate(epi_actor *m, unsigned unwanted);

/* Reactions */

void epi_run_output_actions(epi_actor *m, const epi_transition *t);
void epi_run_set_actions(epi_actor *m, const epi_transition *t);
/* Chooses a transition, and the immediate ones that follow it. */
void epi_machine_follow(epi_actor *m, const epi_transition *t);
/* The first immediate transition to take from a state, or NULL. */
const epi_transition *epi_machine_next_immediate(epi_actor *m, const epi_mode *mode);
void epi_machine_fire(epi_actor *m);
/* A firing in which no guard is evaluated. */
void epi_machine_fire_refinements(epi_actor *m);
void epi_machine_commit(epi_actor *m);
void epi_machine_set_up(epi_actor *m);
void epi_machine_start(epi_actor *m);
/* Tells the run's observer of the state just entered, and of those in force below it. */
void epi_machine_tell_state(const epi_actor *m, const epi_transition *t);
/* Drops the choices of the reaction in progress. */
void epi_machine_forget_choices(epi_actor *m);
/* Whether no transition can write an output in this reaction, whatever becomes known. */
bool epi_machine_leaves_unwritten(epi_actor *m, int port);

/* Refinements */

void epi_refinements_fire(epi_actor *m, epi_ints refinements, epi_list *fired);
void epi_refinements_reset(epi_actor *m, const epi_mode *mode);
void epi_refinement_suspend(epi_actor *m, epi_actor *refinement);
void epi_refinements_resume(epi_actor *m, const epi_mode *mode);
/* Fires the current ones; returns the error transition that handles a failure of theirs. */
const epi_transition *epi_refinements_fire_protected(epi_actor *m);
/* The error transition that has handled a model error since the last call, or NULL. */
const epi_transition *epi_take_rescue(epi_actor *m);
/* Offers a model error to the innermost modal model around `cause`. Returns whether it is handled.
 */
bool epi_handle_model_error(epi_actor *cause, const char *message);

#endif
