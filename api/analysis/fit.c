/* Bounded least squares. GSL's Levenberg-Marquardt method moves the parameters that no bound holds,
 * and starts again whenever that set changes. Derivatives are differences of whole runs, so they
 * take in the moving times of events. */
#include "api/analysis/trials.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_multifit_nlinear.h>

/* The runs' own, unless the user gives one. */
#define RELATIVE_TOLERANCE 1e-10
/* The change of the fitted values, relative to their size, at which a difference aims. */
#define DIFFERENCE 2e-5
/* Steps relative to the parameters: the last, and the longest that is taken untested. */
#define STEP_TOLERANCE 1e-9
#define LONGEST_POLISH 1e-6
/* Of the Jacobian with columns of length 1: a singular value that differences cannot tell from 0.
 */
#define SINGULAR 1e-6
/* How many times its size a parameter may change in one step. */
#define STRIDE 3
#define CORRELATED 0.9999

enum { MOST_ITERATIONS = 500 };

typedef struct {
    epicycle_analysis *a;
    epi_fit_trials *runner;
    const epi_free_parameter *parameters;
    size_t n, p;            /* points and parameters */
    epi_fit_trial centre;   /* the latest point */
    epi_fit_trial *sides;   /* two for each parameter */
    double *slopes, *steps; /* the Jacobian at `sloped`, by rows; and the next differences */
    double *sloped;
    bool has_slopes;
    epi_ints moving;
    gsl_multifit_nlinear_workspace *workspace;
    int iterations;
} fitter;

static double clamp(const epi_free_parameter *p, double x) {
    return fmin(fmax(x, p->low), p->high);
}

static double residual(const fitter *f, size_t i) {
    return f->centre.values[i] -
           epi_result_row(&f->a->results[EPICYCLE_POINTS], (int)i)[EPI_POINT_MEASURED];
}

static gsl_vector slopes_of(const fitter *f, size_t j) {
    return gsl_vector_view_array_with_stride(f->slopes + j, f->p, f->n).vector;
}

static const char *list_values(const fitter *f, const double *values) {
    epi_text text = {.cx = &f->a->cx};
    for (size_t j = 0; j < f->p; j++)
        epi_text_printf(&text, "%s%s=%.8g", j ? ", " : "", f->parameters[j].path, values[j]);
    return epi_text_chars(&text);
}

static void require_success(const fitter *f, const epi_fit_trial *trial) {
    epi_ctx *cx = &f->a->cx;
    if (!trial->problem.fault) return;
    if (trial->problem.fault != EPI_FAULT_USAGE)
        epi_warn(cx, NULL, "the run with %s has failed", list_values(f, trial->parameters));
    cx->problem = trial->problem;
    epi_reraise(cx);
}

/* Differences */

/* A size for a parameter, even where it is zero. */
static double usual_size(const epi_free_parameter *p) {
    return p->start != 0 ? fabs(p->start) : fmin(p->high - p->low, 1);
}

static void place_sides(const fitter *f, size_t j) {
    const epi_free_parameter *p = &f->parameters[j];
    const double x = f->centre.parameters[j];
    const double longest = fmax(10 * DIFFERENCE * fabs(x), DIFFERENCE * usual_size(p));
    const double h = fmin(fmin(fmax(f->steps[j], 1e-9 * fabs(x)), longest), (p->high - p->low) / 4);
    const double offsets[] = {x + h > p->high ? -2 * h : h, x - h < p->low ? 2 * h : -h};
    for (size_t k = 0; k < 2; k++) {
        memcpy(f->sides[2 * j + k].parameters, f->centre.parameters, f->p * sizeof x);
        f->sides[2 * j + k].parameters[j] = x + offsets[k];
    }
}

