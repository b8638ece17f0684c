/* Decides, microstep by microstep, which bodies strike each other.
 *
 * At each commit it looks at the velocities and plans the impulses of the next microstep. The
 * bodies apply them, so a cascade of impacts is a sequence of the director's own microsteps. Once
 * impacts die away, the director keeps the contacts that are declared to it. */
#include "actors/physics/scene.h"

#include "kernel/elaborate/elaborate.h"
#include "kernel/stepping.h"

typedef enum { LEFT, RIGHT, ANY, PARALLEL, POISSON, NEWTON, HERTZ } policy;

/* A cascade starts at this part of gapTolerance: close enough to leave the time of an impact as it
 * is, and clear of the rounding in the positions of bodies that touch. */
#define TRIGGER_GAP 1e-3
/* Bodies overlap if they are so many times gapTolerance deep in each other. */
enum { OVERLAP = 10 };
/* Once a pair has had so many hits, the rest of a cascade is sent as one sum. */
enum { SHOWN_HITS = 8 };
/* A pair that still closes after so many hits, however slowly, would never have finished. */
enum { ENDLESS_HITS = 4, PLASTIC_HITS = 2 };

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

static contact *contacts_of(const state *s) { return epi_list_at(&s->contacts, 0); }
static int contact_count(const epi_actor *a) { return epi_scene_of(a)->contacts.count; }
static epi_pair pair_of(const epi_actor *a, int i) { return epi_scene_of(a)->contacts.items[i]; }

static void start(epi_actor *a, void *data) {
    state *s = data;
    memset(s, 0, sizeof *s);
    epi_list_resize(a->cx, &s->contacts, (epi_shape)EPI_SHAPE(contact, 0, 0), contact_count(a));
    epi_list_resize(a->cx, &s->kicks, (epi_shape)EPI_SHAPE(epi_vector, 0, 0),
                    epi_scene_of(a)->bodies);
}

static void migrate(epi_actor *a, void *data, const void *old, int version) {
    const struct {
        epi_list contacts;
        phase phase;
        bool has_passing, has_warned;
    } *was = old;
    state *s = data;
    start(a, s);
    epi_vector *kicks = epi_list_at(&s->kicks, 0);
    for (int i = 0; i < contact_count(a) && i < epi_list_count(&was->contacts); i++) {
        contacts_of(s)[i] = *(const contact *)epi_list_at(&was->contacts, i);
        kicks[i][0] -= kicks[i + 1][0] = contacts_of(s)[i].impulse;
    }
    *s = (state){s->contacts, s->kicks, was->phase, was->has_passing, was->has_warned, true};
}

/* Looking at the bodies */

static epi_measures measure(const epi_actor *a, int i) {
    return epi_scene_measure(&(epi_viewer){a}, pair_of(a, i));
}

static double trigger_gap(const epi_actor *a) {
    return TRIGGER_GAP * epi_param_real(a, EPI_GAP_TOLERANCE);
}

static bool closes(const epi_actor *a, double speed) {
    return speed > epi_param_real(a, EPI_SPEED_TOLERANCE);
}

static bool meets(const epi_actor *a, int i, const epi_measures *m) {
    return closes(a, m->closing.value) && m->gap.value <= trigger_gap(a) &&
           !contacts_of(a->state)[i].passing;
}

/* Time comes in ticks, so whatever meets within one counts as simultaneous. */
static double slack(const epi_actor *a, const epi_measures *m) {
    return epi_param_real(a, EPI_GAP_TOLERANCE) + fabs(m->closing.value) * a->run->resolution;
}

static double radius_of(const epi_actor *a, int body) {
    if (body >= epi_scene_of(a)->bodies) return INFINITY;
    return epi_scene_property(&(epi_viewer){a}, EPI_RADII, body).value;
}

static void check_start(const epi_actor *a) {
    for (int i = 0; i < contact_count(a); i++) {
        const epi_measures m = measure(a, i);
        if (!(m.gap.value < -OVERLAP * epi_param_real(a, EPI_GAP_TOLERANCE))) continue;
        double distance = m.gap.value;
        for (int side = 0; side < 2; side++) {
            const double radius = radius_of(a, pair_of(a, i).bodies[side]);
            if (isfinite(radius)) distance += radius;
        }
        const char *name = epi_scene_name(a, pair_of(a, i));
        if (distance < 0 && epi_scene_of(a)->axes == 1)
            epi_raise_at(a->cx, EPI_FAULT_MODEL, a->site,
                         "%s start out of order; place and connect them from left to right", name);
        epi_raise_at(a->cx, EPI_FAULT_MODEL, a->site,
                     "%s start overlapping by %.9g; move them apart, or make them smaller", name,
                     -m.gap.value);
    }
}

