/* A solver of the ODE family at work on a system. It is a cache: what it carries from step to step
 * is in an epi_ode_memory.
 *
 * The system is copied to a tape of the integrator's own, where it is smooth between events. */
#ifndef EPI_KERNEL_ODE_INTEGRATOR_H
#define EPI_KERNEL_ODE_INTEGRATOR_H

#include "kernel/ode/events.h"
#include "kernel/solvers.h"
#include "kernel/tape/updater.h"

/* Two registers, of which `to`, that of a leaf, is loaded from `from` at the start of each step. */
typedef struct {
    int from, to;
    epi_term leaf;
} epi_transfer;
typedef EPI_VECTOR(epi_transfer) epi_transfers;

/* Terms that can make a pulse narrower than a step: see pulses.c. */
typedef struct {
    int place;
    epi_interval cleared;
} epi_pulse_leaf;
typedef struct {
    EPI_VECTOR(struct epi_pulse) terms;
    epi_program *all;
    epi_ints held; /* the registers of its leaves that do not vary */
    EPI_VECTOR(epi_pulse_leaf) moving;
    bool has_cleared; /* there is no pulse while those keep to their ranges */
    int reach;        /* how many steps to try to clear at once */
} epi_pulses;

typedef struct epi_integrator {
    epi_ode ode;
    epi_ode_step step;
    const epi_system *system;
    const epi_solver *solver;
    const epi_ode_method *method; /* of the latest step */
    epi_watch_list watch;         /* it has the tape and the registers */
    epi_pulses pulses;
    /* The caller's, if a state is external: fills in its rate, for ode.x at time t. */
    void (*external_rates)(struct epi_integrator *it, double t, double *f);
    int64_t *evaluations; /* the caller's counter */

    const epi_term *copies;      /* by term of the system: the same on its own tape, or 0 */
    const epi_term *live_copies; /* likewise, without the switches */
    epi_ints rate_terms;
    epi_program *rates, *live_rates; /* the second ignores the switches, and is NULL if none */
    int *rate_places, *live_rate_places;
    epi_program *switch_values;
    struct {
        epi_ints terms; /* the rates with their kinks left in; none if those are few */
        /* Of those or of `rate_terms`, whichever are not in use. */
        epi_program *other_rates;
        int *other_places;
    } kinked;
    /* The terms that do not vary are kept by one of these: the second, if the tape is short. */
    epi_updater *updater;
    epi_program *steady;
    epi_transfers holds;    /* from the system's registers */
    epi_transfers switches; /* within its own */
    struct epi_unrolled *unrolled;
    int attempts;       /* until that is made */
    bool has_new_holds; /* since it last read them */
    epi_jacobian *jacobian;
    double *roundings; /* by register */
    bool is_at_end;    /* x1 and f1 still agree with the registers */
} epi_integrator;

/* integrator.c */

/* In cx->arena. The system must outlive it. */
void epi_integrator_init(epi_integrator *it, epi_ctx *cx, const epi_system *system,
                         const epi_solver *solver, epi_tolerances tolerances, double resolution);

/* rates.c */

void epi_integrator_connect(epi_integrator *it);
/* Starts a step at x and the held values in the system's registers. The external rates in
 * step.f0 are left to the caller. Set step.memory first. */
void epi_integrator_load(epi_integrator *it, epi_time t, const double *x, bool is_fresh);

/* The register of one of the system's terms. */
static inline double epi_integrator_read(const epi_integrator *it, epi_term term) {
    return it->watch.registers[epi_tape_register(it->watch.tape, it->copies[term])];
}

/* advance.c */

/* Takes a step, to `limit` at most, with the method that suits the system now. */
epi_ode_step_result epi_integrator_step(epi_integrator *it, epi_time limit);
/* Makes the end of the latest step the start of the next. */
static inline void epi_integrator_go_on(epi_integrator *it) {
    epi_ode_step_advance(&it->step);
    it->step.start = it->step.end;
    it->step.is_fresh = false;
}
/* After a step that could have been `room` seconds long: now and then it checks for stiffness, and
 * changes methods if the solver has two. If it has one, and that has long been held back by a fast
 * mode, this returns once the state that has most of that mode; otherwise -1. */
int epi_integrator_review(epi_integrator *it, double room);

static inline void epi_integrator_interpolate(epi_integrator *it) {
    if (!it->step.degree) it->method->interpolate(&it->step);
}
const double *epi_integrator_states_within(epi_integrator *it, epi_time t, double lean);
/* The states at a fraction `lean` of a tick after one of the latest step, until the next call. */
static inline const double *epi_integrator_states_at(epi_integrator *it, epi_time t, double lean) {
    return t == it->step.end && lean == 0 ? it->step.x1 : epi_integrator_states_within(it, t, lean);
}
/* The first event in the latest step. */
static inline epi_event_search epi_integrator_find_event(epi_integrator *it) {
    if (!it->watch.all) return (epi_event_search){it->step.end};
    if (it->step.end - it->step.start > 1) epi_integrator_interpolate(it);
    return epi_watch_search(&it->watch, &it->step);
}
/* Those who watch a signal jump get to see it on both sides, so the step ends a tick early. */
void epi_integrator_stop_short(epi_integrator *it, epi_event_search *found);
/* How far past a tick the states should be taken, so that crossings that just miss it go with the
 * `known` one that is there, if any. Leaves `*count` guards that then have events in watch.reached.
 */
double epi_integrator_lean(epi_integrator *it, epi_time t, const epi_guard *known, int *count);

/* unrolled.c */

/* If the system is small, its steps will become machine code once they have proved to be many. */
void epi_integrator_unroll(epi_integrator *it);

/* kinks.c */

/* Once the pulses have been found, and the switches are the last of the guards. */
void epi_kinks_find(epi_integrator *it, const epi_smoothed *copy);
/* Changes between passing the kinks and stopping at them. */
void epi_kinks_toggle(epi_integrator *it);

/* pulses.c */

void epi_pulses_find(epi_integrator *it, const epi_ints *roots);
epi_ints epi_pulses_terms(const epi_integrator *it);
/* Once the tape is sealed. */
void epi_pulses_prepare(epi_integrator *it);
/* Whether the latest step is known to have none, with no new bound. */
bool epi_pulses_are_cleared(const epi_integrator *it);
/* Where the latest step should have ended so as to see every pulse, which is usually its end.
 * The next steps are likely to go on to `limit`. */
epi_time epi_pulses_check(epi_integrator *it, epi_time limit);

#endif
