/* Taylor arithmetic to the third order. */
#include "kernel/tape/series.h"

#include "kernel/tape/vector.h"

static epi_series constant(double value) { return (epi_series){{value}}; }

static epi_series add(epi_series a, double factor, epi_series b) {
    for (int k = 0; k <= EPI_SERIES_ORDER; k++) a.c[k] += factor * b.c[k];
    return a;
}

static epi_series multiply(epi_series a, epi_series b) {
    const double *x = a.c, *y = b.c;
    return (epi_series){{x[0] * y[0], x[0] * y[1] + x[1] * y[0],
                         x[0] * y[2] + x[1] * y[1] + x[2] * y[0],
                         x[0] * y[3] + x[1] * y[2] + x[2] * y[1] + x[3] * y[0]}};
}

static epi_series divide(epi_series a, epi_series b) {
    for (int k = 0; k <= EPI_SERIES_ORDER; k++) {
        for (int j = 0; j < k; j++) a.c[k] -= a.c[j] * b.c[k - j];
        a.c[k] /= b.c[0];
    }
    return a;
}

/* What does not move has no derivative, even where the function's own is infinite. */
static double times(double derivative, double motion) {
    return motion == 0 ? 0 : derivative * motion;
}

/* f(a), from the value and the first three derivatives of f at a's value. */
static epi_series compose(epi_series a, double f, double d1, double d2, double d3) {
    const double *x = a.c;
    return (epi_series){
        {f, times(d1, x[1]), times(d1, x[2]) + times(d2 / 2, x[1] * x[1]),
         times(d1, x[3]) + times(d2, x[1] * x[2]) + times(d3 / 6, x[1] * x[1] * x[1])}};
}

static epi_series power(epi_series a, double f, double p) {
    const double x = a.c[0];
    if (x != 0) {
        const double d1 = p * f / x, d2 = (p - 1) * d1 / x;
        return compose(a, f, d1, d2, (p - 2) * d2 / x);
    }
    return compose(a, f, times(pow(0, p - 1), p), times(pow(0, p - 2), p * (p - 1)),
                   times(pow(0, p - 3), p * (p - 1) * (p - 2)));
}

static epi_series logarithm(epi_series a, double f, double x) {
    return compose(a, f, 1 / x, -1 / (x * x), 2 / (x * x * x));
}

/* An inverse sine or cosine, whose derivative is sign/sqrt(c + k x²). */
static epi_series arc_sine(epi_series a, double f, double sign, double c, double k) {
    const double x = a.c[0], r = 1 / (c + k * x * x), d = sign * sqrt(r);
    return compose(a, f, d, -k * x * r * d, (2 * x * x - k * c) * r * r * d);
}

/* An inverse tangent, whose derivative is 1/(1 + k x²). */
static epi_series arc_tangent(epi_series a, double f, double k) {
    const double x = a.c[0], r = 1 / (1 + k * x * x);
    return compose(a, f, r, -2 * k * x * r * r, (6 * x * x - 2 * k) * r * r * r);
}

static epi_series general_power(epi_series a, epi_series b, double f, int order) {
    bool moves = false;
    for (int k = 1; k <= order; k++) moves |= b.c[k] != 0;
    if (!moves) return power(a, f, b.c[0]);
    return compose(multiply(b, logarithm(a, log(a.c[0]), a.c[0])), f, f, f, f);
}

/* Turned back by its present angle, the point (x, y) has an angle that is a plain arc tangent. */
static epi_series angle(epi_series y, epi_series x, double f) {
    const epi_series across = add(multiply(constant(x.c[0]), y), -y.c[0], x);
    const epi_series along = add(multiply(constant(x.c[0]), x), y.c[0], y);
    return arc_tangent(divide(across, along), f, 1);
}

static bool is_below(epi_series a, epi_series b, int order) {
    int k = 0;
    while (k < order && a.c[k] == b.c[k]) k++;
    return a.c[k] < b.c[k];
}

