/* Tracing: an actor says, as arithmetic on a tape, what it does in the microsteps of one event.
 *
 * An instant that keeps coming back, such as the tick of a sampler, is compiled to a *reaction*: a
 * program, conditions under which it holds, and effects. Its actors then sleep through it.
 *
 * The hooks run on a lowering (kernel/lower.h) whose terms also have their values in the instant at
 * hand. A hook may branch on those, and the reaction then holds only where they lead the same way.
 * It changes nothing itself: it reads and writes state through the calls below, and must write just
 * what `fire` and `commit` would. Where those would fail, or do anything unusual, it returns false,
 * and the actors are fired instead, which is slower and always right.
 *
 * An actor with no hooks can take part only as `lower` describes it: with no request due, and with
 * no event on an input unless it has no state. */
#ifndef EPI_KERNEL_TRACE_H
#define EPI_KERNEL_TRACE_H

#include "kernel/lower.h"

/* Each hook is optional. */
typedef struct epi_tracing {
    /* One microstep, in the two passes of `lower`: outputs in both, and all else in the second. By
     * default `lower` says it, whatever the inputs. It is for a child of the director itself. */
    bool (*react)(epi_lowering *l, epi_actor *a);
    /* `start`, as a refinement is reset; the runtime sees to children. It must ask for no firing.
     */
    bool (*start)(epi_lowering *l, epi_actor *a);
    bool (*changed)(epi_lowering *l, epi_actor *a, int param);
    /* `react` uses no time, and of microsteps only their order and which one ends the step. It then
     * holds inside a nested Continuous, SDF or DE director too, which has a clock of its own. */
    bool is_timeless;
    /* The same but for EPI_FIELD_TIME, which holds inside a DE director that keeps the same time.
     */
    bool only_reads_time;
} epi_tracing;

/* For an actor whose state matters only where `lower` declines; and for one that only records. */
extern const epi_tracing epi_traces_as_lowered, epi_traces_as_recorder;

/* Numbers and booleans */

static inline epi_term epi_trace_number(epi_lowering *l, double x) {
    return epi_tape_constant(epi_lower_tape(l), x);
}
static inline epi_term epi_trace_op(epi_lowering *l, epi_opcode op, epi_term a, epi_term b) {
    return epi_tape_op(epi_lower_tape(l), op, a, b, 0);
}
static inline epi_symbolic epi_trace_real(epi_term x) { return (epi_symbolic){EPI_DOUBLE, x}; }

/* Branching. The term 0 is one that is not on the tape, and spoils the trace. */
bool epi_trace_if(epi_lowering *l, epi_term condition);
static inline bool epi_trace_holds(epi_lowering *l, epi_term a, epi_opcode comparison, double b) {
    return epi_trace_if(l, a ? epi_trace_op(l, comparison, a, epi_trace_number(l, b)) : 0);
}

/* The value of a term that takes few, all whole, since each needs a reaction of its own. */
int64_t epi_trace_fix(epi_lowering *l, epi_term x);

/* State. A token is read by epi_lower_held, and a continuous state by epi_lower_state. */

typedef enum {
    EPI_FIELD_DOUBLE,
    EPI_FIELD_BOOL,
    EPI_FIELD_INT32,
    EPI_FIELD_INT64,
    EPI_FIELD_TIME, /* an epi_time, as ticks from now */
    /* These are the tracer's own. */
    EPI_FIELD_TOKEN,
    EPI_FIELD_ITEM,
    EPI_FIELD_REGISTER,
    EPI_FIELD_NOW,
    EPI_FIELD_PEEK,
    EPI_FIELD_NOTE,
} epi_field;

/* A member of a struct that stays in place. */
epi_term epi_trace_get(epi_lowering *l, epi_field type, const void *member);
void epi_trace_set(epi_lowering *l, epi_field type, void *member, epi_term x);
int64_t epi_trace_fixed(epi_lowering *l, epi_field type, const void *member);
/* A token that `lower` has held must keep its kind. */
void epi_trace_hold(epi_lowering *l, epi_value *token, epi_symbolic w);
/* A list whose items begin with tokens. */
epi_symbolic epi_trace_item(epi_lowering *l, const epi_list *list, int index);
/* Adds an item at the back and drops the first. Returns false unless there are `length`. */
bool epi_trace_slide(epi_lowering *l, epi_list *list, epi_symbolic w, int length);
void epi_trace_set_item(epi_lowering *l, epi_list *list, int index, epi_symbolic w);
/* State of any other shape, as it is before the instant: what a function with no effects returns.
 */
typedef double epi_peek(epi_actor *a, int index);
epi_term epi_trace_peek(epi_lowering *l, epi_peek *peek, epi_actor *a, int index);
/* What is kept only from one microstep to a later one, by any address. It starts absent. */
epi_symbolic *epi_trace_note(epi_lowering *l, const void *key);
/* The same for a count, which starts at 0. */
static inline int *epi_trace_count(epi_lowering *l, const void *key) {
    return &epi_trace_note(l, key)->term;
}

void epi_trace_set_state(epi_lowering *l, struct epi_variable *variable, epi_term x);
/* Commits the input of a watch that `lower` has declared, and returns the previous one. */
epi_term epi_trace_watch(epi_lowering *l, const struct epi_watch *watch, epi_term input);
/* epi_assign. */
void epi_trace_assign(epi_lowering *l, int param, epi_symbolic w);
/* The same for a token from the port of a port parameter. */
void epi_trace_update(epi_lowering *l, const epi_actor *a, int port);
/* epi_start, for a refinement or an actor in one; and whether it and all in it have hooks for that.
 */
bool epi_can_trace_start(const epi_actor *a);
bool epi_trace_start(epi_lowering *l, epi_actor *a);

/* Time. An instant begins with the end of a step, at microstep 0. */

int epi_trace_microstep(const epi_lowering *l);
/* Whether the director's child that is being traced had asked for this time before it came. */
bool epi_trace_is_due(const epi_lowering *l);
/* epi_time_nearest. */
epi_term epi_trace_ticks(epi_lowering *l, epi_term seconds);
/* epi_request_tag, for so many ticks from now. */
void epi_trace_request(epi_lowering *l, epi_term ticks, int microstep);
static inline void epi_trace_request_now(epi_lowering *l) {
    epi_trace_request(l, epi_trace_number(l, 0), 1);
}

/* Whether epi_scalar_token can make it. */
bool epi_trace_is_token(epi_lowering *l, epi_symbolic w);
/* Anything else that a reaction is to do, at the present tag. State is written only after it. */
typedef struct epi_effect {
    void (*apply)(const struct epi_effect *effect, double value, epi_time now);
    void *target;
    int32_t numbers[3];
    int32_t place; /* the tracer's */
} epi_effect;
void epi_trace_effect(epi_lowering *l, epi_effect effect, epi_term value);
/* A copy that lasts as long as the reaction, for the target of an effect. */
void *epi_trace_keep(epi_lowering *l, const void *bytes, size_t size);

/* For a `react` hook: the actor takes part as if it had no hooks. */
bool epi_trace_as_lowered(epi_lowering *l, epi_actor *a);
/* For that of a director: epi_lower_child, for one that shares the time and the microsteps of the
 * outermost director, and so may use its own `react`. */
bool epi_trace_child(epi_lowering *l, epi_actor *child);

#endif
