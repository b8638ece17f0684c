/* Clauses in a run: seeing that they are due, and running them in order. */
#include "kernel/equations/machine.h"

static bool is_true(epi_eq_machine *m, int node) { return epi_eq_read(m, node) != 0; }

void epi_eq_start_clauses(epi_eq_machine *m) {
    for (int i = 0; i < m->plan->clauses.count; i++)
        m->clauses[i] = (epi_eq_clause_state){{NAN, NAN}, epi_now(m->a), epi_now(m->a)};
}

/* Periods are counted from one origin for as long as they stay the same, so that no rounding adds
 * up. */
static void schedule(epi_eq_machine *m, int i) {
    const epi_eq_clause *clause = &m->plan->clauses.items[i];
    epi_eq_clause_state *s = &m->clauses[i];
    const double period = epi_eq_read(m, clause->test), resolution = m->a->run->resolution;
    if (!(period >= resolution))
        epi_eq_fail(m->a->cx, clause->statement->place,
                    "the period is %g, and must be at least the time resolution, %g", period,
                    resolution);
    if (period != s->period) *s = (epi_eq_clause_state){s->gap, s->due, s->due, 0, period};
    s->due = epi_time_add(s->origin, epi_time_nearest((double)++s->periods * period, resolution));
}

/* Seeing */

/* An equality holds where its sides are equal, or have passed each other in a step. */
static bool has_arrived(epi_eq_machine *m, const epi_eq_clause *clause, epi_watch gap) {
    if (clause->trigger == EPI_EQ_ON_CROSSING)
        return gap.previous > clause->level && gap.latest <= clause->level;
    if (gap.previous == 0 || isnan(gap.previous)) return false;
    return gap.latest == 0 ||
           (epi_step_of(m->a)->size > 0 && (gap.previous < 0 ? gap.latest > 0 : gap.latest < 0));
}

static bool observe(epi_eq_machine *m, int i, bool is_active) {
    const epi_eq_clause *clause = &m->plan->clauses.items[i];
    epi_eq_clause_state *s = &m->clauses[i];
    switch (clause->trigger) {
    case EPI_EQ_ON_EDGE: {
        const bool was_true = epi_eq_stored(m, clause->memory) != 0,
                   holds = is_active && is_true(m, clause->test);
        epi_eq_put(m, clause->memory, holds || !is_active);
        return holds && !was_true;
    }
    case EPI_EQ_ON_CROSSING:
    case EPI_EQ_ON_MEETING: {
        const epi_watch gap = {s->gap.previous, is_active ? epi_eq_read(m, clause->gap) : NAN};
        s->gap = (epi_watch){gap.latest, gap.latest};
        return has_arrived(m, clause, gap);
    }
    case EPI_EQ_ON_DESCENT:
        if (!is_active || epi_eq_read(m, clause->gap) > 0) epi_eq_put(m, clause->memory, 0);
        return false;
    default: return false;
    }
}

void epi_eq_observe(epi_eq_machine *m, bool is_first) {
    for (int i = 0; i < m->plan->clauses.count; i++) {
        const epi_eq_clause *clause = &m->plan->clauses.items[i];
        const bool is_active = is_true(m, clause->active);
        m->clauses[i].is_pending |= observe(m, i, is_active) && !is_first;
        if (clause->trigger != EPI_EQ_ON_TIME || is_first) continue;
        m->clauses[i].is_pending |= is_active && m->clauses[i].due <= epi_now(m->a);
        while (!m->clauses[i].is_pending && m->clauses[i].due <= epi_now(m->a)) schedule(m, i);
    }
}

/* Running */

/* Computes the group that begins at `first`, and returns where it ends. */
static int compute_group(epi_eq_machine *m, const epi_eq_stores *stores, int first) {
    if (!m->results) {
        int most = 0;
        for (int i = 0; i < m->plan->clauses.count; i++)
            if (m->plan->clauses.items[i].stores.count > most)
                most = m->plan->clauses.items[i].stores.count;
        m->results = EPI_EQ_NEW(m, double, most);
    }
    int end = first;
    do m->results[end] = epi_eq_read(m, stores->items[end].value);
    while (++end < stores->count && !stores->items[end].starts_group);
    return end;
}

