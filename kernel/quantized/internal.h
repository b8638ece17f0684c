/* What the files of the quantized-state integrator share. */
#ifndef EPI_KERNEL_QUANTIZED_INTERNAL_H
#define EPI_KERNEL_QUANTIZED_INTERNAL_H

#include "kernel/base/agenda.h"
#include "kernel/base/bitset.h"
#include "kernel/quantized/quantized.h"
#include "kernel/tape/interval.h"

#define EPI_QSS_INLINE __attribute__((always_inline)) static inline

/* The run state of one equation. x is anchored at tx, which is when the rate was last expanded. */
typedef struct {
    double x[EPI_SERIES_ORDER + 1], q[EPI_SERIES_ORDER];
    epi_time tx, tq, due;
    double low, high;  /* the band that x - q keeps within */
    double reach;      /* the seconds for which a truncated rate is trusted */
    int32_t hurried;   /* events in a row that came a tick apart */
    bool is_truncated; /* the rate's series goes on beyond the order */
    bool is_review;    /* the event that is due is the end of the reach */
    uint8_t fault;     /* the rate is EPI_QSS_NAN or EPI_QSS_INFINITE */
} epi_trajectory;
enum { EPI_QSS_NAN = 1, EPI_QSS_INFINITE };

/* The run state of one guard. */
typedef struct {
    epi_time due;
    epi_time patience; /* the least wait, which grows while rounding hides the guard's movement */
    double value, reach;
    int64_t side; /* 0 until it is first examined */
} epi_guard_state;

/* Operands are slots. The results of a cone's operations go to consecutive slots. */
typedef struct {
    int32_t op, a, b, c;
} epi_operation;

/* The operations that one rate or guard needs. */
typedef struct {
    const epi_operation *code;
    const int *states; /* those that it reads, which are loaded into the first scratch slots */
    int length, state_count;
    int result; /* a slot */
    bool reads_time;
} epi_cone;

typedef struct {
    epi_cone rate;
    epi_ints readers, guards; /* the other equations, and the guards, that depend on this state */
    double absolute, relative;
    bool reads_itself, is_followed;
    bool is_doubted, has_jumped; /* it is listed so */
} epi_qss_node;

typedef struct {
    epi_cone cone;
    const epi_switch *of_switch; /* NULL for one of the problem's guards */
    int needed, live;            /* slots */
} epi_sentry;

/* Those that depend on a held leaf. */
typedef struct {
    epi_ints equations, guards;
} epi_audience;

/* The latest series of external rates. */
typedef struct {
    epi_time time; /* of the cone that is being run */
    epi_time known_time;
    int known_degree; /* -1 if nothing is known */
    epi_series *q;    /* by state: along which they were taken */
    double *x, *rates[EPI_SERIES_ORDER];
    double spacing;
} epi_samples;
/* The one operation in the cone of an external rate, which loads only its own state. */
#define EPI_OP_EXTERNAL EPI_OP_COUNT

struct epi_qss {
    epi_trajectory *tracks;
    epi_qss_node *nodes;
    /* One for each term of the smoothed tape, of which those of its leaves are used; then scratch.
     */
    epi_series *slots;
    int scratch, time_slot;
    double resolution, ticks_per_second;
    epi_time now;
    epi_agenda agenda; /* of states, and then guards */
    int count, moving;

    const epi_qss_problem *problem;
    epi_ctx *cx;
    epi_arena *arena;
    epi_qss_memory *memory;
    epi_samples *samples; /* NULL unless the rates are external */
    epi_smoothed smooth;
    epi_audience **audiences; /* by term of the smoothed tape; NULL if there is nobody */
    epi_interval *ranges;     /* by scratch slot */
    int8_t *degrees;          /* by scratch slot */

    epi_guard_state *guard_states;
    epi_sentry *sentries; /* the switches, inner ones first, and then the problem's guards */
    int sentry_count;
    epi_bitset dirty; /* guards to examine */
    bool has_dirty;
    epi_ints doubted, jumped; /* states; each has room for all */
    epi_qss_bulletin news;
};

/* Polynomials and time */

/* Moves the origin of a polynomial by h. */
EPI_QSS_INLINE void epi_shift(double *c, int degree, double h) {
#pragma GCC unroll 3
    for (int k = 0; k < degree; k++)
#pragma GCC unroll 3
        for (int j = degree - 1; j >= k; j--) c[j] += h * c[j + 1];
}

static inline double epi_qss_since(const epi_qss *s, epi_time then, epi_time now) {
    return (double)(now - then) * s->resolution;
}

/* The time so many ticks from now, rounded down, but no fewer than `least`. */
static inline epi_time epi_qss_after(const epi_qss *s, double ticks, epi_time least) {
    if (!(ticks < 0x1p62)) return EPI_NEVER;
    const epi_time whole = ticks > (double)least ? (epi_time)ticks : least;
    return epi_time_add(s->now, whole);
}

/* What is trusted after a discontinuity. */
static inline double epi_qss_first_reach(const epi_qss *s) { return 1024 * s->resolution; }

/* A second, or a twentieth of the time so far. */
static inline double epi_qss_longest_reach(const epi_qss *s) {
    if (s->problem->longest > 0) return s->problem->longest;
    const double by_age = epi_qss_since(s, s->problem->director->inside->start, s->now) / 20;
    return by_age > 1 ? by_age : 1;
}

