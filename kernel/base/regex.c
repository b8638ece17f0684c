/* Matching by backtracking, with the choices on a stack of our own and a limit on the work. */
#include "kernel/base/regex.h"

#include "kernel/base/regex_program.h"

enum { MOST_WORK = 50000000, MOST_CHOICES = 4000000, NOWHERE = -1 };

/* A step to try at a position, or for a negative `step`, the old position of slot ~step. */
typedef struct {
    int step, at;
} choice;

typedef struct {
    epi_ctx *cx;
    const char *pattern, *text;
    int length, work;
    epi_re_program program;
    int *slots;
    EPI_VECTOR(choice) choices;
} matcher;

static int run(matcher *m, int step, int at, int required_end);

static void forget(matcher *m) {
    m->choices.count = 0;
    for (int k = 0; k < m->program.slots; k++) m->slots[k] = NOWHERE;
}

static matcher matcher_new(epi_ctx *cx, const char *pattern, const char *text) {
    matcher m = {cx, pattern, text, (int)strlen(text), .program = epi_re_compile(cx, pattern)};
    m.slots = EPI_NEW(cx, int, m.program.slots);
    forget(&m);
    return m;
}

static bool is_word(char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
           c & 0x80;
}

static bool is_anchored(const matcher *m, int anchor, int at) {
    const char *p = m->text + at;
    switch (anchor) {
    case 'A': return !at;
    case 'z': return !*p;
    case 'Z': return !*p || epi_same(p, "\n") || epi_same(p, "\r\n");
    case '^': return !at || (p[-1] == '\n' && *p);
    case '$': return !*p || *p == '\n' || *p == '\r';
    default: return ((at && is_word(p[-1])) != is_word(*p)) == (anchor == 'b');
    }
}

/* These return the position after what they match, or NOWHERE. */

static int match_set(const matcher *m, const epi_re_step *s, int at) {
    const char *p = m->text + at;
    if (!*p) return NOWHERE;
    const uint32_t c = epi_utf8_next(&p);
    bool is_within = false;
    for (int k = s->x; k < s->x + s->y && !is_within; k++)
        is_within = c >= m->program.ranges.items[k].low && c <= m->program.ranges.items[k].high;
    return is_within == (s->op == EPI_RE_SET) ? (int)(p - m->text) : NOWHERE;
}

static int match_group_again(const matcher *m, int slot, int at) {
    const int start = m->slots[slot], length = m->slots[slot + 1] - start;
    if (start < 0 || length < 0 || strncmp(m->text + at, m->text + start, (size_t)length) != 0)
        return NOWHERE;
    return at + length;
}

static int match_look(matcher *m, int step, epi_re_look look, int at) {
    if (look == EPI_RE_ATOMIC) return run(m, step, at, NOWHERE);
    bool is_found = look < EPI_RE_BEHIND && run(m, step, at, NOWHERE) != NOWHERE;
    for (int from = at; look >= EPI_RE_BEHIND && from >= 0 && !is_found; from--)
        is_found = !epi_is_continuation(m->text[from]) && run(m, step, from, at) != NOWHERE;
    return is_found == (look == EPI_RE_AHEAD || look == EPI_RE_BEHIND) ? at : NOWHERE;
}

/* Drops the choices above `base`, but not what undoes their saved positions. */
static void commit(matcher *m, int base) {
    for (int k = base; k < m->choices.count; k++)
        if (m->choices.items[k].step < 0) m->choices.items[base++] = m->choices.items[k];
    m->choices.count = base;
}

static choice backtrack(matcher *m, int base) {
    while (m->choices.count > base) {
        const choice c = m->choices.items[--m->choices.count];
        if (c.step >= 0) return c;
        m->slots[~c.step] = c.at;
    }
    return (choice){0, NOWHERE};
}

/* Does one step other than a match. */
static choice advance(matcher *m, int step, int at) {
    const epi_re_step *s = &m->program.steps.items[step];
    switch (s->op) {
    case EPI_RE_JUMP: return (choice){step + s->x, at};
    case EPI_RE_FORK:
        EPI_APPEND(m->cx, m->choices, (choice){step + s->y, at});
        return (choice){step + s->x, at};
    case EPI_RE_SAVE:
        EPI_APPEND(m->cx, m->choices, (choice){~s->x, m->slots[s->x]});
        m->slots[s->x] = at;
        return (choice){step + 1, at};
    case EPI_RE_PROGRESS: return (choice){step + (m->slots[s->x] == at ? s->y : 1), at};
    case EPI_RE_ANCHOR: return (choice){step + 1, is_anchored(m, s->x, at) ? at : NOWHERE};
    case EPI_RE_REPEAT: return (choice){step + 1, match_group_again(m, s->x, at)};
    case EPI_RE_LOOK: return (choice){step + s->y, match_look(m, step + 1, s->x, at)};
    default: return (choice){step + 1, match_set(m, s, at)};
    }
}

