/* Knowing an instant by its causes, and playing its reaction in place of its iterations. */
#include "directors/continuous/engine/reactions.h"

#include "kernel/trace.h"

#include <string.h>

/* Tracing costs about as much as so many instants do. The wait doubles with each failure. */
enum { PATIENCE = 3, MOST_ALTERNATIVES = 24, SPARE_OCCASIONS = 256, OCCASIONS_PER_CHILD = 4 };

/* A set of causes that has been seen. */
typedef struct epi_occasion {
    struct epi_occasion *next; /* in its bucket */
    epi_instant *instants;
    int instant_count, failures;
    int64_t misses;
    int count;
    epi_cause causes[];
} epi_occasion;

typedef struct epi_reactions {
    int recorders; /* the children that never sleep, or -1 if some of those do more than record */
    int room;      /* for more occasions */
    epi_occasion **buckets;
    uint32_t mask;
    epi_instant *latest;
} epi_reactions;

static int count_recorders(const epi_engine *e) {
    int count = 0;
    for (int rank = 0; rank < e->self->child_count; rank++) {
        if (!e->lowering->children[rank]->unlowered) continue;
        if (e->self->children[rank]->def->tracing != &epi_traces_as_recorder) return -1;
        count++;
    }
    return count;
}

static epi_reactions *new_reactions(epi_engine *e) {
    const epi_actor *self = e->self;
    const epi_settings *settings = &self->run->settings;
    epi_arena *heap = epi_use_arena(self->cx, &e->arena);
    epi_reactions *r = EPI_NEW(self->cx, epi_reactions, 1);
    const bool is_possible = !self->parent && !e->constrained && !e->plan->boundary.count &&
                             !settings->no_tape && !settings->realtime;
    r->recorders = is_possible ? count_recorders(e) : -1;
    r->room = SPARE_OCCASIONS + OCCASIONS_PER_CHILD * self->child_count;
    while (is_possible && r->mask < (uint32_t)self->child_count) r->mask = 2 * r->mask + 1;
    r->buckets = EPI_NEW(self->cx, epi_occasion *, (size_t)r->mask + 1);
    epi_use_arena(self->cx, heap);
    return r;
}

/* Causes */

static void find_requests(const epi_list *heap, int i, epi_time now, epi_causes *causes) {
    const epi_breakpoint *all = (const epi_breakpoint *)heap->items;
    const int64_t microstep = all[i].tag.microstep;
    epi_add_cause(causes, (epi_cause){(int32_t)all[i].rank,
                                      microstep < INT32_MAX ? (int32_t)microstep : INT32_MAX, -1});
    for (int child = 2 * i + 1; child <= 2 * i + 2 && child < epi_list_count(heap); child++)
        if (all[child].tag.time == now) find_requests(heap, child, now, causes);
}

/* The order of the heap is an accident. */
static void sort_requests(epi_causes *causes) {
    epi_cause *c = causes->items;
    for (int i = 1; i < causes->count && i < EPI_MOST_CAUSES; i++) {
        const epi_cause moved = c[i];
        int k = i;
        for (; k && (c[k - 1].rank > moved.rank ||
                     (c[k - 1].rank == moved.rank && c[k - 1].microstep > moved.microstep));
             k--)
            c[k] = c[k - 1];
        c[k] = moved;
    }
}

static void find_causes(epi_engine *e, epi_causes *causes) {
    const epi_time now = e->self->inside->now.time;
    causes->count = 0;
    if (epi_first_breakpoint(e->state).time == now) {
        find_requests(&e->state->breakpoints, 0, now, causes);
        sort_requests(causes);
    }
    if (e->lazy)
        epi_lazy_find_causes(e, causes);
    else if (e->watches.count || e->alarms.count)
        epi_engine_find_causes(e, causes);
}

static bool is_occasion(const epi_occasion *o, const epi_causes *causes) {
    bool is_same = o->count == causes->count;
    for (int i = 0; is_same && i < o->count; i++)
        is_same = memcmp(&o->causes[i], &causes->items[i], sizeof(epi_cause)) == 0;
    return is_same;
}

/* NULL if there are too many. */
static epi_occasion *occasion_of(epi_engine *e, const epi_causes *causes) {
    if (causes->count > EPI_MOST_CAUSES) return NULL;
    uint32_t hash = 0;
    for (int i = 0; i < causes->count; i++)
        hash = 31 * hash + (uint32_t)(causes->items[i].rank + causes->items[i].guard);
    epi_occasion **bucket = &e->reactions->buckets[hash & e->reactions->mask];
    for (epi_occasion *o = *bucket; o; o = o->next)
        if (is_occasion(o, causes)) return o;
    if (!e->reactions->room) return NULL;
    e->reactions->room--;
    const size_t size = (size_t)causes->count * sizeof(epi_cause);
    epi_arena *heap = epi_use_arena(e->self->cx, &e->arena);
    epi_occasion *o = epi_alloc(e->self->cx, sizeof *o + size);
    epi_use_arena(e->self->cx, heap);
    *o = (epi_occasion){*bucket, .count = causes->count};
    memcpy(o->causes, causes->items, size);
    return *bucket = o;
}

