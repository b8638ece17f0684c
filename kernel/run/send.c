/* Sending tokens to receivers, across composite boundaries, and to the record. */
#include "kernel/run/forecast.h"
#include "kernel/run/internal.h"
#include "kernel/support/quirks.h"

static epi_endpoint endpoint_of(const epi_channel *c) {
    return c->reader->run->model->receivers.items[c->index].at;
}

static const epi_port *port_of(const epi_channel *c) {
    return &c->reader->unit->ports[endpoint_of(c).port];
}

static bool needs_no_check(epi_value v, uint8_t token_kind) {
    return v.kind == token_kind || (v.kind == EPI_SMOOTH && token_kind == EPI_DOUBLE);
}

void epi_observe(epi_actor *a, int port, int channel, epi_value v) {
    const epi_observer *observer = &a->run->observer;
    if (!observer->record || !epi_is_present(v)) return;
    const epi_tag tag = {epi_global_now(a), a->clock->has_microsteps ? a->clock->now.microstep : 0};
    const int signal = a->unit->ports[port].first_signal + channel;
    if (a->run->sampler && epi_is_sampled(a, port)) {
        epi_forecast_add(a->run, (epi_forecast){v, tag, signal, a->run->sampler->unit->index});
        return;
    }
    if (epi_list_count(&a->run->forecasts)) epi_forecast_release(a->run, tag.time);
    observer->record(observer->user, signal, tag, v);
}

static void observe_channel(const epi_channel *c, epi_value v) {
    epi_observe(c->reader, endpoint_of(c).port, endpoint_of(c).channel, v);
}

void epi_record_probes(epi_actor *self) {
    for (int i = 0; i < self->unit->probes.count; i++) {
        const epi_actor *probe = &self->run->actors[self->unit->probes.items[i]->index];
        for (int j = 0; j < probe->input_count; j++) {
            epi_channel *c = &probe->inputs[j];
            if (c->kind != EPI_LATEST) continue;
            observe_channel(c, c->token);
            epi_channel_reset(c);
        }
    }
}

static inline void announce(epi_channel *c) {
    c->reader->status.waiting += !c->is_inside;
    epi_actor *director = epi_channel_director(c);
    const epi_directing *directing = director->def->directing;
    if (directing->arrived) directing->arrived(director, c);
}

static inline void enqueue(epi_channel *c, epi_value v) {
    if (c->habits & EPI_HABIT_PROBE) {
        observe_channel(c, v);
        return;
    }
    c->has_more = epi_is_present(c->token);
    if (c->has_more)
        epi_list_push_token(c->reader->cx, epi_channel_behind(c), v);
    else
        c->token = v;
    announce(c);
}

static const char *describe(epi_ctx *cx, epi_value v) {
    return epi_is_present(v) ? epi_print(cx, v) : "absent";
}

static void check_agreement(const epi_channel *c, epi_value v) {
    epi_ctx *cx = c->reader->cx;
    const epi_value old = c->token;
    if (epi_is_present(old) == epi_is_present(v)) {
        if (!epi_is_present(v) || epi_identical(old, v)) return;
        if (v.kind == EPI_DOUBLE && old.kind == EPI_DOUBLE && isnan(v.real) && isnan(old.real))
            return;
        if (epi_holds(cx, EPI_EQUAL, old, v)) return;
    }
    epi_raise(cx,
              "the signal at %s is already %s at this tag, and cannot become %s; under SR and "
              "Continuous a signal has one value at each tag",
              epi_site_path(cx, &port_of(c)->node->site), describe(cx, old), describe(cx, v));
}

static epi_value converted(epi_ctx *cx, epi_value v, const epi_typevar *port) {
    return (port->declared ? epi_convert : epi_convert_inferred)(cx, v, port->type);
}

