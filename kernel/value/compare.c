/* Comparing tokens: identity, equality, closeness and order. */
#include "kernel/value/fix.h"
#include "kernel/value/layout.h"
#include "kernel/value/smooth.h"

static bool same_reals(const double *a, const double *b, int count) {
    for (int k = 0; k < count; k++)
        if (a[k] != b[k] && !(isnan(a[k]) && isnan(b[k]))) return false;
    return true;
}

bool epi_identical(epi_value a, epi_value b) {
    if (a.kind != b.kind) return false;
    switch (a.kind) {
    case EPI_ABSENT:
    case EPI_UNKNOWN: return true;
    case EPI_NIL: return a.detail == b.detail;
    case EPI_FLOAT:
    case EPI_DOUBLE: return same_reals(&a.real, &b.real, 1);
    case EPI_COMPLEX: return same_reals(epi_box_bytes(a.box), epi_box_bytes(b.box), 2);
    case EPI_SMOOTH:
        return epi_smooth_of(a)->stamp == epi_smooth_of(b)->stamp &&
               same_reals(epi_smooth_of(a)->d, epi_smooth_of(b)->d, EPI_MAX_ORDER + 1);
    default:
        if (!epi_is_boxed(a)) return a.integer == b.integer;
    }
    if (a.detail != b.detail || a.box->count != b.box->count || a.box->size != b.box->size)
        return false;
    if (a.box == b.box) return true;
    if (a.kind == EPI_ARRAY && a.detail != EPI_FILLED)
        return epi_element_kind(a) == epi_element_kind(b);
    for (uint32_t k = 0; k < a.box->count; k++)
        if (!epi_identical(a.box->items[k], b.box->items[k])) return false;
    return a.kind >= EPI_ARRAY ||
           memcmp(epi_box_bytes(a.box), epi_box_bytes(b.box), a.box->size) == 0;
}

/* Equality and closeness walk tokens alike. */
typedef struct {
    epi_ctx *cx;
    epi_dialect dialect;
    const char *operation;
    bool is_exact;
    double tolerance;
} likeness;

static bool alike(const likeness *test, epi_value a, epi_value b);

static bool reals_alike(const likeness *test, double a, double b) {
    if (test->is_exact) return a == b;
    const double low = a - test->tolerance, high = a + test->tolerance;
    return test->dialect == EPI_DIALECT_PTOLEMY ? !(b > high || b < low) : low <= b && b <= high;
}

static bool doubles_alike(const likeness *test, epi_value a, epi_value b) {
    if (test->is_exact && test->dialect == EPI_DIALECT_PLAIN)
        return epi_real(test->cx, a) == epi_real(test->cx, b);
    if (test->is_exact && (a.kind == EPI_SMOOTH) != (b.kind == EPI_SMOOTH)) return false;
    const epi_smooth x = epi_smooth_from(test->cx, a), y = epi_smooth_from(test->cx, b);
    for (int k = 0; k <= (a.kind == EPI_SMOOTH ? EPI_MAX_ORDER : 0); k++)
        if (!reals_alike(test, x.d[k], y.d[k])) return false;
    return true;
}

static bool complexes_alike(const likeness *test, epi_value a, epi_value b) {
    const double complex x = epi_complex_number(test->cx, a), y = epi_complex_number(test->cx, b);
    const double real = creal(x - y), imaginary = cimag(x - y);
    if (test->is_exact) return x == y;
    return reals_alike(test, 0, hypot(real, imaginary));
}

static bool wholes_alike(const likeness *test, int64_t a, int64_t b) {
    const uint64_t distance = a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a;
    return reals_alike(test, 0, (double)distance);
}

static bool items_alike(const likeness *test, const epi_value *a, const epi_value *b, int count) {
    for (int k = 0; k < count; k++)
        if (!alike(test, a[k], b[k])) return false;
    return true;
}

