/* GSL's 8(7) pair of Prince and Dormand, with a dense output of degree 7. */
#include "directors/continuous/accurate/gsl_methods.h"

#include <pthread.h>

static void silence_gsl(void) { gsl_set_error_handler_off(); }
static void free_driver(void *driver) {
    if (*(gsl_odeiv2_driver **)driver) gsl_odeiv2_driver_free(*(gsl_odeiv2_driver **)driver);
}

gsl_odeiv2_step *epi_gsl_stepper(epi_ode_step *step, const gsl_odeiv2_step_type *type,
                                 gsl_odeiv2_system *system) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, silence_gsl);
    const epi_ode *ode = step->ode;
    system->dimension = (size_t)ode->n;
    system->params = step;
    gsl_odeiv2_driver **driver = EPI_NEW(ode->cx, gsl_odeiv2_driver *, 1);
    epi_defer(ode->cx, free_driver, (void *)driver);
    /* Only the stepper is used, but it asks its driver for the tolerances. */
    *driver = gsl_odeiv2_driver_alloc_y_new(system, type, 1, ode->atol, ode->rtol);
    if (!*driver)
        epi_raise(ode->cx, "there is not enough memory to solve for %d states; try dopri5", ode->n);
    return (*driver)->s;
}

typedef struct {
    gsl_odeiv2_system system;
    gsl_odeiv2_step *stepper;
} workspace;

/* GSL counts time from the start of the step. */
static int rates(double elapsed, const double *x, double *f, void *user) {
    const epi_ode_step *step = user;
    epi_gsl_rates(step, elapsed == step->h ? step->t1 : step->t0 + elapsed, x, f);
    return GSL_SUCCESS;
}

static void create(epi_ode_step *step) {
    workspace *w = step->own = EPI_NEW(step->ode->cx, workspace, 1);
    w->system.function = rates;
    w->stepper = epi_gsl_stepper(step, gsl_odeiv2_step_rk8pd, &w->system);
}

static bool advance(epi_ode_step *step, double h, double *x, double *f, double *error) {
    workspace *w = step->own;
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

const epi_method epi_rk8pd = {
    "rk8pd",     .order = 8,         .stability = 5.1,           .rtol = 1e-10,   .atol = 1e-12,
    .stages = 5, .attempt = attempt, .interpolate = interpolate, .create = create};
