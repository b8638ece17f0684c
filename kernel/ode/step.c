/* Taking a step with any method: choosing its size, and judging its error. */
#include "kernel/ode/ode.h"

#include <float.h>

/* A step that has to be below this fraction of a tick, or a tick that takes more attempts than
 * this, has collapsed. */
#define LEAST_STEP 1e-12
enum { MAX_ATTEMPTS_PER_TICK = 100000 };
/* Steps aim at an error of 2 to this power, in tolerances, since errors add up over steps. */
#define LOG_AIM (-3.5)
enum { STAGE_VECTORS = EPI_SLOPES - 2, POWER_ITERATIONS = 8 };

void epi_ode_step_create(epi_ode_step *step, epi_ode *ode) {
    *step = (epi_ode_step){.ode = ode};
    const size_t stride = (size_t)ode->stride;
    double **vectors[] = {&step->x0, &step->f0, &step->x1, &step->f1, &step->error, &step->spare};
    for (int i = 0; i < EPI_COUNT(vectors); i++) *vectors[i] = epi_new_lanes(ode->cx, stride, 0);
    step->dense = epi_new_lanes(ode->cx, (EPI_MAX_DEGREE + 1) * stride, 0);
    step->stages = epi_new_lanes(ode->cx, STAGE_VECTORS * stride, 0);
}

/* Newton's divided differences, then multiplied out. */
void epi_ode_step_fit(epi_ode_step *step, const double *nodes, const double *const *vectors,
                      int count) {
    step->degree = count - 1;
    for (int i = 0; i < step->ode->n; i++) {
        double c[EPI_MAX_DEGREE + 1];
        for (int j = 0; j < count; j++) c[j] = vectors[j - (j && nodes[j] == nodes[j - 1])][i];
        for (int k = 1; k < count; k++)
            for (int j = count - 1; j >= k; j--)
                c[j] = nodes[j] == nodes[j - k] ? step->h * vectors[j][i]
                                                : (c[j] - c[j - 1]) / (nodes[j] - nodes[j - k]);
        for (int k = count - 2; k >= 0; k--)
            for (int j = k; j < count - 1; j++) c[j] -= nodes[k] * c[j + 1];
        for (ptrdiff_t k = 0; k < count; k++) step->dense[k * step->ode->stride + i] = c[k];
    }
}

EPI_INLINE void values_of_degree(const epi_ode_step *step, int degree, double s, double *x) {
    const ptrdiff_t stride = step->ode->stride;
    const double *dense = step->dense;
    for (int i = 0; i < stride; i += EPI_LANES) {
        epi_lanes sum = EPI_LANES_AT(dense + degree * stride + i);
#pragma GCC unroll 4
        for (int k = degree - 1; k >= 0; k--) sum = sum * s + EPI_LANES_AT(dense + k * stride + i);
        EPI_LANES_AT(x + i) = sum;
    }
}

EPI_WIDE void epi_ode_step_values(const epi_ode_step *step, double s, double *x) {
    if (step->degree == EPI_USUAL_DEGREE)
        values_of_degree(step, EPI_USUAL_DEGREE, s, x);
    else
        values_of_degree(step, step->degree, s, x);
}

static double larger(double a, double b) { return a > b ? a : b; }

static double relative_error(const epi_ode_step *step, int i) {
    const double size = (fabs(step->x0[i]) + fabs(step->x1[i])) / 2;
    return fabs(step->error[i]) / epi_tolerance_at(step, i, size);
}

