/* What each element does to the tree, and in which order. */
#include "kernel/moml/loader.h"

enum { MAX_ELEMENTS_READ = 4 * EPI_MAX_XML_ELEMENTS, MAX_DEPTH = EPI_MAX_NESTING + 100 };

const char *epi_required(epi_loader *loader, const epi_xml *element, const char *attribute) {
    const char *value = epi_xml_get(element, attribute);
    if (!value)
        epi_raise(loader->cx, "<%s> needs the attribute %s=\"...\"", element->tag, attribute);
    return value;
}

static const char *hint_among(epi_ctx *cx, const char *word, const char *list) {
    epi_near near = {.wanted = word};
    for (size_t span; *list; list += span + (list[span] == ' '))
        epi_near_offer(&near, epi_copy_text(cx, list, span = strcspn(list, " ")));
    return near.best ? epi_near_hint(cx, &near) : NULL;
}

static int recall(epi_loader *loader, const char *name, const void *question,
                  int (*answer)(const char *name, const void *question)) {
    epi_memo *memo = &loader->memos[((uintptr_t)name ^ (uintptr_t)question) % EPI_MEMOS];
    if (memo->name != name || memo->question != question)
        *memo = (epi_memo){name, question, answer(name, question)};
    return memo->answer;
}

static int is_among(const char *name, const void *list) { return epi_is_among(name, list); }

bool epi_is_listed(epi_loader *loader, const epi_xml_attribute *attribute, const char *list) {
    return recall(loader, attribute->name, list, is_among);
}

void epi_allow_attributes(epi_loader *loader, const epi_xml *element, const char *list) {
    for (int i = 0; i < element->attribute_count && epi_is_hand_written(loader); i++) {
        const char *name = element->attributes[i].name;
        if (epi_is_listed(loader, &element->attributes[i], list)) continue;
        const char *hint = hint_among(loader->cx, name, list);
        epi_raise(loader->cx, "<%s> has no attribute '%s'%s", element->tag, name,
                  hint ? hint : epi_format(loader->cx, "; it takes: %s", list));
    }
}

static void descend(epi_loader *loader) {
    epi_check_size(loader);
    if (++loader->cx->depth > MAX_DEPTH)
        epi_stop_loading(loader, "elements, classes and included files nest more than %d deep",
                         EPI_MAX_NESTING);
}

/* Names and paths */

static epi_group *group_of(const epi_loader *loader, const epi_node *container) {
    epi_group *group = loader->now.group;
    return group && group->container == container ? group : NULL;
}

const char *epi_grouped(epi_loader *loader, const epi_node *container, const char *path) {
    const epi_group *group = group_of(loader, container);
    if (!group) return path;
    if (group->prefix) return epi_format(loader->cx, "%s:%s", group->prefix, path);
    const size_t length = strcspn(path, ".");
    const char *first =
        epi_table_get(&group->renamed, NULL, epi_copy_text(loader->cx, path, length));
    return first ? epi_format(loader->cx, "%s%s", first, path + length) : path;
}

static const char *declared_name(epi_loader *loader, const epi_node *container, epi_node_kind kind,
                                 const char *name) {
    epi_group *group = group_of(loader, container);
    if (group && !group->prefix && !strchr(name, '.') &&
        !epi_table_get(&group->renamed, NULL, name))
        epi_table_put(loader->cx, &group->renamed, NULL, name,
                      (void *)epi_unique_name(loader, container, kind, name));
    return epi_grouped(loader, container, name);
}

_Noreturn static void lack_member(epi_ctx *cx, const epi_node *owner, epi_node_kind kind,
                                  const char *name) {
    enum { FEW = 12 };
    const epi_nodes *members = &owner->members[kind];
    epi_text hint = {.cx = cx};
    epi_text_printf(&hint, "%s", epi_member_hint(cx, owner, kind, name));
    if (!hint.length && members->count <= FEW)
        for (int i = 0; i < members->count; i++)
            epi_text_printf(&hint, "%s%s", i ? ", " : "; it has ", members->items[i]->site.name);
    epi_raise(cx, "'%s' has no %s '%s'%s", owner->site.name, epi_kind_names[kind], name,
              epi_text_chars(&hint));
}