static void run_clause(epi_eq_machine *m, int i) {
    const epi_eq_clause *clause = &m->plan->clauses.items[i];
    for (int first = 0, end; first < clause->stores.count; first = end) {
        end = compute_group(m, &clause->stores, first);
        for (int k = first; k < end; k++)
            epi_eq_put(m, clause->stores.items[k].place, m->results[k]);
        epi_eq_forget(m);
    }
    m->clauses[i].is_pending = false;
    if (clause->trigger == EPI_EQ_ON_TIME) schedule(m, i);
    if (clause->trigger != EPI_EQ_ON_DESCENT) return;
    epi_eq_put(m, clause->memory, fmin(epi_eq_read(m, clause->gap), 0));
    epi_eq_forget(m);
}

/* A law that has nothing left to change is not run again, as `h := 0` is not once h is 0. If it
 * assigns continuous states, only those count, and what their values may follow from. */
static bool changes_something(epi_eq_machine *m, const epi_eq_clause *clause) {
    const epi_eq_stores *stores = &clause->stores;
    int last = stores->count - 1;
    while (last >= 0 && stores->items[last].place >= m->plan->state_count) last--;
    bool changes = false, feeds_later_group = false;
    for (int k = last; k >= 0; k--) {
        const epi_eq_store *store = &stores->items[k];
        if (store->place < m->plan->state_count || feeds_later_group)
            changes |= fabs(epi_eq_read(m, store->value) - epi_eq_stored(m, store->place)) > 0;
        feeds_later_group |= store->starts_group;
    }
    for (int k = 0; last < 0 && k < stores->count; k++)
        changes |= fabs(epi_eq_read(m, stores->items[k].value) -
                        epi_eq_stored(m, stores->items[k].place)) > 0;
    return changes;
}

static bool is_constraint(const epi_eq_clause *clause) {
    return clause->statement->form == EPI_EQ_KEEP;
}

static bool is_due(epi_eq_machine *m, int i) {
    const epi_eq_clause *clause = &m->plan->clauses.items[i];
    if (!is_constraint(clause)) return m->clauses[i].is_pending;
    return is_true(m, clause->active) && is_true(m, clause->test) && changes_something(m, clause);
}

/* Sharing. A round of clauses is known by a reading of the machine's clock. */

void epi_eq_visit_reads(epi_eq_machine *m, const epi_eq_clause *clause,
                        void (*visit)(epi_eq_machine *m, int place, void *user), void *user) {
    if (!m->visits) m->visits = EPI_EQ_NEW(m, uint64_t, m->plan->node_count);
    const uint64_t walk = m->visits[0] = ++m->clock;
    const int base = m->stack.count;
    epi_eq_push(m, clause->test);
    for (int k = 0; k < clause->stores.count; k++) epi_eq_push(m, clause->stores.items[k].value);
    while (m->stack.count > base) {
        const int top = m->stack.items[--m->stack.count];
        const epi_eq_node *node = &m->plan->nodes[top];
        if (m->visits[top] == walk) continue;
        m->visits[top] = walk;
        if (node->op == EPI_EQ_STORED) visit(m, node->index, user);
        for (int k = 0; k < 3; k++)
            if (node->operands[k]) epi_eq_push(m, node->operands[k]);
    }
}

typedef struct {
    uint64_t round;
    bool claims, writes, is_shared;
} sharing;

static void note_use(epi_eq_machine *m, int place, void *user) {
    sharing *s = user;
    epi_eq_use *use = &m->uses[place];
    if (s->claims) *(s->writes ? &use->written : &use->read) = s->round;
    s->is_shared |= use->written == s->round || (s->writes && use->read == s->round);
}

/* Whether a clause reads or writes what another of this round writes, or writes what one reads. If
 * it `claims`, it joins the round instead. */
static bool shares(epi_eq_machine *m, const epi_eq_clause *clause, uint64_t round, bool claims) {
    if (!m->uses) m->uses = EPI_EQ_NEW(m, epi_eq_use, m->plan->place_count);
    sharing s = {round, claims, .writes = true};
    for (int k = 0; k < clause->stores.count; k++) note_use(m, clause->stores.items[k].place, &s);
    s.writes = false;
    epi_eq_visit_reads(m, clause, note_use, &s);
    return s.is_shared;
}

