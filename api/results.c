/* What a run gives out: to callbacks, to files, and to whoever reads it. */
#include "api/run.h"

#include "api/value.h"
#include "directors/fsm/telling.h"
#include "kernel/support/file_path.h"

#include <stdlib.h>

/* Old tokens pile up in a signal's arena to about this size before it is emptied. */
enum { STALE_BYTES = 8 << 10 };

void epi_latest_set(epi_latest *latest, epi_ctx *cx, epi_tag tag, epi_value token) {
    if (epi_is_boxed(token)) {
        latest->token = latest->curve = epi_absent();
        if (latest->arena.size > STALE_BYTES) epi_arena_free(&latest->arena);
        epi_arena *heap = epi_use_arena(cx, &latest->arena);
        token = epi_import(cx, token);
        epi_use_arena(cx, heap);
    }
    const epi_smooth *curve = token.kind == EPI_SMOOTH ? epi_smooth_of(token) : NULL;
    latest->curve = curve ? token : epi_absent();
    latest->token = curve ? epi_double(epi_real(cx, token)) : token;
    latest->tag = tag;
}

/* Calls an optional hook of each recorder. */
#define TELL_RECORDERS(run, hook, ...)                                                             \
    for (int i = 0; i < (run)->recorders_begun; i++) {                                             \
        epi_recorder *r = (run)->recorders.items[i];                                               \
        if (r->format->hook) r->format->hook(r, __VA_ARGS__);                                      \
    }

static void record(void *user, int signal, epi_tag tag, epi_value token) {
    epicycle_run *run = user;
    if (signal >= run->model->core.signals.count) {
        TELL_RECORDERS(run, record_hidden, signal, tag, token)
        return;
    }
    epi_latest_set(&run->latest[signal], &run->core->cx, tag, token);
    bool is_read = run->recorders_begun == 0;
    for (int i = 0; i < run->recorders_begun; i++) {
        epi_recorder *r = run->recorders.items[i];
        r->format->record(r, signal, tag, token);
        if (run->settings.realtime) epi_stream_flush(r->stream);
        is_read |= !epi_stream_is_closed(r->stream);
    }
    if (!is_read) run->interrupt = run->abandoned = true;
    if (run->on.signal)
        run->on.signal(run->on.signal_user, signal, epi_public_tag(run, tag),
                       epi_public_value(run->latest[signal].token));
}

static void show_mode(void *user, const epi_mode_change *change) {
    TELL_RECORDERS((epicycle_run *)user, mode, change)
}

static void mode(void *user, const epi_mode_change *change) {
    epicycle_run *run = user;
    show_mode(run, change);
    epi_stays_note(&run->stays, run->core, change);
    if (run->on.mode && change->state)
        run->on.mode(run->on.mode_user, epi_site_path(&run->core->cx, &change->machine->site),
                     change->state->site.name, epi_public_tag(run, change->tag));
}

void epi_run_begin_outputs(epicycle_run *run) {
    if (run->recorders_begun == run->recorders.count) return;
    while (run->recorders_begun < run->recorders.count) {
        epi_recorder *r = run->recorders.items[run->recorders_begun];
        epi_recorder_begin(r);
        if (r->stream->file->length) r->stream->length = 0; /* it goes on, and has its heading */
        run->recorders_begun++;
    }
    if (run->core->phase != EPI_RUN_GOING) return;
    run->core->observer.mode = show_mode;
    epi_tell_modes(run->core);
    run->core->observer.mode = mode;
}

static void statistic(void *user, const epi_node *actor, const char *name, double value) {
    epicycle_run *run = user;
    TELL_RECORDERS(run, statistic, actor, name, value)
    if (run->on.statistic)
        run->on.statistic(run->on.statistic_user, epi_site_path(&run->core->cx, &actor->site), name,
                          value);
}

static void print(void *user, const char *text) {
    epicycle_run *run = user;
    if (run->on.text) run->on.text(run->on.text_user, text);
}

static void problem(void *user, const epi_problem *found) {
    epicycle_run *run = user;
    for (int i = 0; i < run->recorders.count; i++)
        epi_recorder_tell(run->recorders.items[i], found);
    epi_reporter_tell(&run->reporter, found);
}

bool epi_run_attach(epicycle_run *run) {
    run->core->observer = (epi_observer){.user = run,
                                         .record = record,
                                         .mode = mode,
                                         .print = print,
                                         .choose = epi_run_replay,
                                         .statistic = statistic,
                                         .interrupt = &run->interrupt};
    run->core->cx.listener = problem;
    run->core->cx.listener_user = run;
    run->latest = calloc((size_t)run->model->core.signals.count + 1, sizeof *run->latest);
    return run->latest != NULL;
}

