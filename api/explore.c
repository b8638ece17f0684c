/* The search behind `explore`.
 *
 * A branch is a clone of a state, run to the end of the next iteration that makes choices, or else
 * to the end of the run. The search is depth first, so that it holds few runs and finds outcomes
 * early. Of a state that is done with it keeps only a fingerprint. */
#include "api/explore.h"

#include <stdlib.h>

enum { DEFAULT_MAX_BRANCHES = 200000, MOST_WARNINGS = 20 };
#define DEFAULT_MAX_BYTES ((size_t)1 << 30)

typedef struct {
    int taken, count;
} decision;

typedef struct {
    epicycle_exploration *x;
    epi_ctx *cx;
    int64_t max_branches;
    size_t max_bytes, held_bytes;
    EPI_VECTOR(epi_vertex *) waiting;
    epi_table states; /* by fingerprint */
    epi_table names;  /* of choices, each kept once */
    epi_table warned; /* by element */
    epi_value *latest;
    /* Of the branch in progress: */
    epicycle_run *branch;
    EPI_VECTOR(decision) decisions; /* those to repeat, and then those that it has made */
    EPI_VECTOR(const char *) made;
} search;

/* Following one branch */

static const char *kept_name(search *s, const char *name) {
    char *kept = epi_table_get(&s->names, NULL, name);
    if (kept) return kept;
    kept = epi_copy_text(s->cx, name, strlen(name));
    epi_table_put(s->cx, &s->names, NULL, kept, kept);
    return kept;
}

static int choose(void *user, const epi_node *chooser, const char *const *labels, int count) {
    epicycle_run *run = user;
    search *s = run->reporter.user;
    if (run->choices_made < run->choices.count) return epi_run_replay(run, chooser, labels, count);
    if (s->made.count == s->decisions.count) EPI_APPEND(s->cx, s->decisions, (decision){0, count});
    const int taken = s->decisions.items[s->made.count].taken;
    EPI_APPEND(s->cx, s->made, kept_name(s, epi_choice_name(&run->core->cx, labels, taken)));
    return taken;
}

/* Many branches give the same warning, so each element is heard once. */
static void hear(void *user, const epicycle_problem *problem) {
    search *s = user;
    const char *element = problem->is.element;
    if (problem->is.fault || s->warned.count == MOST_WARNINGS ||
        epi_table_get(&s->warned, NULL, element))
        return;
    epi_table_put(s->cx, &s->warned, NULL, kept_name(s, element), s);
    epi_reporter_tell(&s->x->origin->reporter, &problem->is);
}

static epicycle_run *clone_of(search *s, epicycle_run *run) {
    epicycle_run *clone = epicycle_run_clone(run);
    if (!clone) epi_raise(s->cx, "%s", epicycle_problem_message(epicycle_run_error(run)));
    return clone;
}

/* Leaves s->branch after its next choices, or at its end. */
static void run_branch(search *s, const epi_vertex *from) {
    epicycle_run *run = s->branch = clone_of(s, from->run);
    epicycle_run_on_problem(run, hear, s);
    run->core->observer.choose = choose;
    run->core->settings.no_files = true;
    s->made.count = 0;
    do epicycle_run_step(run, 1);
    while (!s->made.count && !epicycle_run_is_done(run) && !*s->x->interrupt);
    s->x->used_seed |= run->core->cx.used_entropy;
    if (epicycle_run_is_done(run)) epicycle_run_finish(run);
}

static void drop_branch(search *s) {
    epicycle_run_free(s->branch);
    s->branch = NULL;
}

/* Counts through the choices of one iteration as an odometer does. False after the last. */
static bool next_decisions(search *s) {
    for (; s->decisions.count; s->decisions.count--) {
        decision *last = &s->decisions.items[s->decisions.count - 1];
        if (++last->taken < last->count) return true;
    }
    return false;
}

/* Merging */

/* Two lanes of 64 bits, which mix differently. */
static void absorb(void *user, const void *bytes, size_t size) {
    uint64_t *lanes = user;
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + done,
               size - done < sizeof word ? size - done : sizeof word);
        lanes[0] = epi_mix(lanes[0] ^ word);
        lanes[1] = epi_mix(lanes[1] + word + lanes[0]);
    }
}

/* The count of iterations is part of a state, so no path returns to one, and a bound on iterations
 * ends merged branches alike. */
static const char *fingerprint(const search *s) {
    epi_run *core = s->branch->core;
    const int signals = core->model->signals.count;
    uint64_t lanes[2] = {epi_mix((uint64_t)core->counters.iterations)};
    for (int i = 0; i < signals; i++) s->latest[i] = s->branch->latest[i].token;
    if (!epi_run_describe(core, s->latest, signals, absorb, lanes))
        epi_raise(s->cx, "%s", core->cx.problem.message);
    return epi_format(&core->cx, "%016llx%016llx", (unsigned long long)lanes[0],
                      (unsigned long long)lanes[1]);
}

