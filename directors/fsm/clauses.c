/* The guards of a hybrid machine: their comparisons are remembered from step to step, so that the
 * time at which one changes can be found. */
#include "directors/fsm/hybrid.h"

/* Taking a guard apart */

static bool is_logic(epi_machine *p, const epi_expr *expr) {
    if (expr->form == EPI_EXPR_UNARY) return expr->op == EPI_LOGICAL_NOT;
    if (expr->form == EPI_EXPR_IF) return epi_expr_type(p->cx, expr, &p->scope)->kind == EPI_BOOL;
    if (expr->form != EPI_EXPR_BINARY) return false;
    if (expr->op == EPI_BIT_AND || expr->op == EPI_BIT_OR)
        return epi_expr_type(p->cx, expr, &p->scope)->kind == EPI_BOOL;
    return expr->op == EPI_LOGICAL_AND || expr->op == EPI_LOGICAL_OR;
}

/* `tested` gathers the inputs whose presence the guard has tested so far. */
static void find_shields(epi_machine *p, epi_guard_part *clause, epi_ints *tested) {
    const epi_ints locals = epi_machine_mentions(p, clause->expr);
    for (int i = 0; i < locals.count; i++) {
        const int input = locals.items[i] / EPI_LOCALS_PER_INPUT;
        if (locals.items[i] % EPI_LOCALS_PER_INPUT == EPI_LOCAL_IS_PRESENT)
            epi_ints_include(p->cx, tested, input);
        else if (epi_ints_have(*tested, input))
            EPI_APPEND(p->cx, clause->shields, input);
    }
}

static const epi_guard_part *clause_of(epi_machine *p, epi_transition *t, const epi_expr *expr,
                                       epi_ints *tested) {
    epi_guard_part *clause = EPI_NEW(p->cx, epi_guard_part, 1);
    clause->expr = expr;
    if (is_logic(p, expr) && expr->count <= EPI_COUNT(clause->operands)) {
        for (int i = 0; i < expr->count; i++)
            clause->operands[i] = clause_of(p, t, expr->operands[i], tested);
        return clause;
    }
    find_shields(p, clause, tested);
    if (expr->form != EPI_EXPR_BINARY || expr->op < EPI_EQUAL || expr->op > EPI_GREATER_EQUAL) {
        clause->kind = EPI_CLAUSE_OTHER;
        clause->code[0] = epi_expr_compile(p->cx, expr, &p->scope);
        return clause;
    }
    clause->kind = EPI_CLAUSE_COMPARISON;
    clause->record = p->comparisons++;
    for (int i = 0; i < 2; i++) {
        clause->code[i] = epi_expr_compile(p->cx, expr->operands[i], &p->scope);
        const epi_kind kind = epi_expr_type(p->cx, expr->operands[i], &p->scope)->kind;
        clause->continuous |= kind == EPI_DOUBLE || kind == EPI_GENERAL;
    }
    EPI_APPEND(p->cx, t->comparisons, clause);
    return clause;
}

void epi_guard_take_apart(epi_machine *p, epi_transition *t) {
    t->clause = clause_of(p, t, t->guard, &(epi_ints){0});
}

/* Evaluating it */

void epi_guard_records_erase(epi_actor *m) {
    epi_list *records = &epi_state_of(m)->records;
    const int count = epi_machine_of(m)->comparisons;
    epi_list_resize(m->cx, records, (epi_shape)EPI_SHAPE(epi_comparison_record, 0, 0), count);
    for (int i = 0; i < count; i++)
        memset(epi_list_at(records, i), 0, sizeof(epi_comparison_record));
}

static bool is_real(epi_value v) {
    return (v.kind >= EPI_BYTE && v.kind <= EPI_DOUBLE && v.kind != EPI_LONG) ||
           v.kind == EPI_SMOOTH;
}

