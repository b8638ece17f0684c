/* Built-in functions of matrices. */
#include "kernel/expr/builtin.h"

#include <gsl/gsl_linalg.h>

static epi_value element(epi_value m, int64_t row, int64_t column) {
    return m.box->items[row * epi_columns(m) + column];
}

static int side(epi_ctx *cx, epi_value m) {
    if (epi_rows(m) != epi_columns(m))
        epi_raise(cx, "expected a square matrix, but got one of shape %dx%d", epi_rows(m),
                  epi_columns(m));
    return epi_rows(m);
}

static epi_value filled(epi_ctx *cx, epi_value with, int64_t rows, int64_t columns) {
    epi_box *box = epi_matrix_new(cx, rows, columns);
    for (uint32_t k = 0; k < box->count; k++) box->items[k] = with;
    return epi_matrix_in(cx, box, (int)columns);
}

enum { PLAIN, CONJUGATE };

static epi_value transpose(epi_ctx *cx, const epi_value *a, int option) {
    const int rows = epi_rows(a[0]);
    epi_box *box = epi_matrix_new(cx, epi_columns(a[0]), rows);
    for (int k = 0; k < (int)box->count; k++) {
        const epi_value x = element(a[0], k % rows, k / rows);
        box->items[k] =
            option == CONJUGATE ? epi_complex_token(cx, conj(epi_complex_number(cx, x))) : x;
    }
    return epi_matrix_in(cx, box, rows);
}

static epi_value trace(epi_ctx *cx, const epi_value *a, int option) {
    epi_value sum = element(a[0], 0, 0);
    for (int k = 1, n = side(cx, a[0]); k < n; k++)
        sum = epi_binary(cx, EPI_ADD, sum, element(a[0], k, k));
    return sum;
}

static bool is_complex(epi_value m) { return epi_element_kind(m) == EPI_COMPLEX; }

/* A square matrix as GSL has it, in one view or the other. */
typedef struct {
    size_t n, parts;
    double *data;
    gsl_matrix_view real;
    gsl_matrix_complex_view pairs;
    gsl_permutation rows;
    int sign;
} square;

static square square_of(epi_ctx *cx, epi_value m) {
    square s = {(size_t)side(cx, m), 1 + is_complex(m)};
    s.data = EPI_NEW(cx, double, s.parts *s.n *s.n + 1);
    for (size_t k = 0; k < s.n * s.n; k++)
        epi_complex_parts(cx, m.box->items[k], &s.data[s.parts * k], &s.data[s.parts * k + 1]);
    s.real = gsl_matrix_view_array(s.data, s.n, s.n);
    s.pairs = gsl_matrix_complex_view_array(s.data, s.n, s.n);
    s.rows = (gsl_permutation){s.n, EPI_NEW(cx, size_t, s.n)};
    return s;
}

static epi_value matrix_of(epi_ctx *cx, const square *s) {
    epi_box *box = epi_matrix_new(cx, (int64_t)s->n, (int64_t)s->n);
    for (size_t k = 0; k < box->count; k++)
        box->items[k] = s->parts == 1 ? epi_double(s->data[k] + 0)
                                      : epi_complex(cx, s->data[2 * k] + 0, s->data[2 * k + 1] + 0);
    return epi_matrix_in(cx, box, (int)s->n);
}

/* Returns false if it is singular. GSL divides by a zero pivot, so those after one may be NaN. */
static bool factor(square *s) {
    if (s->parts == 1)
        gsl_linalg_LU_decomp(&s->real.matrix, &s->rows, &s->sign);
    else
        gsl_linalg_complex_LU_decomp(&s->pairs.matrix, &s->rows, &s->sign);
    for (size_t k = 0; k < s->n; k++) {
        const double *pivot = s->data + s->parts * k * (s->n + 1);
        if (pivot[0] == 0 && pivot[s->parts - 1] == 0) return false;
    }
    return true;
}

static epi_value determinant(epi_ctx *cx, const epi_value *a, int option) {
    square s = square_of(cx, a[0]);
    if (!factor(&s)) return epi_zero(cx, element(a[0], 0, 0));
    if (s.parts == 1) return epi_double(gsl_linalg_LU_det(&s.real.matrix, s.sign));
    const gsl_complex z = gsl_linalg_complex_LU_det(&s.pairs.matrix, s.sign);
    return epi_complex(cx, GSL_REAL(z), GSL_IMAG(z));
}

static epi_value inverse(epi_ctx *cx, const epi_value *a, int option) {
    square s = square_of(cx, a[0]);
    if (!factor(&s)) epi_raise(cx, "cannot invert %s: it is singular", epi_describe(cx, a[0]));
    if (s.parts == 1)
        gsl_linalg_LU_invx(&s.real.matrix, &s.rows);
    else
        gsl_linalg_complex_LU_invx(&s.pairs.matrix, &s.rows);
    return matrix_of(cx, &s);
}

static epi_value cholesky(epi_ctx *cx, const epi_value *a, int option) {
    square s = square_of(cx, a[0]);
    if (gsl_linalg_cholesky_decomp1(&s.real.matrix))
        epi_raise(cx, "%s is not positive definite", epi_describe(cx, a[0]));
    for (size_t k = 0; k < s.n * s.n; k++)
        if (k % s.n > k / s.n) s.data[k] = 0;
    return matrix_of(cx, &s);
}

