/* Setting a solver up: from the engine's lowering to rates, switches and guards. */
#include "directors/continuous/accurate/solver.h"

#include "kernel/tape/graph.h"

typedef struct {
    epi_ctx *cx;
    epi_solver *solver;
    epi_lowering *l;
    const epi_survey *survey;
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

static void add_watchers(builder *b, const epi_lowered_child *child) {
    for (int i = 0; i < child->watchers.count; i++) {
        const epi_watcher *w = &child->watchers.items[i];
        epi_term input = b->copy.frozen[w->input];
        const epi_term needed = take_off_gate(b, &input);
        const epi_term term =
            epi_tape_op(b->copy.tape, EPI_OP_SUBTRACT, input, b->copy.frozen[w->level], 0);
        const unsigned from = (w->direction == EPI_FALLING ? 0 : EPI_BELOW) |
                              (w->direction == EPI_RISING ? 0 : EPI_ABOVE);
        if (varies(b, term))
            EPI_APPEND(b->cx, b->solver->watch.guards,
                       (epi_guard){term, needed, .from = from, .actor = (epi_actor *)w->actor});
    }
}

static void add_switches(builder *b) {
    for (int i = 0; i < b->copy.switches.count; i++) {
        const epi_switch *s = &b->copy.switches.items[i];
        EPI_APPEND(b->cx, b->solver->watch.guards,
                   (epi_guard){s->guard, s->needed, s->op, .jumps = b->survey->jumps[s->origin],
                               .actor = b->survey->owners[s->origin]});
    }
}

static int place_of(const builder *b, epi_term term) {
    return epi_tape_register(b->copy.tape, term);
}

static epi_program *rate_program(builder *b, const epi_term *version, int **places) {
    const epi_ode *ode = &b->solver->ode;
    epi_ints results = {0};
    *places = EPI_NEW(b->cx, int, ode->stride);
    for (int i = 0; i < ode->n; i++)
        epi_updater_route(b->solver->updater, version[b->l->variables.items[i].rate], *places + i,
                          &results);
    return epi_tape_moving_program(b->copy.tape, results.items, results.count);
}

static epi_program *plain_rate_program(builder *b) {
    const int count = b->solver->ode.n;
    epi_term *terms = EPI_NEW(b->cx, epi_term, count);
    for (int i = 0; i < count; i++) terms[i] = b->copy.frozen[b->l->variables.items[i].rate];
    return epi_tape_program(b->copy.tape, terms, count);
}

static void make_programs(builder *b) {
    epi_solver *solver = b->solver;
    for (epi_term term = 1; term < epi_tape_size(b->l->tape); term++)
        if (b->copy.frozen[term] && epi_tape_at(b->l->tape, term)->op == EPI_OP_HELD)
            EPI_APPEND(b->cx, solver->holds,
                       (epi_transfer){epi_tape_register(b->l->tape, term),
                                      place_of(b, b->copy.frozen[term]), b->copy.frozen[term]});
    solver->rates = rate_program(b, b->copy.frozen, &solver->rate_places);
    if (solver->method == &epi_bdf) solver->plain_rates = plain_rate_program(b);
    if (!b->copy.switches.count) return;

    epi_ints live = {0};
    for (int i = 0; i < b->copy.switches.count; i++) {
        const epi_switch *s = &b->copy.switches.items[i];
        EPI_APPEND(b->cx, live, s->live);
        EPI_APPEND(b->cx, solver->switches,
                   (epi_transfer){place_of(b, s->live), place_of(b, s->held), s->held});
    }
    solver->switch_values = epi_tape_moving_program(b->copy.tape, live.items, live.count);
    for (int i = 0; i < solver->ode.n && !solver->live_rates; i++)
        if (place_of(b, b->copy.live[b->l->variables.items[i].rate]) != solver->rate_places[i])
            solver->live_rates = rate_program(b, b->copy.live, &solver->live_rate_places);
}

static void copy_tape(builder *b) {
    epi_solver *solver = b->solver;
    epi_watch_list *watch = &solver->watch;
    b->copy = epi_tape_smooth(b->cx, b->l->tape, b->survey->roots.items, b->survey->roots.count);
    watch->tape = b->copy.tape;
    for (int i = 0; i < b->l->director->child_count; i++) add_watchers(b, &b->l->children[i]);
    add_switches(b);
    /* The solver's vector of states is the registers themselves, padding and all. */
    for (int i = b->l->variables.count; i < solver->ode.stride; i++)
        epi_tape_leaf(watch->tape, EPI_OP_STATE);
    const epi_term time = epi_tape_leaf(watch->tape, EPI_OP_TIME);
    watch->registers = epi_tape_seal(watch->tape);
    solver->updater = epi_updater_new(watch->tape, watch->registers);
    watch->time_place = place_of(b, time);
    solver->ode.x = watch->registers + 1;
    epi_watch_prepare(b->cx, watch);
}

static void set_tolerances(epi_solver *solver) {
    const epi_actor *self = solver->engine->self;
    const epi_settings *settings = &self->run->settings;
    const double given = epi_given_tolerance(self);
    const double rtol = given > 0 ? given : solver->method->rtol;
    const double atol = given > 0 ? given : solver->method->atol;
    /* Rounding alone is more than a smaller relative tolerance would allow. */
    solver->ode.rtol = fmax(settings->rtol > 0 ? settings->rtol : rtol, 1e-15);
    solver->ode.atol = settings->atol > 0 ? settings->atol : atol;
}

epi_solver *epi_solver_of(epi_engine *e, const epi_method *method) {
    if (e->workspace) return e->workspace;
    epi_ctx *cx = e->self->cx;
    epi_arena *heap = epi_use_arena(cx, &e->arena);
    epi_solver *solver = EPI_NEW(cx, epi_solver, 1);
    /* GSL cannot step no states at all. */
    *solver = (epi_solver){{cx, e->count, epi_stride_of(e->count)},
                           .method = e->count || !method->order ? method : &epi_dopri5,
                           .engine = e};
    set_tolerances(solver);
    solver->survey = epi_survey_of(e->lowering);
    builder b = {cx, solver, e->lowering, &solver->survey};
    copy_tape(&b);
    make_programs(&b);
    epi_solver_connect(solver);
    epi_ode_step_create(&solver->step, solver->method, &solver->ode);
    epi_use_arena(cx, heap);
    return e->workspace = solver;
}
