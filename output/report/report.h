/* The parts of the HTML report. */
#ifndef EPI_OUTPUT_REPORT_H
#define EPI_OUTPUT_REPORT_H

#include "output/recording/panels.h"

enum { EPI_SHOWN_PROBLEMS = 20 };

typedef struct {
    const epi_node *actor;
    const char *name;
    double value;
} epi_statistic;

typedef struct {
    epi_recording recording;
    EPI_VECTOR(epi_plot) plots;
    EPI_VECTOR(epi_statistic) statistics;
    epi_problem problems[EPI_SHOWN_PROBLEMS];
    int problem_count;
    int problems_left_out;
} epi_report_state;

/* What the page's script works from, as JSON that is safe inside a <script>. */
void epi_report_write_data(epi_stream *page, const epi_report_state *report);
/* The tables of parameters and statistics. */
void epi_report_write_facts(epi_stream *out, const epi_report_state *report);

#endif
