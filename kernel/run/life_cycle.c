/* Taking one actor through start, prefire, fire and postfire. */
#include "kernel/run/internal.h"

/* The input flags that can keep an actor from being ready. */
enum { READINESS = EPI_NEEDED | EPI_TRIGGER | EPI_ENABLE | EPI_LACKS_INPUT };

void epi_fail(const epi_actor *a, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    epi_raise_list(a->cx, a->cx->fault, a->site, format, arguments);
}

void epi_start(epi_actor *a) {
    a->cx->site = a->site;
    a->status.started = a->status.ended = false;
    if (a->input_flags & EPI_PARAMETER) epi_restore_params(a);
    if (a->inside) {
        epi_reset_inside(a);
        epi_start_clock(a);
        a->inside->initializing = true;
    }
    if (a->def->start) a->def->start(a, a->state);
    if (a->inside) a->inside->initializing = false;
    a->status.started = true;
}

epi_rates epi_port_rates(epi_actor *a, int port) {
    const epi_port *p = &a->unit->ports[port];
    const epi_value *params = a->run->params;
    epi_rates rates = {1, 0};
    if (p->rate_param >= 0 && epi_is_present(params[p->rate_param]))
        rates.rate = epi_integer(a->cx, params[p->rate_param]);
    if (p->initial_param >= 0 && epi_is_present(params[p->initial_param]))
        rates.initial = epi_integer(a->cx, params[p->initial_param]);
    if (a->def->rates) a->def->rates(a, port, &rates);
    return rates;
}

static int channels_with(const epi_live_port *p, int tokens) {
    int count = 0;
    for (int i = 0; i < p->receivers; i++)
        count += epi_is_present(p->in[i].memory) || epi_channel_count(&p->in[i]) >= tokens;
    return count;
}

static bool port_is_ready(epi_actor *a, int port) {
    const epi_live_port *p = &a->ports[port];
    if (p->flags & EPI_NEEDED) {
        const bool rated = a->input_flags & EPI_HAS_RATES;
        return channels_with(p, rated ? epi_port_rates(a, port).rate : 1) == p->receivers;
    }
    if (p->flags & EPI_TRIGGER) return !epi_is_fed(a, port) || channels_with(p, 1) > 0;
    if (p->flags & EPI_ENABLE) {
        if (!p->receivers) return false;
        p->in->latched = epi_channel_take(p->in);
        return epi_any_true(a, port);
    }
    return true;
}

static bool ports_are_ready(epi_actor *a) {
    if (a->input_flags & EPI_LACKS_INPUT)
        epi_fail(a, "nothing is connected to the input '%s'",
                 a->def->ports[epi_missing_input(a->unit)].name);
    for (int i = 0; i < a->port_count; i++)
        if (!port_is_ready(a, i)) return false;
    return true;
}

static bool composite_is_ready(epi_actor *a) {
    for (int i = 0; a->input_flags & EPI_PARAMETER && i < a->input_count; i++)
        if (a->inputs[i].habits & EPI_HABIT_PARAMETER && a->inputs[i].token.kind == EPI_UNKNOWN)
            return false;
    /* A Continuous director may be ahead of its environment. */
    if (a->def->directing->domain != EPI_DOMAIN_CONTINUOUS) epi_follow_clock(a);
    return true;
}

bool epi_prefire(epi_actor *a) {
    a->cx->site = a->site;
    if (a->input_flags & READINESS && !ports_are_ready(a)) return false;
    if (a->inside && !composite_is_ready(a)) return false;
    return !a->def->ready || a->def->ready(a, a->state);
}

static inline void latch(epi_actor *a) {
    for (int i = 0; i < a->input_count; i++) {
        epi_channel *c = &a->inputs[i];
        if (!(c->habits & (EPI_HABIT_MANUAL | EPI_HABIT_PARAMETER)))
            c->latched = epi_channel_take(c);
    }
}

void epi_fire(epi_actor *a) {
    a->cx->site = a->site;
    for (int i = 0; a->input_flags & EPI_PARAMETER && i < a->port_count; i++)
        if ((a->ports[i].flags & (EPI_PARAMETER | EPI_MANUAL)) == EPI_PARAMETER) epi_update(a, i);
    latch(a);
    if (a->def->fire) a->def->fire(a, a->state);
}

static void record_inputs(epi_actor *a) {
    for (int i = 0; i < a->port_count; i++)
        if ((a->ports[i].flags & (EPI_RECORDED | EPI_MANUAL)) == EPI_RECORDED)
            for (int j = 0; j < epi_width(a, i); j++) epi_observe(a, i, j, epi_in_at(a, i, j));
}

bool epi_postfire(epi_actor *a) {
    a->cx->site = a->site;
    if (a->input_flags & EPI_RECORDED) record_inputs(a);
    if (a->inside && a->unit->probes.count) epi_record_probes(a);
    if (a->def->commit) a->def->commit(a, a->state);
    if (a->inside && a->inside->stop_asked) epi_end(a);
    return !a->status.ended;
}

static bool react_in_full(epi_actor *a) {
    if (!epi_prefire(a)) return false;
    epi_fire(a);
    epi_postfire(a);
    return true;
}

static inline bool has_all_inputs(const epi_actor *a) {
    for (int i = 0; i < a->input_count; i++)
        if (!epi_is_present(a->inputs[i].token) && !epi_is_present(a->inputs[i].memory))
            return false;
    return true;
}

__attribute__((noinline)) static bool react(epi_actor *a) {
    const epi_class *def = a->def;
    const unsigned flags = a->input_flags;
    if (flags & ((READINESS & ~EPI_NEEDED) | EPI_PARAMETER | EPI_RECORDED) || a->inside ||
        def->ready || (flags & EPI_NEEDED && (flags & EPI_HAS_RATES || !has_all_inputs(a))))
        return react_in_full(a);
    a->cx->site = a->site;
    latch(a);
    if (def->fire) def->fire(a, a->state);
    if (def->commit) def->commit(a, a->state);
    return true;
}

/* The commonest firing of all: an actor with one input, where at most one plain token waits. */
bool epi_react(epi_actor *a) {
    epi_channel *c = a->lone_input;
    if (!c || c->has_more || c->token.kind == EPI_SMOOTH || c->memory.kind != EPI_ABSENT)
        return react(a);
    a->cx->site = a->site;
    c->latched = c->token;
    c->token.kind = EPI_ABSENT;
    a->status.waiting = 0;
    a->def->fire(a, a->state);
    if (a->def->commit) a->def->commit(a, a->state);
    return true;
}
