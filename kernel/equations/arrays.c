/* Arrays and matrices of terms. A matrix of one row or one column passes for an array. */
#include "kernel/equations/compiler.h"

epi_eq_value epi_eq_new_array(epi_eq_compiler *c, epi_eq_shape shape, epi_term **terms) {
    if ((int64_t)shape.rows * shape.columns > EPI_MAX_ELEMENTS)
        EPI_EQ_REFUSE(c, NULL, "a matrix has more than %d elements", EPI_MAX_ELEMENTS);
    *terms = epi_alloc(c->cx, (size_t)epi_eq_size(shape) * sizeof **terms);
    c->work += epi_eq_size(shape);
    return (epi_eq_value){shape, .terms = *terms};
}

static bool is_number(epi_value v) { return v.kind >= EPI_BOOL && v.kind <= EPI_DOUBLE; }

epi_eq_value epi_eq_of_token(epi_eq_compiler *c, epi_value token) {
    if (is_number(token))
        return (epi_eq_value){{.is_boolean = token.kind == EPI_BOOL},
                              epi_eq_constant(c, epi_eq_number(c->cx, token))};
    if (token.kind != EPI_ARRAY && token.kind != EPI_MATRIX) return (epi_eq_value){0};
    const int count = epi_length(c->cx, token);
    const epi_value *items = epi_items(c->cx, token);
    for (int i = 0; i < count; i++)
        if (!is_number(items[i])) return (epi_eq_value){0};
    const int columns = token.kind == EPI_MATRIX && count ? epi_matrix_columns(c->cx, token) : 0;
    const epi_eq_shape shape = {columns ? count / columns : count, columns,
                                count && items->kind == EPI_BOOL};
    epi_term *terms;
    const epi_eq_value value = epi_eq_new_array(c, shape, &terms);
    for (int i = 0; i < count; i++) terms[i] = epi_eq_constant(c, epi_eq_number(c->cx, items[i]));
    return value;
}

epi_value epi_eq_token(epi_ctx *cx, epi_eq_shape shape, const double *numbers) {
    if (!shape.rows) return shape.is_boolean ? epi_bool(*numbers != 0) : epi_double(*numbers);
    const int count = epi_eq_size(shape);
    epi_value *items = epi_alloc(cx, (size_t)count * sizeof *items);
    for (int i = 0; i < count; i++)
        items[i] = shape.is_boolean ? epi_bool(numbers[i] != 0) : epi_double(numbers[i]);
    return shape.columns ? epi_matrix(cx, items, shape.rows, shape.columns)
                         : epi_array(cx, items, count);
}

const char *epi_eq_describe(epi_ctx *cx, epi_eq_shape shape) {
    if (shape.columns) return epi_format(cx, "a %d by %d matrix", shape.rows, shape.columns);
    return shape.rows ? epi_format(cx, "an array of %d", shape.rows) : "a single value";
}

static bool is_vector(epi_eq_shape shape) { return shape.rows == 1 || shape.columns <= 1; }

bool epi_eq_fits(epi_eq_value value, epi_eq_shape shape) {
    if (!value.terms) return true;
    if (epi_eq_count(value) != epi_eq_size(shape)) return false;
    return value.shape.rows == shape.rows || (is_vector(value.shape) && is_vector(shape));
}

epi_eq_value epi_eq_common(epi_eq_compiler *c, const epi_expr *expr, const epi_eq_value *operands,
                           int count, epi_term **terms) {
    const epi_eq_value *first = NULL;
    epi_eq_shape shape = {0};
    for (const epi_eq_value *v = operands; v < operands + count; v++) {
        if (!v->terms) continue;
        if (first &&
            (epi_eq_count(*v) != epi_eq_count(*first) || (shape.rows && !epi_eq_fits(*v, shape))))
            EPI_EQ_REFUSE(c, expr, "this combines %s with %s", epi_eq_describe(c->cx, first->shape),
                          epi_eq_describe(c->cx, v->shape));
        if (!first || !v->shape.columns) shape = (epi_eq_shape){v->shape.rows, v->shape.columns};
        if (!first) first = v;
    }
    return epi_eq_new_array(c, shape, terms);
}

