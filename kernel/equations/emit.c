/* From terms to the plan's nodes: only what matters, with what a run needs to know of it. */
#include "kernel/equations/compiler.h"

typedef void root_visitor(int *term, void *user);

static void visit_each(int *terms, int count, root_visitor *visit, void *user) {
    for (int i = 0; i < count; i++) visit(&terms[i], user);
}

static void visit_stores(const epi_eq_stores *stores, root_visitor *visit, void *user) {
    for (int i = 0; i < stores->count; i++) visit(&stores->items[i].value, user);
}

void epi_eq_visit_roots(epi_eq_draft *d, root_visitor *visit, void *user) {
    epi_eq_plan *plan = d->c->plan;
    visit_each(plan->rates, plan->state_count, visit, user);
    visit_each(plan->deadlines.items, plan->deadlines.count, visit, user);
    for (int i = 0; i < plan->delays.count; i++) {
        visit(&plan->delays.items[i].input, user);
        visit(&plan->delays.items[i].delay, user);
    }
    visit_stores(&plan->copies, visit, user);
    visit_stores(&plan->initials, visit, user);
    for (int i = 0; i < d->starts.count; i++) visit(&d->starts.items[i].term, user);
    for (int i = 0; i < plan->ports.count; i++)
        visit_each(plan->ports.items[i].nodes.items, plan->ports.items[i].nodes.count, visit, user);
    for (epi_eq_clause *clause = plan->clauses.items; clause < EPI_EQ_END(plan->clauses);
         clause++) {
        visit(&clause->active, user);
        if (clause->test) visit(&clause->test, user);
        if (clause->gap) visit(&clause->gap, user);
        visit_stores(&clause->stores, visit, user);
    }
    for (const epi_eq_loop *loop = plan->loops.items; loop != EPI_EQ_END(plan->loops); loop++)
        visit_each(loop->residuals, 2 * loop->count + loop->row_starts[loop->count], visit, user);
}

/* The place that a term reads directly, or -1. */
static int place_read(const epi_eq_compiler *c, epi_term term) {
    switch (epi_eq_op_of(c, term)) {
    case EPI_EQ_CELL: return c->plan->places[epi_eq_index_of(c, term)];
    case EPI_EQ_DELAY: return c->plan->delays.items[epi_eq_index_of(c, term)].place;
    case EPI_EQ_STORED:
    case EPI_EQ_ITERATE: return epi_eq_index_of(c, term);
    case EPI_EQ_INPUT:
        return c->plan->ports.items[epi_eq_index_of(c, term)].first_place +
               epi_eq_element_of(c, term);
    default: return -1;
    }
}

/* In `y = x + delay(y, 1)`, y has no initial value to go by, and so was 0. */
static void start_cyclic_delays_at_zero(epi_eq_draft *d, epi_ints *needs) {
    const epi_eq_plan *plan = d->c->plan;
    int *seen = EPI_NEW(d->c->cx, int, plan->delays.count ? plan->place_count : 0);
    epi_ints open = {0};
    for (int i = 0; i < plan->delays.count; i++) {
        const int place = plan->delays.items[i].place;
        EPI_APPEND(d->c->cx, open, place);
        while (open.count) {
            const epi_ints next = needs[open.items[--open.count]];
            for (int k = 0; k < next.count; k++) {
                if (seen[next.items[k]] <= i) EPI_APPEND(d->c->cx, open, next.items[k]);
                seen[next.items[k]] = i + 1;
            }
        }
        if (seen[place] <= i) continue;
        needs[place].count = 0;
        d->starts.items[place].term = d->c->zero;
    }
}

