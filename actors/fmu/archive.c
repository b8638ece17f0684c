/* Reading and writing archives with libzip, which is loaded only when one is opened. */
#include "actors/fmu/archive.h"

#include "kernel/base/files.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_MEMBERS = 100000,
    MOST_MEBIBYTES = 2048,
    /* A member may be of any compression up to this size, and beyond it of at most this ratio. */
    SMALL_MEMBER = 64 << 20,
    MOST_COMPRESSION = 200,
    PIECE = 1 << 16,
    EFFORT = 2, /* of compression, out of 9 */
};

static _Noreturn void refuse(epi_ctx *cx, const epi_archive *archive, const char *reason) {
    epi_raise_at(cx, EPI_FAULT_MODEL, NULL, "%s is not a valid FMU: %s", archive->path, reason);
}

typedef void piece_taker(epi_ctx *cx, void *user, const char *bytes, size_t size);

#ifdef EPI_LIBZIP
#include <zip.h>

#define ZIP_FUNCTIONS(X)                                                                           \
    X(zip_source_buffer_create)                                                                    \
    X(zip_source_keep)                                                                             \
    X(zip_source_free)                                                                             \
    X(zip_source_open)                                                                             \
    X(zip_source_read)                                                                             \
    X(zip_open_from_source)                                                                        \
    X(zip_file_add)                                                                                \
    X(zip_set_file_compression)                                                                    \
    X(zip_close)                                                                                   \
    X(zip_open)                                                                                    \
    X(zip_discard)                                                                                 \
    X(zip_get_num_entries)                                                                         \
    X(zip_stat_index)                                                                              \
    X(zip_file_get_external_attributes)                                                            \
    X(zip_fopen_index) X(zip_fread) X(zip_fclose) X(zip_strerror) X(zip_file_strerror)

struct epi_zip {
    zip_t *archive;
    zip_file_t *member;   /* being read */
    zip_source_t *packed; /* what is being written */
#define DECLARE(name) __typeof__(name) *name;
    ZIP_FUNCTIONS(DECLARE)
};

static void bind(epi_ctx *cx, void *library, const char *name, void *function) {
    const void *address = library ? dlsym(library, name) : NULL;
    if (!address)
        epi_raise_at(cx, EPI_FAULT_UNSUPPORTED, NULL, "FMUs need libzip; install it (%s)",
                     dlerror());
    memcpy(function, &address, sizeof address);
}

static void close_zip(void *resource) {
    struct epi_zip *zip = resource;
    if (zip->member) zip->zip_fclose(zip->member);
    zip->zip_discard(zip->archive);
}

static struct epi_zip *load_zip(epi_ctx *cx) {
    struct epi_zip *zip = EPI_NEW(cx, struct epi_zip, 1);
    void *library = dlopen(EPI_LIBZIP, RTLD_LAZY | RTLD_LOCAL);
#define BIND(name) bind(cx, library, #name, &zip->name);
    ZIP_FUNCTIONS(BIND)
    return zip;
}

static void open_zip(epi_ctx *cx, epi_archive *archive) {
    struct epi_zip *zip = archive->zip = load_zip(cx);
    const char *path = epi_path_to_read(cx, archive->path);
    if (access(path, R_OK))
        epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "cannot read '%s': %s", archive->path,
                     strerror(errno));
    int error = 0;
    zip->archive = zip->zip_open(path, ZIP_RDONLY, &error);
    if (!zip->archive) refuse(cx, archive, "it is not a zip archive, or is corrupt or cut short");
    epi_defer(cx, close_zip, zip);
}

static const char *safe_name(epi_ctx *cx, const epi_archive *archive, const char *given) {
    char *name = epi_format(cx, "%s", given);
    for (char *c = name; (c = strchr(c, '\\'));) *c = '/';
    if (*name == '/' || (*name && name[1] == ':') || strstr(epi_format(cx, "/%s/", name), "/../"))
        refuse(cx, archive, epi_format(cx, "the path '%s' escapes from the archive", given));
    while (strncmp(name, "./", 2) == 0) name += 2;
    return name;
}

static bool is_link(const struct epi_zip *zip, uint64_t index) {
    zip_uint8_t system = 0;
    zip_uint32_t attributes = 0;
    zip->zip_file_get_external_attributes(zip->archive, index, 0, &system, &attributes);
    return system == ZIP_OPSYS_UNIX && S_ISLNK(attributes >> 16);
}

