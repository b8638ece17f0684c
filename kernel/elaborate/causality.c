/* Which outputs of a unit depend at once on which of its inputs. */
#include "kernel/elaborate/causality.h"

static bool has_flag(const epi_unit *unit, int port, unsigned flag) {
    return unit->ports[port].flags & flag;
}

static int leader(int *group, int port) {
    while (group[port] != port) port = group[port] = group[group[port]];
    return port;
}

static void unite(int *group, int a, int b) {
    a = leader(group, a);
    b = leader(group, b);
    group[a > b ? a : b] = a > b ? b : a;
}

static void clear(epi_ctx *cx, const epi_unit *unit, epi_causality *c) {
    const int ports = unit->port_count;
    *c = (epi_causality){ports, EPI_NEW(cx, uint8_t, ports * ports), EPI_NEW(cx, int, ports)};
    for (int p = 0; p < ports; p++) c->group[p] = p;
}

/* A port parameter may change what any output does, so it ties all inputs together. */
static void finish_groups(const epi_unit *unit, epi_causality *c, bool as_one) {
    for (int p = 0; p < c->ports; p++) as_one |= has_flag(unit, p, EPI_PARAMETER);
    for (int p = 0, first = -1; p < c->ports; p++) {
        if (!has_flag(unit, p, EPI_IN)) continue;
        if (first < 0) first = p;
        c->group[p] = as_one ? first : leader(c->group, p);
    }
}

static void by_ports(epi_ctx *cx, const epi_unit *unit, epi_causality *c) {
    enum { BITS = 32 };
    bool exceptions = false;
    clear(cx, unit, c);
    for (int out = 0; out < c->ports; out++) {
        if (!has_flag(unit, out, EPI_OUT)) continue;
        const unsigned ignores = out < unit->def->port_count ? unit->def->ports[out].ignores : 0;
        exceptions |= ignores != 0;
        for (int in = 0, first = -1; in < c->ports; in++) {
            if (!has_flag(unit, in, EPI_IN) || (in < BITS && ignores & EPI_BIT(in))) continue;
            if (first < 0) first = in;
            c->depends[out * c->ports + in] = true;
            unite(c->group, first, in);
        }
    }
    finish_groups(unit, c, !exceptions);
}

epi_interior epi_interior_of(epi_ctx *cx, const epi_model *model, const epi_unit *composite,
                             const epi_actor *live) {
    const int count = composite->children.count;
    epi_interior inside = {model, composite, EPI_NEW(cx, epi_causality, count),
                           EPI_NEW(cx, int, count), composite->port_count};
    for (int i = 0; i < count; i++) {
        const epi_unit *child = composite->children.items[i];
        epi_read_ahead(child, EPI_UNIT_BYTES);
        inside.causality[i] =
            epi_causality_of(cx, model, child, live ? &live->run->actors[child->index] : NULL);
        inside.first_port[i] = inside.ports;
        inside.ports += child->port_count;
    }
    return inside;
}

/* The search from one input of a composite. */
typedef struct {
    epi_ctx *cx;
    epi_interior inside;
    epi_causality *result;
    const bool *active;
    int input;
    int *seen;          /* by port: the latest input that reached it, from 1 */
    int *first_reacher; /* by the first port of a group: likewise the earliest */
    EPI_VECTOR(const epi_port *) outputs;
} path_search;

static void share_group(path_search *s, int port) {
    if (!s->first_reacher[port]) s->first_reacher[port] = s->input + 1;
    unite(s->result->group, s->first_reacher[port] - 1, s->input);
}

static void reach(path_search *s, epi_endpoint at) {
    const epi_unit *unit = s->inside.model->units.items[at.unit];
    const int port = epi_interior_port(&s->inside, at);
    if (port < 0 || epi_unit_is_probe(unit) || s->seen[port] == s->input + 1) return;
    s->seen[port] = s->input + 1;
    if (unit == s->inside.composite) {
        s->result->depends[at.port * s->result->ports + s->input] = true;
        share_group(s, port);
        return;
    }
    if (s->active && !s->active[unit->rank]) return;
    const epi_causality *c = &s->inside.causality[unit->rank];
    share_group(s, port - at.port + c->group[at.port]);
    for (int out = 0; out < c->ports; out++)
        if (c->depends[out * c->ports + at.port] && has_flag(unit, out, EPI_OUT))
            EPI_APPEND(s->cx, s->outputs, &unit->ports[out]);
}

static void search_from(path_search *s, const epi_port *input) {
    const epi_model *model = s->inside.model;
    EPI_APPEND(s->cx, s->outputs, input);
    while (s->outputs.count) {
        const epi_port *port = s->outputs.items[--s->outputs.count];
        for (int c = 0; c < port->senders; c++) {
            const epi_ints *receivers = &model->senders.items[port->first_sender + c].receivers;
            for (int i = 0; i < receivers->count; i++)
                reach(s, model->receivers.items[receivers->items[i]].at);
        }
    }
}

/* Nothing leaves a composite until it is known to be enabled. */
static void depend_on_enables(const epi_unit *composite, epi_causality *c) {
    for (int in = 0; in < c->ports; in++)
        for (int out = 0; has_flag(composite, in, EPI_ENABLE) && out < c->ports; out++)
            c->depends[out * c->ports + in] = has_flag(composite, out, EPI_OUT);
}

void epi_causality_by_active_paths(epi_ctx *cx, const epi_model *model, const epi_unit *composite,
                                   const epi_actor *live, const bool *active, epi_causality *c) {
    clear(cx, composite, c);
    if (!c->ports) return;
    path_search s = {cx, epi_interior_of(cx, model, composite, live), c, active};
    s.seen = EPI_NEW(cx, int, s.inside.ports);
    s.first_reacher = EPI_NEW(cx, int, s.inside.ports);
    for (s.input = 0; s.input < c->ports; s.input++)
        if (has_flag(composite, s.input, EPI_IN)) search_from(&s, &composite->ports[s.input]);
    depend_on_enables(composite, c);
    finish_groups(composite, c, false);
}

void epi_causality_by_paths(epi_ctx *cx, const epi_model *model, const epi_unit *composite,
                            const epi_actor *live, epi_causality *c) {
    epi_causality_by_active_paths(cx, model, composite, live, NULL, c);
}

epi_causality epi_causality_of(epi_ctx *cx, const epi_model *model, const epi_unit *unit,
                               const epi_actor *live) {
    const bool may_change = live && (unit->director_node || unit->def->causality);
    if (unit->causality && !may_change) return *unit->causality;
    epi_causality c;
    if (unit->director_node)
        epi_causality_by_paths(cx, model, unit, live, &c);
    else
        by_ports(cx, unit, &c);
    const epi_class *entity = epi_entity_class(unit);
    if (unit->def->causality) unit->def->causality(cx, unit, live, &c);
    if (entity && entity->causality) entity->causality(cx, unit, live, &c);
    return c;
}
