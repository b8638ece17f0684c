/* Reading files, and knowing them again under any name. */
#include "kernel/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, BLOCK = 1 << 14 };

const char *epi_resolve_path(epi_ctx *cx, const char *path) {
    char real[PATH_MAX];
    for (int links = 0; links < MOST_LINKS; links++) {
        const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
        if (!realpath(slash ? epi_copy_text(cx, path, (size_t)(name - path)) : ".", real)) break;
        const char *folder = epi_format(cx, "%s", real[1] ? real : "");
        path = epi_format(cx, "%s/%s", folder, name);
        const ssize_t length = readlink(path, real, sizeof real);
        if (length <= 0) break;
        path = *real == '/' ? epi_copy_text(cx, real, (size_t)length)
                            : epi_format(cx, "%s/%.*s", folder, (int)length, real);
    }
    return path;
}

const char *epi_copy_name(epi_ctx *cx, const char *path) {
    const char *slash = strrchr(path, '/');
    const unsigned long long hash = epi_hash(EPI_HASH_START, path, strlen(path));
    return epi_format(cx, "%016llx-%s", hash, slash ? slash + 1 : path);
}

static const char *copy_of(epi_ctx *cx, const char *path) {
    for (const epi_files *files = cx->files; files; files = files->outer)
        if (files->copies) return epi_format(cx, "%s/%s", files->copies, epi_copy_name(cx, path));
    return path;
}

bool epi_file_exists(epi_ctx *cx, const char *path) {
    struct stat entry;
    return stat(copy_of(cx, path), &entry) == 0 && S_ISREG(entry.st_mode);
}

const char *epi_path_to_read(epi_ctx *cx, const char *path) {
    const char *copy = copy_of(cx, path);
    return copy != path && epi_file_exists(cx, path) ? copy : path;
}

static void note_input(epi_ctx *cx, const char *path) {
    epi_files *files = cx->files;
    for (int i = 0; i < files->inputs.count; i++)
        if (epi_same(files->inputs.items[i], path)) return;
    epi_arena *previous = epi_use_arena(cx, files->arena);
    EPI_APPEND(cx, files->inputs, epi_format(cx, "%s", path));
    epi_use_arena(cx, previous);
}

/* Returns false for a device or a pipe, which holds nothing that could be lost. */
static bool identify(epi_ctx *cx, const char *path, epi_file_use *use) {
    struct stat entry = {.st_mode = S_IFREG};
    if (stat(path, &entry) == 0 && !S_ISREG(entry.st_mode)) return false;
    use->path = epi_resolve_path(cx, path);
    use->device = entry.st_dev;
    use->inode = entry.st_ino;
    return true;
}

/* The number of a file that has since been removed may be another's now. */
static bool is_same(const epi_file_use *known, const epi_file_use *file) {
    struct stat entry;
    return epi_same(known->path, file->path) ||
           (file->inode && known->inode == file->inode && known->device == file->device &&
            stat(known->path, &entry) == 0 && entry.st_ino == file->inode);
}

static void require_unchanged(epi_ctx *cx, const epi_file_use *file) {
    for (const epi_files *files = cx->files; files; files = files->outer)
        for (int i = 0; files->is_fixed && i < files->uses.count; i++) {
            const epi_file_use *known = &files->uses.items[i];
            if (known->digest && known->digest != file->digest && epi_same(known->path, file->path))
                epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "%s has been changed since the first run",
                             file->path);
        }
}

void epi_note_file(epi_ctx *cx, const char *path, epi_file_role role, const epi_site *site,
                   uint64_t digest) {
    epi_files *files = cx->files;
    epi_file_use use = {.role = role, .site = site, .digest = digest};
    if (!files || !identify(cx, path, &use)) return;
    if (digest) require_unchanged(cx, &use);
    if (role <= EPI_FILE_DATA) note_input(cx, path);
    for (int i = 0; i < files->uses.count; i++) {
        epi_file_use *known = &files->uses.items[i];
        if (known->role != role || !epi_same(known->path, use.path)) continue;
        if (site) known->site = site;
        if (digest) known->digest = digest;
        return;
    }
    epi_arena *previous = epi_use_arena(cx, files->arena);
    use.path = epi_format(cx, "%s", use.path);
    EPI_APPEND(cx, files->uses, use);
    epi_use_arena(cx, previous);
}

/* What names a file, which an outer list may know. */
static const epi_site *site_of(const epi_ctx *cx, const epi_file_use *use) {
    for (const epi_files *files = cx->files; files; files = files->outer)
        for (int i = 0; i < files->uses.count; i++)
            if (files->uses.items[i].site && is_same(&files->uses.items[i], use))
                return files->uses.items[i].site;
    return NULL;
}