void epicycle_run_on_signal(epicycle_run *run, epicycle_signal_callback *callback, void *user) {
    run->on.signal = callback;
    run->on.signal_user = user;
}

void epicycle_run_on_mode(epicycle_run *run, epicycle_mode_callback *callback, void *user) {
    run->on.mode = callback;
    run->on.mode_user = user;
}

void epicycle_run_on_statistic(epicycle_run *run, epicycle_statistic_callback *callback,
                               void *user) {
    run->on.statistic = callback;
    run->on.statistic_user = user;
}

void epicycle_run_on_text(epicycle_run *run, epicycle_text_callback *callback, void *user) {
    run->on.text = callback;
    run->on.text_user = user;
}

void epicycle_run_on_problem(epicycle_run *run, epicycle_problem_callback *callback, void *user) {
    run->reporter.callback = callback;
    run->reporter.user = user;
}

typedef struct {
    epicycle_run *run;
    const char *path;
} output;

void epi_run_note_files(epicycle_run *run) {
    epi_note_named_files(&run->core->cx, run->core->model, run->core->params);
}

static void add_output(void *arg) {
    const output *o = arg;
    epi_run *core = o->run->core;
    epi_run_note_files(o->run);
    epi_recorder *recorder = epi_recorder_open(core, o->path);
    epi_run_continue_output(o->run, recorder);
    epi_arena *heap = epi_use_arena(&core->cx, &core->fixed);
    EPI_APPEND(&core->cx, o->run->recorders, recorder);
    epi_use_arena(&core->cx, heap);
    for (int i = 0; i < o->run->model->warning_count; i++)
        epi_recorder_tell(recorder, &o->run->model->warnings[i]);
}

epicycle_status epicycle_run_add_output(epicycle_run *run, const char *path) {
    return epi_run_call(run, add_output, &(output){run, path});
}

bool epicycle_run_is_done(const epicycle_run *run) {
    return run->status || run->finished || run->abandoned || run->pause.reached ||
           (run->core && run->core->phase >= EPI_RUN_DONE);
}

/* The top level's, or NULL before the start. */
static const epi_clock *clock_of(const epicycle_run *run) {
    return run->core && run->core->phase >= EPI_RUN_GOING ? run->core->actors[0].inside : NULL;
}

epicycle_tag epicycle_run_tag(const epicycle_run *run) {
    const epi_clock *clock = clock_of(run);
    return clock ? epi_public_tag(run, clock->now) : (epicycle_tag){0, 0};
}

double epicycle_run_stop_time(const epicycle_run *run) {
    const epi_clock *clock = clock_of(run);
    if (!clock) return INFINITY;
    return epi_shown_seconds(run->pause.has_time ? run->pause.time : clock->stop,
                             run->core->resolution);
}

epicycle_value epicycle_run_read(const epicycle_run *run, int signal, epicycle_tag *tag) {
    const bool exists = run->latest && epicycle_model_signal_name(run->model, signal);
    if (tag) *tag = exists ? epi_public_tag(run, run->latest[signal].tag) : (epicycle_tag){0, 0};
    return epi_public_value(exists ? run->latest[signal].token : epi_absent());
}

int64_t epicycle_run_count(const epicycle_run *run, epicycle_counter counter) {
    if (!run->core) return 0;
    const epi_counters *counters = &run->core->counters;
    switch (counter) {
    case EPICYCLE_COUNT_ITERATIONS: return counters->iterations;
    case EPICYCLE_COUNT_STEPS: return counters->steps;
    case EPICYCLE_COUNT_REJECTED_STEPS: return counters->rejected_steps;
    case EPICYCLE_COUNT_EVENTS: return counters->events;
    case EPICYCLE_COUNT_EVALUATIONS: return counters->evaluations;
    case EPICYCLE_COUNT_TAPE_EVALUATIONS: return counters->tape_evaluations;
    }
    return 0;
}

bool epicycle_run_used_seed(const epicycle_run *run, uint64_t *seed) {
    *seed = run->core ? run->core->settings.seed : run->settings.seed;
    return run->core && run->core->cx.used_entropy;
}

const char *epicycle_run_input_file(const epicycle_run *run, int index) {
    return epi_input_file(run->core ? &run->core->files : &run->model->core.files, index);
}
