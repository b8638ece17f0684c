/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_qss_integrator_class;
extern const epi_class epi_first_order_integrator_class;
extern const epi_class epi_smooth_zero_crossing_class;
extern const epi_class epi_smooth_signal_class;
extern const epi_class epi_align_class;
extern const epi_class epi_smooth_to_double_class;

const epi_class *const epi_qss_actors[] = {
    &epi_qss_integrator_class,
    &epi_first_order_integrator_class,
    &epi_smooth_zero_crossing_class,
    &epi_smooth_signal_class,
    &epi_align_class,
    &epi_smooth_to_double_class,
    NULL,
};
