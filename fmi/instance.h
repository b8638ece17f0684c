/* An exported model inside another tool: one instance, behind one face for FMI 2.0 and 3.0.
 *
 * Every call is made through fmi_call, so the functions after it may unwind. */
#ifndef EPI_FMI_INSTANCE_H
#define EPI_FMI_INSTANCE_H

#include "api/fmu/interface.h"
#include "api/run.h"
#include "kernel/moml/xml.h"

enum { FMI_OK, FMI_WARNING, FMI_DISCARD, FMI_ERROR };
enum { FMI_HORIZONS = 16 };

/* The value of a variable, or of time. */
typedef struct {
    double number;
    char *text;  /* of a string, from malloc; NULL is "" */
    bool is_new; /* an input that the run has not been given */
} fmi_value;

/* What a saved state holds, besides the values and the run. */
typedef struct {
    double time, start;
    double stop;                   /* that the importer has named, or NaN */
    double horizons[FMI_HORIZONS]; /* ends of steps that were cut short, which are no events */
    int32_t next_horizon;
    bool is_initialized;
    bool owes_outputs; /* they show the moment before an event */
} fmi_progress;

typedef struct fmi_instance {
    /* These are filled in by the caller of fmi_new. */
    void (*log)(const struct fmi_instance *self, int status, const char *message);
    void (*logger)(void);
    void *environment;
    bool is_logging, uses_events, may_return_early;

    const char *name;
    epi_reporter reporter;
    epi_ctx cx;
    epi_arena fixed, scratch;
    const epi_xml *recipe;
    const char *copies;
    epicycle_registry *registry;
    epicycle_model *original; /* with no parameter changed */
    epi_interface variables;
    fmi_value *values; /* by value reference */
    int *signals;      /* by variable, in the model */

    epicycle_model *model; /* with the parameters that have been set; it may be the original */
    uint64_t settings;     /* a digest of those */
    epicycle_run *run;     /* NULL until it is needed */
    fmi_progress at;
    bool has_failed;
} fmi_instance;

/* NULL on failure, which is logged. `resources` is a path, or with `is_url` a file: URL. */
fmi_instance *fmi_new(fmi_instance settings, const char *name, const char *token,
                      const char *resources, bool is_url);
void fmi_free(fmi_instance *self);
/* Calls body(self, arg), logs its failure, and returns the status. */
typedef void fmi_body(fmi_instance *self, void *arg);
int fmi_call(fmi_instance *self, fmi_body *body, void *arg);
/* The same, also after a failure, which it may undo. */
int fmi_recover(fmi_instance *self, fmi_body *body, void *arg);

/* instance.c */

void fmi_reset(fmi_instance *self, void *unused);
/* Passes on a failure that has been logged. */
void fmi_require(fmi_instance *self, epicycle_status status);
/* Loads the model with the present parameters, and makes a run that has not started. */
void fmi_make_run(fmi_instance *self);
void fmi_drop_run(fmi_instance *self);
void fmi_set_text(fmi_instance *self, fmi_value *value, const char *text);
/* The token of the variable that starts at this index: of a scalar, or of a whole array. */
epi_value fmi_token(fmi_instance *self, int index);

/* The values of variables of one kind. In FMI 2.0 a boolean is as wide as an int. */
typedef struct {
    epi_kind kind;
    size_t width;
    const uint32_t *references;
    size_t count;
    void *values;
} fmi_access;
void fmi_get(fmi_instance *self, void *arg); /* an fmi_access */
void fmi_set(fmi_instance *self, void *arg); /* an fmi_access */

/* step.c */

/* Starts the run if need be, gives it new inputs, and shows the outputs after all present events.
 */
void fmi_settle(fmi_instance *self, void *unused);
void fmi_initialize(fmi_instance *self, void *unused);
typedef struct {
    double from, size;
    bool has_event, is_early;
} fmi_step;
void fmi_do_step(fmi_instance *self, void *arg); /* an fmi_step */
/* Whether the model has stopped. */
bool fmi_has_ended(const fmi_instance *self);

/* state.c: a saved state is its own serialized form. It comes from malloc. */

typedef struct {
    uint64_t size, checksum; /* of all of it, and of what follows these two */
    char bytes[];
} fmi_state;
/* Replaces the state that `place` points to. */
void fmi_save(fmi_instance *self, void *place);
void fmi_restore(fmi_instance *self, void *arg); /* an fmi_state */
int fmi_serialize(fmi_instance *self, const fmi_state *state, char *bytes, size_t size);
int fmi_deserialize(fmi_instance *self, const char *bytes, size_t size, fmi_state **state);

#endif
