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

/* As epi_op_pow does it. */
EPI_INLINE void to_power(vectors v, const epi_vector_instruction *i) {
    const double power = *v.b;
    const bool has_root = !i->a.is_single && i->b.is_single && fabs(power) == 1.5;
    for (; has_root && v.lanes >= EPI_LANES; v.lanes -= EPI_LANES) {
        const epi_lanes a = EPI_LANES_AT(v.a);
        const epi_lanes product = a * (epi_lanes){sqrt(a[0]), sqrt(a[1]), sqrt(a[2]), sqrt(a[3])};
        EPI_LANES_AT(v.to) = product;
        if (power < 0) EPI_LANES_AT(v.to) = 1 / product;
        v.a += EPI_LANES;
        v.to += EPI_LANES;
    }
    apply_in_turn(EPI_OP_POW, v, i);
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

#define BLEND(mask, a, b)                                                                          \
    ((epi_lanes)(((mask) & (epi_lane_bits)(a)) | (~(mask) & (epi_lane_bits)(b))))

EPI_INLINE void choose(vectors v, const epi_vector_instruction *i) {
    const epi_lanes b_first = {*v.b, *v.b, *v.b, *v.b}, c_first = {*v.c, *v.c, *v.c, *v.c};
    ptrdiff_t k = 0;
    for (; !i->a.is_single && k + EPI_LANES <= v.lanes; k += EPI_LANES) {
        const epi_lane_bits holds = EPI_LANES_AT(v.a + k) != 0;
        EPI_LANES_AT(v.to + k) = BLEND(holds, i->b.is_single ? b_first : EPI_LANES_AT(v.b + k),
                                       i->c.is_single ? c_first : EPI_LANES_AT(v.c + k));
    }
    for (; k < v.lanes; k++)
        v.to[k] = v.a[i->a.is_single ? 0 : k] != 0 ? v.b[i->b.is_single ? 0 : k]
                                                   : v.c[i->c.is_single ? 0 : k];
}

#define TWO(t, apart) (EPI_LANES_AT(t) + EPI_LANES_AT((t) + (apart)))
#define FOUR(t, apart) (TWO(t, 2 * (apart)) + TWO((t) + (apart), 2 * (apart)))

EPI_INLINE double add_up(double *t, int lanes) {
    const epi_sum_layout l = epi_layout_of(lanes);
    ptrdiff_t half = l.half;
    const epi_lane_bits all = {-1, -1, -1, -1};
    epi_lane_bits has_more = (epi_lane_bits){0, 1, 2, 3} >= l.singles % EPI_LANES;
    for (double *at = t + half - l.shift; at < t + half; at += EPI_LANES, has_more = all)
        EPI_LANES_AT(at) = BLEND(has_more, TWO(at, l.shift), EPI_LANES_AT(at));
    while (half > 16) {
        half /= 8;
        for (double *at = t; at < t + half; at += EPI_LANES)
            EPI_LANES_AT(at) = FOUR(at, 2 * half) + FOUR(at + half, 2 * half);
    }
    epi_lanes last = EPI_LANES_AT(t);
    if (half == 8) last = TWO(t, 4);
    if (half == 16) last = FOUR(t, 4);
    return (last[0] + last[2]) + (last[1] + last[3]);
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
        case EPI_OP_SUM: *v.to = add_up(code->temporaries + i->a.at, v.lanes); break;
        case EPI_OP_LESS: apply_in_turn(EPI_OP_LESS, v, i); break;
        case EPI_OP_MIN: apply_in_turn(EPI_OP_MIN, v, i); break;
        case EPI_OP_MAX: apply_in_turn(EPI_OP_MAX, v, i); break;
        case EPI_OP_POW: to_power(v, i); break;
        case EPI_OP_SELECT: choose(v, i); break;
        default: apply_in_turn((epi_opcode)i->op, v, i);
        }
    }
}

void epi_vector_code_run(const epi_vector_code *code, double *registers) { run(code, registers); }

static void *filled(void *to, const void *from, int count, size_t size) {
    return count ? memcpy(to, from, (size_t)count * size) : to;
}

epi_vector_code *epi_vector_code_of(epi_ctx *cx, const epi_vector_draft *d) {
    epi_vector_code *code = EPI_NEW(cx, epi_vector_code, 1);
    *code = (epi_vector_code){
        filled(EPI_NEW(cx, epi_vector_instruction, d->instructions.count), d->instructions.items,
               d->instructions.count, sizeof(epi_vector_instruction)),
        d->instructions.count,
        d->temporaries,
        epi_new_lanes(cx, (size_t)d->temporaries, 0),
        filled(epi_new_lanes(cx, (size_t)d->constants.count, 0), d->constants.items,
               d->constants.count, sizeof(double)),
        epi_new_lanes(cx, (size_t)d->relays, 0),
        filled(EPI_NEW(cx, int, d->lists.count), d->lists.items, d->lists.count, sizeof(int)),
    };
    return code;
}
