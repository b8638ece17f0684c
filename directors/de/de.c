/* The discrete-event director: events in order of tag, depth, priority and posting. */
#include "directors/de/de.h"
#include "kernel/support/quirks.h"

/* Posting */

static inline int32_t priority_of(const epi_actor *self, const epi_de_slot *slot) {
    if (slot->priority < 0) return 0;
    const epi_value priority = self->run->params[slot->priority];
    return epi_is_present(priority) ? epi_integer(self->cx, priority) : 0;
}

static inline void post_later(epi_actor *self, int slot, epi_tag tag) {
    epi_de_queue *q = &((epi_de_state *)self->state)->queue;
    const epi_de_slot *s = &epi_de_slots(q)[slot];
    epi_de_post_later(self->cx, q, s->merged, priority_of(self, s), tag);
}

/* A token that comes while no tag is being served, or at microstep 0, which is not for events. */
__attribute__((noinline)) static void arrived_early(epi_actor *self, const epi_channel *channel) {
    const epi_tag now = self->inside->now;
    if (now.microstep == 0 && epi_param_bool(self, EPI_DE_ENFORCE_MICROSTEPS) &&
        !self->inside->initializing)
        epi_fail(channel->reader,
                 "received a non-discrete event, at microstep 0; sample the signal first, or set "
                 "the director's enforceMicrostepSemantics to false");
    post_later(self, epi_de_channel_slot(self, channel),
               (epi_tag){now.time, now.microstep ? now.microstep : 1});
}

void epi_de_arrived(epi_actor *self, epi_channel *channel) {
    epi_de_state *s = self->state;
    if (channel->reader->status.ended && channel->reader != self) {
        epi_channel_reset(channel);
    } else if (s->serving && self->inside->now.microstep > 0) {
        const epi_de_slot *slot = &epi_de_slots(&s->queue)[epi_de_channel_slot(self, channel)];
        epi_de_post_now(self->cx, &s->queue, slot->merged, priority_of(self, slot),
                        ++s->queue.serial);
    } else {
        arrived_early(self, channel);
    }
}

/* A clock that stands still, as in a refinement that is not active, may lag behind the outer one.
 */
__attribute__((noinline)) static void hand_outward(epi_actor *self, epi_time t, int64_t microstep) {
    if (epi_outer_time(self, t) >= epi_now(self)) epi_request_outward(self, t, microstep);
}

epi_time epi_de_request(epi_actor *self, epi_actor *child, epi_time t, int64_t microstep) {
    const epi_clock *clock = self->inside;
    if (t <= clock->now.time) {
        t = clock->now.time;
        if (microstep <= clock->now.microstep && !clock->initializing)
            microstep = clock->now.microstep + 1;
    }
    if (child->status.ended) return t;
    if (((epi_de_state *)self->state)->between) hand_outward(self, t, microstep);
    post_later(self, child->rank, (epi_tag){t, microstep});
    return t;
}

void epi_de_withdraw(epi_actor *self, epi_actor *child, epi_time t) {
    epi_de_state *s = self->state;
    const epi_tag tag = {t, 1}, now = self->inside->now;
    if (epi_tag_before(tag, now)) return;
    if (s->serving && !epi_tag_before(now, tag))
        epi_de_withdraw_now(&s->queue, child->rank);
    else
        epi_de_withdraw_later(self->cx, &s->queue, child->rank, tag);
}

bool epi_de_reschedule(epi_actor *self, epi_actor *child, epi_time from, epi_time to) {
    epi_de_state *s = self->state;
    if (s->between || child->status.ended) return false;
    const int32_t priority = priority_of(self, &epi_de_slots(&s->queue)[child->rank]);
    return epi_de_retime(&s->queue, child->rank, priority, (epi_tag){from, 1}, to);
}

epi_time epi_de_next_time(epi_actor *self) {
    const epi_de_queue *q = &((epi_de_state *)self->state)->queue;
    epi_time own = epi_list_count(&q->present) ? self->inside->now.time : EPI_NEVER;
    if (epi_de_has_future(q)) own = epi_de_first_tag(q).time;
    if (!self->parent) return own;
    const epi_time outer = epi_local_time(self, epi_next_time(self->parent));
    return own < outer ? own : outer;
}

