/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_const_class, epi_interpolator_class, epi_pulse_class, epi_ramp_class,
    epi_sequence_class, epi_string_const_class;

const epi_class *const epi_sources_actors[] = {
    &epi_const_class,
    &epi_interpolator_class,
    &epi_pulse_class,
    &epi_ramp_class,
    &epi_sequence_class,
    &epi_string_const_class,
    NULL,
};
