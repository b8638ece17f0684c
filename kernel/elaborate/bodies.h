/* What a contact learns of the bodies that it is wired to. */
#ifndef EPI_KERNEL_ELABORATE_BODIES_H
#define EPI_KERNEL_ELABORATE_BODIES_H

#include "kernel/model.h"

typedef struct {
    const epi_node *parameter; /* NULL if there is no such body */
    bool is_default;           /* it is as the body's class has it */
} epi_body_parameter;

/* The parameter `name` of the one entity that a channel of a unit's port is wired straight to, by a
 * port of that entity whose name begins with `end`. */
epi_body_parameter epi_find_body_parameter(const epi_model *model, const epi_port *port,
                                           int channel, const char *end, const char *name);

/* The contact, such as a Wall, that an actor is a part of; or else the actor itself. */
static inline const epi_node *epi_contact_around(const epi_node *actor) {
    while (epi_node_parent(actor) && epi_node_text(epi_node_parent(actor), "_reads"))
        actor = epi_node_parent(actor);
    return actor;
}

/* Whether two values of one quantity are the same but for rounding. */
static inline bool epi_agree(double a, double b) {
    return a == b || fabs(a - b) <= 1e-9 * fmin(fabs(a), fabs(b));
}

#endif
