/* The grammar: expressions, text in string mode, and lists of actions. */
#include "kernel/expr/expr.h"
#include "kernel/expr/lexer.h"

#include <ctype.h>

/* Walks over a tree recurse on all but the left operands of binary operators. */
enum { DEEPEST_NESTING = 400 };

typedef struct {
    epi_lexer in;
    int depth;
} parser;

typedef EPI_VECTOR(const epi_expr *) expr_list;
typedef EPI_VECTOR(const char *) label_list;

/* A node, and the depth to which a walk over it recurses. */
typedef struct {
    epi_expr expr;
    int height;
} measured;

static const epi_expr *expression(parser *p);

static void limit_nesting(const parser *p, int depth) {
    if (depth > DEEPEST_NESTING)
        epi_syntax_error(&p->in,
                         "the expression is nested too deeply; move parts of it into parameters");
}

static const epi_expr *node(parser *p, epi_expr expr) {
    measured *m = EPI_NEW(p->in.cx, measured, 1);
    m->expr = expr;
    m->expr.dialect = p->in.dialect;
    for (int k = 0; k < expr.count; k++) {
        if (!expr.operands[k]) continue;
        const bool is_spine =
            !k && expr.form == EPI_EXPR_BINARY && expr.operands[0]->form == EPI_EXPR_BINARY;
        const int height = ((const measured *)expr.operands[k])->height + !is_spine;
        if (height > m->height) m->height = height;
    }
    limit_nesting(p, m->height);
    return &m->expr;
}

/* Notes that `e` runs from `from` to the end of the latest lexeme taken. */
static const epi_expr *placed(const parser *p, const char *from, const epi_expr *e) {
    ((epi_expr *)e)->from = from;
    ((epi_expr *)e)->to = p->in.behind;
    return e;
}

static const epi_expr *literal(parser *p, epi_value v) {
    return node(p, (epi_expr){EPI_EXPR_LITERAL, .value = v});
}

static const epi_expr *compound(parser *p, epi_expr expr, expr_list operands) {
    expr.operands = operands.items;
    expr.count = operands.count;
    return node(p, expr);
}

static expr_list list_of(parser *p, const epi_expr *first) {
    expr_list list = {0};
    EPI_APPEND(p->in.cx, list, first);
    return list;
}

static size_t lexeme_length(const epi_lexer *in) { return (size_t)(in->end - in->start); }

static bool is_at(const epi_lexer *in, const char *spelling) {
    return *in->start == *spelling && lexeme_length(in) == strlen(spelling) &&
           !memcmp(in->start, spelling, lexeme_length(in));
}

static bool accept(parser *p, const char *spelling) {
    if (!is_at(&p->in, spelling)) return false;
    epi_lex(&p->in);
    return true;
}

static const char *advice(const epi_lexer *in) {
    if (is_at(in, "=")) return "; to compare, write ==";
    if (is_at(in, "and") || is_at(in, "or")) return "; write && or ||, and in XML &amp; for each &";
    if (is_at(in, ",") && in->start > in->text && isdigit((unsigned char)in->start[-1]))
        return "; the decimal mark is a point, and an array needs braces";
    if (is_at(in, "+")) return "; there is no prefix +";
    if (is_at(in, "$")) return "; outside a string parameter, write a name without $";
    if (in->start > in->text && is_at(in, "*") && in->start[-1] == '*')
        return "; a power is x^n or pow(x, y)";
    return "";
}

_Noreturn static void expected(const parser *p, const char *what) {
    epi_ctx *cx = p->in.cx;
    if (p->in.lexeme == EPI_LEX_END) epi_syntax_error(&p->in, epi_format(cx, "expected %s", what));
    const char *found = epi_abridge(cx, epi_copy_text(cx, p->in.start, lexeme_length(&p->in)));
    epi_syntax_error(&p->in,
                     epi_format(cx, "expected %s, not '%s'%s", what, found, advice(&p->in)));
}

static void expect(parser *p, const char *symbol) {
    if (!accept(p, symbol)) expected(p, epi_format(p->in.cx, "'%s'", symbol));
}

/* In equations a variable may have that name. */
static bool is_at_function(const parser *p) {
    if (!is_at(&p->in, "function")) return false;
    return !p->in.complain || p->in.end[strspn(p->in.end, " \t\n")] == '(';
}

static const char *name(parser *p, const char *what) {
    if (p->in.lexeme != EPI_LEX_NAME || is_at_function(p)) expected(p, what);
    const char *text = epi_copy_text(p->in.cx, p->in.start, lexeme_length(&p->in));
    epi_lex(&p->in);
    return text;
}

static bool is_at_field(const parser *p);

