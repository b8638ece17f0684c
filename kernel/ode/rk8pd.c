/* GSL's 8(7) pair of Prince and Dormand, with a dense output of degree 7. */
#include "kernel/ode/ode.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

typedef struct {
    gsl_odeiv2_system system;
    gsl_odeiv2_step *stepper;
} workspace;

/* GSL counts time from the start of the step. */
static int rates(double elapsed, const double *x, double *f, void *user) {
    const epi_ode_step *step = user;
    epi_ode_rates(step, elapsed == step->h ? step->t1 : step->t0 + elapsed, x, f);
    return GSL_SUCCESS;
}

static void free_stepper(void *w) {
    if (((workspace *)w)->stepper) gsl_odeiv2_step_free(((workspace *)w)->stepper);
}

static workspace *new_workspace(epi_ode_step *step) {
    const epi_ode *ode = step->ode;
    epi_arena *heap = epi_use_arena(ode->cx, ode->arena);
    workspace *w = EPI_NEW(ode->cx, workspace, 1);
    epi_defer(ode->cx, free_stepper, w);
    epi_use_arena(ode->cx, heap);
    *w = (workspace){{rates, NULL, (size_t)ode->n, step},
                     gsl_odeiv2_step_alloc(gsl_odeiv2_step_rk8pd, (size_t)ode->n)};
    if (!w->stepper) epi_raise(ode->cx, "out of memory");
    return step->own = w;
}

static bool advance(epi_ode_step *step, double h, double *x, double *f, double *error) {
    workspace *w = step->own ? step->own : new_workspace(step);
    epi_ode_copy(step->ode, x, step->x0);
    return gsl_odeiv2_step_apply(w->stepper, 0, h, x, error, step->f0, f, &w->system) ==
           GSL_SUCCESS;
}

static bool attempt(epi_ode_step *step) {
    return advance(step, step->h, step->x1, step->f1, step->error);
}

/* The method has no interpolant of its own, so two shorter steps supply inner points. */
static void interpolate(epi_ode_step *step) {
    double *v[5];
    for (ptrdiff_t j = 0; j < 5; j++) v[j] = step->stages + j * step->ode->stride;
    const double a = 0.3125, b = 1 - a;
    advance(step, a * step->h, v[0], v[1], v[4]);
    advance(step, b * step->h, v[2], v[3], v[4]);
    epi_ode_step_fit(
        step, (const double[]){0, 0, a, a, b, b, 1, 1},
        (const double *[]){step->x0, step->f0, v[0], v[1], v[2], v[3], step->x1, step->f1}, 8);
}

const epi_ode_method epi_rk8pd = {8, 5.1, attempt, interpolate};
