/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_continuous_director_class;

const epi_class *const epi_continuous_directors[] = {
    &epi_continuous_director_class,
    NULL,
};
