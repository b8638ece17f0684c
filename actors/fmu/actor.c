/* The FMU actor in a run: its instance, its inputs and its snapshots. */
#include "actors/fmu/fmu.h"
#include "actors/fmu/import.h"
#include "kernel/director.h"
#include "kernel/lower/lowering.h"
#include "kernel/solvers.h"

#include <stdlib.h>

static const epi_param_def params[] = {
    [EPI_FMU_FILE] = {"fmuFile", "", "string", EPI_STRING_MODE},
    [EPI_FMU_INTERFACE] = {"interface", "auto", "string", EPI_STRING_MODE,
                           "auto|ModelExchange|CoSimulation"},
    [EPI_FMU_STEP] = {"communicationStep", "0.0", "double", EPI_NON_NEGATIVE | EPI_DURATION},
    [EPI_FMU_LOGGING] = {"logging", "false", "boolean"},
};

typedef struct {
    epi_fmu fmu;
    void *tools;
    bool has_strayed; /* an input has been out of its bounds */
    double workspace[];
} cache;

typedef struct {
    epi_value given, deferred;
} input;

static const epi_fmu_driver *driver_of(const epi_actor *a) { return epi_fmu_plan_of(a)->driver; }

static uint64_t identity_of(const epi_actor *a) {
    const char *token = epi_fmu_plan_of(a)->binary.description->token;
    return epi_hash(EPI_HASH_START, token, strlen(token));
}

static cache *cache_of(epi_actor *a) {
    if (a->cache) return a->cache;
    const epi_fmu_state *s = a->state;
    const size_t size = driver_of(a)->workspace_size(a->plan);
    cache *c = a->cache = calloc(1, sizeof *c + size);
    if (!c) epi_fail(a, "out of memory");
    c->fmu.actor = a;
    c->fmu.binary = &epi_fmu_plan_of(a)->binary;
    if (!epi_is_present(s->workspace)) return c;
    if (epi_fmu_blob_size(s->workspace) != size || s->identity != identity_of(a))
        epi_raise_at(a->cx, EPI_FAULT_USAGE, a->site, "the saved state belongs to another FMU");
    memcpy(c->workspace, epi_box_bytes(s->workspace.box), size);
    return c;
}

void *epi_fmu_workspace(epi_actor *a) { return cache_of(a)->workspace; }

void **epi_fmu_tools(epi_actor *a) { return &cache_of(a)->tools; }

static void release(void *c) {
    epi_fmu_unload(&((cache *)c)->fmu);
    free(c);
}

/* Inputs and parameters */

bool epi_fmu_same(epi_ctx *cx, epi_value a, epi_value b) {
    if (a.kind == EPI_DOUBLE && b.kind == EPI_DOUBLE)
        return a.real == b.real || (isnan(a.real) && isnan(b.real));
    if (a.kind != EPI_ARRAY || b.kind != EPI_ARRAY || epi_length(cx, a) != epi_length(cx, b))
        return epi_identical(a, b);
    for (int i = 0; i < epi_length(cx, a); i++)
        if (!epi_fmu_same(cx, epi_items(cx, a)[i], epi_items(cx, b)[i])) return false;
    return true;
}

/* A string may be written with its quotes, as in an expression, or without. */
static epi_value param_value(const epi_actor *a, const epi_fmu_link *link) {
    const epi_value v = a->run->params[link->param];
    const char *text = v.kind == EPI_STRING ? epi_chars(a->cx, v) : "";
    const size_t length = strlen(text);
    if (length < 2 || *text != '"' || text[length - 1] != '"') return v;
    return epi_string_of(a->cx, text + 1, length - 2);
}

static input *input_at(const epi_actor *a, int feed) {
    return epi_list_at(&((epi_fmu_state *)a->state)->inputs, feed);
}

/* The new value of a feed of these kinds, or absent. An input with no token keeps its value. */
static epi_value news_of(const epi_actor *a, int feed, unsigned kinds) {
    const epi_fmu_link *link = &epi_fmu_plan_of(a)->feeds.items[feed];
    const bool flows = link->port >= 0 && link->sized.variable->is_continuous;
    if (!(kinds & (flows ? EPI_FMU_CONTINUOUS : EPI_FMU_DISCRETE))) return epi_absent();
    epi_value v = link->port >= 0 ? epi_in(a, link->port) : param_value(a, link);
    if (v.kind == EPI_ABSENT) v = input_at(a, feed)->deferred;
    if (v.kind == EPI_SMOOTH) v = epi_double(epi_real(a->cx, v));
    return v.kind <= EPI_NIL || epi_fmu_same(a->cx, v, input_at(a, feed)->given) ? epi_absent() : v;
}

