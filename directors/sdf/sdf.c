/* The synchronous dataflow director: a fixed schedule of firings, from the ports' token rates. */
#include "directors/sdf/schedule.h"
#include "kernel/support/actor_parts.h"
#include "kernel/support/periodic.h"
#include "kernel/support/quirks.h"
#include "kernel/trace.h"

enum {
    ITERATIONS = EPI_PERIODIC_PARAM_COUNT,
    VECTORIZATION,
    DISCONNECTED,
    RATE_CHANGES,
    CONSTRAIN
};
enum { AUTO = -1 };

static const epi_param_def params[] = {
    EPI_PERIODIC_PARAMS,
    [ITERATIONS] = {"iterations", "AUTO", "int"},
    [VECTORIZATION] = {"vectorizationFactor", "1", "int", EPI_POSITIVE},
    [DISCONNECTED] = {"allowDisconnectedGraphs", "false", "boolean"},
    [RATE_CHANGES] = {"allowRateChanges", "false", "boolean"},
    [CONSTRAIN] = {"constrainBufferSizes", "true", "boolean"},
    {"AUTO", "-1", "int"},
    {"UNBOUNDED", "0", "int"},
};

typedef struct {
    epi_list batches;
    epi_list capacities; /* by receiver; empty if there are no limits */
    epi_list boundary;   /* by port of the composite: the inferred epi_rates */
    uint64_t basis;      /* a hash of the rates that the schedule was made for */
    int64_t assignments; /* the run's count when they were last read */
    int64_t iterations;
    epi_time due; /* of an inner director with a period */
    bool ending;
    bool missed; /* it lacked inputs when it was due, and has not run since */
} sdf_state;

/* Scheduling */

static uint64_t hash_rates(const epi_sdf_graph *g) {
    const int factor = epi_param_int(g->self, VECTORIZATION);
    uint64_t hash = epi_hash(EPI_HASH_START, &factor, sizeof factor);
    for (int i = 0; i < g->self->child_count; i++) {
        const size_t ports = (size_t)g->self->children[i]->unit->port_count;
        hash = epi_hash(hash, g->rates[i], ports * sizeof(epi_rates));
    }
    return hash;
}

static int initial_tokens(const epi_sdf_graph *g, const epi_live_port *output) {
    int initial = -1;
    for (int i = 0; i < output->receivers; i++) {
        const epi_receiver *r = &g->self->run->model->receivers.items[output->in[i].index];
        if (!r->senders.count) continue;
        const int fed = epi_sdf_rates(g, epi_sdf_source(g, r)).initial;
        if (initial >= 0 && fed != initial)
            epi_sdf_fail(g, epi_sdf_port_site(g, r->at),
                         "the channels of this port have %d and %d initial tokens; give them the "
                         "same number, or a port each",
                         initial, fed);
        initial = fed;
    }
    return initial < 0 ? 0 : initial;
}

static void infer_boundary(const epi_sdf_graph *g, epi_list *boundary) {
    const epi_actor *self = g->self;
    epi_list_resize(self->cx, boundary, (epi_shape)EPI_SHAPE(epi_rates, 0, 0), self->port_count);
    for (int p = 0; p < self->port_count; p++) {
        const epi_live_port *port = &self->ports[p];
        *(epi_rates *)epi_list_at(boundary, p) =
            (epi_rates){port->flags & EPI_PARAMETER ? 1 : (int)g->firings[self->child_count + p],
                        port->flags & EPI_OUT ? initial_tokens(g, port) : 0};
    }
}

/* Makes a schedule, unless the one that there is still fits the rates. */
static void schedule(epi_actor *self, sdf_state *s) {
    epi_sdf_graph g = epi_sdf_graph_of(self);
    self->inside->stale_order = false;
    s->assignments = self->run->assignments;
    const uint64_t basis = hash_rates(&g);
    if (basis == s->basis) return;
    if (!epi_param_bool(self, DISCONNECTED)) epi_sdf_check_connected(&g);
    epi_sdf_balance(&g, epi_param_int(self, VECTORIZATION));
    epi_sdf_order(&g, &s->batches, &s->capacities);
    infer_boundary(&g, &s->boundary);
    const bool remade = s->basis != 0;
    /* Tokens left from an earlier schedule are not counted in a later one. */
    if (remade || !epi_param_bool(self, CONSTRAIN)) epi_list_clear(&s->capacities);
    if (remade && self->parent) self->clock->stale_order = true;
    s->basis = basis;
}

