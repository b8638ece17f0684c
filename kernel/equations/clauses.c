/* Compiling `when`, `every`, `keep` and `assert`, and choosing how each knows that it is due. */
#include "kernel/equations/compiler.h"

/* A strict inequality holds from this far below zero, which a product of gaps can still tell. */
#define JUST_BELOW_ZERO (-0x1p-500)

static void store(epi_eq_draft *d, epi_eq_clause *clause, int cell, epi_term value,
                  bool starts_group) {
    epi_eq_compiler *c = d->c;
    d->cells[cell].assigned_by = c->statement;
    EPI_EQ_APPEND(c, clause->stores, (epi_eq_store){cell, value, starts_group});
}

static void add_assignment(epi_eq_draft *d, epi_eq_clause *clause,
                           const epi_eq_assignment *assignment) {
    epi_eq_compiler *c = d->c;
    const epi_expr *target = assignment->target;
    const epi_eq_variable *v = epi_eq_find(c->system, epi_eq_target_name(target));
    const epi_eq_value value = epi_eq_numeric(c, assignment->value);
    const epi_eq_shape shape =
        target->count ? (epi_eq_shape){.is_boolean = v->shape.is_boolean} : v->shape;
    epi_term index = 0;
    const int element = target->count ? epi_eq_locate(c, target, &index) : -1;
    if (element >= 0) {
        store(d, clause, v->first_cell + element, epi_eq_fitted(c, target, shape, value, 0),
              assignment->starts_group);
        return;
    }
    for (int i = 0; i < epi_eq_size(v->shape); i++) {
        epi_term term = epi_eq_fitted(c, target, shape, value, index ? 0 : i);
        if (index)
            term = epi_eq_select(c, epi_eq_op(c, EPI_OP_EQUAL, index, epi_eq_constant(c, i)), term,
                                 epi_eq_cell(c, v->first_cell + i));
        store(d, clause, v->first_cell + i, term, assignment->starts_group && !i);
    }
}

/* An assertion of an array is one of all its elements. */
static epi_term condition(epi_eq_compiler *c, const epi_expr *expr) {
    const bool is_assertion = c->statement->form == EPI_EQ_ASSERT;
    const epi_eq_value value = is_assertion ? epi_eq_numeric(c, expr) : epi_eq_scalar(c, expr);
    if (!value.shape.is_boolean &&
        (value.terms || expr->form == EPI_EXPR_BINARY || expr->form == EPI_EXPR_UNARY))
        EPI_EQ_REFUSE(c, expr, "expected a condition, such as x < 0, and this is a number");
    if (value.terms)
        return epi_eq_count(value) ? epi_eq_reduce(c, EPI_OP_AND, value.terms, epi_eq_count(value))
                                   : c->one;
    return epi_eq_truth(c, value.term, value.shape.is_boolean);
}

/* A strict constraint is taken for the other kind, since a contact has no gap. */
static epi_term violation(epi_eq_compiler *c, const epi_expr *expr) {
    const epi_term left = epi_eq_scalar(c, expr->operands[0]).term,
                   right = epi_eq_scalar(c, expr->operands[1]).term;
    return expr->op >= EPI_GREATER ? epi_eq_op(c, EPI_OP_SUBTRACT, left, right)
                                   : epi_eq_op(c, EPI_OP_SUBTRACT, right, left);
}

void epi_eq_add_clause(epi_eq_draft *d) {
    epi_eq_compiler *c = d->c;
    const epi_eq_statement *s = c->statement;
    const int first_call = c->plan->calls.count;
    epi_eq_clause clause = {.statement = s, .active = d->active[s->mode]};
    epi_arena *scratch = epi_use_arena(c->cx, c->lasting);
    clause.indices = epi_eq_indices(c);
    epi_use_arena(c->cx, scratch);
    if (s->form == EPI_EQ_KEEP)
        clause.gap = violation(c, s->value);
    else
        clause.test =
            s->form == EPI_EQ_EVERY ? epi_eq_scalar(c, s->value).term : condition(c, s->value);
    if (s->form != EPI_EQ_EVERY) epi_eq_refuse_chance(c, first_call);
    double period;
    if (s->form == EPI_EQ_EVERY && epi_tape_is_constant(c->tape, clause.test, &period) &&
        !(period > 0))
        EPI_EQ_REFUSE(c, s->value, "the period must be positive, but is %g", period);
    if (s->form == EPI_EQ_EVERY) epi_eq_note_duration(c, clause.test);
    for (int i = 0; i < s->assignments.count; i++)
        add_assignment(d, &clause, &s->assignments.items[i]);
    EPI_EQ_APPEND(c, c->plan->clauses, clause);
}

/* Triggers */

static int state_of(const epi_eq_compiler *c, epi_term special) {
    const int op = epi_eq_op_of(c, special), index = epi_eq_index_of(c, special);
    const int place = op == EPI_EQ_CELL ? c->plan->places[index] : op == EPI_EQ_STORED ? index : -1;
    return place < c->plan->state_count ? place : -1;
}

