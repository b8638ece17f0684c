/* Atomic models of Parallel DEVS written in C.
 *
 * Such a type is described as in actor.h, with ports, parameters, state and memories, and may have
 * START and FINISH callbacks. The functions of the formalism take the place of FIRE and COMMIT. */
#ifndef EPICYCLE_DEVS_H
#define EPICYCLE_DEVS_H

#include "actor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The seconds that the model stays in a state unless an input comes; INFINITY if it is passive. */
typedef double epicycle_time_advance_callback(epicycle_actor *actor, const void *state);

/* As epicycle_registry_add_type. Every input is a multiport that may be left unconnected. */
EPICYCLE_API epicycle_type *
epicycle_registry_add_devs_type(epicycle_registry *registry, const char *name,
                                const char *description,
                                epicycle_time_advance_callback *time_advance, void *user);

typedef enum {
    EPICYCLE_DEVS_INTERNAL,  /* the time advance has run out */
    EPICYCLE_DEVS_EXTERNAL,  /* inputs have come; with no callback, they are ignored */
    EPICYCLE_DEVS_CONFLUENT, /* both at once; with no callback, internal and then external */
    EPICYCLE_DEVS_OUTPUT     /* sends, before an internal or confluent transition; as for FIRE, it
                                changes nothing */
} epicycle_devs_function;

EPICYCLE_API epicycle_status epicycle_type_on_devs(epicycle_type *type,
                                                   epicycle_devs_function function,
                                                   epicycle_actor_callback *callback);

/* For transitions, which may also set memories. */

/* The seconds since the last transition, and those that were left of the time advance. */
EPICYCLE_API double epicycle_devs_elapsed(epicycle_actor *actor);
EPICYCLE_API double epicycle_devs_remaining(epicycle_actor *actor);
/* The bag of tokens at an input, from all its channels. Past its end they are absent. */
EPICYCLE_API int epicycle_devs_bag_size(epicycle_actor *actor, int port);
EPICYCLE_API epicycle_value epicycle_devs_input(epicycle_actor *actor, int port, int index);

#ifdef __cplusplus
}
#endif

#endif
