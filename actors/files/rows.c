/* From the cells of a table to typed tokens. */
#include "actors/files/rows.h"

#include "kernel/expr/expr.h"
#include "kernel/value/decimal.h"

#include <errno.h>
#include <stdlib.h>

static bool read_whole(const char *number, int64_t *whole) {
    char *end;
    errno = 0;
    *whole = strtoll(number, &end, 10);
    return !errno && (!*end || (*end == '.' && !end[1 + strspn(end + 1, "0")]));
}

/* Whole numbers that a double would round, such as nanosecond stamps. */
static bool needs_long(const epi_csv *table, int column) {
    const int64_t exact = INT64_C(1) << 53;
    bool large = false;
    for (int row = 0; row < table->rows; row++) {
        const char *number = epi_csv_at(table, row, column).number;
        int64_t whole = 0;
        if (number && !read_whole(number, &whole)) return false;
        large |= whole > exact || whole < -exact;
    }
    return large;
}

static const epi_type *suggested_type(const epi_csv *table, int column) {
    switch (table->header[column].content) {
    case EPI_CSV_NUMBERS: return epi_type_basic(needs_long(table, column) ? EPI_LONG : EPI_DOUBLE);
    case EPI_CSV_BOOLEANS: return epi_type_basic(EPI_BOOL);
    default: return epi_type_basic(EPI_STRING);
    }
}

_Noreturn static void lack_column(epi_ctx *cx, const epi_csv *table, const char *label) {
    enum { MOST_LISTED = 20 };
    epi_near near = {.wanted = label};
    epi_text labels = {.cx = cx};
    for (int i = 0; i < table->columns; i++) {
        epi_near_offer(&near, table->header[i].label);
        if (i < MOST_LISTED)
            epi_text_printf(&labels, "%s'%s'", i ? ", " : "", table->header[i].label);
    }
    epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "%s has no column '%s', only %s%s%s", table->name,
                 label, epi_text_chars(&labels), table->columns > MOST_LISTED ? " and more" : "",
                 epi_near_hint(cx, &near));
}

static void require_columns(epi_ctx *cx, const epi_csv *table, const epi_type *record) {
    epi_table labels = {0};
    for (int i = 0; i < table->columns; i++)
        epi_table_put(cx, &labels, NULL, table->header[i].label, &table->header[i]);
    for (int i = 0; i < record->count; i++)
        if (!epi_table_get(&labels, NULL, record->labels[i]))
            lack_column(cx, table, record->labels[i]);
}

static const epi_type *column_type(epi_ctx *cx, const epi_csv *table, int column,
                                   const epi_type *record) {
    const epi_csv_column *c = &table->header[column];
    const epi_type *type = record ? epi_type_field(record, c->label) : NULL;
    const bool in_doubt = c->misfit || (c->ambiguity && c->content == EPI_CSV_NUMBERS);
    /* A column that the model does not ask for is no reason to stop. */
    if (record && !type && in_doubt) return epi_type_basic(EPI_STRING);
    if (!type || type->kind == EPI_GENERAL || type->kind == EPI_UNKNOWN) {
        type = suggested_type(table, column);
        if (c->misfit)
            epi_raise_at(cx, EPI_FAULT_USAGE, NULL,
                         "%s; correct the cell, skip a title with numberOfLinesToSkip, or give the "
                         "output a type in which the column is a string",
                         c->misfit);
    }
    if (c->ambiguity && type->kind != EPI_STRING)
        epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "%s; set decimalMark to point or comma",
                     c->ambiguity);
    return type;
}

epi_row_reader epi_rows_of(epi_ctx *cx, const epi_csv *table, const epi_type *wanted) {
    const epi_type *record = wanted && wanted->kind == EPI_RECORD ? wanted : NULL;
    if (record) require_columns(cx, table, record);
    const epi_row_reader rows = {table, EPI_NEW(cx, const char *, table->columns),
                                 EPI_NEW(cx, const epi_type *, table->columns)};
    for (int i = 0; i < table->columns; i++) {
        rows.labels[i] = epi_format(cx, "%s", table->header[i].label);
        rows.types[i] = column_type(cx, table, i, record);
    }
    return rows;
}

const epi_type *epi_rows_type(epi_ctx *cx, epi_row_reader rows) {
    return epi_type_record(cx, rows.labels, rows.types, rows.table->columns);
}

typedef struct {
    epi_ctx *cx;
    const char *text;
    const epi_type *type;
    epi_value value;
} evaluation;

static void evaluate(void *arg) {
    evaluation *e = arg;
    e->value = epi_convert(e->cx, epi_eval(e->cx, e->text, EPI_DIALECT_PLAIN, NULL, NULL), e->type);
}

/* Absent if the cell is not of the type. */
static epi_value cell_value(epi_ctx *cx, epi_csv_cell cell, const epi_type *type) {
    const epi_kind kind = type->kind;
    int64_t whole;
    if (kind == EPI_STRING) return epi_string(cx, cell.text);
    if (cell.number && kind == EPI_DOUBLE) return epi_double(epi_strtod(cell.number, NULL));
    if (cell.number && (kind == EPI_INT || kind == EPI_LONG)) {
        if (!read_whole(cell.number, &whole)) return epi_absent();
        if (kind == EPI_LONG) return epi_long(whole);
        return whole == (int32_t)whole ? epi_int((int32_t)whole) : epi_absent();
    }
    if (kind == EPI_BOOL && epi_csv_boolean(cell.text) >= 0)
        return epi_bool(epi_csv_boolean(cell.text));
    /* A number with the other decimal mark, or a date, must not pass for an expression. */
    if (!cell.number && kind >= EPI_BYTE && kind <= EPI_DOUBLE &&
        !cell.text[strspn(cell.text, "0123456789.,/-: ")] && !epi_csv_is_missing(cell.text))
        return epi_absent();
    evaluation e = {cx,
                    cell.number                     ? cell.number
                    : epi_csv_is_missing(cell.text) ? "nil"
                                                    : cell.text,
                    type};
    return epi_try(cx, evaluate, &e) ? e.value : epi_absent();
}

epi_value epi_row_record(epi_ctx *cx, const epi_row_reader *rows, int row) {
    const epi_csv *table = rows->table;
    epi_value *fields = EPI_NEW(cx, epi_value, table->columns);
    for (int i = 0; i < table->columns; i++) {
        const epi_csv_cell cell = epi_csv_at(table, row, i);
        fields[i] = cell_value(cx, cell, rows->types[i]);
        if (!epi_is_present(fields[i]))
            epi_raise_at(cx, EPI_FAULT_USAGE, NULL,
                         "%s:%d: column '%s' has '%.80s', which is not of the type %s", table->name,
                         table->lines[row], rows->labels[i], cell.text,
                         epi_type_print(cx, rows->types[i]));
    }
    return epi_record(cx, rows->labels, fields, table->columns, EPI_ORDERED);
}
