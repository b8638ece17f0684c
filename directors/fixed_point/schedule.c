/* The static order of a fixed point: strongly connected components, each after those it needs. */
#include "directors/fixed_point/fixed_point.h"

#include <stdlib.h>

typedef struct {
    epi_ctx *cx;
    const epi_model *model;
    const epi_unit *composite;
    epi_schedule schedule;
    /* The receivers, fed by a child, that a child may wait for. Those of one are consecutive. */
    epi_ints awaited;
    epi_ints *inputs; /* by rank */
    bool has_cycle;
} graph;

bool epi_is_late(const epi_model *model, int receiver) {
    const epi_endpoint at = model->receivers.items[receiver].at;
    const epi_unit *unit = model->units.items[at.unit];
    return unit->traits & EPI_NON_STRICT && unit->ports[at.port].flags & EPI_LATE;
}

static int rank_of(const graph *g, int unit) {
    return unit == g->composite->index ? EPI_FROM_OUTSIDE : g->model->units.items[unit]->rank;
}

static int source_of(const graph *g, int receiver) {
    return g->schedule.sources[receiver - g->composite->first_receiver];
}

static bool governs(const graph *g, int receiver) {
    const int place = receiver - g->composite->first_receiver;
    return place >= 0 && place < g->composite->receivers;
}

/* Most children have one output, and borrow its list. */
static void read_outputs(graph *g, const epi_unit *unit, int rank) {
    epi_ints *outputs = rank < 0 ? NULL : &g->schedule.slots[rank].outputs;
    epi_read_ahead(unit, EPI_UNIT_BYTES);
    for (const epi_port *p = unit->ports; p < unit->ports + unit->port_count; p++)
        for (int c = 0; c < p->senders; c++) {
            const epi_ints *receivers = &g->model->senders.items[p->first_sender + c].receivers;
            int governed = 0;
            for (int i = 0; i < receivers->count; i++) {
                if (!governs(g, receivers->items[i])) continue;
                g->schedule.sources[receivers->items[i] - g->composite->first_receiver] = rank;
                governed++;
            }
            if (outputs && !outputs->count && governed == receivers->count) {
                *outputs = (epi_ints){receivers->items, governed, governed};
                continue;
            }
            for (int i = 0; outputs && i < receivers->count; i++)
                if (governs(g, receivers->items[i]))
                    EPI_APPEND(g->cx, *outputs, receivers->items[i]);
        }
}

static void read_inputs(graph *g, const epi_unit *child) {
    epi_ints *inputs = &g->inputs[child->rank];
    inputs->items = g->awaited.items + g->awaited.count;
    epi_read_ahead(child, EPI_UNIT_BYTES);
    for (const epi_port *p = child->ports; p < child->ports + child->port_count; p++) {
        if (!p->receivers || !governs(g, p->first_receiver)) continue;
        const bool is_late = child->traits & EPI_NON_STRICT && p->flags & EPI_LATE;
        g->schedule.slots[child->rank].has_late_input |= is_late;
        for (int r = p->first_receiver; !is_late && r < p->first_receiver + p->receivers; r++)
            if (source_of(g, r) >= 0) inputs->items[inputs->count++] = r;
    }
    g->awaited.count += inputs->count;
}

static int compare_keys(const void *a, const void *b) {
    const int x = *(const int *)a, y = *(const int *)b;
    return (x > y) - (x < y);
}

/* Side effects show the order of commits: by depth and then by file, or by file alone if there is
 * a loop. */
static void order_commits(graph *g) {
    epi_schedule *s = &g->schedule;
    const epi_depths depths = epi_depths_of(g->cx, g->model, g->composite, NULL, NULL);
    memcpy(s->committing, epi_ranks_by_depth(g->cx, &depths, s->count),
           (size_t)s->count * sizeof(int));
    for (int i = 0; i < s->count; i++) s->slots[s->committing[i]].commit_position = i;
}

/* Tarjan's algorithm without recursion. It follows edges upstream, so a component is complete
 * after all that feed it, and a commit order that is already causal is kept. */
typedef struct {
    int number, low, next_input;
    bool placed;
} visit;

typedef struct {
    visit *visits;
    epi_ints path, open;
    int numbered, placed;
} search;

static void enter(graph *g, search *s, int rank) {
    s->visits[rank].number = s->visits[rank].low = ++s->numbered;
    EPI_APPEND(g->cx, s->path, rank);
    EPI_APPEND(g->cx, s->open, rank);
}

static void place_component(graph *g, search *s, int root) {
    epi_schedule *schedule = &g->schedule;
    int size = 1;
    while (s->open.items[s->open.count - size] != root) size++;
    s->open.count -= size;
    int *keys = s->open.items + s->open.count;
    for (int i = 0; i < size; i++) keys[i] = schedule->slots[keys[i]].commit_position;
    if (size > 1) qsort(keys, (size_t)size, sizeof *keys, compare_keys);
    for (int i = 0; i < size; i++) {
        const int rank = schedule->firing[s->placed + i] = schedule->committing[keys[i]];
        epi_slot *slot = &schedule->slots[rank];
        slot->position = s->placed + i;
        slot->first = s->placed;
        slot->last = s->placed + size - 1;
        slot->cyclic |= size > 1;
        g->has_cycle |= slot->cyclic;
        s->visits[rank].placed = true;
    }
    s->placed += size;
}

