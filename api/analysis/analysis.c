/* Setting up, running and reading an analysis. */
#include "api/analysis/analysis.h"

#include "kernel/elaborate/elaborate.h"
#include "kernel/equations/equations.h"
#include "kernel/solvers.h"

#include <stdlib.h>

enum { MOST_THREADS = 4096 };

static const char *const questions[] = {"steady", "linearize", "fit"};

static void hear(void *user, const epi_problem *problem) {
    epicycle_analysis *a = user;
    if (!problem->fault && a->warning_count < EPI_COUNT(a->warnings))
        a->warnings[a->warning_count++] = *problem;
    else
        a->warnings_left_out += !problem->fault;
    epi_reporter_tell(&a->reporter, problem);
}

void epi_analysis_hear(void *analysis, const epicycle_problem *problem) {
    hear(analysis, &problem->is);
}

epicycle_analysis *epicycle_analysis_new(const epicycle_run *pattern, epicycle_question question) {
    epicycle_analysis *a = calloc(1, sizeof *a);
    if (!a) return NULL;
    a->cx = (epi_ctx){.arena = &a->arena,
                      .fault = EPI_FAULT_USAGE,
                      .listener = hear,
                      .listener_user = a,
                      .files = &a->files};
    a->question = question;
    a->base = pattern->model;
    a->files = (epi_files){&a->arena, &a->base->core.files};
    a->settings = pattern->settings;
    a->settings.has_seed = a->settings.no_files = true;
    a->settings.has_stop_time = a->settings.realtime = false;
    a->settings.iterations = 0;
    a->settings.interval = 0;
    a->time = NAN;
    return a;
}

void epicycle_analysis_free(epicycle_analysis *analysis) {
    if (!analysis) return;
    epi_arena_free(&analysis->arena);
    epicycle_run_free(analysis->run);
    epicycle_model_free(analysis->model);
    free(analysis);
}

const epicycle_problem *epicycle_analysis_error(const epicycle_analysis *analysis) {
    return epi_reporter_error(&analysis->reporter);
}

void epicycle_analysis_on_problem(epicycle_analysis *analysis, epicycle_problem_callback *callback,
                                  void *user) {
    analysis->reporter.callback = callback;
    analysis->reporter.user = user;
}

void epicycle_analysis_interrupt(epicycle_analysis *analysis) { analysis->interrupt = true; }

/* Models and runs */

void epi_analysis_poll(const epicycle_analysis *a, epi_ctx *cx) {
    if (a->interrupt) epi_raise_at(cx, EPI_FAULT_INTERRUPTED, NULL, "interrupted");
}

void epi_analysis_require(epicycle_analysis *a, epicycle_status status,
                          const epicycle_problem *error) {
    if (!status) return;
    if (!error) epi_raise_at(&a->cx, EPI_FAULT_RUN, NULL, "out of memory");
    a->cx.problem = error->is;
    epi_reraise(&a->cx);
}

/* The quanta of a QSS director stay as they are: far smaller ones would take for ever. */
static bool takes_auto(const epicycle_model *base) {
    bool has_steps = false;
    for (int i = 0; i < base->core.units.count; i++) {
        const epi_class *def = base->core.units.items[i]->def;
        if (strstr(def->name, "QSSDirector")) return false;
        has_steps |= def->directing && def->directing->domain == EPI_DOMAIN_CONTINUOUS;
    }
    return has_steps && !base->solvers.count && !base->as_ptolemy;
}

bool epi_analysis_is_adaptive(const epicycle_analysis *a) {
    const epi_names *named = &a->base->solvers;
    return takes_auto(a->base) ||
           (named->count && epi_solver_named(named->items[0], 1 << EPI_SOLVES_ODE));
}

epicycle_model *epi_analysis_model(const epicycle_analysis *a) {
    const epicycle_model *base = a->base;
    epicycle_model *model = epicycle_model_new(base->registry);
    if (!model) return NULL;
    model->core.files.outer = &a->files;
    model->core.is_lone_fmu = base->core.is_lone_fmu;
    model->as_ptolemy = base->as_ptolemy;
    model->solvers = base->solvers;
    epicycle_status status = EPICYCLE_OK;
    if (takes_auto(base)) status = epicycle_model_set_solver(model, "auto");
    for (const char **set = base->overrides.items; !status && set && *set; set++)
        status = epi_names_add(&model->reporter, &model->cx, &model->overrides, *set, NULL);
    if (!status) return model;
    epicycle_model_free(model);
    return NULL;
}

