/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_discrete_clock_class;
extern const epi_class epi_continuous_discrete_clock_class;
extern const epi_class epi_clock_class;
extern const epi_class epi_triggered_clock_class;
extern const epi_class epi_current_time_class;
extern const epi_class epi_top_level_current_time_class;
extern const epi_class epi_current_microstep_class;
extern const epi_class epi_microstep_delay_class;
extern const epi_class epi_resettable_timer_class;
extern const epi_class epi_sampler_class;
extern const epi_class epi_single_event_class;
extern const epi_class epi_time_delay_class;

const epi_class *const epi_timed_actors[] = {
    &epi_discrete_clock_class,
    &epi_continuous_discrete_clock_class,
    &epi_clock_class,
    &epi_triggered_clock_class,
    &epi_current_time_class,
    &epi_top_level_current_time_class,
    &epi_current_microstep_class,
    &epi_microstep_delay_class,
    &epi_resettable_timer_class,
    &epi_sampler_class,
    &epi_single_event_class,
    &epi_time_delay_class,
    NULL,
};
