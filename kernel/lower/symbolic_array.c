/* Arrays and matrices of symbolic values, with the rules and the order of operations of tokens. */
#include "kernel/lower/symbolic.h"

#include "kernel/value/layout.h"

static epi_symbolic new_array(epi_tape *tape, epi_kind element, int count, int columns,
                              epi_term **terms) {
    epi_symbolic_array *array = epi_tape_alloc(tape, 2, sizeof *array);
    *terms = epi_tape_alloc(tape, (size_t)count, sizeof **terms);
    array[0] = (epi_symbolic_array){element, count, columns, *terms,
                                    element == EPI_INT ? &array[1] : NULL};
    array[1] = (epi_symbolic_array){EPI_DOUBLE, count, columns, *terms};
    return (epi_symbolic){columns ? EPI_MATRIX : EPI_ARRAY, 0, array};
}

epi_symbolic epi_symbolic_like(epi_tape *tape, epi_value v, epi_term **terms) {
    if ((v.kind == EPI_ARRAY ? v.detail != EPI_FILLED : v.kind != EPI_MATRIX) || !v.box->count ||
        v.box->count > EPI_MOST_SYMBOLIC_TERMS)
        return epi_symbolic_unknown();
    const epi_kind element = v.box->items->kind;
    bool is_plain = element == EPI_BOOL || element == EPI_INT || element == EPI_DOUBLE;
    for (uint32_t i = 0; is_plain && i < v.box->count; i++)
        is_plain = v.box->items[i].kind == element;
    if (!is_plain) return epi_symbolic_unknown();
    return new_array(tape, element, (int)v.box->count, v.kind == EPI_MATRIX ? epi_columns(v) : 0,
                     terms);
}

epi_symbolic epi_symbolic_gather(epi_tape *tape, const epi_symbolic *items, int count,
                                 int columns) {
    if (!count || count > EPI_MOST_SYMBOLIC_TERMS) return epi_symbolic_unknown();
    epi_kind element = items->kind;
    for (int i = 0; i < count; i++) {
        if (!items[i].term || (items[i].kind == EPI_BOOL) != (element == EPI_BOOL))
            return epi_symbolic_unknown();
        if (items[i].kind == EPI_DOUBLE) element = EPI_DOUBLE;
    }
    epi_term *terms;
    const epi_symbolic w = new_array(tape, element, count, columns, &terms);
    for (int i = 0; i < count; i++) terms[i] = items[i].term;
    return w;
}

epi_value epi_symbolic_token(epi_ctx *cx, epi_symbolic w, epi_term_reader *read, const void *user) {
    const epi_symbolic_array *array = w.array;
    if (!array) {
        const double x = read(user, w.term);
        return epi_scalar_token(fabs(x) <= INT32_MAX ? w.kind : EPI_DOUBLE, x);
    }
    if (array->fields) return epi_symbolic_record_token(cx, w, read, user);
    epi_value *items = epi_alloc(cx, (size_t)array->count * sizeof *items);
    for (int i = 0; i < array->count; i++)
        items[i] = epi_symbolic_token(cx, epi_symbolic_element(w, i), read, user);
    return array->columns ? epi_matrix(cx, items, array->count / array->columns, array->columns)
                          : epi_array(cx, items, array->count);
}

epi_symbolic epi_symbolic_convert_elements(epi_symbolic w, const epi_type *type) {
    if (type->kind == EPI_UNKNOWN || type->kind == EPI_GENERAL) return w;
    if (type->kind != w.kind ||
        (w.kind == EPI_ARRAY && type->count >= 0 && type->count != w.array->count))
        return epi_symbolic_unknown();
    if (w.kind == EPI_RECORD) return epi_symbolic_convert_fields(w, type);
    const epi_kind element = epi_symbolic_convert(epi_symbolic_element(w, 0), type->element).kind;
    if (element == EPI_UNKNOWN) return epi_symbolic_unknown();
    return element == w.array->element ? w : (epi_symbolic){w.kind, 0, w.array->as_doubles};
}

/* Operators */

