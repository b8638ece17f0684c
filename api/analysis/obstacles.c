/* The parts of a model that its tape hides or leaves out, and naming them. */
#include "api/analysis/dynamics.h"

#include "kernel/equations/equations.h"
#include "kernel/tape/graph.h"

_Noreturn void epi_refuse_part(const epi_dynamics *d, const epi_actor *actor, const char *reason) {
    const bool is_linear = d->analysis->question == EPICYCLE_LINEARIZE;
    const bool is_hidden = actor->def == &epi_equations_class && actor->site->parent->parent;
    epi_raise_at(
        d->cx, EPI_FAULT_UNSUPPORTED, is_hidden ? actor->site->parent : actor->site, "%s: %s",
        is_linear ? "this cannot be linearised" : "the steady state of this cannot be found",
        reason);
}

static epi_kind kind_at(const epi_dynamics *d, const epi_channel *c) {
    return epi_lower_channel(d->l, c).kind;
}

/* The port of a sender, which is a gate if signals pass through it as they are. */
typedef struct {
    const epi_actor *actor;
    const epi_live_port *gate;
} source;

static source source_of(const epi_dynamics *d, const epi_channel *c, int index) {
    const epi_run *run = d->l->director->run;
    const epi_ints *senders = &run->model->receivers.items[c->index].senders;
    if (index >= senders->count) return (source){0};
    const epi_endpoint at = run->model->senders.items[senders->items[index]].at;
    const epi_actor *actor = &run->actors[at.unit];
    return (source){actor, epi_shares_steps(actor) ? &actor->ports[at.port] : NULL};
}

/* What is off the tape */

static const epi_channel *unknown_among(const epi_dynamics *d, const epi_channel *channels,
                                        int count) {
    for (int i = 0; i < count; i++)
        if (kind_at(d, &channels[i]) == EPI_UNKNOWN) return &channels[i];
    return NULL;
}

_Noreturn void epi_refuse_unknown(const epi_dynamics *d, const epi_actor *actor) {
    const epi_channel *c = unknown_among(d, actor->inputs, actor->input_count);
    bool *is_seen = EPI_NEW(d->cx, bool, actor->run->model->receivers.count);
    while (c && !is_seen[c->index] && source_of(d, c, 0).actor) {
        const source s = source_of(d, c, 0);
        is_seen[c->index] = true;
        actor = s.actor;
        c = s.gate ? unknown_among(d, s.gate->in, s.gate->receivers)
                   : unknown_among(d, actor->inputs, actor->input_count);
    }
    const char *dot = strrchr(actor->def->name, '.');
    const bool has_formula = actor->def == &epi_equations_class ||
                             epi_same(actor->def->name, "ptolemy.actor.lib.Expression");
    epi_refuse_part(
        d, actor,
        has_formula ? "it calls a function that has no derivative here"
        : actor->inside
            ? "what it does between events is not known as a formula"
            : epi_format(
                  d->cx,
                  "what a block of the class %s does between events is not known as a formula",
                  dot ? dot + 1 : actor->def->name));
}

/* What is sampled */

typedef struct {
    epi_dynamics *d;
    bool *detects;           /* by unit: its events tell when something happens, and not how much */
    bool *is_seen;           /* by unit */
    const epi_actor **found; /* by unit */
    int depth;
} search;

enum { DEEPEST = 4000 };

static const epi_actor *behind_actor(search *s, const epi_actor *a);

static bool symbolic_moves(const epi_dynamics *d, epi_symbolic w) {
    bool moves = d->moves[w.term];
    for (int i = 0; w.array && i < w.array->count; i++) moves |= d->moves[w.array->terms[i]];
    return moves;
}

/* The sampler behind the events that arrive at some channels, or NULL. */
static const epi_actor *behind_events(search *s, const epi_channel *channels, int count) {
    const epi_actor *found = NULL;
    if (s->depth == DEEPEST) return channels->reader;
    s->depth++;
    for (int i = 0; i < count; i++) {
        source from;
        for (int k = 0; !found && kind_at(s->d, &channels[i]) <= EPI_UNKNOWN &&
                        (from = source_of(s->d, &channels[i], k)).actor;
             k++)
            found = from.gate ? behind_events(s, from.gate->in, from.gate->receivers)
                              : behind_actor(s, from.actor);
    }
    s->depth--;
    return found;
}

