/* The output actions and set actions of transitions. */
#include "directors/fsm/machine.h"
#include "kernel/expr/names.h"

static int output_named(const epi_machine *p, const char *name) {
    const int port = epi_unit_port(p->unit, name);
    return port >= 0 && p->unit->ports[port].flags & EPI_OUT ? port : -1;
}

static const epi_node *variable_at(const epi_node *node, const char *path) {
    const epi_node *found = node ? epi_node_find(node, EPI_PROPERTY, path) : NULL;
    return found && found->slot >= 0 ? found : NULL;
}

static const epi_node *find_variable(const epi_machine *p, const epi_transition *t,
                                     const char *path) {
    const epi_node *machine = p->unit->node, *found = variable_at(machine, path);
    if (!found && strchr(path, '.')) found = variable_at(epi_node_parent(machine), path);
    for (const epi_node *node = t->node; node && !found; node = epi_node_parent(node))
        found = variable_at(node, path);
    return found ? found : epi_find_in_scope(machine, path);
}

static void offer_variables(epi_ctx *cx, epi_near *near, const epi_node *node, const char *prefix) {
    for (int i = 0; i < node->members[EPI_PROPERTY].count; i++) {
        const epi_node *variable = node->members[EPI_PROPERTY].items[i];
        if (variable->slot >= 0)
            epi_near_offer(near, epi_format(cx, "%s%s", prefix, variable->site.name));
    }
    for (int i = 0; i < node->members[EPI_ENTITY].count; i++) {
        const epi_node *entity = node->members[EPI_ENTITY].items[i];
        offer_variables(cx, near, entity, epi_format(cx, "%s%s.", prefix, entity->site.name));
    }
}

static _Noreturn void refuse_destination(const epi_machine *p, const char *name, bool is_set) {
    epi_near near = {.wanted = name};
    for (int i = 0; i < p->unit->port_count; i++)
        if (p->unit->ports[i].flags & EPI_OUT)
            epi_near_offer(&near, p->unit->ports[i].node->site.name);
    if (!is_set)
        epi_raise(p->cx, "'%s' is not an output port (variables are assigned by set actions)%s",
                  name, epi_near_hint(p->cx, &near));
    offer_variables(p->cx, &near, p->unit->node, "");
    offer_variables(p->cx, &near, epi_node_parent(p->unit->node), "");
    epi_raise(p->cx, "there is no variable '%s' to assign%s", name, epi_near_hint(p->cx, &near));
}

static bool same_destination(const epi_assignment *a, const epi_assignment *b) {
    if (!epi_same(a->destination, b->destination)) return false;
    const epi_expr *i = a->channel, *j = b->channel;
    if (!i || !j || i->form != j->form) return i == j;
    return i->form == EPI_EXPR_NAME ? epi_same(i->name, j->name)
                                    : epi_identical(i->value, j->value);
}

/* Of a destination that appears twice, the last expression counts, in the first position. */
static int merge_repeats(epi_assignment *list, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        int place = 0;
        while (place < kept && !same_destination(&list[place], &list[i])) place++;
        list[place] = list[i];
        if (place == kept) kept++;
    }
    return kept;
}

typedef struct {
    const epi_scope *scope;
    const epi_expr *value;
    const epi_site *site;
} typing;

static const epi_type *assigned_type(epi_elab *e, void *user) {
    const typing *t = user;
    epi_ctx *cx = epi_elab_ctx(e);
    cx->site = t->site;
    return epi_expr_type(cx, t->value, t->scope);
}

/* Names that an action gives to later ones */

typedef struct {
    epi_scope scope;
    const epi_machine *plan;
    const epi_scope *earlier;
    epi_action action;
} given_name;

static bool find_given(const epi_scope *scope, const char *name, epi_binding *binding) {
    const given_name *given = (const given_name *)scope;
    if (!epi_same(name, given->action.source.destination))
        return given->earlier->find(given->earlier, name, binding);
    const epi_type *type =
        epi_expr_type(given->plan->cx, given->action.source.value, given->earlier);
    *binding = (epi_binding){EPI_BOUND_LOCAL, given->action.local, .type = type};
    return true;
}

typedef struct {
    const char *name;
    bool is_found;
} name_search;