/* Spheres of one material are as stiff as the root of their reduced radius. Points are all alike.
 */
static void find_stiffnesses(const epi_actor *a, const epi_cluster *c) {
    bool has_point = false;
    for (epi_touch *t = c->touches; t < c->touches + c->count; t++) {
        t->stiffness = 1 / sqrt(1 / radius_of(a, t->bodies[0]) + 1 / radius_of(a, t->bodies[1]));
        has_point |= t->stiffness == 0;
    }
    for (int i = 0; has_point && i < c->count; i++) c->touches[i].stiffness = 1;
}

static epi_cluster all_touching(const epi_actor *a) {
    const epi_scene *scene = epi_scene_of(a);
    const contact *contacts = contacts_of(a->state);
    double *mobilities = EPI_NEW(a->cx, double, scene->bodies + scene->walls);
    for (int i = 0; i < scene->bodies; i++)
        mobilities[i] = 1 / epi_scene_property(&(epi_viewer){a}, EPI_MASSES, i).value;
    int count = 0;
    for (int i = 0; i < contact_count(a); i++) count += contacts[i].touching;
    epi_cluster c = {0, scene->bodies + scene->walls, EPI_NEW(a->cx, epi_touch, count), mobilities};
    for (int i = 0; i < contact_count(a); i++) {
        if (!contacts[i].touching) continue;
        const epi_measures m = measure(a, i);
        const epi_pair pair = pair_of(a, i);
        c.touches[c.count++] = (epi_touch){i,
                                           {pair.bodies[0], pair.bodies[1]},
                                           {m.normal[0].value, m.normal[1].value},
                                           epi_scene_restitution(a, pair),
                                           .closing = m.closing.value};
    }
    return c;
}

/* Planning a microstep */

static bool should_warn(state *s) {
    const bool is_first = !s->has_warned;
    s->has_warned = true;
    return is_first;
}

static bool begin_cascade(epi_actor *a, state *s) {
    contact *contacts = contacts_of(s);
    bool some_meet = false;
    s->has_passing = false;
    for (int i = 0; i < contact_count(a); i++) {
        const epi_measures m = measure(a, i);
        contacts[i].passing = contacts[i].passing && closes(a, m.closing.value);
        s->has_passing |= contacts[i].passing;
        some_meet |= meets(a, i, &m);
    }
    for (int i = 0; some_meet && i < contact_count(a); i++) {
        const epi_measures m = measure(a, i);
        contacts[i].touching = m.gap.value <= slack(a, &m) && !contacts[i].passing;
    }
    return some_meet;
}

static void take_impulses(state *s, const epi_cluster *c) {
    epi_vector *kicks = epi_list_at(&s->kicks, 0);
    for (const epi_touch *t = c->touches; t < c->touches + c->count; t++) {
        contacts_of(s)[t->contact].impulse = t->impulse;
        for (int side = 0; side < 2; side++)
            for (int axis = 0; axis < EPI_MOST_AXES && c->mobilities[t->bodies[side]] > 0; axis++)
                kicks[t->bodies[side]][axis] += (side ? t->impulse : -t->impulse) * t->normal[axis];
    }
}

static epi_ints closing_touches(const epi_actor *a, const epi_cluster *c) {
    epi_ints found = {0};
    for (int i = 0; i < c->count; i++)
        if (closes(a, c->touches[i].closing)) EPI_APPEND(a->cx, found, i);
    return found;
}

static int choose_touch(epi_actor *a, const epi_cluster *c, epi_ints due) {
    const char **labels = EPI_NEW(a->cx, const char *, due.count);
    for (int i = 0; i < due.count; i++)
        labels[i] = epi_scene_label(a, pair_of(a, c->touches[due.items[i]].contact));
    return due.items[epi_choose(a, labels, due.count)];
}

static bool is_plastic(const epi_cluster *c) {
    for (int i = 0; i < c->count; i++)
        if (c->touches[i].restitution > 0) return false;
    return true;
}

