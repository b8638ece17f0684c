/* Tables on the tape, with the arithmetic of kernel/expr/tables.c.
 *
 * The comparisons with the breakpoints choose among coefficients, and not among formulas. So they
 * are the only events, and between events a table costs what one straight line does. */
#include "kernel/lower/symbolic.h"

/* n breakpoints part an axis into n + 1 stretches. */
typedef struct {
    epi_tape *tape;
    const epi_symbolic_array *points;
    epi_term x;
} axis;

static int below(int stretch) { return stretch ? stretch - 1 : 0; }
static int above(const axis *a, int stretch) {
    return stretch < a->points->count ? stretch : stretch - 1;
}

static epi_term op(epi_tape *tape, epi_opcode opcode, epi_term a, epi_term b) {
    return epi_tape_op(tape, opcode, a, b, 0);
}

/* Of the terms by stretch, from `first` to `last`, the one for where x lies. */
static epi_term choose(const axis *a, const epi_term *terms, int first, int last) {
    if (first == last) return terms[first];
    const int middle = first + (last - first) / 2;
    const epi_term is_left = op(a->tape, EPI_OP_LESS, a->x, a->points->terms[middle]),
                   left = choose(a, terms, first, middle);
    return epi_tape_op(a->tape, EPI_OP_SELECT, is_left, left, choose(a, terms, middle + 1, last));
}

static epi_term *by_stretch(const axis *a) {
    return epi_tape_alloc(a->tape, (size_t)a->points->count + 1, sizeof(epi_term));
}

/* The value at the breakpoint below x, or above it. */
static epi_term at_corner(const axis *a, const epi_term *values, bool is_above, epi_term *work) {
    for (int s = 0; s <= a->points->count; s++)
        work[s] = values[(is_above ? above(a, s) : below(s))];
    return choose(a, work, 0, a->points->count);
}

/* The rise of `values` for each unit of x, times how far x is into its stretch. Without values, the
 * rise is 1. */
static epi_term gain(const axis *a, const epi_term *values, epi_term *work) {
    epi_tape *tape = a->tape;
    const epi_term *xs = a->points->terms;
    const int count = a->points->count;
    work[0] = work[count] = epi_tape_constant(tape, 0);
    for (int s = 1; s < count; s++)
        work[s] = op(tape, EPI_OP_DIVIDE,
                     values ? op(tape, EPI_OP_SUBTRACT, values[s], values[s - 1])
                            : epi_tape_constant(tape, 1),
                     op(tape, EPI_OP_SUBTRACT, xs[s], xs[s - 1]));
    const epi_term slope = choose(a, work, 0, count);
    return op(tape, EPI_OP_MULTIPLY, slope,
              op(tape, EPI_OP_SUBTRACT, a->x, at_corner(a, xs, false, work)));
}

static epi_term between(epi_tape *tape, epi_term from, epi_term to, epi_term part) {
    return op(tape, EPI_OP_ADD, from,
              op(tape, EPI_OP_MULTIPLY, part, op(tape, EPI_OP_SUBTRACT, to, from)));
}

static epi_term on_grid(const axis *rows, const axis *columns, const epi_term *values) {
    epi_term *down = by_stretch(rows), *across = by_stretch(columns), *column = by_stretch(rows),
             corners[2][2];
    for (int right = 0; right < 2; right++) {
        for (ptrdiff_t i = 0; i < rows->points->count; i++)
            column[i] = at_corner(columns, values + i * columns->points->count, right, across);
        for (int lower = 0; lower < 2; lower++)
            corners[lower][right] = at_corner(rows, column, lower, down);
    }
    const epi_term part = gain(columns, NULL, across),
                   upper = between(rows->tape, corners[0][0], corners[0][1], part);
    const epi_term lower = between(rows->tape, corners[1][0], corners[1][1], part);
    return between(rows->tape, upper, lower, gain(rows, NULL, down));
}

static bool are_numbers(epi_symbolic w, epi_kind kind) {
    return w.kind == kind && w.array->element != EPI_BOOL;
}

static bool is_axis(epi_tape *tape, epi_symbolic points, epi_symbolic x) {
    if (!are_numbers(points, EPI_ARRAY) || !epi_symbolic_is_number(x)) return false;
    double previous = -INFINITY, point;
    for (int i = 0; i < points.array->count; i++) {
        if (!epi_tape_is_constant(tape, points.array->terms[i], &point)) continue;
        if (!(point >= previous) || !isfinite(point)) return false;
        previous = point;
    }
    return true;
}

epi_symbolic epi_symbolic_lookup(epi_tape *tape, const epi_symbolic *x, int count) {
    if (count == 3 && is_axis(tape, x[0], x[2]) && are_numbers(x[1], EPI_ARRAY) &&
        x[1].array->count == x[0].array->count) {
        const axis a = {tape, x[0].array, x[2].term};
        epi_term *work = by_stretch(&a);
        const epi_term start = at_corner(&a, x[1].array->terms, false, work);
        return (epi_symbolic){EPI_DOUBLE,
                              op(tape, EPI_OP_ADD, start, gain(&a, x[1].array->terms, work))};
    }
    if (count != 5 || !is_axis(tape, x[0], x[3]) || !is_axis(tape, x[1], x[4]) ||
        !are_numbers(x[2], EPI_MATRIX) || x[2].array->columns != x[1].array->count ||
        x[2].array->count / x[2].array->columns != x[0].array->count)
        return epi_symbolic_unknown();
    return (epi_symbolic){EPI_DOUBLE,
                          on_grid(&(axis){tape, x[0].array, x[3].term},
                                  &(axis){tape, x[1].array, x[4].term}, x[2].array->terms)};
}