bool epi_fmu_is_behind(epi_actor *a, unsigned kinds) {
    for (int i = 0; i < epi_fmu_plan_of(a)->feeds.count; i++)
        if (epi_is_present(news_of(a, i, kinds))) return true;
    return false;
}

void epi_fmu_give(epi_actor *a, int feed, epi_value value) {
    const epi_fmu_link *link = &epi_fmu_plan_of(a)->feeds.items[feed];
    epi_fmu *fmu = &cache_of(a)->fmu;
    if (link->port < 0) epi_fmu_check_value(a->cx, link->sized, value);
    epi_fmu_set(fmu, link->sized, value);
    if (!fmu->has_discarded) *input_at(a, feed) = (input){value};
}

void epi_fmu_feed(epi_actor *a, unsigned kinds) {
    for (int i = 0; i < epi_fmu_plan_of(a)->feeds.count; i++) {
        const epi_value v = news_of(a, i, kinds);
        if (epi_is_present(v)) epi_fmu_give(a, i, v);
        input_at(a, i)->deferred = epi_absent();
    }
}

void epi_fmu_defer_inputs(epi_actor *a) {
    for (int i = 0; i < epi_fmu_plan_of(a)->feeds.count; i++)
        input_at(a, i)->deferred = news_of(a, i, EPI_FMU_ALL);
}

/* A solver may overstep a bound by its error, so this does not fail. */
static void watch_bounds(epi_actor *a) {
    cache *c = cache_of(a);
    for (int i = 0; i < epi_fmu_plan_of(a)->feeds.count && !c->has_strayed; i++) {
        const epi_fmu_sized sized = epi_fmu_plan_of(a)->feeds.items[i].sized;
        const epi_value v = input_at(a, i)->given;
        if (!epi_is_present(v) || (isinf(sized.variable->least) && isinf(sized.variable->most)))
            continue;
        const char *excess = epi_fmu_excess(a->cx, sized, v);
        if (excess) epi_fmu_warn(&c->fmu, excess);
        c->has_strayed = excess;
    }
}

/* Outputs */

bool epi_fmu_is_ready(epi_actor *a, int output) {
    const epi_fmu_link *link = &epi_fmu_plan_of(a)->outputs.items[output];
    const bool is_first = cache_of(a)->fmu.mode == EPI_FMU_INITIALIZING;
    const epi_ints *needs = is_first ? &link->first_needs : &link->needs;
    for (int i = 0; i < needs->count; i++)
        if (!epi_known(a, needs->items[i], 0)) return false;
    return true;
}

void epi_fmu_check_starts(epi_actor *a) {
    for (int i = 0; i < epi_fmu_plan_of(a)->outputs.count; i++) {
        const epi_fmu_link *link = &epi_fmu_plan_of(a)->outputs.items[i];
        const epi_value sent = epi_fmu_output_at(a, i)->sent;
        if (link->loop && epi_is_present(sent) &&
            !epi_fmu_same(a->cx, sent, epi_fmu_get(&cache_of(a)->fmu, link->sized)))
            epi_fail(
                a,
                "the start of the FMU's '%s' depends on its input '%s', which is fed back from "
                "the FMU; set the parameter '%s' to the value that this input starts with",
                link->sized.variable->name, link->loop->name, link->loop->name);
    }
}

/* Events */

bool epi_fmu_iterate(epi_actor *a) {
    epi_fmu_moment *now = &((epi_fmu_state *)a->state)->now;
    epi_fmu *fmu = &cache_of(a)->fmu;
    const epi_fmu_update update = epi_fmu_update_discrete_states(fmu);
    /* A time event that is not in the future happens at once, but only once. */
    const bool is_due = update.next_time <= now->time && !update.terminate;
    const bool again = update.again || (is_due && update.next_time != now->event_time);
    if (is_due && !again)
        epi_fmu_warn(fmu, epi_format(a->cx,
                                     "the FMU asks again for the event at time %.15g, which "
                                     "it has had",
                                     update.next_time));
    now->event_time =
        update.next_time > now->time || (is_due && again) ? update.next_time : INFINITY;
    now->terminates |= update.terminate;
    return again && !update.terminate;
}

