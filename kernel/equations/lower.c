/* Copying the nodes of equations to a director's tape. */
#include "kernel/equations/machine.h"

typedef struct {
    epi_lowering *l;
    epi_tape *tape;
    epi_eq_machine *m;
    uint64_t visit;     /* of the nodes that have their terms */
    epi_term *assigned; /* by place: what an impact law has given it so far */
} copier;

static epi_term term_of(const copier *c, int wanted);

static epi_term element_of(epi_symbolic w, int element) {
    return w.array ? epi_symbolic_element(w, element).term : w.term;
}

/* An unknown of a loop, as its latest solution. */
static epi_term unknown_at(const copier *c, int place) {
    return c->l->is_for_analysis ? epi_lower_held(c->l, epi_eq_held(c->m, place)).term : 0;
}

/* A term is 0 where the tape has no equivalent. */
static epi_term leaf(const copier *c, const epi_eq_node *node) {
    epi_eq_machine *m = c->m;
    switch (node->op) {
    case EPI_OP_CONSTANT: return epi_tape_constant(c->tape, node->value);
    case EPI_EQ_STORED:
        if (c->assigned && c->assigned[node->index]) return c->assigned[node->index];
        if (node->index < m->plan->state_count)
            return epi_lower_state(c->l, &m->states[node->index]).term;
        return epi_lower_held(c->l, epi_eq_held(m, node->index)).term;
    case EPI_EQ_PARAM: return element_of(epi_lower_variable(c->l, node->index), node->element);
    case EPI_EQ_INSTANT:
        return epi_tape_constant(c->tape, epi_eq_instant(node->value, m->a->run->resolution));
    case EPI_EQ_DELAY:
        return epi_lower_delayed(
                   c->l, &m->pasts[node->index],
                   (epi_symbolic){EPI_DOUBLE, term_of(c, m->plan->delays.items[node->index].delay)})
            .term;
    case EPI_EQ_INPUT: {
        const epi_symbolic w = epi_lower_in(c->l, node->index, 0);
        if (w.array && w.array->count != epi_eq_size(m->plan->ports.items[node->index].shape))
            return 0;
        if (!epi_symbolic_is_absent(w)) return element_of(w, node->element);
        return epi_lower_held(c->l, epi_eq_held(m, m->plan->ports.items[node->index].first_place +
                                                       node->element))
            .term;
    }
    case EPI_EQ_PRESENT: {
        const epi_kind kind = epi_lower_in(c->l, node->index, 0).kind;
        return kind == EPI_UNKNOWN
                   ? 0
                   : epi_tape_constant(c->tape, kind != EPI_ABSENT && !m->ignores_presence);
    }
    case EPI_EQ_MODE: return epi_lower_held(c->l, m->modes[node->index]).term;
    case EPI_EQ_NOW: return epi_lower_time(c->l).term;
    case EPI_EQ_STRETCH:
        return epi_lower_held(c->l, epi_eq_held_stretch(m, node->index) + node->element).term;
    case EPI_EQ_ITERATE: return unknown_at(c, node->index);
    case EPI_EQ_SOLUTION:
        return unknown_at(c, m->plan->loops.items[node->index].first_place + node->element);
    case EPI_EQ_FAULT: return epi_tape_constant(c->tape, NAN);
    default: return 0;
    }
}

static epi_term term_of(const copier *c, int wanted) {
    epi_eq_machine *m = c->m;
    epi_term *terms = m->terms;
    const int base = m->stack.count;
    m->visits[0] = c->visit;
    for (int top = wanted; m->visits[wanted] != c->visit;) {
        const epi_eq_node *node = &m->plan->nodes[top];
        const int32_t *x = node->operands;
        const bool is_leaf = node->op == EPI_OP_CONSTANT || node->op >= EPI_OP_COUNT;
        int k = is_leaf ? 3 : 0;
        while (k < 3 && m->visits[x[k]] == c->visit) k++;
        if (k < 3) {
            epi_eq_push(m, top);
            top = x[k];
            continue;
        }
        const bool is_known = terms[x[0]] && (!x[1] || terms[x[1]]) && (!x[2] || terms[x[2]]);
        terms[top] = is_leaf    ? leaf(c, node)
                     : is_known ? epi_tape_op(c->tape, (epi_opcode)node->op, terms[x[0]],
                                              terms[x[1]], terms[x[2]])
                                : 0;
        m->visits[top] = c->visit;
        if (m->stack.count > base) top = m->stack.items[--m->stack.count];
    }
    return terms[wanted];
}

