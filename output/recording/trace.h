/* Any number of samples in a fixed amount of memory. */
#ifndef EPI_OUTPUT_TRACE_H
#define EPI_OUTPUT_TRACE_H

#include "output/figure/figure.h"

/* `key` never decreases along a trace: it is the time, or the number of the sample. */
typedef struct {
    double key;
    epi_point at;
    double time;
} epi_sample;

typedef struct {
    epi_sample *samples;
    int count, capacity;
    bool reduced;
} epi_trace;

epi_trace epi_trace_new(epi_ctx *cx, int capacity);
void epi_trace_add(epi_trace *trace, epi_sample sample);
/* The same, but the inner samples of a level stretch are dropped. */
void epi_trace_extend(epi_trace *trace, epi_sample sample);

enum { EPI_BINS = 64 };

/* Counts in bins that double in width until they cover every value. */
typedef struct {
    double origin, width; /* bin k begins at origin + k * width */
    double first, last;   /* the bins in use; counts[0] is the first's */
    int64_t counts[EPI_BINS];
} epi_histogram;

/* A width of zero leaves it to the values. */
epi_histogram epi_histogram_new(double origin, double width);
void epi_histogram_add(epi_histogram *histogram, double value);
void epi_histogram_coarsen(epi_histogram *histogram);

#endif
