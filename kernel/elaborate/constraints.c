/* The type constraints that follow from descriptors, from ports and from connections. */
#include "kernel/elaborate/stages.h"

bool epi_elab_backward(epi_elab *e, const epi_unit *unit) {
    const epi_unit *composite = unit->director_node ? unit : unit->parent;
    return epi_elab_flag(e, composite->node, "enableBackwardTypeInference", false);
}

static bool is_unknown(const epi_type *type) { return type->kind == EPI_UNKNOWN; }

static const epi_type *element_of(const epi_type *type) {
    return type->kind == EPI_ARRAY ? type->element : type;
}

/* target ≥ source, with no effect on which ports follow the default rule. */
static void flow(epi_elab *e, epi_typevar *target, epi_typevar *source) {
    epi_type_derive(e, target, source, NULL, NULL);
}

static epi_typevar *constant(epi_elab *e, const epi_type *type, const epi_node *node) {
    epi_typevar *variable = EPI_SCRATCH(e, epi_typevar, 1);
    *variable = (epi_typevar){node, type, .declared = true};
    return variable;
}

/* A descriptor's `types` */

typedef enum { PLAIN, ELEMENT, ARRAY } form;

/* One side of a clause: a port, else a parameter, else a type. */
typedef struct {
    form form;
    int port, param;
    const epi_type *type;
} term;

typedef struct {
    term above, below;
} inequality;
typedef EPI_VECTOR(inequality) inequalities;

/* Replaces "name(x)" by "x". */
static bool unwrap(epi_ctx *cx, const char **text, const char *opening) {
    const size_t length = strlen(opening);
    if (strncmp(*text, opening, length) != 0) return false;
    *text = epi_trim(cx, epi_copy_text(cx, *text + length, strlen(*text) - length - 1));
    return true;
}

static term parse_term(epi_elab *e, const epi_class *def, const char *text) {
    term t = {PLAIN};
    if (unwrap(e->cx, &text, "elem("))
        t.form = ELEMENT;
    else if (unwrap(e->cx, &text, "array("))
        t.form = ARRAY;
    t.port = unwrap(e->cx, &text, "param(") ? -1 : epi_class_port(def, text);
    t.param = epi_class_param(def, text);
    if (t.port < 0 && t.param < 0) t.type = epi_declared_type(e, NULL, text).type;
    return t;
}

static const inequalities *inequalities_of(epi_elab *e, const epi_class *def) {
    inequalities *all = epi_table_get(&e->cache, def, "types");
    if (all) return all;
    all = EPI_SCRATCH(e, inequalities, 1);
    epi_clause clause;
    for (const char *text = def->types; epi_next_clause(e->cx, &text, &clause);) {
        const term left = parse_term(e, def, clause.left), right = parse_term(e, def, clause.right);
        if (*clause.relation != '<') EPI_APPEND(e->cx, *all, (inequality){left, right});
        if (*clause.relation != '>') EPI_APPEND(e->cx, *all, (inequality){right, left});
    }
    epi_table_put(e->cx, &e->cache, def, "types", all);
    return all;
}

typedef struct {
    const inequality *inequality;
    epi_typevar *above, *below;
} reshaping;

static const epi_type *reshaped(epi_elab *e, void *user) {
    const reshaping *r = user;
    const form from = r->inequality->below.form, to = r->inequality->above.form;
    const epi_type *type = epi_elab_type(e, r->below);
    if (from == ELEMENT) type = element_of(type);
    if (is_unknown(type)) return type;
    if (from == ARRAY) type = epi_type_array(e->cx, type, -1);
    if (to == ARRAY) return element_of(type);
    if (to == PLAIN) return type;
    const epi_type *whole = r->above->type;
    return epi_type_array(e->cx, type, whole->kind == EPI_ARRAY ? whole->count : -1);
}

/* A port whose elements matter takes a lone value as an array of one. */
static const epi_type *as_array(epi_elab *e, void *user) {
    const epi_type *type = epi_elab_type(e, user);
    if (is_unknown(type) || type->kind == EPI_ARRAY || type->kind == EPI_GENERAL) return type;
    return epi_type_array(e->cx, type, 1);
}

static epi_typevar *variable_of(epi_elab *e, epi_unit *unit, const epi_node *described, term t) {
    if (t.type) return constant(e, t.type, NULL);
    if (t.port < 0) return epi_elab_param_type(e, described->members[EPI_PROPERTY].items[t.param]);
    epi_typevar *variable = &unit->ports[t.port].type;
    variable->constrained = true;
    if (t.form == ELEMENT && unit->ports[t.port].flags & EPI_IN && !variable->declared)
        epi_type_derive(e, variable, variable, as_array, variable);
    return variable;
}

