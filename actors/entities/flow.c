/* The hand-over of entities from block to block.
 *
 * The agenda is a stack of blocks that may be able to send. After a move the receiver is on top,
 * then the sender, then what waited for the sender's place: so an entity goes as far as it can
 * before the next one moves. */
#include "actors/entities/block.h"
#include "kernel/director.h"

enum { LONGEST_PASSAGE = 500 };

static inline bool has_leavers(const epi_block *b) {
    return (b->ready[EPI_ONWARD] && !b->stalled) || b->ready[EPI_LOST] || b->ready[EPI_EARLY];
}

static inline void schedule(epi_actor *a) {
    if (has_leavers(a->state)) epi_units_push(a->cx, &epi_network_of(a)->agenda, a->unit->index);
}

void epi_block_reopen(epi_actor *a) {
    epi_block *b = a->state;
    if (!b->refused) return;
    b->refused = false;
    const epi_ints *feeders = &epi_plan_of_block(a)->feeders;
    for (int i = feeders->count; i--;) {
        epi_actor *feeder = &a->run->actors[feeders->items[i]];
        ((epi_block *)feeder->state)->stalled = false;
        if (epi_class_of_block(feeder)->passes)
            epi_block_reopen(feeder);
        else
            schedule(feeder);
    }
}

/* Offers */

static void show_to_probes(epi_actor *a, const epi_sender *sender, epi_value entity) {
    for (int i = 0; i < sender->receivers.count; i++) {
        epi_channel *channel = &a->run->channels[sender->receivers.items[i]];
        if (channel->reader->def == &epi_probe_class) epi_put(channel, entity);
    }
}

/* A refusal gives back its random draws, or else trying again would bias them. */
static bool pass_through(epi_actor *a, epi_block *b, int channel, epi_value entity) {
    if (b->passing)
        epi_fail(a, "an entity has come back round a loop in which nothing can hold it; put an "
                    "EntityQueue or an EntityServer in the loop");
    if (++a->cx->depth > LONGEST_PASSAGE)
        epi_fail(a, "more than %d blocks in a row hold no entity; put an EntityQueue among them",
                 LONGEST_PASSAGE);
    const epi_taus before = b->variates.taus;
    b->passing = true;
    const bool taken = epi_class_of_block(a)->take(a, b, channel, entity);
    b->passing = false;
    a->cx->depth--;
    if (!taken) b->variates.taus = before;
    return taken;
}

EPI_INLINE bool offer(epi_actor *a, epi_block *network, const epi_path *path, epi_value entity) {
    epi_actor *next = &a->run->actors[path->unit];
    epi_block *b = next->state;
    const epi_block_class *kind = epi_class_of_block(next);
    if (b->pending.count) epi_block_absorb(next, b);
    a->cx->site = next->site;
    const bool taken = kind->passes ? pass_through(next, b, path->channel, entity)
                                    : kind->take(next, b, path->channel, entity);
    a->cx->site = a->site;
    if (!taken) {
        /* A block that holds nothing is a cause only if nothing beyond it was. */
        if (!kind->passes)
            network->refuser = network->refuser ? -1 : path->unit;
        else if (!network->refuser)
            network->refuser = -1;
        b->refused = true;
        return false;
    }
    b->arrivals++;
    /* One entity's passage may change the answer to another, as when a switch moves on. */
    if (kind->passes)
        epi_block_reopen(next);
    else
        network->receiver = path->unit;
    if (b->due != b->alarm || epi_plan_of_block(next)->watched_count) epi_block_touch(next);
    if (path->sender) show_to_probes(a, path->sender, entity);
    return true;
}

bool epi_block_offer(epi_actor *a, int channel, epi_value entity) {
    const epi_path *paths = epi_plan_of_block(a)->paths[EPI_ONWARD].items;
    return offer(a, epi_network_of(a), &paths[channel], entity);
}

/* Departures */

