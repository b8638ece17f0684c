/* Queues: one that a trigger empties, and one with a server. */
#include "kernel/lower.h"
#include "kernel/support/quirks.h"

enum { INPUT, OUTPUT, SIZE, TRIGGER };
enum { CAPACITY, PERSISTENT };

/* The state of each begins with the list of what it holds. */

static inline bool has_room(const epi_actor *a, const epi_list *held) {
    const int capacity = epi_param_int(a, CAPACITY);
    return capacity <= 0 || epi_list_count(held) < capacity;
}

static void changed(epi_actor *a, void *held, int param) {
    const int capacity = epi_param_int(a, CAPACITY);
    if (param == CAPACITY && capacity > 0 && epi_list_count(held) > capacity)
        epi_fail(a, "the capacity cannot become %d while %d tokens are held", capacity,
                 epi_list_count(held));
}

static const epi_port_def queue_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, .ignores = EPI_BIT(INPUT)},
    [SIZE] = {"size", EPI_OUT, "int"},
    [TRIGGER] = {"trigger", EPI_IN | EPI_MULTI | EPI_ANY | EPI_WANTED | EPI_EVENTS},
};
static const epi_param_def queue_params[] = {
    [CAPACITY] = {"capacity", "0", "int"},
    [PERSISTENT] = {"persistentTrigger", "false", "boolean"},
};

typedef struct {
    epi_list tokens;
    bool owes; /* a trigger found it empty */
} queue_state;

static void start_queue(epi_actor *a, void *state) {
    queue_state *s = state;
    epi_list_clear(&s->tokens);
    s->owes = false;
}

static bool ready_queue(epi_actor *a, void *state) {
    return epi_has(a, INPUT, 0, 1) || (epi_width(a, TRIGGER) > 0 && epi_has(a, TRIGGER, 0, 1));
}

static bool releases(const epi_actor *a, const queue_state *s) {
    return epi_any_present(a, TRIGGER) && epi_list_count(&s->tokens) > 0;
}

static bool bypasses(const epi_actor *a, const queue_state *s) {
    return epi_present(a, INPUT) && !releases(a, s) && (s->owes || epi_any_present(a, TRIGGER));
}

static void fire_queue(epi_actor *a, void *state) {
    const queue_state *s = state;
    if (releases(a, s)) epi_send(a, OUTPUT, *epi_list_token(&s->tokens, 0));
    if (bypasses(a, s)) epi_send(a, OUTPUT, epi_in(a, INPUT));
    const bool joins = epi_present(a, INPUT) && !bypasses(a, s) &&
                       (has_room(a, &s->tokens) ||
                        (releases(a, s) && epi_has_quirk(a, EPI_QUIRK_QUEUE_MISCOUNTS)));
    epi_send(a, SIZE, epi_int(epi_list_count(&s->tokens) + joins - releases(a, s)));
}

static void commit_queue(epi_actor *a, void *state) {
    queue_state *s = state;
    const bool released = releases(a, s), bypassed = bypasses(a, s);
    if (epi_present(a, INPUT) && !bypassed && has_room(a, &s->tokens))
        epi_list_push_token(a->cx, &s->tokens, epi_in(a, INPUT));
    if (released) epi_list_shift(&s->tokens);
    if (released || bypassed)
        s->owes = false;
    else if (epi_any_present(a, TRIGGER))
        s->owes = epi_param_bool(a, PERSISTENT);
}

const epi_class epi_queue_class = {
    .name = "ptolemy.domains.de.lib.Queue",
    .doc = "Stores its inputs, and sends the oldest on each trigger. A capacity of 0 is no limit; "
           "a full queue drops its input.",
    EPI_PORTS(queue_ports),
    EPI_PARAMS(queue_params),
    .types = "output >= input",
    .state = EPI_SHAPE(queue_state, 0, 1),
    .start = start_queue,
    .ready = ready_queue,
    .fire = fire_queue,
    .commit = commit_queue,
    .changed = changed,
    .lower = epi_lower_reactive,
};

enum { SERVICE_PORT = TRIGGER };
enum { SERVICE_TIME = PERSISTENT };

static const epi_port_def server_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, .ignores = EPI_BIT(INPUT) | EPI_BIT(SERVICE_PORT)},
    [SIZE] = {"size", EPI_OUT | EPI_CONTINUOUS, "int"},
    [SERVICE_PORT] = {"serviceTime", EPI_IN | EPI_PARAMETER, "double"},
};
static const epi_param_def server_params[] = {
    [CAPACITY] = {"capacity", "0", "int"},
    [SERVICE_TIME] = {"serviceTime", "1.0", "double", EPI_NON_NEGATIVE | EPI_DURATION},
};

typedef struct {
    epi_value token;
    double service_time;
} job;

typedef struct {
    epi_list jobs;
    epi_time completion; /* of the first; long ago if none is in service */
    epi_duration service;
} server_state;

static void start_server(epi_actor *a, void *state) {
    server_state *s = state;
    epi_list_clear(&s->jobs);
    s->completion = EPI_LONG_AGO;
}

static const job *first_job(const server_state *s) { return epi_list_at(&s->jobs, 0); }

static inline bool accepts(const epi_actor *a, const server_state *s) {
    return epi_present(a, INPUT) && has_room(a, &s->jobs);
}

static void fire_server(epi_actor *a, void *state) {
    const server_state *s = state;
    const bool completes = s->completion == epi_now(a);
    if (completes) epi_send(a, OUTPUT, first_job(s)->token);
    if (epi_fanout(a, SIZE) > 0)
        epi_send(a, SIZE, epi_int(epi_list_count(&s->jobs) + accepts(a, s) - completes));
}

static void commit_server(epi_actor *a, void *state) {
    server_state *s = state;
    if (accepts(a, s))
        *(job *)epi_list_push(a->cx, &s->jobs, (epi_shape)EPI_SHAPE(job, 1, 0)) =
            (job){epi_in(a, INPUT), epi_param_real(a, SERVICE_TIME)};
    if (s->completion == epi_now(a)) {
        epi_list_shift(&s->jobs);
        s->completion = EPI_LONG_AGO;
    }
    if (s->completion != EPI_LONG_AGO || epi_list_count(&s->jobs) == 0) return;
    s->completion = epi_after_usual(a, &s->service, first_job(s)->service_time);
    epi_request(a, s->completion);
}

/* It tells its size in every firing. */
static bool lower_server(epi_lowering *l, epi_actor *a) {
    return epi_fanout(a, SIZE) == 0 && epi_lower_reactive(l, a);
}

const epi_class epi_server_class = {
    .name = "ptolemy.domains.de.lib.Server",
    .doc = "Serves its inputs one at a time in order of arrival, and sends each when its service "
           "time is over. The size and the capacity count the job in service.",
    EPI_PORTS(server_ports),
    EPI_PARAMS(server_params),
    .types = "output = input",
    .state = EPI_SHAPE(server_state, 0, 1),
    .start = start_server,
    .fire = fire_server,
    .commit = commit_server,
    .changed = changed,
    .lower = lower_server,
};
