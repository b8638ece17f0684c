/* Running vector code. */
#include "kernel/tape/vector.h"

#include "kernel/base/simd.h"

typedef struct {
    double *to;
    const double *a, *b, *c;
    int lanes;
} vectors;

/* A step is 0 for a single number, and else 1. */
EPI_INLINE void apply(epi_opcode op, vectors v, ptrdiff_t a_step, ptrdiff_t b_step) {
    const double a_first = *v.a, b_first = *v.b;
    ptrdiff_t i = 0;
    for (; i + EPI_LANES <= v.lanes; i += EPI_LANES) {
        const epi_lanes a =
            a_step ? EPI_LANES_AT(v.a + i) : (epi_lanes){a_first, a_first, a_first, a_first};
        const epi_lanes b =
            b_step ? EPI_LANES_AT(v.b + i) : (epi_lanes){b_first, b_first, b_first, b_first};
        epi_lanes *to = (epi_lanes *)(v.to + i);
        if (op == EPI_OP_ADD) *to = a + b;
        if (op == EPI_OP_SUBTRACT) *to = a - b;
        if (op == EPI_OP_MULTIPLY) *to = a * b;
        if (op == EPI_OP_DIVIDE) *to = a / b;
        if (op == EPI_OP_SQRT) *to = (epi_lanes){sqrt(a[0]), sqrt(a[1]), sqrt(a[2]), sqrt(a[3])};
    }
    for (; i < v.lanes; i++) v.to[i] = epi_op_apply(op, v.a[i * a_step], v.b[i * b_step], 0);
}

EPI_INLINE void apply_in_turn(epi_opcode op, vectors v, const epi_vector_instruction *i) {
    const ptrdiff_t a = !i->a.is_single, b = !i->b.is_single, c = !i->c.is_single;
    for (ptrdiff_t k = 0; k < v.lanes; k++)
        v.to[k] = epi_op_apply(op, v.a[k * a], v.b[k * b], v.c[k * c]);
}

EPI_INLINE void arithmetic(epi_opcode op, vectors v, const epi_vector_instruction *i) {
    if (i->a.is_single && i->b.is_single)
        apply(op, v, 0, 0);
    else if (i->a.is_single)
        apply(op, v, 0, 1);
    else if (i->b.is_single)
        apply(op, v, 1, 0);
    else
        apply(op, v, 1, 1);
}

EPI_INLINE void join(vectors v, const int *pieces) {
    for (double *to = v.to; to < v.to + v.lanes; to += pieces[2], pieces += 3) {
        const double *from = v.a + pieces[0];
        const epi_lanes same = {*from, *from, *from, *from};
        const ptrdiff_t step = pieces[1], length = pieces[2];
        ptrdiff_t i = 0;
        for (; step && i + EPI_LANES <= length; i += EPI_LANES)
            EPI_LANES_AT(to + i) = EPI_LANES_AT(from + i);
        for (; i + EPI_LANES <= length; i += EPI_LANES) EPI_LANES_AT(to + i) = same;
        for (; i < length; i++) to[i] = from[i * step];
    }
}

EPI_WIDE static void run(const epi_vector_code *code, double *registers) {
    double *const areas[] = {registers, code->temporaries, code->constants, code->relays};
    for (const epi_vector_instruction *i = code->instructions;
         i < code->instructions + code->length; i++) {
        const vectors v = {areas[i->to.area] + i->to.at, areas[i->a.area] + i->a.at,
                           i->op < EPI_OP_COUNT ? areas[i->b.area] + i->b.at : registers,
                           areas[i->c.area] + i->c.at, i->lanes};
        switch (i->op) {
        case EPI_VECTOR_GATHER: epi_gather(v.to, v.a, code->lists + i->b.at, v.lanes); break;
        case EPI_VECTOR_JOIN: join(v, code->lists + i->b.at); break;
        case EPI_VECTOR_SCATTER:
            for (int k = 0; k < v.lanes; k++) v.to[code->lists[i->b.at + k]] = v.a[k];
            break;
        case EPI_OP_ADD: arithmetic(EPI_OP_ADD, v, i); break;
        case EPI_OP_SUBTRACT: arithmetic(EPI_OP_SUBTRACT, v, i); break;
        case EPI_OP_AND:
        case EPI_OP_MULTIPLY: arithmetic(EPI_OP_MULTIPLY, v, i); break;
        case EPI_OP_DIVIDE: arithmetic(EPI_OP_DIVIDE, v, i); break;
        case EPI_OP_SQRT: arithmetic(EPI_OP_SQRT, v, i); break;
        case EPI_OP_LESS: apply_in_turn(EPI_OP_LESS, v, i); break;
        case EPI_OP_SELECT: apply_in_turn(EPI_OP_SELECT, v, i); break;
        default: apply_in_turn((epi_opcode)i->op, v, i);
        }
    }
}

void epi_vector_code_run(const epi_vector_code *code, double *registers) { run(code, registers); }
