/* Model Exchange under a Continuous director, whose solver moves the FMU's states.
 *
 * Firing only evaluates. An event is noticed when a step is committed, and each commit then does
 * one round of the FMU's event iteration, whose results show at the next microstep. */
#include "actors/fmu/fmu.h"
#include "kernel/director.h"

#include <float.h>

/* A compatible solver locates an event to these fractions of its tolerance, in an indicator or
 * else in time. */
#define NEAR_ZERO 1e-3
#define NEAR_IN_TIME 1e-4
/* Many indicators tell only their side. So that a brief return is not stepped over, steps after a
 * state event start at this size, and may be this many times the time since. */
#define FIRST_STEP 1e-5
#define GROWTH 4

typedef struct {
    int64_t serial;     /* the evaluation that the outputs' tokens belong to */
    epi_time committed; /* the latest commit */
    epi_time crossed;   /* the latest state event, if `has_crossed` */
    epi_time event;     /* the next time event */
    double time;        /* that the FMU has been given */
    bool has_crossed;
    bool discarded;        /* an evaluation of this attempt was outside the FMU's domain */
    epi_variable states[]; /* and then the arrays of `parts` */
} exchange;

typedef struct {
    exchange *x;
    epi_fmu *fmu;
    int states, indicators;
    double *vector;            /* states on their way to the FMU, or rates on their way back */
    double *previous, *latest; /* indicators, at the latest commit and evaluation */
} parts;

static size_t workspace_size(const epi_fmu_plan *plan) {
    return sizeof(exchange) + (size_t)plan->states * (sizeof(epi_variable) + sizeof(double)) +
           2 * (size_t)plan->indicators * sizeof(double);
}

static parts parts_of(epi_actor *a) {
    const epi_fmu_plan *plan = a->plan;
    parts p = {epi_fmu_workspace(a), NULL, plan->states, plan->indicators};
    p.vector = (double *)(p.x->states + p.states);
    p.previous = p.vector + p.states;
    p.latest = p.previous + p.indicators;
    return p;
}

static parts live_parts(epi_actor *a) {
    parts p = parts_of(a);
    p.fmu = epi_fmu_of(a);
    return p;
}

static void start(epi_actor *a) {
    exchange *x = epi_fmu_workspace(a);
    x->serial = -1;
    x->committed = epi_now(a);
    x->event = EPI_NEVER;
}

static void read_surely(const parts *p, epi_fmu_vector vector, double *values, int count) {
    if (!epi_fmu_read(p->fmu, vector, values, count))
        epi_fmu_give_up(p->fmu, "the FMU cannot be evaluated here");
}

/* Events */

/* Takes what an event has left, once the FMU is back in continuous time. */
static void resume(epi_actor *a, const parts *p) {
    read_surely(p, EPI_FMU_STATES, p->vector, p->states);
    for (int i = 0; i < p->states; i++) epi_variable_set(&p->x->states[i], p->vector[i]);
    read_surely(p, EPI_FMU_INDICATORS, p->previous, p->indicators);
    memcpy(p->latest, p->previous, (size_t)p->indicators * sizeof *p->latest);
    const epi_time event = epi_fmu_event_tick(a, epi_now(a));
    if (event != p->x->event && event != EPI_NEVER) epi_request(a, event);
    p->x->event = event;
}

static bool outputs_have_changed(epi_actor *a, const parts *p) {
    const epi_fmu_links *outputs = &epi_fmu_plan_of(a)->outputs;
    for (int i = 0; i < outputs->count; i++)
        if (!epi_fmu_same(a->cx, epi_fmu_get(p->fmu, outputs->items[i].sized),
                          epi_fmu_output_at(a, i)->sent))
            return true;
    return false;
}

/* Returns whether the next microstep has something to show or to do. */
static bool take_round(epi_actor *a, const parts *p) {
    const epi_fmu_state *s = a->state;
    if (epi_fmu_iterate(a)) return true;
    if (!s->now.terminates) {
        epi_fmu_end_event(p->fmu);
        resume(a, p);
    }
    return outputs_have_changed(a, p);
}