/* The slope of the parabola through the three runs, or of the line through those that worked. */
static void take_difference(const fitter *f, size_t j, double size) {
    const epi_fit_trial *one = &f->sides[2 * j], *other = one + 1;
    if (one->problem.fault) one = other;
    if (other->problem.fault) other = one;
    require_success(f, one);
    const double x = f->centre.parameters[j], a = one->parameters[j] - x,
                 b = other->parameters[j] - x;
    gsl_vector column = slopes_of(f, j);
    for (size_t i = 0; i < f->n; i++) {
        const double da = (one->values[i] - f->centre.values[i]) / a;
        const double db = (other->values[i] - f->centre.values[i]) / b;
        gsl_vector_set(&column, i, a == b ? da : (b * da - a * db) / (b - a));
    }
    /* A change that the solver's error could explain is none. */
    if (gsl_blas_dnrm2(&column) * fabs(a) <= 0.1 * RELATIVE_TOLERANCE * size)
        gsl_vector_set_zero(&column);
    f->steps[j] = size > 0 ? DIFFERENCE * size / gsl_blas_dnrm2(&column) : INFINITY;
}

static void find_slopes(fitter *f) {
    const size_t bytes = f->p * sizeof *f->sloped;
    if (f->has_slopes && memcmp(f->sloped, f->centre.parameters, bytes) == 0) return;
    for (size_t j = 0; j < f->p; j++) place_sides(f, j);
    epi_fit_trials_run(f->runner, f->sides, 2 * (int)f->p);
    gsl_vector values = gsl_vector_view_array(f->centre.values, f->n).vector;
    for (size_t j = 0; j < f->p; j++) take_difference(f, j, gsl_blas_dnrm2(&values));
    memcpy(f->sloped, f->centre.parameters, bytes);
    f->has_slopes = true;
}

/* The search. GSL sees the model at the nearest point within the bounds. */

static void go_to(fitter *f, const gsl_vector *x) {
    bool has_moved = false;
    for (int k = 0; k < f->moving.count; k++) {
        const int j = f->moving.items[k];
        const double value = clamp(&f->parameters[j], gsl_vector_get(x, (size_t)k));
        has_moved |= value != f->centre.parameters[j];
        f->centre.parameters[j] = value;
    }
    if (has_moved) epi_fit_trials_run(f->runner, &f->centre, 1);
}

/* A long step could land where a parameter no longer matters, and there would be no way back. */
static bool is_leap(const fitter *f, const gsl_vector *x) {
    for (int k = 0; k < f->moving.count; k++) {
        const epi_free_parameter *p = &f->parameters[f->moving.items[k]];
        const double from = f->sloped[f->moving.items[k]];
        if (!(fabs(clamp(p, gsl_vector_get(x, (size_t)k)) - from) <=
              STRIDE * fmax(fabs(from), usual_size(p))))
            return true;
    }
    return false;
}

/* That, or a run that fails, is worse than any other point, so the step is shortened. */
static int residuals(const gsl_vector *x, void *user, gsl_vector *r) {
    fitter *f = user;
    const bool leaps = is_leap(f, x);
    if (!leaps) go_to(f, x);
    for (size_t i = 0; i < f->n; i++)
        gsl_vector_set(r, i, leaps || f->centre.problem.fault ? 1e150 : residual(f, i));
    return GSL_SUCCESS;
}

static int jacobian(const gsl_vector *x, void *user, gsl_matrix *matrix) {
    fitter *f = user;
    go_to(f, x);
    require_success(f, &f->centre);
    find_slopes(f);
    for (int k = 0; k < f->moving.count; k++) {
        const gsl_vector column = slopes_of(f, (size_t)f->moving.items[k]);
        gsl_matrix_set_col(matrix, (size_t)k, &column);
    }
    return GSL_SUCCESS;
}

/* Whether a parameter is at a bound, and would go on. */
static bool is_held(const fitter *f, size_t j) {
    const double x = f->centre.parameters[j];
    double gradient = 0;
    for (size_t i = 0; i < f->n; i++) gradient += residual(f, i) * f->slopes[i * f->p + j];
    return (x == f->parameters[j].low && gradient > 0) ||
           (x == f->parameters[j].high && gradient < 0);
}

