/* From statements to terms, and on to the whole plan. */
#include "kernel/equations/compiler.h"

void epi_eq_begin(epi_eq_compiler *c, const epi_eq_statement *statement) {
    c->statement = statement;
    c->locals = NULL;
    c->function = NULL;
}

bool epi_eq_holds_in(const epi_eq_plan *plan, int outer, int inner) {
    while (inner > outer) inner = plan->modes.items[inner].parent;
    return inner == outer;
}

int epi_eq_target(epi_eq_compiler *c, const epi_expr *target, epi_eq_shape *shape) {
    const epi_eq_variable *v = epi_eq_find(c->system, epi_eq_target_name(target));
    *shape = target->count ? (epi_eq_shape){.is_boolean = v->shape.is_boolean} : v->shape;
    epi_term index;
    const int element = target->count ? epi_eq_locate(c, target, &index) : 0;
    if (element < 0)
        EPI_EQ_REFUSE(c, target,
                      "only an assignment can have an index that varies on its left side");
    return v->first_cell + element;
}

epi_term epi_eq_fitted(epi_eq_compiler *c, const epi_expr *target, epi_eq_shape shape,
                       epi_eq_value value, int i) {
    if (!epi_eq_fits(value, shape))
        EPI_EQ_REFUSE(c, target, "the left side is %s, but the right side is %s",
                      epi_eq_describe(c->cx, shape),
                      value.shape.rows ? epi_eq_describe(c->cx, value.shape) : "empty");
    return epi_eq_truth(c, epi_eq_at(value, i), value.shape.is_boolean || !shape.is_boolean);
}

/* Statements */

_Noreturn static void refuse_repeat(epi_eq_compiler *c, int cell, const char *what,
                                    const epi_eq_statement *other) {
    const char *name = epi_eq_cell_name(c->cx, c->plan, cell);
    if (other == c->statement)
        EPI_EQ_REFUSE(c, c->statement->target, "%s %s by this `for`; give the left side its index",
                      name, what);
    EPI_EQ_REFUSE(c, c->statement->target, "%s %s: here, and at line %d%s", name, what,
                  epi_eq_line(other->place),
                  other->mode && other->form == EPI_EQ_INITIAL
                      ? "; to reset it on entering a state, use the transition's `set`"
                      : "");
}

static void define(epi_eq_draft *d, int cell, epi_term term) {
    epi_eq_compiler *c = d->c;
    const int mode = c->statement->mode;
    for (const epi_eq_definition *other = d->cells[cell].definitions; other; other = other->next)
        if (epi_eq_holds_in(c->plan, mode, other->statement->mode) ||
            epi_eq_holds_in(c->plan, other->statement->mode, mode))
            refuse_repeat(c, cell, "is defined twice", other->statement);
    epi_eq_definition *definition = EPI_NEW(c->cx, epi_eq_definition, 1);
    *definition = (epi_eq_definition){c->statement, term, d->cells[cell].definitions};
    d->cells[cell].definitions = definition;
}

/* A parameter that an instance or an option gives has the last word. */
static void start_at(epi_eq_draft *d, int cell, epi_term term) {
    epi_eq_compiler *c = d->c;
    epi_eq_cell_facts *facts = &d->cells[cell];
    const epi_eq_statement *other = facts->started_by;
    const epi_node *parameter = c->statement->parameter;
    if (other && !parameter) refuse_repeat(c, cell, "is given two initial values", other);
    if (other && !epi_stands_for_variable(parameter) &&
        parameter->generation == other->place.source->node->generation)
        epi_eq_fail(c->cx, other->place,
                    "%s is given two initial values: here, and by the parameter of its name, at %s",
                    epi_eq_cell_name(c->cx, c->plan, cell),
                    epi_site_place(c->cx, &parameter->site));
    facts->started_by = c->statement;
    facts->initial = term;
}

