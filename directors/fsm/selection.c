/* Selecting one of the transitions that leave a state. */
#include "directors/fsm/machine.h"

static bool is_waiting(const epi_actor *m, const epi_transition *t) {
    for (int i = 0; i < t->mentions.count; i++) {
        const epi_machine_input *input = &epi_machine_of(m)->inputs.items[t->mentions.items[i]];
        if (!epi_known(m, input->port, input->channel)) return true;
    }
    return false;
}

static void withhold_outputs(epi_actor *m, const epi_transition *t) {
    for (int i = 0; i < t->output_actions.count; i++)
        epi_push_int(m->cx, &epi_state_of(m)->withheld, t->output_actions.items[i].port);
}

static const char *describe(epi_actor *m, const epi_transition *t) {
    const char *guard = t->guard ? epi_node_text(t->node, "guardExpression") : "true";
    return epi_format(m->cx, "%s (%s)", t->label, guard);
}

/* The choice stands for the rest of the reaction, while it remains a candidate. */
static const epi_transition *pick(epi_actor *m, const epi_transition **candidates, int count) {
    epi_machine_state *s = m->state;
    const char *labels[count];
    for (int i = 0; i < count; i++) {
        const epi_transition *t = candidates[i];
        if (!(t->flags & EPI_NONDETERMINISTIC))
            epi_raise_at(
                m->cx, m->cx->fault, &t->node->site,
                "nondeterministic choice: both %s and %s are enabled; make the guards "
                "exclusive, make one a default transition, or mark all as nondeterministic",
                describe(m, t), describe(m, candidates[i == 0]));
        labels[i] = t->label;
        /* Transitions with the same ends go by their own names. */
        for (int j = 0; j < count; j++)
            if (j != i && candidates[j]->to == t->to) labels[i] = t->node->site.name;
    }
    for (int i = 0; i < count; i++)
        if (epi_list_has(&s->picked, epi_transition_index(m, candidates[i]))) return candidates[i];
    if (s->phase == EPI_REHEARSING) return candidates[0];
    const epi_transition *t = candidates[epi_choose(m, labels, count)];
    epi_push_int(m->cx, &s->picked, epi_transition_index(m, t));
    return t;
}

epi_selection epi_select(epi_actor *m, const epi_mode *mode, unsigned wanted, unsigned unwanted) {
    epi_selection result = {0};
    if ((mode->flags & wanted) != wanted || !mode->out.count) return result;
    const epi_transition *ordinary[mode->out.count], *defaults[mode->out.count];
    int count = 0, default_count = 0;
    for (int i = 0; i < mode->out.count; i++) {
        const epi_transition *t = mode->out.items[i];
        if ((t->flags & (wanted | unwanted)) != wanted) continue;
        const epi_value v = epi_guard_value(m, t);
        result.waits |= is_waiting(m, t);
        if (v.kind == EPI_UNKNOWN && epi_machine_of(m)->controls) withhold_outputs(m, t);
        if (!epi_is_true(v)) continue;
        if (t->flags & EPI_BY_DEFAULT)
            defaults[default_count++] = t;
        else
            ordinary[count++] = t;
    }
    const epi_transition **candidates = count ? ordinary : defaults;
    if (!count && !result.waits) count = default_count;
    if (count) result.chosen = count == 1 ? candidates[0] : pick(m, candidates, count);
    return result;
}

bool epi_has_candidate(epi_actor *m, unsigned unwanted) {
    epi_machine_state *s = m->state;
    const epi_mode *mode = epi_current_mode(m);
    const double share = s->share;
    bool enabled = false, has_default = false, waits = false;
    s->share = 0;
    for (int i = 0; i < mode->out.count; i++) {
        const epi_transition *t = mode->out.items[i];
        if (t->flags & unwanted) continue;
        /* At the start, evaluating a guard is what sets its timer. */
        const epi_value v = s->phase == EPI_STARTING ? epi_guard_value(m, t) : epi_guard_peek(m, t);
        *(t->flags & EPI_BY_DEFAULT ? &has_default : &enabled) |= epi_is_true(v);
        waits |= is_waiting(m, t);
    }
    s->share = share;
    return enabled || (has_default && !waits);
}

/* Whether a transition that is not ruled out, or an immediate one after it, assigns the port. */
static bool may_assign(epi_actor *m, const epi_mode *mode, unsigned wanted, int port) {
    epi_machine_state *s = m->state;
    for (int i = 0; i < mode->out.count; i++) {
        const epi_transition *t = mode->out.items[i];
        if ((t->flags & wanted) != wanted) continue;
        const epi_value v = epi_guard_peek(m, t);
        if (v.kind == EPI_BOOL && !v.integer) continue;
        if (epi_transition_assigns(t, port)) return true;
        if (epi_list_has(&s->visited, t->to)) continue;
        epi_push_int(m->cx, &s->visited, t->to);
        if (may_assign(m, &epi_machine_of(m)->modes.items[t->to], EPI_IMMEDIATE, port)) return true;
    }
    return false;
}

bool epi_machine_leaves_unwritten(epi_actor *m, int port) {
    epi_machine_state *s = m->state;
    if (epi_list_has(&s->withheld, port)) return false;
    if (epi_list_count(&s->chain) && !s->chain_waits) return true;
    s->share = 0;
    const bool threatened = may_assign(m, epi_current_mode(m), 0, port);
    epi_list_clear(&s->visited);
    return !threatened;
}
