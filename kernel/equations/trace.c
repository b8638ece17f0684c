/* Equations in a compiled instant: the commit of actor.c and events.c, as terms. */
#include "kernel/trace.h"
#include "kernel/equations/equations.h"
#include "kernel/equations/machine.h"

/* Each clause would make an instant of its own that looks at all the others. */
enum { MOST_NODES = 2048, MOST_CLAUSES = 32 };

typedef struct {
    epi_lowering *l;
    epi_eq_machine *m;
    uint64_t visit; /* of the nodes whose terms are current */
} tracing;

static void forget(tracing *g) { g->visit = ++g->m->clock; }
static epi_term read(const tracing *g, int node) { return epi_eq_term(g->l, g->m, g->visit, node); }
static bool is_true(const tracing *g, int node) { return epi_trace_if(g->l, read(g, node)); }
static epi_term number(const tracing *g, double x) { return epi_trace_number(g->l, x); }

static epi_term held(const tracing *g, int place) {
    return epi_lower_held(g->l, epi_eq_held(g->m, place)).term;
}

static void put(const tracing *g, int place, epi_term x) {
    if (place < g->m->plan->state_count)
        epi_trace_set_state(g->l, &g->m->states[place], x);
    else
        epi_trace_hold(g->l, epi_eq_held(g->m, place), epi_trace_real(x));
}

/* The clock */

static epi_term due_of(const tracing *g, int i) {
    return epi_trace_get(g->l, EPI_FIELD_TIME, &g->m->clauses[i].due);
}

static bool is_later(const tracing *g, epi_term time) {
    return !epi_trace_holds(g->l, time, EPI_OP_LESS_EQUAL, 0);
}

static bool schedule(const tracing *g, int i) {
    epi_lowering *l = g->l;
    epi_eq_clause_state *s = &g->m->clauses[i];
    const epi_term period = read(g, g->m->plan->clauses.items[i].test);
    if (!period || !epi_trace_if(l, epi_trace_op(l, EPI_OP_EQUAL, period,
                                                 epi_trace_get(l, EPI_FIELD_DOUBLE, &s->period))))
        return false;
    const epi_term periods =
        epi_trace_op(l, EPI_OP_ADD, epi_trace_get(l, EPI_FIELD_INT64, &s->periods), number(g, 1));
    epi_trace_set(l, EPI_FIELD_INT64, &s->periods, periods);
    epi_trace_set(
        l, EPI_FIELD_TIME, &s->due,
        epi_trace_op(l, EPI_OP_ADD, epi_trace_get(l, EPI_FIELD_TIME, &s->origin),
                     epi_trace_ticks(l, epi_trace_op(l, EPI_OP_MULTIPLY, periods, period))));
    return is_later(g, due_of(g, i));
}

static void request_next(const tracing *g) {
    static const epi_time zero = 0;
    epi_lowering *l = g->l;
    const epi_eq_plan *plan = g->m->plan;
    epi_eq_state *s = g->m->a->state;
    epi_term next = number(g, INFINITY);
    for (int i = 0; i < plan->clauses.count; i++)
        if (plan->clauses.items[i].trigger == EPI_EQ_ON_TIME && is_later(g, due_of(g, i)))
            next = epi_trace_op(l, EPI_OP_MIN, next, due_of(g, i));
    for (int i = 0; i < plan->deadlines.count; i++) {
        const epi_term t = epi_trace_op(l, EPI_OP_ADD, epi_trace_get(l, EPI_FIELD_TIME, &zero),
                                        epi_trace_ticks(l, read(g, plan->deadlines.items[i])));
        if (!epi_trace_holds(l, t, EPI_OP_LESS, 0))
            next = epi_trace_op(l, EPI_OP_MIN, next, epi_trace_op(l, EPI_OP_MAX, t, number(g, 1)));
    }
    if (!epi_trace_holds(l, next, EPI_OP_LESS, INFINITY) ||
        epi_trace_if(l, epi_trace_op(l, EPI_OP_EQUAL, next,
                                     epi_trace_get(l, EPI_FIELD_TIME, &s->requested))))
        return;
    epi_trace_set(l, EPI_FIELD_TIME, &s->requested, next);
    epi_trace_request(l, next, 0);
}

/* Seeing */

static bool has_arrived(const tracing *g, int i, bool is_active) {
    epi_lowering *l = g->l;
    const epi_eq_clause *clause = &g->m->plan->clauses.items[i];
    const epi_term latest = is_active ? read(g, clause->gap) : number(g, NAN);
    const epi_term previous = epi_trace_watch(l, &g->m->clauses[i].gap, latest);
    if (!is_active || !latest) return false;
    if (clause->trigger == EPI_EQ_ON_CROSSING) {
        const epi_term level = number(g, clause->level);
        return epi_trace_if(l, epi_trace_op(l, EPI_OP_AND,
                                            epi_trace_op(l, EPI_OP_LESS, level, previous),
                                            epi_trace_op(l, EPI_OP_LESS_EQUAL, latest, level)));
    }
    const bool was_below = epi_trace_holds(l, previous, EPI_OP_LESS, 0);
    if (!was_below && !epi_trace_if(l, epi_trace_op(l, EPI_OP_LESS, number(g, 0), previous)))
        return false;
    if (epi_trace_holds(l, latest, EPI_OP_EQUAL, 0)) return true;
    return !epi_trace_microstep(l) &&
           epi_trace_if(l, was_below ? epi_trace_op(l, EPI_OP_LESS, number(g, 0), latest)
                                     : epi_trace_op(l, EPI_OP_LESS, latest, number(g, 0)));
}

