/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_set_variable_class, epi_stop_class, epi_throw_exception_class;

const epi_class *const epi_control_actors[] = {
    &epi_set_variable_class,
    &epi_stop_class,
    &epi_throw_exception_class,
    NULL,
};
