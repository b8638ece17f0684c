/* The source behind an input port that has been opened to injected events. */
#include "api/inlet.h"

#include "api/value.h"
#include "kernel/director.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/equations/equations.h"
#include "kernel/lower.h"

enum { OUTPUT };

typedef struct {
    epi_value token;
    epi_time time;
} event;
static const epi_shape EVENT = EPI_SHAPE(event, 1, 0);

typedef struct {
    epi_list events; /* by time, then in the order of injection */
} inlet;

static const epi_port_def ports[] = {[OUTPUT] = {"output", EPI_OUT}};

static void declare(epi_elab *e, epi_unit *unit) {
    epi_typevar *type = &unit->ports[OUTPUT].type;
    if (!type->declared) epi_type_declare(e, type, epi_type_basic(EPI_DOUBLE));
}

static const event *due(const epi_actor *a, const inlet *s) {
    const event *next = epi_list_count(&s->events) ? epi_list_at(&s->events, 0) : NULL;
    return next && next->time <= epi_now(a) && epi_microstep(a) > 0 ? next : NULL;
}

/* A periodic director may offer another time, and the event then waits for its next tick. */
static void wake(epi_actor *a, epi_time t) {
    epi_request_tag(a, t > epi_now(a) ? t : epi_now(a), 1);
}

static void start(epi_actor *a, void *state) {
    const inlet *s = state;
    if (epi_list_count(&s->events)) wake(a, ((event *)epi_list_at(&s->events, 0))->time);
}

static void fire(epi_actor *a, void *state) {
    const event *e = due(a, state);
    if (e) epi_send(a, OUTPUT, e->token);
}

static void commit(epi_actor *a, void *state) {
    inlet *s = state;
    if (!due(a, s)) return;
    epi_list_shift(&s->events);
    start(a, s);
}

const epi_class epi_inlet_class = {
    .name = "epicycle.Inlet",
    .short_name = "",
    .traits = EPI_EXTENSION,
    EPI_PORTS(ports),
    .state = EPI_SHAPE(inlet, 0, 1),
    .declare = declare,
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_timed,
};

/* An inlet that holds its latest event */

#define HELD_PREFIX "_held_"

typedef struct {
    epi_value held;
    inlet queue;
    bool flows;
} hold;

static const epi_param_def held_params[] = {{"defaultValue"}};

const char *epi_held_port(const epi_unit *unit) {
    return unit->def == &epi_held_inlet_class ? unit->node->site.name + strlen(HELD_PREFIX) : NULL;
}

epi_value epi_held_start(epi_ctx *cx, const epi_model *model, const epi_unit *unit) {
    const epi_value given = model->params.items[unit->first_param].value;
    const epi_type *type = unit->ports[OUTPUT].type.type;
    if (epi_is_present(given)) return epi_convert(cx, given, type);
    if (type->kind == EPI_STRING) return epi_string(cx, "");
    if (type->kind < EPI_BOOL || type->kind > EPI_DOUBLE)
        epi_raise_at(cx, EPI_FAULT_MODEL, NULL, "the input '%s' needs a defaultValue to start with",
                     epi_held_port(unit));
    return (epi_value){.kind = type->kind};
}

bool epi_held_flows(const epi_model *model, const epi_unit *unit) {
    const epi_domain domain = unit->parent->def->directing->domain;
    const epi_port *port = &unit->ports[OUTPUT];
    if (domain != EPI_DOMAIN_CONTINUOUS || !port->senders) return domain != EPI_DOMAIN_DE;
    const epi_ints *receivers = &model->senders.items[port->first_sender].receivers;
    for (int i = 0; i < receivers->count; i++) {
        const epi_endpoint at = model->receivers.items[receivers->items[i]].at;
        if (model->units.items[at.unit]->ports[at.port].flags & EPI_EVENTS) return false;
    }
    return true;
}

static void declare_held(epi_elab *e, epi_unit *unit) {
    epi_typevar *type = &unit->ports[OUTPUT].type;
    const epi_value start = epi_elab_param(e, unit, 0);
    const bool is_number = start.kind >= EPI_BYTE && start.kind <= EPI_DOUBLE;
    if (!type->declared && epi_is_present(start) && !is_number)
        epi_type_declare(e, type, epi_type_of(epi_elab_ctx(e), start));
    declare(e, unit);
}

