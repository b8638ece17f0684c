/* Files of the caller's own. */
#include "api/run.h"

#include <stdlib.h>

struct epicycle_file {
    epi_ctx cx;
    epi_arena arena;
    epi_files files;
    epi_reporter *reporter;
    const epicycle_run *run; /* or NULL */
    epi_stream *stream;
    epicycle_status status;
};

typedef struct {
    epicycle_file *file;
    const char *bytes; /* or its path */
    size_t size;
} request;

static epicycle_status serve(void (*body)(void *arg), request r) {
    if (!r.file->status) r.file->status = epi_guard(r.file->reporter, &r.file->cx, body, &r);
    return r.file->status;
}

static void claim(void *arg) {
    const request *r = arg;
    r->file->stream = epi_stream_open(&r->file->cx, r->bytes);
}

static epicycle_file *open_file(epi_reporter *reporter, const epi_model *model, epicycle_run *run,
                                const char *path) {
    epicycle_file *file = calloc(1, sizeof *file);
    if (!file) return NULL;
    *file = (epicycle_file){epi_reporting_ctx(reporter, &file->arena, EPI_FAULT_USAGE),
                            .files = {&file->arena, &model->files}, reporter, run};
    file->cx.files = run ? &run->core->files : &file->files;
    if (!serve(claim, (request){file, path})) return file;
    epicycle_file_free(file);
    return NULL;
}

epicycle_file *epicycle_model_open_file(epicycle_model *model, const char *path) {
    return open_file(&model->reporter, &model->core, NULL, path);
}

static void note_files(void *run) { epi_run_note_files(run); }

epicycle_file *epicycle_run_open_file(epicycle_run *run, const char *path) {
    if (epi_run_call(run, note_files, run)) return NULL;
    return open_file(&run->reporter, &run->model->core, run, path);
}

static void add(void *arg) {
    const request *r = arg;
    epi_stream_add(r->file->stream, r->bytes, r->size);
    epi_stream_end_record(r->file->stream);
}

void epicycle_file_write(epicycle_file *file, const void *bytes, size_t size) {
    serve(add, (request){file, bytes, size});
}

void epicycle_file_print(void *file, const char *text) {
    epicycle_file_write(file, text, strlen(text));
}

static void complete(void *arg) {
    const epicycle_file *file = ((const request *)arg)->file;
    epi_stream_close(file->stream, file->run ? epi_run_ending(file->run) : EPI_WHOLE);
}

epicycle_status epicycle_file_close(epicycle_file *file) {
    return serve(complete, (request){file});
}

void epicycle_file_free(epicycle_file *file) {
    if (file) epi_arena_free(&file->arena);
    free(file);
}
