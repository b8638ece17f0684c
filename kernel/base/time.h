/* Superdense time: whole ticks of the model's resolution, and a microstep. */
#ifndef EPI_KERNEL_TIME_H
#define EPI_KERNEL_TIME_H

#include "kernel/base/context.h"

#include <math.h>

typedef int64_t epi_time;
#define EPI_NEVER INT64_MAX
#define EPI_LONG_AGO (-INT64_MAX)

typedef struct {
    epi_time time;
    int64_t microstep;
} epi_tag;

static inline bool epi_time_is_finite(epi_time t) { return t != EPI_NEVER && t != EPI_LONG_AGO; }

static inline bool epi_tag_before(epi_tag a, epi_tag b) {
    return a.time < b.time || (a.time == b.time && a.microstep < b.microstep);
}

/* Infinities absorb, and a sum that overflows becomes one. */
static inline epi_time epi_time_add(epi_time a, epi_time b) {
    epi_time sum;
    if (((uint64_t)a | (uint64_t)b) >> 62 == 0) return a + b;
    if (!epi_time_is_finite(a)) return a;
    if (!epi_time_is_finite(b)) return b;
    if (__builtin_add_overflow(a, b, &sum) || sum == INT64_MIN)
        return b > 0 ? EPI_NEVER : EPI_LONG_AGO;
    return sum;
}

static inline double epi_time_seconds(epi_time t, double resolution) {
    if (epi_time_is_finite(t)) return (double)t * resolution;
    return t > 0 ? INFINITY : -INFINITY;
}

/* The nearest tick, ties going up. What 64 bits cannot hold, and NaN, becomes infinite. */
static inline epi_time epi_time_nearest(double seconds, double resolution) {
    const double ticks = seconds / resolution;
    if (!(fabs(ticks) < 0x1p63)) return ticks < 0 ? EPI_LONG_AGO : EPI_NEVER;
    const epi_time whole = (epi_time)ticks;
    const double rest = ticks - (double)whole;
    return whole + (rest >= 0.5) - (rest < -0.5);
}

/* The same, but NaN and finite times out of range fail. */
static inline epi_time epi_time_of(epi_ctx *cx, double seconds, double resolution) {
    const epi_time t = epi_time_nearest(seconds, resolution);
    if (epi_time_is_finite(t) || isinf(seconds)) return t;
    if (isnan(seconds)) epi_raise(cx, "a time is NaN");
    epi_raise(cx,
              "the time %g does not fit 64 bits at a resolution of %g; set the director's "
              "timeResolution to %g",
              seconds, resolution, pow(10, ceil(log10(fabs(seconds))) - 18));
}

#endif
