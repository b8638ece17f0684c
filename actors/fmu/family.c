/* The classes of this family. */
#include "actors/fmu/import.h"

const epi_class *const epi_fmu_actors[] = {
    &epi_fmu_class,
    NULL,
};