static void compare_name(void *search, const char *name) {
    name_search *s = search;
    s->is_found |= epi_same(name, s->name);
}

static bool is_read(epi_ctx *cx, const char *name, const epi_assignment *actions, int count) {
    name_search search = {name};
    for (int i = 0; i < count; i++) {
        epi_expr_names(cx, actions[i].value, compare_name, &search);
        if (actions[i].channel) epi_expr_names(cx, actions[i].channel, compare_name, &search);
    }
    return search.is_found;
}

static bool is_read_by_set_actions(epi_ctx *cx, const epi_transition *t, const char *name) {
    const epi_node *list = epi_node_member(t->node, EPI_PROPERTY, "setActions");
    epi_assignment *actions = NULL;
    const int count =
        list && list->text ? epi_expr_parse_actions(cx, list->text, list->dialect, &actions) : 0;
    return is_read(cx, name, actions, count);
}

/* Only a name that means nothing else, and that a later action reads, is given. */
static void give_name(epi_machine *p, epi_transition *t, epi_action *action,
                      const epi_assignment *later, int count, bool is_set) {
    const char *name = action->source.destination;
    epi_binding other;
    if (action->node->dialect != EPI_DIALECT_PLAIN || action->source.channel || strchr(name, '.') ||
        epi_scope_find(&p->scope, name, &other) ||
        !(is_read(p->cx, name, later, count) ||
          (!is_set && is_read_by_set_actions(p->cx, t, name))))
        return;
    action->local = epi_error_local(p, EPI_ERROR_LOCALS) + p->action_locals++;
    given_name *given = EPI_NEW(p->cx, given_name, 1);
    *given = (given_name){{find_given, .outer = p->scope.outer}, p, action->scope, *action};
    t->scope = &given->scope;
    epi_node_member(t->node, EPI_PROPERTY, action->node->site.name)->flags |= EPI_NODE_OWN_NAMES;
}

/* Declaring */

void epi_actions_declare(epi_machine *p, epi_transition *t, const epi_node *list,
                         epi_actions *actions) {
    if (!list->text) return;
    p->cx->site = &list->site;
    const bool is_set = actions == &t->set_actions;
    epi_assignment *assignments;
    int count = epi_expr_parse_actions(p->cx, list->text, list->dialect, &assignments);
    if (epi_unit_has_quirk(p->unit, EPI_QUIRK_LAST_ACTION_WINS))
        count = merge_repeats(assignments, count);
    for (int i = 0; i < count; i++) {
        const char *name = assignments[i].destination;
        epi_action action = {assignments[i], .port = output_named(p, name),  -1, -1,
                             list,           t->scope ? t->scope : &p->scope};
        if (is_set && p->equations)
            action.variable = epi_equations_settable(p->elab, p->equations, name);
        if (action.variable >= 0) {
            action.port = -1;
            epi_machine_mentions(p, action.source.value);
            EPI_APPEND(p->cx, *actions, action);
            continue;
        }
        const epi_node *variable = is_set && action.port < 0 ? find_variable(p, t, name) : NULL;
        if (!variable) give_name(p, t, &action, assignments + i + 1, count - i - 1, is_set);
        if (action.port < 0 && !variable && !action.local) refuse_destination(p, name, is_set);
        if (variable) action.param = epi_elab_assigns(p->elab, variable);
        epi_machine_mentions(p, action.source.value);
        EPI_APPEND(p->cx, *actions, action);
        if (action.port < 0 && !variable) continue;

        typing *rule = EPI_NEW(p->cx, typing, 1);
        *rule = (typing){action.scope, action.source.value, &list->site};
        epi_typevar *target =
            variable ? epi_elab_param_type(p->elab, variable) : &p->unit->ports[action.port].type;
        epi_type_at_least_rule(p->elab, target, assigned_type, rule);
    }
}

void epi_actions_compile(epi_machine *p, epi_actions *actions) {
    for (int i = 0; i < actions->count; i++) {
        epi_action *action = &actions->items[i];
        p->cx->site = &action->node->site;
        action->value = epi_expr_compile(p->cx, action->source.value, action->scope);
        if (action->source.channel)
            action->channel = epi_expr_compile(p->cx, action->source.channel, action->scope);
    }
}

