/* Sinks that only record. What becomes of the samples is up to the owner of the run. */
#include "kernel/trace.h"

enum { X, Y };

static const epi_port_def real_ports[] = {{"input", EPI_IN | EPI_MULTI | EPI_RECORDED, "double"}};
static const epi_port_def any_ports[] = {{"input", EPI_IN | EPI_MULTI | EPI_RECORDED | EPI_ANY}};
static const epi_port_def xy_ports[] = {
    [X] = {"inputX", EPI_IN | EPI_MULTI | EPI_RECORDED, "double"},
    [Y] = {"inputY", EPI_IN | EPI_MULTI | EPI_RECORDED, "double"},
};
static const epi_param_def labels[] = {
    {"legend", "", NULL, EPI_LITERAL},
    {"title", "", NULL, EPI_LITERAL},
    {"xLabel", "", NULL, EPI_LITERAL},
    {"yLabel", "", NULL, EPI_LITERAL},
};

static void check_pairs(epi_actor *a, void *state) {
    if (epi_width(a, X) != epi_width(a, Y))
        epi_fail(a, "inputX has %d channels and inputY has %d; connect them in pairs",
                 epi_width(a, X), epi_width(a, Y));
}

#define RECORDER(ports)                                                                            \
    EPI_PORTS(ports), .lower = epi_lower_reactive, .tracing = &epi_traces_as_recorder
#define PLOTTER(ports) RECORDER(ports), EPI_PARAMS(labels)

const epi_class epi_timed_plotter_class = {
    .name = "ptolemy.actor.lib.gui.TimedPlotter",
    .doc = "Records each channel against time. The legend names the channels, parted by commas. "
           "A last name such as v{n} numbers all further channels.",
    PLOTTER(real_ports),
};

const epi_class epi_timed_scope_class = {
    .name = "ptolemy.actor.lib.gui.TimedScope",
    .doc = "Records as TimedPlotter does.",
    PLOTTER(real_ports),
};

const epi_class epi_sequence_plotter_class = {
    .name = "ptolemy.actor.lib.gui.SequencePlotter",
    .doc = "Records each channel, to be drawn against the number of the sample.",
    PLOTTER(real_ports),
};

const epi_class epi_sequence_scope_class = {
    .name = "ptolemy.actor.lib.gui.SequenceScope",
    .doc = "Records as SequencePlotter does.",
    PLOTTER(real_ports),
};

const epi_class epi_histogram_plotter_class = {
    .name = "ptolemy.actor.lib.gui.HistogramPlotter",
    .doc = "Records each channel, to be drawn as a histogram.",
    PLOTTER(real_ports),
};

const epi_class epi_xy_plotter_class = {
    .name = "ptolemy.actor.lib.gui.XYPlotter",
    .doc = "Records pairs of channels, to be drawn one against the other.",
    PLOTTER(xy_ports),
    .commit = check_pairs,
};

const epi_class epi_xy_scope_class = {
    .name = "ptolemy.actor.lib.gui.XYScope",
    .doc = "Records as XYPlotter does.",
    PLOTTER(xy_ports),
    .commit = check_pairs,
};

const epi_class epi_array_plotter_class = {
    .name = "ptolemy.actor.lib.gui.ArrayPlotter",
    .doc = "Records arrays, to be drawn as curves.",
    PLOTTER(any_ports),
};

const epi_class epi_bar_graph_class = {
    .name = "ptolemy.actor.lib.gui.BarGraph",
    .doc = "Records arrays, to be drawn as bars.",
    PLOTTER(any_ports),
};

const epi_class epi_matrix_viewer_class = {
    .name = "ptolemy.actor.lib.gui.MatrixViewer",
    .doc = "Records matrices.",
    RECORDER(any_ports),
};

const epi_class epi_monitor_value_class = {
    .name = "ptolemy.actor.lib.gui.MonitorValue",
    .doc = "Records tokens of any type, for the sake of the latest.",
    RECORDER(any_ports),
};

const epi_class epi_recorder_class = {
    .name = "ptolemy.actor.lib.Recorder",
    .doc = "Records tokens of any type.",
    PLOTTER(any_ports),
};
