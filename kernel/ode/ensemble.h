/* The parts of a system, each with steps and events of its own.
 *
 * Each part has always taken one step ahead of the present, as far as its own first event, and its
 * states are read from that step's dense output. A change from outside makes it start again. Parts
 * of one form take turns with one integrator. */
#ifndef EPI_KERNEL_ODE_ENSEMBLE_H
#define EPI_KERNEL_ODE_ENSEMBLE_H

#include "kernel/base/agenda.h"
#include "kernel/base/bitset.h"
#include "kernel/base/prefetch.h"
#include "kernel/ode/integrator.h"
#include "kernel/system/partition.h"

typedef enum {
    EPI_PART_WAITS,      /* at `start`, where it has yet to take a step */
    EPI_PART_GOES_ON,    /* after `until` */
    EPI_PART_NEARS_JUMP, /* a signal jumps at the tick after `until` */
    EPI_PART_HAS_EVENT,  /* at `until` */
} epi_part_status;

/* Run state. */
typedef struct {
    epi_list numbers; /* its inputs; its states at `start`, at `until`, and as its latest event
                         found them; and the coefficients of its step */
    epi_ode_memory ode;
    epi_time start, span, until;
    epi_time event; /* the latest */
    int32_t guard;  /* of that, or of the next, among the integrator's */
    uint32_t from;  /* the side that the guard leaves */
    int32_t quick;  /* how many events in a row have come right after another */
    int32_t degree;
    epi_part_status status;
    int32_t is_fresh;
} epi_part_memory;

typedef struct {
    epi_ctx *cx;
    epi_arena *arena;
    epi_partition partition;
    const epi_solver *solver;
    epi_tolerances tolerances;
    double resolution;
    int64_t *evaluations;
    epi_integrator **shared, **own; /* by form; and by part, for a method with a history */
    const epi_integrator *latest;   /* that which the latest step has used, or NULL */
    epi_agenda agenda;
    epi_bitset waiting;
    epi_part_memory *memories; /* the caller's, by part */
} epi_ensemble;

/* Completes one whose members are set as far as `evaluations`, in its arena. */
void epi_ensemble_init(epi_ensemble *e);
/* Makes a memory in which all parts wait at t, with states and inputs that are NaN. */
void epi_ensemble_begin(epi_ensemble *e, epi_list *memories, epi_time t);
/* Takes up a memory where it was left. */
void epi_ensemble_attach(epi_ensemble *e, epi_list *memories);

static inline double *epi_part_inputs(const epi_ensemble *e, int part) {
    return (double *)e->memories[part].numbers.items;
}
/* Those at its start, which can be changed while it waits. */
static inline double *epi_part_states(const epi_ensemble *e, int part) {
    return epi_part_inputs(e, part) + e->partition.parts.items[part].inputs.count;
}
static inline const double *epi_part_states_before(const epi_ensemble *e, int part) {
    return epi_part_states(e, part) + 2 * (ptrdiff_t)e->partition.parts.items[part].states.count;
}
/* Many parts do not fit the processor's cache. These send for a part's structs, and for what those
 * point to. */
static inline void epi_part_prefetch_structs(const epi_ensemble *e, int part) {
    epi_prefetch(&e->memories[part], sizeof(epi_part_memory));
    epi_prefetch(&e->partition.parts.items[part], sizeof(epi_part));
}
static inline void epi_part_prefetch(const epi_ensemble *e, int part) {
    const epi_part_memory *m = &e->memories[part];
    epi_part_prefetch_structs(e, part);
    epi_prefetch(m->ode.scales.items, 3 * (size_t)EPI_CACHE_LINE);
    epi_prefetch(m->numbers.items, 3 * (size_t)EPI_CACHE_LINE);
    epi_prefetch(e->partition.parts.items[part].guards.items, 1);
}
/* One of the system's states, at a time that no part is due before. */
double epi_ensemble_state(const epi_ensemble *e, int state, epi_time t);

/* Returns an integrator with the part's guards in watch.starts, as they are at t. */
const epi_integrator *epi_part_visit(epi_ensemble *e, int part, epi_time t);
/* Gives up the rest of a part's step, so that it waits at t. */
void epi_part_halt(epi_ensemble *e, int part, epi_time t);
/* The guard of a part's event. */
const epi_guard *epi_part_guard(epi_ensemble *e, int part);

typedef enum {
    EPI_PART_STEPPED,
    EPI_PART_FAILED,   /* it still waits */
    EPI_PART_CHATTERS, /* or it may have come to rest on its guard, which needs kernel/nonsmooth */
} epi_part_outcome;
/* Takes the next step of a part that waits, no longer than `room` seconds. */
epi_part_outcome epi_part_step(epi_ensemble *e, int part, double room);

#endif
