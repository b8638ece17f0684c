/* Simultaneous impacts: the cradle, the arbiter's policies, and the classes for pairs of bodies. */
#include "tests/physics/laboratory.h"

#include <gsl/gsl_sf_ellint.h>

#define SIMULTANEOUS(...) EXPERIMENT("simultaneous_collision", __VA_ARGS__)

TEST(momentum_crosses_the_cradle_a_ball_each_microstep) {
    const outcome o = EXPERIMENT("newtons_cradle");
    CHECK_TEXT(o.warnings, "");
    for (int ball = 1; ball < 4; ball++) {
        const series v = series_of(o, "Velocities.input", ball);
        for (const sample *s = v.at; s < v.at + v.count; s++)
            CU_ASSERT_EQUAL(s->value, s->time == 1 && s->microstep == ball);
        CU_ASSERT_EQUAL(jump_time(v, 1), 1);
        CU_ASSERT_EQUAL(departure(series_of(o, "Positions.input", ball), ball + 1), 0);
    }
    CU_ASSERT_EQUAL(departure(series_of(o, "Totals.input", 0), 1), 0);
    CU_ASSERT_EQUAL(departure(series_of(o, "Totals.input", 1), 0.5), 0);
}

TEST(as_many_balls_leave_as_arrived) {
    CHECK_VELOCITIES(EXPERIMENT("newtons_cradle", "n=2"), 0, 1);
    CHECK_VELOCITIES(EXPERIMENT("newtons_cradle", "lifted=3"), 0, 0, 1, 1, 1);
    CHECK_VELOCITIES(EXPERIMENT("newtons_cradle", "n=3", "lifted=3"), 1, 1, 1);
    CHECK_VELOCITIES(EXPERIMENT("newtons_cradle", "n=3", "lifted=0"), 0, 0, 0);
    const outcome o = EXPERIMENT("newtons_cradle", "n=200", "lifted=70");
    for (int i = 0; i < 200; i++) CU_ASSERT_EQUAL(last_of(o, "Velocities.input", i), i >= 130);
    CU_ASSERT(o.counters.iterations < 220);
}

TEST(the_cradle_works_under_every_solver_without_the_tape_and_when_cloned) {
    const char *const words[] = {"newtons_cradle", "lifted=2", NULL};
    const simulation ways[] = {
        {.model.solver = "rk8pd"},
        {.model.solver = "bdf"},
        {.model.solver = "euler"},
        {.model.solver = "ExplicitRK23Solver"},
        {.model.solver = "ExplicitRK45Solver"},
        {.run.no_tape = true},
        {.clone_every = 1},
    };
    for (int i = 0; i < EPI_COUNT(ways); i++) {
        const outcome o = experiment_of(words, ways[i]);
        CHECK_VELOCITIES(o, 0, 0, 0, 1, 1);
        CHECK_NEAR(jump_time(series_of(o, "Velocities.input", 4), 0), 1, 1e-8);
    }
}

TEST(pendulums_trade_places_every_half_period) {
    const outcome o = EXPERIMENT("newtons_cradle_pendulums", "lifted=2", "length=2.0");
    const double quarter = sqrt(2 / 9.8) * gsl_sf_ellint_Kcomp(sin(0.25), GSL_PREC_DOUBLE);
    const series last = series_of(o, "Velocities.input", 4);
    for (int k = 0; k < 14; k++) CHECK_NEAR(jump_time(last, k), (2 * k + 1) * quarter, ACCURACY);
    CHECK_NEAR(departure(series_of(o, "Angles.input", 2), 0), 0, ACCURACY);
    CHECK_NEAR(departure(series_of(o, "Energy.input", 0), 2 * 9.8 * 2 * (1 - cos(0.5))), 0,
               ACCURACY);
    CHECK_TEXT(o.warnings, "");
}

