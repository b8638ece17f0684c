/* Running a network between the discrete events of the other actors. Its next event has a place in
 * the event queue, the alarm, so that the directors around this one know of it. */
#include "directors/qss/network.h"
#include "kernel/support/zeno.h"
#include "kernel/value/smooth.h"

/* An iteration holds at most this many events, so that a run can be interrupted. */
enum { MOST_EVENTS_PER_ITERATION = 1 << 16 };

typedef struct {
    epi_list system; /* one epi_qss_memory */
    epi_list leaves; /* the values of the network's */
    epi_list outbox; /* the ranks of those that have something to send */
    epi_zeno zeno;
    epi_tag alarm;
    int64_t method;
} memory;

typedef struct {
    epi_actor *self;
    epi_network *network;
    memory *m;
    const epi_qss_memory *system;
    epi_de_queue *queue;
} session;

static const double FACTORIALS[EPI_SERIES_ORDER + 1] = {1, 1, 2, 6};

static double *register_of(const epi_network *n, int leaf) {
    return &n->registers[epi_tape_register(n->equations.tape, n->leaves.items[leaf])];
}

static session open_session(epi_actor *self) {
    epi_de_state *de = self->state;
    memory *m = epi_list_at(&de->extension, 0);
    epi_qss_memory *system = epi_list_at(&m->system, 0);
    epi_network *n = self->cache;
    if (!n) {
        n = epi_network_new(self, &epi_solvers[m->method]);
        epi_list_resize(self->cx, &m->leaves, (epi_shape)EPI_SHAPE(double, 0, 0), n->leaves.count);
        for (int i = 0; i < n->leaves.count; i++)
            *register_of(n, i) = *(double *)epi_list_at(&m->leaves, i);
        const bool is_restored = system->tracks.count;
        epi_qss_attach(n->system, system);
        if (is_restored) epi_qss_settle(n->system);
    }
    epi_qss_resume(n->system, system);
    return (session){self, n, m, system, &de->queue};
}

/* News, and sending it */

static void post(const session *s, const epi_actor *a) {
    *(int *)epi_list_push(a->cx, &s->m->outbox, (epi_shape)EPI_SHAPE(int, 0, 0)) = a->rank;
}

static void note_event(const session *s, const epi_actor *a) {
    const epi_tag now = s->self->inside->now;
    s->self->inside->now.time = s->system->now;
    epi_zeno_note(&s->m->zeno, s->self,
                  (epi_zeno_event){a, s->system->now,
                                   .tolerance = s->network->problem.quanta.items->absolute});
    s->self->inside->now = now;
}

static void hear(const session *s, const epi_qss_bulletin *bulletin) {
    const epi_network *n = s->network;
    for (int i = 0; i < bulletin->count; i++) {
        const epi_qss_news *news = &bulletin->items[i];
        if (news->what == EPI_QSS_MOVED) post(s, n->equations.states.items[news->which].owner);
        if (news->what == EPI_QSS_SWITCHED) note_event(s, n->equations.owners[news->which]);
        if (news->what != EPI_QSS_CROSSED) continue;
        const epi_system_guard *guard = &n->equations.guards.items[news->which];
        /* Inputs get their first values at the start time, and nothing crosses on the way there. */
        if (!(news->from & guard->from) || news->to == EPI_NOWHERE ||
            s->system->now == s->self->inside->start)
            continue;
        post(s, guard->owner);
        note_event(s, guard->owner);
    }
}

static epi_value state_token(const session *s, int state) {
    const epi_run *run = s->self->run;
    const epi_time now = s->system->now;
    const epi_series x = epi_qss_state_at(s->system, state, now, run->resolution);
    epi_smooth token = {now, s->network->problem.method->order, .resolution = run->resolution};
    for (int k = 0; k <= token.order; k++) token.d[k] = x.c[k] * FACTORIALS[k];
    return epi_smooth_token(s->self->cx, &token);
}

static void send_outbox(const session *s) {
    epi_network *n = s->network;
    while (s->m->outbox.count) epi_bitset_add(&n->senders, *(int *)epi_list_pop(&s->m->outbox));
    EPI_FOR_EACH_BIT (rank, &n->senders) {
        epi_actor *a = s->self->children[rank];
        epi_bitset_remove(&n->senders, rank);
        const epi_quantizing *its = a->def->quantizing;
        epi_send(a, its->output,
                 its->kind == EPI_QUANTIZED_GUARD ? epi_param_value(a, its->value)
                                                  : state_token(s, n->members[rank].index));
    }
}

