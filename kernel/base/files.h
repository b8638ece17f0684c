/* The files that a piece of work uses, by their identity, so that it writes over none of them.
 * Whatever reads a file notes it in cx->files, and kernel/base/output_file.h consults that. */
#ifndef EPI_KERNEL_FILES_H
#define EPI_KERNEL_FILES_H

#include "kernel/base/text.h"

typedef enum {
    EPI_FILE_MODEL,
    EPI_FILE_SOURCE, /* a class, an included file, a plugin or a table of cases */
    EPI_FILE_DATA,   /* the model reads it */
    EPI_FILE_CHECKPOINT,
    EPI_FILE_LOG,    /* an actor writes it */
    EPI_FILE_RESULT, /* a command writes it */
} epi_file_role;

typedef struct {
    const char *path; /* absolute, with no symbolic links */
    uint64_t device, inode;
    epi_file_role role;
    const epi_site *site; /* what names it, or NULL */
    uint64_t digest;      /* of the bytes that were read, or 0 */
} epi_file_use;

typedef struct epi_files {
    epi_arena *arena;
    const struct epi_files *outer; /* as a model's are to its runs */
    EPI_VECTOR(epi_file_use) uses;
    EPI_VECTOR(const char *) inputs; /* the paths of those that it reads, as they were given */
    const char *copies; /* in an exported FMU: the folder whose files stand in for those */
    bool is_fixed;      /* reading one of them fails unless it has the digest that is noted here */
} epi_files;

/* What the copy of a file is called, in the folder of copies. */
const char *epi_copy_name(epi_ctx *cx, const char *path);
/* The path to read a file by: that of its copy, if it has one. */
const char *epi_path_to_read(epi_ctx *cx, const char *path);
/* Whether a search finds an ordinary file. Where there are copies, it finds nothing else. */
bool epi_file_exists(epi_ctx *cx, const char *path);
/* Where a path leads, whether or not there is a file yet. */
const char *epi_resolve_path(epi_ctx *cx, const char *path);
/* Adds to cx->files, if there is such a list. */
void epi_note_file(epi_ctx *cx, const char *path, epi_file_role role, const epi_site *site,
                   uint64_t digest);
/* Fails if the file is in use in any of the roles, which are bits. */
void epi_require_unused(epi_ctx *cx, const char *path, unsigned roles);
/* The path of one of those that are read and not written, or NULL past the last. Some may repeat.
 */
const char *epi_input_file(const epi_files *files, int index);
/* A hash of a file's bytes as the work read them or, if it has not, as they are. */
uint64_t epi_file_digest(epi_ctx *cx, const char *path);
/* All the bytes of a file, or of standard input for NULL, with a terminator. It is noted. */
epi_text epi_read_bytes(epi_ctx *cx, const char *path, epi_file_role role, size_t limit);
/* In either case. */
bool epi_has_extension(const char *path, const char *extension);

#endif
