/* Reduction that keeps spikes, after the M4 aggregation of line charts; and histograms. */
#include "output/recording/trace.h"

#include <math.h>

enum { FIRST, LAST, LOW_X, HIGH_X, LOW_Y, HIGH_Y, BREAK, KEEPERS };

epi_trace epi_trace_new(epi_ctx *cx, int capacity) {
    return (epi_trace){epi_alloc(cx, (size_t)capacity * sizeof(epi_sample)), 0, capacity};
}

/* Moves the keepers of [from, to) down to `kept`, and returns the new `kept`. */
static int keep_slice(epi_sample *s, int kept, int from, int to) {
    int keepers[KEEPERS] = {from, to - 1, from, from, from, from, from};
    for (int i = from + 1; i < to; i++) {
        if (!isfinite(s[i].at.y)) {
            keepers[BREAK] = i;
            continue;
        }
        const bool is_first = !isfinite(s[keepers[LOW_Y]].at.y);
        if (s[i].at.x < s[keepers[LOW_X]].at.x) keepers[LOW_X] = i;
        if (s[i].at.x >= s[keepers[HIGH_X]].at.x) keepers[HIGH_X] = i;
        if (is_first || s[i].at.y < s[keepers[LOW_Y]].at.y) keepers[LOW_Y] = i;
        if (is_first || s[i].at.y > s[keepers[HIGH_Y]].at.y) keepers[HIGH_Y] = i;
    }
    for (int next = from; next < to;) {
        const int current = next;
        s[kept++] = s[current];
        next = to;
        for (int k = 0; k < KEEPERS; k++)
            if (keepers[k] > current && keepers[k] < next) next = keepers[k];
    }
    return kept;
}

/* Cuts the keys into at most `slices` + 1 equal slices, and keeps of each the first and last
 * samples, the extremes of x and y, and one break. A picture that wide looks the same. */
static void reduce(epi_trace *trace, int slices) {
    if (trace->count < 2) return;
    epi_sample *s = trace->samples;
    const double origin = s[0].key, span = s[trace->count - 1].key - origin;
    /* With widths that are powers of two, each slice is a union of earlier ones. */
    const double width = span > 0 ? exp2(ceil(log2(span / slices))) : 1;
    int kept = 0;
    for (int from = 0, to; from < trace->count; from = to) {
        const double end = (floor((s[from].key - origin) / width) + 1) * width;
        for (to = from + 1; to < trace->count && s[to].key - origin < end; to++) {
        }
        kept = keep_slice(s, kept, from, to);
    }
    trace->reduced |= kept < trace->count;
    trace->count = kept;
}

void epi_trace_add(epi_trace *trace, epi_sample sample) {
    if (trace->count == trace->capacity) {
        /* The second pass makes room even if the keys are out of order. */
        reduce(trace, trace->capacity / (KEEPERS + 1));
        if (trace->count == trace->capacity)
            trace->count = keep_slice(trace->samples, 0, 0, trace->count);
    }
    trace->samples[trace->count++] = sample;
}

void epi_trace_extend(epi_trace *trace, epi_sample sample) {
    const epi_sample *end = trace->samples + trace->count;
    if (trace->count >= 2 && end[-1].at.y == sample.at.y && end[-2].at.y == sample.at.y)
        trace->count--;
    epi_trace_add(trace, sample);
}

epi_histogram epi_histogram_new(double origin, double width) {
    return (epi_histogram){origin, width > 0 ? width : 0x1p-200, .first = 1};
}

void epi_histogram_coarsen(epi_histogram *h) {
    epi_histogram wider = {h->origin, 2 * h->width, floor(h->first / 2), floor(h->last / 2)};
    for (int i = 0; i <= h->last - h->first; i++)
        wider.counts[(int)(floor((h->first + i) / 2) - wider.first)] += h->counts[i];
    if (h->first > h->last) wider.first = wider.last + 1;
    *h = wider;
}

void epi_histogram_add(epi_histogram *h, double value) {
    if (!isfinite(value - h->origin)) return;
    for (;; epi_histogram_coarsen(h)) {
        const double bin = floor((value - h->origin) / h->width);
        if (fabs(bin) > 0x1p30) continue;
        if (h->first > h->last) h->first = h->last = bin;
        if (fmax(bin, h->last) - fmin(bin, h->first) >= EPI_BINS) continue;
        if (bin < h->first) {
            const size_t shift = (size_t)(h->first - bin);
            memmove(h->counts + shift, h->counts, (EPI_BINS - shift) * sizeof *h->counts);
            memset(h->counts, 0, shift * sizeof *h->counts);
            h->first = bin;
        }
        h->last = fmax(bin, h->last);
        h->counts[(int)(bin - h->first)]++;
        return;
    }
}
