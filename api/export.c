/* Exporting a model. Elaboration has rewritten its tree, so the source is read afresh. */
#include "api/model.h"

#include "kernel/elaborate/translate.h"
#include "kernel/moml/export.h"

typedef struct {
    epi_ctx cx;
    const epicycle_model *model;
    const char *text;
} job;

static void override(epi_loader *loader, epi_node *tree, const char *assignment) {
    epi_ctx *cx = epi_loader_ctx(loader);
    const size_t length = strcspn(assignment, "=");
    const char *path = epi_trim(cx, epi_copy_text(cx, assignment, length));
    epi_node *node = epi_node_find(tree, EPI_PROPERTY, path);
    if (!node)
        epi_raise_at(cx, EPI_FAULT_USAGE, NULL,
                     "'%s' exists only while the model runs, so it cannot be exported", path);
    node->dialect = tree->dialect;
    epi_tree_add(loader, epi_node_parent(node), EPI_PROPERTY, node->site.name, NULL,
                 assignment + length + 1);
}

/* The caller has heard the warnings about the source already. */
static void tell_errors(void *reporter, const epi_problem *problem) {
    if (problem->fault) epi_reporter_tell(reporter, problem);
}

static void export(void *arg) {
    job *j = arg;
    epi_loader *loader = epi_loader_new(&j->cx, epi_registry_catalog(&j->cx, j->model->registry));
    j->cx.listener = tell_errors;
    epi_node *tree = epi_load_tree(loader, j->model->path, j->model->xml);
    for (const char **assignment = j->model->overrides.items; assignment && *assignment;
         assignment++)
        override(loader, tree, *assignment);
    j->cx.listener = epi_reporter_tell;
    epi_translate_tree(loader, tree, &j->model->core);
    j->text = epi_export(loader, tree);
}

epicycle_status epicycle_model_export(epicycle_model *model, epicycle_text_callback *write,
                                      void *user) {
    if (model->phase != EPI_MODEL_LOADED)
        return epi_refuse(&model->reporter, "the model has not been loaded");
    epi_arena arena = {0};
    job j = {epi_reporting_ctx(&model->reporter, &arena, EPI_FAULT_MODEL), model};
    const epicycle_status status = epi_guard(&model->reporter, &j.cx, export, &j);
    if (!status) write(user, j.text);
    epi_arena_free(&arena);
    return status;
}
