/* From a lowering to the system that solvers take, and to a list of what is not in it. */
#include "directors/continuous/locating.h"
#include "kernel/tape/graph.h"

static void claim(epi_survey *s, epi_term term, const epi_actor *owner) {
    if (s->system.owners && !s->system.owners[term]) s->system.owners[term] = owner;
}

static void find_unlowered(epi_survey *s, epi_actor *a) {
    const epi_stepping *stepping = a->def->stepping;
    if (stepping && stepping->guards) EPI_APPEND(s->l->cx, s->guarded, a);
    for (int i = 0; epi_shares_steps(a) && i < a->child_count; i++)
        find_unlowered(s, a->children[i]);
}

/* `states` are those of the actor. */
static void ask_nominals(epi_ctx *cx, epi_actor *a, epi_system_state *states) {
    epi_variable *first;
    const int count = a->def->stepping->variables(a, &first);
    double *nominals = EPI_NEW(cx, double, count);
    a->def->stepping->nominals(a, nominals);
    for (int i = 0; i < count; i++) states[i].nominal = nominals[i];
}

static void add_parameters(epi_survey *s, const epi_holds_list *holds, int rank) {
    for (int i = 0; i < holds->count; i++) {
        const epi_hold *hold = &holds->items[i];
        const ptrdiff_t place = rank < 0 ? hold->token - s->l->director->run->params : i;
        EPI_APPEND(
            s->l->cx, s->system.parameters,
            (epi_system_parameter){hold->term, (uint64_t)(rank + 2) << 32 | (uint64_t)place});
    }
}

static void survey_child(epi_survey *s, epi_actor *actor) {
    epi_ctx *cx = s->l->cx;
    const epi_lowered_child *child = s->l->children[actor->rank];
    for (int i = 0; i < child->alarms.count; i++)
        claim(s, child->alarms.items[i].condition, child->alarms.items[i].actor);
    for (int i = 0; i < child->watchers.count; i++) {
        const epi_watcher *w = &child->watchers.items[i];
        const unsigned from = (w->direction == EPI_FALLING ? 0 : EPI_BELOW) |
                              (w->direction == EPI_RISING ? 0 : EPI_ABOVE);
        EPI_APPEND(cx, s->system.guards, (epi_system_guard){w->input, w->level, from, w->actor});
        claim(s, w->input, w->actor);
    }
    for (int i = child->first_variable; i < child->first_variable + child->variable_count; i++) {
        const epi_lowered_variable *v = &s->l->variables.items[i];
        EPI_APPEND(cx, s->system.states,
                   (epi_system_state){v->state, v->rate, v->actor, !child->is_described});
        claim(s, v->rate, v->actor);
        if (!child->is_described) EPI_APPEND(cx, s->unlowered_states, i);
    }
    for (int i = 0; i < child->pasts.count; i++) {
        EPI_APPEND(cx, s->pasts, child->pasts.items[i]);
        EPI_APPEND(cx, s->system.outputs, child->pasts.items[i].input);
    }
    for (int i = child->first_variable; i < child->first_variable + child->variable_count; i++) {
        epi_actor *a = (epi_actor *)s->l->variables.items[i].actor;
        if (a->def->stepping->nominals && (!i || s->l->variables.items[i - 1].actor != a))
            ask_nominals(cx, a, &s->system.states.items[i]);
    }
    for (int i = 0; i < child->impacts.count; i++)
        EPI_APPEND(cx, s->system.impacts, child->impacts.items[i]);
    for (int i = 0; i < child->seen.count; i++) {
        EPI_APPEND(cx, s->system.outputs, child->seen.items[i]);
        claim(s, child->seen.items[i], actor);
    }
    add_parameters(s, &child->holds, actor->rank);
    if (child->is_described) return;
    find_unlowered(s, actor);
    if (actor->def->stepping && actor->def->stepping->suggest) EPI_APPEND(cx, s->suggesting, actor);
}

