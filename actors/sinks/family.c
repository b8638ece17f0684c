/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_array_plotter_class, epi_bar_graph_class, epi_discard_class,
    epi_display_class, epi_histogram_plotter_class, epi_matrix_viewer_class,
    epi_monitor_value_class, epi_non_strict_display_class, epi_non_strict_test_class,
    epi_recorder_class, epi_sequence_plotter_class, epi_sequence_scope_class, epi_test_class,
    epi_test_exception_handler_class, epi_timed_display_class, epi_timed_plotter_class,
    epi_timed_scope_class, epi_xy_plotter_class, epi_xy_scope_class;

const epi_class *const epi_sinks_actors[] = {
    &epi_array_plotter_class,
    &epi_bar_graph_class,
    &epi_discard_class,
    &epi_display_class,
    &epi_histogram_plotter_class,
    &epi_matrix_viewer_class,
    &epi_monitor_value_class,
    &epi_non_strict_display_class,
    &epi_non_strict_test_class,
    &epi_recorder_class,
    &epi_sequence_plotter_class,
    &epi_sequence_scope_class,
    &epi_test_class,
    &epi_test_exception_handler_class,
    &epi_timed_display_class,
    &epi_timed_plotter_class,
    &epi_timed_scope_class,
    &epi_xy_plotter_class,
    &epi_xy_scope_class,
    NULL,
};
