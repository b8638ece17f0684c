/* The source is copied, up to each place that needs another text. */
#include "kernel/expr/ptolemy/translate.h"

#include "kernel/expr/builtin.h"
#include "kernel/expr/code.h"
#include "kernel/value/decimal.h"

enum { LONGEST_WHOLE_CHAIN = 64 };

typedef struct {
    epi_ctx *cx;
    const epi_scope *scope;
    epi_text out;
    const char *copied; /* the source before this has been dealt with */
} translator;

static void translate(translator *t, const epi_expr *e, const epi_type *wanted);

static void insert(translator *t, const char *at, const char *text) {
    epi_text_add(&t->out, t->copied, (size_t)(at - t->copied));
    epi_text_add(&t->out, text, strlen(text));
    t->copied = at;
}

static void replace(translator *t, const epi_expr *e, const char *text) {
    insert(t, e->from, e->is_enclosed ? epi_format(t->cx, "(%s)", text) : text);
    t->copied = e->to;
}

static const epi_type *type_of(const translator *t, const epi_expr *e) {
    return epi_type_if_any(t->cx, e, t->scope);
}

static epi_kind element_kind(const epi_type *type) {
    while (type->element) type = type->element;
    return type->kind;
}

/* Ptolemy II divides a long only by an integer, so nothing can be done for those. */
static bool may_be_whole(const translator *t, const epi_expr *e) {
    const epi_kind kind = element_kind(type_of(t, e));
    return (epi_is_whole(kind) && kind != EPI_LONG) || kind > EPI_STRING;
}

static const char *text_of(const translator *t, const epi_expr *e) {
    translator part = {t->cx, t->scope, {t->cx}, e->from};
    translate(&part, e, NULL);
    insert(&part, e->to, "");
    return part.out.chars;
}

static bool is_operation(const epi_expr *e) {
    return e->form == EPI_EXPR_UNARY || e->form == EPI_EXPR_BINARY || e->form == EPI_EXPR_IF ||
           e->form == EPI_EXPR_FUNCTION;
}

/* Replaces `e` by a pattern, in which $k is operand k, and #k the same as an operand of anything.
 */
static void rewrite(translator *t, const epi_expr *e, const char *pattern) {
    epi_text text = {t->cx};
    const char *parts[4] = {0};
    for (const char *p = pattern; *p; p++) {
        if (*p != '$' && *p != '#') {
            epi_text_add(&text, p, 1);
            continue;
        }
        const int k = p[1] - '0';
        const epi_expr *operand = e->operands[k];
        if (!parts[k]) parts[k] = text_of(t, operand);
        epi_text_printf(
            &text, *p++ == '#' && is_operation(operand) && !operand->is_enclosed ? "(%s)" : "%s",
            parts[k]);
    }
    replace(t, e, text.chars);
}

typedef struct {
    const translator *t;
    const epi_expr *e;
    epi_value value;
} evaluation;

static void evaluate(void *arg) {
    evaluation *v = arg;
    const epi_code *code = epi_expr_compile(v->t->cx, v->e, v->t->scope);
    if (code->instruction_count == 1 &&
        epi_operand_space(code->instructions->a) == EPI_IN_CONSTANTS)
        v->value = epi_code_run(v->t->cx, code, NULL);
}

/* The value of an operation on integers, if it is constant and overflows. */
static const char *overflow_of(const translator *t, const epi_expr *e) {
    evaluation v = {t, e};
    if (!epi_is_whole(type_of(t, e)->kind) || !epi_try_early(t->cx, evaluate, &v) ||
        v.value.kind != EPI_DOUBLE)
        return NULL;
    char text[EPI_DOUBLE_TEXT];
    return epi_copy_text(t->cx, text, epi_double_full(v.value.real, text));
}