/* Evaluation */

static void place(epi_actor *a, const parts *p) {
    for (int i = 0; i < p->states; i++) p->vector[i] = p->x->states[i].trial;
    epi_fmu_set_time(p->fmu, p->x->time = epi_fmu_seconds(a, epi_now(a)));
    p->x->discarded |= !epi_fmu_set_states(p->fmu, p->vector, p->states);
}

static void send_outputs(epi_actor *a, const parts *p) {
    const epi_fmu_links *outputs = &epi_fmu_plan_of(a)->outputs;
    for (int i = 0; i < outputs->count; i++) {
        const epi_fmu_link *link = &outputs->items[i];
        epi_value *sent = &epi_fmu_output_at(a, i)->sent;
        if (!epi_is_present(*sent) && epi_fmu_is_ready(a, i))
            *sent = epi_fmu_get(p->fmu, link->sized);
        if (epi_is_present(*sent)) epi_send(a, link->port, *sent);
    }
}

static void report_rates(epi_actor *a, const parts *p, const epi_step *step) {
    exchange *x = p->x;
    x->discarded = x->discarded || p->fmu->has_discarded ||
                   !epi_fmu_read(p->fmu, EPI_FMU_RATES, p->vector, p->states) ||
                   !epi_fmu_read(p->fmu, EPI_FMU_INDICATORS, p->latest, p->indicators);
    if (x->discarded && (step->stage == 0 || (step->locates && !step->early)))
        epi_fmu_give_up(p->fmu, "the FMU cannot be evaluated here");
    for (int i = 0; i < p->states; i++) {
        x->states[i].rate = !x->discarded ? p->vector[i] : step->locates ? NAN : 0;
        x->states[i].has_rate = true;
    }
}

static void begin_evaluation(epi_actor *a, const parts *p, const epi_step *step) {
    p->x->serial = step->serial;
    if (step->stage == 0 || step->locates) p->x->discarded = false;
    p->fmu->is_trying = p->fmu->has_discarded = false;
    for (int i = 0; i < epi_fmu_plan_of(a)->outputs.count; i++)
        epi_fmu_output_at(a, i)->sent = epi_absent();
    /* With no inputs to wait for, the first outputs can be those after initialization. A step may
     * also come in mid-event, where a modal model has suspended the FMU. */
    const bool hurries = p->fmu->mode == EPI_FMU_INITIALIZING && !a->input_count;
    if (p->fmu->mode != EPI_FMU_ADVANCING && (hurries || step->size != 0)) {
        epi_fmu_feed(a, EPI_FMU_ALL);
        epi_fmu_settle(a);
        if (p->fmu->mode == EPI_FMU_ADVANCING) resume(a, p);
    }
    p->fmu->is_trying = step->size != 0;
    if (p->fmu->mode == EPI_FMU_ADVANCING) place(a, p);
}

static void fire(epi_actor *a) {
    const parts p = live_parts(a);
    const epi_step *step = epi_step_of(a);
    if (p.x->serial != step->serial) begin_evaluation(a, &p, step);
    /* A discrete iteration is never undone, so an event may begin in it. */
    if (step->size == 0 && p.fmu->mode == EPI_FMU_ADVANCING && epi_fmu_is_behind(a, EPI_FMU_ALL))
        epi_fmu_begin_event(p.fmu);
    epi_fmu_feed(a, p.fmu->mode == EPI_FMU_ADVANCING ? EPI_FMU_CONTINUOUS : EPI_FMU_ALL);
    send_outputs(a, &p);
    if (step->size != 0 && p.fmu->mode == EPI_FMU_ADVANCING && epi_inputs_known(a))
        report_rates(a, &p, step);
}

/* Steps */