static void order_initials(epi_eq_draft *d) {
    epi_eq_compiler *c = d->c;
    epi_eq_plan *plan = c->plan;
    epi_ints *needs = EPI_NEW(c->cx, epi_ints, plan->place_count);
    bool *is_torn = EPI_NEW(c->cx, bool, plan->place_count);
    plan->start = EPI_EQ_KEEP(c, double, plan->place_count);
    for (int place = 0; place < plan->place_count; place++) {
        if (epi_tape_is_constant(c->tape, d->starts.items[place].term, &plan->start[place]))
            continue;
        const epi_term *cone;
        for (int i = epi_tape_cone(c->tape, &d->starts.items[place].term, 1, &cone); i-- > 0;) {
            if (place_read(c, cone[i]) >= 0)
                EPI_APPEND(c->cx, needs[place], place_read(c, cone[i]));
            plan->starts_from_inputs |= epi_eq_op_of(c, cone[i]) == EPI_EQ_INPUT;
        }
    }
    start_cyclic_delays_at_zero(d, needs);
    const epi_ints order = epi_eq_order(c->cx, needs, plan->place_count, is_torn);
    for (int i = 0; i < order.count; i++) {
        const epi_eq_definition *start = &d->starts.items[order.items[i]];
        if (is_torn[order.items[i]])
            epi_eq_fail(c->cx, start->statement->place, "this initial value depends on itself");
        if (!epi_tape_is_constant(c->tape, start->term, NULL))
            EPI_EQ_APPEND(c, plan->initials, (epi_eq_store){order.items[i], start->term});
    }
    d->starts.count = 0;
}

/* Nodes */

/* How many operands of a term are operands of its node. */
static int operand_count(const epi_tape_node *term) {
    const int op = (int)term->op;
    return op < EPI_OP_COUNT || op == EPI_EQ_PAIR ? 3 : op >= EPI_EQ_DELAY;
}

static void mark_root(int *term, void *numbers) { ((int *)numbers)[*term] = 1; }
static void number_root(int *term, void *numbers) { *term = ((int *)numbers)[*term]; }

static epi_eq_node node_of(const epi_eq_compiler *c, epi_term term, const int *numbers,
                           const epi_eq_node *nodes) {
    const epi_tape_node *from = epi_tape_at(c->tape, term);
    epi_eq_node node = {(uint8_t)from->op, epi_is_wide(from), .value = from->value};
    for (int k = 0; k < operand_count(from); k++) {
        node.operands[k] = numbers[from->operands[k]];
        node.moves |= nodes[node.operands[k]].moves;
        node.is_inner |= nodes[node.operands[k]].is_inner && node.op != EPI_EQ_SOLUTION;
    }
    if (node.op < EPI_OP_COUNT || node.op == EPI_EQ_PAIR) return node;
    node.index = epi_eq_index_of(c, term);
    node.element = epi_eq_element_of(c, term);
    if (node.op == EPI_EQ_CELL) node = (epi_eq_node){EPI_EQ_STORED, .index = place_read(c, term)};
    node.is_inner |= node.op == EPI_EQ_ITERATE;
    node.moves |= node.op == EPI_EQ_NOW || node.op == EPI_EQ_INPUT || node.op == EPI_EQ_DELAY ||
                  (node.op == EPI_EQ_STORED && node.index < c->plan->state_count);
    return node;
}

static void mark_instant(epi_eq_node *nodes, epi_eq_node *node, int *count) {
    for (int k = 0; k < 2; k++) {
        const epi_eq_node *other = &nodes[node->operands[1 - k]];
        if (nodes[node->operands[k]].op != EPI_EQ_NOW || other->op != EPI_OP_CONSTANT) continue;
        nodes[*count] = (epi_eq_node){EPI_EQ_INSTANT, .value = other->value};
        node->operands[1 - k] = (*count)++;
    }
}

static bool compares_time(const epi_eq_compiler *c, const epi_tape_node *term) {
    return (term->op == EPI_OP_SUBTRACT || (term->op >= EPI_OP_LESS && term->op <= EPI_OP_EQUAL)) &&
           (epi_eq_op_of(c, term->operands[0]) == EPI_EQ_NOW ||
            epi_eq_op_of(c, term->operands[1]) == EPI_EQ_NOW);
}

static void compile_sums(epi_eq_compiler *c, const epi_ints *sums, const int *numbers) {
    int *starts = c->plan->sum_starts = EPI_EQ_KEEP(c, int, sums->count + 1);
    epi_arena *scratch = epi_use_arena(c->cx, c->lasting);
    c->plan->sums = epi_sums_code(c->cx, c->tape, numbers, sums->items, sums->count, starts);
    epi_use_arena(c->cx, scratch);
}

