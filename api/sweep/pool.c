/* Threads that take one row at a time, so that uneven runs balance themselves. */
#define _GNU_SOURCE /* for sched_getaffinity */
#include "api/sweep/pool.h"

#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

/* A main thread has as much, and the limits on nesting count on it. */
enum { STACK_BYTES = 8 << 20, MOST_IN_HAND = 128 };
static const double QUICK_SECONDS = 0.01;

typedef struct {
    epi_pool *pool;
    pthread_t thread;
    double began; /* its present run; infinite if it has none */
    atomic_bool abandon;
    epi_ctx cx;
    epi_arena lasting, scratch;
    epi_shelf shelf;
} worker;

struct epi_pool {
    epicycle_sweep *s;
    worker *workers;
    int count;
    int64_t held, recent; /* rows given and not collected; those that were last collected */
    double collected;     /* when some last were */
    bool are_quick;       /* those took so little time that asking for more is what costs */
    pthread_mutex_t lock; /* of what follows, and of each worker's `began` */
    pthread_cond_t supplied, wanting;
    int64_t queue[EPI_WINDOW], taken, given;
    epi_ctx cx;
    epi_stream *records;
    int64_t finished;
    bool wants, stopping, has_failed;
};

typedef struct {
    worker *w;
    int64_t row;
    epi_stream *record;
} task;

static void do_row(void *arg) {
    task *t = arg;
    worker *w = t->w;
    if (!t->record) t->record = epi_stream_in_memory(&w->cx);
    epi_use_arena(&w->cx, &w->scratch);
    t->record->length = 0;
    epi_stream_add(t->record, (const char *)&t->row, sizeof t->row);
    epi_trial(&w->cx, w->pool->s, &w->shelf, t->row, &w->abandon, t->record);
    epi_stream_char(t->record, '\0');
    epi_use_arena(&w->cx, &w->lasting);
}

static void hand_in(void *arg) {
    const task *t = arg;
    epi_stream_add(t->w->pool->records, t->record->bytes, t->record->length);
    t->w->pool->finished++;
}

static void *work(void *arg) {
    worker *w = arg;
    epi_pool *pool = w->pool;
    locale_t neutral = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    uselocale(neutral);
    task t = {w};
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        if (pool->taken == pool->given) {
            pthread_cond_wait(&pool->supplied, &pool->lock);
            continue;
        }
        t.row = pool->queue[pool->taken++ % EPI_WINDOW];
        w->abandon = false;
        if (isfinite(pool->s->timeout)) w->began = epi_wall_seconds();
        pthread_mutex_unlock(&pool->lock);
        const bool is_done = epi_try(&w->cx, do_row, &t);
        epi_arena_free(&w->scratch);
        pthread_mutex_lock(&pool->lock);
        w->began = INFINITY;
        pool->has_failed |= !is_done || !epi_try(&pool->cx, hand_in, &t);
        pool->wants |= pool->taken == pool->given;
        if (pool->wants) pthread_cond_signal(&pool->wanting);
    }
    pthread_mutex_unlock(&pool->lock);
    epi_shelf_clear(&w->shelf);
    epi_arena_free(&w->lasting);
    uselocale(LC_GLOBAL_LOCALE);
    if (neutral) freelocale(neutral);
    return NULL;
}

static int thread_count(const epicycle_sweep *s) {
    int64_t count = s->threads;
    if (!count && s->cluster.size > 1) count = 1;
    if (!count) count = epi_processor_count();
    return (int)(count < 1 ? 1 : count < s->design.rows ? count : s->design.rows);
}

int epi_processor_count(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void epi_pool_stop(epi_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    for (int i = 0; i < pool->count; i++) pool->workers[i].abandon = true;
    pthread_cond_broadcast(&pool->supplied);
    pthread_mutex_unlock(&pool->lock);
    while (pool->count) pthread_join(pool->workers[--pool->count].thread, NULL);
}

static void release(void *arg) {
    epi_pool *pool = arg;
    epi_pool_stop(pool);
    pthread_cond_destroy(&pool->wanting);
    pthread_cond_destroy(&pool->supplied);
    pthread_mutex_destroy(&pool->lock);
}

/* Fewer threads than were asked for will do. Returns the last error. */
static int start_threads(epi_pool *pool, int wanted) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int error = 0;
    while (!error && pool->count < wanted) {
        worker *w = &pool->workers[pool->count];
        *w = (worker){pool, .began = INFINITY, .cx = {&w->lasting, .fault = EPI_FAULT_RUN}};
        error = pthread_create(&w->thread, &attributes, work, w);
        pool->count += !error;
    }
    pthread_attr_destroy(&attributes);
    return error;
}

epi_pool *epi_pool_start(epicycle_sweep *s) {
    epi_ctx *cx = &s->cx;
    const int wanted = thread_count(s);
    epi_pool *pool = EPI_NEW(cx, epi_pool, 1);
    pool->s = s;
    pool->workers = EPI_NEW(cx, worker, wanted);
    pool->records = epi_stream_in_memory(cx);
    pool->records->cx = &pool->cx;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&pool->wanting, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_cond_init(&pool->supplied, NULL);
    pthread_mutex_init(&pool->lock, NULL);
    epi_defer(cx, release, pool);
    const int error = start_threads(pool, wanted);
    if (!pool->count)
        epi_raise_at(cx, EPI_FAULT_RUN, NULL, "cannot start a thread: %s", strerror(error));
    return pool;
}

void epi_pool_give(epi_pool *pool, int64_t first, int64_t count) {
    if (count <= 0) return;
    pool->held += count;
    pthread_mutex_lock(&pool->lock);
    while (count--) pool->queue[pool->given++ % EPI_WINDOW] = first++;
    pthread_cond_broadcast(&pool->supplied);
    pthread_mutex_unlock(&pool->lock);
}

void epi_pool_collect(epi_pool *pool, double seconds, epi_stream *records) {
    const double until = epi_wall_seconds() + seconds;
    const struct timespec deadline = {(time_t)until, (long)((until - floor(until)) * 1e9)};
    pthread_mutex_lock(&pool->lock);
    if (!pool->wants) pthread_cond_timedwait(&pool->wanting, &pool->lock, &deadline);
    pool->wants = false;
    const double now = epi_wall_seconds(), latest_start = now - pool->s->timeout;
    for (int i = 0; i < pool->count; i++)
        if (pool->workers[i].began < latest_start) pool->workers[i].abandon = true;
    const epi_stream full = *pool->records, *empty = records;
    *pool->records = (epi_stream){full.cx, .bytes = empty->bytes, .capacity = empty->capacity};
    *records = (epi_stream){empty->cx, NULL, full.bytes, full.length, full.capacity};
    pool->recent = pool->finished;
    pool->are_quick = (now - pool->collected) * pool->count < QUICK_SECONDS * (double)pool->recent;
    if (pool->recent) pool->collected = now;
    pool->held -= pool->finished;
    pool->finished = 0;
    const bool has_failed = pool->has_failed;
    pthread_mutex_unlock(&pool->lock);
    if (has_failed) epi_raise_at(&pool->s->cx, EPI_FAULT_RUN, NULL, "out of memory");
}

int64_t epi_pool_appetite(const epi_pool *pool) {
    const int64_t most = MOST_IN_HAND * pool->count;
    const int64_t spare = pool->are_quick ? 2 * pool->recent : 0;
    const int64_t wanted = pool->count + (spare < most ? spare : most) - pool->held;
    return wanted > 0 ? wanted : 0;
}
