/* Tokens: the immutable values that expressions compute and actors exchange.
 *
 * A token is two words, passed and stored by plain assignment. Large ones point to a box in the
 * current arena. Nobody frees a box: between iterations a run moves those that its state still
 * reaches to a new heap, and drops the old one. */
#ifndef EPI_KERNEL_VALUE_H
#define EPI_KERNEL_VALUE_H

#include "kernel/base/text.h"
#include "kernel/base/time.h"
#include "kernel/dialect.h"

typedef enum {
    EPI_ABSENT,  /* no token; zeroed memory is absent */
    EPI_UNKNOWN, /* a signal not yet resolved; as a type, the bottom of the lattice */
    EPI_NIL,
    EPI_BOOL,
    EPI_BYTE,
    EPI_SHORT,
    EPI_INT,
    EPI_LONG,
    EPI_FLOAT,
    EPI_DOUBLE,
    EPI_OBJECT, /* `integer` is a handle that cx->objects understands; 0 is null */
    EPI_SMOOTH, /* this and all later kinds of token are boxed; its type is double */
    EPI_COMPLEX,
    EPI_FIX,
    EPI_STRING,
    EPI_ARRAY,
    EPI_MATRIX,
    EPI_RECORD,
    EPI_UNION,
    EPI_FUNCTION,
    EPI_SCALAR, /* these two occur only as types */
    EPI_GENERAL,
} epi_kind;

typedef struct {
    epi_kind kind;
    uint32_t detail; /* by kind: the type of a nil, whether a record is ordered, ... */
    union {
        struct epi_box *box; /* first, for the check in EPI_SHAPE */
        double real;         /* float, double */
        int64_t integer;     /* boolean (0 or 1), byte, short, int, long, object */
    };
} epi_value;

/* `count` tokens, then `size` bytes that hold no pointers. This one layout is all that the
 * collector, clones and checkpoints know of tokens. */
typedef struct epi_box {
    struct epi_box *moved; /* the collector's forwarding address */
    uint32_t count;
    uint32_t size : 31, movable : 1;
    epi_value items[];
} epi_box;

enum { EPI_MAX_ELEMENTS = 1 << 24 }; /* of an array or a matrix */

/* The contents are uninitialised. */
static inline epi_box *epi_box_new(epi_ctx *cx, size_t count, size_t size) {
    if (count > EPI_MAX_ELEMENTS + 1 || size >= (size_t)1 << 30)
        epi_raise(cx, "a value is too large: the limits are %d elements and 1 GiB",
                  EPI_MAX_ELEMENTS);
    epi_box *box = epi_alloc(cx, sizeof *box + count * sizeof(epi_value) + size);
    *box = (epi_box){NULL, (uint32_t)count, (uint32_t)size & 0x7fffffffU, cx->arena->movable};
    return box;
}
static inline void *epi_box_bytes(epi_box *box) { return box->items + box->count; }

static inline bool epi_is_present(epi_value v) { return v.kind > EPI_UNKNOWN; }
static inline bool epi_is_boxed(epi_value v) { return v.kind >= EPI_SMOOTH; }
/* nil, or the literal {}, which is nil as well as an array with no elements. */
bool epi_is_nil(epi_value v);

/* Making tokens */

static inline epi_value epi_absent(void) { return (epi_value){.kind = EPI_ABSENT}; }
static inline epi_value epi_unknown(void) { return (epi_value){.kind = EPI_UNKNOWN}; }
static inline epi_value epi_nil(void) { return (epi_value){.kind = EPI_NIL}; }
static inline epi_value epi_bool(bool b) { return (epi_value){.kind = EPI_BOOL, .integer = b}; }
static inline epi_value epi_int(int32_t i) { return (epi_value){.kind = EPI_INT, .integer = i}; }
static inline epi_value epi_long(int64_t i) { return (epi_value){.kind = EPI_LONG, .integer = i}; }
static inline epi_value epi_double(double x) { return (epi_value){.kind = EPI_DOUBLE, .real = x}; }
epi_value epi_complex(epi_ctx *cx, double real, double imaginary);
epi_value epi_string(epi_ctx *cx, const char *utf8);
epi_value epi_string_of(epi_ctx *cx, const char *utf8, size_t length);
/* These copy `items`, converted to their least upper bound. A matrix is given by rows. */
epi_value epi_array(epi_ctx *cx, const epi_value *items, int count);
epi_value epi_matrix(epi_ctx *cx, const epi_value *items, int rows, int columns);
/* An array with no elements, of the type of `like`. */
epi_value epi_empty_array(epi_ctx *cx, epi_value like);
typedef enum { EPI_SORTED, EPI_ORDERED } epi_record_order;
epi_value epi_record(epi_ctx *cx, const char *const *labels, const epi_value *fields, int count,
                     epi_record_order order);

