/* The static type of an expression. */
#include "kernel/expr/builtin.h"
#include "kernel/expr/code.h"

typedef struct {
    epi_ctx *cx;
    bool met_unknown;
} typer;

static const epi_type *type_of(typer *t, const epi_expr *expr, const epi_scope *scope);

static const epi_type **types_of(typer *t, const epi_expr *expr, int first, int end,
                                 const epi_scope *scope) {
    const epi_type **types = EPI_NEW(t->cx, const epi_type *, end - first);
    for (int k = first; k < end; k++)
        types[k - first] =
            expr->operands[k] ? type_of(t, expr->operands[k], scope) : epi_type_basic(EPI_GENERAL);
    return types;
}

/* Of ordinary arithmetic, up to the power. */
static const epi_type *of_arithmetic(epi_ctx *cx, const epi_expr *expr, const epi_type *left,
                                     const epi_type *right) {
    const epi_expr *last = expr->operands[1];
    const bool is_natural =
        last->form == EPI_EXPR_LITERAL && last->value.kind == EPI_INT && last->value.integer >= 0;
    if (expr->op == EPI_POWER && (is_natural || left->kind == EPI_MATRIX || left->kind == EPI_FIX ||
                                  (left->kind == EPI_LONG && epi_is_whole(right->kind))))
        return left;
    const epi_type *common = epi_type_lub(cx, left, right);
    const bool is_mixed = epi_element_type(common)->kind == EPI_SCALAR;
    if (expr->op != EPI_DIVIDE && expr->op != EPI_POWER && !is_mixed) return common;
    return epi_type_lub(cx, epi_type_real(cx, left), epi_type_real(cx, right));
}

static const epi_type *of_binary(typer *t, const epi_expr *expr, const epi_scope *scope) {
    const epi_spine spine = EPI_SPINE_OF(t->cx, expr);
    const epi_type *type = type_of(t, spine.items[spine.count - 1]->operands[0], scope);
    for (int k = spine.count; k--;) {
        const epi_operator op = spine.items[k]->op;
        const epi_type *right = type_of(t, spine.items[k]->operands[1], scope);
        if (op >= EPI_EQUAL)
            type = epi_type_basic(EPI_BOOL);
        else if (op <= EPI_POWER && expr->dialect == EPI_DIALECT_PLAIN)
            type = of_arithmetic(t->cx, spine.items[k], type, right);
        else if (op != EPI_POWER && op < EPI_SHIFT_LEFT)
            type = epi_type_lub(t->cx, type, right);
    }
    return type;
}

static const epi_type *of_function(typer *t, const epi_expr *expr, const epi_scope *scope) {
    const int count = expr->count - 1;
    const epi_type **arguments = types_of(t, expr, 0, count, scope);
    const epi_body_scope *body = epi_body_scope_new(t->cx, scope, expr, arguments);
    return epi_type_function(t->cx, arguments, count,
                             type_of(t, expr->operands[count], &body->scope));
}

static const epi_type *indexed(const epi_type *type) {
    return type->kind == EPI_FUNCTION ? type->element : epi_element_type(type);
}

static const epi_type *of_call(typer *t, const epi_expr *expr, const epi_scope *scope) {
    const int id = epi_resolve_callee(t->cx, scope, expr->operands[0]);
    const epi_type **types = types_of(t, expr, id >= 0, expr->count, scope);
    if (t->met_unknown) return epi_type_basic(EPI_UNKNOWN);
    return id >= 0 ? epi_builtin_type(t->cx, id, types, expr->count - 1) : indexed(types[0]);
}

static const epi_type *of_member(typer *t, const epi_expr *expr, const epi_scope *scope) {
    const epi_type **types = types_of(t, expr, 0, expr->count, scope);
    if (t->met_unknown) return epi_type_basic(EPI_UNKNOWN);
    const epi_type *receiver = types[0], *field = epi_type_field(receiver, expr->name);
    const int id = epi_builtin_find(EPI_METHODS, expr->dialect, expr->name);
    if (field && expr->count == 1) return field;
    if (id >= 0 && receiver->kind != EPI_OBJECT)
        return epi_builtin_type(t->cx, id, types, expr->count);
    if (field) return indexed(field);
    if (receiver->kind == EPI_OBJECT || receiver->kind == EPI_GENERAL || receiver->kind == EPI_NIL)
        return epi_type_basic(EPI_GENERAL);
    epi_near near = {.wanted = expr->name};
    for (int k = 0; receiver->labels && k < receiver->count; k++)
        epi_near_offer(&near, receiver->labels[k]);
    if (!near.best) epi_builtin_suggest(EPI_METHODS, &near);
    epi_raise(t->cx, "the type %s has no field or method '%s'%s", epi_type_print(t->cx, receiver),
              expr->name, epi_near_hint(t->cx, &near));
}

static const epi_type *of_constructor(typer *t, const epi_expr *expr, const epi_scope *scope) {
    const epi_type **types = types_of(t, expr, 0, expr->count, scope);
    if (expr->labels)
        return epi_type_labelled(t->cx, expr->form == EPI_EXPR_UNION ? EPI_UNION : EPI_RECORD,
                                 expr->labels, types, expr->count);
    const epi_type *bound = epi_type_basic(EPI_UNKNOWN);
    for (int k = expr->form == EPI_EXPR_IF; k < expr->count; k++)
        if (expr->form != EPI_EXPR_RANGES || k % 3 != 2)
            bound = epi_type_lub(t->cx, bound, types[k]);
    switch (expr->form) {
    case EPI_EXPR_TEXT: return epi_type_basic(EPI_STRING);
    case EPI_EXPR_ARRAY: return epi_type_array(t->cx, bound, expr->count);
    case EPI_EXPR_MATRIX:
    case EPI_EXPR_RANGES: return epi_type_matrix(t->cx, bound);
    default: return bound;
    }
}

static const epi_type *type_of(typer *t, const epi_expr *expr, const epi_scope *scope) {
    epi_binding binding;
    if (epi_resolve(t->cx, scope, expr, &binding)) {
        const epi_type *type = epi_binding_type(t->cx, &binding);
        t->met_unknown |= type->kind == EPI_UNKNOWN;
        return type;
    }
    switch (expr->form) {
    case EPI_EXPR_LITERAL: return epi_type_of(t->cx, expr->value);
    case EPI_EXPR_BINARY: return of_binary(t, expr, scope);
    case EPI_EXPR_FUNCTION: return of_function(t, expr, scope);
    case EPI_EXPR_CALL: return of_call(t, expr, scope);
    case EPI_EXPR_MEMBER: return of_member(t, expr, scope);
    default: return of_constructor(t, expr, scope);
    }
}

const epi_type *epi_expr_type(epi_ctx *cx, const epi_expr *expr, const epi_scope *scope) {
    typer t = {cx};
    const epi_type *type = type_of(&t, expr, scope);
    return t.met_unknown ? epi_type_basic(EPI_UNKNOWN) : type;
}

typedef struct {
    epi_ctx *cx;
    const epi_expr *expr;
    const epi_scope *scope;
    const epi_type *type;
} question;

static void answer(void *arg) {
    question *q = arg;
    q->type = epi_expr_type(q->cx, q->expr, q->scope);
}

const epi_type *epi_type_if_any(epi_ctx *cx, const epi_expr *expr, const epi_scope *scope) {
    question q = {cx, expr, scope};
    return epi_try(cx, answer, &q) && q.type->kind != EPI_UNKNOWN ? q.type
                                                                  : epi_type_basic(EPI_GENERAL);
}
