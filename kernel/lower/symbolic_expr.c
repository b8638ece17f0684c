/* Lowering a parsed expression to a symbolic value. */
#include "kernel/lower/symbolic.h"

#include "kernel/expr/builtin.h"
#include "kernel/tape/graph.h"

enum { MAX_DEPTH = 2000, MAX_ARGUMENTS = 5 };

typedef struct {
    epi_ctx *cx;
    epi_tape *tape;
    const epi_scope *scope;
    const epi_symbolic_source *source;
    int depth;
    epi_ints *pieces; /* if they are wanted: see epi_symbolic_pieces */
} lowering;

/* A question about one expression that the language itself answers, and that may fail. */
typedef struct {
    const lowering *l;
    const epi_expr *expr;
    bool is_variable;
    epi_value value;
    const epi_type *type;
    const epi_code *code;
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

/* The operands from `first` on may still hold pieces. */
static epi_symbolic decline(lowering *l, const epi_expr *expr, int first) {
    for (int i = first; l->pieces && i < expr->count; i++) lower(l, expr->operands[i]);
    return epi_symbolic_unknown();
}

static void infer(void *user) {
    query *q = user;
    q->type = epi_expr_type(q->l->cx, q->expr, q->l->scope);
}

epi_symbolic epi_symbolic_widen(epi_symbolic w, const epi_type *type) {
    if (w.kind == EPI_DOUBLE && epi_type_fits(type, epi_type_basic(EPI_DOUBLE))) return w;
    return epi_symbolic_convert(w, type);
}

void epi_add_pieces(epi_ctx *cx, const epi_tape *tape, epi_ints *pieces, epi_symbolic w) {
    for (int i = 0; i < (w.array ? w.array->count : w.term != 0); i++) {
        const epi_term term = w.array ? w.array->terms[i] : w.term;
        if (epi_tape_at(tape, term)->varies) EPI_APPEND(cx, *pieces, term);
    }
}

void epi_mask_pieces(epi_tape *tape, epi_ints *pieces, int first, epi_symbolic condition,
                     bool truth) {
    for (int i = first; pieces && i < pieces->count; i++) {
        epi_term *term = &pieces->items[i], zero = epi_tape_constant(tape, 0);
        *term = epi_tape_op(tape, EPI_OP_SELECT, condition.term, truth ? *term : zero,
                            truth ? zero : *term);
    }
}

static epi_symbolic lower_branch(lowering *l, const epi_expr *expr, int branch) {
    const epi_symbolic w = lower(l, expr->operands[branch]);
    query q = {l, expr->operands[3 - branch]};
    if (!is_known(w) || !epi_try(l->cx, infer, &q)) return epi_symbolic_unknown();
    return epi_symbolic_widen(w, q.type);
}

static epi_symbolic lower_if(lowering *l, const epi_expr *expr) {
    const epi_symbolic condition = lower(l, expr->operands[0]);
    double truth;
    if (condition.kind != EPI_BOOL) return decline(l, expr, 1);
    if (epi_tape_is_constant(l->tape, condition.term, &truth))
        return lower_branch(l, expr, truth != 0 ? 1 : 2);
    epi_symbolic branches[2];
    for (int k = 0; k < 2; k++) {
        const int piece = l->pieces ? l->pieces->count : 0;
        branches[k] = lower_branch(l, expr, 1 + k);
        epi_mask_pieces(l->tape, l->pieces, piece, condition, k == 0);
    }
    return epi_symbolic_select(l->tape, condition, branches[0], branches[1]);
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

/* A field, an element of one, or the length of an array. A constant is folded first, without a term
 * for each of its other parts. */
static epi_symbolic lower_member(lowering *l, const epi_expr *expr) {
    const epi_symbolic folded = fold(l, expr);
    if (is_known(folded) || expr->form != EPI_EXPR_MEMBER) return folded;
    const epi_symbolic whole = lower(l, expr->operands[0]);
    const epi_symbolic field = epi_symbolic_field_of(whole, expr->name);
    if (expr->count == 1)
        return whole.kind == EPI_ARRAY && epi_same(expr->name, "length")
                   ? epi_symbolic_constant(l->tape, epi_int(whole.array->count))
                   : field;
    if (expr->count > 3 || epi_builtin_find(EPI_METHODS, expr->dialect, expr->name) >= 0)
        return decline(l, expr, 1);
    epi_symbolic indices[2];
    for (int i = 1; i < expr->count; i++) indices[i - 1] = lower(l, expr->operands[i]);
    return epi_symbolic_subscript(l->tape, field, indices, expr->count - 1);
}

static epi_symbolic lower_name(lowering *l, const epi_expr *expr) {
    const char *name = dotted_name(l->cx, expr);
    epi_binding binding;
    if (!name || !find(l, name, &binding)) return lower_member(l, expr);
    if (binding.where == EPI_BOUND_CONSTANT) return epi_symbolic_constant(l->tape, binding.value);
    if (binding.where == EPI_BOUND_HOST || !l->source) return epi_symbolic_unknown();
    return l->source->find(l->source, &binding, NULL, 0);
}

static epi_symbolic lower_call(lowering *l, const epi_expr *expr) {
    const epi_expr *callee = expr->operands[0];
    const int count = expr->count - 1;
    if (count > MAX_ARGUMENTS) return decline(l, expr, 1);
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

static void compile(void *user) {
    query *q = user;
    q->code = epi_expr_compile(q->l->cx, q->expr, q->l->scope);
}

/* A function token has no tree, only code. */
static epi_symbolic inline_functions(const lowering *l, const epi_expr *call) {
    query q = {l, call};
    if (!epi_try(l->cx, compile, &q)) return epi_symbolic_unknown();
    return epi_symbolic_of_code(l->cx, l->tape, q.code, l->source, l->pieces);
}

static epi_symbolic lower_list(lowering *l, const epi_expr *expr) {
    epi_symbolic *items = EPI_NEW(l->cx, epi_symbolic, expr->count);
    for (int i = 0; i < expr->count; i++) items[i] = lower(l, expr->operands[i]);
    return epi_symbolic_gather(l->tape, items, expr->count,
                               expr->form == EPI_EXPR_MATRIX ? expr->columns : 0);
}

static epi_symbolic lower_record(lowering *l, const epi_expr *expr) {
    epi_symbolic_field *fields = epi_symbolic_new_fields(l->tape, expr->count);
    for (int i = 0; i < expr->count; i++)
        fields[i] = (epi_symbolic_field){expr->labels[i], lower(l, expr->operands[i])};
    return epi_symbolic_record(l->tape, fields, expr->count,
                               expr->form == EPI_EXPR_RECORD ? EPI_SORTED : EPI_ORDERED);
}

static epi_symbolic lower_form(lowering *l, const epi_expr *expr) {
    switch (expr->form) {
    case EPI_EXPR_LITERAL: return epi_symbolic_constant(l->tape, expr->value);
    case EPI_EXPR_NAME: return lower_name(l, expr);
    case EPI_EXPR_MEMBER: {
        const epi_symbolic w = lower_name(l, expr);
        return is_known(w) || expr->count == 1 ? w : inline_functions(l, expr);
    }
    case EPI_EXPR_UNARY:
        return epi_symbolic_unary_in(l->tape, expr->dialect, expr->op, lower(l, expr->operands[0]));
    case EPI_EXPR_BINARY: return lower_binary(l, expr);
    case EPI_EXPR_IF: return lower_if(l, expr);
    case EPI_EXPR_CALL: {
        epi_symbolic w = lower_call(l, expr);
        if (!is_known(w)) w = fold(l, expr);
        return is_known(w) ? w : inline_functions(l, expr);
    }
    case EPI_EXPR_ARRAY:
    case EPI_EXPR_MATRIX: return lower_list(l, expr);
    case EPI_EXPR_RECORD:
    case EPI_EXPR_ORDERED: return lower_record(l, expr);
    case EPI_EXPR_RANGES: return fold(l, expr);
    case EPI_EXPR_FUNCTION: return epi_symbolic_unknown();
    default: return decline(l, expr, 0);
    }
}

static epi_symbolic lower(lowering *l, const epi_expr *expr) {
    if (!expr || l->depth == MAX_DEPTH) return epi_symbolic_unknown();
    const int pieces = l->pieces ? l->pieces->count : 0;
    l->depth++;
    const epi_symbolic w = lower_form(l, expr);
    l->depth--;
    if (!is_known(w)) return epi_symbolic_unknown();
    if (!l->pieces) return w;
    l->pieces->count = pieces;
    epi_add_pieces(l->cx, l->tape, l->pieces, w);
    return w;
}

epi_ints epi_symbolic_pieces(epi_ctx *cx, epi_tape *tape, const epi_expr *expr,
                             const epi_scope *scope, const epi_symbolic_source *source) {
    epi_ints pieces = {0};
    lower(&(lowering){cx, tape, scope, source, .pieces = &pieces}, expr);
    return pieces;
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
