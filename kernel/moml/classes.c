/* Finding what a class name means: a definition in the model, a descriptor, or a MoML file. */
#include "kernel/base/files.h"
#include "kernel/moml/loader.h"

/* Built-in classes */

/* A descriptor or a file of the built-in library. */
typedef struct {
    const epi_class *def;
    const epi_library_file *file;
    const char *name, *short_name; /* the latter is "" if there is none */
} built_in;

static const char *without_suffix(epi_ctx *cx, const char *name, const char *suffix) {
    const size_t length = strlen(name), cut = strlen(suffix);
    if (length <= cut || !epi_same(name + length - cut, suffix)) return name;
    return epi_copy_text(cx, name, length - cut);
}

static char *replacing(epi_ctx *cx, const char *text, char old, char new) {
    char *copy = epi_copy_text(cx, text, strlen(text));
    for (char *c = copy; (c = strchr(c, old));) *c = new;
    return copy;
}

static built_in describe_class(epi_ctx *cx, const epi_class *def) {
    const char *short_name = def->short_name ? def->short_name : epi_last_part(def->name);
    if (def->directing) short_name = without_suffix(cx, short_name, "Director");
    return (built_in){def, NULL, def->name, short_name};
}

static built_in describe_file(epi_ctx *cx, const epi_library_file *file) {
    const char *name = replacing(cx, without_suffix(cx, file->path, ".xml"), '/', '.');
    return (built_in){NULL, file, name, epi_last_part(name)};
}

/* Ends with an entry that has no name. */
static const built_in *built_ins(epi_loader *loader) {
    epi_ctx *cx = loader->cx;
    const built_in *known = epi_table_get(&loader->classes, loader, "");
    if (known) return known;
    EPI_VECTOR(built_in) all = {0};
    for (const epi_class *const *const *family = loader->catalog.families; *family; family++)
        for (const epi_class *const *def = *family; *def; def++)
            EPI_APPEND(cx, all, describe_class(cx, *def));
    for (const epi_library_file *file = loader->catalog.library; file && file->path; file++)
        EPI_APPEND(cx, all, describe_file(cx, file));
    EPI_APPEND(cx, all, (built_in){0});
    epi_table_put(cx, &loader->classes, loader, "", all.items);
    return all.items;
}

static epi_wanted sort_of(const built_in *entry) {
    return entry->def && entry->def->directing ? EPI_WANT_DIRECTOR : EPI_WANT_ACTOR;
}

/* Settles clashes of short names. */
static int precedence(const built_in *entry) {
    static const char general[] = "ptolemy.actor.lib.";
    if (entry->def && entry->def->short_name) return 2;
    return epi_starts_with(entry->name, general) &&
           epi_last_part(entry->name) == entry->name + strlen(general);
}

static const built_in *find_built_in(epi_loader *loader, const char *name, epi_wanted wanted) {
    const bool is_short = !strchr(name, '.');
    if (is_short && wanted == EPI_WANT_DIRECTOR)
        name = without_suffix(loader->cx, name, "Director");
    const built_in *best = NULL;
    for (const built_in *entry = built_ins(loader); entry->name && *name; entry++)
        if (sort_of(entry) == wanted &&
            epi_same(name, is_short ? entry->short_name : entry->name) &&
            (!best || precedence(entry) > precedence(best)))
            best = entry;
    return best;
}

const char *epi_short_name(epi_loader *loader, const char *full_name) {
    for (const built_in *entry = built_ins(loader); entry->name; entry++)
        if (epi_same(entry->name, full_name) &&
            find_built_in(loader, entry->short_name, sort_of(entry)) == entry)
            return entry->short_name;
    return NULL;
}

bool epi_loader_has_class(epi_loader *loader, const char *full_name) {
    return find_built_in(loader, full_name, EPI_WANT_ACTOR) != NULL;
}

/* Files */

static const char *file_in(epi_ctx *cx, const char *folder, const char *relative) {
    const bool needs_slash = *folder && folder[strlen(folder) - 1] != '/';
    const char *path = epi_format(cx, "%s%s%s", folder, needs_slash ? "/" : "", relative);
    return epi_file_exists(cx, path) ? path : NULL;
}

const char *epi_find_file(epi_loader *loader, const char *relative) {
    const epi_document *document = loader->now.document;
    if (!document || !document->folder) return NULL;
    const char *path = NULL;
    if (*relative != '/') {
        path = file_in(loader->cx, document->folder, relative);
        for (const char *const *root = loader->catalog.class_path; !path && root && *root; root++)
            path = file_in(loader->cx, *root, relative);
    }
    return path ? path : file_in(loader->cx, "", relative);
}

typedef struct {
    epi_document *document;
    epi_node *definition;
    bool is_being_read;
} class_file;

static class_file *open_class_file(epi_loader *loader, const char *path, const char *text) {
    class_file *file = epi_table_get(&loader->class_files, text, path);
    if (file) return file;
    file = EPI_NEW(loader->cx, class_file, 1);
    file->document = epi_open_document(loader, path, text);
    /* With no file of its own, a problem inside a built-in class is placed where it is used. */
    if (text) file->document->folder = file->document->path = NULL;
    if (text && epi_starts_with(path, "ptolemy/")) file->document->dialect = EPI_DIALECT_PTOLEMY;
    epi_table_put(loader->cx, &loader->class_files, text, path, file);
    return file;
}

