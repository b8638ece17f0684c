/* What the files of the sweep command share. */
#ifndef EPICYCLE_CLI_SWEEP_H
#define EPICYCLE_CLI_SWEEP_H

#include "cli/cli.h"
#include "cli/mpi/module.h"

/* launcher.c: leaves both as they are unless a launcher has started several of this program */
epicycle_status cli_join_launch(const cli_mpi **mpi, epicycle_cluster *cluster);

/* estimates.c */
void cli_print_estimates(FILE *file, const epicycle_sweep *sweep);

#endif
