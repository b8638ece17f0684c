/* Loading from start to finish: documents, and the problems found in them. */
#include "kernel/moml/loader.h"

#include <stdlib.h>

static void free_scratch(void *loader) { epi_arena_free(&((epi_loader *)loader)->scratch); }

epi_loader *epi_loader_new(epi_ctx *cx, const epi_catalog *catalog) {
    epi_loader *loader = EPI_NEW(cx, epi_loader, 1);
    loader->cx = cx;
    loader->catalog = *catalog;
    epi_defer(cx, free_scratch, loader);
    return loader;
}

epi_ctx *epi_loader_ctx(epi_loader *loader) { return loader->cx; }

int epi_loader_count(const epi_loader *loader, epi_node_kind kind) { return loader->made.of[kind]; }

/* Problems */

bool epi_loader_has_stopped(const epi_loader *loader) { return loader->stopped; }

epi_node *epi_loader_remains(const epi_loader *loader) {
    return loader->lacks_names ? NULL : loader->remains;
}

void epi_stop_loading(epi_loader *loader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    loader->stopped = true;
    epi_raise_list(loader->cx, EPI_FAULT_MODEL, NULL, format, arguments);
}

void epi_check_size(epi_loader *loader) {
    if (loader->nodes > EPI_MAX_NODES)
        epi_stop_loading(loader,
                         "the model has more than %d actors, ports, parameters and relations",
                         EPI_MAX_NODES);
    if (loader->now.document && loader->cx->arena->size + loader->scratch.size > EPI_MAX_TREE_BYTES)
        epi_stop_loading(loader, "reading the model takes more than %d MiB",
                         EPI_MAX_TREE_BYTES >> 20);
}

static void note_problem(epi_loader *loader) {
    if (!loader->problems++) loader->first_problem = loader->cx->problem;
    epi_report(loader->cx);
}

void epi_pass_over(epi_loader *loader) {
    if (loader->problems + 1 >= EPI_MAX_PROBLEMS) loader->stopped = true;
    if (loader->stopped) epi_reraise(loader->cx);
    note_problem(loader);
}

static void raise_missing(void *arg) {
    const epi_loader *loader = arg;
    const int count = loader->missing.count;
    epi_text list = {.cx = loader->cx};
    for (int i = 0; i < count; i++)
        epi_text_printf(&list, "%s%s", i ? ", " : "", loader->missing.items[i]);
    epi_raise_at(loader->cx, EPI_FAULT_UNSUPPORTED, &loader->first_missing,
                 "%s neither built in nor on the class path (see -L): %s",
                 count > 1 ? epi_format(loader->cx, "%d classes are", count) : "a class is",
                 list.chars);
}

/* Documents */

static bool uses_short_form(const epi_xml *element) {
    for (const epi_xml *child = element->children; child; child = epi_xml_next(child))
        if (epi_is_among(child->tag, "connect state director equations") || uses_short_form(child))
            return true;
    return false;
}

static bool looks_hand_written(const epi_xml *root) {
    return epi_same(root->tag, "model") || epi_xml_get(root, "format") ||
           (!epi_xml_get(root, "class") && !epi_xml_get(root, "extends")) || uses_short_form(root);
}

static void check_format(epi_ctx *cx, const epi_document *document) {
    const char *format = epi_xml_get(document->root, "format");
    if (!format) return;
    const epi_site site = {NULL, "", document->path, document->root->line};
    char *end;
    const long version = strtol(format, &end, 10);
    if (*end || version < 1)
        epi_raise_at(cx, EPI_FAULT_MODEL, &site, "the format must be a whole number, such as %d",
                     EPI_FORMAT);
    if (version > EPI_FORMAT)
        epi_raise_at(cx, EPI_FAULT_UNSUPPORTED, &site,
                     "the file is in format %ld, and this release reads up to format %d; use a "
                     "newer Epicycle",
                     version, EPI_FORMAT);
}

