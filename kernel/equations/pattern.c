/* The body of a long `for` is compiled once, with leaves for its indices, and that pattern is then
 * filled in for each. Whatever a pattern cannot do, errors included, is left to the compiler. */
#include "kernel/equations/compiler.h"
#include "kernel/lower/symbolic.h"

enum { PLAIN_VISITS = 8 };

/* A term, or else a number that has none yet. */
typedef struct {
    epi_term term;
    double number;
} slot;
enum { NUMBER = 0, FAILED = -1 };

typedef struct {
    int op, to, operands[3]; /* slots */
} step;

/* A slot while a sum is rolled. */
typedef struct {
    int source;      /* the one index, or cell picked by several, that it follows from; or these: */
    bool is_inner;   /* it depends on the sum's own index */
    bool is_wide;    /* its slot has a wide term */
    slot *lanes;     /* if it is inner and not wide */
    bool *is_needed; /* by lane */
} column;
enum { NO_SOURCE = 0, MANY_SOURCES = -1 };

typedef struct epi_eq_pattern {
    const epi_expr *body;
    int visits;
    epi_term first_leaf; /* the indices follow each other, innermost first */
    int indices;
    EPI_VECTOR(const epi_term *) tables;
    epi_eq_value value;
    slot *slots; /* by term, from the one before the first leaf; then for earlier terms */
    int slot_count;
    EPI_VECTOR(step) steps;
    bool holds_sums;     /* that may stay rolled, which they would not in a pattern */
    bool stays_unrolled; /* as the body of a sum */
    column *columns;     /* by slot */
    int room;            /* for lanes, in those */
    epi_term *items;
} pattern;

/* Making one */

void epi_eq_leave_pattern(epi_eq_compiler *c) {
    if (c->pattern) epi_raise(c->cx, "this has no pattern");
}

epi_term epi_eq_pattern_index(epi_eq_compiler *c, epi_term index, int extent) {
    if (epi_tape_at(c->tape, index)->varies) epi_eq_leave_pattern(c);
    return epi_eq_special(c, EPI_EQ_BOUNDED, index, extent, 0);
}

epi_term epi_eq_pattern_cell(epi_eq_compiler *c, epi_term element, const epi_eq_variable *v) {
    if (v->port >= 0) epi_eq_leave_pattern(c);
    return epi_eq_special(c, EPI_EQ_CELL_AT, epi_eq_pair(c, element, 0), v->first_cell, 0);
}

epi_term epi_eq_pattern_entry(epi_eq_compiler *c, epi_term element, epi_eq_value table) {
    pattern *p = c->pattern;
    if (!p->tables.count || p->tables.items[p->tables.count - 1] != table.terms) {
        for (int i = 0; i < epi_eq_count(table); i++)
            if (!table.terms || table.terms[i] >= p->first_leaf) epi_eq_leave_pattern(c);
        EPI_APPEND(c->cx, p->tables, table.terms);
    }
    return epi_eq_special(c, EPI_EQ_ENTRY_AT, element, p->tables.count - 1, 0);
}

static slot slot_of(const epi_eq_compiler *c, epi_term term) {
    double x = 0;
    return !term || epi_tape_is_constant(c->tape, term, &x) ? (slot){NUMBER, x} : (slot){term};
}

static void add_steps(epi_eq_compiler *c, pattern *p) {
    const epi_term first = p->first_leaf, last = p->value.term;
    int used = last - first + 2;
    bool *is_needed = EPI_NEW(c->cx, bool, used), *changes = EPI_NEW(c->cx, bool, used);
    p->slots = EPI_NEW(c->cx, slot, p->slot_count = 4 * used + p->indices);
    is_needed[last - first + 1] = true;
    for (epi_term term = last; term >= first; term--)
        for (int k = 0; is_needed[term - first + 1] && k < 3; k++)
            if (epi_tape_at(c->tape, term)->operands[k] >= first)
                is_needed[epi_tape_at(c->tape, term)->operands[k] - first + 1] = true;
    if (used <= p->indices) used = p->indices + 1;
    for (epi_term term = first; term <= last; term++) {
        const epi_tape_node *node = epi_tape_at(c->tape, term);
        step s = {(int)node->op, term - first + 1};
        changes[s.to] = s.to <= p->indices;
        if (changes[s.to] || !is_needed[s.to]) continue;
        for (int k = 0; k < 3 && node->operands[k]; k++) {
            const epi_term x = node->operands[k];
            s.operands[k] = x >= first ? x - first + 1 : used++;
            if (x >= first)
                changes[s.to] |= changes[s.operands[k]];
            else
                p->slots[s.operands[k]] = slot_of(c, x);
        }
        p->slots[s.to] = slot_of(c, term);
        changes[s.to] |= s.op >= EPI_EQ_BOUNDED;
        if (changes[s.to]) EPI_APPEND(c->cx, p->steps, s);
    }
}

