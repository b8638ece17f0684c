/* Questions about a tree. */
#include "kernel/moml/loader.h"

#include <stdlib.h>

const char *const epi_kind_names[] = {"property", "port", "entity", "relation"};

static const epi_node_kind search_order[] = {EPI_ENTITY, EPI_PORT, EPI_PROPERTY, EPI_RELATION};

const epi_node_contents epi_no_contents;

epi_node *epi_any_member(const epi_node *node, const char *name) {
    epi_node *member = NULL;
    for (int i = 0; i < EPI_NODE_KINDS && !member; i++)
        member = epi_node_member(node, search_order[i], name);
    return member;
}

epi_node *epi_node_find(const epi_node *node, epi_node_kind kind, const char *path) {
    const size_t length = strcspn(path, ".");
    if (!path[length]) return epi_node_member(node, kind, path);
    for (int i = 0; i < EPI_NODE_KINDS; i++) {
        const epi_node *step = epi_member_named(node, search_order[i], path, length);
        epi_node *found = step ? epi_node_find(step, kind, path + length + 1) : NULL;
        if (found) return found;
    }
    return NULL;
}

const char *epi_member_hint(epi_ctx *cx, const epi_node *node, epi_node_kind kind,
                            const char *name) {
    epi_near near = {.wanted = name};
    for (int i = 0; i < node->members[kind].count; i++)
        epi_near_offer(&near, node->members[kind].items[i]->site.name);
    return epi_near_hint(cx, &near);
}

const char *epi_node_text(const epi_node *node, const char *property) {
    const epi_node *member = epi_node_member(node, EPI_PROPERTY, property);
    return member ? member->text : NULL;
}

epi_node *epi_node_director(const epi_node *node) {
    const epi_nodes *properties = &node->members[EPI_PROPERTY];
    for (int i = properties->count; i--;)
        if (properties->items[i]->role == EPI_ROLE_DIRECTOR) return properties->items[i];
    return NULL;
}

const char *epi_node_display_name(const epi_node *node) {
    return epi_extra_of(node) ? epi_extra_of(node)->display_name : NULL;
}

const char *epi_node_configuration(const epi_node *node) {
    return epi_extra_of(node) ? epi_extra_of(node)->configuration : NULL;
}

const char *epi_node_origin(const epi_node *node) {
    return epi_extra_of(node) ? epi_extra_of(node)->origin : NULL;
}

const char *epi_node_doc(const epi_node *node) {
    return epi_extra_of(node) ? epi_extra_of(node)->doc : NULL;
}

bool epi_is_within(const epi_node *node, const epi_node *ancestor) {
    while (node && node != ancestor) node = epi_node_parent(node);
    return node != NULL;
}

bool epi_is_among(const char *word, const char *list) {
    for (const char *start = list; *word && (start = strchr(start, *word)); start++) {
        if (start != list && start[-1] != ' ') continue;
        const char *a = start, *b = word;
        for (; *b && *a == *b && *a != ' '; a++) b++;
        if (!*b && (!*a || *a == ' ')) return true;
    }
    return false;
}

static const char separators[] = ".-_";

static int compare_parts(const char *a, const char *b) {
    static const char digits[] = "0123456789";
    const size_t m = strcspn(a, separators), n = strcspn(b, separators);
    if (strspn(a, digits) == m && strspn(b, digits) == n) {
        const long x = strtol(a, NULL, 10), y = strtol(b, NULL, 10);
        return (x > y) - (x < y);
    }
    const int order = memcmp(a, b, m < n ? m : n);
    return order ? order : (m > n) - (m < n);
}

static const char *next_part(const char *version) {
    version += strcspn(version, separators);
    return version + (*version != '\0');
}

int epi_compare_versions(const char *a, const char *b) {
    int order = 0;
    for (; !order && (*a || *b); a = next_part(a), b = next_part(b))
        order = compare_parts(*a ? a : "0", *b ? b : "0");
    return order;
}

int epi_node_compare_version(const epi_node *node, const char *version) {
    while (epi_node_parent(node)) node = epi_node_parent(node);
    const char *created_by = epi_node_text(node, "_createdBy");
    return created_by ? epi_compare_versions(created_by, version) : 1;
}