/* Equations hold an input by themselves, and have their own `initial` value for it. */
static bool waits_for_first(const epi_actor *a) {
    const epi_model *model = a->run->model;
    const epi_ints *receivers = epi_fanout(a, OUTPUT) ? &a->ports[OUTPUT].out->receivers : NULL;
    bool is_read = false;
    for (int i = 0; receivers && i < receivers->count; i++) {
        const epi_unit *reader =
            model->units.items[model->receivers.items[receivers->items[i]].at.unit];
        is_read |= reader->def == &epi_equations_class;
        if (reader->parent && reader->def != &epi_equations_class &&
            reader->def != &epi_probe_class)
            return false;
    }
    return is_read && !epi_is_present(a->params[0]);
}

/* What has been injected for the start is there from the first tag. */
static void start_held(epi_actor *a, void *state) {
    hold *s = state;
    epi_list *events = &s->queue.events;
    s->held = waits_for_first(a) ? epi_absent() : epi_held_start(a->cx, a->run->model, a->unit);
    s->flows = epi_held_flows(a->run->model, a->unit);
    for (; epi_list_count(events) && ((event *)epi_list_at(events, 0))->time <= epi_now(a);
         epi_list_shift(events))
        s->held = ((event *)epi_list_at(events, 0))->token;
    if (!s->flows && epi_is_present(s->held))
        *(event *)epi_list_insert(a->cx, events, EVENT, 0) = (event){s->held, epi_now(a)};
    start(a, &s->queue);
}

/* Of several events that are due, only the last counts. Returns how many there are. */
static int count_due(const epi_actor *a, const hold *s) {
    const epi_domain domain = epi_domain_of(a);
    if ((domain == EPI_DOMAIN_CONTINUOUS || domain == EPI_DOMAIN_DE) && !due(a, &s->queue))
        return 0;
    int count = 0;
    while (count < epi_list_count(&s->queue.events) &&
           ((event *)epi_list_at(&s->queue.events, count))->time <= epi_now(a))
        count++;
    return count;
}

static void fire_held(epi_actor *a, void *state) {
    const hold *s = state;
    const int count = count_due(a, s);
    if (count)
        epi_send(a, OUTPUT, ((event *)epi_list_at(&s->queue.events, count - 1))->token);
    else if (s->flows)
        epi_send(a, OUTPUT, s->held);
}

static void commit_held(epi_actor *a, void *state) {
    hold *s = state;
    const int count = count_due(a, s);
    if (!count) return;
    s->held = ((event *)epi_list_at(&s->queue.events, count - 1))->token;
    for (int i = 0; i < count; i++) epi_list_shift(&s->queue.events);
    start(a, &s->queue);
}

static bool lower_held(epi_lowering *l, epi_actor *a) {
    const hold *s = a->state;
    if (s->flows) epi_lower_out(l, OUTPUT, 0, epi_lower_held(l, &s->held));
    return true;
}

const epi_class epi_held_inlet_class = {
    .name = "epicycle.HeldInlet",
    .short_name = "",
    .traits = EPI_EXTENSION,
    EPI_PORTS(ports),
    EPI_PARAMS(held_params),
    .state = EPI_SHAPE(hold, 1, 1),
    .declare = declare_held,
    .start = start_held,
    .fire = fire_held,
    .commit = commit_held,
    .lower = lower_held,
};

/* Opening ports, and feeding them */

static bool is_inlet(const epi_node *node) {
    return node &&
           (epi_def_of(node) == &epi_inlet_class || epi_def_of(node) == &epi_held_inlet_class);
}

static const epi_node *inlet_named(epi_ctx *cx, const epi_node *top, const char *name) {
    const epi_node *node = epi_node_member(top, EPI_ENTITY, name);
    if (!is_inlet(node))
        node = epi_node_member(top, EPI_ENTITY, epi_format(cx, HELD_PREFIX "%s", name));
    return is_inlet(node) ? node : NULL;
}

static epi_node *input_port(epi_ctx *cx, const epi_node *top, const char *name) {
    epi_near near = {.wanted = name};
    for (int i = 0; i < top->members[EPI_PORT].count; i++) {
        epi_node *port = top->members[EPI_PORT].items[i];
        if (!(port->flags & EPI_NODE_INPUT)) continue;
        if (epi_same(port->site.name, name)) return port;
        epi_near_offer(&near, port->site.name);
    }
    epi_raise_at(cx, EPI_FAULT_USAGE, &top->site, "the top level has no input port '%s'%s", name,
                 epi_near_hint(cx, &near));
}

