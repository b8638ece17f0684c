/* How each kind of token is laid out. Only tokens, types and expressions need to know. */
#ifndef EPI_KERNEL_LAYOUT_H
#define EPI_KERNEL_LAYOUT_H

#include "kernel/base/utf8.h"
#include "kernel/value/type.h"

#include <complex.h>

static inline bool epi_is_whole(epi_kind kind) { return kind >= EPI_BYTE && kind <= EPI_LONG; }
static inline bool epi_is_scalar(epi_kind kind) {
    return kind >= EPI_NIL && kind <= EPI_FIX && kind != EPI_OBJECT;
}
/* The kind of v's type. The `detail` of a nil is that kind, or 0 for niltype. */
static inline epi_kind epi_kind_of(epi_value v) {
    if (v.kind == EPI_NIL && v.detail) return (epi_kind)v.detail;
    return v.kind == EPI_SMOOTH ? EPI_DOUBLE : v.kind;
}
static inline epi_value epi_nil_of(epi_kind kind) {
    return (epi_value){.kind = EPI_NIL, .detail = kind == EPI_NIL ? 0 : kind};
}
/* The lattice, among the most general types of each kind. */
bool epi_kind_fits(epi_kind a, epi_kind b);
/* The higher of two kinds, or EPI_ABSENT if they are incomparable. */
static inline epi_kind epi_common_kind(epi_kind a, epi_kind b) {
    return epi_kind_fits(a, b) ? b : epi_kind_fits(b, a) ? a : EPI_ABSENT;
}

/* A record or union type. Of fields with the same label, the last is kept. */
const epi_type *epi_type_labelled(epi_ctx *cx, epi_kind kind, const char *const *labels,
                                  const epi_type *const *fields, int count);
/* This keeps `arguments`. */
const epi_type *epi_type_function(epi_ctx *cx, const epi_type *const *arguments, int count,
                                  const epi_type *result);

/* `i` wrapped into the range of a whole kind. */
epi_value epi_whole(epi_kind kind, int64_t i);
/* Whether x is a value of a whole kind. */
bool epi_kind_holds(epi_kind kind, double x);
/* x as that kind if it can be, and else as a double. */
static inline epi_value epi_narrowed(epi_kind kind, double x) {
    return epi_kind_holds(kind, x) ? epi_whole(kind, (int64_t)x) : epi_double(x);
}
/* The end of a message on why `v` is not of a whole kind; empty unless it is a double. */
const char *epi_whole_advice(epi_value v);
static inline epi_value epi_float(double x) {
    return (epi_value){.kind = EPI_FLOAT, .real = (float)x};
}
double complex epi_complex_number(epi_ctx *cx, epi_value v);
static inline epi_value epi_complex_token(epi_ctx *cx, double complex z) {
    return epi_complex(cx, creal(z), cimag(z));
}
static inline const char *epi_string_chars(epi_value v) { return epi_box_bytes(v.box); }
static inline size_t epi_string_size(epi_value v) { return v.box->size - 1U; }

/* Arrays, records, unions and functions are containers. Their bytes are a summary, whose limits
 * keep every walk over a token within bounds of stack and time. */
typedef struct {
    uint32_t weight;  /* tokens within, counting a shared one each time it appears */
    uint16_t depth;   /* of nesting */
    uint16_t element; /* the kind of an array's element type */
} epi_summary;
static inline epi_box *epi_container_new(epi_ctx *cx, size_t count) {
    return epi_box_new(cx, count, sizeof(epi_summary));
}
/* Makes a token of a container whose items are filled in. */
epi_value epi_container(epi_ctx *cx, epi_kind kind, uint32_t detail, epi_box *box);
/* The same box and detail, with item k replaced by change(cx, item k, arg), for k < count. It is v
 * itself if nothing changes. */
epi_value epi_map_items(epi_ctx *cx, epi_value v, int count,
                        epi_value (*change)(epi_ctx *cx, epi_value item, const void *arg),
                        const void *arg);

/* The `detail` of an array. One with no elements holds one item all the same, for its type. */
enum { EPI_FILLED, EPI_EMPTY, EPI_ANY_LENGTH, EPI_NIL_ARRAY };
/* Fails if an array cannot have this many elements. */
int epi_checked_length(epi_ctx *cx, int64_t length);
/* Makes an array of a filled container, converting its items in place. */
epi_value epi_array_in(epi_ctx *cx, epi_box *box);
epi_value epi_hollow_array(epi_ctx *cx, epi_value like, uint32_t detail);
epi_value epi_repeat(epi_ctx *cx, epi_value v, int count);
/* An array whose items are left unconverted. */
epi_value epi_tuple(epi_ctx *cx, const epi_value *items, int count);
/* Of an array or a matrix. */
epi_kind epi_element_kind(epi_value v);

/* The `detail` of a matrix is its number of columns, and it has no bytes. */
static inline int epi_columns(epi_value matrix) { return (int)matrix.detail; }
static inline int epi_rows(epi_value matrix) { return (int)(matrix.box->count / matrix.detail); }
epi_box *epi_matrix_new(epi_ctx *cx, int64_t rows, int64_t columns);
/* Makes a matrix of a filled box, converting its items in place. */
epi_value epi_matrix_in(epi_ctx *cx, epi_box *box, int columns);
epi_value epi_identity(epi_ctx *cx, epi_value like, int size);

/* The last item of a record or union holds its labels, which records can so share. The `detail` is
 * an epi_record_order. This makes one with the labels of `like`, and fields in that order. */
epi_value epi_record_like(epi_ctx *cx, epi_value like, const epi_value *fields);
/* The index of a field, or -1. */
int epi_record_find(epi_value record, const char *label);

/* The items of a function, whose `detail` is its number of arguments. */
enum {
    EPI_FUNCTION_SIGNATURE, /* a tuple: an example of each argument's type, and of the result's */
    EPI_FUNCTION_TEXT,      /* a tuple of the pieces of its printed form */
    EPI_FUNCTION_CODE,      /* a string of instructions; absent if it only names a type */
    EPI_FUNCTION_CONSTANTS, /* a tuple */
    EPI_FUNCTION_REGISTERS, /* an int */
    EPI_FUNCTION_CAPTURES,  /* from here on, the values of the other names in the body */
};
/* The expression language provides this, since it runs code. */
void epi_print_function(epi_text *text, epi_value function);

/* The start of a long text, for an error message. */
const char *epi_abridge(epi_ctx *cx, const char *text);
/* "the long 5L": a token, cut short, for an error message. */
const char *epi_describe(epi_ctx *cx, epi_value v);
void epi_print_label(epi_text *text, const char *label);
const char *epi_operator_symbol(epi_operator op);
_Noreturn void epi_raise_operands(epi_ctx *cx, const char *operation, epi_value a, epi_value b);

/* The parts of epi_binary. */
/* Ordinary arithmetic lets a long meet a double. */
static inline void epi_mix_long(epi_value *a, epi_value *b) {
    const epi_kind x = epi_kind_of(*a), y = epi_kind_of(*b);
    if (a->kind == EPI_LONG && (y == EPI_DOUBLE || y == EPI_COMPLEX))
        *a = epi_double((double)a->integer);
    if (b->kind == EPI_LONG && (x == EPI_DOUBLE || x == EPI_COMPLEX))
        *b = epi_double((double)b->integer);
}
bool epi_compare(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a, epi_value b);
epi_value epi_structured_arithmetic(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a,
                                    epi_value b);

#endif
