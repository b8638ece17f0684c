/* The operations of register code on tokens of any kind. */
#include "kernel/expr/builtin.h"
#include "kernel/expr/code.h"
#include "kernel/value/fix.h"

/* Of the row start:step:end. */
static int range_length(epi_ctx *cx, const epi_value *range) {
    const epi_value span = epi_binary(cx, EPI_SUBTRACT, range[2], range[0]);
    const epi_value ends[] = {span, range[1]};
    double x[2];
    for (int k = 0; k < 2; k++)
        x[k] = ends[k].kind == EPI_LONG  ? (double)ends[k].integer
               : ends[k].kind == EPI_FIX ? epi_fix_real(ends[k])
                                         : epi_real(cx, ends[k]);
    const double steps = x[0] / x[1];
    if (x[1] == 0 || !(steps >= 0 && steps < EPI_MAX_ELEMENTS))
        epi_raise(cx, "the range [%s:%s:%s] %s", epi_print(cx, range[0]), epi_print(cx, range[1]),
                  epi_print(cx, range[2]),
                  x[1] != 0 && steps > 0 ? "has too many elements" : "never reaches its end");
    return (int)steps + 1;
}

static epi_value ranges(epi_ctx *cx, const epi_value *range, int rows) {
    const int columns = range_length(cx, range);
    epi_box *box = epi_matrix_new(cx, rows, columns);
    for (epi_value *row = box->items; rows--; row += columns, range += 3) {
        if (range_length(cx, range) != columns)
            epi_raise(cx, "the ranges of a matrix must be of equal length, not %d and %d", columns,
                      range_length(cx, range));
        row[0] = epi_convert(
            cx, range[0], epi_type_lub(cx, epi_type_of(cx, range[0]), epi_type_of(cx, range[1])));
        for (int k = 1; k < columns; k++) row[k] = epi_binary(cx, EPI_ADD, row[k - 1], range[1]);
    }
    return epi_matrix_in(cx, box, columns);
}

static epi_value pick(epi_ctx *cx, epi_value place, const void *arguments) {
    return ((const epi_value *)arguments)[place.integer];
}

static epi_value closure(epi_ctx *cx, epi_value function, const epi_value *captures, int count) {
    if (!count) return function;
    epi_box *box = epi_container_new(cx, (size_t)count + EPI_FUNCTION_CAPTURES);
    memcpy(box->items, function.box->items, EPI_FUNCTION_CAPTURES * sizeof function);
    memcpy(box->items + EPI_FUNCTION_CAPTURES, captures, (size_t)count * sizeof function);
    return epi_container(cx, EPI_FUNCTION, function.detail, box);
}

/* Pieces are joined with +, so numbers at the very start are added up, as in Ptolemy II. */
static epi_value text(epi_ctx *cx, const epi_value *pieces, int count) {
    epi_value start = pieces[0];
    int k = 1;
    while (k < count && start.kind != EPI_STRING)
        start = epi_binary(cx, EPI_ADD, start, pieces[k++]);
    epi_text whole = {.cx = cx};
    epi_text_printf(&whole, "%s", epi_chars(cx, start));
    while (k < count) epi_text_printf(&whole, "%s", epi_chars(cx, pieces[k++]));
    return epi_string_of(cx, whole.chars, whole.length);
}

/* Ptolemy II's functions drop derivatives. */
static epi_value on_reals(epi_ctx *cx, const epi_vm_instruction *in, const epi_value *a,
                          int count) {
    epi_value x[2];
    for (int k = 0; k < count; k++)
        x[k] = a[k].kind == EPI_SMOOTH && !in->is_ordinary ? epi_double(epi_real(cx, a[k])) : a[k];
    return epi_builtin_call(cx, in->id, x, count);
}

epi_value epi_perform(epi_ctx *cx, const epi_vm_instruction *in, epi_value extra,
                      const epi_value *arguments, int count) {
    const epi_value *a = arguments;
    const int op = in->op, id = in->id;
    switch (op) {
    case EPI_DO_WIDEN:
        return epi_convert(cx, a[0],
                           epi_type_lub(cx, epi_type_of(cx, a[0]), epi_type_of(cx, a[1])));
    case EPI_DO_REAL: return on_reals(cx, in, a, 1);
    case EPI_DO_REALS: return on_reals(cx, in, a, 2);
    case EPI_DO_EVAL:
    case EPI_DO_BUILTIN: return epi_builtin_call(cx, id, a, count);
    case EPI_DO_MEMBER: return epi_member(cx, id, epi_string_chars(extra), a, count);
    case EPI_DO_SUBSCRIPT: return epi_subscript(cx, a, count);
    case EPI_DO_ARRAY: return epi_array(cx, a, count);
    case EPI_DO_MATRIX: return epi_matrix(cx, a, count / (int)extra.integer, (int)extra.integer);
    case EPI_DO_RANGES: return ranges(cx, a, count / 3);
    case EPI_DO_RECORD: return epi_map_items(cx, extra, count, pick, a);
    case EPI_DO_CLOSURE: return closure(cx, extra, a, count);
    case EPI_DO_TEXT: return text(cx, a, count);
    default:
        return op >= EPI_NEGATE ? epi_unary_in(cx, epi_dialect_of(in), op, a[0])
                                : epi_binary_in(cx, epi_dialect_of(in), op, a[0], a[1]);
    }
}
