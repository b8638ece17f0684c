/* Saving a run to a file and restoring it, with the outputs that it was writing. */
#include "api/run.h"

#include "kernel/actor.h"
#include "kernel/run/checkpoint.h"
#include "kernel/support/file_path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the API keeps beside the kernel's state. */
typedef struct {
    epi_list samples; /* the latest of each signal */
    epi_list marks;
    epi_list digests; /* of the data files */
    epi_list stays;
} notes;

/* The first version of the format has only these. */
typedef struct {
    epi_list samples, marks;
} first_notes;

typedef struct {
    uint64_t hash;
} digest;

typedef struct {
    epi_value token;
    epi_tag tag;
} sample;

static const epi_shape NOTES = EPI_SHAPE(notes, 0, 4), STAY = EPI_SHAPE(epi_stay, 0, 0),
                       FIRST_NOTES = EPI_SHAPE(first_notes, 0, 2), SAMPLE = EPI_SHAPE(sample, 1, 0),
                       MARK = EPI_SHAPE(epi_output_mark, 0, 0), DIGEST = EPI_SHAPE(digest, 0, 0);

/* Outputs */

static bool can_be_continued(const epi_recorder *r) {
    return r->format->is_table && r->stream->file->target;
}

/* The mark that a file would have at this length; its own length is 0 if the file is shorter. */
static epi_output_mark mark_at(const epi_output_file *f, int64_t length) {
    char tail[4096];
    const int64_t size = length < (int64_t)sizeof tail ? length : (int64_t)sizeof tail;
    const int file = size > 0 ? open(f->target, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return (epi_output_mark){0};
    const bool is_read = pread(file, tail, (size_t)size, length - size) == size;
    close(file);
    if (!is_read) return (epi_output_mark){0};
    return (epi_output_mark){length, epi_hash(EPI_HASH_START, tail, (size_t)size)};
}

static void mark_output(epi_recorder *r, epi_list *marks) {
    epi_output_file *file = r->stream->file;
    if (!can_be_continued(r) || epi_stream_is_closed(r->stream)) return;
    if (r->format->end) r->format->end(r);
    epi_stream_flush(r->stream);
    fsync(file->descriptor);
    epi_output_publish(file);
    const epi_output_mark mark = mark_at(file, file->length);
    if (mark.length) *(epi_output_mark *)epi_list_push(r->cx, marks, MARK) = mark;
}

static void mark_outputs(const epicycle_run *run, epi_list *marks) {
    const bool has_moved = epi_run_ending(run) == EPI_WHOLE;
    for (int i = 0; has_moved && i < run->recorders_begun; i++)
        mark_output(run->recorders.items[i], marks);
    for (int i = 0; !has_moved && i < run->marks.count; i++)
        *(epi_output_mark *)epi_list_push(&run->core->cx, marks, MARK) = run->marks.items[i];
}

void epi_run_continue_output(const epicycle_run *run, const epi_recorder *r) {
    epi_output_file *file = r->stream->file;
    if (!run->is_restored || !can_be_continued(r) || !file->earlier_size) return;
    int64_t length = 0;
    for (int i = 0; i < run->marks.count; i++) {
        const epi_output_mark saved = run->marks.items[i], found = mark_at(file, saved.length);
        if (found.length == saved.length && found.tail == saved.tail && saved.length > length)
            length = saved.length;
    }
    if (length) epi_output_continue(file, length);
    if (length || run->core->phase >= EPI_RUN_DONE) return;
    epi_output_close(file, EPI_WORTHLESS);
    epi_raise(r->cx,
              "cannot continue %s, which is left as it is: %s; name another file for the rows "
              "that follow",
              file->path,
              run->marks.count ? "it has been changed since the checkpoint, or the run that was "
                                 "saved did not write it"
                               : "the run that was saved did not write it");
}

/* Data files: those that the model was made with, and those that its parameters name now */

typedef EPI_VECTOR(const char *) paths;

static paths data_files(epi_run *run) {
    const epi_model *model = run->model;
    paths found = {0};
    for (int i = 0; i < model->files.uses.count; i++)
        if (model->files.uses.items[i].role == EPI_FILE_DATA && !model->files.uses.items[i].site)
            EPI_APPEND(&run->cx, found, model->files.uses.items[i].path);
    for (int i = 0; i < model->params.count; i++) {
        const char *path = epi_file_named(&run->cx, model, i, run->params[i], EPI_READS_FILE);
        if (path) EPI_APPEND(&run->cx, found, path);
    }
    return found;
}

static void check_data(epi_run *run, const epi_list *digests, const char *name) {
    const paths files = data_files(run);
    epi_read_require(&(epi_reader){run}, epi_is_list_of(digests, DIGEST));
    for (int i = 0; i < files.count && i < epi_list_count(digests); i++)
        if (((const digest *)epi_list_at(digests, i))->hash !=
            epi_file_digest(&run->cx, files.items[i]))
            epi_raise(&run->cx,
                      "the checkpoint %s was made with other data: %s has been changed since; put "
                      "it back, or start the run again",
                      name, files.items[i]);
}

/* Saving */

typedef struct {
    epicycle_run *run;
    const char *path;
    epi_arena scratch;
    const char *bytes; /* of a checkpoint in memory */
    size_t size;
} job;

static epicycle_status carry_out(epicycle_run *run, void (*body)(void *arg), const char *path) {
    job j = {run, path};
    const epicycle_status status = epi_run_call(run, body, &j);
    epi_arena_free(&j.scratch);
    return status;
}

/* A slip of the hand must not cost a model or a result. */
static epi_output_file *claim(epi_ctx *cx, epi_arena *arena, const char *path) {
    struct stat entry;
    if (stat(path, &entry) == 0 && !S_ISREG(entry.st_mode))
        epi_raise(cx, "cannot write %s: it is not an ordinary file", path);
    char start[sizeof EPI_CHECKPOINT_SIGNATURE] = "";
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const bool has_content = file >= 0 && pread(file, start, sizeof start - 1, 0) > 0;
    if (file >= 0) close(file);
    if (has_content && !epi_same(start, EPI_CHECKPOINT_SIGNATURE))
        epi_raise(cx, "%s is not a checkpoint, so it is left as it is; name another file", path);
    epi_arena *heap = epi_use_arena(cx, arena);
    epi_output_file *claimed =
        epi_output_claim(cx, epi_same(path, "-") ? "./-" : path, EPI_FILE_CHECKPOINT);
    epi_use_arena(cx, heap);
    return claimed;
}

static void check_saving(void *arg) {
    const job *j = arg;
    epicycle_run *run = j->run;
    run->checkpoint = NULL;
    epi_arena_free(&run->checkpoint_arena);
    run->checkpoint = claim(&run->core->cx, &run->checkpoint_arena, j->path);
}

epicycle_status epicycle_run_check_save(epicycle_run *run, const char *path) {
    return carry_out(run, check_saving, path);
}

static epi_text checkpoint_of(epicycle_run *run) {
    epi_ctx *cx = &run->core->cx;
    notes n = {0};
    for (int i = 0; i < run->model->core.signals.count; i++)
        *(sample *)epi_list_push(cx, &n.samples, SAMPLE) = (sample){
            epi_is_present(run->latest[i].curve) ? run->latest[i].curve : run->latest[i].token,
            run->latest[i].tag};
    mark_outputs(run, &n.marks);
    for (int i = 0; i < run->stays.count; i++)
        *(epi_stay *)epi_list_push(cx, &n.stays, STAY) = run->stays.items[i];
    const paths files = data_files(run->core);
    for (int i = 0; i < files.count; i++)
        *(digest *)epi_list_push(cx, &n.digests, DIGEST) =
            (digest){epi_file_digest(cx, files.items[i])};
    epi_text bytes = {.cx = cx};
    epi_checkpoint_write(run->core, &n, NOTES, &bytes);
    return bytes;
}

static void save(void *arg) {
    job *j = arg;
    epicycle_run *run = j->run;
    epi_ctx *cx = &run->core->cx;
    const bool is_claimed = run->checkpoint && run->checkpoint->target &&
                            epi_same(run->checkpoint->target, epi_resolve_path(cx, j->path));
    if (is_claimed && run->checkpoint->descriptor < 0) check_saving(j);
    epi_output_file *file = is_claimed ? run->checkpoint : claim(cx, &j->scratch, j->path);
    const epi_text bytes = checkpoint_of(run);
    epi_output_write(file, bytes.chars, bytes.length);
    epi_output_close(file, EPI_WHOLE);
    if (is_claimed) check_saving(j);
}

epicycle_status epicycle_run_save(epicycle_run *run, const char *path) {
    return carry_out(run, save, path);
}

static void save_bytes(void *arg) {
    job *j = arg;
    epi_ctx *cx = &j->run->core->cx;
    const epi_text bytes = checkpoint_of(j->run);
    epi_arena_free(&j->run->saved_bytes);
    epi_arena *heap = epi_use_arena(cx, &j->run->saved_bytes);
    j->bytes = epi_copy_text(cx, bytes.chars, j->size = bytes.length);
    epi_use_arena(cx, heap);
}

epicycle_status epicycle_run_save_bytes(epicycle_run *run, const void **bytes, size_t *size) {
    job j = {run};
    const epicycle_status status = epi_run_call(run, save_bytes, &j);
    *bytes = j.bytes;
    *size = j.size;
    return status;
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
        if (s->token.kind == EPI_SMOOTH)
            run->latest[i].token = epi_double(
                epi_smooth_at(epi_smooth_of(s->token), s->tag.time, core->resolution).d[0]);
    }
    epi_stays_begin(&run->stays, core);
    epi_read_require(&(epi_reader){core}, epi_is_list_of(&n->stays, STAY));
    for (int i = 0; i < run->stays.count && i < epi_list_count(&n->stays); i++)
        run->stays.items[i] = *(epi_stay *)epi_list_at(&n->stays, i);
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
    const epi_text bytes = j->bytes ? (epi_text){.chars = (char *)j->bytes, .length = j->size}
                                    : epi_read_bytes(cx, j->path, EPI_FILE_CHECKPOINT, SIZE_MAX);
    epi_use_arena(cx, heap);
    if (epi_checkpoint_is_old(core, j->path, bytes.chars, bytes.length)) {
        j->run->model = epi_old_model(cx, j->run->model);
        if (core->model != &j->run->model->core) epi_run_remodel(core, &j->run->model->core);
    }
    check_as_new(core);
    /* The model's own interval is no wish of the user's. */
    if (core->settings.interval == j->run->model->interval) core->settings.interval = 0;
    notes n = {0};
    const bool is_first = epi_checkpoint_version(bytes.chars, bytes.length) == 1;
    epi_checkpoint_read(core, &n, is_first ? FIRST_NOTES : NOTES, j->path, bytes.chars,
                        bytes.length);
    check_data(core, &n.digests, j->path);
    adopt_notes(j->run, &n);
    j->run->is_restored = true;
    j->run->restored_iterations = core->counters.iterations;
    plan_restored(j->run);
    cx->site = NULL;
    for (int i = 0; i < j->run->recorders.count; i++)
        epi_run_continue_output(j->run, j->run->recorders.items[i]);
    if (core->phase == EPI_RUN_DONE && !j->bytes)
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

epicycle_status epicycle_run_restore_bytes(epicycle_run *run, const void *bytes, size_t size) {
    return epi_run_call(
        run, restore,
        &(job){run, "in memory", .bytes = bytes ? bytes : "", .size = bytes ? size : 0});
}
