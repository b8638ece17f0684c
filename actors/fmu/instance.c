/* The C interface of FMI. Its types are spelled as what they are: a status is an int, a value
 * reference is a uint32_t, and a boolean is an int in FMI 2.0 and a bool in 3.0. */
#include "actors/fmu/instance.h"

#include <ctype.h>
#include <dlfcn.h>
#include <libxml/uri.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* An FMU's own symbols come before the program's, except that sanitizers forbid this. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define IS_SANITIZED
#endif
#endif
#if defined(IS_SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||      \
    !defined(RTLD_DEEPBIND)
#define OWN_SYMBOLS_FIRST 0
#else
#define OWN_SYMBOLS_FIRST RTLD_DEEPBIND
#endif

enum { OK, WARNING, DISCARD, ERROR, FATAL };
enum { ASK_LAST_SUCCESSFUL_TIME = 2, ASK_TERMINATED = 3 };
enum { MOST_WARNINGS = 20, LONGEST_MESSAGE = 1024 };

typedef enum {
    GET_STATES = EPI_FMU_STATES,
    GET_RATES = EPI_FMU_RATES,
    GET_INDICATORS = EPI_FMU_INDICATORS,
    GET_NOMINALS = EPI_FMU_NOMINALS,
    COUNT_STATES,
    COUNT_INDICATORS,
    SET_LOGGING,
    INSTANTIATE_EXCHANGE,
    INSTANTIATE_CO_SIMULATION,
    FREE_INSTANCE,
    SETUP_EXPERIMENT,
    ENTER_CONFIGURATION,
    EXIT_CONFIGURATION,
    ENTER_INITIALIZATION,
    EXIT_INITIALIZATION,
    TERMINATE,
    ENTER_EVENT_MODE,
    UPDATE,
    ENTER_CONTINUOUS_TIME,
    ENTER_STEP_MODE,
    SET_TIME,
    SET_STATES,
    COMPLETE_STEP,
    DO_STEP,
    GET_REAL_STATUS,
    GET_BOOLEAN_STATUS,
    GET_STATE,
    SET_STATE,
    FREE_STATE,
    STATE_SIZE,
    SERIALIZE,
    DESERIALIZE,
    FUNCTIONS,
} function;
_Static_assert((int)FUNCTIONS <= EPI_FMI_MOST_FUNCTIONS, "every function has a place");

/* The name in FMI 2.0, and in 3.0 if it differs. */
static const char *const names[FUNCTIONS][2] = {
    [GET_STATES] = {"GetContinuousStates"},
    [GET_RATES] = {"GetDerivatives", "GetContinuousStateDerivatives"},
    [GET_INDICATORS] = {"GetEventIndicators"},
    [GET_NOMINALS] = {"GetNominalsOfContinuousStates"},
    [COUNT_STATES] = {"GetNumberOfContinuousStates"},
    [COUNT_INDICATORS] = {"GetNumberOfEventIndicators"},
    [SET_LOGGING] = {"SetDebugLogging"},
    [INSTANTIATE_EXCHANGE] = {"Instantiate", "InstantiateModelExchange"},
    [INSTANTIATE_CO_SIMULATION] = {"Instantiate", "InstantiateCoSimulation"},
    [FREE_INSTANCE] = {"FreeInstance"},
    [SETUP_EXPERIMENT] = {"SetupExperiment"},
    [ENTER_CONFIGURATION] = {"EnterConfigurationMode"},
    [EXIT_CONFIGURATION] = {"ExitConfigurationMode"},
    [ENTER_INITIALIZATION] = {"EnterInitializationMode"},
    [EXIT_INITIALIZATION] = {"ExitInitializationMode"},
    [TERMINATE] = {"Terminate"},
    [ENTER_EVENT_MODE] = {"EnterEventMode"},
    [UPDATE] = {"NewDiscreteStates", "UpdateDiscreteStates"},
    [ENTER_CONTINUOUS_TIME] = {"EnterContinuousTimeMode"},
    [ENTER_STEP_MODE] = {"EnterStepMode"},
    [SET_TIME] = {"SetTime"},
    [SET_STATES] = {"SetContinuousStates"},
    [COMPLETE_STEP] = {"CompletedIntegratorStep"},
    [DO_STEP] = {"DoStep"},
    [GET_REAL_STATUS] = {"GetRealStatus"},
    [GET_BOOLEAN_STATUS] = {"GetBooleanStatus"},
    [GET_STATE] = {"GetFMUstate", "GetFMUState"},
    [SET_STATE] = {"SetFMUstate", "SetFMUState"},
    [FREE_STATE] = {"FreeFMUstate", "FreeFMUState"},
    [STATE_SIZE] = {"SerializedFMUstateSize", "SerializedFMUStateSize"},
    [SERIALIZE] = {"SerializeFMUstate", "SerializeFMUState"},
    [DESERIALIZE] = {"DeSerializeFMUstate", "DeserializeFMUState"},
};

