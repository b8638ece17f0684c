/* Saving a run to a file and restoring it, with the outputs that it was writing. */
#include "api/run.h"

#include "kernel/actor.h"
#include "kernel/base/whole_file.h"
#include "kernel/run/checkpoint.h"

#include <fcntl.h>
#include <unistd.h>

extern const epi_format_def epi_csv_format, epi_jsonl_format;

/* What the API keeps beside the kernel's state. */
typedef struct {
    epi_list samples; /* the latest of each signal */
    epi_list marks;
} notes;

typedef struct {
    epi_value token;
    epi_tag tag;
} sample;

static const epi_shape NOTES = EPI_SHAPE(notes, 0, 2), SAMPLE = EPI_SHAPE(sample, 1, 0),
                       MARK = EPI_SHAPE(epi_output_mark, 0, 0);

/* Outputs */

static bool can_be_continued(const epi_recorder *r) {
    return (r->format == &epi_csv_format || r->format == &epi_jsonl_format) &&
           !epi_same(r->stream->path, "-");
}

/* The mark that a file would have at this length; its own length is 0 if the file is shorter. */
static epi_output_mark mark_at(const epi_stream *stream, int64_t length) {
    char tail[4096];
    const int64_t size = length < (int64_t)sizeof tail ? length : (int64_t)sizeof tail;
    const bool seekable = lseek(stream->descriptor, 0, SEEK_CUR) >= 0;
    const int file = seekable && size > 0 ? open(stream->path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return (epi_output_mark){0};
    const bool is_read = pread(file, tail, (size_t)size, length - size) == size;
    close(file);
    if (!is_read) return (epi_output_mark){0};
    return (epi_output_mark){length, epi_hash(EPI_HASH_START, tail, (size_t)size)};
}

static void mark_output(epi_recorder *r, epi_list *marks) {
    if (!can_be_continued(r) || r->stream->phase != EPI_STREAM_BEGUN) return;
    if (r->format->end) r->format->end(r); /* which for these formats only completes a row */
    epi_stream_flush(r->stream);
    fsync(r->stream->descriptor);
    const epi_output_mark mark = mark_at(r->stream, r->stream->written);
    if (mark.length) *(epi_output_mark *)epi_list_push(r->cx, marks, MARK) = mark;
}

void epi_run_begin_output(const epicycle_run *run, epi_recorder *r) {
    epi_stream *stream = r->stream;
    for (int i = 0; i < run->marks.count && !stream->written && can_be_continued(r); i++) {
        const epi_output_mark saved = run->marks.items[i], found = mark_at(stream, saved.length);
        if (found.length == saved.length && found.tail == saved.tail &&
            lseek(stream->descriptor, saved.length, SEEK_SET) == saved.length)
            stream->written = saved.length;
    }
    const bool continues = stream->written > 0;
    epi_recorder_begin(r);
    if (continues) stream->length = 0; /* the file has its heading */
}

/* Saving */

typedef struct {
    epicycle_run *run;
    const char *path;
    epi_arena scratch;
} job;

static epicycle_status carry_out(epicycle_run *run, void (*body)(void *arg), const char *path) {
    job j = {run, path};
    const epicycle_status status = epi_run_call(run, body, &j);
    epi_arena_free(&j.scratch);
    return status;
}

/* A slip of the hand must not cost a model or a result. */
static void check_destination(const job *j) {
    epi_ctx *cx = &j->run->core->cx;
    char start[sizeof EPI_CHECKPOINT_SIGNATURE] = "";
    const int file = open(j->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const bool has_content = file >= 0 && pread(file, start, sizeof start - 1, 0) > 0;
    if (file >= 0) close(file);
    bool is_other = has_content && !epi_same(start, EPI_CHECKPOINT_SIGNATURE);
    for (int i = 0; i < j->run->recorders.count; i++)
        is_other |= epi_is_same_file(j->path, j->run->recorders.items[i]->stream->path);
    if (is_other)
        epi_raise(cx, "%s is not a checkpoint, so it is left as it is; name another file", j->path);
}

static void check_saving(void *arg) {
    const job *j = arg;
    check_destination(j);
    epi_check_replaceable(&j->run->core->cx, j->path);
}

epicycle_status epicycle_run_check_save(epicycle_run *run, const char *path) {
    return carry_out(run, check_saving, path);
}

static void save(void *arg) {
    job *j = arg;
    epicycle_run *run = j->run;
    epi_ctx *cx = &run->core->cx;
    check_destination(j);
    notes n = {0};
    for (int i = 0; i < run->model->core.signals.count; i++)
        *(sample *)epi_list_push(cx, &n.samples, SAMPLE) =
            (sample){run->latest[i].token, run->latest[i].tag};
    for (int i = 0; i < run->recorders_begun; i++) mark_output(run->recorders.items[i], &n.marks);
    epi_text bytes = {.cx = cx};
    epi_checkpoint_write(run->core, &n, NOTES, &bytes);
    epi_replace_file(cx, j->path, bytes.chars, bytes.length);
}

epicycle_status epicycle_run_save(epicycle_run *run, const char *path) {
    return carry_out(run, save, path);
}

/* Pausing */

static void pause_at(epicycle_run *run, double time) {
    run->pause.time = epi_ticks(run->core->actors, time);
    run->pause.has_time = true;
}

static void plan_iterations(epicycle_run *run) {
    epi_run *core = run->core;
    if (!run->pause.wanted && run->settings.iterations > core->counters.iterations) return;
    run->pause.iterations = run->settings.iterations;
    core->settings.iterations = 0;
}

void epi_run_plan_pause(epicycle_run *run) {
    epi_settings *settings = &run->core->settings;
    plan_iterations(run);
    if (!run->pause.wanted || !settings->has_stop_time) return;
    settings->has_stop_time = false;
    if (settings->stop_time < epi_run_planned_stop(run->core))
        pause_at(run, settings->stop_time);
    else
        settings->has_stop_time = true;
}

static void plan_restored(epicycle_run *run) {
    epi_run *core = run->core;
    plan_iterations(run);
    if (!run->settings.has_stop_time) return;
    const double stop = run->settings.stop_time;
    const bool has_come = core->phase >= EPI_RUN_GOING &&
                          epi_ticks(core->actors, stop) <= core->actors->inside->now.time;
    if (stop == epi_run_planned_stop(core)) return;
    if (has_come || (run->pause.wanted && stop < epi_run_planned_stop(core)))
        pause_at(run, stop);
    else
        epi_run_move_stop(core, stop);
}

/* Restoring */

/* The checks of a new run, which one that has been restored is past. */
static void check_as_new(epi_run *core) {
    epi_run *fresh = epi_run_create(core->model, &core->settings);
    if (!fresh) epi_raise(&core->cx, "out of memory");
    const bool is_sound = epi_run_setup(fresh);
    if (!is_sound) core->cx.problem = fresh->cx.problem;
    epi_run_destroy(fresh);
    if (!is_sound) epi_reraise(&core->cx);
}

static void adopt_notes(epicycle_run *run, const notes *n) {
    epi_run *core = run->core;
    epi_read_require(&(epi_reader){core},
                     epi_is_list_of(&n->samples, SAMPLE) && epi_is_list_of(&n->marks, MARK) &&
                         epi_list_count(&n->samples) == core->model->signals.count);
    for (int i = 0; i < epi_list_count(&n->samples); i++) {
        const sample *s = epi_list_at(&n->samples, i);
        epi_latest_set(&run->latest[i], &core->cx, s->tag, s->token);
    }
    epi_arena *heap = epi_use_arena(&core->cx, &core->fixed);
    for (int i = 0; i < epi_list_count(&n->marks); i++)
        EPI_APPEND(&core->cx, run->marks, *(epi_output_mark *)epi_list_at(&n->marks, i));
    epi_use_arena(&core->cx, heap);
}

static void load(void *arg) {
    job *j = arg;
    epi_run *core = j->run->core;
    epi_ctx *cx = &core->cx;
    epi_arena *heap = epi_use_arena(cx, &j->scratch);
    const epi_text bytes = epi_read_bytes(cx, j->path);
    epi_use_arena(cx, heap);
    check_as_new(core);
    notes n;
    epi_checkpoint_read(core, &n, NOTES, j->path, bytes.chars, bytes.length);
    adopt_notes(j->run, &n);
    plan_restored(j->run);
    cx->site = NULL;
    if (core->phase == EPI_RUN_DONE)
        epi_warn(cx, NULL, "the run in %s had already ended%s", j->path,
                 j->run->settings.has_stop_time || isinf(epi_run_planned_stop(core))
                     ? ""
                     : "; if that was at its stop time, a later --stop-time makes it go on");
}

static void restore(void *arg) {
    job *j = arg;
    epi_run *core = j->run->core;
    if (core->phase != EPI_RUN_NEW)
        epi_raise(&core->cx, "a run is restored before it is checked or advanced");
    if (epi_try(&core->cx, load, j)) return;
    core->phase = EPI_RUN_FINISHED; /* what has been read is in no state to be used */
    j->run->status = (epicycle_status)core->cx.problem.fault;
    epi_reraise(&core->cx);
}

epicycle_status epicycle_run_restore(epicycle_run *run, const char *path) {
    return carry_out(run, restore, path);
}
