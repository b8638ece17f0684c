/* Reads `_figure` properties, such as "ball y=x.state radius=r; wall y=0". A fault in one spoils
 * only a picture, so it is a warning. */
#include "kernel/elaborate/stages.h"

#include "kernel/value/decimal.h"

enum { MOST_QUANTITIES = 6 };

typedef struct {
    const char *name;
    int moving; /* this many of the first quantities are read from a port of their own name */
    const char *quantities[MOST_QUANTITIES + 1];
} prop_kind;

static const prop_kind kinds[] = {
    {"row", 2, {"x", "v", "radius", "mass", "spacing"}},
    {"block", 2, {"x", "v", "radius", "mass", "spacing"}},
    {"ball", 4, {"x", "y", "vx", "vy", "radius", "mass"}},
    {"pendulum", 2, {"angle", "v", "length", "radius", "x", "spacing"}},
    {"wall", 0, {"x", "y"}},
    {"segments", 0, {"walls"}},
    {"table", 0, {"width", "height", "x", "y"}},
};

/* One prop being read. */
typedef struct {
    epi_elab *e;
    const epi_node *element, *property;
    const prop_kind *kind;
    const char *sources[MOST_QUANTITIES];
} reading;

static const char *next_word(char **rest) {
    const char *word;
    while ((word = strsep(rest, " \t\r\n")) && !*word) {
    }
    return word;
}

static void warn_unknown(const reading *r, const char *what, const epi_near *near) {
    epi_warn(r->e->cx, &r->property->site, "a figure has no %s '%s'%s", what, near->wanted,
             epi_near_hint(r->e->cx, near));
}

static const prop_kind *kind_named(const reading *r, const char *name) {
    epi_near near = {.wanted = name};
    for (int i = 0; i < EPI_COUNT(kinds); i++) {
        if (epi_same(kinds[i].name, name)) return &kinds[i];
        epi_near_offer(&near, kinds[i].name);
    }
    warn_unknown(r, "shape", &near);
    return NULL;
}

static void read_source(reading *r, const char *word) {
    const size_t length = strcspn(word, "=");
    epi_near near = {.wanted = epi_copy_text(r->e->cx, word, length)};
    for (int i = 0; r->kind->quantities[i]; i++) {
        if (epi_same(r->kind->quantities[i], near.wanted)) {
            r->sources[i] = word[length] ? word + length + 1 : word;
            return;
        }
        epi_near_offer(&near, r->kind->quantities[i]);
    }
    warn_unknown(r, "quantity", &near);
}

static epi_value value_of(const reading *r, const epi_node *parameter) {
    if (!parameter || !epi_node_is_parameter(parameter) || parameter->slot < 0) return epi_absent();
    return r->e->model->params.items[parameter->slot].value;
}

/* In "ball y=x", the port x is not also the ball's x. */
static bool is_taken(const reading *r, const char *name) {
    for (int i = 0; i < MOST_QUANTITIES; i++)
        if (r->sources[i] && epi_same(r->sources[i], name)) return true;
    return false;
}

static epi_quantity resolve(const reading *r, int index) {
    const char *written = r->sources[index], *end;
    epi_quantity q = {r->kind->quantities[index]};
    const char *path = written ? written : q.name;
    if (!written && is_taken(r, path)) return q;
    if (written || index < r->kind->moving) q.port = epi_node_find(r->element, EPI_PORT, path);
    if (q.port) return q;
    q.value = value_of(r, epi_node_find(r->element, EPI_PROPERTY, path));
    if (!written || epi_is_present(q.value)) return q;
    const double number = epi_strtod(written, &end);
    q.value =
        *written && !*end ? epi_double(number) : value_of(r, epi_find_in_scope(r->element, path));
    if (!epi_is_present(q.value))
        epi_warn(r->e->cx, &r->property->site,
                 "%s is '%s', which should be a number, a port or a parameter", q.name, written);
    return q;
}

static void read_prop(reading r, char *text) {
    epi_elab *e = r.e;
    const char *word = next_word(&text);
    r.kind = word ? kind_named(&r, word) : NULL;
    if (!r.kind) return;
    while ((word = next_word(&text))) read_source(&r, word);
    epi_prop prop = {r.kind->name};
    for (int i = 0; r.kind->quantities[i]; i++) {
        const epi_quantity q = resolve(&r, i);
        if (q.port && !epi_table_get(&e->probed, q.port, ""))
            epi_table_put(e->cx, &e->probed, q.port, "", e);
        if (q.port || epi_is_present(q.value)) EPI_APPEND(e->cx, prop.quantities, q);
    }
    EPI_APPEND(e->cx, e->model->props, prop);
}

static void read_element(epi_elab *e, const epi_node *element) {
    const epi_node *property = epi_node_member(element, EPI_PROPERTY, "_figure");
    char *rest = property && property->text ? epi_trim(e->cx, property->text) : NULL;
    while (rest) read_prop((reading){e, element, property}, strsep(&rest, ";"));
    const epi_nodes *members = &element->members[EPI_ENTITY];
    for (int i = 0; i < members->count; i++)
        if (!(members->items[i]->flags & EPI_NODE_CLASS)) read_element(e, members->items[i]);
}

typedef EPI_VECTOR(const epi_node *) port_list;

/* The ports at which the wires of a diagram begin. A modal model's own wiring is not drawn. */
static void list_sources(epi_elab *e, const epi_node *entity, port_list *ports) {
    const epi_node *parent = epi_node_parent(entity);
    const bool is_drawn = parent && !epi_states_holder(parent);
    const bool has_sheet =
        parent && epi_node_has_trait(entity, EPI_COMPOSITE) && !epi_states_holder(entity);
    for (int i = 0; i < entity->members[EPI_PORT].count; i++) {
        const epi_node *port = entity->members[EPI_PORT].items[i];
        const unsigned direction =
            port->flags & (EPI_NODE_INPUT | EPI_NODE_OUTPUT | EPI_NODE_PORT_PARAMETER);
        if (port->outside.count &&
            ((direction == EPI_NODE_OUTPUT && is_drawn) ||
             (direction == EPI_NODE_INPUT && has_sheet && epi_inside(port)->count)))
            EPI_APPEND(e->cx, *ports, port);
    }
    for (int i = 0; i < entity->members[EPI_ENTITY].count && ports->count <= EPI_MOST_WIRES; i++) {
        const epi_node *member = entity->members[EPI_ENTITY].items[i];
        if (!(member->flags & EPI_NODE_CLASS) && !epi_node_has_trait(member, EPI_PASSIVE))
            list_sources(e, member, ports);
    }
}

void epi_find_props(epi_elab *e) {
    read_element(e, e->tree);
    port_list ports = {0};
    list_sources(e, e->tree, &ports);
    e->model->follows_wires = ports.count <= EPI_MOST_WIRES;
    for (int i = 0; e->model->follows_wires && i < ports.count; i++)
        if (!epi_table_get(&e->probed, ports.items[i], ""))
            epi_table_put(e->cx, &e->probed, ports.items[i], "", e);
}
