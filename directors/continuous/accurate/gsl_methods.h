/* What the two methods that come from GSL share. */
#ifndef EPI_DIRECTORS_ACCURATE_GSL_METHODS_H
#define EPI_DIRECTORS_ACCURATE_GSL_METHODS_H

#include "directors/continuous/accurate/ode.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

/* A stepper that lasts as long as cx->arena. `system` needs its functions; it too must last. */
gsl_odeiv2_step *epi_gsl_stepper(epi_ode_step *step, const gsl_odeiv2_step_type *type,
                                 gsl_odeiv2_system *system);

/* The rates for vectors of GSL's, which have no padding. */
static inline void epi_gsl_rates(const epi_ode_step *step, double t, const double *x, double *f) {
    const size_t size = (size_t)step->ode->n * sizeof *x;
    memcpy(step->ode->x, x, size);
    step->ode->rates(step->ode, t, step->spare);
    memcpy(f, step->spare, size);
}

#endif
