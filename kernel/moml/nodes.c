/* Making, copying, linking and removing nodes. */
#include "kernel/moml/loader.h"

static epi_node_contents *new_contents(epi_loader *loader, const char *class_name) {
    epi_node_contents *contents = epi_alloc(loader->cx, sizeof *contents);
    *contents = (epi_node_contents){.class_name = class_name};
    return contents;
}

epi_node_contents *epi_contents(epi_loader *loader, epi_node *node) {
    if (!node->has_contents) node->members = new_contents(loader, epi_class_name(node))->members;
    node->has_contents = true;
    return (epi_node_contents *)epi_contents_of(node);
}

void epi_tree_set_class(epi_loader *loader, epi_node *node, const char *class_name) {
    for (uintptr_t i = 0; !node->has_contents && i < EPI_SHARED_CLASSES; i++) {
        const epi_node_contents **shared =
            &loader->shared[((uintptr_t)class_name / 8 + i) % EPI_SHARED_CLASSES];
        if (!*shared) *shared = new_contents(loader, class_name);
        if ((*shared)->class_name != class_name) continue;
        node->members = (*shared)->members;
        return;
    }
    epi_contents(loader, node)->class_name = class_name;
}

struct epi_node_extra *epi_extra(epi_loader *loader, epi_node *node) {
    epi_node_contents *contents = epi_contents(loader, node);
    if (!contents->extra) contents->extra = EPI_NEW(loader->cx, struct epi_node_extra, 1);
    return contents->extra;
}

/* Most lists stay as short as `usual`. */
static void append(epi_loader *loader, epi_nodes *list, int usual, epi_node *node) {
    if (!list->capacity)
        *list = (epi_nodes){epi_alloc(loader->cx, (size_t)usual * sizeof node), 0, usual};
    EPI_APPEND(loader->cx, *list, node);
}

static void adopt(epi_loader *loader, epi_node *parent, epi_node *member) {
    enum { ADDED_PORTS = 2 };
    const epi_class *def = epi_def_of(parent);
    int usual = 0;
    if (def && member->kind == EPI_PROPERTY) usual = def->param_count;
    if (def && member->kind == EPI_PORT)
        usual = def->port_count + (def->traits & EPI_OPEN ? ADDED_PORTS : 0);
    epi_nodes *members = &epi_contents(loader, parent)->members[member->kind];
    const epi_nodes before = *members;
    append(loader, members, usual ? usual : 1, member);
    /* Later, a hook may be going through the old list. */
    if (members->items != before.items && loader->now.document)
        epi_discard((void *)before.items, (size_t)before.count * sizeof member);
    epi_index_member(loader, parent, member->kind, members->count - 1);
}

epi_node *epi_new_node(epi_loader *loader, epi_node *parent, epi_node_kind kind, const char *name) {
    loader->nodes++;
    loader->made.of[kind]++;
    epi_check_size(loader);
    const epi_reading *now = &loader->now;
    epi_node *node = epi_alloc(loader->cx, sizeof *node);
    *node = (epi_node){.site = {parent ? &parent->site : NULL, name},
                       .kind = kind,
                       .dialect = parent ? parent->dialect : EPI_DIALECT_PLAIN,
                       .slot = -1,
                       .generation = now->generation,
                       .members = epi_no_contents.members};
    if (kind == EPI_ENTITY) epi_contents(loader, node);
    if (now->built_in) {
        node->flags = EPI_NODE_BUILT_IN;
    } else if (now->document) {
        node->site.file = now->document->path;
        node->site.line = now->line;
        node->dialect = now->document->dialect;
        node->flags = now->document->hand_written ? EPI_NODE_SHORT_FORM : 0;
    }
    if (parent) adopt(loader, parent, node);
    return node;
}

static int depth_of(const epi_node *node) {
    int depth = 0;
    for (; node; node = epi_node_parent(node)) depth++;
    return depth;
}

static void check_depth(epi_loader *loader, int depth) {
    if (depth > EPI_MAX_NESTING)
        epi_stop_loading(loader, "the model nests more than %d deep", EPI_MAX_NESTING);
}

static const char *checked_name(epi_loader *loader, const epi_node *parent, const char *name) {
    if (parent && strchr(name, '.'))
        epi_raise(loader->cx, "the name '%s' has a period, which only parts the names of a path",
                  name);
    if (strlen(name) > EPI_MAX_NAME)
        epi_raise(loader->cx, "a name is longer than %d bytes", EPI_MAX_NAME);
    return epi_keep(loader, name);
}

