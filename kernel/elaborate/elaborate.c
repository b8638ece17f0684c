/* The order of the stages, the hooks that classes have in them, and how problems are gathered. */
#include "kernel/elaborate/stages.h"
#include "kernel/solvers.h"

#include "kernel/equations/equations.h"

epi_ctx *epi_elab_ctx(epi_elab *e) { return e->cx; }
epi_loader *epi_elab_loader(epi_elab *e) { return e->loader; }
epi_table *epi_elab_cache(epi_elab *e) { return &e->cache; }
epi_arena *epi_elab_scratch(epi_elab *e) { return &e->scratch; }
epi_model *epi_elab_model(epi_elab *e) { return e->model; }
const epi_elab_options *epi_elab_options_of(epi_elab *e) { return e->options; }
epi_table *epi_elab_notes(epi_elab *e) { return &e->cache; }

void *epi_scratch(epi_elab *e, size_t count, size_t size) {
    epi_arena *previous = epi_use_arena(e->cx, &e->scratch);
    void *block = epi_alloc_zeroed(e->cx, count, size);
    epi_use_arena(e->cx, previous);
    return block;
}

static void free_scratch(void *arena) { epi_arena_free(arena); }

/* Problems */

typedef struct {
    epi_elab *e;
    void (*body)(epi_elab *e, void *arg);
    void *arg;
} attempt;

static void run_attempt(void *arg) {
    const attempt *a = arg;
    a->body(a->e, a->arg);
}

/* The instances of a class share its mistakes, which are told once. */
static bool is_news(epi_elab *e) {
    const epi_problem *p = &e->cx->problem;
    const char *dot = strrchr(p->element, '.');
    const char *key =
        epi_format(e->cx, "%s:%d:%s:%s", p->file, p->line, dot ? dot : p->element, p->message);
    if (epi_table_get(&e->cache, p, key)) return false;
    epi_table_put(e->cx, &e->cache, p, key, e);
    return true;
}

bool epi_attempt(epi_elab *e, const epi_site *site, void (*body)(epi_elab *e, void *arg),
                 void *arg) {
    const epi_site *outer = e->cx->site;
    e->cx->site = site;
    const bool ok = epi_try(e->cx, run_attempt, &(attempt){e, body, arg});
    e->cx->site = outer;
    if (ok) return true;
    epi_arena *arena =
        epi_use_arena(e->cx, &e->model->arena); /* a listener may keep what it makes */
    if (!e->echo && e->cx->reported < EPI_MAX_PROBLEMS && is_news(e)) epi_report(e->cx);
    epi_use_arena(e->cx, arena);
    e->echo = false;
    if (!e->first_problem) {
        e->first_problem = EPI_SCRATCH(e, epi_problem, 1);
        *e->first_problem = e->cx->problem;
    }
    return false;
}

typedef struct {
    epi_fault fault;
    const char *format;
    va_list arguments;
} complaint;

static void raise_complaint(epi_elab *e, void *arg) {
    complaint *c = arg;
    epi_raise_list(e->cx, c->fault, NULL, c->format, c->arguments);
}

void epi_complain(epi_elab *e, epi_fault fault, const epi_site *site, const char *format, ...) {
    complaint c = {fault, format};
    va_start(c.arguments, format);
    epi_attempt(e, site, raise_complaint, &c);
    va_end(c.arguments);
}

void epi_echo_problem(epi_elab *e) {
    e->echo = true;
    e->cx->problem = *e->first_problem;
    epi_reraise(e->cx);
}

static void end_stage(epi_elab *e) {
    if (e->first_problem) epi_echo_problem(e);
}

/* Hooks */

/* A descriptor's rate becomes a parameter of the port, unless the file has given one. */
static void add_rates(epi_elab *e, epi_node *node) {
    for (int i = 0; i < epi_def_of(node)->port_count && node->kind == EPI_ENTITY; i++) {
        const epi_port_def *def = &epi_def_of(node)->ports[i];
        epi_node *port = node->members[EPI_PORT].items[i];
        const char *name = def->flags & EPI_OUT ? "tokenProductionRate" : "tokenConsumptionRate";
        if (def->rate && !epi_node_member(port, EPI_PROPERTY, name))
            epi_tree_add(e->loader, port, EPI_PROPERTY, name, "ptolemy.data.expr.Parameter",
                         def->rate);
    }
}

