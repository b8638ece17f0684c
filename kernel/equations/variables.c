/* Finding the variables, and their shapes: an array's length follows from its statements. */
#include "kernel/equations/compiler.h"

epi_eq_variable *epi_eq_add_variable(epi_eq_system *s, const char *name, epi_eq_place place) {
    if (!epi_eq_find(s, name)) {
        int *index = EPI_NEW(s->cx, int, 1);
        *index = s->plan->variables.count;
        epi_table_put(s->cx, &s->names, NULL, name, index);
        EPI_APPEND(s->cx, s->plan->variables,
                   (epi_eq_variable){name, {.is_boolean = true}, .port = -1, .place = place});
    }
    return epi_eq_find(s, name);
}

static void note_target(epi_eq_system *s, const epi_eq_statement *statement,
                        const epi_expr *target) {
    const epi_eq_place place = {statement->place.source, target->from};
    epi_eq_variable *v = epi_eq_add_variable(s, epi_eq_target_name(target), place);
    v->is_stored |= statement->form != EPI_EQ_DEFINITION || statement->mode;
    v->is_given |= statement->form != EPI_EQ_INITIAL;
    v->shape.is_boolean &= statement->form != EPI_EQ_RATE && statement->form != EPI_EQ_UNKNOWN;
}

void epi_eq_name_variables(epi_eq_system *s) {
    for (int i = 0; i < s->statements.count; i++) {
        const epi_eq_statement *statement = &s->statements.items[i];
        if (statement->target) note_target(s, statement, statement->target);
        for (int k = 0; k < statement->assignments.count; k++)
            note_target(s, statement, statement->assignments.items[k].target);
    }
}

/* Shapes */

static void grow(epi_eq_compiler *c, int *extent, int least) {
    c->has_grown |= *extent < least;
    if (*extent < least) *extent = least;
}

static epi_eq_variable *variable_of(const epi_eq_compiler *c, const epi_expr *target) {
    return epi_eq_find(c->system, epi_eq_target_name(target));
}

static void widen(epi_eq_compiler *c, const epi_expr *target) {
    epi_eq_variable *v = variable_of(c, target);
    for (int k = 1; k < target->count; k++) {
        const epi_expr *index = target->operands[k];
        const int fixed = epi_eq_fixed_index(c, index, epi_eq_scalar(c, index).term, v->name, -1);
        grow(c, k == 1 ? &v->shape.rows : &v->shape.columns, fixed < 0 ? 1 : fixed + 1);
    }
}

static void mark(epi_eq_compiler *c, const epi_expr *target) {
    const epi_eq_variable *v = variable_of(c, target);
    epi_term index;
    const int element = target->count ? epi_eq_locate(c, target, &index) : -1;
    bool *is_defined = c->system->is_defined + v->first_cell;
    if (element >= 0)
        is_defined[element] = true;
    else
        memset(is_defined, true, (size_t)epi_eq_size(v->shape));
}

typedef struct {
    void (*visit)(epi_eq_compiler *c, const epi_expr *target);
} target_visitor;

static void visit_targets(epi_eq_compiler *c, const epi_expr *body, void *user) {
    const target_visitor *v = user;
    const epi_eq_statement *s = c->statement;
    if (s->target) v->visit(c, s->target);
    for (int k = 0; k < s->assignments.count; k++) v->visit(c, s->assignments.items[k].target);
}

static void adopt_shape(epi_eq_compiler *c, const epi_expr *target, epi_eq_value value) {
    epi_eq_shape *shape = &variable_of(c, target)->shape;
    c->has_grown |= shape->is_boolean && !value.shape.is_boolean;
    shape->is_boolean &= value.shape.is_boolean;
    if (target->count || !value.terms) return;
    const bool is_matrix = shape->columns || (value.shape.rows > 1 && value.shape.columns > 1);
    grow(c, &shape->rows, is_matrix ? value.shape.rows : epi_eq_count(value));
    if (is_matrix) grow(c, &shape->columns, value.shape.columns);
}

static void sketch_values(epi_eq_compiler *c, const epi_expr *body, void *user) {
    const epi_eq_statement *s = c->statement;
    const epi_eq_value value = s->parameter ? epi_eq_parameter(c, s->parameter)
                               : s->value   ? epi_eq_numeric(c, s->value)
                                            : (epi_eq_value){0};
    if (s->target) adopt_shape(c, s->target, value);
    for (int k = 0; k < s->assignments.count; k++)
        adopt_shape(c, s->assignments.items[k].target,
                    epi_eq_numeric(c, s->assignments.items[k].value));
}

static void find_extents(void *compiler) {
    epi_eq_compiler *c = compiler;
    c->takes_ends = false;
    epi_eq_for_each(c, c->statement->loop, visit_targets, &(target_visitor){widen});
}

static void find_shapes(void *compiler) {
    epi_eq_compiler *c = compiler;
    c->takes_ends = true;
    epi_eq_for_each(c, c->statement->loop, sketch_values, NULL);
}

static void find_defined(epi_elab *e, void *compiler) {
    epi_eq_compiler *c = compiler;
    c->takes_ends = false;
    epi_eq_for_each(c, c->statement->loop, visit_targets, &(target_visitor){mark});
}

/* What fails here may work once more is known, and is otherwise reported when it is compiled. */
static void sketch_each(epi_eq_compiler *c, void (*sketch)(void *compiler)) {
    for (int i = 0; i < c->system->statements.count; i++) {
        epi_eq_begin(c, &c->system->statements.items[i]);
        epi_try(c->cx, sketch, c);
    }
}

static void number_cells(epi_eq_compiler *c) {
    epi_eq_plan *plan = c->plan;
    for (epi_eq_variable *v = plan->variables.items; v < EPI_EQ_END(plan->variables); v++) {
        if ((int64_t)v->shape.rows * (v->shape.columns ? v->shape.columns : 1) + plan->cell_count >=
            EPI_EQ_MOST_CELLS)
            epi_eq_fail(c->cx, v->place, "equations have at most %d variables", EPI_EQ_MOST_CELLS);
        v->first_cell = plan->cell_count;
        plan->cell_count += epi_eq_size(v->shape);
    }
    c->system->is_defined = EPI_EQ_KEEP(c, bool, plan->cell_count);
    for (epi_eq_variable *v = plan->variables.items; v < EPI_EQ_END(plan->variables); v++)
        if (v->port >= 0 || v->is_set)
            memset(c->system->is_defined + v->first_cell, true, (size_t)epi_eq_size(v->shape));
}

static void infer(epi_eq_compiler *c, void *arg) {
    const epi_eq_system *s = c->system;
    c->has_grown = true;
    for (int round = 0; c->has_grown && round < c->plan->variables.count + 3; round++) {
        c->has_grown = false;
        sketch_each(c, find_extents);
        sketch_each(c, find_shapes);
    }
    number_cells(c);
    bool ok = true;
    for (int i = 0; i < s->statements.count; i++) {
        epi_eq_begin(c, &s->statements.items[i]);
        ok &= epi_attempt(s->e, &s->actor->site, find_defined, c);
    }
    if (!ok) epi_echo_problem(s->e);
}

void epi_eq_shape_variables(epi_eq_system *s) { epi_eq_with_compiler(s, true, infer, NULL); }
