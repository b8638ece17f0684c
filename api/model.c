/* Setting up, loading and inspecting a model. */
#include "api/model.h"

#include "actors/fmu/import.h"
#include "api/fmu/interface.h"
#include "api/inlet.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/solvers.h"
#include "kernel/support/file_path.h"

#include <stdlib.h>

/* What is wrong with a value that the caller has set is in no line of the file. */
static epi_problem placed(const epicycle_model *model, epi_problem problem) {
    const size_t length = strlen(problem.element);
    for (const char **set = model->overrides.items; length && set && *set; set++)
        if (strncmp(*set, problem.element, length) == 0 && (*set)[length] == '=') {
            problem.file[0] = '\0';
            problem.line = 0;
        }
    return problem;
}

static void hear(void *user, const epi_problem *found) {
    epicycle_model *model = user;
    const epi_problem own = placed(model, *found), *problem = &own;
    if (!problem->fault && model->warning_count < EPI_COUNT(model->warnings))
        model->warnings[model->warning_count++] = *problem;
    else
        model->warnings_left_out += !problem->fault;
    epi_reporter_tell(&model->reporter, problem);
}

epicycle_model *epicycle_model_new(const epicycle_registry *registry) {
    epi_start_libraries();
    epicycle_model *model = calloc(1, sizeof *model);
    if (!model) return NULL;
    model->registry = registry;
    model->cx = epi_reporting_ctx(&model->reporter, &model->core.arena, EPI_FAULT_MODEL);
    model->core.files = (epi_files){&model->core.arena, registry ? &registry->files : NULL};
    model->cx.files = &model->core.files;
    model->core.figure = &model->figure;
    model->cx.listener = hear;
    model->cx.listener_user = model;
    return model;
}

void epicycle_model_free(epicycle_model *model) {
    if (!model) return;
    epicycle_model_free(model->old_twin);
    epi_arena_free(&model->core.arena);
    free(model);
}

void epicycle_model_on_problem(epicycle_model *model, epicycle_problem_callback *callback,
                               void *user) {
    model->reporter.callback = callback;
    model->reporter.user = user;
}

const epicycle_problem *epicycle_model_error(const epicycle_model *model) {
    return epi_reporter_error(&model->reporter);
}

static epicycle_status too_late(epicycle_model *model) {
    return epi_refuse(&model->reporter, "a model is set up, then loaded once; make a new one");
}

static epicycle_status note(epicycle_model *model, epi_names *list, const char *name,
                            const char *value) {
    if (model->phase != EPI_MODEL_EMPTY) return too_late(model);
    return epi_names_add(&model->reporter, &model->cx, list, name, value);
}

epicycle_status epicycle_model_set_parameter(epicycle_model *model, const char *path,
                                             const char *expression) {
    return note(model, &model->overrides, path, expression);
}

epicycle_status epicycle_model_add_tunable(epicycle_model *model, const char *path) {
    return note(model, &model->tunables, path, NULL);
}

epicycle_status epicycle_model_add_probe(epicycle_model *model, const char *path) {
    return note(model, &model->probes, path, NULL);
}

epicycle_status epicycle_model_add_input(epicycle_model *model, const char *port) {
    return note(model, &model->inputs, port, NULL);
}

epicycle_status epicycle_model_add_held_input(epicycle_model *model, const char *port) {
    return note(model, &model->held_inputs, port, NULL);
}

const char *epicycle_solver_name(int index) {
    if (index < 0 || index >= EPI_SOLVER_COUNT) return NULL;
    return epi_solvers[(EPI_AUTO + index) % EPI_SOLVER_COUNT].name;
}

epicycle_status epicycle_model_set_solver(epicycle_model *model, const char *name) {
    if (model->phase == EPI_MODEL_EMPTY) model->solvers = (epi_names){0};
    return note(model, &model->solvers, name, NULL);
}

typedef struct {
    epicycle_model *model;
    const char *option, *value;
} wish;

static void set_figure(void *arg) {
    const wish *w = arg;
    epi_order_set(&w->model->cx, &w->model->figure, w->option, w->value);
}

epicycle_status epicycle_model_set_figure(epicycle_model *model, const char *option,
                                          const char *value) {
    if (model->phase != EPI_MODEL_EMPTY) return too_late(model);
    model->cx.fault = EPI_FAULT_USAGE;
    const epicycle_status status =
        epi_guard(&model->reporter, &model->cx, set_figure, &(wish){model, option, value});
    model->cx.fault = EPI_FAULT_MODEL;
    return status;
}

void epicycle_model_set_as_ptolemy(epicycle_model *model, bool as_ptolemy) {
    model->as_ptolemy = as_ptolemy;
}

void epicycle_model_set_lint(epicycle_model *model, bool lint) { model->lint = lint; }

void epicycle_model_set_animated(epicycle_model *model, bool animated) {
    model->animated = animated;
}

void epicycle_model_discard_files(const epicycle_model *model) {
    epi_fmu_discard_files(&model->core);
}

static const char *solver_of(const epicycle_model *model) {
    return model->solvers.count ? model->solvers.items[0] : NULL;
}

static void wrap_fmu(epicycle_model *model) {
    if (model->registry && model->registry->no_native) epi_fmu_forbid(&model->cx, model->path);
    const epi_fmu_experiment alone =
        epi_fmu_alone(&model->cx, model->path, solver_of(model), model->overrides.items);
    model->xml = alone.xml;
    model->interval = alone.interval;
}

