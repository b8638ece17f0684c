/* Lowering a parsed expression to a symbolic value. */
#include "kernel/lower/symbolic.h"

enum { MAX_DEPTH = 2000, MAX_ARGUMENTS = 5 };

typedef struct {
    epi_ctx *cx;
    epi_tape *tape;
    const epi_scope *scope;
    const epi_symbolic_source *source;
    int depth;
} lowering;

/* A question about one expression that the language itself answers, and that may fail. */
typedef struct {
    const lowering *l;
    const epi_expr *expr;
    bool is_variable;
    epi_value value;
    const epi_type *type;
} query;

static epi_symbolic lower(lowering *l, const epi_expr *expr);

static bool is_known(epi_symbolic w) { return w.term || w.array; }

static bool find(const lowering *l, const char *name, epi_binding *binding) {
    *binding = (epi_binding){0};
    for (const epi_scope *scope = l->scope; scope; scope = scope->outer)
        if (scope->find && scope->find(scope, name, binding)) return true;
    return false;
}

static void note_name(void *user, const char *name) {
    query *q = user;
    epi_binding binding;
    if (find(q->l, name, &binding))
        q->is_variable |= binding.where != EPI_BOUND_CONSTANT;
    else
        q->is_variable |=
            epi_same(name, "random") || epi_same(name, "gaussian") || epi_same(name, "eval");
}

static void evaluate(void *user) {
    query *q = user;
    epi_ctx *cx = q->l->cx;
    const uint64_t entropy = cx->entropy;
    epi_expr_names(cx, q->expr, note_name, q);
    if (q->is_variable) return;
    q->value = epi_code_run(cx, epi_expr_compile(cx, q->expr, q->l->scope), &(epi_frame){0});
    /* A constant may be a function that draws random numbers. */
    q->is_variable = cx->entropy != entropy;
    cx->entropy = entropy;
}

/* What the tape cannot compute may still be a constant, such as an element of a fixed array. */
static epi_symbolic fold(const lowering *l, const epi_expr *expr) {
    query q = {l, expr};
    if (!epi_try(l->cx, evaluate, &q) || q.is_variable) return epi_symbolic_unknown();
    return epi_symbolic_constant(l->tape, q.value);
}

static void infer(void *user) {
    query *q = user;
    q->type = epi_expr_type(q->l->cx, q->expr, q->l->scope);
}

/* A branch's value is converted to the static type of the whole conditional. */
static epi_symbolic lower_branch(lowering *l, const epi_expr *expr, int branch) {
    const epi_symbolic w = lower(l, expr->operands[branch]);
    query q = {l, expr->operands[3 - branch]};
    if (!is_known(w) || !epi_try(l->cx, infer, &q)) return epi_symbolic_unknown();
    if (w.kind == EPI_DOUBLE && epi_type_fits(q.type, epi_type_basic(EPI_DOUBLE))) return w;
    return epi_symbolic_convert(w, q.type);
}

static epi_symbolic lower_if(lowering *l, const epi_expr *expr) {
    const epi_symbolic condition = lower(l, expr->operands[0]);
    double truth;
    if (condition.kind != EPI_BOOL) return epi_symbolic_unknown();
    if (epi_tape_is_constant(l->tape, condition.term, &truth))
        return lower_branch(l, expr, truth != 0 ? 1 : 2);
    const epi_symbolic yes = lower_branch(l, expr, 1);
    return epi_symbolic_select(l->tape, condition, yes, lower_branch(l, expr, 2));
}

static epi_symbolic lower_binary(lowering *l, const epi_expr *expr) {
    const epi_symbolic a = lower(l, expr->operands[0]);
    const bool is_logical = expr->op == EPI_LOGICAL_AND || expr->op == EPI_LOGICAL_OR;
    double truth;
    if (is_logical && a.kind == EPI_BOOL && epi_tape_is_constant(l->tape, a.term, &truth) &&
        (truth != 0) == (expr->op == EPI_LOGICAL_OR))
        return a;
    return epi_symbolic_binary_in(l->tape, expr->dialect, expr->op, a, lower(l, expr->operands[1]));
}

/* "a.b.c" for a chain of fields, or NULL. */
static const char *dotted_name(epi_ctx *cx, const epi_expr *expr) {
    const char *name = expr->name;
    for (int depth = 0; expr->form == EPI_EXPR_MEMBER && expr->count == 1; depth++) {
        expr = expr->operands[0];
        if (!expr->name || depth == MAX_DEPTH) return NULL;
        name = epi_format(cx, "%s.%s", expr->name, name);
    }
    return expr->form == EPI_EXPR_NAME ? name : NULL;
}