static void make_nodes(epi_eq_draft *d) {
    epi_eq_compiler *c = d->c;
    const int size = epi_tape_size(c->tape);
    int *numbers = EPI_NEW(c->cx, int, size), room = 1, count = 1;
    epi_eq_visit_roots(d, mark_root, numbers);
    for (epi_term term = size - 1; term > c->fixed; term--) {
        const epi_tape_node *from = epi_tape_at(c->tape, term);
        if (!numbers[term]) continue;
        room += 1 + compares_time(c, from);
        for (int k = 0; k < operand_count(from); k++) numbers[from->operands[k]] = 1;
    }
    numbers[0] = numbers[c->moving] = numbers[c->fixed] = 0;
    epi_eq_node *nodes = EPI_EQ_KEEP(c, epi_eq_node, room);
    epi_ints sums = {0};
    for (epi_term term = 1; term < size; term++) {
        if (!numbers[term]) continue;
        epi_eq_node node = node_of(c, term, numbers, nodes);
        if (compares_time(c, epi_tape_at(c->tape, term))) mark_instant(nodes, &node, &count);
        if (node.moves && !node.is_inner && epi_op_switches(node.op))
            EPI_EQ_APPEND(c, c->plan->comparisons, count);
        c->plan->reads_presence |= node.op == EPI_EQ_PRESENT;
        if (node.op == EPI_OP_SUM) node.index = sums.count;
        if (node.op == EPI_OP_SUM) EPI_APPEND(c->cx, sums, term);
        nodes[numbers[term] = count++] = node;
    }
    if (sums.count) compile_sums(c, &sums, numbers);
    epi_eq_visit_roots(d, number_root, numbers);
    c->plan->nodes = nodes;
    c->plan->node_count = count;
}

/* Which outputs wait for which inputs, 64 ports at a time. At the start, what is kept may follow
 * from inputs too. */
static void find_waits(epi_eq_compiler *c, int first_port) {
    epi_eq_plan *plan = c->plan;
    uint64_t *reads = EPI_NEW(c->cx, uint64_t, plan->node_count),
             *kept = EPI_NEW(c->cx, uint64_t, plan->place_count);
    for (bool is_news = true; is_news;) {
        is_news = false;
        for (int i = 1; i < plan->node_count; i++) {
            const epi_eq_node *node = &plan->nodes[i];
            const unsigned bit = (unsigned)(node->index - first_port);
            for (int k = 0; k < 3; k++) reads[i] |= reads[node->operands[k]];
            if ((node->op == EPI_EQ_INPUT || node->op == EPI_EQ_PRESENT) && bit < 64)
                reads[i] = UINT64_C(1) << bit;
            if (node->op == EPI_EQ_STORED || node->op == EPI_EQ_ITERATE)
                reads[i] = kept[node->index];
            if (node->op == EPI_EQ_DELAY) reads[i] |= kept[plan->delays.items[node->index].place];
        }
        for (const epi_eq_store *s = plan->initials.items; s < EPI_EQ_END(plan->initials); s++) {
            is_news |= kept[s->place] != reads[s->value];
            kept[s->place] = reads[s->value];
        }
    }
    for (epi_eq_port *port = plan->ports.items; port < EPI_EQ_END(plan->ports); port++) {
        uint64_t all = 0;
        for (int i = 0; i < port->nodes.count; i++) all |= reads[port->nodes.items[i]];
        for (int bit = 0; bit < 64; bit++)
            if (all >> bit & 1) EPI_EQ_APPEND(c, port->waits_for, first_port + bit);
    }
}

void epi_eq_emit(epi_eq_draft *d) {
    const epi_eq_plan *plan = d->c->plan;
    order_initials(d);
    make_nodes(d);
    for (int i = 0; i < plan->ports.count; i++) {
        if (plan->ports.items[i].role != EPI_EQ_READS) continue;
        find_waits(d->c, i);
        i += 63;
    }
}
