/* Numbering and evaluating parameters, each after those that it names. */
#include "kernel/elaborate/stages.h"

enum { DEEPEST_DEMAND = 200, LONGEST_CYCLE_SHOWN = 12 };

typedef enum { UNTOUCHED, OPEN, DONE, FAILED } progress;

/* Chains of parameters may be far longer than the C stack is deep. */
typedef struct {
    int slot;
    bool opened;
} task;

struct epi_evaluation {
    EPI_VECTOR(uint8_t) progress; /* by slot */
    EPI_VECTOR(task) stack;
    int current;        /* the parameter being computed, or -1 */
    epi_nodes consumed; /* while expanding, when slots do not last */
};

/* What one text means, wherever it stands. */
typedef struct {
    const epi_expr *expr;
    bool has_names;
    epi_value value; /* if it has no names */
} formula;

static epi_param *param_at(epi_elab *e, int slot) { return &e->model->params.items[slot]; }

void epi_evaluation_init(epi_elab *e) {
    e->evaluation = EPI_SCRATCH(e, struct epi_evaluation, 1);
    e->evaluation->current = -1;
}

/* Slots */

static int add_slot(epi_elab *e, const epi_node *node, int index_in_table) {
    const epi_class *def = epi_def_of(epi_node_parent(node));
    const bool in_table = def && index_in_table >= 0 && index_in_table < def->param_count;
    ((epi_node *)node)->slot = e->model->params.count;
    EPI_APPEND(e->cx, e->model->params,
               (epi_param){.type = {node},
                           .def = in_table ? &def->params[index_in_table] : NULL,
                           .owner = -1});
    EPI_APPEND(e->cx, e->evaluation->progress, UNTOUCHED);
    return node->slot;
}

/* A copy of a node may carry the slot of its original. */
static int slot_of(epi_elab *e, const epi_node *node) {
    const int slot = node->slot;
    if (slot >= 0 && slot < e->model->params.count && param_at(e, slot)->node == node) return slot;
    if (e->phase >= EPI_TYPING)
        epi_raise(e->cx, "%s is not a parameter of the running model", epi_node_label(e->cx, node));
    const epi_class *def = epi_def_of(epi_node_parent(node));
    return add_slot(e, node, def ? epi_class_param(def, node->site.name) : -1);
}

int epi_param_slot(const epi_node *node, const char *name) {
    const epi_node *property = node ? epi_node_member(node, EPI_PROPERTY, name) : NULL;
    return property ? property->slot : -1;
}

static void number_params(void *user, epi_node *node) {
    const epi_nodes *properties = &node->members[EPI_PROPERTY];
    node->flags |= EPI_NODE_PLAIN_SCOPE;
    if (node->kind != EPI_PROPERTY) node->slot = -1;
    for (int i = 0; i < properties->count; i++) {
        epi_node *property = properties->items[i];
        property->slot = -1;
        if (epi_node_is_parameter(property) ||
            (epi_def_of(node) && i < epi_def_of(node)->param_count))
            add_slot(user, property, i);
        if (property->role == EPI_ROLE_SCOPE) node->flags &= ~(unsigned)EPI_NODE_PLAIN_SCOPE;
    }
}

/* Texts */

static void note_name(void *user, const char *name) { *(bool *)user = true; }

static const formula *formula_of(epi_elab *e, const epi_node *node) {
    static const char modes[2][3] = {0};
    if (node->flags & EPI_NODE_READS_BODY) return epi_table_get(&e->cache, node, "formula");
    const bool is_literal = !epi_node_is_variable(node);
    const bool string_mode = node->role == EPI_ROLE_STRING;
    const char *text = node->text ? node->text : "";
    const char *mode = &modes[node->dialect][is_literal ? 2 : string_mode];
    formula *f = epi_table_get(&e->cache, mode, text);
    if (f) return f;
    f = EPI_SCRATCH(e, formula, 1);
    if (is_literal || (string_mode && !strchr(text, '$'))) {
        f->value = epi_string(e->cx, text);
    } else {
        f->expr = (string_mode ? epi_expr_parse_text : epi_expr_parse)(e->cx, text, node->dialect);
        if (f->expr) epi_expr_names(e->cx, f->expr, note_name, &f->has_names);
    }
    if (f->expr && f->expr->form == EPI_EXPR_LITERAL)
        f->value = f->expr->value;
    else if (f->expr && !f->has_names)
        f->value = epi_code_run(e->cx, epi_expr_compile(e->cx, f->expr, NULL), &(epi_frame){0});
    epi_table_put(e->cx, &e->cache, mode, text, f);
    return f;
}

const epi_expr *epi_param_expr(epi_elab *e, const epi_node *parameter) {
    return formula_of(e, parameter)->expr;
}

void epi_replace_formula(epi_elab *e, epi_node *parameter, const epi_expr *expr) {
    formula *f = EPI_SCRATCH(e, formula, 1);
    *f = (formula){expr, .has_names = true};
    epi_table_put(e->cx, &e->cache, parameter, "formula", f);
    parameter->flags |= EPI_NODE_READS_BODY;
}

/* Declared types */