void epi_eq_refuse_chance(epi_eq_compiler *c, int first_call) {
    for (int i = first_call; c->plan->is_continuous && i < c->plan->calls.count; i++)
        if (c->plan->calls.items[i].is_random)
            epi_eq_fail(c->cx, c->plan->calls.items[i].place,
                        "in continuous time a random number has no one value; draw it in an "
                        "assignment, as in `every 0.1: noise := gaussian(0, 1)`");
}

static void add_statement(epi_eq_compiler *c, const epi_expr *body, void *draft) {
    epi_eq_draft *d = draft;
    const epi_eq_statement *s = c->statement;
    if (s->form >= EPI_EQ_WHEN) {
        epi_eq_add_clause(d);
        return;
    }
    const int first_call = c->plan->calls.count;
    const epi_eq_value value = s->value       ? epi_eq_repeated(c, s->value)
                               : s->parameter ? epi_eq_parameter(c, s->parameter)
                                              : (epi_eq_value){.term = c->zero};
    if (!epi_eq_is_numeric(value))
        EPI_EQ_REFUSE(c, NULL,
                      "the parameter of this name must be a number, to be its initial value");
    if (s->form != EPI_EQ_INITIAL && s->form != EPI_EQ_UNKNOWN) epi_eq_refuse_chance(c, first_call);
    for (int i = 0; s->form == EPI_EQ_RESIDUAL && i < epi_eq_count(value); i++)
        EPI_APPEND(c->cx, d->residuals, (epi_eq_definition){s, epi_eq_at(value, i)});
    if (s->form == EPI_EQ_RESIDUAL) return;
    if (s->form == EPI_EQ_RATE && !c->plan->is_continuous)
        EPI_EQ_REFUSE(c, NULL,
                      "a derivative needs a Continuous director; use that, or put %s in a "
                      "composite that has one",
                      c->plan->modes.count > 1 ? "the modal model" : "these equations");
    epi_eq_shape shape;
    const int first = epi_eq_target(c, s->target, &shape);
    for (int i = 0; i < epi_eq_size(shape); i++)
        (s->form == EPI_EQ_INITIAL ? start_at : define)(
            d, first + i, epi_eq_fitted(c, s->target, shape, value, i));
}

static void add_statements(epi_elab *e, void *draft) {
    epi_eq_draft *d = draft;
    epi_eq_for_each(d->c, d->c->statement->loop, add_statement, d);
}

/* Initial values from outside: a text, or a number that a run is given. */

static void add_stand_in(epi_elab *e, void *draft) {
    epi_eq_draft *d = draft;
    epi_eq_compiler *c = d->c;
    epi_eq_statement *s = (epi_eq_statement *)c->statement;
    const epi_node *node = s->parameter;
    const epi_fault fault = c->cx->fault;
    epi_arena *scratch = epi_use_arena(c->cx, c->lasting);
    c->cx->fault = node->site.file ? fault : EPI_FAULT_USAGE;
    s->target = epi_expr_parse(c->cx, node->site.name, EPI_DIALECT_PLAIN);
    s->value = node->text ? epi_expr_parse(c->cx, node->text, EPI_DIALECT_PLAIN) : NULL;
    epi_use_arena(c->cx, scratch);
    s->place = epi_eq_find(c->system, epi_eq_target_name(s->target))->place;
    if (s->value) add_statement(c, NULL, d);
    if (!epi_elab_model(e)->params.items[node->slot].varies) return;
    epi_eq_shape shape;
    const int first = epi_eq_target(c, s->target, &shape);
    for (int i = 0; i < epi_eq_size(shape); i++) {
        const epi_term otherwise = d->cells[first + i].initial;
        start_at(d, first + i,
                 epi_eq_select(c, epi_eq_special(c, EPI_EQ_PARAM, 0, node->slot, EPI_EQ_IS_SET),
                               epi_eq_special(c, EPI_EQ_PARAM, 0, node->slot, i),
                               otherwise ? otherwise : c->zero));
    }
}

