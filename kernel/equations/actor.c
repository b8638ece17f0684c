/* The actor of <equations>.
 *
 * Under a solver, a firing only computes. Clauses run in the commit, and what they assign shows a
 * microstep later. Without one, a firing runs all that is due before it sends. */
#include "kernel/equations/compiler.h"
#include "kernel/equations/machine.h"

/* Elaboration */

/* The director that decides when the actor fires: the nearest that is not a modal model's. */
static epi_domain domain_around(const epi_unit *unit) {
    epi_domain domain = EPI_DOMAIN_MODAL;
    for (unit = unit->parent; unit && (domain == EPI_DOMAIN_MODAL || domain == EPI_DOMAIN_CASE);
         unit = unit->parent)
        domain = unit->def->directing->domain;
    return domain;
}

static const epi_type *type_of(epi_ctx *cx, const epi_eq_port *port) {
    if (port->role == EPI_EQ_RECORDS) return epi_type_basic(EPI_GENERAL);
    const epi_type *element = epi_type_basic(port->shape.is_boolean ? EPI_BOOL : EPI_DOUBLE);
    if (port->shape.columns) return epi_type_matrix(cx, element);
    return port->shape.rows ? epi_type_array(cx, element, port->shape.rows) : element;
}

/* An input of a composite may lead nowhere too, unless the composite is the model. */
static bool has_source(const epi_model *model, const epi_port *port) {
    if (port->fed || !port->receivers) return port->fed;
    const epi_ints *senders = &model->receivers.items[port->first_receiver].senders;
    if (!senders->count) return false;
    const epi_endpoint from = model->senders.items[senders->items[0]].at;
    const epi_port *outer = &model->units.items[from.unit]->ports[from.port];
    return !from.unit || outer->default_param >= 0 || has_source(model, outer);
}

static void declare(epi_elab *e, epi_unit *unit) {
    epi_eq_system *s = epi_eq_system_of(e, unit->node);
    epi_eq_plan *plan = s->plan;
    unit->plan = plan;
    const epi_domain domain = domain_around(unit);
    plan->is_continuous = domain == EPI_DOMAIN_CONTINUOUS;
    plan->is_timed = plan->is_continuous || domain == EPI_DOMAIN_DE;
    if (plan->is_continuous) unit->traits |= EPI_NON_STRICT;
    for (int i = 0; i < s->statements.count; i++)
        if (s->statements.items[i].form == EPI_EQ_ASSERT) unit->traits |= EPI_ASSERTS;
    for (int p = 0; p < plan->ports.count; p++) {
        epi_eq_port *port = &plan->ports.items[p];
        const epi_eq_variable *v =
            port->variable < 0 ? NULL : &plan->variables.items[port->variable];
        if (v) port->shape = v->shape;
        if (port->role != EPI_EQ_READS) {
            epi_type_declare(e, &unit->ports[p].type, type_of(s->cx, port));
        } else if (v && !v->is_stored && !has_source(epi_elab_model(e), &unit->ports[p])) {
            const epi_node *own = epi_node_member(s->container, EPI_PORT, v->name);
            epi_raise_at(s->cx, EPI_FAULT_MODEL, &(own ? own : unit->ports[p].node)->site,
                         "nothing feeds this input, which the equations read; connect it, or give "
                         "it a value with `initial %s = ...`",
                         v->name);
        }
    }
}

static void check_input(const epi_eq_system *s, const epi_port *port, const epi_eq_variable *v) {
    const epi_type *type = port->type.type;
    const epi_type *element =
        type->kind == EPI_ARRAY || type->kind == EPI_MATRIX ? type->element : type;
    const epi_node *own = epi_node_member(s->container, EPI_PORT, v->name);
    const epi_site *site = &(own ? own : port->node)->site;
    if (element && element->kind >= EPI_COMPLEX && element->kind < EPI_SCALAR && v->is_read)
        epi_raise_at(s->cx, EPI_FAULT_MODEL, site,
                     "equations read real numbers and booleans, and this input carries %s",
                     epi_type_print(s->cx, type));
    if (type->kind == EPI_ARRAY && type->count >= 0 && type->count != epi_eq_size(v->shape) &&
        v->is_read)
        epi_raise_at(s->cx, EPI_FAULT_MODEL, site,
                     "this input carries %d values, and the equations take it for %s; give the "
                     "port type=\"arrayType(double, %d)\"",
                     type->count, epi_eq_describe(s->cx, v->shape), type->count);
}

