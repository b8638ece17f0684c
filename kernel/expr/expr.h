/* The expression language: parse once, bind names and compile once, evaluate often. */
#ifndef EPI_KERNEL_EXPR_H
#define EPI_KERNEL_EXPR_H

#include "kernel/dialect.h"
#include "kernel/value/type.h"

typedef enum {
    EPI_EXPR_LITERAL,  /* value */
    EPI_EXPR_NAME,     /* name */
    EPI_EXPR_UNARY,    /* op, one operand */
    EPI_EXPR_BINARY,   /* op, two operands */
    EPI_EXPR_IF,       /* condition, then, else */
    EPI_EXPR_CALL,     /* callee, arguments...: a call or an index */
    EPI_EXPR_MEMBER,   /* name; receiver, arguments...: a field or a method */
    EPI_EXPR_ARRAY,    /* elements... */
    EPI_EXPR_MATRIX,   /* columns; elements by rows... */
    EPI_EXPR_RANGES,   /* start, step and end of each row... */
    EPI_EXPR_RECORD,   /* labels; fields... */
    EPI_EXPR_ORDERED,  /* likewise */
    EPI_EXPR_UNION,    /* likewise */
    EPI_EXPR_FUNCTION, /* labels; the arguments' types (NULL where omitted)..., body */
    EPI_EXPR_TEXT,     /* the pieces of a text in string mode... */
    EPI_EXPR_FOR,      /* only in equations: name; body, first index, last index */
} epi_expr_form;

typedef struct epi_expr {
    epi_expr_form form;
    epi_operator op;
    int count, columns;
    const struct epi_expr **operands;
    const char *name;
    const char **labels;
    epi_value value;
    epi_dialect dialect;   /* in which it was parsed */
    const char *from, *to; /* its place in the text, with any parentheses around it */
    bool is_enclosed;      /* there are such parentheses */
} epi_expr;

/* NULL for blank text. */
const epi_expr *epi_expr_parse(epi_ctx *cx, const char *text, epi_dialect dialect);
/* Text in string mode, with $ substitution. */
const epi_expr *epi_expr_parse_text(epi_ctx *cx, const char *text, epi_dialect dialect);

/* One `destination(channel) = value` of a transition's actions. */
typedef struct {
    const char *destination;
    const epi_expr *channel; /* NULL if none is given */
    const epi_expr *value;
} epi_assignment;
/* Returns how many there are. */
int epi_expr_parse_actions(epi_ctx *cx, const char *text, epi_dialect dialect,
                           epi_assignment **assignments);

/* Calls visit for each identifier that no enclosing `function` binds, called ones included. A
 * chain of fields `a.b.c` is visited as "a", then "a.b", then "a.b.c". */
void epi_expr_names(epi_ctx *cx, const epi_expr *expr, void (*visit)(void *user, const char *name),
                    void *user);

/* What a name stands for. */
typedef struct {
    enum {
        EPI_BOUND_CONSTANT, /* `value`, which is folded */
        EPI_BOUND_PARAM,    /* frame->params[index] */
        EPI_BOUND_LOCAL,    /* frame->locals[index] */
        EPI_BOUND_HOST,     /* a function: frame->call(frame, index, ...); `type` is its result's */
    } where;
    int index;
    epi_value value;
    const epi_type *type; /* NULL for a constant: that of its value */
} epi_binding;

/* Embed a scope as the first member of a struct that holds what `find` needs. Names that no scope
 * finds are sought among the built-in constants and functions, and then by `last_resort`. A chain
 * of fields `a.b.c` is first offered whole, as one dotted name, and then ever shorter. */
typedef struct epi_scope {
    bool (*find)(const struct epi_scope *scope, const char *name, epi_binding *binding);
    bool (*last_resort)(const struct epi_scope *scope, const char *name, epi_binding *binding);
    /* Offers the names in this scope, for an error message. */
    void (*suggest)(const struct epi_scope *scope, epi_near *near);
    const struct epi_scope *outer;
} epi_scope;

typedef struct epi_frame {
    const epi_value *params, *locals;
    epi_value (*call)(const struct epi_frame *frame, int index, const epi_value *arguments,
                      int count);
    void *user;
} epi_frame;

typedef struct epi_code epi_code;

/* The static type; unknown while that of any name in it is. */
const epi_type *epi_expr_type(epi_ctx *cx, const epi_expr *expr, const epi_scope *scope);
/* Fails on an undefined name. Code that calls `eval` keeps the scope, which must then last as long
 * as it does and be safe to search from several threads. */
const epi_code *epi_expr_compile(epi_ctx *cx, const epi_expr *expr, const epi_scope *scope);
/* If evaluation reaches a local that is absent or unknown, it stops and returns that non-token,
 * with the local's index in `detail`. */
epi_value epi_code_run(epi_ctx *cx, const epi_code *code, const epi_frame *frame);
/* Parses, compiles and runs; absent for blank text. `scope` and `frame` may be NULL. */
epi_value epi_eval(epi_ctx *cx, const char *text, epi_dialect dialect, const epi_scope *scope,
                   const epi_frame *frame);
/* Applies a function token. */
epi_value epi_apply(epi_ctx *cx, epi_value function, const epi_value *arguments, int count);
/* Calls a built-in function, or a method of arguments[0], by name. */
epi_value epi_call_function(epi_ctx *cx, const char *name, const epi_value *arguments, int count);
epi_value epi_call_method(epi_ctx *cx, const char *name, const epi_value *arguments, int count);

#endif
