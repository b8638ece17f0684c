/* Equations as blocks that Ptolemy II has, for export. Each variable becomes an actor of its name.
 */
#include "kernel/equations/syntax.h"

#include <ctype.h>

#define CONTINUOUS "ptolemy.domains.continuous.lib."

typedef struct {
    const char *name;
    const epi_eq_statement *rate, *initial, *definition;
    bool is_assigned;
    int visit; /* in the search for loops: 1 while it goes on, then 2 */
    epi_node *block, *signal, *merge;
} variable;

typedef struct {
    epi_ctx *cx;
    epi_loader *loader;
    epi_node *container, *actor;
    epi_eq_statements statements;
    const epi_eq_statement *now;
    epi_table variables;
    EPI_VECTOR(variable *) all;
    epi_node *formula; /* the Expression being connected */
} converter;

_Noreturn static void refuse(const converter *c, const char *what) {
    epi_eq_fail_as(
        c->cx, EPI_FAULT_UNSUPPORTED, c->now->place,
        epi_format(c->cx, "the model cannot be exported, because only Epicycle has %s", what));
}

static variable *find(const converter *c, const char *name) {
    return epi_table_get(&c->variables, NULL, name);
}

/* What can be exported */

static variable *target(converter *c, const epi_expr *target) {
    if (target->form != EPI_EXPR_NAME) refuse(c, "arrays of variables");
    if (!find(c, target->name)) {
        EPI_APPEND(c->cx, c->all, EPI_NEW(c->cx, variable, 1));
        c->all.items[c->all.count - 1]->name = target->name;
        epi_table_put(c->cx, &c->variables, NULL, target->name, c->all.items[c->all.count - 1]);
    }
    return find(c, target->name);
}

static void survey(converter *c, const epi_eq_statement *s) {
    const epi_expr *value = s->value;
    if (s->loop) refuse(c, "statements with `for`");
    switch (s->form) {
    case EPI_EQ_RATE: target(c, s->target)->rate = s; break;
    case EPI_EQ_INITIAL: target(c, s->target)->initial = s; break;
    case EPI_EQ_DEFINITION: target(c, s->target)->definition = s; break;
    case EPI_EQ_UNKNOWN:
    case EPI_EQ_RESIDUAL: refuse(c, "algebraic equations");
    case EPI_EQ_KEEP: refuse(c, "constraints");
    case EPI_EQ_ASSERT: refuse(c, "assertions that hold between steps");
    case EPI_EQ_WHEN:
        if (value->form != EPI_EXPR_BINARY || value->op < EPI_LESS || value->op > EPI_GREATER_EQUAL)
            refuse(c, "conditions of more than one inequality");
        break;
    case EPI_EQ_EVERY: break;
    }
    for (int i = 0; i < s->assignments.count; i++)
        target(c, s->assignments.items[i].target)->is_assigned = true;
}

static void follow_definition(void *converting, const char *name) {
    converter *c = converting;
    variable *v = find(c, name);
    if (!v || !v->definition || v->visit == 2) return;
    c->now = v->definition;
    if (v->visit++) refuse(c, "algebraic loops among equations");
    epi_expr_names(c->cx, v->definition->value, follow_definition, c);
    v->visit = 2;
}

/* Blocks */

static epi_node *add(const converter *c, epi_node *parent, epi_node_kind kind, const char *stem,
                     const char *class_name) {
    const char *name = stem;
    for (int n = 2; epi_node_member(parent, kind, name); n++)
        name = epi_format(c->cx, "%s%d", stem, n);
    return epi_tree_add(c->loader, parent, kind, name, class_name, NULL);
}

static void set(const converter *c, epi_node *block, const char *parameter, const char *text) {
    epi_node *property = epi_tree_add(c->loader, block, EPI_PROPERTY, parameter, NULL, text);
    property->dialect = EPI_DIALECT_PLAIN;
}

static epi_node *add_block(const converter *c, const char *name, const char *class_name) {
    epi_node *block = add(c, c->container, EPI_ENTITY, name, class_name);
    block->site.file = c->now->place.source->node->site.file;
    block->site.line = epi_eq_line(c->now->place);
    block->dialect = EPI_DIALECT_PLAIN;
    return block;
}

static void feed(const converter *c, epi_node *signal, epi_node *block, const char *port) {
    epi_tree_link(c->loader, epi_node_member(block, EPI_PORT, port), signal);
}

static epi_node *output_of(const converter *c, epi_node *block, const char *port) {
    epi_node *signal = add(c, c->container, EPI_RELATION,
                           epi_format(c->cx, "%s_%s", block->site.name, port), NULL);
    feed(c, signal, block, port);
    return signal;
}

