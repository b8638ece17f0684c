/* Lexemes: names, symbols, numbers and strings. */
#include "kernel/expr/lexer.h"

#include "kernel/value/decimal.h"

#include <errno.h>
#include <stdlib.h>

enum { CONTEXT_BEFORE = 40, CONTEXT_AFTER = 20 };

/* Up to CONTEXT_BEFORE and CONTEXT_AFTER bytes around `at`, on one line. */
static const char *excerpt(epi_ctx *cx, const char *text, const char *at) {
    const char *from = at - text > CONTEXT_BEFORE ? at - CONTEXT_BEFORE : text;
    const char *to = at + strnlen(at, CONTEXT_AFTER);
    while (from > text && epi_is_continuation(*from)) from--;
    while (epi_is_continuation(*to)) to++;
    char *line = epi_format(cx, "%s%.*s%s", from > text ? "..." : "", (int)(to - from), from,
                            *to ? "..." : "");
    for (char *p = line; *p; p++)
        if ((unsigned char)*p < ' ') *p = ' ';
    return line;
}

void epi_syntax_error(const epi_lexer *lexer, const char *problem) {
    epi_ctx *cx = lexer->cx;
    if (lexer->complain) lexer->complain(lexer, problem);
    int column = 1;
    for (const char *p = lexer->text; p < lexer->start; p++) column += !epi_is_continuation(*p);
    epi_raise(cx, "syntax error at %s of '%s': %s",
              *lexer->start ? epi_format(cx, "character %d", column) : "the end",
              excerpt(cx, lexer->text, lexer->start), problem);
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static int lower(char c) { return c | 0x20; }
static bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }

const char *epi_skip_word(const char *text, const char *others) {
    while (is_letter(*text) || is_digit(*text) || (*text && strchr(others, *text))) text++;
    return text;
}

static void skip_blanks(epi_lexer *lexer) {
    for (const char *p = lexer->end;;) {
        lexer->start = p += strspn(p, " \t\n\r\f");
        if (p[0] != '/' || (p[1] != '/' && p[1] != '*')) return;
        if (p[1] == '/') {
            p += strcspn(p, "\n\r");
            continue;
        }
        p = strstr(p + 2, "*/");
        if (!p) epi_syntax_error(lexer, "this comment has no closing */");
        p += 2;
    }
}

static bool spells(const epi_lexer *lexer, const char *const words[3]) {
    const size_t length = (size_t)(lexer->end - lexer->start);
    for (int k = 0; k < 3; k++)
        if (strlen(words[k]) == length && !memcmp(words[k], lexer->start, length)) return true;
    return false;
}

static void lex_name(epi_lexer *lexer) {
    static const char *const trues[] = {"true", "True", "TRUE"}, *const falses[] = {
                                                                     "false", "False", "FALSE"};
    const char *p = epi_skip_word(lexer->start, "_$@");
    while (p[0] == ':' && p[1] == ':') p = epi_skip_word(p + 2, "_$@");
    lexer->end = p;
    lexer->value = epi_bool(spells(lexer, trues));
    if (!lexer->value.integer && !spells(lexer, falses)) lexer->lexeme = EPI_LEX_NAME;
}

static epi_kind lex_whole_suffix(epi_lexer *lexer) {
    const char *p = lexer->end;
    const epi_kind kind = lower(*p) == 'l'                         ? EPI_LONG
                          : lower(*p) == 's'                       ? EPI_SHORT
                          : lower(*p) == 'u' && lower(p[1]) == 'b' ? EPI_BYTE
                                                                   : EPI_INT;
    lexer->end += kind == EPI_BYTE ? 2 : kind != EPI_INT;
    return kind;
}

static bool is_hexadecimal(const char *digits) {
    return digits[0] == '0' && lower(digits[1]) == 'x';
}

/* Only Ptolemy II has octal literals, and never a negative one. Where it takes a large number as a
 * long, ordinary arithmetic has a double, unless that would lose digits that a long keeps. */
static void lex_whole(epi_lexer *lexer, const char *digits, bool is_negative) {
    const bool is_ordinary = lexer->dialect == EPI_DIALECT_PLAIN;
    char *end;
    errno = 0;
    const uint64_t size =
        strtoull(digits, &end, (is_negative || is_ordinary) && !is_hexadecimal(digits) ? 10 : 0);
    if (is_digit(*end)) epi_syntax_error(lexer, "a leading 0 makes a number octal; remove it");
    const bool is_huge = errno || size > (uint64_t)INT64_MAX + is_negative;
    const int64_t i = (int64_t)(is_negative ? 0 - size : size);
    lexer->end = end;
    const epi_kind kind = lex_whole_suffix(lexer);
    const bool is_large = kind == EPI_INT && (is_huge || i != (int32_t)i);
    if (is_ordinary && is_large && !is_huge && size <= UINT64_C(1) << 53) {
        lexer->value = epi_double((double)i);
    } else if (is_ordinary && is_large && is_huge && !is_hexadecimal(digits)) {
        lexer->value = epi_double((is_negative ? -1 : 1) * epi_strtod(digits, &lexer->end));
    } else {
        if (is_huge)
            epi_syntax_error(lexer,
                             "this number does not fit a long; write it with a decimal point");
        lexer->value = epi_whole(is_large ? EPI_LONG : kind, i);
        if (lexer->value.integer != i && (kind == EPI_SHORT || is_ordinary))
            epi_syntax_error(lexer, kind == EPI_SHORT ? "this number does not fit a short"
                                                      : "this number does not fit a byte");
    }
}