epi_node *epi_new_named(epi_loader *loader, epi_node *parent, epi_node_kind kind,
                        const char *name) {
    check_depth(loader, depth_of(parent));
    return epi_new_node(loader, parent, kind, checked_name(loader, parent, name));
}

const char *epi_unique_name(epi_loader *loader, const epi_node *parent, epi_node_kind kind,
                            const char *stem) {
    const char *name = stem;
    /* Past the first few, counting from the number of members keeps the search short. */
    for (int n = 2; epi_node_member(parent, kind, name); n++) {
        if (n == 10 && parent->members[kind].count > n) n = parent->members[kind].count;
        name = epi_format(loader->cx, "%s%d", stem, n);
    }
    return name;
}

void epi_rename(epi_loader *loader, epi_node *node, const char *name) {
    epi_node *parent = epi_node_parent(node);
    const epi_node *holder = parent ? epi_node_member(parent, node->kind, name) : NULL;
    if (holder && holder != node)
        epi_raise(loader->cx, "another %s is already named '%s'", epi_kind_names[node->kind], name);
    node->site.name = checked_name(loader, parent, name);
    const int position = parent ? epi_position_of(&parent->members[node->kind], node) : -1;
    if (position >= 0) epi_index_member(loader, parent, node->kind, position);
}

/* Copying */

static void add_heir(epi_loader *loader, epi_node *node, epi_node *heir, int distance) {
    struct epi_node_extra *extra = epi_extra(loader, node);
    epi_extra(loader, heir);
    EPI_APPEND(loader->cx, extra->heirs, (epi_heir){heir, distance});
}

static void copy_extra(epi_loader *loader, const struct epi_node_extra *from, epi_node *copy) {
    *epi_extra(loader, copy) = (struct epi_node_extra){.display_name = from->display_name,
                                                       .configuration = from->configuration,
                                                       .origin = from->origin,
                                                       .doc = from->doc,
                                                       .family = from->family,
                                                       .base = from->base};
    if (from->family) EPI_APPEND(loader->cx, from->family->members, copy);
}

static epi_node *copy_members(epi_loader *loader, epi_node *original, epi_node *parent,
                              const char *name, int depth) {
    check_depth(loader, depth);
    epi_node *copy = epi_new_node(loader, parent, original->kind, name);
    copy->site.file = original->site.file;
    copy->site.line = original->site.line;
    copy->role = original->role;
    copy->flags = original->flags;
    copy->dialect = original->dialect;
    epi_tree_set_class(loader, copy, epi_class_name(original));
    if (epi_def_of(original)) epi_contents(loader, copy)->def = epi_def_of(original);
    if (copy->kind == EPI_PROPERTY) copy->text = original->text;
    copy->generation = original->generation;
    if (epi_extra_of(original)) copy_extra(loader, epi_extra_of(original), copy);
    original->mark = loader->twins.count;
    EPI_APPEND(loader->cx, loader->twins, (epi_twins){original, copy});
    for (int kind = 0; kind < EPI_NODE_KINDS; kind++) {
        const epi_nodes *members = &original->members[kind];
        for (int i = 0; i < members->count; i++)
            copy_members(loader, members->items[i], copy, members->items[i]->site.name, depth + 1);
    }
    return copy;
}

/* The copy just made of a node, or NULL if it lies outside what was copied. */
static epi_node *twin_of(const epi_loader *loader, const epi_node *node) {
    if (!node || node->mark >= loader->twins.count) return NULL;
    const epi_twins *twins = &loader->twins.items[node->mark];
    return twins->original == node ? twins->copy : NULL;
}

static void copy_links(epi_loader *loader, const epi_nodes *from, epi_nodes *to) {
    epi_check_size(loader);
    for (int i = 0; i < from->count; i++) {
        epi_node *twin = twin_of(loader, from->items[i]);
        if (twin || !from->items[i]) append(loader, to, from->count, twin);
    }
}

epi_node *epi_tree_copy(epi_loader *loader, const epi_node *original, epi_node *parent,
                        const char *name) {
    if (epi_is_within(parent, original))
        epi_raise(loader->cx, "'%s' cannot contain an instance of itself", original->site.name);
    if (parent && epi_node_member(parent, original->kind, name))
        epi_raise(loader->cx, "there is already something named '%s'", name);
    loader->twins.count = 0;
    epi_node *copy = copy_members(loader, (epi_node *)original, parent,
                                  checked_name(loader, parent, name), depth_of(parent));
    for (int i = 0; i < loader->twins.count; i++) {
        const epi_twins twins = loader->twins.items[i];
        copy_links(loader, &twins.original->outside, &twins.copy->outside);
        if (epi_inside(twins.original)->count)
            copy_links(loader, epi_inside(twins.original),
                       &epi_contents(loader, twins.copy)->inside);
    }
    return copy;
}

