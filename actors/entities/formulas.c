/* The expressions that a block evaluates for each entity. */
#include "actors/entities/block.h"

/* The locals of the code: these two, then the held inputs. */
enum { ENTITY, TIME, FIRST_HELD };

typedef struct {
    epi_scope scope;
    const epi_unit *unit;
} names;

static const char *held_name(const epi_unit *unit, int held) {
    const epi_block_plan *plan = unit->plan;
    return unit->ports[plan->held.items[held]].node->site.name;
}

static int local_named(const epi_unit *unit, const char *name) {
    if (epi_same(name, "entity")) return ENTITY;
    if (epi_same(name, "time")) return TIME;
    for (int i = 0; i < ((const epi_block_plan *)unit->plan)->held.count; i++)
        if (epi_same(name, held_name(unit, i))) return FIRST_HELD + i;
    return -1;
}

static bool find(const epi_scope *scope, const char *name, epi_binding *binding) {
    const epi_unit *unit = ((const names *)scope)->unit;
    const int local = local_named(unit, name);
    if (local < 0) return epi_variates_find(unit->node, name, binding);
    *binding = (epi_binding){EPI_BOUND_LOCAL, local,
                             .type = epi_type_basic(local == TIME ? EPI_DOUBLE : EPI_GENERAL)};
    return true;
}

static void suggest(const epi_scope *scope, epi_near *near) {
    const epi_unit *unit = ((const names *)scope)->unit;
    epi_near_offer(near, "entity");
    epi_near_offer(near, "time");
    for (int i = 0; i < ((const epi_block_plan *)unit->plan)->held.count; i++)
        epi_near_offer(near, held_name(unit, i));
    epi_variates_suggest(near);
}

static const epi_node *node_of(epi_elab *e, const epi_unit *unit, int param) {
    return epi_elab_model(e)->params.items[unit->first_param + param].node;
}

/* As in any parameter, the formula's own name means the parameter of that name further out. */
static const epi_scope *scope_of(epi_elab *e, const epi_unit *unit, int param) {
    names *n = EPI_NEW(epi_elab_ctx(e), names, 1);
    *n = (names){{find, NULL, suggest, epi_elab_scope(e, node_of(e, unit, param))}, unit};
    return &n->scope;
}

/* Elaboration */

static void parse_assignments(epi_ctx *cx, const char *text, epi_dialect dialect, epi_formula *f) {
    epi_assignment *all;
    f->count = epi_expr_parse_actions(cx, text, dialect, &all);
    f->terms = EPI_NEW(cx, epi_formula_term, f->count);
    for (int i = 0; i < f->count; i++) {
        const char *label = all[i].destination;
        if (all[i].channel || strchr(label, '.') || epi_entity_reserves(label))
            epi_raise(cx,
                      "cannot set '%s'; write name = value, with a plain name other than id, "
                      "born, members and claims",
                      label);
        f->terms[i] = (epi_formula_term){label, all[i].value};
    }
}

void epi_block_parse(epi_elab *e, epi_unit *unit, epi_block_plan *plan) {
    epi_ctx *cx = epi_elab_ctx(e);
    plan->formulas = EPI_NEW(cx, epi_formula, unit->def->param_count);
    for (int i = 0; i < unit->def->param_count; i++) {
        if (!(unit->def->params[i].flags & EPI_LITERAL)) continue;
        const epi_value given = epi_elab_param(e, unit, i);
        const char *text = epi_is_present(given) ? epi_chars(cx, given) : "";
        epi_formula *f = &plan->formulas[i];
        const epi_node *node = node_of(e, unit, i);
        cx->site = &node->site;
        if (i == ((const epi_block_class *)unit->def)->assignments) {
            parse_assignments(cx, text, node->dialect, f);
            continue;
        }
        f->terms = EPI_NEW(cx, epi_formula_term, 1);
        f->terms->expr = epi_expr_parse(cx, text, node->dialect);
        f->count = f->terms->expr != NULL;
        if (!f->count && *unit->def->params[i].value) epi_raise(cx, "this needs an expression");
    }
    cx->site = &unit->node->site;
}

const epi_type *epi_block_formula_type(epi_elab *e, epi_unit *unit, int param) {
    const epi_formula *f = &((const epi_block_plan *)unit->plan)->formulas[param];
    return epi_expr_type(epi_elab_ctx(e), f->terms->expr, scope_of(e, unit, param));
}

typedef struct {
    epi_unit *unit;
    epi_formula *formula;
    bool *reads; /* by local */
} usage;

static void note_name(void *user, const char *name) {
    const usage *u = user;
    const int local = local_named(u->unit, name);
    if (local >= 0) u->reads[local] = true;
    u->formula->reads_entity |= local == ENTITY;
    ((epi_block_plan *)u->unit->plan)->draws |=
        epi_variates_find(u->unit->node, name, &(epi_binding){0});
}

typedef struct {
    const epi_scope *scope;
    bool varies;
} constancy;

static void note_variation(void *user, const char *name) {
    constancy *c = user;
    epi_binding binding;
    c->varies |= find(c->scope, name, &binding) ||
                 !c->scope->outer->find(c->scope->outer, name, &binding) ||
                 binding.where != EPI_BOUND_CONSTANT;
}

static void find_constants(epi_ctx *cx, epi_formula *f, const epi_scope *scope) {
    const epi_expr *expr = f->terms->expr;
    epi_binding callee = {0};
    const bool is_draw = expr->form == EPI_EXPR_CALL && expr->operands[0]->form == EPI_EXPR_NAME &&
                         find(scope, expr->operands[0]->name, &callee) &&
                         callee.where == EPI_BOUND_HOST;
    const epi_expr *const *parts = is_draw ? expr->operands + 1 : &expr;
    const int count = is_draw ? expr->count - 1 : 1;
    constancy c = {scope};
    for (int i = 0; i < count; i++) epi_expr_names(cx, parts[i], note_variation, &c);
    if (c.varies) return;
    epi_value *constants = EPI_NEW(cx, epi_value, count);
    for (int i = 0; i < count; i++)
        constants[i] = epi_code_run(cx, epi_expr_compile(cx, parts[i], scope), NULL);
    f->constants = constants;
    f->distribution = is_draw ? callee.index : -1;
}