void epi_inlet_open(epi_loader *loader, epi_node *top, const char *name, bool holds) {
    epi_ctx *cx = epi_loader_ctx(loader);
    if (inlet_named(cx, top, name)) return;
    epi_node *port = input_port(cx, top, name);
    if (holds) name = epi_format(cx, HELD_PREFIX "%s", name);
    if (epi_node_member(top, EPI_ENTITY, name) || port->flags & EPI_NODE_PORT_PARAMETER ||
        (port->flags & EPI_NODE_MULTIPORT && epi_inside(port)->count > 1))
        epi_raise_at(cx, EPI_FAULT_UNSUPPORTED, &port->site,
                     "events can be injected only into a single port whose name no actor or "
                     "parameter shares");
    const epi_class *def = holds ? &epi_held_inlet_class : &epi_inlet_class;
    epi_node *source = epi_tree_add(loader, top, EPI_ENTITY, name, def->name, NULL);
    const char *start = epi_node_text(port, held_params->name);
    if (holds && start) epi_tree_add(loader, source, EPI_PROPERTY, held_params->name, NULL, start);
    epi_node *output = source->members[EPI_PORT].items[OUTPUT];
    for (int i = 0; i < port->members[EPI_PROPERTY].count; i++) {
        const epi_node *property = port->members[EPI_PROPERTY].items[i];
        if (property->role == EPI_ROLE_TYPE)
            epi_tree_copy(loader, property, output, property->site.name);
    }
    /* Equations find their inputs among the ports, and read an output that a block drives. */
    const bool stays = epi_equations_in(top);
    if (stays && !epi_inside(port)->count)
        epi_tree_link(
            loader, port,
            epi_tree_add(loader, top, EPI_RELATION, epi_format(cx, "%s inlet", name), NULL, NULL));
    for (int i = 0; i < epi_inside(port)->count; i++)
        if (epi_inside(port)->items[i]) epi_tree_link(loader, output, epi_inside(port)->items[i]);
    if (stays)
        port->flags = (port->flags & ~EPI_NODE_INPUT) | EPI_NODE_OUTPUT;
    else
        epi_tree_remove(loader, port);
}

void epi_inlet_inject(epi_run *run, const char *name, epi_time time, epi_value token) {
    epi_ctx *cx = &run->cx;
    const epi_node *node = inlet_named(cx, run->model->tree, name);
    if (!node)
        epi_raise(cx, "'%s' is not an open input; call epicycle_model_add_input before loading",
                  name);
    epi_actor *a = &run->actors[node->slot];
    if (run->phase > EPI_RUN_GOING) epi_raise(cx, "the run is done, and takes no more events");
    if (run->phase == EPI_RUN_GOING && time < epi_now(a))
        epi_raise(cx, "the time %.15g has passed; the run is at %.15g", epi_seconds(a, time),
                  epi_seconds(a, epi_now(a)));
    token = epi_convert(cx, epi_import(cx, token), epi_port_type(a, OUTPUT));

    epi_list *events =
        epi_held_port(a->unit) ? &((hold *)a->state)->queue.events : &((inlet *)a->state)->events;
    int place = epi_list_count(events);
    while (place && ((event *)epi_list_at(events, place - 1))->time > time) place--;
    *(event *)epi_list_insert(cx, events, EVENT, place) = (event){token, time};
    if (run->phase == EPI_RUN_GOING && place == 0) wake(a, time);
}

void epi_run_aim(epi_run *run, epi_time horizon) {
    const epi_actor *top = run->actors;
    if (run->phase != EPI_RUN_GOING || horizon < epi_now(top) || !top->child_count) return;
    if (top->def->directing->domain == EPI_DOMAIN_CONTINUOUS && horizon > epi_now(top))
        epi_request_tag(top->children[0], horizon, 0);
    for (int i = 0; top->def->directing->domain == EPI_DOMAIN_DE && i < top->child_count; i++) {
        if (!is_inlet(top->children[i]->unit->node)) continue;
        if (horizon > epi_now(top)) wake(top->children[i], horizon);
        wake(top->children[i], epi_time_add(horizon, 1));
        return;
    }
}
