/* What the files of the loader share. Nothing outside this folder includes it. */
#ifndef EPI_KERNEL_LOADER_H
#define EPI_KERNEL_LOADER_H

#include "kernel/moml/load.h"
#include "kernel/moml/xml.h"

enum {
    EPI_MAX_NODES =
        5000000, /* each unit has one of its own, and an epi_endpoint has room for that */
    EPI_MAX_TREE_BYTES = 1280 << 20, /* with the XML that it is read from */
    EPI_MAX_NAME = 1000,
    EPI_RECENT_TEXTS = 256,
    EPI_SHARED_CLASSES = 64,
    EPI_MEMOS = 61,
    EPI_FORMAT = 1, /* the latest version of the short form */
};

#define EPI_COMPOSITE_CLASS "ptolemy.actor.TypedCompositeActor"
#define EPI_PARAMETER_CLASS "ptolemy.data.expr.Parameter"
#define EPI_TEXT_CLASS "ptolemy.kernel.util.StringAttribute"
#define EPI_SDF_CLASS "ptolemy.domains.sdf.kernel.SDFDirector"
#define EPI_MODAL "ptolemy.domains.modal."

/* An entity that only draws, or that could not be made. It takes up what refers to it in silence,
 * and is gone when loading ends. */
enum { EPI_NODE_LEFT_OUT = 1 << 16 };

/* A copy that follows later changes to its class, from so many generations away. */
typedef struct {
    epi_node *node;
    int distance;
} epi_heir;

/* The parameters that hold one value between them. */
typedef struct {
    const char *text;
    epi_dialect dialect;
    epi_site given_at;
    epi_nodes members;
} epi_family;

struct epi_node_extra {
    struct epi_member_index *index[EPI_NODE_KINDS]; /* once there are many of the kind */
    const char *display_name, *configuration, *origin, *doc;
    epi_family *family;
    epi_node *base; /* the MoML class that it was made from */
    EPI_VECTOR(epi_heir) heirs;
    const epi_xml *read_last; /* so that a change which reaches it by two routes is made once */
};

/* NULL if it has none. */
static inline struct epi_node_extra *epi_extra_of(const epi_node *node) {
    return epi_contents_of(node)->extra;
}

typedef struct {
    const char *path;   /* NULL in the built-in library */
    const char *folder; /* "", or ends with a slash; NULL in the built-in library */
    const epi_xml *root;
    const char *version; /* of the `_createdBy` read last */
    bool hand_written;
    epi_dialect dialect;
} epi_document;

/* The names that a <group> gives to what is directly inside it. */
typedef struct {
    const epi_node *container;
    const char *prefix; /* NULL makes names unique instead */
    epi_table renamed;
} epi_group;

/* Where reading stands. */
typedef struct {
    epi_document *document; /* NULL when a finished tree is being edited */
    int line;
    int generation; /* above 0 while a change to a class is passed on to an heir */
    bool built_in;  /* a descriptor, not a file, is making the nodes */
    epi_group *group;
} epi_reading;

typedef struct {
    const epi_node *original;
    epi_node *copy;
} epi_twins;

/* An answer about the name of a tag or an attribute, as like ones mostly have one address. */
typedef struct {
    const char *name;
    const void *question;
    int answer;
} epi_memo;

struct epi_loader {
    epi_ctx *cx;
    epi_catalog catalog;
    epi_arena scratch; /* XML, which the tree does not refer to */
    epi_reading now;
    epi_table classes, class_files, families;
    EPI_VECTOR(epi_family *) family_list;
    EPI_VECTOR(epi_twins) twins;
    epi_memo memos[EPI_MEMOS];
    bool has_local_classes;
    int nodes, elements;
    struct {
        int of[EPI_NODE_KINDS];
    } made; /* for all its trees */
    const epi_node_contents *shared[EPI_SHARED_CLASSES];
    const char *recent[EPI_RECENT_TEXTS]; /* that epi_keep has made, by their hashes */

    bool stopped;     /* by a failure that must not be reported and passed over */
    bool lacks_names; /* a declaration was passed over, so expressions may miss what it defines */
    epi_node *remains;
    int problems;
    epi_problem first_problem;
    EPI_VECTOR(const char *) missing; /* classes that we do not have */
    epi_site first_missing;
    bool warned_of_graphics;
};

