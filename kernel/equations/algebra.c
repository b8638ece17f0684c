/* Algebraic equations. Definitions are put in order and substituted, and a cycle of them is torn
 * into unknowns and residuals. Those are matched and sorted into blocks, so that only true loops
 * are solved together. Each state of a modal model has its own order and its own blocks. */
#include "kernel/equations/compiler.h"

#include <btf.h>

enum { MOST_NAMED = 6 };

epi_ints epi_eq_order(epi_ctx *cx, const epi_ints *needs, int count, bool *is_torn) {
    enum { UNSEEN, OPEN, DONE };
    uint8_t *progress = EPI_NEW(cx, uint8_t, count);
    int *next = EPI_NEW(cx, int, count);
    epi_ints order = {0}, path = {0};
    for (int root = 0; root < count; root++) {
        if (progress[root] == UNSEEN) EPI_APPEND(cx, path, root);
        while (path.count) {
            const int top = path.items[path.count - 1];
            const bool is_done = next[top] == needs[top].count;
            progress[top] = is_done ? DONE : OPEN;
            if (is_done) {
                EPI_APPEND(cx, order, path.items[--path.count]);
                continue;
            }
            const int needed = needs[top].items[next[top]++];
            is_torn[needed] |= progress[needed] == OPEN;
            if (progress[needed] == UNSEEN) EPI_APPEND(cx, path, needed);
        }
    }
    return order;
}

/* The equations that hold in one mode. */
typedef struct {
    epi_eq_draft *d;
    epi_eq_compiler *c;
    int mode;
    epi_term active;   /* whether these are the equations in force */
    epi_ints cells;    /* those that are algebraic in any mode */
    int *positions;    /* by cell: its position in those, or -1 */
    epi_term *values;  /* by position; 0 while it is unknown */
    epi_ints unknowns; /* cells */
    EPI_VECTOR(epi_eq_definition) residuals;
    int torn;
} problem;

static const epi_eq_definition *definition_in(const problem *p, int cell) {
    const epi_eq_definition *definition = p->d->cells[cell].definitions;
    while (definition && !epi_eq_holds_in(p->c->plan, definition->statement->mode, p->mode))
        definition = definition->next;
    return definition;
}

static int position_of(const problem *p, epi_term special) {
    return epi_eq_op_of(p->c, special) == EPI_EQ_CELL ? p->positions[epi_eq_index_of(p->c, special)]
                                                      : -1;
}

static epi_term known_value(epi_eq_compiler *c, epi_term special, void *user) {
    const problem *p = user;
    const int position = position_of(p, special);
    return position < 0 ? 0 : p->values[position];
}

static epi_ints algebraic_in(const problem *p, epi_term term) {
    epi_ints found = epi_eq_find_all(p->c, term, EPI_EQ_CELL);
    int kept = 0;
    for (int i = 0; i < found.count; i++)
        if (position_of(p, found.items[i]) >= 0)
            found.items[kept++] = position_of(p, found.items[i]);
    found.count = kept;
    return found;
}

