/* Driving the top level: set up, start, iterate, finish. */
#include "kernel/base/wall_clock.h"
#include "kernel/run/forecast.h"
#include "kernel/run/internal.h"
#include "kernel/support/quirks.h"

#include <time.h>

bool epi_run_protect(epi_run *run, void (*body)(void *arg), void *arg) {
    if (epi_try(&run->cx, body, arg)) return true;
    epi_problem *problem = &run->cx.problem;
    if (run->phase >= EPI_RUN_GOING) {
        const epi_tag now = run->actors->inside->now;
        problem->has_tag = true;
        problem->time = epi_time_seconds(now.time, run->resolution);
        problem->microstep = (int)now.microstep;
    }
    return false;
}

static epi_value director_param(const epi_actor *top, const char *name) {
    const epi_node *node = epi_node_member(top->unit->director_node, EPI_PROPERTY, name);
    return node && node->slot >= 0 ? top->run->params[node->slot] : epi_absent();
}

static void check_that_time_advances(const epi_actor *top) {
    const epi_value period = director_param(top, "period");
    const epi_domain domain = top->def->directing->domain;
    const bool periodic = domain == EPI_DOMAIN_SDF || domain == EPI_DOMAIN_SR;
    if (domain == EPI_DOMAIN_ALGEBRAIC || (periodic && epi_real(top->cx, period) == 0))
        epi_raise_at(top->cx, EPI_FAULT_USAGE, &top->unit->director_node->site,
                     "time never advances in this model, so it has no stop time; bound it with "
                     "--iterations, or give the director a period");
}

static void check_stop_time(const epi_actor *top) {
    const int param = top->unit->start_param;
    const epi_value given = param < 0 ? epi_absent() : top->run->params[param];
    const double start = epi_is_present(given) ? epi_real(top->cx, given) : 0;
    if (top->run->settings.stop_time < start)
        epi_raise_at(top->cx, EPI_FAULT_USAGE, &top->unit->director_node->site,
                     "the stop time, %g, is before the start time, %g",
                     top->run->settings.stop_time, start);
}

static void set_up_actor(epi_actor *a) {
    for (int i = 0; i < a->child_count; i++) set_up_actor(a->children[i]);
    a->cx->site = a->site;
    if (a->def->setup) a->def->setup(a, a->state);
}

static void set_up(void *arg) {
    epi_run *run = arg;
    if (run->phase != EPI_RUN_NEW) return;
    if (run->settings.has_stop_time) check_that_time_advances(run->actors);
    if (run->settings.has_stop_time) check_stop_time(run->actors);
    epi_run_settle_resolution(run);
    set_up_actor(run->actors);
    run->phase = EPI_RUN_SET_UP;
}

bool epi_run_setup(epi_run *run) {
    run->cx.fault = EPI_FAULT_MODEL;
    const bool done = epi_run_protect(run, set_up, run);
    run->cx.fault = EPI_FAULT_RUN;
    return done;
}

static void wait_for(epi_run *run, epi_time t) {
    const epi_actor *top = run->actors;
    const epi_value paced = director_param(top, "synchronizeToRealTime");
    if (!epi_is_present(paced) || !epi_truth(top->cx, paced) || !epi_time_is_finite(t)) return;
    if (isnan(run->wall_origin))
        run->wall_origin = epi_wall_seconds() - epi_seconds(top, epi_now(top));
    while (!epi_is_interrupted(run)) {
        const double left = run->wall_origin + epi_seconds(top, t) - epi_wall_seconds();
        if (left <= 0) break;
        nanosleep(&(struct timespec){.tv_nsec = (long)(fmin(left, 0.05) * 1e9)}, NULL);
    }
}

static epi_time upcoming(epi_actor *top) {
    const epi_directing *directing = top->def->directing;
    return directing->upcoming ? directing->upcoming(top) : epi_now(top);
}

/* DE and Continuous end at their stop time by themselves. */
static bool is_past_stop_time(epi_actor *top) {
    const epi_domain domain = top->def->directing->domain;
    return (top->run->settings.has_stop_time || !epi_has_quirk(top, EPI_QUIRK_NO_STOP_TIME)) &&
           domain != EPI_DOMAIN_DE && domain != EPI_DOMAIN_CONTINUOUS &&
           upcoming(top) > top->inside->stop;
}

