/* What the two methods that come from GSL share. */
#ifndef EPI_DIRECTORS_ACCURATE_GSL_METHODS_H
#define EPI_DIRECTORS_ACCURATE_GSL_METHODS_H

#include "directors/continuous/accurate/ode.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

/* A stepper that lasts as long as cx->arena. `system` needs its functions; it too must last. */
gsl_odeiv2_step *epi_gsl_stepper(epi_leap *leap, const gsl_odeiv2_step_type *type,
                                 gsl_odeiv2_system *system);

/* The rates for vectors of GSL's, which have no padding. */
static inline void epi_gsl_rates(const epi_leap *leap, double t, const double *x, double *f) {
    const size_t size = (size_t)leap->ode->n * sizeof *x;
    memcpy(leap->ode->x, x, size);
    leap->ode->rates(leap->ode, t, leap->spare);
    memcpy(f, leap->spare, size);
}

#endif
