/* Finding the part of a QSS model that goes onto the tape, and posing its equations. */
#include "directors/qss/network.h"
#include "kernel/tape/graph.h"

#include <stdlib.h>

static bool is_a(const epi_actor *a, int kind) {
    return a->def->quantizing && (int)a->def->quantizing->kind == kind;
}

bool epi_has_integrators(const epi_actor *self) {
    for (int i = 0; i < self->child_count; i++)
        if (is_a(self->children[i], EPI_QUANTIZED_STATE)) return true;
    return false;
}

/* Signals */

static const epi_receiver *receiver_of(const epi_channel *c) {
    return &c->reader->run->model->receivers.items[c->index];
}

static epi_inlet_role *inlet_of(const epi_network *n, const epi_channel *c) {
    return &n->inlets[c->index - n->self->unit->first_receiver];
}

/* The one child that sends to a receiver, or NULL. */
static const epi_actor *source_of(const epi_network *n, const epi_channel *c) {
    const epi_run *run = n->self->run;
    const epi_ints *senders = &receiver_of(c)->senders;
    if (senders->count != 1) return NULL;
    const epi_actor *source = &run->actors[run->model->senders.items[senders->items[0]].at.unit];
    return source == n->self ? NULL : source;
}

static bool is_on_tape(const epi_network *n, const epi_channel *c) {
    const epi_actor *source = source_of(n, c);
    const epi_role_in_network role = source ? n->members[source->rank].role : EPI_ORDINARY;
    return role == EPI_ARITHMETIC || role == EPI_INTEGRATOR;
}

static bool reads_tape(const epi_network *n, const epi_actor *a) {
    for (int i = 0; i < a->input_count; i++)
        if (is_on_tape(n, &a->inputs[i])) return true;
    return false;
}

static epi_term inlet_polynomial(const epi_network *n, const epi_term *leaves) {
    epi_lowering *l = n->lowering;
    const epi_term since = epi_tape_op(
        l->tape, EPI_OP_SUBTRACT, epi_tape_leaf(l->tape, EPI_OP_TIME), leaves[EPI_INLET_TIME], 0);
    epi_term sum = leaves[EPI_SERIES_ORDER];
    for (int k = EPI_SERIES_ORDER - 1; k >= 0; k--)
        sum = epi_tape_op(l->tape, EPI_OP_ADD, leaves[k],
                          epi_tape_op(l->tape, EPI_OP_MULTIPLY, since, sum, 0), 0);
    return sum;
}

/* Gives a receiver that the tape does not feed a symbolic value of its own. */
static epi_symbolic symbolic_at(epi_network *n, const epi_channel *c) {
    epi_lowering *l = n->lowering;
    if (is_on_tape(n, c)) return epi_lower_channel(l, c);
    const epi_kind kind = epi_port_type(c->reader, receiver_of(c)->at.port)->kind;
    epi_symbolic w = {EPI_UNKNOWN};
    if (kind == EPI_DOUBLE || kind == EPI_INT || kind == EPI_BOOL) {
        epi_inlet_role *inlet = inlet_of(n, c);
        *inlet = (epi_inlet_role){n->leaves.count, kind == EPI_DOUBLE ? EPI_INLET_LEAVES : 1};
        for (int i = 0; i < inlet->leaves; i++)
            EPI_APPEND(l->cx, n->leaves, epi_tape_leaf(l->tape, EPI_OP_HELD));
        const epi_term *leaves = n->leaves.items + inlet->first_leaf;
        w = (epi_symbolic){kind, kind == EPI_DOUBLE ? inlet_polynomial(n, leaves) : *leaves};
    }
    return l->symbolics[c->index - l->first_receiver] = w;
}

/* Calls `is_wanted` on the receivers that an actor sends to, until it agrees. */
static bool feeds(const epi_network *n, const epi_actor *a,
                  bool (*is_wanted)(const epi_network *n, const epi_channel *c)) {
    for (const epi_live_port *p = a->ports; p < a->ports + a->port_count; p++)
        for (int i = 0; p->flags & EPI_OUT && i < p->senders; i++)
            for (int j = 0; j < p->out[i].receivers.count; j++)
                if (is_wanted(n, &a->run->channels[p->out[i].receivers.items[j]])) return true;
    return false;
}