static void list_members(epi_ctx *cx, epi_archive *archive) {
    const struct epi_zip *zip = archive->zip;
    const int64_t count = zip->zip_get_num_entries(zip->archive, 0);
    if (count > MOST_MEMBERS)
        refuse(cx, archive, epi_format(cx, "it holds more than %d files", MOST_MEMBERS));
    uint64_t room = (uint64_t)MOST_MEBIBYTES << 20;
    for (uint64_t i = 0; (int64_t)i < count; i++) {
        zip_stat_t entry;
        if (zip->zip_stat_index(zip->archive, i, 0, &entry))
            refuse(cx, archive, zip->zip_strerror(zip->archive));
        const char *name = safe_name(cx, archive, entry.name);
        if (is_link(zip, i)) refuse(cx, archive, epi_format(cx, "'%s' is a symbolic link", name));
        if (entry.size > room ||
            (entry.size > SMALL_MEMBER && entry.size / MOST_COMPRESSION > entry.comp_size))
            refuse(cx, archive,
                   epi_format(cx,
                              "'%s' is too large, at %llu MiB; the limits are %d MiB in all, and "
                              "%d times the packed size",
                              name, (unsigned long long)entry.size >> 20, MOST_MEBIBYTES,
                              MOST_COMPRESSION));
        room -= entry.size;
        if (*name) EPI_APPEND(cx, archive->members, (epi_archive_member){name, i, entry.size});
    }
}

/* A member yields exactly the size that it declares, or this fails. */
static void read_pieces(epi_ctx *cx, epi_archive *archive, const epi_archive_member *member,
                        piece_taker *take, void *user) {
    struct epi_zip *zip = archive->zip;
    if (zip->member) zip->zip_fclose(zip->member);
    zip->member = zip->zip_fopen_index(zip->archive, member->index, 0);
    const char *problem = zip->member ? NULL : zip->zip_strerror(zip->archive);
    char piece[PIECE];
    for (uint64_t left = member->size; !problem;) {
        const int64_t size = zip->zip_fread(zip->member, piece, sizeof piece);
        if (!size && !left) return;
        if (size < 0)
            problem = zip->zip_file_strerror(zip->member);
        else if (!size || (uint64_t)size > left)
            problem = "it is not of the size that it declares";
        else
            take(cx, user, piece, (size_t)size);
        left -= (uint64_t)size;
    }
    refuse(cx, archive, epi_format(cx, "'%s' is corrupt (%s)", member->name, problem));
}

epi_archive *epi_archive_open(epi_ctx *cx, const char *path) {
    epi_archive *archive = EPI_NEW(cx, epi_archive, 1);
    archive->path = path;
    open_zip(cx, archive);
    list_members(cx, archive);
    return archive;
}

static bool fill(const struct epi_zip *zip, zip_t *archive, const epi_archive_files *files) {
    for (const epi_archive_file *f = files->items; f < files->items + files->count; f++) {
        zip_source_t *source =
            zip->zip_source_buffer_create(f->bytes.chars, f->bytes.length, 0, NULL);
        const int64_t index =
            source ? zip->zip_file_add(archive, f->name, source, ZIP_FL_ENC_UTF_8) : -1;
        if (index < 0) zip->zip_source_free(source);
        if (index < 0 ||
            zip->zip_set_file_compression(archive, (uint64_t)index, ZIP_CM_DEFLATE, EFFORT))
            return false;
    }
    return zip->zip_close(archive) == 0;
}

static void free_packed(void *resource) {
    const struct epi_zip *zip = resource;
    if (zip->archive) zip->zip_discard(zip->archive);
    zip->zip_source_free(zip->packed);
}

epi_text epi_archive_pack(epi_ctx *cx, const epi_archive_files *files) {
    struct epi_zip *zip = load_zip(cx);
    epi_defer(cx, free_packed, zip);
    zip->packed = zip->zip_source_buffer_create(NULL, 0, 0, NULL);
    if (zip->packed) zip->archive = zip->zip_open_from_source(zip->packed, ZIP_TRUNCATE, NULL);
    if (!zip->archive) epi_raise(cx, "out of memory");
    zip->zip_source_keep(zip->packed);
    if (!fill(zip, zip->archive, files))
        epi_raise(cx, "cannot pack the FMU: %s", zip->zip_strerror(zip->archive));
    zip->archive = NULL;
    epi_text bytes = {.cx = cx};
    char piece[PIECE];
    int64_t size = zip->zip_source_open(zip->packed);
    while (size >= 0 && (size = zip->zip_source_read(zip->packed, piece, sizeof piece)) > 0)
        epi_text_add(&bytes, piece, (size_t)size);
    if (size < 0) epi_raise(cx, "out of memory");
    return bytes;
}

#else

static _Noreturn void lack(epi_ctx *cx, const char *what) {
    epi_raise_at(cx, EPI_FAULT_UNSUPPORTED, NULL,
                 "this build lacks FMU support, so it cannot %s; install libzip (libzip-dev) and "
                 "build again",
                 what);
}

epi_text epi_archive_pack(epi_ctx *cx, const epi_archive_files *files) { lack(cx, "export one"); }