/* Choosing */

static epi_instant *learn(epi_engine *e, epi_occasion *o, const epi_causes *causes) {
    if (++o->misses < (int64_t)PATIENCE << o->failures || o->instant_count == MOST_ALTERNATIVES)
        return NULL;
    o->misses = 0;
    epi_instant *made = epi_trace_instant(e, causes);
    if (!made) {
        o->failures++;
        return NULL;
    }
    made->occasion = o;
    made->alternative = o->instants;
    o->instant_count++;
    return o->instants = made;
}

static epi_instant *find_instant(epi_engine *e, const epi_causes *causes) {
    const epi_scene scene = epi_scene_of(e);
    epi_instant *guess = e->reactions->latest ? e->reactions->latest->successor : NULL;
    const bool is_expected = guess && is_occasion(guess->occasion, causes);
    if (is_expected && epi_reaction_holds(&guess->reaction, &scene)) return guess;
    epi_occasion *o = is_expected ? guess->occasion : occasion_of(e, causes);
    if (!o) return NULL;
    for (epi_instant *i = o->instants; i; i = i->alternative)
        if (i != guess && epi_reaction_holds(&i->reaction, &scene)) return i;
    epi_instant *made = learn(e, o, causes);
    return made && epi_reaction_holds(&made->reaction, &scene) ? made : NULL;
}

/* Whether nobody has to look at the run between its iterations. */
static bool can_be_played(const epi_engine *e, const epi_instant *instant) {
    const epi_actor *self = e->self;
    const epi_run *run = self->run;
    return run->counters.iterations + instant->microsteps <= run->unattended_until &&
           instant->microsteps < run->settings.max_microsteps &&
           self->inside->now.time < self->inside->stop && self->inside->now.time <= run->horizon &&
           !self->inside->stop_asked && !epi_list_count(&run->deferred) &&
           epi_param_int(self, EPI_MOST_COMMITS) <= 0 &&
           (e->lazy || epi_phases_can_skip(self, instant->microsteps));
}

/* Returns whether the evaluation needs no more. */
static bool choose(epi_engine *e) {
    if (!e->reactions) e->reactions = new_reactions(e);
    epi_reactions *r = e->reactions;
    if (e->awake.count != r->recorders || e->assignments != e->self->run->assignments) return false;
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    epi_causes causes;
    find_causes(e, &causes);
    if ((e->is_quiet = !causes.count && !e->awake.count)) return true;
    epi_instant *found = find_instant(e, &causes);
    if (!found || !can_be_played(e, found)) return false;
    if (r->latest) r->latest->successor = found;
    e->chosen = r->latest = found;
    return true;
}

void epi_engine_end_step(epi_engine *e) {
    const epi_time now = e->self->inside->now.time;
    if (epi_first_breakpoint(e->state).time == now) e->state->scheduled = now;
    e->state->step.early = false;
    if (!choose(e)) {
        epi_engine_evaluate(e, EPI_EVALUATE_ALL, EPI_INPUTS_ABSENT);
        return;
    }
    e->state->step.serial = ++e->self->run->counters.evaluations;
    e->alerts.count = 0;
    epi_engine_forget(e);
}

void epi_engine_play(epi_engine *e) {
    const epi_instant *instant = e->chosen;
    epi_actor *self = e->self;
    epi_continuous *s = e->state;
    const epi_time now = self->inside->now.time;
    const int microsteps = instant->microsteps;
    e->chosen = NULL;
    self->run->reactions++;
    epi_engine_commit(e);
    if (microsteps) {
        epi_drop_breakpoints(s, (epi_tag){now, INT64_MAX});
        if (!e->lazy) epi_phases_skip(self, microsteps - instant->reviews);
    }
    epi_reaction_apply(&instant->reaction, now);
    e->assignments = self->run->assignments;
    if (!microsteps) return;
    epi_counters *counters = &self->run->counters;
    counters->iterations += microsteps;
    counters->events += microsteps;
    counters->evaluations += microsteps;
    e->iterations += microsteps;
    e->watches.are_settled = false;
    s->follows_event = true;
    s->step = (epi_step){.start = now,
                         .start_microstep = microsteps,
                         .serial = counters->evaluations,
                         .locates = true,
                         .tolerance = s->step.tolerance};
}
