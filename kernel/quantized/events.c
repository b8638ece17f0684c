/* Running a system: changes from outside, and events in order of time. */
#include "kernel/quantized/internal.h"
#include "kernel/tape/graph.h"

void epi_qss_tell(epi_qss *s, epi_qss_news news) {
    epi_arena *previous = epi_use_arena(s->cx, s->arena);
    EPI_APPEND(s->cx, s->news, news);
    epi_use_arena(s->cx, previous);
}

/* Changes */

static void enlist(epi_ints *list, bool *is_listed, int state) {
    if (!*is_listed) list->items[list->count++] = state;
    *is_listed = true;
}

static bool is_same(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

bool epi_qss_hold(epi_qss *s, epi_term leaf, double value) {
    if (is_same(s->slots[leaf].c[0], value)) return false;
    s->slots[leaf].c[0] = value;
    const epi_audience *audience = s->audiences[leaf];
    if (!audience) return true;
    for (int i = 0; i < audience->equations.count; i++) {
        const int state = audience->equations.items[i];
        enlist(&s->doubted, &s->nodes[state].is_doubted, state);
    }
    epi_qss_soil(s, &audience->guards);
    return true;
}

void epi_qss_reload(epi_qss *s, epi_term held) {
    const epi_system *p = s->problem->system;
    if (s->smooth.frozen[held])
        epi_qss_hold(s, s->smooth.frozen[held], p->registers[epi_tape_register(p->tape, held)]);
}

void epi_qss_set_state(epi_qss *s, int state, double x) {
    if (is_same(epi_qss_state_at(s->memory, state, s->now, s->resolution).c[0], x)) return;
    epi_trajectory *track = &s->tracks[state];
    track->x[0] = x;
    track->tx = s->now;
    enlist(&s->jumped, &s->nodes[state].has_jumped, state);
    epi_qss_soil(s, &s->nodes[state].guards);
}

/* Memory */

void epi_qss_resume(epi_qss *s, epi_qss_memory *memory) {
    s->memory = memory;
    s->tracks = (void *)memory->tracks.items;
    s->guard_states = (void *)memory->guard_states.items;
    s->now = memory->now;
    if (s->samples) s->samples->known_degree = -1;
}

static void fill_agenda(epi_qss *s) {
    const epi_agenda *a = &s->agenda;
    for (int i = 0; i < a->leaves; i++)
        a->due[i] = i < s->count                     ? s->tracks[i].due
                    : i < s->count + s->sentry_count ? s->guard_states[i - s->count].due
                                                     : EPI_NEVER;
    epi_agenda_replay(a);
}

void epi_qss_attach(epi_qss *s, epi_qss_memory *memory) {
    const bool is_new = !memory->tracks.count, is_blind = !memory->guard_states.count;
    epi_list_resize(s->cx, &memory->tracks, (epi_shape)EPI_SHAPE(epi_trajectory, 0, 0), s->count);
    epi_list_resize(s->cx, &memory->guard_states, (epi_shape)EPI_SHAPE(epi_guard_state, 0, 0),
                    s->sentry_count);
    epi_qss_resume(s, memory);
    s->moving = 0;
    for (int i = 0; i < s->count; i++) {
        epi_trajectory *track = &s->tracks[i];
        if (is_new) track->tx = track->tq = s->now;
        if (is_new) enlist(&s->jumped, &s->nodes[i].has_jumped, i);
        if (s->samples)
            track->is_truncated = true;
        else
            enlist(&s->doubted, &s->nodes[i].is_doubted, i);
        s->moving += track->x[1] != 0;
    }
    const epi_system *p = s->problem->system;
    for (epi_term term = 1; term < epi_tape_size(p->tape); term++)
        if (s->smooth.frozen[term] && epi_tape_at(p->tape, term)->op == EPI_OP_HELD)
            s->slots[s->smooth.frozen[term]].c[0] = p->registers[epi_tape_register(p->tape, term)];
    for (int i = 0; i < s->smooth.switches.count; i++) epi_qss_set_switch(s, i);
    for (int i = 0; is_blind && i < s->sentry_count; i++) epi_qss_soil(s, &(epi_ints){&i, 1});
    fill_agenda(s);
}

void epi_qss_memory_skip(epi_qss_memory *memory, epi_time to) {
    const epi_time gap = to - memory->now;
    for (int i = 0; i < epi_list_count(&memory->tracks); i++) {
        epi_trajectory *track = epi_list_at(&memory->tracks, i);
        track->tx += gap;
        track->tq += gap;
        track->due = epi_time_add(track->due, gap);
    }
    epi_list_clear(&memory->guard_states);
    memory->now = to;
}

/* Events */

epi_time epi_qss_next(const epi_qss *s) { return epi_agenda_next(&s->agenda); }

epi_time epi_qss_next_renewal(const epi_qss *s) {
    const epi_agenda *a = &s->agenda;
    if (s->count == a->leaves) return epi_qss_next(s);
    epi_time first = EPI_NEVER;
    for (int at = a->leaves + s->count; at > 1; at /= 2)
        if (at % 2 && a->due[a->winners[at - 1]] < first) first = a->due[a->winners[at - 1]];
    return first;
}

/* Switches come first, so that no rate or guard is expanded with one that is out of date. */
static void catch_up(epi_qss *s) {
    while (s->has_dirty || s->doubted.count || s->jumped.count) {
        for (int guard; s->has_dirty && (guard = epi_bitset_next(&s->dirty, 0)) >= 0;) {
            epi_bitset_remove(&s->dirty, guard);
            epi_qss_examine(s, guard);
        }
        s->has_dirty = false;
        if (s->doubted.count || s->jumped.count) epi_qss_settle_states(s);
    }
}

/* Returns how many states were renewed. */
static int64_t finish_tick(epi_qss *s) {
    int64_t renewed = 0;
    while (epi_qss_next(s) <= s->now) {
        const int item = epi_agenda_first(&s->agenda);
        if (item < s->count) {
            renewed += epi_qss_serve(s, item);
        } else {
            epi_agenda_set(&s->agenda, item, EPI_NEVER);
            epi_qss_soil(s, &(epi_ints){&(int){item - s->count}, 1});
        }
        if (s->has_dirty && epi_qss_next(s) > s->now) catch_up(s);
    }
    s->problem->director->run->counters.steps += renewed;
    return renewed;
}

const epi_qss_bulletin *epi_qss_settle(epi_qss *s) {
    s->news.count = 0;
    catch_up(s);
    finish_tick(s);
    return &s->news;
}

const epi_qss_bulletin *epi_qss_advance(epi_qss *s, epi_time limit, int64_t *budget) {
    s->news.count = 0;
    do {
        s->now = epi_qss_next(s) < limit ? epi_qss_next(s) : limit;
        *budget -= finish_tick(s);
    } while (s->now < limit && !s->news.count && *budget > 0);
    s->memory->now = s->now;
    return &s->news;
}

/* Reading */

epi_series epi_qss_state_at(const epi_qss_memory *memory, int state, epi_time t,
                            double resolution) {
    const epi_trajectory *track = (const epi_trajectory *)(void *)memory->tracks.items + state;
    epi_series x = {{track->x[0], track->x[1], track->x[2], track->x[3]}};
    epi_shift(x.c, EPI_SERIES_ORDER, (double)(t - track->tx) * resolution);
    return x;
}

unsigned epi_qss_side(const epi_qss *s, int guard) {
    return (unsigned)s->guard_states[s->smooth.switches.count + guard].side;
}

int epi_qss_moving(const epi_qss *s) { return s->moving; }
