/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_atomic_devs_class;

const epi_class *const epi_devs_actors[] = {&epi_atomic_devs_class, NULL};
