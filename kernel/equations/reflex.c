/* Running one clause while the equations sleep, at the cost of what it reads and assigns. */
#include "kernel/equations/machine.h"

enum { INPUTS = 1, FIRING = 2 };

static unsigned own_needs(const epi_eq_machine *m, const epi_eq_node *node) {
    switch (node->op) {
    case EPI_EQ_STORED:
    case EPI_EQ_NOW:
    case EPI_EQ_INSTANT: return 0;
    case EPI_EQ_INPUT: return INPUTS;
    case EPI_EQ_PARAM: {
        const epi_param *param = &m->a->run->model->params.items[node->index];
        return param->assigned || param->code ? FIRING : 0;
    }
    default: return node->op < EPI_OP_COUNT ? 0 : FIRING;
    }
}

static unsigned needs_of(epi_eq_machine *m, const epi_eq_clause *clause) {
    const epi_eq_plan *plan = m->plan;
    if (!m->needs) {
        uint8_t *all = m->needs = EPI_EQ_NEW(m, uint8_t, plan->node_count);
        for (int i = 1; i < plan->node_count; i++) {
            const int32_t *x = plan->nodes[i].operands;
            all[i] = (uint8_t)(all[x[0]] | all[x[1]] | all[x[2]] | own_needs(m, &plan->nodes[i]));
        }
    }
    unsigned needs = m->needs[clause->test];
    for (int k = 0; k < clause->stores.count; k++) needs |= m->needs[clause->stores.items[k].value];
    return needs;
}

bool epi_eq_can_be_reflex(epi_eq_machine *m, const epi_eq_clause *clause) {
    return epi_eq_has_reflexes(m->plan) && clause->trigger != EPI_EQ_ON_FAILURE &&
           !(needs_of(m, clause) & FIRING);
}

int epi_eq_due_reflex(epi_actor *a) {
    epi_eq_machine *m = a->cache;
    const epi_eq_state *s = a->state;
    int due = EPI_NOTHING_DUE;
    for (int i = 0; i < m->plan->clauses.count; i++) {
        const epi_eq_clause *clause = &m->plan->clauses.items[i];
        if (m->clauses[i].is_pending) return EPI_MUST_WAKE;
        if (clause->trigger != EPI_EQ_ON_TIME || m->clauses[i].due > epi_now(a)) continue;
        if (due >= 0 || !epi_eq_can_be_reflex(m, clause)) return EPI_MUST_WAKE;
        due = i;
    }
    return s->failed || s->is_fresh ? EPI_MUST_WAKE : due;
}

static void fetch(epi_eq_machine *m, int place, void *user) {
    epi_keeper *keeper = user;
    if (place < m->plan->state_count) keeper->fetch(keeper, &m->states[place]);
}

void epi_eq_reflex(epi_actor *a, int index, epi_watch watch, epi_keeper *keeper) {
    epi_eq_machine *m = a->cache;
    const epi_eq_clause *clause = &m->plan->clauses.items[index];
    const epi_eq_store *first = clause->stores.items, *end = EPI_EQ_END(clause->stores);
    if (needs_of(m, clause) & INPUTS) keeper->latch(keeper, a);
    epi_eq_visit_reads(m, clause, fetch, keeper);
    for (const epi_eq_store *s = first; s < end; s++) fetch(m, s->place, keeper);
    m->is_lenient = false;
    m->clauses[index].gap = watch;
    epi_eq_forget(m);
    const bool has_run = epi_eq_react_alone(m, index);
    for (const epi_eq_store *s = first; has_run && s < end; s++) {
        if (s->place < m->plan->state_count)
            keeper->store(keeper, &m->states[s->place]);
        else
            keeper->hold(keeper, epi_eq_held(m, s->place));
    }
    if (clause->trigger == EPI_EQ_ON_EDGE || clause->trigger == EPI_EQ_ON_DESCENT)
        keeper->hold(keeper, epi_eq_held(m, clause->memory));
    if (has_run) keeper->follow_up(keeper, a);
    if (clause->trigger == EPI_EQ_ON_TIME) epi_eq_request_next(m);
}
