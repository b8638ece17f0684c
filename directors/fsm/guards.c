/* Reading inputs, and evaluating guards on them. */
#include "directors/fsm/hybrid.h"

static epi_value take_input(epi_actor *m, const epi_machine_input *input) {
    const int port = input->port, channel = input->channel;
    if (m->ports[port].flags & EPI_PARAMETER) {
        if (m->ports[port].flags & EPI_MANUAL) epi_update(m, port);
        return epi_in(m, port);
    }
    /* A smooth token that the port only remembers is no event. */
    if (epi_has_new(m, port, channel) || m->unit->ports[port].default_param >= 0)
        return epi_take(m, port, channel);
    return epi_known(m, port, channel) ? epi_absent() : epi_unknown();
}

static bool is_under_sdf(const epi_actor *m) {
    while (epi_domain_of(m) == EPI_DOMAIN_MODAL) m = m->parent;
    return epi_domain_of(m) == EPI_DOMAIN_SDF;
}

/* Empties a queue. Under SDF the latest token counts, and the array has them all, latest first. */
static epi_value take_all(epi_actor *m, const epi_machine_input *input, epi_value *array) {
    const int count = epi_channel_count(&m->ports[input->port].in[input->channel]);
    epi_value *tokens = EPI_NEW(m->cx, epi_value, count);
    for (int i = count - 1; i >= 0; i--) tokens[i] = epi_take(m, input->port, input->channel);
    if (!is_under_sdf(m)) return tokens[count - 1];
    *array = epi_array(m->cx, tokens, count);
    return tokens[0];
}

void epi_machine_fall_back(epi_actor *m) {
    const epi_machine *p = m->plan;
    for (int i = 0; i < p->fallbacks.count; i++) {
        const epi_fallback *fallback = &p->fallbacks.items[i];
        const epi_value v =
            fallback->param < 0 ? fallback->constant : m->run->params[fallback->param];
        const int first = fallback->local - fallback->local % EPI_LOCALS_PER_INPUT;
        if (epi_is_present(v) && !epi_is_true(epi_locals(m)[first + EPI_LOCAL_IS_PRESENT]))
            epi_locals(m)[fallback->local] = v;
    }
}

void epi_machine_read(epi_actor *m) {
    const epi_machine *p = m->plan;
    epi_value *locals = epi_locals(m);
    for (int i = 0; i < p->inputs.count; i++, locals += EPI_LOCALS_PER_INPUT) {
        const epi_machine_input *input = &p->inputs.items[i];
        epi_value v;
        if (p->multirate && epi_has_new(m, input->port, input->channel))
            v = take_all(m, input, &locals[EPI_LOCAL_ARRAY]);
        else if (p->multirate && epi_is_true(locals[EPI_LOCAL_IS_PRESENT]))
            continue; /* read earlier in this firing */
        else
            v = take_input(m, input);
        locals[EPI_LOCAL_IS_PRESENT] = v.kind == EPI_UNKNOWN ? v : epi_bool(epi_is_present(v));
        locals[EPI_LOCAL_PORT] = locals[EPI_LOCAL_CHANNEL] = v;
    }
    epi_machine_fall_back(m);
}

static bool timeout(epi_actor *m, double delay) {
    epi_machine_state *s = m->state;
    if (isnan(delay)) epi_raise(m->cx, "the argument of timeout is NaN");
    const epi_time now = epi_now(m);
    const epi_time due = epi_time_add(s->entered, epi_time_nearest(delay, m->run->resolution));
    if (now >= due && epi_microstep(m) > 0) {
        if (m->cache) epi_memory_of(m)->timed_out = epi_bool(true);
        return true;
    }
    if (s->phase == EPI_PEEKING || s->phase == EPI_REHEARSING || due == EPI_NEVER) return false;
    if (now >= due) {
        epi_request_tag(m, now, 1);
    } else if (s->alarm > due || s->alarm <= now) {
        s->alarm = due;
        epi_request_tag(m, due, 1);
    }
    return false;
}

static bool probability(epi_actor *m, double chance) {
    epi_machine_state *s = m->state;
    const double from = s->share;
    s->share += chance;
    return from <= s->draw && s->draw < s->share;
}

static epi_value call(const epi_frame *frame, int index, const epi_value *arguments, int count) {
    epi_actor *m = frame->user;
    if (count != 1)
        epi_raise(m->cx, "%s takes one argument", index == EPI_TIMEOUT ? "timeout" : "probability");
    const double x = epi_real(m->cx, arguments[0]);
    return epi_bool(index == EPI_TIMEOUT ? timeout(m, x) : probability(m, x));
}

epi_value epi_machine_evaluate(epi_actor *m, const epi_code *code) {
    const epi_frame frame = {m->run->params, epi_locals(m), call, m};
    return epi_code_run(m->cx, code, &frame);
}

epi_value epi_guard_value(epi_actor *m, const epi_transition *t) {
    if (!t->code) return epi_bool(true);
    m->cx->site = &t->node->site;
    const epi_value v =
        epi_machine_of(m)->hybrid ? epi_part_value(m, t->part) : epi_machine_evaluate(m, t->code);
    if (t->mistake && !epi_is_present(v) &&
        (int)v.detail == epi_error_local(epi_machine_of(m), EPI_UNDEFINED_NAME))
        epi_raise(m->cx, "%s", t->mistake);
    if (v.kind == EPI_NIL) return epi_bool(false);
    if (epi_is_present(v) && v.kind != EPI_BOOL)
        epi_raise(m->cx, "the guard of %s must be true or false, but is %s", t->label,
                  epi_print(m->cx, v));
    return v;
}

epi_value epi_guard_peek(epi_actor *m, const epi_transition *t) {
    epi_machine_state *s = m->state;
    const epi_machine_phase phase = s->phase;
    s->phase = EPI_PEEKING;
    const epi_value v = epi_guard_value(m, t);
    s->phase = phase;
    return v;
}