/* The member that a dotted path begins with. */
static epi_node *first_step(epi_loader *loader, const epi_node *container, const char *path) {
    const char *name = epi_copy_text(loader->cx, path, strcspn(path, "."));
    epi_node *step = epi_any_member(container, name);
    if (!step) lack_member(loader->cx, container, EPI_ENTITY, name);
    return step;
}

epi_node *epi_follow_path(epi_loader *loader, epi_node *container, epi_node_kind kind,
                          const char *path) {
    epi_node *found = epi_node_find(container, kind, path);
    if (found) return found;
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        container = first_step(loader, container, path);
        if (container->flags & EPI_NODE_LEFT_OUT) return NULL;
    }
    lack_member(loader->cx, container, kind, path);
}

/* Declarations */

typedef struct {
    const epi_xml *element;
    epi_node_kind kind;
    const char *path; /* what remains of its name, or NULL on reaching the node that it opens */
} declaration;

static void declare(epi_loader *loader, epi_node *container, declaration d);

static const char *class_of(const epi_xml *element) {
    const char *extends = epi_same(element->tag, "class") ? epi_xml_get(element, "extends") : NULL;
    return epi_renamed_class(extends ? extends : epi_xml_get(element, "class"));
}

static void fill(epi_loader *loader, epi_node *node, const epi_xml *element) {
    if (node->kind != EPI_PROPERTY)
        epi_read_attributes(loader, node, element,
                            epi_node_parent(node) ? "name class extends source"
                                                  : "name class extends source format");
    else if (node->role == EPI_ROLE_DIRECTOR)
        epi_read_attributes(loader, node, element, "name class");
    else if (epi_same(element->tag, "director"))
        epi_raise(loader->cx, "%s is not a director", epi_class_name(node));
    else
        epi_allow_attributes(loader, element, "name class value");
    if (node->kind == EPI_ENTITY && epi_is_hand_written(loader)) epi_give_mirrors(loader, node);
    epi_read_contents(loader, node, element);
    epi_imply_defaults(loader, node, element);
}

/* Applies a declaration to a node and, since it may be a class, to all that were made from it. */
static void spread(epi_loader *loader, epi_node *node, declaration d) {
    if (node->flags & EPI_NODE_LEFT_OUT) return;
    if (epi_extra_of(node)) {
        if (epi_extra_of(node)->read_last == d.element) return;
        epi_extra_of(node)->read_last = d.element;
    }
    const int heirs = epi_extra_of(node) ? epi_extra_of(node)->heirs.count : 0;
    if (d.path)
        declare(loader, node, d);
    else
        fill(loader, node, d.element);
    for (int i = 0; i < heirs; i++) {
        const epi_heir heir = epi_extra_of(node)->heirs.items[i];
        descend(loader);
        loader->now.generation += heir.distance;
        spread(loader, heir.node, d);
        loader->now.generation -= heir.distance;
        loader->cx->depth--;
    }
}

static epi_node *open_entity(epi_loader *loader, epi_node *container, const char *name,
                             const epi_xml *element) {
    const bool is_new_class = epi_same(element->tag, "class") &&
                              (!container || !epi_node_member(container, EPI_ENTITY, name));
    epi_node *node =
        epi_add_entity(loader, container, name, class_of(element), epi_xml_get(element, "source"));
    if (is_new_class) {
        node->flags |= EPI_NODE_CLASS;
        loader->has_local_classes |= container != NULL;
    }
    return node;
}

static epi_node *open_member(epi_loader *loader, epi_node *container, declaration d) {
    if (d.kind == EPI_ENTITY) return open_entity(loader, container, d.path, d.element);
    const char *text = epi_xml_get(d.element, "value");
    const char *class_name =
        epi_same(d.element->tag, "vertex") ? "ptolemy.moml.Vertex" : class_of(d.element);
    const char *name = epi_renamed_member(container, d.kind, d.path, class_name, text);
    if (!name) return NULL;
    if (d.kind == EPI_PROPERTY && !class_name && text) epi_doubt_parameter(loader, container, name);
    return epi_tree_add(loader, container, d.kind, name, class_name, text);
}