static void ring(epi_actor *a, const epi_cluster *c) {
    find_stiffnesses(a, c);
    if (c->count == 1)
        epi_cluster_strike(c, c->touches);
    else if (is_plastic(c))
        epi_cluster_compress(a->cx, c);
    else if (!epi_cluster_ring(a->cx, c, epi_param_real(a, EPI_SPEED_TOLERANCE)))
        epi_fail(a, "the impact of %s never ends: they are wedged in, and lose too little energy",
                 epi_scene_name(a, pair_of(a, c->touches->contact)));
}

static void strike_apart(epi_actor *a, const epi_cluster *c, epi_ints due) {
    bool *is_struck = EPI_NEW(a->cx, bool, c->bodies);
    for (const int *i = due.items; i < due.items + due.count; i++) {
        const int *bodies = c->touches[*i].bodies;
        if (is_struck[bodies[0]] || is_struck[bodies[1]]) continue;
        epi_cluster_strike(c, &c->touches[*i]);
        for (int side = 0; side < 2; side++)
            is_struck[bodies[side]] = c->mobilities[bodies[side]] > 0;
    }
}

static phase strike_groups(epi_actor *a, const epi_clusters *groups, policy how) {
    for (const epi_cluster *c = groups->items; c < groups->items + groups->count; c++) {
        if (!closing_touches(a, c).count) continue;
        if (how == HERTZ)
            ring(a, c);
        else
            epi_cluster_compress(a->cx, c);
        take_impulses(a->state, c);
    }
    return how == HERTZ ? IMPACT : COMPRESSION;
}

static bool finish_cascade(epi_actor *a, const epi_cluster *c, policy how) {
    bool is_long = false;
    for (int i = 0; i < c->count; i++) is_long |= c->touches[i].hits >= SHOWN_HITS;
    if (!is_long || (how != LEFT && how != RIGHT && how != PARALLEL)) return false;
    epi_cluster_cascade(a->cx, c,
                        how == LEFT    ? EPI_FIRST_NEXT
                        : how == RIGHT ? EPI_LAST_NEXT
                                       : EPI_IN_ROUNDS,
                        epi_param_real(a, EPI_SPEED_TOLERANCE), epi_param_int(a, EPI_MOST_HITS));
    take_impulses(a->state, c);
    /* The next commit counts the last hit. */
    for (const epi_touch *t = c->touches; t < c->touches + c->count; t++)
        contacts_of(a->state)[t->contact].hits = t->hits - (t->impulse != 0 && t->restitution < 1);
    return true;
}

static phase strike(epi_actor *a, const epi_cluster *c, epi_ints due) {
    const policy how = (policy)epi_param_choice(a, EPI_POLICY);
    if (finish_cascade(a, c, how)) return IMPACT;
    switch (how) {
    case LEFT: epi_cluster_strike(c, &c->touches[due.items[0]]); break;
    case RIGHT: epi_cluster_strike(c, &c->touches[due.items[due.count - 1]]); break;
    case ANY: epi_cluster_strike(c, &c->touches[choose_touch(a, c, due)]); break;
    case PARALLEL: strike_apart(a, c, due); break;
    case NEWTON:
        for (int i = 0; i < due.count; i++) epi_cluster_strike(c, &c->touches[due.items[i]]);
        break;
    case POISSON:
    case HERTZ: {
        const epi_clusters groups = epi_cluster_split(a->cx, c);
        return strike_groups(a, &groups, how);
    }
    }
    take_impulses(a->state, c);
    return how == NEWTON ? SUPERPOSITION : IMPACT;
}

/* Returns false if nothing rebounds. */
static bool expand(epi_actor *a, const epi_cluster *all) {
    const epi_clusters groups = epi_cluster_split(a->cx, all);
    bool rebounds = false;
    for (const epi_cluster *c = groups.items; c < groups.items + groups.count; c++) {
        for (epi_touch *t = c->touches; t < c->touches + c->count; t++)
            t->impulse = contacts_of(a->state)[t->contact].impulse;
        if (is_plastic(c)) continue;
        epi_cluster_expand(a->cx, c);
        take_impulses(a->state, c);
        for (int i = 0; i < c->count; i++) rebounds |= c->touches[i].impulse != 0;
    }
    return rebounds;
}