static epi_symbolic lower_name(lowering *l, const epi_expr *expr) {
    const char *name = dotted_name(l->cx, expr);
    epi_binding binding;
    if (!name || !find(l, name, &binding)) {
        const bool is_length = expr->count == 1 && epi_same(expr->name, "length");
        const epi_symbolic whole = is_length ? lower(l, expr->operands[0]) : epi_symbolic_unknown();
        return whole.kind == EPI_ARRAY ? epi_symbolic_constant(l->tape, epi_int(whole.array->count))
                                       : fold(l, expr);
    }
    if (binding.where == EPI_BOUND_CONSTANT) return epi_symbolic_constant(l->tape, binding.value);
    if (binding.where == EPI_BOUND_HOST || !l->source) return epi_symbolic_unknown();
    return l->source->find(l->source, &binding, NULL, 0);
}

static epi_symbolic lower_call(lowering *l, const epi_expr *expr) {
    const epi_expr *callee = expr->operands[0];
    const int count = expr->count - 1;
    if (count > MAX_ARGUMENTS) return epi_symbolic_unknown();
    epi_symbolic arguments[MAX_ARGUMENTS] = {0};
    for (int i = 0; i < count; i++) arguments[i] = lower(l, expr->operands[i + 1]);
    epi_binding binding = {0};
    if (callee->form == EPI_EXPR_NAME && !find(l, callee->name, &binding))
        return epi_symbolic_call_in(l->tape, expr->dialect, callee->name, arguments, count);
    /* An element of a constant is folded, without a term for each of the others. */
    if (binding.where == EPI_BOUND_CONSTANT && callee->form == EPI_EXPR_NAME)
        return epi_symbolic_unknown();
    if (binding.where != EPI_BOUND_HOST)
        return epi_symbolic_subscript(l->tape, lower(l, callee), arguments, count);
    return l->source ? l->source->find(l->source, &binding, arguments, count)
                     : epi_symbolic_unknown();
}

static epi_symbolic lower_list(lowering *l, const epi_expr *expr) {
    epi_symbolic *items = EPI_NEW(l->cx, epi_symbolic, expr->count);
    for (int i = 0; i < expr->count; i++) items[i] = lower(l, expr->operands[i]);
    return epi_symbolic_gather(l->tape, items, expr->count,
                               expr->form == EPI_EXPR_MATRIX ? expr->columns : 0);
}

static epi_symbolic lower_form(lowering *l, const epi_expr *expr) {
    switch (expr->form) {
    case EPI_EXPR_LITERAL: return epi_symbolic_constant(l->tape, expr->value);
    case EPI_EXPR_NAME:
    case EPI_EXPR_MEMBER: return lower_name(l, expr);
    case EPI_EXPR_UNARY:
        return epi_symbolic_unary_in(l->tape, expr->dialect, expr->op, lower(l, expr->operands[0]));
    case EPI_EXPR_BINARY: return lower_binary(l, expr);
    case EPI_EXPR_IF: return lower_if(l, expr);
    case EPI_EXPR_CALL: {
        const epi_symbolic w = lower_call(l, expr);
        return is_known(w) ? w : fold(l, expr);
    }
    case EPI_EXPR_ARRAY:
    case EPI_EXPR_MATRIX: return lower_list(l, expr);
    case EPI_EXPR_RANGES: return fold(l, expr);
    default: return epi_symbolic_unknown();
    }
}

static epi_symbolic lower(lowering *l, const epi_expr *expr) {
    if (!expr || l->depth == MAX_DEPTH) return epi_symbolic_unknown();
    l->depth++;
    const epi_symbolic w = lower_form(l, expr);
    l->depth--;
    return is_known(w) ? w : epi_symbolic_unknown();
}

epi_symbolic epi_symbolic_of_expr(epi_ctx *cx, epi_tape *tape, const epi_expr *expr,
                                  const epi_scope *scope, const epi_symbolic_source *source) {
    lowering l = {cx, tape, scope, source};
    const epi_symbolic w = lower(&l, expr);
    return is_known(w) || !expr ? w : fold(&l, expr);
}

const epi_expr *epi_symbolic_obstacle(epi_ctx *cx, epi_tape *tape, const epi_expr *expr,
                                      const epi_scope *scope, const epi_symbolic_source *source) {
    for (int i = expr->form == EPI_EXPR_CALL, depth = 0;
         i < expr->count && expr->form != EPI_EXPR_FUNCTION && depth < MAX_DEPTH; i++) {
        if (is_known(epi_symbolic_of_expr(cx, tape, expr->operands[i], scope, source))) continue;
        expr = expr->operands[i];
        i = (expr->form == EPI_EXPR_CALL) - 1;
        depth++;
    }
    return expr;
}
