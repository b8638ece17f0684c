/* The methods of tokens. Positions in a string count UTF-16 units, as in Ptolemy II. */
#include "kernel/base/regex.h"
#include "kernel/expr/builtin.h"
#include "kernel/value/fix.h"

epi_value epi_builtin_operate(epi_ctx *cx, const epi_value *a, int option) {
    return epi_binary_in(cx, option & EPI_AS_PTOLEMY ? EPI_DIALECT_PTOLEMY : EPI_DIALECT_PLAIN,
                         option % EPI_AS_PTOLEMY, a[0], a[1]);
}
static epi_value unary(epi_ctx *cx, const epi_value *a, int option) {
    return epi_unary(cx, option, a[0]);
}

static epi_value printed(epi_ctx *cx, const epi_value *a, int option) {
    return epi_string(cx, epi_print(cx, a[0]));
}
static epi_value is_nil(epi_ctx *cx, const epi_value *a, int option) {
    return epi_bool(epi_is_nil(a[0]));
}
static epi_value neutral(epi_ctx *cx, const epi_value *a, int option) {
    return (option ? epi_one : epi_zero)(cx, a[0]);
}
static epi_value equals(epi_ctx *cx, const epi_value *a, int option) {
    return epi_bool(!epi_is_nil(a[0]) && epi_identical(a[0], a[1]));
}
static epi_value fix_value(epi_ctx *cx, const epi_value *a, int option) {
    return epi_double(epi_fix_real(a[0]));
}

/* Strings */

static int next_units(const char **text) { return 1 + (epi_utf8_next(text) > UINT16_MAX); }

static int characters(const char *from, const char *to) {
    int count = 0;
    while (from < to) count += next_units(&from);
    return count;
}

static epi_value length(epi_ctx *cx, const epi_value *a, int option) {
    if (a[0].kind != EPI_STRING) return epi_int(epi_length(cx, a[0]));
    const char *text = epi_string_chars(a[0]);
    return epi_int(characters(text, text + epi_string_size(a[0])));
}

static epi_value is_empty(epi_ctx *cx, const epi_value *a, int option) {
    return epi_bool(!length(cx, a, 0).integer);
}

static epi_value substring(epi_ctx *cx, const epi_value *a, int option) {
    const int64_t size = length(cx, a, 0).integer, from = a[1].integer,
                  to = epi_is_present(a[2]) ? a[2].integer : size;
    if (from < 0 || from > to || to > size)
        epi_raise(cx, "cannot take characters %d to %d of %s, which has %d", (int)from, (int)to,
                  epi_describe(cx, a[0]), (int)size);
    const char *start = epi_string_chars(a[0]);
    int64_t position = 0;
    while (position < from) position += next_units(&start);
    const char *end = start;
    while (position < to) position += next_units(&end);
    return epi_string_of(cx, start, (size_t)(end - start));
}

static epi_value index_of(epi_ctx *cx, const epi_value *a, int option) {
    const char *text = epi_string_chars(a[0]), *found = strstr(text, epi_string_chars(a[1]));
    return epi_int(found ? characters(text, found) : -1);
}

static epi_value has_part(epi_ctx *cx, const epi_value *a, int option) {
    return epi_bool(index_of(cx, a, 0).integer >= 0);
}

enum { AT_START, AT_END };

static epi_value has_affix(epi_ctx *cx, const epi_value *a, int option) {
    const size_t size = epi_string_size(a[0]), part = epi_string_size(a[1]);
    return epi_bool(part <= size &&
                    !memcmp(epi_string_chars(a[0]) + (option == AT_END ? size - part : 0),
                            epi_string_chars(a[1]), part));
}

static epi_value trim(epi_ctx *cx, const epi_value *a, int option) {
    return epi_string(cx, epi_trim(cx, epi_string_chars(a[0])));
}

/* Changes the case of the ASCII letters from `option`, which is 'a' or 'A', on. */
static epi_value swap_case(epi_ctx *cx, const epi_value *a, int option) {
    const epi_value copy = epi_string(cx, epi_string_chars(a[0]));
    for (char *p = epi_box_bytes(copy.box); *p; p++)
        if (*p >= option && *p <= option + ('z' - 'a')) *p ^= 'a' ^ 'A';
    return copy;
}

static epi_value matches(epi_ctx *cx, const epi_value *a, int option) {
    return epi_bool(
        epi_regex_matches(cx, epi_string_chars(a[1]), epi_string_chars(a[0]), EPI_MATCH_WHOLE));
}