const epi_node *epi_type_attribute(const epi_node *node) {
    const epi_nodes *properties = &node->members[EPI_PROPERTY];
    for (int i = properties->count - 1; i >= 0; i--)
        if (properties->items[i]->role == EPI_ROLE_TYPE) return properties->items[i];
    return NULL;
}

static const epi_type *type_named(epi_elab *e, const char *text) {
    const epi_type *type = epi_table_get(&e->cache, NULL, text);
    if (type) return type;
    type = epi_type_of(e->cx, epi_eval(e->cx, text, EPI_DIALECT_PLAIN, NULL, NULL));
    epi_table_put(e->cx, &e->cache, NULL, text, (void *)type);
    return type;
}

epi_typevar epi_declared_type(epi_elab *e, const epi_node *node, const char *text) {
    const epi_node *attribute = node ? epi_type_attribute(node) : NULL;
    const epi_value example = epi_elab_value(e, attribute);
    const epi_type *type = example.kind != EPI_ABSENT ? epi_type_of(e->cx, example)
                           : text                     ? type_named(e, text)
                                                      : epi_type_basic(EPI_UNKNOWN);
    return (epi_typevar){node, type, .declared = type->kind != EPI_UNKNOWN};
}

/* Overrides */

void epi_note_override(epi_elab *e, epi_node *parameter) {
    if (parameter->role == EPI_ROLE_EXPRESSION && !epi_table_get(&e->cache, parameter, "written")) {
        epi_node *written = EPI_SCRATCH(e, epi_node, 1);
        *written = *parameter;
        epi_table_put(e->cx, &e->cache, parameter, "written", written);
    }
    parameter->dialect = e->tree->dialect;
}

typedef struct {
    epi_elab *e;
    const epi_node *node, *written;
    epi_value value;
} overriding;

static void keep_real(void *arg) {
    overriding *o = arg;
    epi_ctx *cx = o->e->cx;
    const epi_type *given = epi_type_of(cx, o->value), *real = epi_type_real(cx, given);
    const epi_expr *expr = epi_type_equal(given, real) ? NULL : formula_of(o->e, o->written)->expr;
    if (!expr) return;
    const epi_type *was = epi_expr_type(cx, expr, epi_elab_scope(o->e, o->node));
    while (was->element) was = was->element;
    if (was->kind == EPI_DOUBLE) o->value = epi_convert(cx, o->value, real);
}

/* A parameter that the model writes as a double stays one. What it wrote may well be wrong. */
static epi_value overridden(epi_elab *e, const epi_node *node, epi_value value) {
    overriding o = {
        e, node, e->options->overrides ? epi_table_get(&e->cache, node, "written") : NULL, value};
    const int uses = e->uses.count;
    if (o.written && epi_is_present(value) && !epi_try(e->cx, keep_real, &o)) e->echo = false;
    e->uses.count = uses;
    return o.value;
}

/* Evaluation */

static void push(epi_elab *e, int slot) {
    if (e->evaluation->progress.items[slot] == UNTOUCHED)
        EPI_APPEND(e->cx, e->evaluation->stack, (task){slot});
}

typedef struct {
    epi_elab *e;
    const epi_node *user;
} naming;

static void push_named(void *user, const char *name) {
    const naming *n = user;
    if (n->user->flags & EPI_NODE_READS_BODY) return;
    const epi_node *used =
        strchr(name, '.') ? epi_find_object(n->user, name) : epi_find_in_scope(n->user, name);
    if (used && epi_node_is_variable(used)) push(n->e, slot_of(n->e, used));
}

static void compute(epi_elab *e, int slot, const formula *f) {
    const epi_node *node = param_at(e, slot)->node;
    const epi_param_def *def = param_at(e, slot)->def;
    epi_value value = f->value;
    if (f->has_names) {
        const epi_code *code = epi_expr_compile(e->cx, f->expr, epi_elab_scope(e, node));
        value = epi_code_run(e->cx, code, &(epi_frame){0});
    }
    const epi_typevar type = epi_declared_type(e, node, def ? def->type : NULL);
    if (!type.declared) value = overridden(e, node, value);
    epi_param *param = param_at(e, slot);
    param->type = type;
    param->value = epi_param_check(e->cx, param, value);
    if (!type.declared && value.kind != EPI_ABSENT) param->type.type = epi_type_of(e->cx, value);
    e->evaluation->progress.items[slot] = DONE;
}

/* The first visit to a parameter with names only puts those on the stack. */
static void visit(epi_elab *e, void *arg) {
    const task *t = arg;
    const epi_node *node = param_at(e, t->slot)->node;
    const epi_param_def *def = param_at(e, t->slot)->def;
    if (!node->text && (def || node->role != EPI_ROLE_STRING)) {
        compute(e, t->slot, &(formula){0});
    } else {
        const formula *f = formula_of(e, node);
        if (f->has_names && !t->opened)
            epi_expr_names(e->cx, f->expr, push_named, &(naming){e, node});
        else
            compute(e, t->slot, f);
    }
}

