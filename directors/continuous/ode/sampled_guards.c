/* Event location for guards that are not on the tape, and so cannot be bounded.
 *
 * A stretch of the step is sampled at five points. It is passed over if each guard keeps its side,
 * and follows a parabola closely compared with how near that comes to zero. Otherwise it is halved.
 */
#include "directors/continuous/ode/stepper.h"

/* Beyond this many evaluations in a step, only a change of side makes a stretch be halved. */
enum { MAX_SAMPLES = 2000 };

typedef struct {
    epi_ode_solver *solver;
    int count, samples;
} search;

typedef struct {
    epi_time time;
    const double *values;
} sample;

static int read_guards(const epi_ode_solver *solver, double *values) {
    int count = 0;
    for (int i = 0; i < solver->survey.guarded.count; i++) {
        epi_actor *a = solver->survey.guarded.items[i];
        if (a->status.started) count += a->def->stepping->guards(a, values ? values + count : NULL);
    }
    return count;
}

const double *epi_ode_read_guards(const epi_ode_solver *solver) {
    const int count = read_guards(solver, NULL);
    double *values = count ? EPI_NEW(solver->engine->self->cx, double, count) : NULL;
    if (count) read_guards(solver, values);
    return values;
}

static sample sample_at(search *s, epi_time t) {
    epi_ode_solver_visit(s->solver, t, 0);
    epi_engine_evaluate(s->solver->engine, EPI_EVALUATE_RATES, EPI_INPUTS_ABSENT);
    s->samples++;
    return (sample){t, epi_ode_read_guards(s->solver)};
}

/* A little off centre, so that the samples do not fall in with a periodic guard. */
static sample sample_between(search *s, sample a, sample b) {
    const epi_time width = b.time - a.time;
    if (width < 2) return a;
    return sample_at(s, a.time + width / 2 - width / 29);
}

static bool sides_differ(const search *s, sample a, sample b) {
    for (int i = 0; i < s->count; i++)
        if (epi_side_of(a.values[i]) != epi_side_of(b.values[i])) return true;
    return false;
}

static bool may_reach_zero(const sample *p, int guard) {
    double u[5], g[5];
    for (int k = 0; k < 5; k++) {
        u[k] = (double)(p[k].time - p[0].time) / (double)(p[4].time - p[0].time);
        g[k] = fabs(p[k].values[guard]);
    }
    const double bend = (g[4] - g[0] - (g[2] - g[0]) / u[2]) / (1 - u[2]),
                 slope = g[4] - g[0] - bend;
    double least = fmin(g[0], g[4]), doubt = 0;
    if (slope < 0 && -slope < 2 * bend) least = g[0] - slope * slope / (4 * bend);
    for (int k = 1; k < 5; k += 2) doubt += fabs(g[0] + u[k] * (slope + u[k] * bend) - g[k]);
    return least < 4 * doubt;
}

static epi_time first_change(search *s, sample a, sample middle, sample b) {
    if (b.time - a.time < 2) return sides_differ(s, a, b) ? b.time : EPI_NEVER;
    sample p[5] = {a, sample_between(s, a, middle), middle, a, b};
    bool suspect = sides_differ(s, a, p[1]) || sides_differ(s, a, middle);
    if (suspect) return first_change(s, a, p[1], middle);
    p[3] = sample_between(s, middle, b);
    suspect = sides_differ(s, a, p[3]) || sides_differ(s, a, b);
    bool unsure = false;
    for (int i = 0; i < s->count && !unsure && s->samples < MAX_SAMPLES; i++)
        unsure = may_reach_zero(p, i);
    const epi_time found = unsure ? first_change(s, a, p[1], middle) : EPI_NEVER;
    return found == EPI_NEVER && (suspect || unsure) ? first_change(s, middle, p[3], b) : found;
}

epi_time epi_ode_sample_guards(epi_ode_solver *solver, const double *at_start, epi_time end) {
    search s = {solver, read_guards(solver, NULL)};
    const sample first = {solver->integrator.step.start, at_start}, last = sample_at(&s, end);
    return first_change(&s, first, sample_between(&s, first, last), last);
}
