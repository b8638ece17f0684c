/* Building strings in an arena. */
#include "kernel/base/text.h"

#include <stdio.h>

char *epi_copy_text(epi_ctx *cx, const char *text, size_t length) {
    char *copy = memcpy(epi_alloc(cx, length + 1), text, length);
    copy[length] = '\0';
    return copy;
}

char *epi_trim(epi_ctx *cx, const char *text) {
    while (*text && (unsigned char)*text <= ' ') text++;
    size_t length = strlen(text);
    while (length && (unsigned char)text[length - 1] <= ' ') length--;
    return epi_copy_text(cx, text, length);
}

static char *make_room(epi_text *text, size_t more) {
    if (text->length + more >= text->capacity) {
        text->capacity = 2 * text->length + more + 16;
        char *moved = epi_alloc(text->cx, text->capacity);
        if (text->length) memcpy(moved, text->chars, text->length);
        text->chars = moved;
    }
    char *end = text->chars + text->length;
    text->length += more;
    end[more] = '\0';
    return end;
}

void epi_text_add(epi_text *text, const char *chars, size_t length) {
    memcpy(make_room(text, length), chars, length);
}

EPI_PRINTF(2, 0) static void add_list(epi_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char brief[128];
    const int length = vsnprintf(brief, sizeof brief, format, again);
    va_end(again);
    const size_t size = length > 0 ? (size_t)length : 0;
    if (size < sizeof brief)
        epi_text_add(text, brief, size);
    else
        vsnprintf(make_room(text, size), size + 1, format, arguments);
}

void epi_text_printf(epi_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_list(text, format, arguments);
    va_end(arguments);
}

char *epi_format(epi_ctx *cx, const char *format, ...) {
    epi_text text = {.cx = cx};
    va_list arguments;
    va_start(arguments, format);
    add_list(&text, format, arguments);
    va_end(arguments);
    return text.chars;
}

static void add_names(epi_text *text, const epi_site *site, bool with_top) {
    if (!site || !(site->parent || with_top)) return;
    add_names(text, site->parent, with_top);
    epi_text_add(text, ".", 1);
    epi_text_add(text, site->name, strlen(site->name));
}

const char *epi_site_path(epi_ctx *cx, const epi_site *site) {
    epi_text text = {.cx = cx};
    add_names(&text, site, false);
    return text.length ? text.chars + 1 : "";
}

const char *epi_site_full_name(epi_ctx *cx, const epi_site *site) {
    epi_text text = {.cx = cx};
    add_names(&text, site, true);
    return epi_text_chars(&text);
}

const char *epi_site_place(epi_ctx *cx, const epi_site *site) {
    while (site && !site->file) site = site->parent;
    return site ? epi_format(cx, "%s:%d", site->file, site->line) : "";
}