static void power(translator *t, const epi_expr *e) {
    const epi_expr *n = e->operands[1];
    const epi_kind base = type_of(t, e->operands[0])->kind;
    const bool is_natural =
        n->form == EPI_EXPR_LITERAL && n->value.kind == EPI_INT && n->value.integer >= 0;
    const bool lacks_pow =
        base == EPI_MATRIX || base == EPI_FIX || base == EPI_LONG || base == EPI_RECORD;
    rewrite(t, e, (is_natural && !overflow_of(t, e)) || lacks_pow ? "#0^#1" : "pow($0, $1)");
}

static void chain(translator *t, const epi_expr *e) {
    epi_spine spine = EPI_SPINE_OF(t->cx, e);
    int count = 0;
    while (count < spine.count && spine.items[count]->op != EPI_POWER) count++;
    for (int k = count - 1; k >= 0 && k >= count - LONGEST_WHOLE_CHAIN; k--) {
        const char *value = overflow_of(t, spine.items[k]);
        if (!value) continue;
        replace(t, spine.items[k], value);
        count = k;
        break;
    }
    if (count && t->copied <= spine.items[count - 1]->from)
        translate(t, spine.items[count - 1]->operands[0], NULL);
    while (count--) {
        const epi_expr *left = spine.items[count]->operands[0],
                       *right = spine.items[count]->operands[1];
        if (spine.items[count]->op == EPI_DIVIDE && may_be_whole(t, right) && may_be_whole(t, left))
            insert(t, left->to, "*1.0");
        translate(t, right, NULL);
    }
}

static const char *pattern_of(const translator *t, const epi_expr *call) {
    static const struct {
        const char *name;
        int count;
        const char *pattern;
    } patterns[] = {
        {"sgn", 1, "compare($1, 0.0)"},
        {"round", 1, "roundToInt($1)"},
        {"atanh", 1, "((log1p($1) - log1p(-#1))/2)"},
        {"sinh", 1, "((expm1($1) - expm1(-#1))/2)"},
        {"tanh", 1, "(expm1(2*min(20.0, $1))/(expm1(2*min(20.0, $1)) + 2))"},
        {"div", 2, "rint((#1 - #1 % #2)/#2)"},
        {"within", 3, "(within($1, $2, $3) && #1 == #1 && #2 == #2)"},
        {"close", 2, "(close($1, $2) && #1 == #1 && #2 == #2)"},
    };
    const char *name = call->operands[0]->name;
    if (epi_same(name, "div") && epi_is_whole(element_kind(type_of(t, call)))) return "(#1/#2)";
    if (call->count > 1 && element_kind(type_of(t, call->operands[1])) == EPI_COMPLEX) return NULL;
    for (int i = 0; i < EPI_COUNT(patterns); i++)
        if (epi_same(name, patterns[i].name) && call->count == patterns[i].count + 1)
            return patterns[i].pattern;
    return NULL;
}

/* Whether every variant of a built-in that takes so many arguments needs an integer there. */
static bool needs_whole(int id, int count, int argument) {
    bool needs = false;
    for (const epi_builtin *v = epi_builtin_at(id);
         v->signature && (!v->name || v == epi_builtin_at(id)); v++) {
        if (strchr(v->signature, '>') != v->signature + count) continue;
        needs = strchr("il", v->signature[argument]);
        if (!needs) break;
    }
    return needs;
}

static void call(translator *t, const epi_expr *e) {
    const epi_expr *first = e->operands[0];
    const bool is_method = e->form == EPI_EXPR_MEMBER;
    epi_binding binding;
    const int id =
        is_method ? epi_builtin_find(EPI_METHODS, EPI_DIALECT_PLAIN, e->name)
        : first->form == EPI_EXPR_NAME && !epi_scope_find(t->scope, first->name, &binding)
            ? epi_builtin_find(EPI_FUNCTIONS, EPI_DIALECT_PLAIN, first->name)
            : -1;
    const char *pattern = id >= 0 && !is_method ? pattern_of(t, e) : NULL;
    if (pattern) {
        rewrite(t, e, pattern);
        return;
    }
    const epi_kind indexed = id < 0 && !is_method ? type_of(t, first)->kind : EPI_ABSENT;
    translate(t, first, NULL);
    for (int k = 1; k < e->count; k++) {
        const bool is_whole = id < 0 ? indexed == EPI_ARRAY || indexed == EPI_MATRIX
                                     : needs_whole(id, e->count - !is_method, k - !is_method);
        translate(t, e->operands[k], is_whole ? epi_type_basic(EPI_INT) : NULL);
    }
}

