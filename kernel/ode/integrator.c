/* Setting an integrator up: from a system to programs for its rates, switches and guards. */
#include "kernel/ode/integrator.h"

#include "kernel/tape/sums.h"

typedef struct {
    epi_ctx *cx;
    epi_integrator *it;
    const epi_system *system;
    epi_smoothed copy;
} builder;

static bool varies(const builder *b, epi_term term) {
    return epi_tape_at(b->copy.tape, term)->varies;
}

/* For an input that is NaN unless a condition holds: leaves the rest, and returns the condition. */
static epi_term take_off_gate(const builder *b, epi_term *input) {
    const epi_tape_node *node = epi_tape_at(b->copy.tape, *input);
    double otherwise;
    if (node->op != EPI_OP_SELECT || varies(b, node->operands[0]) ||
        !epi_tape_is_constant(b->copy.tape, node->operands[2], &otherwise) || !isnan(otherwise))
        return 0;
    *input = node->operands[1];
    return node->operands[0];
}

/* A condition changes only where one of its comparisons does, and those are switches. */
static void add_crossings(builder *b) {
    for (int i = 0; i < b->system->guards.count; i++) {
        const epi_system_guard *g = &b->system->guards.items[i];
        if (!g->from) continue;
        epi_term term = b->copy.frozen[g->input];
        const epi_term needed = take_off_gate(b, &term);
        if (g->level)
            term = epi_tape_op(b->copy.tape, EPI_OP_SUBTRACT, term, b->copy.frozen[g->level], 0);
        term = epi_tape_unroll(b->copy.tape, term);
        if (varies(b, term))
            EPI_APPEND(b->cx, b->it->watch.guards,
                       (epi_guard){term, needed, .from = g->from, .owner = g->owner, .index = i});
    }
}

static void add_switches(builder *b) {
    const epi_system *system = b->system;
    for (int i = 0; i < b->copy.switches.count; i++) {
        const epi_switch *s = &b->copy.switches.items[i];
        EPI_APPEND(b->cx, b->it->watch.guards,
                   (epi_guard){s->guard, s->needed, s->op,
                               .jumps = system->jumps && system->jumps[s->origin],
                               .owner = system->owners ? system->owners[s->origin] : NULL,
                               .index = -1, .origin = s->origin});
    }
}

static int place_of(const builder *b, epi_term term) {
    return epi_tape_register(b->copy.tape, term);
}

static epi_program *rate_program(builder *b, const epi_term *version, int **places) {
    const epi_ode *ode = &b->it->ode;
    epi_ints results = {0};
    *places = EPI_NEW(b->cx, int, ode->stride);
    for (int i = 0; i < ode->n; i++) {
        const epi_term rate = version[b->system->states.items[i].rate];
        (*places)[i] = place_of(b, rate);
        if (b->it->updater)
            epi_updater_route(b->it->updater, rate, *places + i, &results);
        else
            EPI_APPEND(b->cx, results, rate);
    }
    return (version == b->copy.frozen ? epi_tape_busy_program : epi_tape_moving_program)(
        b->copy.tape, results.items, results.count);
}

static void make_programs(builder *b) {
    epi_integrator *it = b->it;
    const epi_tape *original = b->system->tape;
    for (epi_term term = 1; term < epi_tape_size(original); term++)
        if (b->copy.frozen[term] && epi_tape_at(original, term)->op == EPI_OP_HELD)
            EPI_APPEND(b->cx, it->holds,
                       (epi_transfer){epi_tape_register(original, term),
                                      place_of(b, b->copy.frozen[term]), b->copy.frozen[term]});
    it->rates = rate_program(b, b->copy.frozen, &it->rate_places);
    if (!b->copy.switches.count) return;

    epi_ints live = {0};
    for (int i = 0; i < b->copy.switches.count; i++) {
        const epi_switch *s = &b->copy.switches.items[i];
        EPI_APPEND(b->cx, live, s->live);
        EPI_APPEND(b->cx, it->switches,
                   (epi_transfer){place_of(b, s->live), place_of(b, s->held), s->held});
    }
    it->switch_values = epi_tape_moving_program(b->copy.tape, live.items, live.count);
    for (int i = 0; i < it->ode.n && !it->live_rates; i++)
        if (place_of(b, b->copy.live[b->system->states.items[i].rate]) != it->rate_places[i])
            it->live_rates = rate_program(b, b->copy.live, &it->live_rate_places);
}

/* On a short tape, computing them all is faster than finding those that a change reaches. */
static void keep_steady_terms(builder *b) {
    enum { SHORT_TAPE = 160 };
    const epi_watch_list *watch = &b->it->watch;
    if (epi_tape_size(watch->tape) > SHORT_TAPE) {
        b->it->updater = epi_updater_of_holds(watch->tape, watch->registers);
        return;
    }
    epi_ints terms = {0};
    for (epi_term term = 1; term < epi_tape_size(watch->tape); term++)
        if (!varies(b, term) && !epi_op_is_leaf(epi_tape_at(watch->tape, term)->op))
            EPI_APPEND(b->cx, terms, term);
    if (!terms.count) return;
    b->it->steady = epi_tape_program(watch->tape, terms.items, terms.count);
    epi_program_run(b->it->steady, watch->registers);
}

