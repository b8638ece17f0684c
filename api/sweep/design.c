/* Factors and their levels: lists, and ranges in exact decimal steps. */
#include "api/sweep/design.h"

#include "kernel/elaborate/elaborate.h"
#include "kernel/run/run.h"
#include "kernel/value/decimal.h"

#include <inttypes.h>

/* Seeds and counts stay below 10^15, which a spreadsheet keeps exactly. */
#define MOST_ROWS INT64_C(100000000000000)
#define MOST_DIGITS INT64_C(4000000000000000000)

/* Values */

typedef struct {
    epi_ctx *cx;
    const epi_node *node;
    const char *text;
    bool is_open; /* it names something in the model */
    epi_value value;
} evaluation;

static void note_name(void *user, const char *name) {
    evaluation *e = user;
    if (e->node) e->is_open |= epi_find_in_scope(e->node, name) || epi_find_object(e->node, name);
}

static void evaluate(void *arg) {
    evaluation *e = arg;
    const epi_node *top = e->node;
    while (top && epi_node_parent(top)) top = epi_node_parent(top);
    const epi_expr *expr = epi_expr_parse(e->cx, e->text, top ? top->dialect : EPI_DIALECT_PLAIN);
    if (!expr) return;
    epi_expr_names(e->cx, expr, note_name, e);
    if (e->is_open) return;
    e->value = expr->form == EPI_EXPR_LITERAL
                   ? expr->value
                   : epi_code_run(e->cx, epi_expr_compile(e->cx, expr, NULL), NULL);
}

static evaluation evaluation_of(epi_ctx *cx, const epi_node *node, const char *text) {
    evaluation e = {cx, node, text};
    cx->used_entropy = false;
    if (!epi_try(cx, evaluate, &e) || cx->used_entropy) e.value = epi_absent();
    return e;
}

epi_value epi_closed_value(epi_ctx *cx, const char *text) {
    return evaluation_of(cx, NULL, text).value;
}

epi_value epi_constant_for(epi_ctx *cx, const epi_param *param, const char *text) {
    if (param->node->role != EPI_ROLE_EXPRESSION)
        return strchr(text, '$') ? epi_absent() : epi_string(cx, text);
    const epi_value v = evaluation_of(cx, param->node, text).value;
    return v.kind == EPI_INT && param->value.kind == EPI_DOUBLE ? epi_double((double)v.integer) : v;
}

bool epi_is_tunable(const epi_param *param) {
    const epi_role role = param->node->role;
    return !param->structural && (role == EPI_ROLE_EXPRESSION || role == EPI_ROLE_STRING);
}

const char *epi_real_text(epi_ctx *cx, double x) {
    char text[EPI_DOUBLE_TEXT];
    return epi_copy_text(cx, text, epi_double_full(x, text));
}

/* Factors */

epi_factor epi_factor_new(epi_ctx *cx, const epi_design *design, const char *path,
                          const char *hint) {
    const epi_model *model = design->model;
    path = epi_trim(cx, path);
    const epi_node *node = epi_node_find(model->tree, EPI_PROPERTY, path);
    if (!node || !epi_node_is_parameter(node))
        epi_raise(cx, "%s%s", epi_unknown_path(cx, model->tree, EPI_PROPERTY, path), hint);
    if (node->slot < 0)
        epi_raise(cx, "'%s' is in a class definition; vary it in an instance", path);
    for (int i = 0; i < design->factors.count; i++)
        if (design->factors.items[i].param->node == node)
            epi_raise(cx, "'%s' is varied twice; give all its values in one list", path);
    return (epi_factor){path, &model->params.items[node->slot]};
}

