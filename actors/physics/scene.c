/* Finding and checking the bodies, walls and contacts of an arbiter. */
#include "actors/physics/scene.h"

#include "kernel/elaborate/elaborate.h"
#include "kernel/stepping.h"

/* Every pair of discs is watched. */
enum { MOST_DISCS = 500 };

static const char *const words[] = {[EPI_MASSES] = "mass", [EPI_RADII] = "radius"};

static const epi_param *own_param(const epi_model *model, const epi_unit *unit, int param) {
    return &model->params.items[unit->first_param + param];
}

static bool is_given(const epi_param *param) { return param->node->flags & EPI_NODE_GIVEN; }

/* The plan */

static void find_sources(epi_elab *e, const epi_unit *unit, epi_scene *s, int param) {
    const epi_model *model = epi_elab_model(e);
    const bool is_mass = param == EPI_MASSES;
    const epi_port *port = &unit->ports[epi_scene_port(s, is_mass ? EPI_IMPULSE : EPI_POSITION, 0)];
    s->sources[param] = EPI_NEW(epi_elab_ctx(e), int, s->bodies);
    for (int i = 0; i < s->bodies; i++) {
        const epi_body_parameter found =
            epi_find_body_parameter(model, port, i, is_mass ? "impulse" : "x", words[param]);
        /* A body does nothing with its radius, so one that has been given none yields. */
        const bool yields = !is_mass && found.is_default && is_given(own_param(model, unit, param));
        s->sources[param][i] = found.parameter && !yields ? found.parameter->slot : -1;
    }
}

static void add_contact(epi_ctx *cx, epi_scene *s, int one, int other) {
    EPI_APPEND(cx, s->contacts, (epi_pair){{one, other}});
}

static void lay_out_line(epi_elab *e, const epi_unit *unit, epi_scene *s) {
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_param *walls = own_param(epi_elab_model(e), unit, EPI_WALLS);
    s->walls = 2;
    if (epi_is_present(walls[0].value)) add_contact(cx, s, s->bodies, 0);
    for (int i = 1; i < s->bodies; i++) add_contact(cx, s, i - 1, i);
    if (epi_is_present(walls[1].value)) add_contact(cx, s, s->bodies - 1, s->bodies + 1);
}

static void read_wall(epi_ctx *cx, const epi_value *wall, double *ends, int number) {
    const epi_elements given = epi_elements_of(cx, wall);
    if (wall->kind != EPI_ARRAY || given.count != 4)
        epi_raise(cx, "each of the walls is its two ends, as in {{x1, y1, x2, y2}, ...}");
    for (int i = 0; i < 4; i++) ends[i] = epi_real(cx, given.items[i]);
    const double length = hypot(ends[2] - ends[0], ends[3] - ends[1]);
    if (!(length > 0 && isfinite(length)))
        epi_raise(cx, "the ends of wall %d must be finite, and differ", number);
}

static void lay_out_plane(epi_elab *e, const epi_unit *unit, epi_scene *s) {
    epi_ctx *cx = epi_elab_ctx(e);
    if (s->bodies > MOST_DISCS)
        epi_raise(cx, "there are %d discs, and at most %d can be watched", s->bodies, MOST_DISCS);
    const epi_value value = epi_elab_param(e, unit, EPI_WALLS);
    const epi_elements walls = epi_elements_of(cx, &value);
    s->walls = walls.count;
    s->ends = epi_alloc_zeroed(cx, (size_t)s->walls, sizeof *s->ends);
    for (int k = 0; k < s->walls; k++) read_wall(cx, &walls.items[k], s->ends[k], k + 1);
    for (int i = 0; i < s->bodies; i++)
        for (int j = i + 1; j < s->bodies + s->walls; j++) add_contact(cx, s, i, j);
}

