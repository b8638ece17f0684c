/* Finding the files that a model names. */
#include "kernel/support/file_path.h"

#include <libxml/uri.h>

static const char *url_path(epi_ctx *cx, const char *url) {
    const char *path = url + strlen("file:");
    if (strncmp(path, "//", 2) == 0) path += 2 + strcspn(path + 2, "/");
    return *path ? xmlURIUnescapeString(path, 0, epi_alloc(cx, strlen(path) + 1)) : path;
}

static const char *on_class_path(epi_ctx *cx, const epi_model *model, const char *name) {
    const char *beside = epi_file_path(cx, model, name);
    for (const char *const *root = model->class_path; root && *root && !epi_file_exists(cx, beside);
         root++) {
        const char *path = epi_format(cx, "%s/%s", *root, name);
        if (epi_file_exists(cx, path)) return path;
    }
    return beside;
}

const char *epi_file_path(epi_ctx *cx, const epi_model *model, const char *name) {
    if (epi_same(name, "System.in") || epi_same(name, "System.out")) return NULL;
    if (strncmp(name, "$CLASSPATH/", strlen("$CLASSPATH/")) == 0)
        return on_class_path(cx, model, name + strlen("$CLASSPATH/"));
    if (strncmp(name, "file:", strlen("file:")) == 0)
        name = url_path(cx, name);
    else if (strstr(name, "://"))
        epi_raise_at(cx, EPI_FAULT_UNSUPPORTED, NULL,
                     "'%s' is not a local file; download it, and name the copy", name);
    if (!*name) epi_raise(cx, "no file is named");
    const char *slash = model->path ? strrchr(model->path, '/') : NULL;
    if (*name == '/' || !slash) return epi_format(cx, "%s", name);
    return epi_format(cx, "%.*s/%s", (int)(slash - model->path), model->path, name);
}

const char *epi_file_named(epi_ctx *cx, const epi_model *model, int param, epi_value value,
                           unsigned flags) {
    const epi_param_def *def = model->params.items[param].def;
    if (!def || !(def->flags & flags) || value.kind != EPI_STRING) return NULL;
    const char *name = epi_chars(cx, value);
    const bool is_url = strncmp(name, "file:", strlen("file:")) == 0;
    const bool is_local = is_url ? *url_path(cx, name) : *name && !strstr(name, "://");
    return is_local ? epi_file_path(cx, model, name) : NULL;
}

void epi_note_named_files(epi_ctx *cx, const epi_model *model, const epi_value *values) {
    for (int i = 0; i < model->params.count; i++) {
        const epi_param *param = &model->params.items[i];
        const char *path = epi_file_named(cx, model, i, values ? values[i] : param->value,
                                          EPI_READS_FILE | EPI_WRITES_FILE);
        if (path)
            epi_note_file(cx, path,
                          param->def->flags & EPI_READS_FILE ? EPI_FILE_DATA : EPI_FILE_LOG,
                          values ? NULL : &param->node->site, 0);
    }
}
