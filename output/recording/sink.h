/* How a model wants a plotter, a display or a probe to be shown. */
#ifndef EPI_OUTPUT_SINK_H
#define EPI_OUTPUT_SINK_H

#include "kernel/model.h"
#include "output/figure/figure.h"

typedef enum {
    EPI_PLOT_TIME,
    EPI_PLOT_SEQUENCE,
    EPI_PLOT_XY,
    EPI_PLOT_HISTOGRAM,
    EPI_PLOT_ARRAY, /* this and the next show the last array */
    EPI_PLOT_BAR_GRAPH,
} epi_plot_kind;

typedef struct {
    const epi_unit *unit;
    epi_plot_kind kind;
    const char *title, *x_label, *y_label; /* the labels may be NULL */
    EPI_VECTOR(const char *) datasets;     /* legends in the saved plot */
    epi_range x_range, y_range;
    bool x_log, y_log, stems, unconnected;
    bool quantized;       /* a signal that it gets from the start is continuous */
    bool is_one_variable; /* of equations, which the title names */
    double first, stride; /* the x of a sequence */
    double bin_origin, bin_width;
} epi_sink;

epi_sink epi_sink_of(epi_ctx *cx, const epi_model *model, const epi_unit *unit);
/* A few variables of equations get a panel each. This makes the sink that of the signal's. */
void epi_sink_fit_variables(epi_ctx *cx, const epi_model *model, epi_sink *sink,
                            const epi_signal_def *signal);
bool epi_sink_takes(const epi_sink *sink, const epi_signal_def *signal);
/* What to call a signal of the sink, within its panel. */
const char *epi_sink_legend(epi_ctx *cx, const epi_sink *sink, const epi_signal_def *signal);
/* Whether a signal comes from a sampler, whose smooth tokens say nothing of what follows them. */
bool epi_comes_from_sampler(const epi_model *model, epi_endpoint at);
/* The value with which a parameter of `node` starts; absent if there is none. */
epi_value epi_initial_value(const epi_model *model, const epi_node *node, const char *name);
/* A number or a boolean as a double; otherwise NaN. */
double epi_plotted_number(epi_value value);

#endif
