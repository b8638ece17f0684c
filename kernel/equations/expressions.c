/* From expressions to terms. Numbers are doubles, and booleans count as 0 and 1. */
#include "kernel/equations/compiler.h"
#include "kernel/expr/names.h"
#include "kernel/lower/symbolic.h"

enum { MOST_WORK = 400 << 20, DEEPEST_NESTING = 2000 };

epi_eq_place epi_eq_place_of(const epi_eq_compiler *c, const epi_expr *expr) {
    epi_eq_place place = c->statement->place;
    if (expr && (uintptr_t)expr->from - (uintptr_t)place.source->text < place.source->length)
        place.at = expr->from;
    return place;
}

void epi_eq_check_size(epi_eq_compiler *c) {
    epi_poll(c->cx);
    if (epi_tape_size(c->tape) > EPI_MOST_TERMS || c->work > MOST_WORK)
        EPI_EQ_REFUSE(c, NULL, "the equations come to more than %d million operations",
                      EPI_MOST_TERMS >> 20);
}

epi_eq_value epi_eq_numeric(epi_eq_compiler *c, const epi_expr *expr) {
    const epi_eq_value value = epi_eq_compile(c, expr);
    if (epi_eq_is_numeric(value)) return value;
    EPI_EQ_REFUSE(c, expr, "expected a real number, a boolean, or an array or matrix of those");
}

static epi_eq_value as_scalar(epi_eq_compiler *c, const epi_expr *expr, epi_eq_value value) {
    if (epi_eq_count(value) != 1)
        EPI_EQ_REFUSE(c, expr, "expected a single value, not %s",
                      value.shape.rows ? epi_eq_describe(c->cx, value.shape) : "an empty array");
    return (epi_eq_value){{.is_boolean = value.shape.is_boolean}, epi_eq_at(value, 0)};
}

epi_eq_value epi_eq_scalar(epi_eq_compiler *c, const epi_expr *expr) {
    return as_scalar(c, expr, epi_eq_numeric(c, expr));
}

epi_term epi_eq_truth(epi_eq_compiler *c, epi_term term, bool is_boolean) {
    return is_boolean ? term
                      : epi_eq_op(c, EPI_OP_NOT, epi_eq_op(c, EPI_OP_EQUAL, term, c->zero), 0);
}

/* Loops */

static double bound(epi_eq_compiler *c, const epi_expr *expr) {
    double x;
    if (!epi_eq_force(c, epi_eq_scalar(c, expr).term, &x))
        EPI_EQ_REFUSE(c, expr,
                      "the bounds of a `for` can depend only on parameters that stay as they are");
    if (!(fabs(x) <= INT32_MAX)) EPI_EQ_REFUSE(c, expr, "a bound of a `for` is %g", x);
    return x;
}

typedef struct {
    int64_t first, last;
} range;

static range range_of(epi_eq_compiler *c, const epi_expr *loop) {
    const int64_t first = (int64_t)ceil(bound(c, loop->operands[1]));
    const int64_t last = (int64_t)floor(bound(c, loop->operands[2]));
    if (last - first >= EPI_MAX_ELEMENTS)
        EPI_EQ_REFUSE(c, loop->operands[2], "a `for` has more than %d indices", EPI_MAX_ELEMENTS);
    return (range){first, last};
}

typedef void visitor(epi_eq_compiler *c, const epi_expr *body, void *user);

static void count_up(epi_eq_compiler *c, const epi_expr *loop, range r, visitor *visit,
                     void *user) {
    epi_eq_local index = {loop->name, .outer = c->locals};
    for (int64_t i = r.first; i <= r.last; i = c->takes_ends && i < r.last - 1 ? r.last : i + 1) {
        index.value.term = epi_eq_constant(c, (double)i);
        c->locals = &index;
        c->work++;
        epi_eq_check_size(c);
        visit(c, loop->operands[0], user);
    }
    c->locals = index.outer;
}

typedef struct {
    visitor *visit;
    void *user;
} errand;