static void set_pending(const tracing *g, int i, bool is_pending) {
    epi_trace_set(g->l, EPI_FIELD_INT64, &g->m->clauses[i].is_pending, number(g, is_pending));
}

static bool is_pending(const tracing *g, int i) {
    return epi_trace_fixed(g->l, EPI_FIELD_INT64, &g->m->clauses[i].is_pending);
}

static bool observe(const tracing *g, int i) {
    const epi_eq_clause *clause = &g->m->plan->clauses.items[i];
    const bool is_active = is_true(g, clause->active);
    switch (clause->trigger) {
    case EPI_EQ_ON_EDGE: {
        const bool was_true = !epi_trace_holds(g->l, held(g, clause->memory), EPI_OP_EQUAL, 0),
                   holds = is_active && is_true(g, clause->test);
        if (was_true != (holds || !is_active)) put(g, clause->memory, number(g, !was_true));
        if (holds && !was_true) set_pending(g, i, true);
        return true;
    }
    case EPI_EQ_ON_CROSSING:
    case EPI_EQ_ON_MEETING:
        if (has_arrived(g, i, is_active)) set_pending(g, i, true);
        return true;
    case EPI_EQ_ON_TIME:
        if (is_later(g, due_of(g, i))) return true;
        if (is_active) set_pending(g, i, true);
        return is_pending(g, i) || schedule(g, i);
    case EPI_EQ_ON_FAILURE: return !is_active || is_true(g, clause->test);
    default: return false;
    }
}

static void observe_between_inputs(tracing *g) {
    const epi_eq_plan *plan = g->m->plan;
    g->m->ignores_presence = true;
    forget(g);
    for (const epi_eq_clause *c = plan->clauses.items; c < EPI_EQ_END(plan->clauses); c++)
        if (c->trigger == EPI_EQ_ON_EDGE &&
            !epi_trace_holds(g->l, held(g, c->memory), EPI_OP_EQUAL, 0) && is_true(g, c->active))
            put(g, c->memory, number(g, is_true(g, c->test)));
    g->m->ignores_presence = false;
    forget(g);
}

/* Running */

static bool run_clause(tracing *g, int i) {
    const epi_eq_clause *clause = &g->m->plan->clauses.items[i];
    const epi_eq_store *stores = clause->stores.items;
    epi_term *results = EPI_NEW(g->l->cx, epi_term, clause->stores.count);
    for (int first = 0, end = 0; first < clause->stores.count;) {
        do results[end] = read(g, stores[end].value);
        while (++end < clause->stores.count && !stores[end].starts_group);
        for (; first < end; first++) put(g, stores[first].place, results[first]);
        forget(g);
    }
    set_pending(g, i, false);
    epi_trace_request_now(g->l);
    return clause->trigger != EPI_EQ_ON_TIME || schedule(g, i);
}

static bool run_clauses(tracing *g) {
    const epi_eq_clause *clauses = g->m->plan->clauses.items;
    const uint64_t round = ++g->m->clock;
    for (int i = 0; i < g->m->plan->clauses.count; i++) {
        if (!is_pending(g, i)) continue;
        if (!epi_eq_joins(g->m, &clauses[i], round)) break;
        forget(g);
        if (!run_clause(g, i)) return false;
    }
    forget(g);
    return true;
}

static bool commit(tracing *g) {
    const epi_eq_plan *plan = g->m->plan;
    for (const epi_eq_store *copy = plan->copies.items; copy < EPI_EQ_END(plan->copies); copy++)
        put(g, copy->place, read(g, copy->value));
    for (int i = 0; i < plan->clauses.count; i++)
        if (!observe(g, i)) return false;
    if (!run_clauses(g)) return false;
    if (plan->reads_presence) observe_between_inputs(g);
    request_next(g);
    return true;
}

static bool is_traceable(const epi_eq_plan *plan) {
    for (const epi_eq_clause *c = plan->clauses.items; c < EPI_EQ_END(plan->clauses); c++)
        if (c->statement->form == EPI_EQ_KEEP) return false;
    return !plan->loops.count && !plan->delays.count && !plan->tracks.count && !plan->faults.count;
}

static bool react(epi_lowering *l, epi_actor *a) {
    epi_eq_machine *m = a->cache;
    if (m->plan->node_count > MOST_NODES || m->plan->clauses.count > MOST_CLAUSES) return false;
    if (!is_traceable(m->plan)) return epi_trace_as_lowered(l, a);
    tracing g = {l, m, ++m->clock};
    epi_eq_lower_outputs(l, m, g.visit);
    return !epi_lower_is_second_pass(l) || commit(&g);
}

const epi_tracing epi_eq_tracing = {react};

epi_symbolic epi_equations_trace_set(epi_lowering *l, epi_actor *a, int variable, epi_symbolic w) {
    const tracing g = {l, a->cache};
    const epi_eq_variable *target = &g.m->plan->variables.items[variable];
    if (target->shape.rows || target->shape.is_boolean != (w.kind == EPI_BOOL))
        return (epi_symbolic){EPI_UNKNOWN};
    put(&g, g.m->plan->places[target->first_cell], w.term);
    return target->shape.is_boolean ? w : epi_trace_real(w.term);
}
