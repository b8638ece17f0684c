/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_sdf_director_class;

const epi_class *const epi_sdf_directors[] = {
    &epi_sdf_director_class,
    NULL,
};
