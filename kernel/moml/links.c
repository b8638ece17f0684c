/* Wiring: <link> and <unlink>, and the <connect> of the short form. */
#include "kernel/moml/loader.h"

#include <stdlib.h>

enum { MAX_POSITION = 100000, LONGEST_PART = 400 };

static epi_node *named_by(epi_loader *loader, epi_node *container, const epi_xml *element,
                          const char *attribute, epi_node_kind kind) {
    const char *path = epi_required(loader, element, attribute);
    return epi_follow_path(loader, container, kind, epi_grouped(loader, container, path));
}

/* -1 if the element does not have the attribute. */
static int position_in(epi_loader *loader, const epi_xml *element, const char *attribute) {
    const char *text = epi_xml_get(element, attribute);
    if (!text) return -1;
    char *end;
    const long position = strtol(text, &end, 10);
    if (end == text || *end || position < 0 || position > MAX_POSITION)
        epi_raise(loader->cx, "%s must be a whole number from 0 to %d, not '%s'", attribute,
                  MAX_POSITION, text);
    return (int)position;
}

static void check_linkable(epi_ctx *cx, const epi_node *container, const epi_node *port) {
    for (const epi_node *owner = port; owner && owner != container; owner = epi_node_parent(owner))
        if (owner->flags & EPI_NODE_CLASS)
            epi_raise(cx, "'%s' is a class; connect an entity made from it", owner->site.name);
}

/* The relation that leaves a single port no room for another on this side, or NULL. */
static epi_node *occupant(const epi_node *port, const epi_nodes *side) {
    for (int i = 0; i < side->count && !(port->flags & EPI_NODE_MULTIPORT); i++)
        if (side->items[i]) return side->items[i];
    return NULL;
}

static bool joins_states(const epi_node *port) {
    return epi_has_trait(epi_node_parent(port), EPI_PASSIVE);
}

/* Moves the link just appended to `position`. */
static void move_last(epi_loader *loader, epi_nodes *side, int position) {
    epi_node *relation = side->items[side->count - 1];
    side->items[side->count - 1] = NULL;
    while (side->count <= position) EPI_APPEND(loader->cx, *side, NULL);
    for (int i = side->count - 1; i > position; i--) side->items[i] = side->items[i - 1];
    side->items[position] = relation;
}

static void join_relations(epi_loader *loader, epi_node *container, const epi_xml *element) {
    epi_node *a = named_by(loader, container, element, "relation1", EPI_RELATION);
    epi_node *b = named_by(loader, container, element, "relation2", EPI_RELATION);
    if (!a || !b || a == b || epi_position_of(epi_inside(a), b) >= 0) return;
    if (epi_def_of(a) || epi_def_of(b))
        epi_raise(loader->cx, "a transition can be linked only to states");
    epi_node_contents *of_a = epi_contents(loader, a), *of_b = epi_contents(loader, b);
    EPI_APPEND(loader->cx, of_a->inside, b);
    EPI_APPEND(loader->cx, of_b->inside, a);
}

/* Each input of an Assert has an output that a link may name without declaring it. */
static void add_implied_port(epi_loader *loader, epi_node *container, const char *path) {
    static const char infix[] = "._correspondingOutputPort_";
    const char *at = strstr(path, infix);
    if (!at) return;
    epi_node *actor =
        epi_node_find(container, EPI_ENTITY, epi_copy_text(loader->cx, path, (size_t)(at - path)));
    if (actor && epi_has_trait(actor, EPI_OPEN) &&
        epi_node_member(actor, EPI_PORT, at + strlen(infix)))
        epi_add_port(loader, actor, at + 1, NULL)->flags |= EPI_NODE_OUTPUT;
}

/* An old file may link a port by the name that it had then. */
static epi_node *linked_port(epi_loader *loader, epi_node *container, const epi_xml *element) {
    const char *path = epi_grouped(loader, container, epi_required(loader, element, "port"));
    epi_node *port = epi_node_find(container, EPI_PORT, path);
    const char *dot = port ? NULL : strrchr(path, '.');
    if (dot) {
        const char *owner = epi_copy_text(loader->cx, path, (size_t)(dot - path));
        const epi_node *actor = epi_node_find(container, EPI_ENTITY, owner);
        const char *name = actor ? epi_renamed_member(actor, EPI_PORT, dot + 1, NULL, NULL) : NULL;
        if (name) port = epi_node_member(actor, EPI_PORT, name);
    }
    return port ? port : epi_follow_path(loader, container, EPI_PORT, path);
}