/* After `for`, or after a comma that stands for it. */
static const epi_expr *ranges(parser *p, const epi_expr *body) {
    limit_nesting(p, ++p->depth);
    const char *from = p->in.start, *index = name(p, "the name of an index");
    expr_list operands = list_of(p, body);
    expect(p, "=");
    EPI_APPEND(p->in.cx, operands, expression(p));
    if (!accept(p, "..")) expected(p, "'..', as in for i = 0..n-1");
    EPI_APPEND(p->in.cx, operands, expression(p));
    parser ahead = *p;
    if (accept(&ahead, "for") || (accept(&ahead, ",") && is_at_field(&ahead))) {
        *p = ahead;
        operands.items[0] = ranges(p, body);
    }
    p->depth--;
    return placed(p, from, compound(p, (epi_expr){EPI_EXPR_FOR, .name = index}, operands));
}

/* Adds expressions, separated by commas, to the list. */
static void items(parser *p, expr_list *list, const char *close) {
    if (accept(p, close)) return;
    do {
        const epi_expr *item = expression(p);
        if (p->in.complain && accept(p, "for")) item = ranges(p, item);
        EPI_APPEND(p->in.cx, *list, item);
    } while (accept(p, ","));
    expect(p, close);
}

static bool is_at_string(const parser *p) {
    return p->in.lexeme == EPI_LEX_LITERAL && p->in.value.kind == EPI_STRING;
}

static bool is_at_field(const parser *p) {
    if (p->in.lexeme != EPI_LEX_NAME && !is_at_string(p)) return false;
    epi_lexer ahead = p->in;
    epi_lex(&ahead);
    return is_at(&ahead, "=");
}

static const char *label(parser *p) {
    if (!is_at_string(p)) return name(p, "a label");
    const char *text = epi_string_chars(p->in.value);
    epi_lex(&p->in);
    return text;
}

static const epi_expr *fields(parser *p, epi_expr_form form, const char *close) {
    expr_list values = {0};
    label_list labels = {0};
    do {
        EPI_APPEND(p->in.cx, labels, label(p));
        expect(p, "=");
        EPI_APPEND(p->in.cx, values, expression(p));
    } while (form != EPI_EXPR_UNION && accept(p, ","));
    expect(p, close);
    return compound(p, (epi_expr){form, .labels = labels.items}, values);
}

static const epi_expr *array(parser *p) {
    expr_list elements = {0};
    items(p, &elements, "}");
    if (elements.count) return compound(p, (epi_expr){EPI_EXPR_ARRAY}, elements);
    return literal(p, epi_hollow_array(p->in.cx, epi_nil(), EPI_NIL_ARRAY));
}

static const epi_expr *matrix(parser *p) {
    expr_list elements = list_of(p, expression(p));
    const bool is_ranges = is_at(&p->in, ":");
    int columns = is_ranges ? 3 : 0;
    for (int first = 0;; first = elements.count - 1) {
        while (accept(p, is_ranges ? ":" : ",")) EPI_APPEND(p->in.cx, elements, expression(p));
        if (!is_at(&p->in, ";") && !is_at(&p->in, "]")) expected(p, "']'");
        if (!columns) columns = elements.count;
        if (elements.count - first != columns)
            epi_syntax_error(&p->in, is_ranges ? "a range is written [start:step:end]"
                                               : "the rows of a matrix must be of equal length");
        if (!accept(p, ";")) break;
        EPI_APPEND(p->in.cx, elements, expression(p));
    }
    expect(p, "]");
    return compound(
        p, (epi_expr){is_ranges ? EPI_EXPR_RANGES : EPI_EXPR_MATRIX, .columns = columns}, elements);
}

static const epi_expr *primary(parser *p) {
    if (p->in.lexeme == EPI_LEX_LITERAL || (is_at(&p->in, "-") && epi_lex_negative(&p->in))) {
        const epi_expr *e = literal(p, p->in.value);
        epi_lex(&p->in);
        return e;
    }
    if (accept(p, "(")) {
        const epi_expr *e = expression(p);
        expect(p, ")");
        ((epi_expr *)e)->is_enclosed = true;
        return e;
    }
    if (accept(p, "{|")) return fields(p, EPI_EXPR_UNION, "|}");
    if (accept(p, "{")) return is_at_field(p) ? fields(p, EPI_EXPR_RECORD, "}") : array(p);
    if (accept(p, "[")) return is_at_field(p) ? fields(p, EPI_EXPR_ORDERED, "]") : matrix(p);
    return node(p, (epi_expr){EPI_EXPR_NAME, .name = name(p, "a value")});
}