static const epi_actor *behind_actor(search *s, const epi_actor *a) {
    const int unit = a->unit->index;
    if (s->is_seen[unit] || s->detects[unit]) return s->found[unit];
    s->is_seen[unit] = true;
    bool samples = false;
    for (int i = 0; i < a->input_count; i++)
        samples |= symbolic_moves(s->d, epi_lower_channel(s->d->l, &a->inputs[i]));
    for (int i = 0; i < a->def->param_count; i++)
        samples |= s->d->follows_input[a->unit->first_param + i];
    return s->found[unit] = samples ? a : behind_events(s, a->inputs, a->input_count);
}

static const epi_actor *behind_parameter(search *s, const epi_param *param) {
    const epi_run *run = s->d->l->director->run;
    const epi_actor *found = NULL;
    if (param->owner >= 0 && param->node->flags & EPI_NODE_PORT_PARAMETER)
        found = behind_events(s, run->actors[param->owner].inputs,
                              run->actors[param->owner].input_count);
    for (int i = 0; !found && i < run->model->units.count; i++)
        if (epi_same(run->actors[i].def->name, "ptolemy.actor.lib.SetVariable") &&
            epi_shares_steps(run->actors[i].parent))
            found = behind_actor(s, &run->actors[i]);
    return found;
}

/* A boolean is a mode, and what an event of the actor's own has latched is part of one. */
static const epi_actor *behind_hold(search *s, const epi_hold *hold, bool is_parameter) {
    const epi_run *run = s->d->l->director->run;
    if (!hold->token || hold->kind <= EPI_BOOL) return NULL;
    if (is_parameter)
        return behind_parameter(s, &run->model->params.items[hold->token - run->params]);
    const epi_actor *a = hold->actor;
    const bool is_own =
        !a->inside && (uintptr_t)hold->token - (uintptr_t)a->state < a->def->state.size;
    return is_own ? behind_actor(s, a) : behind_events(s, a->inputs, a->input_count);
}

static bool mark_holds(search *s, const epi_holds_list *holds, bool are_parameters) {
    epi_dynamics *d = s->d;
    bool is_news = false;
    for (const epi_hold *hold = holds->items; hold && hold < holds->items + holds->count; hold++) {
        if (d->moves[hold->term] || d->ties[hold->term]) continue;
        d->samplers[hold->term] = behind_hold(s, hold, are_parameters);
        is_news |= d->moves[hold->term] = d->samplers[hold->term];
    }
    return is_news;
}

static bool spread(const epi_dynamics *d) {
    bool is_news = false;
    for (epi_term term = 1; term < d->size; term++) {
        const epi_tape_node *node = epi_tape_at(d->l->tape, term);
        const epi_term *x = node->operands;
        const epi_tie *tie = d->ties[term];
        const bool moves =
            node->op == EPI_OP_STATE || d->moves[x[0]] || d->moves[x[1]] || d->moves[x[2]] ||
            (tie && (tie->kind == EPI_TIE_LOOP || !tie->term || d->moves[tie->term]));
        is_news |= moves && !d->moves[term];
        d->moves[term] |= moves;
    }
    return is_news;
}

void epi_find_movement(epi_dynamics *d) {
    const epi_lowering *l = d->l;
    const int units = l->director->run->model->units.count;
    search s = {d, EPI_NEW(d->cx, bool, units), EPI_NEW(d->cx, bool, units),
                EPI_NEW(d->cx, const epi_actor *, units)};
    for (int i = 0; i < d->system.guards.count; i++)
        if (d->system.guards.items[i].owner)
            s.detects[d->system.guards.items[i].owner->unit->index] = true;
    d->moves = EPI_NEW(d->cx, bool, d->size);
    d->samplers = EPI_NEW(d->cx, const epi_actor *, d->size);
    for (int i = 0; i < d->inputs.count; i++) d->moves[d->inputs.items[i].term] = true;
    for (bool is_news = true; is_news;) {
        memset(s.is_seen, 0, (size_t)units);
        is_news = spread(d);
        is_news |= mark_holds(&s, &l->params, true);
        for (int i = 0; i < l->director->child_count; i++)
            is_news |= mark_holds(&s, &l->children[i]->holds, false);
    }
}
