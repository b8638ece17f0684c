/* The life cycle of a block, and its signal inputs. */
#include "actors/entities/block.h"

typedef struct {
    epi_value token;
    epi_tag tag;
    int64_t held; /* its place among the held inputs, or -1 for an event */
} input;

static void start_signals(epi_actor *a, epi_block *b) {
    const epi_ints *held = &epi_plan_of_block(a)->held;
    for (int i = 0; i < held->count; i++) {
        const int fallback = a->unit->ports[held->items[i]].default_param;
        epi_list_push_token(a->cx, &b->signals,
                            fallback < 0 ? epi_absent() : a->run->params[fallback]);
    }
}

void epi_block_start(epi_actor *a, void *state) {
    epi_block *b = state;
    const epi_block_plan *plan = a->plan;
    const epi_variates variates = b->variates;
    memset(b, 0, sizeof *b);
    b->variates = variates;
    b->due = b->alarm = EPI_NEVER;
    b->began = b->length.since = b->busy.since = epi_now(a);
    if (plan->draws) epi_variates_start(a, &b->variates);
    start_signals(a, b);
    epi_list_resize(a->cx, &b->published, EPI_TOKEN_SHAPE, plan->watched_count);
    if (epi_class_of_block(a)->begin) epi_class_of_block(a)->begin(a, b);
    if (plan->watched_count || b->due != EPI_NEVER) epi_request(a, epi_now(a));
}

static void defer(epi_actor *a, epi_block *b, int held, epi_value token) {
    const bool is_same =
        held >= 0 && !b->pending.count && epi_identical(*epi_list_token(&b->signals, held), token);
    if (is_same) return;
    *(input *)epi_list_push(a->cx, &b->pending, (epi_shape)EPI_SHAPE(input, 1, 0)) =
        (input){token, a->clock->now, held};
    epi_request(a, epi_now(a));
}

static void read_port(epi_actor *a, epi_block *b, int port, int held) {
    for (int channel = 0; channel < epi_width(a, port); channel++)
        while (epi_has_new(a, port, channel)) defer(a, b, held, epi_take(a, port, channel));
}

static void read_inputs(epi_actor *a, epi_block *b) {
    const epi_block_plan *plan = a->plan;
    for (int i = 0; i < plan->held.count; i++) read_port(a, b, plan->held.items[i], i);
    if (plan->event_port >= 0) read_port(a, b, plan->event_port, -1);
}

void epi_block_absorb(epi_actor *a, epi_block *b) {
    while (b->pending.count) {
        const input *first = epi_list_at(&b->pending, 0);
        if (epi_is_now(a, first->tag)) return;
        if (first->held < 0)
            b->events++;
        else
            *epi_list_token(&b->signals, (int)first->held) = first->token;
        epi_list_shift(&b->pending);
        b->has_news = true;
    }
}

static void bring_to_rest(epi_actor *a) {
    epi_block *b = a->state;
    b->listed = false;
    if (epi_plan_of_block(a)->watched_count) epi_block_publish(a, b);
    if (b->due == b->alarm) return;
    if (b->alarm != EPI_NEVER && b->alarm > epi_now(a)) epi_withdraw(a, b->alarm);
    b->alarm = b->due;
    if (b->due != EPI_NEVER) epi_request(a, b->due > epi_now(a) ? b->due : epi_now(a));
}

void epi_block_fire(epi_actor *a, void *state) {
    epi_block *b = state;
    const epi_block_class *kind = epi_class_of_block(a);
    if (b->alarm <= epi_now(a)) b->alarm = EPI_NEVER;
    epi_block_touch(a);
    if (b->pending.count) epi_block_absorb(a, b);
    if (b->has_news) {
        b->has_news = false;
        if (kind->review) kind->review(a, b);
        epi_block_reopen(a);
        epi_block_settle(a);
    }
    while (b->due <= epi_now(a) && kind->act(a, b)) epi_block_settle(a);
    for (; b->events > 0; b->events--) {
        kind->event(a, b);
        epi_block_settle(a);
    }
    if (a->status.waiting) read_inputs(a, b);
    epi_list *touched = &epi_network_of(a)->touched;
    for (uint32_t i = 0; i < touched->count; i++)
        bring_to_rest(&a->run->actors[((const int *)touched->items)[i]]);
    epi_list_clear(touched);
}

void epi_block_changed(epi_actor *a, void *state, int param) {
    epi_block *b = state;
    if (epi_plan_of_block(a)->draws && param < EPI_SEED_PARAM_COUNT)
        epi_variates_start(a, &b->variates);
    b->has_news = true;
    epi_request(a, epi_now(a));
}