static const epi_expr *postfix(parser *p) {
    const char *from = p->in.start;
    const epi_expr *e = placed(p, from, primary(p));
    while (is_at(&p->in, ".") || is_at(&p->in, "(")) {
        expr_list operands = list_of(p, e);
        const char *what = e->form == EPI_EXPR_LITERAL ? "a digit or a method after the point"
                                                       : "a name after the point";
        const char *member = accept(p, ".") ? name(p, what) : NULL;
        if (accept(p, "(")) items(p, &operands, ")");
        e = compound(p, (epi_expr){member ? EPI_EXPR_MEMBER : EPI_EXPR_CALL, .name = member},
                     operands);
        placed(p, from, e);
    }
    return e;
}

/* The operator from `first` to `last` that the current lexeme spells, or -1. */
static int operator_at(const parser *p, epi_operator first, epi_operator last) {
    for (epi_operator op = first; p->in.lexeme == EPI_LEX_SYMBOL && op <= last; op++)
        if (is_at(&p->in, epi_operator_symbol(op))) return (int)op;
    return -1;
}

static const epi_expr *deeper(parser *p, const epi_expr *(*rule)(parser *p)) {
    limit_nesting(p, ++p->depth);
    const char *from = p->in.start;
    const epi_expr *e = rule(p);
    p->depth--;
    return placed(p, from, e);
}

/* Whether a minus sign begins a literal that is a whole operand. */
static bool is_at_negative_number(const parser *p) {
    epi_lexer ahead = p->in;
    if (!is_at(&ahead, "-") || !epi_lex_negative(&ahead)) return false;
    epi_lex(&ahead);
    return !is_at(&ahead, "^") && !is_at(&ahead, ".");
}

/* As on paper, a sign is looser than ^, which groups to the right. */
static const epi_expr *signed_power(parser *p) {
    const char *from = p->in.start;
    const int op = is_at_negative_number(p) ? -1 : operator_at(p, EPI_NEGATE, EPI_BIT_NOT);
    const epi_expr *e;
    if (op >= 0) {
        epi_lex(&p->in);
        e = compound(p, (epi_expr){EPI_EXPR_UNARY, op}, list_of(p, deeper(p, signed_power)));
    } else if (e = postfix(p), accept(p, "^")) {
        expr_list operands = list_of(p, e);
        EPI_APPEND(p->in.cx, operands, deeper(p, signed_power));
        e = compound(p, (epi_expr){EPI_EXPR_BINARY, EPI_POWER}, operands);
    }
    return placed(p, from, e);
}

static const epi_expr *prefixed(parser *p) {
    if (p->in.dialect == EPI_DIALECT_PLAIN) return signed_power(p);
    const int op = operator_at(p, EPI_NEGATE, EPI_BIT_NOT);
    if (op < 0 || (op == EPI_NEGATE && epi_lex_negative(&p->in))) return postfix(p);
    epi_lex(&p->in);
    return compound(p, (epi_expr){EPI_EXPR_UNARY, op}, list_of(p, postfix(p)));
}

enum { OR = 1, AND, BIT_OR, BIT_XOR, BIT_AND, EQUALITY, ORDER, SHIFT, SUM, PRODUCT, POWER };

static int level_of(int op) {
    static const unsigned char levels[] = {
        SUM,   SUM,   PRODUCT,  PRODUCT,  PRODUCT, POWER, BIT_AND, BIT_OR, BIT_XOR, SHIFT,
        SHIFT, SHIFT, EQUALITY, EQUALITY, ORDER,   ORDER, ORDER,   ORDER,  AND,     OR};
    return op < 0 ? 0 : levels[op];
}

static const epi_expr *binary(parser *p, int loosest) {
    const epi_expr *left = prefixed(p);
    for (int previous = 0;;) {
        const int op = operator_at(p, EPI_ADD, EPI_LOGICAL_OR), level = level_of(op);
        if (level < loosest) return left;
        if (level == previous && level >= EQUALITY && level <= SHIFT)
            epi_syntax_error(&p->in, "comparisons and shifts do not chain; use && or parentheses");
        epi_lex(&p->in);
        expr_list operands = list_of(p, left);
        EPI_APPEND(p->in.cx, operands, binary(p, level + 1));
        left = placed(p, left->from, compound(p, (epi_expr){EPI_EXPR_BINARY, op}, operands));
        previous = level;
    }
}

static const epi_expr *conditional(parser *p) {
    const epi_expr *condition = binary(p, OR);
    if (!accept(p, "?")) return condition;
    expr_list operands = list_of(p, condition);
    EPI_APPEND(p->in.cx, operands, expression(p));
    expect(p, ":");
    EPI_APPEND(p->in.cx, operands, expression(p));
    return compound(p, (epi_expr){EPI_EXPR_IF}, operands);
}