static bool add_stand_ins(epi_eq_draft *d) {
    epi_eq_compiler *c = d->c;
    const epi_nodes *properties = &c->system->container->members[EPI_PROPERTY];
    const epi_fault fault = c->cx->fault;
    bool ok = true;
    for (int i = 0; i < properties->count; i++) {
        const epi_node *node = properties->items[i];
        if (!epi_stands_for_variable(node) ||
            (!node->text && !epi_elab_model(c->system->e)->params.items[node->slot].varies))
            continue;
        epi_eq_statement *s = EPI_EQ_KEEP(c, epi_eq_statement, 1);
        *s = (epi_eq_statement){EPI_EQ_INITIAL, .parameter = node};
        epi_eq_begin(c, s);
        ok &= epi_attempt(c->system->e, &node->site, add_stand_in, d);
        c->cx->fault = fault;
    }
    return ok;
}

/* Places */

static bool has_form(const epi_eq_cell_facts *facts, epi_eq_form form) {
    for (const epi_eq_definition *definition = facts->definitions; definition;
         definition = definition->next)
        if (definition->statement->form == form) return true;
    return false;
}

static bool needs_place(const epi_eq_draft *d, int cell) {
    const epi_eq_cell_facts *facts = &d->cells[cell];
    if (!facts->definitions || facts->definitions->statement->mode)
        return d->c->system->is_defined[cell];
    epi_eq_compiler *c = d->c;
    const epi_eq_statement *definition = facts->definitions->statement;
    if (facts->assigned_by || epi_eq_variable_of(c->plan, cell)->is_set)
        epi_eq_fail(
            c->cx, facts->assigned_by ? facts->assigned_by->place : definition->place,
            "%s cannot be assigned%s, since the equation at line %d gives its value at all times",
            epi_eq_cell_name(c->cx, c->plan, cell), facts->assigned_by ? "" : " by a transition",
            epi_eq_line(definition->place));
    return false;
}

void epi_eq_note_duration(epi_eq_compiler *c, epi_term term) {
    epi_model *model = epi_elab_model(c->system->e);
    double seconds;
    if (!epi_tape_is_constant(c->tape, term, &seconds)) return;
    if (!model->fixed_durations.count ||
        model->fixed_durations.items[model->fixed_durations.count - 1].seconds != seconds)
        EPI_EQ_APPEND(c, model->fixed_durations,
                      (epi_fixed_duration){seconds, &c->statement->place.source->node->site});
}

int epi_eq_add_place(epi_eq_draft *d, epi_term initial, const epi_eq_statement *statement) {
    EPI_APPEND(d->c->cx, d->starts, (epi_eq_definition){statement, initial ? initial : d->c->zero});
    return d->c->plan->place_count++;
}

static void assign_places(epi_eq_draft *d) {
    epi_eq_compiler *c = d->c;
    epi_eq_plan *plan = c->plan;
    plan->places = EPI_EQ_KEEP(c, int, plan->cell_count);
    for (int cell = 0; cell < plan->cell_count; cell++) {
        const epi_eq_cell_facts *facts = &d->cells[cell];
        plan->places[cell] = has_form(facts, EPI_EQ_RATE)
                                 ? epi_eq_add_place(d, facts->initial, facts->started_by)
                                 : -1;
    }
    plan->state_count = plan->place_count;
    plan->state_cells = EPI_EQ_KEEP(c, int, plan->state_count);
    plan->rates = EPI_EQ_KEEP(c, int, plan->state_count);
    for (int cell = 0; cell < plan->cell_count; cell++) {
        const epi_eq_cell_facts *facts = &d->cells[cell];
        const int state = plan->places[cell];
        if (state < 0 && needs_place(d, cell))
            plan->places[cell] = epi_eq_add_place(d, facts->initial, facts->started_by);
        if (state < 0) continue;
        plan->state_cells[state] = cell;
        plan->rates[state] = c->zero;
        for (const epi_eq_definition *rate = facts->definitions; rate; rate = rate->next)
            if (rate->statement->form == EPI_EQ_RATE)
                plan->rates[state] = epi_eq_select(c, d->active[rate->statement->mode], rate->term,
                                                   plan->rates[state]);
    }
}

/* Before the start a variable has its `initial` value, even if an equation or a port gives it
 * later. */
