/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_anything_to_double_class, epi_boolean_to_anything_class,
    epi_cartesian_to_complex_class, epi_cartesian_to_polar_class, epi_complex_to_cartesian_class,
    epi_expression_to_token_class, epi_polar_to_cartesian_class, epi_round_class,
    epi_string_to_boolean_class, epi_string_to_double_class, epi_string_to_int_class,
    epi_token_to_expression_class;

const epi_class *const epi_conversions_actors[] = {
    &epi_anything_to_double_class,
    &epi_boolean_to_anything_class,
    &epi_cartesian_to_complex_class,
    &epi_cartesian_to_polar_class,
    &epi_complex_to_cartesian_class,
    &epi_expression_to_token_class,
    &epi_polar_to_cartesian_class,
    &epi_round_class,
    &epi_string_to_boolean_class,
    &epi_string_to_double_class,
    &epi_string_to_int_class,
    &epi_token_to_expression_class,
    NULL,
};
