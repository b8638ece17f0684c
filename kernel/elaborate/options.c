/* The paths that a user gives from outside the model: overrides, tunable parameters and probes. */
#include "kernel/elaborate/stages.h"

#include "kernel/equations/equations.h"

#include <fnmatch.h>

/* Near names */

typedef struct {
    epi_ctx *cx;
    epi_node_kind kind;
    epi_near whole;
    const char *namesake; /* the first path that ends as the wanted one does */
} suggestion;

static void offer_path(void *user, epi_node *node) {
    suggestion *s = user;
    if (node->kind != s->kind && !epi_stands_for_variable(node)) return;
    if (epi_equations_own(node) || (node->kind == EPI_PROPERTY && !epi_node_is_parameter(node)))
        return;
    const char *path = epi_site_path(s->cx, &node->site), *dot = strrchr(s->whole.wanted, '.');
    epi_near_offer(&s->whole, path);
    if (epi_same(node->site.name, dot ? dot + 1 : s->whole.wanted) && !s->namesake)
        s->namesake = path;
}

const char *epi_unknown_path(epi_ctx *cx, const epi_node *tree, epi_node_kind kind,
                             const char *path) {
    suggestion s = {cx, kind, {.wanted = path}};
    epi_node_walk((epi_node *)tree, offer_path, &s);
    if (s.namesake && (!s.whole.best || s.whole.distance > 2)) s.whole.best = s.namesake;
    return epi_format(cx, "the model has no %s '%s'%s", kind == EPI_PORT ? "port" : "parameter",
                      path, epi_near_hint(cx, &s.whole));
}

static void complain_unknown(epi_elab *e, epi_node_kind kind, const char *path) {
    epi_complain(e, EPI_FAULT_USAGE, NULL, "%s", epi_unknown_path(e->cx, e->tree, kind, path));
}

/* Parameters */

static epi_node *find_parameter(epi_elab *e, const char *path) {
    epi_node *node = epi_node_find(e->tree, EPI_PROPERTY, path);
    return node && epi_node_is_parameter(node) ? node : NULL;
}

/* A string parameter takes its text as it stands, but policy="left" can only mean policy=left. */
static const char *override_text(epi_ctx *cx, const epi_node *parameter, const char *text) {
    const size_t length = strlen(text);
    const bool is_quoted = parameter->role == EPI_ROLE_STRING && *text == '"' &&
                           strchr(text + 1, '"') == text + length - 1;
    return is_quoted ? epi_copy_text(cx, text + 1, length - 2) : epi_copy_text(cx, text, length);
}

void epi_apply_overrides(epi_elab *e, bool *done, bool last) {
    const char *const *overrides = e->options->overrides;
    for (int i = 0; overrides && overrides[i]; i++) {
        if (done[i]) continue;
        const char *equals = strchr(overrides[i], '=');
        if (!equals) {
            if (last)
                epi_complain(e, EPI_FAULT_USAGE, NULL, "'%s' sets nothing; write PATH=EXPRESSION",
                             overrides[i]);
            continue;
        }
        const char *path =
            epi_trim(e->cx, epi_copy_text(e->cx, overrides[i], (size_t)(equals - overrides[i])));
        epi_node *node = find_parameter(e, path);
        done[i] = node;
        if (node) epi_note_override(e, node);
        if (node)
            epi_tree_add(e->loader, epi_node_parent(node), EPI_PROPERTY, node->site.name, NULL,
                         override_text(e->cx, node, equals + 1));
        else if (last)
            complain_unknown(e, EPI_PROPERTY, path);
    }
}

void epi_mark_tunables(epi_elab *e) {
    for (const char *const *path = e->options->tunable; path && *path; path++) {
        const epi_node *node = find_parameter(e, *path);
        if (!node) {
            complain_unknown(e, EPI_PROPERTY, *path);
        } else if (node->slot < 0) {
            epi_complain(e, EPI_FAULT_USAGE, NULL,
                         "'%s' is in a class definition; vary it in an instance", *path);
        } else {
            epi_param *param = &e->model->params.items[node->slot];
            param->tunable = param->varies = true;
        }
    }
}

/* Probes */

/* The first name of a path as a pattern in which only '*' is special. */
static const char *glob_of(epi_ctx *cx, const char *path) {
    epi_text glob = {.cx = cx};
    for (; *path && *path != '.'; path++) {
        if (strchr("?[\\", *path)) epi_text_add(&glob, "\\", 1);
        epi_text_add(&glob, path, 1);
    }
    return epi_text_chars(&glob);
}

static int probe_matches(epi_elab *e, const epi_node *entity, const char *path) {
    const char *dot = strchr(path, '.'), *glob = glob_of(e->cx, path);
    const epi_nodes *members = &entity->members[dot ? EPI_ENTITY : EPI_PORT];
    int matches = 0;
    for (int i = 0; i < members->count; i++) {
        epi_node *member = members->items[i];
        if (member->flags & EPI_NODE_CLASS || epi_node_has_trait(member, EPI_PASSIVE)) continue;
        if (epi_equations_own(member)) continue;
        if (fnmatch(glob, member->site.name, 0) != 0) continue;
        if (!dot) epi_table_put(e->cx, &e->probed, member, "", member);
        matches += dot ? probe_matches(e, member, dot + 1) : 1;
    }
    return matches;
}

const epi_node *epi_states_holder(const epi_node *entity) {
    const epi_node *director = epi_node_director(entity);
    const char *controller = director ? epi_node_text(director, "controllerName") : NULL;
    if (controller) return epi_node_member(entity, EPI_ENTITY, controller);
    const epi_node *parent = epi_node_parent(entity);
    const bool is_machine = epi_def_of(entity) && strstr(epi_def_of(entity)->name, ".FSMActor");
    return is_machine && !(parent && epi_states_holder(parent) == entity) ? entity : NULL;
}

static int machine_matches(epi_elab *e, epi_node *entity, const char *path) {
    const char *dot = strchr(path, '.');
    if (entity->flags & EPI_NODE_CLASS || fnmatch(glob_of(e->cx, path), entity->site.name, 0) != 0)
        return 0;
    int matches = !dot && epi_states_holder(entity);
    if (matches) epi_table_put(e->cx, &e->probed, entity, "mode", entity);
    for (int i = 0; dot && i < entity->members[EPI_ENTITY].count; i++)
        matches += machine_matches(e, entity->members[EPI_ENTITY].items[i], dot + 1);
    return matches;
}

void epi_find_probes(epi_elab *e) {
    for (const char *const *path = e->options->probes; path && *path; path++) {
        if (probe_matches(e, e->tree, *path) || epi_equations_match(e, *path)) continue;
        int matches = strchr(*path, '.') ? 0 : machine_matches(e, e->tree, *path);
        for (int i = 0; i < e->tree->members[EPI_ENTITY].count; i++)
            matches += machine_matches(e, e->tree->members[EPI_ENTITY].items[i], *path);
        if (!matches) complain_unknown(e, EPI_PORT, *path);
    }
}