static void end_step(epi_actor *a, const parts *p) {
    epi_fmu_state *s = a->state;
    exchange *x = p->x;
    for (int i = 0; i < p->states; i++) epi_variable_set(&x->states[i], x->states[i].trial);
    s->now.time = x->time;
    x->committed = epi_now(a);
    const epi_fmu_outcome outcome = epi_fmu_complete_step(p->fmu);
    s->now.terminates |= outcome.terminate;
    const bool crossed = epi_fmu_has_crossed(p->previous, p->latest, p->indicators);
    memcpy(p->previous, p->latest, (size_t)p->indicators * sizeof *p->latest);
    if (crossed) x->crossed = x->committed;
    x->has_crossed |= crossed;
    const bool has_event = crossed || outcome.event || x->committed >= x->event ||
                           epi_fmu_is_behind(a, EPI_FMU_DISCRETE);
    if (!has_event || outcome.terminate) return;
    epi_fmu_begin_event(p->fmu);
    epi_fmu_feed(a, EPI_FMU_ALL);
}

static void commit(epi_actor *a) {
    const parts p = live_parts(a);
    const epi_fmu_state *s = a->state;
    const bool has_stepped = epi_step_of(a)->size != 0 || epi_now(a) > p.x->committed;
    p.x->serial = -1;
    if (p.fmu->has_discarded) epi_fmu_give_up(p.fmu, "the FMU cannot be evaluated here");
    p.fmu->is_trying = false;
    if (p.fmu->mode == EPI_FMU_INITIALIZING) {
        epi_fmu_check_starts(a);
        epi_fmu_end_initializing(p.fmu);
    }
    if (p.fmu->mode == EPI_FMU_ADVANCING && has_stepped) end_step(a, &p);
    const bool is_in_event = p.fmu->mode == EPI_FMU_IN_EVENT && !s->now.terminates;
    /* The director learns of a state event by the request, even if no output shows it. */
    if (is_in_event && (take_round(a, &p) || (has_stepped && p.x->crossed == epi_now(a))))
        epi_request(a, epi_now(a));
    else if (s->now.terminates)
        epi_fmu_end_run(a);
}

static int variables(epi_actor *a, epi_variable **first) {
    const parts p = parts_of(a);
    *first = p.x->states;
    return p.states;
}

/* For an FMU, zero is on the negative side. */
static int guards(epi_actor *a, double *values) {
    const parts p = parts_of(a);
    for (int i = 0; values && i < p.indicators; i++)
        values[i] = p.latest[i] == 0 ? -DBL_MIN : p.latest[i];
    return p.indicators;
}

static double suggest(epi_actor *a) {
    const exchange *x = epi_fmu_workspace(a);
    if (!x->has_crossed) return INFINITY;
    return fmax(FIRST_STEP, GROWTH * epi_seconds(a, x->committed - x->crossed));
}

static bool objects(epi_actor *a, double *size) {
    const parts p = parts_of(a);
    const epi_step *step = epi_step_of(a);
    const double h = step->size, close = NEAR_ZERO * step->tolerance;
    const double shortest = fmax(NEAR_IN_TIME * step->tolerance, 4 * a->run->resolution);
    double wanted = p.x->discarded ? h / 2 : fmin(h, suggest(a));
    for (int i = 0; i < p.indicators && h > shortest; i++) {
        const double before = fabs(p.previous[i]), after = fabs(p.latest[i]);
        if (!epi_fmu_has_crossed(&p.previous[i], &p.latest[i], 1) || after <= close) continue;
        /* An indicator that starts at zero has left it and come back, or left it at once. */
        const double part = before > close / 1e3 ? (before + close / 2) / (before + after) : 0.25;
        wanted = fmin(wanted, fmax(h * part, shortest / 2));
    }
    *size = fmin(*size, wanted);
    return wanted < h;
}

const epi_fmu_driver epi_fmu_exchange = {
    .workspace_size = workspace_size,
    .fire = fire,
    .start = start,
    .commit = commit,
    .stepping = {.variables = variables, .guards = guards, .objects = objects, .suggest = suggest},
};