static size_t size_of(const epicycle_run *run) {
    return sizeof *run + sizeof *run->core + run->core->fixed.size + run->core->heap.size;
}

/* A clone is held in place of the run, whose caches are of no more use. */
static void await(search *s, epi_vertex *vertex, epicycle_run *run) {
    EPI_APPEND(s->cx, s->waiting, vertex);
    vertex->run = clone_of(s, run);
    s->held_bytes += size_of(vertex->run);
}

static epi_vertex *state_of_branch(search *s) {
    const char *key = fingerprint(s);
    epi_vertex *vertex = epi_table_get(&s->states, NULL, key);
    if (vertex) return vertex;
    vertex = EPI_NEW(s->cx, epi_vertex, 1);
    epi_table_put(s->cx, &s->states, NULL, epi_copy_text(s->cx, key, strlen(key)), vertex);
    await(s, vertex, s->branch);
    return vertex;
}

static void link_branch(search *s, epi_vertex *from) {
    epi_vertex *to =
        s->branch->finished ? &epi_outcome_of(s->x, s->branch)->vertex : state_of_branch(s);
    EPI_APPEND(s->cx, from->next, to);
    if (to->uncounted++) return;
    to->trail = from->trail;
    for (int i = 0; i < s->made.count; i++) {
        epi_trail *step = EPI_NEW(s->cx, epi_trail, 1);
        *step = (epi_trail){to->trail, s->made.items[i], to->trail ? to->trail->length + 1 : 1};
        to->trail = step;
    }
}

/* The search */

static epicycle_coverage limit_reached(const search *s) {
    if (s->made.count && s->x->branches >= s->max_branches)
        return EPICYCLE_EXPLORED_TO_BRANCH_LIMIT;
    if (s->held_bytes + s->x->arena.size > s->max_bytes) return EPICYCLE_EXPLORED_TO_MEMORY_LIMIT;
    return *s->x->interrupt ? EPICYCLE_EXPLORED_TO_INTERRUPT : EPICYCLE_EXPLORED_ALL;
}

static void expand(search *s, epi_vertex *vertex) {
    epicycle_exploration *x = s->x;
    do {
        run_branch(s, vertex);
        if (s->branch->status && vertex == &x->root && !s->made.count) {
            s->cx->problem = s->branch->reporter.error.is;
            epi_reraise(s->cx);
        }
        if ((x->coverage = limit_reached(s))) return;
        x->branches += s->made.count > 0;
        link_branch(s, vertex);
        drop_branch(s);
    } while (next_decisions(s));
}

static void explore(void *arg) {
    search *s = arg;
    epicycle_exploration *x = s->x;
    s->latest = EPI_NEW(s->cx, epi_value, x->origin->model->core.signals.count);
    await(s, &x->root, x->origin);
    while (s->waiting.count && !x->coverage) {
        /* It stays on the stack while it has a run, so that a failure frees that too. */
        epi_vertex *vertex = s->waiting.items[s->waiting.count - 1];
        if (!vertex->run) {
            s->waiting.count--;
            continue;
        }
        const size_t size = size_of(vertex->run);
        expand(s, vertex);
        s->held_bytes -= size;
        epicycle_run_free(vertex->run);
        vertex->run = NULL;
    }
    epi_count_paths(x);
    epi_outcomes_complete(x);
}

epicycle_exploration *epi_explore(epicycle_run *run, int64_t max_branches, size_t max_bytes,
                                  const atomic_bool *interrupt) {
    if (epicycle_run_check(run)) return NULL;
    epicycle_exploration *x = calloc(1, sizeof *x);
    if (!x) return NULL;
    x->origin = run;
    x->interrupt = interrupt;
    x->cx = epi_reporting_ctx(&run->reporter, &x->arena, EPI_FAULT_RUN);
    x->cx.objects = run->model->core.objects;
    search s = {x, &x->cx, max_branches > 0 ? max_branches : DEFAULT_MAX_BRANCHES,
                max_bytes ? max_bytes : DEFAULT_MAX_BYTES};
    const epicycle_status status = epi_guard(&run->reporter, &x->cx, explore, &s);
    run->interrupt = false;
    drop_branch(&s);
    for (int i = 0; i < s.waiting.count; i++) epicycle_run_free(s.waiting.items[i]->run);
    if (!status) return x;
    epicycle_exploration_free(x);
    return NULL;
}

epicycle_exploration *epicycle_run_explore(epicycle_run *run, int64_t max_branches,
                                           size_t max_bytes) {
    return epi_explore(run, max_branches, max_bytes, &run->interrupt);
}

void epicycle_exploration_free(epicycle_exploration *x) {
    if (x) epi_arena_free(&x->arena);
    free(x);
}
