/* What the names in an expression stand for. The typer and the compiler both ask. */
#ifndef EPI_KERNEL_NAMES_H
#define EPI_KERNEL_NAMES_H

#include "kernel/expr/expr.h"
#include "kernel/value/layout.h"

/* "a.b.c" for a name or a chain of fields, else NULL. */
const char *epi_dotted_name(epi_ctx *cx, const epi_expr *expr);
/* Searches the scopes, but not the constants or the last resorts. */
bool epi_scope_find(const epi_scope *scope, const char *name, epi_binding *binding);
/* For a name, fails if it is undefined. For a chain of fields, says whether a scope has it whole.
 * For any other expression, returns false. */
bool epi_resolve(epi_ctx *cx, const epi_scope *scope, const epi_expr *expr, epi_binding *binding);
/* For the callee of a call: the built-in function that it names, or -1 if it is something else. */
int epi_resolve_callee(epi_ctx *cx, const epi_scope *scope, const epi_expr *callee);
const epi_type *epi_binding_type(epi_ctx *cx, const epi_binding *binding);

/* The functions that enclose a part of an expression, innermost first. */
typedef struct epi_binder {
    const epi_expr *function;
    const struct epi_binder *outer;
} epi_binder;
/* Whether a name, or the first part of a dotted one, is an argument of one of them. */
bool epi_binds(const epi_binder *binder, const char *name);

typedef struct {
    const char *name;
    epi_binding binding; /* in the enclosing scope */
} epi_capture;

/* The scope of a function's body. Arguments are its locals. Each name of the enclosing scope that
 * is not a constant is captured when first found, and is then one of its parameters. */
typedef struct epi_body_scope {
    epi_scope scope;
    epi_ctx *cx;
    struct epi_body_scope *self; /* searches are given a const scope */
    const epi_scope *enclosing;
    const epi_expr *function;
    const epi_type *const *types; /* of the arguments */
    EPI_VECTOR(epi_capture) captures;
} epi_body_scope;
epi_body_scope *epi_body_scope_new(epi_ctx *cx, const epi_scope *enclosing,
                                   const epi_expr *function, const epi_type *const *types);

/* The binary operators down the left edge of a tree, outermost first. A flat sum of any length is
 * such an edge, so walks loop over it instead of recursing. */
typedef EPI_VECTOR(const epi_expr *) epi_spine;
epi_spine epi_spine_in(epi_ctx *cx, epi_spine room, const epi_expr *binary);
/* A short one stays in the caller's block. */
#define EPI_SPINE_OF(cx, binary)                                                                   \
    epi_spine_in(cx, (epi_spine){(const epi_expr *[8]){0}, 0, 8}, binary)

/* Absent if there is no such constant. */
epi_value epi_constant(epi_ctx *cx, const char *name);
void epi_suggest_constants(epi_near *near);

#endif