/* Time */

/* Towards t, until there is something to send or the budget is spent. */
static void advance(const session *s, epi_time t, int64_t budget) {
    const epi_qss_problem *problem = &s->network->problem;
    if (s->system->now >= t) return;
    do hear(s, epi_qss_advance(s->network->system, t, &budget));
    while (s->system->now < t && !s->m->outbox.count && budget > 0);
    for (int i = 0; s->system->now == s->self->inside->stop && i < problem->quanta.count; i++)
        if (problem->quanta.items[i].is_followed) post(s, problem->system->states.items[i].owner);
}

static void catch_up(const session *s) {
    const epi_time now = s->self->inside->now.time;
    while (s->system->now < now) advance(s, now, INT64_MAX);
}

static int alarm_slot(const session *s) { return s->network->equations.states.items->owner->rank; }

static void set_alarm(const session *s, epi_tag tag) {
    if (s->m->alarm.time != EPI_NEVER)
        epi_de_withdraw_later(s->self->cx, s->queue, alarm_slot(s), s->m->alarm);
    s->m->alarm = tag;
    if (tag.time != EPI_NEVER) epi_de_post_later(s->self->cx, s->queue, alarm_slot(s), 0, tag);
}

static epi_tag next_tag(const session *s) {
    const epi_tag now = s->self->inside->now;
    const epi_zeno *zeno = &s->m->zeno;
    epi_time t = s->m->outbox.count ? s->system->now : epi_qss_next(s->network->system);
    if (zeno->is_due && zeno->due > now.time && zeno->due < t) t = zeno->due;
    return t > now.time ? (epi_tag){t, 1} : (epi_tag){now.time, now.microstep + 1};
}

/* Changes */

static void set_leaf(const session *s, int leaf, double value) {
    *register_of(s->network, leaf) = *(double *)epi_list_at(&s->m->leaves, leaf) = value;
    epi_qss_reload(s->network->system, s->network->leaves.items[leaf]);
}

static void set_inlet(const session *s, const epi_inlet_role *inlet, epi_value v) {
    if (inlet->leaves == 1) {
        set_leaf(s, inlet->first_leaf, (double)v.integer);
        return;
    }
    const epi_smooth token = epi_smooth_from(s->self->cx, v);
    for (int k = 0; k <= EPI_SERIES_ORDER; k++)
        set_leaf(s, inlet->first_leaf + k, token.d[k] / FACTORIALS[k]);
    set_leaf(s, inlet->first_leaf + EPI_INLET_TIME, epi_seconds(s->self, s->system->now));
}

static void read_params(const session *s) {
    epi_network *n = s->network;
    const epi_holds_list *params = &n->lowering->params;
    if (n->assignments == s->self->run->assignments) return;
    n->assignments = s->self->run->assignments;
    for (int i = 0, leaf = n->leaves.count - params->count; i < params->count; i++, leaf++) {
        double value;
        if (!epi_hold_read(n->lowering, &params->items[i], &value))
            value = epi_real(s->self->cx, *params->items[i].token);
        if (value == *register_of(n, leaf)) continue;
        catch_up(s);
        set_leaf(s, leaf, value);
    }
}

static void settle(const session *s) {
    read_params(s);
    hear(s, epi_qss_settle(s->network->system));
    if (s->m->zeno.is_due)
        epi_zeno_review(&s->m->zeno, s->self, s->system->now, epi_qss_moving(s->network->system),
                        NULL);
}

/* Hooks */

void epi_exact_arrived(epi_actor *self, epi_channel *channel) {
    const session s = open_session(self);
    const epi_inlet_role *inlet = &s.network->inlets[channel->index - self->unit->first_receiver];
    const epi_member *reader =
        channel->reader == self ? NULL : &s.network->members[channel->reader->rank];
    const int behind = epi_channel_count(channel) - 1;
    const epi_value v = channel->has_more ? *epi_list_token(epi_channel_behind(channel), behind - 1)
                                          : channel->token;
    if (reader && reader->role != EPI_ORDINARY && (inlet->leaves || inlet->is_impulse)) {
        catch_up(&s);
        if (inlet->leaves) set_inlet(&s, inlet, v);
        if (inlet->is_impulse)
            epi_qss_set_state(s.network->system, reader->index,
                              epi_real(self->cx, state_token(&s, reader->index)) +
                                  epi_real(self->cx, v));
    }
    if (reader && reader->is_replaced)
        epi_channel_reset(channel);
    else
        epi_de_arrived(self, channel);
}

