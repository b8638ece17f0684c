/* A self-contained HTML page. */
#ifndef EPI_OUTPUT_PAGE_H
#define EPI_OUTPUT_PAGE_H

#include "kernel/run/run.h"
#include "output/figure/figure.h"

/* Writes up to and including the heading. `description` may be NULL. */
void epi_page_begin(epi_stream *out, const char *title, const char *description);
/* Writes each panel as a figure of its own. */
void epi_page_panels(epi_stream *out, const epi_panel *panels, int count);
void epi_page_problems(epi_stream *out, const epi_problem *problems, int count, int left_out);
/* A row of a table of facts, unless the text is NULL or empty. */
void epi_page_fact(epi_stream *out, const char *name, const char *text);
/* A row for each option that shapes a run. */
void epi_page_settings(epi_stream *out, const epi_model *model, const epi_settings *settings);
void epi_page_end(epi_stream *out);

/* The files of output/report/web and of the chart library, which is empty in a build without it. */
extern const unsigned char epi_page_style[], epi_page_script[], epi_chart_library[];

#endif