void epi_read_link(epi_loader *loader, epi_node *container, const epi_xml *element) {
    epi_allow_attributes(loader, element,
                         "port relation relation1 relation2 insertAt insertInsideAt vertex");
    if (epi_xml_get(element, "relation1")) {
        join_relations(loader, container, element);
        return;
    }
    add_implied_port(loader, container, epi_required(loader, element, "port"));
    epi_node *port = linked_port(loader, container, element);
    epi_node *relation = named_by(loader, container, element, "relation", EPI_RELATION);
    if (!port || !relation) return;
    check_linkable(loader->cx, container, port);
    if (joins_states(port) != (epi_def_of(relation) != NULL))
        epi_raise(loader->cx, "states are joined by transitions, and other ports by relations");
    const epi_node *other = joins_states(port) ? NULL : occupant(port, epi_side_of(port, relation));
    if (other == relation) return;
    if (other)
        epi_raise(loader->cx, "'%s' is not a multiport, and is already linked to '%s'",
                  epi_site_path(loader->cx, &port->site), other->site.name);
    int position = position_in(loader, element, "insertAt");
    if (position < 0) position = position_in(loader, element, "insertInsideAt");
    epi_tree_link(loader, port, relation);
    if (position >= 0) move_last(loader, (epi_nodes *)epi_side_of(port, relation), position);
}

void epi_read_unlink(epi_loader *loader, epi_node *container, const epi_xml *element) {
    epi_node *port = named_by(loader, container, element, "port", EPI_PORT);
    if (!port) return;
    const int inside = position_in(loader, element, "insideIndex");
    int position = inside >= 0 ? inside : position_in(loader, element, "index");
    if (position >= 0) {
        const epi_nodes *side = inside >= 0 ? epi_inside(port) : &port->outside;
        if (position < side->count) epi_unlink(port, side, position);
        return;
    }
    const epi_node *relation = named_by(loader, container, element, "relation", EPI_RELATION);
    const epi_nodes *side = epi_side_of(port, relation);
    while (relation && (position = epi_position_of(side, relation)) >= 0)
        epi_unlink(port, side, position);
}

/* <connect> */

/* Which end of a wire a port is at, as the flag that a child's port has there. */
typedef enum { FROM = EPI_NODE_OUTPUT, TO = EPI_NODE_INPUT } wire_end;

/* An entity named without a port means its `output` or `input`, or else the only one it has. */
static epi_node *usual_port(epi_loader *loader, const epi_node *entity, wire_end end) {
    const char *word = end == FROM ? "output" : "input";
    epi_node *port = epi_node_member(entity, EPI_PORT, word);
    if (port) return port;
    int count = 0;
    for (int i = 0; i < entity->members[EPI_PORT].count; i++) {
        if (!(entity->members[EPI_PORT].items[i]->flags & end)) continue;
        if (!count++) port = entity->members[EPI_PORT].items[i];
    }
    if (!count) epi_raise(loader->cx, "'%s' has no %s", entity->site.name, word);
    if (count > 1)
        epi_raise(loader->cx, "'%s' has several %ss; name one, as in '%s.%s'", entity->site.name,
                  word, entity->site.name, port->site.name);
    return port;
}

/* Inputs are named freely, but an output that is nearly one of the class's is a slip. */
static bool may_create(epi_ctx *cx, const epi_node *entity, const char *name, wire_end end) {
    if (!epi_has_trait(entity, EPI_OPEN) || strchr(name, '.')) return false;
    epi_near near = {.wanted = name};
    for (int i = 0; i < epi_def_of(entity)->port_count && end == FROM; i++)
        if (epi_def_of(entity)->ports[i].flags & EPI_OUT)
            epi_near_offer(&near, epi_def_of(entity)->ports[i].name);
    return !near.best;
}

static epi_node *port_of_child(epi_loader *loader, epi_node *entity, const char *name,
                               wire_end end) {
    if (entity->flags & EPI_NODE_LEFT_OUT) return NULL;
    epi_read_ahead(entity, EPI_ENTITY_BYTES);
    if (!name) return usual_port(loader, entity, end);
    if (strchr(name, '.'))
        epi_raise(loader->cx,
                  "<connect> cannot reach inside '%s'; give it a port, and connect that",
                  entity->site.name);
    epi_node *port = epi_node_member(entity, EPI_PORT, name);
    if (port) return port;
    if (!may_create(loader->cx, entity, name, end))
        return epi_follow_path(loader, entity, EPI_PORT, name);
    port = epi_add_port(loader, entity, name, NULL);
    port->flags |= end;
    if (end == TO && epi_def_of(entity)->added_ports & EPI_MULTI) port->flags |= EPI_NODE_MULTIPORT;
    epi_mirror_ports(loader, entity);
    return port;
}

static epi_node *find_end(epi_loader *loader, epi_node *composite, const char *path, wire_end end) {
    const char *dot = strchr(path, '.');
    const size_t length = dot ? (size_t)(dot - path) : strlen(path);
    epi_node *port = dot ? NULL : epi_member_named(composite, EPI_PORT, path, length);
    if (port) return port;
    epi_node *entity = epi_member_named(composite, EPI_ENTITY, path, length);
    if (entity) return port_of_child(loader, entity, dot ? dot + 1 : NULL, end);
    port = dot ? NULL : epi_variable_port(loader, composite, path, end);
    if (port) return port;
    const bool means_port = !dot && !*epi_member_hint(loader->cx, composite, EPI_ENTITY, path);
    return epi_follow_path(loader, composite, means_port ? EPI_PORT : EPI_ENTITY,
                           epi_copy_text(loader->cx, path, length));
}