static void iterate(epi_run *run) {
    epi_actor *top = run->actors;
    if (epi_prefire(top)) {
        epi_fire(top);
        epi_postfire(top);
    }
    if (epi_list_count(&run->forecasts)) epi_forecast_release(run, epi_now(top));
    if (epi_list_count(&run->deferred)) epi_apply_deferred(run);
    if (++run->counters.iterations == run->settings.iterations || top->status.ended ||
        is_past_stop_time(top))
        run->phase = EPI_RUN_DONE;
    if (run->heap.size >= run->collect_at) epi_collect(run);
}

/* Of `wanted` iterations, the last is counted by `iterate`. */
static void allow_running_on(epi_run *run, int64_t wanted) {
    enum { MOST_UNATTENDED = 64 }; /* so that a run that is abandoned soon notices */
    const int64_t done = run->counters.iterations, limit = run->settings.iterations;
    if (wanted > MOST_UNATTENDED) wanted = MOST_UNATTENDED;
    if (limit > 0 && wanted > limit - done) wanted = limit - done;
    run->unattended_until = run->settings.realtime ? 0 : done + wanted - 1;
}

typedef struct {
    epi_run *run;
    int64_t count;
} journey;

static void advance(void *arg) {
    const journey *j = arg;
    epi_run *run = j->run;
    if (run->phase == EPI_RUN_SET_UP) {
        run->phase = EPI_RUN_GOING;
        epi_start(run->actors);
        if (run->actors->status.ended) run->phase = EPI_RUN_DONE;
    }
    const int64_t first = run->counters.iterations;
    while (run->counters.iterations - first < j->count && run->phase == EPI_RUN_GOING) {
        allow_running_on(run, j->count - (run->counters.iterations - first));
        if (run->horizon != EPI_NEVER && upcoming(run->actors) > run->horizon) break;
        if (run->settings.realtime) wait_for(run, upcoming(run->actors));
        if (epi_is_interrupted(run))
            epi_raise_at(&run->cx, EPI_FAULT_INTERRUPTED, run->actors->site, "interrupted");
        iterate(run);
    }
}

static bool is_at_start(const epi_run *run) {
    const epi_actor *top = run->actors;
    const epi_domain domain = top->def->directing->domain;
    const bool is_timed = domain == EPI_DOMAIN_DE || domain == EPI_DOMAIN_CONTINUOUS;
    return !run->counters.iterations || (is_timed && top->inside->now.time == top->inside->start);
}

bool epi_run_advance(epi_run *run, int64_t count, epi_time horizon) {
    run->horizon = horizon;
    if (epi_run_setup(run) && epi_run_protect(run, advance, &(journey){run, count})) return true;
    /* An interrupted run is whole, and may be saved or go on. */
    if (run->cx.problem.fault == EPI_FAULT_INTERRUPTED) return false;
    run->phase = EPI_RUN_DONE;
    run->failed_at_start = is_at_start(run);
    return false;
}

typedef struct {
    epi_run *run;
    int param;
    epi_value value;
} tuning;

static void tune(void *arg) {
    const tuning *t = arg;
    epi_assign(t->run, t->param, t->value);
}

bool epi_run_tune(epi_run *run, int param, epi_value value) {
    return epi_run_protect(run, tune, &(tuning){run, param, value});
}

static void finish_actor(void *arg) {
    epi_actor *a = arg;
    a->cx->site = a->site;
    a->def->finish(a, a->state);
}

bool epi_run_finish(epi_run *run) {
    if (run->phase == EPI_RUN_FINISHED) return true;
    bool failed = false;
    epi_problem first;
    for (int i = 0; i < run->model->units.count; i++) {
        epi_actor *a = &run->actors[i];
        if (!a->def->finish || !a->status.started || epi_try(a->cx, finish_actor, a)) continue;
        if (!failed) first = run->cx.problem;
        failed = true;
    }
    if (failed) run->cx.problem = first;
    run->phase = EPI_RUN_FINISHED;
    return !failed;
}
