/* What a solver needs of an arbiter, to find the times of impacts and to keep lasting contacts. */
#include "actors/physics/arbiter.h"

static int guards(epi_actor *a, double *values) {
    for (int i = 0; values && i < contact_count(a); i++) {
        const epi_measures m = measure(a, i);
        values[i] = fmax(m.gap.value - trigger_gap(a),
                         epi_param_real(a, EPI_SPEED_TOLERANCE) - m.closing.value);
    }
    return contact_count(a);
}

static bool objects(epi_actor *a, double *size) {
    const double taken = *size;
    for (int i = 0; i < contact_count(a); i++) {
        const epi_measures m = measure(a, i);
        if (!meets(a, i, &m) || m.gap.value >= -2 * slack(a, &m)) continue;
        const double late = (-m.gap.value - slack(a, &m)) / m.closing.value;
        if (late < taken) *size = fmin(*size, taken - late);
    }
    return *size < taken;
}

/* A disc could be through another, or a wall, within one step. Ptolemy II's solvers see only the
 * ends of steps, so theirs are kept short. */
static bool is_stepped_blindly(const epi_actor *a) {
    return epi_scene_of(a)->axes > 1 && !epi_step_of(a)->locates;
}

/* The least time in which a disc moves by its radius. */
static double crossing_time(const epi_actor *a) {
    const epi_scene *scene = epi_scene_of(a);
    double least = INFINITY;
    for (int i = 0; i < scene->bodies; i++)
        for (int axis = 0; axis < scene->axes; axis++) {
            const epi_value v = epi_in_at(a, epi_scene_port(scene, EPI_VELOCITY, axis), i);
            if (v.kind == EPI_DOUBLE) least = fmin(least, radius_of(a, i) / fabs(v.real));
        }
    return least;
}

static double suggest(epi_actor *a) {
    if (!is_stepped_blindly(a)) return INFINITY;
    double size = crossing_time(a) / 4;
    for (int i = 0; i < contact_count(a); i++) {
        const epi_measures m = measure(a, i);
        if (m.gap.value > trigger_gap(a) && m.closing.value > 0)
            size = fmin(size, m.gap.value / m.closing.value + a->run->resolution);
    }
    return size;
}

static bool objects_in_plane(epi_actor *a, double *size) {
    if (*size <= crossing_time(a) / 2) return objects(a, size);
    *size /= 2;
    return true;
}

static epi_symbolic real(epi_term term) { return (epi_symbolic){EPI_DOUBLE, term}; }

static void declare_contact(epi_viewer *v, epi_pair pair, const epi_measures *m) {
    const epi_scene *scene = epi_scene_of(v->a);
    epi_tape *tape = epi_lower_tape(v->l);
    epi_symbolic velocities[2 * EPI_MOST_AXES], pushes[2 * EPI_MOST_AXES];
    int count = 0;
    for (int side = 0; side < 2; side++) {
        const int body = pair.bodies[side];
        if (body >= scene->bodies) continue;
        const epi_term mobility =
            epi_tape_op(tape, EPI_OP_DIVIDE, epi_tape_constant(tape, side ? 1 : -1),
                        epi_scene_property(v, EPI_MASSES, body).term, 0);
        for (int axis = 0; axis < scene->axes; axis++, count++) {
            velocities[count] = epi_lower_in(v->l, epi_scene_port(scene, EPI_VELOCITY, axis), body);
            pushes[count] =
                real(epi_tape_op(tape, EPI_OP_MULTIPLY, mobility, m->normal[axis].term, 0));
        }
    }
    epi_lower_contact(v->l, real(m->gap.term), epi_param_real(v->a, EPI_GAP_TOLERANCE), velocities,
                      pushes, count);
}

bool epi_arbiter_lower(epi_lowering *l, epi_actor *a) {
    if (!epi_lower_is_second_pass(l)) return true;
    if (is_stepped_blindly(a)) return false;
    const state *s = a->state;
    epi_tape *tape = epi_lower_tape(l);
    epi_viewer v = {a, l};
    epi_lower_assume(l, &s->has_passing, sizeof s->has_passing);
    const epi_symbolic trigger =
        epi_symbolic_binary(tape, EPI_MULTIPLY, epi_symbolic_real(tape, TRIGGER_GAP),
                            epi_lower_param(l, EPI_GAP_TOLERANCE));
    for (int i = 0; i < contact_count(a) && !s->has_passing && !v.lacks_term; i++) {
        const epi_measures m = epi_scene_measure(&v, pair_of(a, i));
        const epi_symbolic touches =
            epi_symbolic_binary(tape, EPI_LESS_EQUAL, real(m.gap.term), trigger);
        const epi_symbolic nears = epi_symbolic_binary(tape, EPI_GREATER, real(m.closing.term),
                                                       epi_lower_param(l, EPI_SPEED_TOLERANCE));
        epi_lower_alarm(l, epi_symbolic_select(tape, touches, nears, touches));
        declare_contact(&v, pair_of(a, i), &m);
    }
    return !s->has_passing && !v.lacks_term;
}

const epi_stepping epi_line_stepping = {.guards = guards, .objects = objects};
const epi_stepping epi_plane_stepping = {
    .guards = guards, .objects = objects_in_plane, .suggest = suggest};
