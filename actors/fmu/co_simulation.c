/* Co-Simulation: the FMU has its own solver, and is stepped between communication points.
 *
 * Under Continuous it runs one step ahead, so that early returns are known in time and outputs
 * between two points lie on the line that joins them. An input that jumps in between takes it back
 * to its saved state, if it has one, and else waits. Under DE it runs ahead only if it may return
 * early and can go back; otherwise it catches up whenever it is fired. */
#include "actors/fmu/fmu.h"
#include "kernel/director.h"

/* The part of a step by which two times that are meant to be the same may differ. */
#define ROUNDING 1e-6

typedef struct {
    epi_time origin;
    epi_time from, to; /* the latest step; the two are equal once time has reached its end */
    epi_time requested, announced; /* under DE: its next firing, and its latest outputs */
    double step;
    epi_fmu_moment before; /* at `from` */
    uint64_t inputs;       /* under Continuous: a digest of them at the latest commit */
} stepper;

static size_t workspace_size(const epi_fmu_plan *plan) { return sizeof(stepper); }
static const epi_fmu_abilities *can(const epi_actor *a) { return epi_fmu_plan_of(a)->binary.can; }
static bool can_go_back(const epi_actor *a) { return can(a)->saves_state && can(a)->varies_step; }
static bool is_discrete(const epi_actor *a) { return epi_domain_of(a) == EPI_DOMAIN_DE; }
static bool terminates(const epi_actor *a) { return ((epi_fmu_state *)a->state)->now.terminates; }

#define FOR_EACH_OUTPUT(i, a) for (int i = 0; (i) < epi_fmu_plan_of(a)->outputs.count; (i)++)

/* 0 if the user has left it open. */
static double chosen_step(const epi_actor *a) {
    const double given = epi_param_real(a, EPI_FMU_STEP);
    return given > 0 ? given : a->run->settings.step;
}

static void start(epi_actor *a) {
    stepper *c = epi_fmu_workspace(a);
    c->origin = c->from = c->to = c->requested = epi_now(a);
    c->announced = EPI_LONG_AGO;
    c->step = chosen_step(a) > 0 ? chosen_step(a) : epi_fmu_plan_of(a)->binary.description->step;
    const double inner = can(a)->inner_step;
    if (inner > 0 && !can(a)->varies_step) c->step = inner * ceil(c->step / inner * (1 - ROUNDING));
    if (c->step < a->run->resolution)
        epi_fail(a, "its communication step, %g, is shorter than the time resolution", c->step);
    if (is_discrete(a)) epi_request(a, epi_now(a));
}

/* Stepping */

/* An FMU with a fixed internal step has results only at its multiples. */
static epi_time aligned(const epi_actor *a, const stepper *c, epi_time t) {
    const double inner = can(a)->inner_step;
    return inner > a->run->resolution ? epi_fmu_multiple_after(a, c->origin, inner, t - 1) : t;
}

static epi_time next_point(const epi_actor *a, const stepper *c) {
    const epi_time asked =
        epi_time_nearest(((epi_fmu_state *)a->state)->now.time, a->run->resolution);
    const epi_time from = asked > c->to + 1 ? asked : c->to;
    epi_time t = epi_fmu_multiple_after(a, c->origin, c->step, from);
    if (!can(a)->varies_step) return t;
    const epi_time event = epi_fmu_event_tick(a, from), stop = a->clock->stop;
    /* Results on the output grid are the FMU's own, unless a step has been chosen. */
    const epi_time sample =
        chosen_step(a) > 0 ? EPI_NEVER : epi_fmu_sample_after(a, c->origin, from);
    if (sample < t) t = sample;
    t = aligned(a, c, stop > from && stop < t ? stop : t);
    return event < t ? event : t;
}

static void read_outputs(epi_actor *a, epi_fmu *fmu) {
    FOR_EACH_OUTPUT(i, a)
    epi_fmu_output_at(a, i)->after = epi_fmu_get(fmu, epi_fmu_plan_of(a)->outputs.items[i].sized);
}

