/* The clock on the wall, as opposed to a model's. */
#ifndef EPI_KERNEL_WALL_CLOCK_H
#define EPI_KERNEL_WALL_CLOCK_H

#include <time.h>

/* Since some moment in the past; it never goes back. */
static inline double epi_wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
