/* An instance of a specimen, which holds its importer to the standard's calling sequence. A breach
 * is an error, or an abort where no error can be returned. */
#ifndef EPI_TESTS_FMU_INSTANCE_H
#define EPI_TESTS_FMU_INSTANCE_H

#include "tests/fmu/specimen/specimen.h"

#include <stdint.h>

enum { OK, WARNING, DISCARD, ERROR, FATAL };
enum {
    INSTANTIATED = 1 << 0,
    CONFIGURING = 1 << 1,
    INITIALIZING = 1 << 2,
    EVENT = 1 << 3,
    CONTINUOUS = 1 << 4,
    STEPPING = 1 << 5,
    STEP_FAILED = 1 << 6,
    TERMINATED = 1 << 7,
};

/* What is saved and restored. */
typedef struct {
    data d;
    int mode;
    double completed; /* the time before which it cannot be put */
    double asked;     /* where the next communication step must start */
    double indicator; /* as of then */
    bool owes_update; /* in an event: discrete states are not settled */
    bool owes_step;   /* time has been set since the last completed step; or inputs since a step */
    bool owes_event;
} snapshot;

typedef struct instance {
    snapshot s;
    const specimen *model;
    int version, saved_states;
    char name[64];
    struct instance *older; /* of those that live in this thread */
    bool is_logging, is_chatty, is_counted;
    bool co_simulates, is_plain, is_set_up, uses_events, may_return_early;
    double first_step;
    void (*log)(const struct instance *self, int status, const char *message);
    void (*logger)(void);
    void *environment;
} instance;

typedef struct {
    bool event, early;
} step_end;

/* `resources` ends with a slash. */
instance *instance_new(instance settings, const char *name, const char *token,
                       const char *resources);
void instance_free(instance *self);
int instance_breach(instance *self, const char *what);
#define INSIST(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) return instance_breach(self, #condition);                                \
    } while (0)

/* Goes from one of the modes `from` to `to`. */
int instance_move(instance *self, int from, int to);
int instance_begin(instance *self, double time, double tolerance);
int instance_set_logging(instance *self, bool on, size_t count, const char *const *categories);
int instance_initialize(instance *self);
int instance_enter_event(instance *self);
int instance_update(instance *self);
int instance_leave_event(instance *self, int mode);
int instance_set_time(instance *self, double time);
typedef enum { STATES, RATES, INDICATORS, NOMINALS } vector;
int instance_count(instance *self, vector which, size_t *count);
int instance_get_vector(instance *self, vector which, double *values, size_t count);
int instance_set_states(instance *self, const double *values, size_t count);
int instance_complete(instance *self, bool *event);
int instance_step(instance *self, double time, double size, step_end *end);
/* Checks an access to one variable as `type`. */
int instance_access(instance *self, bool writes, const char *type, const uint32_t *references,
                    size_t reference_count, size_t count);

int instance_save(instance *self, void **state);
int instance_restore(instance *self, void *state);
int instance_forget(instance *self, void **state);
int instance_size(instance *self, size_t *size);
int instance_serialize(instance *self, void *state, char *bytes, size_t size);
int instance_deserialize(instance *self, const char *bytes, size_t size, void **state);

#endif