static void add_alarms(epi_survey *s, const bool *shapes_steps, bool of_shapers) {
    for (int rank = 0; rank < s->l->director->child_count; rank++) {
        const epi_lowered_child *child = s->l->children[rank];
        for (int i = 0; shapes_steps[rank] == of_shapers && i < child->alarms.count; i++) {
            const epi_alarm alarm = child->alarms.items[i];
            EPI_APPEND(s->l->cx, s->system.guards,
                       (epi_system_guard){alarm.condition, .owner = alarm.actor});
        }
    }
}

static bool is_unlowered(const epi_survey *s, const epi_actor *a) {
    while (a != s->l->director && a->parent && a->parent != s->l->director) a = a->parent;
    return a == s->l->director || (a->parent && epi_is_unlowered_itself(s->l->children[a->rank]));
}

/* A signal's term belongs to the actor that computed it, and not to one that passed it on. */
static void survey_signal(epi_survey *s, int receiver) {
    epi_run *run = s->l->director->run;
    const epi_actor *reader = run->channels[receiver].reader;
    if (reader->def == &epi_probe_class && epi_is_hidden_probe(run->model, reader->unit)) return;
    const epi_symbolic w = epi_lower_channel(s->l, &run->channels[receiver]);
    const epi_term term = w.term;
    for (int i = 0; w.array && i < w.array->count && is_unlowered(s, reader); i++)
        EPI_APPEND(s->l->cx, s->system.outputs, w.array->terms[i]);
    const epi_ints *senders = &run->model->receivers.items[receiver].senders;
    if (!term || !senders->count) return;
    if (is_unlowered(s, reader)) EPI_APPEND(s->l->cx, s->system.outputs, term);
    if (!s->system.owners || s->system.owners[term]) return;
    epi_actor *sender = &run->actors[run->model->senders.items[senders->items[0]].at.unit];
    bool passes_on = sender->inside;
    for (int i = 0; !passes_on && i < sender->input_count; i++)
        passes_on = epi_lower_channel(s->l, &sender->inputs[i]).term == term;
    if (!passes_on) claim(s, term, sender);
}

/* Only those are put down to the owners of terms. */
static bool may_have_events(const epi_lowering *l) {
    for (int i = 0; i < l->director->child_count; i++) {
        const epi_lowered_child *child = l->children[i];
        if (child->watchers.count || child->alarms.count || child->impacts.count) return true;
    }
    return !epi_tape_is_smooth(l->tape);
}

/* An actor makes its inner terms just before those that it declares. */
static void claim_inner_terms(epi_survey *s, const struct epi_constrained *constrained) {
    const epi_actor **owners = s->system.owners;
    const int size = epi_tape_size(s->l->tape);
    owners[size] = s->l->director;
    for (int term = size - 1; term > 0; term--) claim(s, term, owners[term + 1]);
    for (int term = 1; constrained && constrained->free.owners && term < constrained->free_terms;
         term++)
        owners[term] = constrained->free.owners[term];
}

epi_survey epi_survey_of(const epi_engine *e) {
    epi_lowering *l = e->lowering;
    epi_survey s = {l, {l->tape, e->registers.values}};
    if (e->constrained || may_have_events(l))
        s.system.owners = EPI_NEW(l->cx, const epi_actor *, epi_tape_size(l->tape) + 1);
    for (int i = 0; i < l->receivers; i++) survey_signal(&s, l->first_receiver + i);
    for (int i = 0; i < l->director->child_count; i++) survey_child(&s, l->director->children[i]);
    add_alarms(&s, e->shapes_steps, true);
    add_alarms(&s, e->shapes_steps, false);
    add_parameters(&s, &l->params, -1);
    for (int i = 0; e->constrained && i < e->constrained->limit_count; i++)
        EPI_APPEND(l->cx, s.system.guards, e->constrained->limits[i]);
    if (s.system.owners) claim_inner_terms(&s, e->constrained);
    epi_system_find_jumps(l->cx, &s.system);
    return s;
}
