/* What the files of the arbiters share. */
#ifndef EPI_ACTORS_PHYSICS_ARBITER_H
#define EPI_ACTORS_PHYSICS_ARBITER_H

#include "actors/physics/scene.h"
#include "kernel/stepping.h"

/* A cascade starts at this part of gapTolerance: close enough to leave the time of an impact as it
 * is, and clear of the rounding in the positions of bodies that touch. */
#define TRIGGER_GAP 1e-3

/* What the impulses now being sent are. */
typedef enum { NOTHING, IMPACT, COMPRESSION, SUPERPOSITION } phase;

typedef struct {
    double impulse; /* that parts its bodies in the next microstep */
    int32_t hits;   /* that have lost energy, at this instant */
    bool touching;  /* at this instant */
    bool passing;   /* its bodies go through each other, and are left alone until they turn */
} contact;

typedef struct {
    epi_list contacts;
    epi_list kicks; /* by body: the sum of those impulses */
    phase phase;
    bool has_passing, has_warned, has_begun;
} state;

static inline contact *contacts_of(const state *s) { return epi_list_at(&s->contacts, 0); }
static inline int contact_count(const epi_actor *a) { return epi_scene_of(a)->contacts.count; }
static inline epi_pair pair_of(const epi_actor *a, int i) {
    return epi_scene_of(a)->contacts.items[i];
}

static inline epi_measures measure(const epi_actor *a, int i) {
    return epi_scene_measure(&(epi_viewer){a}, pair_of(a, i));
}

static inline double trigger_gap(const epi_actor *a) {
    return TRIGGER_GAP * epi_param_real(a, EPI_GAP_TOLERANCE);
}

static inline bool closes(const epi_actor *a, double speed) {
    return speed > epi_param_real(a, EPI_SPEED_TOLERANCE);
}

static inline bool meets(const epi_actor *a, int i, const epi_measures *m) {
    return closes(a, m->closing.value) && m->gap.value <= trigger_gap(a) &&
           !contacts_of(a->state)[i].passing;
}

/* Time comes in ticks, so whatever meets within one counts as simultaneous. */
static inline double slack(const epi_actor *a, const epi_measures *m) {
    return epi_param_real(a, EPI_GAP_TOLERANCE) + fabs(m->closing.value) * a->run->resolution;
}

static inline double radius_of(const epi_actor *a, int body) {
    if (body >= epi_scene_of(a)->bodies) return INFINITY;
    return epi_scene_property(&(epi_viewer){a}, EPI_RADII, body).value;
}

/* cascade.c: at a commit, plans the impulses of the next microstep, if there are any. */
void epi_arbiter_plan(epi_actor *a, state *s);

/* arrivals.c */
bool epi_arbiter_lower(epi_lowering *l, epi_actor *a);
extern const epi_stepping epi_line_stepping, epi_plane_stepping;

#endif
