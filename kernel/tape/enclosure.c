/* Taylor models: sums and products act on the polynomials, and all else by the mean value theorem.
 */
#include "kernel/tape/interval.h"

#include "kernel/tape/graph.h"

static epi_interval polynomial_range(const epi_enclosure *e) {
    return epi_polynomial_range(e->c, e->degree, e->slack);
}

epi_enclosure epi_enclosure_of(const double *coefficients, int degree) {
    epi_enclosure e = {.degree = degree};
    for (int k = 0; k <= degree; k++) e.c[k] = coefficients[k];
    e.range = polynomial_range(&e);
    return e;
}

static double middle(epi_interval a) { return a.low == a.high ? a.low : a.low / 2 + a.high / 2; }
static double radius(epi_interval a) { return a.low == a.high ? 0 : a.high / 2 - a.low / 2; }

static epi_enclosure flat(epi_interval range) {
    return (epi_enclosure){{middle(range)}, .slack = radius(range), .range = range};
}

static void add_scaled(epi_enclosure *sum, double factor, const epi_enclosure *e) {
    for (int k = 0; k <= e->degree; k++) sum->c[k] += factor * e->c[k];
    if (e->degree > sum->degree) sum->degree = e->degree;
    sum->slack += fabs(factor) * e->slack;
}

static void multiply(epi_enclosure *product, const epi_enclosure *a, const epi_enclosure *b) {
    double size_a = 0, size_b = 0;
    for (int j = 0; j <= b->degree; j++) size_b += fabs(b->c[j]);
    for (int i = 0; i <= a->degree; i++) {
        size_a += fabs(a->c[i]);
        for (int j = 0; j <= b->degree; j++) {
            if (i + j <= EPI_MAX_DEGREE)
                product->c[i + j] += a->c[i] * b->c[j];
            else
                product->slack += fabs(a->c[i] * b->c[j]);
        }
    }
    const int degree = a->degree + b->degree;
    product->degree = degree < EPI_MAX_DEGREE ? degree : EPI_MAX_DEGREE;
    product->slack += size_a * b->slack + (size_b + b->slack) * a->slack;
}

static void linearise(epi_enclosure *f, epi_opcode op, const epi_enclosure *a,
                      const epi_enclosure *b) {
    const epi_enclosure *operands[] = {a, b};
    epi_interval slopes[2];
    epi_interval_slopes(op, a->range, b->range, f->range, slopes);
    f->c[0] = epi_op_value(op, middle(a->range), middle(b->range), 0);
    for (int i = 0; i < (op < EPI_OP_ADD ? 1 : 2); i++) {
        epi_enclosure offset = *operands[i];
        offset.c[0] -= middle(offset.range);
        add_scaled(f, middle(slopes[i]), &offset);
        f->slack += radius(slopes[i]) * radius(offset.range);
    }
}

static epi_enclosure enclose(epi_opcode op, const epi_enclosure *a, const epi_enclosure *b,
                             const epi_enclosure *c) {
    if (op == EPI_OP_SELECT && a->range.low == a->range.high) return a->range.low != 0 ? *b : *c;
    epi_enclosure f = {.range = epi_interval_apply(op, a->range, b->range, c->range)};
    if (op == EPI_OP_MULTIPLY && a == b && f.range.low < 0) f.range.low = 0;
    if (!(f.range.low < f.range.high) || op == EPI_OP_SELECT) return flat(f.range);
    if (op == EPI_OP_MULTIPLY) {
        multiply(&f, a, b);
    } else if (op == EPI_OP_ADD || op == EPI_OP_SUBTRACT) {
        add_scaled(&f, 1, a);
        add_scaled(&f, op == EPI_OP_ADD ? 1 : -1, b);
    } else {
        linearise(&f, op, a, b);
    }
    const epi_interval range = polynomial_range(&f);
    if (!(f.slack < radius(f.range)) || !isfinite(range.high - range.low)) return flat(f.range);
    /* Rounding can leave the two ranges apart. */
    if (range.low > f.range.low) f.range.low = fmin(range.low, f.range.high);
    if (range.high < f.range.high) f.range.high = fmax(range.high, f.range.low);
    return f;
}

void epi_program_enclose(const epi_program *program, epi_enclosure *e) {
    const epi_instruction *i = program->code;
    for (int k = 0; k < program->batch_count; k++)
        for (; i < program->code + program->batches[k].end; i++)
            e[i->to] = enclose(program->batches[k].op, &e[i->a], &e[i->b], &e[i->c]);
}
