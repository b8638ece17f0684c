/* The functions of FMI 2.0 and 3.0. Their types are spelled as what they are: a status is an int, a
 * value reference is a uint32_t, and a boolean is an int in FMI 2.0 and a bool in 3.0. */
#include "fmi/instance.h"

#include <stdio.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

typedef const char *text;
typedef void old_logger(void *, text, int, text, text, ...);
typedef void new_logger(void *, int, text, text);

/* To an importer, # begins a reference to a variable. */
static void say(const fmi_instance *self, int status, text message, int version) {
    static const text categories[] = {"logAll", "logStatusWarning", "logStatusDiscard",
                                      "logStatusError"};
    char escaped[2 * sizeof(epicycle_problem)] = "";
    for (size_t i = 0; *message && i + 2 < sizeof escaped; message++)
        if ((escaped[i++] = *message) == '#') escaped[i++] = '#';
    if (self->logger && version == 2)
        ((old_logger *)self->logger)(self->environment, self->name, status, categories[status],
                                     "%s", escaped);
    else if (self->logger)
        ((new_logger *)self->logger)(self->environment, status, categories[status], escaped);
}

static void say2(const fmi_instance *self, int status, text message) {
    say(self, status, message, 2);
}
static void say3(const fmi_instance *self, int status, text message) {
    say(self, status, message, 3);
}

static int lack(const fmi_instance *self, text function) {
    char message[128];
    snprintf(message, sizeof message, "this FMU has no use for %s", function);
    if (self) self->log(self, FMI_ERROR, message);
    return FMI_ERROR;
}

static void set_times(fmi_instance *self, void *arg) {
    const double *times = arg;
    if (self->at.is_initialized || !isfinite(times[0]))
        epi_raise(&self->cx, "the start time must be finite, and come before initialization ends");
    fmi_drop_run(self);
    self->at.time = self->at.start = times[0];
    self->at.stop = isfinite(times[1]) ? times[1] : NAN;
}

static void terminate(fmi_instance *self, void *unused) {
    if (!self->run || !self->at.is_initialized) return;
    fmi_settle(self, NULL);
    fmi_require(self, epicycle_run_finish(self->run));
}

static int set_logging(fmi_instance *self, bool on) {
    if (self) self->is_logging = on;
    return self ? FMI_OK : FMI_ERROR;
}

static int free_state(void **state) {
    if (state) free(*state);
    if (state) *state = NULL;
    return FMI_OK;
}

static int size_of(const fmi_state *state, size_t *size) {
    *size = state ? state->size : 0;
    return state ? FMI_OK : FMI_ERROR;
}

/* Those that differ only in name. */
#define BOTH(old, new, parameters, call)                                                           \
    EXPORTED int fmi2##old parameters { return call; }                                             \
    EXPORTED int fmi3##new parameters { return call; }

BOTH(ExitInitializationMode, ExitInitializationMode, (void *self),
     fmi_call(self, fmi_initialize, NULL))
BOTH(Terminate, Terminate, (void *self), fmi_call(self, terminate, NULL))
BOTH(Reset, Reset, (void *self), fmi_recover(self, fmi_reset, NULL))
BOTH(GetFMUstate, GetFMUState, (void *self, void **state), fmi_call(self, fmi_save, state))
BOTH(SetFMUstate, SetFMUState, (void *self, void *state), fmi_recover(self, fmi_restore, state))
BOTH(FreeFMUstate, FreeFMUState, (void *self, void **state), free_state(state))
BOTH(SerializedFMUstateSize, SerializedFMUStateSize, (void *self, void *state, size_t *size),
     size_of(state, size))
BOTH(SerializeFMUstate, SerializeFMUState, (void *self, void *state, char *bytes, size_t size),
     fmi_serialize(self, state, bytes, size))
BOTH(DeSerializeFMUstate, DeserializeFMUState,
     (void *self, text bytes, size_t size, fmi_state **state),
     fmi_deserialize(self, bytes, size, state))

