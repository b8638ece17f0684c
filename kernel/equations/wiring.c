/* Giving equations their place in the tree: modes, ports, initial values to set, and recording. */
#include "kernel/equations/compiler.h"

#define RECORD_PORT "_variables"

/* Larger arrays have a stand-in only for the elements that the options name. */
enum { MOST_STAND_INS = 64 };

/* The addresses of these are the owners of keys in the notes. */
static const char MATCHED = 0;

typedef struct {
    epi_eq_system *s;
    epi_loader *loader;
    epi_table read; /* the names in expressions */
    bool is_modal, is_parsed;
} wiring;

bool epi_equations_plumbing(const epi_node *port) {
    return epi_same(port->site.name, RECORD_PORT) || epi_name_in_guards(port) != port->site.name;
}

bool epi_equations_own(const epi_node *node) {
    if (node->kind == EPI_PORT && epi_equations_plumbing(node)) return true;
    for (; node; node = epi_node_parent(node))
        if (epi_def_of(node) == &epi_equations_class ||
            (epi_class_name(node) && epi_same(epi_class_name(node), EPI_EQUATIONS_TEXT)))
            return true;
    return false;
}

epi_eq_system *epi_eq_system_of(epi_elab *e, const epi_node *actor) {
    return epi_table_get(epi_elab_notes(e), actor, "equations");
}

/* Texts and modes */

static void parse_texts(wiring *w, const epi_node *holder, int mode) {
    const epi_nodes *properties = &holder->members[EPI_PROPERTY];
    for (int i = 0; i < properties->count; i++) {
        const epi_node *text = properties->items[i];
        if (epi_class_name(text) && epi_same(epi_class_name(text), EPI_EQUATIONS_TEXT))
            w->is_parsed &= epi_eq_parse(w->s->cx, w->s->e, text, &w->s->container->site, mode,
                                         &w->s->statements);
    }
}

static epi_node *controller_of(const epi_node *modal) {
    return epi_node_member(modal, EPI_ENTITY, "_Controller");
}

/* The machine within a state, or NULL. */
static epi_node *inner_machine(const epi_eq_mode *mode) {
    epi_node *refinement = epi_node_member(mode->modal, EPI_ENTITY, mode->state->site.name);
    return refinement && epi_outermost_modal(refinement) != refinement ? refinement : NULL;
}

static void add_modes(wiring *w, const epi_node *modal, int parent) {
    epi_eq_plan *plan = w->s->plan;
    const epi_nodes *states = &controller_of(modal)->members[EPI_ENTITY];
    for (int i = 0; i < states->count; i++) {
        const epi_eq_mode mode = {states->items[i], modal, parent, true};
        if (mode.state->flags & EPI_NODE_CLASS) continue;
        plan->modes.items[parent].is_leaf = false;
        EPI_APPEND(w->s->cx, plan->modes, mode);
        parse_texts(w, mode.state, plan->modes.count - 1);
        if (inner_machine(&mode)) add_modes(w, inner_machine(&mode), plan->modes.count - 1);
    }
}

typedef struct {
    epi_ctx *cx;
    epi_table *table;
} name_set;

static void include_name(void *user, const char *name) {
    static const char suffix[] = "_isPresent";
    const name_set *set = user;
    const size_t length = strlen(name);
    epi_table_put(set->cx, set->table, NULL, name, set->table);
    if (length > strlen(suffix) && epi_same(name + length - strlen(suffix), suffix))
        include_name(user, epi_copy_text(set->cx, name, length - strlen(suffix)));
}

static void include_names(epi_ctx *cx, epi_table *table, const epi_expr *expr) {
    if (expr) epi_expr_names(cx, expr, include_name, &(name_set){cx, table});
}

static void find_read_names(wiring *w) {
    for (int i = 0; i < w->s->statements.count; i++) {
        const epi_eq_statement *statement = &w->s->statements.items[i];
        include_names(w->s->cx, &w->read, statement->value);
        for (int k = 0; k < statement->assignments.count; k++) {
            include_names(w->s->cx, &w->read, statement->assignments.items[k].value);
            include_names(w->s->cx, &w->read, statement->assignments.items[k].target);
        }
    }
}

/* Transitions */

typedef struct {
    wiring *w;
    const epi_node *text;
    epi_table *mentioned; /* or NULL, to find what it assigns */
} transition_text;

static void note_set(wiring *w, const epi_node *transition, const char *name) {
    epi_eq_system *s = w->s;
    const bool is_new = !epi_eq_find(s, name);
    if (is_new && (!epi_table_get(&w->read, NULL, name) || epi_find_in_scope(transition, name)))
        return;
    epi_eq_variable *v = epi_eq_add_variable(s, name, s->statements.items->place);
    v->shape.is_boolean &= !is_new;
    v->is_set = v->is_stored = v->is_given = true;
}