static void call_expand(epi_elab *e, void *arg) {
    epi_node *node = arg;
    add_rates(e, node);
    if (epi_def_of(node)->expand) epi_def_of(node)->expand(e, node);
}

static void expand(epi_elab *e, epi_node *node);

/* Its hook would only complain of what the loader could not make. */
static bool cannot_expand(const epi_node *node) {
    return node->flags & (EPI_NODE_INCOMPLETE | EPI_NODE_MISWIRED) && epi_def_of(node) &&
           epi_def_of(node)->expand && !(node->flags & EPI_NODE_CLASS);
}

/* A hook may remove its own node, or append others. */
static void expand_each(epi_elab *e, const epi_nodes *nodes) {
    for (int i = 0; i < nodes->count && !epi_loader_has_stopped(e->loader);) {
        epi_node *node = nodes->items[i];
        if (cannot_expand(node))
            epi_tree_remove(e->loader, node);
        else if (!(node->flags & EPI_NODE_CLASS))
            expand(e, node);
        if (i < nodes->count && nodes->items[i] == node) i++;
    }
}

static void expand(epi_elab *e, epi_node *node) {
    epi_read_ahead(node, EPI_ENTITY_BYTES);
    if (epi_def_of(node) && !epi_attempt(e, &node->site, call_expand, node)) return;
    if (epi_is_channel_end(node)) EPI_APPEND(e->cx, e->channel_ends, node);
    if (node->kind != EPI_ENTITY) return;
    if (epi_def_of(node) == &epi_equations_class) EPI_APPEND(e->cx, e->equations, node);
    for (int i = 0; epi_def_of(node) && i < epi_def_of(node)->port_count; i++)
        e->has_sinks |= (epi_def_of(node)->ports[i].flags & EPI_RECORDED) != 0;
    if (epi_node_has_trait(node, EPI_COMPOSITE)) {
        e->has_contacts |= epi_node_text(node, "_reads") != NULL;
        epi_node *director = epi_node_director(node);
        if (director) expand(e, director);
        expand_each(e, &node->members[EPI_PORT]);
    }
    expand_each(e, &node->members[EPI_ENTITY]);
    expand_each(e, &node->members[EPI_RELATION]);
}

static void call_declare(epi_elab *e, void *arg) {
    epi_unit *unit = arg;
    epi_read_ahead(unit, EPI_UNIT_BYTES);
    epi_read_ahead(unit->node, EPI_ENTITY_BYTES);
    if (unit->port_count) epi_read_ahead(unit->ports[unit->port_count - 1].node, EPI_ENTITY_BYTES);
    const epi_class *entity = epi_entity_class(unit);
    if (entity && entity->declare) entity->declare(e, unit);
    if (unit->def->declare) unit->def->declare(e, unit);
}

static void call_prepare(epi_elab *e, void *arg) {
    epi_unit *unit = arg;
    const epi_class *entity = epi_entity_class(unit);
    if (entity && entity->prepare) entity->prepare(e, unit);
    if (unit->def->prepare) unit->def->prepare(e, unit);
}