/* Returns whether the set has changed. */
static bool choose_moving(fitter *f) {
    const int before = f->moving.count;
    bool differs = false;
    find_slopes(f);
    f->moving.count = 0;
    for (int j = 0; j < (int)f->p; j++) {
        if (is_held(f, (size_t)j)) continue;
        differs |= f->moving.count >= before || f->moving.items[f->moving.count] != j;
        EPI_APPEND(&f->a->cx, f->moving, j);
    }
    return differs || f->moving.count != before;
}

static gsl_vector new_vector(epi_ctx *cx, size_t count) {
    return gsl_vector_view_array(EPI_NEW(cx, double, count), count).vector;
}

static void read_moving(const fitter *f, gsl_vector *x) {
    for (size_t k = 0; k < x->size; k++)
        gsl_vector_set(x, k, f->centre.parameters[f->moving.items[k]]);
}

static void release(void *resource) {
    fitter *f = resource;
    if (f->workspace) gsl_multifit_nlinear_free(f->workspace);
    f->workspace = NULL;
}

/* Returns whether it has converged, and not just met a bound. */
static bool descend(fitter *f) {
    epi_ctx *cx = &f->a->cx;
    const size_t count = (size_t)f->moving.count;
    gsl_vector start = new_vector(cx, count);
    read_moving(f, &start);
    gsl_multifit_nlinear_parameters settings = gsl_multifit_nlinear_default_parameters();
    gsl_multifit_nlinear_fdf problem = {residuals, jacobian, .n = f->n, .p = count, .params = f};
    release(f);
    f->workspace = gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &settings, f->n, count);
    if (!f->workspace || gsl_multifit_nlinear_init(&start, &problem, f->workspace))
        epi_raise_at(cx, EPI_FAULT_RUN, NULL, "out of memory");
    const gsl_vector *x = gsl_multifit_nlinear_position(f->workspace);
    for (;;) {
        if (f->iterations++ == MOST_ITERATIONS)
            epi_raise_at(cx, EPI_FAULT_RUN, NULL,
                         "the fit has not converged in %d iterations, and is at %s; give bounds, "
                         "or start nearer with --set",
                         MOST_ITERATIONS, list_values(f, f->centre.parameters));
        gsl_vector_memcpy(&start, x);
        const bool is_stuck = gsl_multifit_nlinear_iterate(f->workspace) != GSL_SUCCESS;
        go_to(f, x);
        bool is_inside = true, is_small = true;
        for (size_t k = 0; k < count; k++) {
            const double value = f->centre.parameters[f->moving.items[k]];
            is_inside &= value == gsl_vector_get(x, k);
            is_small &= fabs(value - gsl_vector_get(&start, k)) <= STEP_TOLERANCE * fabs(value);
        }
        if (is_stuck || is_small) return true;
        if (!is_inside) return false;
    }
}

/* Near the minimum the sum of squares is too flat to judge steps by, while its gradient still
 * points the way. So the last digits come from Gauss-Newton steps, for as long as those shrink. */
static void polish(fitter *f) {
    epi_ctx *cx = &f->a->cx;
    const size_t count = (size_t)f->moving.count;
    gsl_matrix qr = gsl_matrix_view_array(EPI_NEW(cx, double, f->n *count), f->n, count).matrix;
    gsl_vector r = new_vector(cx, f->n), rest = new_vector(cx, f->n);
    gsl_vector x = new_vector(cx, count), step = new_vector(cx, count), tau = new_vector(cx, count);
    for (double limit = LONGEST_POLISH;;) {
        read_moving(f, &x);
        jacobian(&x, f, &qr);
        residuals(&x, f, &r);
        if (gsl_linalg_QR_decomp(&qr, &tau) || gsl_linalg_QR_lssolve(&qr, &tau, &r, &step, &rest))
            return;
        double longest = 0;
        for (size_t k = 0; k < count; k++) {
            const double share = fabs(step.data[k] / x.data[k]);
            longest = isnan(share) ? INFINITY : fmax(longest, share);
        }
        if (longest > limit || longest < STEP_TOLERANCE / 10) return;
        gsl_vector_sub(&x, &step);
        go_to(f, &x);
        limit = longest / 2;
    }
}