static epi_value replace(epi_ctx *cx, const epi_value *a, int option) {
    return epi_string(cx, epi_regex_replace(cx, epi_string_chars(a[1]), epi_string_chars(a[0]),
                                            epi_string_chars(a[2]), option));
}

static epi_value split(epi_ctx *cx, const epi_value *a, int option) {
    const char **parts;
    const int count = epi_regex_split(cx, epi_string_chars(a[1]), epi_string_chars(a[0]), &parts);
    if (!count) return epi_empty_array(cx, a[0]);
    epi_box *box = epi_container_new(cx, (size_t)count);
    for (int k = 0; k < count; k++) box->items[k] = epi_string(cx, parts[k]);
    return epi_array_in(cx, box);
}

/* Arrays, matrices and records */

static epi_value subscript(epi_ctx *cx, const epi_value *a, int option) {
    return epi_subscript(cx, a, option);
}

static epi_value reverse(epi_ctx *cx, const epi_value *a, int option) {
    const int count = epi_length(cx, a[0]);
    epi_box *box = epi_container_new(cx, (size_t)count);
    for (int k = 0; k < count; k++) box->items[k] = a[0].box->items[count - 1 - k];
    return count ? epi_array_in(cx, box) : a[0];
}

static epi_value contains(epi_ctx *cx, const epi_value *a, int option) {
    for (int k = 0; k < epi_length(cx, a[0]); k++)
        if (epi_identical(a[0].box->items[k], a[1])) return epi_bool(true);
    return epi_bool(false);
}

static epi_value extract(epi_ctx *cx, const epi_value *a, int option) {
    const int count = epi_length(cx, a[1]);
    if (option == EPI_BOOL && count != epi_length(cx, a[0]))
        epi_raise(cx, "extract needs a boolean for each of %d elements, but got %d",
                  epi_length(cx, a[0]), count);
    EPI_VECTOR(epi_value) kept = {0};
    for (int k = 0; k < count; k++) {
        const epi_value choice = a[1].box->items[k];
        if (option == EPI_INT)
            EPI_APPEND(cx, kept, epi_subscript(cx, (const epi_value[]){a[0], choice}, 2));
        else if (epi_truth(cx, choice))
            EPI_APPEND(cx, kept, a[0].box->items[k]);
    }
    return kept.count ? epi_array(cx, kept.items, kept.count)
                      : epi_empty_array(cx, a[0].box->items[0]);
}

static epi_value update(epi_ctx *cx, const epi_value *a, int option) {
    const int count = epi_length(cx, a[0]);
    if (a[1].integer < 0 || a[1].integer >= count) return a[0];
    epi_box *box = epi_container_new(cx, (size_t)count);
    for (int k = 0; k < count; k++) box->items[k] = k == a[1].integer ? a[2] : a[0].box->items[k];
    return epi_array_in(cx, box);
}

/* Even an array goes to each element whole. */
epi_value epi_builtin_with_each(epi_ctx *cx, const epi_value *a, int option) {
    return epi_builtin_operate(cx, (const epi_value[]){a[0], epi_repeat(cx, a[1], 1)}, option);
}

const epi_type *epi_with_each_type(epi_ctx *cx, const epi_type *const *t, int count) {
    return epi_type_array(cx, epi_type_lub(cx, epi_element_type(t[0]), t[1]), -1);
}

static const epi_type *each_quotient_type(epi_ctx *cx, const epi_type *const *t, int count) {
    return epi_type_real(cx, epi_with_each_type(cx, t, count));
}

static epi_value rows(epi_ctx *cx, const epi_value *a, int option) {
    return epi_int(epi_rows(a[0]));
}
static epi_value columns(epi_ctx *cx, const epi_value *a, int option) {
    return epi_int(epi_columns(a[0]));
}

static epi_value field(epi_ctx *cx, const epi_value *a, int option) {
    return epi_member(cx, -1, epi_string_chars(a[1]), a, 1);
}