void epi_fmu_settle(epi_actor *a) {
    epi_fmu *fmu = &cache_of(a)->fmu;
    if (fmu->mode == EPI_FMU_INITIALIZING) epi_fmu_end_initializing(fmu);
    if (fmu->mode != EPI_FMU_IN_EVENT) return;
    for (int64_t rounds = 1; epi_fmu_iterate(a); rounds++)
        if (rounds >= a->run->settings.max_microsteps)
            epi_fail(a, "the FMU's event iteration has not ended after %lld rounds",
                     (long long)rounds);
    if (!((epi_fmu_state *)a->state)->now.terminates) epi_fmu_end_event(fmu);
}

epi_time epi_fmu_event_tick(const epi_actor *a, epi_time now) {
    const double time = ((const epi_fmu_state *)a->state)->now.event_time;
    const epi_time t = epi_time_nearest(time, a->run->resolution);
    return t > now ? t : now + 1;
}

double epi_fmu_seconds(const epi_actor *a, epi_time t) {
    const epi_fmu_moment *now = &((const epi_fmu_state *)a->state)->now;
    const double seconds = epi_seconds(a, t);
    if (fabs(now->event_time - seconds) < 2 * a->run->resolution &&
        t == epi_time_nearest(now->event_time, a->run->resolution))
        return now->event_time;
    return seconds > now->time ? seconds : now->time;
}

epi_time epi_fmu_multiple_after(const epi_actor *a, epi_time origin, double step, epi_time t) {
    const double passed = floor(epi_seconds(a, t - origin) / step);
    epi_time next = t;
    for (int k = 0; next <= t; k++)
        next = epi_time_add(origin, epi_time_nearest((passed + k) * step, a->run->resolution));
    return next;
}

epi_time epi_fmu_sample_after(const epi_actor *a, epi_time origin, epi_time t) {
    const double interval = a->run->settings.interval;
    if (!epi_fmu_plan_of(a)->is_alone || !(interval > a->run->resolution)) return EPI_NEVER;
    return epi_fmu_multiple_after(a, origin, interval, t);
}

bool epi_fmu_has_crossed(const double *before, const double *after, int count) {
    for (int i = 0; i < count; i++)
        if ((before[i] > 0) != (after[i] > 0)) return true;
    return false;
}

void epi_fmu_end_run(epi_actor *a) {
    a->run->actors->inside->stop_asked = true;
    epi_end(a);
}

/* The instance */

static void end_configuring(epi_actor *a, epi_fmu *fmu) {
    const epi_fmu_plan *plan = a->plan;
    epi_fmu_end_configuring(fmu);
    if (plan->binary.interface != EPI_MODEL_EXCHANGE) return;
    const size_t states = epi_fmu_count(fmu, EPI_FMU_STATES);
    const size_t indicators = epi_fmu_count(fmu, EPI_FMU_INDICATORS);
    if (states != (size_t)plan->states || indicators != (size_t)plan->indicators)
        epi_fail(
            a,
            "with these structural parameters the FMU has %zu states and %zu event indicators, "
            "but its description gave %d and %d when the model was loaded",
            states, indicators, plan->states, plan->indicators);
}

/* Applies the settings of one causality, or with EPI_FMU_PARAMETER also all other starts. */
static void apply_settings(epi_actor *a, epi_fmu *fmu, epi_fmu_causality wanted) {
    const epi_fmu_links *settings = &epi_fmu_plan_of(a)->settings;
    bool is_configuring = false;
    for (int i = 0; i < settings->count; i++) {
        const epi_fmu_link *link = &settings->items[i];
        epi_fmu_causality causality = link->sized.variable->causality;
        if (causality == EPI_FMU_LOCAL || causality == EPI_FMU_OUTPUT)
            causality = EPI_FMU_PARAMETER;
        const epi_value v = param_value(a, link);
        if (causality != wanted || !epi_is_present(v)) continue;
        if (wanted == EPI_FMU_STRUCTURAL && !is_configuring) epi_fmu_begin_configuring(fmu);
        is_configuring = wanted == EPI_FMU_STRUCTURAL;
        epi_fmu_check_value(a->cx, link->sized, v);
        epi_fmu_set(fmu, link->sized, v);
    }
    if (is_configuring) end_configuring(a, fmu);
}