__attribute__((always_inline)) static inline void put(epi_channel *c, epi_value v) {
    if (!needs_no_check(v, c->token_kind) && epi_is_present(v) && !(c->habits & EPI_HABIT_RAW))
        v = converted(c->reader->cx, v, &port_of(c)->type);
    if (c->kind == EPI_QUEUE) {
        if (epi_is_present(v)) enqueue(c, v);
    } else if (c->kind == EPI_LATEST || c->token.kind == EPI_UNKNOWN) {
        c->token = v;
    } else if (v.kind != EPI_UNKNOWN) {
        check_agreement(c, v);
    }
}

void epi_put(epi_channel *channel, epi_value v) { put(channel, v); }

static epi_value checked(const epi_actor *a, int port, epi_value v) {
    const epi_type *allowed = epi_port_type(a, port);
    if (a->inside || !allowed || allowed->kind == EPI_GENERAL || allowed->kind == EPI_UNKNOWN ||
        v.kind == EPI_NIL)
        return v;
    const epi_type *type = epi_type_of(a->cx, v);
    if (epi_type_fits(type, allowed)) return v;
    if (!epi_type_may_fit(a->cx, type, allowed))
        epi_fail(a, "cannot send %s, of type %s, from port '%s', whose type is %s",
                 epi_print(a->cx, v), epi_type_print(a->cx, type),
                 a->unit->ports[port].node->site.name, epi_type_print(a->cx, allowed));
    return converted(a->cx, v, &a->unit->ports[port].type);
}

/* Kept apart, so that a send to a sole receiver saves no registers. */
__attribute__((noinline)) static void send_to_all(epi_actor *a, int port, int channel,
                                                  epi_value v) {
    const epi_live_port *p = &a->ports[port];
    if (channel >= p->senders || channel < 0) return;
    if (!needs_no_check(v, p->token_kind) && epi_is_present(v)) v = checked(a, port, v);
    const epi_ints *receivers = &p->out[channel].receivers;
    for (int i = 0; i < receivers->count; i++) put(&a->run->channels[receivers->items[i]], v);
}

void epi_send_at(epi_actor *a, int port, int channel, epi_value v) {
    const int place = channel == 0 ? a->ports[port].sole : 0;
    epi_channel *sole = place ? &a->run->channels[place - 1] : NULL;
    if (sole && needs_no_check(v, sole->token_kind) && !epi_is_present(sole->token)) {
        sole->token = v;
        announce(sole);
    } else if (!sole || epi_is_present(v)) {
        send_to_all(a, port, channel, v);
    }
}

void epi_broadcast(epi_actor *a, int port, epi_value v) {
    for (int i = 0; i < epi_fanout(a, port); i++) epi_send_at(a, port, i, v);
}

void epi_clear(epi_actor *a, int port) {
    const epi_live_port *p = &a->ports[port];
    for (int i = 0; i < p->senders; i++)
        for (int j = 0; j < p->out[i].receivers.count; j++) {
            epi_channel *c = &a->run->channels[p->out[i].receivers.items[j]];
            if (c->kind != EPI_QUEUE)
                put(c, epi_absent());
            else if (c->token.kind && epi_has_quirk(a, EPI_QUIRK_CLEARS_QUEUES))
                epi_channel_reset(c);
        }
}

static void pass(epi_actor *self, unsigned direction) {
    for (int i = 0; i < self->port_count; i++) {
        const epi_live_port *p = &self->ports[i];
        if ((p->flags & (direction | EPI_PARAMETER)) != direction) continue;
        /* Refinements share their outputs, so one that never drives a port must leave it alone. */
        if (direction == EPI_OUT && !epi_is_fed(self, i) &&
            epi_domain_of(self) == EPI_DOMAIN_MODAL && self->unit->ports[i].default_param < 0)
            continue;
        for (int j = 0; j < p->receivers || j < p->senders; j++) {
            const bool latched = p->flags & EPI_ENABLE;
            epi_send_at(self, i, j, latched ? epi_in_at(self, i, j) : epi_take(self, i, j));
        }
    }
}

void epi_pass_inputs(epi_actor *self) { pass(self, EPI_IN); }
void epi_pass_outputs(epi_actor *self) { pass(self, EPI_OUT); }