static void descend(epi_eq_compiler *c, const epi_expr *loop, void *user) {
    const errand *e = user;
    if (loop && loop->form == EPI_EXPR_FOR)
        count_up(c, loop, range_of(c, loop), descend, user);
    else
        e->visit(c, loop, e->user);
}

void epi_eq_for_each(epi_eq_compiler *c, const epi_expr *loop, visitor *visit, void *user) {
    descend(c, loop, &(errand){visit, user});
}

typedef struct {
    bool is_sum; /* so that one term may stand for a whole range */
    int count;
    epi_ints terms;
    bool are_booleans;
} gathering;

static void gather(epi_eq_compiler *c, const epi_expr *body, void *user) {
    gathering *g = user;
    if (body->form != EPI_EXPR_FOR) {
        const epi_eq_value value = as_scalar(c, body, epi_eq_repeated(c, body));
        g->are_booleans &= value.shape.is_boolean;
        g->count++;
        EPI_APPEND(c->cx, g->terms, value.term);
        return;
    }
    const range r = range_of(c, body);
    const int count = r.last < r.first ? 0 : (int)(r.last - r.first + 1);
    const epi_term sum = g->is_sum && body->operands[0]->form != EPI_EXPR_FOR
                             ? epi_eq_rolled_sum(c, body, (int)r.first, count)
                             : 0;
    if (sum) {
        g->count += count;
        EPI_APPEND(c->cx, g->terms, sum);
    } else {
        count_up(c, body, r, gather, g);
    }
}

static gathering gathered(epi_eq_compiler *c, const epi_expr *loop, bool is_sum) {
    const bool took_ends = c->takes_ends;
    gathering g = {is_sum, .are_booleans = true};
    c->takes_ends = false;
    gather(c, loop, &g);
    c->takes_ends = took_ends;
    return g;
}

static epi_eq_value comprehension(epi_eq_compiler *c, const epi_expr *loop) {
    const gathering g = gathered(c, loop, false);
    return (epi_eq_value){{g.terms.count, 0, g.are_booleans},
                          .terms = g.terms.count ? g.terms.items : &c->zero};
}

epi_term epi_eq_sum(epi_eq_compiler *c, const epi_expr *loop, int *count) {
    const gathering g = gathered(c, loop, true);
    *count = g.count;
    return epi_eq_reduce(c, EPI_OP_ADD, g.terms.items, g.terms.count);
}

/* Operators */

static epi_term as_boolean(epi_eq_compiler *c, epi_eq_value v, int i) {
    return epi_eq_truth(c, epi_eq_at(v, i), v.shape.is_boolean);
}

static epi_term operate(epi_eq_compiler *c, const epi_expr *expr, epi_eq_value a, epi_eq_value b,
                        int i) {
    const epi_operator op = expr->op;
    const epi_expr *right = expr->operands[1];
    const bool has_int_exponent =
        op == EPI_POWER && right->form == EPI_EXPR_LITERAL && right->value.kind == EPI_INT;
    const bool is_logical = op >= EPI_LOGICAL_AND || (op >= EPI_BIT_AND && op <= EPI_BIT_XOR);
    const epi_symbolic x = {is_logical ? EPI_BOOL : EPI_DOUBLE,
                            is_logical ? as_boolean(c, a, i) : epi_eq_at(a, i)};
    const epi_symbolic y = {has_int_exponent ? EPI_INT : x.kind,
                            is_logical ? as_boolean(c, b, i) : epi_eq_at(b, i)};
    return epi_symbolic_binary(c->tape, op, x, y).term;
}

static bool is_bitwise(epi_operator op, epi_eq_value a, epi_eq_value b) {
    return op >= EPI_BIT_AND && op <= EPI_SHIFT_RIGHT_LOGICAL &&
           (op > EPI_BIT_XOR || (!a.shape.is_boolean && !b.shape.is_boolean));
}

/* Lets `i > 0 && u(i - 1) > 0` and its like leave out what they guard. */
static bool is_decided(epi_eq_compiler *c, epi_term truth, double *value) {
    return c->locals && !c->function ? epi_eq_force(c, truth, value)
                                     : epi_tape_is_constant(c->tape, truth, value);
}

