/* Infers which signals under Continuous are discrete and which continuous, and refuses a
 * hand-written model that takes one for the other. What cannot be told passes. */
#include "kernel/director.h"
#include "kernel/elaborate/stages.h"

/* What a signal may be: a union of these, or none if nothing is ever sent. */
enum {
    EVENTS = 1 << 0,
    CONTINUOUS = 1 << 1,
    UNTOLD = 1 << 2,
    SPIKED = 1 << 3, /* continuous, with events added that last no time */
};

typedef struct {
    enum { UNSEEN, OPEN, DONE } progress;
    unsigned kinds;
    const epi_port *events, *continuous; /* where each comes from, for messages */
} inferred;

/* A port, or with -1 what the inputs of an atomic actor make of its outputs. */
typedef struct {
    const epi_unit *unit;
    int port;
} place;

typedef struct {
    epi_elab *e;
    inferred **signals;   /* by unit, then by port from -1 */
    bool *may_get_events; /* by receiver */
    EPI_VECTOR(place) stack;
} inference;

static epi_domain domain_of(const epi_unit *unit) { return unit->def->directing->domain; }

static bool passes_signals(const epi_unit *composite) {
    const epi_domain domain = domain_of(composite);
    return domain == EPI_DOMAIN_CONTINUOUS || domain == EPI_DOMAIN_MODAL ||
           domain == EPI_DOMAIN_CASE;
}

/* Whether a Continuous director fires the children of a composite. */
static bool is_stepped(const epi_unit *composite) {
    while (composite && passes_signals(composite) && domain_of(composite) != EPI_DOMAIN_CONTINUOUS)
        composite = composite->parent;
    return composite && domain_of(composite) == EPI_DOMAIN_CONTINUOUS;
}

static inferred *signal_at(const inference *in, place p) {
    if (!in->signals[p.unit->index])
        in->signals[p.unit->index] = EPI_NEW(in->e->cx, inferred, p.unit->port_count + 1);
    return &in->signals[p.unit->index][p.port + 1];
}

/* One that is not done yet is put on the stack; in a loop it cannot be told. */
static inferred demand(inference *in, place p) {
    const inferred *s = signal_at(in, p);
    if (s->progress == UNSEEN) EPI_APPEND(in->e->cx, in->stack, p);
    return s->progress == DONE ? *s : (inferred){.kinds = UNTOLD};
}

static inferred from(const epi_port *port, unsigned kinds) {
    return (inferred){DONE, kinds, kinds & EVENTS ? port : NULL, kinds & CONTINUOUS ? port : NULL};
}

static inferred join(inferred a, inferred b) {
    return (inferred){DONE, a.kinds | b.kinds, a.events ? a.events : b.events,
                      a.continuous ? a.continuous : b.continuous};
}

static inferred received(inference *in, const epi_port *port) {
    const epi_model *model = in->e->model;
    inferred all = {0};
    for (int c = 0; c < port->receivers; c++) {
        const epi_ints *senders = &model->receivers.items[port->first_receiver + c].senders;
        for (int i = 0; i < senders->count; i++) {
            const epi_endpoint at = model->senders.items[senders->items[i]].at;
            all = join(all, demand(in, (place){model->units.items[at.unit], at.port}));
        }
    }
    return all;
}

/* An actor that needs an input fires only with its events. One that combines whatever is present
 * gives spikes for the events among its continuous inputs. */
static inferred of_inputs(inference *in, const epi_unit *unit) {
    inferred all = {0}, gate = {0};
    bool combines = !unit->def->state.size;
    for (int i = 0; i < unit->port_count; i++) {
        const unsigned flags = unit->ports[i].flags;
        if ((flags & (EPI_IN | EPI_PARAMETER)) != EPI_IN || !unit->ports[i].receivers) continue;
        const inferred s = demand(in, (place){unit, i});
        if (flags & (EPI_NEEDED | EPI_TRIGGER | EPI_ENABLE | EPI_WANTED) && s.kinds == EVENTS)
            gate = s;
        combines &= (flags & (EPI_MULTI | EPI_TRIGGER | EPI_WANTED)) == EPI_MULTI;
        all = join(all, s);
    }
    if (gate.kinds) return gate;
    if (all.kinds & EVENTS && all.kinds != EVENTS)
        all.kinds = combines ? (all.kinds & ~EVENTS) | SPIKED : UNTOLD;
    return all;
}

