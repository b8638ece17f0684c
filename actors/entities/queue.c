/* The queue. */
#include "actors/entities/block.h"

enum { CAPACITY = EPI_SEED_PARAM_COUNT, DISCIPLINE, RANK, TIMEOUT, WHEN_FULL };
enum { FIFO, LIFO, PRIORITY };
enum { BLOCK, LOSE };
/* The block's `turn`: whether those in the line time out in its order. `stamp` has the last one's
 * time. */
enum { IN_ORDER, OUT_OF_ORDER };

static const epi_port_def ports[] = {
    EPI_ENTITY_INPUT,
    EPI_ENTITY_OUTPUT,
    EPI_ENTITY_EXIT("lost"),
    EPI_ENTITY_EXIT("timedOut"),
    EPI_COUNT_PORT("arrivals"),
    EPI_COUNT_PORT("departures"),
    EPI_COUNT_PORT("losses"),
    EPI_COUNT_PORT("timeouts"),
    EPI_REAL_PORT("lossShare"),
    EPI_COUNT_PORT("length"),
    EPI_COUNT_PORT("maxLength"),
    EPI_REAL_PORT("meanLength"),
    EPI_REAL_PORT("wait"),
    EPI_REAL_PORT("meanWait"),
};
static const epi_param_def params[] = {
    EPI_SEED_PARAMS,
    [CAPACITY] = {"capacity", "Infinity", "double", EPI_NON_NEGATIVE},
    [DISCIPLINE] = EPI_CHOICE("discipline", "fifo", "fifo|lifo|priority"),
    [RANK] = EPI_FORMULA("rank", "entity.priority"),
    [TIMEOUT] = EPI_FORMULA("timeout", ""),
    [WHEN_FULL] = EPI_CHOICE("whenFull", "block", "block|lose"),
};

static void begin(epi_actor *a, epi_block *b) {
    if (epi_param_real(a, CAPACITY) < 1 && epi_param_choice(a, WHEN_FULL) == BLOCK)
        epi_fail(a, "no entity can pass a queue with no capacity; take the queue out, or set "
                    "whenFull=\"lose\"");
}

/* An integer that is ordered as the rank is. */
static int64_t key_of(epi_actor *a, epi_value entity) {
    const epi_value rank = epi_double(epi_real(a->cx, epi_block_value(a, RANK, entity)));
    if (isnan(rank.real)) epi_fail(a, "the rank of an entity is NaN");
    return rank.integer < 0 ? INT64_MIN - rank.integer : rank.integer;
}

static void join(epi_actor *a, epi_block *b, epi_held *h) {
    if (epi_param_choice(a, DISCIPLINE) == LIFO) h->serial = -h->serial;
    if (epi_param_choice(a, DISCIPLINE) == PRIORITY) h->key = key_of(a, h->entity);
    h->span = EPI_NEVER;
    if (epi_block_has_formula(a, TIMEOUT))
        h->span = epi_time_add(epi_now(a), epi_block_span(a, TIMEOUT, h->entity));
    if (h->span < b->due) b->due = h->span;
    if (!epi_list_count(&b->exits[EPI_ONWARD]))
        b->turn = epi_param_choice(a, DISCIPLINE) == FIFO ? IN_ORDER : OUT_OF_ORDER;
    else if (h->span < b->stamp.time || epi_param_choice(a, DISCIPLINE) != FIFO)
        b->turn = OUT_OF_ORDER;
    b->stamp.time = h->span;
    epi_block_let_go(a, b, EPI_ONWARD, h);
}

/* With no capacity, an entity stays just long enough to be offered. */
static bool take(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    const double capacity = epi_param_real(a, CAPACITY);
    const bool loses = epi_param_choice(a, WHEN_FULL) == LOSE;
    const bool is_full = (double)(b->ready[EPI_ONWARD] + b->ready[EPI_EARLY] + 1) > capacity;
    if (is_full && (!loses || b->ready[EPI_LOST])) return false;
    epi_held h = epi_block_admit(a, b, entity);
    b->impatient = loses && capacity < 1;
    if (is_full && !b->impatient)
        epi_block_let_go(a, b, EPI_LOST, &h);
    else
        join(a, b, &h);
    return true;
}

/* While others wait, `due` may be the time-out of an entity that has left. */
static void departed(epi_actor *a, epi_block *b) {
    if (!b->ready[EPI_ONWARD]) b->due = EPI_NEVER;
}

static void expire_first(epi_actor *a, epi_block *b) {
    epi_list *line = &b->exits[EPI_ONWARD];
    for (; epi_list_count(line) && epi_line_at(line, 0)->span <= epi_now(a);
         b->ready[EPI_ONWARD]--) {
        const epi_held h = epi_line_take(line, 0);
        epi_block_let_go(a, b, EPI_EARLY, &h);
    }
    b->due = epi_list_count(line) ? epi_line_at(line, 0)->span : EPI_NEVER;
}

static void expire_any(epi_actor *a, epi_block *b) {
    epi_list *line = &b->exits[EPI_ONWARD];
    const epi_list all = *line;
    b->due = EPI_NEVER;
    b->ready[EPI_ONWARD] = 0;
    epi_list_clear(line);
    for (int i = 0; i < epi_list_count(&all); i++) {
        const epi_held h = *epi_line_at(&all, i);
        const bool has_expired = h.span <= epi_now(a);
        if (!has_expired && h.span < b->due) b->due = h.span;
        epi_block_let_go(a, b, has_expired ? EPI_EARLY : EPI_ONWARD, &h);
    }
}

static bool expire(epi_actor *a, epi_block *b) {
    (b->turn == IN_ORDER ? expire_first : expire_any)(a, b);
    return true;
}

const epi_block_class epi_entity_queue_class = {
    {EPI_BLOCK("EntityQueue", EPI_OPEN),
     .doc = "Holds entities until the next block takes them: the oldest first, the newest, or that "
            "of lowest rank. When full it blocks or loses arrivals, and an entity may time out.",
     EPI_PORTS(ports), EPI_PARAMS(params)},
    .begin = begin,
    .take = take,
    .departed = departed,
    .act = expire,
};
