/* Cones: the part of the tape that one rate or guard needs, on slots that all of them reuse. */
#include "kernel/quantized/internal.h"
#include "kernel/tape/graph.h"

static int slot_of(const epi_qss *s, const epi_cone *cone, const int *by_term, epi_term term) {
    const epi_opcode op = epi_tape_at(s->smooth.tape, term)->op;
    if (op == EPI_OP_STATE) return s->scratch + by_term[s->scratch + term];
    return epi_op_is_leaf(op) ? term : s->scratch + cone->state_count + by_term[term];
}

epi_cone epi_cone_compile(epi_qss *s, const epi_term *results, int count, int *slots,
                          int *by_term) {
    epi_tape *tape = s->smooth.tape;
    const epi_term *terms;
    const int size = epi_tape_cone(tape, results, count, &terms);
    epi_cone cone = {0};
    for (int i = 0; i < size; i++) {
        const epi_opcode op = epi_tape_at(tape, terms[i])->op;
        if (op == EPI_OP_STATE) by_term[s->scratch + terms[i]] = cone.state_count++;
        if (!epi_op_is_leaf(op)) by_term[terms[i]] = cone.length++;
        cone.reads_time |= op == EPI_OP_TIME;
    }
    int *states = EPI_NEW(s->cx, int, cone.state_count);
    epi_operation *code = EPI_NEW(s->cx, epi_operation, cone.length);
    for (int i = 0; i < size; i++) {
        const epi_tape_node *node = epi_tape_at(tape, terms[i]);
        if (node->op == EPI_OP_STATE) states[by_term[s->scratch + terms[i]]] = by_term[terms[i]];
        if (epi_op_is_leaf(node->op)) continue;
        int operands[3];
        for (int k = 0; k < 3; k++) operands[k] = slot_of(s, &cone, by_term, node->operands[k]);
        code[by_term[terms[i]]] =
            (epi_operation){(int32_t)node->op, operands[0], operands[1], operands[2]};
    }
    for (int i = 0; i < count; i++) slots[i] = slot_of(s, &cone, by_term, results[i]);
    cone.code = code;
    cone.states = states;
    cone.result = slots[0];
    return cone;
}

/* Degrees */

enum { ALWAYS_ZERO = -1 };

static int degree_at(const epi_qss *s, int slot) {
    if (slot == s->time_slot) return 1;
    const int degree = slot >= s->scratch ? s->degrees[slot - s->scratch] : 0;
    return degree == 0 && s->slots[slot].c[0] == 0 ? ALWAYS_ZERO : degree;
}

static int degree_of(const epi_qss *s, const epi_operation *i) {
    if (i->op == EPI_OP_SELECT) return degree_at(s, s->slots[i->a].c[0] != 0 ? i->b : i->c);
    const int a = degree_at(s, i->a), b = degree_at(s, i->b);
    if (a <= 0 && b <= 0) return 0;
    const double power = s->slots[i->b].c[0];
    switch (i->op) {
    case EPI_OP_ADD:
    case EPI_OP_SUBTRACT: return a > b ? a : b;
    case EPI_OP_MULTIPLY: return a == ALWAYS_ZERO || b == ALWAYS_ZERO ? 0 : a + b;
    case EPI_OP_DIVIDE: return b <= 0 ? a : EPI_BEYOND_ORDER;
    case EPI_OP_POW:
        return b <= 0 && (power == 2 || power == 3) ? a * (int)power : EPI_BEYOND_ORDER;
    default: return EPI_BEYOND_ORDER;
    }
}

static int loaded_degree(const epi_series *series) {
    int degree = EPI_SERIES_ORDER;
    while (degree && series->c[degree] == 0) degree--;
    return degree;
}

int epi_cone_degree(const epi_qss *s, const epi_cone *cone, int state_degree) {
    for (int i = 0; i < cone->state_count; i++)
        s->degrees[i] =
            (int8_t)(state_degree < 0 ? loaded_degree(&s->slots[s->scratch + i]) : state_degree);
    for (int i = 0; i < cone->length; i++) {
        const int degree = degree_of(s, &cone->code[i]);
        s->degrees[cone->state_count + i] =
            (int8_t)(degree < EPI_BEYOND_ORDER ? degree : EPI_BEYOND_ORDER);
    }
    return degree_at(s, cone->result);
}

/* Bounds */

static epi_interval range_at(const epi_qss *s, int slot, epi_time t) {
    if (slot >= s->scratch) return s->ranges[slot - s->scratch];
    if (slot == s->time_slot)
        return (epi_interval){(double)s->now * s->resolution, (double)t * s->resolution};
    return (epi_interval){s->slots[slot].c[0], s->slots[slot].c[0]};
}

epi_interval epi_cone_bound(const epi_qss *s, const epi_cone *cone, epi_time t) {
    epi_interval *to = s->ranges + cone->state_count;
    for (const epi_operation *i = cone->code; i < cone->code + cone->length; i++)
        *to++ = epi_interval_apply((epi_opcode)i->op, range_at(s, i->a, t), range_at(s, i->b, t),
                                   range_at(s, i->c, t));
    return range_at(s, cone->result, t);
}