static bool starts_whole(const char *p) {
    if (!is_digit(*p)) return false;
    if (is_hexadecimal(p)) return true;
    const char *after_digits = p + strspn(p, "0123456789"), *after_real;
    if (*after_digits == '.') return !is_digit(after_digits[1]);
    epi_strtod(p, &after_real);
    return after_real == after_digits && !(*after_real && strchr("dDfFij", *after_real));
}

static void lex_real(epi_lexer *lexer) {
    const double x = epi_strtod(lexer->start, &lexer->end);
    const char suffix = *lexer->end;
    lexer->value = suffix == 'i' || suffix == 'j' ? epi_complex(lexer->cx, 0, x)
                   : lower(suffix) == 'f'         ? epi_float(x)
                                                  : epi_double(x);
    if (lexer->value.kind != EPI_DOUBLE || lower(suffix) == 'd') lexer->end++;
}

/* Adds the character that the escape at p, after its backslash, stands for. Returns its end. */
static const char *add_escape(epi_lexer *lexer, epi_text *text, const char *p) {
    static const char letters[] = "ntbrf\\'\"", meanings[] = "\n\t\b\r\f\\'\"";
    if (*p && strchr(letters, *p)) {
        epi_text_add(text, &meanings[strchr(letters, *p) - letters], 1);
        return p + 1;
    }
    const char *first = p;
    int code = 0;
    while (*p >= '0' && *p <= '7' && p - first < 3 && code < 32) code = 8 * code + *p++ - '0';
    if (!code) {
        lexer->start = first - 1;
        epi_syntax_error(lexer, p == first
                                    ? "unknown escape in a string; write \\\\ for a backslash"
                                    : "a string cannot hold the null character");
    }
    if (code < 0x80)
        epi_text_printf(text, "%c", code);
    else
        epi_text_printf(text, "%c%c", 0xc0 | code >> 6, 0x80 | (code & 0x3f));
    return p;
}

static void lex_string(epi_lexer *lexer) {
    const char stops[] = {*lexer->start, '\\', '\0'}, *p = lexer->start + 1;
    epi_text text = {.cx = lexer->cx};
    for (;;) {
        const size_t run = strcspn(p, stops);
        epi_text_add(&text, p, run);
        p += run;
        if (!*p) epi_syntax_error(lexer, "this string has no closing quote");
        if (*p != '\\') break;
        p = add_escape(lexer, &text, p + 1);
    }
    lexer->end = p + 1;
    lexer->value = epi_string_of(lexer->cx, text.chars, text.length);
}

/* Any other character is a symbol too, which no rule of the grammar then accepts. */
static void lex_symbol(epi_lexer *lexer) {
    static const char *const compounds[] = {
        ">>>", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "{|", "|}"};
    const char *p = lexer->end = lexer->start;
    lexer->lexeme = EPI_LEX_SYMBOL;
    for (int k = 0; k < EPI_COUNT(compounds); k++) {
        if (*p != *compounds[k] || strncmp(p, compounds[k], strlen(compounds[k])) != 0) continue;
        lexer->end += strlen(compounds[k]);
        return;
    }
    if (lexer->complain && (!strncmp(p, "..", 2) || !strncmp(p, ":=", 2))) lexer->end++;
    epi_utf8_next(&lexer->end);
}

void epi_lex(epi_lexer *lexer) {
    lexer->behind = lexer->end;
    skip_blanks(lexer);
    const char *p = lexer->end = lexer->start;
    lexer->lexeme = EPI_LEX_LITERAL;
    if (!*p)
        lexer->lexeme = EPI_LEX_END;
    else if (is_letter(*p) || *p == '_')
        lex_name(lexer);
    else if (starts_whole(p))
        lex_whole(lexer, p, false);
    else if (is_digit(p[*p == '.']))
        lex_real(lexer);
    else if (*p == '"' || (*p == '\'' && !lexer->complain))
        lex_string(lexer);
    else
        lex_symbol(lexer);
}

bool epi_lex_negative(epi_lexer *lexer) {
    epi_lexer ahead = *lexer;
    skip_blanks(&ahead);
    if (!starts_whole(ahead.start)) return false;
    lexer->lexeme = EPI_LEX_LITERAL;
    lex_whole(lexer, ahead.start, true);
    return true;
}
