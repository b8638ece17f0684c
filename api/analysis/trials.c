/* Running a model to the times of the data, on several threads. */
#include "api/analysis/trials.h"

#include "api/sweep/pool.h"
#include "kernel/value/decimal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* Loading. A model that does not load is still returned, with its error. */

static const char *text_of(double x, char text[EPI_DOUBLE_TEXT + 1]) {
    text[epi_double_full(x, text)] = '\0';
    return text;
}

static epicycle_model *load(const epi_fit_trials *t, const double *values, bool tunes) {
    const epicycle_analysis *a = t->a;
    epicycle_model *model = epi_analysis_model(a);
    epicycle_status status = model ? EPICYCLE_OK : EPICYCLE_RUN_FAILED;
    for (int i = 0; !status && i < t->probes.count; i++)
        status = epicycle_model_add_probe(model, t->probes.items[i]);
    for (int i = 0; !status && values && i < a->parameters.count; i++) {
        const char *path = a->parameters.items[i].path;
        char text[EPI_DOUBLE_TEXT + 1];
        status = epicycle_model_set_parameter(model, path, text_of(values[i], text));
        if (!status && tunes) status = epicycle_model_add_tunable(model, path);
    }
    if (!status) epi_analysis_load(a, model);
    return model;
}

static bool is_loaded(const epicycle_model *model) {
    return model && model->phase == EPI_MODEL_LOADED;
}

/* Matching */

/* Returns the name of the series' signal, or NULL. It adds the probe that this needs. */
static const char *match(epi_fit_trials *t, const char *name) {
    epicycle_analysis *a = t->a;
    const int known = epicycle_model_find_signal(a->base, name);
    const char *probe = epi_analysis_probe(a, name),
               *signal = epicycle_model_signal_name(a->base, known);
    if (known < 0) {
        epicycle_model *model = load(&(epi_fit_trials){a, {&probe, 1}}, NULL, false);
        signal = strchr(name, '[') ? name : probe;
        if (!model || epicycle_model_find_signal(model, signal) < 0) signal = NULL;
        epicycle_model_free(model);
    }
    if (signal && probe) EPI_APPEND(&a->cx, t->probes, probe);
    return signal;
}

static void match_series(epi_fit_trials *t) {
    epicycle_analysis *a = t->a;
    t->signals = EPI_NEW(&a->cx, const char *, a->series.count);
    epi_names strays = {0};
    int kept = 0;
    for (int i = 0; i < a->series.count; i++) {
        const epi_data_series s = a->series.items[i];
        t->signals[kept] = match(t, s.name);
        if (!t->signals[kept] && !s.file)
            epi_raise(&a->cx, "%s", epi_analysis_unknown(a, s.name, s.file));
        if (!t->signals[kept])
            EPI_APPEND(&a->cx, strays, epi_analysis_unknown(a, s.name, s.file));
        else if (s.flaw)
            epi_raise(&a->cx, "%s", s.flaw);
        else if (s.measured.count)
            a->series.items[kept++] = s;
    }
    a->series.count = kept;
    if (!kept)
        epi_raise(&a->cx, "there is no data to fit%s%s", strays.count ? ": the column " : "",
                  strays.count ? strays.items[0] : "");
    for (int i = 0; i < strays.count; i++)
        epi_warn(&a->cx, NULL, "a column is left out: %s", strays.items[i]);
}

static int by_time(const void *a, const void *b) {
    const double *p = a, *q = b;
    const int k = p[EPI_POINT_TIME] != q[EPI_POINT_TIME]       ? EPI_POINT_TIME
                  : p[EPI_POINT_SERIES] != q[EPI_POINT_SERIES] ? EPI_POINT_SERIES
                                                               : EPI_POINT_MEASURED;
    return (p[k] > q[k]) - (p[k] < q[k]);
}