/* Of what comes from outside, or from the past, the rate is not known. */
static epi_term along_the_flow(epi_eq_compiler *c, epi_term special, void *user) {
    const int op = epi_eq_op_of(c, special), state = state_of(c, special);
    if (op == EPI_EQ_INPUT || op == EPI_EQ_DELAY || op == EPI_EQ_ITERATE) return 0;
    return op == EPI_EQ_NOW ? c->one : state < 0 ? c->zero : c->plan->rates[state];
}

static epi_term by_time_alone(epi_eq_compiler *c, epi_term special, void *user) {
    return epi_eq_op_of(c, special) == EPI_EQ_NOW ? c->one : c->zero;
}

static void settle_constraint(epi_eq_draft *d, epi_eq_clause *clause) {
    epi_eq_compiler *c = d->c;
    const epi_term rate =
        c->plan->is_continuous ? epi_eq_derivative(c, clause->gap, along_the_flow, NULL) : 0;
    if (rate && rate != c->zero) {
        clause->trigger = EPI_EQ_ON_PRESSURE;
        clause->test =
            epi_eq_op(c, EPI_OP_AND, epi_eq_op(c, EPI_OP_LESS_EQUAL, clause->gap, c->zero),
                      epi_eq_op(c, EPI_OP_LESS, rate, c->zero));
        return;
    }
    clause->trigger = EPI_EQ_ON_DESCENT;
    clause->memory = epi_eq_add_place(d, c->zero, NULL);
    clause->test = epi_eq_op(c, EPI_OP_LESS, clause->gap,
                             epi_eq_special(c, EPI_EQ_STORED, 0, clause->memory, 0));
}

/* One comparison of something that moves is watched, so that no step ends where it turns false. */
static void settle_condition(epi_eq_draft *d, epi_eq_clause *clause) {
    epi_eq_compiler *c = d->c;
    epi_tape_node test = *epi_tape_at(c->tape, clause->test);
    if (test.op == EPI_OP_NOT && epi_eq_op_of(c, test.operands[0]) != EPI_OP_EQUAL) {
        const epi_tape_node denied = *epi_tape_at(c->tape, test.operands[0]);
        if (denied.op == EPI_OP_LESS || denied.op == EPI_OP_LESS_EQUAL)
            test = (epi_tape_node){{denied.operands[1], denied.operands[0]},
                                   denied.op == EPI_OP_LESS ? EPI_OP_LESS_EQUAL : EPI_OP_LESS};
    }
    const bool compares =
        test.op == EPI_OP_LESS || test.op == EPI_OP_LESS_EQUAL || test.op == EPI_OP_EQUAL;
    const epi_term gap = compares && c->plan->is_continuous
                             ? epi_eq_op(c, EPI_OP_SUBTRACT, test.operands[0], test.operands[1])
                             : 0;
    if (gap && !epi_eq_find_all(c, gap, EPI_EQ_PRESENT).count &&
        epi_eq_derivative(c, gap, along_the_flow, NULL) != c->zero) {
        clause->trigger = test.op == EPI_OP_EQUAL ? EPI_EQ_ON_MEETING : EPI_EQ_ON_CROSSING;
        clause->gap = gap;
        clause->level = test.op == EPI_OP_LESS ? JUST_BELOW_ZERO : 0;
        return;
    }
    clause->trigger = EPI_EQ_ON_EDGE;
    clause->memory = epi_eq_add_place(d, c->one, NULL);
}

/* Without a solver, the time at which a comparison that is linear in `time` turns is worked out. */
static void add_deadlines(epi_eq_compiler *c, epi_term test) {
    const epi_term now = epi_eq_special(c, EPI_EQ_NOW, 0, 0, 0);
    for (int op = EPI_OP_LESS; op <= EPI_OP_EQUAL; op++) {
        const epi_ints found = epi_eq_find_all(c, test, op);
        for (int i = 0; i < found.count; i++) {
            const epi_tape_node node = *epi_tape_at(c->tape, found.items[i]);
            const epi_term gap = epi_eq_op(c, EPI_OP_SUBTRACT, node.operands[0], node.operands[1]);
            const epi_term slope = epi_eq_derivative(c, gap, by_time_alone, NULL);
            if (slope && slope != c->zero && !epi_eq_find_all(c, slope, EPI_EQ_NOW).count)
                EPI_EQ_APPEND(
                    c, c->plan->deadlines,
                    epi_eq_op(c, EPI_OP_SUBTRACT, now, epi_eq_op(c, EPI_OP_DIVIDE, gap, slope)));
        }
    }
}

void epi_eq_settle_clauses(epi_eq_draft *d) {
    epi_eq_plan *plan = d->c->plan;
    for (epi_eq_clause *clause = plan->clauses.items; clause < EPI_EQ_END(plan->clauses);
         clause++) {
        for (int i = 0; i < clause->stores.count; i++)
            clause->stores.items[i].place = plan->places[clause->stores.items[i].place];
        switch (clause->statement->form) {
        case EPI_EQ_WHEN: settle_condition(d, clause); break;
        case EPI_EQ_KEEP: settle_constraint(d, clause); break;
        case EPI_EQ_EVERY: clause->trigger = EPI_EQ_ON_TIME; break;
        default: clause->trigger = EPI_EQ_ON_FAILURE;
        }
        if (!plan->is_continuous && clause->trigger != EPI_EQ_ON_TIME)
            add_deadlines(d->c, clause->test);
    }
}
