/* Solving one block of equations. A linear one is eliminated now, into terms that stay on the tape.
 * Any other becomes a loop, for a run to iterate. */
#include "kernel/equations/compiler.h"

#include <stdlib.h>

/* Elimination gives way to iteration if it would make more terms than this. */
enum { MOST_FILL = 1 << 21 };

typedef struct {
    int column;
    epi_term term;
} entry;

/* By ascending column. The right side is the column after the unknowns. */
typedef EPI_VECTOR(entry) row;

typedef struct {
    epi_eq_draft *d;
    epi_eq_compiler *c;
    const epi_eq_block *block;
    row *rows;       /* of the Jacobian */
    epi_term *terms; /* by column: what to put in an unknown's place */
    epi_term chosen; /* the unknown to differentiate by */
} solver;

static int column_of(const solver *s, epi_term special) {
    if (epi_eq_op_of(s->c, special) != EPI_EQ_CELL) return -1;
    return s->d->cells[epi_eq_index_of(s->c, special)].column - 1;
}

static epi_term zero_for_unknown(epi_eq_compiler *c, epi_term special, void *user) {
    return column_of(user, special) < 0 ? 0 : c->zero;
}

static epi_term iterate_for_unknown(epi_eq_compiler *c, epi_term special, void *user) {
    const solver *s = user;
    return column_of(s, special) < 0 ? 0 : s->terms[column_of(s, special)];
}

static epi_term seed(epi_eq_compiler *c, epi_term special, void *user) {
    return special == ((const solver *)user)->chosen ? c->one : c->zero;
}

static epi_term size_of(epi_eq_compiler *c, epi_term x) { return epi_eq_op(c, EPI_OP_ABS, x, 0); }

static epi_term step_for(epi_eq_compiler *c, epi_term x) {
    return epi_eq_op(c, EPI_OP_MULTIPLY, epi_eq_constant(c, 0x1p-26),
                     epi_eq_op(c, EPI_OP_ADD, size_of(c, x), epi_eq_constant(c, 0x1p-10)));
}

static epi_term nudge(epi_eq_compiler *c, epi_term special, void *user) {
    return special == ((const solver *)user)->chosen
               ? epi_eq_op(c, EPI_OP_ADD, special, step_for(c, special))
               : 0;
}

/* By a difference, through a function that only the expression language has. */
static epi_term partial(solver *s, epi_term residual, epi_term unknown) {
    epi_eq_compiler *c = s->c;
    s->chosen = unknown;
    const epi_term exact = epi_eq_derivative(c, residual, seed, s);
    if (exact) return exact;
    epi_term nudged = residual;
    epi_eq_rewrite(c, &nudged, 1, nudge, s);
    return epi_eq_op(c, EPI_OP_DIVIDE, epi_eq_op(c, EPI_OP_SUBTRACT, nudged, residual),
                     step_for(c, unknown));
}

static int by_column(const void *a, const void *b) {
    return ((const entry *)a)->column - ((const entry *)b)->column;
}

static row differentiate(solver *s, epi_term residual) {
    const epi_ints cells = epi_eq_find_all(s->c, residual, EPI_EQ_CELL);
    row r = {0};
    for (int i = 0; i < cells.count; i++) {
        const int column = column_of(s, cells.items[i]);
        const epi_term term = column < 0 ? s->c->zero : partial(s, residual, cells.items[i]);
        if (term != s->c->zero) EPI_APPEND(s->c->cx, r, (entry){column, term});
    }
    if (r.count) qsort(r.items, (size_t)r.count, sizeof *r.items, by_column);
    return r;
}

/* Elimination */

_Noreturn static void refuse_singular(const solver *s) {
    const epi_eq_block *b = s->block;
    epi_eq_fail(s->c->cx, b->residuals->statement->place, "%s not determine %s: %s",
                b->count > 1 ? "this equation and the others of its loop do" : "this equation does",
                epi_eq_list_cells(s->c->cx, s->c->plan, b->cells, b->count),
                b->count > 1 ? "one of them follows from the rest, or contradicts them"
                             : "the unknown cancels, or only steps");
}

