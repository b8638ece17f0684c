/* Blocks that make one entity of several, or several of one. Each takes no more while what it has
 * made is waiting to leave. */
#include "actors/entities/block.h"

enum { INPUT, OUTPUT };
enum { NUMBER = EPI_SEED_PARAM_COUNT };
enum { MOST_IN_GROUP = 1000000 };

#define GROUP_FIGURES                                                                              \
    EPI_COUNT_PORT("arrivals"), EPI_COUNT_PORT("departures"), EPI_COUNT_PORT("length")

static void emit(epi_actor *a, epi_block *b, epi_value entity, int channel) {
    epi_held h = epi_block_admit(a, b, entity);
    h.channel = channel;
    epi_block_let_go(a, b, EPI_ONWARD, &h);
}

static void keep(epi_actor *a, epi_block *b, epi_value entity, int place) {
    epi_held h = epi_block_admit(a, b, entity);
    h.key = place;
    epi_line_add(a->cx, &b->kept, &h);
}

/* Makes a group of all that are kept. It is as old as its oldest, and as urgent as any. */
static epi_value gather(epi_actor *a, epi_block *b) {
    const int count = epi_list_count(&b->kept);
    epi_value *members = EPI_NEW(a->cx, epi_value, count);
    int32_t priority = INT32_MAX;
    double born = INFINITY;
    for (int i = 0; i < count; i++) {
        members[i] = epi_line_take(&b->kept, 0).entity;
        born = fmin(born, epi_entity_born(members[i]));
        if (epi_entity_priority(members[i]) < priority) priority = epi_entity_priority(members[i]);
    }
    epi_gauge_add(&b->length, epi_now(a), -count);
    return epi_entity_with(a->cx, epi_block_make(a, priority, born), EPI_MEMBERS,
                           epi_tuple(a->cx, members, count));
}

/* Batch */

static const epi_port_def batch_ports[] = {EPI_ENTITY_INPUT, EPI_ENTITY_OUTPUT,
                                           EPI_EVENT_INPUT("flush"), GROUP_FIGURES};
static const epi_param_def batch_params[] = {EPI_SEED_PARAMS, [NUMBER] = EPI_FORMULA("size", "2")};

static void flush(epi_actor *a, epi_block *b) {
    if (b->kept.count) emit(a, b, gather(a, b), 0);
}

static bool add_to_batch(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    if (b->ready[EPI_ONWARD]) return false;
    if (!b->kept.count)
        b->turn = epi_block_whole(a, NUMBER, epi_block_value(a, NUMBER, entity), 1, MOST_IN_GROUP);
    keep(a, b, entity, 0);
    if (b->kept.count == b->turn) flush(a, b);
    return true;
}

const epi_block_class epi_batch_class = {
    {EPI_BLOCK("Batch", EPI_OPEN),
     .doc = "Collects `size` entities as the members of a new one. An event at `flush` sends a "
            "batch that is not yet full.",
     EPI_PORTS(batch_ports), EPI_PARAMS(batch_params)},
    .take = add_to_batch,
    .event = flush,
};

/* Combiner */

static const epi_port_def group_ports[] = {EPI_ENTITY_INPUT, EPI_ENTITY_OUTPUT, GROUP_FIGURES};

static epi_value inherit(epi_ctx *cx, epi_value group) {
    const epi_value members = epi_record_get(cx, group, EPI_MEMBERS);
    for (int i = 0; i < epi_length(cx, members); i++) {
        const epi_value member = epi_items(cx, members)[i];
        for (int k = EPI_ENTITY_FIELDS; k < epi_length(cx, member); k++) {
            const char *label = epi_record_label(member, k);
            if (!epi_entity_reserves(label) && epi_record_find(group, label) < 0)
                group = epi_entity_with(cx, group, label, epi_items(cx, member)[k]);
        }
    }
    return group;
}

static bool add_part(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    if (b->ready[EPI_ONWARD]) return false;
    for (int i = 0; i < epi_list_count(&b->kept); i++)
        if (epi_line_at(&b->kept, i)->key == channel) return false;
    keep(a, b, entity, channel);
    if (epi_list_count(&b->kept) == epi_width(a, INPUT))
        emit(a, b, inherit(a->cx, gather(a, b)), 0);
    return true;
}

const epi_block_class epi_combiner_class = {
    {EPI_BLOCK("Combiner", 0),
     .doc =
         "Takes one entity from each input channel, and sends a new one that has them as members "
         "and has their attributes, the first channel's prevailing.",
     EPI_PORTS(group_ports)},
    .take = add_part,
};

/* Unbatch */

static bool split(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    if (b->ready[EPI_ONWARD]) return false;
    const epi_value members = epi_record_get(a->cx, entity, EPI_MEMBERS);
    if (!epi_is_present(members)) {
        emit(a, b, entity, 0);
        return true;
    }
    for (int i = 0; i < epi_length(a->cx, members); i++)
        emit(a, b, epi_items(a->cx, members)[i], 0);
    epi_block_destroy(a, epi_entity_with(a->cx, entity, EPI_MEMBERS, epi_absent()));
    return true;
}

const epi_block_class epi_unbatch_class = {
    {EPI_BLOCK("Unbatch", 0),
     .doc = "Ends an entity that a Batch or a Combiner made, and sends its members in order. Any "
            "other entity goes on as it is.",
     EPI_PORTS(group_ports)},
    .take = split,
};

/* Replicate */

static const epi_port_def replicate_ports[] = {EPI_ENTITY_INPUT, EPI_ENTITY_OUTPUTS, GROUP_FIGURES};
static const epi_param_def replicate_params[] = {EPI_SEED_PARAMS, [NUMBER] =
                                                                      EPI_FORMULA("copies", "1")};

/* A copy, and each of its members, has a new id and holds no resources. */
static epi_value copy_of(epi_actor *a, epi_value entity) {
    epi_ctx *cx = a->cx;
    entity = epi_entity_with(cx, entity, "id", epi_int(epi_block_new_id(a)));
    entity = epi_entity_with(cx, entity, EPI_CLAIMS, epi_absent());
    const epi_value members = epi_record_get(cx, entity, EPI_MEMBERS);
    if (!epi_is_present(members)) return entity;
    const int count = epi_length(cx, members);
    epi_value *copies = EPI_NEW(cx, epi_value, count);
    for (int i = 0; i < count; i++) copies[i] = copy_of(a, epi_items(cx, members)[i]);
    return epi_entity_with(cx, entity, EPI_MEMBERS, epi_tuple(cx, copies, count));
}

static bool replicate(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    if (b->ready[EPI_ONWARD]) return false;
    const int copies =
        epi_block_whole(a, NUMBER, epi_block_value(a, NUMBER, entity), 1, MOST_IN_GROUP);
    for (int way = 0; way < epi_fanout(a, OUTPUT); way++)
        for (int i = 0; i < copies; i++) emit(a, b, way || i ? copy_of(a, entity) : entity, way);
    return true;
}

const epi_block_class epi_replicate_class = {
    {EPI_BLOCK("Replicate", EPI_OPEN),
     .doc = "Sends `copies` of an entity to each output channel. The first is the entity itself, "
            "and the others have new ids.",
     EPI_PORTS(replicate_ports), EPI_PARAMS(replicate_params)},
    .overtakes = true,
    .take = replicate,
};
