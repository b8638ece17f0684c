/* Turns continuous signals into periodic events. */
#include "kernel/elaborate/elaborate.h"
#include "kernel/lower.h"
#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { INPUT, OUTPUT };
enum { PERIOD, MICROSTEP };
typedef struct {
    epi_list samples; /* by channel, between microsteps 0 and 1 */
    epi_time due;
} sampler;

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI | EPI_EVENTS},
};
static const epi_param_def params[] = {
    [PERIOD] = {"samplePeriod", "0.1", "double", EPI_POSITIVE | EPI_DURATION},
    [MICROSTEP] = {"microstep", "0", "int", EPI_NON_NEGATIVE},
};

/* A sample of the left limit comes out a microstep later, so it breaks feedback loops. */
static void declare(epi_elab *e, epi_unit *unit) {
    if (epi_elab_param(e, unit, MICROSTEP).integer != 0) return;
    unit->traits |= EPI_NON_STRICT;
    unit->ports[INPUT].flags |= EPI_LATE;
}

static void causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live, epi_causality *c) {
    if (unit->traits & EPI_NON_STRICT) c->depends[OUTPUT * c->ports + INPUT] = false;
}

static void schedule(epi_actor *a, sampler *s, epi_time due) {
    epi_list_clear(&s->samples);
    s->due = due;
    epi_request_tag(a, due, epi_param_int(a, MICROSTEP));
}

static void start(epi_actor *a, void *state) {
    if (!a->clock->has_microsteps)
        epi_fail(a, "a PeriodicSampler needs a director with microsteps, such as Continuous");
    schedule(a, state, epi_now(a));
}

static bool is_emitting(const epi_actor *a, const sampler *s) {
    const int microstep = epi_param_int(a, MICROSTEP);
    return epi_now(a) == s->due && epi_microstep(a) == (microstep ? microstep : 1);
}

static void fire(epi_actor *a, void *state) {
    const sampler *s = state;
    const bool emitting = is_emitting(a, s), late = epi_param_int(a, MICROSTEP) == 0;
    for (int i = 0; i < epi_fanout(a, OUTPUT); i++) {
        epi_value sample = epi_absent();
        if (emitting && !late) sample = epi_in_at(a, INPUT, i);
        if (emitting && i < epi_list_count(&s->samples)) sample = *epi_list_token(&s->samples, i);
        epi_send_at(a, OUTPUT, i, sample);
    }
}

static void commit(epi_actor *a, void *state) {
    sampler *s = state;
    if (is_emitting(a, s)) {
        const epi_time next = epi_after(a, epi_param_real(a, PERIOD));
        if (next == s->due) epi_fail(a, "samplePeriod is shorter than the time resolution");
        schedule(a, s, next);
    } else if (epi_now(a) == s->due && epi_microstep(a) == 0 && epi_param_int(a, MICROSTEP) == 0) {
        epi_list_clear(&s->samples);
        for (int i = 0; i < epi_width(a, INPUT); i++)
            epi_list_push_token(a->cx, &s->samples, epi_in_at(a, INPUT, i));
        epi_request(a, s->due);
    }
}

/* Samples wait only within an instant. */
static bool react(epi_lowering *l, epi_actor *a) {
    sampler *s = a->state;
    const int microstep = epi_param_int(a, MICROSTEP);
    if (epi_param_varies(a, MICROSTEP)) return false;
    if (!epi_trace_holds(l, epi_trace_get(l, EPI_FIELD_TIME, &s->due), EPI_OP_EQUAL, 0))
        return true;
    const bool emits = epi_trace_microstep(l) == (microstep ? microstep : 1);
    const bool takes = !microstep && !epi_trace_microstep(l) && epi_lower_is_second_pass(l);
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        epi_symbolic *sample = epi_trace_note(l, &a->ports[INPUT].in[i]);
        if (takes || microstep) *sample = epi_lower_in(l, INPUT, i);
        if (emits) epi_lower_out(l, OUTPUT, i, *sample);
    }
    if (takes) epi_trace_request_now(l);
    if (!emits || !epi_lower_is_second_pass(l)) return true;
    const epi_term period = epi_trace_ticks(l, epi_lower_param(l, PERIOD).term);
    epi_trace_set(l, EPI_FIELD_TIME, &s->due, period);
    epi_trace_request(l, period, microstep);
    return !epi_trace_holds(l, period, EPI_OP_LESS, 1);
}

static const epi_tracing tracing = {react};

const epi_class epi_periodic_sampler_class = {
    .name = "ptolemy.domains.continuous.lib.PeriodicSampler",
    .doc = "Samples its inputs every samplePeriod. By default it takes the value just before any "
           "events at that time, and outputs it at microstep 1.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .widths = "input = output",
    .state = EPI_SHAPE(sampler, 0, 1),
    .declare = declare,
    .causality = causality,
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_timed,
    .tracing = &tracing,
};
