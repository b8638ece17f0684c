/* Pools of resources, and the blocks by which entities acquire and release them. */
#include "actors/entities/block.h"

enum { CAPACITY };
enum { AMOUNT = EPI_SEED_PARAM_COUNT, POOL };

extern const epi_block_class epi_resource_pool_class, epi_acquire_class;

static void use(epi_actor *pool, int64_t amount) {
    epi_gauge_add(&((epi_block *)pool->state)->busy, epi_now(pool), amount);
    epi_block_touch(pool);
}

static void offer_again(epi_actor *pool) {
    const epi_ints *takers = &epi_plan_of_block(pool)->takers;
    for (int i = takers->count; i--;) epi_block_reopen(&pool->run->actors[takers->items[i]]);
}

static int length_of(epi_ctx *cx, epi_value list) {
    return epi_is_present(list) ? epi_length(cx, list) : 0;
}

void epi_block_destroy(epi_actor *a, epi_value entity) {
    if (epi_entity_is_bare(entity)) return;
    const epi_value claims = epi_record_get(a->cx, entity, EPI_CLAIMS);
    for (int i = 0; i < length_of(a->cx, claims); i += 2) {
        epi_actor *pool = &a->run->actors[claims.box->items[i].integer];
        use(pool, -claims.box->items[i + 1].integer);
        offer_again(pool);
    }
    const epi_value members = epi_record_get(a->cx, entity, EPI_MEMBERS);
    for (int i = 0; i < length_of(a->cx, members); i++) epi_block_destroy(a, members.box->items[i]);
}

/* Elaboration */

/* The nearest pool of that name: beside the block, or beside a composite around it. */
static const epi_unit *pool_of(const epi_unit *unit, const char *name, epi_near *near) {
    const epi_unit *found = NULL;
    for (const epi_node *level = epi_node_parent(unit->node); level && !found;
         level = epi_node_parent(level))
        for (int i = 0; i < unit->parent->children.count; i++) {
            const epi_unit *pool = unit->parent->children.items[i];
            if (pool->def != &epi_resource_pool_class.def || epi_node_parent(pool->node) != level)
                continue;
            epi_near_offer(near, pool->node->site.name);
            if (epi_same(pool->node->site.name, name)) found = pool;
        }
    return found;
}

static void find_pool(epi_elab *e, epi_unit *unit, epi_block_plan *plan) {
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_value name = epi_elab_param(e, unit, unit->def->param_count - 1);
    epi_near near = {.wanted = epi_is_present(name) ? epi_chars(cx, name) : ""};
    const epi_unit *pool = pool_of(unit, near.wanted, &near);
    if (!pool)
        epi_raise(cx, "`pool` must name a ResourcePool under the same director, but is '%s'%s",
                  near.wanted, epi_near_hint(cx, &near));
    plan->pool = pool->index;
}

static int event_priority(epi_elab *e, int unit) {
    const epi_node *node = epi_elab_model(e)->units.items[unit]->node;
    const epi_value v = epi_elab_value(e, epi_node_member(node, EPI_PROPERTY, "eventPriority"));
    return epi_is_present(v) ? epi_integer(epi_elab_ctx(e), v) : 0;
}

/* In the order in which they get what is released: by event priority, then as in the model. */
static void find_takers(epi_elab *e, epi_unit *unit) {
    epi_ints *takers = &((epi_block_plan *)unit->plan)->takers;
    for (int i = 0; i < unit->parent->children.count; i++) {
        const epi_unit *taker = unit->parent->children.items[i];
        if (taker->def != &epi_acquire_class.def ||
            ((const epi_block_plan *)taker->plan)->pool != unit->index)
            continue;
        EPI_APPEND(epi_elab_ctx(e), *takers, taker->index);
        int at = takers->count - 1;
        for (; at > 0 && event_priority(e, takers->items[at - 1]) > event_priority(e, taker->index);
             at--)
            takers->items[at] = takers->items[at - 1];
        takers->items[at] = taker->index;
    }
}

/* ResourcePool */

static const epi_port_def pool_ports[] = {EPI_COUNT_PORT("inUse"), EPI_REAL_PORT("utilisation")};
static const epi_param_def pool_params[] = {{"capacity", "1", "double", EPI_NON_NEGATIVE}};

