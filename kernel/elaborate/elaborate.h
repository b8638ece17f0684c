/* Elaboration turns a tree into a model. This is its entry, and what classes may ask of it. */
#ifndef EPI_KERNEL_ELABORATE_H
#define EPI_KERNEL_ELABORATE_H

#include "kernel/model.h"
#include "kernel/moml/load.h"

/* Each list is NULL or ends with NULL. */
typedef struct {
    const char *const *overrides; /* "Ball.x_0=2*h" */
    const char *const *tunable;   /* paths of parameters that each run may set for itself */
    const char *const *probes;    /* paths of ports to record; '*' matches within a name */
    const char *solver;
    bool as_ptolemy;
    bool lint;     /* also report what would fail only when fired, such as an unconnected input */
    bool animated; /* read `_figure` properties, and record the ports that they name */
} epi_elab_options;

/* Fills a zeroed model, whose arena must be cx->arena. Independent problems go to epi_report, and
 * the first is raised at the end of its stage. */
void epi_elaborate(epi_model *model, epi_loader *loader, epi_node *tree,
                   const epi_elab_options *options);
/* The same for the file of a class, as far as it can be told alone. The result cannot run. */
void epi_check_class(epi_model *model, epi_loader *loader, epi_node *tree,
                     const epi_elab_options *options);
/* After a failure of epi_load_tree: reports the further problems that do not follow from it, and
 * leaves that failure in cx->problem. */
void epi_review_remains(epi_model *model, epi_loader *loader, const epi_elab_options *options);

epi_ctx *epi_elab_ctx(epi_elab *e);
epi_loader *epi_elab_loader(epi_elab *e);
epi_model *epi_elab_model(epi_elab *e);
const epi_elab_options *epi_elab_options_of(epi_elab *e);
/* Where a class keeps, by node, what one stage finds for a later one. */
epi_table *epi_elab_notes(epi_elab *e);

/* Problems. Each is reported when found, and the first is raised when the stage ends. */

/* Runs body(e, arg) at `site`. Returns false if it failed. */
bool epi_attempt(epi_elab *e, const epi_site *site, void (*body)(epi_elab *e, void *arg),
                 void *arg);
/* Fails for a reason that has been reported already. */
_Noreturn void epi_echo_problem(epi_elab *e);
/* For what a class works out once for all its instances. It lasts until elaboration ends. */
epi_table *epi_elab_cache(epi_elab *e);
/* An arena that lasts as long. */
epi_arena *epi_elab_scratch(epi_elab *e);

/* Parameters */

/* The parameter that `name` means in an expression that belongs to `owner`, or NULL. */
epi_node *epi_find_in_scope(const epi_node *owner, const char *name);
/* The element that a dotted name means in a parameter's expression, or NULL. */
const epi_node *epi_find_object(const epi_node *parameter, const char *name);
/* A message that the tree has no such parameter or port, with a near path. */
const char *epi_unknown_path(epi_ctx *cx, const epi_node *tree, epi_node_kind kind,
                             const char *path);
/* The initial value of a parameter; absent if it is blank or NULL. Asking makes it structural: if
 * it depends on a tunable parameter, each value of that needs its own elaboration. */
epi_value epi_elab_value(epi_elab *e, const epi_node *parameter);
/* The same without making it structural, for a look at its shape. */
epi_value epi_elab_peek(epi_elab *e, const epi_node *parameter);
/* epi_elab_value of an entry of the unit's table. */
epi_value epi_elab_param(epi_elab *e, const epi_unit *unit, int param);
/* In `declare`: the run may assign this parameter. Returns its index in model->params. */
int epi_elab_assigns(epi_elab *e, const epi_node *parameter);
/* The parameters visible from `owner`. It lasts as long as the model. In `prepare`, and afterwards,
 * those that do not vary are bound as constants. */
const epi_scope *epi_elab_scope(epi_elab *e, const epi_node *owner);

/* Type constraints, in `declare` */

typedef const epi_type *epi_type_rule(epi_elab *e, void *user);
void epi_type_at_least(epi_elab *e, epi_typevar *target, epi_typevar *source);
/* `rule` must be monotone, and read types only by epi_elab_type or through epi_elab_scope. */
void epi_type_at_least_rule(epi_elab *e, epi_typevar *target, epi_type_rule *rule, void *user);
void epi_type_declare(epi_elab *e, epi_typevar *target, const epi_type *type);
const epi_type *epi_elab_type(epi_elab *e, epi_typevar *variable);
epi_typevar *epi_elab_param_type(epi_elab *e, const epi_node *parameter);
/* Whether backward inference is on for this unit. */
bool epi_elab_backward(epi_elab *e, const epi_unit *unit);

#endif
