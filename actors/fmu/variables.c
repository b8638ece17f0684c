/* Tokens to and from the values of FMI variables. An array of any rank is one flat array, by rows,
 * and a binary value is a string of hexadecimal digits. */
#include "actors/fmu/instance.h"

typedef struct {
    epi_ctx *cx;
    const epi_fmu_variable *variable;
    bool has_int_booleans;
    int count, filled;
    void *values;
    size_t *sizes;
    epi_value stray; /* an element that has been stored, and is out of bounds */
} buffer;

static buffer buffer_for(epi_ctx *cx, epi_fmu_sized sized, int version) {
    const epi_fmi_type type = sized.variable->type;
    return (buffer){cx,
                    sized.variable,
                    version == 2,
                    sized.count,
                    0,
                    epi_alloc_zeroed(cx, (size_t)sized.count, (size_t)epi_fmi_types[type].size),
                    type == EPI_FMI_BINARY ? EPI_NEW(cx, size_t, sized.count) : NULL};
}

#define INTEGER_TYPES(X)                                                                           \
    X(INT8, int8_t)                                                                                \
    X(UINT8, uint8_t)                                                                              \
    X(INT16, int16_t)                                                                              \
    X(UINT16, uint16_t) X(INT32, int32_t) X(UINT32, uint32_t) X(INT64, int64_t) X(UINT64, int64_t)
#define AT(type) (((type *)b->values)[i])

/* Reading */

static epi_value hexadecimal(epi_ctx *cx, const uint8_t *bytes, size_t size) {
    epi_text text = {.cx = cx};
    for (size_t i = 0; bytes && i < size; i++) epi_text_printf(&text, "%02x", bytes[i]);
    return epi_string(cx, epi_text_chars(&text));
}

static epi_value integer_token(const buffer *b, int64_t n) {
    const epi_fmu_variable *v = b->variable;
    if (n < epi_fmi_types[v->type].least || (v->kind == EPI_INT && n != (int32_t)n))
        epi_raise(b->cx, "the FMU's '%s' is too large for a token", v->name);
    return (epi_value){.kind = v->kind, .integer = n};
}

static epi_value load(const buffer *b, int i) {
    switch (b->variable->type) {
#define LOAD(name, type)                                                                           \
    case EPI_FMI_##name: return integer_token(b, AT(type));
        INTEGER_TYPES(LOAD)
    case EPI_FMI_FLOAT32: return epi_double(AT(float));
    case EPI_FMI_BOOLEAN: return epi_bool(b->has_int_booleans ? AT(int) : AT(uint8_t));
    case EPI_FMI_STRING: return epi_string(b->cx, AT(const char *) ? AT(const char *) : "");
    case EPI_FMI_BINARY: return hexadecimal(b->cx, AT(const uint8_t *), b->sizes[i]);
    default: return epi_double(AT(double));
    }
}

static bool is_plain_double(const epi_fmu_variable *v) {
    return v->type == EPI_FMI_FLOAT64 && !v->dimensions.count;
}

epi_value epi_fmu_get(epi_fmu *fmu, epi_fmu_sized sized) {
    epi_ctx *cx = fmu->actor->cx;
    if (is_plain_double(sized.variable)) {
        double x = 0;
        epi_fmu_transfer(fmu, EPI_FMU_GET, sized, &x, NULL);
        return epi_double(x);
    }
    const buffer b = buffer_for(cx, sized, fmu->binary->description->version);
    if (!b.count)
        return epi_empty_array(cx, epi_type_example(cx, epi_type_basic(sized.variable->kind)));
    epi_fmu_transfer(fmu, EPI_FMU_GET, sized, b.values, b.sizes);
    if (!sized.variable->dimensions.count) return load(&b, 0);
    epi_value *items = EPI_NEW(cx, epi_value, b.count);
    for (int i = 0; i < b.count; i++) items[i] = load(&b, i);
    return epi_array(cx, items, b.count);
}

/* Writing */

static _Noreturn void refuse(const buffer *b, epi_value value, const char *wanted) {
    epi_raise(b->cx, "the FMU's '%s' takes %s, not %s", b->variable->name, wanted,
              epi_print(b->cx, value));
}

static double real_of(const buffer *b, epi_value v) {
    if (v.kind == EPI_LONG) return (double)v.integer;
    if (v.kind != EPI_SMOOTH && (v.kind < EPI_BYTE || v.kind > EPI_DOUBLE))
        refuse(b, v, "a number");
    return epi_real(b->cx, v);
}