static void arrive(epi_actor *a, stepper *c) {
    c->from = c->to;
    FOR_EACH_OUTPUT(i, a) epi_fmu_output_at(a, i)->from = epi_fmu_output_at(a, i)->after;
}

/* A step that is discarded is tried again as far as the FMU came, or else halved. The next must
 * start from the time `next`, which need not be that of the results. */
static epi_fmu_outcome attempt(epi_actor *a, stepper *c, epi_time *target, double *next) {
    epi_fmu *fmu = epi_fmu_of(a);
    const double time = c->before.time;
    if (can_go_back(a)) epi_fmu_save(fmu);
    for (;;) {
        const double size = can(a)->varies_step ? epi_fmu_seconds(a, *target) - time : c->step;
        /* An FMU with a fixed internal step may have ended its last one beyond this target. */
        if (size <= 0) return (epi_fmu_outcome){.time = time};
        epi_fmu_outcome outcome = epi_fmu_do_step(fmu, time, size);
        if (!outcome.discarded || outcome.terminate) {
            *next = outcome.early || outcome.terminate ? outcome.time : time + size;
            if (fabs(outcome.time - *next) < ROUNDING * size) outcome.time = *next;
            return outcome;
        }
        /* In FMI 3.0 a discarded step leaves the state as it was. */
        const bool may_retry =
            can_go_back(a) || (can(a)->varies_step && fmu->binary->description->version == 3);
        if (!may_retry || *target - c->from < 2)
            epi_fmu_give_up(fmu, epi_format(a->cx, "the FMU discarded a step of %g s, and %s", size,
                                            may_retry ? "no shorter one is possible"
                                                      : "cannot take it again; set a smaller "
                                                        "communicationStep"));
        if (can_go_back(a)) epi_fmu_restore(fmu);
        a->run->counters.rejected_steps++;
        const epi_time reached = epi_time_nearest(outcome.time, a->run->resolution);
        *target =
            reached > c->from && reached < *target ? reached : c->from + (*target - c->from) / 2;
    }
}

/* Takes one step, to `target` or less far. */
static void stride(epi_actor *a, stepper *c, epi_time target) {
    epi_fmu_state *s = a->state;
    epi_fmu *fmu = epi_fmu_of(a);
    arrive(a, c);
    c->before = s->now;
    const epi_time event = epi_fmu_event_tick(a, c->from);
    const epi_fmu_outcome outcome = attempt(a, c, &target, &s->now.time);
    const epi_time reached = epi_time_nearest(outcome.time, a->run->resolution);
    const bool is_short = (outcome.early || outcome.terminate) && reached < target;
    c->to = !is_short ? target : reached > c->from ? reached : c->from + 1;
    if (outcome.time != s->now.time && reached > c->from && reached >= epi_now(a)) c->to = reached;
    s->now.terminates = outcome.terminate;
    read_outputs(a, fmu);
    FOR_EACH_OUTPUT(i, a) epi_fmu_output_at(a, i)->to = epi_fmu_output_at(a, i)->after;
    if (!can(a)->has_event_mode || outcome.terminate || !(outcome.event || c->to >= event)) return;
    epi_fmu_begin_event(fmu);
    epi_fmu_settle(a);
    read_outputs(a, fmu);
}

static void catch_up(epi_actor *a, stepper *c) {
    const epi_time now = epi_now(a);
    while (c->to < now && !terminates(a)) {
        const epi_time next = next_point(a, c);
        if (next > now && !can(a)->varies_step) break;
        stride(a, c, next < now ? next : now);
    }
    if (c->to <= now) arrive(a, c);
}

/* Abandons a step that reaches beyond now. */
static void go_back(epi_actor *a, stepper *c) {
    epi_fmu *fmu = epi_fmu_of(a);
    if (fmu->mode == EPI_FMU_IN_EVENT) epi_fmu_end_event(fmu);
    epi_fmu_restore(fmu);
    ((epi_fmu_state *)a->state)->now = c->before;
    c->to = c->from;
    FOR_EACH_OUTPUT(i, a) epi_fmu_output_at(a, i)->after = epi_fmu_output_at(a, i)->from;
    a->run->counters.rejected_steps++;
    catch_up(a, c);
}

