/* Keeping the pieces of a signal's past, and fitting windows to them. */
#include "kernel/support/past.h"

#include "kernel/base/simd.h"
#include "kernel/stepping.h"

#include <gsl/gsl_poly.h>
#include <stdlib.h>

#define USUAL_TOLERANCE 1e-8
/* In tolerances: a smaller step between two pieces is no jump. */
#define LEAST_JUMP 16
/* From commits. After an event nothing is known of how smooth the signal is, so the first step is
 * this much of the delay. Interpolating errs this much less than extrapolating a step does. */
#define FIRST_SPACING 0x1p-14
#define INTERPOLATION_GAIN 20
/* A delay shorter than this much of a step reads the latest piece that far beyond its end. */
#define GUESSED_SPACING 0.75
/* Between the ends of its steps a solver's quartic is off by about so much of the change in its
 * highest term. A window need not follow that, up to so many tolerances. */
#define QUARTIC_ERROR 0.0036
#define MOST_NOISE 4

enum { LAST = EPI_WINDOW_TERMS - 1, SPARE_PIECES = 64, DELAYS_PER_GUESS = 16 };

void epi_past_free(epi_past *past) { free(past->pieces); }

/* Pieces */

static double piece_end(const epi_piece *piece) {
    const double ticks = (double)(piece->end - piece->start);
    return ticks == piece->span ? epi_piece_value(piece, 1) : epi_piece_at(piece, ticks);
}

static epi_time recorded_until(const epi_past *past) {
    return past->count > past->first ? past->pieces[past->count - 1].end : past->is.begun;
}

static double last_value(const epi_past *past) {
    return past->count > past->first ? piece_end(&past->pieces[past->count - 1]) : past->is.before;
}

static bool jumps(const epi_past *past, double from, double to) {
    return !(fabs(to - from) <= LEAST_JUMP * past->is.tolerance * past->is.largest) &&
           !(isnan(from) && isnan(to)) && from != to;
}

static inline void cut_at(epi_past *past, epi_time t) {
    while (past->count > past->first && past->pieces[past->count - 1].start >= t) past->count--;
    if (recorded_until(past) > t && past->count > past->first)
        past->pieces[past->count - 1].end = t;
}

__attribute__((noinline)) static void make_room(epi_ctx *cx, epi_past *past) {
    if (past->first > past->count / 2) {
        past->count -= past->first;
        memmove(past->pieces, past->pieces + past->first,
                (size_t)past->count * sizeof *past->pieces);
        past->first = 0;
        return;
    }
    const int capacity = past->capacity < INT32_MAX / 4 ? 2 * past->capacity + 8 : 0;
    epi_piece *larger = capacity ? realloc(past->pieces, (size_t)capacity * sizeof *larger) : NULL;
    if (!larger) epi_raise(cx, "out of memory");
    past->pieces = larger;
    past->capacity = capacity;
}

/* A solver brackets a jump with a step of one tick, which therefore keeps its first value. */
epi_piece *epi_past_add(epi_ctx *cx, epi_past *past, epi_time start, epi_time end, double first,
                        int degree) {
    cut_at(past, start);
    if (fabs(first) > past->is.largest && isfinite(first)) past->is.largest = fabs(first);
    const bool follows_jump = jumps(past, last_value(past), first);
    if (past->count == past->capacity) make_room(cx, past);
    epi_piece *added = &past->pieces[past->count++];
    added->start = start;
    added->end = end;
    memset(added->c, 0, sizeof added->c);
    added->c[0] = first;
    added->degree = end - start == 1 ? 0 : degree;
    added->follows_jump = follows_jump;
    return added;
}

void epi_past_copy(epi_ctx *cx, epi_past *past, const epi_piece *piece) {
    epi_piece *added = epi_past_add(cx, past, piece->start, piece->end, *piece->c, piece->degree);
    added->span = piece->span;
    memcpy(added->c, piece->c, sizeof added->c);
}

/* Newton's divided differences, then multiplied out. */
epi_piece epi_piece_through(const epi_time *times, const double *values, int count, int from) {
    epi_piece piece = {times[from], times[count - 1], (double)(times[count - 1] - times[from]),
                       .degree = count - 1};
    double u[EPI_PIECE_DEGREE + 1] = {0};
    for (int i = 0; i < count; i++) u[i] = (double)(times[i] - piece.start) / piece.span;
    gsl_poly_dd_init(piece.c, u, values, (size_t)count);
#pragma GCC unroll 6
    for (int k = EPI_PIECE_DEGREE - 1; k >= 0; k--)
#pragma GCC unroll 6
        for (int j = k; j < EPI_PIECE_DEGREE; j++) piece.c[j] -= u[k] * piece.c[j + 1];
    return piece;
}

