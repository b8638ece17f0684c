/* The actors of continuous time. */
#include "kernel/class.h"

extern const epi_class epi_derivative_class;
extern const epi_class epi_differential_system_class;
extern const epi_class epi_event_source_class;
extern const epi_class epi_integrator_class;
extern const epi_class epi_level_crossing_class;
extern const epi_class epi_continuous_transfer_function_class;
extern const epi_class epi_linear_state_space_class, epi_matrix_product_class;
extern const epi_class epi_continuous_merge_class;
extern const epi_class epi_bandlimited_noise_class;
extern const epi_class epi_noise_class;
extern const epi_class epi_periodic_sampler_class;
extern const epi_class epi_continuous_time_delay_class;
extern const epi_class epi_pwm_class;
extern const epi_class epi_waveform_class;
extern const epi_class epi_zero_order_hold_class;

const epi_class *const epi_continuous_actors[] = {
    &epi_derivative_class,
    &epi_differential_system_class,
    &epi_event_source_class,
    &epi_integrator_class,
    &epi_level_crossing_class,
    &epi_continuous_transfer_function_class,
    &epi_linear_state_space_class,
    &epi_matrix_product_class,
    &epi_continuous_merge_class,
    &epi_bandlimited_noise_class,
    &epi_noise_class,
    &epi_periodic_sampler_class,
    &epi_continuous_time_delay_class,
    &epi_pwm_class,
    &epi_waveform_class,
    &epi_zero_order_hold_class,
    NULL,
};