/* The largest error of any state, so that idle states do not dilute it. NaN if one is irregular. */
EPI_INLINE double error_of(const epi_ode_step *step) {
    const double *atol = epi_absolute_tolerances(step), half_rtol = step->ode->tolerances.rtol / 2;
    epi_lanes largest = {0}, poison = {0};
    int i = 0;
    do {
        const epi_lanes x = EPI_LANES_AT(step->x1 + i);
        const epi_lanes size = EPI_LANES_ABS(EPI_LANES_AT(step->x0 + i)) + EPI_LANES_ABS(x);
        const epi_lanes error = EPI_LANES_ABS(EPI_LANES_AT(step->error + i)) *
                                (1 / (EPI_LANES_AT(atol + i) + half_rtol * size));
        const epi_lane_bits is_larger = error > largest;
        largest =
            (epi_lanes)((is_larger & (epi_lane_bits)error) | (~is_larger & (epi_lane_bits)largest));
        poison += (error + x + EPI_LANES_AT(step->f1 + i)) * 0;
    } while ((i += EPI_LANES) < step->ode->stride);
    if (isnan((poison[0] + poison[2]) + (poison[1] + poison[3]))) return NAN;
    return larger(larger(largest[0], largest[2]), larger(largest[1], largest[3]));
}

static int worst_state(const epi_ode_step *step) {
    int worst = 0;
    for (int i = 1; i < step->ode->n; i++)
        if (relative_error(step, i) > relative_error(step, worst)) worst = i;
    return worst;
}

/* The bits of a positive double are its binary logarithm to within 0.09. That is good enough to
 * choose a step by, and every next step has to wait for it. */
#define BITS_OF_ONE (INT64_C(1023) << 52)

static double rough_log2(double x) {
    int64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return (double)(bits - BITS_OF_ONE) * 0x1p-52;
}

