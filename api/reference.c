/* The actor reference, from the classes' own descriptors and files. */
#include "api/registry.h"

#include "kernel/moml/xml.h"

#include <dirent.h>
#include <stdlib.h>
#include <strings.h>

enum { INPUTS, OUTPUTS, PARAMETERS, PARTS, PAGE_WIDTH = 80, NAME_COLUMN = 30 };
static const char *const part_names[PARTS] = {"Inputs", "Outputs", "Parameters"};

typedef struct {
    const char *name, *value; /* the latter is a parameter's default, or NULL */
    const char *notes;        /* "double, multiport", or "" */
} member;

typedef struct {
    const char *name, *title; /* in full, and as the short form has it */
    const char *section;
    const epi_class *def;
    const epi_library_file *file;
    bool is_users;
    const char *doc;
    EPI_VECTOR(member) parts[PARTS];
} entry;

typedef struct {
    epi_ctx cx;
    const epicycle_registry *registry;
    const char *wanted;
    epicycle_markup markup;
    epi_loader *loader;
    EPI_VECTOR(entry) entries;
    epi_text out;
} reference;

/* Gathering */

static const char *noted(epi_ctx *cx, const char *notes, const char *note) {
    return note ? epi_format(cx, "%s%s%s", notes, *notes ? ", " : "", note) : notes;
}

static void read_descriptor(epi_ctx *cx, entry *e) {
    e->doc = e->def->doc;
    for (int i = 0; i < e->def->port_count; i++) {
        const epi_port_def *port = &e->def->ports[i];
        const char *notes =
            noted(cx, port->type ? port->type : "", port->flags & EPI_MULTI ? "multiport" : NULL);
        notes = noted(cx, notes, port->flags & EPI_OPTIONAL ? "optional" : NULL);
        notes = noted(cx, notes, port->flags & EPI_PARAMETER ? "sets the parameter" : NULL);
        if (port->flags & (EPI_IN | EPI_PARAMETER))
            EPI_APPEND(cx, e->parts[INPUTS], (member){port->name, NULL, notes});
        if (port->flags & EPI_OUT)
            EPI_APPEND(cx, e->parts[OUTPUTS], (member){port->name, NULL, notes});
    }
    for (int i = 0; i < e->def->param_count; i++) {
        const epi_param_def *param = &e->def->params[i];
        const char *type = param->flags & (EPI_STRING_MODE | EPI_LITERAL) ? "text" : param->type;
        const char *notes = noted(cx, "", param->choices ? param->choices : type);
        notes = noted(cx, notes, param->flags & EPI_POSITIVE ? "above zero" : NULL);
        notes = noted(cx, notes, param->flags & EPI_NON_NEGATIVE ? "not negative" : NULL);
        EPI_APPEND(cx, e->parts[PARAMETERS], (member){param->name, param->value, notes});
    }
}

/* The text on one line, with single spaces. */
static const char *squeezed(epi_ctx *cx, const char *text) {
    if (!text) return NULL;
    char *copy = epi_trim(cx, text), *end = copy;
    for (const char *c = copy; *c; c++) {
        if ((unsigned char)*c > ' ')
            *end++ = *c;
        else if (end[-1] != ' ')
            *end++ = ' ';
    }
    *end = '\0';
    return copy;
}

static void read_file(reference *r, entry *e) {
    epi_ctx *cx = &r->cx;
    const epi_node *class = epi_load_tree(r->loader, e->file->path, e->file->text);
    e->doc = squeezed(cx, epi_node_doc(class));
    for (int i = 0; i < class->members[EPI_PORT].count; i++) {
        const epi_node *port = class->members[EPI_PORT].items[i];
        const char *notes = noted(cx, "", epi_node_text(port, "_type"));
        notes = noted(cx, notes, port->flags & EPI_NODE_MULTIPORT ? "multiport" : NULL);
        notes =
            noted(cx, notes, port->flags & EPI_NODE_PORT_PARAMETER ? "sets the parameter" : NULL);
        notes = noted(cx, notes, squeezed(cx, epi_node_doc(port)));
        EPI_APPEND(cx, e->parts[port->flags & EPI_NODE_OUTPUT ? OUTPUTS : INPUTS],
                   (member){port->site.name, NULL, notes});
    }
    for (int i = 0; i < class->members[EPI_PROPERTY].count; i++) {
        const epi_node *p = class->members[EPI_PROPERTY].items[i];
        if (p->site.name[0] == '_' ||
            (p->role != EPI_ROLE_EXPRESSION && p->role != EPI_ROLE_STRING))
            continue;
        const char *notes =
            noted(cx, p->role == EPI_ROLE_STRING ? "text" : "", squeezed(cx, epi_node_doc(p)));
        EPI_APPEND(cx, e->parts[PARAMETERS], (member){p->site.name, squeezed(cx, p->text), notes});
    }
}

typedef struct {
    reference *r;
    entry *e;
} reading;

static void try_file(void *arg) { read_file(((reading *)arg)->r, ((reading *)arg)->e); }

