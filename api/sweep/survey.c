/* The files that the runs of a sweep read and write, which may differ from case to case. */
#include "api/sweep/sweep.h"

#include "kernel/support/file_path.h"

enum { MOST_SURVEYED = 4096 };

typedef struct {
    epicycle_sweep *s;
    epi_shelf shelf;
    epi_arena scratch;
    epi_run *run;
    int64_t writers; /* in all the cases */
} survey;

static void release(void *arg) {
    survey *v = arg;
    epi_run_destroy(v->run);
    v->run = NULL;
    epi_shelf_clear(&v->shelf);
    epi_arena_free(&v->scratch);
}

static void note_data(epi_ctx *cx, const char *path) {
    epi_note_file(cx, path, EPI_FILE_DATA, NULL, epi_file_digest(cx, path));
}

/* Those that it was made from, and not those that parameters name. */
static void note_sources(epi_ctx *cx, const epi_model *model) {
    for (int i = 0; i < model->files.uses.count; i++) {
        const epi_file_use *use = &model->files.uses.items[i];
        if (use->role == EPI_FILE_DATA && !use->site) note_data(cx, use->path);
    }
}

static void survey_row(survey *v, int64_t row) {
    epi_ctx *cx = &v->s->cx;
    const epi_variant *variant;
    v->run =
        epi_shelf_run(cx, v->s, &v->shelf, row, epi_row_texts(cx, &v->s->design, row), &variant);
    if (!v->run) return;
    const epi_model *model = v->run->model;
    note_sources(cx, model);
    for (int i = 0; i < model->params.count; i++) {
        const char *read = epi_file_named(cx, model, i, v->run->params[i], EPI_READS_FILE);
        const char *written = epi_file_named(cx, model, i, v->run->params[i], EPI_WRITES_FILE);
        if (read) note_data(cx, read);
        if (written) epi_note_file(cx, written, EPI_FILE_LOG, NULL, 0);
        v->writers += written != NULL;
    }
    epi_run_destroy(v->run);
    v->run = NULL;
}

static bool has_files(const epi_model *model) {
    for (int i = 0; i < model->params.count; i++) {
        const epi_param_def *def = model->params.items[i].def;
        if (def && def->flags & (EPI_READS_FILE | EPI_WRITES_FILE)) return true;
    }
    for (int i = 0; i < model->files.uses.count; i++)
        if (model->files.uses.items[i].role == EPI_FILE_DATA) return true;
    return false;
}

void epi_sweep_survey_files(epicycle_sweep *s) {
    epi_ctx *cx = &s->cx;
    if (!has_files(&s->model->core)) return;
    survey *v = EPI_NEW(cx, survey, 1);
    v->s = s;
    epi_defer(cx, release, v);
    const int64_t cases = s->design.cases < MOST_SURVEYED ? s->design.cases : MOST_SURVEYED;
    for (int64_t i = 0; i < cases && !s->interrupt; i++) {
        epi_arena *lasting = epi_use_arena(cx, &v->scratch);
        survey_row(v, i * s->design.runs);
        epi_use_arena(cx, lasting);
        epi_arena_free(&v->scratch);
    }
    int64_t names = 0;
    for (int i = 0; i < s->files.uses.count; i++)
        names += s->files.uses.items[i].role == EPI_FILE_LOG;
    s->numbers_files =
        s->design.rows > 1 && (cases < s->design.rows || !names || names < v->writers);
    s->files.is_fixed = true;
    release(v);
}
