/* The past of a continuous signal, for a delay.
 *
 * It is kept as pieces of polynomials: those of a solver's dense output, or else those through the
 * values at commits. What the delay gives is one polynomial of high degree, the window, which fits
 * as many pieces as it can to the solver's tolerance. That is on the tape, so guards on it are
 * bounded, and a step has to end only where a window does. */
#ifndef EPI_KERNEL_PAST_H
#define EPI_KERNEL_PAST_H

#include "kernel/actor.h"

enum { EPI_PIECE_DEGREE = 6, EPI_WINDOW_TERMS = 16, EPI_PAST_STENCIL = 6 };

/* The sum of c[k] u^k, where u is the ticks since `start` over `span`. */
typedef struct {
    epi_time start, end;
    double span, c[EPI_PIECE_DEGREE + 1];
    int32_t degree, follows_jump;
} epi_piece;

/* A polynomial in (s - centre) scale, where s is the time less the delay, from `low` to `high`. */
typedef struct {
    epi_value centre, scale, low, high, c[EPI_WINDOW_TERMS];
    epi_value longest; /* the next step, if the past is kept from commits */
} epi_window;

/* It belongs in an actor's cache, since a tape reads it. A zeroed one is ready to be started. */
typedef struct epi_past {
    epi_window window;
    struct epi_past_state {
        epi_time begun, known; /* the window is a guess after `known` */
        epi_time opened;       /* the time, less the delay, at which the window came into use */
        epi_time end;          /* of the window */
        epi_time due;          /* for the next window; never, if the delay varies */
        epi_time delay;        /* as of the latest window */
        epi_time jumped_at;
        double before, latest, largest, tolerance;
        int64_t is_checked; /* the director records, and checks guesses */
        int64_t reach;      /* how many pieces the latest window took */
        /* The latest commits since an event: */
        int64_t samples;
        epi_time times[EPI_PAST_STENCIL];
        double values[EPI_PAST_STENCIL], spacing;
    } is;
    epi_piece *pieces; /* from `first` to `count` */
    int first, count, capacity;
} epi_past;

/* Recording. Times are those of the actor's clock. */

void epi_past_start(epi_actor *a, epi_past *past, double before);
void epi_past_free(epi_past *past);
/* Replaces all from `start` on. The span and the other coefficients are the caller's to fill. */
epi_piece *epi_past_add(epi_ctx *cx, epi_past *past, epi_time start, epi_time end, double first,
                        int degree);
void epi_past_copy(epi_ctx *cx, epi_past *past, const epi_piece *piece);
/* The polynomial through `count` values at rising times, from times[from] to the last. */
epi_piece epi_piece_through(const epi_time *times, const double *values, int count, int from);
static inline double epi_piece_value(const epi_piece *piece, double u) {
    const double *c = piece->c;
    if (piece->degree == 4) return (((c[4] * u + c[3]) * u + c[2]) * u + c[1]) * u + c[0];
    double sum = c[piece->degree];
    for (int k = piece->degree - 1; k >= 0; k--) sum = sum * u + c[k];
    return sum;
}
static inline double epi_piece_at(const epi_piece *piece, double ticks_since_start) {
    return epi_piece_value(piece, ticks_since_start / piece->span);
}

/* For each commit of the actor. Returns whether the delayed signal jumps, and so needs a microstep.
 * Only a delay that is not `is_fixed` keeps the whole past. */
bool epi_past_commit(epi_actor *a, epi_past *past, double input, double delay, bool is_fixed);

/* Makes the next window due now, if a good part of this one has been used. */
void epi_past_hurry(epi_past *past, epi_time now);

/* Reading */

/* The signal at a time in seconds. */
double epi_past_at(const epi_actor *a, const epi_past *past, double seconds);
/* Where a step that has just been recorded must end, because the window guessed wrong. */
epi_time epi_past_trust(const epi_past *past, double resolution);

/* Snapshots: each past is one item of the list. */

void epi_past_save(epi_ctx *cx, const epi_past *past, epi_list *list);
void epi_past_restore(epi_actor *a, epi_past *past, const epi_list *list, int index);

#endif
