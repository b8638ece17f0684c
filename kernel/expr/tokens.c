/* Built-in functions of types, records, text, fixed point and smooth tokens. */
#include "kernel/base/text_file.h"
#include "kernel/expr/builtin.h"
#include "kernel/expr/code.h"
#include "kernel/value/decimal.h"
#include "kernel/value/fix.h"
#include "kernel/value/smooth.h"

#include <errno.h>
#include <stdlib.h>

static epi_value cast(epi_ctx *cx, const epi_value *a, int option) {
    return epi_convert(cx, a[1], epi_type_of(cx, a[0]));
}

enum { ALL_LABELS, COMMON_LABELS };

static epi_value combine(epi_ctx *cx, const epi_value *a, int option) {
    const int most = epi_length(cx, a[0]) + epi_length(cx, a[1]);
    const char **labels = EPI_NEW(cx, const char *, most);
    epi_value *fields = EPI_NEW(cx, epi_value, most);
    int count = 0;
    for (int side = 0; side < (option == ALL_LABELS ? 2 : 1); side++)
        for (int k = 0; k < epi_length(cx, a[side]); k++) {
            const char *label = epi_record_label(a[side], k);
            const bool is_common = epi_record_find(a[!side], label) >= 0;
            if (is_common ? side : option == COMMON_LABELS) continue;
            labels[count] = label;
            fields[count++] = a[side].box->items[k];
        }
    return epi_record(cx, labels, fields, count, a[0].detail);
}

static const epi_type *merged_type(epi_ctx *cx, const epi_type *const *t, int count) {
    if (t[0]->kind != EPI_RECORD || t[1]->kind != EPI_RECORD) return epi_type_basic(EPI_RECORD);
    const int all = t[0]->count + t[1]->count;
    const char **labels = EPI_NEW(cx, const char *, all);
    const epi_type **fields = EPI_NEW(cx, const epi_type *, all);
    for (int side = 1, at = 0; side >= 0; side--)
        for (int k = 0; k < t[side]->count; k++, at++) {
            labels[at] = t[side]->labels[k];
            fields[at] = t[side]->members[k];
        }
    return epi_type_record(cx, labels, fields, all);
}

static epi_value empty_record(epi_ctx *cx, const epi_value *a, int option) {
    return epi_record(cx, NULL, NULL, 0, EPI_SORTED);
}

/* Compiled code passes its own scope; this serves where there is none. */
epi_value epi_builtin_eval(epi_ctx *cx, const epi_value *a, int option) {
    return epi_eval_call(cx, epi_string_chars(a[0]), option, NULL, NULL);
}

/* `option` is the kind of the result. */
static epi_value fix(epi_ctx *cx, const epi_value *a, int option) {
    const double x = a[0].kind == EPI_FIX ? epi_fix_real(a[0]) : a[0].real;
    const epi_value v = epi_fix(cx, x, (int)a[1].integer, (int)a[2].integer);
    return option == EPI_FIX ? v : epi_double(epi_fix_real(v));
}

static int radix_of(epi_ctx *cx, epi_value given, int otherwise) {
    if (!epi_is_present(given)) return otherwise;
    if (given.integer < 2 || given.integer > 36)
        epi_raise(cx, "a radix must be from 2 to 36, not %d", (int)given.integer);
    return (int)given.integer;
}

/* `option` is the kind. */
static epi_value parse(epi_ctx *cx, const epi_value *a, int option) {
    const char *text = epi_string_chars(a[0]), *end;
    epi_value v;
    bool fits = true;
    if (option == EPI_DOUBLE) {
        text = epi_trim(cx, text);
        v = epi_double(epi_strtod(text, &end));
    } else {
        char *stop;
        errno = 0;
        const int64_t i = strtoll(text, &stop, radix_of(cx, a[1], 10));
        v = epi_whole(option, i);
        fits = !errno && v.integer == i && *text > ' ';
        end = stop;
    }
    if (end == text || *end || !fits)
        epi_raise(cx, "cannot read %s as a number of type %s", epi_describe(cx, a[0]),
                  epi_type_print(cx, epi_type_basic(option)));
    return v;
}

static epi_value digits_of(epi_ctx *cx, uint64_t n, int radix, bool is_negative) {
    char text[66], *end = text + sizeof text, *first = end;
    do {
        *--first = "0123456789abcdefghijklmnopqrstuvwxyz"[n % (unsigned)radix];
        n /= (unsigned)radix;
    } while (n);
    if (is_negative) *--first = '-';
    return epi_string_of(cx, first, (size_t)(end - first));
}

/* `option` is the radix. */
static epi_value bit_pattern(epi_ctx *cx, const epi_value *a, int option) {
    return digits_of(cx, a[0].kind == EPI_INT ? (uint32_t)a[0].integer : (uint64_t)a[0].integer,
                     option, false);
}