epicycle_status epi_analysis_load(const epicycle_analysis *a, epicycle_model *model) {
    return epicycle_model_load_string(model, a->base->xml, a->base->path);
}

epicycle_run *epi_analysis_run(const epicycle_analysis *a, const epicycle_model *model) {
    epicycle_run *run = epicycle_run_new(model);
    if (!run) return NULL;
    run->settings = a->settings;
    run->core = epi_run_create(&model->core, &run->settings);
    if (run->core && epi_run_attach(run)) {
        run->core->observer.interrupt = &a->interrupt;
        return run;
    }
    epicycle_run_free(run);
    return NULL;
}

const char *epi_analysis_probe(epicycle_analysis *a, const char *name) {
    const epi_model *model = &a->base->core;
    const int signal = epicycle_model_find_signal(a->base, name);
    if (signal >= 0) {
        const epi_signal_def *s = &model->signals.items[signal];
        if (s->at.port >= 0 && model->units.items[s->at.unit]->def != &epi_probe_class) return NULL;
        return epi_copy_text(&a->cx, s->name, strcspn(s->name, "["));
    }
    const epi_node *entity = epi_node_find(model->tree, EPI_ENTITY, name);
    if (entity && epi_def_of(entity) && epi_node_member(entity, EPI_PORT, "state"))
        return epi_format(&a->cx, "%s.state", name);
    return epi_copy_text(&a->cx, name, strcspn(name, "["));
}

const char *epi_analysis_unknown(epicycle_analysis *a, const char *name, const char *file) {
    epi_near near = {.wanted = name};
    for (int i = 0; i < a->base->core.signals.count; i++) {
        const epi_signal_def *signal = &a->base->core.signals.items[i];
        epi_near_offer(&near, signal->legend ? signal->legend : signal->name);
    }
    return epi_format(&a->cx, "'%s'%s%s is no signal, variable or port of the model%s", name,
                      file ? " in " : "", file ? file : "", epi_near_hint(&a->cx, &near));
}

typedef struct {
    double value;
    int signal;
} first_value;

static void keep_first(void *user, int signal, epicycle_tag tag, epicycle_value value) {
    first_value *first = user;
    if (signal == first->signal && isnan(first->value)) first->value = epicycle_value_real(value);
}

double epi_analysis_initial(epicycle_analysis *a, const char *variable) {
    epicycle_model *model = epi_analysis_model(a);
    const bool loads =
        model && !epicycle_model_add_probe(model, variable) && !epi_analysis_load(a, model);
    epicycle_run *run = loads ? epi_analysis_run(a, model) : NULL;
    first_value first = {NAN, run ? epicycle_model_find_signal(model, variable) : -1};
    if (run) epicycle_run_on_signal(run, keep_first, &first);
    if (run) epicycle_run_step(run, 1);
    epicycle_run_free(run);
    epicycle_model_free(model);
    return first.value;
}

/* Setting up */

typedef struct {
    epicycle_analysis *a;
    const char *name;
    double numbers[2];
    const double *times, *values;
    int count; /* or a setting */
    epicycle_text_callback *write;
    void *user;
} request;

static epicycle_status serve(void (*body)(void *arg), request r) {
    epi_reporter *reporter = &r.a->reporter;
    if ((unsigned)r.a->question >= EPI_COUNT(questions))
        return epi_refuse(reporter, "release %s has no such analysis", epicycle_version());
    if (r.a->base->phase != EPI_MODEL_LOADED)
        return epi_refuse(reporter, "the model has not been loaded");
    if (r.a->has_run)
        return epi_refuse(reporter, "an analysis is set up, then run once; make a new one");
    return epi_guard(reporter, &r.a->cx, body, &r);
}

static void require_fit(epicycle_analysis *a, bool is_fit, const char *what) {
    if ((a->question == EPICYCLE_FIT) != is_fit)
        epi_raise(&a->cx, "%s takes no %s", questions[a->question], what);
}

static void set(void *arg) {
    const request *r = arg;
    epicycle_analysis *a = r->a;
    const double value = r->numbers[0];
    switch (r->count) {
    case EPICYCLE_ANALYSIS_TIME:
        require_fit(a, false, "time");
        if (!isfinite(value)) epi_raise(&a->cx, "the time must be finite, not %g", value);
        a->time = value;
        return;
    case EPICYCLE_ANALYSIS_SETTLE: a->settles = value != 0; return;
    case EPICYCLE_ANALYSIS_THREADS:
        if (!(value >= 1 && value <= MOST_THREADS && value == floor(value)))
            epi_raise(&a->cx, "the number of jobs must be whole, from 1 to %d, not %g",
                      MOST_THREADS, value);
        a->threads = (int)value;
        return;
    default: epi_raise(&a->cx, "release %s has no setting %d", epicycle_version(), r->count);
    }
}