/* The relation that a <connect> or a port of the container has for a name, or NULL. */
static epi_node *outer_signal(const converter *c, const char *name) {
    const epi_node *connected = epi_node_member(c->actor, EPI_PORT, name);
    if (connected && connected->outside.count) return connected->outside.items[0];
    epi_node *port = epi_node_member(c->container, EPI_PORT, name);
    if (!port || port->flags & EPI_NODE_PORT_PARAMETER) return NULL;
    if (!epi_inside(port)->count)
        epi_tree_link(c->loader, port, add(c, c->container, EPI_RELATION, name, NULL));
    return epi_inside(port)->items[0];
}

static epi_node *signal_of(const converter *c, const char *name) {
    return find(c, name) ? find(c, name)->signal : outer_signal(c, name);
}

/* An Expression has its own `output`, so a variable of that name comes in as `output_`. */
static const char *text_of(const converter *c, const epi_expr *expr) {
    epi_text text = {.cx = c->cx};
    for (const char *at = expr->from, *end; at < expr->to; at = end) {
        for (end = at; isalnum((unsigned char)*end) || *end == '_';) end++;
        if (end == at) end += strncmp(at, "//", 2) ? 1 : strcspn(at, "\n");
        if (end > expr->to) end = expr->to;
        if (strncmp(at, "//", 2) != 0) epi_text_add(&text, at, (size_t)(end - at));
        if (end - at == 6 && !strncmp(at, "output", 6)) epi_text_add(&text, "_", 1);
    }
    return epi_text_chars(&text);
}

static void connect_name(void *converting, const char *name) {
    const converter *c = converting;
    epi_node *signal = signal_of(c, name);
    if (!signal && !epi_find_in_scope(c->actor, name) &&
        (epi_same(name, "delay") || epi_same(name, "lookup") || strstr(name, "_isPresent")))
        refuse(c, epi_format(c->cx, "'%s'", name));
    if (signal && !c->formula) refuse(c, "initial values and periods that depend on variables");
    const char *port = epi_same(name, "output") ? "output_" : name;
    if (!signal || epi_node_member(c->formula, EPI_PORT, port)) return;
    epi_tree_add(c->loader, c->formula, EPI_PORT, port, NULL, NULL)->flags |= EPI_NODE_INPUT;
    feed(c, signal, c->formula, port);
}

/* `formula` is NULL where only parameters can be read. */
static void connect_names(converter *c, epi_node *formula, const epi_expr *expr) {
    c->formula = formula;
    epi_expr_names(c->cx, expr, connect_name, c);
}

static epi_node *add_formula(converter *c, const char *name, const char *text,
                             const epi_expr *reads) {
    epi_node *formula = add_block(c, name, "ptolemy.actor.lib.Expression");
    set(c, formula, "expression", text);
    if (reads) connect_names(c, formula, reads);
    return formula;
}

static void add_variable(converter *c, variable *v) {
    const bool integrates = v->rate || v->is_assigned;
    c->now = v->definition ? v->definition
             : v->rate     ? v->rate
             : v->initial  ? v->initial
                           : c->statements.items;
    v->block = integrates ? add_block(c, v->name, CONTINUOUS "Integrator")
                          : add_formula(c, v->name, text_of(c, c->now->value), NULL);
    const char *port = integrates ? "state" : "output";
    const epi_node *own = epi_node_member(c->container, EPI_PORT, v->name),
                   *connected = epi_node_member(c->actor, EPI_PORT, v->name);
    if ((own && own->flags & EPI_NODE_INPUT) || (connected && connected->flags & EPI_NODE_INPUT))
        refuse(c, "initial values of inputs");
    v->signal = outer_signal(c, v->name);
    if (v->signal)
        feed(c, v->signal, v->block, port);
    else
        v->signal = output_of(c, v->block, port);
}

static void define(converter *c, const variable *v) {
    const bool is_parameter = epi_node_member(c->container, EPI_PROPERTY, v->name);
    if ((c->now = v->definition)) {
        connect_names(c, v->block, c->now->value);
        return;
    }
    if ((c->now = v->initial)) connect_names(c, NULL, c->now->value);
    const char *initial = is_parameter ? v->name : c->now ? text_of(c, c->now->value) : "0.0";
    set(c, v->block, v->rate || v->is_assigned ? "initialState" : "expression", initial);
    if (!v->rate && !v->is_assigned) return;
    c->now = v->rate ? v->rate : c->statements.items;
    epi_node *rate =
        add_formula(c, epi_format(c->cx, "%s_rate", v->name),
                    v->rate ? text_of(c, v->rate->value) : "0.0", v->rate ? v->rate->value : NULL);
    feed(c, output_of(c, rate, "output"), v->block, "derivative");
}

