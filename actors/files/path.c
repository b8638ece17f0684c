/* Keeping a model's writing within bounds. */
#include "actors/files/path.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

void epi_confine(epi_ctx *cx, const char *path) {
    char root[PATH_MAX] = "?";
    const char *real = epi_resolve_path(cx, path);
    if (*real != '/')
        epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "cannot write %s: %s", path, strerror(errno));
    const size_t length = getcwd(root, sizeof root) && !root[1] ? 0 : strlen(root);
    if (strncmp(real, root, length) != 0 || real[length] != '/')
        epi_raise_at(
            cx, EPI_FAULT_USAGE, NULL,
            "the model would write %s, outside the working directory; run it from a folder "
            "above that file, or permit it with --allow-write",
            real);
}

const char *epi_separators(const char *name) {
    static const char *const names[][2] = {{"auto", NULL},     {"", NULL},    {"comma", ","},
                                           {"semicolon", ";"}, {"tab", "\t"}, {"space", " "}};
    for (int i = 0; i < EPI_COUNT(names); i++)
        if (epi_same(name, names[i][0])) return names[i][1];
    return name;
}
