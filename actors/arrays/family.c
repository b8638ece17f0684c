/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_array_append_class, epi_array_average_class, epi_array_contains_class,
    epi_array_element_class, epi_array_extract_class, epi_array_length_class,
    epi_array_maximum_class, epi_array_minimum_class, epi_array_remove_element_class,
    epi_array_sort_class, epi_array_sum_class, epi_array_to_elements_class,
    epi_array_to_matrix_class, epi_array_update_class, epi_elements_to_array_class,
    epi_matrix_to_array_class, epi_ordered_record_assembler_class, epi_record_assembler_class,
    epi_record_disassembler_class, epi_record_updater_class, epi_vector_assembler_class,
    epi_vector_disassembler_class;

const epi_class *const epi_arrays_actors[] = {
    &epi_array_append_class,
    &epi_array_average_class,
    &epi_array_contains_class,
    &epi_array_element_class,
    &epi_array_extract_class,
    &epi_array_length_class,
    &epi_array_maximum_class,
    &epi_array_minimum_class,
    &epi_array_remove_element_class,
    &epi_array_sort_class,
    &epi_array_sum_class,
    &epi_array_to_elements_class,
    &epi_array_to_matrix_class,
    &epi_array_update_class,
    &epi_elements_to_array_class,
    &epi_matrix_to_array_class,
    &epi_ordered_record_assembler_class,
    &epi_record_assembler_class,
    &epi_record_disassembler_class,
    &epi_record_updater_class,
    &epi_vector_assembler_class,
    &epi_vector_disassembler_class,
    NULL,
};
