/* Making and reading public values. The kernel's readers need a context only to fail, and here
 * they get only tokens of the right kind. */
#include "api/value.h"

#include <stdio.h>

epi_value epi_import(epi_ctx *cx, epi_value token) {
    if (!epi_is_boxed(token)) return token;
    epi_box *from = token.box;
    token.box = epi_box_new(cx, from->count, from->size);
    for (uint32_t i = 0; i < from->count; i++) token.box->items[i] = epi_import(cx, from->items[i]);
    memcpy(epi_box_bytes(token.box), epi_box_bytes(from), from->size);
    return token;
}

epicycle_value epicycle_boolean(bool truth) { return epi_public_value(epi_bool(truth)); }

epicycle_value epicycle_integer(int64_t number) {
    const bool small = number >= INT32_MIN && number <= INT32_MAX;
    return epi_public_value(small ? epi_int((int32_t)number) : epi_long(number));
}

epicycle_value epicycle_real(double number) { return epi_public_value(epi_double(number)); }

epicycle_kind epicycle_value_kind(epicycle_value value) {
    switch (epi_token_of(value).kind) {
    case EPI_ABSENT:
    case EPI_UNKNOWN: return EPICYCLE_ABSENT;
    case EPI_NIL: return EPICYCLE_NIL;
    case EPI_BOOL: return EPICYCLE_BOOLEAN;
    case EPI_BYTE:
    case EPI_SHORT:
    case EPI_INT:
    case EPI_LONG: return EPICYCLE_INTEGER;
    case EPI_FLOAT:
    case EPI_DOUBLE:
    case EPI_SMOOTH: return EPICYCLE_REAL;
    case EPI_STRING: return EPICYCLE_STRING;
    case EPI_ARRAY: return EPICYCLE_ARRAY;
    case EPI_RECORD: return EPICYCLE_RECORD;
    default: return EPICYCLE_OTHER;
    }
}

static bool is_whole(epi_value token) { return token.kind >= EPI_BOOL && token.kind <= EPI_LONG; }

double epicycle_value_real(epicycle_value value) {
    const epi_value token = epi_token_of(value);
    if (token.kind == EPI_DOUBLE || token.kind == EPI_FLOAT) return token.real;
    if (token.kind == EPI_SMOOTH) return epi_smooth_of(token)->d[0];
    return is_whole(token) ? (double)token.integer : NAN;
}

int64_t epicycle_value_integer(epicycle_value value) {
    const epi_value token = epi_token_of(value);
    return is_whole(token) ? token.integer : 0;
}

const char *epicycle_value_string(epicycle_value value) {
    const epi_value token = epi_token_of(value);
    return token.kind == EPI_STRING ? epi_chars(NULL, token) : NULL;
}

int epicycle_value_length(epicycle_value value) {
    const epi_value token = epi_token_of(value);
    return token.kind == EPI_ARRAY || token.kind == EPI_RECORD ? epi_length(NULL, token) : 0;
}

static bool has_item(epicycle_value value, int index) {
    return index >= 0 && index < epicycle_value_length(value);
}

epicycle_value epicycle_value_item(epicycle_value value, int index) {
    return epi_public_value(has_item(value, index) ? epi_items(NULL, epi_token_of(value))[index]
                                                   : epi_absent());
}

const char *epicycle_value_label(epicycle_value value, int index) {
    const epi_value token = epi_token_of(value);
    return token.kind == EPI_RECORD && has_item(value, index) ? epi_record_label(token, index)
                                                              : NULL;
}

typedef struct {
    epi_ctx cx;
    epi_value token;
    const char *text;
} printing;

static void print(void *arg) {
    printing *p = arg;
    p->text = epi_print(&p->cx, p->token);
}

size_t epicycle_value_print(epicycle_value value, char *buffer, size_t size) {
    epi_arena arena = {0};
    printing p = {{.arena = &arena}, epi_token_of(value), "absent"};
    if (epi_is_present(p.token) && !epi_try(&p.cx, print, &p)) p.text = "";
    const size_t length = (size_t)snprintf(buffer, size, "%s", p.text);
    epi_arena_free(&arena);
    return length;
}