static inline bool epi_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}
static inline const char *epi_last_part(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}
static inline bool epi_is_a(const epi_node *node, const char *class_name) {
    return epi_class_name(node) && epi_same(epi_class_name(node), class_name);
}
static inline bool epi_has_trait(const epi_node *node, unsigned trait) {
    return epi_def_of(node) && epi_def_of(node)->traits & trait;
}
static inline bool epi_is_hand_written(const epi_loader *loader) {
    return loader->now.document && loader->now.document->hand_written && !loader->now.built_in;
}

/* index.c */

/* As epi_node_member, for the first `length` bytes of `name`. */
epi_node *epi_member_named(const epi_node *node, epi_node_kind kind, const char *name,
                           size_t length);
/* Call when the member at this position is new, or has a new name. */
void epi_index_member(epi_loader *loader, epi_node *parent, epi_node_kind kind, int position);
/* Call when the member at this position has gone, and the later ones have moved up. */
void epi_index_removal(const epi_node *parent, epi_node_kind kind, int position);
void epi_index_anew(epi_loader *loader, epi_node *parent, epi_node_kind kind);
/* A copy that lasts as long as the tree, as strings of the XML do not. Equal texts may share it. */
const char *epi_keep(epi_loader *loader, const char *text);

/* tree.c */

extern const char *const epi_kind_names[EPI_NODE_KINDS];
/* Whether the list of words, parted by spaces, has this one. */
bool epi_is_among(const char *word, const char *list);
int epi_compare_versions(const char *a, const char *b);
/* Whether `node` is `ancestor` or lies inside it. */
bool epi_is_within(const epi_node *node, const epi_node *ancestor);
/* A member of any kind, entities first. */
epi_node *epi_any_member(const epi_node *node, const char *name);
/* "; did you mean 'x'?", or "". */
const char *epi_member_hint(epi_ctx *cx, const epi_node *node, epi_node_kind kind,
                            const char *name);

/* nodes.c */

/* Each makes one if need be. */
epi_node_contents *epi_contents(epi_loader *loader, epi_node *node);
struct epi_node_extra *epi_extra(epi_loader *loader, epi_node *node);
/* Appends a member. `name` is borrowed. */
epi_node *epi_new_node(epi_loader *loader, epi_node *parent, epi_node_kind kind, const char *name);
/* The same for a name that comes from a model, which is checked and copied. */
epi_node *epi_new_named(epi_loader *loader, epi_node *parent, epi_node_kind kind, const char *name);
const char *epi_unique_name(epi_loader *loader, const epi_node *parent, epi_node_kind kind,
                            const char *stem);
void epi_rename(epi_loader *loader, epi_node *node, const char *name);
epi_node *epi_instantiate(epi_loader *loader, epi_node *base, epi_node *parent, const char *name);
void epi_drop_left_out(epi_loader *loader, epi_node *parent);
/* The side of the port on which the relation lies. */
const epi_nodes *epi_side_of(const epi_node *port, const epi_node *relation);
/* Removes the link at this position of one side of a port. */
void epi_unlink(epi_node *port, const epi_nodes *side, int position);
int epi_position_of(const epi_nodes *list, const epi_node *node);

/* members.c: each reopens the member, or makes it. NULL means that it is of no concern. */

epi_node *epi_add_entity(epi_loader *loader, epi_node *parent, const char *name,
                         const char *class_name, const char *source);
epi_node *epi_add_port(epi_loader *loader, epi_node *parent, const char *name,
                       const char *class_name);
/* The name must be free. */
epi_node *epi_new_relation(epi_loader *loader, epi_node *parent, const char *name);
/* Gives a new node the members of its descriptor. */
void epi_build(epi_loader *loader, epi_node *node, const epi_class *def);

/* properties.c */

epi_node *epi_add_property(epi_loader *loader, epi_node *parent, const char *name,
                           const char *class_name, const char *text);
epi_node *epi_add_built_in_parameter(epi_loader *loader, epi_node *parent,
                                     const epi_param_def *def);
/* Gives each shared parameter the last value of its family. */
void epi_settle_families(epi_loader *loader);

/* classes.c */

typedef enum { EPI_WANT_ACTOR, EPI_WANT_DIRECTOR } epi_wanted;
/* At most one is set. */
typedef struct {
    const epi_class *def;
    epi_node *base;
} epi_found;