static void apply_descriptor(epi_elab *e, epi_unit *unit, const epi_node *described) {
    if (!described || !epi_def_of(described)->types) return;
    const inequalities *all = inequalities_of(e, epi_def_of(described));
    for (int i = 0; i < all->count; i++) {
        const inequality *q = &all->items[i];
        epi_typevar *above = variable_of(e, unit, described, q->above);
        epi_typevar *below = variable_of(e, unit, described, q->below);
        if (q->above.type) above->node = below->node;
        if (q->above.form == PLAIN && q->below.form == PLAIN) {
            flow(e, above, below);
            continue;
        }
        reshaping *r = EPI_SCRATCH(e, reshaping, 1);
        *r = (reshaping){q, above, below};
        epi_type_derive(e, above, below, reshaped, r);
    }
}

/* Ports */

static void constrain_port(epi_elab *e, epi_port *port, bool backward) {
    epi_param *params = e->model->params.items;
    if (port->param >= 0) {
        epi_typevar *own = &params[port->param].type;
        if (own->declared && !port->type.declared) epi_type_declare(e, &port->type, own->type);
        flow(e, &port->type, own);
        flow(e, own, &port->type);
    }
    if (port->type.declared) return;
    if (port->default_param >= 0) {
        const epi_param *fallback = &params[port->default_param];
        flow(e, &port->type, constant(e, element_of(fallback->type.type), fallback->node));
    }
    if (backward && port->flags & EPI_ANY)
        flow(e, &port->type, constant(e, epi_type_basic(EPI_GENERAL), NULL));
}

static bool is_free(const epi_port *port, unsigned direction) {
    return (port->flags & (direction | EPI_PARAMETER | EPI_ANY)) == direction &&
           !port->type.declared && !port->type.constrained;
}

/* A class that states constraints by a hook answers for the outputs that a model adds to it. */
static void apply_default_rule(epi_elab *e, epi_unit *unit, bool backward) {
    const int outputs = unit->def->declare ? unit->def->port_count : unit->port_count;
    for (epi_port *out = unit->ports; out < unit->ports + outputs; out++) {
        if (!is_free(out, EPI_OUT)) continue;
        for (epi_port *in = unit->ports; in < unit->ports + unit->port_count; in++) {
            if (in == out || !is_free(in, EPI_IN)) continue;
            flow(e, &out->type, &in->type);
            if (backward) flow(e, &in->type, &out->type);
        }
    }
}

/* Connections */

/* A signal that goes far and wide. Each stage reads only what the one before it has sent for. */
static void look_ahead(const epi_model *model, const int *receivers) {
    epi_prefetch(&model->receivers.items[receivers[2 * EPI_AHEAD]], 1);
    const epi_endpoint at = model->receivers.items[receivers[EPI_AHEAD]].at;
    const epi_unit *unit = model->units.items[at.unit];
    epi_prefetch(unit, sizeof *unit);
    epi_prefetch((const epi_port *)(unit + 1) + at.port, sizeof(epi_port));
}

void epi_each_destination(epi_elab *e, const epi_port *source,
                          void (*visit)(epi_elab *e, epi_port *destination, void *user),
                          void *user) {
    const epi_model *model = e->model;
    const epi_port *previous = NULL;
    for (int c = 0; c < source->senders; c++) {
        const epi_ints *receivers = &model->senders.items[source->first_sender + c].receivers;
        for (int i = 0; i < receivers->count; i++) {
            if (i + 2 * EPI_AHEAD < receivers->count) look_ahead(model, receivers->items + i);
            const epi_endpoint at = model->receivers.items[receivers->items[i]].at;
            epi_port *destination = epi_port_at(model, at);
            if (destination != previous && !epi_unit_is_probe(model->units.items[at.unit]))
                visit(e, destination, user);
            previous = destination;
        }
    }
}

/* Only a declared type can be in conflict, and so needs a constraint for each connection. */
static void constrain_senders(epi_elab *e, epi_port *port) {
    const epi_model *model = e->model;
    const epi_port *previous = NULL;
    for (int c = 0; c < port->receivers; c++) {
        const epi_ints *senders = &model->receivers.items[port->first_receiver + c].senders;
        for (int i = 0; i < senders->count; i++) {
            epi_port *source = epi_port_at(model, model->senders.items[senders->items[i]].at);
            if (source != previous) flow(e, &port->type, &source->type);
            previous = source;
        }
    }
}