/* Units of a class that does not amend it share one answer, if their ports point the same ways. */
static void find_causality(epi_elab *e, void *arg) {
    enum { MOST_PORTS = 32 };
    epi_unit *unit = arg;
    const epi_class *def = unit->def;
    epi_read_ahead(unit, EPI_UNIT_BYTES);
    const bool plain = !unit->director_node && !def->causality && unit->port_count <= MOST_PORTS;
    char ways[MOST_PORTS + 1] = {0};
    for (int p = 0; plain && p < unit->port_count; p++) {
        const unsigned flags = unit->ports[p].flags;
        ways[p] = (char)('0' + (flags & (EPI_IN | EPI_OUT)) + (flags & EPI_PARAMETER ? 4 : 0));
    }
    const epi_causality *shared = plain ? epi_table_get(&e->cache, &def->causality, ways) : NULL;
    epi_causality *own = shared ? NULL : epi_alloc(e->cx, sizeof *own);
    if (own) *own = epi_causality_of(e->cx, e->model, unit, NULL);
    if (own && plain) epi_table_put(e->cx, &e->cache, &def->causality, epi_trim(e->cx, ways), own);
    unit->causality = own ? own : shared;
}

/* All children are prepared before any is asked for its causality, since that of a state machine
 * depends on the refinements beside it. */
static bool prepare(epi_elab *e, epi_unit *unit) {
    bool ok = true;
    epi_read_ahead(unit, EPI_UNIT_BYTES);
    for (int i = 0; i < unit->children.count; i++) ok &= prepare(e, unit->children.items[i]);
    for (int i = 0; ok && i < unit->children.count; i++) {
        epi_unit *child = unit->children.items[i];
        ok = epi_attempt(e, &child->node->site, find_causality, child);
    }
    for (int i = 0; i < unit->probes.count; i++) find_causality(e, unit->probes.items[i]);
    return ok && epi_attempt(e, &unit->node->site, call_prepare, unit);
}

/* Stages */

static void wire_equations(epi_elab *e, void *node) {
    const bool is_probed = e->options->probes && *e->options->probes;
    epi_node *port = epi_equations_wire(e, node, !e->has_sinks && !is_probed);
    if (port) epi_table_put(e->cx, &e->probed, port, "", port);
}

/* Returns which overrides have been applied. */
static bool *expand_tree(epi_elab *e) {
    int overrides = 0;
    while (e->options->overrides && e->options->overrides[overrides]) overrides++;
    bool *applied = EPI_SCRATCH(e, bool, overrides);
    epi_apply_overrides(e, applied, false);
    expand(e, e->tree);
    end_stage(e);
    for (int i = 0; i < e->equations.count; i++)
        epi_attempt(e, &e->equations.items[i]->site, wire_equations, e->equations.items[i]);
    end_stage(e);
    return applied;
}

/* What can be told of an expanded tree that has no future as a model. */
static void review_tree(epi_elab *e) {
    epi_evaluate_params(e);
    epi_lint_links(e);
}

static void rewrite_tree(epi_elab *e) {
    bool *applied = expand_tree(e);
    epi_apply_overrides(e, applied, true);
    end_stage(e);
    if (!epi_node_has_trait(e->tree, EPI_COMPOSITE) || !epi_node_director(e->tree))
        epi_complain(
            e, EPI_FAULT_MODEL, &e->tree->site, "%s",
            e->tree->flags & EPI_NODE_CLASS_FILE
                ? "this is a class with no director; use it in a model, as <entity class=\"NAME\"/>"
                : "the top level has no director; add one, such as <director class=\"DE\"/> "
                  "(or Continuous, SR, SDF)");
    if (e->first_problem && e->options->lint) review_tree(e);
    end_stage(e);
    epi_join_channels(e);
}

static void declare_all(epi_elab *e) {
    const epi_model *model = e->model;
    e->phase = EPI_TYPING;
    epi_inference_init(e);
    for (int i = 0; i < model->units.count; i++) {
        epi_attempt(e, &model->units.items[i]->node->site, call_declare, model->units.items[i]);
        epi_inference_set_aside(e, i);
    }
}

static void find_types(epi_elab *e) {
    const epi_model *model = e->model;
    declare_all(e);
    const bool declared = !e->first_problem;
    for (int i = 0; i < model->units.count; i++)
        if (e->options->lint || model->units.items[i]->dialect == EPI_DIALECT_PLAIN)
            epi_lint_inputs(e, model->units.items[i]);
    if (!declared) return;
    epi_constrain_types(e);
    epi_solve_types(e);
    /* Any of the problems above leaves types unknown. */
    if (!e->first_problem) epi_check_types_known(e);
}

