/* The functions of FMI 2.0 and 3.0, over an instance. */
#include "tests/fmu/specimen/instance.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef const char *text;
typedef void old_logger(void *, text, int, text, text, ...);
typedef void new_logger(void *, int, text, text);

static void say(const instance *self, int status, text message) {
    if (!self->is_logging) return;
    if (self->version == 2)
        ((old_logger *)self->logger)(self->environment, "specimen", status, "all", "%s", message);
    else
        ((new_logger *)self->logger)(self->environment, status, "all", message);
}

/* Those that differ only in name. */
#define BOTH(old, new, parameters, call)                                                           \
    int fmi2##old parameters { return call; }                                                      \
    int fmi3##new parameters { return call; }
#define SAME(name, parameters, call) BOTH(name, name, parameters, call)

SAME(ExitInitializationMode, (void *self), instance_initialize(self))
SAME(Terminate, (void *self),
     instance_move(self, EVENT | CONTINUOUS | STEPPING | STEP_FAILED, TERMINATED))
SAME(EnterEventMode, (void *self), instance_enter_event(self))
SAME(EnterContinuousTimeMode, (void *self), instance_leave_event(self, CONTINUOUS))
SAME(SetTime, (void *self, double time), instance_set_time(self, time))
SAME(SetContinuousStates, (void *self, const double *x, size_t n), instance_set_states(self, x, n))
SAME(GetContinuousStates, (void *self, double *x, size_t n),
     instance_get_vector(self, STATES, x, n))
SAME(GetEventIndicators, (void *self, double *z, size_t n),
     instance_get_vector(self, INDICATORS, z, n))
SAME(GetNominalsOfContinuousStates, (void *self, double *x, size_t n),
     instance_get_vector(self, NOMINALS, x, n))
BOTH(GetDerivatives, GetContinuousStateDerivatives, (void *self, double *f, size_t n),
     instance_get_vector(self, RATES, f, n))
BOTH(GetFMUstate, GetFMUState, (void *self, void **state), instance_save(self, state))
BOTH(SetFMUstate, SetFMUState, (void *self, void *state), instance_restore(self, state))
BOTH(FreeFMUstate, FreeFMUState, (void *self, void **state), instance_forget(self, state))
BOTH(SerializedFMUstateSize, SerializedFMUStateSize, (void *self, void *state, size_t *size),
     instance_size(self, size))
BOTH(SerializeFMUstate, SerializeFMUState, (void *self, void *state, char *bytes, size_t size),
     instance_serialize(self, state, bytes, size))
BOTH(DeSerializeFMUstate, DeserializeFMUState, (void *self, text bytes, size_t size, void **state),
     instance_deserialize(self, bytes, size, state))

void fmi2FreeInstance(void *self) { instance_free(self); }
void fmi3FreeInstance(void *self) { instance_free(self); }

/* Variables */

#define DATA (((instance *)self)->s.d)
#define ACCESSOR(name, writes, type, count, transfer, ...)                                         \
    int name(void *self, const uint32_t *reference, size_t n, __VA_ARGS__) {                       \
        const int status = instance_access(self, writes, type, reference, n, count);               \
        if (status) return status;                                                                 \
        for (size_t i = 0; i < (count); i++) transfer;                                             \
        return OK;                                                                                 \
    }
#define GET_NUMBER(c_type) values[i] = (c_type)DATA.values[*reference][i]
#define SET_NUMBER DATA.values[*reference][i] = (double)values[i]
#define GET_TEXT values[i] = DATA.texts[*reference]
#define SET_TEXT(length)                                                                           \
    snprintf(DATA.texts[*reference], LONGEST_TEXT, "%.*s", (int)(length), values[i])