static void lower_bound(epi_elab *e, epi_port *destination, void *user) {
    const epi_type **bound = user, *type = epi_elab_type(e, &destination->type);
    *bound = *bound ? epi_type_glb(e->cx, *bound, type) : type;
}

static const epi_type *wanted_by_all(epi_elab *e, void *source) {
    const epi_type *bound = NULL;
    epi_each_destination(e, source, lower_bound, (void *)&bound);
    return bound ? bound : epi_type_basic(EPI_UNKNOWN);
}

static const epi_type *quotient(epi_elab *e, void *output) {
    return epi_type_real(e->cx, epi_elab_type(e, output));
}

static void constrain_unit(epi_elab *e, epi_unit *unit, bool backward) {
    if (unit->director_node || unit->def->types) apply_descriptor(e, unit, unit->node);
    apply_descriptor(e, unit, unit->director_node);
    if (!unit->director_node) apply_default_rule(e, unit, backward);
    for (epi_port *port = unit->ports; port < unit->ports + unit->port_count; port++) {
        constrain_port(e, port, backward);
        if (unit->traits & EPI_DIVIDES && unit->dialect == EPI_DIALECT_PLAIN &&
            port->flags & EPI_OUT)
            epi_type_derive(e, &port->type, &port->type, quotient, &port->type);
        if (port->senders) epi_type_send(e, port);
        if (port->type.declared) constrain_senders(e, port);
        if (backward && !port->type.declared)
            epi_type_derive(e, &port->type, NULL, wanted_by_all, port);
    }
}

void epi_constrain_types(epi_elab *e) {
    const epi_site *outer = e->cx->site;
    bool *backward = EPI_SCRATCH(e, bool, e->model->units.count);
    for (int i = 0; i < e->model->units.count; i++) {
        epi_unit *unit = e->model->units.items[i];
        epi_read_ahead(unit, EPI_UNIT_BYTES);
        epi_inference_take_up(e, i);
        if (epi_unit_is_probe(unit)) continue;
        backward[i] =
            unit->director_node ? epi_elab_backward(e, unit) : backward[unit->parent->index];
        e->cx->site = &unit->node->site;
        constrain_unit(e, unit, backward[i]);
    }
    e->cx->site = outer;
}

/* Types left unknown */

static void note_destination(epi_elab *e, epi_port *destination, void *user) {
    *(bool *)user = true;
}

/* An output that is also an input may only be listening. */
static bool lacks_type(epi_elab *e, const epi_port *port) {
    bool connected = false;
    if ((port->flags & (EPI_IN | EPI_OUT)) == EPI_OUT && is_unknown(port->type.type))
        epi_each_destination(e, port, note_destination, &connected);
    return connected;
}

static const epi_port *untyped_input(const epi_unit *unit, bool fed) {
    for (const epi_port *port = unit->ports; port < unit->ports + unit->port_count; port++)
        if (port->flags & EPI_IN && port->fed == fed && is_unknown(port->type.type)) return port;
    return NULL;
}

static void complain_untyped(epi_elab *e, const epi_port *output, const epi_port *input) {
    const char *reason = "";
    if (input)
        reason = epi_format(e->cx,
                            input->fed ? ", as nothing gives a type to what feeds '%s'"
                                       : ", as the input '%s' is not connected",
                            input->node->site.name);
    epi_complain(e, EPI_FAULT_MODEL, &output->node->site,
                 "the type of this output cannot be inferred%s; %sdeclare one, such as "
                 "type=\"double\"",
                 reason, input && !input->fed ? "connect that, or " : "");
}

/* Only where the lack begins is it reported; a loop has no such place. */
void epi_check_types_known(epi_elab *e) {
    const epi_port *output = NULL, *input = NULL;
    for (int i = 0; i < e->model->units.count; i++) {
        const epi_unit *unit = e->model->units.items[i];
        epi_read_ahead(unit, EPI_UNIT_BYTES);
        for (int p = 0; !unit->director_node && p < unit->port_count; p++) {
            if (!lacks_type(e, &unit->ports[p])) continue;
            const epi_port *fed = untyped_input(unit, true);
            if (!fed) complain_untyped(e, &unit->ports[p], untyped_input(unit, false));
            if (output) continue;
            output = &unit->ports[p];
            input = fed;
        }
    }
    if (output && !e->first_problem) complain_untyped(e, output, input);
}