/* The last piece that starts at or before t, or else the first. */
static int piece_at(const epi_past *past, epi_time t) {
    int low = past->first;
    for (int count = past->count - low; count > 1; count -= count / 2)
        low += past->pieces[low + count / 2].start <= t ? count / 2 : 0;
    return low;
}

/* Recording from commits */

/* The next spacing follows from how far this sample is from where the earlier ones led. */
static void add_sample(epi_actor *a, epi_past *past, double input) {
    struct epi_past_state *s = &past->is;
    const epi_time now = epi_now(a);
    const double taken = (double)(now - s->times[s->samples - 1]);
    double growth = 2;
    s->is_checked = false;
    if (s->samples == EPI_PAST_STENCIL) {
        const epi_piece *previous = &past->pieces[past->count - 1];
        const double surprise =
            fabs(epi_piece_at(previous, (double)(now - previous->start)) - input);
        const double allowed = INTERPOLATION_GAIN * s->tolerance * fmax(s->largest, fabs(input));
        if (surprise > 0)
            growth = fmax(0.25, fmin(2, 0.9 * pow(allowed / surprise, 1.0 / EPI_PAST_STENCIL)));
        memmove(s->times, s->times + 1, sizeof s->times - sizeof *s->times);
        memmove(s->values, s->values + 1, sizeof s->values - sizeof *s->values);
        s->samples--;
    }
    s->times[s->samples] = now;
    s->values[s->samples++] = input;
    const epi_piece piece =
        epi_piece_through(s->times, s->values, (int)s->samples, (int)s->samples - 2);
    epi_past_copy(a->cx, past, &piece);
    s->spacing =
        growth > 1 && taken < s->spacing / 2 ? fmin(s->spacing, 8 * taken) : growth * taken;
}

static void record(epi_actor *a, epi_past *past, double input) {
    struct epi_past_state *s = &past->is;
    const epi_time now = epi_now(a);
    cut_at(past, now);
    const epi_time until = recorded_until(past);
    if (until < now && (!s->samples || s->times[s->samples - 1] != until || now - until == 1)) {
        s->values[0] =
            s->samples && s->times[s->samples - 1] == until ? s->latest : last_value(past);
        s->times[0] = until;
        s->samples = 1;
    }
    if (until < now) add_sample(a, past, input);
    s->latest = input;
    if (now - until > 1) return;
    s->samples = 1;
    s->times[0] = now;
    s->values[0] = input;
    s->spacing = 0;
}

/* Windows */

static void set_window(epi_past *past, const double *c, epi_time from, epi_time to,
                       double resolution) {
    epi_window *w = &past->window;
    const double low = epi_time_seconds(from, resolution), high = epi_time_seconds(to, resolution);
    const bool has_width = from != EPI_LONG_AGO && to > from;
    w->low = epi_double(low);
    w->high = epi_double(high);
    w->centre = epi_double(has_width ? (low + high) / 2 : high);
    w->scale = epi_double(has_width ? 2 / epi_time_seconds(to - from, resolution) : 0);
    for (int k = 0; k < EPI_WINDOW_TERMS; k++) w->c[k] = epi_double(c[k]);
    past->is.known = past->is.end = to;
}

/* As on the tape, for a number or for lanes. */
#define CUBIC(c, k, u, u2) ((c(k) + c((k) + 1) * (u)) + (c((k) + 2) + c((k) + 3) * (u)) * (u2))
#define POLYNOMIAL(c, u, u2, u4)                                                                   \
    (CUBIC(c, 0, u, u2) +                                                                          \
     (CUBIC(c, 4, u, u2) + (CUBIC(c, 8, u, u2) + CUBIC(c, 12, u, u2) * (u4)) * (u4)) * (u4))

static double window_at(const epi_window *w, double seconds) {
    const double u = (seconds - w->centre.real) * w->scale.real, u2 = u * u;
#define OF_WINDOW(k) w->c[k].real
    return POLYNOMIAL(OF_WINDOW, u, u2, u2 * u2);
}