static void compile_pattern(void *compiler) {
    epi_eq_compiler *c = compiler;
    pattern *p = c->pattern;
    p->first_leaf = epi_tape_size(c->tape);
    for (const epi_eq_local **link = &c->locals; *link; p->indices++) {
        epi_eq_local *copy = EPI_NEW(c->cx, epi_eq_local, 1);
        *copy = (epi_eq_local){
            (*link)->name, {.term = epi_tape_leaf(c->tape, EPI_OP_HELD)}, (*link)->outer};
        *link = copy;
        link = &copy->outer;
    }
    p->value = epi_eq_numeric(c, p->body);
    if (p->value.term >= p->first_leaf) add_steps(c, p);
}

/* Filling it in */

static epi_term term_of(epi_eq_compiler *c, slot s) {
    return s.term ? s.term : epi_eq_constant(c, s.number);
}

static slot pick(epi_eq_compiler *c, const pattern *p, int op, slot at, int index) {
    const double x = at.number;
    if (at.term || !(x >= 0) || x != floor(x)) return (slot){FAILED};
    if (op == EPI_EQ_BOUNDED) return x < index ? at : (slot){FAILED};
    if (op == EPI_EQ_ENTRY_AT) return slot_of(c, p->tables.items[index][(int)x]);
    return (slot){c->system->is_defined[index + (int)x] ? epi_eq_cell(c, index + (int)x) : FAILED};
}

static inline slot perform(epi_eq_compiler *c, const pattern *p, const step *s, slot a, slot b,
                           slot z) {
    const epi_opcode op = (epi_opcode)s->op;
    if (s->op == EPI_EQ_PAIR) return a;
    if (s->op >= EPI_OP_COUNT) return pick(c, p, s->op, a, (int)b.number);
    if (!a.term && op == EPI_OP_SELECT) return a.number != 0 ? b : z;
    if (!a.term && (op == EPI_OP_AND || op == EPI_OP_OR) && (a.number != 0) == (op == EPI_OP_OR))
        return a;
    if (a.term < 0 || b.term < 0 || z.term < 0) return (slot){FAILED};
    if (!a.term && !b.term && !z.term)
        return (slot){NUMBER, epi_op_value(op, a.number, b.number, z.number)};
    const epi_term x = term_of(c, a), y = s->operands[1] ? term_of(c, b) : 0;
    return slot_of(c, op == EPI_OP_POW
                          ? epi_term_power(c->tape, x, y)
                          : epi_tape_op(c->tape, op, x, y, s->operands[2] ? term_of(c, z) : 0));
}

static void take_indices(const epi_eq_compiler *c, pattern *p) {
    slot *index = p->slots + 1;
    for (const epi_eq_local *local = c->locals; local; local = local->outer)
        *index++ = slot_of(c, local->value.term);
}

static void take_step(epi_eq_compiler *c, pattern *p, const step *s) {
    const int *x = s->operands;
    p->slots[s->to] = perform(c, p, s, p->slots[x[0]], p->slots[x[1]], p->slots[x[2]]);
}

static int result_of(const pattern *p) { return p->value.term - p->first_leaf + 1; }

static epi_term fill_in(epi_eq_compiler *c, pattern *p) {
    take_indices(c, p);
    for (int i = 0; i < p->steps.count; i++) take_step(c, p, &p->steps.items[i]);
    c->work += p->steps.count;
    return term_of(c, p->slots[result_of(p)]);
}

static bool may_use_patterns(const epi_eq_compiler *c) {
    return c->locals && !c->is_sketch && !c->function && !c->pattern;
}

static pattern *pattern_for(epi_eq_compiler *c, const epi_expr *body) {
    pattern *p = epi_table_get(&c->patterns, body, "");
    if (p) return p;
    p = EPI_NEW(c->cx, pattern, 1);
    p->body = body;
    epi_table_put(c->cx, &c->patterns, body, "", p);
    return p;
}