/* A solver stops at the first tick past a crossing, and `==` holds there until a side changes. */
static bool is_at_crossing(const epi_comparison_record *record, double difference,
                           const epi_step *step) {
    const epi_reading *before = &record->previous;
    if (step->size > 0) return before->side && difference * before->difference < 0;
    return before->side == EPI_SIDE_HOLDS && difference == before->difference;
}

static bool compare_reals(epi_actor *m, const epi_guard_part *clause, double a, double b) {
    epi_comparison_record *record = epi_record_of(m, clause);
    const epi_operator op = clause->expr->op;
    if (op != EPI_EQUAL && op != EPI_NOT_EQUAL) {
        const bool holds = op == EPI_LESS         ? a < b
                           : op == EPI_LESS_EQUAL ? a <= b
                           : op == EPI_GREATER    ? a > b
                                                  : a >= b;
        record->current = (epi_reading){a - b, holds ? EPI_SIDE_HOLDS : EPI_SIDE_FAILS};
        return holds;
    }
    const epi_step *step = epi_step_of(m);
    const double tolerance = step ? step->tolerance : EPI_GUARD_TOLERANCE;
    const bool exact = step && step->locates;
    const bool equal = exact ? a == b || (clause->continuous && is_at_crossing(record, a - b, step))
                             : !(b > a + tolerance || b < a - tolerance);
    const bool holds = equal == (op == EPI_EQUAL);
    const epi_guard_side side = a - b < 0 ? EPI_SIDE_BELOW : EPI_SIDE_ABOVE;
    record->current = (epi_reading){a - b, (exact ? equal : holds) ? EPI_SIDE_HOLDS : side};
    return holds;
}

static epi_value compare(epi_actor *m, const epi_guard_part *clause) {
    const epi_value a = epi_machine_evaluate(m, clause->code[0]);
    if (!epi_is_present(a)) return a;
    const epi_value b = epi_machine_evaluate(m, clause->code[1]);
    if (!epi_is_present(b)) return b;
    if (!is_real(a) || !is_real(b)) return epi_binary(m->cx, clause->expr->op, a, b);
    return epi_bool(compare_reals(m, clause, epi_real(m->cx, a), epi_real(m->cx, b)));
}

/* Ptolemy II evaluates both operands of && and ||, so that it has records of both. */
static epi_value combine(epi_actor *m, const epi_guard_part *clause) {
    const epi_value first = epi_clause_value(m, clause->operands[0]);
    if (!epi_is_present(first)) return first;
    const bool a = epi_truth(m->cx, first);
    const epi_operator op = clause->expr->op;
    if (clause->expr->form == EPI_EXPR_UNARY) return epi_bool(!a);
    if (clause->expr->form == EPI_EXPR_IF) return epi_clause_value(m, clause->operands[a ? 1 : 2]);
    const bool decided = a == (op == EPI_LOGICAL_OR || op == EPI_BIT_OR);
    if (decided && op >= EPI_LOGICAL_AND && epi_is_accurate(m)) return first;
    const epi_value second = epi_clause_value(m, clause->operands[1]);
    return decided && epi_is_present(second) ? first : second;
}

static bool is_shielded(const epi_actor *m, const epi_guard_part *clause) {
    for (int i = 0; i < clause->shields.count; i++) {
        const epi_value present =
            epi_locals(m)[clause->shields.items[i] * EPI_LOCALS_PER_INPUT + EPI_LOCAL_IS_PRESENT];
        if (present.kind == EPI_BOOL && !present.integer) return !epi_is_accurate(m);
    }
    return false;
}

epi_value epi_clause_value(epi_actor *m, const epi_guard_part *clause) {
    if (clause->kind == EPI_CLAUSE_LOGIC) return combine(m, clause);
    if (is_shielded(m, clause)) return epi_bool(false);
    if (clause->kind == EPI_CLAUSE_COMPARISON) return compare(m, clause);
    return epi_machine_evaluate(m, clause->code[0]);
}