static epi_symbolic *new_items(epi_tape *tape, int count) {
    return epi_tape_alloc(tape, (size_t)count, sizeof(epi_symbolic));
}

static int count_of(epi_symbolic w) { return w.array ? w.array->count : 1; }

/* A scalar, or a lone element, pairs with every element. */
static epi_symbolic paired(epi_symbolic w, int i) {
    return w.array ? epi_symbolic_element(w, w.array->count > 1 ? i : 0) : w;
}

static epi_symbolic matrix_product(epi_tape *tape, epi_dialect dialect, epi_symbolic a,
                                   epi_symbolic b) {
    const int inner = a.array->columns, columns = b.array->columns, rows = a.array->count / inner;
    if (inner != b.array->count / columns ||
        (int64_t)a.array->count * columns > 16 * (int64_t)EPI_MOST_SYMBOLIC_TERMS)
        return epi_symbolic_unknown();
    epi_symbolic *items = new_items(tape, rows * columns);
    for (int at = 0; at < rows * columns; at++)
        for (int k = 0; k < inner; k++) {
            const epi_symbolic product = epi_symbolic_binary_in(
                tape, dialect, EPI_MULTIPLY, epi_symbolic_element(a, at / columns * inner + k),
                epi_symbolic_element(b, k * columns + at % columns));
            items[at] =
                k ? epi_symbolic_binary_in(tape, dialect, EPI_ADD, items[at], product) : product;
        }
    return epi_symbolic_gather(tape, items, rows * columns, columns);
}

epi_symbolic epi_symbolic_on_elements(epi_tape *tape, epi_dialect dialect, epi_operator op,
                                      epi_symbolic a, epi_symbolic b) {
    if (a.kind == EPI_RECORD) return epi_symbolic_on_fields(tape, dialect, op, a, b);
    const bool are_many = count_of(a) > 1 && count_of(b) > 1;
    if (op > EPI_MODULO || (a.array && b.array && a.kind != b.kind) ||
        !epi_symbolic_is_number(paired(a, 0)) || !epi_symbolic_is_number(paired(b, 0)) ||
        (op >= EPI_DIVIDE && b.kind == EPI_MATRIX && count_of(b) > 1))
        return epi_symbolic_unknown();
    if (are_many && a.kind == EPI_MATRIX && op == EPI_MULTIPLY)
        return matrix_product(tape, dialect, a, b);
    const epi_symbolic_array *shape = count_of(a) > 1 || !b.array ? a.array : b.array;
    if (!shape ||
        (are_many && (shape->count != b.array->count || shape->columns != b.array->columns)))
        return epi_symbolic_unknown();
    epi_symbolic *items = new_items(tape, shape->count);
    for (int i = 0; i < shape->count; i++)
        items[i] = epi_symbolic_binary_in(tape, dialect, op, paired(a, i), paired(b, i));
    return epi_symbolic_gather(tape, items, shape->count, shape->columns);
}

epi_symbolic epi_symbolic_select_elements(epi_tape *tape, epi_symbolic condition, epi_symbolic a,
                                          epi_symbolic b) {
    if (a.kind == EPI_RECORD) return epi_symbolic_select_fields(tape, condition, a, b);
    if (a.array->count != b.array->count || a.array->columns != b.array->columns)
        return epi_symbolic_unknown();
    epi_symbolic *items = new_items(tape, a.array->count);
    for (int i = 0; i < a.array->count; i++)
        items[i] = epi_symbolic_select(tape, condition, epi_symbolic_element(a, i),
                                       epi_symbolic_element(b, i));
    return epi_symbolic_gather(tape, items, a.array->count, a.array->columns);
}

epi_symbolic epi_symbolic_subscript(epi_tape *tape, epi_symbolic w, const epi_symbolic *indices,
                                    int count) {
    if (!w.array || count != 1 + (w.kind == EPI_MATRIX)) return epi_symbolic_unknown();
    double at[2] = {0};
    for (int k = 0; k < count; k++)
        if (indices[k].kind != EPI_INT || !epi_tape_is_constant(tape, indices[k].term, &at[k]) ||
            at[k] < 0 || at[k] >= (k ? w.array->columns : w.array->count))
            return epi_symbolic_unknown();
    const double index = count == 1 ? at[0] : at[0] * w.array->columns + at[1];
    return index < w.array->count ? epi_symbolic_element(w, (int)index) : epi_symbolic_unknown();
}