/* Outputs may be read after inputs are set only at the start, and in an event. */
static void take_inputs(epi_actor *a, stepper *c, bool jumps) {
    epi_fmu *fmu = epi_fmu_of(a);
    if (terminates(a)) return;
    if (fmu->mode == EPI_FMU_ADVANCING && can(a)->has_event_mode &&
        (jumps || epi_fmu_is_behind(a, EPI_FMU_DISCRETE)))
        epi_fmu_begin_event(fmu);
    epi_fmu_feed(a, EPI_FMU_ALL);
    if (fmu->mode == EPI_FMU_ADVANCING) return;
    epi_fmu_settle(a);
    read_outputs(a, fmu);
    arrive(a, c);
}

static bool has_unsent_outputs(epi_actor *a) {
    FOR_EACH_OUTPUT(i, a)
    if (!epi_fmu_same(a->cx, epi_fmu_output_at(a, i)->sent, epi_fmu_output_at(a, i)->from))
        return true;
    return false;
}

static void send(epi_actor *a, int output, epi_value v) {
    epi_send(a, epi_fmu_plan_of(a)->outputs.items[output].port, v);
    epi_fmu_output_at(a, output)->sent = v;
}

/* Under DE */

/* Smooth tokens only renew a curve. */
static bool is_gliding(const epi_actor *a) {
    for (int i = 0; i < a->input_count; i++)
        if (epi_is_present(a->inputs[i].latched) && a->inputs[i].latched.kind != EPI_SMOOTH)
            return false;
    return true;
}

/* Every input of an instant has come by the next tick, so that is when to run ahead. */
static void fire_discretely(epi_actor *a, stepper *c) {
    const epi_time now = epi_now(a);
    const bool has_input =
        ((epi_fmu_state *)a->state)->has_news && epi_fmu_is_behind(a, EPI_FMU_ALL);
    const bool runs_ahead = can_go_back(a) && epi_fmu_plan_of(a)->binary.description->version == 3;
    if (epi_fmu_of(a)->mode == EPI_FMU_INITIALIZING) take_inputs(a, c, false);
    if (runs_ahead && c->from == c->to && c->to < now && !terminates(a))
        stride(a, c, next_point(a, c));
    if (c->to > now && has_input) go_back(a, c);
    if (now >= c->requested || has_input) catch_up(a, c);
    if (c->to == now)
        take_inputs(a, c, has_input && epi_fmu_is_behind(a, EPI_FMU_ALL) && !is_gliding(a));
    else
        epi_fmu_defer_inputs(a);

    const bool has_arrived = c->from == c->to;
    if (has_arrived && (c->announced != c->to || has_unsent_outputs(a))) {
        FOR_EACH_OUTPUT(i, a) send(a, i, epi_fmu_output_at(a, i)->from);
        c->announced = c->to;
    }
    if (c->requested > now) epi_withdraw(a, c->requested);
    if (has_arrived && terminates(a)) {
        epi_fmu_end_run(a);
        return;
    }
    c->requested = !has_arrived ? c->to : runs_ahead ? now + 1 : next_point(a, c);
    epi_request(a, c->requested);
}

/* Under Continuous */

static epi_value between(epi_ctx *cx, epi_value from, epi_value to, double part) {
    if (from.kind == EPI_DOUBLE) return epi_double(from.real + part * (to.real - from.real));
    const int count = epi_length(cx, from);
    epi_value *items = EPI_NEW(cx, epi_value, count);
    for (int i = 0; i < count; i++)
        items[i] = between(cx, epi_items(cx, from)[i], epi_items(cx, to)[i], part);
    return count ? epi_array(cx, items, count) : from;
}

static epi_value output_now(epi_actor *a, const stepper *c, int i) {
    const epi_fmu_output *output = epi_fmu_output_at(a, i);
    const epi_time now = epi_now(a);
    if (c->from == c->to || now <= c->from ||
        !epi_fmu_plan_of(a)->outputs.items[i].sized.variable->is_continuous)
        return output->from;
    if (now >= c->to) return output->to;
    return between(a->cx, output->from, output->to,
                   (double)(now - c->from) / (double)(c->to - c->from));
}