static epi_symbolic symbolic(const copier *c, int node, bool is_boolean) {
    const epi_term term = term_of(c, node);
    return (epi_symbolic){!term ? EPI_UNKNOWN : is_boolean ? EPI_BOOL : EPI_DOUBLE, term};
}

static epi_symbolic output(const copier *c, const epi_eq_port *port) {
    if (!port->shape.rows) return symbolic(c, port->nodes.items[0], port->shape.is_boolean);
    epi_symbolic *items = EPI_NEW(c->m->a->cx, epi_symbolic, port->nodes.count);
    for (int i = 0; i < port->nodes.count; i++)
        items[i] = symbolic(c, port->nodes.items[i], port->shape.is_boolean);
    return epi_symbolic_gather(c->tape, items, port->nodes.count, port->shape.columns);
}

static void lower_outputs(const copier *c) {
    const epi_eq_plan *plan = c->m->plan;
    for (int p = 0; p < plan->ports.count; p++) {
        const epi_eq_port *port = &plan->ports.items[p];
        if (port->role == EPI_EQ_SENDS) epi_lower_out(c->l, p, 0, output(c, port));
        for (int i = 0; port->role == EPI_EQ_RECORDS && i < port->nodes.count; i++)
            epi_lower_out(c->l, p, i, symbolic(c, port->nodes.items[i], port->is_boolean[i]));
    }
}

epi_term epi_eq_term(epi_lowering *l, epi_eq_machine *m, uint64_t visit, int node) {
    return term_of(&(copier){l, epi_lower_tape(l), m, visit}, node);
}

void epi_eq_lower_outputs(epi_lowering *l, epi_eq_machine *m, uint64_t visit) {
    lower_outputs(&(copier){l, epi_lower_tape(l), m, visit});
}

/* Faults */

static epi_term either(epi_tape *tape, epi_term a, epi_term b) {
    return a && b ? epi_tape_op(tape, EPI_OP_OR, a, b, 0) : a ? a : b;
}

static epi_term only_if(epi_tape *tape, epi_term condition, bool value, epi_term term) {
    if (!condition || !term) return 0;
    if (!value) condition = epi_tape_op(tape, EPI_OP_NOT, condition, 0, 0);
    return epi_tape_op(tape, EPI_OP_AND, condition, term, 0);
}

/* An index out of range is NaN on the tape. This wakes the actor for it, so that it can say so. */
static void watch_for_faults(const copier *c) {
    const epi_eq_plan *plan = c->m->plan;
    epi_term *reaches = EPI_NEW(c->l->cx, epi_term, plan->node_count), any = 0;
    for (int i = 1; i < plan->node_count; i++) {
        const int op = plan->nodes[i].op;
        const int32_t *x = plan->nodes[i].operands;
        if (op == EPI_EQ_FAULT) reaches[i] = epi_tape_constant(c->tape, 1);
        if (op >= EPI_OP_COUNT || c->m->visits[i] != c->visit) continue;
        const epi_term first = c->m->terms[x[0]];
        const bool is_lazy = op >= EPI_OP_AND && op <= EPI_OP_SELECT && !plan->nodes[i].is_wide;
        const epi_term second =
            is_lazy ? only_if(c->tape, first, op != EPI_OP_OR, reaches[x[1]]) : reaches[x[1]];
        const epi_term third =
            is_lazy ? only_if(c->tape, first, false, reaches[x[2]]) : reaches[x[2]];
        reaches[i] = either(c->tape, reaches[x[0]], either(c->tape, second, third));
    }
    for (const epi_eq_port *port = plan->ports.items; port < plan->ports.items + plan->ports.count;
         port++)
        for (int i = 0; i < port->nodes.count; i++)
            any = either(c->tape, any, reaches[port->nodes.items[i]]);
    for (int i = 0; i < plan->state_count; i++) any = either(c->tape, any, reaches[plan->rates[i]]);
    if (any) epi_lower_alarm(c->l, (epi_symbolic){EPI_BOOL, any});
}

/* Clauses */

