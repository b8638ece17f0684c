/* The source behind an input port that has been opened to injected events. */
#include "api/inlet.h"

#include "api/value.h"
#include "kernel/director.h"
#include "kernel/elaborate/elaborate.h"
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

static bool is_inlet(const epi_node *node) { return node && node->def == &epi_inlet_class; }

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

void epi_inlet_open(epi_loader *loader, epi_node *top, const char *name) {
    epi_ctx *cx = epi_loader_ctx(loader);
    const epi_node *namesake = epi_node_member(top, EPI_ENTITY, name);
    if (is_inlet(namesake)) return;
    epi_node *port = input_port(cx, top, name);
    if (namesake || port->flags & (EPI_NODE_MULTIPORT | EPI_NODE_PORT_PARAMETER))
        epi_raise_at(cx, EPI_FAULT_UNSUPPORTED, &port->site,
                     "events can be injected only into a single port whose name no actor or "
                     "parameter shares");
    const epi_node *source =
        epi_tree_add(loader, top, EPI_ENTITY, name, epi_inlet_class.name, NULL);
    epi_node *output = source->members[EPI_PORT].items[OUTPUT];
    for (int i = 0; i < port->members[EPI_PROPERTY].count; i++) {
        const epi_node *property = port->members[EPI_PROPERTY].items[i];
        if (property->role == EPI_ROLE_TYPE)
            epi_tree_copy(loader, property, output, property->site.name);
    }
    for (int i = 0; i < port->inside.count; i++)
        if (port->inside.items[i]) epi_tree_link(loader, output, port->inside.items[i]);
    epi_tree_remove(loader, port);
}

void epi_inlet_inject(epi_run *run, const char *name, epi_time time, epi_value token) {
    epi_ctx *cx = &run->cx;
    const epi_node *node = epi_node_member(run->model->tree, EPI_ENTITY, name);
    if (!is_inlet(node))
        epi_raise(cx, "'%s' is not an open input; call epicycle_model_add_input before loading",
                  name);
    epi_actor *a = &run->actors[node->slot];
    if (run->phase > EPI_RUN_GOING) epi_raise(cx, "the run is done, and takes no more events");
    if (run->phase == EPI_RUN_GOING && time < epi_now(a))
        epi_raise(cx, "the time %.15g has passed; the run is at %.15g", epi_seconds(a, time),
                  epi_seconds(a, epi_now(a)));
    token = epi_convert(cx, epi_import(cx, token), epi_port_type(a, OUTPUT));

    epi_list *events = &((inlet *)a->state)->events;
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
        if (top->children[i]->def != &epi_inlet_class) continue;
        if (horizon > epi_now(top)) wake(top->children[i], horizon);
        wake(top->children[i], epi_time_add(horizon, 1));
        return;
    }
}