static void try_once(epi_eq_compiler *c, pattern *p) {
    if (p->visits > PLAIN_VISITS || p->holds_sums) return;
    const epi_eq_local *locals = c->locals;
    p->visits = PLAIN_VISITS + 1;
    c->pattern = p;
    epi_try(c->cx, compile_pattern, c);
    c->pattern = NULL;
    c->function = NULL;
    c->locals = locals;
}

epi_eq_value epi_eq_repeated(epi_eq_compiler *c, const epi_expr *body) {
    if (!may_use_patterns(c)) return epi_eq_numeric(c, body);
    pattern *p = pattern_for(c, body);
    if (p->visits < PLAIN_VISITS)
        p->visits++;
    else
        try_once(c, p);
    const epi_term term = p->slots ? fill_in(c, p) : FAILED;
    if (term != FAILED) return (epi_eq_value){p->value.shape, term};
    const int rollable = c->rollable;
    const epi_eq_value value = epi_eq_numeric(c, body);
    p->holds_sums |= c->rollable > rollable;
    return value;
}

/* Sums that stay rolled.
 *
 * What follows from one index or one cell alone is shared by the sums of an outer `for`, and is
 * filled in lane by lane, as numbers are. Only what combines several becomes a wide term. */

/* Sums run faster side by side if they are short for the length of their body, or leave out most of
 * their lanes. */
enum { FEWEST_LANES = 16, LONG_BODY = 6, SPARSEST = 4, MOST_WIDE_STEPS = EPI_LONGEST_BODY / 4 };

static void find_sources(epi_eq_compiler *c, pattern *p) {
    column *all = p->columns = EPI_NEW(c->cx, column, p->slot_count);
    for (int i = 1; i <= p->indices; i++) all[i] = (column){i, i == 1};
    for (const step *s = p->steps.items; s < EPI_EQ_END(p->steps); s++) {
        column *own = &all[s->to];
        for (int k = 0; k < 3; k++) {
            const column *x = &all[s->operands[k]];
            own->is_inner |= x->is_inner;
            if (x->source != NO_SOURCE && x->source != own->source)
                own->source = own->source == NO_SOURCE ? x->source : MANY_SOURCES;
        }
        if (s->op == EPI_EQ_CELL_AT && own->source == MANY_SOURCES) own->source = s->to;
    }
    p->stays_unrolled = !all[result_of(p)].is_inner || all[result_of(p)].source != MANY_SOURCES;
}

static void make_room(epi_eq_compiler *c, pattern *p, int count) {
    if (count <= p->room) return;
    p->room = p->room ? 2 * count : count;
    p->items = EPI_NEW(c->cx, epi_term, p->room);
    for (column *own = p->columns; own < p->columns + p->slot_count; own++) {
        if (!own->is_inner) continue;
        own->lanes = EPI_NEW(c->cx, slot, p->room);
        own->is_needed = EPI_NEW(c->cx, bool, p->room);
    }
}

static inline slot lane_of(const pattern *p, int at, int lane) {
    return p->columns[at].is_inner ? p->columns[at].lanes[lane] : p->slots[at];
}

static bool has_terms(const pattern *p, int at, int count) {
    if (p->columns[at].is_wide) return true;
    for (int lane = 0; lane < (p->columns[at].is_inner ? count : 1); lane++)
        if (lane_of(p, at, lane).term > 0) return true;
    return false;
}

static bool may_be_wide(const pattern *p, const step *s, int count) {
    if (s->op == EPI_OP_SELECT) return !has_terms(p, s->operands[0], count);
    if (s->op == EPI_OP_POW) return !p->columns[s->operands[1]].is_inner;
    return s->op < EPI_OP_AND && s->op != EPI_OP_NOT && !epi_op_switches((epi_opcode)s->op);
}

/* A sum gathers a row of its own if that slides or has gaps, which one operation does not repay. */
static bool is_worth_it(const pattern *p, int count) {
    int operations = 0, others = 0;
    for (const step *s = p->steps.items; s < EPI_EQ_END(p->steps); s++) {
        const column *own = &p->columns[s->to];
        if (own->is_wide) ++*(s->op == EPI_OP_SELECT ? &others : &operations);
        others += own->is_inner && own->source == s->to;
    }
    return p->columns[result_of(p)].is_wide && operations > (others > 0) &&
           (count >= EPI_LONG_SUM || operations >= LONG_BODY);
}

