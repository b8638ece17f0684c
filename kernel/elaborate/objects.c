/* Elements of the model as tokens of the expression language.
 *
 * A handle is a hash of the node's path, so that it means the same in a restored run. */
#include "kernel/elaborate/stages.h"
#include "kernel/support/file_path.h"

enum { LONGEST_HEAD = 255 };

static uint64_t extend_hash(uint64_t of_parent, const epi_node *node) {
    const char kind = (char)node->kind;
    const uint64_t hash = epi_hash(of_parent, node->site.name, strlen(node->site.name));
    return epi_hash(hash, &kind, 1);
}

static uint64_t path_hash(const epi_node *node) {
    return node ? extend_hash(path_hash(epi_node_parent(node)), node) : EPI_HASH_START;
}

epi_value epi_node_object(const epi_node *node) {
    return (epi_value){.kind = EPI_OBJECT, .integer = node ? (int64_t)path_hash(node) : 0};
}

static const epi_node *search(const epi_node *node, uint64_t hash, epi_value object) {
    if ((uint64_t)object.integer == hash) return node;
    for (int kind = 0; kind < EPI_NODE_KINDS; kind++)
        for (int i = 0; i < node->members[kind].count; i++) {
            const epi_node *member = node->members[kind].items[i];
            const epi_node *found = search(member, extend_hash(hash, member), object);
            if (found) return found;
        }
    return NULL;
}

/* An object is usually near the expression that mentions it, so the search widens from there. */
static const epi_node *node_of(const epi_object_ops *ops, const epi_ctx *cx, epi_value object) {
    const epi_elab *e = (const epi_elab *)ops;
    if (!object.integer) return NULL;
    const epi_node *near = e->phase < EPI_TYPING && cx->site ? (const epi_node *)cx->site : e->tree;
    for (; near; near = epi_node_parent(near)) {
        const epi_node *found = search(near, path_hash(near), object);
        if (found) return found;
    }
    return NULL;
}

static const epi_node *find_head(const epi_node *parameter, const char *name) {
    const epi_node *level = epi_node_parent(parameter);
    if (epi_same(name, "this")) return level;
    if (epi_find_in_scope(parameter, name)) return NULL;
    for (; level; level = epi_scope_above(level)) {
        const epi_node *found = epi_node_descend(level, name);
        if (found && !epi_node_is_variable(found)) return found;
        if (!level->site.parent && epi_same(level->site.name, name)) return level;
    }
    return NULL;
}

const epi_node *epi_find_object(const epi_node *parameter, const char *name) {
    char head[LONGEST_HEAD + 1] = {0};
    const size_t length = strcspn(name, ".");
    if (length > LONGEST_HEAD) return NULL;
    memcpy(head, name, length);
    const epi_node *object = find_head(parameter, head);
    return object && name[length] ? epi_node_descend(object, name + length + 1) : object;
}

typedef EPI_VECTOR(epi_value) tokens;

static void add_nodes(epi_ctx *cx, tokens *list, const epi_nodes *nodes, const epi_node *except) {
    for (int i = 0; i < nodes->count; i++)
        if (nodes->items[i] && nodes->items[i] != except &&
            !(nodes->items[i]->flags & EPI_NODE_CLASS))
            EPI_APPEND(cx, *list, epi_node_object(nodes->items[i]));
}

static void join(epi_ctx *cx, epi_nodes *group, epi_table *seen, const epi_nodes *relations) {
    for (int i = 0; i < relations->count; i++) {
        epi_node *relation = relations->items[i];
        if (!relation || epi_table_get(seen, relation, "")) continue;
        epi_table_put(cx, seen, relation, "", relation);
        EPI_APPEND(cx, *group, relation);
    }
}

static void add_connected(epi_ctx *cx, tokens *list, const epi_node *port) {
    epi_nodes group = {0};
    epi_table seen = {0};
    join(cx, &group, &seen, &port->outside);
    for (int i = 0; i < group.count; i++) {
        add_nodes(cx, list, &group.items[i]->outside, port);
        join(cx, &group, &seen, epi_inside(group.items[i]));
    }
}

/* Absent if there is no such method. */
static epi_value list_method(epi_ctx *cx, const epi_node *node, const char *name) {
    tokens list = {0};
    if (epi_same(name, "portList")) {
        add_nodes(cx, &list, &node->members[EPI_PORT], NULL);
    } else if (epi_same(name, "entityList")) {
        add_nodes(cx, &list, &node->members[EPI_ENTITY], NULL);
    } else if (epi_same(name, "getReceivers")) {
        /* Parameters are evaluated before widths are known, so each link counts as one channel. */
        add_nodes(cx, &list, &node->outside, NULL);
    } else if (epi_same(name, "connectedPortList")) {
        add_connected(cx, &list, node);
    } else {
        return epi_absent();
    }
    return list.count ? epi_array(cx, list.items, list.count)
                      : epi_empty_array(cx, epi_node_object(NULL));
}

static const char *print(const epi_object_ops *ops, epi_ctx *cx, epi_value object) {
    const epi_node *node = node_of(ops, cx, object);
    if (!node) return "object(null)";
    return epi_format(cx, "object(%s {%s})", epi_class_name(node) ? epi_class_name(node) : "",
                      epi_site_full_name(cx, &node->site));
}

static epi_value value_of(epi_elab *e, epi_ctx *cx, const epi_node *parameter) {
    if (e->phase < EPI_TYPING) return epi_param_read(e, parameter);
    if (parameter->slot < 0 || !epi_is_present(e->model->params.items[parameter->slot].value))
        epi_raise(cx, "the parameter %s has no value", epi_node_label(cx, parameter));
    return e->model->params.items[parameter->slot].value;
}

static epi_value member(const epi_object_ops *ops, epi_ctx *cx, epi_value object, const char *name,
                        const epi_value *arguments, int count) {
    const epi_node *node = node_of(ops, cx, object);
    if (!node) epi_raise(cx, "the null object has no member '%s'", name);
    const epi_node *found = count ? NULL : epi_node_descend(node, name);
    if (found && epi_node_is_variable(found)) return value_of((epi_elab *)ops, cx, found);
    if (found) return epi_node_object(found);
    if (epi_same(name, "getName")) return epi_string(cx, node->site.name);
    if (epi_same(name, "getFullName")) return epi_string(cx, epi_site_full_name(cx, &node->site));
    if (epi_same(name, "getContainer")) return epi_node_object(epi_node_parent(node));
    if (epi_same(name, "toString")) return epi_string(cx, print(ops, cx, object));
    const epi_value list = list_method(cx, node, name);
    if (epi_is_present(list)) return list;

    epi_near near = {.wanted = name};
    for (int kind = 0; kind < EPI_NODE_KINDS; kind++)
        for (int i = 0; i < node->members[kind].count; i++)
            epi_near_offer(&near, node->members[kind].items[i]->site.name);
    epi_raise(cx, "%s has no member or supported method '%s'%s", node->site.name, name,
              epi_near_hint(cx, &near));
}

static const char *locate(const epi_object_ops *ops, epi_ctx *cx, const char *name) {
    return epi_file_path(cx, ((const epi_elab *)ops)->model, name);
}

void epi_objects_init(epi_elab *e) {
    e->objects = (epi_object_ops){member, print, locate};
    e->model->objects = e->cx->objects = &e->objects;
}
