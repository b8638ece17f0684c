/* Tables: interpolating in them, and reading them from data files. */
#include "kernel/base/csv.h"
#include "kernel/expr/builtin.h"

#include <stdlib.h>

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

/* Data files */

static epi_csv read_csv(epi_ctx *cx, epi_value name) {
    const char *file = epi_string_chars(name);
    const char *path = cx->objects ? cx->objects->locate(cx->objects, cx, file) : NULL;
    if (!*file) epi_raise(cx, "the name of the data file is missing");
    if (!path) epi_raise(cx, "%s cannot be read here", file);
    const epi_csv table = epi_csv_parse(cx, path, epi_read_text(cx, path), NULL);
    if (!table.rows) epi_raise(cx, "%s has no rows of data", path);
    return table;
}

static epi_value number_at(epi_ctx *cx, const epi_csv *table, int row, int column) {
    const epi_csv_cell cell = epi_csv_at(table, row, column);
    if (table->header[column].ambiguity) epi_raise(cx, "%s", table->header[column].ambiguity);
    if (!cell.number)
        epi_raise(cx, "line %d of %s has '%s' under '%s', where a number is needed",
                  table->lines[row], table->name, cell.text, table->header[column].label);
    return epi_double(strtod(cell.number, NULL));
}

static epi_value column_of(epi_ctx *cx, const epi_csv *table, int column) {
    epi_value *items = EPI_NEW(cx, epi_value, table->rows);
    for (int row = 0; row < table->rows; row++) items[row] = number_at(cx, table, row, column);
    return epi_array(cx, items, table->rows);
}

static epi_value read_column(epi_ctx *cx, const epi_value *a, int option) {
    const epi_csv table = read_csv(cx, a[0]);
    epi_text labels = {.cx = cx};
    for (int column = 0; column < table.columns; column++) {
        const char *label = table.header[column].label;
        if (a[1].kind == EPI_STRING ? epi_same(label, epi_string_chars(a[1]))
                                    : a[1].integer == column)
            return column_of(cx, &table, column);
        epi_text_printf(&labels, "%s'%s'", column ? ", " : "", label);
    }
    epi_raise(cx, "%s has no column %s; it has %s", table.name, epi_print(cx, a[1]),
              epi_text_chars(&labels));
}

/* Those of the columns after the first. */
static epi_value read_headings(epi_ctx *cx, const epi_value *a, int option) {
    const epi_csv table = read_csv(cx, a[0]);
    epi_value *items = EPI_NEW(cx, epi_value, table.columns);
    for (int column = 1; column < table.columns; column++) {
        char *end;
        const char *label = table.header[column].label;
        items[column] = epi_double(strtod(label, &end));
        if (end == label || *end == ',')
            epi_raise(cx, "the heading '%s' in %s must begin with a number such as 1.5", label,
                      table.name);
    }
    return epi_array(cx, items + 1, table.columns - 1);
}

static epi_value read_grid(epi_ctx *cx, const epi_value *a, int option) {
    const epi_csv table = read_csv(cx, a[0]);
    const int columns = table.columns - 1,
              count = epi_checked_length(cx, (int64_t)table.rows * columns);
    if (!columns) epi_raise(cx, "%s has only one column", table.name);
    epi_value *items = EPI_NEW(cx, epi_value, count);
    for (int i = 0; i < count; i++) items[i] = number_at(cx, &table, i / columns, 1 + i % columns);
    return epi_matrix(cx, items, table.rows, columns);
}

const epi_builtin epi_table_functions[] = {
    {"lookup", "DDd>d", on_line},
    {NULL, "DDMdd>d", on_grid},
    {"readColumn", "si>D", read_column},
    {NULL, "ss>D", read_column},
    {"readHeadings", "s>D", read_headings},
    {"readGrid", "s>M", read_grid},
    {0},
};