epicycle_status epicycle_analysis_set(epicycle_analysis *analysis,
                                      epicycle_analysis_setting setting, double value) {
    return serve(set, (request){analysis, .numbers = {value}, .count = (int)setting});
}

static const epi_node *parameter_named(epicycle_analysis *a, const char *path, const char *hint) {
    const epi_node *tree = a->base->core.tree, *node = epi_node_find(tree, EPI_PROPERTY, path);
    if (!node || !epi_node_is_parameter(node))
        epi_raise(&a->cx, "%s%s", hint, epi_unknown_path(&a->cx, tree, EPI_PROPERTY, path));
    if (node->slot < 0)
        epi_raise(&a->cx, "'%s' is in a class definition; name it in an instance", path);
    return node;
}

static void add_input(void *arg) {
    const request *r = arg;
    epicycle_analysis *a = r->a;
    require_fit(a, false, "inputs");
    const char *name = epi_trim(&a->cx, r->name);
    const epi_node *port = epi_node_member(a->base->core.tree, EPI_PORT, name);
    const bool is_port =
        port && port->flags & EPI_NODE_INPUT && !(port->flags & EPI_NODE_PORT_PARAMETER);
    if (!is_port && epi_stands_for_variable(parameter_named(
                        a, name, "an input is a parameter or an input port of the top level: ")))
        epi_raise(&a->cx,
                  "'%s' is a variable, and an input is a parameter or an input port of "
                  "the top level",
                  name);
    if (isinf(r->numbers[0])) epi_raise(&a->cx, "the value of '%s' must be finite", name);
    for (int i = 0; i < a->inputs.count; i++)
        if (epi_same(a->inputs.items[i].name, name))
            epi_raise(&a->cx, "the input '%s' is given twice", name);
    EPI_APPEND(&a->cx, a->inputs, (epi_analysis_input){name, r->numbers[0], is_port});
}

epicycle_status epicycle_analysis_add_input(epicycle_analysis *analysis, const char *name,
                                            double value) {
    return serve(add_input, (request){analysis, name, {value}});
}

static void add_output(void *arg) {
    const request *r = arg;
    require_fit(r->a, false, "outputs");
    EPI_APPEND(&r->a->cx, r->a->outputs, epi_trim(&r->a->cx, r->name));
}

epicycle_status epicycle_analysis_add_output(epicycle_analysis *analysis, const char *name) {
    return serve(add_output, (request){analysis, name});
}

static void add_parameter(void *arg) {
    const request *r = arg;
    epicycle_analysis *a = r->a;
    require_fit(a, true, "free parameters");
    epi_free_parameter p = {epi_trim(&a->cx, r->name), r->numbers[0], r->numbers[1]};
    const epi_node *node = parameter_named(a, p.path, "");
    if (!(p.low < p.high))
        epi_raise(&a->cx, "the lower bound of '%s' must be below its upper one", p.path);
    for (int i = 0; i < a->parameters.count; i++)
        if (parameter_named(a, a->parameters.items[i].path, "") == node)
            epi_raise(&a->cx, "'%s' is freed twice", p.path);
    const epi_param *param = &a->base->core.params.items[node->slot];
    const epi_kind kind = param->value.kind;
    const bool is_real = kind == EPI_DOUBLE || (kind == EPI_INT && !param->type.declared);
    p.start = epi_stands_for_variable(node) ? epi_analysis_initial(a, p.path)
              : is_real                     ? epi_real(&a->cx, param->value)
                                            : NAN;
    if (!isfinite(p.start))
        epi_raise(&a->cx, "'%s' cannot be fitted, as its value is not one finite real number",
                  p.path);
    EPI_APPEND(&a->cx, a->parameters, p);
}

epicycle_status epicycle_analysis_add_parameter(epicycle_analysis *analysis, const char *path,
                                                double low, double high) {
    return serve(add_parameter, (request){analysis, path, {low, high}});
}