/* An input that no output waits for is late, which spares a feedback loop its iteration. A director
 * takes that to mean that each output waits for all the other inputs. */
static void mark_late_inputs(epi_ctx *cx, epi_unit *unit, const epi_eq_plan *plan) {
    int *waiters = EPI_NEW(cx, int, plan->ports.count), outputs = 0;
    for (int p = 0; p < plan->ports.count; p++) {
        const epi_eq_port *port = &plan->ports.items[p];
        outputs += port->role != EPI_EQ_READS;
        for (int i = 0; i < port->waits_for.count; i++) waiters[port->waits_for.items[i]]++;
    }
    for (int p = 0; p < plan->ports.count; p++)
        if (waiters[p] && waiters[p] < outputs) return;
    for (int p = 0; p < plan->ports.count; p++)
        if (plan->ports.items[p].role == EPI_EQ_READS && !waiters[p])
            unit->ports[p].flags |= EPI_LATE;
}

static void prepare(epi_elab *e, epi_unit *unit) {
    epi_eq_system *s = epi_eq_system_of(e, unit->node);
    const epi_eq_plan *plan = s->plan;
    epi_eq_build(s);
    for (int p = 0; p < plan->ports.count; p++)
        if (plan->ports.items[p].role == EPI_EQ_READS)
            check_input(s, &unit->ports[p], &plan->variables.items[plan->ports.items[p].variable]);
    if (plan->is_continuous && unit->parent->def->directing->receivers == EPI_CELL)
        mark_late_inputs(s->cx, unit, plan);
}

static void causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live, epi_causality *c) {
    const epi_eq_plan *plan = unit->plan;
    if (!plan->is_continuous) return;
    memset(c->depends, 0, (size_t)c->ports * (size_t)c->ports);
    for (int p = 0; p < plan->ports.count; p++) {
        c->group[p] = p;
        for (int i = 0; i < plan->ports.items[p].waits_for.count; i++)
            c->depends[p * c->ports + plan->ports.items[p].waits_for.items[i]] = true;
    }
}

/* The life cycle */

/* Each is stored before any node that reads it is computed. */
static void initialize(epi_eq_machine *m) {
    const epi_eq_stores *initials = &m->plan->initials;
    epi_eq_forget(m);
    for (int i = 0; i < initials->count; i++)
        epi_eq_put(m, initials->items[i].place, epi_eq_read(m, initials->items[i].value));
    for (int i = 0; i < m->plan->delays.count; i++)
        epi_past_start(m->a, &m->pasts[i], epi_eq_stored(m, m->plan->delays.items[i].place));
    epi_eq_forget(m);
}

/* Conditions that test for an input's presence are false again once the input has gone. */
static void observe_between_inputs(epi_eq_machine *m) {
    m->ignores_presence = true;
    epi_eq_forget(m);
    for (int i = 0; i < m->plan->clauses.count; i++) {
        const epi_eq_clause *clause = &m->plan->clauses.items[i];
        if (clause->trigger == EPI_EQ_ON_EDGE && epi_eq_stored(m, clause->memory) != 0 &&
            epi_eq_read(m, clause->active) != 0)
            epi_eq_put(m, clause->memory, epi_eq_read(m, clause->test));
    }
    m->ignores_presence = false;
    epi_eq_forget(m);
}

static bool has_inputs(const epi_actor *a) {
    for (int p = 0; p < a->port_count; p++)
        if (a->ports[p].flags & EPI_IN && epi_is_fed(a, p)) return true;
    return false;
}

static void start(epi_actor *a, void *state) {
    epi_eq_machine *m = epi_eq_machine_of(a);
    epi_eq_state *s = state;
    *s = (epi_eq_state){s->states, s->held, s->clauses, s->pasts, EPI_LONG_AGO, .is_fresh = true};
    for (int i = 0; i < a->input_count; i++) a->inputs[i].latched = epi_absent();
    for (int place = 0; place < m->plan->place_count; place++)
        epi_eq_put(m, place, m->plan->start[place]);
    m->has_reacted = false;
    m->is_lenient = m->plan->starts_from_inputs;
    initialize(m);
    epi_eq_follow_tracks(m);
    epi_eq_start_clauses(m);
    if (m->plan->is_continuous) return;
    m->is_lenient = true;
    epi_eq_observe(m, true);
    if (m->plan->is_timed) epi_request_tag(a, epi_now(a), 1);
}

