/* Sharing the rows among processes, and putting their lines in order.
 *
 * Rank 0 leads, and does rows itself. Each other rank sends it a report and waits for an order, in
 * strict turns, until the order is to stop. So a rank that fails still keeps its turn. */
#include "api/sweep/pool.h"

#include "kernel/run/fingerprint.h"

#include <stdlib.h>
#include <time.h>

/* Seconds between looks at the threads, between looks for messages, and between idle reports. */
static const double LONE_TICK = 0.02, CLUSTER_TICK = 0.0005, HEARTBEAT = 0.02;

/* Records follow it. */
typedef struct {
    uint64_t
        sweep; /* a hash of the design; 0 asks for the format of the table, as an order's `first` */
    int64_t appetite;
    int64_t fault; /* with which the rank is giving up */
} report;

typedef struct {
    int64_t first, count; /* negative to stop */
} order;

typedef struct {
    epicycle_sweep *s;
    epi_pool *pool;
    epi_stream *records, *message;
    uint64_t sweep;
    int64_t next;   /* the first row that nobody has been given */
    char **early;   /* lines that wait for an earlier one, by row within the window */
    int listening;  /* ranks that have yet to be told to stop */
    int unanswered; /* the rank whose report is in hand, or 0 */
} team;

static void doze(void) {
    nanosleep(&(struct timespec){.tv_nsec = (long)(CLUSTER_TICK * 2e8)}, NULL);
}

static void check_interrupt(epicycle_sweep *s) {
    if (s->interrupt) epi_raise_at(&s->cx, EPI_FAULT_INTERRUPTED, NULL, "interrupted");
}

/* Returns the rank that it came from, or -1. */
static int take_message(team *t) {
    const epicycle_cluster *c = &t->s->cluster;
    int rank;
    size_t size;
    if (!c->peek(c->user, &rank, &size)) return -1;
    t->message->length = 0;
    c->receive(c->user, rank, epi_stream_room(t->message, size), size);
    t->message->length = size;
    return rank;
}

/* Ranks on other machines might see another model or other cases. */
static uint64_t hash_design(epicycle_sweep *s) {
    const epi_design *d = &s->design;
    const int64_t sizes[] = {d->rows, d->runs, (int64_t)d->seed, s->outcomes.count};
    uint64_t hash = epi_hash(epi_hash_text(EPI_HASH_START, s->id), sizes, sizeof sizes);
    for (const epi_factor *f = d->factors.items; f && f < d->factors.items + d->factors.count;
         f++) {
        hash = epi_hash_text(epi_hash_text(hash, f->path), epi_row_text(&s->cx, d, f, d->rows - 1));
        for (int i = 0; i < f->stretches.count; i++)
            hash = epi_hash_text(hash, f->stretches.items[i].text);
    }
    return hash | 1;
}

static void prepare(team *t) {
    epicycle_sweep *s = t->s;
    if (s->design.format == 1) s->model = epi_old_model(&s->cx, s->model);
    epi_design_settle(&s->cx, &s->design);
    epi_sweep_find_outcomes(s);
    check_interrupt(s);
    t->sweep = hash_design(s);
    t->records = epi_stream_in_memory(&s->cx);
}

/* Leading */

static void free_early(void *early) {
    for (int i = 0; i < EPI_WINDOW; i++) free(((char **)early)[i]);
}

static void take_records(team *t, const char *bytes, size_t size) {
    const int64_t *done = &t->s->counts[EPICYCLE_SWEEP_DONE];
    for (size_t at = 0; at < size;) {
        int64_t row;
        memcpy(&row, bytes + at, sizeof row);
        const char *line = bytes + at + sizeof row;
        at += sizeof row + strlen(line) + 1;
        if (row == *done)
            epi_outputs_add(t->s, line);
        else if (!(t->early[row % EPI_WINDOW] = strdup(line)))
            epi_raise_at(&t->s->cx, EPI_FAULT_RUN, NULL, "out of memory");
        for (char **next; *(next = &t->early[*done % EPI_WINDOW]); *next = NULL) {
            epi_outputs_add(t->s, *next);
            free(*next);
        }
    }
}

/* Shares shrink toward the end, so that all ranks finish together. */
static order allot(team *t, int64_t appetite) {
    const epicycle_sweep *s = t->s;
    const int64_t left = s->design.rows - t->next, ranks = s->cluster.size;
    const int64_t share = ranks > 1 ? (left + 2 * ranks - 1) / (2 * ranks) : left;
    const int64_t room = s->counts[EPICYCLE_SWEEP_DONE] + EPI_WINDOW - t->next;
    order o = {t->next, appetite < share ? appetite : share};
    if (o.count > room) o.count = room;
    t->next += o.count;
    return o;
}

