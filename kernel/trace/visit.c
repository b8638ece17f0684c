/* Tracing one child in one microstep, and its requests. */
#include "kernel/trace/tracer.h"

#include "kernel/support/actor_parts.h"

/* Time */

int epi_trace_microstep(const epi_lowering *l) { return l->tracer->microstep; }

bool epi_trace_is_due(const epi_lowering *l) {
    const epi_tracer *t = l->tracer;
    for (int i = 0; i < t->summonses.count; i++)
        if (t->summonses.items[i].rank == t->rank && !t->summonses.items[i].by) return true;
    return false;
}

epi_term epi_trace_ticks(epi_lowering *l, epi_term seconds) {
    const epi_term resolution = epi_trace_number(l, l->director->run->resolution);
    const epi_term ticks =
        seconds ? epi_trace_op(l, EPI_OP_DIVIDE, seconds, resolution) : resolution;
    l->tracer->is_spoilt |=
        !seconds || !epi_trace_holds(l, epi_trace_op(l, EPI_OP_ABS, ticks, 0), EPI_OP_LESS, 0x1p52);
    const epi_term whole = epi_trace_op(l, EPI_OP_FLOOR, ticks, 0);
    const epi_term rest = epi_trace_op(l, EPI_OP_SUBTRACT, ticks, whole);
    return epi_trace_op(l, EPI_OP_ADD, whole,
                        epi_trace_op(l, EPI_OP_LESS_EQUAL, epi_trace_number(l, 0.5), rest));
}

static void request_later(const epi_effect *effect, double ticks, epi_time now) {
    epi_request_tag(effect->target, now + (epi_time)ticks, effect->numbers[0]);
}

void epi_trace_request(epi_lowering *l, epi_term ticks, int microstep) {
    epi_tracer *t = l->tracer;
    epi_actor *child = l->director->children[t->rank];
    if (!l->second_pass) return;
    const epi_domain domain = epi_domain_of(l->actor);
    t->is_spoilt |= domain == EPI_DOMAIN_DE || domain == EPI_DOMAIN_SDF; /* it is theirs to meet */
    if (epi_trace_holds(l, ticks, EPI_OP_LESS_EQUAL, 0)) {
        const epi_summons summons = {
            t->rank, microstep > t->microstep ? microstep : t->microstep + 1, l->actor};
        EPI_APPEND(l->cx, t->summonses, summons);
        return;
    }
    t->is_spoilt |= !epi_trace_holds(l, ticks, EPI_OP_LESS, 0x1p53);
    epi_trace_effect(l, (epi_effect){request_later, child, {microstep}}, ticks);
}

/* Hooks */

static bool has_event(const epi_tracer *t, const epi_channel *c) {
    const int place = c->index - t->l.first_receiver;
    const epi_kind kind = t->l.symbolics[place].kind;
    return kind != EPI_UNKNOWN && kind != t->base->symbolics[place].kind;
}

/* What a port remembers of an event would be state. */
static bool remembers_event(const epi_tracer *t, const epi_actor *a) {
    for (int p = 0; p < a->port_count; p++)
        for (int i = 0; a->unit->ports[p].default_param >= 0 && i < epi_width(a, p); i++)
            if (has_event(t, &a->ports[p].in[i])) return true;
    return false;
}

/* Some composites record their probes themselves, as they fire. */
static bool records_probes(const epi_actor *a) {
    for (int i = 0; a->inside && i < a->unit->probes.count; i++)
        if (a->unit->probes.items[i]->rank < 0) return true;
    return false;
}

static bool needs_no_hooks(const epi_actor *a) {
    const epi_class *def = a->def;
    if (def->tracing) return !def->tracing->react;
    return !def->state.size && !def->commit && !def->ready && !(a->unit->traits & EPI_EAGER);
}

static bool holds_nested(const epi_actor *a) {
    const epi_tracing *tracing = a->def->tracing;
    const epi_domain domain = epi_domain_of(a);
    if (domain == EPI_DOMAIN_DE) return tracing->is_timeless || tracing->only_reads_time;
    return (domain == EPI_DOMAIN_CONTINUOUS || domain == EPI_DOMAIN_SDF) && tracing->is_timeless;
}

bool epi_can_trace_events(const epi_actor *a, const epi_actor *director) {
    const epi_tracing *tracing = a->def->tracing;
    if (!tracing || !tracing->react) return a->def->lower && needs_no_hooks(a);
    return a->parent == director || holds_nested(a);
}

bool epi_trace_as_lowered(epi_lowering *l, epi_actor *a) {
    const epi_tracer *t = l->tracer;
    if ((a->parent == l->director || a == t->honorary_child) && epi_trace_is_due(l)) return false;
    const bool only_passes_on = epi_domain_of_director(a) == EPI_DOMAIN_CONTINUOUS;
    for (int i = 0; !only_passes_on && !needs_no_hooks(a) && i < a->input_count; i++)
        if (has_event(t, &a->inputs[i])) return false;
    return epi_lower_by_hook(l, a);
}