static epi_node *add_trigger(converter *c) {
    const epi_expr *value = c->now->value;
    if (c->now->form == EPI_EQ_EVERY) {
        epi_node *clock = add_block(c, "every", "ptolemy.actor.lib.DiscreteClock");
        connect_names(c, NULL, value);
        set(c, clock, "period", text_of(c, value));
        return output_of(c, clock, "output");
    }
    const char *gap = epi_format(c->cx, "1.0*(%s) - (%s)", text_of(c, value->operands[0]),
                                 text_of(c, value->operands[1]));
    epi_node *detector = add_block(c, "when", CONTINUOUS "LevelCrossingDetector");
    set(c, detector, "direction",
        value->op == EPI_GREATER || value->op == EPI_GREATER_EQUAL ? "rising" : "falling");
    feed(c, output_of(c, add_formula(c, "gap", gap, value), "output"), detector, "trigger");
    return output_of(c, detector, "output");
}

static epi_node *a_microstep_later(const converter *c, epi_node *events) {
    epi_node *delay = add_block(c, "delay", "ptolemy.actor.lib.MicrostepDelay");
    feed(c, events, delay, "input");
    return output_of(c, delay, "output");
}

/* Each group of assignments samples its values, and resets its integrators a microstep later. */
static void add_clause(converter *c) {
    epi_node *trigger = add_trigger(c);
    for (int i = 0; i < c->now->assignments.count; i++) {
        const epi_eq_assignment *a = &c->now->assignments.items[i];
        variable *v = find(c, a->target->name);
        if (i && a->starts_group) trigger = a_microstep_later(c, trigger);
        epi_node *value =
            add_formula(c, epi_format(c->cx, "%s_next", v->name), text_of(c, a->value), a->value);
        epi_node *sampler = add_block(c, "sample", "ptolemy.actor.lib.Sampler");
        feed(c, output_of(c, value, "output"), sampler, "input");
        feed(c, trigger, sampler, "trigger");
        if (!v->merge) {
            v->merge =
                add_block(c, epi_format(c->cx, "%s_resets", v->name), CONTINUOUS "ContinuousMerge");
            feed(c, output_of(c, v->merge, "output"), v->block, "initialState");
        }
        feed(c, a_microstep_later(c, output_of(c, sampler, "output")), v->merge, "input");
    }
}

/* In place of the recording that a model of nothing but equations gets. */
static void add_plot(converter *c) {
    epi_node *plot = add_block(c, "Plot", "ptolemy.actor.lib.gui.TimedPlotter");
    epi_text legend = {.cx = c->cx};
    for (int i = 0; i < c->all.count; i++) {
        feed(c, c->all.items[i]->signal, plot, "input");
        epi_text_printf(&legend, "%s%s", i ? ", " : "", c->all.items[i]->name);
    }
    set(c, plot, "legend", epi_text_chars(&legend));
}

static void parse_texts(converter *c, const epi_node *node) {
    if (epi_class_name(node) && epi_same(epi_class_name(node), EPI_EQUATIONS_TEXT))
        epi_eq_parse(c->cx, NULL, node, &c->container->site, 0, &c->statements);
    for (int kind = EPI_PROPERTY; kind < EPI_NODE_KINDS; kind++)
        for (int i = 0; i < node->members[kind].count; i++)
            parse_texts(c, node->members[kind].items[i]);
}

static void convert(converter *c) {
    const bool is_alone =
        !epi_node_parent(c->container) && c->container->members[EPI_ENTITY].count == 1;
    const bool has_modes = epi_node_member(c->container, EPI_ENTITY, "_Controller");
    parse_texts(c, has_modes ? c->container : c->actor);
    const epi_eq_statement *end = EPI_EQ_END(c->statements);
    for (c->now = c->statements.items; c->now < end; c->now++) {
        if (has_modes) refuse(c, "variables that modes share");
        survey(c, c->now);
    }
    for (int i = 0; i < c->all.count; i++) follow_definition(c, c->all.items[i]->name);
    for (int i = 0; i < c->all.count; i++) add_variable(c, c->all.items[i]);
    for (int i = 0; i < c->all.count; i++) define(c, c->all.items[i]);
    for (c->now = c->statements.items; c->now < end; c->now++)
        if (c->now->assignments.count) add_clause(c);
    c->now = c->statements.items;
    if (is_alone && c->all.count) add_plot(c);
    epi_tree_remove(c->loader, c->actor);
}

bool epi_equations_to_blocks(epi_loader *loader, epi_node *node) {
    bool has_any = false;
    epi_node *actor = epi_equations_in(node);
    for (int i = 0; i < node->members[EPI_ENTITY].count; i++)
        has_any |= epi_equations_to_blocks(loader, node->members[EPI_ENTITY].items[i]);
    if (!actor || epi_def_of(actor) != &epi_equations_class) return has_any;
    convert(&(converter){epi_loader_ctx(loader), loader, node, actor});
    return true;
}
