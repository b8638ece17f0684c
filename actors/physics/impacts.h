/* Laws of impact for bodies that touch, on a line or in the plane. */
#ifndef EPI_ACTORS_PHYSICS_IMPACTS_H
#define EPI_ACTORS_PHYSICS_IMPACTS_H

#include "kernel/base/context.h"

enum { EPI_MOST_AXES = 2 };

typedef struct {
    int contact;                  /* its number, for the caller */
    int bodies[2];                /* a wall is a body that has no mobility */
    double normal[EPI_MOST_AXES]; /* from the first to the second */
    double restitution;
    double stiffness; /* in proportion to the others' */
    double closing;   /* speed */
    double impulse;   /* that parts them */
    int hits;         /* that have lost energy, at this instant */
} epi_touch;

/* What touches at one instant. Each law sets the impulses. */
typedef struct {
    int count, bodies;
    epi_touch *touches;
    const double *mobilities; /* by body: 1 / mass */
} epi_cluster;

/* By body and axis. */
typedef double epi_vector[EPI_MOST_AXES];

static inline double epi_mobility_at(const epi_cluster *c, const epi_touch *t) {
    return c->mobilities[t->bodies[0]] + c->mobilities[t->bodies[1]];
}
/* By how much the impulses `p` would lessen each closing speed. `room` is by body. */
void epi_cluster_respond(const epi_cluster *c, const double *p, epi_vector *room, double *parting);
/* The kinetic energy that s times its impulses would add is s (s quadratic - linear). */
typedef struct {
    double linear, quadratic;
} epi_work;
epi_work epi_cluster_work(epi_ctx *cx, const epi_cluster *c);

/* Copies of the touches, in the groups that act on each other through their bodies. */
typedef EPI_VECTOR(epi_cluster) epi_clusters;
epi_clusters epi_cluster_split(epi_ctx *cx, const epi_cluster *c);

/* As if its two bodies were alone. */
void epi_cluster_strike(const epi_cluster *c, epi_touch *t);
/* The sum of such strikes, one after another, until nothing closes faster than `slow` or one that
 * does has had `most_hits`. The next is the first that closes, or the last; or each in turn that
 * shares no body with another of its round. */
typedef enum { EPI_FIRST_NEXT, EPI_LAST_NEXT, EPI_IN_ROUNDS } epi_strike_order;
void epi_cluster_cascade(epi_ctx *cx, const epi_cluster *c, epi_strike_order order, double slow,
                         int most_hits);
/* The least impulses after which nothing closes: those of a plastic impact. */
void epi_cluster_compress(epi_ctx *cx, const epi_cluster *c);
/* Adds to the impulses the least that keeps all from closing. */
void epi_cluster_hold_apart(epi_ctx *cx, const epi_cluster *c);
/* Turns the impulses of a compression that has been applied into those of the rebound. */
void epi_cluster_expand(epi_ctx *cx, const epi_cluster *c);
/* The limit of ever stiffer Hertzian contacts. Speeds below `slow` count as none. Returns false if
 * the bodies never stop ringing. */
bool epi_cluster_ring(epi_ctx *cx, const epi_cluster *c, double slow);

#endif
