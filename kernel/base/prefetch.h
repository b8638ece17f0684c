/* Sending for memory before it is needed. */
#ifndef EPI_KERNEL_PREFETCH_H
#define EPI_KERNEL_PREFETCH_H

#include "kernel/base/context.h"

/* How many items of a list to look ahead, for each step on the way from an item to its data. */
enum { EPI_AHEAD = 8 };

/* The size should be a small constant. The bytes need not exist. */
static inline void epi_prefetch(const void *bytes, size_t size) {
    const uintptr_t first = (uintptr_t)bytes;
#pragma GCC unroll 4
    for (size_t at = 0; at < size - 1; at += EPI_CACHE_LINE)
        __builtin_prefetch((void *)(first + at));
    __builtin_prefetch((void *)(first + size - 1));
    /* gcc drops calls to a function that only prefetches, unless it seems to have some effect. */
    __asm__ volatile("");
}

/* For a pass over blocks that lie in an arena in about the order in which it visits them. The
 * processor sees such a pass coming only if it reads every line. `stride` is a constant, about the
 * distance from one block to the next. */
static inline void epi_read_ahead(const void *block, size_t stride) {
    enum { BLOCKS = 8, LEAST = 2048 };
    const uintptr_t first = (uintptr_t)block + (BLOCKS * stride > LEAST ? BLOCKS * stride : LEAST);
#pragma GCC unroll 16
    for (size_t at = 0; at < stride; at += EPI_CACHE_LINE) __builtin_prefetch((void *)(first + at));
    __asm__ volatile("");
}

#endif