static void search_upstream(graph *g, search *s, int root) {
    enter(g, s, root);
    while (s->path.count) {
        const int rank = s->path.items[s->path.count - 1];
        visit *v = &s->visits[rank];
        if (v->next_input == g->inputs[rank].count) {
            s->path.count--;
            if (v->low == v->number) place_component(g, s, rank);
            continue;
        }
        const int source = source_of(g, g->inputs[rank].items[v->next_input]);
        const visit *w = &s->visits[source];
        if (!w->number) {
            enter(g, s, source);
            continue;
        }
        if (source == rank) g->schedule.slots[rank].cyclic = true;
        if (!w->placed && w->low < v->low) v->low = w->low;
        v->next_input++;
    }
}

static void order_firings(graph *g) {
    search s = {.visits = EPI_NEW(g->cx, visit, g->schedule.count)};
    for (int i = 0; i < g->schedule.count; i++)
        if (!s.visits[g->schedule.committing[i]].number)
            search_upstream(g, &s, g->schedule.committing[i]);
}

/* Finding loops that can never resolve */

typedef struct {
    const graph *g;
    int *waits_for; /* by rank: inputs that it cannot do without, and that nothing resolves */
} blockage;

static bool is_blocked(const void *user, int receiver) {
    const blockage *b = user;
    const int source = source_of(b->g, receiver);
    return source >= 0 && b->waits_for[source] > 0 && !epi_is_late(b->g->model, receiver);
}

static bool is_sure_to_run(const epi_unit *composite) {
    for (const epi_unit *unit = composite; unit->parent; unit = unit->parent) {
        if (unit->parent->def->directing->receivers != EPI_CELL) return false;
        for (int i = 0; i < unit->port_count; i++)
            if (unit->ports[i].flags & EPI_ENABLE) return false;
    }
    return true;
}

static void refuse_hopeless_loops(const graph *g) {
    const epi_schedule *s = &g->schedule;
    blockage b = {g, EPI_NEW(g->cx, int, s->count)};
    epi_ints resolved = {0};
    for (int i = 0; i < s->count; i++) {
        const bool strict = !(g->composite->children.items[i]->traits & EPI_NON_STRICT);
        if (strict || s->slots[i].has_late_input) b.waits_for[i] = g->inputs[i].count;
        if (!b.waits_for[i]) EPI_APPEND(g->cx, resolved, i);
    }
    while (resolved.count) {
        const epi_ints *outputs = &s->slots[resolved.items[--resolved.count]].outputs;
        for (int i = 0; i < outputs->count; i++) {
            const int reader = rank_of(g, g->model->receivers.items[outputs->items[i]].at.unit);
            if (reader >= 0 && !epi_is_late(g->model, outputs->items[i]) &&
                --b.waits_for[reader] == 0)
                EPI_APPEND(g->cx, resolved, reader);
        }
    }
    for (int i = 0; i < s->count; i++)
        for (int j = 0; b.waits_for[i] > 0 && j < g->inputs[i].count; j++)
            if (is_blocked(&b, g->inputs[i].items[j]))
                epi_refuse_loop(g->cx, g->model, g->inputs[i].items[j], is_blocked, &b);
}

epi_schedule epi_schedule_of(epi_elab *e, const epi_unit *composite) {
    epi_ctx *cx = epi_elab_ctx(e);
    const int count = composite->children.count;
    graph g = {cx, epi_elab_model(e), composite};
    g.schedule = (epi_schedule){
        .count = count,
        .slots = EPI_NEW(cx, epi_slot, count),
        .firing = EPI_NEW(cx, int, count),
        .committing = EPI_NEW(cx, int, count),
        .sources = EPI_NEW(cx, int, composite->receivers),
    };
    for (int i = 0; i < composite->receivers; i++) g.schedule.sources[i] = EPI_FROM_NOWHERE;
    read_outputs(&g, composite, EPI_FROM_OUTSIDE);
    for (int i = 0; i < count; i++) read_outputs(&g, composite->children.items[i], i);

    epi_arena *lasting = epi_use_arena(cx, epi_elab_scratch(e));
    g.awaited.items = EPI_NEW(cx, int, composite->receivers);
    g.inputs = EPI_NEW(cx, epi_ints, count);
    for (int i = 0; i < count; i++) read_inputs(&g, composite->children.items[i]);
    order_commits(&g);
    order_firings(&g);
    if (g.has_cycle && is_sure_to_run(composite)) refuse_hopeless_loops(&g);
    epi_use_arena(cx, lasting);
    return g.schedule;
}
