/* Lowering: an actor says, as arithmetic on the tape, what it does between events.
 *
 * An actor that has lowered itself sleeps: it is neither fired nor committed, and the tape stands
 * in for it. It wakes for any iteration in which an input departs from what it was lowered with, a
 * request of its own is due (from microstep 0 of that time up to the microstep asked for), or one
 * of its alarms is true. So `lower` promises that in all other iterations `fire` would send exactly
 * these outputs, bit for bit, and `commit` would change nothing. It returns false if it cannot
 * promise that; the actor then stays awake, which is slower and always right.
 *
 * An actor that a flag of an absent port keeps from being ready sleeps without being asked. */
#ifndef EPI_KERNEL_LOWER_H
#define EPI_KERNEL_LOWER_H

#include "kernel/actor.h"
#include "kernel/tape/tape.h"

/* The terms of an array, of a matrix by rows, or of the fields of a record in turn. There is at
 * least one. */
typedef struct epi_symbolic_array {
    epi_kind element; /* boolean, int or double; unknown in a record */
    int count, columns;
    const epi_term *terms;
    const struct epi_symbolic_array *as_doubles; /* if it is of ints */
    /* Only of a record: */
    const struct epi_symbolic_field *fields;
    int field_count;
    epi_record_order order;
    epi_tape *tape; /* where converted copies go */
} epi_symbolic_array;

/* A signal between events: always absent; always a boolean, int or double given by a term; always
 * an array, a matrix or a record of those; or EPI_UNKNOWN: not on the tape. Operations on an
 * unknown symbolic value give an unknown symbolic value, and an actor that outputs one, or sets an
 * alarm by one, has declined. */
typedef struct {
    epi_kind kind;
    epi_term term;
    const epi_symbolic_array *array;
} epi_symbolic;

static inline bool epi_symbolic_is_absent(epi_symbolic w) { return w.kind == EPI_ABSENT; }

/* The token for the value of a term. */
static inline epi_value epi_scalar_token(epi_kind kind, double x) {
    if (kind == EPI_DOUBLE) return epi_double(x);
    return (epi_value){.kind = kind, .integer = kind == EPI_ABSENT ? 0 : (int64_t)x};
}

/* Arithmetic on symbolic values, exactly as on tokens; unknown where the tape has no equivalent. */

epi_symbolic epi_symbolic_constant(epi_tape *tape, epi_value v);
epi_symbolic epi_symbolic_convert(epi_symbolic w, const epi_type *type);
epi_symbolic epi_symbolic_unary_in(epi_tape *tape, epi_dialect dialect, epi_operator op,
                                   epi_symbolic a);
epi_symbolic epi_symbolic_binary_in(epi_tape *tape, epi_dialect dialect, epi_operator op,
                                    epi_symbolic a, epi_symbolic b);
/* The branches must be of one kind. */
epi_symbolic epi_symbolic_select(epi_tape *tape, epi_symbolic condition, epi_symbolic a,
                                 epi_symbolic b);
/* A built-in function of the expression language. */
epi_symbolic epi_symbolic_call_in(epi_tape *tape, epi_dialect dialect, const char *name,
                                  const epi_symbolic *arguments, int count);

static inline epi_symbolic epi_symbolic_unary(epi_tape *tape, epi_operator op, epi_symbolic a) {
    return epi_symbolic_unary_in(tape, EPI_DIALECT_PLAIN, op, a);
}
static inline epi_symbolic epi_symbolic_binary(epi_tape *tape, epi_operator op, epi_symbolic a,
                                               epi_symbolic b) {
    return epi_symbolic_binary_in(tape, EPI_DIALECT_PLAIN, op, a, b);
}
static inline epi_symbolic epi_symbolic_call(epi_tape *tape, const char *name,
                                             const epi_symbolic *arguments, int count) {
    return epi_symbolic_call_in(tape, EPI_DIALECT_PLAIN, name, arguments, count);
}

/* An array of these scalars, or a matrix if there are `columns`. */
epi_symbolic epi_symbolic_gather(epi_tape *tape, const epi_symbolic *items, int count, int columns);
static inline epi_symbolic epi_symbolic_element(epi_symbolic w, int i) {
    if (!w.array || w.array->fields || i < 0 || i >= w.array->count)
        return (epi_symbolic){EPI_UNKNOWN};
    return (epi_symbolic){w.array->element, w.array->terms[i]};
}

typedef struct epi_symbolic_field {
    const char *label; /* lasts as long as the tape */
    epi_symbolic value;
} epi_symbolic_field;
epi_symbolic_field *epi_symbolic_new_fields(epi_tape *tape, int count);
/* This keeps `fields`, whose labels differ. */
epi_symbolic epi_symbolic_record(epi_tape *tape, epi_symbolic_field *fields, int count,
                                 epi_record_order order);
epi_symbolic epi_symbolic_field_of(epi_symbolic w, const char *label);

/* The token that a symbolic value stands for, given the values of its terms. */
typedef double epi_term_reader(const void *user, epi_term term);
epi_value epi_symbolic_token(epi_ctx *cx, epi_symbolic w, epi_term_reader *read, const void *user);

