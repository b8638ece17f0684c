/* PCRE2 finds the matches. Replacing and splitting follow Java, as Ptolemy II's users expect. */
#include "kernel/base/regex.h"

#include "kernel/base/text.h"
#include "kernel/base/utf8.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MOST_KIBIBYTES = 1 << 18 };

typedef struct {
    epi_ctx *cx;
    const char *pattern, *text;
    uint32_t options;
    bool finds_all;
    pcre2_code *code;
    pcre2_match_data *data;
    pcre2_match_context *limits;
    int groups;                     /* with the whole match, which is group 0 */
    EPI_VECTOR(PCRE2_SIZE *) found; /* for each match, the start and the end of each group */
} search;

_Noreturn static void fail(const search *s, int error) {
    PCRE2_UCHAR reason[256];
    pcre2_get_error_message(error, reason, sizeof reason);
    if (error == PCRE2_ERROR_MATCHLIMIT)
        epi_raise(s->cx,
                  "the regular expression '%.200s' takes too long to match; avoid one repetition "
                  "inside another",
                  s->pattern);
    epi_raise(s->cx, "in the regular expression '%.200s': %s", s->pattern, reason);
}

static void find_matches(void *arg) {
    search *s = arg;
    int error;
    PCRE2_SIZE at;
    s->code = pcre2_compile((PCRE2_SPTR)s->pattern, PCRE2_ZERO_TERMINATED,
                            PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C | s->options, &error, &at, NULL);
    if (!s->code) fail(s, error);
    s->data = pcre2_match_data_create_from_pattern(s->code, NULL);
    s->limits = pcre2_match_context_create(NULL);
    if (!s->data || !s->limits) fail(s, PCRE2_ERROR_NOMEMORY);
    pcre2_set_heap_limit(s->limits, MOST_KIBIBYTES);
    s->groups = (int)pcre2_get_ovector_count(s->data);
    const size_t length = strlen(s->text), size = 2 * (size_t)s->groups * sizeof at;
    const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(s->data);
    for (at = 0; at <= length && (s->finds_all || !s->found.count);) {
        error = pcre2_match(s->code, (PCRE2_SPTR)s->text, length, at, at ? PCRE2_NO_UTF_CHECK : 0,
                            s->data, s->limits);
        if (error == PCRE2_ERROR_NOMATCH) return;
        if (error < 0) fail(s, error);
        EPI_APPEND(s->cx, s->found, memcpy(epi_alloc(s->cx, size), spans, size));
        at = spans[1] + (spans[0] == spans[1]);
        while (at < length && epi_is_continuation(s->text[at])) at++;
    }
}

static search searched(search s) {
    const bool ok = epi_try(s.cx, find_matches, &s);
    pcre2_match_context_free(s.limits);
    pcre2_match_data_free(s.data);
    pcre2_code_free(s.code);
    if (!ok) epi_reraise(s.cx);
    return s;
}

bool epi_regex_matches(epi_ctx *cx, const char *pattern, const char *text,
                       epi_match_extent extent) {
    return searched((search){cx, pattern, text,
                             extent == EPI_MATCH_WHOLE ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0})
        .found.count;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* Adds the group whose number is at p, taking as many digits as still name one. Returns their end.
 */
static const char *add_group(const search *s, const PCRE2_SIZE *spans, epi_text *out,
                             const char *p) {
    if (!is_digit(*p) || *p - '0' >= s->groups)
        epi_raise(s->cx,
                  "in a replacement, $ must be followed by a group's number, from 0 to %d; for a "
                  "$, write \\$",
                  s->groups - 1);
    int n = *p++ - '0';
    while (is_digit(*p) && 10 * n + *p - '0' < s->groups) n = 10 * n + *p++ - '0';
    const PCRE2_SIZE *span = spans + 2 * (size_t)n;
    if (span[1] > span[0]) epi_text_add(out, s->text + span[0], span[1] - span[0]);
    return p;
}

const char *epi_regex_replace(epi_ctx *cx, const char *pattern, const char *text,
                              const char *replacement, epi_replace_extent extent) {
    const search s = searched((search){cx, pattern, text, 0, extent == EPI_REPLACE_ALL});
    epi_text out = {.cx = cx};
    size_t copied = 0;
    for (int i = 0; i < s.found.count; copied = s.found.items[i++][1]) {
        epi_text_add(&out, text + copied, s.found.items[i][0] - copied);
        for (const char *p = replacement; *p;) {
            if (*p == '$') {
                p = add_group(&s, s.found.items[i], &out, p + 1);
                continue;
            }
            if (*p == '\\' && !*++p) epi_raise(cx, "a replacement cannot end in a backslash");
            epi_text_add(&out, p++, 1);
        }
    }
    epi_text_add(&out, text + copied, strlen(text + copied));
    return out.chars;
}

int epi_regex_split(epi_ctx *cx, const char *pattern, const char *text, const char ***pieces) {
    const search s = searched((search){cx, pattern, text, 0, true});
    EPI_VECTOR(const char *) list = {0};
    size_t start = 0;
    for (int i = 0; i < s.found.count; start = s.found.items[i++][1])
        if (s.found.items[i][1])
            EPI_APPEND(cx, list, epi_copy_text(cx, text + start, s.found.items[i][0] - start));
    EPI_APPEND(cx, list, text + start);
    while (*text && list.count && !*list.items[list.count - 1]) list.count--;
    *pieces = list.items;
    return list.count;
}