static void list_points(epicycle_analysis *a) {
    int count = 0;
    for (int i = 0; i < a->series.count; i++) count += a->series.items[i].measured.count;
    const epi_result points = a->results[EPICYCLE_POINTS] =
        epi_result_new(&a->cx, count, EPI_POINT_COLUMNS);
    double *row = points.numbers;
    for (int i = 0; i < a->series.count; i++)
        for (int k = 0; k < a->series.items[i].measured.count; k++, row += EPI_POINT_COLUMNS) {
            row[EPI_POINT_SERIES] = i;
            row[EPI_POINT_TIME] = a->series.items[i].measured.items[k].x;
            row[EPI_POINT_MEASURED] = a->series.items[i].measured.items[k].y;
        }
    qsort(points.numbers, (size_t)count, EPI_POINT_COLUMNS * sizeof *row, by_time);
    a->settings.has_stop_time = true;
    a->settings.stop_time = epi_result_row(&points, count - 1)[EPI_POINT_TIME];
}

epi_fit_trials *epi_fit_trials_new(epicycle_analysis *a) {
    epi_fit_trials *t = EPI_NEW(&a->cx, epi_fit_trials, 1);
    t->a = a;
    match_series(t);
    list_points(a);
    double *start = EPI_NEW(&a->cx, double, a->parameters.count);
    for (int i = 0; i < a->parameters.count; i++) start[i] = a->parameters.items[i].start;
    a->model = load(t, start, true);
    return t;
}

/* One trial */

typedef struct {
    const epi_fit_trials *t;
    epi_fit_trial *trial;
    epicycle_run *run;
    int *signals; /* by series */
} session;

static void keep_curves(void *user, int signal, epicycle_tag tag, epicycle_value value) {
    const session *s = user;
    epicycle_analysis *a = s->t->a;
    epi_ctx *cx = &s->run->core->cx;
    epi_arena *heap = epi_use_arena(cx, &a->arena);
    for (int i = 0; i < a->series.count; i++)
        if (s->signals[i] == signal)
            EPI_APPEND(cx, a->series.items[i].fitted,
                       (epi_point){tag.time, epicycle_value_real(value)});
    epi_use_arena(cx, heap);
}

/* Running until a time ends a step there only at the top level. */
static void end_inner_steps(void *arg) {
    const session *s = arg;
    const epi_result *points = &s->t->a->results[EPICYCLE_POINTS];
    epi_run *run = s->run->core;
    for (int unit = 1; unit < run->model->units.count; unit++) {
        const epi_actor *a = &run->actors[unit];
        if (!a->child_count || a->def->directing->domain != EPI_DOMAIN_CONTINUOUS ||
            a->parent != run->actors || a->parent->def->directing->domain != EPI_DOMAIN_DE ||
            a->inside->rate != 1)
            continue;
        for (int i = 0; i < points->rows; i++) {
            const epi_time t =
                epi_time_nearest(epi_result_row(points, i)[EPI_POINT_TIME], run->resolution);
            if (t > a->inside->now.time) epi_request_tag(a->children[0], t, 1);
        }
    }
}

static double read_signal(const epicycle_run *run, int signal, double time) {
    const epi_value curve = signal < 0 ? epi_absent() : run->latest[signal].curve;
    const double resolution = run->core->resolution;
    return epi_is_present(curve)
               ? epi_smooth_at(epi_smooth_of(curve), epi_time_nearest(time, resolution), resolution)
                     .d[0]
               : epicycle_value_real(epicycle_run_read(run, signal, NULL));
}

static void fail(epi_fit_trial *trial, epi_fault fault, const char *format, ...) EPI_PRINTF(3, 4);
static void fail(epi_fit_trial *trial, epi_fault fault, const char *format, ...) {
    trial->problem = (epi_problem){fault};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial->problem.message, sizeof trial->problem.message, format, arguments);
    va_end(arguments);
}

