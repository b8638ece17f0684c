/* Measurements from a table: a column of times, and one for each signal. */
#include "api/analysis/analysis.h"

#include "kernel/base/csv.h"
#include "kernel/value/decimal.h"

#include <strings.h>

static int column_named(const epi_csv *table, const char *label) {
    for (int column = 0; column < table->columns; column++)
        if (strcasecmp(table->header[column].label, label) == 0) return column;
    return -1;
}

/* NaN for a gap. */
static double number_at(const epi_csv *table, int row, int column) {
    const epi_csv_cell cell = epi_csv_at(table, row, column);
    const int truth = epi_csv_boolean(cell.text);
    return cell.number ? epi_strtod(cell.number, NULL) : truth < 0 ? NAN : (double)truth;
}

static const char *flaw_of(epi_ctx *cx, const epi_csv *table, int column) {
    const epi_csv_column *c = &table->header[column];
    if (c->misfit || c->ambiguity) return c->misfit ? c->misfit : c->ambiguity;
    for (int row = 0; row < table->rows; row++) {
        const epi_csv_cell cell = epi_csv_at(table, row, column);
        const double x = number_at(table, row, column);
        if (isinf(x) || (isnan(x) && !cell.number && !epi_csv_is_missing(cell.text)))
            return epi_format(cx, "%s:%d: '%s' in the column '%s' is not a finite number",
                              table->name, table->lines[row], cell.text, c->label);
    }
    return NULL;
}

/* A run's own table has several rows for an instant. Where they differ, no one value is its. */
static void drop_jumps(epi_curve *points) {
    int kept = 0;
    for (int first = 0, end; first < points->count; first = end) {
        bool agree = true;
        for (end = first; end < points->count && points->items[end].x == points->items[first].x;
             end++)
            agree &= points->items[end].y == points->items[first].y;
        if (agree) points->items[kept++] = points->items[first];
    }
    points->count = kept;
}

void epi_read_data(epicycle_analysis *a, const char *path) {
    epi_ctx *cx = &a->cx;
    path = epi_format(cx, "%s", path);
    const epi_text bytes = epi_read_bytes(cx, path, EPI_FILE_SOURCE, EPI_MAX_DATA_BYTES);
    const epi_csv table =
        epi_csv_parse(cx, path, epi_decode_text(cx, path, bytes.chars, bytes.length), NULL);
    static const char *const spellings[] = {"time", "time (s)", "time [s]"};
    int time = -1;
    for (int i = 0; time < 0 && i < EPI_COUNT(spellings); i++)
        time = column_named(&table, spellings[i]);
    if (time < 0) epi_raise(cx, "%s has no column headed 'time', with the model's times", path);
    if (flaw_of(cx, &table, time)) epi_raise(cx, "%s", flaw_of(cx, &table, time));
    const int microstep = column_named(&table, "microstep");
    for (int column = 0; column < table.columns; column++) {
        const char *label = table.header[column].label;
        if (column == time || column == microstep || !*label || *label == '#') continue;
        epi_data_series series = {label, path, flaw_of(cx, &table, column)};
        for (int row = 0; !series.flaw && row < table.rows; row++) {
            const epi_point point = {number_at(&table, row, time), number_at(&table, row, column)};
            if (!isnan(point.y) && isnan(point.x))
                series.flaw = epi_format(cx, "%s:%d: the row has a value for '%s', and no time",
                                         path, table.lines[row], label);
            if (!isnan(point.y)) EPI_APPEND(cx, series.measured, point);
        }
        if (microstep >= 0) drop_jumps(&series.measured);
        EPI_APPEND(cx, a->series, series);
    }
}