#define OLD(name, type, c_type, get, set)                                                          \
    ACCESSOR(fmi2Get##name, false, type, n, get, c_type values[])                                  \
    ACCESSOR(fmi2Set##name, true, type, n, set, const c_type values[])
#define NEW(name, c_type, get, set)                                                                \
    ACCESSOR(fmi3Get##name, false, #name, count, get, c_type values[], size_t count)               \
    ACCESSOR(fmi3Set##name, true, #name, count, set, const c_type values[], size_t count)
#define NEW_NUMBER(name, c_type) NEW(name, c_type, GET_NUMBER(c_type), SET_NUMBER)

OLD(Real, "Float64", double, GET_NUMBER(double), SET_NUMBER)
OLD(Integer, "Int32", int, GET_NUMBER(int), SET_NUMBER)
OLD(Boolean, "Boolean", int, GET_NUMBER(int), SET_NUMBER)
OLD(String, "String", text, GET_TEXT, SET_TEXT(LONGEST_TEXT - 1))
NEW_NUMBER(Float64, double)
NEW_NUMBER(Float32, float)
NEW_NUMBER(Int8, int8_t)
NEW_NUMBER(UInt16, uint16_t)
NEW_NUMBER(Int32, int32_t)
NEW_NUMBER(Int64, int64_t)
NEW_NUMBER(UInt64, uint64_t)
NEW_NUMBER(Boolean, bool)
NEW(String, text, GET_TEXT, SET_TEXT(LONGEST_TEXT - 1))
ACCESSOR(fmi3GetBinary, false, "Binary", count, sizes[i] = strlen(GET_TEXT), size_t sizes[],
         text values[], size_t count)
ACCESSOR(fmi3SetBinary, true, "Binary", count, SET_TEXT(sizes[i]), const size_t sizes[],
         const text values[], size_t count)

/* FMI 2.0 */

typedef struct {
    old_logger *logger;
    void (*unused[3])(void);
    void *environment;
} callbacks;

void *fmi2Instantiate(text name, int type, text token, text url, const callbacks *given,
                      int visible, int logging) {
    if (strncmp(url, "file:///", 8) != 0 || strchr(url, ' ')) return NULL;
    char path[2048] = {0}, *end = path;
    for (url += 7; *url && end < path + sizeof path - 2; url += *url == '%' ? 3 : 1)
        *end++ = (char)(*url == '%' ? strtol((char[]){url[1], url[2], 0}, NULL, 16) : *url);
    *end = '/';
    return instance_new((instance){.version = 2,
                                   .co_simulates = type,
                                   .is_logging = logging,
                                   .log = say,
                                   .logger = (void (*)(void))given->logger,
                                   .environment = given->environment},
                        name, token, path);
}

int fmi2SetupExperiment(void *self, int has_tolerance, double tolerance, double start, int has_stop,
                        double stop) {
    return instance_begin(self, start, has_tolerance ? tolerance : 0);
}

int fmi2SetDebugLogging(void *self, int on, size_t count, const text *categories) {
    return instance_set_logging(self, on, count, categories);
}

int fmi2EnterInitializationMode(void *self) {
    INSIST(((instance *)self)->is_set_up);
    return instance_move(self, INSTANTIATED, INITIALIZING);
}

typedef struct {
    int again, terminate, new_nominals, new_states, is_timed;
    double time;
} event_info;

int fmi2NewDiscreteStates(void *self, event_info *info) {
    const int status = instance_update(self);
    *info =
        (event_info){DATA.again, DATA.terminate, 0, 1, !isinf(DATA.event_time), DATA.event_time};
    return status;
}

int fmi2CompletedIntegratorStep(void *self, int is_final, int *event, int *terminate) {
    bool wanted = false;
    const int status = instance_complete(self, &wanted);
    *event = wanted;
    *terminate = 0;
    return status;
}

int fmi2DoStep(void *self, double time, double size, int is_final) {
    const int status = instance_step(self, time, size, &(step_end){0});
    if (status || !DATA.terminate) return status;
    ((instance *)self)->s.mode = STEP_FAILED;
    return DISCARD;
}

int fmi2GetBooleanStatus(void *self, int kind, int *value) {
    INSIST(((instance *)self)->s.mode == STEP_FAILED && kind == 3);
    *value = DATA.terminate;
    return OK;
}

int fmi2GetRealStatus(void *self, int kind, double *value) {
    INSIST(((instance *)self)->s.mode == STEP_FAILED && kind == 2);
    *value = DATA.time;
    return OK;
}

/* FMI 3.0 */

void *fmi3InstantiateModelExchange(text name, text token, text resources, bool visible,
                                   bool logging, void *environment, new_logger *logger) {
    return instance_new((instance){.version = 3,
                                   .is_logging = logging,
                                   .log = say,
                                   .logger = (void (*)(void))logger,
                                   .environment = environment},
                        name, token, resources);
}

void *fmi3InstantiateCoSimulation(text name, text token, text resources, bool visible, bool logging,
                                  bool uses_events, bool may_return_early, const uint32_t *watched,
                                  size_t count, void *environment, new_logger *logger,
                                  void (*intermediate)(void)) {
    if (uses_events && specimen_is_plain(token)) return NULL;
    instance *self =
        fmi3InstantiateModelExchange(name, token, resources, visible, logging, environment, logger);
    if (!self) return NULL;
    self->co_simulates = true;
    self->uses_events = uses_events;
    self->may_return_early = may_return_early;
    return self;
}

int fmi3SetDebugLogging(void *self, bool on, size_t count, const text *categories) {
    return instance_set_logging(self, on, count, categories);
}
int fmi3GetNumberOfContinuousStates(void *self, size_t *n) {
    return instance_count(self, STATES, n);
}
int fmi3GetNumberOfEventIndicators(void *self, size_t *n) {
    return instance_count(self, INDICATORS, n);
}

int fmi3EnterConfigurationMode(void *self) {
    return instance_move(self, INSTANTIATED, CONFIGURING);
}
int fmi3ExitConfigurationMode(void *self) { return instance_move(self, CONFIGURING, INSTANTIATED); }
int fmi3EnterStepMode(void *self) { return instance_leave_event(self, STEPPING); }

int fmi3EnterInitializationMode(void *self, bool has_tolerance, double tolerance, double start,
                                bool has_stop, double stop) {
    return instance_begin(self, start, has_tolerance ? tolerance : 0)
               ? ERROR
               : instance_move(self, INSTANTIATED, INITIALIZING);
}

int fmi3UpdateDiscreteStates(void *self, bool *again, bool *terminate, bool *new_nominals,
                             bool *new_states, bool *is_timed, double *time) {
    const int status = instance_update(self);
    *again = DATA.again;
    *terminate = DATA.terminate;
    *new_nominals = false;
    *new_states = true;
    *is_timed = !isinf(*time = DATA.event_time);
    return status;
}

int fmi3CompletedIntegratorStep(void *self, bool is_final, bool *event, bool *terminate) {
    *terminate = false;
    return instance_complete(self, event);
}

int fmi3DoStep(void *self, double time, double size, bool is_final, bool *event, bool *terminate,
               bool *early, double *reached) {
    step_end end = {0};
    const int status = instance_step(self, time, size, &end);
    *event = end.event;
    *early = end.early;
    /* After a discard, these are undefined. */
    *terminate = DATA.terminate || status == DISCARD;
    *reached = DATA.time;
    return status;
}