static bool is_ready(const epi_actor *a, const epi_eq_port *port) {
    for (int i = 0; i < port->waits_for.count; i++)
        if (epi_in(a, port->waits_for.items[i]).kind == EPI_UNKNOWN) return false;
    return true;
}

static epi_value token_of(epi_eq_machine *m, const int *nodes, epi_eq_shape shape) {
    double one, *numbers = shape.rows ? EPI_NEW(m->a->cx, double, epi_eq_size(shape)) : &one;
    for (int i = 0; i < epi_eq_size(shape); i++) numbers[i] = epi_eq_read(m, nodes[i]);
    return epi_eq_token(m->a->cx, shape, numbers);
}

static void send(epi_eq_machine *m) {
    for (int p = 0; p < m->plan->ports.count; p++) {
        const epi_eq_port *port = &m->plan->ports.items[p];
        if (port->role == EPI_EQ_READS || !is_ready(m->a, port)) continue;
        if (port->role == EPI_EQ_SENDS)
            epi_send(m->a, p, token_of(m, port->nodes.items, port->shape));
        for (int i = 0; port->role == EPI_EQ_RECORDS && i < port->nodes.count; i++)
            epi_send_at(m->a, p, i,
                        token_of(m, &port->nodes.items[i],
                                 (epi_eq_shape){.is_boolean = port->is_boolean[i]}));
    }
}

static void keep_copies(epi_eq_machine *m) {
    const epi_eq_stores *copies = &m->plan->copies;
    for (int i = 0; i < copies->count; i++)
        epi_eq_put(m, copies->items[i].place, epi_eq_read(m, copies->items[i].value));
}

/* An accurate solver has its own words for a rate that is not finite, after a shorter step. */
static void compute_rates(epi_eq_machine *m, const epi_step *step) {
    for (int i = 0; i < m->plan->state_count; i++) {
        const double rate = m->states[i].rate = epi_eq_read(m, m->plan->rates[i]);
        m->states[i].has_rate = true;
        if (!isfinite(rate) && !step->locates)
            epi_fail(m->a, "the derivative of %s is %s", epi_variable_name(m->a, &m->states[i]),
                     isnan(rate) ? "NaN" : "infinite");
    }
}

static void start_over(epi_eq_machine *m) {
    const size_t held = (size_t)m->plan->place_count * sizeof *m->held;
    const size_t clauses = (size_t)m->plan->clauses.count * sizeof *m->clauses;
    if (!m->held_before) {
        m->held_before = epi_eq_alloc(m, 1, held);
        m->clauses_before = epi_eq_alloc(m, 1, clauses);
    }
    memcpy(m->has_reacted ? m->held : m->held_before, m->has_reacted ? m->held_before : m->held,
           held);
    memcpy(m->has_reacted ? m->clauses : m->clauses_before,
           m->has_reacted ? m->clauses_before : m->clauses, clauses);
    m->has_reacted = true;
}

/* Returns whether a clause has run. */
static bool react_at_once(epi_eq_machine *m) {
    for (int64_t rounds = 0;; rounds++) {
        keep_copies(m);
        epi_eq_observe(m, false);
        if (!epi_eq_react(m)) return rounds > 0;
        if (rounds < m->a->run->settings.max_microsteps) continue;
        epi_fail(m->a,
                 "time stands still: the clauses have made each other due %lld times; if that is "
                 "finite, raise --max-microsteps",
                 (long long)rounds);
    }
}

/* Under DE it sends only if something has happened, or at the start if nothing else would fire it.
 */
static void fire_discretely(epi_eq_machine *m, const epi_eq_state *s) {
    epi_actor *a = m->a;
    if (!epi_inputs_known(a)) return;
    start_over(m);
    bool has_news = false;
    for (int p = 0; p < a->port_count; p++) has_news |= epi_present(a, p);
    if (s->is_fresh && m->plan->starts_from_inputs) initialize(m);
    has_news |= react_at_once(m) || (s->is_fresh && !has_inputs(a));
    m->has_news = has_news;
    if (has_news || epi_domain_of(a) != EPI_DOMAIN_DE) send(m);
}

static void fire(epi_actor *a, void *state) {
    epi_eq_machine *m = epi_eq_machine_of(a);
    const epi_eq_state *s = state;
    const epi_step *step = m->plan->is_continuous ? epi_step_of(a) : NULL;
    m->stack.count = 0;
    m->is_lenient = step && step->early && step->stage > 0;
    epi_eq_forget(m);
    if (!step) {
        fire_discretely(m, s);
        return;
    }
    if (s->is_fresh && m->plan->starts_from_inputs) initialize(m);
    send(m);
    if (epi_inputs_known(a)) compute_rates(m, step);
}