static int run(matcher *m, int step, int at, int required_end) {
    const int base = m->choices.count;
    for (choice c = {step, at}; c.at != NOWHERE;) {
        if (++m->work > MOST_WORK || m->choices.count > MOST_CHOICES)
            epi_raise(m->cx,
                      "the regular expression '%.200s' takes too long to match; avoid one "
                      "repetition inside another",
                      m->pattern);
        const bool is_end = m->program.steps.items[c.step].op == EPI_RE_MATCH;
        if (is_end && (required_end == NOWHERE || c.at == required_end)) {
            commit(m, base);
            return c.at;
        }
        if (!is_end) c = advance(m, c.step, c.at);
        if (is_end || c.at == NOWHERE) c = backtrack(m, base);
    }
    return NOWHERE;
}

/* Finds the next match, from slots[0] to slots[1]. */
static bool find_next(matcher *m) {
    const int from = m->slots[1] + (m->slots[0] == m->slots[1]);
    forget(m);
    for (int at = from; at <= m->length; at++)
        if (!epi_is_continuation(m->text[at]) && run(m, 0, at, NOWHERE) != NOWHERE) return true;
    return false;
}

bool epi_regex_matches(epi_ctx *cx, const char *pattern, const char *text,
                       epi_match_extent extent) {
    matcher m = matcher_new(cx, pattern, text);
    return extent == EPI_MATCH_WHOLE ? run(&m, 0, 0, m.length) != NOWHERE : find_next(&m);
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* Adds the group whose number is at p, taking as many digits as still name one. Returns their end.
 */
static const char *add_group(const matcher *m, epi_text *out, const char *p) {
    const int groups = m->program.groups.count;
    if (!is_digit(*p) || *p - '0' >= groups)
        epi_raise(m->cx,
                  "in a replacement, $ must be followed by a group's number, from 0 to %d; for a "
                  "$, write \\$",
                  groups - 1);
    int n = *p++ - '0';
    while (is_digit(*p) && 10 * n + *p - '0' < groups) n = 10 * n + *p++ - '0';
    const int *span = m->slots + m->program.groups.items[n];
    if (span[0] != NOWHERE && span[1] > span[0])
        epi_text_add(out, m->text + span[0], (size_t)(span[1] - span[0]));
    return p;
}

static void add_replacement(const matcher *m, epi_text *out, const char *p) {
    while (*p) {
        if (*p == '$') {
            p = add_group(m, out, p + 1);
            continue;
        }
        if (*p == '\\' && !*++p) epi_raise(m->cx, "a replacement cannot end in a backslash");
        epi_text_add(out, p++, 1);
    }
}

const char *epi_regex_replace(epi_ctx *cx, const char *pattern, const char *text,
                              const char *replacement, epi_replace_extent extent) {
    matcher m = matcher_new(cx, pattern, text);
    epi_text out = {.cx = cx};
    int copied = 0;
    while (find_next(&m)) {
        epi_text_add(&out, text + copied, (size_t)(m.slots[0] - copied));
        add_replacement(&m, &out, replacement);
        copied = m.slots[1];
        if (extent == EPI_REPLACE_FIRST) break;
    }
    epi_text_add(&out, text + copied, (size_t)(m.length - copied));
    return out.chars;
}

int epi_regex_split(epi_ctx *cx, const char *pattern, const char *text, const char ***pieces) {
    matcher m = matcher_new(cx, pattern, text);
    EPI_VECTOR(const char *) list = {0};
    int start = 0;
    while (find_next(&m)) {
        if (m.slots[1])
            EPI_APPEND(cx, list, epi_copy_text(cx, text + start, (size_t)(m.slots[0] - start)));
        start = m.slots[1];
    }
    EPI_APPEND(cx, list, text + start);
    while (*text && list.count && !*list.items[list.count - 1]) list.count--;
    *pieces = list.items;
    return list.count;
}