static void settle(epi_elab *e, int slot) {
    struct epi_evaluation *v = e->evaluation;
    const int base = v->stack.count, outer = v->current;
    push(e, slot);
    while (v->stack.count > base) {
        task *top = &v->stack.items[v->stack.count - 1], t = *top;
        if (v->progress.items[t.slot] >= DONE) {
            v->stack.count--;
            continue;
        }
        top->opened = true;
        v->progress.items[t.slot] = OPEN;
        v->current = t.slot;
        if (!epi_attempt(e, &param_at(e, t.slot)->node->site, visit, &t))
            v->progress.items[t.slot] = FAILED;
    }
    v->current = outer;
}

static _Noreturn void fail_circular(epi_elab *e, int slot) {
    epi_text text = {.cx = e->cx};
    int shown = 0;
    for (int i = 0; i < e->evaluation->stack.count && shown < LONGEST_CYCLE_SHOWN; i++) {
        const task t = e->evaluation->stack.items[i];
        if (!t.opened || (!shown && t.slot != slot)) continue;
        epi_text_printf(&text, "%s needs ", epi_node_label(e->cx, param_at(e, t.slot)->node));
        if (++shown == LONGEST_CYCLE_SHOWN) epi_text_printf(&text, "... ");
    }
    epi_raise(e->cx, "circular definition: %s%s", epi_text_chars(&text),
              epi_site_path(e->cx, &param_at(e, slot)->node->site));
}

/* Returns the slot of a parameter that has its value. */
static int demand(epi_elab *e, const epi_node *parameter) {
    const int slot = slot_of(e, parameter);
    if (e->evaluation->progress.items[slot] == UNTOUCHED) {
        if (++e->cx->depth > DEEPEST_DEMAND)
            epi_raise(e->cx, "parameters refer to each other through more than %d levels of eval",
                      DEEPEST_DEMAND);
        settle(e, slot);
        e->cx->depth--;
    }
    if (e->evaluation->progress.items[slot] == OPEN) fail_circular(e, slot);
    if (e->evaluation->progress.items[slot] == FAILED) epi_echo_problem(e);
    return slot;
}

epi_value epi_elab_value(epi_elab *e, const epi_node *parameter) {
    if (!parameter || !epi_node_is_parameter(parameter)) return epi_absent();
    const int slot = demand(e, parameter);
    if (e->phase == EPI_EXPANDING)
        EPI_APPEND(e->cx, e->evaluation->consumed, (epi_node *)parameter);
    param_at(e, slot)->structural = true;
    return param_at(e, slot)->value;
}

epi_value epi_elab_peek(epi_elab *e, const epi_node *parameter) {
    const int slot = demand(e, parameter);
    return param_at(e, slot)->value;
}

epi_value epi_param_read(epi_elab *e, const epi_node *parameter) {
    const int slot = demand(e, parameter), user = e->evaluation->current;
    if (user < 0) epi_elab_value(e, parameter);
    if (user >= 0) EPI_APPEND(e->cx, e->uses, (epi_use){user, slot});
    if (param_at(e, slot)->value.kind == EPI_ABSENT)
        epi_raise(e->cx, "the parameter %s has no value; give it one",
                  epi_node_label(e->cx, parameter));
    return param_at(e, slot)->value;
}

epi_value epi_elab_param(epi_elab *e, const epi_unit *unit, int param) {
    return epi_elab_value(e, param_at(e, unit->first_param + param)->node);
}

bool epi_elab_flag(epi_elab *e, const epi_node *owner, const char *name, bool otherwise) {
    const epi_value value = epi_elab_value(e, epi_find_in_scope(owner, name));
    return value.kind == EPI_BOOL ? value.integer : otherwise;
}

int epi_elab_assigns(epi_elab *e, const epi_node *parameter) {
    epi_param *param = param_at(e, slot_of(e, parameter));
    param->assigned = param->varies = true;
    return parameter->slot;
}

epi_typevar *epi_elab_param_type(epi_elab *e, const epi_node *parameter) {
    return &param_at(e, slot_of(e, parameter))->type;
}

/* What expansion evaluated is forgotten, since the tree has changed around it. */
void epi_evaluate_params(epi_elab *e) {
    struct epi_evaluation *v = e->evaluation;
    epi_model *model = e->model;
    for (int i = 0; i < model->params.count; i++) ((epi_node *)param_at(e, i)->node)->slot = -1;
    model->params.count = v->progress.count = e->uses.count = 0;
    e->phase = EPI_EVALUATING;

    EPI_RESERVE(e->cx, model->params, epi_loader_count(e->loader, EPI_PROPERTY));
    epi_node_walk(e->tree, number_params, e);
    for (int i = 0; i < v->consumed.count; i++)
        if (v->consumed.items[i]->slot >= 0)
            param_at(e, v->consumed.items[i]->slot)->structural = true;
    for (int i = 0; i < model->params.count; i++) {
        epi_read_ahead(param_at(e, i)->node, EPI_ENTITY_BYTES);
        settle(e, i);
    }
}

void epi_evaluate_again(epi_elab *e) {
    memset(e->evaluation->progress.items, UNTOUCHED, (size_t)e->evaluation->progress.count);
    e->uses.count = 0;
    for (int i = 0; i < e->model->params.count; i++) settle(e, i);
}