static int version(const epi_fmu *fmu) { return fmu->binary->description->version; }
static bool exchanges(const epi_fmu *fmu) { return fmu->binary->interface == EPI_MODEL_EXCHANGE; }

static const char *name_of(const epi_fmu *fmu, function f) {
    const char *name = version(fmu) == 3 && names[f][1] ? names[f][1] : names[f][0];
    return epi_format(fmu->actor->cx, "fmi%d%s", version(fmu), name);
}

static epi_fmi_function look_up(const epi_fmu *fmu, const char *name) {
    const void *address = dlsym(fmu->library, name);
    if (!address)
        epi_raise_at(fmu->actor->cx, EPI_FAULT_MODEL, fmu->actor->site,
                     "the FMU's %s lacks the function %s", fmu->binary->library, name);
    epi_fmi_function found;
    memcpy(&found, &address, sizeof found);
    return found;
}

static bool is_lost(const epi_fmu *fmu) { return fmu->binary->description->fate->is_lost; }

static void begin_call(epi_fmu *fmu) {
    if (is_lost(fmu))
        epi_fail(fmu->actor, "an instance of this FMU has had a fatal error, so none can go on");
    if (!fmu->has_discarded) fmu->complaint[0] = 0;
}

static epi_fmi_function find(epi_fmu *fmu, function f) {
    if (!fmu->functions[f]) fmu->functions[f] = look_up(fmu, name_of(fmu, f));
    begin_call(fmu);
    return fmu->functions[f];
}

/* Messages */

void epi_fmu_warn(epi_fmu *fmu, const char *message) {
    if (++fmu->warnings > MOST_WARNINGS) return;
    epi_warn(fmu->actor->cx, fmu->actor->site, "%s%s", message,
             fmu->warnings == MOST_WARNINGS ? " (further warnings are left out)" : "");
}

static void warn(epi_fmu *fmu, const char *message) {
    char said[sizeof fmu->complaint + sizeof "the FMU says: "];
    snprintf(said, sizeof said, "the FMU says: %s", message);
    epi_fmu_warn(fmu, said);
}

/* A message may name a variable as #3#, or in FMI 2.0 as #r3#, with the initial of its type. Takes
 * such a reference off the text, or returns NULL. */
static const char *take_reference(const epi_fmu_description *d, const char **text) {
    const int initial = d->version == 2 && (*text)[1] ? toupper((unsigned char)(*text)[1]) : 0;
    const char *digits = *text + 1 + (initial != 0);
    char *end;
    const unsigned long reference = strtoul(digits, &end, 10);
    for (int i = 0; end > digits && *end == '#' && i < d->variables.count; i++) {
        const epi_fmu_variable *v = &d->variables.items[i];
        if (v->reference != reference || (initial && initial != *epi_fmi_types[v->type].names[0]))
            continue;
        *text = end + 1;
        return v->name;
    }
    return NULL;
}

static void spell_out(const epi_fmu_description *d, const char *text, char out[LONGEST_MESSAGE]) {
    *out = 0;
    for (int used = 0; *text && used < LONGEST_MESSAGE;) {
        const char *name = *text == '#' ? take_reference(d, &text) : NULL;
        used += snprintf(out + used, (size_t)(LONGEST_MESSAGE - used), "%.*s",
                         name ? LONGEST_MESSAGE : 1, name ? name : text);
        if (!name) text += *text == '#' && text[1] == '#' ? 2 : 1;
    }
}