static bool arrays_alike(const likeness *test, epi_value a, epi_value b) {
    const int count = epi_length(test->cx, a), other = epi_length(test->cx, b);
    if (test->is_exact && count != other)
        epi_raise(test->cx, "cannot compare arrays of lengths %d and %d", count, other);
    return count == other && items_alike(test, a.box->items, b.box->items, count);
}

/* A scalar counts as a matrix of one element. */
static bool matrices_alike(const likeness *test, epi_value a, epi_value b) {
    if (a.kind != EPI_MATRIX) return b.box->count == 1 && alike(test, a, b.box->items[0]);
    if (b.kind != EPI_MATRIX) return a.box->count == 1 && alike(test, a.box->items[0], b);
    return epi_columns(a) == epi_columns(b) && a.box->count == b.box->count &&
           items_alike(test, a.box->items, b.box->items, (int)a.box->count);
}

static bool records_alike(const likeness *test, epi_value a, epi_value b) {
    if (a.detail != b.detail)
        epi_raise(test->cx, "cannot compare an ordered record [...] with a plain one {...}");
    const int count = epi_length(test->cx, a);
    return count == epi_length(test->cx, b) &&
           epi_identical(a.box->items[count], b.box->items[count]) &&
           items_alike(test, a.box->items, b.box->items, count);
}

static bool alike(const likeness *test, epi_value a, epi_value b) {
    if (epi_is_nil(a) || epi_is_nil(b)) return false;
    if (test->dialect == EPI_DIALECT_PLAIN) epi_mix_long(&a, &b);
    switch (epi_common_kind(epi_kind_of(a), epi_kind_of(b))) {
    case EPI_BOOL:
    case EPI_OBJECT: return a.integer == b.integer;
    case EPI_BYTE:
    case EPI_SHORT:
    case EPI_INT:
    case EPI_LONG: return wholes_alike(test, a.integer, b.integer);
    case EPI_FLOAT:
    case EPI_DOUBLE: return doubles_alike(test, a, b);
    case EPI_COMPLEX: return complexes_alike(test, a, b);
    case EPI_FIX:
        return test->is_exact ? !epi_fix_compare(a, b)
                              : reals_alike(test, epi_fix_real(a), epi_fix_real(b));
    case EPI_STRING: return epi_same(epi_chars(test->cx, a), epi_chars(test->cx, b));
    case EPI_ARRAY: return arrays_alike(test, a, b);
    case EPI_MATRIX: return matrices_alike(test, a, b);
    case EPI_RECORD:
    case EPI_UNION: return records_alike(test, a, b);
    case EPI_FUNCTION: return epi_same(epi_print(test->cx, a), epi_print(test->cx, b));
    default: epi_raise_operands(test->cx, test->operation, a, b);
    }
}

bool epi_is_close(epi_ctx *cx, epi_dialect dialect, epi_value a, epi_value b, double tolerance) {
    return alike(&(likeness){cx, dialect, "isCloseTo", false, tolerance}, a, b);
}

/* Whether a and b are in the order that `op` asks for, and not equal. */
static bool strictly_ordered(epi_ctx *cx, epi_operator op, epi_value a, epi_value b) {
    const epi_value low = op <= EPI_LESS_EQUAL ? a : b, high = op <= EPI_LESS_EQUAL ? b : a;
    const epi_kind common = epi_common_kind(epi_kind_of(a), epi_kind_of(b));
    if (a.kind != EPI_NIL && b.kind != EPI_NIL) {
        if (epi_is_whole(common)) return low.integer < high.integer;
        if (common == EPI_DOUBLE || common == EPI_FLOAT)
            return epi_real(cx, low) < epi_real(cx, high);
        if (common == EPI_FIX) return epi_fix_compare(low, high) < 0;
    }
    epi_raise_operands(cx, epi_operator_symbol(op), a, b);
}

bool epi_compare(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a, epi_value b) {
    if (op >= EPI_LESS && strictly_ordered(cx, op, a, b)) return true;
    if (op == EPI_LESS || op == EPI_GREATER) return false;
    return alike(&(likeness){cx, dialect, epi_operator_symbol(op), true}, a, b) !=
           (op == EPI_NOT_EQUAL);
}