/* Gives the symbolic value of a name that is bound to a parameter, a local, or (with its arguments)
 * a host function. */
typedef struct epi_symbolic_source {
    epi_symbolic (*find)(const struct epi_symbolic_source *source, const epi_binding *binding,
                         const epi_symbolic *arguments, int count);
    const struct epi_model *model; /* whose parameters they are, if any */
} epi_symbolic_source;
epi_symbolic epi_symbolic_of_expr(epi_ctx *cx, epi_tape *tape, const epi_expr *expr,
                                  const epi_scope *scope, const epi_symbolic_source *source);

/* For `lower` hooks */

epi_tape *epi_lower_tape(epi_lowering *l);
/* An input, converted to the port's type. An output that is not given is absent. A hook is called
 * in two passes. In the first only its outputs count, and EPI_LATE ports read as unknown; all else
 * that it declares counts in the second. */
epi_symbolic epi_lower_in(epi_lowering *l, int port, int channel);
void epi_lower_out(epi_lowering *l, int port, int channel, epi_symbolic w);
bool epi_lower_is_second_pass(const epi_lowering *l);
/* A parameter by its index in the actor's table, and by its index in the model. */
epi_symbolic epi_lower_param(epi_lowering *l, int param);
epi_symbolic epi_lower_variable(epi_lowering *l, int param);
/* The time of the actor's director, in seconds. */
epi_symbolic epi_lower_time(epi_lowering *l);
/* A token in the actor's state struct (not in a list), which is read again after each commit. */
epi_symbolic epi_lower_held(epi_lowering *l, const epi_value *token);
/* The lowering holds only while these bytes of the state struct stay as they are now. */
void epi_lower_assume(epi_lowering *l, const void *bytes, size_t size);
/* Wakes the actor whenever a boolean symbolic value is true. */
void epi_lower_alarm(epi_lowering *l, epi_symbolic condition);

/* The value of one of the actor's continuous states, and its derivative. */
struct epi_variable;
epi_symbolic epi_lower_state(epi_lowering *l, struct epi_variable *variable);
void epi_lower_rate(epi_lowering *l, struct epi_variable *variable, epi_symbolic rate);

/* Keeps `watch` as if the actor saw `input` at every commit, and wakes the actor for any stage in
 * which the input has moved from watch->previous onto or across `level`. */
struct epi_watch;
void epi_lower_watch(epi_lowering *l, struct epi_watch *watch, epi_symbolic input,
                     epi_symbolic level);

/* No step is longer than this while the actor sleeps. */
void epi_lower_longest_step(epi_lowering *l, epi_symbolic seconds);

/* A signal as it was a delay ago; and what to keep the past of. See kernel/support/past.h. */
struct epi_past;
epi_symbolic epi_lower_delayed(epi_lowering *l, struct epi_past *past, epi_symbolic delay);
void epi_lower_past(epi_lowering *l, struct epi_past *past, epi_symbolic input, epi_symbolic delay,
                    bool is_fixed);

/* An impact law, as mathematics. The actor applies it itself; a director needs it for what follows
 * once impacts die away. `gap` is positive on the allowed side, and `after[i]` is the value that
 * the law gives to `variables[i]`, from the values before. A constraint holds from the start, where
 * another law is only a reset. */
void epi_lower_impact(epi_lowering *l, epi_symbolic gap, epi_symbolic active, bool is_constraint,
                      struct epi_variable *const *variables, const epi_symbolic *after, int count);
/* The same for a constraint that the actor keeps by sending impulses to other actors' states. One
 * that opens the gap changes `velocities[i]` in proportion to `pushes[i]`. It declares nothing
 * unless each of those is a state. Bodies whose gap stays within `reach` are in contact. */
void epi_lower_contact(epi_lowering *l, epi_symbolic gap, double reach,
                       const epi_symbolic *velocities, const epi_symbolic *pushes, int count);

/* For the `lower` hooks of directors, which run once or more for the outputs (the first pass), with
 * inputs that may still be unknown, and then once for all else. */

/* Lowers a child, which counts only while the boolean `active` is true. Returns false if it
 * declines. */
bool epi_lower_child(epi_lowering *l, epi_actor *child, epi_symbolic active);
/* The symbolic value that arrives at a receiver, and a way to set it. */
epi_symbolic epi_lower_channel(epi_lowering *l, const epi_channel *channel);
void epi_lower_put(epi_lowering *l, const epi_channel *channel, epi_symbolic w);
/* Carries the symbolic values of the composite's EPI_IN or EPI_OUT ports across its boundary. */
void epi_lower_pass(epi_lowering *l, unsigned direction);
/* The composite's clock keeps up with the enclosing one while it sleeps, and steps that follow a
 * step are no longer than `longest_step`, unless that is absent. */
void epi_lower_clock(epi_lowering *l, epi_symbolic longest_step);

/* Ready-made hooks: for an actor that does nothing while all its inputs are absent, and for one
 * that does nothing, whatever its continuous inputs, except at the times that it requests. */
bool epi_lower_reactive(epi_lowering *l, epi_actor *a);
bool epi_lower_timed(epi_lowering *l, epi_actor *a);

#endif
