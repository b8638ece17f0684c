/* The tree as plain MoML. */
#include "kernel/moml/export.h"
#include "kernel/moml/link_order.h"
#include "kernel/moml/loader.h"
#include "kernel/solvers.h"

typedef struct {
    epi_ctx *cx;
    epi_text out;
    epi_table links;
    int depth;
    bool is_open; /* the latest start tag still lacks its end */
} writer;

/* XML */

static void indent(writer *w) {
    if (w->is_open) epi_text_printf(&w->out, ">\n");
    w->is_open = false;
    epi_text_printf(&w->out, "%*s", 4 * w->depth, "");
}

static void attribute(writer *w, const char *name, const char *value) {
    if (!value) return;
    epi_text_printf(&w->out, " %s=\"", name);
    epi_xml_escape(&w->out, value, strlen(value));
    epi_text_add(&w->out, "\"", 1);
}

static void start(writer *w, const char *tag, const char *name, const char *class_name) {
    indent(w);
    epi_text_printf(&w->out, "<%s", tag);
    attribute(w, "name", name);
    attribute(w, epi_same(tag, "class") ? "extends" : "class", class_name);
    w->is_open = true;
    w->depth++;
}

static void end(writer *w, const char *tag) {
    w->depth--;
    if (w->is_open)
        epi_text_printf(&w->out, "/>\n");
    else
        epi_text_printf(&w->out, "%*s</%s>\n", 4 * w->depth, "", tag);
    w->is_open = false;
}

static void property(writer *w, const char *name, const char *class_name, const char *value) {
    start(w, "property", name, class_name);
    attribute(w, "value", value);
    end(w, "property");
}

static void text_element(writer *w, const char *tag, const char *text) {
    if (!text) return;
    indent(w);
    epi_text_printf(&w->out, "<%s>", tag);
    if (epi_same(tag, "configure") && strstr(text, "<plot") && !strstr(text, "?>"))
        epi_text_printf(&w->out, "<?plotml %s?>", text);
    else
        epi_xml_escape(&w->out, text, strlen(text));
    epi_text_printf(&w->out, "</%s>\n", tag);
}

/* What Ptolemy II calls things */

static const char *compatible_solver(writer *w, const epi_node *node) {
    if (node->kind != EPI_PROPERTY) return NULL;
    const bool is_quantized = epi_is_among(node->site.name, "QSSSolver solver");
    if (!(node->flags & EPI_NODE_BUILT_IN) ||
        !(is_quantized || epi_same(node->site.name, "ODESolver")))
        return node->text;
    const epi_solver *solver =
        epi_solver_named(node->text, is_quantized ? EPI_QSS_SOLVERS : EPI_CONTINUOUS_SOLVERS);
    if (!solver) return node->text;
    const epi_solver *nearest = epi_solver_nearest(
        solver, is_quantized ? EPI_SOLVES_QUANTIZED_AS_PTOLEMY : EPI_SOLVES_AS_PTOLEMY);
    if (nearest == solver) return node->text;
    epi_warn(w->cx, &node->site,
             "Ptolemy II has no solver %s, so %s takes its place; results will differ",
             solver->name, nearest->name);
    return nearest->name;
}

static const char *port_class(const epi_node *port) {
    static const char *const mirrored[][2] = {
        {EPI_MODAL "modal.ModalModel", EPI_MODAL "modal.ModalPort"},
        {EPI_MODAL "modal.ModalController", EPI_MODAL "modal.RefinementPort"},
        {EPI_MODAL "modal.Refinement", EPI_MODAL "modal.RefinementPort"},
        {EPI_MODAL "modal.ModalRefinement", EPI_MODAL "modal.ModalRefinementPort"},
        {EPI_MODAL "modal.TransitionRefinement", EPI_MODAL "modal.TransitionRefinementPort"},
        {"ptolemy.actor.lib.hoc.Case", "ptolemy.actor.lib.hoc.MultiCompositePort"},
        {"ptolemy.actor.lib.hoc.Refinement", "ptolemy.actor.lib.hoc.RefinementPort"},
        {"ptolemy.actor.lib.hoc.IterateOverArray",
         "ptolemy.actor.lib.hoc.IterateOverArray$IteratePort"},
    };
    if (port->flags & EPI_NODE_BUILT_IN) return NULL;
    for (int i = 0; i < EPI_COUNT(mirrored) && epi_is_a(port, "ptolemy.actor.TypedIOPort"); i++)
        if (epi_is_a(epi_node_parent(port), mirrored[i][0])) return mirrored[i][1];
    return epi_class_name(port);
}

