/* What the names in equations mean, and indexing. */
#include "kernel/expr/names.h"
#include "kernel/equations/compiler.h"
#include "kernel/expr/builtin.h"

/* Parameters */

/* Evaluating a parameter adds to the model. */
static epi_value value_of(epi_eq_compiler *c, const epi_node *parameter,
                          epi_value (*read)(epi_elab *e, const epi_node *parameter)) {
    epi_arena *scratch = epi_use_arena(c->cx, c->lasting);
    const epi_value v = read(c->system->e, parameter);
    epi_use_arena(c->cx, scratch);
    return v;
}

static const epi_param *param_at(const epi_eq_compiler *c, int slot) {
    return &epi_elab_model(c->system->e)->params.items[slot];
}

/* As opposed to being set once before a run. A sketch comes too early to know. */
static bool changes_in_runs(const epi_eq_compiler *c, int slot) {
    if (c->is_sketch) return false;
    bool changes = param_at(c, slot)->assigned;
    for (int i = 0; param_at(c, slot)->code && i < epi_elab_model(c->system->e)->params.count;
         i++) {
        const epi_param *leader = param_at(c, i);
        for (int k = 0; leader->assigned && k < leader->followers.count; k++)
            changes |= leader->followers.items[k] == slot;
    }
    return changes;
}

epi_eq_value epi_eq_parameter(epi_eq_compiler *c, const epi_node *parameter) {
    const epi_value token = value_of(c, parameter, epi_elab_peek);
    if (!epi_is_present(token))
        EPI_EQ_REFUSE(c, NULL, "the parameter '%s' has no value; give it one",
                      parameter->site.name);
    const int slot = parameter->slot;
    epi_eq_value value = epi_eq_of_token(c, token);
    if (value.term && (c->is_sketch || param_at(c, slot)->varies))
        value.term = epi_eq_special(c, EPI_EQ_PARAM, 0, slot, -1);
    if (!value.terms) return value;
    value_of(c, parameter, epi_elab_value);
    if (c->is_sketch || !param_at(c, slot)->varies) return value;
    for (int i = 0; i < epi_eq_count(value); i++)
        ((epi_term *)value.terms)[i] = epi_eq_special(c, EPI_EQ_PARAM, 0, slot, i);
    return value;
}

static epi_term settle_parameter(epi_eq_compiler *c, epi_term special, void *user) {
    const int slot = epi_eq_index_of(c, special);
    if (epi_eq_op_of(c, special) != EPI_EQ_PARAM || changes_in_runs(c, slot)) return 0;
    return epi_eq_of_token(c, value_of(c, param_at(c, slot)->node, epi_elab_value)).term;
}

bool epi_eq_force(epi_eq_compiler *c, epi_term term, double *value) {
    if (epi_tape_is_constant(c->tape, term, value)) return true;
    if (epi_tape_at(c->tape, term)->varies) return false;
    epi_eq_rewrite(c, &term, 1, settle_parameter, NULL);
    return epi_tape_is_constant(c->tape, term, value);
}

/* Variables */

epi_eq_variable *epi_eq_find(const epi_eq_system *s, const char *name) {
    const int *index = epi_table_get(&s->names, NULL, name);
    return index ? &s->plan->variables.items[*index] : NULL;
}

const epi_eq_variable *epi_eq_variable_of(const epi_eq_plan *plan, int cell) {
    int low = 0, high = plan->variables.count;
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        *(plan->variables.items[middle].first_cell <= cell ? &low : &high) = middle;
    }
    return &plan->variables.items[low];
}

const char *epi_eq_cell_name(epi_ctx *cx, const epi_eq_plan *plan, int cell) {
    const epi_eq_variable *v = epi_eq_variable_of(plan, cell);
    const int i = cell - v->first_cell, columns = v->shape.columns;
    if (columns) return epi_format(cx, "%s(%d, %d)", v->name, i / columns, i % columns);
    return v->shape.rows ? epi_format(cx, "%s(%d)", v->name, i) : v->name;
}

epi_term epi_eq_cell(epi_eq_compiler *c, int cell) {
    if (c->cells[cell]) return c->cells[cell];
    const epi_eq_variable *v = epi_eq_variable_of(c->plan, cell);
    return c->cells[cell] = v->port < 0
                                ? epi_eq_special(c, EPI_EQ_CELL, 0, cell, 0)
                                : epi_eq_special(c, EPI_EQ_INPUT, 0, v->port, cell - v->first_cell);
}

static epi_term read_cell(epi_eq_compiler *c, const epi_expr *expr, const epi_eq_variable *v,
                          int element) {
    if (c->is_sketch)
        return v->shape.rows ? epi_eq_special(c, EPI_EQ_CELL, c->fixed, 0, 0) : c->moving;
    const int cell = v->first_cell + element;
    c->plan->variables.items[v - c->plan->variables.items].is_read = true;
    if (!c->system->is_defined[cell])
        EPI_EQ_REFUSE(c, expr, "%s is read, but never defined, assigned or given an initial value",
                      epi_eq_cell_name(c->cx, c->plan, cell));
    return epi_eq_cell(c, cell);
}