static void keep_schedule_current(epi_actor *self, sdf_state *s) {
    if (self->inside->stale_order ||
        (s->assignments != self->run->assignments && epi_param_bool(self, RATE_CHANGES)))
        schedule(self, s);
}

/* The parameter whose assignment changes `param`, or NULL. */
static const epi_param *cause_of_change(const epi_model *model, int param) {
    if (param < 0 || !model->params.items[param].varies) return NULL;
    for (int i = 0; i < model->params.count; i++) {
        const epi_param *p = &model->params.items[i];
        if (!p->assigned) continue;
        if (i == param) return p;
        for (int k = 0; k < p->followers.count; k++)
            if (p->followers.items[k] == param) return p;
    }
    return NULL;
}

static void check_rates_are_fixed(const epi_actor *child) {
    const epi_model *model = child->run->model;
    for (int p = 0; p < child->port_count; p++) {
        const epi_port *port = &child->unit->ports[p];
        const epi_param *cause = cause_of_change(model, port->rate_param);
        if (!cause) cause = cause_of_change(model, port->initial_param);
        if (cause)
            epi_raise_at(child->cx, EPI_FAULT_MODEL, &port->node->site,
                         "this port's rate parameter may change, since it depends on %s; set the "
                         "SDF director's allowRateChanges to true",
                         epi_site_path(child->cx, &cause->node->site));
    }
}

static void setup(epi_actor *self, void *state) {
    if (!epi_param_bool(self, RATE_CHANGES))
        for (int i = 0; i < self->child_count; i++) check_rates_are_fixed(self->children[i]);
    schedule(self, state);
}

/* A rate that the model writes on the port stands. */
static void rates(epi_actor *self, int port, epi_rates *result) {
    sdf_state *s = self->state;
    keep_schedule_current(self, s);
    const epi_rates *inferred = epi_list_at(&s->boundary, port);
    if (self->unit->ports[port].rate_param < 0) result->rate = inferred->rate;
    if (self->unit->ports[port].initial_param < 0) result->initial = inferred->initial;
}

/* The boundary */

static bool is_data_input(const epi_actor *self, int port) {
    return (self->ports[port].flags & (EPI_IN | EPI_PARAMETER)) == EPI_IN;
}

static bool has_inputs(epi_actor *self) {
    for (int port = 0; port < self->port_count; port++) {
        if (!is_data_input(self, port) || self->ports[port].flags & EPI_ENABLE) continue;
        const int rate = epi_port_rates(self, port).rate;
        for (int channel = 0; rate > 0 && channel < epi_width(self, port); channel++)
            if (!epi_has(self, port, channel, rate)) return false;
    }
    return true;
}

static void pass(epi_actor *self, int port, int count) {
    for (int channel = 0; channel < epi_width(self, port); channel++) {
        for (int i = 0; i < count; i++) {
            const epi_value token = epi_take(self, port, channel);
            if (!epi_is_present(token))
                epi_raise_at(self->cx, EPI_FAULT_RUN, &self->unit->ports[port].node->site,
                             "the SDF schedule moves %d token%s through this port, but found %d",
                             count, count == 1 ? "" : "s", i);
            epi_send_at(self, port, channel, token);
        }
    }
}