enum { EPI_MAX_ORDER = 3 };
/* A double with derivatives: d[0] is the value, and entries past `order` are zero. */
typedef struct {
    epi_time stamp;
    int64_t order;
    double d[EPI_MAX_ORDER + 1];
    double resolution; /* of the stamp; 0 where the token was made outside a run, at stamp 0 */
} epi_smooth;
epi_value epi_smooth_token(epi_ctx *cx, const epi_smooth *smooth);
static inline const epi_smooth *epi_smooth_of(epi_value v) { return (void *)v.box->items; }
epi_smooth epi_smooth_at(const epi_smooth *smooth, epi_time t, double resolution);

/* Reading tokens. Each converts upward, or a whole double to an integer, and fails on a token that
 * does not convert. */

double epi_real_slowly(epi_ctx *cx, epi_value v);
static inline double epi_real(epi_ctx *cx, epi_value v) {
    return v.kind == EPI_DOUBLE ? v.real : epi_real_slowly(cx, v);
}
bool epi_truth(epi_ctx *cx, epi_value v);
int32_t epi_integer(epi_ctx *cx, epi_value v);
int64_t epi_long_integer(epi_ctx *cx, epi_value v);
void epi_complex_parts(epi_ctx *cx, epi_value v, double *real, double *imaginary);
/* A string's own text; any other scalar or matrix as printed. */
const char *epi_chars(epi_ctx *cx, epi_value v);
/* The elements of an array or matrix (by rows), or the fields of a record. */
int epi_length(epi_ctx *cx, epi_value v);
const epi_value *epi_items(epi_ctx *cx, epi_value v);
int epi_matrix_columns(epi_ctx *cx, epi_value matrix);
const char *epi_record_label(epi_value record, int index);
/* Absent if there is no such field. */
epi_value epi_record_get(epi_ctx *cx, epi_value record, const char *label);

/* Operators */

typedef enum {
    EPI_ADD,
    EPI_SUBTRACT,
    EPI_MULTIPLY,
    EPI_DIVIDE,
    EPI_MODULO,
    EPI_POWER,
    EPI_BIT_AND,
    EPI_BIT_OR,
    EPI_BIT_XOR,
    EPI_SHIFT_LEFT,
    EPI_SHIFT_RIGHT,
    EPI_SHIFT_RIGHT_LOGICAL,
    EPI_EQUAL,
    EPI_NOT_EQUAL,
    EPI_LESS,
    EPI_LESS_EQUAL,
    EPI_GREATER,
    EPI_GREATER_EQUAL,
    EPI_LOGICAL_AND,
    EPI_LOGICAL_OR,
    EPI_NEGATE, /* this and the later ones are unary */
    EPI_LOGICAL_NOT,
    EPI_BIT_NOT,
} epi_operator;

/* In ordinary arithmetic a quotient of integers is a double, and so is any other result that its
 * type cannot hold. Ptolemy II's truncates and wraps, and has its own rules for smooth tokens. */
epi_value epi_binary_in(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a,
                        epi_value b);
epi_value epi_unary_in(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a);
static inline epi_value epi_binary(epi_ctx *cx, epi_operator op, epi_value a, epi_value b) {
    return epi_binary_in(cx, EPI_DIALECT_PLAIN, op, a, b);
}
static inline epi_value epi_unary(epi_ctx *cx, epi_operator op, epi_value a) {
    return epi_unary_in(cx, EPI_DIALECT_PLAIN, op, a);
}
static inline bool epi_holds(epi_ctx *cx, epi_operator comparison, epi_value a, epi_value b) {
    return epi_truth(cx, epi_binary(cx, comparison, a, b));
}
/* The zero and the one of v's type and shape, and the magnitude of a scalar. */
epi_value epi_zero(epi_ctx *cx, epi_value v);
epi_value epi_one(epi_ctx *cx, epi_value v);
epi_value epi_absolute(epi_ctx *cx, epi_value v);
/* The same type and value, with no conversion. Never fails. */
bool epi_identical(epi_value a, epi_value b);
/* NaN is close to nothing, or for Ptolemy II to everything. */
bool epi_is_close(epi_ctx *cx, epi_dialect dialect, epi_value a, epi_value b, double tolerance);

/* As the expression language prints it: strings are quoted and doubles rounded. */
const char *epi_print(epi_ctx *cx, epi_value v);

/* What the expression language may do with an element of the model. */
typedef struct epi_object_ops {
    /* obj.name or obj.name(arguments). */
    epi_value (*member)(const struct epi_object_ops *ops, epi_ctx *cx, epi_value object,
                        const char *name, const epi_value *arguments, int count);
    const char *(*print)(const struct epi_object_ops *ops, epi_ctx *cx, epi_value object);
    /* The path of a file that the model names. */
    const char *(*locate)(const struct epi_object_ops *ops, epi_ctx *cx, const char *name);
} epi_object_ops;

#endif
