/* A libFuzzer target: any text is either refused, or compiles and takes a few steps. */
#include "api/catalog.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/run/run.h"

typedef struct {
    epi_ctx *cx;
    epi_model *model;
    epi_catalog catalog;
    const char *text;
} trial;

static void load(void *arg) {
    trial *t = arg;
    const char *xml = epi_format(
        t->cx,
        "<model name='M'><director class='Continuous' stopTime='2'/><property name='k' value='2'/>"
        "<property name='A' value='[0, 1; -1, 0]'/><equations><![CDATA[%s]]></equations></model>",
        t->text);
    epi_loader *loader = epi_loader_new(t->cx, &t->catalog);
    epi_elaborate(t->model, loader, epi_load_tree(loader, "fuzz.xml", xml), &(epi_elab_options){0});
}

/* Three digits in a row would ask for arrays that only take long. */
static bool is_modest(const uint8_t *bytes, size_t size) {
    int digits = 0;
    for (size_t i = 0; i < size && digits < 3; i++)
        digits = bytes[i] >= '0' && bytes[i] <= '9' ? digits + 1 : 0;
    return digits < 3;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!is_modest(bytes, size)) return -1;
    epi_model model = {0};
    epi_ctx cx = {.arena = &model.arena};
    trial t = {&cx, &model, epi_built_in_catalog(), epi_copy_text(&cx, (const char *)bytes, size)};
    if (epi_try(&cx, load, &t)) {
        epi_run *run = epi_run_create(
            &model, &(epi_settings){
                        .has_seed = true, .no_files = true, .no_native = true, .iterations = 20});
        epi_run_advance(run, 20, EPI_NEVER);
        epi_run_finish(run);
        epi_run_destroy(run);
    }
    epi_arena_free(&model.arena);
    return 0;
}