/* By halves, which rounds less than one long chain and leaves the processor more to do at once. */
epi_term epi_eq_reduce(epi_eq_compiler *c, epi_opcode op, const epi_term *terms, int count) {
    if (count < 2) return count ? *terms : op == EPI_OP_MULTIPLY ? c->one : c->zero;
    const epi_term first = epi_eq_reduce(c, op, terms, count / 2);
    return epi_eq_op(c, op, first, epi_eq_reduce(c, op, terms + count / 2, count - count / 2));
}

/* In a sketch, a matrix tells the length of a variable that it multiplies. */
static epi_eq_value guess_vector(epi_eq_compiler *c, const epi_expr *factor, int length) {
    epi_eq_variable *v =
        factor->form == EPI_EXPR_NAME ? epi_eq_find(c->system, factor->name) : NULL;
    if (v && !v->shape.rows) {
        v->shape.rows = length;
        c->has_grown = true;
    }
    epi_term *terms;
    const epi_eq_value vector = epi_eq_new_array(c, (epi_eq_shape){length}, &terms);
    for (int i = 0; i < length; i++) terms[i] = c->fixed;
    return vector;
}

/* Zeros of a constant matrix make no terms, and so no dependence. There is `room` for two rows. */
static epi_term dot(epi_eq_compiler *c, const epi_term *row, const epi_term *column, int stride,
                    int length, bool may_roll, epi_term *room) {
    epi_term *left = room, *right = room + length;
    int count = 0;
    for (int k = 0; k < length; k++, column += stride) {
        left[count] = row[k];
        right[count] = *column;
        count += row[k] != c->zero && *column != c->zero;
    }
    if (may_roll && count == length) return epi_tape_dot(c->tape, left, right, count);
    for (int k = 0; k < count; k++) left[k] = epi_eq_op(c, EPI_OP_MULTIPLY, left[k], right[k]);
    return epi_eq_reduce(c, EPI_OP_ADD, left, count);
}

epi_eq_value epi_eq_product(epi_eq_compiler *c, const epi_expr *expr, epi_eq_value a,
                            epi_eq_value b) {
    if (c->is_sketch && a.shape.columns > 1 && b.term && epi_tape_at(c->tape, b.term)->varies)
        b = guess_vector(c, expr->operands[1], a.shape.columns);
    if (!a.terms || !b.terms || (!a.shape.columns && !b.shape.columns)) return (epi_eq_value){0};
    const int rows = a.shape.columns ? a.shape.rows : 1,
              columns = b.shape.columns ? b.shape.columns : 1;
    const int length = a.shape.columns ? a.shape.columns : a.shape.rows;
    if (length != b.shape.rows)
        EPI_EQ_REFUSE(c, expr, "%s cannot be multiplied by %s", epi_eq_describe(c->cx, a.shape),
                      epi_eq_describe(c->cx, b.shape));
    const bool is_matrix = a.shape.columns && b.shape.columns;
    epi_term *terms, *room = EPI_NEW(c->cx, epi_term, 2 * length);
    const bool may_roll = length >= EPI_LONG_SUM && rows * columns > 1 && !c->pattern;
    const epi_eq_value result = epi_eq_new_array(
        c, is_matrix ? (epi_eq_shape){rows, columns} : (epi_eq_shape){rows * columns}, &terms);
    c->work += (int64_t)rows * columns * length;
    epi_eq_check_size(c);
    for (ptrdiff_t i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            terms[i * columns + j] = c->is_sketch ? c->fixed
                                                  : dot(c, a.terms + i * length, b.terms + j,
                                                        columns, length, may_roll, room);
    return rows * columns == 1 ? (epi_eq_value){.term = *terms} : result;
}
