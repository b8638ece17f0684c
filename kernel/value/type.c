/* The type lattice. Scalars, matrices and strings are the points of a small table; arrays, records,
 * unions and functions are ordered by their parts. */
#include "kernel/value/layout.h"

#include <stdlib.h>

/* Each point comes before all that are above it. */
typedef enum {
    NIL,
    BOOLEAN,
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    COMPLEX,
    FIX,
    SCALAR,
    BOOLEANS,
    INTS,
    LONGS,
    DOUBLES,
    COMPLEXES,
    FIXES,
    MATRIX,
    STRING,
    POINTS,
} point;

/* The points at or above each one. */
enum {
    UP_STRING = 1 << STRING,
    UP_MATRIX = 1 << MATRIX | UP_STRING,
    UP_FIXES = 1 << FIXES | UP_MATRIX,
    UP_COMPLEXES = 1 << COMPLEXES | UP_MATRIX,
    UP_DOUBLES = 1 << DOUBLES | UP_COMPLEXES,
    UP_LONGS = 1 << LONGS | UP_MATRIX,
    UP_INTS = 1 << INTS | UP_LONGS | UP_DOUBLES,
    UP_BOOLEANS = 1 << BOOLEANS | UP_MATRIX,
    UP_SCALAR = 1 << SCALAR | UP_MATRIX,
    UP_FIX = 1 << FIX | UP_SCALAR | UP_FIXES,
    UP_COMPLEX = 1 << COMPLEX | UP_SCALAR | UP_COMPLEXES,
    UP_DOUBLE = 1 << DOUBLE | UP_COMPLEX | UP_DOUBLES,
    UP_FLOAT = 1 << FLOAT | UP_DOUBLE,
    UP_LONG = 1 << LONG | UP_SCALAR | UP_LONGS,
    UP_INT = 1 << INT | UP_LONG | UP_DOUBLE | UP_INTS,
    UP_SHORT = 1 << SHORT | UP_INT | UP_FLOAT,
    UP_BYTE = 1 << BYTE | UP_SHORT,
    UP_BOOLEAN = 1 << BOOLEAN | UP_SCALAR | UP_BOOLEANS,
    UP_NIL = 1 << NIL | UP_BYTE | UP_BOOLEAN,
};

static const struct {
    epi_type type;
    const char *name;
    unsigned up;
} points[POINTS] = {
    [NIL] = {{EPI_NIL}, "niltype", UP_NIL},
    [BOOLEAN] = {{EPI_BOOL}, "boolean", UP_BOOLEAN},
    [BYTE] = {{EPI_BYTE}, "unsignedByte", UP_BYTE},
    [SHORT] = {{EPI_SHORT}, "short", UP_SHORT},
    [INT] = {{EPI_INT}, "int", UP_INT},
    [LONG] = {{EPI_LONG}, "long", UP_LONG},
    [FLOAT] = {{EPI_FLOAT}, "float", UP_FLOAT},
    [DOUBLE] = {{EPI_DOUBLE}, "double", UP_DOUBLE},
    [COMPLEX] = {{EPI_COMPLEX}, "complex", UP_COMPLEX},
    [FIX] = {{EPI_FIX}, "fixedpoint", UP_FIX},
    [SCALAR] = {{EPI_SCALAR}, "scalar", UP_SCALAR},
    [BOOLEANS] = {{EPI_MATRIX, 0, &points[BOOLEAN].type}, "[boolean]", UP_BOOLEANS},
    [INTS] = {{EPI_MATRIX, 0, &points[INT].type}, "[int]", UP_INTS},
    [LONGS] = {{EPI_MATRIX, 0, &points[LONG].type}, "[long]", UP_LONGS},
    [DOUBLES] = {{EPI_MATRIX, 0, &points[DOUBLE].type}, "[double]", UP_DOUBLES},
    [COMPLEXES] = {{EPI_MATRIX, 0, &points[COMPLEX].type}, "[complex]", UP_COMPLEXES},
    [FIXES] = {{EPI_MATRIX, 0, &points[FIX].type}, "[fixedpoint]", UP_FIXES},
    [MATRIX] = {{EPI_MATRIX}, "matrix", UP_MATRIX},
    [STRING] = {{EPI_STRING}, "string", UP_STRING},
};