/* cos(pi k / LAST) */
#define QUARTER(sign)                                                                              \
    (sign) * 0.9781476007338057, (sign)*0.9135454576426009, (sign)*0.8090169943749475,             \
        (sign)*0.6691306063588582, (sign)*0.5, (sign)*0.30901699437494745,                         \
        (sign)*0.10452846326765347
#define QUARTER_BACK(sign)                                                                         \
    (sign) * 0.10452846326765347, (sign)*0.30901699437494745, (sign)*0.5,                          \
        (sign)*0.6691306063588582, (sign)*0.8090169943749475, (sign)*0.9135454576426009,           \
        (sign)*0.9781476007338057
static const double COSINES[2 * LAST] = {1,  QUARTER(1),  QUARTER_BACK(-1),
                                         -1, QUARTER(-1), QUARTER_BACK(1)};

typedef struct {
    const epi_piece *first, *end;
    double width, size;                 /* in ticks; the largest of its values */
    double chebyshev[EPI_WINDOW_TERMS]; /* of the interpolant at Lobatto's points */
    double c[EPI_WINDOW_TERMS];
    int degree;
} fit;

EPI_INLINE void interpolate(fit *f) {
    double v[EPI_WINDOW_TERMS], size = 0, from = 0;
    const epi_piece *piece = f->first;
    double next = piece + 1 < f->end ? (double)(piece[1].start - f->first->start) : INFINITY;
    for (int k = LAST; k >= 0; k--) {
        const double at = (COSINES[k] + 1) / 2 * f->width;
        while (next <= at) {
            from = next;
            next = ++piece + 1 < f->end ? (double)(piece[1].start - f->first->start) : INFINITY;
        }
        v[k] = epi_piece_at(piece, at - from);
        size = fabs(v[k]) > size ? fabs(v[k]) : size;
    }
    f->size = size;
    /* Less the first value, so that a constant stays exact; and by halves, from symmetry. */
    epi_lanes sums[EPI_WINDOW_TERMS / EPI_LANES] = {0};
#pragma GCC unroll 8
    for (int k = 0; k < EPI_WINDOW_TERMS / 2; k++) {
        const double even = (v[k] - v[LAST]) + (v[LAST - k] - v[LAST]), odd = v[k] - v[LAST - k];
#define WEIGHT(j) (COSINES[(j)*k % (2 * LAST)] * ((j) % LAST ? 2.0 : 1.0) / (k ? LAST : 2 * LAST))
#pragma GCC unroll 4
        for (int j = 0; j < EPI_WINDOW_TERMS; j += EPI_LANES)
            sums[j / EPI_LANES] +=
                (epi_lanes){even, odd, even, odd} *
                (epi_lanes){WEIGHT(j), WEIGHT(j + 1), WEIGHT(j + 2), WEIGHT(j + 3)};
    }
    memcpy(f->chebyshev, sums, sizeof sums);
    f->chebyshev[0] += v[LAST];
}

/* The coefficients of Chebyshev's polynomials, in pairs: T0 + T1, T2 + T3, and so on. */
static const double CHEBYSHEV[EPI_WINDOW_TERMS / 2][EPI_WINDOW_TERMS] = {
    {1, 1},
    {-1, -3, 2, 4},
    {1, 5, -8, -20, 8, 16},
    {-1, -7, 18, 56, -48, -112, 32, 64},
    {1, 9, -32, -120, 160, 432, -256, -576, 128, 256},
    {-1, -11, 50, 220, -400, -1232, 1120, 2816, -1280, -2816, 512, 1024},
    {1, 13, -72, -364, 840, 2912, -3584, -9984, 6912, 16640, -6144, -13312, 2048, 4096},
    {-1, -15, 98, 560, -1568, -6048, 9408, 28800, -26880, -70400, 39424, 92160, -28672, -61440,
     8192, 16384},
};

EPI_INLINE void expand(fit *f) {
    epi_lanes sums[EPI_WINDOW_TERMS / EPI_LANES] = {0};
    for (int j = f->degree + 1; j <= LAST; j++) f->chebyshev[j] = 0;
#pragma GCC unroll 8
    for (int j = LAST - 1; j >= 0; j -= 2) {
        const double even = f->chebyshev[j], odd = f->chebyshev[j + 1];
#pragma GCC unroll 4
        for (int k = 0; k <= j; k += EPI_LANES)
            sums[k / EPI_LANES] +=
                (epi_lanes){even, odd, even, odd} * EPI_LANES_AT(CHEBYSHEV[j / 2] + k);
    }
    memcpy(f->c, sums, sizeof sums);
}