/* The user's or the director's; else the solver's own, or in Co-Simulation the FMU's. */
static double tolerance_for(const epi_actor *a) {
    const epi_model *model = a->run->model;
    const epi_fmu_binary *binary = &epi_fmu_plan_of(a)->binary;
    if (a->run->settings.rtol > 0) return a->run->settings.rtol;
    double own = binary->description->tolerance;
    for (const epi_actor *at = a->parent; at && epi_shares_steps(at); at = at->parent) {
        const epi_node *director = at->unit->director_node;
        const epi_node *given =
            director ? epi_node_member(director, EPI_PROPERTY, "errorTolerance") : NULL;
        if (given && given->flags & EPI_NODE_GIVEN && given->slot >= 0 && !model->is_lone_fmu)
            return epi_real(a->cx, a->run->params[given->slot]);
        if (!director || binary->interface != EPI_MODEL_EXCHANGE) continue;
        const epi_solver *solver =
            epi_solver_named(epi_solver_name_of(model, director), 1 << EPI_SOLVES_ODE);
        if (solver && solver->rtol > 0 && !(own > 0 && own < solver->rtol)) own = solver->rtol;
    }
    return own;
}

static void boot(epi_actor *a, epi_fmu *fmu) {
    const epi_fmu_state *s = a->state;
    epi_fmu_instantiate(fmu, epi_param_bool(a, EPI_FMU_LOGGING));
    apply_settings(a, fmu, EPI_FMU_STRUCTURAL);
    apply_settings(a, fmu, EPI_FMU_PARAMETER);
    epi_fmu_begin_initializing(fmu, s->start_time, tolerance_for(a));
    apply_settings(a, fmu, EPI_FMU_INPUT);
    for (int i = 0; i < epi_list_count(&s->inputs); i++)
        if (epi_is_present(input_at(a, i)->given))
            epi_fmu_set(fmu, epi_fmu_plan_of(a)->feeds.items[i].sized, input_at(a, i)->given);
}

/* A state need not include the mode, so the new instance is first brought to the same one. */
static void revive(epi_actor *a, epi_fmu *fmu) {
    epi_fmu_state *s = a->state;
    const epi_fmu_moment now = s->now;
    s->now.terminates = false;
    epi_fmu_settle(a);
    if (s->mode == EPI_FMU_IN_EVENT) epi_fmu_begin_event(fmu);
    epi_fmu_deserialize(fmu, s->images);
    s->now = now;
}

epi_fmu *epi_fmu_of(epi_actor *a) {
    epi_fmu *fmu = &cache_of(a)->fmu;
    if (fmu->mode >= EPI_FMU_TERMINATED) epi_fail(a, "the FMU has failed, and cannot go on");
    if (fmu->mode != EPI_FMU_ABSENT) return fmu;
    boot(a, fmu);
    if (epi_is_present(((epi_fmu_state *)a->state)->images[0])) revive(a, fmu);
    return fmu;
}

static void flush(epi_actor *a, void *state) {
    epi_fmu_state *s = state;
    cache *c = a->cache;
    if (!c) return;
    const size_t size = driver_of(a)->workspace_size(a->plan);
    s->workspace = epi_fmu_blob(a->cx, size);
    memcpy(epi_box_bytes(s->workspace.box), c->workspace, size);
    if (c->fmu.mode != EPI_FMU_IN_EVENT && c->fmu.mode != EPI_FMU_ADVANCING) return;
    if (!c->fmu.binary->can->saves_state || !c->fmu.binary->can->serializes_state)
        epi_raise_at(a->cx, EPI_FAULT_UNSUPPORTED, a->site,
                     "the run cannot be cloned or checkpointed, because %s cannot serialize its "
                     "state; export it with canGetAndSetFMUState and canSerializeFMUState",
                     c->fmu.binary->description->archive->path);
    s->mode = (int32_t)c->fmu.mode;
    epi_fmu_serialize(&c->fmu, s->images);
}

/* The first version lacks `quantized`, which is filled from the workspace when it is empty. */
static void migrate(epi_actor *a, void *state, const void *old, int version) {
    const size_t head = offsetof(epi_fmu_state, quantized), tail = offsetof(epi_fmu_state, now);
    memcpy(state, old, head);
    memcpy((char *)state + tail, (const char *)old + head, sizeof(epi_fmu_state) - tail);
}

/* The life cycle */

static void setup(epi_actor *a, void *state) {
    if (a->run->settings.no_native)
        epi_fmu_forbid(a->cx, epi_fmu_plan_of(a)->binary.description->archive->path);
}