const epi_builtin epi_methods[] = {
    {"toString", "*>s", printed},
    {"isNil", "*>b", is_nil},
    {"zero", "*>0", neutral, 0},
    {"one", "*>*", neutral, 1},
    {"add", "**>*", epi_builtin_operate, EPI_ADD},
    {"subtract", "**>*", epi_builtin_operate, EPI_SUBTRACT},
    {"multiply", "**>*", epi_builtin_operate, EPI_MULTIPLY},
    {"divide", "**>*", epi_builtin_operate, EPI_DIVIDE},
    {"modulo", "**>*", epi_builtin_operate, EPI_MODULO},
    {"isEqualTo", "**>b", epi_builtin_operate, EPI_EQUAL},
    {"equals", "**>b", equals},
    {"isCloseTo", "**>b", epi_builtin_close},
    {NULL, "**d>b", epi_builtin_close},

    {"doubleValue", "d>d", epi_builtin_argument},
    {NULL, "x>d", fix_value},
    {"intValue", "i>i", epi_builtin_argument},
    {"longValue", "l>l", epi_builtin_argument},
    {"booleanValue", "b>b", epi_builtin_argument},
    {"absolute", "n>0", epi_builtin_absolute},
    {"isLessThan", "nn>b", epi_builtin_operate, EPI_LESS},
    {"isGreaterThan", "nn>b", epi_builtin_operate, EPI_GREATER},
    {"leftShift", "ni>0", epi_builtin_operate, EPI_SHIFT_LEFT},
    {"rightShift", "ni>0", epi_builtin_operate, EPI_SHIFT_RIGHT},
    {"logicalRightShift", "ni>0", epi_builtin_operate, EPI_SHIFT_RIGHT_LOGICAL},
    {"not", "b>b", unary, EPI_LOGICAL_NOT},
    {"and", "bb>b", epi_builtin_operate, EPI_BIT_AND},
    {"or", "bb>b", epi_builtin_operate, EPI_BIT_OR},
    {"xor", "bb>b", epi_builtin_operate, EPI_BIT_XOR},
    {"exp", "c>c", .of_complex = cexp},
    {"log", "c>c", .of_complex = clog},
    {"sqrt", "c>c", .of_complex = csqrt},
    {"conjugate", "c>c", .of_complex = conj},
    {"magnitude", "c>d", epi_builtin_absolute},
    {"angle", "c>d", epi_builtin_part, EPI_ANGLE},

    {"length", "a>i", length},
    {NULL, "s>i", length},
    {NULL, "r>i", length},
    {"isEmpty", "s>b", is_empty},
    {"substring", "si>s", substring},
    {NULL, "sii>s", substring},
    {"indexOf", "ss>i", index_of},
    {"startsWith", "ss>b", has_affix, AT_START},
    {"endsWith", "ss>b", has_affix, AT_END},
    {"contains", "ss>b", has_part},
    {NULL, "a*>b", contains},
    {"concat", "ss>s", epi_builtin_operate, EPI_ADD},
    {"trim", "s>s", trim},
    {"toUpperCase", "s>s", swap_case, 'a'},
    {"toLowerCase", "s>s", swap_case, 'A'},
    {"stringValue", "s>s", epi_builtin_argument},
    {"matches", "ss>b", matches},
    {"replaceAll", "sss>s", replace, EPI_REPLACE_ALL},
    {"replaceFirst", "sss>s", replace, EPI_REPLACE_FIRST},
    {"split", "ss>S", split},

    {"size", "a>i", length},
    {"getElement", "ai>*", subscript, 2},
    {"subarray", "ai>a", epi_builtin_subarray},
    {NULL, "aii>a", epi_builtin_subarray},
    {"append", "aa>a", epi_builtin_concatenate},
    {"reverse", "a>a", reverse},
    {"extract", "aI>a", extract, EPI_INT},
    {NULL, "aB>a", extract, EPI_BOOL},
    {"update", "ai*>a", update},
    {"elementAdd", "a*>?", epi_builtin_with_each, EPI_ADD, epi_with_each_type},
    {"elementSubtract", "a*>?", epi_builtin_with_each, EPI_SUBTRACT, epi_with_each_type},
    {"elementMultiply", "a*>?", epi_builtin_with_each, EPI_MULTIPLY, epi_with_each_type},
    {"elementDivide", "a*>?", epi_builtin_with_each, EPI_DIVIDE, each_quotient_type},
    {"elementModulo", "a*>?", epi_builtin_with_each, EPI_MODULO, epi_with_each_type},

    {"getRowCount", "m>i", rows},
    {"getColumnCount", "m>i", columns},
    {"getElementAt", "mii>e", subscript, 3},
    {"toArray", "m>A", epi_builtin_to_array},
    {NULL, "a>0", epi_builtin_argument},
    {"crop", "miiii>0", epi_builtin_crop},
    {"get", "rs>*", field},
    {0},
};
