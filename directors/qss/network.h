/* A QSS model under an exact method, such as qss2. The director integrates in place of the
 * integrators, and takes the arithmetic and the detectors that follow them onto its tape.
 *
 * All other actors stay discrete-event actors. What they send to the tape is held, or extrapolated
 * if it is smooth. They get a state's whole polynomial as a smooth token whenever it changes. */
#ifndef EPI_DIRECTORS_QSS_NETWORK_H
#define EPI_DIRECTORS_QSS_NETWORK_H

#include "directors/de/de.h"
#include "kernel/base/bitset.h"
#include "kernel/lower/lowering.h"
#include "kernel/quantized/quantized.h"

/* The leaves of an input from an ordinary actor: Taylor coefficients, and their time. An int or a
 * boolean has only the first. */
enum { EPI_INLET_TIME = EPI_SERIES_ORDER + 1, EPI_INLET_LEAVES };

/* What the director does with the tokens of one receiver. */
typedef struct {
    int first_leaf, leaves; /* in the network's list, if it is an inlet */
    bool is_impulse;
} epi_inlet_role;

typedef enum { EPI_ORDINARY, EPI_ARITHMETIC, EPI_INTEGRATOR, EPI_DETECTOR } epi_role_in_network;

typedef struct {
    epi_role_in_network role;
    bool is_replaced; /* it is never fired */
    epi_term end;     /* of the terms that arithmetic made */
    int index;        /* of an integrator's equation */
} epi_member;

/* A cache. */
typedef struct {
    epi_arena arena;
    epi_actor *self;
    epi_lowering *lowering;
    epi_member *members;    /* by rank */
    epi_inlet_role *inlets; /* by receiver, from the director's first */
    epi_ints leaves;        /* of the inlets, and then of the lowering's parameters */
    epi_system equations;   /* its guards are those of detectors */
    double *registers;
    epi_qss_problem problem;
    epi_qss *system;
    epi_bitset senders;  /* a workspace, by rank */
    int64_t assignments; /* the run's count when the parameters were last read */
} epi_network;

/* network.c */

bool epi_has_integrators(const epi_actor *self);
/* Makes self->cache. */
epi_network *epi_network_new(epi_actor *self, const epi_solver *method);
void epi_network_free(void *network);

/* exact.c: the director's hooks */

void epi_exact_start(epi_actor *self, const epi_solver *method);
void epi_exact_fire(epi_actor *self);
void epi_exact_arrived(epi_actor *self, epi_channel *channel);

#endif
