/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_string_compare_class, epi_string_function_class,
    epi_string_index_of_class, epi_string_length_class, epi_string_matches_class,
    epi_string_replace_class, epi_string_simple_replace_class, epi_string_substring_class;

const epi_class *const epi_strings_actors[] = {
    &epi_string_compare_class,        &epi_string_function_class,  &epi_string_index_of_class,
    &epi_string_length_class,         &epi_string_matches_class,   &epi_string_replace_class,
    &epi_string_simple_replace_class, &epi_string_substring_class, NULL,
};