/* FMI 3.0 passes a count of values too, which is that of the references, as all are scalars. */
#define ACCESSOR(name, body, kind, type, ...)                                                      \
    EXPORTED int name(void *self, const uint32_t *references, size_t count, __VA_ARGS__) {         \
        return fmi_call(self, body, &(fmi_access){kind, sizeof(type), references, count, values}); \
    }
#define ACCESSORS(kind, old, old_type, new, new_type)                                              \
    ACCESSOR(fmi2Get##old, fmi_get, kind, old_type, void *values)                                  \
    ACCESSOR(fmi2Set##old, fmi_set, kind, old_type, void *values)                                  \
    ACCESSOR(fmi3Get##new, fmi_get, kind, new_type, void *values, size_t value_count)              \
    ACCESSOR(fmi3Set##new, fmi_set, kind, new_type, void *values, size_t value_count)

ACCESSORS(EPI_DOUBLE, Real, double, Float64, double)
ACCESSORS(EPI_INT, Integer, int, Int32, int32_t)
ACCESSORS(EPI_BOOL, Boolean, int, Boolean, bool)
ACCESSORS(EPI_STRING, String, text, String, text)

/* FMI 2.0 */

typedef struct {
    old_logger *logger;
    void (*unused[3])(void);
    void *environment;
} callbacks;

enum { CO_SIMULATION = 1, ASK_LAST_SUCCESSFUL_TIME = 2, ASK_TERMINATED = 3 };

EXPORTED text fmi2GetTypesPlatform(void) { return "default"; }
EXPORTED text fmi2GetVersion(void) { return "2.0"; }
EXPORTED void fmi2FreeInstance(void *self) { fmi_free(self); }
EXPORTED int fmi2EnterInitializationMode(void *self) { return self ? FMI_OK : FMI_ERROR; }
EXPORTED int fmi2SetDebugLogging(void *self, int on, size_t count, const text *categories) {
    return set_logging(self, on);
}

EXPORTED void *fmi2Instantiate(text name, int type, text token, text url, const callbacks *given,
                               int visible, int logging) {
    if (type != CO_SIMULATION || !given) return NULL;
    return fmi_new((fmi_instance){say2, (void (*)(void))given->logger, given->environment, logging},
                   name, token, url, true);
}

EXPORTED int fmi2SetupExperiment(void *self, int has_tolerance, double tolerance, double start,
                                 int has_stop, double stop) {
    return fmi_call(self, set_times, (double[]){start, has_stop ? stop : NAN});
}

/* A model that has stopped says so by discarding the step. */
EXPORTED int fmi2DoStep(void *self, double time, double size, int is_final) {
    const int status = fmi_call(self, fmi_do_step, &(fmi_step){time, size});
    return !status && fmi_has_ended(self) ? FMI_DISCARD : status;
}

EXPORTED int fmi2GetRealStatus(const fmi_instance *self, int kind, double *value) {
    *value = self->at.time;
    return kind == ASK_LAST_SUCCESSFUL_TIME ? FMI_OK : FMI_DISCARD;
}

EXPORTED int fmi2GetBooleanStatus(const fmi_instance *self, int kind, int *value) {
    *value = fmi_has_ended(self);
    return kind == ASK_TERMINATED ? FMI_OK : FMI_DISCARD;
}

/* FMI 3.0 */

EXPORTED text fmi3GetVersion(void) { return "3.0"; }
EXPORTED void fmi3FreeInstance(void *self) { fmi_free(self); }
EXPORTED int fmi3EnterEventMode(void *self) { return self ? FMI_OK : FMI_ERROR; }
EXPORTED int fmi3EnterStepMode(void *self) { return fmi_call(self, fmi_settle, NULL); }
EXPORTED int fmi3SetDebugLogging(void *self, bool on, size_t count, const text *categories) {
    return set_logging(self, on);
}

EXPORTED void *fmi3InstantiateCoSimulation(text name, text token, text resources, bool visible,
                                           bool logging, bool uses_events, bool may_return_early,
                                           const uint32_t *watched, size_t count, void *environment,
                                           new_logger *logger, void (*intermediate)(void)) {
    return fmi_new((fmi_instance){say3, (void (*)(void))logger, environment, logging, uses_events,
                                  may_return_early},
                   name, token, resources, false);
}

EXPORTED int fmi3EnterInitializationMode(void *self, bool has_tolerance, double tolerance,
                                         double start, bool has_stop, double stop) {
    return fmi_call(self, set_times, (double[]){start, has_stop ? stop : NAN});
}

EXPORTED int fmi3UpdateDiscreteStates(void *self, bool *again, bool *ends, bool *new_nominals,
                                      bool *new_states, bool *is_timed, double *time) {
    const int status = fmi_call(self, fmi_settle, NULL);
    *again = *new_nominals = *new_states = *is_timed = false;
    *time = 0;
    *ends = !status && fmi_has_ended(self);
    return status;
}

EXPORTED int fmi3DoStep(fmi_instance *self, double time, double size, bool is_final,
                        bool *has_event, bool *ends, bool *is_early, double *reached) {
    fmi_step step = {time, size};
    const int status = fmi_call(self, fmi_do_step, &step);
    *has_event = step.has_event;
    *is_early = step.is_early;
    *ends = !status && fmi_has_ended(self);
    *reached = status ? time : self->at.time;
    return status;
}

/* The rest must exist, though the description gives no cause to call them. */

EXPORTED void *fmi3InstantiateModelExchange(void) { return NULL; }
EXPORTED void *fmi3InstantiateScheduledExecution(void) { return NULL; }

#define LACK2(name)                                                                                \
    EXPORTED int fmi2##name(void *self) { return lack(self, __func__); }
#define LACK3(name)                                                                                \
    EXPORTED int fmi3##name(void *self) { return lack(self, __func__); }
#define UNKNOWN(name)                                                                              \
    EXPORTED int fmi2##name(void *self) { return FMI_DISCARD; }
#define EMPTY(name)                                                                                \
    EXPORTED int fmi3##name(void *self, const uint32_t *references, size_t count) {                \
        return count ? lack(self, __func__) : FMI_OK;                                              \
    }

/* clang-format off */
LACK2(GetDirectionalDerivative) LACK2(SetRealInputDerivatives) LACK2(GetRealOutputDerivatives)
LACK2(CancelStep)
UNKNOWN(GetStatus) UNKNOWN(GetIntegerStatus) UNKNOWN(GetStringStatus)
EMPTY(GetFloat32) EMPTY(SetFloat32) EMPTY(GetInt8) EMPTY(SetInt8) EMPTY(GetUInt8) EMPTY(SetUInt8)
EMPTY(GetInt16) EMPTY(SetInt16) EMPTY(GetUInt16) EMPTY(SetUInt16) EMPTY(GetUInt32)
EMPTY(SetUInt32) EMPTY(GetInt64) EMPTY(SetInt64) EMPTY(GetUInt64) EMPTY(SetUInt64)
EMPTY(GetBinary) EMPTY(SetBinary) EMPTY(GetClock) EMPTY(SetClock)
LACK3(GetNumberOfVariableDependencies) LACK3(GetVariableDependencies)
LACK3(GetDirectionalDerivative) LACK3(GetAdjointDerivative) LACK3(EnterConfigurationMode)
LACK3(ExitConfigurationMode) LACK3(GetIntervalDecimal) LACK3(GetIntervalFraction)
LACK3(GetShiftDecimal) LACK3(GetShiftFraction) LACK3(SetIntervalDecimal)
LACK3(SetIntervalFraction) LACK3(SetShiftDecimal) LACK3(SetShiftFraction)
LACK3(EvaluateDiscreteStates) LACK3(EnterContinuousTimeMode) LACK3(CompletedIntegratorStep)
LACK3(SetTime) LACK3(SetContinuousStates) LACK3(GetContinuousStateDerivatives)
LACK3(GetEventIndicators) LACK3(GetContinuousStates) LACK3(GetNominalsOfContinuousStates)
LACK3(GetNumberOfEventIndicators) LACK3(GetNumberOfContinuousStates) LACK3(GetOutputDerivatives)
LACK3(ActivateModelPartition)
