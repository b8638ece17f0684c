/* Parameters that change during a run. */
#include "kernel/run/internal.h"

typedef struct {
    epi_value value;
    int64_t param;
} deferred_assignment;

static void wake(epi_actor *a) {
    if (!a->parent) return;
    wake(a->parent);
    if (a->asleep) a->parent->def->directing->disturbed(a->parent, a);
}

static void tell_clock(epi_run *run, int index) {
    const epi_node *node = run->model->params.items[index].node;
    while (node && node->kind != EPI_ENTITY) node = epi_node_parent(node);
    if (!node || node->slot < 0) return;
    epi_actor *a = &run->actors[node->slot];
    if (a->inside && a->status.started &&
        (index == a->unit->rate_param || index == a->unit->start_param ||
         index == a->unit->stop_param)) {
        wake(a);
        epi_clock_param_changed(a, index);
    }
}

static void store(epi_run *run, int index, epi_value v) {
    const epi_param *param = &run->model->params.items[index];
    const epi_site *site = run->cx.site;
    run->cx.site = &param->node->site;
    run->params[index] = epi_param_check(&run->cx, param, v);
    run->cx.site = site;
    run->assignments++;
}

/* The owner of a parameter, if it wants to hear of changes. */
static epi_actor *listener_of(const epi_run *run, int index) {
    const int owner = run->model->params.items[index].owner;
    epi_actor *a = owner < 0 ? NULL : &run->actors[owner];
    return a && a->status.started && a->def->changed ? a : NULL;
}

static void wake_owner(const epi_run *run, int index) {
    epi_actor *a = listener_of(run, index);
    if (a) wake(a);
}

static void tell_owner(epi_run *run, int index) {
    epi_actor *a = listener_of(run, index);
    if (a)
        a->def->changed(a, a->state, index - a->unit->first_param);
    else if (run->model->params.items[index].owner < 0)
        tell_clock(run, index);
}

static void set(epi_run *run, int index, epi_value v) {
    const epi_param *params = run->model->params.items;
    const epi_ints *followers = &params[index].followers;
    wake_owner(run, index);
    for (int i = 0; i < followers->count; i++)
        if (!run->pinned[followers->items[i]]) wake_owner(run, followers->items[i]);
    store(run, index, v);
    for (int i = 0; i < followers->count; i++) {
        const int follower = followers->items[i];
        if (run->pinned[follower]) continue;
        const epi_frame frame = {.params = run->params};
        store(run, follower, epi_code_run(&run->cx, params[follower].code, &frame));
        run->beneath[follower] = epi_absent();
    }
    tell_owner(run, index);
    for (int i = 0; i < followers->count; i++)
        if (!run->pinned[followers->items[i]]) tell_owner(run, followers->items[i]);
}

void epi_assign(epi_run *run, int param, epi_value v) {
    run->pinned[param] = true;
    run->beneath[param] = epi_absent();
    set(run, param, v);
}

/* A blank value is kept beneath as unknown, since absent there means "not covered". */
void epi_cover_param(epi_run *run, int param, epi_value v) {
    if (run->beneath[param].kind == EPI_ABSENT)
        run->beneath[param] =
            epi_is_present(run->params[param]) ? run->params[param] : epi_unknown();
    set(run, param, v);
}

void epi_restore_params(epi_actor *a) {
    for (int i = 0; i < a->port_count; i++) {
        const int param = a->unit->ports[i].param;
        if (param < 0 || a->run->beneath[param].kind == EPI_ABSENT) continue;
        const epi_value own = a->run->beneath[param];
        a->run->beneath[param] = epi_absent();
        if (epi_is_present(own))
            set(a->run, param, own);
        else
            a->run->params[param] = epi_absent();
    }
}

void epi_assign_later(epi_run *run, int param, epi_value v) {
    const epi_shape shape = EPI_SHAPE(deferred_assignment, 1, 0);
    *(deferred_assignment *)epi_list_push(&run->cx, &run->deferred, shape) =
        (deferred_assignment){v, param};
}

void epi_apply_deferred(epi_run *run) {
    while (epi_list_count(&run->deferred)) {
        const deferred_assignment next = *(deferred_assignment *)epi_list_shift(&run->deferred);
        if (!epi_identical(run->params[next.param], next.value))
            epi_assign(run, (int)next.param, next.value);
    }
}
