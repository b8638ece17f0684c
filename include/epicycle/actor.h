/* Actors written in C. Add a type to a registry, and its models can name it as a class.
 *
 * The runtime owns an actor's state, so runs can clone it, and directors can try a step and take it
 * back. In return, callbacks keep nothing elsewhere, and change state only in START and COMMIT. */
#ifndef EPICYCLE_ACTOR_H
#define EPICYCLE_ACTOR_H

#include "epicycle.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct epicycle_type epicycle_type;
typedef struct epicycle_actor epicycle_actor;

/* A plugin defines this function, to add its types. */
EPICYCLE_API epicycle_status epicycle_plugin(epicycle_registry *registry);

/* Describing a type. A mistake is left for epicycle_registry_error, and makes loading fail. Each
 * function accepts a NULL type, so one check at the end will do. Ports, parameters, variables and
 * memories are each numbered from 0 as they are added; -1 means failure. */

/* Models may use the name, or its last dotted part. Callbacks can get `user`, from any thread. */
EPICYCLE_API epicycle_type *epicycle_registry_add_type(epicycle_registry *registry,
                                                       const char *name, const char *description,
                                                       void *user);

enum {
    EPICYCLE_INPUT = 1 << 0,
    EPICYCLE_OUTPUT = 1 << 1,
    EPICYCLE_MULTIPORT = 1 << 2,
    EPICYCLE_OPTIONAL = 1 << 3, /* an input that may be left unconnected */
    EPICYCLE_NEEDED = 1 << 4,   /* an input without a token on which the actor does not fire */
    EPICYCLE_DELAYED = 1 << 5   /* an input that FIRE does not read, so it may close a loop */
};

/* `token_type` is an expression such as "double" or "arrayType(int)", or NULL to infer it. */
EPICYCLE_API int epicycle_type_add_port(epicycle_type *type, const char *name, unsigned flags,
                                        const char *token_type);
EPICYCLE_API int epicycle_type_add_parameter(epicycle_type *type, const char *name,
                                             const char *default_expression,
                                             const char *token_type);
/* Plain data without pointers: up to 32 KiB, aligned to 8 bytes, and zeroed before START. */
EPICYCLE_API epicycle_status epicycle_type_set_state_size(epicycle_type *type, size_t size);
/* A place in the state for one token of any kind. */
EPICYCLE_API int epicycle_type_add_memory(epicycle_type *type);
/* A continuous state, which a Continuous director integrates. */
EPICYCLE_API int epicycle_type_add_variable(epicycle_type *type);

typedef enum {
    EPICYCLE_START,  /* when the run starts, and when a modal model resets the actor */
    EPICYCLE_FIRE,   /* sends outputs, perhaps several times for one tag */
    EPICYCLE_RATES,  /* gives the variables' derivatives, once all inputs are known */
    EPICYCLE_COMMIT, /* updates the state, from the inputs of the last firing */
    EPICYCLE_FINISH  /* when the run ends, however it ends */
} epicycle_hook;

typedef void epicycle_actor_callback(epicycle_actor *actor, void *state);
EPICYCLE_API epicycle_status epicycle_type_on(epicycle_type *type, epicycle_hook hook,
                                              epicycle_actor_callback *callback);

/* For callbacks. The actor, and the values that it gives, last for the call. These always return:
 * after a failure, such as a wrong index, the run stops when the callback does. */

EPICYCLE_API void *epicycle_actor_user(epicycle_actor *actor);
EPICYCLE_API void epicycle_actor_fail(epicycle_actor *actor, const char *message);
EPICYCLE_API epicycle_value epicycle_actor_parameter(epicycle_actor *actor, int parameter);

/* The number of a port's channels. */
EPICYCLE_API int epicycle_actor_width(epicycle_actor *actor, int port);
/* Absent if the channel has no token, or does not exist. */
EPICYCLE_API epicycle_value epicycle_actor_input(epicycle_actor *actor, int port, int channel);
/* In FIRE. A channel that gets nothing is absent. */
EPICYCLE_API void epicycle_actor_send(epicycle_actor *actor, int port, int channel,
                                      epicycle_value value);
EPICYCLE_API epicycle_value epicycle_actor_make_string(epicycle_actor *actor, const char *text);
EPICYCLE_API epicycle_value epicycle_actor_make_array(epicycle_actor *actor,
                                                      const epicycle_value *items, int count);

/* The microstep is 1 under a director that has none. */
EPICYCLE_API epicycle_tag epicycle_actor_tag(epicycle_actor *actor);
/* In START or COMMIT: asks to be fired after a delay, zero meaning at the next microstep. Returns
 * the time that the tag will then have, exactly. */
EPICYCLE_API double epicycle_actor_request(epicycle_actor *actor, double delay);

EPICYCLE_API epicycle_value epicycle_actor_memory(epicycle_actor *actor, int memory);
/* In START or COMMIT. */
EPICYCLE_API void epicycle_actor_set_memory(epicycle_actor *actor, int memory,
                                            epicycle_value value);
EPICYCLE_API double epicycle_actor_variable(epicycle_actor *actor, int variable);
/* In START or COMMIT. */
EPICYCLE_API void epicycle_actor_set_variable(epicycle_actor *actor, int variable, double value);
/* In RATES. A rate that is not given is zero. */
EPICYCLE_API void epicycle_actor_set_rate(epicycle_actor *actor, int variable, double rate);

/* A seed for the actor's own random numbers, from the run's seed and the actor's name. */
EPICYCLE_API uint64_t epicycle_actor_seed(epicycle_actor *actor);
/* In FINISH: gives a figure for the summary of the run. */
EPICYCLE_API void epicycle_actor_report(epicycle_actor *actor, const char *name, double value);

#ifdef __cplusplus
}
#endif

#endif
