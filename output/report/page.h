/* A self-contained HTML page. */
#ifndef EPI_OUTPUT_PAGE_H
#define EPI_OUTPUT_PAGE_H

#include "output/figure/figure.h"

/* Writes up to and including the heading. `description` may be NULL. */
void epi_page_begin(epi_stream *out, const char *title, const char *description);
/* Writes each panel as a figure of its own. */
void epi_page_panels(epi_stream *out, const epi_panel *panels, int count);
void epi_page_end(epi_stream *out);

/* The files of output/report/web and of the chart library, which is empty in a build without it. */
extern const unsigned char epi_page_style[], epi_page_script[], epi_chart_library[];

#endif