/* Standard errors */

static void warn_of_bounds(const fitter *f) {
    for (size_t j = 0; j < f->p; j++) {
        const epi_free_parameter *p = &f->parameters[j];
        if (f->centre.parameters[j] == p->low || f->centre.parameters[j] == p->high)
            epi_warn(&f->a->cx, NULL,
                     "'%s' ends at its bound, %g; the standard errors are as if it had none",
                     p->path, f->centre.parameters[j]);
    }
}

static void warn_of_correlations(const fitter *f, const epi_result *inverse) {
    for (int j = 0; j < inverse->rows; j++)
        for (int k = j + 1; k < inverse->rows; k++) {
            const double *row = epi_result_row(inverse, j);
            const double correlation = row[k] / sqrt(row[j] * epi_result_row(inverse, k)[k]);
            if (fabs(correlation) > CORRELATED)
                epi_warn(&f->a->cx, NULL,
                         "the data can hardly tell '%s' and '%s' apart: their estimates have a "
                         "correlation of %.6f",
                         f->parameters[j].path, f->parameters[k].path, correlation);
        }
}

/* (J'J)^-1, which is infinite for a parameter that has a part in a direction that J ignores. */
static epi_result invert(const fitter *f) {
    epi_ctx *cx = &f->a->cx;
    const size_t p = f->p;
    double *lengths = EPI_NEW(cx, double, p);
    for (size_t j = 0; j < p; j++) {
        gsl_vector column = slopes_of(f, j);
        lengths[j] = gsl_blas_dnrm2(&column);
        if (lengths[j] > 0) gsl_vector_scale(&column, 1 / lengths[j]);
    }
    gsl_matrix u = gsl_matrix_view_array(f->slopes, f->n, p).matrix;
    gsl_matrix v = gsl_matrix_view_array(EPI_NEW(cx, double, p *p), p, p).matrix;
    gsl_vector s = new_vector(cx, p), work = new_vector(cx, p);
    if (gsl_linalg_SV_decomp(&u, &v, &s, &work))
        epi_raise_at(cx, EPI_FAULT_RUN, NULL, "the standard errors cannot be computed");
    const epi_result inverse = epi_result_new(cx, (int)p, (int)p);
    epi_text tangled = {.cx = cx};
    for (size_t j = 0; j < p; j++) {
        double *row = epi_result_row(&inverse, (int)j), ignored = 0;
        for (size_t m = 0; m < p; m++) {
            const double part = gsl_matrix_get(&v, j, m);
            if (s.data[m] <= SINGULAR) ignored += part * part;
            for (size_t k = 0; s.data[m] > SINGULAR && k < p; k++)
                if (lengths[j] > 0 && lengths[k] > 0)
                    row[k] += part * gsl_matrix_get(&v, k, m) / (s.data[m] * lengths[j]) /
                              (s.data[m] * lengths[k]);
        }
        if (ignored < SINGULAR) continue;
        row[j] = INFINITY;
        if (lengths[j] > 0)
            epi_text_printf(&tangled, "%s'%s'", tangled.length ? ", " : "", f->parameters[j].path);
        else
            epi_warn(cx, NULL,
                     "the data cannot tell the value of '%s': near %g it changes nothing that was "
                     "measured",
                     f->parameters[j].path, f->centre.parameters[j]);
    }
    if (tangled.length)
        epi_warn(
            cx, NULL,
            "the data cannot tell %s apart: other values fit as well; fix one, or measure more",
            tangled.chars);
    return inverse;
}

