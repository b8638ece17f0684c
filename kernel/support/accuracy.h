/* Whether an actor must be right, or must reproduce Ptolemy II, where the two differ. */
#ifndef EPI_KERNEL_ACCURACY_H
#define EPI_KERNEL_ACCURACY_H

#include "kernel/stepping.h"

/* Whether an accurate solver governs the actor. */
static inline bool epi_is_accurate(const epi_actor *a) {
    const epi_step *step = epi_step_of(a);
    return step && step->locates;
}

#endif
