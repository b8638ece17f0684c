/* Finding one's way in trees, descriptors and units. */
#include "kernel/elaborate/stages.h"

enum { LONGEST_NAME = 1023 };

void epi_node_walk(epi_node *node, void (*visit)(void *user, epi_node *node), void *user) {
    epi_read_ahead(node, 2 * (size_t)EPI_NODE_BYTES);
    visit(user, node);
    if (!node->has_contents) return;
    for (int kind = 0; kind < EPI_NODE_KINDS; kind++)
        for (int i = 0; i < node->members[kind].count; i++) {
            epi_node *member = node->members[kind].items[i];
            if (!(member->flags & EPI_NODE_CLASS) && member->role != EPI_ROLE_DRAWING)
                epi_node_walk(member, visit, user);
        }
}

/* It allocates nothing, since runs that call `eval` search from several threads. */
epi_node *epi_node_descend(const epi_node *node, const char *path) {
    for (;;) {
        char name[LONGEST_NAME + 1];
        size_t length = 0;
        while (*path && *path != '.' && strncmp(path, "::", 2) != 0) {
            if (length == LONGEST_NAME) return NULL;
            name[length++] = *path++;
        }
        name[length] = '\0';
        epi_node *member = NULL;
        for (int kind = 0; kind < EPI_NODE_KINDS && !member; kind++)
            member = epi_node_member(node, (epi_node_kind)kind, name);
        if (!member || !*path) return member;
        node = member;
        path += *path == '.' ? 1 : 2;
    }
}

const char *epi_node_label(epi_ctx *cx, const epi_node *node) {
    return epi_format(cx, "%s (%s)", epi_site_path(cx, &node->site),
                      epi_site_place(cx, &node->site));
}

int epi_class_port(const epi_class *def, const char *name) {
    for (int i = 0; i < def->port_count; i++)
        if (epi_same(def->ports[i].name, name)) return i;
    return -1;
}

int epi_class_param(const epi_class *def, const char *name) {
    for (int i = 0; i < def->param_count; i++)
        if (epi_same(def->params[i].name, name)) return i;
    return -1;
}

int epi_unit_port(const epi_unit *unit, const char *name) {
    const epi_node *port = epi_node_member(unit->node, EPI_PORT, name);
    return port ? port->slot : -1;
}

bool epi_next_clause(epi_ctx *cx, const char **text, epi_clause *clause) {
    const char *relation = *text ? strpbrk(*text, "<>=~") : NULL;
    if (!relation) return false;
    const char *right = relation + strspn(relation, "<>=~-"), *end = right + strcspn(right, ";");
    clause->left = epi_trim(cx, epi_copy_text(cx, *text, (size_t)(relation - *text)));
    clause->relation = epi_copy_text(cx, relation, (size_t)(right - relation));
    clause->right = epi_trim(cx, epi_copy_text(cx, right, (size_t)(end - right)));
    *text = *end ? end + 1 : end;
    return true;
}