bool epi_tracer_react(epi_tracer *t, epi_actor *a) {
    const epi_tracing *tracing = a->def->tracing;
    if (remembers_event(t, a) || records_probes(a)) return false;
    if (!tracing || !tracing->react) return epi_trace_as_lowered(&t->l, a);
    return a->parent == t->l.director || a == t->honorary_child || (!t->l.active && holds_nested(a))
               ? tracing->react(&t->l, a)
               : epi_trace_as_lowered(&t->l, a);
}

bool epi_trace_child(epi_lowering *l, epi_actor *child) {
    l->tracer->honorary_child = child;
    const bool is_traced = epi_lower_child(l, child, epi_symbolic_absent());
    l->tracer->honorary_child = NULL;
    return is_traced;
}

bool epi_can_trace_start(const epi_actor *a) {
    for (int p = 0; p < a->port_count; p++)
        if (a->ports[p].flags & EPI_PARAMETER && epi_is_fed(a, p)) return false;
    for (int i = 0; i < a->child_count; i++)
        if (!epi_can_trace_start(a->children[i])) return false;
    const epi_class *def = a->def;
    return !a->status.ended &&
           ((def->tracing && def->tracing->start) || (!def->start && !def->state.size));
}

bool epi_trace_start(epi_lowering *l, epi_actor *a) {
    for (int i = 0; i < a->child_count; i++)
        if (!epi_trace_start(l, a->children[i])) return false;
    epi_actor *outer = epi_lower_as(l, a);
    const bool has_started = !a->def->start || a->def->tracing->start(l, a);
    epi_lower_as(l, outer);
    return has_started;
}

static bool start_nothing(epi_lowering *l, epi_actor *a) { return true; }

const epi_tracing epi_traces_as_lowered = {.start = start_nothing};

static void observe(const epi_effect *effect, double value, epi_time now) {
    const int32_t *n = effect->numbers;
    epi_observe(effect->target, n[0], n[1], epi_scalar_token((epi_kind)n[2], value));
}

static bool record(epi_lowering *l, epi_actor *a) {
    for (int port = 0; l->second_pass && port < a->port_count; port++)
        for (int i = 0; i < epi_width(a, port); i++) {
            const epi_symbolic w = epi_lower_in(l, port, i);
            if (epi_symbolic_is_absent(w)) continue;
            if (!epi_trace_is_token(l, w)) return false;
            epi_trace_effect(l, (epi_effect){observe, a, {port, i, w.kind}}, w.term);
        }
    return true;
}

const epi_tracing epi_traces_as_recorder = {record};

/* What `lower` has declared: nothing that would have woken the child may be so. */

static bool is_assumed(const epi_lowered_child *child, const epi_assumption *wanted) {
    for (int i = 0; i < child->assumptions.count; i++)
        if (child->assumptions.items[i].bytes == wanted->bytes &&
            child->assumptions.items[i].size == wanted->size)
            return true;
    return false;
}

static bool is_reached(epi_lowering *l, const epi_watcher *w) {
    const epi_term previous = epi_trace_watch(l, w->watch, w->input);
    const epi_term product =
        epi_trace_op(l, EPI_OP_MULTIPLY, epi_trace_op(l, EPI_OP_SUBTRACT, previous, w->level),
                     epi_trace_op(l, EPI_OP_SUBTRACT, w->input, w->level));
    const epi_term is_near = epi_trace_op(l, EPI_OP_LESS_EQUAL, product, epi_trace_number(l, 0));
    const epi_term has_moved =
        epi_trace_op(l, EPI_OP_NOT, epi_trace_op(l, EPI_OP_EQUAL, previous, w->input), 0);
    return epi_trace_if(l, epi_trace_op(l, EPI_OP_AND, is_near, has_moved));
}

static void check_declarations(epi_tracer *t) {
    const epi_lowered_child *declared = &t->declared;
    t->is_spoilt |= declared->pasts.count > 0;
    for (int i = 0; i < declared->alarms.count; i++)
        t->is_spoilt |= epi_trace_if(&t->l, declared->alarms.items[i].condition);
    for (int i = 0; i < declared->watchers.count; i++)
        t->is_spoilt |= is_reached(&t->l, &declared->watchers.items[i]);
    for (int i = 0; i < declared->assumptions.count; i++)
        if (!is_assumed(t->base->children[t->rank], &declared->assumptions.items[i]))
            EPI_APPEND(t->l.cx, t->reaction.assumptions, declared->assumptions.items[i]);
}

static void forget_inside(epi_lowering *l, const epi_actor *a) {
    if (a->inside) epi_lowering_forget(l, a->unit->first_receiver, a->unit->receivers);
    for (int i = 0; i < a->child_count; i++) forget_inside(l, a->children[i]);
}

void epi_tracer_visit(epi_tracer *t, epi_actor *child, bool is_second_pass) {
    const epi_lowered_child *base = t->base->children[child->rank];
    t->rank = child->rank;
    t->declared = (epi_lowered_child){.first_variable = base->first_variable,
                                      .variable_count = base->variable_count};
    t->l.second_pass = is_second_pass;
    if (!is_second_pass) forget_inside(&t->l, child);
    t->is_spoilt |= !epi_lower_child(&t->l, child, epi_symbolic_absent());
    if (is_second_pass) check_declarations(t);
}