/* Whether it fires with no input at all. */
static bool is_source(const epi_unit *unit) {
    for (const epi_port *port = unit->ports; port < unit->ports + unit->port_count; port++) {
        if ((port->flags & (EPI_IN | EPI_PARAMETER)) != EPI_IN) continue;
        if (port->flags & EPI_EVENTS || !(port->flags & (EPI_TRIGGER | EPI_OPTIONAL | EPI_ANY)) ||
            (port->flags & EPI_TRIGGER ? port->fed : port->receivers))
            return false;
    }
    return true;
}

static inferred of_atomic_output(inference *in, const epi_unit *unit, const epi_port *port) {
    const unsigned flags = port->flags & (EPI_EVENTS | EPI_CONTINUOUS);
    if (flags == EPI_EVENTS || flags == EPI_CONTINUOUS)
        return from(port, flags == EPI_EVENTS ? EVENTS : CONTINUOUS);
    if (unit->traits & EPI_EXTENSION || unit->def->stepping) return from(port, UNTOLD);
    if (is_source(unit)) return from(port, flags ? UNTOLD : CONTINUOUS);
    const inferred s = demand(in, (place){unit, -1});
    return flags && s.kinds & CONTINUOUS ? from(port, UNTOLD) : s;
}

static bool is_clocked(const inference *in, const epi_unit *composite) {
    const int slot = epi_param_slot(composite->director_node, "period");
    const epi_value v = slot < 0 ? epi_absent() : in->e->model->params.items[slot].value;
    return domain_of(composite) == EPI_DOMAIN_DE || (v.kind == EPI_DOUBLE && v.real > 0);
}

static inferred compute(inference *in, place p) {
    if (p.port < 0) return of_inputs(in, p.unit);
    const epi_port *port = &p.unit->ports[p.port];
    if (port->default_param >= 0)
        return from(port, is_stepped(p.unit->parent) ? CONTINUOUS : UNTOLD);
    if (port->flags & EPI_OUT && !p.unit->director_node) return of_atomic_output(in, p.unit, port);
    if (port->flags & EPI_OUT && !passes_signals(p.unit))
        return from(port, is_clocked(in, p.unit) ? EVENTS : UNTOLD);
    if (port->flags & EPI_OUT && domain_of(p.unit) != EPI_DOMAIN_CONTINUOUS) {
        /* A mode may last, or be there for an instant only. */
        const inferred s = received(in, port);
        return s.kinds & CONTINUOUS ? from(port, UNTOLD) : s;
    }
    if (port->flags & EPI_OUT || is_stepped(p.unit->parent) || !port->fed)
        return received(in, port);
    const epi_unit *outer = p.unit->parent;
    while (outer->parent && passes_signals(outer)) outer = outer->parent;
    return from(port, domain_of(outer) == EPI_DOMAIN_DE ? EVENTS : UNTOLD);
}

/* Chains of actors may be far longer than the C stack is deep. */
static inferred signal_of(inference *in, place wanted) {
    demand(in, wanted);
    while (in->stack.count) {
        const place p = in->stack.items[in->stack.count - 1];
        inferred *s = signal_at(in, p);
        const int count = in->stack.count;
        if (s->progress != DONE) {
            s->progress = OPEN;
            const inferred found = compute(in, p);
            if (in->stack.count > count) continue;
            *s = join(found, found);
        }
        in->stack.count--;
    }
    return *signal_at(in, wanted);
}

/* Most of a large continuous model lies where no event can come, and needs no search. */

static void spread_events(inference *in, const epi_port *port, epi_ints *reached) {
    const epi_model *model = in->e->model;
    for (int c = 0; c < port->senders; c++) {
        const epi_ints *receivers = &model->senders.items[port->first_sender + c].receivers;
        for (int i = 0; i < receivers->count; i++) {
            in->may_get_events[receivers->items[i]] = true;
            EPI_APPEND(in->e->cx, *reached, model->receivers.items[receivers->items[i]].at.unit);
        }
    }
}

static void trace_events(inference *in) {
    const epi_model *model = in->e->model;
    bool *is_reached = EPI_NEW(in->e->cx, bool, model->units.count);
    epi_ints reached = {0};
    in->may_get_events = EPI_NEW(in->e->cx, bool, model->receivers.count);
    for (int i = 0; i < model->units.count; i++) {
        const epi_unit *unit = model->units.items[i];
        epi_read_ahead(unit, EPI_UNIT_BYTES);
        for (const epi_port *p = unit->ports; p < unit->ports + unit->port_count; p++)
            if (unit->director_node || p->flags & EPI_EVENTS) spread_events(in, p, &reached);
    }
    while (reached.count) {
        const epi_unit *unit = model->units.items[reached.items[--reached.count]];
        for (int i = 0; !is_reached[unit->index] && i < unit->port_count; i++)
            if ((unit->ports[i].flags & (EPI_EVENTS | EPI_CONTINUOUS)) != EPI_CONTINUOUS)
                spread_events(in, &unit->ports[i], &reached);
        is_reached[unit->index] = true;
    }
}