/* This runs inside the FMU, so it must not unwind. */
static void hear(void *user, int status, const char *category, const char *text) {
    epi_fmu *fmu = user;
    if (!fmu || !text || (status == OK && !fmu->is_logging)) return;
    char message[LONGEST_MESSAGE];
    spell_out(fmu->binary->description, text, message);
    const epi_observer *observer = &fmu->actor->run->observer;
    const size_t used = strlen(fmu->complaint);
    if (status == OK && observer->print) {
        observer->print(observer->user, message);
        observer->print(observer->user, "\n");
    }
    if (status == WARNING) warn(fmu, message);
    if (status >= DISCARD && !strstr(fmu->complaint, message))
        snprintf(fmu->complaint + used, sizeof fmu->complaint - used, "%s%s", used ? "; " : "",
                 message);
}

EPI_PRINTF(5, 6)
static void hear_formatted(void *user, const char *instance, int status, const char *category,
                           const char *format, ...) {
    char message[LONGEST_MESSAGE] = "";
    va_list arguments;
    va_start(arguments, format);
    if (format) vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    hear(user, status, category, message);
}

void epi_fmu_give_up(const epi_fmu *fmu, const char *reason) {
    epi_fail(fmu->actor, "%s%s%s", reason, *fmu->complaint ? ": " : "", fmu->complaint);
}

static _Noreturn void fail_in(epi_fmu *fmu, const char *call, int status) {
    if (status != DISCARD) fmu->mode = EPI_FMU_TERMINATED;
    if (status == FATAL) fmu->binary->description->fate->is_lost = true;
    epi_fmu_give_up(fmu, epi_format(fmu->actor->cx, "the FMU failed in %s", call));
}

static bool succeeds(epi_fmu *fmu, int status) {
    if (status != OK && status != WARNING) return false;
    if (*fmu->complaint && !fmu->has_discarded) warn(fmu, fmu->complaint);
    return true;
}

static bool excuses(epi_fmu *fmu, int status) {
    return status == DISCARD && fmu->is_trying && (fmu->has_discarded = true);
}

static void require(epi_fmu *fmu, function f, int status) {
    if (!succeeds(fmu, status)) fail_in(fmu, name_of(fmu, f), status);
}

static bool tolerate(epi_fmu *fmu, function f, int status) {
    if (status != DISCARD) require(fmu, f, status);
    return status != DISCARD;
}

/* Each takes the function, the types of its parameters after the instance, and the arguments. */
#define TYPES(...) __VA_ARGS__
#define STATUS_OF(f, types, ...)                                                                   \
    ((int (*)(void *, TYPES types))find(fmu, f))(fmu->component, __VA_ARGS__)
#define CALL(f, types, ...) require(fmu, f, STATUS_OF(f, types, __VA_ARGS__))
#define TRY(f, types, ...) tolerate(fmu, f, STATUS_OF(f, types, __VA_ARGS__))

static void call(epi_fmu *fmu, function f) {
    require(fmu, f, ((int (*)(void *))find(fmu, f))(fmu->component));
}

/* Loading */

/* A library under a name of its own has static data of its own. */
static bool copy_file(const char *path, char *pattern) {
    const int descriptor = mkstemp(pattern);
    FILE *from = fopen(path, "rb"), *to = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    char piece[1 << 14];
    bool ok = from && to;
    for (size_t size; ok && (size = fread(piece, 1, sizeof piece, from));)
        ok = fwrite(piece, 1, size, to) == size;
    if (from) fclose(from);
    return to && fclose(to) == 0 && ok;
}

static void load(epi_fmu *fmu) {
    const epi_actor *a = fmu->actor;
    const epi_fmu_binary *binary = fmu->binary;
    char *path = epi_format(a->cx, "%s/%s", binary->description->archive->folder, binary->library);
    char *copy = binary->can->once_per_process ? epi_format(a->cx, "%s.XXXXXX", path) : NULL;
    if (copy && !copy_file(path, copy))
        epi_raise_at(a->cx, EPI_FAULT_USAGE, a->site, "cannot write %s", copy);
    fmu->library = dlopen(copy ? copy : path, RTLD_NOW | RTLD_LOCAL | OWN_SYMBOLS_FIRST);
    if (copy) unlink(copy);
    if (!fmu->library)
        epi_raise_at(a->cx, EPI_FAULT_UNSUPPORTED, a->site,
                     "the FMU's binary cannot be loaded on this system: %s", dlerror());
    find(fmu, FREE_INSTANCE);
    find(fmu, TERMINATE);
}

