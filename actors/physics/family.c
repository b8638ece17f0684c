/* The classes of this family. */
#include "kernel/class.h"

const epi_class *const epi_physics_actors[] = {
    NULL,
};
