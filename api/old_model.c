/* A model as release 0.1 built it. What that release stored describes those actors. */
#include "api/model.h"

static bool replaces_another(const epi_class *def) {
    return epi_same(def->name, "epicycle.PWM") || epi_same(def->name, "epicycle.MatrixProduct");
}

const epi_catalog *epi_old_catalog(epi_ctx *cx, const epi_catalog *catalog) {
    EPI_VECTOR(const epi_class *) kept = {0};
    for (const epi_class *const *const *family = catalog->families; *family; family++)
        for (const epi_class *const *def = *family; *def; def++)
            if (!replaces_another(*def)) EPI_APPEND(cx, kept, *def);
    EPI_APPEND(cx, kept, NULL);
    const epi_class *const **families = EPI_NEW(cx, const epi_class *const *, 2);
    *families = kept.items;
    epi_catalog *old = EPI_NEW(cx, epi_catalog, 1);
    *old = (epi_catalog){families, catalog->library, catalog->class_path};
    return old;
}

/* It borrows the lists of its owner, which outlives it. */
static epicycle_model *load_twin(epi_ctx *cx, const epicycle_model *model) {
    epicycle_model *twin = epicycle_model_new(model->registry);
    if (!twin) epi_raise(cx, "out of memory");
    twin->overrides = model->overrides;
    twin->tunables = model->tunables;
    twin->probes = model->probes;
    twin->inputs = model->inputs;
    twin->held_inputs = model->held_inputs;
    twin->solvers = model->solvers;
    twin->animated = model->animated;
    twin->as_ptolemy = model->as_ptolemy;
    twin->figure = model->figure;
    twin->has_old_classes = true;
    if (!epicycle_model_load_string(twin, model->xml, model->path)) return twin;
    cx->problem = twin->reporter.error.is;
    epicycle_model_free(twin);
    epi_reraise(cx);
}

const epicycle_model *epi_old_model(epi_ctx *cx, const epicycle_model *model) {
    bool differs = false;
    for (int i = 0; i < model->core.units.count; i++)
        differs |= replaces_another(model->core.units.items[i]->def);
    if (!differs) return model;
    epicycle_model *owner = (epicycle_model *)model, *none = NULL;
    if (!owner->old_twin) {
        epicycle_model *twin = load_twin(cx, model);
        if (!atomic_compare_exchange_strong(&owner->old_twin, &none, twin))
            epicycle_model_free(twin);
    }
    return owner->old_twin;
}