static void prepare_all(epi_elab *e) {
    epi_unit *top = e->model->units.items[0];
    e->phase = EPI_SETTLED;
    epi_find_followers(e);
    epi_check_signal_kinds(e);
    if (prepare(e, top)) epi_attempt(e, &top->node->site, find_causality, top);
    epi_mark_structural(e);
}

static void evaluate(epi_elab *e) {
    epi_evaluate_params(e);
    epi_mark_tunables(e);
    epi_find_probes(e);
    if (e->options->animated) epi_find_props(e);
}

static epi_elab *begin(epi_model *model, epi_loader *loader, epi_node *tree,
                       const epi_elab_options *options) {
    static const epi_elab_options defaults = {0};
    epi_ctx *cx = epi_loader_ctx(loader);
    epi_elab *e = EPI_NEW(cx, epi_elab, 1);
    *e = (epi_elab){.cx = cx, .loader = loader, .model = model, .tree = tree};
    e->options = options ? options : &defaults;
    epi_defer(cx, free_scratch, &e->scratch);
    epi_defer(cx, free_scratch, &e->wiring);
    model->tree = tree;
    model->class_path = epi_loader_class_path(loader);
    if (!model->path) model->path = tree->site.file;
    if (e->options->solver) model->solver = epi_trim(cx, e->options->solver);
    if (model->solver)
        epi_solver_find(cx, model->solver, EPI_CONTINUOUS_SOLVERS | EPI_QSS_SOLVERS,
                        EPI_FAULT_USAGE, NULL);
    model->as_ptolemy = e->options->as_ptolemy;
    epi_objects_init(e);
    epi_evaluation_init(e);
    return e;
}

void epi_elaborate(epi_model *model, epi_loader *loader, epi_node *tree,
                   const epi_elab_options *options) {
    static void (*const before_wiring[])(epi_elab * e) = {evaluate, epi_build_units,
                                                          epi_infer_widths, epi_wire};
    static void (*const after_wiring[])(epi_elab * e) = {epi_read_bodies, epi_name_signals,
                                                         find_types, prepare_all};
    epi_elab *e = begin(model, loader, tree, options);
    rewrite_tree(e);
    end_stage(e);
    for (int i = 0; i < EPI_COUNT(before_wiring); i++) {
        before_wiring[i](e);
        if (e->first_problem && e->options->lint) epi_lint_links(e);
        end_stage(e);
    }
    for (int i = 0; i < EPI_COUNT(after_wiring); i++) {
        after_wiring[i](e);
        end_stage(e);
    }
    epi_arena_free(&e->scratch);
}

/* Types and schedules depend on where a class is used. A director stands in for the one there. */
void epi_check_class(epi_model *model, epi_loader *loader, epi_node *tree,
                     const epi_elab_options *options) {
    static void (*const stages[])(epi_elab * e) = {rewrite_tree,     evaluate, epi_build_units,
                                                   epi_infer_widths, epi_wire, declare_all};
    const bool is_composite = epi_node_has_trait(tree, EPI_COMPOSITE);
    if (is_composite && !epi_node_director(tree)) epi_lend_director(loader, tree);
    epi_elab *e = begin(model, loader, tree, options);
    for (int i = 0; i < (is_composite ? EPI_COUNT(stages) : 1); i++) {
        (is_composite ? stages[i] : epi_evaluate_params)(e);
        end_stage(e);
    }
    epi_arena_free(&e->scratch);
}

static void review_remains(void *e) {
    expand_tree(e);
    review_tree(e);
}

void epi_review_remains(epi_model *model, epi_loader *loader, const epi_elab_options *options) {
    epi_node *tree = epi_loader_remains(loader);
    if (!tree || cannot_expand(tree)) return;
    epi_elab *e = begin(model, loader, tree, options);
    const epi_problem cause = e->cx->problem;
    epi_try(e->cx, review_remains, e);
    e->cx->problem = cause;
}
