/* What `run` shows people: progress, the microsteps of each instant, and a summary. */
#ifndef EPICYCLE_CLI_REPORT_H
#define EPICYCLE_CLI_REPORT_H

#include "cli/cli.h"

typedef struct {
    bool shows_progress;    /* if standard error is a terminal */
    double iterations;      /* the most that it will do, or infinite */
    const char *checkpoint; /* the file to save it to on the way */
    double save_every;      /* seconds of wall time, or infinite */
    const cli_watcher *watcher;
} cli_journey;

/* Advances the run until it is done. */
epicycle_status cli_advance(epicycle_run *run, const cli_journey *journey);

/* Says when a line of progress is due: after a while, on a terminal, a few times a second. */
typedef struct {
    double began, due;
} cli_meter;

cli_meter cli_meter_start(bool wanted);
bool cli_meter_is_due(cli_meter *meter);
/* Shows a bar for a part above 0, `detail`, and the time that is left. */
void cli_meter_show(const cli_meter *meter, double part, const char *detail);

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
