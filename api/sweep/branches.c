/* Exploring each case of a design, and writing all their outcomes. */
#include "api/explore.h"
#include "api/sweep/sweep.h"
#include "output/csv.h"
#include "output/json.h"
#include "output/recording/sink.h"

#include <stdio.h>

enum { MOST_DRAWN = 200000 };

typedef struct {
    epicycle_sweep *s;
    epi_study study;
    int64_t row, left_out;
    epi_table warned;
    /* Of the case in hand: */
    epi_variant variant;
    epicycle_run *run;
    epicycle_exploration *found;
} search;

static void end_case(void *arg) {
    search *e = arg;
    epicycle_exploration_free(e->found);
    epicycle_run_free(e->run);
    epicycle_model_free(e->variant.model);
    e->found = NULL;
    e->run = NULL;
    e->variant = (epi_variant){0};
}

static bool is_json(const epi_stream *out) { return epi_has_extension(out->file->path, ".jsonl"); }

static void write_heading(const search *e, epi_stream *out) {
    for (int i = 0; i < e->study.factors.count; i++) {
        epi_csv_text(out, e->study.factors.items[i].name);
        epi_stream_char(out, ',');
    }
    epi_stream_text(out, "paths,choices,error");
    for (int i = 0; i < e->study.outcomes.count; i++) {
        epi_stream_char(out, ',');
        epi_csv_text(out, e->study.outcomes.items[i].name);
    }
    epi_stream_char(out, '\n');
}

static void open_output(const search *e, const char *path) {
    epicycle_sweep *s = e->s;
    if (!epi_is_figure_path(path) && !epi_same(path, "-") && !epi_has_extension(path, ".csv") &&
        !epi_has_extension(path, ".jsonl"))
        epi_raise(
            &s->cx,
            "cannot tell the format of %s; end its name with .jsonl, .csv, .svg, .pdf or .png",
            path);
    epi_figure_require(&s->cx, path);
    epi_stream *out = epi_stream_open(&s->cx, path);
    EPI_APPEND(&s->cx, s->views, out);
    if (!epi_is_figure_path(path) && !is_json(out)) write_heading(e, out);
}

static void begin_json(epi_stream *out, const epi_study *study, const epi_study_point *p) {
    for (int i = 0; i < study->factors.count; i++) {
        epi_stream_text(out, i ? "," : "{\"case\":{");
        epi_json_string(out, study->factors.items[i].name);
        epi_stream_char(out, ':');
        if (isfinite(p->places[i]))
            epi_stream_real(out, p->places[i]);
        else
            epi_json_string(out, p->texts[i]);
    }
    epi_stream_text(out, study->factors.count ? "}," : "{");
}

static void add_outcome(search *e, const epi_model *model, const epi_outcome *o) {
    epicycle_sweep *s = e->s;
    const int count = s->signal_count;
    const epi_study_point p = epi_study_point_of(s, e->row, count);
    epi_value *values = EPI_NEW(&s->cx, epi_value, count);
    for (int i = 0; i < o->signals; i++) {
        const int *column = epi_table_get(&s->columns, NULL, model->signals.items[i].name);
        if (column) values[*column / EPI_MEASURES] = o->values[i];
    }
    for (int i = 0; i < count; i++) p.values[i] = o->error ? NAN : epi_plotted_number(values[i]);
    if (e->study.cases.count < MOST_DRAWN)
        EPI_APPEND(&s->cx, e->study.cases, p);
    else
        e->left_out++;
    for (int i = 0; i < s->views.count; i++) {
        epi_stream *out = s->views.items[i];
        if (epi_is_figure_path(out->file->path)) continue;
        if (is_json(out)) {
            begin_json(out, &e->study, &p);
            epi_outcome_write_json(out, model, o);
        } else {
            for (int f = 0; f < s->design.factors.count; f++) {
                epi_row_add_value(out, &s->design.factors.items[f], p.texts[f]);
                epi_stream_char(out, ',');
            }
            epi_outcome_write_row(out, o, values, count);
        }
        epi_stream_end_record(out);
    }
}

