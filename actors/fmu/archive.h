/* An FMU as a zip archive, and the private folder that it is unpacked into. */
#ifndef EPI_ACTORS_FMU_ARCHIVE_H
#define EPI_ACTORS_FMU_ARCHIVE_H

#include "kernel/base/text.h"

typedef struct {
    const char *name; /* with forward slashes; it cannot lead out of the folder */
    uint64_t index, size;
} epi_archive_member;

/* A path that unpacking has made. */
typedef struct epi_unpacked {
    const char *path;
    const struct epi_unpacked *earlier;
} epi_unpacked;

typedef struct {
    const char *path;
    EPI_VECTOR(epi_archive_member) members; /* files, and folders with a final slash */
    const char *folder;                     /* NULL until it is unpacked */
    const epi_unpacked *_Atomic latest;
    struct epi_zip *zip;
} epi_archive;

/* Refuses an archive with a path that escapes, a link, or an absurd size. The archive and its
 * folder last as long as cx->arena. */
epi_archive *epi_archive_open(epi_ctx *cx, const char *path);
/* NULL if there is none. */
const epi_archive_member *epi_archive_find(const epi_archive *archive, const char *name);
const char *epi_archive_read(epi_ctx *cx, epi_archive *archive, const epi_archive_member *member);
/* Unpacks the members whose names begin with one of the prefixes, which end with NULL. */
void epi_archive_unpack(epi_ctx *cx, epi_archive *archive, const char *const *prefixes);
/* Removes what has been unpacked. It is safe in a signal handler. */
void epi_archive_discard(const epi_archive *archive);

typedef struct {
    const char *name;
    epi_text bytes;
} epi_archive_file;
typedef EPI_VECTOR(epi_archive_file) epi_archive_files;
/* The bytes of an archive of these. */
epi_text epi_archive_pack(epi_ctx *cx, const epi_archive_files *files);

#endif