/* At the starts of all pieces, and at their middles too if they are few. */
EPI_INLINE bool agrees(const fit *f, double allowed) {
    const int count = (int)(f->end - f->first), checks = count < LAST / 2 ? 2 * count : count;
    for (int i = 0; i < checks; i += EPI_LANES) {
        epi_lanes ticks, values;
#pragma GCC unroll 4
        for (int k = 0; k < EPI_LANES; k++) {
            const int check = i + k < checks ? i + k : 0;
            const epi_piece *piece = f->first + (check < count ? check : check - count);
            const double within = check < count ? 0 : (double)(piece->end - piece->start) / 2;
            ticks[k] = (double)(piece->start - f->first->start) + within;
            values[k] = check < count ? *piece->c : epi_piece_at(piece, within);
        }
        const epi_lanes u = 2 * ticks / f->width - 1, u2 = u * u;
#define OF_FIT(k) f->c[k]
        const epi_lane_bits is_near =
            EPI_LANES_ABS(POLYNOMIAL(OF_FIT, u, u2, u2 * u2) - values) <= allowed;
        if (!(is_near[0] & is_near[1] & is_near[2] & is_near[3])) return false;
    }
    return true;
}

EPI_INLINE double noise_of(const fit *f) {
    double most = 0;
    for (const epi_piece *a = f->first, *b = a + 1; b < f->end; a++, b++) {
        if (a->degree != 4 || b->degree != 4) return 0;
        const double ratio = a->span / b->span, square = ratio * ratio;
        const double change =
            fabs(a->c[4] - b->c[4] * square * square) * (a->span / (a->span + b->span));
        most = change > most ? change : most;
    }
    return QUARTIC_ERROR * most;
}

/* One piece always fits. To be extrapolated, a fit leaves out the terms that are only noise. */
EPI_WIDE static bool fits(const epi_past *past, fit *f, int first, int count, bool is_guess) {
    f->first = &past->pieces[first];
    f->end = f->first + count;
    f->degree = count == 1 ? f->first->degree : LAST;
    f->width = (double)(f->end[-1].end - f->first->start);
    interpolate(f);
    const double least = 1e-3 * past->is.largest;
    double allowed = past->is.tolerance * (f->size > least ? f->size : least);
    const double noise = is_guess ? 0 : noise_of(f);
    allowed += noise < MOST_NOISE * allowed ? noise : MOST_NOISE * allowed;
    if (count > 1 && !(fabs(f->chebyshev[LAST]) + fabs(f->chebyshev[LAST - 1]) <= allowed))
        return false;
    while (is_guess && count > 1 && f->degree > 1 && fabs(f->chebyshev[f->degree]) <= allowed / 16)
        f->degree--;
    expand(f);
    return count == 1 || agrees(f, allowed);
}

/* A delay shorter than the steps that the solver could take reads a guess at the future, from a
 * window that reaches back. The director checks the guess against each step. */
static void extrapolate(epi_actor *a, epi_past *past, int needed, bool was_guess) {
    int count = needed;
    while (count < SPARE_PIECES && past->count - count > past->first &&
           !past->pieces[past->count - count].follows_jump)
        count++;
    /* Where a long history has given no guess, one is tried only now and then. */
    const epi_time delay = past->is.delay;
    if (count == SPARE_PIECES && !was_guess && delay && epi_now(a) / delay % DELAYS_PER_GUESS)
        return;
    fit f;
    while (!fits(past, &f, past->count - count, count, true)) {
        if (count == needed) return;
        count = count / 2 > needed ? count / 2 : needed;
    }
    const double order = f.degree < 2 ? 2 : f.degree, beyond = 2 * f.width / (order * order);
    if (beyond < (double)delay) return;
    set_window(past, f.c, f.first->start, f.end[-1].end, a->run->resolution);
    past->is.end += (epi_time)beyond + 1;
}

