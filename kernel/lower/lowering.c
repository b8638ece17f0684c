/* Running `lower` hooks, and carrying symbolic values from actor to actor. */
#include "kernel/lower/lowering.h"

#include "kernel/tape/graph.h"
#include "kernel/trace/tracer.h"

static const epi_symbolic absent = {EPI_ABSENT, 0}, unknown = {EPI_UNKNOWN, 0};

static void span_receivers(const epi_actor *composite, int *first, int *end) {
    const epi_unit *unit = composite->unit;
    if (unit->receivers && unit->first_receiver < *first) *first = unit->first_receiver;
    if (unit->receivers && unit->first_receiver + unit->receivers > *end)
        *end = unit->first_receiver + unit->receivers;
    for (int i = 0; i < composite->child_count; i++)
        if (composite->children[i]->inside) span_receivers(composite->children[i], first, end);
}

static void gather_variables(epi_lowering *l, epi_actor *a) {
    for (int i = 0; epi_shares_steps(a) && i < a->child_count; i++)
        gather_variables(l, a->children[i]);
    if (!a->def->stepping || !a->def->stepping->variables) return;
    epi_variable *variables;
    const int count = a->def->stepping->variables(a, &variables);
    const epi_term zero = epi_tape_constant(l->tape, 0);
    for (int i = 0; i < count; i++) {
        const epi_term state = epi_tape_leaf(l->tape, EPI_OP_STATE);
        EPI_APPEND(l->cx, l->variables,
                   (epi_lowered_variable){&variables[i], a, state, zero, zero});
    }
}

void epi_lowering_forget(epi_lowering *l, int first, int count) {
    const epi_model *model = l->director->run->model;
    for (int i = first; i < first + count; i++) {
        const epi_ints *senders = &model->receivers.items[i].senders;
        bool is_fed = false;
        for (int j = 0; j < senders->count; j++)
            is_fed |= model->senders.items[senders->items[j]].at.unit != l->director->unit->index;
        l->symbolics[i - l->first_receiver] = is_fed ? unknown : absent;
    }
}

static void start_symbolics(epi_lowering *l) {
    int end = 0;
    l->first_receiver = l->director->run->model->receivers.count;
    span_receivers(l->director, &l->first_receiver, &end);
    l->receivers = end > l->first_receiver ? end - l->first_receiver : 0;
    l->symbolics = EPI_NEW(l->cx, epi_symbolic, l->receivers);
    epi_lowering_forget(l, l->first_receiver, l->receivers);
}

void epi_lowering_turn_to(epi_lowering *l, int rank) {
    epi_lowered_child **child = &l->children[rank];
    if (*child == &l->undescribed || *child == &l->plain)
        *child = memcpy(epi_alloc(l->cx, sizeof **child), *child, sizeof **child);
    l->child = *child;
    l->rank = rank;
}

epi_lowering *epi_lowering_new(epi_actor *director, epi_lowering_manner manner) {
    epi_ctx *cx = director->cx;
    epi_lowering *l = EPI_NEW(cx, epi_lowering, 1);
    *l = (epi_lowering){.cx = cx, .director = director, .manner = manner, .tape = epi_tape_new(cx)};
    l->undescribed.unlowered = l->plain.is_described = true;
    l->children = EPI_NEW(cx, epi_lowered_child *, director->child_count);
    for (int i = 0; i < director->child_count; i++) {
        const int first = l->variables.count;
        l->children[i] = &l->undescribed;
        gather_variables(l, director->children[i]);
        if (l->variables.count == first) continue;
        epi_lowering_turn_to(l, i);
        l->child->first_variable = first;
        l->child->variable_count = l->variables.count - first;
    }
    start_symbolics(l);
    epi_tape_reserve(l->tape, l->receivers);
    return l;
}

/* Symbolic values */

epi_tape *epi_lower_tape(epi_lowering *l) { return l->tape; }
bool epi_lower_is_second_pass(const epi_lowering *l) { return l->second_pass; }

epi_symbolic epi_lower_channel(epi_lowering *l, const epi_channel *channel) {
    return l->symbolics[channel - l->director->run->channels - l->first_receiver];
}

void epi_lower_put(epi_lowering *l, const epi_channel *channel, epi_symbolic w) {
    if (w.kind > EPI_UNKNOWN && w.kind != channel->token_kind) {
        const epi_endpoint at = l->director->run->model->receivers.items[channel->index].at;
        const epi_port *port = &channel->reader->unit->ports[at.port];
        if (!(port->flags & EPI_RAW)) w = epi_symbolic_convert(w, port->type.type);
    }
    if (channel->kind == EPI_CELL && channel->has_many_senders) w = unknown;
    l->symbolics[channel->index - l->first_receiver] = w;
}

