/* The diagram of a model. */
#include "api/model.h"

#include "output/diagram/sheet.h"

typedef struct {
    epi_ctx cx;
    const epi_node *tree;
    epicycle_drawing kind;
    epi_stream *text;
} job;

static void draw(void *arg) {
    job *j = arg;
    j->text = epi_stream_in_memory(&j->cx);
    (j->kind == EPICYCLE_DOT ? epi_diagram_write_dot : epi_diagram_write_svg)(j->text, j->tree);
    epi_stream_char(j->text, '\0');
}

epicycle_status epicycle_model_draw(epicycle_model *model, epicycle_drawing kind,
                                    epicycle_text_callback *write, void *user) {
    if (!model->core.tree) return epi_refuse(&model->reporter, "the model has not been read");
    epi_arena arena = {0};
    job j = {epi_reporting_ctx(&model->reporter, &arena, EPI_FAULT_MODEL), model->core.tree, kind};
    const epicycle_status status = epi_guard(&model->reporter, &j.cx, draw, &j);
    if (!status) write(user, j.text->bytes);
    epi_arena_free(&arena);
    return status;
}