/* Returns whether a delayed signal jumps. All are read before any window moves. */
static bool keep_pasts(epi_eq_machine *m) {
    const epi_eq_delay *delays = m->plan->delays.items;
    for (int i = 0; i < m->plan->delays.count; i++) {
        epi_eq_read(m, delays[i].input);
        if (!(epi_eq_read(m, delays[i].delay) >= 0))
            epi_eq_fail(m->a->cx, delays[i].at, "a delay must not be negative, and this is %g",
                        m->values[delays[i].delay]);
    }
    bool has_jumped = false;
    for (int i = 0; i < m->plan->delays.count; i++)
        has_jumped |= epi_past_commit(m->a, &m->pasts[i], m->values[delays[i].input],
                                      m->values[delays[i].delay], delays[i].is_fixed);
    return has_jumped;
}

/* The run ends a microstep after an assertion fails, so that the values at fault are recorded. */
static void commit(epi_actor *a, void *state) {
    epi_eq_machine *m = epi_eq_machine_of(a);
    const epi_eq_plan *plan = m->plan;
    epi_eq_state *s = state;
    if (s->failed > 0 && s->failed <= plan->clauses.count) epi_eq_fail_assertion(m, s->failed - 1);
    m->is_lenient = false;
    const bool has_begun =
        plan->is_continuous || m->has_news || epi_domain_of(a) != EPI_DOMAIN_DE || !s->is_fresh;
    if (has_begun) s->failed = 1 + epi_eq_broken_assertion(m);
    if (s->failed && !plan->is_timed) epi_eq_fail_assertion(m, s->failed - 1);
    if (plan->is_continuous) {
        keep_copies(m);
        for (int i = 0; i < plan->state_count; i++)
            epi_variable_set(&m->states[i], m->states[i].trial);
        epi_eq_observe(m, false);
        /* A solver takes a kink for a discontinuity only if it has a microstep. */
        const bool has_turned = epi_eq_follow_tracks(m) && epi_step_of(a)->size != 0;
        if (keep_pasts(m) || has_turned) epi_request_tag(a, epi_now(a), 1);
    }
    if (s->failed || (plan->is_continuous && epi_eq_react(m))) epi_request_tag(a, epi_now(a), 1);
    if (plan->reads_presence) observe_between_inputs(m);
    s->is_fresh = !has_begun;
    m->has_reacted = false;
    if (plan->is_timed) epi_eq_request_next(m);
}

epi_value epi_equations_set(epi_actor *a, int variable, epi_value index, epi_value v) {
    epi_eq_machine *m = epi_eq_machine_of(a);
    epi_ctx *cx = a->cx;
    const epi_eq_variable *target = &m->plan->variables.items[variable];
    const int size = epi_eq_size(target->shape), *places = &m->plan->places[target->first_cell];
    const int element = epi_is_present(index) ? epi_integer(cx, index) : -1;
    const bool is_many = v.kind == EPI_ARRAY || v.kind == EPI_MATRIX;
    if (epi_is_present(index) && (element < 0 || element >= size))
        epi_raise(cx, "the index is %d, and %s has the indices 0 to %d", element, target->name,
                  size - 1);
    if (is_many && epi_length(cx, v) != (element < 0 ? size : 1))
        epi_raise(cx, "%s cannot take %d values", target->name, epi_length(cx, v));
    double *numbers = EPI_NEW(cx, double, size);
    for (int i = 0; i < size; i++) {
        const double x = epi_eq_number(cx, is_many ? epi_items(cx, v)[element < 0 ? i : 0] : v);
        if (element < 0 || element == i)
            epi_eq_put(m, places[i], target->shape.is_boolean ? x != 0 : x);
        numbers[i] = epi_eq_stored(m, places[i]);
    }
    return epi_eq_token(cx, target->shape, numbers);
}

/* Steps */

static int variables(epi_actor *a, epi_variable **first) {
    *first = epi_eq_machine_of(a)->states;
    return ((const epi_eq_plan *)a->plan)->state_count;
}

static const char *variable_name(const epi_actor *a, int index) {
    const epi_eq_plan *plan = a->plan;
    return epi_format(a->cx, "%s%s", plan->prefix,
                      epi_eq_cell_name(a->cx, plan, plan->state_cells[index]));
}

