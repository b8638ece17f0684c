/* The columns of the table, which must be known before its first row. */
#include "api/sweep/sweep.h"

#include "kernel/run/fingerprint.h"
#include "output/csv.h"

#include <inttypes.h>
#include <stdio.h>

/* Of the models that structural values give, this many are searched for signals. */
enum { MOST_SEARCHED = 256 };

void epi_sweep_add_signals(epicycle_sweep *s, const epi_model *model) {
    static const char *const measures[EPI_MEASURES] = {"final", "min", "max", "mean"};
    epi_ctx *cx = &s->cx;
    const char **headings = NULL;
    for (int i = 0; i < model->signals.count; i++) {
        if (epi_table_get(&s->columns, NULL, model->signals.items[i].name)) continue;
        if (!headings) headings = epi_csv_headings(cx, model);
        const char *name = epi_format(cx, "%s", model->signals.items[i].name);
        const char *subject = epi_format(cx, "%s", headings[i]);
        const epi_node *sink = model->units.items[model->signals.items[i].at.unit]->node;
        const char *title = epi_node_text(sink, "title"), *unit = epi_node_text(sink, "yLabel");
        title = title && *title ? epi_trim(cx, title) : epi_site_path(cx, &sink->site);
        unit = unit && *unit ? epi_trim(cx, unit) : NULL;
        int *column = EPI_NEW(cx, int, 1);
        *column = EPI_MEASURES * s->signal_count++;
        epi_table_put(cx, &s->columns, NULL, name, column);
        for (int m = 0; m < EPI_MEASURES; m++)
            EPI_APPEND(cx, s->outcomes, (epi_run_outcome){subject, measures[m], name, title, unit});
    }
}

/* The first row of the combination, at an index, of the levels that may shape the model; or -1. */
static int64_t shaping_row(const epi_design *design, int64_t index) {
    int64_t first_case = 0;
    bool shapes = false;
    for (int i = design->factors.count - 1; i >= 0; i--) {
        const epi_factor *f = &design->factors.items[i];
        shapes |= !epi_is_tunable(f->param);
        if (f->joined || !shapes) continue;
        first_case += index % f->levels * f->stride;
        index /= f->levels;
        shapes = false;
    }
    return index ? -1 : first_case * design->runs;
}

static void free_model(void *variant) { epicycle_model_free(((epi_variant *)variant)->model); }

static void search(epicycle_sweep *s, int64_t row) {
    epi_ctx *cx = &s->cx;
    epi_variant *v = EPI_NEW(cx, epi_variant, 1);
    epi_defer(cx, free_model, v);
    if (epi_variant_load(cx, s, epi_row_texts(cx, &s->design, row), v))
        epi_sweep_add_signals(s, &v->model->core);
    free_model(v);
    v->model = NULL;
}

static void add_statistic(void *user, const epi_node *actor, const char *name, double value) {
    epicycle_sweep *s = user;
    const char *path = epi_site_path(&s->cx, &actor->site);
    EPI_APPEND(&s->cx, s->outcomes, (epi_run_outcome){path, epi_format(&s->cx, "%s", name), path});
}

static void destroy_run(void *run) { epi_run_destroy(*(epi_run **)run); }

/* A run that ends as it starts shows which statistics its actors give. Returns false, with the
 * reason in s->cx.problem, if it cannot even be set up. */
static bool rehearse(epicycle_sweep *s, const epi_model *model) {
    epi_run **held = EPI_NEW(&s->cx, epi_run *, 1);
    epi_defer(&s->cx, destroy_run, held);
    epi_settings settings = s->settings;
    settings.has_seed = settings.no_files = true;
    epi_run *run = *held = epi_run_create(model, &settings);
    if (!run) epi_raise_at(&s->cx, EPI_FAULT_RUN, NULL, "out of memory");
    run->observer = (epi_observer){s, .statistic = add_statistic};
    run->cx.abandon = &s->interrupt;
    const bool is_set_up = epi_run_setup(run);
    if (!is_set_up) s->cx.problem = run->cx.problem;
    bool finishes = false;
    for (int i = 0; i < model->units.count; i++) finishes |= run->actors[i].def->finish != NULL;
    if (is_set_up && finishes) epi_run_advance(run, 0, EPI_NEVER);
    epi_run_finish(run);
    if (is_set_up) epi_stays_tell(&(epi_stays){0}, run);
    epi_run_destroy(run);
    *held = NULL;
    return is_set_up;
}

/* It covers what shapes a row but does not show in it. */
static void find_id(epicycle_sweep *s) {
    const epi_model *model = &s->model->core;
    const epi_settings *t = &s->settings;
    const double settings[] = {
        t->has_stop_time,
        t->stop_time,
        (double)t->iterations,
        t->rtol,
        t->atol,
        t->step,
        t->interval,
        t->stop_at_zeno,
        t->zeno_window,
        (double)t->max_chatter,
        (double)t->max_microsteps,
    };
    uint64_t hash = epi_hash_text(epi_fingerprint_meaning(model), model->solver);
    hash = epi_hash(epi_hash_text(hash, model->tree->site.name), settings, sizeof settings);
    for (int i = 0; s->design.format > 1 && i < s->files.uses.count; i++)
        if (s->files.uses.items[i].digest)
            hash = epi_hash(hash, &s->files.uses.items[i].digest, sizeof(uint64_t));
    snprintf(s->id, sizeof s->id, "%c%08" PRIx32, EPI_FIRST_TABLE_LETTER + s->design.format - 1,
             (uint32_t)(hash >> 32));
}

/* Editing the file while the sweep runs must not change its later rows. */
static void keep_source(epicycle_sweep *s) {
    const epi_text bytes = epi_read_bytes(&s->cx, s->model->path, EPI_FILE_MODEL, SIZE_MAX);
    if (strlen(bytes.chars) == bytes.length) s->xml = bytes.chars;
}

void epi_sweep_find_outcomes(epicycle_sweep *s) {
    epi_ctx *cx = &s->cx;
    s->xml = s->model->xml;
    if (!s->xml) keep_source(s);
    const bool is_valid = epi_variant_load(cx, s, epi_row_texts(cx, &s->design, 0), &s->first);
    const epi_model *model = is_valid ? &s->first.model->core : &s->model->core;
    epi_sweep_add_signals(s, model);
    int64_t index = 1;
    for (; index < MOST_SEARCHED && shaping_row(&s->design, index) >= 0 && !s->interrupt; index++)
        search(s, shaping_row(&s->design, index));
    if (index == MOST_SEARCHED) search(s, s->design.rows - 1);
    if (is_valid) epi_variant_map(s, &s->first);
    epi_sweep_survey_files(s);
    find_id(s);
    /* What is wrong both with the first row and without it is no fault of that row. */
    if (!(is_valid && rehearse(s, model)) && !rehearse(s, &s->model->core)) epi_reraise(cx);
}

static epi_run_outcome outcome_at(const epicycle_sweep *s, int index) {
    return index >= 0 && index < s->outcomes.count ? s->outcomes.items[index]
                                                   : (epi_run_outcome){0};
}

int epicycle_sweep_signal_count(const epicycle_sweep *sweep) { return sweep->signal_count; }

const char *epicycle_sweep_outcome_subject(const epicycle_sweep *sweep, int outcome) {
    return outcome_at(sweep, outcome).subject;
}

const char *epicycle_sweep_outcome_measure(const epicycle_sweep *sweep, int outcome) {
    return outcome_at(sweep, outcome).measure;
}
