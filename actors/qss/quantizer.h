/* One quantized state as Ptolemy II integrates it. Event times feed back into values, so this keeps
 * its order of operations, its finite differences and its doubled curvature. */
#ifndef EPI_ACTORS_QSS_QUANTIZER_H
#define EPI_ACTORS_QSS_QUANTIZER_H

#include "kernel/value/value.h"

/* c[0] + c[1] h + ..., with h in seconds from `anchor`. */
typedef struct {
    epi_time anchor;
    double c[EPI_MAX_ORDER + 1];
} epi_polynomial;

typedef struct {
    epi_polynomial x, q, u; /* the state, its quantized copy and the input */
    double absolute_quantum, relative_quantum, resolution;
    int32_t order;
    bool exact_inputs;
    bool stale; /* q has been set since x was last fitted */
} epi_quantizer;

double epi_quantizer_value(const epi_quantizer *z, epi_time t);
/* Makes the state and its copy constant. */
void epi_quantizer_hold(epi_quantizer *z, double value, epi_time t);
/* Takes `d`, a value and its derivatives, as the input from t on, and fits the state to it. */
void epi_quantizer_load(epi_quantizer *z, const double *d, epi_time t);
void epi_quantizer_fit(epi_quantizer *z, epi_time t);
void epi_quantizer_quantize(epi_quantizer *z, epi_time t);
/* The time of the next event, no later than `stop`; EPI_LONG_AGO if the state is NaN. */
epi_time epi_quantizer_next(const epi_quantizer *z, epi_time stop);

#endif
