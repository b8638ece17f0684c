/* Tables: interpolating in them, and reading them from data files. */
#include "kernel/expr/builtin.h"

/* Where x lies on an axis: between two breakpoints, or beyond the ends, where both are the same. */
typedef struct {
    int below, above;
    double width, offset;
} stretch;

static stretch stretch_of(epi_ctx *cx, epi_value points, double x) {
    const int count = epi_length(cx, points);
    const epi_value *xs = epi_items(cx, points);
    if (!count) epi_raise(cx, "a table needs at least one breakpoint");
    int passed = 0;
    for (int i = 0; i < count; i++) {
        if (!isfinite(xs[i].real))
            epi_raise(cx, "the breakpoint of a table at index %d is %g", i, xs[i].real);
        if (i && xs[i].real < xs[i - 1].real)
            epi_raise(cx, "the breakpoints of a table must rise, but %g follows %g", xs[i].real,
                      xs[i - 1].real);
        passed += !(x < xs[i].real);
    }
    const int below = passed ? passed - 1 : 0, above = passed < count ? passed : below;
    return (stretch){below, above, xs[above].real - xs[below].real,
                     isinf(x) ? 0 : x - xs[below].real};
}

static double gain(stretch s, double rise) {
    return (s.below == s.above ? 0 : rise / s.width) * s.offset;
}

static epi_value on_line(epi_ctx *cx, const epi_value *a, int option) {
    if (epi_length(cx, a[0]) != epi_length(cx, a[1]))
        epi_raise(cx, "the table has %d breakpoints, but %d values", epi_length(cx, a[0]),
                  epi_length(cx, a[1]));
    const stretch s = stretch_of(cx, a[0], a[2].real);
    const epi_value *ys = epi_items(cx, a[1]);
    return epi_double(ys[s.below].real + gain(s, ys[s.above].real - ys[s.below].real));
}

static double between(double from, double to, stretch s) { return from + gain(s, 1) * (to - from); }

static epi_value on_grid(epi_ctx *cx, const epi_value *a, int option) {
    const ptrdiff_t columns = epi_columns(a[2]);
    if (epi_rows(a[2]) != epi_length(cx, a[0]) || columns != epi_length(cx, a[1]))
        epi_raise(cx,
                  "the table needs a row for each of its %d first breakpoints and a column for "
                  "each of its %d second ones, but is %d by %d",
                  epi_length(cx, a[0]), epi_length(cx, a[1]), epi_rows(a[2]), (int)columns);
    const stretch down = stretch_of(cx, a[0], a[3].real), across = stretch_of(cx, a[1], a[4].real);
    const epi_value *upper = epi_items(cx, a[2]) + down.below * columns,
                    *lower = epi_items(cx, a[2]) + down.above * columns;
    return epi_double(between(between(upper[across.below].real, upper[across.above].real, across),
                              between(lower[across.below].real, lower[across.above].real, across),
                              down));
}

const epi_builtin epi_table_functions[] = {
    {"lookup", "DDd>d", on_line},
    {NULL, "DDMdd>d", on_grid},
    {0},
};