static const char *as_meant(epi_ctx *cx, const epi_param *param, const char *text) {
    const bool is_expression =
        param->node->role == EPI_ROLE_EXPRESSION || param->node->role == EPI_ROLE_TYPE;
    if (is_expression && param->value.kind != EPI_STRING) return text;
    const evaluation e = evaluation_of(cx, param->node, text);
    const bool is_string = e.value.kind == EPI_STRING;
    if (!is_expression) return is_string && *text == '"' ? epi_chars(cx, e.value) : text;
    return is_string || e.is_open ? text : epi_print(cx, epi_string(cx, text));
}

void epi_factor_add(epi_ctx *cx, epi_factor *f, const char *text) {
    EPI_APPEND(cx, f->stretches, (epi_stretch){as_meant(cx, f->param, text), .level = f->levels});
    f->levels++;
}

/* Ranges */

/* digits * 10^exponent */
typedef struct {
    int64_t digits;
    int exponent;
    bool whole; /* as it was written */
} decimal;

static bool read_decimal(epi_ctx *cx, const char *text, decimal *d) {
    const epi_value v = epi_closed_value(cx, text);
    *d = (decimal){v.integer, .whole = true};
    if (v.kind == EPI_INT || v.kind == EPI_LONG) return true;
    if (v.kind != EPI_DOUBLE || !isfinite(v.real)) return false;
    const epi_decimal shortest = epi_decimal_shortest(v.real);
    *d = (decimal){0, shortest.exponent - shortest.count + 1};
    for (int i = 0; i < shortest.count; i++) d->digits = 10 * d->digits + shortest.digits[i] - '0';
    if (v.real < 0) d->digits = -d->digits;
    return true;
}

static bool rescale(decimal *d, int exponent) {
    for (; d->digits && d->exponent > exponent; d->exponent--)
        if (__builtin_mul_overflow(d->digits, 10, &d->digits)) return false;
    return d->digits < MOST_DIGITS && d->digits > -MOST_DIGITS;
}

/* Returns false if `text` is not start:end or start:step:end. */
static bool add_range(epi_ctx *cx, epi_factor *f, const char *text) {
    const epi_pieces pieces = epi_split_outside(cx, text, ':');
    if (pieces.count == 1 || strchr(text, '?') || f->param->value.kind == EPI_STRING) return false;
    decimal d[3] = {[1] = {1, .whole = true}};
    if (pieces.count > 3 || !read_decimal(cx, pieces.items[0], &d[0]) ||
        (pieces.count == 3 && !read_decimal(cx, pieces.items[1], &d[1])) ||
        !read_decimal(cx, pieces.items[pieces.count - 1], &d[2]))
        epi_raise(cx, "'%s' is not a range of numbers; write start:step:end", text);
    if (!d[1].digits)
        epi_raise(cx, "the range '%s' has a step of zero; write start:step:end", text);
    int exponent = d[1].exponent;
    for (int i = 0; i < 3; i++)
        if (d[i].digits && d[i].exponent < exponent) exponent = d[i].exponent;
    if (!rescale(&d[0], exponent) || !rescale(&d[1], exponent) || !rescale(&d[2], exponent))
        epi_raise(cx, "the range '%s' needs more than 18 digits; round its numbers", text);
    const int64_t span = d[2].digits - d[0].digits, step = d[1].digits;
    if (span && (span < 0) != (step < 0))
        epi_raise(cx, "the range '%s' steps away from its end; write start:step:end", text);
    if (span / step >= MOST_ROWS) epi_raise(cx, "the range '%s' has too many values", text);
    const bool whole = d[0].whole && d[1].whole && d[2].whole;
    EPI_APPEND(cx, f->stretches,
               (epi_stretch){NULL, d[0].digits, step, exponent, whole, f->levels});
    f->levels += span / step + 1;
    return true;
}