epi_symbolic epi_lower_in(epi_lowering *l, int port, int channel) {
    const epi_live_port *p = &l->actor->ports[port];
    if (channel >= p->receivers) return absent;
    if (!l->second_pass && p->flags & EPI_LATE && l->actor->unit->traits & EPI_NON_STRICT)
        return unknown;
    const epi_symbolic w = epi_lower_channel(l, &p->in[channel]);
    const bool takes_default =
        epi_symbolic_is_absent(w) && l->actor->unit->ports[port].default_param >= 0;
    return takes_default ? epi_lower_held(l, &p->in[channel].memory) : w;
}

void epi_lower_out(epi_lowering *l, int port, int channel, epi_symbolic w) {
    const epi_live_port *p = &l->actor->ports[port];
    if (channel >= p->senders) return;
    if (w.kind == EPI_UNKNOWN && l->second_pass) l->declined = true;
    const epi_ints *receivers = &p->out[channel].receivers;
    const epi_channel *channels = l->actor->run->channels;
    for (int i = 0; !l->second_pass && i < receivers->count; i++) {
        if (i + EPI_AHEAD < receivers->count)
            epi_prefetch(&channels[receivers->items[i + EPI_AHEAD]], 1);
        epi_lower_put(l, &channels[receivers->items[i]], w);
    }
}

bool epi_lower_has_sent(epi_lowering *l, int port) {
    const epi_live_port *p = &l->actor->ports[port];
    if (!l->second_pass || l->tracer || !p->senders || !p->out->receivers.count) return false;
    const epi_channel *c = &l->actor->run->channels[p->out->receivers.items[0]];
    return l->actor->parent->def->directing->receivers == EPI_CELL && epi_lower_channel(l, c).term;
}

void epi_lower_pass(epi_lowering *l, unsigned direction) {
    for (int i = 0; i < l->actor->port_count; i++) {
        const epi_live_port *p = &l->actor->ports[i];
        if ((p->flags & (direction | EPI_PARAMETER)) != direction) continue;
        for (int j = 0; j < p->senders && !(l->second_pass && direction == EPI_IN); j++)
            epi_lower_out(l, i, j, epi_lower_in(l, i, j));
    }
}

static void set_outputs(epi_lowering *l, epi_symbolic w) {
    for (int i = 0; i < l->actor->port_count; i++)
        for (int j = 0; l->actor->ports[i].flags & EPI_OUT && j < epi_fanout(l->actor, i); j++)
            epi_lower_out(l, i, j, w);
}

static bool outputs_are_known(epi_lowering *l) {
    const epi_actor *a = l->actor;
    for (const epi_live_port *p = a->ports; p < a->ports + a->port_count; p++)
        for (int i = 0; p->flags & EPI_OUT && i < p->senders; i++)
            for (int j = 0; j < p->out[i].receivers.count; j++) {
                const epi_channel *c = &a->run->channels[p->out[i].receivers.items[j]];
                if (epi_lower_channel(l, c).kind == EPI_UNKNOWN && c->kind == EPI_CELL)
                    return false;
            }
    return true;
}

/* Hooks */

static int absent_channels(epi_lowering *l, int port) {
    int count = 0;
    for (int i = 0; i < epi_width(l->actor, port); i++)
        count += epi_symbolic_is_absent(epi_lower_in(l, port, i));
    return count;
}

static bool is_never_ready(epi_lowering *l) {
    const epi_actor *a = l->actor;
    for (int i = 0; i < a->port_count; i++) {
        const unsigned flags = a->ports[i].flags;
        if (flags & EPI_NEEDED && absent_channels(l, i)) return true;
        if (flags & EPI_TRIGGER && epi_is_fed(a, i) && absent_channels(l, i) == epi_width(a, i))
            return true;
        if (flags & EPI_ENABLE) {
            const epi_symbolic enable = epi_lower_in(l, i, 0);
            if (enable.kind == EPI_BOOL) epi_lower_alarm(l, enable);
            if (enable.kind != EPI_UNKNOWN) return true;
        }
    }
    return false;
}

/* An input that is not on the tape may be absent, and then the actor is not ready. */
static bool may_be_unready(epi_lowering *l) {
    for (int i = 0; i < l->actor->port_count; i++) {
        if (!(l->actor->ports[i].flags & (EPI_NEEDED | EPI_TRIGGER | EPI_ENABLE))) continue;
        for (int j = 0; j < epi_width(l->actor, i); j++)
            if (epi_lower_in(l, i, j).kind == EPI_UNKNOWN) return true;
    }
    return false;
}

static bool is_steered_by_port(epi_lowering *l) {
    for (int i = 0; i < l->actor->port_count; i++)
        if (l->actor->ports[i].flags & EPI_PARAMETER && !(l->actor->ports[i].flags & EPI_LATE) &&
            absent_channels(l, i) < epi_width(l->actor, i))
            return true;
    return false;
}

