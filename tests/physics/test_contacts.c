/* Contacts and their bodies: what they read, what they refuse, Hertz's law, walls and rest. */
#include "tests/physics/laboratory.h"

#define BALLS(a, b, more)                                                                          \
    "<model name='m'><director class='Continuous' stopTime='3'/>"                                  \
    "<entity name='a' class='Ball' " a "/><entity name='b' class='Ball' " b "/>"                   \
    "<entity name='Velocities' class='TimedPlotter'/><connect from='a.v, b.v' "                    \
    "to='Velocities'/>" more "</model>"
#define ARBITER(settings)                                                                          \
    "<entity name='c' class='ContactArbiter' " settings "/><connect from='a.x, b.x' to='c.x'/>"    \
    "<connect from='a.v, b.v' to='c.v'/><connect from='c' to='a.impulse' width='1'/>"              \
    "<connect from='c' to='b.impulse' width='1'/>"
#define PAIR(settings)                                                                             \
    "<entity name='d' class='CollisionDetector'/><entity name='i' class='Impulse' " settings "/>"  \
    "<connect from='a.x' to='d.x1'/><connect from='a.v' to='d.v1'/><connect from='d' to='i'/>"     \
    "<connect from='b.x' to='d.x2'/><connect from='b.v' to='d.v2'/>"                               \
    "<connect from='i.impulse1' to='a.impulse'/><connect from='i.impulse2' to='b.impulse'/>"
#define WALL(settings)                                                                             \
    "<entity name='w' class='Wall' " settings "/><connect from='a.x' to='w.x'/>"                   \
    "<connect from='a.v' to='w.v'/><connect from='w' to='a.impulse'/>"
#define HEAVY "mass='3' radius='0.25' velocity='1'"
#define LIGHT "radius='1' position='2'"

static const char *refusal(const char *model, const char *setting) {
    return simulate(model, &(simulation){.model.overrides = (const char *[]){setting, NULL}}).error;
}

TEST(contacts_read_masses_and_radii) {
    const char *models[] = {BALLS(HEAVY, LIGHT, ARBITER("")), BALLS(HEAVY, LIGHT, PAIR("")),
                            BALLS(HEAVY, LIGHT, ARBITER("masses='{3, 1}' radii='{0.25, 1}'")),
                            BALLS(HEAVY, LIGHT, PAIR("mass1='3'"))};
    for (int i = 0; i < EPI_COUNT(models); i++) {
        const outcome o = simulate(models[i], NULL);
        CHECK_VELOCITIES(o, 0.5, 1.5);
        CHECK_NEAR(jump_time(series_of(o, "Velocities.input", 0), 0), 0.75, 1e-9);
    }
    const outcome o = simulate(BALLS(HEAVY, "", WALL("position='1' facing='-1'")), NULL);
    CHECK_VELOCITIES(o, -1);
    CHECK_NEAR(jump_time(series_of(o, "Velocities.input", 0), 0), 0.75, 1e-9);
}

TEST(contacts_follow_a_mass_that_changes) {
#define GROWTH                                                                                     \
    "<property name='m' value='3.0'/><entity name='t' class='SingleEvent' time='0.5' "             \
    "value='7.0'/>"                                                                                \
    "<entity name='s' class='SetVariable' variableName='m'/><connect from='t' to='s'/>"
#define GROWING "mass='m' radius='0.25' velocity='1'"
    CHECK_VELOCITIES(simulate(BALLS(GROWING, LIGHT, ARBITER("") GROWTH), NULL), 0.75, 1.75);
    CHECK_VELOCITIES(simulate(BALLS(GROWING, LIGHT, PAIR("") GROWTH), NULL), 0.75, 1.75);
}

TEST(a_contact_cannot_disagree_with_its_bodies) {
    CHECK_CONTAINS(refusal(BALLS(HEAVY, LIGHT, ARBITER("masses='1'")), NULL),
                   "masses has 1 for body 1, but a.mass is 3");
    CHECK_CONTAINS(refusal(BALLS(HEAVY, LIGHT, ARBITER("")), "c.radii={0.25, 0.5}"),
                   "b.radius is 1");
    CHECK_CONTAINS(refusal(BALLS(HEAVY, LIGHT, PAIR("mass2='2'")), NULL), "it is 2, but by b.mass");
    CHECK_CONTAINS(refusal(BALLS(HEAVY, LIGHT, PAIR("")), "d.distance=1"), "it must be 1.25");
    CHECK_CONTAINS(refusal(BALLS(HEAVY, "", WALL("position='-1' radius='0'")), NULL), "a.radius");
}