/* For these two, `option` is the kind of the elements. */
static epi_value identity(epi_ctx *cx, const epi_value *a, int option) {
    return epi_identity(cx, epi_type_example(cx, epi_type_basic(option)), (int)a[0].integer);
}

static epi_value zeros(epi_ctx *cx, const epi_value *a, int option) {
    return filled(cx, epi_type_example(cx, epi_type_basic(option)), a[0].integer, a[1].integer);
}

static epi_value diagonal(epi_ctx *cx, const epi_value *a, int option) {
    const int n = epi_length(cx, a[0]);
    const epi_value m = filled(cx, epi_zero(cx, a[0].box->items[0]), n, n);
    for (int k = 0; k < n; k++) m.box->items[k * n + k] = a[0].box->items[k];
    return epi_matrix_in(cx, m.box, n);
}

static epi_value hilbert(epi_ctx *cx, const epi_value *a, int option) {
    const int n = (int)a[0].integer;
    const epi_value m = filled(cx, epi_double(0), n, n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) m.box->items[i * n + j].real = 1.0 / (i + j + 1);
    return m;
}

epi_value epi_builtin_crop(epi_ctx *cx, const epi_value *a, int option) {
    const int64_t top = a[1].integer, left = a[2].integer, rows = a[3].integer,
                  columns = a[4].integer;
    if (top < 0 || left < 0 || top + rows > epi_rows(a[0]) || left + columns > epi_columns(a[0]))
        epi_raise(cx, "cannot crop %dx%d elements at (%d, %d) from a matrix of shape %dx%d",
                  (int)rows, (int)columns, (int)top, (int)left, epi_rows(a[0]), epi_columns(a[0]));
    epi_box *box = epi_matrix_new(cx, rows, columns);
    for (uint32_t k = 0; k < box->count; k++)
        box->items[k] = element(a[0], top + k / columns, left + k % columns);
    return epi_matrix_in(cx, box, (int)columns);
}

epi_value epi_builtin_to_array(epi_ctx *cx, const epi_value *a, int option) {
    return epi_array(cx, a[0].box->items, epi_length(cx, a[0]));
}

static epi_value from_array(epi_ctx *cx, const epi_value *a, int option) {
    if (epi_length(cx, a[0]) < a[1].integer * a[2].integer)
        epi_raise(cx, "%d elements are too few for a matrix of shape %dx%d", epi_length(cx, a[0]),
                  (int)a[1].integer, (int)a[2].integer);
    return epi_matrix(cx, a[0].box->items, (int)a[1].integer, (int)a[2].integer);
}

epi_value epi_builtin_by_element(epi_ctx *cx, const epi_value *a, int option) {
    const int rows = epi_rows(a[0]), columns = epi_columns(a[0]);
    if (rows != epi_rows(a[1]) || columns != epi_columns(a[1]))
        epi_raise(cx, "cannot pair the elements of matrices of shapes %dx%d and %dx%d", rows,
                  columns, epi_rows(a[1]), epi_columns(a[1]));
    const epi_value all = epi_builtin_operate(
        cx, (const epi_value[]){epi_builtin_to_array(cx, a, 0), epi_builtin_to_array(cx, a + 1, 0)},
        option);
    return epi_matrix(cx, all.box->items, rows, columns);
}

static const epi_type *matrix_of_elements(epi_ctx *cx, const epi_type *const *t, int count) {
    return epi_type_matrix(cx, epi_element_type(t[0]));
}

static const epi_type *quotient_type(epi_ctx *cx, const epi_type *const *t, int count) {
    return epi_type_real(cx, epi_type_lub(cx, t[0], t[1]));
}

const epi_builtin epi_matrix_functions[] = {
    {"transpose", "m>?", transpose, PLAIN, matrix_of_elements},
    {"conjugateTranspose", "Z>Z", transpose, CONJUGATE},
    {"trace", "m>e", trace},
    {"inverse", "M>M", inverse},
    {NULL, "Z>Z", inverse},
    {"determinant", "M>d", determinant},
    {NULL, "Z>c", determinant},
    {"choleskyDecomposition", "M>M", cholesky},
    {"identityMatrixInt", "i>K", identity, EPI_INT},
    {"identityMatrixLong", "i>L", identity, EPI_LONG},
    {"identityMatrixDouble", "i>M", identity, EPI_DOUBLE},
    {"identityMatrixComplex", "i>Z", identity, EPI_COMPLEX},
    {"zeroMatrixInt", "ii>K", zeros, EPI_INT},
    {"zeroMatrixLong", "ii>L", zeros, EPI_LONG},
    {"zeroMatrixDouble", "ii>M", zeros, EPI_DOUBLE},
    {"zeroMatrixComplex", "ii>Z", zeros, EPI_COMPLEX},
    {"diag", "a>?", diagonal, .type = matrix_of_elements},
    {"hilbert", "i>M", hilbert},
    {"crop", "miiii>?", epi_builtin_crop, .type = matrix_of_elements},
    {"multiplyElements", "mm>u", epi_builtin_by_element, EPI_MULTIPLY},
    {"divideElements", "mm>?", epi_builtin_by_element, EPI_DIVIDE, quotient_type},
    {"arrayToMatrix", "aii>?", from_array, .type = matrix_of_elements},
    {"matrixToArray", "m>A", epi_builtin_to_array},
    {0},
};