static void finish(epi_actor *a, void *state) {
    if (a->cache) epi_fmu_terminate(&((cache *)a->cache)->fmu);
}

/* The instance waits for the first firing, by when a transition has set its parameters. */
static void start(epi_actor *a, void *state) {
    epi_fmu_state *s = state;
    const epi_fmu_plan *plan = a->plan;
    cache *c = cache_of(a);
    epi_fmu_terminate(&c->fmu);
    epi_fmu_free(&c->fmu);
    memset(c->workspace, 0, plan->driver->workspace_size(plan));
    const double time = epi_seconds(a, epi_now(a));
    *s = (epi_fmu_state){.now = {time, INFINITY}, .start_time = time, .identity = identity_of(a)};
    epi_list_resize(a->cx, &s->inputs, (epi_shape)EPI_SHAPE(input, 2, 0), plan->feeds.count);
    epi_list_resize(a->cx, &s->outputs, (epi_shape)EPI_SHAPE(epi_fmu_output, 4, 0),
                    plan->outputs.count);
    if (plan->driver->start) plan->driver->start(a);
}

static bool ready(epi_actor *a, void *state) {
    ((epi_fmu_state *)state)->has_news = a->status.waiting > 0;
    return true;
}

static void fire(epi_actor *a, void *state) { driver_of(a)->fire(a); }

static void commit(epi_actor *a, void *state) {
    if (driver_of(a)->commit) driver_of(a)->commit(a);
    watch_bounds(a);
}

static const epi_stepping *own(const epi_actor *a) { return &driver_of(a)->stepping; }

static int variables(epi_actor *a, epi_variable **first) {
    return own(a)->variables ? own(a)->variables(a, first) : 0;
}
/* A nominal of 1 is what an FMU gives when it knows none. */
static void nominals(epi_actor *a, double *values) {
    epi_fmu *fmu = &cache_of(a)->fmu;
    const int count = epi_fmu_plan_of(a)->states;
    if (fmu->mode != EPI_FMU_IN_EVENT && fmu->mode != EPI_FMU_ADVANCING) return;
    const bool is_read = epi_fmu_read(fmu, EPI_FMU_NOMINALS, values, count);
    for (int i = 0; i < count; i++)
        values[i] = is_read && isfinite(values[i]) && values[i] != 1 ? fabs(values[i]) : 0;
}
static int guards(epi_actor *a, double *values) {
    return own(a)->guards ? own(a)->guards(a, values) : 0;
}
static bool objects(epi_actor *a, double *size) {
    return own(a)->objects && own(a)->objects(a, size);
}
static double suggest(epi_actor *a) { return own(a)->suggest ? own(a)->suggest(a) : INFINITY; }

static const epi_stepping stepping = {.variables = variables,
                                      .nominals = nominals,
                                      .guards = guards,
                                      .objects = objects,
                                      .suggest = suggest};

#define FMU_CLASS                                                                                  \
    .name = "ptolemy.actor.lib.fmi.FMUImport", .short_name = "FMU",                                \
    .doc = "Runs a functional mock-up unit of FMI 2.0 or 3.0, whose variables become its ports "   \
           "and parameters. An FMU is native code, and runs with your rights.",                    \
    .traits = EPI_OPEN | EPI_NON_STRICT, EPI_PARAMS(params)

const epi_class epi_fmu_class = {
    FMU_CLASS,
    .added_ports = EPI_OPTIONAL | EPI_LATE,
    .state = EPI_SHAPE(epi_fmu_state, 3, 4),
    .state_version = 1,
    .expand = epi_fmu_expand,
    .declare = epi_fmu_declare,
    .prepare = epi_fmu_prepare,
    .causality = epi_fmu_depend,
    .setup = setup,
    .start = start,
    .ready = ready,
    .fire = fire,
    .commit = commit,
    .finish = finish,
    .flush = flush,
    .migrate = migrate,
    .release = release,
    .stepping = &stepping,
};

void epi_fmu_forbid(epi_ctx *cx, const char *path) {
    epi_raise_at(cx, EPI_FAULT_USAGE, NULL,
                 "the FMU %s is native code, which has been forbidden by --no-native", path);
}

static void refuse(epi_elab *e, epi_node *node) {
    epi_fmu_forbid(epi_elab_ctx(e), epi_node_text(node, params[EPI_FMU_FILE].name));
}

const epi_class epi_forbidden_fmu_class = {FMU_CLASS, .expand = refuse};
