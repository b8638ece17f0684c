/* The tree: a model as its files describe it, with classes instantiated and nothing evaluated. */
#ifndef EPI_KERNEL_TREE_H
#define EPI_KERNEL_TREE_H

#include "kernel/base/text.h"
#include "kernel/dialect.h"

typedef struct epi_node epi_node;
typedef struct epi_class epi_class;
typedef struct epi_loader epi_loader;

/* Each is also a name space among the members of a node. */
typedef enum { EPI_PROPERTY, EPI_PORT, EPI_ENTITY, EPI_RELATION, EPI_NODE_KINDS } epi_node_kind;

/* What a property is. */
typedef enum {
    EPI_ROLE_MARKER,     /* no value that matters */
    EPI_ROLE_EXPRESSION, /* a parameter */
    EPI_ROLE_STRING,     /* a parameter in string mode */
    EPI_ROLE_LITERAL,    /* plain text, in no scope */
    EPI_ROLE_TYPE,       /* a parameter whose type is declared for its container */
    EPI_ROLE_SCOPE,      /* its parameters count as its container's */
    EPI_ROLE_DIRECTOR,
    EPI_ROLE_DRAWING, /* kept for diagrams and plots, and never evaluated */
} epi_role;

enum {
    EPI_NODE_INPUT = 1 << 0,
    EPI_NODE_OUTPUT = 1 << 1,
    EPI_NODE_MULTIPORT = 1 << 2,
    EPI_NODE_PORT_PARAMETER = 1 << 3, /* both the parameter and its port */
    EPI_NODE_CLASS = 1 << 4,          /* a class definition, which never runs */
    EPI_NODE_BUILT_IN = 1 << 5,       /* made from a descriptor */
    EPI_NODE_GIVEN = 1 << 6,          /* its text comes from a file or an override */
    EPI_NODE_SHORT_FORM = 1 << 7,     /* written in the short form */
    EPI_NODE_OWN_NAMES = 1 << 8,      /* actions that give names to later ones */
};

typedef EPI_VECTOR(epi_node *) epi_nodes;

/* Nodes that have only a class share this with the others of that class. */
typedef struct {
    epi_nodes members[EPI_NODE_KINDS];
    const char *class_name;
    const epi_class *def;
    epi_nodes inside;
    struct epi_node_extra *extra;
} epi_node_contents;
extern const epi_node_contents epi_no_contents;

/* A large model has six of these for each actor, so every byte counts. */
struct epi_node {
    epi_site site; /* name, container, file and line */
    unsigned flags;
    epi_node_kind kind : 3;
    epi_role role : 3;
    /* That of the file which made it, or which last gave it its text. What no file made has that of
     * its container. */
    epi_dialect dialect : 2;
    bool has_contents : 1;    /* of its own */
    unsigned generation : 23; /* how many steps of inheritance it, or its text, has come through */
    int slot; /* set by elaboration, else -1: index of the parameter, the unit, or the unit's port
               */
    int mark; /* where a pass, such as copying, has listed it; it must check that the list agrees */
    /* By kind, and then in creation order: those of the descriptor first, in its order. It points
     * into the node's contents, which move when anything but an entity first gets some. */
    const epi_nodes *members;
    union {
        const char *text; /* only of a property: its value, or NULL */
        /* A port's relations in link order (NULL for an empty position), or a relation's ports. */
        epi_nodes outside;
    };
};

/* About how far apart a pass finds the actors of a large model, and the ports that wires add. */
enum { EPI_ENTITY_BYTES = 384, EPI_NODE_BYTES = 96 };

static inline const epi_node_contents *epi_contents_of(const epi_node *node) {
    return (const epi_node_contents *)node->members;
}
/* Of the built-in class at the root of its ancestry, in full; or NULL. */
static inline const char *epi_class_name(const epi_node *node) {
    return epi_contents_of(node)->class_name;
}
/* Of an entity, a director or a transition; else NULL. */
static inline const epi_class *epi_def_of(const epi_node *node) {
    return epi_contents_of(node)->def;
}
/* As `outside`: a port's relations within its entity, or the relations joined to a relation. */
static inline const epi_nodes *epi_inside(const epi_node *node) {
    return &epi_contents_of(node)->inside;
}
static inline epi_node *epi_node_parent(const epi_node *node) {
    return (epi_node *)node->site.parent;
}
/* Whether expressions can name it. */
static inline bool epi_node_is_variable(const epi_node *node) {
    return node->kind == EPI_PROPERTY &&
           (node->role == EPI_ROLE_EXPRESSION || node->role == EPI_ROLE_STRING ||
            node->role == EPI_ROLE_TYPE);
}
static inline bool epi_node_is_parameter(const epi_node *node) {
    return epi_node_is_variable(node) ||
           (node->kind == EPI_PROPERTY && node->role == EPI_ROLE_LITERAL);
}
/* NULL if there is none. These only read, so threads may share a finished tree. */
epi_node *epi_node_member(const epi_node *node, epi_node_kind kind, const char *name);
/* Follows a dotted path through members of any kind, to one of `kind`. */
epi_node *epi_node_find(const epi_node *node, epi_node_kind kind, const char *path);
/* The text of a property of `node`, or NULL. */
const char *epi_node_text(const epi_node *node, const char *property);
/* The director property of a composite, or NULL. */
epi_node *epi_node_director(const epi_node *node);
/* The label to show in place of the name, the text of <configure>, and the name of the MoML class
 * that it was made from; each NULL if there is none. */
const char *epi_node_display_name(const epi_node *node);
const char *epi_node_configuration(const epi_node *node);
const char *epi_node_origin(const epi_node *node);
/* The text of its <doc>, or NULL. */
const char *epi_node_doc(const epi_node *node);
/* Compares the `_createdBy` of the top level with `version`, as strcmp; none counts as newest. */
int epi_node_compare_version(const epi_node *node, const char *version);

/* Editing, for classes that build their own contents. Each acts as the MoML element would:
 * a member that exists is reopened. `class_name` and `text` may be NULL. */
epi_ctx *epi_loader_ctx(epi_loader *loader);
epi_node *epi_tree_add(epi_loader *loader, epi_node *parent, epi_node_kind kind, const char *name,
                       const char *class_name, const char *text);
epi_node *epi_tree_copy(epi_loader *loader, const epi_node *original, epi_node *parent,
                        const char *name);
/* Changes only what epi_class_name gives. The name is borrowed. */
void epi_tree_set_class(epi_loader *loader, epi_node *node, const char *class_name);
void epi_tree_remove(epi_loader *loader, epi_node *node);
/* Appends a link: inside the port if the relation lies within the port's entity. */
void epi_tree_link(epi_loader *loader, epi_node *port, epi_node *relation);
/* As <connect>: joins two ports, named by paths from `composite`. */
void epi_tree_connect(epi_loader *loader, epi_node *composite, const char *from, const char *to);

#endif
