/* Reading a file's bytes, and replacing a file atomically. */
#include "kernel/base/whole_file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

_Noreturn static void fail(epi_ctx *cx, const char *verb, const char *path, const char *why) {
    epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "cannot %s %s: %s", verb, path, why);
}

/* Whether there is a file. Anything else at that path is a failure. */
static bool find_file(epi_ctx *cx, const char *verb, const char *path, struct stat *entry) {
    if (stat(path, entry) != 0) return false;
    if (!S_ISREG(entry->st_mode)) fail(cx, verb, path, "it is not an ordinary file");
    return true;
}

epi_text epi_read_bytes(epi_ctx *cx, const char *path) {
    struct stat entry;
    if (!find_file(cx, "read", path, &entry)) fail(cx, "read", path, strerror(errno));
    const size_t size = (size_t)entry.st_size;
    epi_text bytes = {cx, epi_alloc(cx, size + 1), .capacity = size + 1};
    FILE *file = fopen(path, "rbe");
    if (!file) fail(cx, "read", path, strerror(errno));
    bytes.length = fread(bytes.chars, 1, size, file);
    bytes.chars[bytes.length] = '\0';
    const int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error) fail(cx, "read", path, strerror(error));
    return bytes;
}

typedef struct {
    const char *target, *draft; /* a symbolic link stays, and its target is replaced */
    FILE *file;
} replacement;

static replacement begin_replacing(epi_ctx *cx, const char *path) {
    struct stat entry;
    char resolved[PATH_MAX];
    const bool exists = find_file(cx, "write", path, &entry);
    if (exists && access(path, W_OK) != 0) fail(cx, "write", path, strerror(errno));
    replacement r = {epi_format(cx, "%s", exists && realpath(path, resolved) ? resolved : path)};
    for (int attempt = 0; !r.file; attempt++) {
        r.draft = epi_format(cx, "%s.%ld-%d.part", r.target, (long)getpid(), attempt);
        r.file = fopen(r.draft, "wbxe");
        if (!r.file && errno != EEXIST) fail(cx, "write", path, strerror(errno));
    }
    if (exists) fchmod(fileno(r.file), entry.st_mode & 0777);
    return r;
}

void epi_check_replaceable(epi_ctx *cx, const char *path) {
    const replacement r = begin_replacing(cx, path);
    fclose(r.file);
    unlink(r.draft);
}

void epi_replace_file(epi_ctx *cx, const char *path, const char *bytes, size_t size) {
    const replacement r = begin_replacing(cx, path);
    const bool stored =
        fwrite(bytes, 1, size, r.file) == size && fflush(r.file) == 0 && fsync(fileno(r.file)) == 0;
    int error = stored ? 0 : errno;
    if (fclose(r.file) != 0 && !error) error = errno;
    if (!error && rename(r.draft, r.target) == 0) return;
    if (!error) error = errno;
    unlink(r.draft);
    fail(cx, "write", path, strerror(error));
}

bool epi_is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool epi_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}
