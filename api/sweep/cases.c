/* Cases from a table: a column for each parameter, and a row for each case. */
#include "api/sweep/design.h"

#include "kernel/base/csv.h"
#include "kernel/value/decimal.h"

/* Spreadsheets save 1.0 as 1, and 3 as 3.00, so it is the parameter that says which is meant. */
static const char *number_text(epi_ctx *cx, epi_kind kind, const char *number) {
    const double x = epi_strtod(number, NULL);
    const bool has_digits_only = !strpbrk(number, ".eIN");
    if (kind == EPI_LONG && has_digits_only) {
        const bool negative = *number == '-';
        const char *digits = number + negative;
        while (digits[0] == '0' && digits[1]) digits++;
        return epi_format(cx, "%s%sL", negative ? "-" : "", digits);
    }
    const bool is_whole = kind == EPI_INT || (kind != EPI_DOUBLE && has_digits_only);
    if (is_whole && x == floor(x) && fabs(x) <= INT32_MAX) return epi_format(cx, "%.0f", x + 0.0);
    return epi_real_text(cx, x);
}

static void add_cell(epi_ctx *cx, epi_factor *f, const epi_csv_column *column, epi_csv_cell cell) {
    const epi_kind kind = f->param->value.kind;
    const int truth = epi_csv_boolean(cell.text);
    if (kind == EPI_STRING ? !*cell.text : epi_csv_is_missing(cell.text) && !cell.number) {
        const char *own = f->param->node->text;
        EPI_APPEND(cx, f->stretches, (epi_stretch){own ? own : "", .level = f->levels});
        f->levels++;
    } else if (kind == EPI_STRING) {
        epi_factor_add(cx, f, cell.text);
    } else if (cell.number) {
        if (column->ambiguity)
            epi_raise(cx, "%s; leave out a mark of thousands, or add a 0 to the decimals",
                      column->ambiguity);
        epi_factor_add(cx, f, number_text(cx, kind, cell.number));
    } else {
        epi_factor_add(cx, f, truth < 0 ? cell.text : truth ? "true" : "false");
        epi_factor_check_last(cx, f);
    }
}

void epi_design_add_cases(epi_ctx *cx, epi_design *design, const char *file) {
    const epi_text bytes = epi_read_bytes(cx, file, EPI_FILE_SOURCE, EPI_MAX_DATA_BYTES);
    const epi_csv table =
        epi_csv_parse(cx, file, epi_decode_text(cx, file, bytes.chars, bytes.length), NULL);
    if (!table.rows) epi_raise(cx, "%s has no cases: below its heading, give a row for each", file);
    epi_site *place = EPI_NEW(cx, epi_site, 1);
    *place = (epi_site){.name = "", .file = table.name};
    cx->site = place;
    /* The design gains all the columns, or none. */
    epi_design grown = *design;
    for (int column = 0; column < table.columns; column++) {
        const char *label = table.header[column].label;
        if (*label == '#') continue;
        place->line = 0;
        epi_factor f =
            epi_factor_new(cx, &grown, label, " (a heading that begins with # is ignored)");
        f.joined = grown.factors.count > design->factors.count;
        for (int row = 0; row < table.rows; row++) {
            place->line = table.lines[row];
            add_cell(cx, &f, &table.header[column], epi_csv_at(&table, row, column));
        }
        EPI_APPEND(cx, grown.factors, f);
    }
    cx->site = NULL;
    if (grown.factors.count == design->factors.count)
        epi_raise(cx, "%s has no column that is headed by a parameter", file);
    *design = grown;
}