static void check_channels(epi_ctx *cx, const epi_unit *unit, const epi_scene *s) {
    const epi_port *ports = unit->ports;
    for (int p = 0; p < unit->def->port_count; p++) {
        const int width = ports[p].flags & EPI_IN ? ports[p].receivers : ports[p].senders;
        if (!width || width != s->bodies)
            epi_raise(cx, "x has %d channels and %s has %d; connect each port to every body, %s",
                      s->bodies, unit->def->ports[p].name, width,
                      s->axes == 1 ? "from left to right" : "in one order");
    }
}

void epi_scene_prepare(epi_elab *e, epi_unit *unit) {
    epi_scene *s = EPI_NEW(epi_elab_ctx(e), epi_scene, 1);
    *s = (epi_scene){unit->def->port_count / (EPI_IMPULSE + 1), unit->ports->receivers};
    check_channels(epi_elab_ctx(e), unit, s);
    find_sources(e, unit, s, EPI_MASSES);
    find_sources(e, unit, s, EPI_RADII);
    (s->axes == 1 ? lay_out_line : lay_out_plane)(e, unit, s);
    unit->plan = s;
}

/* Names */

static int wall_of(const epi_scene *s, epi_pair pair) {
    return (pair.bodies[0] > pair.bodies[1] ? pair.bodies[0] : pair.bodies[1]) - s->bodies;
}

const char *epi_scene_name(const epi_actor *a, epi_pair pair) {
    const epi_scene *s = epi_scene_of(a);
    const int wall = wall_of(s, pair), body = pair.bodies[pair.bodies[0] >= s->bodies] + 1;
    if (wall < 0) return epi_format(a->cx, "bodies %d and %d", body, pair.bodies[1] + 1);
    if (s->axes > 1) return epi_format(a->cx, "body %d and wall %d", body, wall + 1);
    return epi_format(a->cx, "body %d and the %s wall", body, wall ? "right" : "left");
}

static const char *label_of(const epi_actor *a, int body) {
    const epi_scene *s = epi_scene_of(a);
    if (body < s->bodies) return epi_format(a->cx, "%d", body + 1);
    return s->axes == 1 ? "wall" : epi_format(a->cx, "wall%d", body - s->bodies + 1);
}

const char *epi_scene_label(const epi_actor *a, epi_pair pair) {
    return epi_format(a->cx, "%s-%s", label_of(a, pair.bodies[0]), label_of(a, pair.bodies[1]));
}

/* Parameters */

/* One number serves for all. */
static epi_value element(const epi_actor *a, epi_value v, int index) {
    return v.kind == EPI_ARRAY ? epi_items(a->cx, v)[index] : v;
}

double epi_scene_restitution(const epi_actor *a, epi_pair pair) {
    const epi_scene *s = epi_scene_of(a);
    const epi_value own = epi_param_value(a, EPI_RESTITUTION);
    const epi_value of_walls = epi_param_value(a, EPI_WALL_RESTITUTION);
    const int wall = wall_of(s, pair);
    if (wall >= 0)
        return epi_real(a->cx, epi_is_present(of_walls) ? element(a, of_walls, wall) : own);
    return epi_real(a->cx, element(a, element(a, own, pair.bodies[0]), pair.bodies[1]));
}

static bool has_length(const epi_actor *a, epi_value v, int count) {
    return v.kind != EPI_ARRAY || epi_length(a->cx, v) == count;
}

static bool is_flat(const epi_actor *a, epi_value v) {
    return v.kind != EPI_ARRAY || !epi_length(a->cx, v) || element(a, v, 0).kind != EPI_ARRAY;
}