static phase let_pass(epi_actor *a, state *s, const epi_cluster *c, epi_ints due) {
    for (int i = 0; i < due.count; i++)
        contacts_of(s)[c->touches[due.items[i]].contact].passing = true;
    s->has_passing |= due.count > 0;
    if (due.count && should_warn(s))
        epi_warn(a->cx, a->site,
                 "at time %.9g the policy 'newton' leaves %s closing, so they pass through each "
                 "other",
                 epi_seconds(a, epi_now(a)),
                 epi_scene_name(a, pair_of(a, c->touches[due.items[0]].contact)));
    return NOTHING;
}

/* A touch whose hits go on and on, or have only become too faint to count; or NULL. */
static const epi_touch *endless_touch(const epi_actor *a, const epi_cluster *c, bool is_quiet) {
    /* On a line plastic impacts have the same limit in any order, so there is nothing to wait for.
     */
    const bool is_settled = epi_scene_of(a)->axes == 1 && is_plastic(c);
    const int most = is_settled ? PLASTIC_HITS : epi_param_int(a, EPI_MOST_HITS);
    for (const epi_touch *t = c->touches; t < c->touches + c->count; t++) {
        const int hits = t->hits;
        if (is_quiet ? hits >= ENDLESS_HITS && t->closing > 0
                     : hits >= most && closes(a, t->closing))
            return t;
    }
    return NULL;
}

/* Only those bodies that act on the culprit take part. */
static phase collapse(epi_actor *a, state *s, const epi_cluster *all, int culprit) {
    if (should_warn(s))
        epi_warn(a->cx, a->site,
                 "inelastic collapse at time %.9g: %s still close after %d impacts in one instant, "
                 "so a plastic impact ends it",
                 epi_seconds(a, epi_now(a)), epi_scene_name(a, pair_of(a, culprit)),
                 contacts_of(s)[culprit].hits);
    const epi_clusters groups = epi_cluster_split(a->cx, all);
    for (const epi_cluster *c = groups.items; c < groups.items + groups.count; c++) {
        bool has_culprit = false;
        for (int i = 0; i < c->count; i++) has_culprit |= c->touches[i].contact == culprit;
        if (!has_culprit) continue;
        for (int i = 0; i < c->count; i++) contacts_of(s)[c->touches[i].contact].hits = 0;
        epi_cluster_compress(a->cx, c);
        take_impulses(s, c);
    }
    return IMPACT;
}

static phase plan(epi_actor *a, state *s) {
    const epi_cluster c = all_touching(a);
    memset(epi_list_at(&s->kicks, 0), 0, (size_t)epi_scene_of(a)->bodies * sizeof(epi_vector));
    if (s->phase == COMPRESSION && expand(a, &c)) return IMPACT;
    for (epi_touch *t = c.touches; t < c.touches + c.count; t++) {
        contact *own = &contacts_of(s)[t->contact];
        t->hits = own->hits += own->impulse != 0 && t->restitution < 1;
        own->impulse = 0;
    }
    const epi_ints due = closing_touches(a, &c);
    if (s->phase == SUPERPOSITION) return let_pass(a, s, &c, due);
    const epi_touch *culprit = endless_touch(a, &c, !due.count);
    if (culprit) return collapse(a, s, &c, culprit->contact);
    return due.count ? strike(a, &c, due) : NOTHING;
}

static void fire(epi_actor *a, void *data) {
    const epi_scene *scene = epi_scene_of(a);
    epi_vector *kicks = epi_list_at(&((state *)data)->kicks, 0);
    for (int axis = 0; axis < scene->axes; axis++)
        for (int i = 0; i < scene->bodies; i++)
            epi_send_at(a, epi_scene_port(scene, EPI_IMPULSE, axis), i,
                        kicks[i][axis] == 0 ? epi_absent() : epi_double(kicks[i][axis]));
}

static void commit(epi_actor *a, void *data) {
    state *s = data;
    if (!s->has_begun) check_start(a);
    s->has_begun = true;
    if (s->phase == NOTHING && !begin_cascade(a, s)) return;
    s->phase = plan(a, s);
    if (s->phase != NOTHING) {
        epi_request(a, epi_now(a));
        return;
    }
    for (contact *c = contacts_of(s); c < contacts_of(s) + contact_count(a); c++)
        *c = (contact){.passing = c->passing};
}

/* Finding the time of an impact */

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