TEST(each_policy_has_its_own_outcome) {
    CHECK_VELOCITIES(SIMULTANEOUS("policy=left"), -73.0 / 27, -40.0 / 27, -5.0 / 9);
    CHECK_VELOCITIES(SIMULTANEOUS("policy=\"right\""), -31.0 / 9, -7.0 / 9, -2.0 / 3);
    CHECK_VELOCITIES(SIMULTANEOUS("policy=poisson"), -79.0 / 31, -48.0 / 31, -17.0 / 31);
    const outcome newton = SIMULTANEOUS("policy=newton");
    CHECK_VELOCITIES(newton, -2.0 / 3, -4.0 / 3, -2.0 / 3);
    CHECK_CONTAINS(newton.warnings, "bodies 1 and 2 closing");
}

TEST(equal_masses_leave_only_newton_apart) {
    const char *policies[] = {"policy=left", "policy=right", "policy=any", "policy=parallel",
                              "policy=poisson"};
    for (int i = 0; i < EPI_COUNT(policies); i++)
        CHECK_VELOCITIES(SIMULTANEOUS(policies[i], "masses={1,1,1}"), -1, 0, 1);
    CHECK_VELOCITIES(SIMULTANEOUS("policy=newton", "masses={1,1,1}"), 0, 0, 0);
}

TEST(contacts_push_and_never_pull) {
    const char *equal = "masses={1,1,1}";
    CHECK_VELOCITIES(SIMULTANEOUS("policy=poisson", equal, "velocities={1,0,0}"), -1.0 / 3, 2.0 / 3,
                     2.0 / 3);
    CHECK_VELOCITIES(SIMULTANEOUS("policy=poisson", equal, "velocities={1,0,5}", "e=0.5"), 0.25,
                     0.75, 5);
    CHECK_VELOCITIES(SIMULTANEOUS("velocities={-1,0,0}"), -1, 0, 0);
}

TEST(inelastic_collapse_ends_in_a_common_velocity) {
    CHECK_VELOCITIES(SIMULTANEOUS("e=0"), -24.0 / 31, -24.0 / 31, -24.0 / 31);
    CHECK_VELOCITIES(EXPERIMENT("newtons_cradle", "e=0.1"), 0.2, 0.2, 0.2, 0.2, 0.2);
    const char *policies[] = {"contacts.policy=parallel", "contacts.policy=left"};
    for (int i = 0; i < EPI_COUNT(policies); i++) {
        const outcome o = EXPERIMENT("newtons_cradle", "n=50", "e=0.5", policies[i]);
        CHECK_CONTAINS(o.warnings, "inelastic collapse at time 1:");
        for (int ball = 0; ball < 50; ball++)
            CHECK_NEAR(last_of(o, "Velocities.input", ball), 0.02, 1e-9);
    }
    CHECK_TEXT(EXPERIMENT("newtons_cradle", "e=0.9").warnings, "");
}

static const char *array_setting(char *text, const char *name, const double *x, int count) {
    int length = sprintf(text, "%s={", name);
    for (int i = 0; i < count; i++)
        length += sprintf(text + length, "%.17e%c", x[i], i + 1 < count ? ',' : '}');
    return text;
}

TEST(random_collisions_conserve_momentum_and_never_gain_energy) {
    const char *policies[] = {"policy=left",     "policy=right",   "policy=any",
                              "policy=parallel", "policy=poisson", "policy=newton"};
    const char *restitutions[] = {"e=1", "e=0.9", "e=0.4", "e=0.05", "e=0"};
    uint64_t seed = 1;
    for (int trial = 0; trial < 90; trial++) {
        const int n = 2 + (int)(6 * uniform(&seed));
        double m[8], v[8], momentum = 0, energy = 0;
        for (int i = 0; i < n; i++) {
            m[i] = pow(10, 2 * uniform(&seed) - 1);
            v[i] = i && uniform(&seed) < 0.25 ? v[i - 1] : 6 * uniform(&seed) - i;
            momentum += m[i] * v[i];
            energy += m[i] * v[i] * v[i] / 2;
        }
        const char *const words[] = {"simultaneous_collision",
                                     policies[trial % 6],
                                     restitutions[trial % 5],
                                     array_setting((char[256]){0}, "masses", m, n),
                                     array_setting((char[256]){0}, "velocities", v, n),
                                     NULL};
        const outcome o = experiment_of(words, (simulation){.run = {true, .seed = seed}});
        CHECK_NEAR(departure(series_of(o, "Totals.input", 0), momentum), 0, 1e-9);
        if (trial % 6 == 5) continue;
        const double left = last_of(o, "Totals.input", 1);
        CU_ASSERT(left < energy + 1e-9 && (trial % 5 || left > energy - 1e-9));
        for (int i = 1; i < n; i++)
            CU_ASSERT(last_of(o, "Velocities.input", i - 1) <=
                      last_of(o, "Velocities.input", i) + 1e-9);
    }
}