static void read_transition_text(void *arg) {
    const transition_text *t = arg;
    epi_ctx *cx = t->w->s->cx;
    if (epi_same(t->text->site.name, "guardExpression")) {
        if (t->mentioned)
            include_names(cx, t->mentioned, epi_expr_parse(cx, t->text->text, t->text->dialect));
        return;
    }
    epi_assignment *actions;
    const int count = epi_expr_parse_actions(cx, t->text->text, t->text->dialect, &actions);
    for (int i = 0; i < count; i++) {
        if (t->mentioned) include_names(cx, t->mentioned, actions[i].value);
        if (t->mentioned) include_names(cx, t->mentioned, actions[i].channel);
        if (!t->mentioned && epi_same(t->text->site.name, "setActions"))
            note_set(t->w, epi_node_parent(t->text), actions[i].destination);
    }
}

/* The machine reports their mistakes. */
static void read_transitions(wiring *w, const epi_node *modal, epi_table *mentioned) {
    static const char *const names[] = {"guardExpression", "outputActions", "setActions"};
    const epi_nodes *transitions = &controller_of(modal)->members[EPI_RELATION];
    for (int i = 0; i < transitions->count; i++)
        for (int k = 0; k < EPI_COUNT(names); k++) {
            const epi_node *text = epi_node_member(transitions->items[i], EPI_PROPERTY, names[k]);
            if (text && text->text)
                epi_try(w->s->cx, read_transition_text, &(transition_text){w, text, mentioned});
        }
}

/* The modal model whose states are the children of a mode, or NULL. */
static epi_node *machine_at(const wiring *w, int mode) {
    return mode          ? inner_machine(&w->s->plan->modes.items[mode])
           : w->is_modal ? w->s->container
                         : NULL;
}

/* Ports */

static epi_node *add_port(const wiring *w, epi_node *entity, const char *name, unsigned flags) {
    epi_node *port = epi_tree_add(w->loader, entity, EPI_PORT, name, NULL, NULL);
    port->flags |= flags;
    return port;
}

/* The relation on one side of a port, which is made in `holder` if there is none. */
static epi_node *relation_at(const wiring *w, epi_node *port, const epi_nodes *side,
                             epi_node *holder) {
    for (int i = 0; i < side->count; i++)
        if (side->items[i]) return side->items[i];
    epi_node *relation = epi_tree_add(
        w->loader, holder, EPI_RELATION,
        epi_format(w->s->cx, "%.900s %d", port->site.name, holder->members[EPI_RELATION].count),
        NULL, NULL);
    epi_tree_link(w->loader, port, relation);
    return relation;
}

static void add_role(const wiring *w, epi_eq_port role) {
    EPI_APPEND(w->s->cx, w->s->plan->ports, role);
}

static int index_of(const wiring *w, const epi_eq_variable *v) {
    return (int)(v - w->s->plan->variables.items);
}

static void make_input(wiring *w, const epi_node *port, const epi_node *typed) {
    epi_eq_system *s = w->s;
    epi_eq_variable *v = epi_eq_add_variable(s, port->site.name, s->statements.items->place);
    if (v->is_given)
        epi_eq_fail(s->cx, v->place, "'%s' is an input, so the equations can only read it",
                    v->name);
    const epi_value example = epi_elab_value(s->e, epi_node_member(typed, EPI_PROPERTY, "_type"));
    const epi_type *type =
        epi_is_present(example) ? epi_type_of(s->cx, example) : epi_type_basic(EPI_DOUBLE);
    v->shape.is_boolean = (type->kind == EPI_ARRAY ? type->element : type)->kind == EPI_BOOL;
    if (type->kind == EPI_ARRAY && type->count > 0) v->shape.rows = type->count;
    v->port = s->plan->ports.count;
    add_role(w, (epi_eq_port){EPI_EQ_READS, .variable = index_of(w, v)});
}

_Noreturn static void refuse_connection(const wiring *w, const epi_node *port) {
    const epi_eq_system *s = w->s;
    epi_near near = {.wanted = port->site.name};
    for (int i = 0; i < s->plan->variables.count; i++)
        epi_near_offer(&near, s->plan->variables.items[i].name);
    for (int kind = EPI_PORT; kind <= EPI_ENTITY; kind++)
        for (int i = 0; i < s->container->members[kind].count; i++)
            epi_near_offer(&near, s->container->members[kind].items[i]->site.name);
    epi_raise_at(s->cx, EPI_FAULT_MODEL, &port->site,
                 "'%s' is no entity or port, and no variable that the equations %s%s",
                 port->site.name, port->flags & EPI_NODE_INPUT ? "read" : "define",
                 epi_near_hint(s->cx, &near));
}

