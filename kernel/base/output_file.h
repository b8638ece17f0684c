/* The one place that decides whether and how a file is written. Failures are EPI_FAULT_USAGE.
 *
 * A file that the work reads is refused, and so is one that has another writer. The bytes go to a
 * hidden draft beside the file, which takes its place in one step. Until then, whatever happens,
 * an earlier result stays. Pipes and devices are simply written. */
#ifndef EPI_KERNEL_OUTPUT_FILE_H
#define EPI_KERNEL_OUTPUT_FILE_H

#include "kernel/base/files.h"

typedef struct {
    epi_ctx *cx;
    const char *path;           /* as it was given */
    const char *target, *draft; /* NULL for a pipe or a device */
    epi_file_role role;
    int descriptor;       /* what is written; -1 once it is closed */
    int earlier;          /* the file that the draft is to replace, or -1 */
    int64_t earlier_size; /* 0 if there is nothing to lose */
    bool in_place;        /* it has no draft, or no longer */
    bool appends;
    bool is_stale; /* it may hold bytes past `length`, which go when it is first written */
    int64_t length;
} epi_output_file;

/* Claims a file, or standard output for "-", and changes nothing yet. The claim lasts as long as
 * cx->arena, and a draft that is not closed by then is dropped. */
epi_output_file *epi_output_claim(epi_ctx *cx, const char *path, epi_file_role role);
/* The same for a log that is added to, which others may add to as well. */
epi_output_file *epi_output_append(epi_ctx *cx, const char *path);
/* Goes on after the first `length` bytes of the earlier file, or of a draft that was left. */
void epi_output_continue(epi_output_file *f, int64_t length);
void epi_output_continue_draft(epi_output_file *f, int64_t length);
/* The draft that a writer of `path` has, or has left. */
const char *epi_output_draft(epi_ctx *cx, const char *path);
/* After a failure the file ends where it did. A pipe that has lost its reader closes quietly. */
void epi_output_write(epi_output_file *f, const char *bytes, size_t size);
/* Lets the draft take the file's place now, and goes on there. */
void epi_output_publish(epi_output_file *f);

typedef enum {
    EPI_WHOLE,      /* it replaces an earlier result */
    EPI_WORTHLESS,  /* it does not, and is dropped if there is one */
    EPI_UNFINISHED, /* the same, but the draft is left for epi_output_continue_draft */
} epi_ending;

void epi_output_close(epi_output_file *f, epi_ending ending);

#endif