/* Many cases give the same warning, so each element is heard once. */
static void hear(void *user, const epicycle_problem *problem) {
    search *e = user;
    epi_ctx *cx = &e->s->cx;
    if (!problem->is.fault && epi_table_get(&e->warned, NULL, problem->is.element)) return;
    if (!problem->is.fault)
        epi_table_put(cx, &e->warned, NULL, epi_format(cx, "%s", problem->is.element), e);
    epi_problem told = problem->is;
    if (told.fault && e->s->design.factors.count)
        snprintf(told.message, sizeof told.message, "with %.400s: %.1600s",
                 epi_row_name(cx, &e->s->design, e->row, true), problem->is.message);
    epi_reporter_tell(&e->s->reporter, &told);
}

/* NULL, and reported, if the model is invalid with the values of this case. */
static const epicycle_model *model_of_case(search *e) {
    epicycle_sweep *s = e->s;
    if (!s->design.factors.count) return s->model;
    if (!epi_variant_load(&s->cx, s, epi_row_texts(&s->cx, &s->design, e->row), &e->variant))
        hear(e, &(epicycle_problem){s->cx.problem});
    return e->variant.model;
}

/* A case that has no outcomes is one line, with its error. */
static void add_failure(search *e) {
    epicycle_problem error = {e->run ? e->run->reporter.error.is : e->s->cx.problem};
    snprintf(error.text, sizeof error.text, "%s", error.is.message);
    add_outcome(e, NULL,
                &(epi_outcome){.error = &error, .paths = "0", .choices = (const char *[]){NULL}});
}

static search *prepare(epicycle_sweep *s) {
    epi_ctx *cx = &s->cx;
    for (int i = 0; i < s->design.factors.count; i++)
        if (s->design.factors.items[i].law)
            epi_raise(cx, "only a sweep can draw '%s' from a distribution; give a list or a range",
                      s->design.factors.items[i].path);
    s->design.runs = 1;
    epi_design_settle(cx, &s->design);
    if (s->design.factors.count)
        epi_sweep_find_outcomes(s);
    else
        epi_sweep_add_signals(s, &s->model->core);
    search *e = EPI_NEW(cx, search, 1);
    *e = (search){s, epi_study_of_design(s)};
    epi_defer(cx, end_case, e);
    e->study.branches = true;
    for (int i = 0; i < s->signal_count; i++)
        EPI_APPEND(cx, e->study.outcomes,
                   epi_study_outcome_of(cx, &s->outcomes.items[(size_t)EPI_MEASURES * i], false));
    epi_study_check(&e->study);
    for (int i = 0; i < s->outputs.count; i++) open_output(e, s->outputs.items[i]);
    return e;
}

void epi_sweep_explore(epicycle_sweep *s, int64_t max_branches, size_t max_bytes,
                       epicycle_case_callback *callback, void *user) {
    epi_ctx *cx = &s->cx;
    search *e = prepare(s);
    bool has_found = false;
    for (; e->row < s->design.cases && !s->interrupt; e->row++) {
        const epicycle_model *model = model_of_case(e);
        if (model && !(e->run = epicycle_run_new(model))) epi_raise(cx, "out of memory");
        if (e->run) {
            e->run->settings = s->settings;
            epicycle_run_on_problem(e->run, hear, e);
            e->found = epi_explore(e->run, max_branches, max_bytes, &s->interrupt);
            /* All cases meet the same noise. */
            epicycle_run_used_seed(e->run, &s->settings.seed);
            s->settings.has_seed |= e->found && e->found->used_seed;
            cx->objects = model->core.objects;
        }
        for (int i = 0; e->found && i < e->found->outcomes.count; i++)
            add_outcome(e, &model->core, e->found->outcomes.items[i]);
        if (!e->found) add_failure(e);
        has_found |= e->found != NULL;
        if (callback)
            callback(user, epi_row_name(cx, &s->design, e->row, true), model, e->run, e->found);
        cx->objects = NULL;
        end_case(e);
    }
    for (int i = 0; has_found && i < s->views.count; i++) {
        epi_stream *out = s->views.items[i];
        if (epi_is_figure_path(out->file->path)) {
            epi_study_save(&e->study, out, epicycle_model_name(s->model));
            if (e->left_out)
                epi_warn(cx, NULL, "%s has only the first %d outcomes", out->file->path,
                         MOST_DRAWN);
        }
        epi_stream_close(out, s->interrupt ? EPI_WORTHLESS : EPI_WHOLE);
    }
    if (e->row < s->design.cases) epi_raise_at(cx, EPI_FAULT_INTERRUPTED, NULL, "interrupted");
}
