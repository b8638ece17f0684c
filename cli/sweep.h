/* What the files of the sweep command share. */
#ifndef EPICYCLE_CLI_SWEEP_H
#define EPICYCLE_CLI_SWEEP_H

#include "cli/cli.h"
#include "cli/mpi/module.h"

/* launcher.c: leaves both as they are unless a launcher has started several of this program */
epicycle_status cli_join_launch(const cli_mpi **mpi, epicycle_cluster *cluster);

/* cases.c */

/* Gives a sweep the cases and outputs of the line. The screen moves if an output is "-". */
epicycle_status cli_add_cases(epicycle_sweep *sweep, const cli_line *line, FILE **screen);
/* The command that repeats the first run that failed. */
void cli_print_repeat(FILE *file, const epicycle_sweep *sweep, const cli_line *line);

#endif
