/* Laws of impact that treat bodies as rigid. */
#include "actors/physics/impacts.h"

#include "kernel/nonsmooth/complementarity.h"

#include <float.h>
#include <math.h>
#include <string.h>

static double dot(const double *a, const double *b) { return a[0] * b[0] + a[1] * b[1]; }

void epi_cluster_respond(const epi_cluster *c, const double *p, epi_vector *room, double *parting) {
    const epi_touch *t = c->touches;
    for (int i = 0; i < c->count; i++)
        for (int side = 0; side < 2; side++) memset(room[t[i].bodies[side]], 0, sizeof *room);
    for (int i = 0; i < c->count; i++)
        for (int axis = 0; axis < EPI_MOST_AXES; axis++) {
            const double part = p[i] * t[i].normal[axis];
            room[t[i].bodies[0]][axis] -= part * c->mobilities[t[i].bodies[0]];
            room[t[i].bodies[1]][axis] += part * c->mobilities[t[i].bodies[1]];
        }
    for (int i = 0; i < c->count; i++)
        parting[i] =
            dot(room[t[i].bodies[1]], t[i].normal) - dot(room[t[i].bodies[0]], t[i].normal);
}

static double *parting_by_impulses(epi_ctx *cx, const epi_cluster *c) {
    double *p = EPI_NEW(cx, double, c->count), *parting = EPI_NEW(cx, double, c->count);
    for (int i = 0; i < c->count; i++) p[i] = c->touches[i].impulse;
    epi_cluster_respond(c, p, EPI_NEW(cx, epi_vector, c->bodies), parting);
    return parting;
}

epi_work epi_cluster_work(epi_ctx *cx, const epi_cluster *c) {
    const double *parting = parting_by_impulses(cx, c);
    epi_work work = {0};
    for (int i = 0; i < c->count; i++) {
        work.linear += c->touches[i].impulse * c->touches[i].closing;
        work.quadratic += c->touches[i].impulse * parting[i] / 2;
    }
    return work;
}

/* Groups */

static int root_of(int *parents, int body) {
    while (parents[body] != body) body = parents[body] = parents[parents[body]];
    return body;
}

static int mover_of(const epi_cluster *c, const epi_touch *t, int side) {
    return t->bodies[c->mobilities[t->bodies[side]] > 0 ? side : !side];
}

epi_clusters epi_cluster_split(epi_ctx *cx, const epi_cluster *c) {
    int *parents = EPI_NEW(cx, int, c->bodies), *sizes = EPI_NEW(cx, int, c->bodies);
    int *numbers = EPI_NEW(cx, int, c->bodies); /* by root, from 1 */
    const epi_touch *end = c->touches + c->count;
    for (int i = 0; i < c->bodies; i++) parents[i] = i;
    for (const epi_touch *t = c->touches; t < end; t++) {
        const int root = root_of(parents, mover_of(c, t, 0));
        parents[root_of(parents, mover_of(c, t, 1))] = root;
    }
    for (const epi_touch *t = c->touches; t < end; t++)
        sizes[root_of(parents, mover_of(c, t, 0))]++;
    epi_clusters parts = {0};
    for (const epi_touch *t = c->touches; t < end; t++) {
        const int root = root_of(parents, mover_of(c, t, 0));
        if (!numbers[root]) {
            epi_touch *room = EPI_NEW(cx, epi_touch, sizes[root]);
            EPI_APPEND(cx, parts, (epi_cluster){0, c->bodies, room, c->mobilities});
            numbers[root] = parts.count;
        }
        epi_cluster *part = &parts.items[numbers[root] - 1];
        part->touches[part->count++] = *t;
    }
    return parts;
}

/* Laws */

void epi_cluster_strike(const epi_cluster *c, epi_touch *t) {
    t->impulse = (1 + t->restitution) * t->closing / epi_mobility_at(c, t);
}

typedef struct {
    const epi_cluster *c;
    epi_vector *gained; /* by body: velocity */
    double slow;
    int most_hits;
    int64_t strikes_left;
} cascade;

/* Returns whether it was closing. */
static bool strike_again(cascade *s, epi_touch *t) {
    const double closing = t->closing + dot(s->gained[t->bodies[0]], t->normal) -
                           dot(s->gained[t->bodies[1]], t->normal);
    if (!(closing > s->slow)) return false;
    if (t->hits >= s->most_hits) s->strikes_left = 0;
    if (s->strikes_left-- <= 0) return true;
    const double impulse = (1 + t->restitution) * closing / epi_mobility_at(s->c, t);
    t->impulse += impulse;
    t->hits += t->restitution < 1;
    for (int axis = 0; axis < EPI_MOST_AXES; axis++) {
        s->gained[t->bodies[0]][axis] -= impulse * t->normal[axis] * s->c->mobilities[t->bodies[0]];
        s->gained[t->bodies[1]][axis] += impulse * t->normal[axis] * s->c->mobilities[t->bodies[1]];
    }
    return true;
}

