/* Running a user's atomic DEVS model. */
#include "api/type.h"
#include "api/value.h"
#include "kernel/lower.h"

static epi_devs *devs_of(const epi_actor *a) {
    return (epi_devs *)((epi_value *)a->state + epi_type_of_actor(a)->memories);
}

static double time_advance(epi_actor *a) {
    /* Like RATES, it may neither send nor change anything. */
    epicycle_actor actor = {a, epi_type_of_actor(a), EPICYCLE_RATES};
    const double span = actor.type->time_advance(&actor, epi_user_state(a));
    if (actor.failed) epi_reraise(a->cx);
    return span;
}

static void output(epi_actor *a) {
    epi_call_user(a, EPICYCLE_FIRE, epi_type_of_actor(a)->devs[EPICYCLE_DEVS_OUTPUT]);
}

static bool transition(epi_actor *a, epi_devs_transition kind) {
    epicycle_actor_callback *callback = epi_type_of_actor(a)->devs[kind];
    epi_call_user(a, EPICYCLE_COMMIT, callback);
    return callback != NULL;
}

static const epi_devs_functions functions = {time_advance, output, transition};

static void start(epi_actor *a, void *state) {
    epi_custom_class.start(a, state);
    epi_devs_start(a, devs_of(a), &functions);
}

static void fire(epi_actor *a, void *state) { epi_devs_fire(a, devs_of(a), &functions); }
static void commit(epi_actor *a, void *state) { epi_devs_commit(a, devs_of(a), &functions); }

epicycle_type *epicycle_registry_add_devs_type(epicycle_registry *registry, const char *name,
                                               const char *description,
                                               epicycle_time_advance_callback *time_advance_of,
                                               void *user) {
    epicycle_type *type = epicycle_registry_add_type(registry, name, description, user);
    if (!type) return NULL;
    if (!time_advance_of) {
        epi_refuse_for_type(type, "a DEVS type needs a time advance");
        return NULL;
    }
    type->time_advance = time_advance_of;
    type->def.traits |= EPI_NON_STRICT;
    type->def.start = start;
    type->def.fire = fire;
    type->def.commit = commit;
    type->def.lower = epi_lower_reactive;
    epicycle_type_set_state_size(type, 0);
    return type;
}

epicycle_status epicycle_type_on_devs(epicycle_type *type, epicycle_devs_function function,
                                      epicycle_actor_callback *callback) {
    if (!type || !type->time_advance)
        return epi_refuse_for_type(type, "make a DEVS type with epicycle_registry_add_devs_type");
    if ((unsigned)function >= EPI_COUNT(type->devs))
        return epi_refuse_for_type(type, "this release has no such function");
    type->devs[function] = callback;
    return EPICYCLE_OK;
}

static bool is_in_transition(epicycle_actor *actor) {
    const bool holds = actor->type->time_advance && actor->hook == EPICYCLE_COMMIT;
    if (!holds) epicycle_actor_fail(actor, "only a DEVS transition has an elapsed time and a bag");
    return holds;
}

double epicycle_devs_elapsed(epicycle_actor *actor) {
    return is_in_transition(actor) ? epi_devs_elapsed(actor->core, devs_of(actor->core)) : NAN;
}

double epicycle_devs_remaining(epicycle_actor *actor) {
    return is_in_transition(actor) ? epi_devs_remaining(actor->core, devs_of(actor->core)) : NAN;
}

static int bag_of(epicycle_actor *actor, int port, int *first) {
    const bool valid = is_in_transition(actor) && epi_actor_has_port(actor, port, EPI_IN);
    return valid ? epi_devs_bag_of(devs_of(actor->core), port, first) : 0;
}

int epicycle_devs_bag_size(epicycle_actor *actor, int port) {
    return bag_of(actor, port, &(int){0});
}

epicycle_value epicycle_devs_input(epicycle_actor *actor, int port, int index) {
    int first = 0;
    const bool exists = index < bag_of(actor, port, &first) && index >= 0;
    return epi_public_value(exists ? epi_devs_token(devs_of(actor->core), first + index)
                                   : epi_absent());
}
