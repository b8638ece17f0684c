/* The front end for <equations>, as the rest of the program sees it.
 *
 * All the texts of a container, and of a modal model's states, make one actor. Once the tree is
 * expanded it finds its variables and is wired to the ports of their names. Once parameters are
 * settled it compiles to a graph of the tape's operations, which `fire` interprets and `lower`
 * copies to a director's tape. */
#ifndef EPI_KERNEL_EQUATIONS_H
#define EPI_KERNEL_EQUATIONS_H

#include "kernel/elaborate/elaborate.h"
#include "kernel/lower.h"

extern const epi_class epi_equations_class;

/* Classes of properties: a text, on the actor or on a state; and the stand-in, on the container,
 * through which a variable's initial value is set from outside. */
#define EPI_EQUATIONS_TEXT "epicycle.EquationsText"
#define EPI_INITIAL_VALUE "epicycle.InitialValue"
/* Begins the name of a port by which a variable reaches guards and actions. */
#define EPI_GUARD_PORT "variable "

/* The tree */

/* The actor of a container's equations, or NULL. */
epi_node *epi_equations_in(const epi_node *container);
/* The modal model whose variables the states of `modal` share. */
epi_node *epi_outermost_modal(const epi_node *modal);

static inline bool epi_stands_for_variable(const epi_node *node) {
    return epi_class_name(node) && epi_same(epi_class_name(node), EPI_INITIAL_VALUE);
}
static inline const char *epi_name_in_guards(const epi_node *port) {
    const size_t length = strlen(EPI_GUARD_PORT);
    return port->site.name + (strncmp(port->site.name, EPI_GUARD_PORT, length) ? 0 : length);
}
/* Whether a port only carries variables to guards or to the recorder. */
bool epi_equations_plumbing(const epi_node *port);
/* Whether a node is such a port, or is within the equations: no user names those. */
bool epi_equations_own(const epi_node *node);

/* Replaces all equations within a source tree by blocks, or fails at the first statement that has
 * none. Returns whether there were any. */
bool epi_equations_to_blocks(epi_loader *loader, epi_node *node);

/* Elaboration */

/* The `expand` hook of an Expression. */
void epi_equations_adopt_delay(epi_elab *e, epi_node *actor);
/* Finds the variables and connects them. Returns a port that must be probed, or NULL. */
epi_node *epi_equations_wire(epi_elab *e, epi_node *actor, bool records_all);
/* If `port` is such a port, the names of its channels; else NULL. */
const char *const *epi_equations_recorded(epi_elab *e, const epi_node *port);
/* Whether one of the options' probes has matched a variable. */
bool epi_equations_match(epi_elab *e, const char *probe);
/* The index of a variable that a transition assigns, or -1 if there is none of that name. */
int epi_equations_settable(epi_elab *e, const epi_node *actor, const char *name);

/* A run */

/* Assigns such a variable, or one element if `index` is present. Returns its whole value. */
epi_value epi_equations_set(epi_actor *a, int variable, epi_value index, epi_value v);
/* The same for a scalar in a trace; unknown for any other. */
epi_symbolic epi_equations_trace_set(epi_lowering *l, epi_actor *a, int variable, epi_symbolic w);

#endif