static void substitute_definitions(problem *p) {
    epi_eq_compiler *c = p->c;
    const int count = p->cells.count;
    epi_ints *needs = EPI_NEW(c->cx, epi_ints, count);
    bool *is_torn = EPI_NEW(c->cx, bool, count);
    for (int i = 0; i < count; i++) {
        const epi_eq_definition *definition = definition_in(p, p->cells.items[i]);
        if (definition && definition->statement->form == EPI_EQ_DEFINITION)
            needs[i] = algebraic_in(p, definition->term);
    }
    const epi_ints order = epi_eq_order(c->cx, needs, count, is_torn);
    for (int k = 0; k < count; k++) {
        const int i = order.items[k], cell = p->cells.items[i];
        const epi_eq_definition *definition = definition_in(p, cell);
        const epi_eq_form form = definition ? definition->statement->form : EPI_EQ_RATE;
        epi_term term = form == EPI_EQ_DEFINITION ? definition->term : 0;
        if (needs[i].count) epi_eq_rewrite(c, &term, 1, known_value, p);
        if (form == EPI_EQ_UNKNOWN || is_torn[i])
            EPI_APPEND(c->cx, p->unknowns, cell);
        else
            p->values[i] =
                term ? term : epi_eq_special(c, EPI_EQ_STORED, 0, c->plan->places[cell], 0);
        if (!is_torn[i]) continue;
        p->torn++;
        EPI_APPEND(c->cx, p->residuals,
                   (epi_eq_definition){definition->statement,
                                       epi_eq_op(c, EPI_OP_SUBTRACT, epi_eq_cell(c, cell), term)});
    }
    for (int i = 0; i < p->d->residuals.count; i++) {
        epi_eq_definition residual = p->d->residuals.items[i];
        if (!epi_eq_holds_in(c->plan, residual.statement->mode, p->mode)) continue;
        epi_eq_rewrite(c, &residual.term, 1, known_value, p);
        EPI_APPEND(c->cx, p->residuals, residual);
    }
}

/* Complaints */

const char *epi_eq_list_cells(epi_ctx *cx, const epi_eq_plan *plan, const int *cells, int count) {
    epi_text text = {.cx = cx};
    for (int i = 0; i < count && i <= MOST_NAMED; i++)
        epi_text_printf(&text, "%s%s",
                        !i                                 ? ""
                        : i == count - 1 && i < MOST_NAMED ? " and "
                                                           : ", ",
                        i == MOST_NAMED ? "..." : epi_eq_cell_name(cx, plan, cells[i]));
    return epi_text_chars(&text);
}

static const char *in_state(const problem *p) {
    return p->mode ? epi_format(p->c->cx, "in the state '%s', ",
                                p->c->plan->modes.items[p->mode].state->site.name)
                   : "";
}

static void check_counts(const problem *p) {
    epi_ctx *cx = p->c->cx;
    const int equations = p->residuals.count - p->torn, unknowns = p->unknowns.count - p->torn;
    if (equations == unknowns) return;
    epi_ints declared = {0};
    for (int i = 0; i < p->unknowns.count; i++)
        if (definition_in(p, p->unknowns.items[i])->statement->form == EPI_EQ_UNKNOWN)
            EPI_APPEND(cx, declared, p->unknowns.items[i]);
    const epi_eq_statement *blamed =
        equations > unknowns ? p->residuals.items[p->residuals.count - 1].statement
                             : definition_in(p, declared.items[unknowns - 1])->statement;
    epi_eq_fail(cx, blamed->place,
                "%sthere %s %d algebraic equation%s for %d unknown%s%s; each `0 = ...` needs an "
                "`unknown z = GUESS`, and each unknown an equation",
                in_state(p), equations == 1 ? "is" : "are", equations, equations == 1 ? "" : "s",
                unknowns, unknowns == 1 ? "" : "s",
                unknowns ? epi_format(cx, " (%s)",
                                      epi_eq_list_cells(cx, p->c->plan, declared.items, unknowns))
                         : "");
}

/* Blocks */

/* The pattern has a column for each equation, and a row for each unknown. */
typedef struct {
    int *starts;
    epi_ints rows;
    int *unknowns, *equations; /* in the order of the blocks, with those of no match flipped */
    int *blocks;
} pattern;

