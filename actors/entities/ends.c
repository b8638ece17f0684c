/* Where entities begin and end. */
#include "actors/entities/block.h"

enum { TRIGGER };
enum { INTERVAL = EPI_SEED_PARAM_COUNT, FIRST_TIME, LIMIT, ATTRIBUTES, WHEN_BLOCKED };
enum { WAIT, LOSE };

static const epi_port_def generator_ports[] = {
    [TRIGGER] = EPI_EVENT_INPUT("trigger"), EPI_ENTITY_OUTPUT,        EPI_ENTITY_EXIT("lost"),
    EPI_COUNT_PORT("departures"),           EPI_COUNT_PORT("losses"), EPI_COUNT_PORT("length"),
};
static const epi_param_def generator_params[] = {
    EPI_SEED_PARAMS,
    [INTERVAL] = EPI_FORMULA("interval", "1.0"),
    [FIRST_TIME] = EPI_FORMULA("firstTime", "0.0"),
    [LIMIT] = {"limit", "Infinity", "double", EPI_NON_NEGATIVE},
    [ATTRIBUTES] = EPI_FORMULA("attributes", ""),
    [WHEN_BLOCKED] = EPI_CHOICE("whenBlocked", "wait", "wait|lose"),
};

static bool may_generate(const epi_actor *a, const epi_block *b) {
    return (double)b->serial < epi_param_real(a, LIMIT);
}

static inline void wait_for(epi_actor *a, epi_block *b, int param) {
    if (epi_width(a, TRIGGER) || !may_generate(a, b)) return;
    b->due = epi_time_add(epi_now(a), epi_block_span(a, param, epi_absent()));
}

static void begin(epi_actor *a, epi_block *b) { wait_for(a, b, FIRST_TIME); }

/* The next interval counts from the departure, so a blocked generator pauses. */
static void departed(epi_actor *a, epi_block *b) {
    b->stamp = a->clock->now;
    wait_for(a, b, INTERVAL);
}

static void generate(epi_actor *a, epi_block *b) {
    if (!may_generate(a, b)) return;
    epi_value entity = epi_block_make(a, 0, epi_block_time(a));
    if (epi_block_has_formula(a, ATTRIBUTES)) entity = epi_block_assign(a, entity);
    const epi_held h = epi_block_admit(a, b, entity);
    b->impatient = epi_param_choice(a, WHEN_BLOCKED) == LOSE;
    epi_block_let_go(a, b, EPI_ONWARD, &h);
}

/* An interval of zero lasts a microstep. */
static bool act(epi_actor *a, epi_block *b) {
    if (epi_is_now(a, b->stamp)) return false;
    b->due = EPI_NEVER;
    generate(a, b);
    return true;
}

const epi_block_class epi_entity_generator_class = {
    {EPI_BLOCK("EntityGenerator", EPI_OPEN),
     .doc = "Makes an entity at firstTime and after each interval, or else at each event of a "
            "connected trigger. When it is blocked it waits, or loses the entity.",
     EPI_PORTS(generator_ports), EPI_PARAMS(generator_params)},
    .assignments = ATTRIBUTES,
    .begin = begin,
    .departed = departed,
    .act = act,
    .event = generate,
};

static const epi_port_def sink_ports[] = {
    EPI_ENTITY_INPUT,     EPI_COUNT_PORT("arrivals"), EPI_REAL_PORT("throughput"),
    EPI_REAL_PORT("age"), EPI_REAL_PORT("meanAge"),
};

static bool swallow(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    epi_block_time_taken(a, b, epi_block_time(a) - epi_entity_born(entity));
    epi_block_destroy(a, entity);
    return true;
}

const epi_block_class epi_entity_sink_class = {
    {EPI_BLOCK("EntitySink", 0),
     .doc = "Takes every entity and ends it. Its age is the time since it was made.",
     EPI_PORTS(sink_ports)},
    .take = swallow,
};
