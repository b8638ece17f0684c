/* Discs in the plane, and laws that hold for random scenes on a line and in the plane. */
#include "tests/physics/laboratory.h"

#include <stdarg.h>

enum { MOST_BODIES = 6 };

static const char *const policies[] = {"left", "right", "any", "parallel", "poisson", "hertz"};

typedef struct {
    double mass, radius, x[2], v[2];
} body;

typedef struct {
    int axes, count;
    body bodies[MOST_BODIES];
    double gravity, stop; /* gravity acts against the last axis */
    char settings[1024];  /* of the arbiter */
} scene;

EPI_PRINTF(2, 3) static void append(char *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsprintf(text + strlen(text), format, arguments);
    va_end(arguments);
}

/* Each port of the bodies is recorded by a plotter of its name. */
static const char *const watched[][4] = {{"x", "v"}, {"x", "y", "vx", "vy"}};

static outcome play(const scene *s, simulation how) {
    static const char *const impulses[][2] = {{"impulse"}, {"impulseX", "impulseY"}};
    char text[8192] = "";
    append(text, "<model name='m'><director class='Continuous' stopTime='%g'/>", s->stop);
    append(text, "<entity name='c' class='%s' %s/>",
           s->axes == 1 ? "ContactArbiter" : "DiscArbiter", s->settings);
    for (int k = 0; k < 2 * s->axes; k++)
        append(text, "<entity name='%s' class='TimedPlotter'/>", watched[s->axes - 1][k]);
    for (int i = 0; i < s->count; i++) {
        const body *b = &s->bodies[i];
        append(text, "<entity name='b%d' mass='%.16e' radius='%.16e' ", i, b->mass, b->radius);
        if (s->axes == 1)
            append(text, "class='Ball' position='%.16e' velocity='%.16e' acceleration='%g'/>",
                   b->x[0], b->v[0], -s->gravity);
        else
            append(text,
                   "class='Disc' position='{%.16e, %.16e}' velocity='{%.16e, %.16e}' "
                   "acceleration='{0, %g}'/>",
                   b->x[0], b->x[1], b->v[0], b->v[1], -s->gravity);
        for (const char *const *p = watched[s->axes - 1], *const *end = p + 2 * s->axes; p < end;
             p++)
            append(text, "<connect from='b%d.%s' to='c.%s, %s'/>", i, *p, *p, *p);
        for (const char *const *p = impulses[s->axes - 1], *const *end = p + s->axes; p < end; p++)
            append(text, "<connect from='c.%s' to='b%d.%s' width='1'/>", *p, i, *p);
    }
    append(text, "</model>");
    how.run.has_seed = true;
    return simulate(text, &how);
}

/* By body: its positions, and then its velocities. All have the same tags. */
typedef struct {
    series of[MOST_BODIES][4];
} film;

static film film_of(const scene *s, outcome o) {
    film f;
    CHECK_TEXT(o.error, "");
    for (int i = 0; i < s->count; i++)
        for (int k = 0; k < 2 * s->axes; k++) {
            char port[16];
            snprintf(port, sizeof port, "%s.input", watched[s->axes - 1][k]);
            f.of[i][k] = series_of(o, port, i);
            CU_ASSERT_EQUAL_FATAL(f.of[i][k].count, f.of[0][0].count);
        }
    return f;
}

static scene frame_of(scene s, const film *f, int index) {
    for (int i = 0; i < s.count; i++)
        for (int axis = 0; axis < s.axes; axis++) {
            s.bodies[i].x[axis] = f->of[i][axis].at[index].value;
            s.bodies[i].v[axis] = f->of[i][s.axes + axis].at[index].value;
        }
    return s;
}

static scene end_of(const scene *s, simulation how) {
    const film f = film_of(s, play(s, how));
    return frame_of(*s, &f, f.of[0][0].count - 1);
}

#define CHECK_PAIR(got, first, second)                                                             \
    do {                                                                                           \
        CHECK_NEAR((got)[0], first, ACCURACY);                                                     \
        CHECK_NEAR((got)[1], second, ACCURACY);                                                    \
    } while (0)

/* Known answers */