void epi_require_unused(epi_ctx *cx, const char *path, unsigned roles) {
    static const char *const reasons[] = {
        [EPI_FILE_MODEL] = "is the model itself",
        [EPI_FILE_SOURCE] = "is an input, and would be lost",
        [EPI_FILE_DATA] = "is read by the model, and would be lost",
        [EPI_FILE_CHECKPOINT] = "is the run's checkpoint",
        [EPI_FILE_LOG] = "is written by the model",
        [EPI_FILE_RESULT] = "is given twice as an output",
    };
    epi_file_use file;
    if (!identify(cx, path, &file)) return;
    for (const epi_files *files = cx->files; files; files = files->outer)
        for (int i = 0; i < files->uses.count; i++) {
            const epi_file_use *use = &files->uses.items[i];
            if (roles >> use->role & 1 && is_same(use, &file))
                epi_raise_at(cx, EPI_FAULT_USAGE, cx->site ? NULL : site_of(cx, use),
                             "%s %s; write to another file", path, reasons[use->role]);
        }
}

static bool is_written(const epi_files *files, const char *path) {
    for (; files; files = files->outer)
        for (int i = 0; i < files->uses.count; i++)
            if (files->uses.items[i].role > EPI_FILE_DATA &&
                epi_same(files->uses.items[i].path, path))
                return true;
    return false;
}

const char *epi_input_file(const epi_files *files, int index) {
    for (const epi_files *list = files; list; list = list->outer)
        for (int i = 0; i < list->uses.count; i++)
            if (!is_written(files, list->uses.items[i].path) && !index--)
                return list->uses.items[i].path;
    return NULL;
}

uint64_t epi_file_digest(epi_ctx *cx, const char *path) {
    epi_file_use file;
    if (!identify(cx, path, &file)) return 0;
    for (const epi_files *files = cx->files; files; files = files->outer)
        for (int i = 0; i < files->uses.count; i++)
            if (files->uses.items[i].digest && epi_same(files->uses.items[i].path, file.path))
                return files->uses.items[i].digest;
    const int descriptor = open(epi_path_to_read(cx, path), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return 0;
    char block[BLOCK];
    uint64_t hash = EPI_HASH_START;
    for (ssize_t count; (count = read(descriptor, block, sizeof block)) > 0;)
        hash = epi_hash(hash, block, (size_t)count);
    close(descriptor);
    return hash;
}

typedef struct {
    int descriptor;
    const char *name;
    size_t limit;
    epi_fault fault; /* of passing the limit */
    epi_text bytes;
} reading;

static void require_size(const reading *r, size_t size) {
    if (size > r->limit)
        epi_raise_at(r->bytes.cx, r->fault, NULL,
                     "%s is larger than the limit of %zu MiB; split it", r->name, r->limit >> 20);
}

static void read_all(void *arg) {
    reading *r = arg;
    epi_ctx *cx = r->bytes.cx;
    struct stat entry = {0};
    fstat(r->descriptor, &entry);
    require_size(r, (size_t)entry.st_size);
    r->bytes.capacity = (size_t)entry.st_size + 1;
    *(r->bytes.chars = epi_alloc(cx, r->bytes.capacity)) = '\0';
    char block[BLOCK];
    for (ssize_t count; (count = read(r->descriptor, block, sizeof block)) != 0;) {
        if (count < 0 && errno == EINTR) continue;
        if (count < 0)
            epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "cannot read %s: %s", r->name, strerror(errno));
        require_size(r, r->bytes.length + (size_t)count);
        epi_text_add(&r->bytes, block, (size_t)count);
    }
}

epi_text epi_read_bytes(epi_ctx *cx, const char *path, epi_file_role role, size_t limit) {
    reading r = {path ? open(epi_path_to_read(cx, path), O_RDONLY | O_CLOEXEC) : STDIN_FILENO,
                 path ? path : "standard input",
                 limit,
                 role == EPI_FILE_DATA ? EPI_FAULT_USAGE : cx->fault,
                 {.cx = cx}};
    const int error = errno;
    if (path) epi_note_file(cx, path, role, NULL, 0);
    if (r.descriptor < 0)
        epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "cannot read %s: %s", path, strerror(error));
    const bool is_read = epi_try(cx, read_all, &r);
    if (path) close(r.descriptor);
    if (!is_read) epi_reraise(cx);
    const uint64_t digest =
        role == EPI_FILE_DATA ? epi_hash(EPI_HASH_START, r.bytes.chars, r.bytes.length) : 0;
    if (path && digest) epi_note_file(cx, path, role, NULL, digest);
    return r.bytes;
}

bool epi_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}
