/* Absolute tolerances that follow the scale of each state, so that units do not matter.
 *
 * A state's scale is the largest size that it has had. One that starts at zero has none at first,
 * and grows faster than a method could follow to a relative tolerance, as does a cell far from a
 * source of heat. While it is *young* in that way, it borrows the scale of the largest state, up to
 * 1. No tolerance is tighter than what rounding in the rate allows. */
#include "kernel/ode/ode.h"

#include <float.h>

#define NEGLIGIBLE 1e-30 /* of a scale */
#define SLIGHT 1e-6
#define GROWN_UP (-1.0)
enum { FIRST_STEPS = 32, SCALE_PERIOD = 8, NOISE_PERIOD = 128, NOISE_MARGIN = 4, LONG_TAIL = 16 };

/* The layout of memory->scales: four vectors, and then three numbers. */
typedef struct {
    double *atol, *peak, *noise;
    double *age; /* in seconds, since the last discontinuity at which it was zero; or GROWN_UP */
    struct tally {
        double calls, young, time;
    } * tally;
} scales;

static scales scales_of(const epi_ode_step *step) {
    const ptrdiff_t stride = step->ode->stride;
    double *all = (double *)step->memory->scales.items;
    return (scales){all, all + stride, all + 2 * stride, all + 3 * stride,
                    (struct tally *)(all + 4 * stride)};
}

static double larger(double a, double b) { return a > b ? a : b; }
static double smaller(double a, double b) { return a < b ? a : b; }

/* Many states may start ever smaller, as on a Gaussian, down to what is negligible and beyond. The
 * size below which they count as zero; or 0 if the small ones stand apart, as other units do. */
static double tail_of(const epi_ode *ode, const double *x) {
    double largest = 0;
    for (int i = 0; i < ode->n; i++) largest = larger(fabs(x[i]), largest);
    const double least = NEGLIGIBLE * smaller(largest, 1);
    int count = 0;
    for (int i = 0; i < ode->n; i++) count += x[i] != 0 && fabs(x[i]) < least;
    if (count < LONG_TAIL) return 0;
    for (double size = least; size < SLIGHT * smaller(largest, 1); size /= SLIGHT) {
        int i = 0;
        while (i < ode->n && !(fabs(x[i]) >= size && fabs(x[i]) * SLIGHT < size)) i++;
        if (i == ode->n) return 0;
    }
    return least;
}

static void create(epi_ode_step *step, const double *x, double t) {
    const epi_ode *ode = step->ode;
    const bool is_fixed = ode->tolerances.share == 0;
    epi_list_resize(ode->cx, &step->memory->scales, (epi_shape)EPI_SHAPE(double, 0, 0),
                    is_fixed ? ode->stride : 4 * ode->stride + 3);
    double *atol = (double *)step->memory->scales.items;
    for (int i = 0; i < ode->stride; i++) atol[i] = is_fixed ? ode->tolerances.atol : 1;
    for (int i = 0; is_fixed && i < ode->n; i++)
        if (ode->hints[i].nominal > 0) atol[i] *= ode->hints[i].nominal;
    if (is_fixed) return;
    const scales s = scales_of(step);
    s.tally->time = t;
    const double tail = tail_of(ode, x);
    for (int i = 0; i < ode->n; i++) {
        const epi_scale_hint hint = ode->hints[i];
        s.peak[i] = hint.nominal > 0 ? hint.nominal : fabs(x[i]);
        /* Nothing bounds the rounding of such a rate, so its state could be all noise. */
        if (hint.is_external && s.peak[i] == 0) s.peak[i] = 1;
        const bool is_in_tail = s.peak[i] < tail && hint.nominal == 0 && !hint.is_proportional;
        if (s.peak[i] > 0 && !is_in_tail) s.age[i] = GROWN_UP;
    }
}

/* It has grown up once it grows more slowly than the fourth power of its age. */
static double next_age(double age, double elapsed, double peak, double size, double least) {
    const double ratio = (age + elapsed) / age;
    return peak > least && size <= peak * ratio * ratio * ratio * ratio ? GROWN_UP : age + elapsed;
}