/* Those that <connect> has made. */
static void adopt_ports(wiring *w) {
    const epi_nodes *ports = &w->s->actor->members[EPI_PORT];
    for (int i = 0; i < ports->count; i++) {
        const epi_node *port = ports->items[i];
        const epi_eq_variable *v = epi_eq_find(w->s, port->site.name);
        if (!v &&
            (!(port->flags & EPI_NODE_INPUT) || !epi_table_get(&w->read, NULL, port->site.name)))
            refuse_connection(w, port);
        if (port->flags & EPI_NODE_INPUT)
            make_input(w, port, port);
        else
            add_role(w, (epi_eq_port){EPI_EQ_SENDS, .variable = index_of(w, v)});
    }
}

/* An output that blocks drive can be read as an input can. */
static void join_port(wiring *w, epi_node *port) {
    epi_eq_system *s = w->s;
    const char *name = port->site.name;
    const epi_eq_variable *v = epi_eq_find(s, name);
    const bool is_output = port->flags & EPI_NODE_OUTPUT;
    const bool is_driven = !w->is_modal && epi_inside(port)->count > 0;
    if (port->flags & EPI_NODE_PORT_PARAMETER || epi_node_member(s->actor, EPI_PORT, name) ||
        (!v && (!epi_table_get(&w->read, NULL, name) || (is_output && !is_driven))))
        return;
    if (!(port->flags & (EPI_NODE_INPUT | EPI_NODE_OUTPUT)) || port->flags & EPI_NODE_MULTIPORT)
        epi_raise_at(
            s->cx, EPI_FAULT_MODEL, &port->site, "%s",
            port->flags & EPI_NODE_MULTIPORT
                ? "a variable of equations cannot be a multiport; let a single port carry an array"
                : "the port needs direction=\"input\" or direction=\"output\"");
    if (v && v->is_given && is_output && is_driven)
        epi_eq_fail(s->cx, v->place, "'%s' is defined twice: here, and by a <connect> to its port",
                    name);
    const bool sends = v && is_output && !is_driven;
    epi_node *own = add_port(w, s->actor, name, sends ? EPI_NODE_OUTPUT : EPI_NODE_INPUT);
    epi_tree_link(w->loader, own, relation_at(w, port, epi_inside(port), s->container));
    if (sends)
        add_role(w, (epi_eq_port){EPI_EQ_SENDS, .variable = index_of(w, v)});
    else
        make_input(w, own, port);
}

/* The relation, within a machine of the modal model, that carries a variable to its guards. */
static epi_node *guard_signal(wiring *w, epi_node *modal, const char *name, int variable) {
    epi_node *source = modal == w->s->container ? w->s->actor : modal;
    const bool is_new = !epi_node_member(source, EPI_PORT, name);
    epi_node *port = add_port(w, source, name, source == modal ? EPI_NODE_INPUT : EPI_NODE_OUTPUT);
    if (is_new && source == modal)
        epi_tree_link(w->loader, port, guard_signal(w, epi_node_parent(modal), name, variable));
    if (is_new && source != modal) add_role(w, (epi_eq_port){EPI_EQ_SENDS, .variable = variable});
    return relation_at(w, port, source == modal ? epi_inside(port) : &port->outside, modal);
}

static void serve_guards(wiring *w, epi_node *modal) {
    const epi_eq_system *s = w->s;
    epi_table mentioned = {0};
    read_transitions(w, modal, &mentioned);
    for (int i = -1; i < s->plan->variables.count; i++) {
        const char *name = i < 0 ? "time" : s->plan->variables.items[i].name;
        const epi_node *port = epi_node_member(s->container, EPI_PORT, name);
        if (!epi_table_get(&mentioned, NULL, name) ||
            (port && (modal == s->container || port->flags & EPI_NODE_INPUT)) ||
            (i < 0 && (epi_eq_find(s, name) || epi_find_in_scope(modal, name))))
            continue;
        name = epi_format(s->cx, EPI_GUARD_PORT "%s", name);
        epi_tree_link(w->loader, add_port(w, controller_of(modal), name, EPI_NODE_INPUT),
                      guard_signal(w, modal, name, i));
    }
}

/* Initial values */

