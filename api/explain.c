/* Explaining what a model's speed depends on. */
#include "api/run.h"

#include "directors/continuous/explain.h"

/* Many actors know what they are only once they have seen their first inputs. */
enum { FIRST_ITERATIONS = 2 };

typedef struct {
    epicycle_run *run;
    epicycle_text_callback *write;
    void *user;
} request;

static void explain(void *arg) {
    const request *r = arg;
    epi_run *core = r->run->core;
    epi_text text = {.cx = &core->cx};
    bool has_any = false;
    for (int i = 0; i < core->model->units.count; i++)
        has_any |= epi_continuous_explain(&core->actors[i], &text);
    r->write(r->user, has_any ? epi_text_chars(&text)
                              : "No Continuous director runs at the start, and only that has a "
                                "fast and a slow path.\n");
}

epicycle_status epicycle_run_explain(epicycle_run *run, epicycle_text_callback *write, void *user) {
    if (run->core) return epi_refuse(&run->reporter, "only a new run can be explained");
    run->settings.no_files = true;
    const epicycle_status status = epicycle_run_step(run, FIRST_ITERATIONS);
    return status ? status : epi_run_call(run, explain, &(request){run, write, user});
}
