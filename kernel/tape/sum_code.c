/* Vector code for sums. Each instruction does all lanes, which lie in the order that lets halves be
 * added as vectors: that of their indices with the bits reversed. */
#include "kernel/base/simd.h"
#include "kernel/tape/sums.h"
#include "kernel/tape/vector.h"

#include <stdlib.h>

typedef struct {
    epi_ctx *cx;
    const epi_tape *tape;
    const int *places;
    const epi_term *sums;
    int count, *starts;
    epi_arena *lasting;
    int stride;       /* between temporaries */
    int *order;       /* by position: its lane, for that many */
    int lanes, width; /* the latter is whole vectors */
    int *listed;      /* by row: 1 + where its constants or its places are; negative for places */
    epi_term holds[EPI_LONGEST_BODY + 1]; /* by temporary: the row that is still in it */
    epi_body body;
    epi_vector_draft draft;
    epi_vector_code *code;
} planner;

static void put_in_order(const planner *p, int first, int count, int position, int step) {
    if (2 * step <= p->lanes) {
        put_in_order(p, first, count / 2, position, 2 * step);
        put_in_order(p, first + count / 2, count - count / 2, position + step, 2 * step);
        return;
    }
    p->order[position] = first;
    if (count == 2) p->order[position + epi_layout_of(p->lanes).shift] = first + 1;
}

static int lanes_in(const planner *p, epi_term sum) {
    return (int)epi_tape_at(p->tape, epi_tape_at(p->tape, sum)->operands[1])->value;
}

static int whole_vectors(int lanes) { return (lanes + EPI_LANES - 1) / EPI_LANES * EPI_LANES; }

static void list_row(planner *p, epi_term row) {
    epi_vector_draft *d = &p->draft;
    epi_term *items = p->order + p->stride;
    bool is_constant = true;
    for (int i = 0; i < p->width; i++) {
        items[i] = epi_row_item(p->tape, row, p->order[i]);
        is_constant &= epi_tape_at(p->tape, items[i])->op == EPI_OP_CONSTANT;
    }
    p->listed[row] = is_constant ? 1 + d->constants.count : -1 - d->lists.count;
    for (int i = 0; i < p->width; i++)
        if (is_constant)
            EPI_APPEND(p->cx, d->constants, epi_tape_at(p->tape, items[i])->value);
        else
            EPI_APPEND(p->cx, d->lists, p->places[items[i]]);
}

static void emit(planner *p, epi_vector_instruction i) {
    EPI_APPEND(p->cx, p->draft.instructions, i);
}

static epi_vector_operand temporary(planner *p, int index, epi_term row) {
    p->holds[index] = row;
    if (p->draft.temporaries <= index * p->stride) p->draft.temporaries = (index + 1) * p->stride;
    return (epi_vector_operand){index * p->stride, EPI_IN_TEMPORARIES};
}

/* Like bodies put their rows in the same temporaries, so one that they share is gathered once. */
static epi_vector_operand load_row(planner *p, epi_term row, int *used) {
    if (!p->listed[row]) list_row(p, row);
    if (p->listed[row] > 0) return (epi_vector_operand){p->listed[row] - 1, EPI_IN_CONSTANTS};
    const bool is_there = p->holds[*used] == row && !p->starts;
    const epi_vector_operand to = temporary(p, (*used)++, row);
    if (!is_there)
        emit(p,
             (epi_vector_instruction){EPI_VECTOR_GATHER, p->width, to, {0}, {-1 - p->listed[row]}});
    return to;
}

