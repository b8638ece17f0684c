/* Finding the variables of an exported model. */
#include "api/fmu/interface.h"

#include "api/inlet.h"
#include "kernel/director.h"

const char *const *epi_open_ports(epi_loader *loader, epi_node *top) {
    epi_ctx *cx = epi_loader_ctx(loader);
    epi_names inputs = {0}, outputs = {0};
    for (int i = 0; i < top->members[EPI_PORT].count; i++) {
        const epi_node *port = top->members[EPI_PORT].items[i];
        if (port->flags & EPI_NODE_OUTPUT)
            EPI_APPEND(cx, outputs, port->site.name);
        else if (port->flags & EPI_NODE_INPUT && !(port->flags & EPI_NODE_PORT_PARAMETER))
            EPI_APPEND(cx, inputs, port->site.name);
    }
    for (int i = 0; i < inputs.count; i++) epi_inlet_open(loader, top, inputs.items[i], true);
    EPI_APPEND(cx, outputs, NULL);
    return outputs.items;
}

typedef struct {
    epi_ctx *cx;
    const epi_model *model;
    epi_interface all;
    epi_table names;
} survey;

/* EPI_ABSENT if FMI has no such scalar. */
static epi_kind shown_kind(epi_kind kind) {
    if (kind == EPI_BOOL || kind == EPI_STRING) return kind;
    if (kind < EPI_BYTE || kind > EPI_DOUBLE) return EPI_ABSENT;
    return kind <= EPI_INT ? EPI_INT : EPI_DOUBLE;
}

static bool is_vector(const epi_type *type) {
    return type->kind == EPI_ARRAY && type->count > 0 && shown_kind(type->element->kind);
}

static const char *unused_name(survey *s, const char *name, epi_shown_role role) {
    static const char *const suffixes[] = {"parameter", "input", "output"};
    while (epi_table_get(&s->names, NULL, name))
        name = epi_format(s->cx, "%s_%s", name, suffixes[role]);
    epi_table_put(s->cx, &s->names, NULL, name, s);
    return name;
}

/* Returns false, and adds nothing, if the type is none of FMI's or an array of those. */
static bool add(survey *s, epi_shown whole, const epi_type *type) {
    whole.kind = shown_kind(is_vector(type) ? type->element->kind : type->kind);
    whole.is_continuous &= whole.kind == EPI_DOUBLE;
    whole.length = is_vector(type) ? type->count : 1;
    for (int i = 0; whole.kind && i < whole.length; i++) {
        epi_shown v = whole;
        v.item = is_vector(type) ? i : -1;
        if (v.item >= 0) v.name = epi_format(s->cx, "%s[%d]", v.name, i + 1);
        if (v.item >= 0 && epi_is_present(v.start)) v.start = epi_items(s->cx, v.start)[i];
        v.name = unused_name(s, v.name, v.role);
        EPI_APPEND(s->cx, s->all, v);
    }
    return whole.kind;
}

static bool is_stepped(const epi_model *model) {
    const epi_unit *top = model->units.items[0];
    return top->def->directing->domain == EPI_DOMAIN_CONTINUOUS;
}

static void add_input(survey *s, const epi_unit *unit) {
    const char *name = epi_held_port(unit);
    const epi_value start = epi_held_start(s->cx, s->model, unit);
    const bool flows = is_stepped(s->model) && epi_held_flows(s->model, unit);
    if (!add(s, (epi_shown){name, EPI_SHOWN_INPUT, 0, flows, name, .start = start},
             epi_type_of(s->cx, start)))
        epi_raise_at(
            s->cx, EPI_FAULT_UNSUPPORTED, NULL,
            "the input '%s' must be a number, a boolean, a string or an array of those, for "
            "FMI has no other types",
            name);
}

static const epi_port *port_at(const epi_model *model, epi_endpoint at) {
    return &model->units.items[at.unit]->ports[at.port];
}

static void add_output(survey *s, const epi_signal_def *signal) {
    const epi_model *model = s->model;
    const epi_port *port = port_at(model, signal->at);
    const epi_ints *senders =
        &model->receivers.items[port->first_receiver + signal->at.channel].senders;
    const epi_type *type = senders->count
                               ? port_at(model, model->senders.items[*senders->items].at)->type.type
                               : epi_type_basic(EPI_DOUBLE);
    const char *name = signal->legend ? signal->legend : signal->name;
    if (epi_node_parent(port->node) == model->tree) {
        name = port->node->site.name;
        if (port->receivers > 1) name = epi_format(s->cx, "%s[%d]", name, signal->at.channel + 1);
    }
    const bool is_curved =
        epi_node_member(model->units.items[0]->director_node, EPI_PROPERTY, "QSSSolver");
    const epi_shown v = {name, EPI_SHOWN_OUTPUT, 0, is_stepped(model) || is_curved, signal->name};
    if (!add(s, v, type)) add(s, v, epi_type_basic(EPI_STRING));
}

/* A model with no output ports shows what it records. */
static void add_outputs(survey *s) {
    const int before = s->all.count;
    for (int pass = 0; pass < 2 && s->all.count == before; pass++)
        for (int i = 0; i < s->model->signals.count; i++) {
            const epi_signal_def *signal = &s->model->signals.items[i];
            if (signal->at.port >= 0 &&
                (pass || epi_node_parent(port_at(s->model, signal->at)->node) == s->model->tree))
                add_output(s, signal);
        }
}

/* Where 1 / 2 is a half, a whole number is most likely a real one that has been written short. */
static void add_parameter(survey *s, const epi_node *node) {
    const char *name = node->site.name;
    if (!epi_node_is_variable(node) || node->role == EPI_ROLE_TYPE || node->slot < 0 ||
        *name == '_')
        return;
    const epi_param *param = &s->model->params.items[node->slot];
    if (!epi_is_present(param->value)) return;
    const int first = s->all.count;
    add(s, (epi_shown){name, EPI_SHOWN_PARAMETER, .source = name, .start = param->value},
        epi_type_of(s->cx, param->value));
    for (epi_shown *v = s->all.items + first; v < s->all.items + s->all.count; v++)
        if (v->kind == EPI_INT && node->dialect == EPI_DIALECT_PLAIN && !param->type.declared)
            v->kind = EPI_DOUBLE;
}

epi_interface epi_interface_of(epi_ctx *cx, const epi_model *model) {
    survey s = {cx, model};
    unused_name(&s, "time", 0);
    for (int i = 0; i < model->units.count; i++)
        if (epi_held_port(model->units.items[i])) add_input(&s, model->units.items[i]);
    add_outputs(&s);
    for (int i = 0; i < model->tree->members[EPI_PROPERTY].count; i++)
        add_parameter(&s, model->tree->members[EPI_PROPERTY].items[i]);
    return s.all;
}

double epi_own_time(epi_ctx *cx, const epi_model *model, bool stop, double otherwise) {
    const epi_unit *top = model->units.items[0];
    const int param = stop ? top->stop_param : top->start_param;
    const epi_value v = param < 0 ? epi_absent() : model->params.items[param].value;
    return epi_is_present(v) && isfinite(epi_real(cx, v)) ? epi_real(cx, v) : otherwise;
}