/* A parameter of the container is the initial value of its namesake. */
static void take_parameters(epi_eq_system *s) {
    for (int i = 0; i < s->plan->variables.count; i++) {
        const epi_eq_variable *v = &s->plan->variables.items[i];
        const epi_node *parameter = epi_node_member(s->container, EPI_PROPERTY, v->name);
        if (!parameter || parameter->role != EPI_ROLE_EXPRESSION || !v->is_stored) continue;
        epi_expr *target = EPI_NEW(s->cx, epi_expr, 1);
        *target = (epi_expr){EPI_EXPR_NAME, .name = v->name};
        EPI_APPEND(s->cx, s->statements,
                   (epi_eq_statement){EPI_EQ_INITIAL, v->place, target, .parameter = parameter});
    }
}

static void add_stand_in(const wiring *w, const char *name) {
    if (epi_node_member(w->s->container, EPI_PROPERTY, name)) return;
    epi_node *stand_in = epi_tree_add(w->loader, w->s->container, EPI_PROPERTY, name,
                                      "ptolemy.kernel.util.StringAttribute", NULL);
    epi_tree_set_class(w->loader, stand_in, EPI_INITIAL_VALUE);
}

static void add_named_elements(const wiring *w, const epi_eq_variable *v,
                               const char *const *paths) {
    epi_ctx *cx = w->s->cx;
    const char *start = paths ? epi_format(cx, "%s%s(", w->s->plan->prefix, v->name) : NULL;
    for (; paths && *paths; paths++) {
        const char *path = epi_trim(cx, epi_copy_text(cx, *paths, strcspn(*paths, "=")));
        const char *indices = strncmp(path, start, strlen(start)) ? NULL : path + strlen(start);
        if (indices && epi_same(indices + strspn(indices, "0123456789, "), ")"))
            add_stand_in(w, path + strlen(w->s->plan->prefix));
    }
}

static void add_stand_ins(const wiring *w, const epi_eq_variable *v) {
    const epi_elab_options *options = epi_elab_options_of(w->s->e);
    add_stand_in(w, v->name);
    if (!v->shape.rows) return;
    for (int i = 0; epi_eq_size(v->shape) <= MOST_STAND_INS && i < epi_eq_size(v->shape); i++)
        add_stand_in(w, epi_eq_cell_name(w->s->cx, w->s->plan, v->first_cell + i));
    add_named_elements(w, v, options->overrides);
    add_named_elements(w, v, options->tunable);
}

int epi_equations_settable(epi_elab *e, const epi_node *actor, const char *name) {
    const epi_eq_system *s = epi_eq_system_of(e, actor);
    const epi_eq_variable *v = epi_eq_find(s, name);
    return v && v->is_set ? (int)(v - s->plan->variables.items) : -1;
}

/* Recording */

/* '*' matches within a name, and spaces after a comma do not count. */
static bool matches(const char *pattern, const char *path) {
    for (; *pattern && *pattern != '*'; pattern++, path++) {
        if (*pattern != *path) return false;
        if (*pattern != ',') continue;
        pattern += strspn(pattern + 1, " ");
        path += strspn(path + 1, " ");
    }
    if (!*pattern) return !*path;
    for (pattern += strspn(pattern, "*"); !matches(pattern, path); path++)
        if (!*path || *path == '.') return false;
    return true;
}

static const char *full_name(const epi_eq_system *s, int cell) {
    const char *name = epi_eq_cell_name(s->cx, s->plan, cell);
    return *s->plan->prefix ? epi_format(s->cx, "%s%s", s->plan->prefix, name) : name;
}

/* A port is probed as a port. Only where its own model names it exactly is it a variable too. */
static void apply_probe(const wiring *w, const char *probe, const epi_eq_variable *v,
                        bool *wanted) {
    epi_eq_system *s = w->s;
    if (epi_node_member(s->container, EPI_PORT, v->name) && !strchr(probe, '(') &&
        (strchr(probe, '*') || !v->place.source->node->site.file))
        return;
    const bool is_whole = matches(probe, epi_format(s->cx, "%s%s", s->plan->prefix, v->name));
    for (int cell = v->first_cell;
         (is_whole || strchr(probe, '(')) && cell < v->first_cell + epi_eq_size(v->shape); cell++) {
        if (!s->is_defined[cell] || (!is_whole && !matches(probe, full_name(s, cell)))) continue;
        wanted[cell] = true;
        epi_table_put(s->cx, epi_elab_notes(s->e), &MATCHED, probe, s);
    }
}

bool epi_equations_match(epi_elab *e, const char *probe) {
    return epi_table_get(epi_elab_notes(e), &MATCHED, probe);
}