/* One class that is broken is no reason to list no other. */
static void read_entry(reference *r, entry *e) {
    if (e->def) {
        read_descriptor(&r->cx, e);
    } else if (r->wanted) {
        read_file(r, e);
    } else {
        epi_ctx *cx = &r->cx;
        void (*listener)(void *, const epi_problem *) = cx->listener;
        cx->listener = NULL;
        if (!epi_try(cx, try_file, &(reading){r, e}))
            e->doc =
                epi_format(cx, "It has errors, which 'epicycle check %s' gives.", e->file->path);
        cx->listener = listener;
    }
    if (!e->doc) e->doc = "";
}

static void list(reference *r, entry e) {
    const char *short_name = epi_short_name(r->loader, e.name), *dot = strrchr(e.name, '.');
    e.title = short_name ? short_name : e.name;
    e.section = dot ? epi_copy_text(&r->cx, e.name, (size_t)(dot - e.name)) : "Others";
    if (e.def && e.def->directing) e.section = "Directors";
    EPI_APPEND(&r->cx, r->entries, e);
}

typedef struct {
    epi_ctx *cx;
    const char *path;
    bool is_model;
} glance;

static void glance_at(void *arg) {
    glance *g = arg;
    g->is_model = !epi_same(epi_xml_read(g->cx, g->path)->tag, "class");
}

/* The class a.B is the file a/B.xml. */
static void list_folder(reference *r, const char *root, const char *path, const char *package,
                        int depth) {
    enum { DEEPEST = 4 };
    epi_ctx *cx = &r->cx;
    DIR *folder = opendir(path);
    if (!folder) return;
    epi_names names = {0};
    for (const struct dirent *found; (found = readdir(folder));)
        EPI_APPEND(cx, names, epi_format(cx, "%s", found->d_name));
    closedir(folder);
    for (int i = 0; i < names.count; i++) {
        const char *own = names.items[i], *dot = strchr(own, '.');
        glance g = {cx, epi_format(cx, "%s/%s", path, own)};
        if (!dot && depth < DEEPEST)
            list_folder(r, root, g.path, epi_format(cx, "%s%s.", package, own), depth + 1);
        if (!dot || dot == own || !epi_same(dot, ".xml")) continue;
        if (epi_try(cx, glance_at, &g) && g.is_model) continue;
        epi_library_file *file = EPI_NEW(cx, epi_library_file, 1);
        file->path = g.path;
        const char *name = epi_format(cx, "%s%.*s", package, (int)(dot - own), own);
        EPI_APPEND(cx, r->entries, (entry){name, name, root, .file = file, .is_users = true});
    }
}

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if (a->is_users != b->is_users) return a->is_users - b->is_users;
    const int order = strcmp(a->section, b->section);
    return order ? order : strcmp(a->title, b->title);
}

static void list_classes(reference *r) {
    const epi_catalog *catalog = epi_registry_catalog(&r->cx, r->registry);
    r->loader = epi_loader_new(&r->cx, catalog);
    for (const epi_class *const *const *family = catalog->families; *family; family++)
        for (const epi_class *const *def = *family; *def; def++)
            if ((*def)->doc) list(r, (entry){(*def)->name, .def = *def});
    for (const epi_library_file *file = catalog->library; file->path; file++) {
        char *name = epi_copy_text(&r->cx, file->path, strlen(file->path) - strlen(".xml"));
        for (char *slash = name; (slash = strchr(slash, '/'));) *slash = '.';
        list(r, (entry){name, .file = file});
    }
    for (const char *const *folder = catalog->class_path; folder && *folder; folder++)
        list_folder(r, *folder, *folder, "", 0);
    qsort(r->entries.items, (size_t)r->entries.count, sizeof(entry), compare_entries);
}

/* Writing */

static void write_wrapped(epi_text *out, const char *text, int indent) {
    for (int column = indent; *text;) {
        const int length = (int)strcspn(text, " ");
        const bool breaks = column > indent && column + 1 + length > PAGE_WIDTH;
        if (breaks) epi_text_printf(out, "\n%*s", column = indent, "");
        epi_text_printf(out, "%s%.*s", column > indent ? " " : "", length, text);
        column += length + (column > indent);
        text += length + (text[length] == ' ');
    }
    epi_text_printf(out, "\n");
}

static const char *signature(epi_ctx *cx, const member *m) {
    return m->value && *m->value ? epi_format(cx, "%s = %s", m->name, m->value) : m->name;
}

static const char *full_doc(epi_ctx *cx, const entry *e) {
    const unsigned traits = e->def ? e->def->traits : 0;
    return epi_format(
        cx, "%s%s%s", e->doc, traits & EPI_OPEN ? " Models add ports to it." : "",
        e->def && e->def->directing
            ? " Like every director, it has startTime, stopTime and synchronizeToRealTime."
            : "");
}