static void conclude(fitter *f) {
    epicycle_analysis *a = f->a;
    f->centre.is_shown = true;
    epi_fit_trials_run(f->runner, &f->centre, 1);
    require_success(f, &f->centre);
    const epi_result series = a->results[EPICYCLE_SERIES] =
        epi_result_new(&a->cx, a->series.count, 2);
    double rss = 0;
    for (size_t i = 0; i < f->n; i++) {
        double *point = epi_result_row(&a->results[EPICYCLE_POINTS], (int)i);
        const int index = (int)point[EPI_POINT_SERIES];
        point[EPI_POINT_FITTED] = f->centre.values[i];
        series.names[index] = a->series.items[index].name;
        epi_result_row(&series, index)[0]++;
        epi_result_row(&series, index)[1] += residual(f, i) * residual(f, i);
        rss += residual(f, i) * residual(f, i);
    }
    warn_of_bounds(f);
    const epi_result covariance = a->results[EPICYCLE_COVARIANCE] = invert(f);
    warn_of_correlations(f, &covariance);
    const double variance = f->n > f->p ? rss / (double)(f->n - f->p) : NAN;
    for (size_t i = 0; i < f->p * f->p; i++)
        if (!isinf(covariance.numbers[i])) covariance.numbers[i] *= variance;
    const epi_result estimates = a->results[EPICYCLE_PARAMETERS] =
        epi_result_new(&a->cx, (int)f->p, 2);
    for (int j = 0; j < estimates.rows; j++) {
        estimates.names[j] = f->parameters[j].path;
        epi_result_row(&estimates, j)[0] = f->centre.parameters[j];
        epi_result_row(&estimates, j)[1] = sqrt(epi_result_row(&covariance, j)[j]);
    }
}

static fitter *fitter_of(epicycle_analysis *a) {
    epi_ctx *cx = &a->cx;
    fitter *f = EPI_NEW(cx, fitter, 1);
    *f = (fitter){a, epi_fit_trials_new(a), a->parameters.items, .p = (size_t)a->parameters.count};
    f->n = (size_t)a->results[EPICYCLE_POINTS].rows;
    if (f->n < f->p)
        epi_raise(cx, "%zu parameters need at least as many measurements, and there are %zu", f->p,
                  f->n);
    f->slopes = EPI_NEW(cx, double, f->n * f->p);
    f->steps = EPI_NEW(cx, double, f->p);
    f->sloped = EPI_NEW(cx, double, f->p);
    f->sides = EPI_NEW(cx, epi_fit_trial, 2 * f->p);
    for (size_t k = 0; k <= 2 * f->p; k++)
        *(k ? &f->sides[k - 1] : &f->centre) =
            (epi_fit_trial){EPI_NEW(cx, double, f->p), EPI_NEW(cx, double, f->n)};
    for (size_t j = 0; j < f->p; j++) {
        f->centre.parameters[j] = f->parameters[j].start;
        f->steps[j] = DIFFERENCE * usual_size(&f->parameters[j]);
    }
    epi_defer(cx, release, f);
    return f;
}

void epi_analyse_fit(epicycle_analysis *a) {
    if (!a->parameters.count)
        epi_raise(&a->cx, "a fit needs a parameter to change; name one with --free");
    if (!a->series.count)
        epi_raise(&a->cx, "there is no data to fit; give --data a table with a `time` column, and "
                          "one for each measured signal");
    for (epi_free_parameter *p = a->parameters.items; p < a->parameters.items + a->parameters.count;
         p++)
        p->start = clamp(p, p->start);
    if (a->settings.rtol == 0 && epi_analysis_is_adaptive(a)) a->settings.rtol = RELATIVE_TOLERANCE;
    fitter *f = fitter_of(a);
    epi_fit_trials_run(f->runner, &f->centre, 1);
    require_success(f, &f->centre);
    /* Wild parameters must not stall the search. */
    a->settings.iterations = 100000 + 100 * f->centre.iterations;
    for (bool has_converged = false; (choose_moving(f) || !has_converged) && f->moving.count;)
        has_converged = descend(f);
    if (f->moving.count) polish(f);
    conclude(f);
}