/* Functions */

static epi_symbolic real(epi_symbolic w) {
    return epi_symbolic_convert(w, epi_type_basic(EPI_DOUBLE));
}

/* The sum, from zero, of the elements of a or of their products with those of b. */
static epi_symbolic real_sum(epi_tape *tape, epi_symbolic a, epi_symbolic b) {
    epi_symbolic sum = epi_symbolic_constant(tape, epi_double(0));
    for (int i = 0; i < a.array->count; i++) {
        epi_symbolic x = real(epi_symbolic_element(a, i));
        if (b.array)
            x = epi_symbolic_binary(tape, EPI_MULTIPLY, x, real(epi_symbolic_element(b, i)));
        sum = epi_symbolic_binary(tape, EPI_ADD, sum, x);
    }
    return sum;
}

static epi_symbolic reduction(epi_tape *tape, epi_dialect dialect, const char *name,
                              epi_symbolic a) {
    const bool is_sum = epi_same(name, "sum");
    if (is_sum || (a.kind == EPI_ARRAY && (epi_same(name, "min") || epi_same(name, "max")))) {
        const epi_operator op = is_sum ? EPI_ADD : epi_same(name, "min") ? EPI_LESS : EPI_GREATER;
        epi_symbolic so_far = epi_symbolic_element(a, 0);
        for (int i = 1; i < a.array->count; i++) {
            const epi_symbolic x = epi_symbolic_element(a, i);
            so_far = is_sum ? epi_symbolic_binary_in(tape, dialect, op, so_far, x)
                            : epi_symbolic_select(tape, epi_symbolic_binary(tape, op, x, so_far), x,
                                                  so_far);
        }
        return so_far;
    }
    if (a.kind != EPI_ARRAY) return epi_symbolic_unknown();
    if (epi_same(name, "mean"))
        return epi_symbolic_binary(tape, EPI_DIVIDE, real_sum(tape, a, epi_symbolic_unknown()),
                                   epi_symbolic_constant(tape, epi_double(a.array->count)));
    if (!epi_same(name, "sumOfSquares") && !epi_same(name, "l2norm")) return epi_symbolic_unknown();
    const epi_symbolic squares = real_sum(tape, a, a);
    return epi_same(name, "l2norm") ? epi_symbolic_call(tape, "sqrt", &squares, 1) : squares;
}

epi_symbolic epi_symbolic_call_on_elements(epi_tape *tape, epi_dialect dialect, const char *name,
                                           const epi_symbolic *arguments, int count) {
    const epi_symbolic a = arguments[0];
    if (epi_same(name, "lookup")) return epi_symbolic_lookup(tape, arguments, count);
    if (count == 2 && epi_same(name, "dotProduct") && a.kind == EPI_ARRAY &&
        arguments[1].kind == EPI_ARRAY && a.array->count == arguments[1].array->count)
        return real_sum(tape, a, arguments[1]);
    if (count != 1 || a.array->element == EPI_BOOL) return epi_symbolic_unknown();
    const epi_symbolic reduced = reduction(tape, dialect, name, a);
    if (reduced.term) return reduced;
    const int size = a.array->count, columns = a.array->columns;
    const bool transposes = columns && epi_same(name, "transpose");
    epi_symbolic *items = new_items(tape, size);
    for (int i = 0; i < size; i++) {
        const epi_symbolic x = epi_symbolic_element(a, i);
        if (transposes)
            items[i % columns * (size / columns) + i / columns] = x;
        else
            items[i] = epi_symbolic_call_in(tape, dialect, name, &x, 1);
    }
    return epi_symbolic_gather(tape, items, size, transposes ? size / columns : columns);
}
