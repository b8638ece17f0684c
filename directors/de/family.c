/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_de_director_class;

const epi_class *const epi_de_directors[] = {
    &epi_de_director_class,
    NULL,
};