static const char *file_url(epi_ctx *cx, const char *path) {
    xmlChar *escaped = xmlURIEscapeStr((const xmlChar *)path, (const xmlChar *)"/");
    if (!escaped) epi_raise(cx, "out of memory");
    epi_defer(cx, xmlFree, escaped);
    return epi_format(cx, "file://%s", (const char *)escaped);
}

static void log_only_trouble(epi_fmu *fmu) {
    const epi_fmu_description *d = fmu->binary->description;
    for (int on = 0; on < 2; on++) {
        const size_t count = on ? (size_t)d->trouble.count : 0;
        const char *const *categories = on ? d->trouble.items : NULL;
        if (d->version == 2)
            CALL(SET_LOGGING, (int, size_t, const char *const *), on, count, categories);
        else
            CALL(SET_LOGGING, (bool, size_t, const char *const *), on, count, categories);
    }
}

/* Its logging is always on, or a failure would come without its reason. */
void epi_fmu_instantiate(epi_fmu *fmu, bool logging) {
    typedef const char *text;
    typedef void logger(void *, int, text, text);
    epi_ctx *cx = fmu->actor->cx;
    const epi_fmu_description *d = fmu->binary->description;
    const epi_fmu_abilities *can = fmu->binary->can;
    const text path = epi_site_path(cx, fmu->actor->site);
    const int number = ++d->fate->instances;
    const text name = number > 1 ? epi_format(cx, "%s (%d)", path, number) : path;
    fmu->is_logging = logging;
    const text resources = epi_format(cx, "%s/resources", d->archive->folder);
    if (!fmu->library) load(fmu);
    const function f = exchanges(fmu) ? INSTANTIATE_EXCHANGE : INSTANTIATE_CO_SIMULATION;
    const epi_fmi_function make = find(fmu, f);
    if (d->version == 2) {
        fmu->callbacks.log = hear_formatted;
        fmu->callbacks.allocate = calloc;
        fmu->callbacks.release = free;
        fmu->callbacks.user = fmu;
        fmu->component = ((void *(*)(text, int, text, text, const void *, int, int))make)(
            name, !exchanges(fmu), d->token, file_url(cx, resources), &fmu->callbacks, 0, 1);
    } else if (exchanges(fmu)) {
        fmu->component = ((void *(*)(text, text, text, bool, bool, void *, logger *))make)(
            name, d->token, epi_format(cx, "%s/", resources), false, true, fmu, hear);
    } else {
        fmu->component = ((void *(*)(text, text, text, bool, bool, bool, bool, const uint32_t *,
                                     size_t, void *, logger *, epi_fmi_function))make)(
            name, d->token, epi_format(cx, "%s/", resources), false, true, can->has_event_mode,
            can->varies_step, NULL, 0, fmu, hear, NULL);
    }
    require(fmu, f, fmu->component ? OK : ERROR);
    fmu->mode = EPI_FMU_INSTANTIATED;
    if (!logging && d->trouble.count) log_only_trouble(fmu);
}

/* The life cycle */

void epi_fmu_begin_configuring(epi_fmu *fmu) { call(fmu, ENTER_CONFIGURATION); }
void epi_fmu_end_configuring(epi_fmu *fmu) { call(fmu, EXIT_CONFIGURATION); }

size_t epi_fmu_count(epi_fmu *fmu, epi_fmu_vector vector) {
    size_t count = 0;
    const function f = vector == EPI_FMU_STATES ? COUNT_STATES : COUNT_INDICATORS;
    CALL(f, (size_t *), &count);
    return count;
}

/* No stop time is promised, since a solver may look beyond it and a program may move it. */
void epi_fmu_begin_initializing(epi_fmu *fmu, double time, double tolerance) {
    if (version(fmu) == 2) {
        CALL(SETUP_EXPERIMENT, (int, double, double, int, double), tolerance > 0, tolerance, time,
             0, time);
        call(fmu, ENTER_INITIALIZATION);
    } else {
        CALL(ENTER_INITIALIZATION, (bool, double, double, bool, double), tolerance > 0, tolerance,
             time, false, time);
    }
    fmu->mode = EPI_FMU_INITIALIZING;
}

