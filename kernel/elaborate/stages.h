/* What the stages of elaboration share. Nothing outside this folder includes it. */
#ifndef EPI_KERNEL_STAGES_H
#define EPI_KERNEL_STAGES_H

#include "kernel/elaborate/elaborate.h"

/* What a parameter's name stands for in an expression, which changes as elaboration goes on. */
typedef enum {
    EPI_EXPANDING,  /* its value, worked out on demand; the tree and all slots may still change */
    EPI_EVALUATING, /* its value, worked out on demand */
    EPI_TYPING,     /* a variable, whose type is being inferred */
    EPI_SETTLED,    /* its value, unless that varies; from now on scopes are only read */
} epi_phase;

typedef struct {
    int user, used;
} epi_use;

/* It lives as long as the model, since scopes refer to it. */
struct epi_elab {
    epi_object_ops objects; /* first, so that the operations find the rest */
    epi_ctx *cx;
    epi_loader *loader;
    epi_model *model;
    epi_node *tree;
    const epi_elab_options *options;
    epi_phase phase;
    epi_arena scratch; /* freed when elaboration ends */
    epi_arena wiring;  /* of the netlist; freed once there are channels */
    epi_table cache;   /* of what is worked out once for each text or class */

    epi_problem *first_problem;
    bool echo; /* the failure now unwinding only follows from one that was reported */

    epi_nodes channel_ends; /* publishers and subscribers, in document order */
    epi_nodes equations;    /* the actors of <equations>, likewise */
    bool has_sinks;         /* some actor records */
    bool has_contacts;      /* some entity reads its bodies */
    epi_table probed;       /* port nodes: each maps to itself, or to `e` if hidden */

    /* By recorded port, if one link feeds it: its first channel of the output. */
    epi_table source_channels;

    struct epi_evaluation *evaluation;
    EPI_VECTOR(epi_use) uses; /* a parameter's own uses come before any use of it */
    struct epi_netlist *netlist;
    struct epi_inference *inference;
};

/* Zeroed memory that lasts until elaboration ends. */
void *epi_scratch(epi_elab *e, size_t count, size_t size);
#define EPI_SCRATCH(e, type, count) ((type *)epi_scratch(e, (size_t)(count), sizeof(type)))

/* Reports a problem, as epi_attempt would. */
void epi_complain(epi_elab *e, epi_fault fault, const epi_site *site, const char *format, ...)
    EPI_PRINTF(4, 5);
/* "Ball.v (model.xml:12)" */
const char *epi_node_label(epi_ctx *cx, const epi_node *node);

/* The tree */

static inline bool epi_node_has_trait(const epi_node *node, unsigned trait) {
    return epi_def_of(node) && epi_def_of(node)->traits & trait;
}
/* Spares lookups the search for scope-extending attributes on a node known to have none. */
enum { EPI_NODE_PLAIN_SCOPE = 1 << 30 };
/* A parameter whose formula names those of bodies, which `cache` has under those names. */
enum { EPI_NODE_READS_BODY = 1 << 29 };

/* Calls visit for `node` and, container first, all in it but class definitions and drawings. */
void epi_node_walk(epi_node *node, void (*visit)(void *user, epi_node *node), void *user);
/* The next level at which a name is sought. */
const epi_node *epi_scope_above(const epi_node *level);
/* Follows a path, parted by periods or `::`, through members of any kind. */
epi_node *epi_node_descend(const epi_node *node, const char *path);
void epi_objects_init(epi_elab *e);

/* One clause of a descriptor's `types` or `widths`. */
typedef struct {
    const char *left, *relation, *right;
} epi_clause;
/* Splits off the first clause of *text. Returns false if none is left. */
bool epi_next_clause(epi_ctx *cx, const char **text, epi_clause *clause);
/* The index of a port or a parameter in a descriptor's table, or -1. */
int epi_class_port(const epi_class *def, const char *name);
int epi_class_param(const epi_class *def, const char *name);

/* Parameters */

