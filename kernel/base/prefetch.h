/* Sending for memory before it is needed. */
#ifndef EPI_KERNEL_PREFETCH_H
#define EPI_KERNEL_PREFETCH_H

#include "kernel/base/context.h"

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

#endif