void epi_fmu_end_initializing(epi_fmu *fmu) {
    call(fmu, EXIT_INITIALIZATION);
    fmu->mode = epi_fmu_has_event_mode(fmu) ? EPI_FMU_IN_EVENT : EPI_FMU_ADVANCING;
}

void epi_fmu_terminate(epi_fmu *fmu) {
    if (fmu->mode != EPI_FMU_IN_EVENT && fmu->mode != EPI_FMU_ADVANCING) return;
    fmu->mode = EPI_FMU_TERMINATED;
    if (!is_lost(fmu)) call(fmu, TERMINATE);
}

/* Whoever gets a state has looked this function up. */
static void free_state(epi_fmu *fmu, void **state) {
    if (*state) ((int (*)(void *, void **))fmu->functions[FREE_STATE])(fmu->component, state);
    *state = NULL;
}

void epi_fmu_free(epi_fmu *fmu) {
    if (!fmu->component || is_lost(fmu)) return;
    if (fmu->mode == EPI_FMU_IN_EVENT || fmu->mode == EPI_FMU_ADVANCING)
        ((int (*)(void *))fmu->functions[TERMINATE])(fmu->component);
    free_state(fmu, &fmu->saved);
    ((void (*)(void *))fmu->functions[FREE_INSTANCE])(fmu->component);
    fmu->component = NULL;
    fmu->mode = EPI_FMU_ABSENT;
}

void epi_fmu_unload(epi_fmu *fmu) {
    epi_fmu_free(fmu);
    if (fmu->library) dlclose(fmu->library);
}

/* Variables */

void epi_fmu_transfer(epi_fmu *fmu, epi_fmu_access access, epi_fmu_sized sized, void *values,
                      size_t *sizes) {
    const epi_fmu_variable *v = sized.variable;
    const char *verb = access == EPI_FMU_GET ? "Get" : "Set";
    const char *type = epi_fmi_types[v->type].names[version(fmu) - 2];
    epi_ctx *cx = fmu->actor->cx;
    epi_fmi_function *f = &fmu->accessors[access][v->type];
    if (!*f) *f = look_up(fmu, epi_format(cx, "fmi%d%s%s", version(fmu), verb, type));
    begin_call(fmu);
    int status;
    if (version(fmu) == 2)
        status = ((int (*)(void *, const uint32_t *, size_t, void *)) *
                  f)(fmu->component, &v->reference, 1, values);
    else if (v->type == EPI_FMI_BINARY)
        status = ((int (*)(void *, const uint32_t *, size_t, size_t *, void *, size_t)) *
                  f)(fmu->component, &v->reference, 1, sizes, values, (size_t)sized.count);
    else
        status = ((int (*)(void *, const uint32_t *, size_t, void *, size_t)) *
                  f)(fmu->component, &v->reference, 1, values, (size_t)sized.count);
    if (!excuses(fmu, status) && !succeeds(fmu, status))
        fail_in(fmu, epi_format(cx, "fmi%d%s%s of '%s'", version(fmu), verb, type, v->name),
                status);
}

/* Events */

void epi_fmu_begin_event(epi_fmu *fmu) {
    if (fmu->mode == EPI_FMU_IN_EVENT) return;
    call(fmu, ENTER_EVENT_MODE);
    fmu->mode = EPI_FMU_IN_EVENT;
}

epi_fmu_update epi_fmu_update_discrete_states(epi_fmu *fmu) {
    if (version(fmu) == 2) {
        struct {
            int again, terminate, new_nominals, new_states, is_timed;
            double time;
        } info = {0};
        CALL(UPDATE, (void *), &info);
        return (epi_fmu_update){info.again, info.terminate, info.is_timed ? info.time : INFINITY};
    }
    epi_fmu_update update = {0};
    bool new_nominals = false, new_states = false, is_timed = false;
    CALL(UPDATE, (bool *, bool *, bool *, bool *, bool *, double *), &update.again,
         &update.terminate, &new_nominals, &new_states, &is_timed, &update.next_time);
    if (!is_timed) update.next_time = INFINITY;
    return update;
}

void epi_fmu_end_event(epi_fmu *fmu) {
    call(fmu, exchanges(fmu) ? ENTER_CONTINUOUS_TIME : ENTER_STEP_MODE);
    fmu->mode = EPI_FMU_ADVANCING;
}

/* Model Exchange */

