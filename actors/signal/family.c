/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_sample_delay_class;
extern const epi_class epi_delay_line_class;
extern const epi_class epi_dot_product_class;
extern const epi_class epi_fft_class;
extern const epi_class epi_ifft_class;
extern const epi_class epi_up_sample_class;
extern const epi_class epi_down_sample_class;
extern const epi_class epi_repeat_class;
extern const epi_class epi_count_trues_class;
extern const epi_class epi_array_to_sequence_class;
extern const epi_class epi_sequence_to_array_class;
extern const epi_class epi_matrix_to_sequence_class;
extern const epi_class epi_matrix_to_double_class;
extern const epi_class epi_sequence_to_matrix_class;
extern const epi_class epi_double_to_matrix_class;
extern const epi_class epi_chop_class;
extern const epi_class epi_fir_class;

const epi_class *const epi_signal_actors[] = {
    &epi_sample_delay_class,
    &epi_delay_line_class,
    &epi_dot_product_class,
    &epi_fft_class,
    &epi_ifft_class,
    &epi_up_sample_class,
    &epi_down_sample_class,
    &epi_repeat_class,
    &epi_count_trues_class,
    &epi_array_to_sequence_class,
    &epi_sequence_to_array_class,
    &epi_matrix_to_sequence_class,
    &epi_matrix_to_double_class,
    &epi_sequence_to_matrix_class,
    &epi_double_to_matrix_class,
    &epi_chop_class,
    &epi_fir_class,
    NULL,
};