/* All but the value, which is f. */
static epi_series expand(epi_opcode op, epi_series a, epi_series b, double f, int order) {
    const double x = a.c[0];
    switch (op) {
    case EPI_OP_ABS: return is_below(a, constant(0), order) ? add(constant(0), -1, a) : a;
    case EPI_OP_SQRT: return power(a, f, 0.5);
    case EPI_OP_CBRT: return power(a, f, 1.0 / 3);
    case EPI_OP_EXP: return compose(a, f, f, f, f);
    case EPI_OP_EXPM1: return compose(a, f, f + 1, f + 1, f + 1);
    case EPI_OP_LOG: return logarithm(a, f, x);
    case EPI_OP_LOG1P: return logarithm(a, f, 1 + x);
    case EPI_OP_LOG2: return multiply(constant(M_LOG2E), logarithm(a, f, x));
    case EPI_OP_LOG10: return multiply(constant(M_LOG10E), logarithm(a, f, x));
    case EPI_OP_SIN: return compose(a, f, cos(x), -f, -cos(x));
    case EPI_OP_COS: return compose(a, f, -sin(x), -f, sin(x));
    case EPI_OP_TAN:
        return compose(a, f, 1 + f * f, 2 * f * (1 + f * f), (2 + 6 * f * f) * (1 + f * f));
    case EPI_OP_ASIN: return arc_sine(a, f, 1, 1, -1);
    case EPI_OP_ACOS: return arc_sine(a, f, -1, 1, -1);
    case EPI_OP_ATAN: return arc_tangent(a, f, 1);
    case EPI_OP_ASINH: return arc_sine(a, f, 1, 1, 1);
    case EPI_OP_ACOSH: return arc_sine(a, f, 1, -1, 1);
    case EPI_OP_ATANH: return arc_tangent(a, f, -1);
    case EPI_OP_SINH: return compose(a, f, cosh(x), f, cosh(x));
    case EPI_OP_COSH: return compose(a, f, sinh(x), f, sinh(x));
    case EPI_OP_TANH:
        return compose(a, f, 1 - f * f, -2 * f * (1 - f * f), (6 * f * f - 2) * (1 - f * f));
    case EPI_OP_ADD: return add(a, 1, b);
    case EPI_OP_SUBTRACT: return add(a, -1, b);
    case EPI_OP_MULTIPLY: return multiply(a, b);
    case EPI_OP_DIVIDE: return divide(a, b);
    case EPI_OP_FMOD: return isinf(b.c[0]) ? a : add(a, -rint((x - f) / b.c[0]), b);
    case EPI_OP_POW: return general_power(a, b, f, order);
    case EPI_OP_ATAN2: return angle(a, b, f);
    case EPI_OP_HYPOT: return power(add(multiply(a, a), 1, multiply(b, b)), f, 0.5);
    case EPI_OP_MIN: return is_below(a, b, order) ? a : b;
    case EPI_OP_MAX: return is_below(a, b, order) ? b : a;
    default: return constant(f);
    }
}

epi_series epi_series_apply(epi_opcode op, epi_series a, epi_series b, int order) {
    const double f = epi_op_value(op, a.c[0], b.c[0], 0);
    epi_series result = expand(op, a, b, f, order);
    result.c[0] = f;
    return result;
}

void epi_program_series(const epi_program *program, epi_series *s, int order) {
    const epi_instruction *i = program->code;
    for (int k = 0; k < program->batch_count; k++) {
        const epi_opcode op = program->batches[k].op;
        const epi_instruction *end = program->code + program->batches[k].end;
        switch (op) {
        case EPI_OP_ADD:
            for (; i < end; i++) s[i->to] = add(s[i->a], 1, s[i->b]);
            break;
        case EPI_OP_SUBTRACT:
            for (; i < end; i++) s[i->to] = add(s[i->a], -1, s[i->b]);
            break;
        case EPI_OP_MULTIPLY:
            for (; i < end; i++) s[i->to] = multiply(s[i->a], s[i->b]);
            break;
        case EPI_OP_SELECT:
            for (; i < end; i++) s[i->to] = s[s[i->a].c[0] != 0 ? i->b : i->c];
            break;
        default:
            for (; i < end; i++) s[i->to] = epi_series_apply(op, s[i->a], s[i->b], order);
        }
    }
}

