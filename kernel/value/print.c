/* Tokens as text. */
#include "kernel/value/decimal.h"
#include "kernel/value/fix.h"
#include "kernel/value/layout.h"

enum { LONGEST_DESCRIPTION = 60 };

static void print_value(epi_text *text, epi_value v);

static void add(epi_text *text, const char *chars) { epi_text_add(text, chars, strlen(chars)); }

static void add_rounded(epi_text *text, double x) {
    char digits[EPI_DOUBLE_TEXT];
    epi_text_add(text, digits, epi_double_rounded(x, digits));
}

static void add_full(epi_text *text, double x) {
    char digits[EPI_DOUBLE_TEXT];
    epi_text_add(text, digits, epi_double_full(x, digits));
}

static void print_string(epi_text *text, const char *chars) {
    static const char special[] = "\\\"\n\t\b\r", letters[] = "\\\"ntbr";
    add(text, "\"");
    for (;;) {
        const size_t run = strcspn(chars, special);
        epi_text_add(text, chars, run);
        if (!chars[run]) break;
        epi_text_printf(text, "\\%c", letters[strchr(special, chars[run]) - special]);
        chars += run + 1;
    }
    add(text, "\"");
}

void epi_print_label(epi_text *text, const char *label) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789$@";
    const bool is_name = *label >= 'A' && !label[strspn(label, allowed)];
    (is_name ? add : print_string)(text, label);
}

static void print_smooth(epi_text *text, const epi_smooth *s) {
    if (s->order) add(text, "smoothToken(");
    add_rounded(text, s->d[0]);
    for (int k = 1; k <= s->order; k++) {
        add(text, k == 1 ? ", {" : ",");
        add_full(text, s->d[k]);
    }
    if (s->order) add(text, "})");
}

static void print_complex(epi_text *text, double complex z) {
    add_full(text, creal(z));
    add(text, cimag(z) >= 0 ? " + " : " - ");
    add_full(text, fabs(cimag(z)));
    add(text, "i");
}

static void print_fix(epi_text *text, epi_value v) {
    const epi_fix_format format = epi_fix_format_of(v);
    add(text, "fix(");
    add_full(text, epi_fix_real(v));
    epi_text_printf(text, ",%d,%d)", format.bits, format.integer_bits);
}

static void print_items(epi_text *text, epi_value v, const char *open, const char *close) {
    add(text, open);
    for (int k = 0, count = epi_length(text->cx, v); k < count; k++) {
        if (k) add(text, v.kind == EPI_MATRIX && k % epi_columns(v) == 0 ? "; " : ", ");
        if (v.kind == EPI_RECORD || v.kind == EPI_UNION) {
            epi_print_label(text, epi_record_label(v, k));
            add(text, " = ");
        }
        print_value(text, v.box->items[k]);
    }
    add(text, close);
}

static const char *object_text(epi_ctx *cx, epi_value v) {
    if (!v.integer) return "object(null)";
    if (!cx->objects) epi_raise(cx, "an element of the model cannot be printed here");
    return cx->objects->print(cx->objects, cx, v);
}

/* A placeholder, or an array of any length, prints as the type that it names. */
static bool only_names_a_type(epi_value v) {
    if (v.kind == EPI_ARRAY) return v.detail == EPI_ANY_LENGTH;
    return v.kind == EPI_NIL && (v.detail == EPI_UNKNOWN || v.detail > EPI_STRING);
}

static void print_value(epi_text *text, epi_value v) {
    static const char *const suffixes[] = {
        [EPI_BYTE] = "ub", [EPI_SHORT] = "s", [EPI_INT] = "", [EPI_LONG] = "L"};
    epi_ctx *cx = text->cx;
    if (only_names_a_type(v)) {
        add(text, epi_type_print(cx, epi_type_of(cx, v)));
        return;
    }
    switch (v.kind) {
    case EPI_NIL: add(text, "nil"); break;
    case EPI_BOOL: add(text, v.integer ? "true" : "false"); break;
    case EPI_BYTE:
    case EPI_SHORT:
    case EPI_INT:
    case EPI_LONG: epi_text_printf(text, "%lld%s", (long long)v.integer, suffixes[v.kind]); break;
    case EPI_FLOAT:
    case EPI_DOUBLE:
        add_rounded(text, v.real);
        if (v.kind == EPI_FLOAT && isfinite(v.real)) add(text, "f");
        break;
    case EPI_OBJECT: add(text, object_text(cx, v)); break;
    case EPI_SMOOTH: print_smooth(text, epi_smooth_of(v)); break;
    case EPI_COMPLEX: print_complex(text, epi_complex_number(cx, v)); break;
    case EPI_FIX: print_fix(text, v); break;
    case EPI_STRING: print_string(text, epi_string_chars(v)); break;
    case EPI_ARRAY: print_items(text, v, "{", "}"); break;
    case EPI_MATRIX: print_items(text, v, "[", "]"); break;
    case EPI_RECORD:
        print_items(text, v, v.detail == EPI_ORDERED ? "[" : "{",
                    v.detail == EPI_ORDERED ? "]" : "}");
        break;
    case EPI_UNION: print_items(text, v, "{|", "|}"); break;
    case EPI_FUNCTION: epi_print_function(text, v); break;
    default: add(text, v.kind == EPI_ABSENT ? "absent" : "unknown");
    }
}

const char *epi_print(epi_ctx *cx, epi_value v) {
    epi_text text = {.cx = cx};
    print_value(&text, v);
    return epi_text_chars(&text);
}

const char *epi_abridge(epi_ctx *cx, const char *text) {
    int length = LONGEST_DESCRIPTION;
    if (strnlen(text, LONGEST_DESCRIPTION + 1) <= LONGEST_DESCRIPTION) return text;
    while (length && epi_is_continuation(text[length])) length--;
    return epi_format(cx, "%.*s...", length, text);
}

const char *epi_describe(epi_ctx *cx, epi_value v) {
    static const char *const nouns[EPI_GENERAL + 1] = {[EPI_ARRAY] = "array",
                                                       [EPI_MATRIX] = "matrix",
                                                       [EPI_RECORD] = "record",
                                                       [EPI_UNION] = "union"};
    if (!epi_is_present(v)) return "no value";
    const char *text = epi_abridge(cx, epi_print(cx, v));
    if (v.kind == EPI_NIL || v.kind == EPI_OBJECT || v.kind == EPI_FUNCTION) return text;
    return epi_format(cx, "the %s %s",
                      nouns[v.kind] ? nouns[v.kind] : epi_type_print(cx, epi_type_of(cx, v)), text);
}
