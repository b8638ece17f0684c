/* Setting a solver up: from the engine's lowering to rates, switches and guards. */
#include "directors/continuous/accurate/solver.h"

#include "kernel/tape/graph.h"

typedef struct {
    epi_ctx *cx;
    epi_solver *solver;
    epi_lowering *l;
    epi_ints roots, seen; /* all terms that matter; those that restless actors read */
    epi_actor **owners;   /* by term of the engine's tape */
    epi_smoothed copy;
} builder;

static void add_root(builder *b, epi_term term, const epi_actor *owner) {
    EPI_APPEND(b->cx, b->roots, term);
    if (owner && !b->owners[term]) b->owners[term] = (epi_actor *)owner;
}

static void find_restless(builder *b, epi_actor *a) {
    const epi_stepping *stepping = a->def->stepping;
    if (stepping && stepping->guards) EPI_APPEND(b->cx, b->solver->guarded, a);
    for (int i = 0; epi_shares_steps(a) && i < a->child_count; i++)
        find_restless(b, a->children[i]);
}

static void survey_child(builder *b, epi_actor *actor) {
    const epi_lowered_child *child = &b->l->children[actor->rank];
    for (int i = 0; i < child->alarms.count; i++)
        add_root(b, child->alarms.items[i].condition, child->alarms.items[i].actor);
    for (int i = 0; i < child->watchers.count; i++) {
        add_root(b, child->watchers.items[i].input, child->watchers.items[i].actor);
        add_root(b, child->watchers.items[i].level, NULL);
    }
    for (int i = child->first_variable; i < child->first_variable + child->variable_count; i++) {
        add_root(b, b->l->variables.items[i].rate, b->l->variables.items[i].actor);
        if (!child->is_described) EPI_APPEND(b->cx, b->solver->restless_states, i);
    }
    if (child->is_described) return;
    find_restless(b, actor);
    if (actor->def->stepping && actor->def->stepping->suggest)
        EPI_APPEND(b->cx, b->solver->suggesting, actor);
}

static bool is_restless(const builder *b, const epi_actor *a) {
    while (a != b->l->director && a->parent && a->parent != b->l->director) a = a->parent;
    return a == b->l->director || (a->parent && b->l->children[a->rank].restless);
}

/* A signal's term belongs to the actor that computed it, and not to one that passed it on. */
static void survey_signal(builder *b, int receiver) {
    epi_run *run = b->l->director->run;
    const epi_term term = epi_lower_channel(b->l, &run->channels[receiver]).term;
    const epi_ints *senders = &run->model->receivers.items[receiver].senders;
    if (!term || !senders->count) return;
    epi_actor *sender = &run->actors[run->model->senders.items[senders->items[0]].at.unit];
    bool passes_on = sender->inside;
    for (int i = 0; !b->owners[term] && !passes_on && i < sender->input_count; i++)
        passes_on = epi_lower_channel(b->l, &sender->inputs[i]).term == term;
    if (!passes_on && !b->owners[term]) b->owners[term] = sender;
    if (!is_restless(b, run->channels[receiver].reader)) return;
    add_root(b, term, NULL);
    EPI_APPEND(b->cx, b->seen, term);
}

static void survey(builder *b) {
    const int size = epi_tape_size(b->l->tape);
    b->owners = EPI_NEW(b->cx, epi_actor *, size + 1);
    for (int i = 0; i < b->l->receivers; i++) survey_signal(b, b->l->first_receiver + i);
    for (int i = 0; i < b->l->director->child_count; i++)
        survey_child(b, b->l->director->children[i]);
    /* An actor makes its inner terms just before those that it declares. */
    b->owners[size] = b->l->director;
    for (int term = size - 1; term > 0; term--)
        if (!b->owners[term]) b->owners[term] = b->owners[term + 1];
}

static bool varies(const builder *b, epi_term term) {
    return epi_tape_at(b->copy.tape, term)->varies;
}

static void add_watchers(builder *b, const epi_lowered_child *child) {
    for (int i = 0; i < child->watchers.count; i++) {
        const epi_watcher *w = &child->watchers.items[i];
        const epi_term term = epi_tape_op(b->copy.tape, EPI_OP_SUBTRACT, b->copy.frozen[w->input],
                                          b->copy.frozen[w->level], 0);
        const unsigned from = (w->direction == EPI_FALLING ? 0 : EPI_BELOW) |
                              (w->direction == EPI_RISING ? 0 : EPI_ABOVE);
        if (varies(b, term))
            EPI_APPEND(b->cx, b->solver->watch.guards,
                       (epi_guard){term, .from = from, .actor = (epi_actor *)w->actor});
    }
}