/* external.c */

void epi_qss_add_external(epi_qss *s);
epi_series epi_qss_external_rate(const epi_qss *s, int state, int degree);

/* cone.c */

enum { EPI_BEYOND_ORDER = EPI_SERIES_ORDER + 1 };

/* `slots` gets those of the results. `by_term` is a workspace of two entries a term, whose first
 * half has the index of each state. */
epi_cone epi_cone_compile(epi_qss *s, const epi_term *results, int count, int *slots, int *by_term);
/* The degree in time of the result that has just been computed, up to EPI_BEYOND_ORDER. The states
 * count as of `state_degree`, or as of the degree that they were loaded with if that is -1. */
int epi_cone_degree(const epi_qss *s, const epi_cone *cone, int state_degree);

/* Bounds the result from now to t, once the ranges of the states are loaded. */
epi_interval epi_cone_bound(const epi_qss *s, const epi_cone *cone, epi_time t);

/* Computes coefficients up to `degree`, once the states are loaded. */
EPI_QSS_INLINE const epi_series *epi_cone_run(const epi_qss *s, const epi_cone *cone, int degree) {
    epi_series *slots = s->slots, *to = slots + s->scratch + cone->state_count;
    for (const epi_operation *i = cone->code, *end = i + cone->length; i < end; i++, to++) {
        const double *a = slots[i->a].c, *b = slots[i->b].c;
        double c[EPI_SERIES_ORDER + 1];
        if (i->op == EPI_OP_MULTIPLY) {
#pragma GCC unroll 4
            for (int k = 0; k <= degree; k++) {
                c[k] = a[0] * b[k];
                for (int j = 1; j <= k; j++) c[k] += a[j] * b[k - j];
            }
        } else if (i->op == EPI_OP_ADD) {
            for (int k = 0; k <= degree; k++) c[k] = a[k] + b[k];
        } else if (i->op == EPI_OP_SUBTRACT) {
            for (int k = 0; k <= degree; k++) c[k] = a[k] - b[k];
        } else if (i->op == EPI_OP_EXTERNAL) {
            *to = epi_qss_external_rate(s, *cone->states, degree);
            continue;
        } else {
            *to = i->op == EPI_OP_SELECT
                      ? slots[a[0] != 0 ? i->b : i->c]
                      : epi_series_apply((epi_opcode)i->op, slots[i->a], slots[i->b], degree);
            continue;
        }
        for (int k = 0; k <= degree; k++) to->c[k] = c[k];
    }
    return &slots[cone->result];
}

static inline void epi_cone_set_time(const epi_qss *s, epi_time t, double slope) {
    s->slots[s->time_slot] = (epi_series){{(double)t * s->resolution, slope}};
    if (s->samples) s->samples->time = t;
}

/* Loads the quantized states about t. Returns whether anything that the cone reads is moving. */
EPI_QSS_INLINE bool epi_cone_load_q(const epi_qss *s, const epi_cone *cone, epi_time t,
                                    int degree) {
    bool moves = cone->reads_time;
    if (moves) epi_cone_set_time(s, t, 1);
    for (int i = 0; i < cone->state_count; i++) {
        const epi_trajectory *track = &s->tracks[cone->states[i]];
        double c[EPI_SERIES_ORDER];
        for (int k = 0; k <= degree; k++) c[k] = track->q[k];
        for (int k = 1; k <= degree; k++) moves |= c[k] != 0;
        epi_shift(c, degree, epi_qss_since(s, track->tq, t));
        for (int k = 0; k <= degree; k++) s->slots[s->scratch + i].c[k] = c[k];
    }
    return moves;
}

/* states.c */

/* Serves the event of a state. Returns whether it was renewed. */
bool epi_qss_serve(epi_qss *s, int state);
/* Refits the doubted states whose rates have really changed, and renews those that have jumped. */
void epi_qss_settle_states(epi_qss *s);
/* The series of a state's rate along the quantized states, about now. */
epi_series epi_qss_rate(const epi_qss *s, int state);
/* With q[0] chosen, makes the rest of q the series of the solution that passes through it. */
void epi_qss_follow_rate(const epi_qss *s, int state);

/* implicit.c */

/* The derivative of a state's rate with respect to its own q. */
double epi_qss_gain(const epi_qss *s, int state);
/* Chooses q, and the band, for a state whose rate reads it. They start as the explicit ones. */
void epi_qss_choose_implicitly(const epi_qss *s, int state);

/* guards.c */

void epi_qss_examine(epi_qss *s, int guard);
/* Sets a switch from the states as they are now, and tells nobody. */
void epi_qss_set_switch(epi_qss *s, int guard);

/* events.c */

void epi_qss_tell(epi_qss *s, epi_qss_news news);
/* Gives a held leaf of the smoothed tape a value. Returns whether that is a change. */
bool epi_qss_hold(epi_qss *s, epi_term leaf, double value);

static inline void epi_qss_soil(epi_qss *s, const epi_ints *guards) {
    for (int i = 0; i < guards->count; i++) {
        epi_bitset_add(&s->dirty, guards->items[i]);
        s->has_dirty = true;
    }
}

#endif
