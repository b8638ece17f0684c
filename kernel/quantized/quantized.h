/* Quantized-state integration of the equations on a tape.
 *
 * Each state x is a polynomial in time, of the method's order. Rates read not x but q, a polynomial
 * of one degree less, which is renewed when x has drifted from it by a quantum. Guards read x. An
 * event touches only the rates and the guards that depend on it. */
#ifndef EPI_KERNEL_QUANTIZED_H
#define EPI_KERNEL_QUANTIZED_H

#include "kernel/actor.h"
#include "kernel/solvers.h"
#include "kernel/system/system.h"
#include "kernel/tape/series.h"

/* The solver that the user, or else the QSSSolver parameter, gives to a QSS director. NULL if it is
 * not of this family. */
const epi_solver *epi_qss_method_of(const epi_actor *director);

/* A capability of actors: under such a solver, a QSS director does their work for them. The numbers
 * are those of ports and of parameters. */
typedef struct epi_quantizing {
    enum { EPI_QUANTIZED_STATE, EPI_QUANTIZED_GUARD } kind;
    int input, output;
    int value;                       /* a state's first, or what a guard sends */
    int impulse, absolute, relative; /* of a state */
    int direction;                   /* of a guard: both, rising or falling */
} epi_quantizing;

/* The run state of a system. It starts zeroed. A system made from other terms for the same states
 * can take it over, once `guard_states` has been cleared. */
typedef struct {
    epi_list tracks;       /* by state */
    epi_list guard_states; /* by guard */
    epi_time now;
} epi_qss_memory;
#define EPI_QSS_MEMORY_LISTS 2

typedef struct {
    double absolute, relative;
    bool is_followed; /* there is news whenever the state's polynomial changes */
} epi_quanta;

typedef struct {
    epi_actor *director;
    const epi_solver *method;
    const epi_system *system;
    EPI_VECTOR(epi_quanta) quanta; /* by state */
    double longest; /* the most seconds for which a truncated series is trusted, or 0 */
    /* If the states are external, which is all or none: their rates `ahead` seconds after t. */
    void (*rates)(void *user, epi_time t, double ahead, const double *x, double *rates);
    void *user;
} epi_qss_problem;

typedef struct {
    enum {
        EPI_QSS_MOVED,     /* a state that is followed */
        EPI_QSS_CROSSED,   /* a guard */
        EPI_QSS_SWITCHED,  /* a term of the tape: a comparison, a floor, or a kink */
        EPI_QSS_IMPENDING, /* such a term switches at the next tick */
    } what;
    int which;
    unsigned from, to; /* the sides of a guard */
} epi_qss_news;
typedef EPI_VECTOR(epi_qss_news) epi_qss_bulletin;

/* A cache, in the arena that is current when it is made. The problem must outlive it. */
typedef struct epi_qss epi_qss;
epi_qss *epi_qss_new(const epi_qss_problem *problem);

/* Starts from what is in `memory` and in the registers. Empty memory is filled with states of zero
 * at memory->now. Call epi_qss_settle next, after any changes. */
void epi_qss_attach(epi_qss *system, epi_qss_memory *memory);
/* Lists move between iterations, so call this in each before anything else. */
void epi_qss_resume(epi_qss *system, epi_qss_memory *memory);
/* Moves all of the memory on in time, as if none had passed. It must then be attached anew. */
void epi_qss_memory_skip(epi_qss_memory *memory, epi_time to);

/* Changes at the present time. Each does nothing if the value is the one in force. */
void epi_qss_set_state(epi_qss *system, int state, double x);
void epi_qss_reload(epi_qss *system, epi_term held);
/* External rates have changed a little, for a reason other than time and the states. */
void epi_qss_refit(epi_qss *system);
/* Works out what follows from the changes. The news lasts until the next call of this or of
 * epi_qss_advance. */
const epi_qss_bulletin *epi_qss_settle(epi_qss *system);

/* Moves memory->now to `limit`, or only to the first tick that has news or uses up the budget,
 * which is reduced by the number of states that are renewed. */
const epi_qss_bulletin *epi_qss_advance(epi_qss *system, epi_time limit, int64_t *budget);
/* The time of the next event, or EPI_NEVER. */
epi_time epi_qss_next(const epi_qss *system);
/* The same among the states alone, whose polynomials hold until then unless a switch changes. */
epi_time epi_qss_next_renewal(const epi_qss *system);

/* A state's polynomial about a time between its latest change and the next event. */
epi_series epi_qss_state_at(const epi_qss_memory *memory, int state, epi_time t, double resolution);
unsigned epi_qss_side(const epi_qss *system, int guard);
/* How many states have a slope. */
int epi_qss_moving(const epi_qss *system);

/* Series as polynomials */

static inline double epi_series_at(const epi_series *p, double h) {
    return p->c[0] + h * (p->c[1] + h * (p->c[2] + h * p->c[3]));
}
/* The same curve, counted from h later. */
epi_series epi_series_shifted(epi_series p, double h);
/* The curve of least degree through `count` samples, `spacing` apart from 0. */
epi_series epi_series_through(const double *samples, int count, double spacing);
/* The seconds until it leaves a band that it is in; else 0. */
double epi_series_exit(const epi_series *p, double low, double high);

#endif
