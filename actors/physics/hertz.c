/* An impact as the stiff limit of Hertzian contacts.
 *
 * In that limit no time passes and no body moves, so the normals are fixed and only the ratios of
 * the stiffnesses count. A contact that is squeezed by u pushes with k u^(3/2). It unloads 1/e²
 * times as fast as its bodies part, and so gives back e² of what it has stored: the model of Liu,
 * Zhao and Brogliato, under which a lone pair has the restitution e. */
#include "actors/physics/impacts.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>
#include <math.h>

/* Quantities are scaled by the fastest closing speed, the greatest mobility and stiffness. */
#define TOLERANCE 1e-10
/* A loss puts a kink wherever a contact turns, and there are many. */
#define LOSSY_TOLERANCE 1e-8
/* When speeds have fallen to this, a plastic impact ends it. An elastic one ends by itself. */
#define QUIET 1e-6
/* Unloading at 0 would take no time at all. */
#define LEAST_RESTITUTION 1e-3
enum { MOST_STEPS = 2000000 };

/* The states are each contact's squeeze, which is negative for a gap, and then its impulse. */
typedef struct {
    const epi_cluster *c;
    double speed, mobility, stiffness;
    epi_vector *room;
    double *closing;
} ringing;

static void find_closing(const ringing *r, const double *y) {
    epi_cluster_respond(r->c, y + r->c->count, r->room, r->closing);
    for (int i = 0; i < r->c->count; i++)
        r->closing[i] = r->c->touches[i].closing / r->speed - r->closing[i] / r->mobility;
}

static double force(const ringing *r, int i, double squeeze) {
    return squeeze > 0 ? r->c->touches[i].stiffness / r->stiffness * squeeze * sqrt(squeeze) : 0;
}

static double returned_share(const epi_touch *t) {
    const double e = t->restitution > LEAST_RESTITUTION ? t->restitution : LEAST_RESTITUTION;
    return e * e;
}

static int rates(double time, const double *y, double *dy, void *user) {
    const ringing *r = user;
    find_closing(r, y);
    for (int i = 0; i < r->c->count; i++) {
        const bool unloads = y[i] > 0 && r->closing[i] < 0;
        dy[i] = unloads ? r->closing[i] / returned_share(&r->c->touches[i]) : r->closing[i];
        dy[r->c->count + i] = force(r, i, y[i]);
    }
    return GSL_SUCCESS;
}

static bool is_over(const ringing *r, const double *y, double quiet) {
    find_closing(r, y);
    for (int i = 0; i < r->c->count; i++)
        if (r->closing[i] > quiet ||
            returned_share(&r->c->touches[i]) * force(r, i, y[i]) * y[i] > quiet * quiet)
            return false;
    return true;
}

static bool integrate(epi_ctx *cx, ringing *r, double *y, double tolerance, double quiet) {
    const gsl_odeiv2_system system = {rates, NULL, 2 * (size_t)r->c->count, r};
    double time = 0, step = 1e-3;
    gsl_odeiv2_driver *d =
        gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_rkck, step, tolerance, tolerance);
    if (!d) epi_raise(cx, "out of memory");
    bool has_ended = false;
    for (int i = 0; i < MOST_STEPS && !has_ended; i++) {
        /* Nothing depends on the time, and from 0 no step is too short to count. */
        time = 0;
        if (gsl_odeiv2_evolve_apply(d->e, d->c, d->s, &system, &time, 1e100, &step, y)) break;
        has_ended = is_over(r, y, quiet);
    }
    gsl_odeiv2_driver_free(d);
    return has_ended;
}

bool epi_cluster_ring(epi_ctx *cx, const epi_cluster *c, double slow) {
    ringing r = {c, .room = EPI_NEW(cx, epi_vector, c->bodies),
                 .closing = EPI_NEW(cx, double, c->count)};
    bool is_elastic = true;
    for (const epi_touch *t = c->touches; t < c->touches + c->count; t++) {
        r.speed = fmax(r.speed, t->closing);
        r.mobility = fmax(r.mobility, epi_mobility_at(c, t));
        r.stiffness = fmax(r.stiffness, t->stiffness);
        is_elastic &= t->restitution == 1;
    }
    double *y = EPI_NEW(cx, double, 2 * c->count);
    const double quiet = fmin(fmax(is_elastic ? 0 : QUIET, slow / r.speed / 2), 1e-3);
    if (!integrate(cx, &r, y, is_elastic ? TOLERANCE : LOSSY_TOLERANCE, fmax(quiet, TOLERANCE)))
        return false;
    for (int i = 0; i < c->count; i++)
        c->touches[i].impulse = fmax(y[c->count + i], 0) * r.speed / r.mobility;
    /* The integration's own error must not add energy, or take any from an elastic impact. */
    const epi_work work = epi_cluster_work(cx, c);
    if (work.quadratic > 0 && (is_elastic || work.quadratic > work.linear))
        for (int i = 0; i < c->count; i++) c->touches[i].impulse *= work.linear / work.quadratic;
    if (!is_elastic) epi_cluster_hold_apart(cx, c);
    return true;
}
