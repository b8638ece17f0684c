/* The life of a run: settings, advancing, finishing and cloning. */
#include "api/run.h"

#include "api/inlet.h"

#include <stdlib.h>

epicycle_run *epicycle_run_new(const epicycle_model *model) {
    epicycle_run *run = calloc(1, sizeof *run);
    if (!run) return NULL;
    run->model = model;
    run->settings.no_native = model->registry && model->registry->no_native;
    run->settings.interval = model->interval;
    return run;
}

void epicycle_run_free(epicycle_run *run) {
    if (!run) return;
    if (run->core) {
        memset(&run->on, 0, sizeof run->on);
        run->reporter.callback = NULL;
        epicycle_run_finish(run);
        epi_run_destroy(run->core);
        epi_arena_free(&run->checkpoint_arena);
        epi_arena_free(&run->saved_bytes);
    }
    for (int i = 0; run->latest && i < run->model->core.signals.count; i++)
        epi_arena_free(&run->latest[i].arena);
    free(run->latest);
    free(run);
}

const epicycle_problem *epicycle_run_error(const epicycle_run *run) {
    return epi_reporter_error(&run->reporter);
}

static epicycle_status too_late(epicycle_run *run) {
    return epi_refuse(&run->reporter, "settings must come before anything else is done to a run");
}

static epicycle_status set_size(epicycle_run *run, double *size, double value, const char *what) {
    if (!(value > 0 && isfinite(value)))
        return epi_refuse(&run->reporter, "the %s must be %s, not %g", what,
                          value > 0 ? "finite" : "above zero", value);
    *size = value;
    return EPICYCLE_OK;
}

static epicycle_status set_count(epicycle_run *run, int64_t *count, double value,
                                 const char *what) {
    if (!(value >= 1 && value == floor(value)))
        return epi_refuse(&run->reporter, "the number of %s must be whole and at least 1, not %g",
                          what, value);
    *count = value < 0x1p63 ? (int64_t)value : INT64_MAX;
    return EPICYCLE_OK;
}

epicycle_status epicycle_run_set(epicycle_run *run, epicycle_setting setting, double value) {
    if (run->core) return too_late(run);
    epi_settings *s = &run->settings;
    switch (setting) {
    case EPICYCLE_STOP_TIME:
        if (isnan(value)) return epi_refuse(&run->reporter, "the stop time is not a number");
        s->has_stop_time = true;
        s->stop_time = value;
        return EPICYCLE_OK;
    case EPICYCLE_ITERATIONS: return set_count(run, &s->iterations, value, "iterations");
    case EPICYCLE_MAX_MICROSTEPS: return set_count(run, &s->max_microsteps, value, "microsteps");
    case EPICYCLE_MAX_CHATTER: return set_count(run, &s->max_chatter, value, "chattering events");
    case EPICYCLE_ZENO_WINDOW: return set_size(run, &s->zeno_window, value, "Zeno window");
    case EPICYCLE_RELATIVE_TOLERANCE: return set_size(run, &s->rtol, value, "relative tolerance");
    case EPICYCLE_ABSOLUTE_TOLERANCE: return set_size(run, &s->atol, value, "absolute tolerance");
    case EPICYCLE_STEP_SIZE: return set_size(run, &s->step, value, "step size");
    case EPICYCLE_OUTPUT_INTERVAL: return set_size(run, &s->interval, value, "output interval");
    case EPICYCLE_STOP_AT_ZENO: s->stop_at_zeno = value != 0; return EPICYCLE_OK;
    case EPICYCLE_REAL_TIME: s->realtime = value != 0; return EPICYCLE_OK;
    case EPICYCLE_PAUSE: run->pause.wanted = value != 0; return EPICYCLE_OK;
    case EPICYCLE_NO_FILES: s->no_files = value != 0; return EPICYCLE_OK;
    case EPICYCLE_WRITE_ANYWHERE: s->write_anywhere = value != 0; return EPICYCLE_OK;
    }
    return epi_refuse(&run->reporter, "release %s has no setting %d", epicycle_version(),
                      (int)setting);
}