/* A slip in a <connect> makes a port, which would otherwise go unnoticed. */
static void check_inputs_are_read(epi_ctx *cx, const epi_unit *unit, const bool *reads) {
    const epi_ints *held = &((const epi_block_plan *)unit->plan)->held;
    for (int i = 0; i < held->count; i++) {
        if (reads[FIRST_HELD + i] || held->items[i] < unit->def->port_count) continue;
        epi_near near = {.wanted = held_name(unit, i)};
        for (int p = 0; p < unit->def->port_count; p++)
            if (unit->ports[p].flags & EPI_IN) epi_near_offer(&near, unit->def->ports[p].name);
        epi_raise_at(cx, EPI_FAULT_MODEL, &unit->ports[held->items[i]].node->site,
                     "the block has no such input, and none of its expressions reads '%s'%s",
                     near.wanted, epi_near_hint(cx, &near));
    }
}

void epi_block_compile(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_block_plan *plan = unit->plan;
    usage u = {unit, .reads = EPI_NEW(cx, bool, FIRST_HELD + plan->held.count)};
    for (int param = 0; param < unit->def->param_count; param++) {
        u.formula = &plan->formulas[param];
        cx->site = &node_of(e, unit, param)->site;
        if (u.formula->terms && epi_elab_model(e)->params.items[unit->first_param + param].assigned)
            epi_raise(cx, "this expression cannot be replaced during a run; assign a parameter "
                          "that it reads");
        for (int i = 0; i < u.formula->count; i++) {
            epi_formula_term *term = &u.formula->terms[i];
            term->code = epi_expr_compile(cx, term->expr, scope_of(e, unit, param));
            epi_expr_names(cx, term->expr, note_name, &u);
            if (!term->attribute) find_constants(cx, u.formula, scope_of(e, unit, param));
        }
    }
    check_inputs_are_read(cx, unit, u.reads);
    const epi_block_class *kind = (const epi_block_class *)unit->def;
    if (kind->prepare) kind->prepare(e, unit);
}

/* Evaluation */

static epi_value evaluate(epi_actor *a, int param, int term, epi_value entity) {
    epi_block *b = a->state;
    const epi_formula *f = &epi_plan_of_block(a)->formulas[param];
    if (b->pending.count) epi_block_absorb(a, b);
    epi_value locals[FIRST_HELD + b->signals.count];
    locals[ENTITY] = entity;
    locals[TIME] = epi_double(epi_block_time(a));
    for (int i = 0; i < epi_list_count(&b->signals); i++)
        locals[FIRST_HELD + i] = *epi_list_token(&b->signals, i);
    if (f->reads_entity) {
        if (!epi_is_present(entity))
            epi_fail(a, "%s cannot read 'entity', as it is not evaluated for one",
                     a->def->params[param].name);
        epi_network_of(a)->choosy = true;
    }
    return epi_variates_run(a, &b->variates, f->terms[term].code, locals);
}

static inline epi_value insist(epi_actor *a, int param, epi_value v) {
    if (!epi_is_present(v))
        epi_fail(a,
                 "%s reads the input '%s', which has had no value yet; give that port a "
                 "defaultValue",
                 a->def->params[param].name, held_name(a->unit, (int)v.detail - FIRST_HELD));
    return v;
}

static inline epi_value value_of(epi_actor *a, int param, epi_value entity) {
    const epi_formula *f = &epi_plan_of_block(a)->formulas[param];
    if (!f->constants) return evaluate(a, param, 0, entity);
    if (f->distribution < 0) return *f->constants;
    return epi_variates_draw(a, &((epi_block *)a->state)->variates, f->distribution, f->constants,
                             f->terms->expr->count - 1);
}

epi_value epi_block_try(epi_actor *a, int param, epi_value entity) {
    return value_of(a, param, entity);
}

epi_value epi_block_value(epi_actor *a, int param, epi_value entity) {
    return insist(a, param, value_of(a, param, entity));
}

epi_time epi_block_span(epi_actor *a, int param, epi_value entity) {
    const double seconds = epi_real(a->cx, insist(a, param, value_of(a, param, entity)));
    if (!(seconds >= 0))
        epi_fail(a, "%s came to %g, but must be zero or more; bound it, as in max(0.0, ...)",
                 a->def->params[param].name, seconds);
    return epi_time_nearest(seconds, a->run->resolution);
}

int epi_block_whole(epi_actor *a, int param, epi_value v, int least, int most) {
    const double x = v.kind == EPI_LONG   ? (double)v.integer
                     : v.kind == EPI_BOOL ? NAN
                                          : epi_real(a->cx, v);
    if (x != rint(x) || x < least || x > most)
        epi_fail(a, "%s came to %s, but must be a whole number from %d to %d",
                 a->def->params[param].name, epi_print(a->cx, v), least, most);
    return (int)x;
}

epi_value epi_block_assign(epi_actor *a, epi_value entity) {
    const int param = epi_class_of_block(a)->assignments;
    const epi_formula *f = &epi_plan_of_block(a)->formulas[param];
    for (int i = 0; i < f->count; i++)
        entity = epi_entity_with(a->cx, entity, f->terms[i].attribute,
                                 insist(a, param, evaluate(a, param, i, entity)));
    return entity;
}