static const epi_type unknown = {EPI_UNKNOWN}, general = {EPI_GENERAL}, object = {EPI_OBJECT},
                      any_array = {EPI_ARRAY, -1, &general}, any_record = {EPI_RECORD},
                      no_union = {EPI_UNION}, any_function = {EPI_FUNCTION, 0, &general};

/* POINTS for a kind that is not in the table. */
static point point_of_kind(epi_kind kind) {
    static const unsigned char table[] = {
        [EPI_ABSENT] = POINTS,   [EPI_UNKNOWN] = POINTS,  [EPI_NIL] = NIL,
        [EPI_BOOL] = BOOLEAN,    [EPI_BYTE] = BYTE,       [EPI_SHORT] = SHORT,
        [EPI_INT] = INT,         [EPI_LONG] = LONG,       [EPI_FLOAT] = FLOAT,
        [EPI_DOUBLE] = DOUBLE,   [EPI_OBJECT] = POINTS,   [EPI_SMOOTH] = DOUBLE,
        [EPI_COMPLEX] = COMPLEX, [EPI_FIX] = FIX,         [EPI_STRING] = STRING,
        [EPI_ARRAY] = POINTS,    [EPI_MATRIX] = MATRIX,   [EPI_RECORD] = POINTS,
        [EPI_UNION] = POINTS,    [EPI_FUNCTION] = POINTS, [EPI_SCALAR] = SCALAR,
        [EPI_GENERAL] = POINTS,
    };
    return table[kind];
}

static point least_matrix_above(epi_kind element) {
    const point p = point_of_kind(element);
    return p > SCALAR ? MATRIX : (point)__builtin_ctz(points[p].up >> BOOLEANS << BOOLEANS);
}

static point point_of(const epi_type *type) {
    if (type->kind == EPI_MATRIX && type->element) return least_matrix_above(type->element->kind);
    return point_of_kind(type->kind);
}

static bool point_fits(point a, point b) { return a < POINTS && (points[a].up >> b & 1); }

bool epi_kind_fits(epi_kind a, epi_kind b) {
    return a == b || b == EPI_GENERAL || point_fits(point_of_kind(a), point_of_kind(b));
}

const epi_type *epi_type_basic(epi_kind kind) {
    switch (kind) {
    case EPI_ABSENT:
    case EPI_UNKNOWN: return &unknown;
    case EPI_GENERAL: return &general;
    case EPI_OBJECT: return &object;
    case EPI_ARRAY: return &any_array;
    case EPI_RECORD: return &any_record;
    case EPI_UNION: return &no_union;
    case EPI_FUNCTION: return &any_function;
    default: return &points[point_of_kind(kind)].type;
    }
}

static const epi_type *new_type(epi_ctx *cx, epi_type type) {
    return memcpy(epi_alloc(cx, sizeof type), &type, sizeof type);
}

const epi_type *epi_type_array(epi_ctx *cx, const epi_type *element, int length) {
    return new_type(cx, (epi_type){EPI_ARRAY, length, element});
}