void epi_evaluation_init(epi_elab *e);
/* Evaluates on demand, and notes who depends on it. Fails if it is blank. */
epi_value epi_param_read(epi_elab *e, const epi_node *parameter);
/* The index of the parameter `name` of `node`, or -1. */
int epi_param_slot(const epi_node *node, const char *name);
/* The value of a boolean parameter in the scope of `owner`. */
bool epi_elab_flag(epi_elab *e, const epi_node *owner, const char *name, bool otherwise);
/* The property that declares the type of a port or parameter, or NULL. */
const epi_node *epi_type_attribute(const epi_node *node);
/* By that property, or else by the descriptor's text, which may be NULL. */
epi_typevar epi_declared_type(epi_elab *e, const epi_node *node, const char *text);
/* Before a parameter is given a text from outside the model. */
void epi_note_override(epi_elab *e, epi_node *parameter);
/* NULL if it is blank. */
const epi_expr *epi_param_expr(epi_elab *e, const epi_node *parameter);

/* Its text stays, by which checkpoints know the model. It counts from the next evaluation. */
void epi_replace_formula(epi_elab *e, epi_node *parameter, const epi_expr *expr);
void epi_evaluate_again(epi_elab *e);
/* For export: gives a contact, as numbers, what its twin in the model has read. */
void epi_write_what_was_read(epi_loader *loader, epi_node *contact, const epi_model *model,
                             const epi_node *twin);

/* The stages, in order */

/* Applies the overrides not yet `done`. Paths that only expansion creates wait for a last call. */
void epi_apply_overrides(epi_elab *e, bool *done, bool last);
void epi_join_channels(epi_elab *e);
void epi_evaluate_params(epi_elab *e);
void epi_mark_tunables(epi_elab *e);
void epi_find_probes(epi_elab *e);
void epi_find_props(epi_elab *e);
void epi_build_units(epi_elab *e);
void epi_infer_widths(epi_elab *e);
void epi_wire(epi_elab *e);
void epi_read_bodies(epi_elab *e);
void epi_name_signals(epi_elab *e);
void epi_inference_init(epi_elab *e);
/* What a unit has declared waits for its other constraints, so that one sweep takes them together.
 */
void epi_inference_set_aside(epi_elab *e, int unit);
void epi_inference_take_up(epi_elab *e, int unit);
void epi_constrain_types(epi_elab *e);
void epi_solve_types(epi_elab *e);
void epi_check_types_known(epi_elab *e);
void epi_check_signal_kinds(epi_elab *e);
void epi_find_followers(epi_elab *e);
void epi_mark_structural(epi_elab *e);

/* Report required inputs that have no channel or, before there are channels, no link. */
void epi_lint_inputs(epi_elab *e, const epi_unit *unit);
void epi_lint_links(epi_elab *e);
/* The flags that a unit's port will have. */
unsigned epi_port_flags(const epi_node *entity, int index);

/* Whether the node publishes or subscribes. */
bool epi_is_channel_end(const epi_node *node);
/* As epi_type_at_least_rule, where errors should trace the type back to `source`. */
void epi_type_derive(epi_elab *e, epi_typevar *target, epi_typevar *source, epi_type_rule *rule,
                     void *user);
/* Each port that this one sends to, unless its type is declared, has at least its type. */
void epi_type_send(epi_elab *e, epi_port *port);
/* Calls visit for each port that `source` sends to, probes apart. */
void epi_each_destination(epi_elab *e, const epi_port *source,
                          void (*visit)(epi_elab *e, epi_port *destination, void *user),
                          void *user);

static inline bool epi_unit_is_probe(const epi_unit *unit) { return unit->def == &epi_probe_class; }
static inline epi_port *epi_port_at(const epi_model *model, epi_endpoint at) {
    return &model->units.items[at.unit]->ports[at.port];
}
/* The class of a composite's entity, as opposed to its director's; NULL for any other unit. */
static inline const epi_class *epi_entity_class(const epi_unit *unit) {
    return unit->director_node ? epi_def_of(unit->node) : NULL;
}

#endif