TEST(a_body_that_is_given_no_radius_takes_the_contacts) {
    const char *models[] = {BALLS("velocity='1'", "position='2'", ARBITER("radii='0'")),
                            BALLS("velocity='1'", "", WALL("position='2' facing='-1' radius='0'"))};
    for (int i = 0; i < EPI_COUNT(models); i++)
        CHECK_NEAR(jump_time(series_of(simulate(models[i], NULL), "Velocities.input", 0), 0), 2,
                   1e-9);
}

TEST(bodies_may_not_start_overlapping_or_out_of_order) {
    const char *row = BALLS(HEAVY, LIGHT, ARBITER("")), *pair = BALLS(HEAVY, LIGHT, PAIR(""));
    CHECK_CONTAINS(refusal(row, "b.position=-5"), "bodies 1 and 2 start out of order");
    CHECK_CONTAINS(refusal(row, "b.position=1"), "bodies 1 and 2 start overlapping by 0.25");
    CHECK_CONTAINS(refusal(row, "c.rightWall=2.5"), "body 2 and the right wall start overlapping");
    CHECK_CONTAINS(refusal(pair, "b.position=-5"), "d: the gap is -6.25 at the start");
    CHECK_CONTAINS(refusal(BALLS(HEAVY, "", WALL("")), NULL), "w: the gap is -0.25 at the start");
    CHECK_TEXT(refusal(row, "b.position=1.25"), "");
    CHECK_TEXT(refusal(pair, "b.position=1.25"), "");
}

TEST(each_contact_has_its_own_restitution) {
    const char *policies[] = {"policy=left", "policy=parallel", "policy=any"};
    for (int i = 0; i < EPI_COUNT(policies); i++)
        CHECK_VELOCITIES(
            EXPERIMENT("newtons_cradle", "n=3", "contacts.restitution={1, 0.5}", policies[i]), 0,
            0.25, 0.75);
    CHECK_VELOCITIES(
        EXPERIMENT("newtons_cradle", "n=3", "contacts.restitution={1, 0}", "policy=poisson"),
        -1.0 / 3, 2.0 / 3, 2.0 / 3);
    CHECK_VELOCITIES(simulate(BALLS("velocity='-1'", "position='1' velocity='1'",
                                    ARBITER("leftWall='-2.5' rightWall='3.5' "
                                            "wallRestitution='{0.5, 0.25}'")),
                              NULL),
                     0.5, -0.25);
    const char *cradle = "models/newtons_cradle.xml";
    CHECK_CONTAINS(refusal(cradle, "contacts.restitution={1, 1}"), "each of the 4 pairs");
    CHECK_CONTAINS(refusal(cradle, "contacts.restitution={1, 1, -1, 1}"), "bodies 3 and 4 is -1");
}

static void check_hertz(outcome o, const double *wanted, int count) {
    for (int i = 0; i < count; i++) CHECK_NEAR(last_of(o, "Velocities.input", i), wanted[i], 5e-5);
}

TEST(hertz_gives_what_steel_balls_do) {
    const outcome five = EXPERIMENT("newtons_cradle", "policy=hertz");
    check_hertz(five, (const double[]){-0.0711, -0.0303, -0.0145, 0.1270, 0.9888}, 5);
    CHECK_NEAR(departure(series_of(five, "Totals.input", 1), 0.5), 0, 1e-14);
    check_hertz(EXPERIMENT("simultaneous_collision", "policy=hertz"),
                (const double[]){-2.0741, -1.7033, -0.5364}, 3);
    CHECK_VELOCITIES(EXPERIMENT("newtons_cradle", "policy=hertz", "e=0"), 0.2, 0.2, 0.2, 0.2, 0.2);
    /* From the same equations by Euler's method, in steps of 2e-4. */
    check_hertz(EXPERIMENT("newtons_cradle", "policy=hertz", "e=0.8"),
                (const double[]){0.051728, 0.071437, 0.071764, 0.125822, 0.679248}, 5);
    /* By symmetry each outer ball meets one that stands still. */
    check_hertz(EXPERIMENT("simultaneous_collision", "policy=hertz", "masses={2,1,2}", "e=0.6"),
                (const double[]){-0.6, 0, 0.6}, 3);
}

