/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_comparator_class, epi_equals_class, epi_logic_function_class,
    epi_logical_not_class;

const epi_class *const epi_logic_actors[] = {
    &epi_comparator_class,
    &epi_equals_class,
    &epi_logic_function_class,
    &epi_logical_not_class,
    NULL,
};