static void declare(epi_loader *loader, epi_node *container, declaration d) {
    const char *dot = strchr(d.path, '.');
    if (dot && d.kind == EPI_ENTITY && class_of(d.element) &&
        !epi_any_member(container, epi_copy_text(loader->cx, d.path, (size_t)(dot - d.path))))
        dot = NULL; /* a new name, which will be refused for its period */
    epi_node *node =
        dot ? first_step(loader, container, d.path) : open_member(loader, container, d);
    d.path = dot ? dot + 1 : NULL;
    if (node) spread(loader, node, d);
}

static void read_member(epi_loader *loader, epi_node *container, const epi_xml *element,
                        epi_node_kind kind) {
    const char *name = epi_required(loader, element, "name");
    if (!*name && epi_is_hand_written(loader)) epi_raise(loader->cx, "a name cannot be empty");
    declare(loader, container,
            (declaration){element, kind, declared_name(loader, container, kind, name)});
}

static void read_property(epi_loader *loader, epi_node *container, const epi_xml *element) {
    read_member(loader, container, element, EPI_PROPERTY);
}

static void read_port(epi_loader *loader, epi_node *container, const epi_xml *element) {
    read_member(loader, container, element, EPI_PORT);
}

static void read_entity(epi_loader *loader, epi_node *container, const epi_xml *element) {
    read_member(loader, container, element, EPI_ENTITY);
}

static void read_relation(epi_loader *loader, epi_node *container, const epi_xml *element) {
    read_member(loader, container, element, EPI_RELATION);
}

static void read_director(epi_loader *loader, epi_node *container, const epi_xml *element) {
    const epi_node *present = epi_node_director(container);
    const char *name = epi_xml_get(element, "name");
    if (!present) epi_required(loader, element, "class");
    if (present && epi_xml_get(element, "class") && epi_is_hand_written(loader) &&
        !loader->now.generation && (!present->generation || present->flags & EPI_NODE_BUILT_IN))
        epi_raise(loader->cx, "'%s' already has a director", container->site.name);
    if (!name) name = present ? present->site.name : "director";
    declare(loader, container, (declaration){element, EPI_PROPERTY, name});
}

/* Other elements */

static void read_doc(epi_loader *loader, epi_node *container, const epi_xml *element) {
    epi_extra(loader, container)->doc = epi_trim(loader->cx, element->text);
}

static void read_configure(epi_loader *loader, epi_node *container, const epi_xml *element) {
    epi_extra(loader, container)->configuration = epi_trim(loader->cx, element->text);
}

static void read_display(epi_loader *loader, epi_node *container, const epi_xml *element) {
    epi_extra(loader, container)->display_name =
        epi_keep(loader, epi_required(loader, element, "name"));
}

static void read_group(epi_loader *loader, epi_node *container, const epi_xml *element) {
    const char *name = epi_xml_get(element, "name");
    epi_group group = {container, name && !epi_same(name, "auto") ? name : NULL};
    if (name) loader->now.group = &group;
    epi_read_contents(loader, container, element);
}

static void read_input(epi_loader *loader, epi_node *container, const epi_xml *element) {
    const char *source = epi_required(loader, element, "source");
    const char *path = epi_find_file(loader, source);
    if (!path)
        epi_raise(loader->cx, "there is no file '%s' beside the model or on the class path%s",
                  source, strstr(source, "://") ? "; addresses are never fetched" : "");
    epi_read_document(loader, epi_open_document(loader, path, NULL), container);
}

static void check_own(epi_loader *loader, const epi_node *node, const char *change) {
    if (node->flags & EPI_NODE_BUILT_IN || node->generation > loader->now.generation)
        epi_raise(loader->cx, "'%s' comes from a class, so it cannot be %s", node->site.name,
                  change);
}

/* The other half of a port parameter, which shares its fate; or NULL. */
static epi_node *partner_of(const epi_node *node) {
    if (!(node->flags & EPI_NODE_PORT_PARAMETER)) return NULL;
    return epi_node_member(epi_node_parent(node), node->kind == EPI_PORT ? EPI_PROPERTY : EPI_PORT,
                           node->site.name);
}