/* The error of a result f, from its operands and their errors. */
static inline double spread(epi_opcode op, double f, const double x[3], const double e[3]) {
    if (op == EPI_OP_SELECT) return e[x[0] != 0 ? 1 : 2];
    if (op == EPI_OP_ADD || op == EPI_OP_SUBTRACT) return e[0] + e[1] + fabs(f);
    if (op == EPI_OP_MULTIPLY) return fabs(x[1]) * e[0] + fabs(x[0]) * e[1] + fabs(f);
    double sum = 0;
    if (e[0] > 0) sum += fabs(expand(op, (epi_series){{x[0], e[0]}}, constant(x[1]), f, 1).c[1]);
    if (e[1] > 0) sum += fabs(expand(op, constant(x[0]), (epi_series){{x[1], e[1]}}, f, 1).c[1]);
    return sum + fabs(f);
}

/* Values and their errors, by area. */
typedef struct {
    double *values[EPI_IN_RELAYS], *errors[EPI_IN_RELAYS];
} areas;

static void fetch(const areas *all, epi_vector_operand from, int lane, double *x, double *e) {
    const int at = from.at + (from.is_single ? 0 : lane);
    *x = all->values[from.area][at];
    *e = from.area == EPI_IN_CONSTANTS ? 0 : all->errors[from.area][at];
}

static void add_into(double *t, double *e, int to, int from) {
    t[to] += t[from];
    e[to] = e[to] + e[from] + fabs(t[to]);
}

static void round_sum(const areas *all, const epi_vector_instruction *i) {
    double *t = all->values[i->a.area] + i->a.at, *e = all->errors[i->a.area] + i->a.at;
    const epi_sum_layout l = epi_layout_of(i->lanes);
    for (int k = l.singles; k < l.half; k++) add_into(t, e, k, k + l.shift);
    for (int half = l.half / 2; half; half /= 2)
        for (int k = 0; k < half; k++) add_into(t, e, k, k + half);
    all->values[i->to.area][i->to.at] = *t;
    all->errors[i->to.area][i->to.at] = *e;
}

static void round_sums(epi_tape *tape, epi_vector_code *code, double *r, double *errors) {
    if (!code->errors)
        code->errors = epi_tape_alloc(tape, (size_t)code->temporary_count, sizeof *r);
    const areas all = {{r, code->temporaries, code->constants}, {errors, code->errors}};
    for (const epi_vector_instruction *i = code->instructions;
         i < code->instructions + code->length; i++) {
        if (i->op == EPI_OP_SUM) round_sum(&all, i);
        for (int k = 0; i->op != EPI_OP_SUM && k < i->lanes; k++) {
            double *f = &code->temporaries[i->to.at + k], *error = &code->errors[i->to.at + k];
            if (i->op == EPI_VECTOR_GATHER) {
                fetch(&all, i->a, code->lists[i->b.at + k], f, error);
                continue;
            }
            double x[3], e[3];
            fetch(&all, i->a, k, &x[0], &e[0]);
            fetch(&all, i->b, k, &x[1], &e[1]);
            fetch(&all, i->c, k, &x[2], &e[2]);
            *f = epi_op_apply((epi_opcode)i->op, x[0], x[1], x[2]);
            *error = spread((epi_opcode)i->op, *f, x, e);
        }
    }
}

void epi_program_rounding(epi_program *program, double *r, double *errors) {
    for (const struct epi_stage *stage = program->stages; stage; stage++) {
        epi_program_rounding(stage->program, r, errors);
        if (!stage->sums) return;
        round_sums(program->tape, stage->sums, r, errors);
    }
    epi_program_spell_out(program);
    epi_program_interpret(program, r);
    const epi_instruction *i = program->code;
    for (int k = 0; k < program->batch_count; k++) {
        const epi_opcode op = program->batches[k].op;
        for (; i < program->code + program->batches[k].end; i++)
            errors[i->to] = spread(op, r[i->to], (double[]){r[i->a], r[i->b], r[i->c]},
                                   (double[]){errors[i->a], errors[i->b], errors[i->c]});
    }
}
