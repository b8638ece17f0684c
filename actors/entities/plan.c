/* Elaboration of a block: its place, and the paths that lead to it and from it. */
#include "actors/entities/block.h"
#include "kernel/director.h"

const char epi_entity_port_type[] = "general";

bool epi_is_block(const epi_unit *unit) { return unit->def->declare == epi_block_declare; }

void epi_block_create(epi_loader *loader, epi_node *node) {
    epi_tree_add(loader, node, EPI_PROPERTY, "eventPriority", "ptolemy.actor.parameters.Priority",
                 "0");
}

static bool carries_entities(const epi_unit *unit, int port) {
    return epi_is_block(unit) && port < unit->def->port_count &&
           unit->def->ports[port].type == epi_entity_port_type;
}

static const char *name_of(epi_elab *e, epi_endpoint at) {
    const epi_unit *unit = epi_elab_model(e)->units.items[at.unit];
    return epi_site_path(epi_elab_ctx(e), &unit->ports[at.port].node->site);
}

/* Fails unless the other end of a connection to `port` is for entities too. */
static void check_end(epi_elab *e, const epi_port *port, epi_endpoint other, const char *advice) {
    const epi_unit *unit = epi_elab_model(e)->units.items[other.unit];
    if (carries_entities(unit, other.port)) return;
    if (unit->director_node)
        advice = "an entity path stays under one director, so take the inner director away, or "
                 "send signals across";
    epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &port->node->site,
                 "this port is for entities, but is connected to '%s', which is not; %s",
                 name_of(e, other), advice);
}

/* The unit is -1 if the channel leads nowhere. */
static epi_path follow(epi_elab *e, const epi_port *port, int channel) {
    const epi_model *model = epi_elab_model(e);
    const epi_sender *sender = &model->senders.items[port->first_sender + channel];
    epi_path path = {-1};
    epi_endpoint first = {0};
    for (int i = 0; i < sender->receivers.count; i++) {
        const epi_endpoint at = model->receivers.items[sender->receivers.items[i]].at;
        if (model->units.items[at.unit]->def == &epi_probe_class) {
            path.sender = sender;
            continue;
        }
        check_end(e, port, at, "get a signal from a GetAttribute or an EntityToEvent");
        if (path.unit >= 0)
            epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &port->node->site,
                         "an entity cannot go to both '%s' and '%s'; choose with an OutputSwitch "
                         "or copy with a Replicate, and write a <connect> for each of its outputs",
                         name_of(e, first), name_of(e, at));
        first = at;
        path.unit = at.unit;
        path.channel = at.channel;
    }
    return path;
}

static void find_paths(epi_elab *e, const epi_port *port, epi_block_plan *plan) {
    const char *name = port->node->site.name;
    const epi_exit exit = epi_same(name, "output") ? EPI_ONWARD
                          : epi_same(name, "lost") ? EPI_LOST
                                                   : EPI_EARLY;
    bool is_whole = port->senders > 0;
    for (int channel = 0; channel < port->senders; channel++) {
        const epi_path path = follow(e, port, channel);
        if (path.unit >= 0) EPI_APPEND(epi_elab_ctx(e), plan->paths[exit], path);
        is_whole &= path.unit >= 0;
    }
    if (exit == EPI_ONWARD && !is_whole)
        epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &port->node->site,
                     "entities that leave here have nowhere to go; connect this output, to an "
                     "EntitySink if they are done with");
}

static void find_feeders(epi_elab *e, const epi_port *port, epi_block_plan *plan) {
    const epi_model *model = epi_elab_model(e);
    for (int channel = 0; channel < port->receivers; channel++) {
        const epi_ints *senders = &model->receivers.items[port->first_receiver + channel].senders;
        for (int i = 0; i < senders->count; i++) {
            const epi_endpoint at = model->senders.items[senders->items[i]].at;
            check_end(e, port, at, "to make an entity of each event, trigger an EntityGenerator");
            EPI_APPEND(epi_elab_ctx(e), plan->feeders, at.unit);
        }
    }
    if (!plan->feeders.count)
        epi_warn(epi_elab_ctx(e), &port->node->site, "no entity can reach this input");
}

static void sort_port(epi_elab *e, const epi_unit *unit, int index, epi_block_plan *plan) {
    const epi_port *port = &unit->ports[index];
    const bool is_own = index < unit->def->port_count;
    if (carries_entities(unit, index)) {
        (port->flags & EPI_IN ? find_feeders : find_paths)(e, port, plan);
    } else if (port->flags & EPI_OUT && !is_own) {
        epi_near near = {.wanted = port->node->site.name};
        for (int i = 0; i < unit->def->port_count; i++)
            epi_near_offer(&near, unit->def->ports[i].name);
        epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &port->node->site, "%s has no such output%s",
                     unit->def->name, epi_near_hint(epi_elab_ctx(e), &near));
    } else if (port->flags & EPI_IN && port->flags & EPI_MULTI && is_own) {
        plan->event_port = index;
    } else if (port->flags & EPI_IN && !(port->flags & EPI_PARAMETER)) {
        EPI_APPEND(epi_elab_ctx(e), plan->held, index);
    }
}

void epi_block_declare(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    if (unit->parent->def->directing->domain != EPI_DOMAIN_DE)
        epi_raise(cx, "entity blocks need a DE director; put them together in a composite that "
                      "has <director class=\"DE\"/>");
    epi_block_plan *plan = EPI_NEW(cx, epi_block_plan, 1);
    unit->plan = plan;
    epi_unit *const *sibling = unit->parent->children.items;
    while (!epi_is_block(*sibling)) sibling++;
    plan->first_block = (*sibling)->index;
    plan->event_port = -1;
    plan->pattern = epi_entity_pattern(cx);
    for (int i = 0; i < unit->port_count; i++) sort_port(e, unit, i, plan);
    epi_block_watch(cx, unit, plan);
    epi_block_parse(e, unit, plan);
    const epi_block_class *kind = (const epi_block_class *)unit->def;
    if (kind->plan) kind->plan(e, unit, plan);
}