epicycle_status epicycle_run_set_seed(epicycle_run *run, uint64_t seed) {
    if (run->core) return too_late(run);
    run->settings.has_seed = true;
    run->settings.seed = seed;
    return EPICYCLE_OK;
}

static epicycle_status out_of_memory(epicycle_run *run) {
    epi_reporter_tell(&run->reporter, &(epi_problem){EPI_FAULT_RUN, .message = "out of memory"});
    run->reporter.failing = false;
    return EPICYCLE_RUN_FAILED;
}

static epicycle_status guard(epicycle_run *run, void (*body)(void *arg), void *arg) {
    /* Until the kernel takes over, a failure is the caller's and lies nowhere in the model. */
    run->core->cx.site = NULL;
    run->core->cx.fault = EPI_FAULT_USAGE;
    run->busy = true;
    const epicycle_status status = epi_guard(&run->reporter, &run->core->cx, body, arg);
    run->busy = false;
    return status;
}

static epicycle_status reentered(epicycle_run *run) {
    return epi_refuse(&run->reporter, "a callback may only read its run, or interrupt it");
}

epicycle_status epi_run_call(epicycle_run *run, void (*body)(void *arg), void *arg) {
    if (run->busy) return reentered(run);
    if (run->status) return run->status;
    if (run->finished) return epi_refuse(&run->reporter, "the run has finished");
    if (run->model->phase != EPI_MODEL_LOADED)
        return epi_refuse(&run->reporter, "the model has not been loaded");
    if (!run->core) {
        run->core = epi_run_create(&run->model->core, &run->settings);
        if (!run->core || !epi_run_attach(run)) return run->status = out_of_memory(run);
    }
    return guard(run, body, arg);
}

/* Passes on a failure that the kernel has already caught. */
static void require(epicycle_run *run, bool success) {
    if (!success) epi_reraise(&run->core->cx);
}

static void check(void *arg) {
    epicycle_run *run = arg;
    if (run->core->phase != EPI_RUN_NEW) return;
    require(run, epi_run_setup(run->core));
    epi_run_plan_pause(run);
}

/* The same as epi_run_call, for work whose failure the run cannot outlive. */
static epicycle_status drive(epicycle_run *run, void (*body)(void *arg), void *arg) {
    const bool usable = !run->busy && !run->finished && run->model->phase == EPI_MODEL_LOADED;
    const epicycle_status status = epi_run_call(run, body, arg);
    if (usable && status != EPICYCLE_INTERRUPTED) run->status = status;
    return status;
}

epicycle_status epicycle_run_check(epicycle_run *run) { return drive(run, check, run); }

typedef struct {
    epicycle_run *run;
    int64_t count;
    double horizon;
    bool (*goes_on)(void *user);
    void *user;
} stretch;

static bool advance_or_pause(epicycle_run *run, int64_t count, epi_time horizon) {
    const int64_t *done = &run->core->counters.iterations, first = *done;
    const int64_t limit = run->pause.iterations;
    const bool timed = run->pause.has_time && run->pause.time <= horizon;
    if (limit && count > limit - first) count = limit - first;
    if (!epi_run_advance(run->core, count, timed ? run->pause.time : horizon)) return false;
    run->pause.reached = (limit && *done >= limit) || (timed && *done - first < count);
    return true;
}

static bool advance_while(const stretch *s, epi_time horizon) {
    const int64_t *done = &s->run->core->counters.iterations;
    for (int64_t before = -1; before < *done && (before < 0 || s->goes_on(s->user));) {
        before = *done;
        if (!advance_or_pause(s->run, 1, horizon)) return false;
    }
    return true;
}

static void advance(void *arg) {
    const stretch *s = arg;
    epicycle_run *run = s->run;
    check(run);
    epi_run_begin_outputs(run);
    if (run->abandoned) return;
    const epi_time horizon = epi_time_nearest(s->horizon, run->core->resolution);
    if (epi_time_is_finite(horizon)) {
        require(run, epi_run_advance(run->core, 0, horizon));
        epi_run_aim(run->core, horizon);
    }
    if (s->goes_on ? advance_while(s, horizon) : advance_or_pause(run, s->count, horizon)) return;
    const bool interrupted = run->core->cx.problem.fault == EPI_FAULT_INTERRUPTED;
    if (interrupted) run->interrupt = false;
    require(run, interrupted && run->abandoned);
}