typedef struct {
    const epicycle_model *model;
    epi_loader *loader;
    epi_node *tree;
} loading;

static void read_tree(void *arg) {
    loading *l = arg;
    l->tree = epi_load_tree(l->loader, l->model->path, l->model->xml);
}

static void load(void *arg) {
    epicycle_model *model = arg;
    epi_ctx *cx = &model->cx;
    model->path = epi_format(cx, "%s", model->path);
    epi_note_file(cx, model->path, EPI_FILE_MODEL, NULL, 0);
    if (model->xml) model->xml = epi_format(cx, "%s", model->xml);
    if (!model->xml && epi_is_fmu_path(model->path)) wrap_fmu(model);
    epi_elab_options options = {
        .overrides = model->overrides.items,
        .tunable = model->tunables.items,
        .probes = model->probes.items,
        .solver = solver_of(model),
        .as_ptolemy = model->as_ptolemy,
        .lint = model->lint,
        .animated = model->animated,
    };
    const epi_catalog *catalog = epi_registry_catalog(cx, model->registry);
    if (model->has_old_classes) catalog = epi_old_catalog(cx, catalog);
    loading l = {model, epi_loader_new(cx, catalog)};
    if (!epi_try(cx, read_tree, &l)) {
        if (model->lint) epi_review_remains(&model->core, l.loader, &options);
        epi_reraise(cx);
    }
    for (const char **port = model->inputs.items; port && *port; port++)
        epi_inlet_open(l.loader, l.tree, *port, false);
    for (const char **port = model->held_inputs.items; port && *port; port++)
        epi_inlet_open(l.loader, l.tree, *port, true);
    if (model->is_exported) options.probes = epi_open_ports(l.loader, l.tree);
    model->core.overrides = model->overrides.items;
    model->is_class = model->lint && l.tree->flags & EPI_NODE_CLASS_FILE;
    (model->is_class ? epi_check_class : epi_elaborate)(&model->core, l.loader, l.tree, &options);
    if (!model->is_class) epi_note_named_files(cx, &model->core, NULL);
}

epicycle_status epicycle_model_load_string(epicycle_model *model, const char *xml,
                                           const char *path) {
    if (model->phase != EPI_MODEL_EMPTY) return too_late(model);
    model->path = path ? path : "model.xml";
    model->xml = xml;
    const epicycle_status status = epi_guard(&model->reporter, &model->cx, load, model);
    model->phase = status || model->is_class ? EPI_MODEL_BROKEN : EPI_MODEL_LOADED;
    return status;
}

epicycle_status epicycle_model_load_file(epicycle_model *model, const char *path) {
    return epicycle_model_load_string(model, NULL, path);
}

bool epicycle_model_is_class(const epicycle_model *model) { return model->is_class; }

const char *epicycle_model_name(const epicycle_model *model) {
    return model->phase == EPI_MODEL_LOADED ? model->core.tree->site.name : "";
}

const char *epicycle_model_parameter(const epicycle_model *model, int index, const char **text,
                                     const char **doc) {
    const epi_nodes *properties =
        model->core.tree ? &model->core.tree->members[EPI_PROPERTY] : NULL;
    for (int i = 0; properties && i < properties->count; i++) {
        const epi_node *node = properties->items[i];
        if (!epi_node_is_variable(node) || !node->text || node->site.name[0] == '_' || index--)
            continue;
        if (text) *text = node->text;
        if (doc) *doc = epi_node_doc(node);
        return node->site.name;
    }
    return NULL;
}

const char *epicycle_model_input_file(const epicycle_model *model, int index) {
    return epi_input_file(&model->core.files, index);
}

const char *epicycle_model_input_port(const epicycle_model *model, int index) {
    const epi_nodes *ports = model->core.tree ? &model->core.tree->members[EPI_PORT] : NULL;
    for (int i = 0; ports && i < ports->count; i++) {
        const unsigned flags =
            ports->items[i]->flags & (EPI_NODE_INPUT | EPI_NODE_OUTPUT | EPI_NODE_PORT_PARAMETER);
        if (flags == EPI_NODE_INPUT && !index--) return ports->items[i]->site.name;
    }
    return NULL;
}

int epicycle_model_signal_count(const epicycle_model *model) {
    return model->phase == EPI_MODEL_LOADED ? model->core.signals.count : 0;
}

static epi_signal_def signal_at(const epicycle_model *model, int signal) {
    if (signal < 0 || signal >= epicycle_model_signal_count(model)) return (epi_signal_def){0};
    return model->core.signals.items[signal];
}

const char *epicycle_model_signal_name(const epicycle_model *model, int signal) {
    return signal_at(model, signal).name;
}

const char *epicycle_model_signal_legend(const epicycle_model *model, int signal) {
    return signal_at(model, signal).legend;
}

int epicycle_model_find_signal(const epicycle_model *model, const char *name) {
    const size_t length = strlen(name);
    int by_legend = -1;
    for (int i = 0; i < epicycle_model_signal_count(model); i++) {
        const epi_signal_def *s = &model->core.signals.items[i];
        const char *rest = strncmp(s->name, name, length) == 0 ? s->name + length : NULL;
        if (rest && (!*rest || epi_same(rest, "[0]"))) return i;
        if (by_legend < 0 && s->legend && epi_same(s->legend, name)) by_legend = i;
    }
    return by_legend;
}
