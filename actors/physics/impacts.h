/* Laws of impact for bodies on a line. Contact i lies between bodies i and i + 1. */
#ifndef EPI_ACTORS_PHYSICS_IMPACTS_H
#define EPI_ACTORS_PHYSICS_IMPACTS_H

#include "kernel/base/context.h"

typedef struct {
    double impulse; /* the momentum that passes from left to right in the next microstep */
    int32_t hits;   /* that have lost energy, at this instant */
    bool touching;  /* at this instant */
    bool passing;   /* its bodies go through each other, and are left alone until they turn */
} epi_contact;

typedef struct {
    int count; /* of contacts */
    epi_contact *contacts;
    const double *masses, *velocities;
} epi_chain;

static inline double epi_closing_speed(const epi_chain *chain, int contact) {
    return chain->velocities[contact] - chain->velocities[contact + 1];
}

/* Sets the impulse of a contact as if its two bodies were alone. */
void epi_chain_strike(const epi_chain *chain, int contact, double restitution);
/* Sets the least impulses after which no touching pair closes: those of a plastic impact. */
void epi_chain_compress(epi_ctx *cx, const epi_chain *chain);

#endif