static void follow(session *s) {
    epicycle_analysis *a = s->t->a;
    const epi_result *points = &a->results[EPICYCLE_POINTS];
    epicycle_status status = epicycle_run_step(s->run, 0);
    const double start = epicycle_run_tag(s->run).time, first = points->numbers[EPI_POINT_TIME];
    if (!status && first < start) {
        fail(s->trial, EPI_FAULT_USAGE, "the data begins at time %g, before the model starts at %g",
             first, start);
        return;
    }
    if (!status) status = epi_run_call(s->run, end_inner_steps, s);
    for (int i = 0; !status && i < points->rows; i++) {
        const double *row = epi_result_row(points, i), time = row[EPI_POINT_TIME];
        if (!i || time > row[EPI_POINT_TIME - EPI_POINT_COLUMNS])
            status = epicycle_run_until(s->run, time);
        const int series = (int)row[EPI_POINT_SERIES];
        s->trial->values[i] = read_signal(s->run, s->signals[series], time);
        if (status || isfinite(s->trial->values[i])) continue;
        fail(s->trial, EPI_FAULT_RUN, "'%s' has data at time %g, and no finite value in the model",
             a->series.items[series].name, time);
        return;
    }
    s->trial->iterations = epicycle_run_count(s->run, EPICYCLE_COUNT_ITERATIONS);
    if (status)
        s->trial->problem = epicycle_run_error(s->run)->is;
    else if (a->settings.iterations && s->trial->iterations >= a->settings.iterations)
        fail(s->trial, EPI_FAULT_RUN, "the run takes far more steps than at the start of the fit");
}

static epicycle_run *tuned_run(const epicycle_analysis *a, const double *values) {
    epicycle_run *run = is_loaded(a->model) ? epi_analysis_run(a, a->model) : NULL;
    for (int i = 0; run && i < a->parameters.count; i++) {
        char text[EPI_DOUBLE_TEXT + 1];
        if (epicycle_run_try_parameter(run, a->parameters.items[i].path, text_of(values[i], text)))
            continue;
        epicycle_run_free(run);
        return NULL;
    }
    return run;
}

static void pass_warning(void *analysis, const epicycle_problem *problem) {
    if (!epicycle_problem_status(problem)) epi_analysis_hear(analysis, problem);
}

static void do_trial(const epi_fit_trials *t, epi_fit_trial *trial) {
    epicycle_analysis *a = t->a;
    session s = {t, trial, tuned_run(a, trial->parameters),
                 calloc((size_t)a->series.count, sizeof(int))};
    epicycle_model *own = s.run ? NULL : load(t, trial->parameters, false);
    if (is_loaded(own)) s.run = epi_analysis_run(a, own);
    trial->problem.fault = EPI_FAULT_NONE;
    if (s.run && s.signals) {
        for (int i = 0; i < a->series.count; i++)
            s.signals[i] = epicycle_model_find_signal(s.run->model, t->signals[i]);
        if (trial->is_shown) epicycle_run_on_signal(s.run, keep_curves, &s);
        if (trial->is_shown) epicycle_run_on_problem(s.run, pass_warning, a);
        follow(&s);
    } else if (own && epicycle_model_error(own)) {
        trial->problem = epicycle_model_error(own)->is;
    } else {
        fail(trial, EPI_FAULT_RUN, "out of memory");
    }
    free(s.signals);
    epicycle_run_free(s.run);
    epicycle_model_free(own);
}

/* Many */

static void *work(void *arg) {
    epi_fit_trials *t = arg;
    for (int i; !t->a->interrupt && (i = t->next++) < t->count;) do_trial(t, &t->trials[i]);
    return NULL;
}

void epi_fit_trials_run(epi_fit_trials *t, epi_fit_trial *trials, int count) {
    epicycle_analysis *a = t->a;
    const int wanted = a->threads ? a->threads : epi_processor_count();
    const int helpers = (wanted < count ? wanted : count) - 1;
    pthread_t *threads = helpers > 0 ? EPI_NEW(&a->cx, pthread_t, helpers) : NULL;
    t->trials = trials;
    t->count = count;
    t->next = 0;
    int started = 0;
    while (started < helpers && !pthread_create(&threads[started], NULL, work, t)) started++;
    work(t);
    while (started) pthread_join(threads[--started], NULL);
    epi_analysis_poll(a, &a->cx);
}