static bool needs_tokens(const epi_network *n, const epi_channel *c) {
    const epi_actor *reader = c->reader;
    return reader == n->self || reader->rank < 0 || !n->members[reader->rank].is_replaced ||
           !is_on_tape(n, c) || inlet_of(n, c)->is_impulse;
}

static bool has_no_symbolic(const epi_network *n, const epi_channel *c) {
    return epi_lower_channel(n->lowering, c).kind <= EPI_UNKNOWN;
}

/* Members */

/* Whether it sends a function of its inputs whenever it gets one. */
static bool is_function(const epi_actor *a) {
    bool sends = false;
    for (int i = 0; i < a->port_count; i++) {
        if (a->ports[i].flags & (EPI_ANY | EPI_ENABLE | EPI_PARAMETER) && epi_is_fed(a, i))
            return false;
        sends |= a->ports[i].flags & EPI_OUT;
    }
    return sends && !a->inside && a->def->lower && a->def->lower != epi_lower_reactive &&
           (!a->def->state.size || a->def->traits & EPI_OPEN);
}

static bool lower_arithmetic(epi_network *n, epi_actor *a) {
    epi_lowering *l = n->lowering;
    for (int i = 0; i < a->input_count; i++)
        if (receiver_of(&a->inputs[i])->senders.count) symbolic_at(n, &a->inputs[i]);
    epi_lowering_outputs(l, a);
    epi_lowering_declarations(l, a);
    const epi_lowered_child *child = l->children[a->rank];
    n->members[a->rank].end = epi_tape_size(l->tape);
    return !child->unlowered && !child->alarms.count && !feeds(n, a, has_no_symbolic);
}

/* The user's choice, or the integrator's, or that of the director's parameter of the same name. */
static double quantum(const epi_actor *a, double forced, int param) {
    if (forced > 0) return forced;
    if (epi_is_present(epi_param_value(a, param))) return epi_param_real(a, param);
    int shared = 0;
    while (!epi_same(a->parent->def->params[shared].name, a->def->params[param].name)) shared++;
    return epi_param_real(a->parent, shared);
}

static void add_integrator(epi_network *n, epi_actor *a) {
    epi_lowering *l = n->lowering;
    const epi_settings *settings = &a->run->settings;
    const epi_quantizing *its = a->def->quantizing;
    n->members[a->rank] = (epi_member){EPI_INTEGRATOR, true, .index = n->equations.states.count};
    const epi_term state = epi_system_add_state(l->cx, &n->equations, a)->state;
    EPI_APPEND(l->cx, n->problem.quanta,
               (epi_quanta){quantum(a, settings->atol, its->absolute),
                            quantum(a, settings->rtol, its->relative)});
    l->actor = a;
    epi_lower_out(l, its->output, 0, (epi_symbolic){EPI_DOUBLE, state});
    if (a->ports[its->impulse].in) inlet_of(n, a->ports[its->impulse].in)->is_impulse = true;
}

static void add_detector(epi_network *n, epi_actor *a) {
    static const unsigned sides[] = {EPI_BELOW | EPI_ABOVE, EPI_BELOW, EPI_ABOVE};
    const epi_quantizing *its = a->def->quantizing;
    n->members[a->rank] = (epi_member){EPI_DETECTOR, true};
    EPI_APPEND(a->cx, n->equations.guards,
               (epi_system_guard){symbolic_at(n, a->ports[its->input].in).term, 0,
                                  sides[epi_param_value(a, its->direction).detail], a});
}