epi_time epi_de_upcoming(epi_actor *self) {
    const epi_de_queue *q = &((epi_de_state *)self->state)->queue;
    return epi_de_has_future(q) ? epi_de_first_tag(q).time : self->inside->now.time;
}

/* Serving */

/* Fires an actor, and again for as long as it is ready and has tokens waiting. */
static void serve(epi_actor *child) {
    int64_t fruitless = 0;
    for (int32_t fewest = INT32_MAX; epi_react(child);) {
        if (child->status.waiting == 0 || child->status.ended) return;
        if (child->status.waiting < fewest)
            fewest = child->status.waiting;
        else if (++fruitless >= child->run->settings.max_microsteps)
            epi_de_fail_unread(child);
    }
}

/* Halfway to the limit, starts to note who is involved; past it, fails. */
static void watch(epi_actor *self, epi_de_state *s, int64_t count, const char *what) {
    const int64_t limit = self->run->settings.max_microsteps;
    epi_poll(self->cx);
    if (count <= limit / 2 + 1) s->suspect_from = s->queue.serial - 1;
    if (count > limit || count >= INT32_MAX - 1) epi_de_fail_endless(self, what);
}

/* Serves every event of the first tag. Returns whether the last was one for the composite itself,
 * which fires nothing. */
static bool serve_tag(epi_actor *self, epi_de_state *s) {
    epi_de_queue *q = &s->queue;
    epi_run *run = self->run;
    self->inside->now = epi_de_first_tag(q);
    if (self->inside->now.microstep > 1) watch(self, s, self->inside->now.microstep, "microsteps");
    s->serving = true;
    epi_actor *child = NULL;
    /* Each slot may have a turn before any counts as repetition. */
    int64_t repeats = -(int64_t)q->slots.count;
    int actor = epi_de_open_tag(self->cx, q);
    if (q->wheel.count >= EPI_DE_WORTH_PREFETCHING) epi_de_prefetcher_step(self, &s->prefetcher, q);
    for (; actor >= 0; actor = epi_de_take(q)) {
        if (++repeats > 0) watch(self, s, repeats, "events at one tag");
        child = &run->actors[actor];
        if (child == self || child->status.ended) continue;
        run->counters.events++;
        serve(child);
    }
    s->serving = false;
    return child == self;
}

void epi_de_serve_tag(epi_actor *self, epi_de_state *s) { serve_tag(self, s); }

static bool has_event_by(const epi_de_queue *q, epi_time limit) {
    return epi_de_has_future(q) && epi_de_first_tag(q).time <= limit;
}

/* An iteration is a tag, but stays open after an event for the composite itself. */
static void fire_top(epi_actor *self, epi_de_state *s) {
    const epi_clock *clock = self->inside;
    for (bool open = true; has_event_by(&s->queue, clock->stop); open = serve_tag(self, s))
        if (!open && (clock->stop_asked || clock->stale_order ||
                      !has_event_by(&s->queue, self->run->horizon) || !epi_run_on(self->run)))
            return;
}

static bool is_due_inside(const epi_actor *self, const epi_de_queue *q) {
    const epi_tag now = self->inside->now;
    return has_event_by(q, now.time) &&
           (!self->clock->has_microsteps || epi_de_first_tag(q).microstep <= now.microstep);
}

/* In a modal model, absence must not erase what another refinement has written. */
static void assert_absence(epi_actor *self, int port, int channel) {
    const epi_live_port *p = &self->ports[port];
    if (epi_domain_of(self) != EPI_DOMAIN_MODAL || channel >= p->senders ||
        !epi_is_fed(self, port) || epi_has_quirk(self, EPI_QUIRK_SILENCE_IS_UNKNOWN))
        return;
    for (int i = 0; i < p->out[channel].receivers.count; i++) {
        epi_channel *c = &self->run->channels[p->out[channel].receivers.items[i]];
        if (c->token.kind == EPI_UNKNOWN) epi_put(c, epi_absent());
    }
}

static void pass_outputs(epi_actor *self) {
    for (int port = 0; port < self->port_count; port++) {
        if (!(self->ports[port].flags & EPI_OUT)) continue;
        for (int channel = 0; channel < epi_width(self, port); channel++) {
            const epi_value token = epi_take(self, port, channel);
            if (epi_is_present(token))
                epi_send_at(self, port, channel, token);
            else
                assert_absence(self, port, channel);
        }
    }
}