static void add_switches(builder *b) {
    bool *is_seen = EPI_NEW(b->cx, bool, epi_tape_size(b->l->tape));
    const epi_term *cone;
    for (int i = epi_tape_cone(b->l->tape, b->seen.items, b->seen.count, &cone); i-- > 0;)
        is_seen[cone[i]] = true;
    for (int i = 0; i < b->copy.switches.count; i++) {
        const epi_switch *s = &b->copy.switches.items[i];
        const epi_opcode op = epi_tape_at(b->l->tape, s->origin)->op;
        const bool is_kink = op == EPI_OP_ABS || op == EPI_OP_MIN || op == EPI_OP_MAX;
        EPI_APPEND(b->cx, b->solver->watch.guards,
                   (epi_guard){s->guard, s->needed, s->op, .jumps = is_seen[s->origin] && !is_kink,
                               .actor = b->owners[s->origin]});
    }
}

static int place_of(const builder *b, epi_term term) {
    return epi_tape_register(b->copy.tape, term);
}

static epi_program *rate_program(builder *b, const epi_term *version, int **places) {
    const epi_ode *ode = &b->solver->ode;
    epi_term *terms = EPI_NEW(b->cx, epi_term, ode->n);
    *places = EPI_NEW(b->cx, int, ode->stride);
    for (int i = 0; i < ode->n; i++) {
        terms[i] = version[b->l->variables.items[i].rate];
        (*places)[i] = place_of(b, terms[i]);
    }
    return epi_tape_program(b->copy.tape, terms, ode->n);
}

static void make_programs(builder *b) {
    epi_solver *solver = b->solver;
    for (epi_term term = 1; term < epi_tape_size(b->l->tape); term++)
        if (b->copy.frozen[term] && epi_tape_at(b->l->tape, term)->op == EPI_OP_HELD)
            EPI_APPEND(b->cx, solver->holds,
                       (epi_transfer){epi_tape_register(b->l->tape, term),
                                      place_of(b, b->copy.frozen[term])});
    solver->rates = rate_program(b, b->copy.frozen, &solver->rate_places);
    if (!b->copy.switches.count) return;

    epi_ints live = {0};
    for (int i = 0; i < b->copy.switches.count; i++) {
        const epi_switch *s = &b->copy.switches.items[i];
        EPI_APPEND(b->cx, live, s->live);
        EPI_APPEND(b->cx, solver->switches,
                   (epi_transfer){place_of(b, s->live), place_of(b, s->held)});
    }
    solver->switch_values = epi_tape_program(b->copy.tape, live.items, live.count);
    for (int i = 0; i < solver->ode.n && !solver->live_rates; i++)
        if (place_of(b, b->copy.live[b->l->variables.items[i].rate]) != solver->rate_places[i])
            solver->live_rates = rate_program(b, b->copy.live, &solver->live_rate_places);
}

static void copy_tape(builder *b) {
    epi_solver *solver = b->solver;
    epi_watch_list *watch = &solver->watch;
    b->copy = epi_tape_smooth(b->cx, b->l->tape, b->roots.items, b->roots.count);
    watch->tape = b->copy.tape;
    for (int i = 0; i < b->l->director->child_count; i++) add_watchers(b, &b->l->children[i]);
    add_switches(b);
    /* The solver's vector of states is the registers themselves, padding and all. */
    for (int i = b->l->variables.count; i < solver->ode.stride; i++)
        epi_tape_leaf(watch->tape, EPI_OP_STATE);
    const epi_term time = epi_tape_leaf(watch->tape, EPI_OP_TIME);
    watch->registers = epi_tape_seal(watch->tape);
    watch->time_place = place_of(b, time);
    solver->ode.x = watch->registers + 1;
    epi_watch_prepare(b->cx, watch);
}

/* The least errorTolerance that the model gives, here or in a nested director. */
static double least_tolerance(const epi_actor *a) {
    double least = INFINITY;
    if (a->def->directing->domain == EPI_DOMAIN_CONTINUOUS && epi_is_given(a, EPI_ERROR_TOLERANCE))
        least = epi_param_real(a, EPI_ERROR_TOLERANCE);
    for (int i = 0; i < a->child_count; i++)
        if (epi_shares_steps(a->children[i])) least = fmin(least, least_tolerance(a->children[i]));
    return least;
}

static void set_tolerances(epi_solver *solver) {
    const epi_actor *self = solver->engine->self;
    const epi_settings *settings = &self->run->settings;
    const double given = epi_is_given(self, EPI_ERROR_TOLERANCE) ? least_tolerance(self) : 0;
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
    builder b = {cx, solver, e->lowering};
    survey(&b);
    copy_tape(&b);
    make_programs(&b);
    epi_solver_connect(solver);
    epi_leap_create(&solver->leap, solver->method, &solver->ode);
    epi_use_arena(cx, heap);
    return e->workspace = solver;
}