/* Classes and instances inside a copy follow their originals, and the copy of their own class. */
static void inherit(epi_loader *loader, epi_node *original, epi_node *copy) {
    epi_node *base = epi_extra_of(original) ? epi_extra_of(original)->base : NULL;
    if (base || original->flags & EPI_NODE_CLASS) add_heir(loader, original, copy, 1);
    epi_node *copied_base = twin_of(loader, base);
    if (!copied_base) return;
    epi_extra_of(copy)->base = copied_base;
    add_heir(loader, copied_base, copy, 2);
}

epi_node *epi_instantiate(epi_loader *loader, epi_node *base, epi_node *parent, const char *name) {
    epi_node *instance = epi_tree_copy(loader, base, parent, name);
    for (int i = 0; i < loader->twins.count; i++) {
        const epi_twins twins = loader->twins.items[i];
        twins.copy->generation += 1 + loader->now.generation;
        if (twins.copy->kind == EPI_ENTITY) inherit(loader, (epi_node *)twins.original, twins.copy);
    }
    instance->flags &= ~(unsigned)EPI_NODE_CLASS;
    instance->generation = loader->now.generation;
    instance->site.file = loader->now.document ? loader->now.document->path : NULL;
    instance->site.line = loader->now.line;
    if (loader->now.document) instance->dialect = loader->now.document->dialect;
    epi_extra(loader, instance)->base = base;
    return instance;
}

/* Links */

const epi_nodes *epi_side_of(const epi_node *port, const epi_node *relation) {
    return epi_is_within(relation, epi_node_parent(port)) ? epi_inside(port) : &port->outside;
}

void epi_tree_link(epi_loader *loader, epi_node *port, epi_node *relation) {
    enum { USUAL_ENDS = 3 };
    const bool is_outside = epi_side_of(port, relation) == &port->outside;
    append(loader, is_outside ? &port->outside : &epi_contents(loader, port)->inside, 1, relation);
    append(loader, &relation->outside, USUAL_ENDS, port);
}

int epi_position_of(const epi_nodes *list, const epi_node *node) {
    int position = list->count - 1;
    while (position >= 0 && list->items[position] != node) position--;
    return position;
}

/* A list that has the position is a node's own, and not the shared empty one. */
static void remove_at(const epi_nodes *list, int position) {
    if (position < 0) return;
    for (((epi_nodes *)list)->count--; position < list->count; position++)
        list->items[position] = list->items[position + 1];
}

static void remove_from(const epi_nodes *list, const epi_node *node) {
    remove_at(list, epi_position_of(list, node));
}

void epi_unlink(epi_node *port, const epi_nodes *side, int position) {
    if (side->items[position]) remove_from(&side->items[position]->outside, port);
    remove_at(side, position);
}

static void unlink_all(epi_node *node) {
    const epi_nodes *inside = epi_inside(node);
    if (node->kind == EPI_PORT) {
        while (node->outside.count) epi_unlink(node, &node->outside, node->outside.count - 1);
        while (inside->count) epi_unlink(node, inside, inside->count - 1);
    }
    while (node->outside.count)
        remove_from(epi_side_of(node->outside.items[--node->outside.count], node), node);
    for (; inside->count; remove_at(inside, inside->count - 1))
        remove_from(epi_inside(inside->items[inside->count - 1]), node);
    for (int kind = EPI_PORT; kind < EPI_NODE_KINDS; kind++)
        for (int i = 0; i < node->members[kind].count; i++)
            unlink_all(node->members[kind].items[i]);
}

void epi_tree_remove(epi_loader *loader, epi_node *node) {
    const epi_node *parent = epi_node_parent(node);
    const int position = epi_position_of(&parent->members[node->kind], node);
    unlink_all(node);
    remove_at(&parent->members[node->kind], position);
    if (position >= 0) epi_index_removal(parent, node->kind, position);
}

void epi_drop_left_out(epi_loader *loader, epi_node *parent) {
    epi_nodes *entities = &epi_contents(loader, parent)->members[EPI_ENTITY];
    int kept = 0;
    for (int i = 0; i < entities->count; i++) {
        if (entities->items[i]->flags & EPI_NODE_LEFT_OUT)
            unlink_all(entities->items[i]);
        else
            entities->items[kept++] = entities->items[i];
    }
    if (kept == entities->count) return;
    entities->count = kept;
    epi_index_anew(loader, parent, EPI_ENTITY);
}
