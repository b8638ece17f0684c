/* Makes a unit of each atomic actor and opaque composite, and a terminal of each port. */
#include "kernel/elaborate/netlist.h"

#include "kernel/director.h"
#include "kernel/lower.h"
#include "kernel/trace.h"

static const double DEFAULT_RESOLUTION = 1e-10;

static const epi_port_def probe_ports[] = {
    {"input", EPI_IN | EPI_MULTI | EPI_RAW | EPI_RECORDED | EPI_ANY},
};

const epi_class epi_probe_class = {
    .name = "epicycle.Probe",
    .doc = "Records a port that the user asked to see.",
    .traits = EPI_NON_STRICT | EPI_EXTENSION,
    EPI_PORTS(probe_ports),
    .lower = epi_lower_reactive,
    .tracing = &epi_traces_as_recorder,
};

/* An opaque composite, while its contents are being read. */
typedef struct {
    epi_unit *unit;
    EPI_VECTOR(epi_terminal *) probed;
} level;

static epi_port new_port(const epi_node *node, unsigned flags) {
    return (epi_port){.flags = flags,
                      .param = -1,
                      .first_signal = -1,
                      .default_param = -1,
                      .rate_param = -1,
                      .initial_param = -1,
                      .node = node};
}

static epi_unit *new_unit(epi_elab *e, const epi_node *node, const epi_class *def, epi_unit *parent,
                          int ports, epi_terminal *first) {
    if (ports > EPI_MOST_PORTS)
        epi_complain(e, EPI_FAULT_MODEL, &node->site,
                     "an actor may have at most %d ports; use multiports", EPI_MOST_PORTS);
    epi_unit *unit = epi_alloc(e->cx, sizeof *unit + (size_t)ports * sizeof(epi_port));
    *unit = (epi_unit){.node = node,
                       .def = def,
                       .index = e->model->units.count,
                       .rank = -1,
                       .parent = parent,
                       .traits = def->traits,
                       .dialect = node->dialect,
                       .ports = (epi_port *)(unit + 1),
                       .port_count = ports,
                       .start_param = -1,
                       .stop_param = -1,
                       .rate_param = -1};
    EPI_APPEND(e->cx, e->model->units, unit);
    epi_arena *arena = epi_use_arena(e->cx, &e->wiring);
    EPI_APPEND(e->cx, e->netlist->first_terminals, first);
    epi_use_arena(e->cx, arena);
    return unit;
}

static void adopt(epi_elab *e, epi_unit *child) {
    child->rank = child->parent->children.count;
    EPI_APPEND(e->cx, child->parent->children, child);
}

static void add_probe(epi_elab *e, epi_unit *parent, epi_terminal *terminal) {
    epi_unit *probe = new_unit(e, terminal->node, &epi_probe_class, parent, 1, terminal);
    probe->ports[0] = new_port(terminal->node, probe_ports[0].flags);
    probe->ports[0].type =
        (epi_typevar){terminal->node, epi_type_basic(EPI_GENERAL), .declared = true};
    terminal->probe = probe;
    EPI_APPEND(e->cx, parent->probes, probe);
    if (parent->def->directing->receivers == EPI_CELL) adopt(e, probe);
}

/* Ports */

unsigned epi_port_flags(const epi_node *entity, int index) {
    const epi_node *port = entity->members[EPI_PORT].items[index];
    if (index < epi_def_of(entity)->port_count) return epi_def_of(entity)->ports[index].flags;
    if (port->flags & EPI_NODE_PORT_PARAMETER) return EPI_IN | EPI_PARAMETER;
    unsigned flags = port->flags & EPI_NODE_MULTIPORT ? EPI_MULTI : 0;
    if (port->flags & EPI_NODE_OUTPUT) flags |= EPI_OUT;
    if (port->flags & EPI_NODE_INPUT) flags |= EPI_IN | epi_def_of(entity)->added_ports;
    return flags;
}

/* The first of a name and that name with a leading underscore that is not blank, or -1. */
static int given_param(epi_elab *e, const epi_node *port, const char *underscored) {
    for (int skip = 1; skip >= 0; skip--) {
        const int slot = epi_param_slot(port, underscored + skip);
        if (slot >= 0 && epi_is_present(e->model->params.items[slot].value)) return slot;
    }
    return -1;
}

static void fill_port(epi_elab *e, epi_unit *unit, int index, unsigned flags) {
    const epi_class *entity = epi_def_of(unit->node);
    const epi_node *node = unit->node->members[EPI_PORT].items[index];
    epi_port *port = &unit->ports[index];
    *port = new_port(node, flags);
    port->type =
        epi_declared_type(e, node, index < entity->port_count ? entity->ports[index].type : NULL);
    if (flags & EPI_PARAMETER) port->param = epi_param_slot(unit->node, node->site.name);
    if (!node->members[EPI_PROPERTY].count) return;
    const bool out = flags & EPI_OUT;
    port->default_param = given_param(e, node, "_defaultValue");
    port->rate_param = given_param(e, node, out ? "_tokenProductionRate" : "_tokenConsumptionRate");
    port->initial_param =
        given_param(e, node, out ? "_tokenInitProduction" : "_tokenInitConsumption");
}

/* A composite's port has one run of receivers, so it has one direction. */
static unsigned composite_flags(unsigned flags) {
    if (flags & EPI_OUT) flags &= ~(unsigned)EPI_IN;
    return flags & EPI_PARAMETER ? flags : flags | EPI_MANUAL;
}

