/* The models of a sweep. A run sets what it can; other values need a model of their own. */
#include "api/sweep/sweep.h"

#include "api/value.h"

static const size_t MOST_SHELVED_BYTES = (size_t)64 << 20;

const char **epi_row_texts(epi_ctx *cx, const epi_design *design, int64_t row) {
    const char **texts = EPI_NEW(cx, const char *, design->factors.count);
    for (int i = 0; i < design->factors.count; i++)
        texts[i] = epi_row_text(cx, design, &design->factors.items[i], row);
    return texts;
}

/* Loading */

typedef struct {
    const epicycle_sweep *s;
    const char **texts;
    bool tunes;
    epi_variant *v;
} loading;

static void copy_names(epicycle_model *model, epi_names *to, const epi_names *from) {
    for (const char **name = from->items; name && *name; name++)
        if (epi_names_add(&model->reporter, &model->cx, to, *name, NULL)) epi_reraise(&model->cx);
}

static void load(void *arg) {
    const loading *l = arg;
    const epicycle_model *base = l->s->model;
    const epi_factor *factors = l->s->design.factors.items;
    const int count = l->s->design.factors.count;
    epicycle_model *model = l->v->model;
    epi_ctx *cx = &model->cx;
    copy_names(model, &model->overrides, &base->overrides);
    copy_names(model, &model->probes, &base->probes);
    copy_names(model, &model->inputs, &base->inputs);
    copy_names(model, &model->solvers, &base->solvers);
    model->as_ptolemy = base->as_ptolemy;
    model->has_old_classes = base->has_old_classes;
    l->v->texts = EPI_NEW(cx, const char *, count);
    l->v->params = EPI_NEW(cx, const epi_param *, count);
    for (int i = 0; i < count; i++) {
        l->v->texts[i] = epi_format(cx, "%s", l->texts[i]);
        if (epicycle_model_set_parameter(model, factors[i].path, l->texts[i])) epi_reraise(cx);
        if (!l->tunes || !epi_is_tunable(factors[i].param)) continue;
        if (epicycle_model_add_tunable(model, factors[i].path)) epi_reraise(cx);
    }
    if (epicycle_model_load_string(model, l->s->xml, base->path)) epi_reraise(cx);
    l->v->columns = EPI_NEW(cx, int, model->core.signals.count);
    for (int i = 0; l->tunes && i < count; i++) {
        const epi_node *node = epi_node_find(model->core.tree, EPI_PROPERTY, factors[i].path);
        const epi_param *param = node ? &model->core.params.items[node->slot] : NULL;
        if (param && epi_is_tunable(factors[i].param) && epi_is_tunable(param))
            l->v->params[i] = param;
    }
}

static bool try_loading(epi_ctx *cx, loading l) {
    epicycle_model *model = epicycle_model_new(l.s->model->registry);
    if (!model) epi_raise_at(cx, EPI_FAULT_RUN, NULL, "out of memory");
    *l.v = (epi_variant){model};
    model->core.files.outer = &l.s->files;
    model->cx.abandon = cx->abandon;
    const bool is_loaded = epi_try(&model->cx, load, &l);
    model->cx.abandon = NULL;
    if (is_loaded) return true;
    cx->problem = epicycle_model_error(model) ? model->reporter.error.is : model->cx.problem;
    epicycle_model_free(model);
    *l.v = (epi_variant){0};
    return false;
}

/* A class may refuse a parameter that could change, and accept the same value as a constant. */
bool epi_variant_load(epi_ctx *cx, const epicycle_sweep *s, const char **texts, epi_variant *v) {
    return try_loading(cx, (loading){s, texts, true, v}) ||
           try_loading(cx, (loading){s, texts, false, v});
}

void epi_variant_map(const epicycle_sweep *s, epi_variant *v) {
    const epi_model *model = &v->model->core;
    for (int i = 0; i < model->signals.count; i++) {
        const int *column = epi_table_get(&s->columns, NULL, model->signals.items[i].name);
        v->columns[i] = column ? *column : -1;
    }
}