epi_found epi_find_class(epi_loader *loader, epi_node *scope, const char *name, const char *source,
                         epi_wanted wanted);
void epi_offer_classes(epi_loader *loader, epi_near *near, const epi_node *scope,
                       epi_wanted wanted);
/* Fails for a short name, and notes a full one as unsupported. */
void epi_lack_class(epi_loader *loader, const epi_near *near);
/* The file that `relative` names, from the document being read or the class path; or NULL. */
const char *epi_find_file(epi_loader *loader, const char *relative);

/* compatibility.c: what files of other versions, and graphical content, need. */

const char *epi_renamed_class(const char *class_name);
/* The name that a member of `parent` has today, or NULL if the element is to be dropped. */
const char *epi_renamed_member(const epi_node *parent, epi_node_kind kind, const char *name,
                               const char *class_name, const char *text);
/* Applies the defaults that an element implies by what it leaves out. */
void epi_imply_defaults(epi_loader *loader, epi_node *node, const epi_xml *element);
bool epi_only_draws(const char *class_name);
void epi_warn_of_graphics(epi_loader *loader);

/* load.c */

epi_document *epi_open_document(epi_loader *loader, const char *path, const char *text);
/* Reads the root element into `container`, or with none makes a new top level. */
epi_node *epi_read_document(epi_loader *loader, epi_document *document, epi_node *container);
/* Reports the failure just caught, unless loading has to end. */
void epi_pass_over(epi_loader *loader);
/* Ends loading if the tree has outgrown its limits. */
void epi_check_size(epi_loader *loader);
/* Fails, and ends loading. */
_Noreturn void epi_stop_loading(epi_loader *loader, const char *format, ...) EPI_PRINTF(2, 3);

/* elements.c */

typedef void epi_element_reader(epi_loader *loader, epi_node *container, const epi_xml *element);
epi_node *epi_read_root(epi_loader *loader, const epi_xml *element);
/* Reads the children of `element` into `container`. */
epi_element_reader epi_read_contents;
/* Reads an element as if it were the only child. */
epi_element_reader epi_read_alone;
const char *epi_required(epi_loader *loader, const epi_xml *element, const char *attribute);
/* epi_is_among, for a list that is a literal. */
bool epi_is_listed(epi_loader *loader, const epi_xml_attribute *attribute, const char *list);
/* Fails if a hand-written element has an attribute that is not in the list. */
void epi_allow_attributes(epi_loader *loader, const epi_xml *element, const char *list);
/* The name or path as the enclosing <group> has it. */
const char *epi_grouped(epi_loader *loader, const epi_node *container, const char *path);
/* Follows a path. Fails if it leads nowhere, and gives NULL if it enters what is left out. */
epi_node *epi_follow_path(epi_loader *loader, epi_node *container, epi_node_kind kind,
                          const char *path);

/* links.c */

epi_element_reader epi_read_link, epi_read_unlink, epi_read_connect;

/* short_form.c */

/* Sets what the element's attributes say, other than those listed in `own`. */
void epi_read_attributes(epi_loader *loader, epi_node *node, const epi_xml *element,
                         const char *own);
/* Warns if a hand-written model is about to give `node` a parameter that nothing will read. */
void epi_doubt_parameter(epi_loader *loader, const epi_node *node, const char *name);

/* equations.c */

epi_element_reader epi_read_equations;
/* For <connect>: a port for the variable of that name in the composite's equations, or NULL if it
 * has none. */
epi_node *epi_variable_port(epi_loader *loader, const epi_node *composite, const char *name,
                            unsigned direction);

/* machines.c */

epi_element_reader epi_read_state, epi_read_transition;
bool epi_is_modal(const epi_node *node);
/* Completes the copies of a modal model's or a Case's ports. Does nothing to other nodes. */
void epi_mirror_ports(epi_loader *loader, epi_node *node);
/* Gives a refinement its copies early, so that it can connect them without declaring them. */
void epi_give_mirrors(epi_loader *loader, epi_node *node);
/* An entity with no class is a composite, or a refinement where its container has those. */
const char *epi_implied_entity_class(const epi_node *parent, const char *class_name);
/* Gives a short-form refinement that has no director one like that which governs outside. */
void epi_imply_director(epi_loader *loader, epi_node *node);

#endif
