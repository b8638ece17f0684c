/* The type lattice. Types are immutable; structured ones live in the arena they were made in. */
#ifndef EPI_KERNEL_TYPE_H
#define EPI_KERNEL_TYPE_H

#include "kernel/value/value.h"

typedef struct epi_type {
    epi_kind kind;
    /* An array's length (-1: any), or the number of fields or arguments. */
    int count;
    /* Of an array; of a matrix (NULL: any matrix); or a function's result. */
    const struct epi_type *element;
    const struct epi_type *const *members; /* fields or arguments */
    const char *const *labels;             /* of fields, sorted */
} epi_type;

/* The most general type of a kind, from a static table. */
const epi_type *epi_type_basic(epi_kind kind);
const epi_type *epi_type_array(epi_ctx *cx, const epi_type *element, int length);
const epi_type *epi_type_matrix(epi_ctx *cx, const epi_type *element);
/* The labels may come in any order. */
const epi_type *epi_type_record(epi_ctx *cx, const char *const *labels,
                                const epi_type *const *fields, int count);
/* NULL if there is no such field. */
const epi_type *epi_type_field(const epi_type *record, const char *label);
const epi_type *epi_type_of(epi_ctx *cx, epi_value v);
/* A token whose type is exactly `type`: a zero, or a placeholder such as `general`. */
epi_value epi_type_example(epi_ctx *cx, const epi_type *type);

bool epi_type_equal(const epi_type *a, const epi_type *b);
/* a ≤ b: a converts to b. */
bool epi_type_fits(const epi_type *a, const epi_type *b);
const epi_type *epi_type_lub(epi_ctx *cx, const epi_type *a, const epi_type *b);
const epi_type *epi_type_glb(epi_ctx *cx, const epi_type *a, const epi_type *b);
const char *epi_type_print(epi_ctx *cx, const epi_type *type);

/* Fails unless v's type is at most `type`. An unknown type leaves v as it is. */
epi_value epi_convert(epi_ctx *cx, epi_value v, const epi_type *type);

/* The same for a type that was inferred: an integer that overflowed goes on as a double. */
epi_value epi_convert_inferred(epi_ctx *cx, epi_value v, const epi_type *type);
/* The type with a double for each integer in it, which is that of an ordinary quotient. */
const epi_type *epi_type_real(epi_ctx *cx, const epi_type *type);
/* Whether a token of the type converts, provided that its doubles are whole. */
bool epi_type_may_fit(epi_ctx *cx, const epi_type *type, const epi_type *wanted);

#endif