/* The body has those sums' operands. One that is read again is added up in temporary 0. */
static void emit_body(planner *p, const epi_term *sums, int count) {
    const epi_body *body = &p->body;
    epi_vector_operand at[EPI_LONGEST_BODY];
    int last_readers[EPI_LONGEST_BODY], spare[EPI_LONGEST_BODY], spares = 0, used = 1;
    if (p->lanes != lanes_in(p, *sums)) {
        p->width = whole_vectors(p->lanes = lanes_in(p, *sums));
        memset(p->order, 0, (size_t)p->width * sizeof *p->order);
        put_in_order(p, 0, p->lanes, 0, 1);
    }
    for (int i = 0; i < body->count; i++) {
        const struct epi_body_part *part = &body->parts[i];
        last_readers[i] = -1;
        for (int k = 0; k < 3; k++)
            if (part->operands[k] >= 0) last_readers[part->operands[k]] = i;
        if (epi_tape_at(p->tape, part->term)->op == EPI_OP_ROW)
            at[i] = load_row(p, part->term, &used);
    }
    for (int i = 0; i < body->count; i++) {
        const struct epi_body_part *part = &body->parts[i];
        const epi_tape_node *node = epi_tape_at(p->tape, part->term);
        epi_vector_operand x[3];
        for (int k = 0; k < 3; k++) {
            const int from = part->operands[k];
            x[k] = from < 0 ? (epi_vector_operand){p->places[node->operands[k]], .is_single = true}
                            : at[from];
            if (from < 0 || last_readers[from] != i ||
                epi_tape_at(p->tape, body->parts[from].term)->op == EPI_OP_ROW)
                continue;
            spare[spares++] = at[from].at / p->stride;
            last_readers[from] = 0;
        }
        if (node->op != EPI_OP_ROW) {
            at[i] = temporary(p, spares ? spare[--spares] : used++, 0);
            emit(p, (epi_vector_instruction){node->op, p->width, at[i], x[0], x[1], x[2]});
        }
        for (int k = 0; k < count; k++) {
            if (epi_tape_at(p->tape, sums[k])->operands[0] != part->term) continue;
            const bool is_last = last_readers[i] < 0 && node->op != EPI_OP_ROW;
            const epi_vector_operand lanes = is_last ? at[i] : temporary(p, 0, 0);
            if (!is_last)
                emit(p,
                     (epi_vector_instruction){EPI_OP_SELECT, p->width, lanes, at[i], at[i], at[i]});
            emit(p, (epi_vector_instruction){EPI_OP_SUM, p->lanes, {p->places[sums[k]]}, lanes});
            if (is_last) spare[spares++] = at[i].at / p->stride;
        }
    }
}

static bool add_to_body(planner *p, epi_term sum) {
    const int count = p->body.count;
    if (epi_body_add(p->tape, &p->body, epi_tape_at(p->tape, sum)->operands[0]) >= 0) return true;
    p->body.count = count;
    return false;
}

/* Sums that share work, as the parts of a force do, mostly share their earliest operation. */
typedef struct {
    epi_term earliest, sum;
} entry;

static entry entry_of(planner *p, epi_term sum) {
    entry e = {sum, sum};
    p->body.count = 0;
    add_to_body(p, sum);
    for (int i = 0; i < p->body.count && !p->starts; i++) {
        const epi_term term = p->body.parts[i].term;
        if (term < e.earliest && epi_tape_at(p->tape, term)->op != EPI_OP_ROW) e.earliest = term;
    }
    return e;
}

static int by_earliest(const void *a, const void *b) {
    const entry *x = a, *y = b;
    return x->earliest != y->earliest ? x->earliest - y->earliest : x->sum - y->sum;
}

static void plan(void *arg) {
    planner *p = arg;
    entry *entries = EPI_NEW(p->cx, entry, p->count);
    epi_term *sums = EPI_NEW(p->cx, epi_term, p->count);
    for (int i = 0; i < p->count; i++) {
        entries[i] = entry_of(p, p->sums[i]);
        if (lanes_in(p, p->sums[i]) > p->stride) p->stride = whole_vectors(lanes_in(p, p->sums[i]));
    }
    if (!p->starts) qsort(entries, (size_t)p->count, sizeof *entries, by_earliest);
    p->order = EPI_NEW(p->cx, int, 2 * (size_t)p->stride);
    p->listed = EPI_NEW(p->cx, int, epi_tape_size(p->tape));
    for (int first = 0, end = 0; first < p->count; first = end) {
        p->body.count = 0;
        for (; end < p->count && entries[end].earliest == entries[first].earliest &&
               add_to_body(p, entries[end].sum);
             end++)
            sums[end] = entries[end].sum;
        emit_body(p, sums + first, end - first);
        if (p->starts) p->starts[end] = p->draft.instructions.count;
    }
    epi_use_arena(p->cx, p->lasting);
    p->code = epi_vector_code_of(p->cx, &p->draft);
}

epi_vector_code *epi_sums_code(epi_ctx *cx, const epi_tape *tape, const int *places,
                               const epi_term *sums, int count, int *starts) {
    epi_arena scratch = {0};
    planner p = {cx, tape, places, sums, count, starts, epi_use_arena(cx, &scratch)};
    const bool is_done = epi_try(cx, plan, &p);
    epi_use_arena(cx, p.lasting);
    epi_arena_free(&scratch);
    if (!is_done) epi_reraise(cx);
    return p.code;
}