/* The same impact of three unequal balls, with springs for contacts, by the ordinary solver. */
TEST(hertz_is_the_limit_of_stiff_springs) {
    const outcome springs =
        simulate("<model name='m'><director class='Continuous' stopTime='100'/><equations>\n"
                 "f = sqrt(1*0.25/(1 + 0.25))*max(x1 - x2, 0)^1.5\ng = sqrt(0.25*4/4.25)*max(x2 - "
                 "x3, 0)^1.5\n"
                 "x1' = v1\nx2' = v2\nx3' = v3\nv1' = -f/0.2\nv2' = f - g\nv3' = g/5\n"
                 "initial v1 = 1\ninitial v3 = -1\n</equations></model>",
                 NULL);
    const outcome rigid =
        EXPERIMENT("simultaneous_collision", "policy=hertz", "balls.ball.radius={1,0.25,4}(index)",
                   "balls.ball.position={-2.25,0,5.25}(index)");
    const char *names[] = {"v1", "v2", "v3"};
    for (int i = 0; i < 3; i++)
        CHECK_NEAR(last_of(rigid, "Velocities.input", i), final_value(springs, names[i]), ACCURACY);
}

TEST(a_column_comes_to_rest_under_every_policy) {
    const char *policies[] = {"policy=left",     "policy=right",   "policy=any",
                              "policy=parallel", "policy=poisson", "policy=hertz"};
    for (int i = 0; i < EPI_COUNT(policies); i++) {
        const outcome o = EXPERIMENT("stack", policies[i]);
        CHECK_VELOCITIES(o, 0, 0, 0, 0, 0);
        for (int ball = 0; ball < 5; ball++)
            CHECK_NEAR(last_of(o, "Heights.input", ball), 0.5 + ball, 1e-9);
    }
}

/* The force is sin t. They move as one until it turns at t = π, and then the second goes on alone.
 */
TEST(a_pushed_ball_lets_go_when_the_force_would_pull) {
#define SINE                                                                                       \
    "<entity name='f' class='Expression' expression='sin(time)'/><connect from='f' to='a.force'/>"
    const char *models[] = {BALLS("mass='3'", "position='1'", ARBITER("") SINE),
                            BALLS("mass='3'", "position='1'", ARBITER("policy='newton'") SINE),
                            BALLS("mass='3'", "position='1'", PAIR("restitution='0.5'") SINE)};
    for (int i = 0; i < EPI_COUNT(models); i++) {
        const outcome o =
            simulate(models[i], &(simulation){.run = {.has_stop_time = true, .stop_time = 5}});
        CHECK_TEXT(o.error, "");
        CHECK_NEAR(last_of(o, "Velocities.input", 0), 0.5 - (1 + cos(5)) / 3, ACCURACY);
        CHECK_NEAR(last_of(o, "Velocities.input", 1), 0.5, ACCURACY);
        CU_ASSERT(o.counters.events < 100);
    }
}

TEST(a_ball_rests_on_another_that_rests_on_a_wall) {
#define FALLS "acceleration='-9.8' "
    const char *models[] = {
        BALLS(FALLS "position='0.5'", FALLS "mass='4' position='1.5'", WALL("") ARBITER("")),
        BALLS(FALLS "position='1'", FALLS "position='2.2'",
              WALL("restitution='0.4'") PAIR("restitution='0.4'"))};
    for (int i = 0; i < EPI_COUNT(models); i++) CHECK_VELOCITIES(simulate(models[i], NULL), 0, 0);
}

TEST(a_ball_that_never_moves_lets_an_implicit_solver_take_long_steps) {
    const outcome o = simulate(BALLS("acceleration='-1' mass='4.99' position='0.5'", "position='2'",
                                     ARBITER("leftWall='0'")),
                               &(simulation){.model.solver = "bdf", .run.iterations = 1000});
    CU_ASSERT(o.counters.iterations < 1000);
    CHECK_VELOCITIES(o, 0, 0);
}

TEST(a_hundred_balls_settle_in_few_microsteps) {
    const outcome o =
        experiment_of((const char *[]){"stack", "n=100", "e=0.5", "policy=parallel", NULL},
                      (simulation){.run = {.has_stop_time = true, .stop_time = 30}});
    CHECK_NEAR(last_of(o, "Heights.input", 99), 99.5, 1e-9);
    CHECK_NEAR(last_of(o, "Velocities.input", 99), 0, 1e-9);
    CU_ASSERT(o.counters.iterations < 5000);
}