static bool is_plainly_right(const inference *in, const epi_port *port) {
    for (int c = 0; c < port->receivers; c++)
        if (in->may_get_events[port->first_receiver + c]) return false;
    return port->receivers && !(port->flags & EPI_EVENTS);
}

/* Checks */

static const char *path_of(const inference *in, const epi_port *port) {
    return epi_site_path(in->e->cx, &port->node->site);
}

static bool can_change(const inference *in, const epi_unit *unit) {
    for (int i = 0; i < unit->port_count; i++)
        if (unit->ports[i].flags & EPI_IN && unit->ports[i].node->outside.count) return true;
    for (int i = 0; i < unit->def->param_count; i++)
        if (in->e->model->params.items[unit->first_param + i].varies) return true;
    return false;
}

static void check_input(inference *in, epi_unit *unit, int index) {
    epi_port *port = &unit->ports[index];
    if (is_plainly_right(in, port)) return;
    const inferred s = signal_of(in, (place){unit, index});
    const epi_port *source = port->flags & EPI_EVENTS ? s.continuous : s.events;
    port->is_discrete = s.kinds == EVENTS;
    if (in->e->tree->dialect != EPI_DIALECT_PLAIN || s.kinds & UNTOLD ||
        (unit->dialect != EPI_DIALECT_PLAIN &&
         (!source || source->node->dialect != EPI_DIALECT_PLAIN)))
        return;
    if (port->flags & EPI_EVENTS && s.kinds & CONTINUOUS)
        epi_complain(in->e, EPI_FAULT_MODEL, &port->node->site,
                     "this input takes events, but gets a continuous signal from %s, so the result "
                     "would depend on the solver's steps; make events of it with a "
                     "PeriodicSampler, a Sampler or a LevelCrossingDetector",
                     path_of(in, source));
    else if (port->flags & EPI_CONTINUOUS && (s.kinds == EVENTS || s.kinds & SPIKED))
        epi_complain(in->e, EPI_FAULT_MODEL, &port->node->site,
                     "this input needs a continuous signal, but gets events from %s, which last no "
                     "time and so have no effect; hold them with a ZeroOrderHold",
                     path_of(in, source));
    else if (port->flags & EPI_CONTINUOUS && !can_change(in, unit))
        epi_complain(in->e, EPI_FAULT_MODEL, &port->node->site,
                     "nothing is connected to this input, so '%s' would never change; connect it, "
                     "or use a Const",
                     unit->node->site.name);
}

static void check_unit(inference *in, epi_unit *unit) {
    for (int i = 0; i < unit->port_count; i++)
        if (unit->ports[i].flags & EPI_IN && unit->ports[i].flags & (EPI_EVENTS | EPI_CONTINUOUS))
            check_input(in, unit, i);
    if (unit->traits & EPI_SEQUENCE && unit->dialect == EPI_DIALECT_PLAIN &&
        (is_source(unit) || (signal_of(in, (place){unit, -1}).kinds & ~SPIKED) == CONTINUOUS))
        epi_complain(in->e, EPI_FAULT_MODEL, &unit->node->site,
                     "this source moves on whenever it fires, which here is at every step of the "
                     "solver; fire it by events, such as those of a DiscreteClock, and hold what "
                     "it sends with a ZeroOrderHold");
}

void epi_check_signal_kinds(epi_elab *e) {
    const epi_model *model = e->model;
    inference in = {e};
    epi_arena *arena = epi_use_arena(e->cx, &e->scratch);
    for (int i = 0; i < model->units.count; i++) {
        epi_unit *unit = model->units.items[i];
        epi_read_ahead(unit, EPI_UNIT_BYTES);
        if (unit->director_node || domain_of(unit->parent) != EPI_DOMAIN_CONTINUOUS) continue;
        if (!in.signals) {
            in.signals = EPI_NEW(e->cx, inferred *, model->units.count);
            trace_events(&in);
        }
        check_unit(&in, unit);
    }
    epi_use_arena(e->cx, arena);
}
