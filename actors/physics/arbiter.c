/* Decides, microstep by microstep, which bodies strike each other.
 *
 * At each commit it looks at the velocities and plans the impulses of the next microstep. The
 * bodies apply them, so a cascade of impacts is a sequence of the director's own microsteps. Once
 * impacts die away, the director keeps the contacts that are declared to it. */
#include "actors/physics/arbiter.h"

#include "kernel/elaborate/elaborate.h"

/* Bodies overlap if they are so many times gapTolerance deep in each other. */
enum { OVERLAP = 10 };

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
    epi_arbiter_plan(a, s);
    if (s->phase != NOTHING) epi_request(a, epi_now(a));
}

/* The classes */

/* The walls are drawn unless the model says otherwise. */
static void draw_walls(epi_elab *e, epi_node *node) {
    epi_text figure = {.cx = epi_elab_ctx(e)};
    for (int i = EPI_WALLS; i < epi_def_of(node)->param_count; i++) {
        const epi_node *wall = node->members[EPI_PROPERTY].items[i];
        if (!wall->text || !*wall->text) continue;
        epi_text_printf(&figure, epi_same(wall->site.name, "walls") ? "segments %s;" : "wall x=%s;",
                        wall->site.name);
    }
    if (figure.length && !epi_node_member(node, EPI_PROPERTY, "_figure"))
        epi_tree_add(epi_elab_loader(e), node, EPI_PROPERTY, "_figure", NULL,
                     epi_text_chars(&figure));
}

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
    .fire = fire, .commit = commit, .changed = epi_scene_changed, .lower = epi_arbiter_lower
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
    .stepping = &epi_line_stepping,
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
    .stepping = &epi_plane_stepping,
    SHARED_HOOKS,
};
