/* From a Perl-style pattern to a program, in one pass. */
#include "kernel/base/regex_program.h"

#include <stdlib.h>

enum { DEEPEST_GROUP = 100, LONGEST_PROGRAM = 100000, UNBOUNDED = -1, LAST_CHARACTER = 0x10ffff };
enum { IGNORE_CASE = 1, DOT_ALL = 2, MULTILINE = 4 };

typedef struct {
    epi_ctx *cx;
    const char *pattern, *at;
    int depth;
    unsigned flags;
    bool is_quoting; /* between \Q and \E */
    epi_re_program out;
} compiler;

static void alternatives(compiler *c);

_Noreturn static void bad(const compiler *c, const char *problem) {
    epi_raise(c->cx, "bad regular expression '%.200s': %s", c->pattern, problem);
}

static bool accept(compiler *c, const char *text) {
    if (strncmp(c->at, text, strlen(text)) != 0) return false;
    c->at += strlen(text);
    return true;
}

static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }
static int here(const compiler *c) { return c->out.steps.count; }

static int emit(compiler *c, epi_re_op op, int x, int y) {
    if (here(c) > LONGEST_PROGRAM) bad(c, "it is too large");
    EPI_APPEND(c->cx, c->out.steps, (epi_re_step){op, x, y});
    return here(c) - 1;
}

static void insert(compiler *c, int place, epi_re_op op, int x, int y) {
    const int moved = emit(c, op, x, y) - place;
    epi_re_step *step = c->out.steps.items + place;
    memmove(step + 1, step, (size_t)moved * sizeof *step);
    *step = (epi_re_step){op, x, y};
}

/* Sets of characters */

static void add_range(compiler *c, uint32_t low, uint32_t high) {
    EPI_APPEND(c->cx, c->out.ranges, (epi_re_range){low, high});
    for (uint32_t a = 'A'; c->flags & IGNORE_CASE && a <= 'a'; a += 'a' - 'A') {
        const uint32_t from = low > a ? low : a, to = high < a + 25 ? high : a + 25;
        if (from <= to) EPI_APPEND(c->cx, c->out.ranges, (epi_re_range){from ^ 0x20, to ^ 0x20});
    }
}

static void add_class(compiler *c, const char *ranges, bool is_complement) {
    uint32_t next = 0;
    for (; *ranges; next = (uint32_t)ranges[1] + 1, ranges += 2)
        EPI_APPEND(c->cx, c->out.ranges,
                   is_complement ? (epi_re_range){next, (uint32_t)ranges[0] - 1}
                                 : (epi_re_range){(uint32_t)ranges[0], (uint32_t)ranges[1]});
    if (is_complement) EPI_APPEND(c->cx, c->out.ranges, (epi_re_range){next, LAST_CHARACTER});
}

/* Adds a class such as \d or \P{Alpha}, if that is what comes next. */
static bool named_class(compiler *c) {
    static const struct {
        const char *name, *ranges; /* pairs of bounds, ascending */
    } classes[] = {
        {"d", "09"},
        {"w", "09AZ__az"},
        {"s", "\t\r  "},
        {"h", "\t\t  "},
        {"p{Lower}", "az"},
        {"p{Upper}", "AZ"},
        {"p{Alpha}", "AZaz"},
        {"p{Digit}", "09"},
        {"p{Alnum}", "09AZaz"},
        {"p{Punct}", "!/:@[`{~"},
        {"p{Space}", "\t\r  "},
        {"p{Blank}", "\t\t  "},
        {"p{XDigit}", "09AFaf"},
        {"p{Graph}", "!~"},
        {"p{Print}", " ~"},
    };
    for (int k = 0; c->at[0] == '\\' && k < EPI_COUNT(classes); k++) {
        const char *name = classes[k].name;
        if ((c->at[1] | 0x20) != *name || strncmp(c->at + 2, name + 1, strlen(name + 1)) != 0)
            continue;
        add_class(c, classes[k].ranges, c->at[1] != *name);
        c->at += 1 + strlen(name);
        return true;
    }
    return false;
}

static uint32_t character_code(compiler *c, const char *digits, int radix, size_t fewest,
                               size_t most) {
    size_t count = strspn(c->at, digits);
    if (count < fewest) bad(c, "a character code has too few digits");
    if (count > most) count = most;
    c->at += count;
    return (uint32_t)strtoul(epi_copy_text(c->cx, c->at - count, count), NULL, radix);
}

