/* Finding files, and keeping a model's writing within bounds. */
#include "actors/files/path.h"

#include <errno.h>
#include <libxml/uri.h>
#include <limits.h>
#include <stdlib.h>

static const char *url_path(epi_ctx *cx, const char *url) {
    const char *path = url + strlen("file:");
    if (strncmp(path, "//", 2) == 0) path += 2 + strcspn(path + 2, "/");
    return *path ? xmlURIUnescapeString(path, 0, epi_alloc(cx, strlen(path) + 1)) : path;
}

const char *epi_file_path(epi_ctx *cx, const epi_model *model, const char *name) {
    if (epi_same(name, "System.in") || epi_same(name, "System.out")) return NULL;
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

static const char *resolved(epi_ctx *cx, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? epi_format(cx, "%s", real) : NULL;
}

const char *epi_confined_path(epi_ctx *cx, const char *path) {
    const char *real = resolved(cx, path), *slash = strrchr(path, '/');
    if (!real) {
        const char *folder =
            resolved(cx, slash ? epi_copy_text(cx, path, (size_t)(slash - path) + 1) : ".");
        if (!folder)
            epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "cannot write %s: %s", path, strerror(errno));
        real =
            epi_format(cx, "%s/%s", epi_same(folder, "/") ? "" : folder, slash ? slash + 1 : path);
    }
    const char *root = resolved(cx, ".");
    const size_t length = root && !epi_same(root, "/") ? strlen(root) : 0;
    if (!root || strncmp(real, root, length) != 0 || real[length] != '/')
        epi_raise_at(
            cx, EPI_FAULT_USAGE, NULL,
            "the model would write %s, outside the working directory; run it from a folder "
            "above that file, or permit it with --allow-write",
            real);
    return real;
}

const char *epi_separators(const char *name) {
    static const char *const names[][2] = {{"auto", NULL},     {"", NULL},    {"comma", ","},
                                           {"semicolon", ";"}, {"tab", "\t"}, {"space", " "}};
    for (int i = 0; i < EPI_COUNT(names); i++)
        if (epi_same(name, names[i][0])) return names[i][1];
    return name;
}
