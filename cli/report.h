/* What `run` shows people: progress, the microsteps of each instant, and a summary. */
#ifndef EPICYCLE_CLI_REPORT_H
#define EPICYCLE_CLI_REPORT_H

#include "cli/cli.h"

/* Advances the run until it is done, showing progress if standard error is a terminal.
 * `iterations` is the most that it will do, or infinite. */
epicycle_status cli_advance_with_progress(epicycle_run *run, double iterations);

/* A signal's legend, or its name if it has none. */
const char *cli_signal_label(const epicycle_model *model, int signal);

typedef struct cli_summary cli_summary;
cli_summary *cli_summary_new(const epicycle_model *model);
void cli_summary_free(cli_summary *summary);
epicycle_signal_callback cli_summary_signal;
epicycle_statistic_callback cli_summary_statistic;
void cli_summary_print(const cli_summary *summary, FILE *file, const epicycle_run *run,
                       double seconds);

typedef struct cli_instants cli_instants;
cli_instants *cli_instants_new(const epicycle_model *model, FILE *file);
/* Prints the last instant first. */
void cli_instants_free(cli_instants *t);
epicycle_signal_callback cli_instants_signal;
epicycle_mode_callback cli_instants_mode;

#endif