epi_pieces epi_split_outside(epi_ctx *cx, const char *text, char separator) {
    epi_pieces pieces = {0};
    int depth = 0;
    bool quoted = false;
    for (const char *c = text;; c++) {
        if (!*c || (*c == separator && !depth && !quoted)) {
            EPI_APPEND(cx, pieces, epi_trim(cx, epi_copy_text(cx, text, (size_t)(c - text))));
            if (!*c) return pieces;
            text = c + 1;
        }
        quoted ^= *c == '"';
        if (quoted && *c == '\\' && c[1]) c++;
        if (!quoted) depth += (strchr("([{", *c) != NULL) - (strchr(")]}", *c) != NULL);
    }
}

void epi_design_vary(epi_ctx *cx, epi_design *design, const char *path, const char *values) {
    epi_factor f = epi_factor_new(cx, design, path, "");
    const epi_pieces list = epi_split_outside(cx, values, ',');
    for (int i = 0; i < list.count; i++) {
        const char *text = list.items[i];
        if (!*text) epi_raise(cx, "a value for '%s' is missing in '%s'", f.path, values);
        if (epi_law_parse(cx, &f, text)) {
            if (list.count > 1) epi_raise(cx, "the distribution %s cannot be part of a list", text);
            f.levels = 1;
            f.law_text = text;
        } else if (!add_range(cx, &f, text)) {
            epi_factor_add(cx, &f, text);
            epi_factor_check_last(cx, &f);
        }
    }
    EPI_APPEND(cx, design->factors, f);
}

void epi_factor_check_last(epi_ctx *cx, const epi_factor *f) {
    if (f->param->node->role != EPI_ROLE_EXPRESSION) return;
    const char *text = f->stretches.items[f->stretches.count - 1].text;
    evaluation e = {cx, f->param->node, text};
    cx->used_entropy = false;
    if (!epi_try(cx, evaluate, &e))
        epi_raise(cx, "'%s' is no value for '%s': %s%s", text, f->path, cx->problem.message,
                  strchr(text, '(') ? epi_law_hint(cx) : "");
    if (cx->used_entropy)
        epi_raise(cx, "'%s' would be drawn once, and be the same in every run%s", text,
                  epi_law_hint(cx));
}

/* Rows */

void epi_design_settle(epi_ctx *cx, epi_design *design) {
    design->cases = 1;
    for (int i = design->factors.count - 1; i >= 0; i--) {
        epi_factor *f = &design->factors.items[i];
        f->stride = design->cases;
        if (f->levels > MOST_ROWS / design->runs / design->cases)
            epi_raise(cx, "the sweep has more than 10^14 runs; vary less");
        if (!f->joined) design->cases *= f->levels;
    }
    design->rows = design->cases * design->runs;
}

/* Runs scramble their seeds, so consecutive ones give independent streams. Cases share theirs, so
 * that two designs meet the same noise. */
uint64_t epi_row_seed(const epi_design *design, int64_t row) {
    if (design->format > 1) row %= design->runs;
    return epi_mix(design->seed) % (8 * MOST_ROWS) + MOST_ROWS + (uint64_t)row;
}

const char *epi_level_text(epi_ctx *cx, const epi_factor *f, int64_t level) {
    const epi_stretch *s = f->stretches.items;
    for (int count = f->stretches.count; count > 1; count -= count / 2)
        if (s[count / 2].level <= level) s += count / 2;
    if (s->text) return s->text;
    const int64_t digits = s->first + (level - s->level) * s->step;
    if (s->whole)
        return epi_format(cx, "%" PRId64 "%s", digits, digits == (int32_t)digits ? "" : "L");
    return epi_real_text(cx,
                         epi_strtod(epi_format(cx, "%" PRId64 "e%d", digits, s->exponent), NULL));
}

const char *epi_row_text(epi_ctx *cx, const epi_design *design, const epi_factor *f, int64_t row) {
    if (!f->law) return epi_level_text(cx, f, epi_row_level(design, f, row));
    const uint64_t bits =
        epi_mix(epi_hash(epi_mix(~epi_row_seed(design, row)), f->path, strlen(f->path)));
    return epi_law_draw(cx, f, ((double)(bits >> 12) + 0.5) * 0x1p-52);
}
