/* A cluster over MPI. An error in any call ends the whole job, which is MPI's default. */
#include "module.h"

#include <limits.h>
#include <mpi.h>

enum { TAG };

static void send_bytes(void *user, int rank, const void *bytes, size_t size) {
    if (size > INT_MAX) MPI_Abort(MPI_COMM_WORLD, EPICYCLE_RUN_FAILED);
    MPI_Send(bytes, (int)size, MPI_BYTE, rank, TAG, MPI_COMM_WORLD);
}

static bool peek(void *user, int *rank, size_t *size) {
    int found = 0, count;
    MPI_Status status;
    /* A probe may only take in what has come, for the next one to find. */
    for (int i = 0; i < 2 && !found; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &found, &status);
    if (!found) return false;
    MPI_Get_count(&status, MPI_BYTE, &count);
    *rank = status.MPI_SOURCE;
    *size = (size_t)count;
    return true;
}

static void receive_bytes(void *user, int rank, void *bytes, size_t size) {
    MPI_Recv(bytes, (int)size, MPI_BYTE, rank, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static epicycle_cluster join(bool *allows_threads) {
    epicycle_cluster cluster = {.send = send_bytes, .peek = peek, .receive = receive_bytes};
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    *allows_threads = provided >= MPI_THREAD_FUNNELED;
    MPI_Comm_rank(MPI_COMM_WORLD, &cluster.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &cluster.size);
    return cluster;
}

static epicycle_status agree(epicycle_status status) {
    int own = (int)status, highest;
    MPI_Allreduce(&own, &highest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return (epicycle_status)highest;
}

static void leave(void) { MPI_Finalize(); }

const cli_mpi epicycle_mpi_2 = {join, agree, leave};
