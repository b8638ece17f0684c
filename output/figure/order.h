/* What a user asks of a figure, and the files that figures go to. Failures are EPI_FAULT_USAGE. */
#ifndef EPI_OUTPUT_ORDER_H
#define EPI_OUTPUT_ORDER_H

#include "output/figure/figure.h"

typedef EPI_VECTOR(const char *) epi_name_list;

/* A zero leaves the choice to the figure. */
typedef struct epi_figure_order {
    const char *x, *by;
    EPI_VECTOR(epi_name_list) panels; /* what is on the y axis of each */
    const char *title, *x_label, *y_label;
    epi_range x_range, y_range;
    bool has_scales, x_log, y_log;
    bool heat_map;
    epi_size size;
} epi_figure_order;

/* Takes one of the options that epicycle_model_set_figure lists. */
void epi_order_set(epi_ctx *cx, epi_figure_order *order, const char *option, const char *value);
/* "LOW:HIGH", of which either may be left out. False if the text is not that. */
bool epi_range_parse(const char *text, epi_range *range);
/* Gives a panel the labels, ranges and scales that were asked for. */
void epi_order_apply(const epi_figure_order *order, epi_panel *panel);

/* By its extension. */
bool epi_is_figure_path(const char *path);
/* Fails if this machine lacks what the file's format needs. */
void epi_figure_require(epi_ctx *cx, const char *path);
/* Adds a figure to a stream in the format of its file: SVG, PDF or PNG. */
void epi_figure_save(epi_stream *out, const char *title, const epi_panel *panels, int count,
                     epi_size size);

#endif