/* Returns whether the signal jumps at the start of the new window. */
static bool open_window(epi_actor *a, epi_past *past, epi_time then) {
    struct epi_past_state *s = &past->is;
    const double resolution = a->run->resolution;
    const epi_time now = epi_now(a);
    double constant[EPI_WINDOW_TERMS] = {then < s->begun ? s->before : s->latest};
    if (then < s->begun || past->count == past->first ||
        (then >= now && jumps(past, last_value(past), s->latest))) {
        const double old = window_at(&past->window, epi_seconds(a, then));
        set_window(past, constant, then < s->begun ? EPI_LONG_AGO : now,
                   then < s->begun ? s->begun : now, resolution);
        s->end += then >= s->begun;
        return jumps(past, old, *constant);
    }
    const int first = piece_at(past, then);
    const int64_t wanted = s->reach + s->reach / 8 + 1;
    int count = 1;
    while (count < wanted && first + count < past->count &&
           !past->pieces[first + count].follows_jump)
        count++;
    const int available = count;
    fit f;
    while (!fits(past, &f, first, count, false)) count -= count / 8 + 1;
    if (count < available || available == wanted)
        s->reach = count < available ? count - count / 8 : count;
    const bool was_guess = s->known < s->end;
    const bool has_jumped = jumps(past, window_at(&past->window, epi_seconds(a, then)),
                                  epi_piece_at(f.first, (double)(then - f.first->start)));
    set_window(past, f.c, f.first->start, f.end[-1].end, resolution);
    if (first + count == past->count && s->is_checked && count <= 2)
        extrapolate(a, past, count, was_guess);
    if (count == 1 && s->end == now && GUESSED_SPACING * s->spacing > (double)s->delay)
        s->end += (epi_time)(GUESSED_SPACING * s->spacing);
    s->end += s->end + s->delay <= now;
    past->window.high = epi_double(epi_seconds(a, s->end));
    return has_jumped;
}

void epi_past_start(epi_actor *a, epi_past *past, double before) {
    const epi_step *step = epi_step_of(a);
    const double rtol = a->run->settings.rtol, constant[EPI_WINDOW_TERMS] = {before};
    past->first = past->count = 0;
    past->is = (struct epi_past_state){epi_now(a),
                                       .due = EPI_LONG_AGO,
                                       .jumped_at = EPI_LONG_AGO,
                                       .before = before,
                                       .latest = before,
                                       .largest = isfinite(before) ? fabs(before) : 0,
                                       .tolerance = step && !step->locates ? step->tolerance
                                                    : rtol > 0             ? rtol
                                                                           : USUAL_TOLERANCE};
    set_window(past, constant, EPI_LONG_AGO, epi_now(a), a->run->resolution);
    past->window.longest = epi_double(INFINITY);
}

bool epi_past_commit(epi_actor *a, epi_past *past, double input, double delay, bool is_fixed) {
    struct epi_past_state *s = &past->is;
    const epi_time now = epi_now(a);
    if (!(delay >= 0)) epi_fail(a, "a delay must not be negative, and is %g", delay);
    const epi_time trusted = epi_past_trust(past, a->run->resolution);
    const epi_time earlier_delay = s->delay;
    const bool is_news = jumps(past, s->latest, input);
    record(a, past, input);
    s->delay = epi_time_nearest(delay, a->run->resolution);
    const epi_time then = epi_time_add(now, -s->delay);
    const double seconds = epi_seconds(a, now) - delay;
    const bool is_spent = is_fixed
                              ? then >= s->end
                              : seconds > past->window.high.real || seconds < past->window.low.real;
    const bool is_wrong =
        s->known < s->end &&
        (trusted <= now || (!s->delay && jumps(past, window_at(&past->window, seconds), input)));
    const epi_time wanted = is_fixed                          ? then
                            : seconds < past->window.low.real ? epi_time_add(then, -1)
                            : is_spent && then < s->end       ? s->end
                                                              : then;
    /* Between two ticks, a delay that varies could go to and fro between windows for ever. */
    const bool has_jumped = (is_spent || is_wrong) && open_window(a, past, wanted) &&
                            (is_news || s->jumped_at != now || s->delay != earlier_delay);
    if (is_spent || is_wrong) s->opened = then;
    if (has_jumped) s->jumped_at = now;
    s->due = is_fixed ? epi_time_add(s->end, s->delay) : EPI_NEVER;
    while (is_fixed && past->count - past->first > SPARE_PIECES &&
           past->pieces[past->first].end < then)
        past->first++;

    const double spacing =
        fmax(s->spacing, fmax(4, FIRST_SPACING * (double)(s->delay ? s->delay : now - s->begun)));
    const double room = is_fixed ? (double)(s->due - now)
                                 : fmax(4, fmax((double)s->delay / 2, GUESSED_SPACING * spacing));
    past->window.longest = epi_double(fmax(1, fmin(spacing, room)) * a->run->resolution);
    return has_jumped;
}