epi_archive *epi_archive_open(epi_ctx *cx, const char *path) {
    lack(cx, epi_format(cx, "import %s", path));
}

static void read_pieces(epi_ctx *cx, epi_archive *archive, const epi_archive_member *member,
                        piece_taker *take, void *user) {
    refuse(cx, archive, "it cannot be read without libzip");
}

#endif

const epi_archive_member *epi_archive_find(const epi_archive *archive, const char *name) {
    for (int i = 0; i < archive->members.count; i++)
        if (epi_same(archive->members.items[i].name, name)) return &archive->members.items[i];
    return NULL;
}

static void append(epi_ctx *cx, void *text, const char *bytes, size_t size) {
    epi_text_add(text, bytes, size);
}

const char *epi_archive_read(epi_ctx *cx, epi_archive *archive, const epi_archive_member *member) {
    epi_text text = {.cx = cx};
    read_pieces(cx, archive, member, append, &text);
    return epi_text_chars(&text);
}

/* The folder */

static _Noreturn void fail_to_write(epi_ctx *cx, const char *path) {
    epi_raise_at(cx, EPI_FAULT_USAGE, NULL,
                 "cannot unpack the FMU to %s: %s; TMPDIR chooses the place", path,
                 strerror(errno));
}

static epi_unpacked *next_note(epi_ctx *cx, const epi_archive *archive, const char *path) {
    epi_unpacked *note = EPI_NEW(cx, epi_unpacked, 1);
    *note = (epi_unpacked){path, archive->latest};
    return note;
}

void epi_archive_discard(const epi_archive *archive) {
    for (const epi_unpacked *made = archive->latest; made; made = made->earlier)
        if (unlink(made->path)) rmdir(made->path);
}

static int remove_entry(const char *path, const struct stat *entry, int kind, struct FTW *place) {
    remove(path);
    return 0;
}

/* This also finds whatever the FMU has written there. */
static void remove_folder(void *resource) {
    const epi_archive *archive = resource;
    if (archive->folder) nftw(archive->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void make_private_folder(epi_ctx *cx, epi_archive *archive) {
    const char *given = getenv("TMPDIR"), *wanted = given && *given ? given : "/tmp";
    char *parent = realpath(wanted, NULL);
    if (!parent) fail_to_write(cx, wanted);
    epi_defer(cx, free, parent);
    char *path = epi_format(cx, "%s/epicycle-XXXXXX", parent);
    const epi_unpacked *note = next_note(cx, archive, path);
    epi_defer(cx, remove_folder, archive);
    /* No handler may run between making the folder and noting it. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    archive->folder = mkdtemp(path);
    if (archive->folder) archive->latest = note;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!archive->folder) fail_to_write(cx, parent);
}

static void make_parents(epi_ctx *cx, epi_archive *archive, const char *path) {
    for (const char *end = path + strlen(archive->folder); (end = strchr(end + 1, '/'));) {
        const char *folder = epi_copy_text(cx, path, (size_t)(end - path));
        if (access(folder, F_OK) == 0) continue;
        archive->latest = next_note(cx, archive, folder);
        if (mkdir(folder, S_IRWXU)) fail_to_write(cx, folder);
    }
}

typedef struct {
    epi_ctx *cx;
    epi_archive *archive;
    const epi_archive_member *member;
    const char *path;
    int file;
} extraction;

static void write_piece(epi_ctx *cx, void *user, const char *bytes, size_t size) {
    const extraction *x = user;
    for (ssize_t written; size; bytes += written, size -= (size_t)written)
        if ((written = write(x->file, bytes, size)) < 0) fail_to_write(cx, x->path);
}

static void copy_member(void *arg) {
    extraction *x = arg;
    read_pieces(x->cx, x->archive, x->member, write_piece, x);
}

static void extract(epi_ctx *cx, epi_archive *archive, const epi_archive_member *member) {
    extraction x = {cx, archive, member, epi_format(cx, "%s/%s", archive->folder, member->name)};
    make_parents(cx, archive, x.path);
    if (x.path[strlen(x.path) - 1] == '/') return;
    archive->latest = next_note(cx, archive, x.path);
    x.file = open(x.path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRWXU);
    if (x.file < 0) fail_to_write(cx, x.path);
    const bool copied = epi_try(cx, copy_member, &x);
    close(x.file);
    if (!copied) epi_reraise(cx);
}

void epi_archive_unpack(epi_ctx *cx, epi_archive *archive, const char *const *prefixes) {
    make_private_folder(cx, archive);
    for (; *prefixes; prefixes++) {
        make_parents(cx, archive, epi_format(cx, "%s/%s", archive->folder, *prefixes));
        for (int i = 0; i < archive->members.count; i++)
            if (strncmp(archive->members.items[i].name, *prefixes, strlen(*prefixes)) == 0)
                extract(cx, archive, &archive->members.items[i]);
    }
}