/* Of a built-in property, name only a class that is sure to fit the one Ptolemy II gives it. */
static const char *property_class(const epi_node *node) {
    if (!(node->flags & EPI_NODE_BUILT_IN) || epi_def_of(node)) return epi_class_name(node);
    return node->role == EPI_ROLE_EXPRESSION ? EPI_PARAMETER_CLASS : NULL;
}

/* Where a modal model is defined decides its default director, and export moves its definition. */
static const char *modal_director(const epi_node *node) {
    if (node->kind != EPI_PROPERTY || !epi_same(node->site.name, "directorClass") ||
        !epi_is_modal(epi_node_parent(node)))
        return NULL;
    const char *name = node->text ? epi_last_part(node->text) : "";
    if (epi_same(name, "HybridModalDirector"))
        return "ptolemy.domains.continuous.kernel.HybridModalDirector";
    if (epi_same(name, "MultirateFSMDirector")) return EPI_MODAL "kernel.MultirateFSMDirector";
    const bool is_settled =
        *name || (node->generation && !(epi_node_parent(node)->flags & EPI_NODE_SHORT_FORM));
    return is_settled ? EPI_MODAL "kernel.FSMDirector" : NULL;
}

/* The meaning of `history` depends on the version, so an old one stays. Widths are spelt out. */
static const char *version_of(const epi_node *tree) {
    if (epi_node_compare_version(tree, "9.0.devel") > 0) return "11.0.devel";
    return "9.0.devel";
}

/* Nodes */

/* Whether it differs from what its container's class makes. */
static bool needs_writing(const epi_node *node) {
    const epi_node *parent = epi_node_parent(node);
    if (node->kind == EPI_PROPERTY && epi_same(node->site.name, "_createdBy")) return false;
    if (!(node->flags & EPI_NODE_BUILT_IN) || node->flags & EPI_NODE_GIVEN) return true;
    if (epi_node_display_name(node) || epi_node_doc(node) || modal_director(node)) return true;
    /* Left out, this one would be read as 0. */
    if (epi_is_a(parent, EPI_SDF_CLASS) && epi_same(node->site.name, "iterations")) return true;
    for (int kind = 0; kind < EPI_NODE_KINDS; kind++)
        for (int i = 0; i < node->members[kind].count; i++)
            if (needs_writing(node->members[kind].items[i])) return true;
    return false;
}

static void write_node(writer *w, const epi_node *node, int place);

static void write_members(writer *w, const epi_node *node, epi_node_kind kind) {
    for (int i = 0; i < node->members[kind].count; i++)
        if (needs_writing(node->members[kind].items[i]))
            write_node(w, node->members[kind].items[i], i);
}

static const char *path_from(epi_ctx *cx, const epi_node *home, const epi_node *node) {
    const epi_node *parent = epi_node_parent(node);
    if (parent == home) return node->site.name;
    return epi_format(cx, "%s.%s", path_from(cx, home, parent), node->site.name);
}

static void write_links(writer *w, const epi_node *entity) {
    const epi_moml_links *links = epi_table_get(&w->links, entity, "");
    for (int i = 0; links && i < links->count; i++) {
        const epi_moml_link link = links->items[i];
        const bool is_port = link.end->kind == EPI_PORT;
        start(w, "link", NULL, NULL);
        attribute(w, is_port ? "port" : "relation2", path_from(w->cx, entity, link.end));
        attribute(w, is_port ? "relation" : "relation1", path_from(w->cx, entity, link.relation));
        end(w, "link");
    }
}