void epi_past_hurry(epi_past *past, epi_time now) {
    struct epi_past_state *s = &past->is;
    const epi_window *w = &past->window;
    if (s->due == EPI_NEVER || s->due <= now || s->known < s->end || w->scale.real == 0) return;
    const epi_time then = now - s->delay;
    if (then <= s->opened + (s->end - s->opened) / 4) return;
    s->known = s->end = then;
    s->due = now;
}

/* Reading */

/* Well outside the window, where a delay has jumped, the pieces have the answer. */
double epi_past_at(const epi_actor *a, const epi_past *past, double seconds) {
    const epi_window *w = &past->window;
    const double resolution = a->run->resolution, margin = 4 * resolution + 0x1p-50 * fabs(seconds);
    if (!(seconds < w->low.real - margin || seconds > w->high.real + margin))
        return window_at(w, seconds);
    const epi_time t = epi_time_nearest(seconds, resolution);
    if (t < past->is.begun || past->count == past->first)
        return t < past->is.begun ? past->is.before : past->is.latest;
    const epi_piece *piece = &past->pieces[piece_at(past, t)];
    return epi_piece_at(piece, fmin((double)(t - piece->start), 2 * piece->span));
}

epi_time epi_past_trust(const epi_past *past, double resolution) {
    enum { CHECKS = 8 };
    const struct epi_past_state *s = &past->is;
    if (s->known >= s->end || past->count == past->first) return EPI_NEVER;
    epi_time good = s->known;
    for (int i = piece_at(past, s->known); i < past->count; i++) {
        const epi_piece *piece = &past->pieces[i];
        for (int k = 0; k <= CHECKS && piece->end > s->known; k++) {
            const double ticks = floor(piece->span * k / CHECKS);
            const epi_time t = piece->start + (epi_time)ticks;
            if (t > s->end) return EPI_NEVER;
            const double error = fabs(window_at(&past->window, epi_time_seconds(t, resolution)) -
                                      epi_piece_at(piece, ticks));
            if (error > 4 * s->tolerance * s->largest) return epi_time_add(k ? good : t, s->delay);
            good = t;
        }
    }
    return EPI_NEVER;
}

/* Snapshots */

typedef struct {
    epi_list pieces;
    double window[sizeof(epi_window) / sizeof(epi_value)];
    struct epi_past_state is;
} saved;

void epi_past_save(epi_ctx *cx, const epi_past *past, epi_list *list) {
    saved *item = epi_list_push(cx, list, (epi_shape)EPI_SHAPE(saved, 0, 1));
    epi_value tokens[EPI_COUNT(item->window)];
    *item = (saved){.is = past->is};
    memcpy(tokens, &past->window, sizeof tokens);
    for (int i = 0; i < EPI_COUNT(tokens); i++) item->window[i] = tokens[i].real;
    for (int i = past->first; i < past->count; i++)
        *(epi_piece *)epi_list_push(cx, &item->pieces, (epi_shape)EPI_SHAPE(epi_piece, 0, 0)) =
            past->pieces[i];
}

void epi_past_restore(epi_actor *a, epi_past *past, const epi_list *list, int index) {
    static const saved blank;
    const saved *item = list->count ? epi_list_at(list, index) : &blank;
    bool is_sound =
        !list->count || (index < epi_list_count(list) && list->shape.size == sizeof *item &&
                         list->shape.lists == 1 && !list->shape.tokens);
    is_sound = is_sound && (!item->pieces.count || item->pieces.shape.size == sizeof(epi_piece)) &&
               (uint64_t)item->is.samples <= EPI_PAST_STENCIL &&
               (item->is.samples < 2 || item->pieces.count) &&
               (uint64_t)item->is.reach <= INT32_MAX;
    for (int i = 0; is_sound && i < epi_list_count(&item->pieces); i++) {
        if (past->count == past->capacity) make_room(a->cx, past);
        past->pieces[past->count] = *(const epi_piece *)epi_list_at(&item->pieces, i);
        is_sound = (unsigned)past->pieces[past->count++].degree <= EPI_PIECE_DEGREE;
    }
    if (!is_sound)
        epi_raise_at(a->cx, EPI_FAULT_USAGE, a->site,
                     "the saved state is damaged, or belongs to another model");
    epi_value tokens[EPI_COUNT(item->window)];
    for (int i = 0; i < EPI_COUNT(tokens); i++) tokens[i] = epi_double(item->window[i]);
    memcpy(&past->window, tokens, sizeof tokens);
    past->is = item->is;
}
