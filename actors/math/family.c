/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_absolute_value_class, epi_accumulator_class, epi_add_subtract_class,
    epi_assert_class, epi_average_class, epi_counter_class, epi_db_class, epi_differential_class,
    epi_expression_class, epi_iir_class, epi_limiter_class, epi_lookup_table_class,
    epi_math_function_class, epi_max_index_class, epi_maximum_class, epi_minimum_class,
    epi_moving_average_class, epi_moving_maximum_class, epi_multiply_divide_class,
    epi_quantizer_class, epi_running_maximum_class, epi_running_minimum_class, epi_scale_class,
    epi_trig_function_class, epi_unary_math_function_class;

const epi_class *const epi_math_actors[] = {
    &epi_absolute_value_class,
    &epi_accumulator_class,
    &epi_add_subtract_class,
    &epi_assert_class,
    &epi_average_class,
    &epi_counter_class,
    &epi_db_class,
    &epi_differential_class,
    &epi_expression_class,
    &epi_iir_class,
    &epi_limiter_class,
    &epi_lookup_table_class,
    &epi_math_function_class,
    &epi_max_index_class,
    &epi_maximum_class,
    &epi_minimum_class,
    &epi_moving_average_class,
    &epi_moving_maximum_class,
    &epi_multiply_divide_class,
    &epi_quantizer_class,
    &epi_running_maximum_class,
    &epi_running_minimum_class,
    &epi_scale_class,
    &epi_trig_function_class,
    &epi_unary_math_function_class,
    NULL,
};