/* Composes the groups of a law, as far as they assign continuous states. */
static void lower_impact(copier *c, const epi_eq_clause *clause, epi_symbolic gap,
                         epi_symbolic active) {
    epi_eq_machine *m = c->m;
    epi_ctx *cx = m->a->cx;
    const epi_eq_store *stores = clause->stores.items;
    int end = clause->stores.count, count = 0;
    while (end && stores[end - 1].place >= m->plan->state_count) end--;
    if (!end || !gap.term) return;
    if (!c->assigned) c->assigned = EPI_NEW(cx, epi_term, m->plan->place_count);
    epi_term *values = EPI_NEW(cx, epi_term, end);
    bool is_known = true, has_groups = false;
    for (int k = 0, first = 0; k < end; k++) {
        if (k && stores[k].starts_group) {
            for (; first < k; first++) c->assigned[stores[first].place] = values[first];
            c->visit = ++m->clock;
            has_groups = true;
        }
        is_known &= (values[k] = term_of(c, stores[k].value)) != 0;
    }
    epi_variable **variables = EPI_NEW(cx, epi_variable *, end);
    epi_symbolic *after = EPI_NEW(cx, epi_symbolic, end);
    for (int k = 0; k < end; k++) c->assigned[stores[k].place] = values[k];
    for (int k = 0; k < end; k++) {
        const int place = stores[k].place;
        if (place < m->plan->state_count && c->assigned[place]) {
            variables[count] = &m->states[place];
            after[count++] = (epi_symbolic){EPI_DOUBLE, c->assigned[place]};
        }
        c->assigned[place] = 0;
    }
    if (has_groups) c->visit = ++m->clock;
    if (is_known)
        epi_lower_impact(c->l, gap, active, clause->statement->form == EPI_EQ_KEEP, variables,
                         after, count);
}

static void lower_clause(copier *c, int i) {
    const epi_eq_clause *clause = &c->m->plan->clauses.items[i];
    if (clause->trigger == EPI_EQ_ON_TIME) return;
    epi_tape *tape = c->tape;
    const epi_symbolic active = symbolic(c, clause->active, true),
                       zero = epi_symbolic_constant(tape, epi_double(0));
    const epi_symbolic gap = clause->gap ? symbolic(c, clause->gap, false) : zero;
    const epi_symbolic kept =
        clause->trigger == EPI_EQ_ON_EDGE || clause->trigger == EPI_EQ_ON_DESCENT
            ? epi_lower_held(c->l, epi_eq_held(c->m, clause->memory))
            : zero;
    if (clause->gap && clause->trigger != EPI_EQ_ON_MEETING) lower_impact(c, clause, gap, active);
    if (clause->trigger == EPI_EQ_ON_CROSSING || clause->trigger == EPI_EQ_ON_MEETING) {
        epi_lower_crossing(
            c->l, &c->m->clauses[i].gap,
            epi_symbolic_select(tape, active, gap, epi_symbolic_constant(tape, epi_double(NAN))),
            epi_symbolic_constant(tape, epi_double(clause->level)),
            clause->trigger == EPI_EQ_ON_CROSSING ? EPI_FALLING : EPI_EITHER_WAY, 0, NULL);
        return;
    }
    epi_symbolic alarm = symbolic(c, clause->test, true);
    if (clause->trigger == EPI_EQ_ON_FAILURE)
        alarm = epi_symbolic_unary(tape, EPI_LOGICAL_NOT, alarm);
    if (clause->trigger == EPI_EQ_ON_EDGE)
        alarm =
            epi_symbolic_binary(tape, EPI_NOT_EQUAL, alarm, (epi_symbolic){EPI_BOOL, kept.term});
    if (clause->trigger == EPI_EQ_ON_DESCENT) {
        const epi_symbolic has_risen = epi_symbolic_binary(
            tape, EPI_LOGICAL_AND, epi_symbolic_binary(tape, EPI_LESS, kept, zero),
            epi_symbolic_binary(tape, EPI_GREATER, gap, zero));
        alarm = epi_symbolic_binary(tape, EPI_LOGICAL_OR, alarm, has_risen);
    }
    epi_lower_alarm(c->l, epi_symbolic_binary(tape, EPI_LOGICAL_AND, active, alarm));
}

static void declare_ties(const copier *c) {
    epi_lowering *l = c->l;
    const epi_eq_plan *plan = c->m->plan;
    const epi_term always = l->active ? l->active : epi_tape_constant(c->tape, 1);
    for (int k = 0; k < plan->loops.count; k++) {
        const epi_eq_loop *loop = &plan->loops.items[k];
        for (int i = 0; i < loop->count; i++)
            EPI_APPEND(l->cx, l->ties,
                       (epi_tie){EPI_TIE_LOOP, unknown_at(c, loop->first_place + i),
                                 term_of(c, loop->residuals[i]), always, l->actor,
                                 epi_eq_cell_name(l->cx, plan, loop->cells[i])});
    }
    int *cells = EPI_NEW(l->cx, int, plan->place_count);
    for (int cell = 0; cell < plan->cell_count; cell++)
        if (plan->places[cell] >= 0) cells[plan->places[cell]] = cell;
    for (int k = 0; k < plan->clauses.count; k++) {
        const epi_eq_clause *clause = &plan->clauses.items[k];
        if (clause->trigger != EPI_EQ_ON_TIME) continue;
        /* With an infinite period it runs only at the start. */
        const epi_term period = term_of(c, clause->test), active = term_of(c, clause->active);
        const epi_term ticks = period ? epi_tape_op(c->tape, EPI_OP_LESS, period,
                                                    epi_tape_constant(c->tape, INFINITY), 0)
                                      : always;
        const epi_term is_active =
            epi_tape_op(c->tape, EPI_OP_AND, always,
                        epi_tape_op(c->tape, EPI_OP_AND, active ? active : always, ticks, 0), 0);
        for (int i = 0; i < clause->stores.count; i++) {
            const epi_eq_store store = clause->stores.items[i];
            EPI_APPEND(l->cx, l->ties,
                       (epi_tie){EPI_TIE_SAMPLE,
                                 leaf(c, &(epi_eq_node){EPI_EQ_STORED, .index = store.place}),
                                 term_of(c, store.value), is_active, l->actor,
                                 epi_eq_cell_name(l->cx, plan, cells[store.place])});
        }
    }
}

