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

typedef struct epi_eq_pattern {
    const epi_expr *body;
    int visits;
    epi_term first_leaf; /* the indices follow each other, innermost first */
    int indices;
    EPI_VECTOR(const epi_term *) tables;
    epi_eq_value value;
    slot *slots; /* by term, from the one before the first leaf; then for earlier terms */
    EPI_VECTOR(step) steps;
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
    p->slots = EPI_NEW(c->cx, slot, 4 * used + p->indices);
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

static slot perform(epi_eq_compiler *c, const pattern *p, const step *s) {
    const slot a = p->slots[s->operands[0]], b = p->slots[s->operands[1]],
               z = p->slots[s->operands[2]];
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

static epi_term fill_in(epi_eq_compiler *c, pattern *p) {
    slot *index = p->slots + 1;
    for (const epi_eq_local *local = c->locals; local; local = local->outer)
        *index++ = slot_of(c, local->value.term);
    for (int i = 0; i < p->steps.count; i++)
        p->slots[p->steps.items[i].to] = perform(c, p, &p->steps.items[i]);
    c->work += p->steps.count;
    return term_of(c, p->slots[p->value.term - p->first_leaf + 1]);
}

epi_eq_value epi_eq_repeated(epi_eq_compiler *c, const epi_expr *body) {
    if (!c->locals || c->is_sketch || c->function || c->pattern) return epi_eq_numeric(c, body);
    pattern *p = epi_table_get(&c->patterns, body, "");
    if (!p) {
        p = EPI_NEW(c->cx, pattern, 1);
        p->body = body;
        epi_table_put(c->cx, &c->patterns, body, "", p);
    }
    if (p->visits <= PLAIN_VISITS && p->visits++ == PLAIN_VISITS) {
        const epi_eq_local *locals = c->locals;
        c->pattern = p;
        epi_try(c->cx, compile_pattern, c);
        c->pattern = NULL;
        c->function = NULL;
        c->locals = locals;
    }
    const epi_term term = p->slots ? fill_in(c, p) : FAILED;
    return term == FAILED ? epi_eq_numeric(c, body) : (epi_eq_value){p->value.shape, term};
}
