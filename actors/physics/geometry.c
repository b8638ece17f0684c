/* The gap, the closing speed and the normal of a contact, as numbers or as terms. */
#include "actors/physics/scene.h"

#include "kernel/tape/graph.h"

__attribute__((always_inline)) static inline epi_amount op(const epi_viewer *v, epi_opcode opcode,
                                                           epi_amount a, epi_amount b) {
    if (!v->l) return (epi_amount){epi_op_apply(opcode, a.value, b.value, 0)};
    return (epi_amount){.term = epi_tape_op(epi_lower_tape(v->l), opcode, a.term, b.term, 0)};
}

static epi_amount number(const epi_viewer *v, double x) {
    return (epi_amount){x, v->l ? epi_tape_constant(epi_lower_tape(v->l), x) : 0};
}

static epi_amount of_symbolic(epi_viewer *v, epi_symbolic w) {
    if (w.kind == EPI_DOUBLE || w.kind == EPI_INT) return (epi_amount){.term = w.term};
    v->lacks_term = true;
    return number(v, NAN);
}

static epi_amount input(epi_viewer *v, epi_port_role role, int axis, int body) {
    const int port = epi_scene_port(epi_scene_of(v->a), role, axis);
    if (v->l) return of_symbolic(v, epi_lower_in(v->l, port, body));
    const epi_value token = epi_in_at(v->a, port, body);
    return number(v, token.kind == EPI_DOUBLE ? token.real : NAN);
}

/* By its index in the model. Of an array, the element `index`. */
static epi_amount parameter(epi_viewer *v, int param, int index) {
    const epi_run *run = v->a->run;
    const epi_value value = run->params[param];
    const bool is_array = value.kind == EPI_ARRAY;
    if (!v->l || !run->model->params.items[param].varies)
        return number(v, epi_real(v->a->cx, is_array ? epi_items(v->a->cx, value)[index] : value));
    const epi_symbolic w = epi_lower_variable(v->l, param);
    return of_symbolic(v, is_array ? epi_symbolic_element(w, index) : w);
}

epi_amount epi_scene_property(epi_viewer *v, int param, int body) {
    const int source = epi_scene_of(v->a)->sources[param][body];
    return source < 0 ? parameter(v, v->a->unit->first_param + param, body)
                      : parameter(v, source, 0);
}

/* A body, or the point of a wall that is nearest to one. */
typedef struct {
    epi_amount x[EPI_MOST_AXES], v[EPI_MOST_AXES], radius;
} place;

static epi_amount dot(const epi_viewer *v, const epi_amount *a, const epi_amount *b) {
    return op(v, EPI_OP_ADD, op(v, EPI_OP_MULTIPLY, a[0], b[0]),
              op(v, EPI_OP_MULTIPLY, a[1], b[1]));
}

static place place_of(epi_viewer *v, int body) {
    const epi_scene *s = epi_scene_of(v->a);
    const epi_amount zero = number(v, 0);
    place p = {{zero, zero}, {zero, zero}, zero};
    if (body >= s->bodies) {
        p.x[0] = parameter(v, v->a->unit->first_param + EPI_WALLS + body - s->bodies, 0);
        return p;
    }
    for (int axis = 0; axis < s->axes; axis++) {
        p.x[axis] = input(v, EPI_POSITION, axis, body);
        p.v[axis] = input(v, EPI_VELOCITY, axis, body);
    }
    p.radius = epi_scene_property(v, EPI_RADII, body);
    return p;
}

/* From a disc to the nearest point of a wall. It is found across and along the wall, so that beside
 * the wall nothing of the motion along it enters the gap, not even by rounding. */
static epi_measures measure_wall(epi_viewer *v, const place *disc, const double *ends) {
    const double length = hypot(ends[2] - ends[0], ends[3] - ends[1]);
    const double ux = (ends[2] - ends[0]) / length, uy = (ends[3] - ends[1]) / length;
    const epi_amount along[] = {number(v, ux), number(v, uy)};
    const epi_amount across[] = {number(v, -uy), number(v, ux)};
    const epi_amount to_start[] = {op(v, EPI_OP_SUBTRACT, number(v, ends[0]), disc->x[0]),
                                   op(v, EPI_OP_SUBTRACT, number(v, ends[1]), disc->x[1])};
    const epi_amount ahead = dot(v, to_start, along), zero = number(v, 0);
    const epi_amount behind = op(v, EPI_OP_ADD, ahead, number(v, length));
    const epi_amount to[] = {
        op(v, EPI_OP_ADD, op(v, EPI_OP_MAX, ahead, zero), op(v, EPI_OP_MIN, behind, zero)),
        dot(v, to_start, across)};
    const epi_amount distance = op(v, EPI_OP_HYPOT, to[0], to[1]);
    epi_measures m = {op(v, EPI_OP_SUBTRACT, distance, disc->radius)};
    for (int axis = 0; axis < EPI_MOST_AXES; axis++)
        m.normal[axis] =
            op(v, EPI_OP_DIVIDE, dot(v, to, (epi_amount[]){along[axis], across[axis]}), distance);
    m.closing = dot(v, disc->v, m.normal);
    return m;
}

epi_measures epi_scene_measure(epi_viewer *v, epi_pair pair) {
    const epi_scene *s = epi_scene_of(v->a);
    const place one = place_of(v, pair.bodies[0]);
    if (s->axes > 1 && pair.bodies[1] >= s->bodies)
        return measure_wall(v, &one, s->ends[pair.bodies[1] - s->bodies]);
    const place other = place_of(v, pair.bodies[1]);
    const epi_amount reach = op(v, EPI_OP_ADD, one.radius, other.radius);
    epi_amount to[EPI_MOST_AXES], nearing[EPI_MOST_AXES];
    for (int axis = 0; axis < EPI_MOST_AXES; axis++) {
        to[axis] = op(v, EPI_OP_SUBTRACT, other.x[axis], one.x[axis]);
        nearing[axis] = op(v, EPI_OP_SUBTRACT, one.v[axis], other.v[axis]);
    }
    if (s->axes == 1)
        return (epi_measures){
            op(v, EPI_OP_SUBTRACT, to[0], reach), nearing[0], {number(v, 1), number(v, 0)}};
    const epi_amount distance = op(v, EPI_OP_HYPOT, to[0], to[1]);
    epi_measures m = {op(v, EPI_OP_SUBTRACT, distance, reach)};
    for (int axis = 0; axis < EPI_MOST_AXES; axis++)
        m.normal[axis] = op(v, EPI_OP_DIVIDE, to[axis], distance);
    m.closing = dot(v, nearing, m.normal);
    return m;
}
