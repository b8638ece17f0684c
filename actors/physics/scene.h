/* What an arbiter watches: its bodies and walls, and the contacts between them. */
#ifndef EPI_ACTORS_PHYSICS_SCENE_H
#define EPI_ACTORS_PHYSICS_SCENE_H

#include "actors/physics/impacts.h"
#include "kernel/elaborate/bodies.h"
#include "kernel/support/actor_parts.h"

/* An arbiter has a port of each of these for each axis, in this order. */
typedef enum { EPI_POSITION, EPI_VELOCITY, EPI_IMPULSE } epi_port_role;

enum {
    EPI_MASSES,
    EPI_RADII,
    EPI_RESTITUTION,
    EPI_POLICY,
    EPI_GAP_TOLERANCE,
    EPI_SPEED_TOLERANCE,
    EPI_MOST_HITS,
    EPI_WALL_RESTITUTION,
    EPI_WALLS, /* on a line: the left one, and then the right */
};

/* Bodies are counted from 0, and then the walls. */
typedef struct {
    int bodies[2];
} epi_pair;

/* An arbiter's plan. */
typedef struct {
    int axes, bodies, walls;
    EPI_VECTOR(epi_pair) contacts; /* on a line, from left to right */
    int *sources[2];               /* of the mass and the radius of each body: a parameter, or -1 */
    double (*ends)[4];             /* of the walls in the plane */
} epi_scene;

static inline const epi_scene *epi_scene_of(const epi_actor *a) { return a->unit->plan; }
static inline int epi_scene_port(const epi_scene *s, epi_port_role role, int axis) {
    return (int)role * s->axes + axis;
}

/* Hooks. */
void epi_scene_prepare(epi_elab *e, epi_unit *unit);
void epi_scene_setup(epi_actor *a, void *state);
void epi_scene_changed(epi_actor *a, void *state, int param);

double epi_scene_restitution(const epi_actor *a, epi_pair pair);
/* "bodies 1 and 2" in a sentence, and "1-2" as a choice. */
const char *epi_scene_name(const epi_actor *a, epi_pair pair);
const char *epi_scene_label(const epi_actor *a, epi_pair pair);

/* A number, or else its term. Geometry is written once, so the tape has it bit for bit. */
typedef struct {
    double value;
    epi_term term;
} epi_amount;

typedef struct {
    const epi_actor *a;
    epi_lowering *l; /* NULL for numbers, from the latched inputs */
    bool lacks_term;
} epi_viewer;

typedef struct {
    epi_amount gap, closing, normal[EPI_MOST_AXES];
} epi_measures;

epi_measures epi_scene_measure(epi_viewer *v, epi_pair pair);
/* EPI_MASSES or EPI_RADII, of a body. */
epi_amount epi_scene_property(epi_viewer *v, int param, int body);

#endif
