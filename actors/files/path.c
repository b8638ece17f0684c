/* Keeping a model's writing within bounds. */
#include "actors/files/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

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