static void answer(team *t, order o) {
    const epicycle_cluster *c = &t->s->cluster;
    c->send(c->user, t->unanswered, &o, sizeof o);
    t->unanswered = 0;
    t->listening -= o.count < 0;
}

static void serve_ranks(team *t) {
    epi_ctx *cx = &t->s->cx;
    for (int served = 0, rank; served < t->listening && (rank = take_message(t)) > 0; served++) {
        report r;
        t->unanswered = rank;
        memcpy(&r, t->message->bytes, sizeof r);
        if (r.fault == EPI_FAULT_INTERRUPTED) t->s->interrupt = true;
        check_interrupt(t->s);
        if (r.fault) epi_raise_at(cx, (epi_fault)r.fault, NULL, "rank %d has failed", rank);
        if (!r.sweep) {
            answer(t, (order){t->s->design.format});
            continue;
        }
        if (r.sweep != t->sweep)
            epi_raise(cx, "rank %d has another sweep; give every rank the same files and options",
                      rank);
        answer(t, allot(t, r.appetite));
        take_records(t, t->message->bytes + sizeof r, t->message->length - sizeof r);
    }
}

static void lead(void *arg) {
    team *t = arg;
    epicycle_sweep *s = t->s;
    const bool is_alone = s->cluster.size == 1;
    s->design.format = epi_table_format(s);
    prepare(t);
    t->early = EPI_NEW(&s->cx, char *, EPI_WINDOW);
    epi_defer(&s->cx, free_early, t->early);
    epi_outputs_open(s);
    t->next = s->counts[EPICYCLE_SWEEP_DONE];
    t->pool = epi_pool_start(s);
    while (s->counts[EPICYCLE_SWEEP_DONE] < s->design.rows && !s->is_unread) {
        check_interrupt(s);
        const order own = allot(t, is_alone ? EPI_WINDOW : epi_pool_appetite(t->pool));
        epi_pool_give(t->pool, own.first, own.count);
        epi_pool_collect(t->pool, is_alone ? LONE_TICK : CLUSTER_TICK, t->records);
        take_records(t, t->records->bytes, t->records->length);
        serve_ranks(t);
        epi_outputs_flush(s);
        if (s->progress) s->progress(s->progress_user, s);
    }
}

static void dismiss(void *arg) {
    team *t = arg;
    while (t->listening) {
        if (!t->unanswered) t->unanswered = take_message(t);
        if (t->unanswered > 0)
            answer(t, (order){0, -1});
        else
            doze();
        t->unanswered = 0;
    }
}

static void close_table(void *s) { epi_outputs_close(s); }

/* Following */

static order ask(team *t, report r, const epi_stream *records) {
    const epicycle_cluster *c = &t->s->cluster;
    t->message->length = 0;
    epi_stream_add(t->message, (const char *)&r, sizeof r);
    if (records && records->length) epi_stream_add(t->message, records->bytes, records->length);
    c->send(c->user, 0, t->message->bytes, t->message->length);
    while (take_message(t) < 0) doze();
    order o;
    memcpy(&o, t->message->bytes, sizeof o);
    return o;
}

static void follow(void *arg) {
    team *t = arg;
    const order greeting = ask(t, (report){0}, NULL);
    if (greeting.count < 0) return;
    t->s->design.format = (int)greeting.first;
    prepare(t);
    t->pool = epi_pool_start(t->s);
    for (;;) {
        check_interrupt(t->s);
        const int64_t appetite = epi_pool_appetite(t->pool);
        const order o = ask(t, (report){t->sweep, appetite}, t->records);
        if (o.count < 0) return;
        epi_pool_give(t->pool, o.first, o.count);
        epi_pool_collect(t->pool, o.count && o.count < appetite ? 0 : HEARTBEAT, t->records);
    }
}

void epi_sweep_share(epicycle_sweep *s) {
    epi_ctx *cx = &s->cx;
    const bool leads = s->cluster.rank == 0;
    team t = {s, .message = epi_stream_in_memory(cx), .listening = s->cluster.size - 1};
    if (!epi_try(cx, leads ? lead : follow, &t)) {
        epi_report(cx);
        if (!leads) ask(&t, (report){.fault = cx->problem.fault}, NULL);
    }
    /* The table is safe before anything is waited for. */
    if (leads && !epi_try(cx, close_table, s)) epi_report(cx);
    if (leads && !epi_try(cx, dismiss, &t)) epi_report(cx);
    if (t.pool) epi_pool_stop(t.pool);
}