static bool defines(const class_file *file, const char *name) {
    const epi_xml *root = file->document->root;
    const char *defined = epi_xml_get(root, "name");
    return epi_same(root->tag, "class") && defined && epi_same(defined, epi_last_part(name));
}

static epi_node *definition_in(epi_loader *loader, class_file *file, const char *name) {
    if (file->definition) return file->definition;
    if (!defines(file, name))
        epi_raise(loader->cx, "the root of '%s' must be <class name=\"%s\">", file->document->path,
                  epi_last_part(name));
    if (file->is_being_read)
        epi_stop_loading(loader, "the class %s is defined in terms of itself", name);
    /* A failure of the root itself leaves this set, but that ends loading. */
    file->is_being_read = true;
    file->definition = epi_read_document(loader, file->document, NULL);
    file->is_being_read = false;
    return file->definition;
}

static class_file *find_class_file(epi_loader *loader, const char *name, const char *source) {
    const char *stem = replacing(loader->cx, name, '.', '/');
    const char *path = source ? epi_find_file(loader, source) : NULL;
    if (!path) path = epi_find_file(loader, epi_format(loader->cx, "%s.xml", stem));
    if (!path) path = epi_find_file(loader, epi_format(loader->cx, "%s.moml", stem));
    return path ? open_class_file(loader, path, NULL) : NULL;
}

/* A user's class takes a short name from ours, so that a new release never changes a model. A file
 * that only happens to have the name, or that builds on our class, does not. */
static epi_found find_outside(epi_loader *loader, const char *name, const char *source,
                              epi_wanted wanted) {
    const built_in *entry = find_built_in(loader, name, wanted);
    const bool is_exact = entry && epi_same(entry->name, name);
    class_file *file =
        is_exact || wanted == EPI_WANT_DIRECTOR ? NULL : find_class_file(loader, name, source);
    if (entry && (!file || file->is_being_read || !defines(file, name)))
        file = entry->file ? open_class_file(loader, entry->file->path, entry->file->text) : NULL;
    if (file) return (epi_found){.base = definition_in(loader, file, name)};
    return (epi_found){.def = entry ? entry->def : NULL};
}

epi_found epi_find_class(epi_loader *loader, epi_node *scope, const char *name, const char *source,
                         epi_wanted wanted) {
    for (; scope && loader->has_local_classes; scope = epi_node_parent(scope)) {
        epi_node *definition = epi_node_find(scope, EPI_ENTITY, name);
        if (definition && definition->flags & EPI_NODE_CLASS)
            return (epi_found){.base = definition};
    }
    if (source) return find_outside(loader, name, source, wanted);
    const void *asker =
        wanted == EPI_WANT_DIRECTOR ? (void *)&loader->catalog : loader->now.document;
    epi_found *found = epi_table_get(&loader->classes, asker, name);
    if (!found) {
        found = EPI_NEW(loader->cx, epi_found, 1);
        *found = find_outside(loader, name, NULL, wanted);
        epi_table_put(loader->cx, &loader->classes, asker, epi_keep(loader, name), found);
    }
    return *found;
}

/* Classes that are not found */

static bool is_missing(const epi_loader *loader, const char *name) {
    return epi_table_get(&loader->classes, &loader->missing, name) != NULL;
}

void epi_offer_classes(epi_loader *loader, epi_near *near, const epi_node *scope,
                       epi_wanted wanted) {
    if (is_missing(loader, near->wanted) || loader->missing.count > EPI_MAX_PROBLEMS) return;
    const bool is_short = !strchr(near->wanted, '.');
    for (; scope && is_short; scope = epi_node_parent(scope))
        for (int i = 0; i < scope->members[EPI_ENTITY].count; i++)
            if (scope->members[EPI_ENTITY].items[i]->flags & EPI_NODE_CLASS)
                epi_near_offer(near, scope->members[EPI_ENTITY].items[i]->site.name);
    for (const built_in *entry = built_ins(loader); entry->name; entry++)
        if (sort_of(entry) == wanted && (!is_short || *entry->short_name))
            epi_near_offer(near, is_short ? entry->short_name : entry->name);
}

void epi_lack_class(epi_loader *loader, const epi_near *near) {
    epi_ctx *cx = loader->cx;
    const char *name = near->wanted;
    if (!strchr(name, '.') || !loader->now.document)
        epi_raise(cx, "there is no class '%s'%s", name,
                  near->best ? epi_near_hint(cx, near)
                             : "; 'epicycle actors' lists the built-in ones, and a class of your "
                               "own must be defined before it is used");
    if (is_missing(loader, name)) return;
    epi_table_put(cx, &loader->classes, &loader->missing, epi_keep(loader, name), loader);
    if (!loader->missing.count)
        loader->first_missing = (epi_site){NULL, "", loader->now.document->path, loader->now.line};
    /* Full names share long packages, so only a slip of the finger is worth pointing out. */
    const bool is_slip = near->best && near->distance <= 2;
    EPI_APPEND(cx, loader->missing,
               is_slip ? epi_format(cx, "%s (did you mean %s?)", name, near->best)
                       : epi_keep(loader, name));
}

const char *const *epi_loader_class_path(const epi_loader *loader) {
    return loader->catalog.class_path;
}
