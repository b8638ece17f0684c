/* What the two methods that come from GSL share. */
#ifndef EPI_DIRECTORS_ACCURATE_GSL_METHODS_H
#define EPI_DIRECTORS_ACCURATE_GSL_METHODS_H

#include "directors/continuous/accurate/ode.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

/* A stepper that lasts as long as cx->arena. `system` needs its functions; it too must last. */
gsl_odeiv2_step *epi_gsl_stepper(epi_leap *leap, const gsl_odeiv2_step_type *type,
                                 gsl_odeiv2_system *system);

#endif