/* Of the calls, only those between events matter. */
static const char *obstacle_in(const copier *c, bool is_watchful) {
    const epi_eq_plan *plan = c->m->plan;
    epi_ctx *cx = c->m->a->cx;
    if (plan->loops.count) {
        const epi_eq_loop *loop = plan->loops.items;
        return epi_format(cx,
                          "`%s` (line %d) is solved by Newton's method at every stage; if you can, "
                          "solve it for %s by hand",
                          epi_eq_quote(cx, *loop->places), epi_eq_line(*loop->places),
                          epi_eq_list_cells(cx, plan, loop->cells, loop->count));
    }
    for (int i = 1; i < plan->node_count; i++) {
        if (plan->nodes[i].op != EPI_EQ_CALL || !c->m->visits[i]) continue;
        const epi_eq_place place = plan->calls.items[plan->nodes[i].index].place;
        return epi_format(cx,
                          "`%s` (line %d) calls a function that the tape lacks; spell that out in "
                          "arithmetic, or assign its result in a `when` or an `every`",
                          epi_eq_quote(cx, place), epi_eq_line(place));
    }
    return is_watchful && !epi_step_of(c->m->a)->locates
               ? "this solver has to ask the conditions at every stage; use --solver auto"
               : NULL;
}

bool epi_eq_lower(epi_lowering *l, epi_actor *a) {
    epi_eq_machine *m = epi_eq_machine_of(a);
    const epi_eq_plan *plan = m->plan;
    if (!plan->is_continuous) return false;
    if (!m->visits) m->visits = EPI_EQ_NEW(m, uint64_t, plan->node_count);
    if (!m->terms) m->terms = EPI_EQ_NEW(m, epi_term, plan->node_count);
    if (!l->tracer) epi_eq_follow_tracks(m);
    copier c = {l, epi_lower_tape(l), m, ++m->clock};
    if (!epi_lower_is_second_pass(l)) epi_tape_reserve(c.tape, plan->node_count);
    lower_outputs(&c);
    if (!epi_lower_is_second_pass(l)) return true;
    for (int i = 0; i < plan->state_count; i++)
        epi_lower_rate(l, &m->states[i], symbolic(&c, plan->rates[i], false));
    for (int i = 0; i < plan->delays.count; i++) {
        const epi_eq_delay *delay = &plan->delays.items[i];
        epi_lower_past(l, &m->pasts[i], symbolic(&c, delay->input, false),
                       symbolic(&c, delay->delay, false), delay->is_fixed);
    }
    if (plan->faults.count) watch_for_faults(&c);
    if (l->is_for_analysis) declare_ties(&c);
    bool is_watchful = false;
    for (int i = 0; i < plan->clauses.count; i++) {
        const bool is_reflex = epi_eq_can_be_reflex(m, &plan->clauses.items[i]);
        epi_lower_reflex(l, is_reflex ? epi_eq_reflex : NULL, i);
        lower_clause(&c, i);
        epi_lower_reflex(l, NULL, 0);
        is_watchful |= plan->clauses.items[i].trigger != EPI_EQ_ON_TIME;
    }
    if (epi_eq_has_reflexes(plan)) epi_lower_due_reflex(l, epi_eq_due_reflex);
    if (epi_lower_reason(l)) *epi_lower_reason(l) = obstacle_in(&c, is_watchful);
    /* Ptolemy II's solvers find a crossing only if the actor is awake to object. A loop keeps its
     * latest solution, as the guess for the next. */
    return l->is_for_analysis || (!plan->loops.count && (!is_watchful || epi_step_of(a)->locates));
}