static void send_starts(epi_actor *a, epi_fmu *fmu) {
    epi_fmu_feed(a, EPI_FMU_ALL);
    FOR_EACH_OUTPUT(i, a) {
        epi_value v = epi_fmu_output_at(a, i)->sent;
        if (!epi_is_present(v) && epi_fmu_is_ready(a, i))
            v = epi_fmu_get(fmu, epi_fmu_plan_of(a)->outputs.items[i].sized);
        if (epi_is_present(v)) send(a, i, v);
    }
}

static void fire(epi_actor *a) {
    stepper *c = epi_fmu_workspace(a);
    if (is_discrete(a)) {
        fire_discretely(a, c);
        return;
    }
    epi_fmu *fmu = epi_fmu_of(a);
    const bool is_stepping = epi_step_of(a)->size != 0;
    if (fmu->mode == EPI_FMU_INITIALIZING && (is_stepping || !a->input_count))
        take_inputs(a, c, false);
    if (fmu->mode == EPI_FMU_INITIALIZING) {
        send_starts(a, fmu);
        return;
    }
    if (is_stepping && c->from == c->to && !terminates(a)) stride(a, c, next_point(a, c));
    FOR_EACH_OUTPUT(i, a) send(a, i, output_now(a, c, i));
}

static uint64_t digest(epi_ctx *cx, uint64_t hash, epi_value v) {
    if (v.kind == EPI_STRING) return epi_hash(hash, epi_chars(cx, v), strlen(epi_chars(cx, v)));
    if (v.kind != EPI_ARRAY) return epi_hash(hash, &v.integer, epi_is_boxed(v) ? 0 : 8);
    for (int i = 0; i < epi_length(cx, v); i++) hash = digest(cx, hash, epi_items(cx, v)[i]);
    return hash;
}

/* Whether a continuous input has changed while time stood still, or any other has at all. */
static bool inputs_jump(epi_actor *a, stepper *c) {
    const uint64_t before = c->inputs;
    c->inputs = EPI_HASH_START;
    for (int i = 0; i < a->input_count; i++)
        c->inputs = digest(a->cx, c->inputs, a->inputs[i].latched);
    const bool is_abrupt = epi_step_of(a)->size == 0 && c->inputs != before;
    return epi_fmu_is_behind(a, is_abrupt ? EPI_FMU_ALL : EPI_FMU_DISCRETE);
}

static void commit(epi_actor *a) {
    stepper *c = epi_fmu_workspace(a);
    if (is_discrete(a)) return;
    if (epi_fmu_of(a)->mode == EPI_FMU_INITIALIZING) epi_fmu_check_starts(a);
    const bool jumps = inputs_jump(a, c);
    if (jumps && c->to > epi_now(a) && can_go_back(a)) go_back(a, c);
    if (c->to > epi_now(a)) {
        epi_fmu_defer_inputs(a);
        return;
    }
    catch_up(a, c);
    take_inputs(a, c, jumps);
    if (has_unsent_outputs(a))
        epi_request(a, epi_now(a));
    else if (terminates(a))
        epi_fmu_end_run(a);
}

/* Steps end at communication points by these two hooks, since a request would make each an event.
 */
static double suggest(epi_actor *a) {
    const stepper *c = epi_fmu_workspace(a);
    const epi_time end = c->to > c->from ? c->to : next_point(a, c);
    return end > epi_now(a) ? epi_seconds(a, end - epi_now(a)) : INFINITY;
}

static bool objects(epi_actor *a, double *size) {
    const stepper *c = epi_fmu_workspace(a);
    if (epi_now(a) <= c->to || c->to == c->from) return false;
    *size = fmin(*size, epi_step_of(a)->size - epi_seconds(a, epi_now(a) - c->to) / a->clock->rate);
    return true;
}

const epi_fmu_driver epi_fmu_co_simulation = {
    .workspace_size = workspace_size,
    .fire = fire,
    .start = start,
    .commit = commit,
    .stepping = {.objects = objects, .suggest = suggest},
};
