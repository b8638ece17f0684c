/* The actors of continuous time. */
#include "kernel/class.h"

extern const epi_class epi_integrator_class;
extern const epi_class epi_level_crossing_class;
extern const epi_class epi_periodic_sampler_class;
extern const epi_class epi_zero_order_hold_class;

const epi_class *const epi_continuous_actors[] = {
    &epi_integrator_class,
    &epi_level_crossing_class,
    &epi_periodic_sampler_class,
    &epi_zero_order_hold_class,
    NULL,
};
