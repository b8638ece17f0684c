/* Making wide terms and sums, and unrolling them. */
#include "kernel/tape/sums.h"

#include "kernel/base/simd.h"
#include "kernel/tape/internal.h"

#include <assert.h>

void epi_tape_keep_sums(epi_tape *tape, epi_kept_sums kept) { tape->kept_sums = kept; }

/* Rows */

static int lanes_of(const epi_tape *tape, epi_term term) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    return epi_is_wide(node) ? (int)node->value : term != 0;
}

/* A tree of three branches that is full on the left, so that its parts depend on no length. */
epi_term epi_tape_row(epi_tape *tape, const epi_term *terms, int count) {
    if (count < 2) return count > 0 ? *terms : 0;
    int third = 1;
    while (3 * third < count) third *= 3;
    epi_term x[3] = {0};
    for (int k = 0; k < 3 && count > 0; k++, count -= third)
        x[k] = epi_tape_row(tape, terms + (ptrdiff_t)k * third, count < third ? count : third);
    return epi_tape_op(tape, EPI_OP_ROW, x[0], x[1], x[2]);
}

epi_term epi_tape_dot(epi_tape *tape, const epi_term *left, const epi_term *right, int count) {
    const epi_term first = epi_tape_row(tape, left, count);
    const epi_term products =
        epi_tape_op(tape, EPI_OP_MULTIPLY, first, epi_tape_row(tape, right, count), 0);
    return epi_tape_op(tape, EPI_OP_SUM, products, epi_tape_constant(tape, count), 0);
}

epi_term epi_row_item(const epi_tape *tape, epi_term row, int lane) {
    while (epi_tape_at(tape, row)->op == EPI_OP_ROW) {
        const epi_term *x = epi_tape_at(tape, row)->operands;
        const int third = lanes_of(tape, x[0]), k = (lane >= third) + (lane >= 2 * third);
        row = x[k];
        lane -= k * third;
    }
    return row;
}

/* Bodies */

int epi_body_add(const epi_tape *tape, epi_body *body, epi_term wide) {
    for (int i = body->count - 1; i >= 0; i--)
        if (body->parts[i].term == wide) return i;
    const epi_tape_node *node = epi_tape_at(tape, wide);
    struct epi_body_part part = {wide, {-1, -1, -1}};
    for (int k = 0; k < 3 && node->op != EPI_OP_ROW; k++)
        if (epi_is_wide(epi_tape_at(tape, node->operands[k])))
            part.operands[k] = (int16_t)epi_body_add(tape, body, node->operands[k]);
    if (body->count == EPI_LONGEST_BODY) return -1;
    body->parts[body->count] = part;
    return body->count++;
}

epi_term epi_body_lane(epi_tape *tape, const epi_body *body, int lane) {
    epi_term terms[EPI_LONGEST_BODY], last = 0;
    for (int i = 0; i < body->count; i++) {
        const struct epi_body_part *part = &body->parts[i];
        const epi_tape_node *node = epi_tape_at(tape, part->term);
        epi_term x[3];
        for (int k = 0; k < 3; k++)
            x[k] = part->operands[k] < 0 ? node->operands[k] : terms[part->operands[k]];
        last = terms[i] = node->op == EPI_OP_ROW ? epi_row_item(tape, part->term, lane)
                                                 : epi_tape_op(tape, node->op, x[0], x[1], x[2]);
    }
    return last;
}

/* Unrolling */

/* With no body, each lane is `same`. */
static epi_term add_lanes(epi_tape *tape, const epi_body *body, epi_term same, int first,
                          int count) {
    if (count == 1) return body->count ? epi_body_lane(tape, body, first) : same;
    const epi_term left = add_lanes(tape, body, same, first, count / 2);
    return epi_tape_op(tape, EPI_OP_ADD, left,
                       add_lanes(tape, body, same, first + count / 2, count - count / 2), 0);
}

static epi_term unrolled_sum(epi_tape *tape, epi_term term, epi_term count) {
    epi_poll(tape->cx);
    if (epi_tape_size(tape) > EPI_MOST_TERMS)
        epi_raise(tape->cx,
                  "the sums have to be unrolled for a condition, a derivative or this solver, and "
                  "come to more than %d million operations",
                  EPI_MOST_TERMS >> 20);
    epi_body body;
    body.count = 0;
    if (epi_is_wide(epi_tape_at(tape, term))) epi_body_add(tape, &body, term);
    return add_lanes(tape, &body, term, 0, (int)epi_tape_at(tape, count)->value);
}

/* 0 if it is not yet known. */
static epi_term image_of(const epi_tape *tape, epi_term term) {
    return epi_tape_at(tape, term)->is_rolled ? tape->unrolled.items[term] : term;
}

epi_term epi_tape_unroll(epi_tape *tape, epi_term term) {
    if (!epi_tape_at(tape, term)->is_rolled) return term;
    epi_arena *previous = epi_use_arena(tape->cx, &tape->index);
    while (tape->unrolled.count <= term) EPI_APPEND(tape->cx, tape->unrolled, 0);
    epi_ints *path = &tape->unrolling;
    for (epi_term top = term; !image_of(tape, term);) {
        const epi_tape_node node = *epi_tape_at(tape, top);
        epi_term x[3];
        int k = 0;
        while (k < 3 && ((x[k] = image_of(tape, node.operands[k])) || !node.operands[k])) k++;
        if (k < 3) {
            EPI_APPEND(tape->cx, *path, top);
            top = node.operands[k];
            continue;
        }
        tape->unrolled.items[top] = node.op == EPI_OP_SUM
                                        ? unrolled_sum(tape, x[0], x[1])
                                        : epi_tape_op(tape, node.op, x[0], x[1], x[2]);
        if (top != term) top = path->items[--path->count];
    }
    epi_use_arena(tape->cx, previous);
    return image_of(tape, term);
}

epi_term epi_tape_roll(epi_tape *tape, epi_tape_node *node) {
    const epi_term *x = node->operands;
    node->is_rolled = true;
    if (node->op == EPI_OP_SUM) {
        const bool is_kept = tape->kept_sums != EPI_KEEP_NO_SUMS && node->varies &&
                             lanes_of(tape, x[0]) >= EPI_LANES;
        return is_kept ? 0 : unrolled_sum(tape, x[0], x[1]);
    }
    for (int k = 0; k < 3; k++)
        if (node->op == EPI_OP_ROW)
            node->value += lanes_of(tape, x[k]);
        else if (lanes_of(tape, x[k]) > 1)
            node->value = lanes_of(tape, x[k]);
    if (!epi_op_switches(node->op) || tape->kept_sums == EPI_KEEP_ALL_SUMS) return 0;
    assert(node->value == 0);
    const epi_term first = epi_tape_unroll(tape, x[0]);
    return epi_tape_op(tape, node->op, first, epi_tape_unroll(tape, x[1]), 0);
}