static uint32_t character(compiler *c) {
    static const char letters[] = "tnrfae", meanings[] = "\t\n\r\f\a\033",
                      hex[] = "0123456789abcdefABCDEF";
    if (c->is_quoting || !accept(c, "\\")) return epi_utf8_next(&c->at);
    if (!*c->at) bad(c, "it ends in a backslash");
    if (accept(c, "x")) return character_code(c, hex, 16, 2, 2);
    if (accept(c, "u")) return character_code(c, hex, 16, 4, 4);
    if (accept(c, "0")) return character_code(c, "01234567", 8, 1, 3);
    if (is_one_of(*c->at, letters)) return (uint32_t)meanings[strchr(letters, *c->at++) - letters];
    if ((*c->at | 0x20) >= 'a' && (*c->at | 0x20) <= 'z')
        bad(c, epi_format(c->cx, "the escape \\%c is not supported", *c->at));
    return epi_utf8_next(&c->at);
}

static void bracket_items(compiler *c) {
    do {
        if (!*c->at) bad(c, "a [ has no closing ]");
        if (*c->at == '[' || accept(c, "&&"))
            bad(c, "sets cannot be nested or intersected; for a [, write \\[");
        if (named_class(c)) continue;
        const uint32_t low = character(c);
        const bool is_range = c->at[0] == '-' && c->at[1] && c->at[1] != ']';
        c->at += is_range;
        const uint32_t high = is_range ? character(c) : low;
        if (high < low) bad(c, "a range of characters is backwards");
        add_range(c, low, high);
    } while (!accept(c, "]"));
}

static void one_character(compiler *c) {
    const int first = c->out.ranges.count;
    bool is_negated = false;
    if (!c->is_quoting && accept(c, "[")) {
        is_negated = accept(c, "^");
        bracket_items(c);
    } else if (!c->is_quoting && accept(c, ".")) {
        is_negated = true;
        add_class(c, c->flags & DOT_ALL ? "" : "\n\n\r\r", false);
    } else if (c->is_quoting || !named_class(c)) {
        const uint32_t only = character(c);
        add_range(c, only, only);
    }
    emit(c, is_negated ? EPI_RE_NOT_SET : EPI_RE_SET, first, c->out.ranges.count - first);
}

/* Groups */

static int new_slots(compiler *c, int count) { return (c->out.slots += count) - count; }

static void capture(compiler *c) {
    const int slot = new_slots(c, 2);
    EPI_APPEND(c->cx, c->out.groups, slot);
    emit(c, EPI_RE_SAVE, slot, 0);
    alternatives(c);
    emit(c, EPI_RE_SAVE, slot + 1, 0);
}

/* Makes the steps from `start` on a program of their own. */
static void enclose(compiler *c, int start, epi_re_look look) {
    emit(c, EPI_RE_MATCH, 0, 0);
    insert(c, start, EPI_RE_LOOK, (int)look, here(c) + 1 - start);
}

static void read_flags(compiler *c) {
    static const char letters[] = "ism";
    for (bool is_on = true; is_one_of(*c->at, "ism-"); c->at++) {
        const unsigned flag = *c->at == '-' ? 0 : 1U << (strchr(letters, *c->at) - letters);
        is_on = is_on && flag;
        c->flags = is_on ? c->flags | flag : c->flags & ~flag;
    }
}

static void group(compiler *c) {
    static const char *const looks[] = {"?>", "?=", "?!", "?<=", "?<!"};
    const unsigned flags = c->flags;
    const int start = here(c);
    int look = 0;
    while (look < EPI_COUNT(looks) && !accept(c, looks[look])) look++;
    if (look < EPI_COUNT(looks)) {
        alternatives(c);
        enclose(c, start, look);
    } else if (accept(c, "?")) {
        read_flags(c);
        if (accept(c, ")")) return;
        if (!accept(c, ":")) bad(c, "this kind of (? group is not supported");
        alternatives(c);
    } else {
        capture(c);
    }
    if (!accept(c, ")")) bad(c, "a ( has no closing )");
    c->flags = flags;
}

static void atom(compiler *c) {
    const char first = (char)(c->is_quoting ? 0 : *c->at),
               escape = (char)(first == '\\' ? c->at[1] : 0);
    if (is_one_of(first, "*+?{"))
        bad(c, epi_format(c->cx, "there is nothing for %c to repeat", first));
    if (first == '(') {
        c->at++;
        group(c);
    } else if (is_one_of(first, "^$")) {
        c->at++;
        emit(c, EPI_RE_ANCHOR, c->flags & MULTILINE ? first : first == '^' ? 'A' : 'Z', 0);
    } else if (is_one_of(escape, "AzZbB")) {
        c->at += 2;
        emit(c, EPI_RE_ANCHOR, escape, 0);
    } else if (is_one_of(escape, "123456789")) {
        if (escape - '0' >= c->out.groups.count) bad(c, "it refers back to a group that it lacks");
        c->at += 2;
        emit(c, EPI_RE_REPEAT, c->out.groups.items[escape - '0'], 0);
    } else {
        one_character(c);
    }
}