/* `a` is the value of the left operand. No terms if only the language can do it. */
static epi_eq_value binary(epi_eq_compiler *c, const epi_expr *expr, epi_eq_value a) {
    const epi_operator op = expr->op;
    double truth;
    if (op >= EPI_LOGICAL_AND && a.term && is_decided(c, as_boolean(c, a, 0), &truth) &&
        (truth != 0) == (op == EPI_LOGICAL_OR))
        return (epi_eq_value){{.is_boolean = true}, truth != 0 ? c->one : c->zero};
    const epi_eq_value b = epi_eq_compile(c, expr->operands[1]);
    if (!epi_eq_is_numeric(a) || !epi_eq_is_numeric(b) || is_bitwise(op, a, b) ||
        (op == EPI_POWER && a.shape.columns))
        return (epi_eq_value){0};
    const bool is_boolean = op > EPI_POWER;
    if (a.term && b.term)
        return (epi_eq_value){{.is_boolean = is_boolean}, operate(c, expr, a, b, 0)};
    epi_eq_value result = op == EPI_MULTIPLY ? epi_eq_product(c, expr, a, b) : (epi_eq_value){0};
    if (epi_eq_is_numeric(result)) return result;
    epi_term *terms;
    result = epi_eq_common(c, expr, (epi_eq_value[]){a, b}, 2, &terms);
    result.shape.is_boolean = is_boolean;
    for (int i = 0; i < epi_eq_count(result); i++) terms[i] = operate(c, expr, a, b, i);
    if (op != EPI_EQUAL && op != EPI_NOT_EQUAL) return result;
    return (epi_eq_value){
        {.is_boolean = true},
        epi_eq_reduce(c, op == EPI_EQUAL ? EPI_OP_AND : EPI_OP_OR, terms, epi_eq_count(result))};
}

/* A flat sum of any length is one edge of the tree, which is walked without recursion. */
static epi_eq_value chain(epi_eq_compiler *c, const epi_expr *expr) {
    epi_spine spine = EPI_SPINE_OF(c->cx, expr);
    epi_eq_value value = epi_eq_compile(c, spine.items[spine.count - 1]->operands[0]);
    while (spine.count--) {
        value = binary(c, spine.items[spine.count], value);
        if (!epi_eq_is_numeric(value)) value = epi_eq_delegate(c, spine.items[spine.count]);
    }
    return value;
}

static epi_eq_value unary(epi_eq_compiler *c, const epi_expr *expr) {
    const epi_eq_value a = epi_eq_compile(c, expr->operands[0]);
    if (!epi_eq_is_numeric(a) || expr->op == EPI_BIT_NOT) return epi_eq_delegate(c, expr);
    epi_eq_value result = {0};
    epi_term *terms = &result.term;
    if (a.terms) result = epi_eq_common(c, expr, &a, 1, &terms);
    result.shape.is_boolean = expr->op == EPI_LOGICAL_NOT;
    for (int i = 0; i < epi_eq_count(result); i++)
        terms[i] = result.shape.is_boolean
                       ? epi_eq_op(c, EPI_OP_NOT, as_boolean(c, a, i), 0)
                       : epi_eq_op(c, EPI_OP_SUBTRACT, c->zero, epi_eq_at(a, i));
    return result;
}

static epi_eq_value conditional(epi_eq_compiler *c, const epi_expr *expr) {
    epi_eq_value x[3] = {epi_eq_numeric(c, expr->operands[0])};
    double truth;
    if (x[0].term && is_decided(c, as_boolean(c, x[0], 0), &truth))
        return epi_eq_compile(c, expr->operands[truth != 0 ? 1 : 2]);
    x[1] = epi_eq_compile(c, expr->operands[1]);
    x[2] = epi_eq_compile(c, expr->operands[2]);
    if (!epi_eq_is_numeric(x[1]) || !epi_eq_is_numeric(x[2])) return epi_eq_delegate(c, expr);
    /* A condition that is decided gives the shape of one branch alone. */
    if (x[1].terms || x[2].terms || x[1].shape.is_boolean != x[2].shape.is_boolean)
        epi_eq_leave_pattern(c);
    epi_eq_value result = {0};
    epi_term *terms = &result.term;
    if (x[0].terms || x[1].terms || x[2].terms) result = epi_eq_common(c, expr, x, 3, &terms);
    result.shape.is_boolean = x[1].shape.is_boolean && x[2].shape.is_boolean;
    for (int i = 0; i < epi_eq_count(result); i++)
        terms[i] = epi_eq_select(c, as_boolean(c, x[0], i), epi_eq_at(x[1], i), epi_eq_at(x[2], i));
    return result;
}

