/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_typed_composite_class, epi_composite_class;

const epi_class *const epi_structure_actors[] = {
    &epi_typed_composite_class,
    &epi_composite_class,
    NULL,
};