static void resized(epi_actor *a, epi_block *b) { offer_again(a); }

const epi_block_class epi_resource_pool_class = {
    {EPI_BLOCK("ResourcePool", 0),
     .doc = "Units of a resource, such as workers, that Acquire and Release blocks share by naming "
            "it. It needs no connection.",
     EPI_PORTS(pool_ports), EPI_PARAMS(pool_params)},
    .capacity = CAPACITY,
    .prepare = find_takers,
    .review = resized,
};

/* Acquire and Release */

static const epi_port_def ports[] = {EPI_ENTITY_INPUT, EPI_ENTITY_OUTPUT};
#define POOL_PARAM                                                                                 \
    { "pool", "", "string", EPI_STRING_MODE }
static const epi_param_def acquire_params[] = {
    EPI_SEED_PARAMS,
    [AMOUNT] = EPI_FORMULA("amount", "1"),
    [POOL] = POOL_PARAM,
};
static const epi_param_def release_params[] = {POOL_PARAM};

static epi_actor *pool_for(const epi_actor *a) {
    return &a->run->actors[epi_plan_of_block(a)->pool];
}

/* The pool changes first, as the next block may draw on it too. */
static bool forward_with(epi_actor *a, epi_value entity, const epi_value *claims, int count,
                         int64_t change) {
    const epi_value list = count ? epi_tuple(a->cx, claims, count) : epi_absent();
    use(pool_for(a), change);
    if (epi_block_forward(a, epi_entity_with(a->cx, entity, EPI_CLAIMS, list))) return true;
    use(pool_for(a), -change);
    return false;
}

static bool acquire(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    const epi_actor *pool = pool_for(a);
    const int amount = epi_block_whole(a, AMOUNT, epi_block_value(a, AMOUNT, entity), 0, INT32_MAX);
    const int64_t in_use = ((const epi_block *)pool->state)->busy.level;
    if ((double)(in_use + amount) > epi_param_real(pool, CAPACITY)) return false;
    const epi_value held = epi_record_get(a->cx, entity, EPI_CLAIMS);
    const int count = length_of(a->cx, held);
    epi_value *claims = EPI_NEW(a->cx, epi_value, count + 2);
    for (int i = 0; i < count; i++) claims[i] = held.box->items[i];
    claims[count] = epi_int(pool->unit->index);
    claims[count + 1] = epi_int(amount);
    return forward_with(a, entity, claims, count + 2, amount);
}

const epi_block_class epi_acquire_class = {
    {EPI_BLOCK("Acquire", EPI_OPEN),
     .doc = "Lets an entity through when the pool has `amount` units free, which it then holds "
            "until a Release or its end.",
     EPI_PORTS(ports), EPI_PARAMS(acquire_params)},
    .passes = true,
    .plan = find_pool,
    .take = acquire,
};

static bool release(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    epi_actor *pool = pool_for(a);
    const epi_value held = epi_record_get(a->cx, entity, EPI_CLAIMS);
    const int count = length_of(a->cx, held);
    epi_value *claims = EPI_NEW(a->cx, epi_value, count);
    int64_t amount = 0;
    int kept = 0;
    for (int i = 0; i < count; i += 2) {
        if (held.box->items[i].integer == pool->unit->index) {
            amount += held.box->items[i + 1].integer;
        } else {
            claims[kept++] = held.box->items[i];
            claims[kept++] = held.box->items[i + 1];
        }
    }
    if (kept == count)
        epi_fail(a, "entity %d holds nothing of the pool '%s'; send it through an Acquire first",
                 (int)epi_entity_id(entity).integer, pool->site->name);
    epi_network_of(a)->choosy = true;
    if (!forward_with(a, entity, claims, kept, -amount)) return false;
    offer_again(pool);
    return true;
}

const epi_block_class epi_release_class = {
    {EPI_BLOCK("Release", 0),
     .doc = "Gives back to the pool all of it that each passing entity holds.", EPI_PORTS(ports),
     EPI_PARAMS(release_params)},
    .passes = true,
    .plan = find_pool,
    .take = release,
};