static epi_term before_start(epi_eq_compiler *c, epi_term special, void *draft) {
    const epi_eq_draft *d = draft;
    const int op = epi_eq_op_of(c, special), index = epi_eq_index_of(c, special);
    if (op != EPI_EQ_CELL && op != EPI_EQ_INPUT) return 0;
    const int cell =
        op == EPI_EQ_CELL
            ? index
            : c->plan->variables.items[c->plan->ports.items[index].variable].first_cell +
                  epi_eq_element_of(c, special);
    if (op == EPI_EQ_CELL && c->plan->places[cell] >= 0) return 0;
    d->cells[cell].is_guessed = true;
    return d->cells[cell].initial;
}

static void place_delays(epi_eq_draft *d) {
    epi_eq_compiler *c = d->c;
    for (epi_eq_delay *delay = c->plan->delays.items; delay < EPI_EQ_END(c->plan->delays);
         delay++) {
        epi_term before = delay->input;
        epi_eq_rewrite(c, &before, 1, before_start, d);
        delay->place = epi_eq_add_place(d, before, NULL);
    }
}

static void fill_port(epi_eq_draft *d, epi_eq_port *port) {
    epi_eq_compiler *c = d->c;
    const epi_ints *recorded = &c->system->recorded;
    const epi_eq_variable *v =
        port->variable < 0 ? NULL : &c->plan->variables.items[port->variable];
    if (port->role == EPI_EQ_READS) {
        port->first_place = c->plan->places[v->first_cell];
        for (int i = 0; v->is_read && i < epi_eq_size(v->shape); i++)
            EPI_EQ_APPEND(c, c->plan->copies,
                          (epi_eq_store){port->first_place + i, epi_eq_cell(c, v->first_cell + i)});
        return;
    }
    const int count = port->role == EPI_EQ_RECORDS ? recorded->count : epi_eq_size(port->shape);
    port->nodes = (epi_ints){EPI_EQ_KEEP(c, int, count), count, count};
    if (port->role == EPI_EQ_RECORDS) port->is_boolean = EPI_EQ_KEEP(c, bool, count);
    for (int i = 0; i < count; i++) {
        const int cell = port->role == EPI_EQ_RECORDS ? recorded->items[i]
                         : v                          ? v->first_cell + i
                                                      : -1;
        if (port->is_boolean)
            port->is_boolean[i] = epi_eq_variable_of(c->plan, cell)->shape.is_boolean;
        port->nodes.items[i] = cell < 0 ? epi_eq_special(c, EPI_EQ_NOW, 0, 0, 0)
                               : c->system->is_defined[cell] ? epi_eq_cell(c, cell)
                                                             : c->zero;
    }
}

static void build(epi_eq_compiler *c, void *arg) {
    epi_eq_system *s = c->system;
    epi_eq_plan *plan = c->plan;
    epi_eq_draft d = {c, EPI_NEW(c->cx, epi_eq_cell_facts, plan->cell_count),
                      .active = EPI_NEW(c->cx, epi_term, plan->modes.count)};
    c->cells = EPI_NEW(c->cx, epi_term, plan->cell_count);
    d.active[0] = c->one;
    for (int i = 1; i < plan->modes.count; i++)
        d.active[i] = epi_eq_op(c, EPI_OP_AND, d.active[plan->modes.items[i].parent],
                                epi_eq_special(c, EPI_EQ_MODE, 0, i, 0));
    bool ok = true;
    for (int i = 0; i < s->statements.count; i++) {
        epi_eq_begin(c, &s->statements.items[i]);
        ok &= epi_attempt(s->e, &s->actor->site, add_statements, &d);
    }
    if (!ok || !add_stand_ins(&d)) epi_echo_problem(s->e);
    assign_places(&d);
    place_delays(&d);
    for (int i = 0; i < plan->ports.count; i++) fill_port(&d, &plan->ports.items[i]);
    epi_eq_solve(&d);
    epi_eq_settle_clauses(&d);
    epi_eq_emit(&d);
}

void epi_eq_build(epi_eq_system *s) { epi_eq_with_compiler(s, false, build, NULL); }