static void copy_tape(builder *b) {
    epi_integrator *it = b->it;
    epi_watch_list *watch = &it->watch;
    b->copy = epi_system_smooth(b->cx, b->system);
    watch->tape = b->copy.tape;
    it->copies = b->copy.frozen;
    it->live_copies = b->copy.live;
    add_crossings(b);
    add_switches(b);
}

static void seal_tape(builder *b) {
    epi_integrator *it = b->it;
    epi_watch_list *watch = &it->watch;
    /* The vector of states is the registers themselves, padding and all. */
    for (int i = it->ode.n; i < it->ode.stride; i++) epi_tape_leaf(watch->tape, EPI_OP_STATE);
    const epi_term time = epi_tape_leaf(watch->tape, EPI_OP_TIME);
    watch->registers = epi_tape_seal(watch->tape);
    keep_steady_terms(b);
    watch->time_place = place_of(b, time);
    it->ode.x = watch->registers + 1;
    epi_watch_prepare(b->cx, watch);
}

/* States that make a term zero by being so. A few are enough. */
enum { MOST_FACTORS = 3, ALWAYS_ZERO = -1 };
typedef struct {
    epi_term states[MOST_FACTORS];
    int count;
} factors;

static bool has_factor(const factors *f, epi_term state) {
    for (int k = 0; k < f->count; k++)
        if (f->states[k] == state) return true;
    return false;
}

static factors combine(factors a, factors b, bool is_product) {
    if (a.count == ALWAYS_ZERO) return is_product ? a : b;
    if (b.count == ALWAYS_ZERO) return is_product ? b : a;
    factors result = is_product ? a : (factors){0};
    for (int k = 0; k < b.count && result.count < MOST_FACTORS; k++)
        if (has_factor(&a, b.states[k]) != is_product) result.states[result.count++] = b.states[k];
    return result;
}

static factors factors_of(const epi_tape *tape, epi_term term, const factors *known) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    const epi_term *x = node->operands;
    double power;
    switch (node->op) {
    case EPI_OP_CONSTANT: return (factors){.count = node->value == 0 ? ALWAYS_ZERO : 0};
    case EPI_OP_STATE: return (factors){{term}, 1};
    case EPI_OP_MULTIPLY: return combine(known[x[0]], known[x[1]], true);
    case EPI_OP_ADD:
    case EPI_OP_SUBTRACT: return combine(known[x[0]], known[x[1]], false);
    case EPI_OP_SELECT: return combine(known[x[1]], known[x[2]], false);
    case EPI_OP_SUM:
    case EPI_OP_DIVIDE: return known[x[0]];
    case EPI_OP_POW:
        return epi_tape_is_constant(tape, x[1], &power) && power >= 1 ? known[x[0]] : (factors){0};
    default: return (factors){0};
    }
}

static void study_rates(builder *b) {
    epi_integrator *it = b->it;
    const epi_system_state *states = b->system->states.items;
    epi_tape *tape = b->copy.tape;
    for (int i = 0; i < it->ode.n; i++)
        EPI_APPEND(b->cx, it->rate_terms, b->copy.frozen[states[i].rate]);
    factors *known =
        it->ode.tolerances.is_strict ? EPI_NEW(b->cx, factors, epi_tape_size(tape)) : NULL;
    const epi_term *cone;
    const int size = known ? epi_tape_any_cone(tape, it->rate_terms.items, it->ode.n, &cone) : 0;
    for (int i = 0; i < size; i++) known[cone[i]] = factors_of(tape, cone[i], known);
    epi_scale_hint *hints = EPI_NEW(b->cx, epi_scale_hint, it->ode.n);
    for (int i = 0; i < it->ode.n; i++) {
        const bool is_proportional =
            known && has_factor(&known[it->rate_terms.items[i]], b->copy.frozen[states[i].state]);
        hints[i] = (epi_scale_hint){states[i].nominal, is_proportional, states[i].is_external};
        it->ode.is_external |= states[i].is_external;
    }
    it->ode.hints = hints;
    if (known) epi_discard(known, (size_t)epi_tape_size(tape) * sizeof *known);
}

static void find_pulses(builder *b) {
    epi_ints roots = {0};
    for (int i = 0; i < b->it->ode.n; i++) EPI_APPEND(b->cx, roots, b->it->rate_terms.items[i]);
    for (int i = 0; i < b->system->outputs.count; i++)
        EPI_APPEND(b->cx, roots, b->copy.frozen[b->system->outputs.items[i]]);
    epi_pulses_find(b->it, &roots);
}

void epi_integrator_init(epi_integrator *it, epi_ctx *cx, const epi_system *system,
                         const epi_solver *solver, epi_tolerances tolerances, double resolution) {
    const int n = system->states.count;
    /* The libraries cannot step no states at all. */
    if (!n && solver->method->order) solver = &epi_solvers[EPI_DOPRI5];
    *it =
        (epi_integrator){{cx, cx->arena, n, epi_stride_of(n), resolution, .tolerances = tolerances},
                         .system = system,
                         .solver = solver,
                         .method = solver->method};
    builder b = {cx, it, system};
    copy_tape(&b);
    study_rates(&b);
    if (solver->method->order) find_pulses(&b);
    if (solver->is_implicit || solver->stiff_method) epi_kinks_find(it, &b.copy);
    seal_tape(&b);
    make_programs(&b);
    epi_pulses_prepare(it);
    epi_integrator_connect(it);
    epi_integrator_unroll(it);
    epi_ode_step_create(&it->step, &it->ode);
}