/* Names an equation that is left over, and all that compete with it for unknowns. */
_Noreturn static void refuse_index(const problem *p, const pattern *a) {
    epi_ctx *cx = p->c->cx;
    const int count = p->unknowns.count;
    int *matches = EPI_NEW(cx, int, count);
    bool *is_listed = EPI_NEW(cx, bool, count);
    epi_ints free_cells = {0}, rivals = {0};
    for (int k = 0; k < count; k++) {
        matches[a->unknowns[k]] = BTF_UNFLIP(a->equations[k]);
        if (!BTF_ISFLIPPED(a->equations[k])) continue;
        EPI_APPEND(cx, free_cells, p->unknowns.items[a->unknowns[k]]);
        EPI_APPEND(cx, rivals, matches[a->unknowns[k]]);
        is_listed[matches[a->unknowns[k]]] = true;
    }
    epi_text lines = {.cx = cx};
    for (int k = 0; k < rivals.count && k < MOST_NAMED; k++) {
        const int equation = rivals.items[k];
        const epi_eq_place place = p->residuals.items[equation].statement->place;
        epi_text_printf(&lines, "%s`%s` (line %d)", k ? ", " : "", epi_eq_quote(cx, place),
                        epi_eq_line(place));
        for (int i = a->starts[equation]; i < a->starts[equation + 1]; i++) {
            const int rival = matches[a->rows.items[i]];
            if (!is_listed[rival]) EPI_APPEND(cx, rivals, rival);
            is_listed[rival] = true;
        }
    }
    epi_eq_fail(cx, p->residuals.items[rivals.items[0]].statement->place,
                "%sthe index is higher than 1: no equation determines %s, while %s %s no unknown "
                "left to determine; differentiate the constraint until the unknown appears in it",
                in_state(p), epi_eq_list_cells(cx, p->c->plan, free_cells.items, free_cells.count),
                lines.chars, rivals.count > 1 ? "have" : "has");
}

static void solve_blocks(problem *p) {
    epi_eq_compiler *c = p->c;
    const int count = p->unknowns.count;
    pattern a = {EPI_NEW(c->cx, int, count + 1),
                 {0},
                 EPI_NEW(c->cx, int, count),
                 EPI_NEW(c->cx, int, count),
                 EPI_NEW(c->cx, int, count + 1)};
    int *rows = EPI_NEW(c->cx, int, p->cells.count), matched;
    for (int i = 0; i < count; i++) rows[p->positions[p->unknowns.items[i]]] = i;
    for (int i = 0; i < count; i++) {
        const epi_ints found = algebraic_in(p, p->residuals.items[i].term);
        for (int k = 0; k < found.count; k++) EPI_APPEND(c->cx, a.rows, rows[found.items[k]]);
        a.starts[i + 1] = a.rows.count;
    }
    double work;
    const int blocks = btf_order(count, a.starts, a.rows.items, 0, &work, a.unknowns, a.equations,
                                 a.blocks, &matched, EPI_NEW(c->cx, int, 5 * count));
    if (matched < count) refuse_index(p, &a);
    for (int b = 0; b < blocks; b++) {
        const int first = a.blocks[b], size = a.blocks[b + 1] - first;
        const epi_eq_block block = {size,
                                    p->active,
                                    EPI_EQ_KEEP(c, int, size),
                                    EPI_NEW(c->cx, const epi_eq_definition *, size),
                                    EPI_NEW(c->cx, epi_eq_definition, size),
                                    EPI_NEW(c->cx, epi_term, size)};
        for (int i = 0; i < size; i++) {
            block.cells[i] = p->unknowns.items[a.unknowns[first + i]];
            block.declarations[i] = definition_in(p, block.cells[i]);
            block.residuals[i] = p->residuals.items[a.equations[first + i]];
            epi_eq_rewrite(c, &block.residuals[i].term, 1, known_value, p);
            block.residuals[i].term = epi_tape_unroll(c->tape, block.residuals[i].term);
        }
        epi_eq_solve_block(p->d, &block);
        for (int i = 0; i < size; i++) p->values[p->positions[block.cells[i]]] = block.solutions[i];
    }
    epi_eq_rewrite(c, p->values, p->cells.count, known_value, p);
}