TEST(bernoullis_disc_comes_back) {
    const char *settings[] = {"policy=poisson", "policy=hertz"};
    for (int i = 0; i < EPI_COUNT(settings); i++) {
        const outcome o = EXPERIMENT("bernoulli", settings[i]);
        CHECK_NEAR(last_of(o, "Along.input", 0), -0.2, 1e-9);
        for (int disc = 1; disc < 3; disc++) {
            CHECK_NEAR(last_of(o, "Along.input", disc), 0.6, 1e-9);
            CHECK_NEAR(last_of(o, "Across.input", disc), (3 - 2 * disc) * sqrt(0.12), 1e-9);
        }
    }
    CHECK_NEAR(last_of(EXPERIMENT("bernoulli", "policy=left"), "Along.input", 1), 0.75, 1e-9);
    CHECK_NEAR(last_of(EXPERIMENT("bernoulli", "policy=right"), "Along.input", 2), 0.75, 1e-9);
    CHECK_NEAR(last_of(EXPERIMENT("bernoulli", "policy=newton"), "Along.input", 0), -0.5, 1e-9);
}

TEST(an_elastic_break_keeps_its_energy_and_a_straight_one_its_symmetry) {
    for (int i = 0; i < EPI_COUNT(policies); i++) {
        char policy[32];
        snprintf(policy, sizeof policy, "policy=%s", policies[i]);
        const outcome o = experiment_of(
            (const char *[]){"pool_break", policy, "e=1", "cushion=1", "drag=0", "aim=0", NULL},
            (simulation){.run = {.has_stop_time = true, .stop_time = 0.3}});
        CHECK_NEAR(last_of(o, "Energy.input", 0), 0.17 * 36 / 2, 1e-9);
        if (i < 4) continue;
        CHECK_NEAR(last_of(o, "Paths.inputY", 11) + last_of(o, "Paths.inputY", 15), 1.27, ACCURACY);
        CU_ASSERT(last_of(o, "Paths.inputY", 15) > 0.8);
    }
}

/* The line of centres is at 30°, so equal discs leave at right angles. */
TEST(a_glancing_blow_is_found_by_every_solver) {
    const scene s = {2, 2, {{1, 0.5, {-50.3, 0}, {100, 0}}, {1, 0.5, {0, 0.5}}}, .stop = 3};
    const char *solvers[] = {
        "auto", "rk8pd", "bdf", "rk4", "euler", "ExplicitRK23Solver", "ExplicitRK45Solver"};
    for (int i = 0; i < EPI_COUNT(solvers); i++) {
        const scene end = end_of(&s, (simulation){.model.solver = solvers[i]});
        CHECK_NEAR(end.bodies[0].v[1], -25 * sqrt(3), 1e-5);
        CHECK_NEAR(end.bodies[1].v[0], 75, 1e-5);
    }
    CHECK_NEAR(end_of(&s, (simulation){.run.no_tape = true}).bodies[1].v[0], 75, 1e-5);
    CHECK_NEAR(end_of(&s, (simulation){.clone_every = 1}).bodies[1].v[0], 75, 1e-5);
}

TEST(walls_have_two_sides_and_round_ends) {
    const scene s = {
        2,
        3,
        {{1, 0.5, {1, 2}, {0.1, -1}}, {1, 0.5, {3, -2}, {0, 1}}, {1, 0.5, {-3, 0}, {1, 0}}},
        .stop = 3,
        .settings = "walls='{{0, 0, 4, 0}}' wallRestitution='0.5'"};
    const scene end = end_of(&s, (simulation){0});
    CHECK_PAIR(end.bodies[0].v, 0.1, 0.5);
    CHECK_PAIR(end.bodies[1].v, 0, -0.5);
    CHECK_PAIR(end.bodies[2].x, -0.75, 0);
}

TEST(a_disc_slides_down_a_slope_and_rests_in_a_corner) {
    scene s = {2,  1,   {{2, 0.5, {0.3, 0.4}}},
               10, 0.5, "walls='{{-4, 3, 8, -6}, {3, -9, 3, 9}}' restitution='0.5'"};
    CHECK_PAIR(end_of(&s, (simulation){0}).bodies[0].x, 0.3 + 0.8 * 0.75, 0.4 - 0.6 * 0.75);
    s.stop = 9;
    const scene end = end_of(&s, (simulation){0});
    CHECK_PAIR(end.bodies[0].x, 2.5, 0.4 - 0.75 * 2.2);
    CHECK_PAIR(end.bodies[0].v, 0, 0);
}

/* Over the end of a wall it moves on a circle of radius r, and leaves where 3 cos θ = 2 + v²/gr.
 * Its speed along x is then final. */
TEST(a_disc_leaves_the_end_of_a_wall_when_the_contact_would_pull) {
    const scene s = {2, 1, {{1, 0.5, {-0.5, 0.5}, {1, 0}}}, 10, 2, "walls='{{-4, 0, 0, 0}}'"};
    const double cosine = (2 + 1 / 5.0) / 3;
    CHECK_NEAR(end_of(&s, (simulation){0}).bodies[0].v[0], sqrt(5 * cosine) * cosine, ACCURACY);
}

