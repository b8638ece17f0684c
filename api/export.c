/* Exporting a model. Elaboration has rewritten its tree, so the source is read afresh. */
#include "api/model.h"

#include "kernel/elaborate/translate.h"
#include "kernel/equations/equations.h"
#include "kernel/moml/export.h"

typedef struct {
    epi_ctx cx;
    const epicycle_model *model;
    const char *text;
    epi_model in_blocks; /* the model without its equations, if it has any */
    bool has_equations;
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

static epi_loader *new_loader(job *j) {
    return epi_loader_new(&j->cx, epi_registry_catalog(&j->cx, j->model->registry));
}

static epi_node *read_source(job *j, epi_loader *loader) {
    epi_node *tree = epi_load_tree(loader, j->model->path, j->model->xml);
    for (const char **assignment = j->model->overrides.items; assignment && *assignment;
         assignment++)
        override(loader, tree, *assignment);
    j->has_equations = epi_equations_to_blocks(loader, tree);
    return tree;
}

static void elaborate_blocks(void *arg) {
    job *j = arg;
    epi_loader *loader = new_loader(j);
    epi_elaborate(&j->in_blocks, loader, read_source(j, loader), &(epi_elab_options){0});
}

static void export(void *arg) {
    job *j = arg;
    epi_loader *loader = new_loader(j);
    j->cx.listener = tell_errors;
    epi_node *tree = read_source(j, loader);
    j->cx.listener = NULL;
    const bool has_failed = j->has_equations && !epi_try(&j->cx, elaborate_blocks, j);
    j->cx.listener = epi_reporter_tell;
    const epi_problem why = j->cx.problem;
    if (has_failed)
        epi_raise_at(&j->cx, EPI_FAULT_UNSUPPORTED,
                     &(epi_site){.name = "equations", .file = why.file, .line = why.line},
                     "the model cannot be exported, because blocks cannot say this: %s",
                     why.message);
    epi_translate_tree(loader, tree, j->has_equations ? &j->in_blocks : &j->model->core);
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
    epi_arena_free(&j.in_blocks.arena);
    epi_arena_free(&arena);
    return status;
}
