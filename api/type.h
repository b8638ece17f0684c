/* An actor type that a user describes through the API. */
#ifndef EPI_API_TYPE_H
#define EPI_API_TYPE_H

#include "api/registry.h"
#include "include/epicycle/actor.h"
#include "kernel/stepping.h"

enum { EPI_HOOK_COUNT = EPICYCLE_FINISH + 1 };

/* An actor's state is its memories, then its variables, then the user's bytes. */
struct epicycle_type {
    epi_class def; /* first, so that an actor's class leads here */
    epicycle_registry *registry;
    void *user;
    EPI_VECTOR(epi_port_def) ports;
    EPI_VECTOR(epi_param_def) params;
    int memories, variables;
    size_t state_size;
    epicycle_actor_callback *hooks[EPI_HOOK_COUNT];
};

/* The hooks of every such class, and what those with variables add. */
extern const epi_class epi_custom_class;
extern const epi_stepping epi_custom_stepping;

#endif