epi_document *epi_open_document(epi_loader *loader, const char *path, const char *text) {
    epi_ctx *cx = loader->cx;
    epi_document *document = EPI_NEW(cx, epi_document, 1);
    const char *slash = strrchr(path, '/');
    document->path = epi_keep(loader, path);
    document->folder = epi_copy_text(cx, path, slash ? (size_t)(slash + 1 - path) : 0);
    /* Nothing that refers to a class can be read without it, so a failure here is the last. */
    loader->stopped = true;
    epi_arena *arena = epi_use_arena(cx, &loader->scratch);
    document->root = text ? epi_xml_parse(cx, document->path, text, strlen(text))
                          : epi_xml_read(cx, document->path);
    epi_use_arena(cx, arena);
    check_format(cx, document);
    loader->stopped = false;
    /* Ptolemy II writes a DOCTYPE in every file, and `_createdBy` in all but the oldest. */
    const bool is_signed = epi_xml_child(document->root, "property", "_createdBy");
    document->hand_written = !is_signed && looks_hand_written(document->root);
    const bool is_saved = is_signed || (document->root->has_doctype && !document->hand_written);
    document->dialect = is_saved ? EPI_DIALECT_PTOLEMY : EPI_DIALECT_PLAIN;
    return document;
}

epi_node *epi_read_document(epi_loader *loader, epi_document *document, epi_node *container) {
    const epi_reading outer = loader->now;
    epi_node *root = NULL;
    if (container) {
        loader->now.document = document;
        epi_read_alone(loader, container, document->root);
    } else {
        loader->now = (epi_reading){.document = document};
        root = epi_read_root(loader, document->root);
    }
    loader->now = outer;
    return root;
}

/* The whole */

/* A composite with no director only passes wires through, so its ports hold no tokens. */
static void doubt_defaults(epi_loader *loader, const epi_node *node) {
    if (!epi_has_trait(node, EPI_COMPOSITE) || epi_def_of(node)->expand || epi_node_director(node))
        return;
    for (int i = 0; i < node->members[EPI_PORT].count; i++) {
        const epi_node *port = node->members[EPI_PORT].items[i];
        const epi_node *value = epi_node_member(port, EPI_PROPERTY, "defaultValue");
        if (value && value->flags & EPI_NODE_SHORT_FORM && !value->generation && value->text &&
            *value->text)
            epi_warn(loader->cx, &value->site,
                     "this has no effect, as '%s' has no director; give it one, or put the "
                     "defaultValue on the input of the actor inside",
                     node->site.name);
    }
}

static void imply_directors(epi_loader *loader, epi_node *node) {
    epi_imply_director(loader, node);
    for (int i = 0; i < node->members[EPI_ENTITY].count; i++)
        imply_directors(loader, node->members[EPI_ENTITY].items[i]);
}

void epi_lend_director(epi_loader *loader, epi_node *tree) {
    epi_tree_add(loader, tree, EPI_PROPERTY, "_director",
                 "ptolemy.domains.continuous.kernel.ContinuousDirector", NULL);
    imply_directors(loader, tree);
}

static void finish(epi_loader *loader, epi_node *node) {
    epi_read_ahead(node, EPI_ENTITY_BYTES);
    epi_imply_director(loader, node);
    doubt_defaults(loader, node);
    epi_drop_left_out(loader, node);
    for (int i = 0; i < node->members[EPI_ENTITY].count; i++)
        finish(loader, node->members[EPI_ENTITY].items[i]);
}

typedef struct {
    epi_loader *loader;
    const char *path, *text;
    epi_node *tree;
} request;

static void load(void *arg) {
    request *r = arg;
    epi_loader *loader = r->loader;
    r->tree = epi_read_document(loader, epi_open_document(loader, r->path, r->text), NULL);
    if (r->tree->flags & EPI_NODE_CLASS) r->tree->flags |= EPI_NODE_CLASS_FILE;
    r->tree->flags &= ~(unsigned)EPI_NODE_CLASS;
    finish(loader, r->tree);
    epi_settle_families(loader);
    loader->remains = r->tree;
}

epi_node *epi_load_tree(epi_loader *loader, const char *path, const char *text) {
    epi_ctx *cx = loader->cx;
    const epi_fault fault = cx->fault;
    request r = {loader, path ? path : "model.xml", text};
    *loader = (epi_loader){
        .cx = cx, .catalog = loader->catalog, .scratch = loader->scratch, .made = loader->made};
    cx->fault = EPI_FAULT_MODEL;
    if (!epi_try(cx, load, &r)) note_problem(loader);
    if (loader->missing.count && !epi_try(cx, raise_missing, loader)) {
        note_problem(loader);
        /* The other problems may well follow from what is missing. */
        loader->first_problem = cx->problem;
    }
    cx->fault = fault;
    loader->now = (epi_reading){0};
    loader->class_files = (epi_table){0};
    free_scratch(loader);
    if (!loader->problems) return r.tree;
    cx->problem = loader->first_problem;
    epi_reraise(cx);
}