static void set_initial_values(const session *s) {
    const epi_network *n = s->network;
    const epi_channel *channels = epi_inside_channels(s->self);
    for (int i = 0; i < s->self->unit->receivers; i++)
        if (n->inlets[i].leaves && epi_is_present(channels[i].memory))
            set_inlet(s, &n->inlets[i], channels[i].memory);
    for (int i = 0; i < n->equations.states.count; i++) {
        const epi_actor *a = n->equations.states.items[i].owner;
        const epi_smooth x = epi_smooth_from(a->cx, epi_param_value(a, a->def->quantizing->value));
        epi_qss_set_state(n->system, i, x.d[0]);
        /* The derivatives of a smooth xInit stand in for the first input. */
        const epi_channel *u = a->ports[a->def->quantizing->input].in;
        const epi_inlet_role *inlet = &n->inlets[u - channels];
        for (int k = 0; inlet->leaves && k < x.order; k++)
            set_leaf(s, inlet->first_leaf + k, x.d[k + 1] / FACTORIALS[k]);
        if (inlet->leaves && x.order > 0)
            set_leaf(s, inlet->first_leaf + EPI_INLET_TIME, epi_seconds(a, s->system->now));
    }
}

void epi_exact_start(epi_actor *self, const epi_solver *method) {
    epi_de_state *de = self->state;
    epi_list_resize(self->cx, &de->extension, (epi_shape)EPI_SHAPE(memory, 0, 5), 1);
    memory *m = epi_list_at(&de->extension, 0);
    *m = (memory){.alarm = {EPI_NEVER}, .method = method - epi_solvers};
    epi_list_resize(self->cx, &m->system,
                    (epi_shape)EPI_SHAPE(epi_qss_memory, 0, EPI_QSS_MEMORY_LISTS), 1);
    ((epi_qss_memory *)epi_list_at(&m->system, 0))->now = self->inside->now.time;
    epi_network_free(self->cache);
    self->cache = NULL;

    const session s = open_session(self);
    set_initial_values(&s);
    epi_de_start(self, de);
    settle(&s);
    const epi_tag first = {self->inside->now.time, 1};
    set_alarm(&s, first);
    if (self->parent) epi_request_outward(self, first.time, first.microstep);
}

/* The network runs ahead as far as the next discrete event, without an iteration for each of its
 * own. */
static void fire_top(const session *s, epi_time alarm) {
    epi_actor *self = s->self;
    epi_clock *clock = self->inside;
    const epi_run *run = self->run;
    const epi_tag first =
        epi_de_has_future(s->queue) ? epi_de_first_tag(s->queue) : (epi_tag){EPI_NEVER};
    epi_time limit = first.time < clock->stop ? first.time : clock->stop;
    if (run->horizon < limit) limit = run->horizon;
    if (alarm < limit && (limit == EPI_NEVER || run->settings.realtime || s->m->zeno.is_due))
        limit = alarm;
    settle(s);
    if (!s->m->outbox.count && limit != EPI_NEVER) advance(s, limit, MOST_EVENTS_PER_ITERATION);

    const epi_time t = s->system->now;
    const epi_tag reached = {t, t > clock->now.time ? 1 : clock->now.microstep + 1};
    if (!epi_tag_before(first, reached)) {
        clock->now = reached;
        send_outbox(s);
    }
    if (epi_de_has_future(s->queue) && epi_de_first_tag(s->queue).time <= t)
        epi_de_serve_tag(self, self->state);
}

static void fire_inside(const session *s, epi_tag alarm) {
    const epi_actor *self = s->self;
    const epi_tag now = self->inside->now;
    if (self->clock->has_microsteps ? !epi_tag_before(now, alarm) : alarm.time <= now.time) {
        catch_up(s);
        send_outbox(s);
    }
    epi_de_fire(s->self, self->state);
}

void epi_exact_fire(epi_actor *self) {
    const session s = open_session(self);
    const epi_tag alarm = s.m->alarm;
    set_alarm(&s, (epi_tag){EPI_NEVER});
    if (self->inside->stale_order) epi_de_order(self, s.queue);
    if (self->parent)
        fire_inside(&s, alarm);
    else
        fire_top(&s, alarm.time);
    settle(&s);
    set_alarm(&s, next_tag(&s));
}