static void read_rename(epi_loader *loader, epi_node *container, const epi_xml *element) {
    if (loader->now.generation && epi_extra_of(container) && epi_extra_of(container)->base) return;
    check_own(loader, container, "renamed");
    epi_node *partner = partner_of(container);
    epi_rename(loader, container, epi_required(loader, element, "name"));
    if (partner) epi_rename(loader, partner, container->site.name);
}

static void read_deletion(epi_loader *loader, epi_node *container, const epi_xml *element) {
    const char *what = element->tag + strlen("delete");
    const epi_node_kind kind = epi_same(what, "Entity")     ? EPI_ENTITY
                               : epi_same(what, "Port")     ? EPI_PORT
                               : epi_same(what, "Relation") ? EPI_RELATION
                                                            : EPI_PROPERTY;
    const char *path = epi_grouped(loader, container, epi_required(loader, element, "name"));
    epi_node *node = epi_follow_path(loader, container, kind, path);
    if (!node) return;
    if (!loader->now.generation) check_own(loader, node, "deleted");
    if (partner_of(node)) epi_tree_remove(loader, partner_of(node));
    epi_tree_remove(loader, node);
}

static epi_element_reader read_unknown;

/* The children of an element are read in these passes, so that each may name what follows it. */
enum { DIRECTORS, DECLARATIONS, STATES, TRANSITIONS, LINKS, DELETIONS, PASSES };

static const struct element_def {
    const char *tag;
    int pass;
    epi_element_reader *read;
    bool is_named; /* its `name` is that of the node that it opens */
} element_defs[] = {
    {"property", DECLARATIONS, read_property, true},
    {"link", LINKS, epi_read_link},
    {"entity", DECLARATIONS, read_entity, true},
    {"relation", DECLARATIONS, read_relation, true},
    {"port", DECLARATIONS, read_port, true},
    {"connect", LINKS, epi_read_connect},
    {"vertex", DECLARATIONS, read_property, true},
    {"doc", DECLARATIONS, read_doc},
    {"configure", DECLARATIONS, read_configure},
    {"display", DECLARATIONS, read_display},
    {"director", DIRECTORS, read_director},
    {"state", STATES, epi_read_state, true},
    {"transition", TRANSITIONS, epi_read_transition},
    {"equations", DECLARATIONS, epi_read_equations},
    {"class", DECLARATIONS, read_entity, true},
    {"model", DECLARATIONS, read_entity, true},
    {"group", DECLARATIONS, read_group},
    {"input", DECLARATIONS, read_input},
    {"rename", DECLARATIONS, read_rename},
    {"unlink", LINKS, epi_read_unlink},
    {"deleteEntity", DELETIONS, read_deletion},
    {"deletePort", DELETIONS, read_deletion},
    {"deleteProperty", DELETIONS, read_deletion},
    {"deleteRelation", DELETIONS, read_deletion},
    {NULL, DECLARATIONS, read_unknown},
};

/* Refusing these in the short form leaves a later format free to give them a meaning. */
static void read_unknown(epi_loader *loader, epi_node *container, const epi_xml *element) {
    epi_near near = {.wanted = element->tag};
    for (const struct element_def *def = element_defs; def->tag; def++)
        epi_near_offer(&near, def->tag);
    if (epi_is_among(element->tag, "actor block")) near.best = "entity";
    if (epi_is_among(element->tag, "parameter param")) near.best = "property";
    const char *message = epi_format(loader->cx, "there is no element <%s>%s", element->tag,
                                     epi_near_hint(loader->cx, &near));
    if (epi_is_hand_written(loader)) epi_raise(loader->cx, "%s", message);
    epi_warn(loader->cx, NULL, "%s", message);
    epi_read_contents(loader, container, element);
}

static int place_of_tag(const char *tag, const void *unused) {
    int i = 0;
    while (element_defs[i].tag && !epi_same(element_defs[i].tag, tag)) i++;
    return i;
}

