/* The order of firings in an iteration, found by counting tokens. Ready actors wait on a stack, so
 * the last source runs first, as does the last linked of several readers. */
#include "directors/sdf/schedule.h"

enum { MOST_NAMED = 8 };

typedef struct {
    int child;
    int turn; /* the entry is void once the child has had another */
} entry;

typedef struct {
    const epi_sdf_graph *g;
    epi_actor *self;
    int64_t *tokens, *peaks; /* by receiver */
    int64_t *left;           /* by child: firings */
    int *turns;
    EPI_VECTOR(entry) stack;
} tally;

static int inside_index(const tally *t, const epi_channel *channel) {
    return channel->index - t->self->unit->first_receiver;
}

/* What a firing takes from a receiver; nothing is expected of one that has no source. */
static int demand(const tally *t, int receiver) {
    const epi_receiver *r = epi_sdf_receiver(t->g, receiver);
    return r->senders.count ? epi_sdf_rates(t->g, r->at).rate : 0;
}

static int64_t possible_firings(const tally *t, int rank) {
    const epi_actor *child = t->self->children[rank];
    int64_t count = t->left[rank];
    for (int i = 0; i < child->input_count && count > 0; i++) {
        const int r = inside_index(t, &child->inputs[i]), rate = demand(t, r);
        if (rate && t->tokens[r] / rate < count) count = t->tokens[r] / rate;
    }
    return count;
}

static void push_if_ready(tally *t, int rank) {
    if (possible_firings(t, rank) > 0)
        EPI_APPEND(t->self->cx, t->stack, (entry){rank, t->turns[rank]});
}

static void add_tokens(tally *t, int receiver, int64_t count) {
    const epi_endpoint at = epi_sdf_receiver(t->g, receiver)->at;
    if (count == 0 || epi_sdf_is_boundary(t->g, at) || epi_sdf_node(t->g, at) < 0) return;
    t->tokens[receiver] += count;
    if (t->tokens[receiver] > t->peaks[receiver]) t->peaks[receiver] = t->tokens[receiver];
    push_if_ready(t, epi_sdf_node(t->g, at));
}

static void produce(tally *t, const epi_live_port *port, int64_t count) {
    for (int channel = 0; channel < port->senders; channel++) {
        const epi_ints *receivers = &port->out[channel].receivers;
        for (int i = 0; i < receivers->count; i++) {
            const int r = receivers->items[i] - t->self->unit->first_receiver;
            if (r >= 0 && r < t->self->unit->receivers) add_tokens(t, r, count);
        }
    }
}

static void add_initial_tokens(tally *t) {
    const epi_actor *self = t->self;
    for (int rank = 0; rank < self->child_count; rank++) {
        const epi_actor *child = self->children[rank];
        for (int p = 0; p < child->port_count; p++) {
            const epi_live_port *port = &child->ports[p];
            const int initial = t->g->rates[rank][p].initial;
            if (port->flags & EPI_OUT) produce(t, port, initial);
            for (int i = 0; i < port->receivers && (port->flags & EPI_IN); i++)
                add_tokens(t, inside_index(t, &port->in[i]), initial);
        }
    }
    for (int p = 0; p < self->port_count; p++)
        if (self->ports[p].flags & EPI_IN)
            produce(t, &self->ports[p], t->g->firings[self->child_count + p]);
}

static epi_sdf_batch take_turn(tally *t, int rank) {
    const epi_actor *child = t->self->children[rank];
    const int64_t count = possible_firings(t, rank);
    t->turns[rank]++;
    t->left[rank] -= count;
    for (int i = 0; i < child->input_count; i++) {
        const int r = inside_index(t, &child->inputs[i]);
        t->tokens[r] -= count * demand(t, r);
    }
    for (int p = 0; p < child->port_count; p++)
        if (child->ports[p].flags & EPI_OUT)
            produce(t, &child->ports[p], count * t->g->rates[rank][p].rate);
    return (epi_sdf_batch){rank, (int32_t)count};
}

/* A receiver that keeps an actor with firings left from being ready. */
static const epi_receiver *starved_input(const tally *t, int rank) {
    const epi_channel *input = t->self->children[rank]->inputs;
    while (t->tokens[inside_index(t, input)] >= demand(t, inside_index(t, input))) input++;
    return epi_sdf_receiver(t->g, inside_index(t, input));
}

/* Each stuck actor waits for another, so following them upstream leads into a loop. */
static _Noreturn void fail_deadlock(const tally *t, int rank) {
    const epi_sdf_graph *g = t->g;
    epi_ctx *cx = t->self->cx;
    for (int i = 0; i < t->self->child_count; i++)
        rank = epi_sdf_node(g, epi_sdf_source(g, starved_input(t, rank)));
    epi_text loop = {.cx = cx};
    int at = rank;
    for (int named = 0; named < MOST_NAMED && (named == 0 || at != rank); named++) {
        const epi_receiver *input = starved_input(t, at);
        const epi_site *site = epi_sdf_port_site(g, input->at);
        epi_text_printf(&loop, "\n  %s (%s) waits for %s", epi_site_path(cx, site),
                        epi_site_place(cx, site),
                        epi_site_path(cx, epi_sdf_port_site(g, epi_sdf_source(g, input))));
        at = epi_sdf_node(g, epi_sdf_source(g, input));
    }
    epi_sdf_fail(g, t->self->children[rank]->site,
                 "deadlock: this loop has too few initial tokens; add a SampleDelay to it:%s%s",
                 epi_text_chars(&loop), at == rank ? "" : "\n  and so on");
}

void epi_sdf_order(const epi_sdf_graph *g, epi_list *batches, epi_list *peaks) {
    epi_actor *self = g->self;
    epi_ctx *cx = self->cx;
    epi_list_clear(batches);
    epi_list_clear(peaks);
    epi_list_resize(cx, peaks, (epi_shape)EPI_SHAPE(int64_t, 0, 0), self->unit->receivers);
    tally t = {g,
               self,
               EPI_NEW(cx, int64_t, self->unit->receivers),
               (void *)peaks->items,
               EPI_NEW(cx, int64_t, self->child_count),
               EPI_NEW(cx, int, self->child_count)};
    for (int rank = 0; rank < self->child_count; rank++) {
        t.left[rank] = g->firings[rank];
        push_if_ready(&t, rank);
    }
    add_initial_tokens(&t);
    while (t.stack.count > 0) {
        const entry top = t.stack.items[--t.stack.count];
        if (top.turn != t.turns[top.child]) continue;
        const epi_sdf_batch batch = take_turn(&t, top.child);
        *(epi_sdf_batch *)epi_list_push(cx, batches, (epi_shape)EPI_SHAPE(epi_sdf_batch, 0, 0)) =
            batch;
    }
    for (int rank = 0; rank < self->child_count; rank++)
        if (t.left[rank] > 0) fail_deadlock(&t, rank);
}