static epi_eq_value whole_variable(epi_eq_compiler *c, const epi_expr *expr,
                                   const epi_eq_variable *v) {
    if (!v->shape.rows) return (epi_eq_value){v->shape, read_cell(c, expr, v, 0)};
    epi_term *terms;
    const epi_eq_value value = epi_eq_new_array(c, v->shape, &terms);
    for (int i = 0; i < epi_eq_count(value); i++) terms[i] = read_cell(c, expr, v, i);
    return value;
}

/* Indices */

static const char *range_of(epi_ctx *cx, const char *name, int count) {
    if (count < 0) return "indices count from 0";
    return count == 1 ? epi_format(cx, "%s has only the index 0", name)
                      : epi_format(cx, "%s has the indices 0 to %d", name, count - 1);
}

int epi_eq_fixed_index(epi_eq_compiler *c, const epi_expr *index, epi_term term, const char *name,
                       int count) {
    double x;
    if (!epi_eq_force(c, term, &x)) return -1;
    if (x != floor(x))
        EPI_EQ_REFUSE(
            c, index,
            "an index must be a whole number, and this is %g%s; div(a, b) gives a whole quotient",
            x, epi_eq_indices(c));
    if (x < 0 || x >= (count < 0 ? EPI_EQ_MOST_CELLS : count))
        EPI_EQ_REFUSE(c, index, "the index %.0f is out of range%s: %s", x, epi_eq_indices(c),
                      x > 0 && count < 0 ? epi_format(c->cx, "equations have at most %d variables",
                                                      EPI_EQ_MOST_CELLS)
                                         : range_of(c->cx, name, count));
    return (int)x;
}

static epi_term checked(epi_eq_compiler *c, const epi_expr *index, epi_term term, const char *name,
                        int count) {
    if (c->pattern) return epi_eq_pattern_index(c, term, count);
    const epi_term is_whole = epi_eq_op(c, EPI_OP_EQUAL, term, epi_eq_op(c, EPI_OP_FLOOR, term, 0));
    const epi_term is_within =
        epi_eq_op(c, EPI_OP_AND, epi_eq_op(c, EPI_OP_LESS_EQUAL, c->zero, term),
                  epi_eq_op(c, EPI_OP_LESS, term, epi_eq_constant(c, count)));
    const epi_eq_fault fault = {epi_eq_place_of(c, index), name, count};
    if (!c->is_sketch) EPI_EQ_APPEND(c, c->plan->faults, fault);
    return epi_eq_select(
        c, epi_eq_op(c, EPI_OP_AND, is_whole, is_within), term,
        epi_eq_special(c, EPI_EQ_FAULT, epi_eq_pair(c, term, 0), c->plan->faults.count - 1, 0));
}

static epi_term search(epi_eq_compiler *c, epi_term index, const epi_term *terms, int first,
                       int count) {
    if (count == 1) return terms[first];
    const int half = count / 2;
    const epi_term is_below = epi_eq_op(c, EPI_OP_LESS, index, epi_eq_constant(c, first + half));
    const epi_term below = search(c, index, terms, first, half);
    return epi_eq_select(c, is_below, below, search(c, index, terms, first + half, count - half));
}

static const char *name_of(const epi_expr *call) {
    return call->operands[0]->form == EPI_EXPR_NAME ? call->operands[0]->name : "the array";
}

/* Returns the element that fixed indices pick, or else -1 and a term that gives it. */
static int element_at(epi_eq_compiler *c, const epi_expr *call, epi_eq_shape shape, int count,
                      epi_term *term) {
    const int given = call->count - 1;
    if (given != 1 + (shape.columns > 0) && (given != 1 || (shape.rows > 1 && shape.columns > 1)))
        EPI_EQ_REFUSE(c, call, "%s is %s, so it takes %s", name_of(call),
                      epi_eq_describe(c->cx, shape), shape.columns ? "two indices" : "one index");
    int element = 0;
    *term = c->zero;
    for (int k = 1; k <= given; k++) {
        const int extent = given == 1 ? count : k == 1 ? shape.rows : shape.columns;
        epi_term index = epi_eq_scalar(c, call->operands[k]).term;
        const int fixed = epi_eq_fixed_index(c, call->operands[k], index, name_of(call), extent);
        if (fixed < 0) index = checked(c, call->operands[k], index, name_of(call), extent);
        element = fixed < 0 || element < 0 ? -1 : element * extent + fixed;
        *term = k == 1 ? index
                       : epi_eq_op(c, EPI_OP_ADD,
                                   epi_eq_op(c, EPI_OP_MULTIPLY, *term, epi_eq_constant(c, extent)),
                                   index);
    }
    return element;
}