/* The rates a tick later. A state that leaves zero as a root of time, as under x' = sqrt(t), has
 * the same relative error in any first step, so it needs the scale that it is about to have. */
static const double *foresee(epi_ode_step *step, const double *x, double t) {
    epi_ode *ode = step->ode;
    memcpy(ode->x, x, (size_t)ode->n * sizeof *x);
    ode->tape_rates(ode, t, step->spare);
    for (int i = 0; i < ode->n; i++) ode->x[i] += x[i] == 0 ? ode->resolution * step->spare[i] : 0;
    ode->tape_rates(ode, t + ode->resolution, step->spare);
    return step->spare;
}

/* The far cells of a chain leave zero as high powers of time, which no step follows to a relative
 * tolerance. So a new state has at least this scale, from the state that moves most in a tick. */
static double first_scale(const epi_ode *ode, const double *foreseen) {
    double fastest = 0;
    for (int i = 0; foreseen && i < ode->n; i++)
        if (isfinite(foreseen[i])) fastest = larger(fabs(foreseen[i]), fastest);
    return SLIGHT * smaller(ode->resolution * fastest, 1);
}

/* `foreseen` may be NULL. */
static void update(epi_ode_step *step, const double *x, double t, double h, bool is_fresh,
                   const double *foreseen) {
    const epi_ode *ode = step->ode;
    const epi_tolerances given = ode->tolerances;
    const scales s = scales_of(step);
    double largest = NEGLIGIBLE;
    for (int i = 0; i < ode->n; i++) largest = larger(larger(s.peak[i], fabs(x[i])), largest);
    const double borrowed = smaller(largest, 1), most_noise = given.share * larger(largest, 1);
    const double elapsed = t - s.tally->time, least = NEGLIGIBLE * borrowed;
    const double first = larger(first_scale(ode, foreseen), least);
    int young = 0;
    for (int i = 0; i < ode->n; i++) {
        const double size = fabs(x[i]), peak = larger(size, s.peak[i]);
        const bool is_new = is_fresh && s.peak[i] == 0;
        if (is_new)
            s.age[i] = size > least ? GROWN_UP : 0;
        else if (s.age[i] != GROWN_UP && elapsed > 0)
            s.age[i] = next_age(s.age[i], elapsed, s.peak[i], size, least);
        s.peak[i] = peak;
        young += s.age[i] != GROWN_UP;
        /* A short first step shows whether one that starts to move needs to borrow at all. */
        double scale = is_new ? first : larger(peak, borrowed);
        if (is_new && foreseen && isfinite(foreseen[i]))
            scale = larger(scale, ode->resolution * fabs(foreseen[i]));
        if (s.age[i] == GROWN_UP)
            scale = given.is_strict && ode->hints[i].is_proportional ? NEGLIGIBLE * peak : peak;
        const double noise = smaller(NOISE_MARGIN * h * s.noise[i], most_noise);
        s.atol[i] = smaller(given.share * scale + noise + DBL_MIN, given.atol);
    }
    *s.tally = (struct tally){s.tally->calls, young, t};
}

static void measure_noise(epi_ode_step *step, const double *x, double t) {
    memcpy(step->ode->x, x, (size_t)step->ode->n * sizeof *x);
    step->ode->rounding(step->ode, t, scales_of(step).noise);
}

void epi_scales_follow(epi_ode_step *step, const double *x, double t, double h, bool is_fresh) {
    if (!step->memory->scales.count) create(step, x, t);
    if (step->ode->tolerances.share == 0) return;
    struct tally *tally = scales_of(step).tally;
    const int64_t calls = (int64_t)tally->calls++;
    if (calls % NOISE_PERIOD == 0) measure_noise(step, x, t);
    if (calls < FIRST_STEPS || calls % SCALE_PERIOD == 0 || tally->young > 0)
        update(step, x, t, h, is_fresh || !calls,
               !calls || (is_fresh && h == 0) ? foresee(step, x, t) : NULL);
}

void epi_scales_doubt(epi_ode_step *step, const double *x, double t, double h) {
    if (step->ode->tolerances.share == 0) return;
    measure_noise(step, x, t);
    update(step, x, t, h, step->is_fresh, step->is_fresh ? foresee(step, x, t) : NULL);
}
