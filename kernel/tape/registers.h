/* The registers of a sealed tape, kept current as its leaves change.
 *
 * Normally a program computes them all at once. A stepper that changes only a few states at a time
 * has them computed on demand instead, each when it is read. */
#ifndef EPI_KERNEL_TAPE_REGISTERS_H
#define EPI_KERNEL_TAPE_REGISTERS_H

#include "kernel/tape/updater.h"

typedef enum {
    EPI_EVALUATE_RATES, /* as much as an inner stage needs */
    EPI_EVALUATE_ALL,   /* as much as a commit needs */
    EPI_EVALUATE_NOTHING,
} epi_extent;

typedef struct {
    double *values;
    epi_program *programs[EPI_EVALUATE_NOTHING];
    epi_tape *tape;
    epi_ints results[EPI_EVALUATE_NOTHING]; /* of the programs, which are made when they pay */
    int sweeps;                             /* how often it has done without the last */
    epi_updater *updater;
    epi_extent computed; /* how much agrees with the states and the time */
    bool has_updates;    /* a leaf has been set since then */
    int time;            /* its register, or -1 if nothing reads it */
    struct epi_on_demand *on_demand;
} epi_registers;

/* Seals the tape. The caller then lists the results. `time` is 0 if nothing reads the time. */
epi_registers epi_registers_of(epi_tape *tape, epi_term time);
epi_program *epi_registers_program(epi_registers *r, epi_extent extent);
/* From now on `state` is asked for the value of a state, counted from 0, whenever one is read.
 * The tape must keep no sums. */
void epi_registers_on_demand(epi_ctx *cx, epi_registers *r, const epi_tape *tape,
                             double (*state)(const void *user, int i), const void *user);

/* Sets a leaf, and returns whether that changed it. */
static inline bool epi_registers_set(epi_registers *r, epi_term leaf, double value) {
    if (!epi_updater_set(r->updater, leaf, value)) return false;
    if (r->on_demand) r->computed = EPI_EVALUATE_NOTHING;
    return r->has_updates = true;
}

static inline bool epi_registers_are_current(const epi_registers *r, epi_extent extent) {
    return !r->has_updates && (r->computed == extent || r->computed == EPI_EVALUATE_ALL);
}

/* Brings them up to date. Returns whether that took a run of a program. */
bool epi_registers_compute(epi_registers *r, epi_extent extent, double time);

double epi_registers_demand(const epi_registers *r, int place);
/* One register, after epi_registers_compute. */
static inline double epi_registers_read(const epi_registers *r, int place) {
    return r->on_demand ? epi_registers_demand(r, place) : r->values[place];
}

#endif
