/* Claiming a file, drafting it, and putting the draft in its place. A claim is a lock on the draft
 * and another on the file. Locks go with a file when it is renamed, and end with their process. */
#include "kernel/base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { INPUTS = 1 << EPI_FILE_MODEL | 1 << EPI_FILE_SOURCE | 1 << EPI_FILE_DATA };

static int64_t size_of(int descriptor) {
    struct stat entry;
    return fstat(descriptor, &entry) == 0 ? entry.st_size : 0;
}

/* The draft of a writer that was killed is left until something is written over it. */
static void release(void *file) {
    epi_output_file *f = file;
    if (f->descriptor >= 0 && !f->in_place && !(f->is_stale && size_of(f->descriptor)))
        unlink(f->draft);
    if (f->descriptor >= 0) close(f->descriptor);
    if (f->earlier >= 0) close(f->earlier);
    f->descriptor = f->earlier = -1;
}

_Noreturn static void fail(epi_output_file *f, const char *why) {
    static const epi_site nowhere = {.name = ""};
    release(f);
    epi_raise_at(f->cx, EPI_FAULT_USAGE, f->role == EPI_FILE_LOG ? NULL : &nowhere,
                 "cannot write %s: %s", epi_same(f->path, "-") ? "to standard output" : f->path,
                 why);
}