static void pass_inputs(epi_actor *self) {
    for (int port = 0; port < self->port_count; port++) {
        if (!is_data_input(self, port)) continue;
        const int rate = epi_port_rates(self, port).rate;
        if (self->ports[port].flags & EPI_ENABLE) {
            epi_send(self, port, epi_in(self, port));
            continue;
        }
        pass(self, port, rate);
        /* Under DE a token that nothing inside reads would have the composite fired for ever. */
        if (rate == 0 && epi_domain_of(self) == EPI_DOMAIN_DE)
            for (int channel = 0; channel < epi_width(self, port); channel++)
                if (channel >= epi_fanout(self, port)) epi_take(self, port, channel);
    }
}

/* The life cycle */

static void start(epi_actor *self, void *state) {
    sdf_state *s = state;
    s->iterations = 0;
    s->ending = s->missed = false;
    s->due = self->inside->now.time;
    if (s->assignments != self->run->assignments) schedule(self, s);
    for (int i = 0; i < self->child_count; i++) epi_start(self->children[i]);
    if (!self->parent) return;
    for (int port = 0; port < self->port_count; port++)
        if (self->ports[port].flags & EPI_OUT) pass(self, port, epi_port_rates(self, port).initial);
    if (epi_period(self) > 0) epi_request_outward(self, s->due, 1);
}

static bool ready(epi_actor *self, void *state) {
    sdf_state *s = state;
    if (!self->parent) return true;
    if (!epi_periodic_is_due(self, &s->due)) return false;
    const bool supplied = has_inputs(self);
    s->missed = !supplied && epi_period(self) > 0;
    return supplied;
}

static _Noreturn void fail_not_ready(epi_actor *child) {
    for (int port = 0; port < child->port_count; port++)
        for (int i = 0; (child->ports[port].flags & EPI_IN) && i < epi_width(child, port); i++)
            if (!epi_has(child, port, i, epi_port_rates(child, port).rate))
                epi_fail(child,
                         "this actor is not ready to fire: its input '%s' lacks tokens, because "
                         "the source sent fewer than its rate; SDF cannot carry absent values, "
                         "but DE and SR can",
                         child->unit->ports[port].node->site.name);
    epi_fail(child, "this actor is not ready to fire when the SDF schedule calls for it");
}

/* Returns false if the actor has ended. */
static bool run_batch(epi_actor *child, int count, bool may_starve) {
    for (int i = 0; i < count; i++) {
        if (!epi_react(child)) {
            if (!may_starve) fail_not_ready(child);
            return false;
        }
        if (child->status.ended) return false;
        if (i) epi_poll(child->cx);
    }
    return true;
}

static void fire(epi_actor *self, void *state) {
    sdf_state *s = state;
    keep_schedule_current(self, s);
    if (self->parent) pass_inputs(self);
    for (int i = 0; i < epi_list_count(&s->batches); i++) {
        const epi_sdf_batch batch = *(epi_sdf_batch *)epi_list_at(&s->batches, i);
        if (!run_batch(self->children[batch.child], batch.count,
                       s->ending && !epi_has_quirk(self, EPI_QUIRK_RAMP_IN_BLOCKS)))
            s->ending = true;
    }
    if (!self->parent) return;
    /* The rates are still those of this iteration, whatever it has changed. */
    for (int port = 0; port < self->port_count; port++) {
        if (!(self->ports[port].flags & EPI_OUT)) continue;
        const int written = self->unit->ports[port].rate_param;
        pass(self, port,
             written >= 0 ? epi_integer(self->cx, self->run->params[written])
                          : ((epi_rates *)epi_list_at(&s->boundary, port))->rate);
    }
}

static bool has_done_enough(const epi_actor *self, const sdf_state *s) {
    int limit = epi_param_int(self, ITERATIONS);
    const bool has_stop_time = self->inside->stop != EPI_NEVER && epi_period(self) &&
                               !epi_has_quirk(self, EPI_QUIRK_NO_STOP_TIME);
    if (limit == AUTO && !self->parent && !has_stop_time) limit = 1;
    return limit > 0 && s->iterations >= limit;
}

static void commit(epi_actor *self, void *state) {
    sdf_state *s = state;
    s->iterations++;
    if (s->ending || self->inside->stop_asked || has_done_enough(self, s))
        epi_end(self);
    else
        epi_periodic_advance(self, &s->due);
}

