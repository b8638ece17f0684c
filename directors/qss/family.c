/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_qss_director_class;

const epi_class *const epi_qss_directors[] = {
    &epi_qss_director_class,
    NULL,
};
