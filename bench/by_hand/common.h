/* What the hand-written programs share. Each takes a size, and prints its check value. */
#ifndef BENCH_COMMON_H
#define BENCH_COMMON_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline int size_argument(int argc, char **argv) {
    return argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2;
}

/* An optional second argument scales the tolerances, to get a reference answer. */
static inline double tightening(int argc, char **argv) {
    return argc > 2 ? strtod(argv[2], NULL) : 1;
}

static inline double lesser(double a, double b) { return a < b ? a : b; }

/* The i-th point of the golden-ratio sequence in [0, 1). */
static inline double spread(int i) { return fmod((i + 1) * 0.6180339887498949, 1); }

/* The same in [low, high), to nine decimals. */
static inline double scattered(int i, double low, double high) {
    return round(1e9 * (low + (high - low) * spread(i))) / 1e9;
}

/* The memory lasts until the program ends. */
static inline void *zeroed(int count, size_t size) {
    void *block = calloc((size_t)count, size);
    if (!block) abort();
    return block;
}

#endif
