/* A custom actor, as a plugin: a tank that drains by Torricelli's law.
 *
 *     cc -shared -fPIC tank.c $(pkg-config --cflags epicycle) -lm -o tank.so
 *     epicycle run tank.xml --plugin tank.so
 */
#include <epicycle/actor.h>

#include <math.h>

/* Each is numbered in the order that it is added. */
enum { INFLOW, LEVEL };
enum { INITIAL_LEVEL, OUTLET };
enum { HEIGHT };

typedef struct {
    double highest;
} tank;

static double parameter(epicycle_actor *actor, int index) {
    return epicycle_value_real(epicycle_actor_parameter(actor, index));
}

static void start(epicycle_actor *actor, void *state) {
    const double level = parameter(actor, INITIAL_LEVEL);
    if (level < 0) epicycle_actor_fail(actor, "initialLevel cannot be negative");
    epicycle_actor_set_variable(actor, HEIGHT, level);
}

static void fire(epicycle_actor *actor, void *state) {
    epicycle_actor_send(actor, LEVEL, 0, epicycle_real(epicycle_actor_variable(actor, HEIGHT)));
}

static void rates(epicycle_actor *actor, void *state) {
    const double inflow = epicycle_value_real(epicycle_actor_input(actor, INFLOW, 0));
    const double height = fmax(0, epicycle_actor_variable(actor, HEIGHT));
    const double outflow = parameter(actor, OUTLET) * sqrt(height);
    epicycle_actor_set_rate(actor, HEIGHT, (isnan(inflow) ? 0 : inflow) - outflow);
}

static void commit(epicycle_actor *actor, void *state) {
    tank *t = state;
    t->highest = fmax(t->highest, epicycle_actor_variable(actor, HEIGHT));
}

static void finish(epicycle_actor *actor, void *state) {
    epicycle_actor_report(actor, "highest level", ((tank *)state)->highest);
}

epicycle_status epicycle_plugin(epicycle_registry *registry) {
    epicycle_type *type = epicycle_registry_add_type(
        registry, "example.Tank", "A tank that drains at outlet*sqrt(level).", NULL);
    epicycle_type_add_port(type, "inflow", EPICYCLE_INPUT | EPICYCLE_OPTIONAL | EPICYCLE_DELAYED,
                           "double");
    epicycle_type_add_port(type, "level", EPICYCLE_OUTPUT, "double");
    epicycle_type_add_parameter(type, "initialLevel", "1.0", "double");
    epicycle_type_add_parameter(type, "outlet", "1.0", "double");
    epicycle_type_add_variable(type);
    epicycle_type_set_state_size(type, sizeof(tank));
    epicycle_type_on(type, EPICYCLE_START, start);
    epicycle_type_on(type, EPICYCLE_FIRE, fire);
    epicycle_type_on(type, EPICYCLE_RATES, rates);
    epicycle_type_on(type, EPICYCLE_COMMIT, commit);
    return epicycle_type_on(type, EPICYCLE_FINISH, finish);
}
