/* The SVG format: a figure with a panel for each sink. */
#include "output/recording/panels.h"

static void end(epi_recorder *r) {
    const epi_recording *rec = r->state;
    EPI_VECTOR(epi_panel) panels = {0};
    for (int i = 0; i < rec->sinks.count; i++) {
        const epi_plot plot = epi_plot_of(rec, rec->sinks.items[i]);
        const epi_panel instant = epi_instant_panel(rec, &plot);
        if (plot.panel.series_count) EPI_APPEND(r->cx, panels, plot.panel);
        if (instant.series_count) EPI_APPEND(r->cx, panels, instant);
    }
    epi_figure_write(r->stream, r->run->model->tree->site.name, panels.items, panels.count);
}

const epi_format_def epi_svg_format = {".svg",
                                       sizeof(epi_recording),
                                       .begin = epi_recording_begin,
                                       .record = epi_recording_record,
                                       .sketch = epi_recording_sketch,
                                       .end = end};