/* Without locations, Ptolemy II draws everything in one heap. */
static void write_location(writer *w, const epi_node *node, int place) {
    enum { COLUMNS = 5, MARGIN = 60, WIDTH = 160, HEIGHT = 110 };
    const epi_node *parent = epi_node_parent(node);
    if (!parent || node->flags & EPI_NODE_BUILT_IN ||
        epi_node_member(node, EPI_PROPERTY, "_location"))
        return;
    int x = MARGIN, y = MARGIN;
    if (node->kind == EPI_ENTITY) {
        x += WIDTH * (1 + place % COLUMNS);
        y += HEIGHT * (1 + place / COLUMNS);
    } else if (node->kind == EPI_PORT && parent->members[EPI_ENTITY].count) {
        x += node->flags & EPI_NODE_OUTPUT ? WIDTH * (COLUMNS + 1) : 0;
        y += HEIGHT + MARGIN * place;
    } else if (node->role != EPI_ROLE_DIRECTOR) {
        return;
    }
    property(w, "_location", "ptolemy.kernel.util.Location", epi_format(w->cx, "{%d, %d}", x, y));
}

static const char *start_node(writer *w, const epi_node *node) {
    const char *tag = node->flags & EPI_NODE_CLASS ? "class" : epi_kind_names[node->kind];
    const char *class_name = node->kind == EPI_PORT       ? port_class(node)
                             : node->kind == EPI_PROPERTY ? property_class(node)
                                                          : epi_class_name(node);
    if (epi_is_a(node, "ptolemy.moml.Vertex")) {
        tag = "vertex";
        class_name = NULL;
    }
    start(w, tag, node->site.name, class_name);
    attribute(w, "value", modal_director(node) ? modal_director(node) : compatible_solver(w, node));
    return tag;
}

static void write_node(writer *w, const epi_node *node, int place) {
    const char *tag = start_node(w, node);
    if (!epi_node_parent(node))
        property(w, "_createdBy", "ptolemy.kernel.attributes.VersionAttribute", version_of(node));
    if (epi_node_display_name(node)) {
        start(w, "display", epi_node_display_name(node), NULL);
        end(w, "display");
    }
    text_element(w, "doc", epi_node_doc(node));
    if (node->flags & EPI_NODE_INPUT) property(w, "input", NULL, NULL);
    if (node->flags & EPI_NODE_OUTPUT) property(w, "output", NULL, NULL);
    if (node->flags & EPI_NODE_MULTIPORT) property(w, "multiport", NULL, NULL);
    write_members(w, node, EPI_PROPERTY);
    write_location(w, node, place);
    text_element(w, "configure", epi_node_configuration(node));
    write_members(w, node, EPI_PORT);
    write_members(w, node, EPI_ENTITY);
    write_members(w, node, EPI_RELATION);
    write_links(w, node);
    end(w, tag);
}

/* Classes that only Epicycle has */

typedef struct {
    epi_text list;
    epi_table seen;
    const epi_node *first;
} extensions;

static void find_extensions(extensions *found, const epi_node *node) {
    epi_ctx *cx = found->list.cx;
    if (epi_has_trait(node, EPI_EXTENSION) && !epi_table_get(&found->seen, epi_def_of(node), "")) {
        epi_table_put(cx, &found->seen, epi_def_of(node), "", found);
        epi_text_printf(&found->list, "%s%s (%s)", found->first ? ", " : "",
                        epi_last_part(epi_class_name(node)), epi_site_path(cx, &node->site));
        if (!found->first) found->first = node;
    }
    for (int kind = 0; kind < EPI_NODE_KINDS; kind++)
        for (int i = 0; i < node->members[kind].count; i++)
            find_extensions(found, node->members[kind].items[i]);
}

const char *epi_export(epi_loader *loader, const epi_node *tree) {
    epi_ctx *cx = loader->cx;
    extensions found = {{cx}};
    find_extensions(&found, tree);
    if (found.first)
        epi_raise_at(cx, EPI_FAULT_UNSUPPORTED, &found.first->site,
                     "the model cannot be exported, because only Epicycle has %s",
                     found.list.chars);
    writer w = {cx, {cx}, epi_order_links(loader, tree)};
    epi_text_printf(&w.out, "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"no\"?>\n"
                            "<!DOCTYPE entity PUBLIC \"-//UC Berkeley//DTD MoML 1//EN\"\n"
                            "    \"http://ptolemy.eecs.berkeley.edu/xml/dtd/MoML_1.dtd\">\n");
    write_node(&w, tree, 0);
    return w.out.chars;
}