int epi_eq_locate(epi_eq_compiler *c, const epi_expr *target, epi_term *index) {
    const epi_eq_variable *v = epi_eq_find(c->system, epi_eq_target_name(target));
    return element_at(c, target, v->shape, epi_eq_size(v->shape), index);
}

/* NaN stands where the index is out of range, for the tape, which cannot fail. */
static epi_eq_value pick(epi_eq_compiler *c, epi_eq_value whole, epi_term index) {
    if (c->pattern)
        return (epi_eq_value){{.is_boolean = whole.shape.is_boolean},
                              epi_eq_pattern_entry(c, index, whole)};
    const epi_term found =
        whole.terms ? search(c, index, whole.terms, 0, epi_eq_count(whole)) : whole.term;
    return (epi_eq_value){{.is_boolean = whole.shape.is_boolean},
                          epi_eq_select(c, epi_eq_op(c, EPI_OP_EQUAL, index, index), found, index)};
}

epi_eq_value epi_eq_subscript(epi_eq_compiler *c, const epi_expr *call, epi_eq_value whole) {
    if (!epi_eq_count(whole)) EPI_EQ_REFUSE(c, call, "%s is empty", name_of(call));
    epi_term index;
    const int element = element_at(c, call, whole.shape, epi_eq_count(whole), &index);
    if (element < 0) return pick(c, whole, index);
    return (epi_eq_value){{.is_boolean = whole.shape.is_boolean}, epi_eq_at(whole, element)};
}

/* An input is as long as its indices need. */
static epi_eq_value sketch_element(epi_eq_compiler *c, const epi_expr *call, epi_eq_variable *v) {
    if (v->port >= 0 && call->count == 2 && !v->shape.columns) {
        const epi_expr *index = call->operands[1];
        const int fixed = epi_eq_fixed_index(c, index, epi_eq_scalar(c, index).term, v->name, -1);
        c->has_grown |= fixed >= v->shape.rows;
        if (fixed >= v->shape.rows) v->shape.rows = fixed + 1;
    }
    return (epi_eq_value){{.is_boolean = v->shape.is_boolean},
                          epi_eq_special(c, EPI_EQ_CELL, c->fixed, 0, 0)};
}

static epi_eq_value variable_element(epi_eq_compiler *c, const epi_expr *call, epi_eq_variable *v) {
    if (c->is_sketch) return sketch_element(c, call, v);
    epi_term index;
    const int element = element_at(c, call, v->shape, epi_eq_size(v->shape), &index);
    if (element < 0 && c->pattern)
        return (epi_eq_value){{.is_boolean = v->shape.is_boolean},
                              epi_eq_pattern_cell(c, index, v)};
    if (element < 0) return pick(c, whole_variable(c, call, v), index);
    return (epi_eq_value){{.is_boolean = v->shape.is_boolean}, read_cell(c, call, v, element)};
}

/* Names */

const char *epi_eq_indices(epi_eq_compiler *c) {
    const char *text = "";
    double x;
    for (const epi_eq_local *local = c->locals; local && !c->function; local = local->outer)
        if (local->value.term && epi_tape_is_constant(c->tape, local->value.term, &x) &&
            *local->name != '$')
            text = epi_format(c->cx, "%s %s = %.0f%s", local->outer ? "," : " for", local->name, x,
                              text);
    return text;
}

static const epi_node *scope_owner(const epi_eq_compiler *c) {
    if (c->function) return c->function;
    return c->statement->mode ? c->plan->modes.items[c->statement->mode].state
                              : c->system->container;
}

const epi_node *epi_eq_find_function(epi_eq_compiler *c, const char *name) {
    const epi_eq_value *known = epi_table_get(&c->meanings, scope_owner(c), name);
    return known && !epi_eq_is_numeric(*known) ? epi_find_in_scope(scope_owner(c), name) : NULL;
}

const epi_scope *epi_eq_parameter_scope(epi_eq_compiler *c) {
    epi_arena *scratch = epi_use_arena(c->cx, c->lasting);
    const epi_scope *scope = epi_elab_scope(c->system->e, scope_owner(c));
    epi_use_arena(c->cx, scratch);
    return scope;
}

static bool is_function(const char *name) {
    return epi_same(name, "delay") || epi_builtin_find(EPI_FUNCTIONS, EPI_DIALECT_PLAIN, name) >= 0;
}

static const epi_eq_variable *tested_input(const epi_eq_compiler *c, const char *name) {
    static const char suffix[] = "_isPresent";
    const size_t length = strlen(name), stem = length - strlen(suffix);
    if (length <= strlen(suffix) || !epi_same(name + stem, suffix)) return NULL;
    const epi_eq_variable *v = epi_eq_find(c->system, epi_copy_text(c->cx, name, stem));
    return v && v->port >= 0 ? v : NULL;
}