static epi_node *checked_end(epi_loader *loader, epi_node *composite, const char *path,
                             wire_end end) {
    epi_node *port = find_end(loader, composite, path, end);
    if (!port) return NULL;
    check_linkable(loader->cx, composite, port);
    const bool is_own = epi_node_parent(port) == composite;
    const unsigned needed = is_own ? (FROM | TO) ^ end : end;
    if (!(port->flags & (FROM | TO)))
        epi_raise(loader->cx, "the port '%s' needs direction=\"%s\"", path,
                  needed == FROM ? "output" : "input");
    if (!(port->flags & needed))
        epi_raise(loader->cx, "'%s' is an %s, so it belongs in %s=\"...\"", path,
                  needed == FROM ? "input" : "output", end == FROM ? "to" : "from");
    return port;
}

static const epi_nodes *side_facing(const epi_node *port, const epi_node *composite) {
    return epi_node_parent(port) == composite ? epi_inside(port) : &port->outside;
}

/* Whether the port has as many channels as its actor decides, not as many as are connected. */
static bool has_tied_width(const epi_node *port) {
    const epi_class *def = epi_def_of(epi_node_parent(port));
    return def && def->widths && strstr(def->widths, port->site.name);
}

/* "Actor_port" */
static const char *wire_name(char *name, const epi_node *port) {
    char *end = name;
    for (int i = 0; i < 2; i++) {
        const char *part = i ? port->site.name : port->site.parent->name;
        const size_t length = strnlen(part, LONGEST_PART);
        end = (char *)memcpy(end, part, length) + length;
        *end++ = i ? '\0' : '_';
    }
    return name;
}

static epi_node *wire_from(epi_loader *loader, epi_node *composite, epi_node *source,
                           const char *width) {
    const epi_node *owner = epi_node_parent(source);
    const epi_nodes *side = side_facing(source, composite);
    const bool deals = source->flags & EPI_NODE_MULTIPORT && (width || !has_tied_width(source));
    for (int i = side->count; i-- && !deals;)
        if (side->items[i]) return side->items[i];
    char joined[2 * LONGEST_PART + 2];
    const char *stem = owner == composite ? source->site.name : wire_name(joined, source);
    epi_node *relation =
        epi_new_relation(loader, composite, epi_unique_name(loader, composite, EPI_RELATION, stem));
    if (!width && deals && !epi_has_trait(owner, EPI_COMPOSITE)) width = "1";
    if (width) epi_add_property(loader, relation, "width", NULL, width);
    epi_tree_link(loader, source, relation);
    return relation;
}

static void wire_to(epi_loader *loader, epi_node *composite, epi_node *relation, const char *path) {
    epi_node *port = checked_end(loader, composite, path, TO);
    if (port && !relation) port->flags |= EPI_NODE_MISWIRED;
    if (!port || !relation) return;
    const epi_node *other = occupant(port, side_facing(port, composite));
    if (other)
        epi_raise(loader->cx,
                  "'%s' takes one connection, and is already connected to '%s'; combine signals "
                  "with an actor such as AddSubtract or Merge",
                  path, epi_site_path(loader->cx, &other->outside.items[0]->site));
    epi_tree_link(loader, port, relation);
}

void epi_tree_connect(epi_loader *loader, epi_node *composite, const char *from, const char *to) {
    epi_node *source = checked_end(loader, composite, from, FROM);
    wire_to(loader, composite, source ? wire_from(loader, composite, source, NULL) : NULL, to);
}

/* Takes the next path from a list parted by commas, which is NULL after the last. */
static const char *next_path(epi_loader *loader, const epi_node *composite, const char **list) {
    const char *path = *list, *comma = strchr(path, ',');
    size_t length = comma ? (size_t)(comma - path) : strlen(path);
    *list = comma ? comma + 1 : NULL;
    for (; length && (unsigned char)*path <= ' '; length--) path++;
    while (length && (unsigned char)path[length - 1] <= ' ') length--;
    if (path[length]) {
        epi_arena *arena = epi_use_arena(loader->cx, &loader->scratch);
        path = epi_copy_text(loader->cx, path, length);
        epi_use_arena(loader->cx, arena);
    }
    if (!*path) epi_raise(loader->cx, "a port's name is missing from <connect>");
    return epi_grouped(loader, composite, path);
}

void epi_read_connect(epi_loader *loader, epi_node *composite, const epi_xml *element) {
    epi_allow_attributes(loader, element, "from to width");
    const char *width = epi_xml_get(element, "width");
    const char *destinations = epi_required(loader, element, "to");
    for (const char *from = epi_required(loader, element, "from"); from;) {
        epi_node *source =
            checked_end(loader, composite, next_path(loader, composite, &from), FROM);
        epi_node *relation = source ? wire_from(loader, composite, source, width) : NULL;
        for (const char *to = destinations; to;)
            wire_to(loader, composite, relation, next_path(loader, composite, &to));
    }
}