static void literal(translator *t, const epi_expr *e) {
    const char *digits = e->from + strspn(e->from, "(- \t\n");
    const size_t length = strspn(digits, "0123456789");
    char text[EPI_DOUBLE_TEXT];
    if (e->value.kind == EPI_DOUBLE && length &&
        (!strchr(".eEdD", digits[length]) || digits + length == e->to))
        replace(t, e, epi_copy_text(t->cx, text, epi_double_full(e->value.real, text)));
    else if (epi_is_whole(e->value.kind) && *digits == '0' && length > 1)
        replace(t, e, epi_print(t->cx, e->value));
}

static void translate(translator *t, const epi_expr *e, const epi_type *wanted) {
    if (!e || !e->from) return;
    const epi_kind have = wanted ? element_kind(type_of(t, e)) : EPI_ABSENT,
                   want = wanted ? element_kind(wanted) : EPI_ABSENT;
    const char *conversion = have == EPI_DOUBLE && epi_is_whole(want)
                                 ? (want == EPI_LONG ? "round(" : "roundToInt(")
                             : have == EPI_INT && want == EPI_DOUBLE ? "1.0*("
                                                                     : NULL;
    if (conversion) insert(t, e->from, conversion);
    const epi_expr *first = e->count ? e->operands[0] : NULL;
    if (e->form == EPI_EXPR_LITERAL)
        literal(t, e);
    else if (e->form == EPI_EXPR_BINARY)
        (e->op == EPI_POWER ? power : chain)(t, e);
    else if (e->form == EPI_EXPR_CALL || e->form == EPI_EXPR_MEMBER)
        call(t, e);
    else if (e->form == EPI_EXPR_UNARY && first && (is_operation(first) || *first->from == '-'))
        rewrite(t, e,
                epi_format(t->cx, "%s%s", epi_operator_symbol(e->op),
                           *first->from == '-' ? "($0)" : "#0"));
    else
        for (int k = 0; k < e->count; k++) translate(t, e->operands[k], NULL);
    if (conversion) insert(t, e->to, ")");
}

static const char *finish(translator *t) {
    insert(t, t->copied + strlen(t->copied), "");
    return epi_text_chars(&t->out);
}

const char *epi_translate_expression(epi_ctx *cx, const char *text, const epi_scope *scope,
                                     const epi_type *wanted) {
    translator t = {cx, scope, {cx}, text};
    translate(&t, epi_expr_parse(cx, text, EPI_DIALECT_PLAIN), wanted);
    return finish(&t);
}

const char *epi_translate_string(epi_ctx *cx, const char *text, const epi_scope *scope) {
    translator t = {cx, scope, {cx}, text};
    const epi_expr *pieces = epi_expr_parse_text(cx, text, EPI_DIALECT_PLAIN);
    for (int k = 0; k < pieces->count; k++) translate(&t, pieces->operands[k], NULL);
    return finish(&t);
}

const char *epi_translate_actions(epi_ctx *cx, const char *text, const epi_scope *scope) {
    translator t = {cx, scope, {cx}, text};
    epi_assignment *actions;
    const int count = epi_expr_parse_actions(cx, text, EPI_DIALECT_PLAIN, &actions);
    for (int k = 0; k < count; k++) {
        epi_binding target;
        const bool is_whole = epi_scope_find(scope, actions[k].destination, &target) &&
                              epi_is_whole(epi_binding_type(cx, &target)->kind);
        translate(&t, actions[k].channel, epi_type_basic(EPI_INT));
        translate(&t, actions[k].value, is_whole ? epi_binding_type(cx, &target) : NULL);
    }
    return finish(&t);
}