/* `unit` is NULL for a transparent composite. */
static void add_ports(epi_elab *e, const epi_node *entity, epi_unit *unit, level *around) {
    for (int i = 0; i < entity->members[EPI_PORT].count; i++) {
        epi_node *node = entity->members[EPI_PORT].items[i];
        epi_read_ahead(node, 2 * (size_t)EPI_NODE_BYTES);
        unsigned flags = epi_port_flags(entity, i);
        if (unit && unit->director_node) flags = composite_flags(flags);
        if (unit) fill_port(e, unit, i, flags);
        if (!unit && !(flags & (EPI_IN | EPI_OUT))) flags |= EPI_IN | EPI_OUT;

        epi_arena *arena = epi_use_arena(e->cx, &e->wiring);
        node->slot = unit ? i : -1;
        epi_terminal *terminal = epi_add_terminal(e, node, unit, node->slot, flags);
        if (!(flags & EPI_RECORDED) && epi_table_get(&e->probed, node, ""))
            EPI_APPEND(e->cx, around->probed, terminal);
        epi_use_arena(e->cx, arena);
    }
}

static bool inputs_all_have_defaults(const epi_unit *unit) {
    bool any = false;
    for (int p = 0; p < unit->port_count; p++) {
        if (!(unit->ports[p].flags & EPI_IN)) continue;
        if (unit->ports[p].default_param < 0) return false;
        any = true;
    }
    return any;
}

/* Entities */

static void read_resolution(epi_elab *e, const epi_node *holder, const char *name) {
    const epi_node *parameter = holder ? epi_node_member(holder, EPI_PROPERTY, name) : NULL;
    const epi_value value = epi_elab_value(e, parameter);
    if (!epi_is_present(value)) return;
    const double resolution = epi_type_fits(epi_type_of(e->cx, value), epi_type_basic(EPI_DOUBLE))
                                  ? epi_real(e->cx, value)
                                  : NAN;
    e->model->sets_resolution |= (parameter->flags & EPI_NODE_GIVEN) != 0;
    if (resolution > 0 && isfinite(resolution))
        e->model->resolution = resolution;
    else
        epi_complain(e, EPI_FAULT_MODEL, &parameter->site,
                     "the time resolution must be a positive number, but is %s",
                     epi_print(e->cx, value));
}

static void declare_double(epi_elab *e, void *type) {
    epi_type_declare(e, type, epi_type_basic(EPI_DOUBLE));
}

/* No descriptor lists these parameters, so their type is declared here. */
static int clock_param(epi_elab *e, const epi_node *holder, const char *name) {
    const int slot = epi_param_slot(holder, name);
    if (slot >= 0)
        epi_attempt(e, &holder->site, declare_double, &e->model->params.items[slot].type);
    return slot;
}

static void read_clock(epi_elab *e, epi_unit *unit) {
    const epi_node *director = unit->director_node;
    const epi_node *clock = epi_node_member(director, EPI_PROPERTY, "localClock");
    unit->start_param = clock_param(e, director, "startTime");
    unit->stop_param = clock_param(e, director, "stopTime");
    unit->rate_param = clock_param(e, clock, "clockRate");
    if (!unit->parent) read_resolution(e, clock, "globalTimeResolution");
    read_resolution(e, director, "timeResolution");
}

static epi_unit *add_unit(epi_elab *e, epi_node *entity, const epi_node *director,
                          epi_unit *parent) {
    const epi_node *described = director ? director : entity;
    epi_unit *unit =
        new_unit(e, entity, epi_def_of(described), parent, entity->members[EPI_PORT].count,
                 e->netlist->terminals.items + e->netlist->terminals.count);
    entity->slot = unit->index;
    unit->director_node = director;
    unit->dialect = described->dialect;
    if (parent) adopt(e, unit);
    if (unit->def->param_count) unit->first_param = described->members[EPI_PROPERTY].items[0]->slot;
    for (int i = 0; i < unit->def->param_count; i++) {
        e->model->params.items[unit->first_param + i].owner = unit->index;
        if (unit->def->params[i].flags & (EPI_DURATION | EPI_MEAN_DURATION))
            EPI_APPEND(e->cx, e->model->durations, unit->first_param + i);
    }
    if (director) EPI_RESERVE(e->cx, unit->children, entity->members[EPI_ENTITY].count);
    if (director) read_clock(e, unit);
    return unit;
}

static void add_entity(epi_elab *e, epi_node *entity, level *around) {
    epi_read_ahead(entity, EPI_ENTITY_BYTES);
    const bool composite = epi_node_has_trait(entity, EPI_COMPOSITE);
    const epi_node *director = composite ? epi_node_director(entity) : NULL;
    level inside = {0};
    if (director || !composite)
        inside.unit = add_unit(e, entity, director, around ? around->unit : NULL);
    add_ports(e, entity, inside.unit, around ? around : &inside);
    if (!composite && inputs_all_have_defaults(inside.unit)) inside.unit->traits |= EPI_NON_STRICT;

    for (int i = 0; composite && i < entity->members[EPI_ENTITY].count; i++) {
        epi_node *member = entity->members[EPI_ENTITY].items[i];
        if (epi_def_of(member) && !(member->flags & EPI_NODE_CLASS) &&
            !epi_node_has_trait(member, EPI_PASSIVE))
            add_entity(e, member, director ? &inside : around);
    }
    for (int i = 0; i < inside.probed.count; i++) add_probe(e, inside.unit, inside.probed.items[i]);
}

void epi_build_units(epi_elab *e) {
    e->model->resolution = DEFAULT_RESOLUTION;
    EPI_RESERVE(e->cx, e->model->units, epi_loader_count(e->loader, EPI_ENTITY));
    epi_arena *arena = epi_use_arena(e->cx, &e->wiring);
    epi_netlist_init(e);
    epi_use_arena(e->cx, arena);
    add_entity(e, e->tree, NULL);
}
