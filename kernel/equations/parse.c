/* The grammar of statements. That of their expressions is kernel/expr's. */
#include "kernel/equations/syntax.h"
#include "kernel/expr/lexer.h"

typedef struct {
    epi_lexer in;
    epi_eq_statement statement;
} parser;

static const char *const keywords[] = {
    [EPI_EQ_INITIAL] = "initial", [EPI_EQ_UNKNOWN] = "unknown", [EPI_EQ_WHEN] = "when",
    [EPI_EQ_EVERY] = "every",     [EPI_EQ_KEEP] = "keep",       [EPI_EQ_ASSERT] = "assert"};

/* Lines */

static bool starts_clause(const char *line) {
    for (int form = EPI_EQ_WHEN; form <= EPI_EQ_KEEP; form++) {
        const size_t length = strlen(keywords[form]);
        if (!strncmp(line, keywords[form], length) && epi_skip_word(line, "_") == line + length)
            return true;
    }
    return false;
}

/* After a semicolon a statement goes on only if more assignments follow. */
static bool holds_assignments(const char *rest) {
    while (rest += strspn(rest, " \t\r\n"), !strncmp(rest, "//", 2)) rest += strcspn(rest, "\n");
    const char *colon = rest + strcspn(rest, ":\n");
    return !strncmp(colon, ":=", 2) && !starts_clause(rest);
}

/* The end of a comment or a string that starts at c, or c. */
static char *skip_aside(char *c) {
    if (!strncmp(c, "//", 2)) return c + strcspn(c, "\n");
    if (!strncmp(c, "/*", 2)) return strstr(c + 2, "*/") ? strstr(c + 2, "*/") + 2 : c + strlen(c);
    if (*c != '"') return c;
    for (c++; *c && *c != '"' && *c != '\n'; c++) c += *c == '\\' && c[1];
    return c + (*c == '"');
}

/* A line goes on after an operator or a comma, and within brackets. */
static char *end_of_statement(char *c) {
    int depth = 0;
    for (char last = '\0'; *c;) {
        char *after = skip_aside(c);
        if (after != c) {
            if (*c == '"') last = '"';
            c = after;
            continue;
        }
        if (*c == '\n' && depth <= 0 &&
            (last == ';' ? !holds_assignments(c) : !last || !strchr("+-*/%^<>=!&|#~?:,.", last)))
            break;
        depth += !!strchr("([{", *c) - !!strchr(")]}", *c);
        /* The point of "2." is no operator. */
        if (!strchr(" \t\r\n\f", *c)) last = *c == '.' && last != '.' ? '0' : *c;
        if (*c == '.' && c[1] == '.') last = '.';
        c++;
    }
    return c;
}

/* Lexemes */

static bool is_at(const epi_lexer *in, const char *spelling) {
    return (size_t)(in->end - in->start) == strlen(spelling) &&
           !memcmp(in->start, spelling, strlen(spelling));
}

static bool accept(parser *p, const char *spelling) {
    if (!is_at(&p->in, spelling)) return false;
    epi_lex(&p->in);
    return true;
}

_Noreturn static void fail_at(const parser *p, const char *at, const char *message) {
    epi_eq_fail(p->in.cx, (epi_eq_place){p->statement.place.source, at}, "%s", message);
}

static void complain(const epi_lexer *in, const char *problem) {
    fail_at(in->user, in->lexeme == EPI_LEX_END && in->behind ? in->behind : in->start, problem);
}

static const char *found(const parser *p) {
    if (p->in.lexeme == EPI_LEX_END) return "the end of the line";
    const int length = (int)(p->in.end - p->in.start);
    return epi_format(p->in.cx, "'%.*s'", length < 40 ? length : 40, p->in.start);
}

_Noreturn static void expected(const parser *p, const char *what, const char *advice) {
    epi_syntax_error(&p->in, epi_format(p->in.cx, "expected %s, not %s%s%s", what, found(p),
                                        *advice ? "; " : "", advice));
}

/* Statements */

static const epi_expr *target(parser *p) {
    if (p->in.lexeme != EPI_LEX_NAME) expected(p, "the name of a variable", "");
    const epi_expr *expr = epi_expr_parse_next(&p->in);
    const epi_expr *name = expr->form == EPI_EXPR_CALL ? expr->operands[0] : expr;
    if (name->form != EPI_EXPR_NAME || (name != expr && (expr->count < 2 || expr->count > 3)))
        fail_at(p, expr->from,
                p->statement.form == EPI_EQ_DEFINITION
                    ? "the left side must be a variable, such as x or u(i), or else 0; write any "
                      "other equation as 0 = RIGHT - (LEFT)"
                    : "expected a variable, such as x or u(i)");
    return expr;
}

static void assignments(parser *p) {
    if (!accept(p, ":"))
        expected(p, "':' and assignments", is_at(&p->in, "=") ? "to compare, write ==" : "");
    for (bool starts_group = true;;) {
        const epi_expr *variable = target(p);
        if (!accept(p, ":=")) expected(p, "':='", "");
        const epi_eq_assignment assignment = {variable, epi_expr_parse_next(&p->in), starts_group};
        EPI_APPEND(p->in.cx, p->statement.assignments, assignment);
        starts_group = accept(p, ";");
        if (starts_group ? p->in.lexeme == EPI_LEX_END : !accept(p, ",")) return;
    }
}