TEST(a_pyramid_stands_between_walls) {
    const scene s = {2,
                     6,
                     {{1, 0.5, {0.5, 0.5}},
                      {1, 0.5, {1.5, 0.5}},
                      {1, 0.5, {2.5, 0.5}},
                      {2, 0.5, {1, 0.5 + sqrt(0.75)}},
                      {3, 0.5, {2, 0.5 + sqrt(0.75)}},
                      {1, 0.5, {1.5, 0.5 + sqrt(3)}}},
                     10,
                     5,
                     "walls='{{0, 0, 3, 0}, {0, 0, 0, 3}, {3, 0, 3, 3}}' restitution='0.5'"};
    const outcome o = play(&s, (simulation){0});
    CU_ASSERT(o.counters.events < 100);
    CHECK_PAIR(end_of(&s, (simulation){0}).bodies[5].x, 1.5, 0.5 + sqrt(3));
}

static const char *refusal(const char *settings, double distance) {
    scene s = {2, 2, {{1, 0.5}, {1, 0.5, {0, distance}}}, .stop = 1};
    append(s.settings, "%s", settings);
    return play(&s, (simulation){0}).error;
}

TEST(bad_scenes_are_explained) {
    CHECK_CONTAINS(refusal("", 0.75), "bodies 1 and 2 start overlapping by 0.25");
    CHECK_CONTAINS(refusal("", 0), "overlapping by 1");
    CHECK_CONTAINS(refusal("walls='{{-1, 2, 1, 2}}'", 2), "body 2 and wall 1 start overlapping");
    CHECK_CONTAINS(refusal("walls='{0, 0, 1, 1}'", 2), "each of the walls is its two ends");
    CHECK_CONTAINS(refusal("walls='{{5, 5, 5, 5}}'", 2), "ends of wall 1");
    CHECK_CONTAINS(refusal("restitution='{1, 1}'", 2), "2 arrays of 2");
    CHECK_CONTAINS(refusal("restitution='{{1, 1}, {0.5, 1}}'", 2), "must be symmetric");
    CHECK_CONTAINS(refusal("restitution='{{1, 1}, {1, 1}}' walls='{{5, 5, 6, 6}}'", 2),
                   "give a wallRestitution");
    CHECK_CONTAINS(refusal("wallRestitution='{1, 1}' walls='{{5, 5, 6, 6}}'", 2), "each of the 1");
}

/* Random scenes. Where there are walls they are at 0, and in the plane also at SIZE. */

#define SIZE 3.0

static double gap_of(const body *a, const body *b) {
    return hypot(a->x[0] - b->x[0], a->x[1] - b->x[1]) - a->radius - b->radius;
}

static bool has_walls(const scene *s) { return strstr(s->settings, "wallRestitution"); }

static double least_gap(const scene *s) {
    double least = INFINITY;
    for (const body *b = s->bodies; b < s->bodies + s->count; b++) {
        for (const body *other = s->bodies; other < b; other++)
            least = fmin(least, s->axes == 1 && other->x[0] > b->x[0] ? -1 : gap_of(other, b));
        for (int axis = 0; axis < s->axes && has_walls(s); axis++)
            least =
                fmin(least, fmin(b->x[axis], s->axes > 1 ? SIZE - b->x[axis] : SIZE) - b->radius);
    }
    return least;
}

/* Half of the bodies are put against the one before, so that impacts are simultaneous. */
static void add_body(scene *s, uint64_t *seed) {
    body *b = &s->bodies[s->count++];
    do {
        *b = (body){pow(10, uniform(seed) - 0.5), 0.2 + 0.2 * uniform(seed)};
        const double angle = s->axes > 1 ? 2 * M_PI * uniform(seed) : 0;
        const double apart = uniform(seed) < 0.5 ? 1e-13 : uniform(seed);
        for (int axis = 0; axis < s->axes; axis++) {
            b->v[axis] = 4 * uniform(seed) - 2;
            b->x[axis] = b == s->bodies ? 1
                                        : b[-1].x[axis] + (b[-1].radius + b->radius + apart) *
                                                              (axis ? sin(angle) : cos(angle));
        }
    } while (least_gap(s) < 0);
}