/* a - factor b without the first column, or if `chooses`, factor ? b : a. */
static row combine(epi_eq_compiler *c, row a, row b, epi_term factor, bool chooses) {
    row r = {0};
    for (int i = !chooses, j = !chooses; i < a.count || j < b.count;) {
        const bool in_a = j == b.count || (i < a.count && a.items[i].column <= b.items[j].column);
        const bool in_b = i == a.count || (j < b.count && b.items[j].column <= a.items[i].column);
        const int column = in_a ? a.items[i].column : b.items[j].column;
        const epi_term x = in_a ? a.items[i++].term : c->zero,
                       y = in_b ? b.items[j++].term : c->zero;
        const epi_term term =
            chooses ? epi_eq_select(c, factor, y, x)
            : in_b  ? epi_eq_op(c, EPI_OP_SUBTRACT, x, epi_eq_op(c, EPI_OP_MULTIPLY, factor, y))
                    : x;
        double constant;
        if (!epi_tape_is_constant(c->tape, term, &constant) || constant != 0)
            EPI_APPEND(c->cx, r, (entry){column, term});
    }
    c->work += r.count;
    return r;
}

/* A pivot at least half as large as any other candidate. Squares keep the test smooth. */
static void choose_pivot(epi_eq_compiler *c, row *pivot, row *other) {
    const epi_term twice = epi_eq_op(c, EPI_OP_MULTIPLY, epi_eq_constant(c, 2), pivot->items->term);
    const epi_term swaps =
        epi_eq_op(c, EPI_OP_LESS, epi_eq_op(c, EPI_OP_MULTIPLY, twice, twice),
                  epi_eq_op(c, EPI_OP_MULTIPLY, other->items->term, other->items->term));
    if (swaps == c->zero) return;
    const row larger = combine(c, *pivot, *other, swaps, true);
    *other = combine(c, *other, *pivot, swaps, true);
    *pivot = larger;
}

typedef EPI_VECTOR(row) rows;

static void file_row(const solver *s, rows *by_first, row r) {
    if (!r.count || r.items->column == s->block->count) refuse_singular(s);
    EPI_APPEND(s->c->cx, by_first[r.items->column], r);
}

static bool eliminate(solver *s) {
    epi_eq_compiler *c = s->c;
    const int count = s->block->count;
    const int64_t limit = c->work + MOST_FILL;
    rows *by_first = EPI_NEW(c->cx, rows, count);
    for (int i = 0; i < count; i++) {
        row r = combine(c, s->rows[i], s->rows[i], c->one, true);
        epi_term constant = s->block->residuals[i].term;
        epi_eq_rewrite(c, &constant, 1, zero_for_unknown, s);
        EPI_APPEND(c->cx, r, (entry){count, epi_eq_op(c, EPI_OP_SUBTRACT, c->zero, constant)});
        file_row(s, by_first, r);
    }
    for (int k = 0; k < count; k++) {
        row *pivot = by_first[k].items;
        if (!pivot) refuse_singular(s);
        for (int i = 1; i < by_first[k].count; i++) choose_pivot(c, pivot, pivot + i);
        for (int i = 1; i < by_first[k].count && c->work <= limit; i++)
            file_row(s, by_first,
                     combine(c, pivot[i], *pivot,
                             epi_eq_op(c, EPI_OP_DIVIDE, pivot[i].items->term, pivot->items->term),
                             false));
        if (c->work > limit) return false;
    }
    epi_term *x = s->block->solutions;
    for (int k = count - 1; k >= 0; k--) {
        const row r = *by_first[k].items;
        const bool has_right = r.items[r.count - 1].column == count;
        epi_term sum = has_right ? r.items[r.count - 1].term : c->zero;
        for (int i = 1; i < r.count - has_right; i++)
            sum = epi_eq_op(c, EPI_OP_SUBTRACT, sum,
                            epi_eq_op(c, EPI_OP_MULTIPLY, r.items[i].term, x[r.items[i].column]));
        x[k] = epi_eq_op(c, EPI_OP_DIVIDE, sum, r.items->term);
    }
    return true;
}

/* Iteration */

/* The size of what a residual adds up, which is what its rounding is relative to. */
static epi_term magnitude(epi_eq_compiler *c, epi_term term, int depth) {
    const epi_tape_node node = *epi_tape_at(c->tape, term);
    const bool is_sum = node.op == EPI_OP_ADD || node.op == EPI_OP_SUBTRACT;
    if (!depth || (!is_sum && node.op != EPI_OP_MULTIPLY && node.op != EPI_OP_DIVIDE))
        return size_of(c, term);
    const epi_term left = magnitude(c, node.operands[0], depth - 1);
    const epi_term right = node.op == EPI_OP_DIVIDE ? size_of(c, node.operands[1])
                                                    : magnitude(c, node.operands[1], depth - 1);
    return epi_eq_op(c, is_sum ? EPI_OP_ADD : node.op, left, right);
}