/* Repetition */

typedef struct {
    int fewest, most;
} bounds;

static int read_count(compiler *c) {
    if (!is_one_of(*c->at, "0123456789"))
        bad(c, "expected a count as in {2} or {2,5}; for a {, write \\{");
    return (int)character_code(c, "0123456789", 10, 1, 9);
}

static bool read_bounds(compiler *c, bounds *b) {
    if (is_one_of(*c->at, "*+?")) {
        const char mark = *c->at++;
        *b = (bounds){mark == '+', mark == '?' ? 1 : UNBOUNDED};
        return true;
    }
    if (!accept(c, "{")) return false;
    b->most = b->fewest = read_count(c);
    if (accept(c, ",")) b->most = *c->at == '}' ? UNBOUNDED : read_count(c);
    if (!accept(c, "}") || (b->most != UNBOUNDED && b->most < b->fewest))
        bad(c, "a count in { } is malformed");
    if (b->fewest > LONGEST_PROGRAM || b->most > LONGEST_PROGRAM) bad(c, "it is too large");
    return true;
}

static void emit_all(compiler *c, const epi_re_step *steps, int count) {
    for (int k = 0; k < count; k++) emit(c, steps[k].op, steps[k].x, steps[k].y);
}

static void emit_fork(compiler *c, int skip, bool is_lazy) {
    emit(c, EPI_RE_FORK, is_lazy ? skip : 1, is_lazy ? 1 : skip);
}

/* Writes out the steps from `start` on as often as the bounds ask. */
static void repeat(compiler *c, int start, bounds b) {
    const bool is_lazy = accept(c, "?"), is_possessive = !is_lazy && accept(c, "+");
    const int count = here(c) - start;
    epi_re_step *body = EPI_NEW(c->cx, epi_re_step, count);
    memcpy(body, c->out.steps.items + start, (size_t)count * sizeof *body);
    c->out.steps.count = start;
    for (int k = 0; k < b.fewest; k++) emit_all(c, body, count);
    for (int left = b.most - b.fewest; left > 0; left--) {
        if ((int64_t)left * (count + 1) > LONGEST_PROGRAM) bad(c, "it is too large");
        emit_fork(c, left * (count + 1), is_lazy);
        emit_all(c, body, count);
    }
    if (b.most == UNBOUNDED) {
        const int slot = new_slots(c, 1);
        emit_fork(c, count + 4, is_lazy);
        emit(c, EPI_RE_SAVE, slot, 0);
        emit_all(c, body, count);
        emit(c, EPI_RE_PROGRESS, slot, 2);
        emit(c, EPI_RE_JUMP, -(count + 3), 0);
    }
    if (is_possessive) enclose(c, start, EPI_RE_ATOMIC);
}

static void follow_quoting(compiler *c) {
    while (accept(c, c->is_quoting ? "\\E" : "\\Q")) c->is_quoting = !c->is_quoting;
}

static void sequence(compiler *c) {
    follow_quoting(c);
    while (*c->at && (c->is_quoting || !is_one_of(*c->at, "|)"))) {
        const int start = here(c);
        atom(c);
        follow_quoting(c);
        bounds b;
        if (!c->is_quoting && read_bounds(c, &b)) repeat(c, start, b);
        follow_quoting(c);
    }
}

static void alternatives(compiler *c) {
    if (++c->depth > DEEPEST_GROUP) bad(c, "its groups are nested too deeply");
    epi_ints exits = {0};
    for (;;) {
        const int start = here(c);
        sequence(c);
        if (!accept(c, "|")) break;
        insert(c, start, EPI_RE_FORK, 1, here(c) + 2 - start);
        EPI_APPEND(c->cx, exits, emit(c, EPI_RE_JUMP, 0, 0));
    }
    for (int k = 0; k < exits.count; k++)
        c->out.steps.items[exits.items[k]].x = here(c) - exits.items[k];
    c->depth--;
}

epi_re_program epi_re_compile(epi_ctx *cx, const char *pattern) {
    compiler c = {cx, pattern, pattern};
    capture(&c);
    if (*c.at) bad(&c, "a ) has no opening (");
    emit(&c, EPI_RE_MATCH, 0, 0);
    return c.out;
}