static void add_restitutions(scene *s, uint64_t *seed) {
    static const double choices[] = {0, 0.3, 0.6, 0.8, 1};
    double e[MOST_BODIES][MOST_BODIES];
    for (int i = 0; i < s->count; i++)
        for (int j = 0; j <= i; j++)
            e[i][j] = e[j][i] = choices[(int)((s->gravity > 0 ? 3 : 5) * uniform(seed))];
    append(s->settings, " restitution='{");
    for (int i = 0; s->axes == 1 && i + 1 < s->count; i++)
        append(s->settings, "%s%.1f", i ? "," : "", e[i][i + 1]);
    for (int i = 0; s->axes > 1 && i < s->count; i++)
        for (int j = 0; j < s->count; j++)
            append(s->settings, "%s%.1f%s",
                   j   ? ","
                   : i ? ",{"
                       : "{",
                   e[i][j], j + 1 < s->count ? "" : "}");
    append(s->settings, "}'");
}

static double energy_of(const scene *s) {
    double sum = 0;
    for (const body *b = s->bodies; b < s->bodies + s->count; b++)
        sum += b->mass *
               ((b->v[0] * b->v[0] + b->v[1] * b->v[1]) / 2 + s->gravity * b->x[s->axes - 1]);
    return sum;
}

/* Of the bodies from `first` on. */
static double momentum_of(const scene *s, int first, int axis) {
    double sum = 0;
    for (int i = first; i < s->count; i++) sum += s->bodies[i].mass * s->bodies[i].v[axis];
    return sum;
}

/* Whatever the bodies from one on gain besides by their weight, on a line, is from one contact. In
 * the plane the same holds of all, and the floor. A bounce lower than gapTolerance is cut off at
 * once. */
static void check_no_pull(const scene *before, const scene *after, double elapsed) {
    const int axis = after->axes - 1;
    const double cut_off = elapsed > 1e-7 ? 0 : sqrt(4 * after->gravity * 1e-9);
    double mass = 0;
    for (int first = after->count - 1; first >= 0; first--) {
        mass += after->bodies[first].mass;
        const double push = momentum_of(after, first, axis) - momentum_of(before, first, axis) +
                            mass * after->gravity * elapsed;
        if (after->axes == 1 || (!first && after->gravity > 0))
            CU_ASSERT(push > -ACCURACY - mass * cut_off);
    }
}

static void check_laws(const scene *s) {
    const film f = film_of(s, play(s, (simulation){0}));
    const series clock = f.of[0][0];
    double least_energy = energy_of(s);
    scene before = *s;
    for (int k = 0; k < clock.count; k++) {
        const scene now = frame_of(*s, &f, k);
        CU_ASSERT(least_gap(&now) > -1e-7);
        for (int axis = 0; axis < s->axes && !has_walls(s); axis++)
            CHECK_NEAR(momentum_of(&now, 0, axis), momentum_of(s, 0, axis), 1e-9);
        check_no_pull(&before, &now, k ? clock.at[k].time - clock.at[k - 1].time : 0);
        before = now;
        /* Within an instant, a compression takes energy that the rebound gives back. */
        if (k + 1 < clock.count && clock.at[k + 1].time == clock.at[k].time) continue;
        CU_ASSERT(energy_of(&now) < least_energy + ACCURACY);
        least_energy = fmin(least_energy, energy_of(&now));
    }
}

static void try_scenes(int axes, int trials, int most, double gravity, const char *walls) {
    for (int trial = 0; trial < trials; trial++) {
        uint64_t seed = (uint64_t)trial << 20;
        scene s = {axes, .gravity = gravity, .stop = 2};
        append(s.settings, "policy='%s' %s", policies[trial % EPI_COUNT(policies)], walls);
        for (int count = 2 + (int)((most - 1) * uniform(&seed)); s.count < count;)
            add_body(&s, &seed);
        add_restitutions(&s, &seed);
        check_laws(&s);
    }
}

TEST(free_bodies_conserve_momentum_and_never_overlap_or_gain_energy) {
    try_scenes(1, 60, 6, 0, "");
    try_scenes(2, 60, 6, 0, "");
}

TEST(bodies_among_walls_never_overlap_pull_or_gain_energy) {
    try_scenes(1, 30, 5, 9.8, "leftWall='0' wallRestitution='0.4'");
    try_scenes(2, 30, 6, 0,
               "walls='{{0,0,3,0},{0,0,0,3},{3,0,3,3},{0,3,3,3}}' wallRestitution='0.9'");
    try_scenes(2, 18, 4, 9.8, "walls='{{0,0,3,0},{0,0,0,9},{3,0,3,9}}' wallRestitution='0.3'");
}
