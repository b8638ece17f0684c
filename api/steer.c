/* What goes into a run from outside: parameters and events. */
#include "api/run.h"

#include "api/inlet.h"
#include "api/sweep/design.h"
#include "api/value.h"
#include "kernel/equations/equations.h"

#include <stdlib.h>

typedef struct {
    epicycle_run *run;
    const char *text;
    epi_value token;
    double time;
} input;

static int tunable_param(epi_ctx *cx, const epicycle_model *model, const char *path) {
    epi_near near = {.wanted = path};
    for (const char **name = model->tunables.items; name && *name; name++) {
        if (epi_same(*name, path)) return epi_node_find(model->core.tree, EPI_PROPERTY, path)->slot;
        epi_near_offer(&near, *name);
    }
    epi_raise(cx, "'%s' was not made tunable before the model was loaded%s", path,
              epi_near_hint(cx, &near));
}

static void tune(void *arg) {
    const input *in = arg;
    epi_run *core = in->run->core;
    const int param = tunable_param(&core->cx, in->run->model, in->text);
    if (!epi_is_present(in->token)) epi_raise(&core->cx, "the value for '%s' is absent", in->text);
    const epi_param *p = &core->model->params.items[param];
    if (p->structural && !epi_is_boxed(p->value) && !epi_identical(in->token, core->params[param]))
        epi_warn(&core->cx, &p->node->site,
                 "this has shaped the model as it was loaded, and that part stays as it is; "
                 "load the model again to change it");
    if (!epi_run_tune(core, param, epi_import(&core->cx, in->token))) epi_reraise(&core->cx);
}

epicycle_status epicycle_run_set_parameter(epicycle_run *run, const char *path,
                                           epicycle_value value) {
    return epi_run_call(run, tune, &(input){run, path, epi_token_of(value)});
}

/* Ports and code have the types that the parameter's value gave them. */
static bool keeps_type(epi_run *run, int param) {
    const epi_value now = run->params[param], was = run->model->params.items[param].value;
    if (now.kind != was.kind) return false;
    if (!epi_is_boxed(now) && now.kind != EPI_NIL) return true;
    return epi_type_equal(epi_type_of(&run->cx, now), epi_type_of(&run->cx, was));
}

bool epi_run_start_with(epi_run *run, const epi_param *param, epi_value value) {
    const int slot = param->node->slot;
    bool fits = epi_run_tune(run, slot, epi_import(&run->cx, value)) && keeps_type(run, slot);
    for (int i = 0; fits && i < param->followers.count; i++)
        fits = keeps_type(run, param->followers.items[i]);
    return fits;
}

typedef struct {
    epicycle_run *run;
    const char *path, *text;
    bool fits;
} attempt;

static void try_text(void *arg) {
    attempt *a = arg;
    epi_run *run = a->run->core;
    const int slot = tunable_param(&run->cx, a->run->model, a->path);
    const epi_param *param = &run->model->params.items[slot];
    /* Elaboration would have drawn from another stream. */
    if (run->phase != EPI_RUN_NEW || run->cx.used_entropy) return;
    if (epi_stands_for_variable(param->node)) {
        char *end;
        const double x = strtod(a->text, &end);
        a->fits = !*end && !a->text[strspn(a->text, "0123456789+-.e")] && end > a->text &&
                  epi_run_tune(run, slot, epi_double(x));
        return;
    }
    const epi_value value =
        epi_is_tunable(param) && !(param->node->role == EPI_ROLE_STRING && *a->text == '"')
            ? epi_constant_for(&run->cx, param, a->text)
            : epi_absent();
    a->fits =
        epi_is_present(value) && epi_run_start_with(run, param, value) && !run->cx.used_entropy;
}

static void try_quietly(void *arg) { epi_try(&((attempt *)arg)->run->core->cx, try_text, arg); }

bool epicycle_run_try_parameter(epicycle_run *run, const char *path, const char *expression) {
    attempt a = {run, path, expression};
    return !epi_run_call(run, try_quietly, &a) && a.fits;
}

static void inject(void *arg) {
    const input *in = arg;
    epi_run *core = in->run->core;
    if (!epi_is_present(in->token) || !isfinite(in->time))
        epi_raise(&core->cx, "an event for '%s' needs a value and a finite time", in->text);
    epi_run_settle_resolution(core);
    epi_inlet_inject(core, in->text, epi_time_of(&core->cx, in->time, core->resolution), in->token);
}

epicycle_status epicycle_run_inject(epicycle_run *run, const char *port, double time,
                                    epicycle_value value) {
    return epi_run_call(run, inject, &(input){run, port, epi_token_of(value), time});
}

static void evaluate(void *arg) {
    input *in = arg;
    in->token =
        epi_eval(&in->run->core->cx, in->text, in->run->core->model->tree->dialect, NULL, NULL);
}

epicycle_value epicycle_run_evaluate(epicycle_run *run, const char *expression) {
    input in = {run, expression};
    epi_run_call(run, evaluate, &in);
    return epi_public_value(in.token);
}