/* A function whose sign changes where a node switches. */
static double guard_of(epi_eq_machine *m, const epi_eq_node *node) {
    const double x = epi_eq_read(m, node->operands[0]), y = epi_eq_read(m, node->operands[1]);
    if (node->op != EPI_OP_FLOOR && node->op != EPI_OP_FMOD) return x - y;
    const double turns = node->op == EPI_OP_FLOOR ? x : x / y, whole = floor(turns);
    return (fmod(whole, 2) == 0 ? 1 : -1) * (0x1p-20 + (turns - whole) * (1 + whole - turns));
}

static int guards(epi_actor *a, double *values) {
    epi_eq_machine *m = epi_eq_machine_of(a);
    const epi_ints *comparisons = &m->plan->comparisons;
    if (!m->plan->is_continuous) return 0;
    const bool was_lenient = m->is_lenient;
    m->is_lenient = true;
    for (int i = 0; values && i < comparisons->count; i++)
        values[i] = guard_of(m, &m->plan->nodes[comparisons->items[i]]);
    m->is_lenient = was_lenient;
    return comparisons->count;
}

/* Under Ptolemy II's solvers a step is halved until a condition turns within a short one. */
static bool turns(epi_eq_machine *m, int i) {
    const epi_eq_clause *clause = &m->plan->clauses.items[i];
    if (clause->trigger == EPI_EQ_ON_TIME || epi_eq_read(m, clause->active) == 0) return false;
    if (clause->trigger == EPI_EQ_ON_MEETING)
        return m->clauses[i].gap.previous * epi_eq_read(m, clause->gap) < 0;
    const bool holds = epi_eq_read(m, clause->test) != 0;
    if (clause->trigger == EPI_EQ_ON_CROSSING)
        return holds && m->clauses[i].gap.previous > clause->level;
    if (clause->trigger == EPI_EQ_ON_EDGE) return holds && epi_eq_stored(m, clause->memory) == 0;
    return holds != (clause->trigger == EPI_EQ_ON_FAILURE);
}

static double suggest(epi_actor *a) {
    const epi_eq_machine *m = epi_eq_machine_of(a);
    double longest = INFINITY;
    for (int i = 0; i < m->plan->delays.count; i++)
        longest = fmin(longest, m->pasts[i].window.longest.real);
    return longest;
}

static bool objects(epi_actor *a, double *size) {
    epi_eq_machine *m = epi_eq_machine_of(a);
    const epi_step *step = m->plan->is_continuous ? epi_step_of(a) : NULL;
    if (!step || step->locates) return false;
    bool is_too_long = step->size > suggest(a) + a->run->resolution;
    for (int i = 0; i < m->plan->state_count; i++)
        is_too_long |= !(m->states[i].error < step->tolerance);
    const double short_enough = fmax(0x1p-6 * step->tolerance, 4 * a->run->resolution);
    for (int i = 0; step->size > short_enough && i < m->plan->clauses.count; i++)
        is_too_long |= turns(m, i);
    if (is_too_long) *size = fmin(*size, step->size / 2);
    return is_too_long;
}

static void roll_back(epi_actor *a) {
    epi_eq_machine *m = epi_eq_machine_of(a);
    for (int i = 0; i < m->plan->state_count; i++)
        epi_variable_set(&m->states[i], m->states[i].committed);
}

static const epi_stepping stepping = {.variables = variables,
                                      .variable_name = variable_name,
                                      .guards = guards,
                                      .objects = objects,
                                      .suggest = suggest,
                                      .roll_back = roll_back};

const epi_class epi_equations_class = {
    .name = "epicycle.Equations",
    .short_name = "",
    .doc = "Holds the variables of its container's <equations>, and of those of its states. Write "
           "that element, in place of an entity of this class.",
    .traits = EPI_OPEN | EPI_EXTENSION,
    .added_ports = EPI_OPTIONAL | EPI_ANY,
    .state = EPI_SHAPE(epi_eq_state, 0, 4),
    .declare = declare,
    .prepare = prepare,
    .causality = causality,
    .start = start,
    .fire = fire,
    .commit = commit,
    .flush = epi_eq_flush,
    .release = epi_eq_release,
    .lower = epi_eq_lower,
    .tracing = &epi_eq_tracing,
    .stepping = &stepping,
};

const epi_class *const epi_equations_actors[] = {&epi_equations_class, NULL};
