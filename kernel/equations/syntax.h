/* Statements, and places in their text. */
#ifndef EPI_KERNEL_EQUATIONS_SYNTAX_H
#define EPI_KERNEL_EQUATIONS_SYNTAX_H

#include "kernel/equations/equations.h"

/* Past the last item of a vector, which may have no memory. */
#define EPI_EQ_END(vector) ((vector).count ? (vector).items + (vector).count : (vector).items)

/* The content of one <equations> element. */
typedef struct {
    const epi_node *node;  /* the property that holds it */
    const epi_site *owner; /* what messages name */
    const char *text;      /* a copy, in which a null character ends each statement */
    size_t length;
} epi_eq_source;

typedef struct {
    const epi_eq_source *source;
    const char *at;
} epi_eq_place;

typedef enum {
    EPI_EQ_RATE,       /* target' = value */
    EPI_EQ_INITIAL,    /* initial target = value */
    EPI_EQ_DEFINITION, /* target = value */
    EPI_EQ_UNKNOWN,    /* unknown target = value */
    EPI_EQ_RESIDUAL,   /* 0 = value */
    EPI_EQ_WHEN,       /* this and the later ones are clauses: keyword value: assignments */
    EPI_EQ_EVERY,
    EPI_EQ_KEEP,
    EPI_EQ_ASSERT,
} epi_eq_form;

/* A target is a name, or a call of one with its indices. */
typedef struct {
    const epi_expr *target, *value;
    bool starts_group;
} epi_eq_assignment;

typedef struct {
    epi_eq_form form;
    epi_eq_place place;
    const epi_expr *target, *value;
    EPI_VECTOR(epi_eq_assignment) assignments;
    const epi_expr *loop; /* an EPI_EXPR_FOR whose innermost body is NULL; or NULL */
    int mode;             /* the state that holds it; 0 for none */
    /* An initial value that a parameter gives, in place of `value`. */
    const epi_node *parameter;
} epi_eq_statement;
typedef EPI_VECTOR(epi_eq_statement) epi_eq_statements;

static inline const char *epi_eq_target_name(const epi_expr *target) {
    return target->form == EPI_EXPR_CALL ? target->operands[0]->name : target->name;
}

/* Appends the statements of a text. Reports each one that is wrong, and returns false if any is;
 * without `e`, it fails at the first. */
bool epi_eq_parse(epi_ctx *cx, epi_elab *e, const epi_node *text, const epi_site *owner, int mode,
                  epi_eq_statements *statements);

/* source.c */

int epi_eq_line(epi_eq_place place);
/* The line as written, shortened if it is long. */
const char *epi_eq_quote(epi_ctx *cx, epi_eq_place place);
/* These give the file's line and column, and show the line with a caret. */
_Noreturn void epi_eq_fail(epi_ctx *cx, epi_eq_place place, const char *format, ...)
    EPI_PRINTF(3, 4);
_Noreturn void epi_eq_fail_as(epi_ctx *cx, epi_fault fault, epi_eq_place place,
                              const char *message);
void epi_eq_warn(epi_ctx *cx, epi_eq_place place, const char *message);

#endif