/* A function that stays off the tape would feed a state with too few derivatives, too seldom. */
static void refuse_obstacles(const epi_network *n, const epi_actor *a, const epi_actor *integrator,
                             bool *visited) {
    if (!a || visited[a->rank] || !is_function(a)) return;
    visited[a->rank] = true;
    if (n->members[a->rank].role == EPI_ORDINARY && reads_tape(n, a))
        epi_raise_at(a->cx, EPI_FAULT_UNSUPPORTED, a->site,
                     "%s cannot run this model: it needs the derivative of '%s' as arithmetic on "
                     "states, time and held values, and this actor is in the way; use the model's "
                     "own solver, or put a Sampler before this actor",
                     n->problem.method->name, epi_site_path(a->cx, integrator->site));
    for (int i = 0; i < a->input_count; i++)
        refuse_obstacles(n, source_of(n, &a->inputs[i]), integrator, visited);
}

static void complete_equations(epi_network *n) {
    bool *visited = EPI_NEW(n->self->cx, bool, n->self->child_count);
    for (int i = 0; i < n->equations.states.count; i++) {
        epi_system_state *equation = &n->equations.states.items[i];
        const epi_actor *a = equation->owner;
        const epi_channel *u = a->ports[a->def->quantizing->input].in;
        if (!u) epi_fail(a, "nothing is connected to the input 'u'");
        refuse_obstacles(n, source_of(n, u), a, visited);
        equation->rate = symbolic_at(n, u).term;
        n->problem.quanta.items[i].is_followed = feeds(n, a, needs_tokens);
    }
}

static void find_members(epi_network *n) {
    epi_actor *self = n->self;
    const int *order = epi_ranks_by_depth(self->cx, self->plan, self->child_count);
    for (int i = 0; i < self->child_count; i++)
        if (is_a(self->children[i], EPI_QUANTIZED_STATE)) add_integrator(n, self->children[i]);
    for (int i = 0; i < self->child_count; i++) {
        epi_actor *a = self->children[order[i]];
        if (n->members[a->rank].role != EPI_ORDINARY || !reads_tape(n, a)) continue;
        if (is_a(a, EPI_QUANTIZED_GUARD))
            add_detector(n, a);
        else if (is_function(a) && lower_arithmetic(n, a))
            n->members[a->rank].role = EPI_ARITHMETIC;
    }
    n->equations.owners = EPI_NEW(self->cx, const epi_actor *, epi_tape_size(n->lowering->tape));
    for (int i = 0, term = 0; i < self->child_count; i++)
        while (term < n->members[order[i]].end)
            n->equations.owners[term++] = self->children[order[i]];
    /* Arithmetic that an ordinary actor also reads is fired as well. */
    for (int i = self->child_count - 1; i >= 0; i--)
        if (n->members[order[i]].role == EPI_ARITHMETIC)
            n->members[order[i]].is_replaced = !feeds(n, self->children[order[i]], needs_tokens);
}

epi_network *epi_network_new(epi_actor *self, const epi_solver *method) {
    epi_ctx *cx = self->cx;
    epi_network *n = self->cache = calloc(1, sizeof *n);
    if (!n) epi_fail(self, "out of memory");
    epi_arena *heap = epi_use_arena(cx, &n->arena);
    const epi_site *site = cx->site;
    n->self = self;
    n->assignments = -1;
    n->members = EPI_NEW(cx, epi_member, self->child_count);
    n->inlets = EPI_NEW(cx, epi_inlet_role, self->unit->receivers);
    n->senders = epi_bitset_new(cx, self->child_count);
    epi_lowering *l = n->lowering = epi_lowering_new(self, EPI_LOWER_SMOOTHLY);
    n->equations.tape = l->tape;
    n->problem = (epi_qss_problem){self, method, &n->equations};
    find_members(n);
    complete_equations(n);
    for (int i = 0; i < l->params.count; i++) EPI_APPEND(cx, n->leaves, l->params.items[i].term);
    n->equations.registers = n->registers = epi_tape_seal(l->tape);
    n->system = epi_qss_new(&n->problem);
    cx->site = site;
    epi_use_arena(cx, heap);
    return n;
}

void epi_network_free(void *network) {
    if (!network) return;
    epi_arena_free(&((epi_network *)network)->arena);
    free(network);
}
