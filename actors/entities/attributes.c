/* Blocks that mark, read, time or count the entities that pass. */
#include "actors/entities/block.h"

enum { INPUT, OUTPUT, SIGNAL };
enum { FORMULA = EPI_SEED_PARAM_COUNT };

static const epi_port_def plain_ports[] = {EPI_ENTITY_INPUT, EPI_ENTITY_OUTPUT};
static const epi_param_def set_params[] = {EPI_SEED_PARAMS, [FORMULA] =
                                                                EPI_FORMULA("attributes", "")};

static bool set(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    return epi_block_forward(a, epi_block_assign(a, entity));
}

const epi_block_class epi_set_attribute_class = {
    {EPI_BLOCK("SetAttribute", EPI_OPEN),
     .doc = "Sets attributes or the priority of each entity, by assignments parted by semicolons.",
     EPI_PORTS(plain_ports), EPI_PARAMS(set_params)},
    .passes = true,
    .assignments = FORMULA,
    .take = set,
};

static const epi_port_def get_ports[] = {EPI_ENTITY_INPUT,
                                         EPI_ENTITY_OUTPUT, [SIGNAL] = {"value", EPI_OUT}};
static const epi_param_def get_params[] = {
    EPI_SEED_PARAMS, [FORMULA] = EPI_FORMULA("expression", "entity.id")};

/* Attributes have no static type, and are mostly numbers. */
static const epi_type *value_type(epi_elab *e, void *unit) {
    const epi_type *type = epi_block_formula_type(e, unit, FORMULA);
    return type->kind == EPI_GENERAL ? epi_type_basic(EPI_DOUBLE) : type;
}

static void type_value(epi_elab *e, epi_unit *unit, epi_block_plan *plan) {
    epi_typevar *type = &unit->ports[SIGNAL].type;
    if (!type->declared) epi_type_at_least_rule(e, type, value_type, unit);
}

static bool get(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    if (!epi_block_forward(a, entity)) return false;
    const epi_value v = epi_block_value(a, FORMULA, entity);
    const epi_type *type = epi_type_of(a->cx, v);
    if (!epi_type_fits(type, epi_port_type(a, SIGNAL)))
        epi_fail(a, "the value is %s; declare its type, with value.type=\"%s\"",
                 epi_describe(a->cx, v), epi_type_print(a->cx, type));
    epi_send(a, SIGNAL, v);
    return true;
}

const epi_block_class epi_get_attribute_class = {
    {EPI_BLOCK("GetAttribute", EPI_OPEN),
     .doc = "Sends the value of an expression, such as entity.weight, for each entity that passes.",
     EPI_PORTS(get_ports), EPI_PARAMS(get_params)},
    .passes = true,
    .plan = type_value,
    .take = get,
};

static const epi_port_def event_ports[] = {EPI_ENTITY_INPUT,
                                           EPI_ENTITY_OUTPUT, [SIGNAL] = EPI_COUNT_PORT("event")};

static bool announce(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    if (!epi_block_forward(a, entity)) return false;
    epi_send(a, SIGNAL, epi_entity_id(entity));
    return true;
}

const epi_block_class epi_entity_to_event_class = {
    {EPI_BLOCK("EntityToEvent", 0), .doc = "Sends the id of each entity that passes, as an event.",
     EPI_PORTS(event_ports)},
    .passes = true,
    .take = announce,
};

static const epi_port_def counter_ports[] = {EPI_ENTITY_INPUT, EPI_ENTITY_OUTPUT,
                                             EPI_EVENT_INPUT("reset"), EPI_COUNT_PORT("count"),
                                             EPI_REAL_PORT("throughput")};

static bool count(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    if (!epi_block_forward(a, entity)) return false;
    b->turn++;
    return true;
}

static void reset(epi_actor *a, epi_block *b) { b->turn = 0; }

const epi_block_class epi_entity_counter_class = {
    {EPI_BLOCK("EntityCounter", 0),
     .doc = "Counts the entities that have passed since the start, or since an event at `reset`.",
     EPI_PORTS(counter_ports)},
    .passes = true,
    .take = count,
    .event = reset,
};

/* Timers: an attribute of the timer's name holds the time at which it was started. */

enum { TIMER };
static const epi_param_def timer_params[] = {{"timer", "timer", "string", EPI_STRING_MODE}};

static void check_timer_name(epi_actor *a, epi_block *b) {
    const char *name = epi_param_chars(a, TIMER);
    if (epi_entity_reserves(name) || epi_same(name, "priority"))
        epi_fail(a, "every entity has a field '%s'; give the timer another name", name);
}

static bool start_timer(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    const epi_value now = epi_double(epi_block_time(a));
    return epi_block_forward(a, epi_entity_with(a->cx, entity, epi_param_chars(a, TIMER), now));
}

const epi_block_class epi_start_timer_class = {
    {EPI_BLOCK("StartTimer", 0), .doc = "Starts a named timer that each passing entity carries.",
     EPI_PORTS(plain_ports), EPI_PARAMS(timer_params)},
    .passes = true,
    .begin = check_timer_name,
    .take = start_timer,
};

static const epi_port_def read_ports[] = {EPI_ENTITY_INPUT, EPI_ENTITY_OUTPUT,
                                          EPI_REAL_PORT("elapsed"), EPI_REAL_PORT("meanElapsed")};

static bool read_timer(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    const epi_value started = epi_record_get(a->cx, entity, epi_param_chars(a, TIMER));
    if (!epi_is_present(started))
        epi_fail(a, "the entity %s has no timer '%s'; send it through a StartTimer of that timer",
                 epi_print(a->cx, entity), epi_param_chars(a, TIMER));
    if (!epi_block_forward(a, entity)) return false;
    epi_block_time_taken(a, b, epi_block_time(a) - epi_real(a->cx, started));
    return true;
}

const epi_block_class epi_read_timer_class = {
    {EPI_BLOCK("ReadTimer", 0),
     .doc = "Sends the time since each passing entity went through the StartTimer of this timer.",
     EPI_PORTS(read_ports), EPI_PARAMS(timer_params)},
    .passes = true,
    .take = read_timer,
};
