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
static void find_shields(epi_machine *p, epi_guard_part *part, epi_ints *tested) {
    const epi_ints locals = epi_machine_mentions(p, part->expr);
    for (int i = 0; i < locals.count; i++) {
        const int input = locals.items[i] / EPI_LOCALS_PER_INPUT;
        if (input >= p->inputs.count) continue;
        if (locals.items[i] % EPI_LOCALS_PER_INPUT == EPI_LOCAL_IS_PRESENT) {
            epi_ints_include(p->cx, tested, input);
            continue;
        }
        EPI_APPEND(p->cx, part->reads, locals.items[i]);
        if (epi_ints_have(*tested, input)) EPI_APPEND(p->cx, part->shields, input);
    }
}

static const epi_guard_part *part_of(epi_machine *p, epi_transition *t, const epi_expr *expr,
                                     epi_ints *tested, int depth) {
    enum { DEEPEST = 500 }; /* a chain of || may be of any length */
    epi_guard_part *part = EPI_NEW(p->cx, epi_guard_part, 1);
    part->expr = expr;
    if (depth < DEEPEST && is_logic(p, expr)) {
        for (int i = 0; i < expr->count; i++)
            part->operands[i] = part_of(p, t, expr->operands[i], tested, depth + 1);
        return part;
    }
    find_shields(p, part, tested);
    if (expr->form != EPI_EXPR_BINARY || expr->op < EPI_EQUAL || expr->op > EPI_GREATER_EQUAL) {
        part->kind = EPI_PART_OTHER;
        part->code[0] = epi_expr_compile(p->cx, expr, &p->scope);
        return part;
    }
    part->kind = EPI_PART_COMPARISON;
    part->record = p->comparisons++;
    for (int i = 0; i < 2; i++) {
        part->code[i] = epi_expr_compile(p->cx, expr->operands[i], &p->scope);
        const epi_kind kind = epi_expr_type(p->cx, expr->operands[i], &p->scope)->kind;
        part->continuous |= kind == EPI_DOUBLE || kind == EPI_GENERAL;
    }
    EPI_APPEND(p->cx, t->comparisons, part);
    return part;
}

void epi_guard_take_apart(epi_machine *p, epi_transition *t) {
    t->part = part_of(p, t, t->guard, &(epi_ints){0}, 0);
}

/* Evaluating it */

static bool is_real(epi_value v) {
    return (v.kind >= EPI_BYTE && v.kind <= EPI_DOUBLE && v.kind != EPI_LONG) ||
           v.kind == EPI_SMOOTH;
}

/* A solver stops at the first tick past a crossing, and `==` holds there until a side changes. */
static bool is_at_crossing(const epi_comparison_record *record, const epi_step *step) {
    const epi_watch d = record->difference;
    return step->size > 0 ? d.latest * d.previous < 0 : d.latest == record->crossing;
}

static bool are_equal(epi_actor *m, const epi_guard_part *part, double a, double b) {
    const epi_step *step = epi_step_of(m);
    if (step && step->locates)
        return a == b || (part->continuous && is_at_crossing(epi_record_of(m, part), step));
    const double tolerance = epi_guard_tolerance(m);
    return !(b > a + tolerance || b < a - tolerance);
}

static bool compare_reals(epi_actor *m, const epi_guard_part *part, double a, double b) {
    epi_record_of(m, part)->difference.latest = a - b;
    if (!epi_is_equality(part)) return epi_is_ordered(part->expr->op, a, b);
    return are_equal(m, part, a, b) == (part->expr->op == EPI_EQUAL);
}

void epi_comparison_commit(epi_actor *m, const epi_guard_part *part) {
    epi_comparison_record *record = epi_record_of(m, part);
    const epi_step *step = epi_step_of(m);
    const bool crossed = step && step->locates && is_at_crossing(record, step);
    record->crossing = crossed ? record->difference.latest : NAN;
    record->difference.previous = record->difference.latest;
}

static epi_value compare(epi_actor *m, const epi_guard_part *part) {
    const epi_value a = epi_machine_evaluate(m, part->code[0]);
    if (!epi_is_present(a)) return a;
    const epi_value b = epi_machine_evaluate(m, part->code[1]);
    if (!epi_is_present(b)) return b;
    if (!is_real(a) || !is_real(b))
        return epi_binary_in(m->cx, part->expr->dialect, part->expr->op, a, b);
    return epi_bool(compare_reals(m, part, epi_real(m->cx, a), epi_real(m->cx, b)));
}

typedef struct {
    epi_actor *m;
    const epi_guard_part *part;
} observation;

static void observe(void *arg) {
    const observation *o = arg;
    epi_part_value(o->m, o->part);
}

void epi_part_observe(epi_actor *m, const epi_guard_part *part) {
    epi_machine_state *s = m->state;
    const epi_machine_phase phase = s->phase;
    const double share = s->share;
    s->phase = EPI_PEEKING;
    epi_try(m->cx, observe, &(observation){m, part});
    s->phase = phase;
    s->share = share;
}

static epi_value combine(epi_actor *m, const epi_guard_part *part) {
    const epi_value first = epi_part_value(m, part->operands[0]);
    if (!epi_is_present(first)) return first;
    const bool a = epi_truth(m->cx, first);
    const epi_operator op = part->expr->op;
    if (part->expr->form == EPI_EXPR_UNARY) return epi_bool(!a);
    if (part->expr->form == EPI_EXPR_IF) return epi_part_value(m, part->operands[a ? 1 : 2]);
    const bool decided = a == (op == EPI_LOGICAL_OR || op == EPI_BIT_OR);
    if (decided && op >= EPI_LOGICAL_AND && !epi_has_quirk(m, EPI_QUIRK_EAGER_GUARDS)) {
        /* Ptolemy II's solvers close in on a threshold by the records of all comparisons. */
        if (!epi_is_accurate(m)) epi_part_observe(m, part->operands[1]);
        return first;
    }
    const epi_value second = epi_part_value(m, part->operands[1]);
    return decided && epi_is_present(second) ? first : second;
}

static bool is_shielded(const epi_actor *m, const epi_guard_part *part) {
    for (int i = 0; i < part->shields.count; i++) {
        const epi_value present =
            epi_locals(m)[part->shields.items[i] * EPI_LOCALS_PER_INPUT + EPI_LOCAL_IS_PRESENT];
        if (present.kind == EPI_BOOL && !present.integer)
            return epi_has_quirk(m, EPI_QUIRK_EAGER_GUARDS);
    }
    return false;
}

epi_value epi_part_value(epi_actor *m, const epi_guard_part *part) {
    if (part->kind == EPI_PART_LOGIC) return combine(m, part);
    if (is_shielded(m, part)) return epi_bool(false);
    if (part->kind == EPI_PART_COMPARISON) return compare(m, part);
    return epi_machine_evaluate(m, part->code[0]);
}
