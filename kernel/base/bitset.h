/* A set of small integers that is cheap to walk in order however sparse it is. */
#ifndef EPI_KERNEL_BITSET_H
#define EPI_KERNEL_BITSET_H

#include "kernel/base/context.h"

typedef struct {
    uint64_t *words;
    uint64_t *summary; /* a bit for each word that is not zero */
    int summary_count;
} epi_bitset;

/* Holds 0 to size - 1. */
static inline epi_bitset epi_bitset_new(epi_ctx *cx, int size) {
    const int summary_count = size / 4096 + 1;
    return (epi_bitset){EPI_NEW(cx, uint64_t, size / 64 + 2),
                        EPI_NEW(cx, uint64_t, summary_count + 1), summary_count};
}

static inline void epi_bitset_add(epi_bitset *set, int i) {
    set->words[i >> 6] |= UINT64_C(1) << (i & 63);
    set->summary[i >> 12] |= UINT64_C(1) << (i >> 6 & 63);
}

static inline void epi_bitset_remove(epi_bitset *set, int i) {
    if (!(set->words[i >> 6] &= ~(UINT64_C(1) << (i & 63))))
        set->summary[i >> 12] &= ~(UINT64_C(1) << (i >> 6 & 63));
}

static inline bool epi_bitset_has(const epi_bitset *set, int i) {
    return set->words[i >> 6] >> (i & 63) & 1;
}

/* The least member from `i` on, or -1. */
static inline int epi_bitset_next(const epi_bitset *set, int i) {
    const uint64_t rest = set->words[i >> 6] >> (i & 63);
    if (rest) return i + __builtin_ctzll(rest);
    const int word = (i >> 6) + 1;
    int block = word >> 6;
    uint64_t words = set->summary[block] >> (word & 63) << (word & 63);
    while (!words) {
        if (++block >= set->summary_count) return -1;
        words = set->summary[block];
    }
    const int found = 64 * block + __builtin_ctzll(words);
    return 64 * found + __builtin_ctzll(set->words[found]);
}

#define EPI_FOR_EACH_BIT(i, set)                                                                   \
    for (int i = epi_bitset_next(set, 0); (i) >= 0; (i) = epi_bitset_next(set, (i) + 1))

#endif
