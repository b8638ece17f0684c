/* Reading MoML, plain or in the short form, into a tree. */
#ifndef EPI_KERNEL_LOAD_H
#define EPI_KERNEL_LOAD_H

#include "kernel/class.h"

/* A MoML class that is built into the program. */
typedef struct {
    const char *path; /* such as "ptolemy/actor/lib/Sinewave.xml" */
    const char *text;
} epi_library_file;

/* The classes that a model may name. */
typedef struct {
    const epi_class *const *const *families; /* NULL ends each family, and the list of them */
    const epi_library_file *library;         /* ends with a NULL path */
    const char *const *class_path;           /* folders; NULL, or ends with NULL */
} epi_catalog;

/* The loader and its trees live in cx->arena. */
epi_loader *epi_loader_new(epi_ctx *cx, const epi_catalog *catalog);
/* Reads the file at `path` or, if `text` is not NULL, that text as if it stood there. Problems that
 * leave the rest readable go to epi_report, and the first is raised at the end. */
epi_node *epi_load_tree(epi_loader *loader, const char *path, const char *text);
/* What the short form calls a built-in or library class, or NULL if it must be named in full. */
const char *epi_short_name(epi_loader *loader, const char *full_name);

#endif
