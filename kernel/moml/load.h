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

enum { EPI_MAX_PROBLEMS = 100 }; /* that are reported of one model */

/* Flags of nodes, which only the remains of a failed load have. */
enum {
    EPI_NODE_INCOMPLETE = 1 << 17, /* it has lost an actor, a director or a transition */
    EPI_NODE_MISWIRED = 1 << 18, /* a connection in this composite, or to this port, was not made */
};

/* Of the top level: its file defines a class. */
enum { EPI_NODE_CLASS_FILE = 1 << 24 };

/* The loader and its trees live in cx->arena. */
epi_loader *epi_loader_new(epi_ctx *cx, const epi_catalog *catalog);
/* Reads the file at `path` or, if `text` is not NULL, that text as if it stood there. Problems that
 * leave the rest readable go to epi_report, and the first is raised at the end. */
epi_node *epi_load_tree(epi_loader *loader, const char *path, const char *text);
/* Gives a class that is read alone a director, which its refinements then follow. */
void epi_lend_director(epi_loader *loader, epi_node *tree);
/* After that has failed: what was read of the tree, or NULL if it may lack parameters. */
epi_node *epi_loader_remains(const epi_loader *loader);
/* Whether the tree has passed a limit, so that no more can be added to it. */
bool epi_loader_has_stopped(const epi_loader *loader);
/* How many nodes of a kind it has made, including any that have gone again. */
int epi_loader_count(const epi_loader *loader, epi_node_kind kind);
bool epi_loader_has_class(epi_loader *loader, const char *full_name);
const char *const *epi_loader_class_path(const epi_loader *loader);
/* What the short form calls a built-in or library class, or NULL if it must be named in full. */
const char *epi_short_name(epi_loader *loader, const char *full_name);

#endif