static const struct element_def *def_of(epi_loader *loader, const epi_xml *element) {
    return &element_defs[recall(loader, element->tag, NULL, place_of_tag)];
}

typedef struct {
    epi_loader *loader;
    epi_node *container;
    const epi_xml *element;
    const struct element_def *def;
} step;

static void take_step(void *arg) {
    const step *s = arg;
    epi_loader *loader = s->loader;
    const char *name = s->def->is_named ? epi_xml_get(s->element, "name") : NULL;
    epi_site site = name ? (epi_site){&s->container->site, name} : s->container->site;
    site.file = loader->now.document->path;
    site.line = loader->now.line = s->element->line;
    loader->cx->site = &site;
    descend(loader);
    if (++loader->elements > MAX_ELEMENTS_READ)
        epi_stop_loading(loader, "reading the model takes more than %d elements",
                         MAX_ELEMENTS_READ);
    s->def->read(loader, s->container, s->element);
    loader->cx->depth--;
}

/* Notes what the tree lacks after a step has failed. */
static void note_damage(step s) {
    const char *name = s.def->read == read_entity ? epi_xml_get(s.element, "name") : NULL;
    const epi_node *entity = name ? epi_node_member(s.container, EPI_ENTITY, name) : NULL;
    if (s.def->pass == LINKS)
        s.container->flags |= EPI_NODE_MISWIRED;
    else if (s.def->pass == DIRECTORS || s.def->pass == TRANSITIONS)
        s.container->flags |= EPI_NODE_INCOMPLETE;
    else if (!entity || !(entity->flags & EPI_NODE_LEFT_OUT))
        s.loader->lacks_names = true;
}

static void read_element(step s) {
    const epi_reading outer = s.loader->now;
    const epi_site *site = s.loader->cx->site;
    const bool done = epi_try(s.loader->cx, take_step, &s);
    s.loader->now = outer;
    s.loader->cx->site = site;
    if (done) return;
    note_damage(s);
    epi_pass_over(s.loader);
}

void epi_read_alone(epi_loader *loader, epi_node *container, const epi_xml *element) {
    read_element((step){loader, container, element, def_of(loader, element)});
}

void epi_read_contents(epi_loader *loader, epi_node *container, const epi_xml *element) {
    const epi_xml *first[PASSES] = {0}, *last[PASSES] = {0};
    for (const epi_xml *child = element->children; child; child = epi_xml_next(child)) {
        const int pass = def_of(loader, child)->pass;
        if (!first[pass]) first[pass] = child;
        last[pass] = child;
    }
    for (int pass = 0; pass < PASSES; pass++)
        for (const epi_xml *child = first[pass]; child; child = epi_xml_next(child)) {
            const struct element_def *def = def_of(loader, child);
            if (container->flags & EPI_NODE_LEFT_OUT) return;
            if (def->pass == pass) read_element((step){loader, container, child, def});
            if (child == last[pass]) break;
        }
    if (container->kind == EPI_ENTITY) epi_mirror_ports(loader, container);
}

typedef struct {
    epi_loader *loader;
    const epi_xml *element;
    epi_node *root;
} top_level;

static void read_top_level(void *arg) {
    top_level *top = arg;
    epi_loader *loader = top->loader;
    const epi_xml *element = top->element;
    if (def_of(loader, element)->read != read_entity)
        epi_raise(loader->cx,
                  "this is not a model: its root is <%s>, and must be <model>, <entity> or <class>",
                  element->tag);
    const char *name = epi_xml_get(element, "name");
    descend(loader);
    top->root = open_entity(loader, NULL, name ? name : "model", element);
    spread(loader, top->root, (declaration){element, EPI_ENTITY});
    loader->cx->depth--;
}

epi_node *epi_read_root(epi_loader *loader, const epi_xml *element) {
    epi_ctx *cx = loader->cx;
    const epi_site *outer = cx->site, site = {NULL, "", loader->now.document->path, element->line};
    top_level top = {loader, element};
    cx->site = &site;
    loader->now.line = element->line;
    loader->stopped = !epi_try(cx, read_top_level, &top);
    cx->site = outer;
    if (loader->stopped) epi_reraise(cx);
    return top.root;
}
