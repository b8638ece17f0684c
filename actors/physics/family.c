/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_contact_arbiter_class, epi_disc_arbiter_class, epi_rack_class,
    epi_row_class;

const epi_class *const epi_physics_actors[] = {
    &epi_contact_arbiter_class, &epi_disc_arbiter_class, &epi_rack_class, &epi_row_class, NULL,
};