bool epi_eq_joins(epi_eq_machine *m, const epi_eq_clause *clause, uint64_t round) {
    if (shares(m, clause, round, false)) return false;
    shares(m, clause, round, true);
    return true;
}

/* Of the impacts that are due and bear on the first, `explore` tries each. */
static int choose_impact(epi_eq_machine *m, int first) {
    epi_ctx *cx = m->a->cx;
    const epi_eq_clause *clauses = m->plan->clauses.items;
    const uint64_t round = ++m->clock;
    epi_ints rivals = {0};
    bool *is_rival = EPI_NEW(cx, bool, m->plan->clauses.count);
    for (int i = first; i < m->plan->clauses.count; i++) {
        if (is_rival[i] || !is_constraint(&clauses[i]) || !is_due(m, i) ||
            (i != first && !shares(m, &clauses[i], round, false)))
            continue;
        shares(m, &clauses[i], round, true);
        is_rival[i] = true;
        EPI_APPEND(cx, rivals, i);
        i = first;
    }
    const char **labels = EPI_NEW(cx, const char *, rivals.count);
    for (int k = 0; k < rivals.count; k++) {
        const epi_expr *constraint = clauses[rivals.items[k]].statement->value;
        labels[k] = epi_format(cx, "keep %.*s%s", (int)(constraint->to - constraint->from),
                               constraint->from, clauses[rivals.items[k]].indices);
    }
    return rivals.items[epi_choose_first(m->a, labels, rivals.count)];
}

bool epi_eq_react(epi_eq_machine *m) {
    const epi_eq_clause *clauses = m->plan->clauses.items;
    const uint64_t round = ++m->clock;
    int previous = -1;
    for (int i = 0; i < m->plan->clauses.count; i++) {
        if (!is_due(m, i)) continue;
        if (previous >= 0) shares(m, &clauses[previous], round, true);
        if (previous >= 0 && shares(m, &clauses[i], round, false)) break;
        const bool is_choice = is_constraint(&clauses[i]) && m->a->run->observer.choose;
        if (is_choice && previous >= 0) break;
        run_clause(m, is_choice ? choose_impact(m, i) : i);
        previous = i;
        if (is_choice) break;
    }
    return previous >= 0;
}

bool epi_eq_react_alone(epi_eq_machine *m, int clause) {
    const bool is_timed = m->plan->clauses.items[clause].trigger == EPI_EQ_ON_TIME;
    m->clauses[clause].is_pending |= is_timed || observe(m, clause, true);
    if (!is_due(m, clause)) return false;
    run_clause(m, clause);
    return true;
}

/* Assertions */

int epi_eq_broken_assertion(epi_eq_machine *m) {
    for (int i = 0; i < m->plan->clauses.count; i++) {
        const epi_eq_clause *clause = &m->plan->clauses.items[i];
        if (clause->trigger == EPI_EQ_ON_FAILURE && is_true(m, clause->active) &&
            !is_true(m, clause->test))
            return i;
    }
    return -1;
}

void epi_eq_fail_assertion(epi_eq_machine *m, int clause) {
    const epi_eq_clause *broken = &m->plan->clauses.items[clause];
    epi_eq_fail_as(m->a->cx, EPI_FAULT_TEST, broken->statement->place,
                   epi_format(m->a->cx, "the assertion is false%s", broken->indices));
}

/* A strict comparison turns a tick after its sides are equal. */
static epi_time next_time(epi_eq_machine *m) {
    const epi_time now = epi_now(m->a);
    epi_time next = EPI_NEVER;
    for (int i = 0; i < m->plan->clauses.count; i++)
        if (m->plan->clauses.items[i].trigger == EPI_EQ_ON_TIME && m->clauses[i].due > now &&
            m->clauses[i].due < next)
            next = m->clauses[i].due;
    for (int i = 0; i < m->plan->deadlines.count; i++) {
        epi_time t =
            epi_time_nearest(epi_eq_read(m, m->plan->deadlines.items[i]), m->a->run->resolution);
        t += t == now;
        if (t > now && t < next) next = t;
    }
    return next;
}

void epi_eq_request_next(epi_eq_machine *m) {
    epi_eq_state *s = m->a->state;
    const epi_time next = next_time(m);
    if (next == s->requested || next == EPI_NEVER) return;
    s->requested = next;
    epi_request_tag(m->a, next, !m->plan->is_continuous);
}