bool epi_transition_assigns(const epi_transition *t, int port) {
    for (int i = 0; i < t->output_actions.count; i++)
        if (t->output_actions.items[i].port == port) return true;
    return false;
}

static bool can_wait(const epi_actor *m) {
    if (epi_state_of(m)->phase != EPI_REACTING) return false;
    return !epi_inputs_known(epi_machine_of(m)->controls ? m->parent : m);
}

/* Unknown if it reads an input that a later firing of this reaction will know. */
static epi_value value_of(epi_actor *m, const epi_action *action, const epi_code *code) {
    m->cx->site = &action->node->site;
    epi_machine_fall_back(m); /* an earlier action may have assigned one */
    const epi_value v = epi_machine_evaluate(m, code);
    if (epi_is_present(v) || (v.kind == EPI_UNKNOWN && can_wait(m))) return v;
    const epi_machine *p = epi_machine_of(m);
    const int input = (int)v.detail / EPI_LOCALS_PER_INPUT;
    if (input >= p->inputs.count)
        epi_raise(m->cx, "the value assigned to '%s' is undefined", action->source.destination);
    const char *name = p->unit->ports[p->inputs.items[input].port].node->site.name;
    epi_raise(m->cx,
              "the assignment to '%s' reads '%s', which is %s; test %s_isPresent in the guard",
              action->source.destination, name, v.kind == EPI_ABSENT ? "absent" : "unknown", name);
}

static void write_channel(epi_actor *m, int port, int channel, epi_value v) {
    epi_send_at(m, port, channel, v);
    const epi_live_port *own = &m->ports[port];
    if (channel >= 0 && channel < own->receivers && own->in[channel].kind == EPI_LATEST)
        epi_put(&own->in[channel], v);
}

static void write_output(epi_actor *m, const epi_action *action) {
    const epi_value v = value_of(m, action, action->value);
    if (action->local) epi_locals(m)[action->local] = v;
    if (action->port < 0) return;
    const epi_value channel = action->channel ? value_of(m, action, action->channel) : epi_absent();
    if (v.kind == EPI_UNKNOWN || channel.kind == EPI_UNKNOWN)
        epi_push_int(m->cx, &epi_state_of(m)->withheld, action->port);
    else if (action->channel)
        write_channel(m, action->port, epi_integer(m->cx, channel), v);
    else
        for (int i = 0; i < epi_fanout(m, action->port); i++) write_channel(m, action->port, i, v);
}

void epi_run_output_actions(epi_actor *m, const epi_transition *t) {
    epi_machine_state *s = m->state;
    for (int i = 0; i < t->output_actions.count; i++) {
        const epi_action *action = &t->output_actions.items[i];
        if (s->phase == EPI_REHEARSING && action->port >= 0)
            epi_push_int(m->cx, &s->initial_outputs, action->port);
        else if (s->phase == EPI_COMMITTING && action->local)
            epi_locals(m)[action->local] = value_of(m, action, action->value);
        else if (s->phase != EPI_COMMITTING && s->phase != EPI_REHEARSING)
            write_output(m, action);
    }
}

/* Later actions read the new value. */
static void set_variable(epi_actor *m, const epi_action *action) {
    if (epi_state_of(m)->phase == EPI_REHEARSING) return;
    const epi_machine *p = epi_machine_of(m);
    const epi_value v = value_of(m, action, action->value);
    const epi_value index = action->channel ? value_of(m, action, action->channel) : epi_absent();
    const epi_value whole =
        epi_equations_set(&m->run->actors[p->equations->slot], action->variable, index, v);
    epi_binding local;
    if (p->scope.find(&p->scope, action->source.destination, &local) &&
        local.where == EPI_BOUND_LOCAL)
        epi_locals(m)[local.index] = whole;
}

void epi_run_set_actions(epi_actor *m, const epi_transition *t) {
    for (int i = 0; i < t->set_actions.count; i++) {
        const epi_action *action = &t->set_actions.items[i];
        if (action->variable >= 0)
            set_variable(m, action);
        else if (action->param >= 0)
            epi_assign(m->run, action->param, value_of(m, action, action->value));
        /* Only a queue can still take a token when the reaction is over. */
        else if ((action->port < 0 || !epi_inputs_persist(m)) &&
                 epi_state_of(m)->phase != EPI_REHEARSING)
            write_output(m, action);
    }
}