/* A keyword is one only where a variable of its name could not stand. */
static epi_eq_form keyword(parser *p) {
    epi_lexer ahead = p->in;
    epi_lex(&ahead);
    if (is_at(&ahead, "=") || is_at(&ahead, "'")) return EPI_EQ_DEFINITION;
    epi_near near = {.wanted =
                         epi_copy_text(p->in.cx, p->in.start, (size_t)(p->in.end - p->in.start))};
    for (int form = 0; form < EPI_COUNT(keywords); form++) {
        if (!keywords[form]) continue;
        if (accept(p, keywords[form])) return (epi_eq_form)form;
        epi_near_offer(&near, keywords[form]);
    }
    if (p->in.lexeme != EPI_LEX_NAME ||
        (ahead.lexeme != EPI_LEX_NAME && ahead.lexeme != EPI_LEX_LITERAL))
        return EPI_EQ_DEFINITION;
    if (epi_same(near.wanted, "if")) near.best = "when";
    if (epi_same(near.wanted, "init")) near.best = "initial";
    const char *hint = epi_same(near.wanted, "for") ? "; `for i = a..b` comes after its statement"
                       : near.best
                           ? epi_near_hint(p->in.cx, &near)
                           : "; the keywords are initial, unknown, when, every, keep and assert";
    fail_at(p, p->in.start, epi_format(p->in.cx, "no statement begins with %s%s", found(p), hint));
}

static bool is_at_zero(const epi_lexer *in) {
    return in->lexeme == EPI_LEX_LITERAL &&
           (in->value.kind == EPI_INT ? in->value.integer == 0
                                      : in->value.kind == EPI_DOUBLE && in->value.real == 0);
}

static void equation(parser *p) {
    epi_eq_statement *s = &p->statement;
    if (p->in.lexeme == EPI_LEX_SYMBOL)
        expected(p, "a statement", "to go on over several lines, end each in its operator");
    if (s->form == EPI_EQ_DEFINITION && is_at_zero(&p->in)) {
        s->form = EPI_EQ_RESIDUAL;
        epi_lex(&p->in);
    } else {
        s->target = target(p);
    }
    if (s->form == EPI_EQ_DEFINITION && accept(p, "'")) s->form = EPI_EQ_RATE;
    if (s->form == EPI_EQ_UNKNOWN && (p->in.lexeme == EPI_LEX_END || is_at(&p->in, "for"))) return;
    if (!accept(p, "="))
        expected(p, "'='",
                 is_at(&p->in, ":=") ? "an assignment belongs after `when`, `every` or `keep`"
                 : is_at(&p->in, "'")
                     ? "give the first derivative a variable of its own, as in x' = v"
                 : is_at(&p->in, "(") ? "the index comes before the prime, as in u(i)'"
                                      : "");
    s->value = epi_expr_parse_next(&p->in);
}

static void check_constraint(const parser *p, const epi_expr *value) {
    if (value->form != EPI_EXPR_BINARY || value->op < EPI_LESS || value->op > EPI_GREATER_EQUAL)
        fail_at(p, value->from, "a constraint is one comparison, A >= B or A <= B");
}

static void statement(epi_elab *e, void *arg) {
    parser *p = arg;
    epi_eq_statement *s = &p->statement;
    epi_lex(&p->in);
    if (p->in.lexeme == EPI_LEX_END) return;
    s->place.at = p->in.start;
    s->form = keyword(p);
    if (s->form < EPI_EQ_WHEN) {
        equation(p);
    } else {
        s->value = epi_expr_parse_next(&p->in);
        if (s->form == EPI_EQ_KEEP) check_constraint(p, s->value);
        if (s->form != EPI_EQ_ASSERT) assignments(p);
    }
    if (is_at(&p->in, "for")) s->loop = epi_expr_parse_for(&p->in, NULL);
    const bool is_parted = accept(p, ";") || is_at(&p->in, ",");
    if (p->in.lexeme == EPI_LEX_END) return;
    expected(p, is_parted ? "the end of the line" : "an operator",
             is_parted ? "write one statement a line"
             : is_at(&p->in, "'")
                 ? "a derivative can stand only on the left; give it a name, as in x' = v"
             : is_at(&p->in, "=")                          ? "to compare, write =="
             : is_at(&p->in, "and") || is_at(&p->in, "or") ? "write && or ||"
                                                           : "");
}

bool epi_eq_parse(epi_ctx *cx, epi_elab *e, const epi_node *text, const epi_site *owner, int mode,
                  epi_eq_statements *statements) {
    const size_t length = strlen(text->text);
    char *copy = epi_copy_text(cx, text->text, length);
    epi_eq_source *source = EPI_NEW(cx, epi_eq_source, 1);
    *source = (epi_eq_source){text, owner, copy, length};
    bool ok = true;
    for (char *start = copy, *end; start < copy + length; start = end + 1) {
        *(end = end_of_statement(start)) = '\0';
        parser p = {{cx, start, .end = start, .dialect = EPI_DIALECT_PLAIN, .complain = complain},
                    {.place = {source}, .mode = mode}};
        p.in.user = &p;
        if (!e) statement(NULL, &p);
        if (e && !epi_attempt(e, owner, statement, &p))
            ok = false;
        else if (p.statement.place.at)
            EPI_APPEND(cx, *statements, p.statement);
    }
    return ok;
}