static void write_plain_entry(reference *r, const entry *e) {
    epi_text_printf(&r->out, epi_same(e->title, e->name) ? "%s\n\n" : "%s (%s)\n\n", e->title,
                    e->name);
    write_wrapped(&r->out, full_doc(&r->cx, e), 0);
    for (int part = 0; part < PARTS; part++)
        for (int i = 0; i < e->parts[part].count; i++) {
            const member *m = &e->parts[part].items[i];
            if (!i) epi_text_printf(&r->out, "\n%s:\n", part_names[part]);
            epi_text_printf(&r->out, "  %-*s%s%s\n", *m->notes ? NAME_COLUMN : 0,
                            signature(&r->cx, m), *m->notes ? "  " : "", m->notes);
        }
}

static void write_markdown_text(epi_text *out, const char *text) {
    for (bool is_code = false; *text; text++) {
        is_code ^= *text == '`';
        if (!is_code && strchr("*_<[\\", *text)) epi_text_add(out, "\\", 1);
        epi_text_add(out, text, 1);
    }
}

static void write_markdown_entry(reference *r, const entry *e) {
    epi_text *out = &r->out;
    epi_text_printf(out, "### %s\n\n`%s`. ", e->title, e->name);
    write_markdown_text(out, full_doc(&r->cx, e));
    const char *gap = "\n";
    for (int part = 0; part < PARTS; part++)
        for (int i = 0; i < e->parts[part].count; i++, gap = "") {
            const member *m = &e->parts[part].items[i];
            if (!i) epi_text_printf(out, "%s\n- %s: ", gap, part_names[part]);
            epi_text_printf(out, "%s`%s`", i ? ", " : "", signature(&r->cx, m));
            if (*m->notes) write_markdown_text(out, epi_format(&r->cx, " (%s)", m->notes));
        }
    epi_text_printf(out, "\n");
}

/* Its name, and the first sentence about it. */
static void write_index_line(reference *r, const entry *e) {
    const char *stop = strstr(e->doc, ". ");
    const bool fits = strlen(e->title) < NAME_COLUMN - 2;
    epi_text_printf(&r->out, "  %-*s%s%*s", NAME_COLUMN - 2, e->title, fits ? "" : "\n",
                    fits ? 0 : NAME_COLUMN, "");
    write_wrapped(&r->out,
                  stop ? epi_copy_text(&r->cx, e->doc, (size_t)(stop + 1 - e->doc)) : e->doc,
                  NAME_COLUMN);
}

static void write_all(reference *r) {
    const bool markdown = r->markup == EPICYCLE_MARKDOWN;
    if (markdown)
        epi_text_printf(
            &r->out,
            "# Actors\n\nEvery built-in class, by package. A model may name a class by its "
            "heading or in full. A port\nwith no type takes the type that is inferred for it. "
            "`epicycle actors NAME` prints one entry,\nand `make docs` generates this page.\n\n");
    for (entry *e = r->entries.items, *first = e; e < first + r->entries.count; e++) {
        read_entry(r, e);
        if (e == first || !epi_same(e->section, e[-1].section))
            epi_text_printf(&r->out, "%s%s%s\n", e == first ? "" : "\n", markdown ? "## " : "",
                            e->section);
        if (markdown) epi_text_printf(&r->out, "\n");
        (markdown ? write_markdown_entry : write_index_line)(r, e);
    }
}

/* Every class that the name may mean, in any case. */
static void write_wanted(reference *r) {
    epi_near near = {.wanted = r->wanted};
    for (entry *e = r->entries.items; e < r->entries.items + r->entries.count; e++) {
        const char *dot = strrchr(e->name, '.');
        epi_near_offer(&near, strchr(r->wanted, '.') ? e->name : e->title);
        if (strcasecmp(r->wanted, e->title) != 0 && strcasecmp(r->wanted, e->name) != 0 &&
            !(dot && strcasecmp(r->wanted, dot + 1) == 0))
            continue;
        if (r->out.length) epi_text_printf(&r->out, "\n");
        read_entry(r, e);
        (r->markup == EPICYCLE_MARKDOWN ? write_markdown_entry : write_plain_entry)(r, e);
    }
    if (!r->out.length)
        epi_raise_at(&r->cx, EPI_FAULT_USAGE, NULL, "there is no class '%s'%s", r->wanted,
                     epi_near_hint(&r->cx, &near));
}

static void describe(void *arg) {
    reference *r = arg;
    list_classes(r);
    (r->wanted ? write_wanted : write_all)(r);
}

epicycle_status epicycle_registry_describe(epicycle_registry *registry, const char *name,
                                           epicycle_markup markup, epicycle_text_callback *write,
                                           void *user) {
    epi_arena arena = {0};
    reference r = {epi_reporting_ctx(&registry->reporter, &arena, EPI_FAULT_MODEL), registry, name,
                   markup};
    r.out.cx = &r.cx;
    const epicycle_status status = epi_guard(&registry->reporter, &r.cx, describe, &r);
    if (!status) write(user, epi_text_chars(&r.out));
    epi_arena_free(&arena);
    return status;
}
