/* Polynomial interpolation in the past of a signal, never across an event. */
#include "actors/continuous/history.h"

#include <gsl/gsl_poly.h>

enum { STENCIL = 6 };
/* At worst, interpolating within a stencil errs this much less than extrapolating a step beyond. */
#define INTERPOLATION_GAIN 40.0
#define MAX_GROWTH 2.0
#define MAX_SHRINKAGE 0.25

/* Whether the signal runs smoothly from a sample to the next. */
static bool is_smooth_after(const epi_list *history, int index) {
    if (index < 0 || index + 1 >= epi_list_count(history)) return false;
    const epi_past_value *a = epi_sample_at(history, index), *b = epi_sample_at(history, index + 1);
    return a->tag.time != b->tag.time && a->value.kind == EPI_DOUBLE && b->value.kind == EPI_DOUBLE;
}

static double polynomial_at(const epi_list *history, int first, int count, epi_time time) {
    double times[STENCIL], values[STENCIL], differences[STENCIL];
    for (int i = 0; i < count; i++) {
        const epi_past_value *sample = epi_sample_at(history, first + i);
        times[i] = (double)(sample->tag.time - time);
        values[i] = sample->value.real;
    }
    gsl_poly_dd_init(differences, times, values, (size_t)count);
    return gsl_poly_dd_eval(differences, times, (size_t)count, 0);
}

static double interpolate_after(const epi_list *history, int index, epi_time time) {
    int first = index, count = 2;
    for (int i = 0; i < STENCIL; i++) {
        if (count < STENCIL && is_smooth_after(history, first - 1)) {
            first--;
            count++;
        }
        if (count < STENCIL && is_smooth_after(history, first + count - 1)) count++;
    }
    return polynomial_at(history, first, count, time);
}

static int last_not_after(const epi_list *history, epi_tag tag) {
    int low = 0, high = epi_list_count(history);
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        *(epi_tag_before(tag, epi_sample_at(history, middle)->tag) ? &high : &low) = middle;
    }
    return low;
}

epi_value epi_history_value(const epi_list *history, epi_tag tag) {
    const int index = last_not_after(history, tag);
    const epi_past_value *sample = epi_sample_at(history, index);
    if (!epi_tag_before(sample->tag, tag) || index + 1 == epi_list_count(history))
        return sample->value;
    if (!epi_is_present(epi_sample_at(history, index + 1)->value)) return epi_absent();
    if (sample->tag.time == tag.time || !is_smooth_after(history, index)) return sample->value;
    return epi_double(interpolate_after(history, index, tag.time));
}

void epi_history_forget(epi_list *history, epi_time time) {
    while (epi_list_count(history) > STENCIL && epi_sample_at(history, STENCIL)->tag.time < time)
        epi_list_shift(history);
}

double epi_history_spacing(const epi_list *history, double tolerance) {
    const int last = epi_list_count(history) - 1;
    const epi_past_value *latest = epi_sample_at(history, last);
    if (latest->value.kind != EPI_DOUBLE) return INFINITY;
    int known = 0;
    while (known < STENCIL && is_smooth_after(history, last - known - 1)) known++;
    if (!known) return 0;
    const double spacing = (double)(latest->tag.time - epi_sample_at(history, last - 1)->tag.time);
    if (known < STENCIL) return MAX_GROWTH * spacing;
    const double surprise =
        fabs(polynomial_at(history, last - known, known, latest->tag.time) - latest->value.real);
    const double allowed = INTERPOLATION_GAIN * tolerance * (1 + fabs(latest->value.real));
    return spacing *
           fmax(MAX_SHRINKAGE, fmin(MAX_GROWTH, 0.9 * pow(allowed / surprise, 1.0 / known)));
}
