/* What the program asks of its MPI module, which it loads only under a launcher. */
#ifndef EPICYCLE_CLI_MPI_MODULE_H
#define EPICYCLE_CLI_MPI_MODULE_H

#include <epicycle/sweep.h>

typedef struct {
    /* Runs are done in threads, which do not call MPI; even that needs its consent. */
    epicycle_cluster (*join)(bool *allows_threads);
    /* Every rank calls it, and gets the highest of their statuses. */
    epicycle_status (*agree)(epicycle_status status);
    void (*leave)(void);
} cli_mpi;

/* The one symbol of the module. */
extern const cli_mpi epicycle_mpi_2;

#endif
