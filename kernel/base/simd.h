/* Loops over doubles, four at a time. Each lane is rounded as a scalar would be. */
#ifndef EPI_KERNEL_SIMD_H
#define EPI_KERNEL_SIMD_H

#include "kernel/base/context.h"

enum { EPI_LANES = 4 };
typedef double epi_lanes __attribute__((vector_size(32), aligned(8), may_alias));
typedef int64_t epi_lane_bits __attribute__((vector_size(32)));
#define EPI_LANES_AT(address) (*(epi_lanes *)(address))
#define EPI_LANES_ABS(lanes) ((epi_lanes)((epi_lane_bits)(lanes)&INT64_MAX))

/* Compiles a function also for AVX2, which is picked at start-up where the processor has it. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define EPI_WIDE __attribute__((target_clones("avx2", "default")))
#else
#define EPI_WIDE
#endif

#define EPI_INLINE __attribute__((always_inline)) static inline

/* Zeroed doubles, placed so that no lanes from element `first` on straddle two cache lines. */
static inline double *epi_new_lanes(epi_ctx *cx, size_t count, int first) {
    double *block = EPI_NEW(cx, double, count + EPI_LANES);
    return block + -(uintptr_t)(block + first) % sizeof(epi_lanes) / sizeof *block;
}

#define EPI_LANES_FROM(values, places)                                                             \
    ((epi_lanes){(values)[(places)[0]], (values)[(places)[1]], (values)[(places)[2]],              \
                 (values)[(places)[3]]})

/* to[i] = from[places[i]] */
EPI_INLINE void epi_gather(double *restrict to, const double *from, const int *places, int count) {
    int i = 0;
    for (; i + EPI_LANES <= count; i += EPI_LANES)
        EPI_LANES_AT(to + i) = EPI_LANES_FROM(from, places + i);
    for (; i < count; i++) to[i] = from[places[i]];
}

#endif