static void add_data(void *arg) {
    const request *r = arg;
    epi_ctx *cx = &r->a->cx;
    require_fit(r->a, true, "data");
    epi_data_series series = {epi_trim(cx, r->name)};
    for (int i = 0; i < r->count; i++) {
        if (isnan(r->values[i])) continue;
        if (!isfinite(r->times[i]) || isinf(r->values[i]))
            epi_raise(cx, "the data of '%s' has the value %g at time %g; both must be finite",
                      series.name, r->values[i], r->times[i]);
        EPI_APPEND(cx, series.measured, (epi_point){r->times[i], r->values[i]});
    }
    EPI_APPEND(cx, r->a->series, series);
}

epicycle_status epicycle_analysis_add_data(epicycle_analysis *analysis, const char *name,
                                           const double *times, const double *values, int count) {
    return serve(add_data, (request){analysis, name, .times = times, values, count});
}

static void read_data(void *arg) {
    const request *r = arg;
    require_fit(r->a, true, "data");
    epi_read_data(r->a, r->name);
}

epicycle_status epicycle_analysis_read_data(epicycle_analysis *analysis, const char *path) {
    return serve(read_data, (request){analysis, path});
}

static bool is_json(const char *path) {
    return epi_same(path, "-") || epi_has_extension(path, ".json");
}

static void add_file(void *arg) {
    const request *r = arg;
    epi_ctx *cx = &r->a->cx;
    if (epi_is_figure_path(r->name))
        epi_figure_require(cx, r->name);
    else if (!is_json(r->name) && !epi_has_extension(r->name, ".html"))
        epi_raise(cx,
                  "cannot tell the format of %s; end its name with .json, .html, .svg, .pdf "
                  "or .png",
                  r->name);
    EPI_APPEND(cx, r->a->paths, epi_format(cx, "%s", r->name));
}

epicycle_status epicycle_analysis_add_file(epicycle_analysis *analysis, const char *path) {
    return serve(add_file, (request){analysis, path});
}

/* Running */

static void write_file(epicycle_analysis *a, epi_stream *out, const char *path) {
    if (epi_is_figure_path(path)) {
        const epi_figure_order *order = &a->base->figure;
        const epi_analysis_panels panels = epi_analysis_draw(a);
        epi_figure_save(out, order->title ? order->title : epicycle_model_name(a->base),
                        panels.items, panels.count,
                        order->size.width ? order->size : (epi_size){EPI_PAGE_WIDTH});
    } else {
        epi_analysis_write(out, a, is_json(path) ? EPICYCLE_AS_JSON : EPICYCLE_AS_PAGE);
    }
    epi_stream_close(out, EPI_WHOLE);
}

static void run(void *arg) {
    epicycle_analysis *a = ((request *)arg)->a;
    a->has_run = true;
    epi_stream **files = EPI_NEW(&a->cx, epi_stream *, a->paths.count);
    for (int i = 0; i < a->paths.count; i++) files[i] = epi_stream_open(&a->cx, a->paths.items[i]);
    (a->question == EPICYCLE_FIT ? epi_analyse_fit : epi_analyse_point)(a);
    a->has_answer = true;
    for (int i = 0; i < a->paths.count; i++) write_file(a, files[i], a->paths.items[i]);
}

epicycle_status epicycle_analysis_run(epicycle_analysis *analysis) {
    return serve(run, (request){analysis});
}

/* Results */

static epi_result result_of(const epicycle_analysis *a, epicycle_result result) {
    const bool exists = a->has_answer && (unsigned)result < EPI_COUNT(a->results);
    return exists ? a->results[result] : (epi_result){0};
}

const double *epicycle_analysis_numbers(const epicycle_analysis *analysis, epicycle_result result,
                                        int *rows, int *columns) {
    const epi_result r = result_of(analysis, result);
    if (rows) *rows = r.rows;
    if (columns) *columns = r.columns;
    return r.numbers;
}

const char *epicycle_analysis_name(const epicycle_analysis *analysis, epicycle_result result,
                                   int row) {
    const epi_result r = result_of(analysis, result);
    return row >= 0 && row < r.rows ? r.names[row] : NULL;
}

static void describe(void *arg) {
    const request *r = arg;
    epi_stream *text = epi_stream_in_memory(&r->a->cx);
    epi_analysis_write(text, r->a, (epicycle_form)r->count);
    epi_stream_char(text, '\0');
    r->write(r->user, text->bytes);
}

epicycle_status epicycle_analysis_describe(epicycle_analysis *analysis, epicycle_form form,
                                           epicycle_text_callback *write, void *user) {
    if (!analysis->has_answer)
        return epi_refuse(&analysis->reporter, "the analysis has no result to describe");
    return epi_guard(&analysis->reporter, &analysis->cx, describe,
                     &(request){analysis, .count = (int)form, write, user});
}