static bool lower(epi_lowering *l, epi_actor *a) {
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

/* The classes */

/* The walls are drawn unless the model says otherwise. */
static void draw_walls(epi_elab *e, epi_node *node) {
    epi_text figure = {.cx = epi_elab_ctx(e)};
    for (int i = EPI_WALLS; i < node->def->param_count; i++) {
        const epi_node *wall = node->members[EPI_PROPERTY].items[i];
        if (!wall->text || !*wall->text) continue;
        epi_text_printf(&figure, epi_same(wall->site.name, "walls") ? "segments %s;" : "wall x=%s;",
                        wall->site.name);
    }
    if (figure.length && !epi_node_member(node, EPI_PROPERTY, "_figure"))
        epi_tree_add(epi_elab_loader(e), node, EPI_PROPERTY, "_figure", NULL,
                     epi_text_chars(&figure));
}

static const epi_stepping line_stepping = {.guards = guards, .objects = objects};
static const epi_stepping plane_stepping = {
    .guards = guards, .objects = objects_in_plane, .suggest = suggest};

/* clang-format off */
#define WATCHED(name) {name, EPI_IN | EPI_MULTI | EPI_LATE, "double"}
#define SENT(name, inputs) \
    {name, EPI_OUT | EPI_MULTI | EPI_EVENTS, "double", .ignores = EPI_BIT(inputs) - 1}
#define SHARED_PARAMS \
    [EPI_MASSES] = {"masses", "1.0"}, \
    [EPI_RADII] = {"radii", "0.5"}, \
    [EPI_RESTITUTION] = {"restitution", "1.0"}, \
    [EPI_POLICY] = {"policy", "left", "string", EPI_STRING_MODE, \
                    "left|right|any|parallel|poisson|newton|hertz"}, \
    [EPI_GAP_TOLERANCE] = {"gapTolerance", "1e-9", "double", EPI_POSITIVE}, \
    [EPI_SPEED_TOLERANCE] = {"speedTolerance", "1e-9", "double", EPI_POSITIVE}, \
    [EPI_MOST_HITS] = {"maxHits", "1000", "int", EPI_POSITIVE}, \
    [EPI_WALL_RESTITUTION] = {"wallRestitution"}
#define SHARED_HOOKS \
    .traits = EPI_NON_STRICT | EPI_EXTENSION, .state = EPI_SHAPE(state, 0, 2), \
    .expand = draw_walls, .prepare = epi_scene_prepare, .setup = epi_scene_setup, .start = start, \
    .fire = fire, .commit = commit, .changed = epi_scene_changed, .lower = lower
/* clang-format on */

static const epi_port_def line_ports[] = {WATCHED("x"), WATCHED("v"), SENT("impulse", 2)};
static const epi_param_def line_params[] = {
    SHARED_PARAMS,
    {"leftWall", NULL, "double"},
    {"rightWall", NULL, "double"},
};

const epi_class epi_contact_arbiter_class = {
    .name = "epicycle.ContactArbiter",
    .doc = "Watches bodies on a line, a channel each from left to right, and sends them the "
           "impulses of their impacts, in successive microsteps. When several touching pairs "
           "close at once, `policy` says what happens. Bodies that press on each other stay in "
           "contact. `restitution` is one number, or one for each pair of neighbours; "
           "`wallRestitution` is one, or {left, right}. It reads each body's mass and radius; "
           "`masses` and `radii` are for bodies that have none.",
    EPI_PORTS(line_ports),
    EPI_PARAMS(line_params),
    .widths = "impulse = x",
    .state_version = 1,
    .migrate = migrate,
    .stepping = &line_stepping,
    SHARED_HOOKS,
};

static const epi_port_def plane_ports[] = {
    WATCHED("x"),  WATCHED("y"),        WATCHED("vx"),
    WATCHED("vy"), SENT("impulseX", 4), SENT("impulseY", 4),
};
static const epi_param_def plane_params[] = {SHARED_PARAMS, {"walls"}};

const epi_class epi_disc_arbiter_class = {
    .name = "epicycle.DiscArbiter",
    .doc = "The ContactArbiter of smooth discs in the plane, any two of which may meet. `walls` "
           "are segments, {{x1, y1, x2, y2}, ...}. `restitution` is one number, or a symmetric "
           "table of the pairs; `wallRestitution` is one, or one for each wall.",
    EPI_PORTS(plane_ports),
    EPI_PARAMS(plane_params),
    .widths = "impulseX = x; impulseY = x",
    .stepping = &plane_stepping,
    SHARED_HOOKS,
};