static const epi_expr *function(parser *p) {
    expr_list operands = {0};
    label_list labels = {0};
    expect(p, "(");
    if (!accept(p, ")")) {
        do {
            EPI_APPEND(p->in.cx, labels, name(p, "the name of an argument"));
            EPI_APPEND(p->in.cx, operands, accept(p, ":") ? expression(p) : NULL);
        } while (accept(p, ","));
        expect(p, ")");
    }
    EPI_APPEND(p->in.cx, operands, expression(p));
    return compound(p, (epi_expr){EPI_EXPR_FUNCTION, .labels = labels.items}, operands);
}

static const epi_expr *function_or_conditional(parser *p) {
    return is_at_function(p) && accept(p, "function") ? function(p) : conditional(p);
}

static const epi_expr *expression(parser *p) { return deeper(p, function_or_conditional); }

static parser parser_at(epi_ctx *cx, const char *text, const char *start, epi_dialect dialect) {
    parser p = {{cx, text, .end = start, .dialect = dialect}};
    epi_lex(&p.in);
    return p;
}

const epi_expr *epi_expr_parse(epi_ctx *cx, const char *text, epi_dialect dialect) {
    parser p = parser_at(cx, text, text, dialect);
    if (p.in.lexeme == EPI_LEX_END) return NULL;
    const epi_expr *e = expression(&p);
    if (p.in.lexeme != EPI_LEX_END) expected(&p, "an operator");
    return e;
}

const epi_expr *epi_expr_parse_next(epi_lexer *lexer) {
    parser p = {*lexer};
    const epi_expr *e = expression(&p);
    *lexer = p.in;
    return e;
}

const epi_expr *epi_expr_parse_for(epi_lexer *lexer, const epi_expr *body) {
    parser p = {*lexer};
    expect(&p, "for");
    const epi_expr *e = ranges(&p, body);
    *lexer = p.in;
    return e;
}

/* The piece that begins with the $ at in.start. Leaves in.end after it. */
static const epi_expr *substitution(parser *p) {
    const char *dollar = p->in.start;
    if (dollar[1] == '(') {
        *p = parser_at(p->in.cx, p->in.text, dollar + 2, p->in.dialect);
        const epi_expr *e = expression(p);
        if (!is_at(&p->in, ")")) expected(p, "')'");
        return e;
    }
    const bool is_braced = dollar[1] == '{';
    const char *first = dollar + 1 + is_braced,
               *end = epi_skip_word(first, is_braced ? "_@:" : "_@");
    if (end == first || (is_braced && *end != '}'))
        epi_syntax_error(&p->in, "expected $name, ${name} or $(expression); write $$ for a $");
    p->in.end = end + is_braced;
    return node(p, (epi_expr){EPI_EXPR_NAME,
                              .name = epi_copy_text(p->in.cx, first, (size_t)(end - first))});
}

const epi_expr *epi_expr_parse_text(epi_ctx *cx, const char *text, epi_dialect dialect) {
    parser p = {{cx, text, text, text, .dialect = dialect}};
    if (!strchr(text, '$')) return literal(&p, epi_string(cx, text));
    expr_list pieces = {0};
    while (*p.in.end) {
        const char *at = p.in.start = p.in.end;
        const bool is_escape = at[0] == '$' && at[1] == '$';
        const size_t length = is_escape ? 1 : strcspn(at, "$");
        p.in.end += length + is_escape;
        EPI_APPEND(cx, pieces,
                   length ? literal(&p, epi_string_of(cx, at, length)) : substitution(&p));
    }
    return compound(&p, (epi_expr){EPI_EXPR_TEXT}, pieces);
}

static epi_assignment assignment(parser *p) {
    epi_text destination = {.cx = p->in.cx};
    do {
        epi_text_printf(&destination, ".%s", name(p, "an action such as 'name = value'"));
    } while (accept(p, "."));
    epi_assignment action = {destination.chars + 1};
    if (accept(p, "(")) {
        action.channel = expression(p);
        expect(p, ")");
    }
    expect(p, "=");
    action.value = expression(p);
    return action;
}

int epi_expr_parse_actions(epi_ctx *cx, const char *text, epi_dialect dialect,
                           epi_assignment **assignments) {
    parser p = parser_at(cx, text, text, dialect);
    EPI_VECTOR(epi_assignment) list = {0};
    while (p.in.lexeme != EPI_LEX_END) {
        if (list.count) expect(&p, ";");
        EPI_APPEND(cx, list, assignment(&p));
    }
    *assignments = list.items;
    return list.count;
}