void epi_fmu_set_time(epi_fmu *fmu, double time) {
    const int status = STATUS_OF(SET_TIME, (double), time);
    if (!excuses(fmu, status)) require(fmu, SET_TIME, status);
}

bool epi_fmu_set_states(epi_fmu *fmu, const double *states, int count) {
    return !count || TRY(SET_STATES, (const double *, size_t), states, (size_t)count);
}

bool epi_fmu_read(epi_fmu *fmu, epi_fmu_vector vector, double *values, int count) {
    return !count || TRY((function)vector, (double *, size_t), values, (size_t)count);
}

epi_fmu_outcome epi_fmu_complete_step(epi_fmu *fmu) {
    epi_fmu_outcome outcome = {0};
    if (!fmu->binary->can->needs_completed_step) return outcome;
    if (version(fmu) == 3) {
        CALL(COMPLETE_STEP, (bool, bool *, bool *), true, &outcome.event, &outcome.terminate);
        return outcome;
    }
    int event = 0, terminate = 0;
    CALL(COMPLETE_STEP, (int, int *, int *), 1, &event, &terminate);
    return (epi_fmu_outcome){event, terminate};
}

/* Co-Simulation */

/* An FMU of version 2.0 discards a step both to ask for a shorter one and to end the run. */
static void ask_about_discard(epi_fmu *fmu, epi_fmu_outcome *outcome) {
    char complaint[sizeof fmu->complaint];
    memcpy(complaint, fmu->complaint, sizeof complaint);
    int terminated = 0;
    double time;
    if (TRY(GET_BOOLEAN_STATUS, (int, int *), ASK_TERMINATED, &terminated))
        outcome->terminate = terminated;
    if (TRY(GET_REAL_STATUS, (int, double *), ASK_LAST_SUCCESSFUL_TIME, &time))
        outcome->time = time;
    memcpy(fmu->complaint, complaint, sizeof complaint);
}

epi_fmu_outcome epi_fmu_do_step(epi_fmu *fmu, double time, double size) {
    epi_fmu_outcome o = {.time = time + size};
    if (version(fmu) == 3) {
        o.discarded = !TRY(DO_STEP, (double, double, bool, bool *, bool *, bool *, double *), time,
                           size, true, &o.event, &o.terminate, &o.early, &o.time);
        /* What it has written is then undefined. */
        if (o.discarded) o = (epi_fmu_outcome){.discarded = true, .time = time};
    } else {
        o.discarded = !TRY(DO_STEP, (double, double, int), time, size, 1);
        if (o.discarded) ask_about_discard(fmu, &o);
    }
    return o;
}

/* Its state */

static void *get_state(epi_fmu *fmu) {
    void *state = NULL;
    find(fmu, FREE_STATE);
    CALL(GET_STATE, (void **), &state);
    return state;
}

void epi_fmu_save(epi_fmu *fmu) {
    free_state(fmu, &fmu->saved);
    fmu->saved = get_state(fmu);
}

void epi_fmu_restore(epi_fmu *fmu) { CALL(SET_STATE, (void *), fmu->saved); }

static epi_value image_of(epi_fmu *fmu, void *state) {
    size_t size = 0;
    CALL(STATE_SIZE, (void *, size_t *), state, &size);
    const epi_value image = epi_fmu_blob(fmu->actor->cx, size);
    char *bytes = epi_box_bytes(image.box);
    CALL(SERIALIZE, (void *, char *, size_t), state, bytes, size);
    return image;
}

static void save_image(epi_fmu *fmu, epi_value image) {
    free_state(fmu, &fmu->saved);
    find(fmu, FREE_STATE);
    CALL(DESERIALIZE, (const char *, size_t, void **), epi_box_bytes(image.box),
         epi_fmu_blob_size(image), &fmu->saved);
}

void epi_fmu_serialize(epi_fmu *fmu, epi_value images[2]) {
    images[1] = fmu->saved ? image_of(fmu, fmu->saved) : epi_absent();
    void *present = get_state(fmu);
    images[0] = image_of(fmu, present);
    free_state(fmu, &present);
}

void epi_fmu_deserialize(epi_fmu *fmu, const epi_value images[2]) {
    save_image(fmu, images[0]);
    epi_fmu_restore(fmu);
    free_state(fmu, &fmu->saved);
    if (epi_is_present(images[1])) save_image(fmu, images[1]);
}
