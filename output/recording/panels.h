/* The panels that show a recording. */
#ifndef EPI_OUTPUT_PANELS_H
#define EPI_OUTPUT_PANELS_H

#include "output/recording/recording.h"

typedef struct {
    epi_panel panel;
    epi_plot_kind kind;
    epi_tracks tracks; /* by series */
} epi_plot;

/* It has no series if the sink took no number. */
epi_plot epi_plot_of(const epi_recording *recording, const epi_sink *sink);
epi_plot epi_plot_of_signal(const epi_recording *recording, const epi_recorded *signal);
/* The state of a machine against time. */
epi_panel epi_machine_panel(const epi_recording *recording, const epi_recorded_machine *machine);
/* Against the microstep, the first instant in which a plot against time hides the order of changes.
 * It has no series if there is none. */
epi_panel epi_instant_panel(const epi_recording *recording, const epi_plot *plot);

#endif
