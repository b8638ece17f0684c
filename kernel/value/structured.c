/* Arithmetic on arrays, matrices, records and unions. */
#include "kernel/value/layout.h"

/* An operand seen as a sequence. A step of 0 pairs its one item with every element. */
typedef struct {
    const epi_value *items;
    int count;
    size_t step;
} sequence;

static sequence sequence_of(epi_ctx *cx, const epi_value *v, epi_kind kind) {
    if (v->kind != kind) return (sequence){v, 1, 0};
    const int count = epi_length(cx, *v);
    return (sequence){v->box->items, count, count != 1};
}

static epi_box *pair_up(epi_ctx *cx, epi_dialect dialect, epi_operator op, sequence a, sequence b,
                        epi_box *box) {
    for (size_t k = 0; k < box->count; k++)
        box->items[k] = epi_binary_in(cx, dialect, op, a.items[k * a.step], b.items[k * b.step]);
    return box;
}

static epi_value on_arrays(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a,
                           epi_value b) {
    const sequence x = sequence_of(cx, &a, EPI_ARRAY), y = sequence_of(cx, &b, EPI_ARRAY);
    if (!x.count || !y.count)
        epi_raise(cx, "cannot apply '%s' to an empty array", epi_operator_symbol(op));
    if (x.step && y.step && x.count != y.count)
        epi_raise(cx, "cannot apply '%s' to arrays of lengths %d and %d", epi_operator_symbol(op),
                  x.count, y.count);
    epi_box *box = epi_container_new(cx, (size_t)(x.step ? x.count : y.count));
    return epi_array_in(cx, pair_up(cx, dialect, op, x, y, box));
}

static epi_value matrix_product(epi_ctx *cx, epi_dialect dialect, epi_value a, epi_value b) {
    const size_t inner = (size_t)epi_columns(a), columns = (size_t)epi_columns(b);
    epi_box *box = epi_matrix_new(cx, epi_rows(a), epi_columns(b));
    for (size_t at = 0; at < box->count; at++) {
        const epi_value *row = a.box->items + at / columns * inner,
                        *column = b.box->items + at % columns;
        epi_value sum = epi_binary_in(cx, dialect, EPI_MULTIPLY, row[0], column[0]);
        for (size_t k = 1; k < inner; k++)
            sum = epi_binary_in(
                cx, dialect, EPI_ADD, sum,
                epi_binary_in(cx, dialect, EPI_MULTIPLY, row[k], column[k * columns]));
        box->items[at] = sum;
    }
    return epi_matrix_in(cx, box, epi_columns(b));
}

static epi_value on_matrices(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a,
                             epi_value b) {
    if (!epi_kind_fits(a.kind, EPI_MATRIX) || !epi_kind_fits(b.kind, EPI_MATRIX) ||
        (op >= EPI_DIVIDE && b.kind == EPI_MATRIX && b.box->count > 1))
        return epi_absent();
    const sequence x = sequence_of(cx, &a, EPI_MATRIX), y = sequence_of(cx, &b, EPI_MATRIX);
    if (x.step && y.step) {
        if (op == EPI_MULTIPLY ? epi_columns(a) != epi_rows(b)
                               : epi_columns(a) != epi_columns(b) || x.count != y.count)
            epi_raise(cx, "cannot apply '%s' to matrices of shapes %dx%d and %dx%d",
                      epi_operator_symbol(op), epi_rows(a), epi_columns(a), epi_rows(b),
                      epi_columns(b));
        if (op == EPI_MULTIPLY) return matrix_product(cx, dialect, a, b);
    }
    const epi_value shape = x.step || b.kind != EPI_MATRIX ? a : b;
    epi_box *box = epi_matrix_new(cx, epi_rows(shape), epi_columns(shape));
    return epi_matrix_in(cx, pair_up(cx, dialect, op, x, y, box), epi_columns(shape));
}

/* Only the common labels are kept. */
static epi_value on_records(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a,
                            epi_value b) {
    const int length = epi_length(cx, a);
    const char **labels = EPI_NEW(cx, const char *, length);
    epi_value *fields = EPI_NEW(cx, epi_value, length);
    int count = 0;
    for (int k = 0; k < length; k++) {
        labels[count] = epi_record_label(a, k);
        const epi_value other = epi_record_get(cx, b, labels[count]);
        if (epi_is_present(other))
            fields[count++] = epi_binary_in(cx, dialect, op, a.box->items[k], other);
    }
    if (count == length) return epi_record_like(cx, a, fields);
    return a.kind == EPI_UNION ? epi_absent() : epi_record(cx, labels, fields, count, a.detail);
}

epi_value epi_structured_arithmetic(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a,
                                    epi_value b) {
    if (a.kind == EPI_ARRAY || b.kind == EPI_ARRAY) return on_arrays(cx, dialect, op, a, b);
    if (a.kind == EPI_NIL || b.kind == EPI_NIL) return epi_nil();
    if (a.kind == EPI_MATRIX || b.kind == EPI_MATRIX) return on_matrices(cx, dialect, op, a, b);
    return a.kind == b.kind && a.kind != EPI_FUNCTION ? on_records(cx, dialect, op, a, b)
                                                      : epi_absent();
}