static void choose_recorded(const wiring *w, bool records_all) {
    epi_eq_system *s = w->s;
    bool *wanted = EPI_NEW(s->cx, bool, s->plan->cell_count);
    for (int i = 0; i < s->plan->variables.count; i++) {
        const epi_eq_variable *v = &s->plan->variables.items[i];
        for (const char *const *probe = epi_elab_options_of(s->e)->probes; probe && *probe; probe++)
            apply_probe(w, *probe, v, wanted);
        for (int cell = v->first_cell; cell < v->first_cell + epi_eq_size(v->shape); cell++)
            if (wanted[cell] || (records_all && v->port < 0 && s->is_defined[cell]))
                EPI_APPEND(s->cx, s->recorded, cell);
    }
}

static epi_node *wide_relation(const wiring *w, epi_node *port, epi_node *holder) {
    epi_node *relation = relation_at(w, port, &port->outside, holder);
    epi_tree_add(w->loader, relation, EPI_PROPERTY, "width", NULL,
                 epi_format(w->s->cx, "%d", w->s->recorded.count));
    return relation;
}

/* A modal model passes the values out, since only a Continuous director samples between steps. */
static epi_node *add_record_port(const wiring *w) {
    epi_eq_system *s = w->s;
    const unsigned flags = EPI_NODE_OUTPUT | EPI_NODE_MULTIPORT;
    epi_node *port = add_port(w, s->actor, RECORD_PORT, flags);
    epi_node *relation = wide_relation(w, port, s->container);
    add_role(w, (epi_eq_port){EPI_EQ_RECORDS, .variable = -1});
    if (w->is_modal && epi_node_parent(s->container)) {
        port = add_port(w, s->container, RECORD_PORT, flags);
        epi_tree_link(w->loader, port, relation);
        wide_relation(w, port, epi_node_parent(s->container));
    }
    const char **names = EPI_NEW(s->cx, const char *, s->recorded.count);
    for (int i = 0; i < s->recorded.count; i++) names[i] = full_name(s, s->recorded.items[i]);
    epi_table_put(s->cx, epi_elab_notes(s->e), port, RECORD_PORT, names);
    return port;
}

const char *const *epi_equations_recorded(epi_elab *e, const epi_node *port) {
    return epi_table_get(epi_elab_notes(e), port, RECORD_PORT);
}

/* The whole */

static void connect_variables(wiring *w) {
    epi_eq_system *s = w->s;
    epi_eq_name_variables(s);
    find_read_names(w);
    for (int mode = 0; mode < s->plan->modes.count; mode++)
        if (machine_at(w, mode)) read_transitions(w, machine_at(w, mode), NULL);
    adopt_ports(w);
    for (int i = 0; i < s->container->members[EPI_PORT].count; i++)
        join_port(w, s->container->members[EPI_PORT].items[i]);
    take_parameters(s);
    epi_eq_shape_variables(s);
    for (int mode = 0; mode < s->plan->modes.count; mode++)
        if (machine_at(w, mode)) serve_guards(w, machine_at(w, mode));
    for (int i = 0; i < s->plan->variables.count; i++)
        if (s->plan->variables.items[i].is_stored) add_stand_ins(w, &s->plan->variables.items[i]);
}

epi_node *epi_equations_wire(epi_elab *e, epi_node *actor, bool records_all) {
    epi_ctx *cx = epi_elab_ctx(e);
    epi_node *container = epi_node_parent(actor);
    if (!container)
        epi_raise(cx, "write <equations> in a model, in place of an entity of this class");
    epi_eq_system *s = EPI_NEW(cx, epi_eq_system, 1);
    *s = (epi_eq_system){e, cx, actor, container, EPI_NEW(cx, epi_eq_plan, 1)};
    epi_table_put(cx, epi_elab_notes(e), actor, "equations", s);
    s->plan->prefix = epi_node_parent(container)
                          ? epi_format(cx, "%s.", epi_site_path(cx, &container->site))
                          : "";
    wiring w = {s, epi_elab_loader(e), .is_modal = controller_of(container) != NULL,
                .is_parsed = true};
    EPI_APPEND(cx, s->plan->modes, (epi_eq_mode){.is_leaf = true});
    parse_texts(&w, actor, 0);
    if (w.is_modal) add_modes(&w, container, 0);
    if (!w.is_parsed) epi_echo_problem(e);
    if (!s->statements.count && actor->members[EPI_PORT].count)
        refuse_connection(&w, actor->members[EPI_PORT].items[0]);
    if (!s->statements.count) return NULL;
    connect_variables(&w);
    choose_recorded(&w, records_all);
    return s->recorded.count ? add_record_port(&w) : NULL;
}
