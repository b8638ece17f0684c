/* The values that a parameter may take, at the start and whenever it is assigned. */
#include "kernel/model.h"

static int folded(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

static bool same_word(const char *text, const char *word, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (folded(text[i]) != folded(word[i])) return false;
    return !text[length];
}

static uint32_t choice_of(epi_ctx *cx, const char *choices, epi_value v) {
    const char *wanted = epi_trim(cx, epi_chars(cx, v));
    uint32_t index = 0;
    for (const char *word = choices;; word++, index++) {
        const size_t length = strcspn(word, "|");
        if (same_word(wanted, word, length)) return index;
        word += length;
        if (!*word) epi_raise(cx, "'%s' is not a choice; write one of %s", wanted, choices);
    }
}

static void check_sign(epi_ctx *cx, unsigned flags, epi_value v) {
    const bool whole = v.kind >= EPI_BYTE && v.kind <= EPI_LONG;
    if (!whole && v.kind != EPI_FLOAT && v.kind != EPI_DOUBLE && v.kind != EPI_SMOOTH) return;
    const double x = whole ? (double)v.integer : epi_real(cx, v);
    if (flags & EPI_POSITIVE && !(x > 0))
        epi_raise(cx, "the value must be positive, but is %s", epi_print(cx, v));
    if (!(x >= 0)) epi_raise(cx, "the value must not be negative, but is %s", epi_print(cx, v));
}

epi_value epi_param_check(epi_ctx *cx, const epi_param *param, epi_value v) {
    if (!epi_is_present(v)) return v;
    const epi_site *outer = cx->site;
    cx->site = &param->node->site;
    if (param->type.declared && (v.kind != param->type.type->kind || epi_is_boxed(v)))
        v = epi_convert(cx, v, param->type.type);
    const epi_param_def *def = param->def;
    if (def && def->flags & (EPI_POSITIVE | EPI_NON_NEGATIVE)) check_sign(cx, def->flags, v);
    if (def && def->choices) v.detail = choice_of(cx, def->choices, v);
    cx->site = outer;
    return v;
}
