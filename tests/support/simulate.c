/* Loading and running a model for a test, and keeping what it records. */
#include "tests/support/simulate.h"

#include "api/catalog.h"

#include <stdlib.h>

typedef EPI_VECTOR(sample) sample_vector;

struct recording {
    struct recording *earlier;
    epi_ctx cx;
    epi_model model;
    epi_catalog catalog;
    simulation how;
    epi_run *const *run;
    const char *source;
    epi_text errors, warnings;
    sample_vector *signals;
};

static struct recording *latest;

__attribute__((destructor)) static void free_recordings(void) {
    for (struct recording *r = latest, *earlier; r; r = earlier) {
        earlier = r->earlier;
        epi_arena_free(&r->model.arena);
        free(r);
    }
}

static void hear(void *user, const epi_problem *p) {
    struct recording *r = user;
    epi_text *text = p->fault ? &r->errors : &r->warnings;
    if (p->fault && strstr(epi_text_chars(text), p->message)) return;
    epi_text_printf(text, "%s%s:%d: %s: %s%s", p->fault && text->length ? "\n" : "", p->file,
                    p->line, p->element, p->message, p->fault ? "" : "\n");
}

static double number_of(epi_value v) {
    if (v.kind >= EPI_BOOL && v.kind <= EPI_LONG) return (double)v.integer;
    if (v.kind == EPI_FLOAT || v.kind == EPI_DOUBLE) return v.real;
    return v.kind == EPI_SMOOTH ? epi_smooth_of(v)->d[0] : NAN;
}

static void keep(void *user, int signal, epi_tag tag, epi_value v) {
    struct recording *r = user;
    const sample s = {epi_time_seconds(tag.time, (*r->run)->resolution), (int)tag.microstep,
                      number_of(v), epi_print(&r->cx, v)};
    EPI_APPEND(&r->cx, r->signals[signal], s);
}

static void load(void *arg) {
    struct recording *r = arg;
    const bool is_xml = strchr(r->source, '<');
    const char *path = is_xml ? "test.xml" : r->source;
    if (!is_xml && *path != '/') path = epi_format(&r->cx, "%s/%s", SOURCE_DIR, path);
    epi_loader *loader = epi_loader_new(&r->cx, &r->catalog);
    epi_node *tree = epi_load_tree(loader, path, is_xml ? r->source : NULL);
    epi_elaborate(&r->model, loader, tree, &r->how.model);
    r->signals = EPI_NEW(&r->cx, sample_vector, r->model.signals.count);
}

/* Goes on in a clone, so that any state which a class fails to declare shows. */
static bool advance(struct recording *r, epi_run **run) {
    const int64_t stride = r->how.clone_every ? r->how.clone_every : INT64_MAX;
    for (;;) {
        (*run)->observer = (epi_observer){.user = r, .record = keep};
        (*run)->cx.listener = hear;
        (*run)->cx.listener_user = r;
        if (!epi_run_advance(*run, stride, EPI_NEVER)) return false;
        if ((*run)->phase == EPI_RUN_DONE) return true;
        epi_run *copy = epi_run_copy(*run);
        if (!copy) return false;
        epi_run_destroy(*run);
        *run = copy;
    }
}

static epi_fault execute(struct recording *r, outcome *o) {
    epi_run *run = epi_run_create(&r->model, &r->how.run);
    r->run = &run;
    const bool ran = advance(r, &run);
    epi_problem problem = ran ? (epi_problem){0} : run->cx.problem;
    if (!epi_run_finish(run) && ran) problem = run->cx.problem;
    if (problem.fault) hear(r, &problem);
    o->counters = run->counters;
    o->reactions = run->reactions;
    epi_run_destroy(run);
    return problem.fault;
}

outcome simulate(const char *model, const simulation *how) {
    struct recording *r = calloc(1, sizeof *r);
    if (!r) abort();
    r->earlier = latest;
    latest = r;
    r->cx.arena = &r->model.arena;
    r->cx.fault = EPI_FAULT_MODEL;
    r->cx.listener = hear;
    r->cx.listener_user = r;
    r->errors.cx = r->warnings.cx = &r->cx;
    r->catalog = epi_built_in_catalog();
    r->source = model;
    if (how) r->how = *how;

    outcome o = {.recording = r};
    if (epi_try(&r->cx, load, r)) {
        o.fault = execute(r, &o);
    } else {
        o.fault = r->cx.problem.fault;
        hear(r, &r->cx.problem);
    }
    o.error = epi_text_chars(&r->errors);
    o.warnings = epi_text_chars(&r->warnings);
    return o;
}

int samples_of(outcome o, const char *signal, const sample **samples) {
    const struct recording *r = o.recording;
    *samples = NULL;
    for (int i = 0; r->signals && i < r->model.signals.count; i++)
        if (epi_same(r->model.signals.items[i].name, signal)) {
            *samples = r->signals[i].items;
            return r->signals[i].count;
        }
    return 0;
}

double final_value(outcome o, const char *signal) {
    const sample *samples;
    const int count = samples_of(o, signal, &samples);
    return count ? samples[count - 1].value : NAN;
}

static const char *listing(outcome o, const char *signal, bool with_tags) {
    epi_text text = {.cx = &o.recording->cx};
    const sample *samples;
    const int count = samples_of(o, signal, &samples);
    for (int i = 0; i < count; i++) {
        epi_text_printf(&text, "%s%s", i ? " " : "", samples[i].text);
        if (with_tags) epi_text_printf(&text, "@(%.12g,%d)", samples[i].time, samples[i].microstep);
    }
    if (o.fault) epi_text_printf(&text, "%s%s", count ? " " : "", o.error);
    return epi_text_chars(&text);
}

const char *trace_of(outcome o, const char *signal) { return listing(o, signal, true); }
const char *values_of(outcome o, const char *signal) { return listing(o, signal, false); }

const char *by_ptolemy(const char *model) {
    static epi_arena arena;
    const char *rest = strchr(model, '>') + 1;
    return epi_format(&(epi_ctx){.arena = &arena}, "%.*s" BY_PTOLEMY "%s", (int)(rest - model),
                      model, rest);
}
