/* Shorthands for the files that turn expressions into terms. */
#ifndef EPI_KERNEL_LOWER_SYMBOLIC_H
#define EPI_KERNEL_LOWER_SYMBOLIC_H

#include "kernel/lower.h"

/* A token that is larger stays off the tape. */
enum { EPI_MOST_SYMBOLIC_TERMS = 1 << 20 };

static inline epi_symbolic epi_symbolic_unknown(void) { return (epi_symbolic){EPI_UNKNOWN}; }

static inline bool epi_symbolic_is_number(epi_symbolic w) {
    return w.kind == EPI_INT || w.kind == EPI_DOUBLE;
}

static inline epi_term epi_term_of(epi_tape *tape, epi_opcode op, epi_term a) {
    return epi_tape_op(tape, op, a, 0, 0);
}

static inline epi_term epi_term_with(epi_tape *tape, epi_opcode op, epi_term a, double b) {
    return epi_tape_op(tape, op, a, epi_tape_constant(tape, b), 0);
}

/* An integer divisor that might be zero is an error that only the actor can raise. */
static inline bool epi_is_safe_divisor(const epi_tape *tape, epi_term divisor) {
    double value;
    return epi_tape_is_constant(tape, divisor, &value) && value != 0;
}

/* EPI_OP_POW, with a small constant power multiplied out. */
epi_term epi_term_power(epi_tape *tape, epi_term base, epi_term exponent);

/* symbolic_array.c */

/* Of the token's shape, with terms to fill; unknown unless it is of plain booleans or numbers. */
epi_symbolic epi_symbolic_like(epi_tape *tape, epi_value v, epi_term **terms);
/* Where at least one operand is an array or a matrix. */
epi_symbolic epi_symbolic_convert_elements(epi_symbolic w, const epi_type *type);
epi_symbolic epi_symbolic_on_elements(epi_tape *tape, epi_dialect dialect, epi_operator op,
                                      epi_symbolic a, epi_symbolic b);
epi_symbolic epi_symbolic_select_elements(epi_tape *tape, epi_symbolic condition, epi_symbolic a,
                                          epi_symbolic b);
epi_symbolic epi_symbolic_call_on_elements(epi_tape *tape, epi_dialect dialect, const char *name,
                                           const epi_symbolic *arguments, int count);
/* Only by constant indices, since one that is out of range is an error. */
epi_symbolic epi_symbolic_subscript(epi_tape *tape, epi_symbolic w, const epi_symbolic *indices,
                                    int count);

/* symbolic_record.c */

epi_symbolic epi_symbolic_constant_record(epi_tape *tape, epi_value v);
/* Of the same shape and kinds. */
epi_symbolic epi_symbolic_with_terms(epi_tape *tape, epi_symbolic like, const epi_term *terms);
/* The scalar in a token that a term of an array or a record stands for. It is absent if the token
 * has another shape or kind there. */
epi_value epi_symbolic_part(const epi_symbolic_array *shape, epi_value whole, int index);
/* Where the operands are records. */
epi_value epi_symbolic_record_token(epi_ctx *cx, epi_symbolic w, epi_term_reader *read,
                                    const void *user);
epi_symbolic epi_symbolic_convert_fields(epi_symbolic w, const epi_type *type);
epi_symbolic epi_symbolic_on_fields(epi_tape *tape, epi_dialect dialect, epi_operator op,
                                    epi_symbolic a, epi_symbolic b);
epi_symbolic epi_symbolic_select_fields(epi_tape *tape, epi_symbolic condition, epi_symbolic a,
                                        epi_symbolic b);

/* symbolic_expr.c */

/* Of an expression that is not on the tape: the terms of the largest parts that are, and move. */
epi_ints epi_symbolic_pieces(epi_ctx *cx, epi_tape *tape, const epi_expr *expr,
                             const epi_scope *scope, const epi_symbolic_source *source);
/* Appends the terms that move. */
void epi_add_pieces(epi_ctx *cx, const epi_tape *tape, epi_ints *pieces, epi_symbolic w);
/* The pieces from `first` on, if any are wanted, are zero unless the condition has this truth. */
void epi_mask_pieces(epi_tape *tape, epi_ints *pieces, int first, epi_symbolic condition,
                     bool truth);
/* A branch of a conditional, raised to the static type of the other. */
epi_symbolic epi_symbolic_widen(epi_symbolic w, const epi_type *type);
/* Of an expression that is not on the tape: the smallest part that is not. */
const epi_expr *epi_symbolic_obstacle(epi_ctx *cx, epi_tape *tape, const epi_expr *expr,
                                      const epi_scope *scope, const epi_symbolic_source *source);

/* symbolic_code.c */

/* If the result is unknown, it has added to `pieces`, unless that is NULL. */
epi_symbolic epi_symbolic_of_code(epi_ctx *cx, epi_tape *tape, const epi_code *code,
                                  const epi_symbolic_source *source, epi_ints *pieces);

/* lookup.c */

epi_symbolic epi_symbolic_lookup(epi_tape *tape, const epi_symbolic *x, int count);

#endif