/* A file system that has no locks is no reason to refuse. */
static void lock(epi_output_file *f, int descriptor, int kind) {
    if (flock(descriptor, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        fail(f, "it has another writer; wait for that to end, or name another file");
}

static bool is_open_as(int descriptor, const struct stat *entry) {
    struct stat open;
    return fstat(descriptor, &open) == 0 && open.st_dev == entry->st_dev &&
           open.st_ino == entry->st_ino;
}

const char *epi_output_draft(epi_ctx *cx, const char *path) {
    path = epi_resolve_path(cx, path);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return epi_format(cx, "%.*s.%.230s.epicycle-draft", (int)(name - path), path, name);
}

static void claim_draft(epi_output_file *f) {
    f->draft = epi_output_draft(f->cx, f->path);
    /* The last writer may rename or remove its draft between our opening it and locking it. */
    for (struct stat entry;; close(f->descriptor)) {
        f->descriptor = open(f->draft, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (f->descriptor < 0) fail(f, strerror(errno));
        lock(f, f->descriptor, LOCK_EX);
        if (lstat(f->draft, &entry) == 0 && is_open_as(f->descriptor, &entry)) break;
    }
    f->in_place = false;
    f->is_stale = true;
}

static void claim_earlier(epi_output_file *f) {
    struct stat entry;
    f->earlier = open(f->target, O_WRONLY | O_CLOEXEC);
    if (f->earlier < 0 && errno == ENOENT) return;
    if (f->earlier < 0 || fstat(f->earlier, &entry) != 0) fail(f, strerror(errno));
    lock(f, f->earlier, LOCK_EX);
    f->earlier_size = entry.st_size;
    fchmod(f->descriptor, entry.st_mode & 0777);
}

/* Opens a pipe, a device or a standard stream at once, and otherwise finds the target. */
static epi_output_file *approach(epi_ctx *cx, const char *path, epi_file_role role) {
    epi_output_file *f = EPI_NEW(cx, epi_output_file, 1);
    *f = (epi_output_file){cx,
                           epi_format(cx, "%s", path),
                           .role = role,
                           .descriptor = -1,
                           .earlier = -1,
                           .in_place = true};
    epi_defer(cx, release, f);
    struct stat entry;
    const bool is_dash = epi_same(path, "-"), exists = !is_dash && stat(path, &entry) == 0;
    /* An actor may make a file for another to read, and a checkpoint follows on the last. */
    const unsigned own = role == EPI_FILE_RESULT ? 0 : 1U << role;
    if (!is_dash) epi_require_unused(cx, path, ~own & ~(exists || !own ? 0U : INPUTS));
    if (is_dash || (exists && is_open_as(STDOUT_FILENO, &entry)))
        f->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (exists && is_open_as(STDERR_FILENO, &entry))
        f->descriptor = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    else if (exists && !S_ISREG(entry.st_mode))
        f->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    else
        f->target = epi_resolve_path(cx, f->path);
    if (!f->target && f->descriptor < 0) fail(f, strerror(errno));
    return f;
}

epi_output_file *epi_output_claim(epi_ctx *cx, const char *path, epi_file_role role) {
    epi_output_file *f = approach(cx, path, role);
    if (!f->target) return f;
    claim_draft(f);
    claim_earlier(f);
    if (role != EPI_FILE_LOG) epi_note_file(cx, path, role, NULL, 0);
    return f;
}

epi_output_file *epi_output_append(epi_ctx *cx, const char *path) {
    epi_output_file *f = approach(cx, path, EPI_FILE_LOG);
    if (!f->target) return f;
    f->descriptor = open(f->target, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (f->descriptor < 0) fail(f, strerror(errno));
    lock(f, f->descriptor, LOCK_SH);
    f->appends = true;
    f->length = size_of(f->descriptor);
    return f;
}

void epi_output_continue_draft(epi_output_file *f, int64_t length) {
    if (size_of(f->descriptor) < length) fail(f, "it has become shorter since the run was saved");
    if (lseek(f->descriptor, length, SEEK_SET) < 0) fail(f, strerror(errno));
    f->length = length;
}

void epi_output_continue(epi_output_file *f, int64_t length) {
    if (f->in_place) return;
    const int earlier = f->earlier;
    f->earlier = -1;
    release(f);
    f->descriptor = earlier;
    f->in_place = true;
    epi_output_continue_draft(f, length);
}

static void freshen(epi_output_file *f) {
    if (f->is_stale && size_of(f->descriptor) > f->length &&
        ftruncate(f->descriptor, f->length) != 0)
        fail(f, strerror(errno));
    f->is_stale = false;
}

/* Takes back the part of a write that was done. */
_Noreturn static void fail_within(epi_output_file *f, size_t done, int error) {
    const int64_t whole = f->appends ? size_of(f->descriptor) - (int64_t)done : f->length;
    if (f->target && done && ftruncate(f->descriptor, whole) != 0) error = errno;
    fail(f, strerror(error));
}

void epi_output_write(epi_output_file *f, const char *bytes, size_t size) {
    if (f->descriptor < 0 || !size) return;
    freshen(f);
    for (size_t done = 0; done < size && f->descriptor >= 0;) {
        const ssize_t count = write(f->descriptor, bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno == EPIPE)
            release(f);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = f->descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            fail_within(f, done, errno);
    }
    f->length += (int64_t)size;
}

/* A network file system tells of a full disk only when a descriptor is closed. */
static void settle(epi_output_file *f) {
    freshen(f);
    const int copy = f->target ? dup(f->descriptor) : -1;
    if (copy >= 0 && close(copy) != 0) fail(f, strerror(errno));
    if (f->role == EPI_FILE_CHECKPOINT && fsync(f->descriptor) != 0) fail(f, strerror(errno));
}

void epi_output_publish(epi_output_file *f) {
    if (f->descriptor < 0 || f->in_place) return;
    settle(f);
    /* A model may name what it reads only while it runs. */
    if (f->earlier_size) epi_require_unused(f->cx, f->path, INPUTS);
    f->in_place = true;
    if (rename(f->draft, f->target) != 0)
        fail(f, epi_format(f->cx, "%s; the result is in %s", strerror(errno), f->draft));
    if (f->earlier >= 0) close(f->earlier);
    f->earlier = -1;
    f->earlier_size = 0;
}

void epi_output_close(epi_output_file *f, epi_ending ending) {
    if (f->descriptor >= 0 && (ending == EPI_WHOLE || !f->earlier_size)) {
        if (f->in_place) settle(f);
        epi_output_publish(f);
    }
    if (ending == EPI_UNFINISHED) f->is_stale = true;
    release(f);
}