/* Takes all steps but the wide ones. Returns false if one of those cannot be. */
static bool fill_lanes(epi_eq_compiler *c, pattern *p, int count) {
    int wide = 0;
    for (const step *s = p->steps.items; s < EPI_EQ_END(p->steps); s++) {
        const int *x = s->operands;
        column *own = &p->columns[s->to];
        own->is_wide = false;
        for (int k = 0; k < (s->op < EPI_OP_COUNT ? 3 : 1); k++)
            own->is_wide |=
                own->is_inner && own->source == MANY_SOURCES && has_terms(p, x[k], count);
        p->stays_unrolled = own->is_wide && (!may_be_wide(p, s, count) || ++wide > MOST_WIDE_STEPS);
        if (p->stays_unrolled) return false;
        if (!own->is_inner) take_step(c, p, s);
        if (!own->is_inner || own->is_wide) continue;
        c->work += count;
        for (int i = 0; i < count; i++)
            own->lanes[i] =
                perform(c, p, s, lane_of(p, x[0], i), lane_of(p, x[1], i), lane_of(p, x[2], i));
    }
    return is_worth_it(p, count);
}

/* Finds the lanes that conditions on the indices leave in. Returns whether they are sound, and
 * enough. */
static bool find_needs(pattern *p, int count) {
    for (column *own = p->columns; own < p->columns + p->slot_count; own++)
        if (own->is_inner) memset(own->is_needed, own == &p->columns[result_of(p)], (size_t)count);
    int64_t needed = 0, all = 0;
    for (int i = p->steps.count - 1; i >= 0; i--) {
        const step *s = &p->steps.items[i];
        const column *own = &p->columns[s->to];
        for (int k = 0; own->is_wide && k < 3 && s->operands[k]; k++) {
            const column *x = &p->columns[s->operands[k]];
            for (int lane = 0; lane < count; lane++) {
                if (!own->is_needed[lane] ||
                    (k && s->op == EPI_OP_SELECT &&
                     (lane_of(p, s->operands[0], lane).number != 0) != (k == 1)))
                    continue;
                if (!x->is_wide && lane_of(p, s->operands[k], lane).term == FAILED) return false;
                if (x->is_inner) x->is_needed[lane] = true;
                needed += !k && s->op != EPI_OP_SELECT;
            }
        }
        if (own->is_wide && s->op != EPI_OP_SELECT) all += count;
    }
    return needed && needed * SPARSEST >= all;
}

/* A lane that is not needed is NaN, so that the sum depends on nothing that it leaves out. */
static slot as_operand(epi_eq_compiler *c, pattern *p, int at, int count) {
    const column *own = &p->columns[at];
    if (!own->is_inner || own->is_wide)
        return p->slots[at].term == FAILED ? (slot){NUMBER, NAN} : p->slots[at];
    for (int i = 0; i < count; i++)
        p->items[i] = own->lanes[i].term && !own->is_needed[i] ? epi_eq_constant(c, NAN)
                                                               : term_of(c, own->lanes[i]);
    return (slot){epi_tape_row(c->tape, p->items, count)};
}

static epi_term roll(epi_eq_compiler *c, pattern *p, int first, int count) {
    take_indices(c, p);
    make_room(c, p, count);
    for (int i = 0; i < count; i++) p->columns[1].lanes[i] = (slot){NUMBER, (double)first + i};
    if (!fill_lanes(c, p, count)) return 0;
    c->rollable++;
    if (!find_needs(p, count)) return 0;
    for (const step *s = p->steps.items; s < EPI_EQ_END(p->steps); s++) {
        if (!p->columns[s->to].is_wide) continue;
        slot x[3];
        for (int k = 0; k < 3; k++) x[k] = as_operand(c, p, s->operands[k], count);
        p->slots[s->to] = perform(c, p, s, x[0], x[1], x[2]);
    }
    const epi_term lanes = term_of(c, p->slots[result_of(p)]);
    return epi_eq_op(c, EPI_OP_SUM, lanes, epi_eq_constant(c, count));
}

epi_term epi_eq_rolled_sum(epi_eq_compiler *c, const epi_expr *loop, int first, int count) {
    if (count < FEWEST_LANES || !may_use_patterns(c)) return 0;
    pattern *p = pattern_for(c, loop->operands[0]);
    const epi_eq_local index = {loop->name, {.term = c->zero}, c->locals};
    c->locals = &index;
    try_once(c, p);
    if (p->slots && !p->columns) find_sources(c, p);
    const epi_term sum = p->slots && !p->stays_unrolled ? roll(c, p, first, count) : 0;
    c->locals = index.outer;
    epi_eq_check_size(c);
    return sum;
}