static void add_unknowns(solver *s) {
    epi_eq_compiler *c = s->c;
    const epi_eq_block *b = s->block;
    s->terms = EPI_NEW(c->cx, epi_term, b->count);
    for (int i = 0; i < b->count; i++) {
        epi_eq_cell_facts *facts = &s->d->cells[b->cells[i]];
        const epi_eq_definition *declaration = b->declarations[i];
        const bool is_declared =
            !facts->started_by && declaration->statement->form == EPI_EQ_UNKNOWN;
        facts->is_guessed = true;
        const int place =
            epi_eq_add_place(s->d, is_declared ? declaration->term : facts->initial,
                             is_declared ? declaration->statement : facts->started_by);
        s->terms[i] = epi_eq_special(c, EPI_EQ_ITERATE, 0, place, 0);
    }
}

static void make_loop(solver *s) {
    enum { SCALE_DEPTH = 6 };
    epi_eq_compiler *c = s->c;
    const epi_eq_block *b = s->block;
    const int count = b->count, first_place = c->plan->place_count;
    add_unknowns(s);
    int entries = 0;
    for (int i = 0; i < count; i++) entries += s->rows[i].count;
    int *terms = EPI_EQ_KEEP(c, int, 2 * count + entries);
    epi_eq_place *places = EPI_EQ_KEEP(c, epi_eq_place, count);
    const epi_eq_loop loop = {count,
                              first_place,
                              terms,
                              terms + count,
                              EPI_EQ_KEEP(c, int, count + 1),
                              EPI_EQ_KEEP(c, int, entries),
                              terms + 2 * (ptrdiff_t)count,
                              b->cells,
                              places};
    for (int i = 0, k = 0; i < count; i++) {
        if (!s->rows[i].count) refuse_singular(s);
        places[i] = b->residuals[i].statement->place;
        loop.residuals[i] = b->residuals[i].term;
        loop.scales[i] = magnitude(c, loop.residuals[i], SCALE_DEPTH);
        for (const entry *e = s->rows[i].items; e < EPI_EQ_END(s->rows[i]); e++, k++) {
            loop.columns[k] = e->column;
            loop.partials[k] = e->term;
        }
        loop.row_starts[i + 1] = k;
    }
    epi_eq_rewrite(c, terms, 2 * count + entries, iterate_for_unknown, s);
    epi_term list = 0;
    for (int i = 0; i < count; i++) list = epi_eq_pair(c, loop.residuals[i], list);
    for (int i = 0; i < count; i++) {
        b->solutions[i] = epi_eq_special(c, EPI_EQ_SOLUTION, list, c->plan->loops.count, i);
        const epi_term kept = epi_eq_special(c, EPI_EQ_STORED, 0, first_place + i, 0);
        EPI_EQ_APPEND(
            c, c->plan->copies,
            (epi_eq_store){first_place + i, epi_eq_select(c, b->active, b->solutions[i], kept)});
    }
    EPI_EQ_APPEND(c, c->plan->loops, loop);
}

void epi_eq_solve_block(epi_eq_draft *d, const epi_eq_block *block) {
    epi_eq_compiler *c = d->c;
    solver s = {d, c, block, EPI_NEW(c->cx, row, block->count)};
    epi_eq_begin(c, block->residuals->statement);
    for (int i = 0; i < block->count; i++) d->cells[block->cells[i]].column = i + 1;
    bool is_linear = true;
    for (int i = 0; i < block->count; i++) {
        s.rows[i] = differentiate(&s, block->residuals[i].term);
        is_linear =
            is_linear && epi_eq_is_linear(c, block->residuals[i].term, zero_for_unknown, &s);
        epi_eq_check_size(c);
    }
    if (!is_linear || !eliminate(&s)) make_loop(&s);
    for (int i = 0; i < block->count; i++) {
        d->cells[block->cells[i]].column = 0;
        d->cells[block->cells[i]].is_guessed = true;
    }
}
