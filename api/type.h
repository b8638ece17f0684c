/* An actor type that a user describes through the API. */
#ifndef EPI_API_TYPE_H
#define EPI_API_TYPE_H

#include "actors/devs/simulator.h"
#include "api/registry.h"
#include "include/epicycle/devs.h"
#include "kernel/stepping.h"

enum { EPI_HOOK_COUNT = EPICYCLE_FINISH + 1 };

/* An actor's state is its memories, then its variables or its epi_devs, then the user's bytes. */
struct epicycle_type {
    epi_class def; /* first, so that an actor's class leads here */
    epicycle_registry *registry;
    void *user;
    EPI_VECTOR(epi_port_def) ports;
    EPI_VECTOR(epi_param_def) params;
    int memories, variables;
    size_t state_size;
    epicycle_actor_callback *hooks[EPI_HOOK_COUNT];
    epicycle_time_advance_callback *time_advance; /* of a DEVS type, else NULL */
    epicycle_actor_callback *devs[EPICYCLE_DEVS_OUTPUT + 1];
};

static inline size_t epi_user_offset(const epicycle_type *type) {
    return type->memories * sizeof(epi_value) + type->variables * sizeof(epi_variable) +
           (type->time_advance ? sizeof(epi_devs) : 0);
}
/* Notes a mistake in the description of a type, which may be NULL. */
epicycle_status epi_refuse_for_type(epicycle_type *type, const char *rule);

struct epicycle_actor {
    epi_actor *core;
    const epicycle_type *type;
    epicycle_hook hook;
    bool failed; /* with the failure in core->cx->problem */
};

static inline const epicycle_type *epi_type_of_actor(const epi_actor *a) {
    return (const epicycle_type *)a->def;
}
void *epi_user_state(const epi_actor *a);
/* The callback, if there is one, may do what that of `hook` may. */
void epi_call_user(epi_actor *a, epicycle_hook hook, epicycle_actor_callback *callback);
/* If not, the run will fail. */
bool epi_actor_has_port(epicycle_actor *actor, int port, unsigned direction);

/* The hooks of every such class, and what those with variables add. */
extern const epi_class epi_custom_class;
extern const epi_stepping epi_custom_stepping;

#endif