const epi_type *epi_type_matrix(epi_ctx *cx, const epi_type *element) {
    return &points[element ? least_matrix_above(element->kind) : MATRIX].type;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int label_index(const char *const *labels, int count, const char *label) {
    const char *const *found =
        count ? (const char *const *)bsearch(&label, labels, (size_t)count, sizeof label, by_text)
              : NULL;
    return found ? (int)(found - labels) : -1;
}

const epi_type *epi_type_labelled(epi_ctx *cx, epi_kind kind, const char *const *labels,
                                  const epi_type *const *fields, int count) {
    const char **sorted = EPI_NEW(cx, const char *, count);
    const epi_type **members = EPI_NEW(cx, const epi_type *, count);
    for (int k = 0; k < count; k++) sorted[k] = epi_copy_text(cx, labels[k], strlen(labels[k]));
    qsort(sorted, (size_t)count, sizeof *sorted, by_text);
    int distinct = 0;
    for (int k = 0; k < count; k++)
        if (!k || !epi_same(sorted[k], sorted[k - 1])) sorted[distinct++] = sorted[k];
    for (int k = 0; k < count; k++) members[label_index(sorted, distinct, labels[k])] = fields[k];
    return new_type(cx, (epi_type){kind, distinct, NULL, members, sorted});
}

const epi_type *epi_type_record(epi_ctx *cx, const char *const *labels,
                                const epi_type *const *fields, int count) {
    return epi_type_labelled(cx, EPI_RECORD, labels, fields, count);
}

const epi_type *epi_type_function(epi_ctx *cx, const epi_type *const *arguments, int count,
                                  const epi_type *result) {
    return new_type(cx, (epi_type){EPI_FUNCTION, count, result, arguments});
}

const epi_type *epi_type_field(const epi_type *record, const char *label) {
    const int k = record->labels ? label_index(record->labels, record->count, label) : -1;
    return k < 0 ? NULL : record->members[k];
}

bool epi_type_equal(const epi_type *a, const epi_type *b) {
    if (a == b) return true;
    if (!a || !b || a->kind != b->kind || a->count != b->count) return false;
    for (int k = 0; a->members && k < a->count; k++) {
        if (a->labels && !epi_same(a->labels[k], b->labels[k])) return false;
        if (!epi_type_equal(a->members[k], b->members[k])) return false;
    }
    return epi_type_equal(a->element, b->element);
}

/* Each label of `required` is in both types, with a field in a that fits the one in b. */
static bool fields_fit(const epi_type *a, const epi_type *b, const epi_type *required) {
    for (int k = 0; k < required->count; k++) {
        const epi_type *from = epi_type_field(a, required->labels[k]),
                       *to = epi_type_field(b, required->labels[k]);
        if (!from || !to || !epi_type_fits(from, to)) return false;
    }
    return true;
}

/* What is not an array counts as an array of one. */
static epi_type as_array(const epi_type *type) {
    return type->kind == EPI_ARRAY ? *type : (epi_type){EPI_ARRAY, 1, type};
}

static bool function_fits(const epi_type *a, const epi_type *b) {
    if (a->count != b->count) return false;
    for (int k = 0; k < a->count; k++)
        if (!epi_type_fits(b->members[k], a->members[k])) return false;
    return epi_type_fits(a->element, b->element);
}

bool epi_type_fits(const epi_type *a, const epi_type *b) {
    if (a == b || a->kind == EPI_UNKNOWN) return true;
    switch (b->kind) {
    case EPI_GENERAL: return true;
    case EPI_ARRAY: {
        const epi_type array = as_array(a);
        return a->kind != EPI_GENERAL && (b->count < 0 || b->count == array.count) &&
               epi_type_fits(array.element, b->element);
    }
    case EPI_RECORD: return a->kind == b->kind && fields_fit(a, b, b);
    case EPI_UNION: return a->kind == b->kind && fields_fit(a, b, a);
    case EPI_FUNCTION: return a->kind == b->kind && (b == &any_function || function_fits(a, b));
    case EPI_OBJECT: return a->kind == b->kind;
    default: return point_fits(point_of(a), point_of(b));
    }
}

typedef const epi_type *bound(epi_ctx *cx, const epi_type *a, const epi_type *b);
typedef enum { COMMON_LABELS, ALL_LABELS } label_set;

static const epi_type *bound_fields(epi_ctx *cx, const epi_type *a, const epi_type *b,
                                    bound *of_fields, label_set keep) {
    const char **labels = EPI_NEW(cx, const char *, a->count + b->count);
    const epi_type **fields = EPI_NEW(cx, const epi_type *, a->count + b->count);
    int count = 0;
    for (int k = 0; k < a->count; k++) {
        const epi_type *other = epi_type_field(b, a->labels[k]);
        if (!other && keep == COMMON_LABELS) continue;
        labels[count] = a->labels[k];
        fields[count++] = other ? of_fields(cx, a->members[k], other) : a->members[k];
    }
    for (int k = 0; keep == ALL_LABELS && k < b->count; k++) {
        if (epi_type_field(a, b->labels[k])) continue;
        labels[count] = b->labels[k];
        fields[count++] = b->members[k];
    }
    return epi_type_labelled(cx, a->kind, labels, fields, count);
}

static const epi_type *bound_functions(epi_ctx *cx, const epi_type *a, const epi_type *b,
                                       bound *of_results, bound *of_arguments) {
    const epi_type **arguments = EPI_NEW(cx, const epi_type *, a->count);
    for (int k = 0; k < a->count; k++)
        arguments[k] = of_arguments(cx, a->members[k], b->members[k]);
    return epi_type_function(cx, arguments, a->count, of_results(cx, a->element, b->element));
}

const epi_type *epi_type_lub(epi_ctx *cx, const epi_type *a, const epi_type *b) {
    if (epi_type_fits(b, a)) return a;
    if (epi_type_fits(a, b)) return b;
    if (a->kind == EPI_ARRAY || b->kind == EPI_ARRAY) {
        const epi_type x = as_array(a), y = as_array(b);
        return epi_type_array(cx, epi_type_lub(cx, x.element, y.element),
                              x.count == y.count ? x.count : -1);
    }
    const point p = point_of(a), q = point_of(b);
    if (p < POINTS && q < POINTS) return &points[__builtin_ctz(points[p].up & points[q].up)].type;
    if (a->kind != b->kind) return &general;
    if (a->kind != EPI_FUNCTION)
        return bound_fields(cx, a, b, epi_type_lub,
                            a->kind == EPI_UNION ? ALL_LABELS : COMMON_LABELS);
    return a->count == b->count ? bound_functions(cx, a, b, epi_type_lub, epi_type_glb) : &general;
}

static const epi_type *glb_with_array(epi_ctx *cx, const epi_type *a, const epi_type *b) {
    const epi_type x = as_array(a), y = as_array(b);
    if (x.count >= 0 && y.count >= 0 && x.count != y.count) return &unknown;
    if (a->kind == b->kind)
        return epi_type_array(cx, epi_type_glb(cx, x.element, y.element),
                              x.count < 0 ? y.count : x.count);
    return epi_type_glb(cx, x.element, y.element);
}

const epi_type *epi_type_glb(epi_ctx *cx, const epi_type *a, const epi_type *b) {
    if (epi_type_fits(a, b)) return a;
    if (epi_type_fits(b, a)) return b;
    if (a->kind == EPI_ARRAY || b->kind == EPI_ARRAY) return glb_with_array(cx, a, b);
    for (int p = STRING; p >= NIL; p--)
        if (point_fits(p, point_of(a)) && point_fits(p, point_of(b))) return &points[p].type;
    if (a->kind != b->kind || a->kind == EPI_MATRIX) return &unknown;
    if (a->kind != EPI_FUNCTION)
        return bound_fields(cx, a, b, epi_type_glb,
                            a->kind == EPI_UNION ? COMMON_LABELS : ALL_LABELS);
    return a->count == b->count ? bound_functions(cx, a, b, epi_type_glb, epi_type_lub) : &unknown;
}

static const char *print_members(epi_ctx *cx, const epi_type *type) {
    epi_text text = {.cx = cx};
    for (int k = 0; k < type->count; k++) {
        if (k) epi_text_printf(&text, ", ");
        if (type->labels)
            epi_print_label(&text, type->labels[k]);
        else
            epi_text_printf(&text, "a%d", k);
        epi_text_printf(&text, type->labels ? " = %s" : ":%s",
                        epi_type_print(cx, type->members[k]));
    }
    return epi_text_chars(&text);
}

const char *epi_type_print(epi_ctx *cx, const epi_type *type) {
    switch (type->kind) {
    case EPI_UNKNOWN: return "unknown";
    case EPI_GENERAL: return "general";
    case EPI_OBJECT: return "object";
    case EPI_ARRAY:
        return epi_format(cx, "arrayType(%s%s)", epi_type_print(cx, type->element),
                          type->count < 0 ? "" : epi_format(cx, ",%d", type->count));
    case EPI_RECORD:
        return type->count ? epi_format(cx, "{%s}", print_members(cx, type)) : "record";
    case EPI_UNION: return epi_format(cx, "{|%s|}", print_members(cx, type));
    case EPI_FUNCTION:
        return epi_format(cx, "(function(%s) %s)", print_members(cx, type),
                          epi_type_print(cx, type->element));
    default: return points[point_of(type)].name;
    }
}