/* Fitting a row to a variant */

typedef struct {
    const epicycle_sweep *s;
    epi_settings settings;
    const char **texts;
    epi_value *values; /* by factor; absent unless a run could set it */
    const epi_variant *v;
    epi_run *run;
    bool fits;
} fitting;

static bool may_fit(const fitting *f) {
    for (int i = 0; i < f->s->design.factors.count; i++) {
        const epi_param *param = f->v->params[i];
        if (epi_same(f->texts[i], f->v->texts[i])) continue;
        if (!param || !epi_is_present(f->values[i])) return false;
        if (!param->type.declared && f->values[i].kind != param->value.kind) return false;
    }
    return true;
}

static void tune(void *arg) {
    fitting *f = arg;
    epi_run *run = f->run;
    for (int i = 0; i < f->s->design.factors.count; i++) {
        if (epi_same(f->texts[i], f->v->texts[i])) continue;
        if (!epi_run_start_with(run, f->v->params[i], f->values[i])) return;
    }
    /* Elaboration would have drawn from another stream. */
    f->fits = !run->cx.used_entropy;
}

static bool fit(epi_ctx *cx, fitting *f, const epi_variant *v) {
    f->v = v;
    if (!v->model || !may_fit(f)) return false;
    f->run = epi_run_create(&v->model->core, &f->settings);
    if (!f->run) epi_raise_at(cx, EPI_FAULT_RUN, NULL, "out of memory");
    f->run->cx.abandon = cx->abandon;
    if (epi_try(&f->run->cx, tune, f) && f->fits) return true;
    epi_run_destroy(f->run);
    f->run = NULL;
    return false;
}

static void move_to_front(epi_shelf *shelf, int index) {
    const epi_variant v = shelf->items[index];
    memmove(shelf->items + 1, shelf->items, (size_t)index * sizeof v);
    shelf->items[0] = v;
}

static void make_room(epi_shelf *shelf) {
    size_t bytes = 0;
    int kept = 0;
    while (kept < shelf->count && kept < EPI_SHELF_SIZE - 1 && bytes < MOST_SHELVED_BYTES)
        bytes += shelf->items[kept++].model->core.arena.size;
    while (shelf->count > kept) epicycle_model_free(shelf->items[--shelf->count].model);
}

static bool fit_shelf(epi_ctx *cx, fitting *f, epi_shelf *shelf) {
    int index = 0;
    while (index < shelf->count && !fit(cx, f, &shelf->items[index])) index++;
    if (!f->run) {
        make_room(shelf);
        epi_variant *v = &shelf->items[shelf->count];
        if (!epi_variant_load(cx, f->s, f->texts, v)) return false;
        index = shelf->count++;
        epi_variant_map(f->s, v);
        if (!fit(cx, f, v)) epi_raise_at(cx, EPI_FAULT_RUN, NULL, "out of memory");
    }
    move_to_front(shelf, index);
    f->v = shelf->items;
    return true;
}

epi_run *epi_shelf_run(epi_ctx *cx, const epicycle_sweep *s, epi_shelf *shelf, int64_t row,
                       const char **texts, const epi_variant **variant) {
    const epi_design *design = &s->design;
    fitting f = {s, s->settings, texts, EPI_NEW(cx, epi_value, design->factors.count)};
    f.settings.old_defaults = design->format == 1;
    f.settings.has_seed = true;
    f.settings.seed = epi_row_seed(design, row);
    f.settings.file_number = s->numbers_files ? row + 1 : 0;
    for (int i = 0; i < design->factors.count; i++) {
        const epi_param *param = design->factors.items[i].param;
        if (epi_is_tunable(param)) f.values[i] = epi_constant_for(cx, param, texts[i]);
    }
    if (!fit(cx, &f, &s->first) && !fit_shelf(cx, &f, shelf)) return NULL;
    *variant = f.v;
    return f.run;
}

void epi_shelf_clear(epi_shelf *shelf) {
    while (shelf->count) epicycle_model_free(shelf->items[--shelf->count].model);
}
