/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_iterate_over_array_class;
extern const epi_class epi_iterate_composite_class;
extern const epi_class epi_unpack_class;
extern const epi_class epi_pack_class;
extern const epi_class epi_iterate_director_class;

const epi_class *const epi_iterate_directors[] = {
    &epi_iterate_over_array_class,
    &epi_iterate_composite_class,
    &epi_unpack_class,
    &epi_pack_class,
    &epi_iterate_director_class,
    NULL,
};