static void fire_inside(epi_actor *self, epi_de_state *s) {
    epi_pass_inputs(self);
    while (is_due_inside(self, &s->queue)) {
        s->past_stop = self->inside->now.time > self->inside->stop;
        if (s->past_stop || !serve_tag(self, s) || self->clock->has_microsteps) break;
    }
    pass_outputs(self);
}

static bool has_outputs_left(const epi_actor *self) {
    for (int port = 0; port < self->port_count; port++)
        if (self->ports[port].flags & EPI_OUT)
            for (int channel = 0; channel < epi_width(self, port); channel++)
                if (epi_has_new(self, port, channel)) return true;
    return false;
}

/* The life cycle */

static void adopt_microstep(epi_actor *self) {
    if (self->clock->has_microsteps) self->inside->now.microstep = self->clock->now.microstep;
}

static void request_first_event(epi_actor *self, const epi_de_queue *q) {
    if (epi_de_has_future(q))
        epi_request_outward(self, epi_de_first_tag(q).time, epi_de_first_tag(q).microstep);
}

static void post_stop(epi_actor *self) {
    const epi_clock *clock = self->inside;
    if (clock->stop != EPI_NEVER && clock->stop >= clock->now.time)
        post_later(self, epi_de_stop_slot(self), (epi_tag){clock->stop, 1});
}

void epi_de_stop_moved(epi_actor *self, void *state, epi_time old) {
    if (self->parent) return;
    epi_de_queue *q = &((epi_de_state *)state)->queue;
    if (old != EPI_NEVER)
        epi_de_withdraw_later(self->cx, q, epi_de_stop_slot(self), (epi_tag){old, 1});
    post_stop(self);
}

void epi_de_start(epi_actor *self, void *state) {
    epi_de_state *s = state;
    epi_de_clear(self->cx, &s->queue);
    epi_de_order(self, &s->queue);
    s->serving = s->between = s->past_stop = false;
    if (self->parent) adopt_microstep(self);
    /* An actor may be sent a token before its own turn to start. */
    for (int i = 0; i < self->child_count; i++) self->children[i]->status.ended = false;
    for (int i = 0; i < self->child_count; i++) epi_start(self->children[i]);
    post_stop(self);
    if (!self->parent) return;
    request_first_event(self, &s->queue);
    s->between = true;
}

bool epi_de_ready(epi_actor *self, void *state) {
    epi_de_state *s = state;
    if (!self->parent) return true;
    s->between = s->serving = false; /* a modal model may have caught a failure in mid-tag */
    adopt_microstep(self);
    epi_de_drop_before(self->cx, &s->queue, self->inside->now.time);
    return true;
}

void epi_de_fire(epi_actor *self, void *state) {
    epi_de_state *s = state;
    if (self->inside->stale_order) epi_de_order(self, &s->queue);
    if (self->parent)
        fire_inside(self, s);
    else
        fire_top(self, s);
}

void epi_de_commit(epi_actor *self, void *state) {
    epi_de_state *s = state;
    if (s->past_stop) {
        epi_end(self);
    } else if (!self->parent) {
        if (!has_event_by(&s->queue, self->inside->stop)) epi_end(self);
    } else {
        if (has_outputs_left(self))
            epi_request_outward(self, self->inside->now.time, 1);
        else
            request_first_event(self, &s->queue);
        s->between = true;
    }
}

static const epi_directing directing = EPI_DE_DIRECTING(epi_de_arrived);

static const epi_param_def params[] = {EPI_DE_PARAMS};

const epi_class epi_de_director_class = {
    .name = "ptolemy.domains.de.kernel.DEDirector",
    .short_name = "DE",
    .doc = "Discrete events: fires an actor when a token reaches it or a time that it asked for "
           "comes, in order of time, microstep and data dependency.",
    EPI_PARAMS(params),
    EPI_DE_BEHAVIOUR,
    .start = epi_de_start,
    .fire = epi_de_fire,
    .directing = &directing,
    .tracing = &epi_de_tracing,
};