static void check_restitution_shapes(const epi_actor *a, const epi_scene *s) {
    const epi_value own = epi_param_value(a, EPI_RESTITUTION);
    const epi_value of_walls = epi_param_value(a, EPI_WALL_RESTITUTION);
    if (s->axes == 1 && !(has_length(a, own, s->bodies - 1) && is_flat(a, own)))
        epi_fail(a,
                 "give one restitution for each of the %d pairs of neighbours, or a single number",
                 s->bodies - 1);
    bool is_table = has_length(a, own, s->bodies) && !is_flat(a, own);
    for (int i = 0; is_table && i < s->bodies; i++)
        is_table = has_length(a, element(a, own, i), s->bodies);
    if (s->axes > 1 && own.kind == EPI_ARRAY && !is_table)
        epi_fail(a,
                 "give the restitution as a single number, or as %d arrays of %d: a table of "
                 "the pairs",
                 s->bodies, s->bodies);
    if (!has_length(a, of_walls, s->walls) || !is_flat(a, of_walls))
        epi_fail(a, "give one wallRestitution for each of the %d walls, or a single number",
                 s->walls);
    for (int i = 0; own.kind == EPI_ARRAY && i < s->contacts.count; i++)
        if (wall_of(s, s->contacts.items[i]) >= 0 && !epi_is_present(of_walls))
            epi_fail(a, "the restitution differs from pair to pair, so give a wallRestitution too");
}

static void check_restitutions(const epi_actor *a, const epi_scene *s) {
    check_restitution_shapes(a, s);
    for (const epi_pair *p = s->contacts.items; p < s->contacts.items + s->contacts.count; p++) {
        const double e = epi_scene_restitution(a, *p);
        if (!(e >= 0 && e <= 1))
            epi_fail(a,
                     "the restitution of %s is %g; it must lie between 0 (plastic) and 1 (elastic)",
                     epi_scene_name(a, *p), e);
        if (s->axes > 1 && e != epi_scene_restitution(a, (epi_pair){{p->bodies[1], p->bodies[0]}}))
            epi_fail(a, "%s have two restitutions; the table must be symmetric",
                     epi_scene_name(a, *p));
    }
}

static void check_bodies(const epi_actor *a, const epi_scene *s, int param) {
    const epi_value own = epi_param_value(a, param);
    if (!has_length(a, own, s->bodies) || !is_flat(a, own))
        epi_fail(a, "there are %d bodies and %d %s; give one for each body, or a single number",
                 s->bodies, epi_length(a->cx, own), a->def->params[param].name);
    const bool may_be_zero = param == EPI_RADII && s->axes == 1;
    for (int i = 0; i < s->bodies; i++) {
        const double x = epi_scene_property(&(epi_viewer){a}, param, i).value;
        if (!isfinite(x) || x < 0 || (x == 0 && !may_be_zero))
            epi_fail(a, "the %s must be %s and finite, but that of body %d is %g", words[param],
                     may_be_zero ? "0 or more" : "positive", i + 1, x);
    }
}

static void check_agreement(const epi_actor *a, const epi_scene *s, int param) {
    const epi_model *model = a->run->model;
    const epi_param *own = own_param(model, a->unit, param);
    for (int i = 0; (is_given(own) || own->varies) && i < s->bodies; i++) {
        const double given = epi_real(a->cx, element(a, epi_param_value(a, param), i));
        const double read = epi_scene_property(&(epi_viewer){a}, param, i).value;
        if (epi_agree(given, read)) continue;
        epi_fail(a, "%s has %.9g for body %d, but %s is %.9g; leave it out, and it is read there",
                 own->node->site.name, given, i + 1,
                 epi_site_path(a->cx, &model->params.items[s->sources[param][i]].node->site), read);
    }
}

void epi_scene_changed(epi_actor *a, void *state, int param) {
    const epi_scene *s = epi_scene_of(a);
    if (param == EPI_MASSES || param == EPI_RADII) check_bodies(a, s, param);
    if (param == EPI_RESTITUTION || param == EPI_WALL_RESTITUTION) check_restitutions(a, s);
    if (param == EPI_WALLS && s->axes > 1 && a->run->phase == EPI_RUN_GOING)
        epi_fail(a, "the walls cannot be changed during a run");
}

void epi_scene_setup(epi_actor *a, void *state) {
    epi_need_continuous(a);
    for (int param = EPI_MASSES; param <= EPI_RADII; param++) {
        check_bodies(a, epi_scene_of(a), param);
        check_agreement(a, epi_scene_of(a), param);
    }
    check_restitutions(a, epi_scene_of(a));
}