static double rough_exp2(double x) {
    const int64_t bits = (int64_t)(x * 0x1p52) + BITS_OF_ONE;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* A proportional-integral controller, which does not oscillate at the edge of stability. */
EPI_INLINE double growth_after(epi_ode_memory *memory, int order, double error) {
    const double excess = rough_log2(error) - LOG_AIM;
    const double factor = rough_exp2(0.2 / order * memory->log_error - 0.85 / order * excess);
    memory->log_error = excess > -10 ? excess : -10;
    return factor < 10 ? factor : 10;
}

double epi_ode_step_demand(const epi_ode_step *step, int order) {
    double sum = 0;
    for (int i = 0; i < step->ode->n; i++) {
        const double excess = rough_log2(relative_error(step, i)) - LOG_AIM;
        sum += excess < 0 ? rough_exp2(excess / order) : 1;
    }
    return sum;
}

static int irregular_state(const epi_ode_step *step) {
    const int state = epi_ode_irregular(step->ode, step->x1);
    return state >= 0 ? state : epi_ode_irregular(step->ode, step->f1);
}

/* An error that is too large may be only rounding. */
static double doubt(epi_ode_step *step, double error, const epi_ode_step_result *result) {
    if (!(error > 1) || result->rejections || step->ode->tolerances.share == 0) return error;
    epi_scales_doubt(step, step->x0, step->t0, step->h);
    return error_of(step);
}

static bool reject(epi_ode_step *step, int order, double error, epi_ode_step_result *result) {
    result->has_met_nan |= isnan(error);
    result->rejections++;
    step->memory->size =
        step->h * (isfinite(error) ? fmax(0.1, 0.8 * pow(error, -1.0 / order)) : 0.25);
    return false;
}

/* Returns whether the attempt is accepted, and leaves the size for the next in the memory. */
EPI_INLINE bool try_step(epi_ode_step *step, const epi_ode_method *method,
                         epi_ode_step_result *result) {
    const bool done = (step->ode->shortcut && step->ode->shortcut(step)) || method->attempt(step);
    if (!method->order) return true;
    double error = done ? error_of(step) : NAN;
    if (!(error <= 1) && !((error = doubt(step, error, result)) <= 1))
        return reject(step, method->order, error, result);
    epi_ode_memory *memory = step->memory;
    const double factor = growth_after(memory, method->order, error);
    /* A step that was cut short to meet a breakpoint says little against the longer one. */
    if (factor >= 1 && step->h * factor < memory->size) return true;
    memory->size = result->rejections && factor > 1 ? step->h : step->h * factor;
    return true;
}

static void fail(const epi_ode_step *step, epi_ode_step_result *result) {
    const int irregular = irregular_state(step);
    result->verdict = irregular < 0 ? EPI_STEP_COLLAPSED : EPI_STEP_IRREGULAR;
    result->culprit = irregular < 0 ? worst_state(step) : irregular;
}

__attribute__((noinline)) static void cross_tick(epi_ode_step *step, const epi_ode_method *method,
                                                 epi_ode_step_result *result) {
    const double start = step->t0, end = step->t1, resolution = step->ode->resolution;
    const size_t bytes = (size_t)step->ode->stride * sizeof(double);
    double done = 0, *x0 = step->dense, *f0 = step->dense + step->ode->stride;
    memcpy(x0, step->x0, bytes);
    memcpy(f0, step->f0, bytes);
    for (int attempts = 0; attempts < MAX_ATTEMPTS_PER_TICK; attempts++) {
        const double size = step->memory->size, left = resolution - done;
        if (size < LEAST_STEP * resolution || done + size == done) break;
        step->h = size >= left ? left : fmin(size, left / 2);
        step->t0 = start + done;
        step->t1 = step->h == left ? end : start + (done + step->h);
        epi_ode_step_result part = {0};
        if (!try_step(step, method, &part)) {
            result->rejections++;
            result->has_met_nan |= part.has_met_nan;
            continue;
        }
        if (step->h == left) {
            memcpy(step->x0, x0, bytes);
            memcpy(step->f0, f0, bytes);
            step->t0 = start;
            step->h = resolution;
            return;
        }
        done += step->h;
        epi_ode_step_advance(step);
    }
    fail(step, result);
}

/* Two even steps are better than a full one and a sliver. */
static epi_time span_of(double wanted, epi_time room) {
    if (wanted * 1.01 >= (double)room) return room;
    return wanted * 2 > (double)room ? room - room / 2 : (epi_time)(wanted + 0.5);
}

EPI_WIDE epi_ode_step_result epi_ode_step_take(epi_ode_step *step, const epi_ode_method *method,
                                               epi_time limit, bool may_give_up) {
    const double resolution = step->ode->resolution;
    step->degree = 0;
    step->t0 = (double)step->start * resolution;
    step->memory->steps++;
    if (method->take) return method->take(step, limit);
    epi_ode_step_result result = {0};
    epi_time room = limit - step->start;
    if (step->ode->tolerances.share > 0 || !step->memory->scales.count)
        epi_scales_follow(step, step->x0, step->t0, step->memory->size, step->is_fresh);
    for (;;) {
        const double wanted = method->order ? step->memory->size * (1 / resolution) : INFINITY;
        const bool is_short = wanted < 1 || room == 0;
        const epi_time span = is_short ? 1 : span_of(wanted, room);
        epi_ode_step_end_at(step, step->start + span);
        if (is_short && may_give_up)
            result.verdict = EPI_STEP_TOO_STIFF;
        else if (is_short)
            cross_tick(step, method, &result);
        if (is_short || try_step(step, method, &result)) break;
        room = span - 1;
    }
    if (!method->order && irregular_state(step) >= 0) fail(step, &result);
    return result;
}

/* The power method on differences, with each state measured in its own tolerances. It starts from
 * the error, which is mostly along the fastest mode. */
double epi_ode_fastest_rate(epi_ode_step *step, int *state) {
    epi_ode *ode = step->ode;
    double *direction = step->error, growth[2] = {0};
    const double nudge = sqrt(DBL_EPSILON) / fmax(ode->tolerances.rtol, sqrt(DBL_EPSILON) / 16);
    for (int round = 0;; round++) {
        double length = 0;
        for (int i = *state = 0; i < ode->n; i++) {
            const double size = fabs(direction[i]) / epi_tolerance_at(step, i, step->x1[i]);
            if (size > length) *state = i;
            if (!(size <= length)) length = size;
        }
        growth[round % 2] = length / nudge;
        if (!(length > 0) || !isfinite(length)) return 0;
        if (round == POWER_ITERATIONS) return sqrt(growth[0] * growth[1]);
        for (int i = 0; i < ode->n; i++) ode->x[i] = step->x1[i] + direction[i] / length * nudge;
        ode->rates(ode, step->t1, direction);
        for (int i = 0; i < ode->n; i++) direction[i] -= step->f1[i];
    }
}
