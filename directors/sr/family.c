/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_sr_director_class;

const epi_class *const epi_sr_directors[] = {
    &epi_sr_director_class,
    NULL,
};
