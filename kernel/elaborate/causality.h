/* The inside of a composite, as the analyses of dependencies see it. */
#ifndef EPI_KERNEL_CAUSALITY_H
#define EPI_KERNEL_CAUSALITY_H

#include "kernel/elaborate/stages.h"
#include "kernel/run/run.h"

/* Ports are numbered: the composite's own, then each child's. */
typedef struct {
    const epi_model *model;
    const epi_unit *composite;
    epi_causality *causality; /* by rank */
    int *first_port;          /* by rank */
    int ports;
} epi_interior;

epi_interior epi_interior_of(epi_ctx *cx, const epi_model *model, const epi_unit *composite,
                             const epi_actor *live);

/* -1 for a port that is neither the composite's nor a child's. */
static inline int epi_interior_port(const epi_interior *inside, epi_endpoint at) {
    const epi_unit *unit = inside->model->units.items[at.unit];
    if (unit == inside->composite) return at.port;
    if (unit->parent != inside->composite || unit->rank < 0) return -1;
    return inside->first_port[unit->rank] + at.port;
}

#endif