/* Without a period it is idle while an input is absent. With one it is idle between its requests,
 * provided that no input is lacking when one comes due, for then it makes no other. */
static bool lower(epi_lowering *l, epi_actor *self) {
    bool starved = false, supplied = true;
    for (int port = 0; port < self->port_count; port++) {
        if (!is_data_input(self, port)) continue;
        const int rate = epi_port_rates(self, port).rate;
        for (int channel = 0; rate > 0 && channel < epi_width(self, port); channel++) {
            const epi_symbolic input = epi_lower_in(l, port, channel);
            starved |= epi_symbolic_is_absent(input);
            supplied &= input.kind > EPI_UNKNOWN && rate == 1;
        }
    }
    if (epi_param_varies(self, EPI_PERIOD) || epi_param_bool(self, RATE_CHANGES)) return false;
    const sdf_state *s = self->state;
    epi_lower_assume(l, &s->missed, sizeof s->missed);
    return epi_period(self) > 0 ? supplied && !s->missed : starved;
}

static bool react(epi_lowering *l, epi_actor *self) {
    sdf_state *s = self->state;
    bool is_starved = false;
    for (int port = 0; port < self->port_count; port++) {
        const epi_rates r = epi_port_rates(self, port);
        if (r.rate != 1 || self->ports[port].flags & (EPI_PARAMETER | EPI_ENABLE))
            return epi_trace_as_lowered(l, self);
        for (int channel = 0; is_data_input(self, port) && channel < epi_width(self, port);
             channel++)
            is_starved |= epi_symbolic_is_absent(epi_lower_in(l, port, channel));
    }
    if (epi_any_param_varies(self) || epi_period(self) > 0 || epi_param_int(self, ITERATIONS) > 0)
        return epi_trace_as_lowered(l, self);
    if (is_starved) return true;
    if (epi_lower_is_second_pass(l))
        epi_trace_set(l, EPI_FIELD_INT64, &s->iterations,
                      epi_trace_op(l, EPI_OP_ADD, epi_trace_get(l, EPI_FIELD_INT64, &s->iterations),
                                   epi_trace_number(l, 1)));
    return !s->ending && epi_sdf_trace(l, self, &s->batches);
}

static const epi_tracing tracing = {react};

static void arrived(epi_actor *self, epi_channel *channel) {
    const epi_list *capacities = &((sdf_state *)self->state)->capacities;
    if (!channel->has_more || epi_list_count(capacities) == 0) return;
    const int64_t capacity =
        *(int64_t *)epi_list_at(capacities, channel->index - self->unit->first_receiver);
    if (capacity == 0 || epi_channel_count(channel) <= capacity) return;
    const epi_endpoint at = self->run->model->receivers.items[channel->index].at;
    epi_raise_at(self->cx, EPI_FAULT_RUN, &channel->reader->unit->ports[at.port].node->site,
                 "this port's queue is at its capacity of %lld: more is written or less read than "
                 "the rates declare; correct them, or set the SDF director's constrainBufferSizes "
                 "to false",
                 (long long)capacity);
}

static const epi_directing directing = {
    .domain = EPI_DOMAIN_SDF,
    .receivers = EPI_QUEUE,
    .request = epi_periodic_request,
    .arrived = arrived,
    .next_time = epi_periodic_next_time,
};

const epi_class epi_sdf_director_class = {
    .name = "ptolemy.domains.sdf.kernel.SDFDirector",
    .short_name = "SDF",
    .doc = "Synchronous dataflow: each actor reads and writes a fixed number of tokens when it "
           "fires, and a static schedule keeps the queues in balance.",
    .traits = EPI_EAGER,
    EPI_PARAMS(params),
    .state = EPI_SHAPE(sdf_state, 0, 3),
    .setup = setup,
    .start = start,
    .ready = ready,
    .fire = fire,
    .commit = commit,
    .rates = rates,
    .lower = lower,
    .tracing = &tracing,
    .directing = &directing,
};
