/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_algebraic_director_class;

const epi_class *const epi_algebraic_directors[] = {
    &epi_algebraic_director_class,
    NULL,
};
