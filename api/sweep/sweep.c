/* Setting up a sweep. */
#include "api/sweep/sweep.h"

#include <stdlib.h>

enum { MOST_THREADS = 4096 };

epicycle_sweep *epicycle_sweep_new(const epicycle_run *pattern) {
    epicycle_sweep *s = calloc(1, sizeof *s);
    if (!s) return NULL;
    s->cx = epi_reporting_ctx(&s->reporter, &s->arena, EPI_FAULT_USAGE);
    s->model = pattern->model;
    s->settings = pattern->settings;
    s->design =
        (epi_design){EPI_TABLE_FORMAT, &s->model->core, .runs = 1, .seed = s->settings.seed};
    s->files = (epi_files){&s->arena, &s->model->core.files};
    s->cx.files = &s->files;
    s->timeout = INFINITY;
    s->cluster.size = 1;
    return s;
}

void epicycle_sweep_free(epicycle_sweep *sweep) {
    if (!sweep) return;
    epi_arena_free(&sweep->arena);
    epicycle_model_free(sweep->first.model);
    free(sweep);
}

const epicycle_problem *epicycle_sweep_error(const epicycle_sweep *sweep) {
    return epi_reporter_error(&sweep->reporter);
}

void epicycle_sweep_on_problem(epicycle_sweep *sweep, epicycle_problem_callback *callback,
                               void *user) {
    sweep->reporter.callback = callback;
    sweep->reporter.user = user;
}

void epicycle_sweep_on_progress(epicycle_sweep *sweep, epicycle_sweep_callback *callback,
                                void *user) {
    sweep->progress = callback;
    sweep->progress_user = user;
}

void epicycle_sweep_set_cluster(epicycle_sweep *sweep, const epicycle_cluster *cluster) {
    sweep->cluster = *cluster;
}

void epicycle_sweep_interrupt(epicycle_sweep *sweep) { sweep->interrupt = true; }

typedef struct {
    epicycle_sweep *s;
    const char *path, *values;
    epicycle_sweep_setting setting;
    double value;
    int64_t max_branches;
    size_t max_bytes;
    epicycle_case_callback *on_case;
    epicycle_text_callback *write;
    void *user;
} request;

static epicycle_status serve(void (*body)(void *arg), request r) {
    epi_reporter *reporter = &r.s->reporter;
    if (r.s->model->phase != EPI_MODEL_LOADED)
        return epi_refuse(reporter, "the model has not been loaded");
    if (r.s->has_run)
        return epi_refuse(reporter, "a sweep is set up, then run once; make a new one");
    return epi_guard(reporter, &r.s->cx, body, &r);
}

static void vary(void *arg) {
    const request *r = arg;
    epi_design_vary(&r->s->cx, &r->s->design, r->path, r->values);
}

epicycle_status epicycle_sweep_vary(epicycle_sweep *sweep, const char *path, const char *values) {
    return serve(vary, (request){sweep, path, values});
}

static void add_cases(void *arg) {
    const request *r = arg;
    epi_design_add_cases(&r->s->cx, &r->s->design, r->path);
}

epicycle_status epicycle_sweep_add_cases(epicycle_sweep *sweep, const char *file) {
    return serve(add_cases, (request){sweep, file});
}

static void add_output(void *arg) {
    const request *r = arg;
    EPI_APPEND(&r->s->cx, r->s->outputs, epi_format(&r->s->cx, "%s", r->path));
}

epicycle_status epicycle_sweep_add_output(epicycle_sweep *sweep, const char *path) {
    return serve(add_output, (request){sweep, path});
}

static void add_summary(void *arg) {
    const request *r = arg;
    EPI_APPEND(&r->s->cx, r->s->summaries, epi_format(&r->s->cx, "%s", r->path));
}

epicycle_status epicycle_sweep_add_summary(epicycle_sweep *sweep, const char *path) {
    return serve(add_summary, (request){sweep, path});
}

static double count_of(const request *r, const char *what, double most) {
    if (!(r->value >= 1 && r->value <= most && r->value == floor(r->value)))
        epi_raise(&r->s->cx, "the number of %s must be whole, from 1 to %g, not %g", what, most,
                  r->value);
    return r->value;
}

static void set(void *arg) {
    const request *r = arg;
    epicycle_sweep *s = r->s;
    switch (r->setting) {
    case EPICYCLE_SWEEP_RUNS: s->design.runs = (int64_t)count_of(r, "runs", 1e14); return;
    case EPICYCLE_SWEEP_THREADS: s->threads = (int)count_of(r, "jobs", MOST_THREADS); return;
    case EPICYCLE_SWEEP_RESUME: s->resumes = r->value != 0; return;
    case EPICYCLE_SWEEP_TIMEOUT:
        if (!(r->value > 0)) epi_raise(&s->cx, "the timeout must be above zero, not %g", r->value);
        s->timeout = r->value;
        return;
    }
    epi_raise(&s->cx, "release %s has no setting %d", epicycle_version(), (int)r->setting);
}

epicycle_status epicycle_sweep_set(epicycle_sweep *sweep, epicycle_sweep_setting setting,
                                   double value) {
    return serve(set, (request){sweep, .setting = setting, .value = value});
}

static void run(void *arg) {
    epicycle_sweep *s = ((request *)arg)->s;
    s->has_run = true;
    epi_sweep_share(s);
}

epicycle_status epicycle_sweep_run(epicycle_sweep *sweep) { return serve(run, (request){sweep}); }

static void explore(void *arg) {
    const request *r = arg;
    r->s->has_run = true;
    epi_sweep_explore(r->s, r->max_branches, r->max_bytes, r->on_case, r->user);
}

epicycle_status epicycle_sweep_explore(epicycle_sweep *sweep, int64_t max_branches,
                                       size_t max_bytes, epicycle_case_callback *callback,
                                       void *user) {
    return serve(explore,
                 (request){sweep, .max_branches = max_branches, max_bytes, callback, .user = user});
}

static void summarise(void *arg) {
    const request *r = arg;
    const epi_study study = epi_sweep_study(r->s);
    epi_stream *text = epi_stream_in_memory(&r->s->cx);
    epi_summary_write_text(text, r->s, &study);
    epi_stream_char(text, '\0');
    r->write(r->user, text->bytes);
}

epicycle_status epicycle_sweep_summarise(epicycle_sweep *sweep, epicycle_text_callback *write,
                                         void *user) {
    if (!sweep->counts[EPICYCLE_SWEEP_DONE]) return EPICYCLE_OK;
    return epi_guard(&sweep->reporter, &sweep->cx, summarise,
                     &(request){sweep, .write = write, user});
}
