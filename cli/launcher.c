/* Noticing an MPI launcher, and only then loading MPI. */
#include "cli/sweep.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of Open MPI, of MPICH and its kin, and of Slurm's srun. */
static const struct {
    const char *size, *rank;
} launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
    {"PMI_SIZE", "PMI_RANK"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},
};

static long number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

/* Beside the program in a build tree, or below the folder of libraries in an installed one. */
static const cli_mpi *load_module(const char **why) {
    static const char *const folders[] = {".", CLI_MODULE_FOLDER};
    char program[PATH_MAX] = "", path[2 * PATH_MAX];
    *why = "this build has no MPI, which the Debian package leaves out; install libopenmpi-dev or "
           "libmpich-dev, and build from source";
    if (readlink("/proc/self/exe", program, sizeof program - 1) <= 0) return NULL;
    *strrchr(program, '/') = '\0';
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        snprintf(path, sizeof path, "%s/%s/epicycle-mpi.so", program, folders[i]);
        if (access(path, F_OK) != 0) continue;
        /* Open MPI's own plugins look for its symbols among the global ones. */
        void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
        const cli_mpi *mpi = module ? dlsym(module, "epicycle_mpi_2") : NULL;
        if (!mpi) *why = dlerror();
        return mpi;
    }
    return NULL;
}

epicycle_status cli_join_launch(const cli_mpi **mpi, epicycle_cluster *cluster) {
    long size = 0, rank = 0;
    for (size_t i = 0; !size && i < sizeof launchers / sizeof *launchers; i++) {
        size = number_in(launchers[i].size);
        rank = number_in(launchers[i].rank);
    }
    if (size < 2) return EPICYCLE_OK;
    const char *why;
    *mpi = load_module(&why);
    if (*mpi) {
        bool allows_threads;
        *cluster = (*mpi)->join(&allows_threads);
        if (cluster->size == size && allows_threads) return EPICYCLE_OK;
        why = allows_threads ? "the launcher is not that of the MPI in this build; use its mpirun"
                             : "this MPI allows no threads; use one with MPI_THREAD_FUNNELED";
    }
    /* The first rank to fail may end the others, so rank 0 gets the time to say why. */
    if (rank != 0) sleep(1);
    if (rank != 0) return EPICYCLE_BAD_USAGE;
    return cli_error("a launcher has started %ld processes, which cannot share the sweep: %s "
                     "(or give --no-mpi, if each has a sweep of its own)",
                     size, why);
}
