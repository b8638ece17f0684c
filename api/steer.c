/* What goes into a run from outside: parameters and events. */
#include "api/run.h"

#include "api/inlet.h"
#include "api/value.h"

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
    if (!epi_run_tune(core, param, epi_import(&core->cx, in->token))) epi_reraise(&core->cx);
}

epicycle_status epicycle_run_set_parameter(epicycle_run *run, const char *path,
                                           epicycle_value value) {
    return epi_run_call(run, tune, &(input){run, path, epi_token_of(value)});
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