static epi_value whole_text(epi_ctx *cx, const epi_value *a, int option) {
    const uint64_t n = (uint64_t)a[0].integer;
    return digits_of(cx, a[0].integer < 0 ? 0 - n : n, radix_of(cx, a[1], 10), a[0].integer < 0);
}

static epi_value real_text(epi_ctx *cx, const epi_value *a, int option) {
    char text[EPI_DOUBLE_TEXT];
    return epi_string_of(cx, text, epi_double_full(a[0].real, text));
}

static epi_value any_text(epi_ctx *cx, const epi_value *a, int option) {
    return a[0].kind == EPI_STRING ? a[0] : epi_string(cx, epi_print(cx, a[0]));
}

static epi_value smooth_token(epi_ctx *cx, const epi_value *a, int option) {
    epi_smooth s = {.d = {a[0].real}};
    if (epi_is_present(a[1])) {
        const int count = epi_length(cx, a[1]);
        if (!count) epi_raise(cx, "smoothToken was given no derivatives; write smoothToken(value)");
        for (; s.order < count && s.order < EPI_MAX_ORDER; s.order++)
            s.d[s.order + 1] = a[1].box->items[s.order].real;
    }
    return epi_smooth_token(cx, &s);
}

static epi_value derivative(epi_ctx *cx, const epi_value *a, int option) {
    const int64_t n = a[1].integer;
    return epi_double(n > EPI_MAX_ORDER ? 0 : epi_smooth_from(cx, a[0]).d[n < 0 ? 0 : n]);
}

static epi_value highest_order(epi_ctx *cx, const epi_value *a, int option) {
    int64_t order = 0;
    for (int k = 0; k < 2; k++)
        if (a[k].kind == EPI_SMOOTH && epi_smooth_of(a[k])->order > order)
            order = epi_smooth_of(a[k])->order;
    return epi_int((int32_t)order);
}

static epi_value order_limit(epi_ctx *cx, const epi_value *a, int option) {
    return epi_int(EPI_MAX_ORDER);
}

static epi_value extrapolate(epi_ctx *cx, epi_value v, const void *arg) {
    if (v.kind != EPI_SMOOTH) return v;
    const epi_smooth *latest = arg, *own = epi_smooth_of(v);
    const epi_smooth s =
        epi_smooth_at(own, latest->stamp, fmax(own->resolution, latest->resolution));
    return epi_smooth_token(cx, &s);
}

static epi_value align(epi_ctx *cx, const epi_value *a, int option) {
    const int count = epi_length(cx, a[0]);
    const epi_smooth *latest = NULL;
    for (int k = 0; k < count; k++) {
        const epi_value v = a[0].box->items[k];
        if (v.kind == EPI_SMOOTH && (!latest || epi_smooth_of(v)->stamp > latest->stamp))
            latest = epi_smooth_of(v);
    }
    return epi_map_items(cx, a[0], count, extrapolate, latest);
}

static epi_value read_file(epi_ctx *cx, const epi_value *a, int option) {
    const char *path =
        cx->objects ? cx->objects->locate(cx->objects, cx, epi_string_chars(a[0])) : NULL;
    if (!path) epi_raise(cx, "%s cannot be read here", epi_string_chars(a[0]));
    return epi_string(cx, epi_read_text(cx, path));
}

const epi_builtin epi_token_functions[] = {
    {"cast", "**>0", cast},
    {"merge", "rr>?", combine, ALL_LABELS, merged_type},
    {"intersect", "rr>*", combine, COMMON_LABELS},
    {"emptyRecord", ">r", empty_record},
    {"eval", "s>*", epi_builtin_eval},
    {"fix", "dii>x", fix, EPI_FIX},
    {NULL, "xii>x", fix, EPI_FIX},
    {"quantize", "dii>d", fix, EPI_DOUBLE},
    {"parseInt", "s>i", parse, EPI_INT},
    {NULL, "si>i", parse, EPI_INT},
    {"parseLong", "s>l", parse, EPI_LONG},
    {NULL, "si>l", parse, EPI_LONG},
    {"parseDouble", "s>d", parse, EPI_DOUBLE},
    {"toHexString", "i>s", bit_pattern, 16},
    {NULL, "l>s", bit_pattern, 16},
    {"toOctalString", "i>s", bit_pattern, 8},
    {NULL, "l>s", bit_pattern, 8},
    {"toBinaryString", "i>s", bit_pattern, 2},
    {NULL, "l>s", bit_pattern, 2},
    {"toString", "l>s", whole_text},
    {NULL, "li>s", whole_text},
    {NULL, "d>s", real_text},
    {NULL, "*>s", any_text},
    {"smoothToken", "d>d", smooth_token},
    {NULL, "dD>d", smooth_token},
    {"derivativeValue", "qi>d", derivative},
    {"order", "q>i", highest_order},
    {"maxOrder", "qq>i", highest_order},
    {"getOrderLimit", ">i", order_limit},
    {"align", "a>0", align},
    {"readFile", "s>s", read_file},
    {0},
};