bool epi_lower_by_hook(epi_lowering *l, epi_actor *a) {
    if (!a->def->lower) return false;
    if (!is_steered_by_port(l)) return a->def->lower(l, a);
    if (epi_lower_reason(l))
        *epi_lower_reason(l) = "a continuous signal sets one of its parameters; use an Expression "
                               "with that signal as an input";
    return false;
}

static bool run_hook(epi_lowering *l) {
    epi_actor *a = l->actor;
    if (a->parent != l->director) epi_lower_assume(l, &a->status.ended, sizeof a->status.ended);
    if (a->status.ended || is_never_ready(l)) {
        epi_lower_idle_suggestion(l);
        return true;
    }
    if (may_be_unready(l)) return false;
    return l->tracer ? epi_tracer_react(l->tracer, a) : epi_lower_by_hook(l, a);
}

/* Whatever depends on such an actor finds its symbolic values unknown, and declines for itself. */
static bool may_stand_by(const epi_lowering *l, const epi_actor *a) {
    return l->manner == EPI_LOWER_SMOOTHLY && !l->tracer && a->parent != l->director &&
           !a->def->stepping && epi_domain_of(a) == EPI_DOMAIN_CONTINUOUS && !epi_shares_steps(a);
}

bool epi_lower_child(epi_lowering *l, epi_actor *child, epi_symbolic active) {
    epi_actor *const outer = l->actor;
    const epi_term outer_active = l->active;
    const bool outer_declined = l->declined;
    l->actor = child;
    l->declined = false;
    if (active.kind == EPI_BOOL)
        l->active = outer_active ? epi_tape_op(l->tape, EPI_OP_AND, outer_active, active.term, 0)
                                 : active.term;
    child->cx->site = child->site;
    if (!l->second_pass) set_outputs(l, absent);
    bool lowered = run_hook(l) && !l->declined;
    if (l->second_pass)
        lowered = lowered && outputs_are_known(l);
    else if (!lowered)
        set_outputs(l, unknown);
    if (l->second_pass && l->verdicts) l->verdicts[child->unit->index].has_declined = !lowered;
    if (l->second_pass && !lowered && may_stand_by(l, child)) {
        lowered = l->child->has_bystander = true;
        l->child->has_own_bystander |= !epi_is_hidden_probe(child->run->model, child->unit);
    }
    l->actor = outer;
    l->active = outer_active;
    l->declined = outer_declined;
    return lowered;
}

static void lower_outputs(epi_lowering *l, epi_actor *child) {
    l->second_pass = false;
    epi_lower_child(l, child, absent);
}

static void lower_declarations(epi_lowering *l, epi_actor *child) {
    epi_lowered_child *lowered = l->child;
    l->second_pass = true;
    lowered->had_ended = child->status.ended;
    lowered->is_described = epi_lower_child(l, child, absent);
    lowered->unlowered = !lowered->is_described || lowered->has_bystander;
    if (lowered->is_described) return;
    /* Its holds stay, since its outputs may still be a good guess. */
    lowered->watchers.count = lowered->alarms.count = lowered->clocks.count = 0;
    lowered->impacts.count = lowered->pasts.count = 0;
    lowered->longest_step = 0;
    for (int i = 0; i < lowered->variable_count; i++) {
        epi_lowered_variable *v = &l->variables.items[lowered->first_variable + i];
        v->rate = v->active = epi_tape_constant(l->tape, 0);
    }
}

static bool has_same_bytes(const void *a, const void *b) {
    return memcmp(a, b, sizeof(epi_lowered_child)) == 0;
}

static void run_pass(epi_lowering *l, epi_actor *child,
                     void (*pass)(epi_lowering *l, epi_actor *child)) {
    epi_lowered_child **kept = &l->children[child->rank], draft;
    const bool is_shared = *kept == &l->undescribed || *kept == &l->plain;
    l->child = is_shared ? memcpy(&draft, *kept, sizeof draft) : *kept;
    l->rank = child->rank;
    pass(l, child);
    l->child = NULL;
    if (!is_shared || has_same_bytes(&draft, *kept)) return;
    *kept = has_same_bytes(&draft, &l->plain)
                ? &l->plain
                : memcpy(epi_alloc(l->cx, sizeof draft), &draft, sizeof draft);
}

void epi_lowering_outputs(epi_lowering *l, epi_actor *child) { run_pass(l, child, lower_outputs); }

void epi_lowering_declarations(epi_lowering *l, epi_actor *child) {
    run_pass(l, child, lower_declarations);
}

bool epi_lower_timed(epi_lowering *l, epi_actor *a) { return true; }

bool epi_lower_reactive(epi_lowering *l, epi_actor *a) {
    for (int i = 0; i < a->port_count; i++) {
        const bool waits = l->second_pass || !(a->ports[i].flags & EPI_LATE);
        if (a->ports[i].flags & EPI_IN && waits && absent_channels(l, i) < epi_width(a, i))
            return false;
    }
    return true;
}
