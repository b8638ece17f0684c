/* The ends of named channels. Elaboration connects their hidden ports. */
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };
enum { CHANNEL, GLOBAL, OPERATION };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI},
};
static const epi_param_def publisher_params[] = {
    [CHANNEL] = {"channel", "", .flags = EPI_STRING_MODE},
    [GLOBAL] = {"global", "false", "boolean"},
};
static const epi_param_def subscriber_params[] = {
    [CHANNEL] = {"channel", "channel1", .flags = EPI_STRING_MODE},
    [GLOBAL] = {"global", "false", "boolean"},
    [OPERATION] = {"operation", "add", .flags = EPI_STRING_MODE, .choices = "add|multiply"},
};

static void copy(epi_actor *a, void *state) {
    for (int i = 0; i < epi_width(a, INPUT); i++) epi_send_at(a, OUTPUT, i, epi_in_at(a, INPUT, i));
}

static bool lower_copy(epi_lowering *l, epi_actor *a) {
    for (int i = 0; i < epi_width(a, INPUT) && i < epi_fanout(a, OUTPUT); i++)
        epi_lower_out(l, OUTPUT, i, epi_lower_in(l, INPUT, i));
    return true;
}

const epi_class epi_publisher_class = {
    .name = "ptolemy.actor.lib.Publisher",
    .doc = "Sends its input to every subscriber of a named channel. A global channel also reaches "
           "beyond its director.",
    EPI_PORTS(ports),
    EPI_PARAMS(publisher_params),
    .widths = "output <- input",
    .fire = copy,
    .lower = lower_copy,
};

const epi_class epi_subscriber_class = {
    .name = "ptolemy.actor.lib.Subscriber",
    .doc = "Outputs what is published on a named channel. A global one also looks for it under the "
           "enclosing directors.",
    EPI_PORTS(ports),
    .params = subscriber_params,
    .param_count = OPERATION,
    .widths = "output <- input",
    .fire = copy,
    .lower = lower_copy,
};

/* SubscriptionAggregator */

static epi_operator operation(const epi_actor *a) {
    return epi_param_choice(a, OPERATION) ? EPI_MULTIPLY : EPI_ADD;
}

static void aggregate(epi_actor *a, void *state) {
    epi_send(a, OUTPUT, epi_fold(a, INPUT, operation(a), epi_absent()));
}

static bool lower_aggregate(epi_lowering *l, epi_actor *a) {
    epi_lower_out(l, OUTPUT, 0, epi_lower_fold(l, a, INPUT, operation(a), epi_symbolic_absent()));
    return true;
}

const epi_class epi_subscription_aggregator_class = {
    .name = "ptolemy.actor.lib.SubscriptionAggregator",
    .doc = "Outputs the sum or product of what is published on all channels whose names match a "
           "regular expression.",
    EPI_PORTS(ports),
    EPI_PARAMS(subscriber_params),
    .widths = "output ~ 1",
    .fire = aggregate,
    .lower = lower_aggregate,
};

/* ChannelRelay: what the parameters of a publishing or subscribing port do to its tokens. */

enum { PORT };

static const epi_param_def relay_params[] = {
    [PORT] = {"port", "", .flags = EPI_LITERAL},
};

typedef struct {
    epi_value initial, constant; /* each may be absent */
    int initial_count;
    int limit; /* of constant tokens; negative for none */
} relay_plan;

typedef struct {
    int sent;
} relay_state;

static void declare_relay(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    const char *path = epi_chars(cx, epi_elab_param(e, unit, PORT));
    const epi_node *port = epi_node_find(epi_elab_model(e)->tree, EPI_PORT, path);
    if (!port) epi_raise(cx, "the model has no port '%s'", path);
    const epi_node *initial = epi_node_member(port, EPI_PROPERTY, "initialTokens");
    const epi_node *constant = epi_node_member(port, EPI_PROPERTY, "constantValue");
    const epi_value limit =
        epi_elab_value(e, epi_node_member(port, EPI_PROPERTY, "numberOfTokens"));

    cx->site = &port->site;
    relay_plan *plan = EPI_NEW(cx, relay_plan, 1);
    *plan = (relay_plan){epi_elab_value(e, initial), epi_elab_value(e, constant)};
    plan->limit = epi_is_present(limit) ? epi_integer(cx, limit) : -1;
    unit->plan = plan;

    epi_typevar *output = &unit->ports[OUTPUT].type;
    if (epi_is_present(plan->constant))
        epi_type_at_least(e, output, epi_elab_param_type(e, constant));
    if (plan->initial.kind <= EPI_NIL) return;
    if (plan->initial.kind != EPI_ARRAY)
        epi_raise(cx, "initialTokens must be an array, such as {0}");
    plan->initial_count = epi_length(cx, plan->initial);
    epi_typevar *element = EPI_NEW(cx, epi_typevar, 1);
    *element = (epi_typevar){initial, epi_type_of(cx, plan->initial)->element, true};
    epi_type_at_least(e, output, element);
}

static void start_relay(epi_actor *a, void *state) {
    const relay_plan *plan = a->plan;
    *(relay_state *)state = (relay_state){0};
    for (int i = 0; i < plan->initial_count; i++)
        epi_broadcast(a, OUTPUT, epi_items(a->cx, plan->initial)[i]);
}

static void fire_relay(epi_actor *a, void *state) {
    const relay_plan *plan = a->plan;
    if (!epi_is_present(plan->constant))
        copy(a, state);
    else if (((const relay_state *)state)->sent != plan->limit)
        epi_broadcast(a, OUTPUT, plan->constant);
}

static void commit_relay(epi_actor *a, void *state) {
    relay_state *s = state;
    s->sent += s->sent < ((const relay_plan *)a->plan)->limit;
}

static void relay_rates(epi_actor *a, int port, epi_rates *rates) {
    if (port == OUTPUT) rates->initial = ((const relay_plan *)a->plan)->initial_count;
}

const epi_class epi_channel_relay_class = {
    .name = "epicycle.ChannelRelay",
    .short_name = "",
    .doc =
        "Supplies the initialTokens or the constantValue of a port that publishes or subscribes. "
        "Epicycle adds it where it is needed.",
    .traits = EPI_EXTENSION,
    EPI_PORTS(ports),
    EPI_PARAMS(relay_params),
    .types = "output >= input",
    .widths = "output <- input",
    .state = EPI_SHAPE(relay_state, 0, 0),
    .declare = declare_relay,
    .start = start_relay,
    .fire = fire_relay,
    .commit = commit_relay,
    .rates = relay_rates,
};
