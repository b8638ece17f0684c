/* One instance of an FMU's native code, behind one face for FMI 2.0 and 3.0.
 *
 * A call that the FMU answers with an error fails, quoting what the FMU has logged. */
#ifndef EPI_ACTORS_FMU_INSTANCE_H
#define EPI_ACTORS_FMU_INSTANCE_H

#include "actors/fmu/description.h"
#include "kernel/actor.h"

/* An unpacked FMU, and the interface to use it by. */
typedef struct {
    const epi_fmu_description *description;
    epi_fmu_interface interface;
    const epi_fmu_abilities *can;
    const char *library; /* its path within the archive */
} epi_fmu_binary;

/* A variable, with the number of elements that the structural parameters give it. */
typedef struct {
    const epi_fmu_variable *variable;
    int count;
} epi_fmu_sized;

typedef enum {
    EPI_FMU_ABSENT, /* not instantiated */
    EPI_FMU_INSTANTIATED,
    EPI_FMU_INITIALIZING,
    EPI_FMU_IN_EVENT,
    EPI_FMU_ADVANCING,  /* continuous-time mode, or step mode */
    EPI_FMU_TERMINATED, /* or failed: it may only be freed */
} epi_fmu_mode;

typedef enum { EPI_FMU_STATES, EPI_FMU_RATES, EPI_FMU_INDICATORS, EPI_FMU_NOMINALS } epi_fmu_vector;

typedef void (*epi_fmi_function)(void);
enum { EPI_FMI_MOST_FUNCTIONS = 40 };

typedef struct {
    const epi_actor *actor;
    const epi_fmu_binary *binary;
    epi_fmu_mode mode;
    void *library, *component;
    void *saved; /* the state that it can return to */
    epi_fmi_function functions[EPI_FMI_MOST_FUNCTIONS];
    epi_fmi_function accessors[2][EPI_FMI_TYPES]; /* getters and setters */
    /* FMI 2.0 may keep the address of these. */
    struct {
        void (*log)(void *user, const char *instance, int status, const char *category,
                    const char *format, ...);
        void *(*allocate)(size_t count, size_t size);
        void (*release)(void *block);
        void (*step_finished)(void *user, int status);
        void *user;
    } callbacks;
    int warnings;
    bool is_logging;
    /* While it is trying, a discarded access to a variable or to time is only noted. */
    bool is_trying, has_discarded;
    char complaint[2048]; /* the errors logged in the current call */
} epi_fmu;

/* instance.c: the life cycle. An epi_fmu starts zeroed but for `actor` and `binary`. */

void epi_fmu_instantiate(epi_fmu *fmu, bool logging);
/* Structural parameters are set between these two. */
void epi_fmu_begin_configuring(epi_fmu *fmu);
void epi_fmu_end_configuring(epi_fmu *fmu);
/* Of its states or its indicators, in FMI 3.0. */
size_t epi_fmu_count(epi_fmu *fmu, epi_fmu_vector vector);
/* A tolerance of 0 leaves it to the FMU. */
void epi_fmu_begin_initializing(epi_fmu *fmu, double time, double tolerance);
/* Leaves it in an event, unless it is a Co-Simulation without an event mode. */
void epi_fmu_end_initializing(epi_fmu *fmu);
void epi_fmu_terminate(epi_fmu *fmu);
/* Never fails. It may then be instantiated again. */
void epi_fmu_free(epi_fmu *fmu);
void epi_fmu_unload(epi_fmu *fmu);

/* Events */

typedef struct {
    bool again, terminate;
    double next_time; /* infinite if there is no time event */
} epi_fmu_update;

static inline bool epi_fmu_has_event_mode(const epi_fmu *fmu) {
    return fmu->binary->interface == EPI_MODEL_EXCHANGE || fmu->binary->can->has_event_mode;
}
/* Does nothing if it is in one. */
void epi_fmu_begin_event(epi_fmu *fmu);
epi_fmu_update epi_fmu_update_discrete_states(epi_fmu *fmu);
void epi_fmu_end_event(epi_fmu *fmu);

/* Model Exchange */

typedef struct {
    bool event, terminate;
    bool discarded, early; /* Co-Simulation: the step was refused, or ended at `time` */
    double time;
} epi_fmu_outcome;

void epi_fmu_set_time(epi_fmu *fmu, double time);
/* These two return false if the FMU discards the call, as it may outside its domain. */
bool epi_fmu_set_states(epi_fmu *fmu, const double *states, int count);
bool epi_fmu_read(epi_fmu *fmu, epi_fmu_vector vector, double *values, int count);
epi_fmu_outcome epi_fmu_complete_step(epi_fmu *fmu);

/* Co-Simulation */

epi_fmu_outcome epi_fmu_do_step(epi_fmu *fmu, double time, double size);
/* Fails with a reason, and whatever the FMU logged in the call that it last discarded. */
_Noreturn void epi_fmu_give_up(const epi_fmu *fmu, const char *reason);

/* Only the first few are told. */
void epi_fmu_warn(epi_fmu *fmu, const char *message);

/* Its state */

void epi_fmu_save(epi_fmu *fmu);
void epi_fmu_restore(epi_fmu *fmu);
/* The present state and the saved one, if any, as tokens; and back. */
void epi_fmu_serialize(epi_fmu *fmu, epi_value images[2]);
void epi_fmu_deserialize(epi_fmu *fmu, const epi_value images[2]);

/* For variables.c: `sizes` are those of binary values. */
typedef enum { EPI_FMU_GET, EPI_FMU_SET } epi_fmu_access;
void epi_fmu_transfer(epi_fmu *fmu, epi_fmu_access access, epi_fmu_sized sized, void *values,
                      size_t *sizes);

/* variables.c */

epi_value epi_fmu_get(epi_fmu *fmu, epi_fmu_sized sized);
void epi_fmu_set(epi_fmu *fmu, epi_fmu_sized sized, epi_value value);
/* Fails if the value is not of the variable's type. Says how it is out of bounds, or returns NULL.
 */
const char *epi_fmu_excess(epi_ctx *cx, epi_fmu_sized sized, epi_value value);
/* Fails for either. */
void epi_fmu_check_value(epi_ctx *cx, epi_fmu_sized sized, epi_value value);

/* Zeroed bytes for the run's state to hold, in the form of a string that no expression sees. */
static inline epi_value epi_fmu_blob(epi_ctx *cx, size_t size) {
    epi_box *box = epi_box_new(cx, 0, size + 1);
    memset(epi_box_bytes(box), 0, size + 1);
    return (epi_value){.kind = EPI_STRING, .box = box};
}
static inline size_t epi_fmu_blob_size(epi_value blob) { return blob.box->size - 1U; }

#endif