/* Of a name that is no local and no variable. NULL if it has none. */
static const epi_eq_value *meaning_of(epi_eq_compiler *c, const char *name) {
    epi_eq_value *value = epi_table_get(&c->meanings, scope_owner(c), name);
    if (value) return value;
    const epi_node *parameter = epi_find_in_scope(scope_owner(c), name);
    const epi_eq_variable *input = c->function ? NULL : tested_input(c, name);
    const bool is_time = !c->function && epi_same(name, "time") &&
                         (!parameter || epi_node_parent(parameter) != c->system->container);
    const epi_value constant = parameter || is_time ? epi_absent() : epi_constant(c->cx, name);
    /* The imaginary unit, and the names of types, are far likelier to be slips. */
    const bool is_constant = epi_is_present(constant) && constant.kind != EPI_COMPLEX &&
                             (constant.kind > EPI_DOUBLE || constant.kind < EPI_BOOL ||
                              epi_eq_number(c->cx, constant) != 0);
    if (!parameter && !input && !is_time && !is_constant) return NULL;
    value = EPI_NEW(c->cx, epi_eq_value, 1);
    if (is_time)
        value->term = epi_eq_special(c, EPI_EQ_NOW, c->is_sketch ? c->fixed : 0, 0, 0);
    else if (input)
        *value = (epi_eq_value){{.is_boolean = true},
                                epi_eq_special(c, EPI_EQ_PRESENT, 0, input->port, 0)};
    else
        *value = parameter ? epi_eq_parameter(c, parameter) : epi_eq_of_token(c, constant);
    epi_table_put(c->cx, &c->meanings, scope_owner(c), name, value);
    return value;
}

void epi_eq_refuse_name(epi_eq_compiler *c, const epi_expr *name, bool is_called) {
    epi_near near = {.wanted = name->name};
    for (const epi_eq_local *local = c->locals; local; local = local->outer)
        epi_near_offer(&near, local->name);
    for (int i = 0; i < c->plan->variables.count; i++)
        epi_near_offer(&near, c->plan->variables.items[i].name);
    const epi_scope *scope = epi_eq_parameter_scope(c);
    scope->suggest(scope, &near);
    if (is_called) epi_builtin_suggest(EPI_FUNCTIONS, &near);
    epi_near_offer(&near, is_called ? "delay" : "time");
    const char *hint = epi_near_hint(c->cx, &near);
    if (is_called) EPI_EQ_REFUSE(c, name, "there is no function or array '%s'%s", name->name, hint);
    if (epi_same(name->name, "t")) hint = "; the time is called 'time'";
    if (epi_same(name->name, "i") || epi_same(name->name, "j"))
        hint = epi_format(c->cx, "; an index needs `for %s = a..b`", name->name);
    EPI_EQ_REFUSE(c, name, "'%s' is read, but never defined, assigned or given an initial value%s",
                  name->name, hint);
}

static epi_eq_mention *mention_of(epi_eq_compiler *c, const char *name) {
    epi_eq_mention *m = &c->mentions[(uintptr_t)name * UINT64_C(0x9e3779b97f4a7c15) >> 57];
    if (m->name != name || m->scope != scope_owner(c))
        *m = (epi_eq_mention){name, scope_owner(c),
                              c->function ? NULL : epi_eq_find(c->system, name),
                              .is_function = is_function(name)};
    return m;
}

bool epi_eq_resolve(epi_eq_compiler *c, const epi_expr *expr, epi_eq_value *value) {
    const bool is_called = expr->form == EPI_EXPR_CALL;
    const char *name = epi_eq_target_name(expr);
    const epi_eq_local *local = c->locals;
    while (local && !epi_same(local->name, name)) local = local->outer;
    if (local && !is_called) {
        *value = local->value;
        return true;
    }
    epi_eq_mention *m = mention_of(c, name);
    epi_eq_variable *v = local ? NULL : m->variable;
    if (v) {
        if (is_called && !v->shape.rows && m->is_function) return false;
        *value = is_called ? variable_element(c, expr, v) : whole_variable(c, expr, v);
        return true;
    }
    if (!local && !m->has_meaning) m->meaning = meaning_of(c, name);
    m->has_meaning |= !local;
    const epi_eq_value *known = local ? &local->value : m->meaning;
    if (!known && !is_called) return false;
    if (!known && !m->is_function) epi_eq_refuse_name(c, expr->operands[0], true);
    if (!known || (is_called && !known->terms && (!known->term || m->is_function))) return false;
    *value = is_called ? epi_eq_subscript(c, expr, *known) : *known;
    return true;
}
