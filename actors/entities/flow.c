/* The hand-over of entities from block to block.
 *
 * The agenda is a stack of blocks that may be able to send. After a move the receiver is on top,
 * then the sender, then what waited for the sender's place: so an entity goes as far as it can
 * before the next one moves. */
#include "actors/entities/block.h"
#include "kernel/director.h"

enum { LONGEST_PASSAGE = 500 };

static void push(epi_ctx *cx, epi_list *list, int unit) {
    if (list->count == list->capacity) epi_list_grow(cx, list, (epi_shape)EPI_SHAPE(int, 0, 0));
    ((int *)list->items)[list->count++] = unit;
}

static bool has_leavers(const epi_block *b) {
    return b->exits[EPI_ONWARD].count | b->exits[EPI_LOST].count | b->exits[EPI_EARLY].count;
}

static void schedule(epi_actor *a) {
    if (has_leavers(a->state)) push(a->cx, &epi_network_of(a)->agenda, a->unit->index);
}

void epi_block_touch(epi_actor *a) {
    epi_block *b = a->state;
    if (!b->listed) push(a->cx, &epi_network_of(a)->touched, a->unit->index);
    b->listed = true;
}

void epi_block_reopen(epi_actor *a) {
    epi_block *b = a->state;
    if (!b->refused) return;
    b->refused = false;
    const epi_ints *feeders = &epi_plan_of_block(a)->feeders;
    for (int i = feeders->count; i--;) {
        epi_actor *feeder = &a->run->actors[feeders->items[i]];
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

bool epi_block_offer(epi_actor *a, epi_exit exit, int channel, epi_value entity) {
    const epi_path *path = &epi_plan_of_block(a)->paths[exit].items[channel];
    epi_actor *next = &a->run->actors[path->unit];
    epi_block *b = next->state;
    const epi_block_class *kind = epi_class_of_block(next);
    if (b->pending.count) epi_block_absorb(next, b);
    a->cx->site = next->site;
    const bool taken = kind->passes ? pass_through(next, b, path->channel, entity)
                                    : kind->take(next, b, path->channel, entity);
    a->cx->site = a->site;
    if (!taken) {
        epi_block *network = epi_network_of(a);
        if (kind->passes == !network->refuser)
            network->refuser = -1;
        else if (!kind->passes)
            network->refuser = path->unit;
        b->refused = true;
        return false;
    }
    b->arrivals++;
    /* One entity's passage may change the answer to another, as when a switch moves on. */
    if (kind->passes)
        epi_block_reopen(next);
    else
        epi_network_of(a)->receiver = path->unit;
    if (b->due != b->alarm || epi_plan_of_block(next)->watched_count) epi_block_touch(next);
    if (path->sender) show_to_probes(a, path->sender, entity);
    return true;
}

/* Departures */

static void depart(epi_actor *a, epi_block *b, epi_exit exit, const epi_held *h) {
    const epi_block_class *kind = epi_class_of_block(a);
    b->left[exit]++;
    epi_gauge_add(&b->length, epi_now(a), -1);
    epi_tally_add(&b->losses, exit != EPI_ONWARD);
    if (exit == EPI_ONWARD) epi_block_time_taken(a, b, epi_seconds(a, epi_now(a) - h->entered));
    if (kind->departed) kind->departed(a, b);
    if (b->due != b->alarm || epi_plan_of_block(a)->watched_count) epi_block_touch(a);
    epi_block_reopen(a);
    schedule(a);
}

/* The entity does not count as ready while it is on offer, so a loop can bring it back. */
static bool send(epi_actor *a, epi_block *b, epi_exit exit, const epi_held *h) {
    epi_block *network = epi_network_of(a);
    if (!epi_plan_of_block(a)->paths[exit].count) {
        epi_block_destroy(a, h->entity);
        depart(a, b, exit, h);
        return true;
    }
    network->choosy = epi_plan_of_block(a)->paths[exit].count > 1;
    network->refuser = 0;
    b->ready -= exit == EPI_ONWARD;
    if (!epi_block_offer(a, exit, h->channel, h->entity)) {
        b->blocker = network->refuser;
        b->ready += exit == EPI_ONWARD;
        return false;
    }
    depart(a, b, exit, h);
    schedule(&a->run->actors[network->receiver]);
    return true;
}

/* Sends the first entity of a line that can go, if the block lets it. */
static bool send_from(epi_actor *a, epi_block *b, epi_exit exit) {
    epi_block *network = epi_network_of(a);
    epi_list *line = &b->exits[exit], *passed_over = &network->passed_over;
    bool sent = false;
    while (line->count && !sent) {
        const epi_held h = epi_line_take(line, 0);
        sent = send(a, b, exit, &h);
        if (sent) break;
        if (exit == EPI_ONWARD && b->impatient) {
            b->ready--;
            epi_block_let_go(a, b, EPI_LOST, &h);
        } else if (network->choosy && epi_class_of_block(a)->overtakes) {
            epi_line_add(a->cx, passed_over, &h);
        } else {
            epi_line_add(a->cx, line, &h);
            break;
        }
    }
    if (!passed_over->count) return sent;
    for (int i = 0; i < epi_list_count(passed_over); i++)
        epi_line_add(a->cx, line, epi_line_at(passed_over, i));
    epi_list_clear(passed_over);
    if (sent) schedule(a);
    return sent;
}

static bool send_any(epi_actor *a) {
    epi_block *b = a->state;
    a->cx->site = a->site;
    for (int exit = 0; exit < EPI_EXITS; exit++)
        if (b->exits[exit].count && send_from(a, b, (epi_exit)exit)) return true;
    return false;
}

void epi_block_settle(epi_actor *a) {
    epi_block *network = epi_network_of(a);
    epi_list *agenda = &network->agenda;
    /* With no loop, each entity could move at most once for each block. */
    int64_t moves_left = a->run->settings.max_microsteps + network->made * a->parent->child_count;
    schedule(a);
    while (agenda->count) {
        epi_actor *sender = &a->run->actors[((const int *)agenda->items)[--agenda->count]];
        if (send_any(sender) && --moves_left < 0)
            epi_fail(sender, "entities keep moving through this block while no time passes; put "
                             "an EntityServer or a gate in the loop");
    }
    a->cx->site = a->site;
}

/* Birth */

int32_t epi_block_new_id(epi_actor *a) { return (int32_t)(++epi_network_of(a)->made & INT32_MAX); }

epi_value epi_block_make(epi_actor *a, int32_t priority, double born) {
    const epi_value fields[] = {epi_int(epi_block_new_id(a)), epi_int(priority), epi_double(born)};
    return epi_record_like(a->cx, epi_plan_of_block(a)->pattern, fields);
}
