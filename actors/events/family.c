/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_timed_delay_class;
extern const epi_class epi_variable_delay_class;
extern const epi_class epi_timer_class;
extern const epi_class epi_non_interruptible_timer_class;
extern const epi_class epi_inhibit_class;
extern const epi_class epi_event_filter_class;
extern const epi_class epi_quantized_sampler_class;
extern const epi_class epi_time_gap_class;
extern const epi_class epi_waiting_time_class;
extern const epi_class epi_merge_class;
extern const epi_class epi_most_recent_class;
extern const epi_class epi_register_class;
extern const epi_class epi_pid_class;
extern const epi_class epi_previous_class;
extern const epi_class epi_queue_class;
extern const epi_class epi_server_class;

const epi_class *const epi_events_actors[] = {
    &epi_timed_delay_class,
    &epi_variable_delay_class,
    &epi_timer_class,
    &epi_non_interruptible_timer_class,
    &epi_inhibit_class,
    &epi_event_filter_class,
    &epi_quantized_sampler_class,
    &epi_time_gap_class,
    &epi_waiting_time_class,
    &epi_merge_class,
    &epi_most_recent_class,
    &epi_register_class,
    &epi_pid_class,
    &epi_previous_class,
    &epi_queue_class,
    &epi_server_class,
    NULL,
};