/* Takes the entity out of its line, where a loop may have put others ahead of it. */
EPI_INLINE void depart(epi_actor *a, epi_block *b, epi_exit exit, int64_t serial) {
    const epi_block_plan *plan = a->plan;
    int at = 0;
    while (epi_line_at(&b->exits[exit], at)->serial != serial) at++;
    const epi_time entered = epi_line_take(&b->exits[exit], at).entered;
    b->left[exit]++;
    epi_gauge_add(&b->length, epi_now(a), -1);
    if (plan->has_loss_share) epi_tally_add(&b->losses, exit != EPI_ONWARD);
    if (exit == EPI_ONWARD && plan->has_wait)
        epi_block_time_taken(a, b, epi_seconds(a, epi_now(a) - entered));
    if (epi_class_of_block(a)->departed) epi_class_of_block(a)->departed(a, b);
    if (b->due != b->alarm || plan->watched_count) epi_block_touch(a);
    if (b->refused) epi_block_reopen(a);
    schedule(a);
}

/* Offers the first of a line. It takes up no room meanwhile, so a loop can bring it back. */
EPI_INLINE bool send_first(epi_actor *a, epi_block *b, epi_block *network, epi_exit exit) {
    const epi_held *first = epi_line_at(&b->exits[exit], 0);
    const int64_t serial = first->serial;
    const int ways = epi_plan_of_block(a)->paths[exit].count;
    b->ready[exit]--;
    if (!ways) {
        epi_block_destroy(a, first->entity);
        depart(a, b, exit, serial);
        return true;
    }
    network->choosy = ways > 1;
    network->refuser = 0;
    const epi_path *paths = epi_plan_of_block(a)->paths[exit].items;
    if (!offer(a, network, &paths[first->channel], first->entity)) {
        b->ready[exit]++;
        b->blocker = network->refuser;
        return false;
    }
    depart(a, b, exit, serial);
    schedule(&a->run->actors[network->receiver]);
    return true;
}

/* After the first of a line has been refused for what it is: tries the others in order. */
static bool send_another(epi_actor *a, epi_block *b, epi_block *network, epi_exit exit) {
    epi_list *line = &b->exits[exit], *passed_over = &network->passed_over;
    bool sent = false;
    while (!sent && line->count > 1 && network->choosy) {
        const epi_held h = epi_line_take(line, 0);
        epi_line_add(a->cx, passed_over, &h);
        sent = send_first(a, b, network, exit);
    }
    for (int i = 0; i < epi_list_count(passed_over); i++)
        epi_line_add(a->cx, line, epi_line_at(passed_over, i));
    epi_list_clear(passed_over);
    return sent;
}

EPI_INLINE bool send_from(epi_actor *a, epi_block *b, epi_block *network, epi_exit exit) {
    if (send_first(a, b, network, exit)) return true;
    if (exit == EPI_ONWARD && b->impatient) {
        const epi_held h = epi_line_take(&b->exits[exit], 0);
        b->ready[exit]--;
        epi_block_let_go(a, b, EPI_LOST, &h);
        return false;
    }
    if (!network->choosy) b->stalled |= exit == EPI_ONWARD;
    return network->choosy && epi_class_of_block(a)->overtakes && send_another(a, b, network, exit);
}

static bool send_any(epi_actor *a, epi_block *network) {
    epi_block *b = a->state;
    a->cx->site = a->site;
    if (b->ready[EPI_ONWARD] && send_from(a, b, network, EPI_ONWARD)) return true;
    for (int exit = EPI_LOST; exit < EPI_EXITS; exit++)
        if (b->ready[exit] && send_from(a, b, network, (epi_exit)exit)) return true;
    return false;
}

void epi_block_settle(epi_actor *a) {
    epi_block *network = epi_network_of(a);
    epi_list *agenda = &network->agenda;
    /* With no loop, each entity could move at most once for each block. */
    int64_t moves_left = a->run->settings.max_microsteps + network->made * a->parent->child_count;
    for (epi_actor *sender = a;;) {
        if (send_any(sender, network) && --moves_left < 0)
            epi_fail(sender, "entities keep moving through this block while no time passes; put "
                             "an EntityServer or a gate in the loop");
        if (!agenda->count) break;
        sender = &a->run->actors[((const int *)agenda->items)[--agenda->count]];
    }
    a->cx->site = a->site;
}

/* Birth */

int32_t epi_block_new_id(epi_actor *a) { return (int32_t)(++epi_network_of(a)->made & INT32_MAX); }

epi_value epi_block_make(epi_actor *a, int32_t priority, double born) {
    return epi_entity_new(a->cx, epi_plan_of_block(a)->pattern, epi_block_new_id(a), priority,
                          born);
}