/* Other forms */

static epi_eq_value listed(epi_eq_compiler *c, const epi_expr *expr) {
    if (expr->count == 1 && expr->operands[0]->form == EPI_EXPR_FOR)
        return comprehension(c, expr->operands[0]);
    const int columns = expr->form == EPI_EXPR_MATRIX ? expr->columns : 0;
    epi_term *terms;
    epi_eq_value result = epi_eq_new_array(
        c, (epi_eq_shape){columns ? expr->count / columns : expr->count, columns, true}, &terms);
    for (int i = 0; i < expr->count; i++) {
        const epi_eq_value element = epi_eq_compile(c, expr->operands[i]);
        if (!element.term) return epi_eq_delegate(c, expr);
        terms[i] = element.term;
        result.shape.is_boolean &= element.shape.is_boolean;
    }
    return result;
}

static epi_eq_value member(epi_eq_compiler *c, const epi_expr *expr) {
    epi_eq_value whole;
    if (expr->count == 1 && (epi_same(expr->name, "length") || epi_same(expr->name, "size")) &&
        expr->operands[0]->form == EPI_EXPR_NAME && epi_eq_resolve(c, expr->operands[0], &whole) &&
        whole.terms)
        return (epi_eq_value){.term = epi_eq_constant(c, epi_eq_count(whole))};
    return epi_eq_delegate(c, expr);
}

static epi_eq_value call(epi_eq_compiler *c, const epi_expr *expr) {
    epi_eq_value value;
    if (expr->operands[0]->form == EPI_EXPR_NAME) {
        const bool is_reduction = expr->count == 2 && expr->operands[1]->form == EPI_EXPR_FOR;
        return !is_reduction && epi_eq_resolve(c, expr, &value) ? value
                                                                : epi_eq_call_function(c, expr);
    }
    value = epi_eq_compile(c, expr->operands[0]);
    return value.terms ? epi_eq_subscript(c, expr, value) : epi_eq_delegate(c, expr);
}

static epi_eq_value compile_form(epi_eq_compiler *c, const epi_expr *expr) {
    epi_eq_value value;
    switch (expr->form) {
    case EPI_EXPR_LITERAL: return epi_eq_of_token(c, expr->value);
    case EPI_EXPR_NAME:
        if (!epi_eq_resolve(c, expr, &value)) epi_eq_refuse_name(c, expr, false);
        return value;
    case EPI_EXPR_UNARY: return unary(c, expr);
    case EPI_EXPR_BINARY: return chain(c, expr);
    case EPI_EXPR_IF: return conditional(c, expr);
    case EPI_EXPR_CALL: return call(c, expr);
    case EPI_EXPR_MEMBER: return member(c, expr);
    case EPI_EXPR_ARRAY:
    case EPI_EXPR_MATRIX: return listed(c, expr);
    case EPI_EXPR_FOR: return comprehension(c, expr);
    case EPI_EXPR_RANGES: return epi_eq_delegate(c, expr);
    default: return (epi_eq_value){0};
    }
}

epi_eq_value epi_eq_compile(epi_eq_compiler *c, const epi_expr *expr) {
    if (++c->cx->depth > DEEPEST_NESTING) EPI_EQ_REFUSE(c, expr, "functions are nested too deeply");
    c->work++;
    const epi_eq_value value = compile_form(c, expr);
    c->cx->depth--;
    return value;
}
