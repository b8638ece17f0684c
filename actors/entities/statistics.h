/* Running statistics in fixed space. */
#ifndef EPI_ACTORS_ENTITIES_STATISTICS_H
#define EPI_ACTORS_ENTITIES_STATISTICS_H

#include "kernel/base/time.h"

/* A level that changes at instants, and its integral in ticks. */
typedef struct {
    int64_t level, peak; /* a level that lasts no time sets no peak */
    epi_time since;
    double area;
} epi_gauge;

static inline void epi_gauge_add(epi_gauge *g, epi_time now, int64_t change) {
    if (now > g->since) {
        g->area += (double)g->level * (double)(now - g->since);
        g->since = now;
        if (g->level > g->peak) g->peak = g->level;
    }
    g->level += change;
}

/* The mean over time from `start` to `now`; the level itself if no time has passed. */
double epi_gauge_mean(epi_gauge g, epi_time start, epi_time now);

/* Observations, summed in batches that double in size whenever all are full. Successive waits are
 * correlated, but the means of long batches hardly are. */
enum { EPI_BATCHES = 32 };
typedef struct {
    int64_t count;
    int64_t doublings;
    double sums[EPI_BATCHES];
} epi_tally;

void epi_tally_double(epi_tally *t);
static inline void epi_tally_add(epi_tally *t, double x) {
    if (t->count >> t->doublings == EPI_BATCHES) epi_tally_double(t);
    t->sums[t->count++ >> t->doublings] += x;
}

/* Zero if there are no observations. */
double epi_tally_mean(const epi_tally *t);
/* Half the width of a 95% confidence interval for the mean; NaN if the batches are too short. */
double epi_tally_margin(const epi_tally *t);

#endif
