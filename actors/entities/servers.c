/* Servers. The entities in service are `kept`, in order of when they will be done. */
#include "actors/entities/block.h"

enum { INPUT, OUTPUT, STARTED };
enum { SERVICE_TIME = EPI_SEED_PARAM_COUNT, SERVERS, PREEMPTION };
enum { NONE, RESUME, RESTART, EVICT };

#define SERVER_PORTS                                                                               \
    EPI_ENTITY_INPUT, EPI_ENTITY_OUTPUT, EPI_COUNT_PORT("started"), EPI_COUNT_PORT("arrivals"),    \
        EPI_COUNT_PORT("departures"), EPI_COUNT_PORT("length"), EPI_REAL_PORT("meanLength"),       \
        EPI_REAL_PORT("utilisation"), EPI_REAL_PORT("throughput"), EPI_REAL_PORT("wait"),          \
        EPI_REAL_PORT("meanWait")
#define SERVERS_PARAM                                                                              \
    { "servers", "1", "double", EPI_NON_NEGATIVE }

/* An entity that is done but blocked still takes up its server. */
static inline bool has_room(const epi_actor *a, const epi_block *b) {
    const double servers = epi_param_real(a, epi_class_of_block(a)->capacity);
    return (double)(b->ready[EPI_ONWARD] + b->kept.count + 1) <= servers;
}

static inline void serve(epi_actor *a, epi_block *b, epi_held h) {
    h.key = epi_time_add(epi_now(a), h.span);
    h.microstep = (int32_t)epi_microstep(a);
    epi_line_add(a->cx, &b->kept, &h);
    epi_gauge_add(&b->busy, epi_now(a), 1);
    if (h.key < b->due) b->due = h.key;
    if (epi_fanout(a, STARTED)) epi_send(a, STARTED, epi_entity_id(h.entity));
}

static inline epi_held stop_serving(epi_actor *a, epi_block *b, int at) {
    const epi_held h = epi_line_take(&b->kept, at);
    epi_gauge_add(&b->busy, epi_now(a), -1);
    b->due = b->kept.count ? epi_line_at(&b->kept, 0)->key : EPI_NEVER;
    return h;
}

static void complete_first(epi_actor *a, epi_block *b) {
    if (!b->kept.count) return;
    const epi_held h = stop_serving(a, b, 0);
    epi_block_let_go(a, b, EPI_ONWARD, &h);
}

/* EntityServer */

static const epi_port_def ports[] = {
    SERVER_PORTS,
    EPI_ENTITY_EXIT("preempted"),
    EPI_COUNT_PORT("preemptions"),
    EPI_COUNT_PORT("losses"),
};
static const epi_param_def params[] = {
    EPI_SEED_PARAMS,
    [SERVICE_TIME] = EPI_FORMULA("serviceTime", "1.0"),
    [SERVERS] = SERVERS_PARAM,
    [PREEMPTION] = EPI_CHOICE("preemption", "none", "none|resume|restart|evict"),
};

/* The least urgent in service, and of those the latest to come; -1 if none gives way. One whose
 * time is up is about to leave, and is spared. */
static int find_victim(const epi_actor *a, const epi_block *b, int32_t priority) {
    int victim = -1;
    for (int i = 0; i < epi_list_count(&b->kept); i++) {
        const epi_held *h = epi_line_at(&b->kept, i);
        const int32_t own = epi_entity_priority(h->entity);
        if (h->key <= epi_now(a)) return -1;
        if (own > priority ||
            (own == priority && victim >= 0 && h->serial > epi_line_at(&b->kept, victim)->serial)) {
            victim = i;
            priority = own;
        }
    }
    return victim;
}

static bool preempt(epi_actor *a, epi_block *b, epi_value entity) {
    const int policy = epi_param_choice(a, PREEMPTION);
    if (policy == NONE) return false;
    epi_network_of(a)->choosy = true;
    const int victim = find_victim(a, b, epi_entity_priority(entity));
    if (victim < 0) return false;
    epi_held h = stop_serving(a, b, victim);
    b->preemptions++;
    if (policy != RESTART) h.span = epi_time_add(h.key, -epi_now(a));
    h.key = epi_entity_priority(h.entity);
    if (policy == EVICT) {
        h.entity = epi_entity_with(a->cx, h.entity, "residual", epi_double(epi_seconds(a, h.span)));
        epi_block_let_go(a, b, EPI_EARLY, &h);
    } else {
        epi_line_add(a->cx, &b->paused, &h);
    }
    return true;
}

static bool take(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    if (!has_room(a, b) && !preempt(a, b, entity)) return false;
    epi_held h = epi_block_admit(a, b, entity);
    h.span = epi_block_span(a, SERVICE_TIME, entity);
    serve(a, b, h);
    return true;
}

static void resume(epi_actor *a, epi_block *b) {
    while (b->paused.count && has_room(a, b)) serve(a, b, epi_line_take(&b->paused, 0));
}

/* A service time of zero lasts a microstep. */
static bool act(epi_actor *a, epi_block *b) {
    const epi_held *first = epi_line_at(&b->kept, 0);
    if (first->span == 0 && epi_is_now(a, (epi_tag){first->key, first->microstep})) return false;
    complete_first(a, b);
    /* Even if this one is blocked, another may now be preempted. */
    if (epi_param_choice(a, PREEMPTION) != NONE) epi_block_reopen(a);
    return true;
}

const epi_block_class epi_entity_server_class = {
    {EPI_BLOCK("EntityServer", EPI_OPEN),
     .doc = "Serves up to `servers` entities at once, which may be Infinity, each for its "
            "serviceTime. With preemption, an entity displaces one of a higher priority number.",
     EPI_PORTS(ports), EPI_PARAMS(params)},
    .overtakes = true,
    .capacity = SERVERS,
    .take = take,
    .departed = resume,
    .review = resume,
    .act = act,
};

/* EventServer */

static const epi_port_def event_ports[] = {SERVER_PORTS, EPI_EVENT_INPUT("done")};
static const epi_param_def event_params[] = {SERVERS_PARAM};

static bool take_until_done(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    if (!has_room(a, b)) return false;
    epi_held h = epi_block_admit(a, b, entity);
    h.span = EPI_NEVER;
    serve(a, b, h);
    return true;
}

const epi_block_class epi_event_server_class = {
    {EPI_BLOCK("EventServer", 0),
     .doc = "Sends an entity's id from `started` as it enters, and serves it until an event comes "
            "to `done`. Each event ends the oldest service.",
     EPI_PORTS(event_ports), EPI_PARAMS(event_params)},
    .overtakes = true,
    .take = take_until_done,
    .event = complete_first,
};