epicycle_status epicycle_run_step(epicycle_run *run, int64_t count) {
    if (count < 0)
        return epi_refuse(&run->reporter, "a run cannot step backward; clone it instead");
    return drive(run, advance, &(stretch){run, count, INFINITY});
}

epicycle_status epicycle_run_until(epicycle_run *run, double time) {
    if (isnan(time)) return epi_refuse(&run->reporter, "the time to run until is not a number");
    return drive(run, advance, &(stretch){run, INT64_MAX, time});
}

epicycle_status epi_run_while(epicycle_run *run, double time, bool (*goes_on)(void *user),
                              void *user) {
    return drive(run, advance, &(stretch){run, INT64_MAX, time, goes_on, user});
}

epicycle_status epicycle_run_to_end(epicycle_run *run) {
    if (run->finished) return run->status;
    const epicycle_status status = epicycle_run_until(run, INFINITY);
    if (run->busy || !run->core || status == EPICYCLE_INTERRUPTED) return status;
    return epicycle_run_finish(run);
}

typedef struct {
    const epicycle_run *run;
    epi_recorder *recorder;
} ending;

static void end_recorder(void *arg) {
    const ending *e = arg;
    epi_recorder_end(e->recorder, epi_run_ending(e->run));
}

static void tell_stays(void *arg) {
    epicycle_run *run = arg;
    epi_stays_tell(&run->stays, run->core);
}

static void finish(void *arg) {
    epicycle_run *run = arg;
    epi_ctx *cx = &run->core->cx;
    cx->fault = EPI_FAULT_RUN;
    /* What actors find amiss in a run that was cut short is only a symptom of that. */
    const bool cut_short = run->status || run->core->phase != EPI_RUN_DONE;
    if (!cut_short) epi_run_check_choices(run);
    if (!epi_run_finish(run->core) && !(cut_short && cx->problem.fault == EPI_FAULT_TEST))
        epi_report(cx);
    cx->site = NULL;
    if (run->stays.count && !epi_try(cx, tell_stays, run)) epi_report(cx);
    for (int i = 0; i < run->recorders_begun; i++)
        if (!epi_try(cx, end_recorder, &(ending){run, run->recorders.items[i]})) epi_report(cx);
    run->checkpoint = NULL;
    epi_arena_free(&run->checkpoint_arena);
}

epicycle_status epicycle_run_finish(epicycle_run *run) {
    if (run->busy) return reentered(run);
    if (run->core && !run->finished) {
        run->reporter.failing = run->status != EPICYCLE_OK;
        run->status = guard(run, finish, run);
    }
    run->finished = true;
    return run->status;
}

void epicycle_run_interrupt(epicycle_run *run) { run->interrupt = true; }

typedef struct {
    epicycle_run *original, *clone;
} cloning;

static void copy(void *arg) {
    epicycle_run *run = ((cloning *)arg)->original, *clone = ((cloning *)arg)->clone;
    epi_ctx *cx = &run->core->cx;
    clone->settings = run->settings;
    clone->pause = run->pause;
    clone->core = epi_run_copy(run->core);
    if (!clone->core && cx->problem.fault) epi_reraise(cx);
    if (!clone->core || !epi_run_attach(clone)) epi_raise(cx, "out of memory");
    for (int i = 0; i < run->model->core.signals.count; i++)
        epi_latest_set(&clone->latest[i], cx, run->latest[i].tag, run->latest[i].token);
    epi_stays_begin(&clone->stays, clone->core);
    for (int i = 0; i < run->stays.count; i++) clone->stays.items[i] = run->stays.items[i];
    for (int i = run->choices_made; i < run->choices.count; i++)
        if (epicycle_run_add_choice(clone, run->choices.items[i])) epi_raise(cx, "out of memory");
}

epicycle_run *epicycle_run_clone(epicycle_run *run) {
    cloning c = {run, epicycle_run_new(run->model)};
    if (!(c.clone ? epi_run_call(run, copy, &c) : out_of_memory(run))) return c.clone;
    epicycle_run_free(c.clone);
    return NULL;
}
