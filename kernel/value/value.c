/* Making and reading tokens that hold no others. */
#include "kernel/value/layout.h"

bool epi_is_nil(epi_value v) {
    return v.kind == EPI_NIL || (v.kind == EPI_ARRAY && v.detail == EPI_NIL_ARRAY);
}

epi_value epi_whole(epi_kind kind, int64_t i) {
    switch (kind) {
    case EPI_BYTE: return (epi_value){.kind = kind, .integer = (uint8_t)i};
    case EPI_SHORT: return (epi_value){.kind = kind, .integer = (int16_t)i};
    case EPI_INT: return epi_int((int32_t)i);
    default: return epi_long(i);
    }
}

bool epi_kind_holds(epi_kind kind, double x) {
    return x >= -0x1p63 && x < 0x1p63 && (double)epi_whole(kind, (int64_t)x).integer == x;
}

const char *epi_whole_advice(epi_value v) {
    if (v.kind != EPI_DOUBLE) return "";
    return v.real == floor(v.real) ? "; it is out of range"
                                   : "; for a whole quotient write div(a, b), or else use round(x)";
}

epi_value epi_complex(epi_ctx *cx, double real, double imaginary) {
    const double parts[] = {real, imaginary};
    epi_box *box = epi_box_new(cx, 0, sizeof parts);
    memcpy(epi_box_bytes(box), parts, sizeof parts);
    return (epi_value){.kind = EPI_COMPLEX, .box = box};
}

epi_value epi_string_of(epi_ctx *cx, const char *utf8, size_t length) {
    epi_box *box = epi_box_new(cx, 0, length + 1);
    char *chars = memcpy(epi_box_bytes(box), utf8, length);
    chars[length] = '\0';
    return (epi_value){.kind = EPI_STRING, .box = box};
}

epi_value epi_string(epi_ctx *cx, const char *utf8) {
    return epi_string_of(cx, utf8, strlen(utf8));
}

_Noreturn static void expected(epi_ctx *cx, const char *what, epi_value v) {
    epi_raise(cx, "expected %s, but got %s", what, epi_describe(cx, v));
}

static int64_t whole_of(epi_ctx *cx, epi_kind kind, epi_value v) {
    if (epi_is_whole(v.kind) && v.kind <= kind) return v.integer;
    if (v.kind == EPI_DOUBLE && epi_kind_holds(kind, v.real)) return (int64_t)v.real;
    epi_raise(cx, "expected %s, but got %s%s", kind == EPI_INT ? "an int" : "a long",
              epi_describe(cx, v), epi_whole_advice(v));
}

double epi_real_slowly(epi_ctx *cx, epi_value v) {
    switch (v.kind) {
    case EPI_NIL: return NAN;
    case EPI_BYTE:
    case EPI_SHORT:
    case EPI_INT: return (double)v.integer;
    case EPI_FLOAT:
    case EPI_DOUBLE: return v.real;
    case EPI_SMOOTH: return epi_smooth_of(v)->d[0];
    default: expected(cx, "a double", v);
    }
}

bool epi_truth(epi_ctx *cx, epi_value v) {
    if (v.kind == EPI_BOOL) return v.integer;
    if (v.kind != EPI_NIL) expected(cx, "a boolean", v);
    return false;
}

int32_t epi_integer(epi_ctx *cx, epi_value v) { return (int32_t)whole_of(cx, EPI_INT, v); }

int64_t epi_long_integer(epi_ctx *cx, epi_value v) { return whole_of(cx, EPI_LONG, v); }

void epi_complex_parts(epi_ctx *cx, epi_value v, double *real, double *imaginary) {
    const double *parts = v.kind == EPI_COMPLEX ? epi_box_bytes(v.box) : NULL;
    *real = parts ? parts[0] : epi_real(cx, v);
    *imaginary = parts ? parts[1] : 0;
}

double complex epi_complex_number(epi_ctx *cx, epi_value v) {
    union {
        double parts[2];
        double complex whole;
    } z;
    epi_complex_parts(cx, v, &z.parts[0], &z.parts[1]);
    return z.whole;
}

const char *epi_chars(epi_ctx *cx, epi_value v) {
    if (v.kind == EPI_STRING) return epi_string_chars(v);
    if (!epi_is_scalar(v.kind) && v.kind != EPI_MATRIX) expected(cx, "a string", v);
    return epi_print(cx, v);
}

int epi_length(epi_ctx *cx, epi_value v) {
    switch (v.kind) {
    case EPI_ARRAY: return v.detail == EPI_FILLED ? (int)v.box->count : 0;
    case EPI_MATRIX: return (int)v.box->count;
    case EPI_RECORD:
    case EPI_UNION: return (int)v.box->count - 1;
    default: expected(cx, "an array", v);
    }
}

const epi_value *epi_items(epi_ctx *cx, epi_value v) {
    epi_length(cx, v);
    return v.box->items;
}

int epi_matrix_columns(epi_ctx *cx, epi_value matrix) {
    if (matrix.kind != EPI_MATRIX) expected(cx, "a matrix", matrix);
    return epi_columns(matrix);
}

epi_value epi_record_get(epi_ctx *cx, epi_value record, const char *label) {
    if (record.kind != EPI_RECORD && record.kind != EPI_UNION) expected(cx, "a record", record);
    const int k = epi_record_find(record, label);
    return k < 0 ? epi_absent() : record.box->items[k];
}
