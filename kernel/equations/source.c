/* From a place in the text of equations to a line and a column of the file. */
#include "kernel/base/utf8.h"
#include "kernel/equations/syntax.h"

#include <stdio.h>

enum { SHOWN_BEFORE = 70, SHOWN_AFTER = 50 };

static const char *original(epi_eq_place place) {
    return place.source->node->text + (place.at - place.source->text);
}

static const char *line_start(epi_eq_place place) {
    const char *start = original(place);
    while (start > place.source->node->text && start[-1] != '\n') start--;
    return start;
}

int epi_eq_line(epi_eq_place place) {
    int line = place.source->node->site.line;
    for (const char *c = place.source->node->text; c < original(place); c++) line += *c == '\n';
    return line;
}

static int characters(const char *from, const char *to) {
    int count = 0;
    for (; from < to; from++) count += !epi_is_continuation(*from);
    return count;
}

static bool skip(const char **c, const char *markup) {
    const bool is_there = strncmp(*c, markup, strlen(markup)) == 0;
    if (is_there) *c += strlen(markup);
    return is_there;
}

/* Follows the file's own lines, with their tags, CDATA marks and entities, up to the place. */
static int column_of(epi_eq_place place) {
    const epi_node *node = place.source->node;
    const int wanted = characters(line_start(place), original(place));
    const char *start = epi_node_text(node, "_source");
    const char *c = start ? strstr(start, "<equations") : NULL;
    if (!c || !(c = strchr(c, '>'))) return wanted + 1;
    int lines = epi_eq_line(place) - node->site.line, passed = 0;
    bool is_verbatim = false, is_comment = false;
    for (c++; *c;) {
        if (!is_comment && skip(&c, is_verbatim ? "]]>" : "<![CDATA[")) {
            is_verbatim = !is_verbatim;
        } else if (!is_verbatim && skip(&c, is_comment ? "-->" : "<!--")) {
            is_comment = !is_comment;
        } else if (!lines && !is_comment && passed++ == wanted) {
            break;
        } else if (*c == '\n') {
            start = ++c;
            lines--;
        } else {
            if (*c == '&' && !is_verbatim && !is_comment && strchr(c, ';')) c = strchr(c, ';');
            do c++;
            while (epi_is_continuation(*c));
        }
    }
    return characters(start, c) + 1;
}

/* The line without its indentation, and in *offset the characters that come before the place. */
static const char *excerpt(epi_ctx *cx, epi_eq_place place, int *offset) {
    const char *at = original(place), *start = line_start(place), *end = at + strcspn(at, "\n");
    while (start < at && (*start == ' ' || *start == '\t')) start++;
    while (end > at && strchr(" \t\r", end[-1])) end--;
    const char *from = at - start > SHOWN_BEFORE ? at - SHOWN_BEFORE : start;
    const char *to = end - at > SHOWN_AFTER ? at + SHOWN_AFTER : end;
    while (from > start && epi_is_continuation(*from)) from--;
    while (epi_is_continuation(*to)) to++;
    char *text = epi_format(cx, "%s%.*s%s", from > start ? "..." : "", (int)(to - from), from,
                            to < end ? "..." : "");
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ') *c = ' ';
    *offset = characters(from, at) + (from > start ? (int)strlen("...") : 0);
    return text;
}

const char *epi_eq_quote(epi_ctx *cx, epi_eq_place place) {
    int offset;
    return excerpt(cx, place, &offset);
}

static epi_site site_of(epi_eq_place place) {
    epi_site site = *place.source->owner;
    if (!place.source->node->site.file) return site; /* of the built-in library */
    site.file = place.source->node->site.file;
    site.line = epi_eq_line(place);
    site.column = column_of(place);
    return site;
}

static const char *with_caret(epi_ctx *cx, epi_eq_place place, const char *message) {
    int offset;
    const char *line = excerpt(cx, place, &offset);
    return epi_format(cx, "%s\n    %s\n    %*s^", message, line, offset, "");
}

void epi_eq_fail_as(epi_ctx *cx, epi_fault fault, epi_eq_place place, const char *message) {
    const epi_site site = site_of(place);
    epi_raise_at(cx, fault, &site, "%s", with_caret(cx, place, message));
}

void epi_eq_fail(epi_ctx *cx, epi_eq_place place, const char *format, ...) {
    char message[sizeof cx->problem.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    epi_eq_fail_as(cx, cx->fault, place, message);
}

void epi_eq_warn(epi_ctx *cx, epi_eq_place place, const char *message) {
    const epi_site site = site_of(place);
    epi_warn(cx, &site, "%s", with_caret(cx, place, message));
}