static epi_term *solve_in(problem p, int mode, const bool *is_distinct) {
    p.mode = mode;
    p.active = p.d->active[mode];
    for (int inner = mode + 1; inner < p.c->plan->modes.count; inner++)
        if (is_distinct[inner] && epi_eq_holds_in(p.c->plan, mode, inner))
            p.active = epi_eq_op(p.c, EPI_OP_AND, p.active,
                                 epi_eq_op(p.c, EPI_OP_NOT, p.d->active[inner], 0));
    p.values = EPI_NEW(p.c->cx, epi_term, p.cells.count);
    substitute_definitions(&p);
    check_counts(&p);
    if (p.unknowns.count) solve_blocks(&p);
    return p.values;
}

/* Modes */

static bool is_algebraic(epi_eq_form form) {
    return form == EPI_EQ_DEFINITION || form == EPI_EQ_UNKNOWN || form == EPI_EQ_RESIDUAL;
}

/* By mode: whether the algebra of some state that can be current is that of this one. */
static bool *distinct_modes(const epi_eq_compiler *c) {
    const epi_eq_plan *plan = c->plan;
    bool *has_algebra = EPI_NEW(c->cx, bool, plan->modes.count),
         *is_distinct = EPI_NEW(c->cx, bool, plan->modes.count);
    for (int i = 0; i < c->system->statements.count; i++)
        has_algebra[c->system->statements.items[i].mode] |=
            is_algebraic(c->system->statements.items[i].form);
    for (int leaf = 0; leaf < plan->modes.count; leaf++) {
        int mode = leaf;
        while (mode && !has_algebra[mode]) mode = plan->modes.items[mode].parent;
        is_distinct[mode] |= plan->modes.items[leaf].is_leaf;
    }
    return is_distinct;
}

static void find_algebraic_cells(problem *p) {
    for (int cell = 0; cell < p->c->plan->cell_count; cell++) {
        const epi_eq_definition *definition = p->d->cells[cell].definitions;
        while (definition && !is_algebraic(definition->statement->form))
            definition = definition->next;
        p->positions[cell] = definition ? p->cells.count : -1;
        if (definition) EPI_APPEND(p->c->cx, p->cells, cell);
    }
}

static void gather_root(int *term, void *user) {
    problem *p = user;
    EPI_APPEND(p->c->cx, p->unknowns, *term);
}

static void scatter_root(int *term, void *user) { *term = *(*(epi_term **)user)++; }

void epi_eq_solve(epi_eq_draft *d) {
    epi_eq_compiler *c = d->c;
    problem p = {d, c, .positions = EPI_NEW(c->cx, int, c->plan->cell_count)};
    find_algebraic_cells(&p);
    if (!p.cells.count && !d->residuals.count) return;
    const bool *is_distinct = distinct_modes(c);
    for (int mode = 0; mode < c->plan->modes.count; mode++) {
        epi_term *values = is_distinct[mode] ? solve_in(p, mode, is_distinct) : NULL;
        for (int i = 0; values && p.values && i < p.cells.count; i++)
            values[i] = epi_eq_select(c, d->active[mode], values[i], p.values[i]);
        if (values) p.values = values;
    }
    for (int i = 0; i < p.cells.count; i++) {
        const int cell = p.cells.items[i];
        const epi_eq_cell_facts *facts = &d->cells[cell];
        if (c->plan->places[cell] >= 0)
            EPI_EQ_APPEND(c, c->plan->copies, (epi_eq_store){c->plan->places[cell], p.values[i]});
        else if (facts->started_by && !facts->is_guessed &&
                 facts->definitions->statement->form == EPI_EQ_DEFINITION)
            epi_eq_warn(c->cx, facts->started_by->place,
                        epi_format(c->cx,
                                   "this has no effect, since the equation at line %d gives %s its "
                                   "value at all times",
                                   epi_eq_line(facts->definitions->statement->place),
                                   epi_eq_cell_name(c->cx, c->plan, cell)));
    }
    epi_eq_visit_roots(d, gather_root, &p);
    epi_term *roots = p.unknowns.items;
    epi_eq_rewrite(c, roots, p.unknowns.count, known_value, &p);
    epi_eq_visit_roots(d, scatter_root, &roots);
}