static const char *refusal(const char *setting) {
    return simulate("models/simultaneous_collision.xml",
                    &(simulation){.model.overrides = (const char *[]){setting, NULL}})
        .error;
}

TEST(bad_experiments_are_explained) {
    CHECK_CONTAINS(refusal("contacts.masses={1,2,3,4}"), "3 bodies and 4 masses");
    CHECK_CONTAINS(refusal("masses={1,-2,3}"), "that of body 2 is -2");
    CHECK_CONTAINS(refusal("balls.ball.mass=0"), "the mass must be positive");
    CHECK_CONTAINS(refusal("e=1.5"), "between 0 (plastic) and 1");
    CHECK_CONTAINS(refusal("policy=middle"), "left|right|any");
    CHECK_CONTAINS(simulate("<model name='m'><director class='Continuous'/>"
                            "<entity name='r' class='Row'/></model>",
                            NULL)
                       .error,
                   "exactly one entity");
}

TEST(a_direct_description_is_refused_and_a_constructive_cycle_is_not) {
    const outcome o = simulate("models/nonconstructive_collision.xml", NULL);
    CU_ASSERT_EQUAL(o.fault, EPI_FAULT_MODEL);
    CHECK_CONTAINS(o.error, "not constructive");
    CHECK_CONTAINS(o.error, "left.jump.output -> left.V.impulse");
    CHECK_TEXT(values_of(EXPERIMENT("cyclic_circuit"), "Plot.input[1]"),
               "2.0 3.0 6.0 7.0 10.0 11.0");
}

/* The first ball strikes the second, which rests against a wall. */
TEST(a_detector_sees_a_touching_pair_begin_to_close) {
    const char *model =
        "<model name='m'><director class='Continuous' stopTime='2'/>"
        "<entity name='a' class='Ball' position='-1.3' velocity='1'/><entity name='b' "
        "class='Ball'/>"
        "<entity name='wall' class='Wall' position='0.5' facing='-1'/>"
        "<entity name='d' class='CollisionDetector'/><entity name='i' class='Impulse'/>"
        "<entity name='Velocities' class='TimedPlotter'/>"
        "<connect from='a.x' to='d.x1'/><connect from='a.v' to='d.v1, Velocities'/>"
        "<connect from='b.x' to='d.x2, wall.x'/><connect from='b.v' to='d.v2, wall.v, Velocities'/>"
        "<connect from='d' to='i'/><connect from='i.impulse1' to='a.impulse'/>"
        "<connect from='i.impulse2, wall' to='b.impulse'/></model>";
    const char *solvers[] = {"dopri5", "ExplicitRK23Solver"};
    for (int i = 0; i < EPI_COUNT(solvers); i++) {
        const outcome o = simulate(model, &(simulation){.model.solver = solvers[i]});
        CHECK_VELOCITIES(o, -1, 0);
        const series b = series_of(o, "Velocities.input", 1);
        CHECK_NEAR(jump_time(b, 0), 0.3, i ? 1e-4 : 1e-9);
        CU_ASSERT_EQUAL(jump_time(b, 2), jump_time(b, 0));
    }
}