/* A sweep's values are doubles, so one that is whole will do. */
static int64_t integer_of(const buffer *b, epi_value v) {
    const epi_fmi_type_def *type = &epi_fmi_types[b->variable->type];
    bool is_whole = v.kind >= EPI_BYTE && v.kind <= EPI_LONG;
    int64_t n = v.integer;
    if (v.kind == EPI_DOUBLE && fabs(v.real) < 0x1p63) {
        n = (int64_t)v.real;
        is_whole = (double)n == v.real;
    }
    if (!is_whole || n < type->least || n > type->most)
        refuse(b, v,
               epi_format(b->cx, "a whole number from %lld to %lld", (long long)type->least,
                          (long long)type->most));
    return n;
}

/* As in a description, 0 and 1 will do. */
static bool truth_of(const buffer *b, epi_value v) {
    if (v.kind == EPI_BOOL) return v.integer;
    const double x = v.kind == EPI_INT || v.kind == EPI_DOUBLE ? epi_real(b->cx, v) : NAN;
    if (x != 0 && x != 1) refuse(b, v, "true or false");
    return x == 1;
}

static const char *text_of(const buffer *b, epi_value v) {
    if (v.kind != EPI_STRING) refuse(b, v, "a string");
    return epi_chars(b->cx, v);
}

static const uint8_t *bytes_of(const buffer *b, epi_value v, size_t *size) {
    const char *text = text_of(b, v);
    const size_t length = strlen(text);
    if (length % 2 || strspn(text, "0123456789abcdefABCDEF") != length)
        refuse(b, v, "pairs of hexadecimal digits");
    *size = length / 2;
    uint8_t *bytes = EPI_NEW(b->cx, uint8_t, *size + 1);
    for (size_t i = 0; i < length; i++) {
        const int digit = text[i] <= '9' ? text[i] - '0' : (text[i] | 0x20) - 'a' + 10;
        bytes[i / 2] = (uint8_t)(bytes[i / 2] << 4 | digit);
    }
    return bytes;
}

static void store(buffer *b, int i, epi_value v) {
    switch (b->variable->type) {
#define STORE(name, type)                                                                          \
    case EPI_FMI_##name: AT(type) = (type)integer_of(b, v); break;
        INTEGER_TYPES(STORE)
    case EPI_FMI_FLOAT32: AT(float) = (float)real_of(b, v); break;
    case EPI_FMI_STRING: AT(const char *) = text_of(b, v); break;
    case EPI_FMI_BINARY: AT(const uint8_t *) = bytes_of(b, v, &b->sizes[i]); break;
    case EPI_FMI_BOOLEAN:
        if (b->has_int_booleans)
            AT(int) = truth_of(b, v);
        else
            AT(bool) = truth_of(b, v);
        break;
    default: AT(double) = real_of(b, v);
    }
    if (b->variable->type >= EPI_FMI_BOOLEAN) return;
    if (real_of(b, v) < b->variable->least || real_of(b, v) > b->variable->most) b->stray = v;
}

static bool has_items(epi_value v) { return v.kind == EPI_ARRAY || v.kind == EPI_MATRIX; }

static void flatten(buffer *b, epi_value v) {
    if (!has_items(v)) {
        if (b->filled < b->count) store(b, b->filled, v);
        b->filled++;
        return;
    }
    for (int i = 0; i < epi_length(b->cx, v); i++) flatten(b, epi_items(b->cx, v)[i]);
}

/* One value stands for all elements. */
static void fill(buffer *b, epi_value v) {
    if (has_items(v) && b->variable->dimensions.count)
        flatten(b, v);
    else
        while (b->filled < b->count) store(b, b->filled++, v);
    if (b->filled != b->count) refuse(b, v, epi_format(b->cx, "%d elements", b->count));
}

const char *epi_fmu_excess(epi_ctx *cx, epi_fmu_sized sized, epi_value value) {
    const epi_fmu_variable *v = sized.variable;
    buffer b = buffer_for(cx, sized, 3);
    fill(&b, value);
    if (!epi_is_present(b.stray)) return NULL;
    const bool is_low = real_of(&b, b.stray) < v->least;
    return epi_format(cx, "the FMU's '%s' must be at %s %.15g, but is %s", v->name,
                      is_low ? "least" : "most", is_low ? v->least : v->most,
                      epi_print(cx, b.stray));
}

void epi_fmu_check_value(epi_ctx *cx, epi_fmu_sized sized, epi_value value) {
    const char *excess = epi_fmu_excess(cx, sized, value);
    if (excess) epi_raise(cx, "%s", excess);
}

void epi_fmu_set(epi_fmu *fmu, epi_fmu_sized sized, epi_value value) {
    if (is_plain_double(sized.variable) && value.kind == EPI_DOUBLE) {
        epi_fmu_transfer(fmu, EPI_FMU_SET, sized, &value.real, NULL);
        return;
    }
    buffer b = buffer_for(fmu->actor->cx, sized, fmu->binary->description->version);
    fill(&b, value);
    if (b.count) epi_fmu_transfer(fmu, EPI_FMU_SET, sized, b.values, b.sizes);
}
