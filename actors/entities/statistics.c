/* Means over time, and confidence intervals by the method of batch means. */
#include "actors/entities/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>

enum { LEAST_DOUBLINGS = 3 };

double epi_gauge_mean(epi_gauge g, epi_time start, epi_time now) {
    epi_gauge_add(&g, now, 0);
    return now > start ? g.area / (double)(now - start) : (double)g.level;
}

void epi_tally_double(epi_tally *t) {
    for (size_t i = 0; i < EPI_BATCHES; i++)
        t->sums[i] = i < EPI_BATCHES / 2 ? t->sums[2 * i] + t->sums[2 * i + 1] : 0;
    t->doublings++;
}

double epi_tally_mean(const epi_tally *t) {
    double total = 0;
    for (int i = 0; i < EPI_BATCHES; i++) total += t->sums[i];
    return t->count ? total / (double)t->count : 0;
}

double epi_tally_margin(const epi_tally *t) {
    if (t->doublings < LEAST_DOUBLINGS) return NAN;
    const size_t full = (size_t)(t->count >> t->doublings);
    const double deviation = ldexp(gsl_stats_sd(t->sums, 1, full), -(int)t->doublings);
    return gsl_cdf_tdist_Pinv(0.975, (double)full - 1) * deviation / sqrt((double)full);
}