/* After a strike the search goes back only to the earliest touch of its bodies. */
static void strike_in_order(epi_ctx *cx, cascade *s, bool backward) {
    const epi_cluster *c = s->c;
    epi_touch *first = backward ? c->touches + c->count - 1 : c->touches;
    const ptrdiff_t way = backward ? -1 : 1;
    int *earliest = EPI_NEW(cx, int, c->bodies);
    for (int i = c->count - 1; i >= 0; i--)
        for (int side = 0; side < 2; side++) earliest[mover_of(c, first + way * i, side)] = i;
    for (int i = 0; i < c->count && s->strikes_left > 0;) {
        epi_touch *t = first + way * i;
        const int one = earliest[mover_of(c, t, 0)], other = earliest[mover_of(c, t, 1)];
        i = !strike_again(s, t) ? i + 1 : one < other ? one : other;
    }
}

static void strike_in_rounds(epi_ctx *cx, cascade *s) {
    int64_t *struck_in = EPI_NEW(cx, int64_t, s->c->bodies);
    for (int64_t round = 1, latest = 0; latest == round - 1 && s->strikes_left > 0; round++)
        for (epi_touch *t = s->c->touches; t < s->c->touches + s->c->count; t++) {
            int64_t *one = &struck_in[mover_of(s->c, t, 0)],
                    *other = &struck_in[mover_of(s->c, t, 1)];
            if (*one != round && *other != round && strike_again(s, t))
                *one = *other = latest = round;
        }
}

void epi_cluster_cascade(epi_ctx *cx, const epi_cluster *c, epi_strike_order order, double slow,
                         int most_hits) {
    cascade s = {c, EPI_NEW(cx, epi_vector, c->bodies), slow, most_hits,
                 (int64_t)most_hits * c->count};
    if (order == EPI_IN_ROUNDS)
        strike_in_rounds(cx, &s);
    else
        strike_in_order(cx, &s, order == EPI_LAST_NEXT);
}

/* Contacts push and never pull, so the velocities become the nearest such ones, in kinetic energy.
 */
void epi_cluster_hold_apart(epi_ctx *cx, const epi_cluster *c) {
    const ptrdiff_t n = c->count;
    double *w = EPI_NEW(cx, double, n *n), *a = parting_by_impulses(cx, c);
    double *p = EPI_NEW(cx, double, 3 * n), *most = p + n, *slack = most + n, fastest = 0;
    epi_vector *room = EPI_NEW(cx, epi_vector, c->bodies);
    for (ptrdiff_t i = 0; i < n; i++) {
        p[i] = 1;
        epi_cluster_respond(c, p, room, w + i * n);
        p[i] = 0;
        a[i] -= c->touches[i].closing;
        fastest = fmax(fastest, fabs(a[i]));
    }
    for (int i = 0; i < n; i++) {
        most[i] = INFINITY;
        slack[i] = 1000 * DBL_EPSILON * fastest;
    }
    if (!epi_solve_box(cx, &(epi_box_problem){c->count, w, a, most, slack}, p))
        epi_raise(cx, "no impulses keep the %d contacts of this impact from closing", c->count);
    for (int i = 0; i < n; i++) c->touches[i].impulse += p[i];
}

void epi_cluster_compress(epi_ctx *cx, const epi_cluster *c) {
    for (int i = 0; i < c->count; i++) c->touches[i].impulse = 0;
    epi_cluster_hold_apart(cx, c);
}

/* Returns the energy that it adds. */
static double rebound(epi_ctx *cx, const epi_cluster *c, const double *pressed, double share) {
    for (int i = 0; i < c->count; i++)
        c->touches[i].impulse = share * c->touches[i].restitution * pressed[i];
    epi_cluster_hold_apart(cx, c);
    const epi_work work = epi_cluster_work(cx, c);
    return work.quadratic - work.linear;
}

/* Where restitutions differ, a duller contact has to carry the rebound of a livelier one, as in
 * Glocker's form of Poisson's law. That can give back more than the compression took, and is then
 * lessened until it does not. */
void epi_cluster_expand(epi_ctx *cx, const epi_cluster *c) {
    enum { HALVINGS = 40 };
    double *pressed = EPI_NEW(cx, double, c->count), least = 1, most = 0;
    const double taken = epi_cluster_work(cx, c).quadratic;
    for (int i = 0; i < c->count; i++) {
        epi_touch *t = &c->touches[i];
        pressed[i] = t->impulse;
        t->impulse *= t->restitution;
        if (pressed[i] == 0) continue;
        least = fmin(least, t->restitution);
        most = fmax(most, t->restitution);
    }
    if (least >= most || rebound(cx, c, pressed, 1) <= taken * (1 + 1e-12)) return;
    double low = 0, high = 1;
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (low + high) / 2;
        *(rebound(cx, c, pressed, middle) <= taken ? &low : &high) = middle;
    }
    rebound(cx, c, pressed, low);
}
