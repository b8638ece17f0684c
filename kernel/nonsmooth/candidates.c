/* What may begin a phase: the guards of the latest event, and bodies that touch and hardly part. */
#include "kernel/nonsmooth/internal.h"

/* An event that comes this soon after another starts a count of so many that may be chatter. */
enum { QUICK = 100, LONG_FLIGHT = 1000000 /* ticks */, CHATTER_EVENTS = 6 };
/* A gap is negligible at so many times its rounding error, or an implicit method's tolerance. */
enum { ROUNDINGS = 1000, TOLERANCES = 30 };
enum { LIVELY = 1000 }; /* times a negligible speed */
#define NEGLIGIBLE_DRIFT 1e-10

static void begin(epi_nonsmooth *n) {
    if (n->tape) return;
    epi_arena *previous = epi_use_arena(n->cx, n->arena);
    epi_terms_begin(n, epi_tape_fork(n->cx, n->free->tape));
    epi_use_arena(n->cx, previous);
}

epi_nonsmooth *epi_nonsmooth_new(epi_ctx *cx, const epi_system *free,
                                 const epi_system *constrained) {
    epi_nonsmooth *n = EPI_NEW(cx, epi_nonsmooth, 1);
    *n = (epi_nonsmooth){cx, cx->arena, free, constrained};
    return n;
}

void epi_nonsmooth_begin(epi_nonsmooth *n, const epi_situation *now) {
    begin(n);
    n->now = now;
    epi_terms_at(n, memcpy(now->moved, now->x, (size_t)n->free->states.count * sizeof(double)));
}

static double *numbers(epi_ctx *cx, epi_list *list, int count) {
    epi_list_resize(cx, list, (epi_shape)EPI_SHAPE(double, 0, 0), count);
    return (double *)list->items;
}

void epi_nonsmooth_note(epi_nonsmooth *n, const epi_situation *now, const epi_crossing *crossings,
                        int count) {
    epi_nonsmooth_memory *m = now->memory;
    const epi_system *system = n->free;
    const epi_time elapsed = now->time - m->latest;
    m->chatter = elapsed <= QUICK ? CHATTER_EVENTS : m->chatter - (m->chatter > 0);
    if (!m->chatter || elapsed > LONG_FLIGHT) epi_list_clear(&m->crossed);
    if (elapsed > EPI_INSTANT) m->burst = 0;
    m->latest = now->time;
    m->has_jumped = false;
    epi_list_clear(&m->fired);
    if (!system->states.count) return;
    for (const epi_crossing *c = crossings; c < crossings + count; c++) {
        if (c->guard >= system->guards.count) continue;
        if (c->guard < 0) begin(n);
        *(epi_fired *)epi_list_push(n->cx, &m->fired, (epi_shape)EPI_SHAPE(epi_fired, 0, 0)) =
            (epi_fired){c->guard, c->from, c->guard < 0 ? epi_key_of(n, c->origin) : 0};
    }
    memcpy(numbers(n->cx, &m->before, system->states.count), now->x,
           (size_t)system->states.count * sizeof(double));
    double *held = numbers(n->cx, &m->held, m->chatter ? system->parameters.count : 0);
    for (int i = 0; i < epi_list_count(&m->held); i++)
        held[i] =
            system->registers[epi_tape_register(system->tape, system->parameters.items[i].term)];
}

/* Surfaces */

static epi_phase phase_of_switch(epi_nonsmooth *n, epi_term term, double sign) {
    const epi_tape_node *node = epi_tape_at(n->tape, term);
    epi_phase phase = {
        .origin = epi_key_of(n, term), .input = epi_key_of(n, node->operands[0]), .sign = sign};
    if (node->op == EPI_OP_FLOOR)
        phase.offset = rint(epi_term_value(n, node->operands[0]));
    else if (node->op >= EPI_OP_MIN)
        phase.level = epi_key_of(n, node->operands[1]);
    return phase;
}

epi_phase epi_phase_of(epi_nonsmooth *n, const epi_fired *f) {
    const double sign = f->from == EPI_BELOW ? -1 : 1;
    if (f->guard < 0) {
        const epi_term term = epi_term_of(n, f->origin);
        const epi_opcode op = epi_tape_at(n->tape, term)->op;
        if (!term || op == EPI_OP_FMOD) return (epi_phase){0};
        /* The guard of a min compares its operands the other way round. */
        return phase_of_switch(n, term, op == EPI_OP_MIN ? -sign : sign);
    }
    if (f->guard >= n->free->guards.count) return (epi_phase){0};
    const epi_system_guard *guard = &n->free->guards.items[f->guard];
    epi_phase phase = {
        .origin = epi_watch_key(n, guard), .level = epi_key_of(n, guard->level), .sign = sign};
    epi_term input = guard->input;
    for (double x; epi_tape_at(n->tape, input)->op == EPI_OP_SELECT;) {
        const epi_term *operands = epi_tape_at(n->tape, input)->operands;
        if (!epi_tape_is_constant(n->tape, operands[2], &x) || !isnan(x)) break;
        if (!phase.gate) phase.gate = epi_key_of(n, operands[0]);
        input = operands[1];
    }
    phase.input = epi_key_of(n, input);
    return phase;
}

epi_standing epi_standing_of(epi_nonsmooth *n, const epi_constraint *c) {
    const epi_situation *now = n->now;
    const epi_gradient normal = epi_term_gradient(n, c->gap);
    const epi_gradient of_phi = c->phi == c->gap ? normal : epi_term_gradient(n, c->phi);
    epi_standing s = {epi_term_value(n, c->gap), epi_term_value(n, c->phi),
                      .gap_tolerance = epi_tolerance_of(n, &normal),
                      .phi_tolerance = epi_tolerance_of(n, &of_phi)};
    double haste = 0;
    for (const epi_slope *part = of_phi.items; part < END(of_phi); part++) {
        const bool is_time = part->state == n->free->states.count;
        const double rate =
            is_time ? 1 : epi_term_value(n, n->constrained->states.items[part->state].rate);
        const double free =
            is_time ? 1 : epi_term_value(n, n->free->states.items[part->state].rate);
        s.drift += part->slope * rate;
        haste += fabs(part->slope) * fmax(fabs(rate), fabs(free));
    }
    const double instant = EPI_INSTANT * now->resolution;
    const double height = s.height = ROUNDINGS * epi_rounding_of(n, &normal) +
                                     (now->is_implicit ? TOLERANCES * s.gap_tolerance : 0);
    s.slow = haste * instant / 2 + ROUNDINGS * epi_rounding_of(n, &of_phi);
    s.slow += c->phase.order == 2 ? sqrt(2 * haste * height) : height;
    s.near = c->phase.order == 2 ? height + s.slow * instant : s.slow;
    const double reach = c->impact ? c->impact->reach : 0;
    s.near += reach;
    s.slow += sqrt(2 * reach * fmax(-s.drift, 0));
    /* A push that takes a second to cross the reach is left to rare impacts. */
    s.slack = NEGLIGIBLE_DRIFT * haste + reach;
    return s;
}

/* Contacts */

static bool is_in(const epi_gradient *gradient, int state) {
    for (int i = 0; i < gradient->count; i++)
        if (gradient->items[i].state == state) return true;
    return false;
}

/* A law that changes a velocity is of order 2, and one that only puts a state back of order 1. */
static epi_phase phase_of_law(epi_nonsmooth *n, const epi_impact *law) {
    const epi_gradient normal = epi_term_gradient(n, law->gap);
    const epi_gradient of_rate = epi_term_gradient(n, epi_rate_of(n, law->gap));
    epi_phase phase = {.input = epi_key_of(n, law->gap),
                       .gate = epi_key_of(n, law->active),
                       .sign = 1,
                       .kind = EPI_CONTACT,
                       .order = 1,
                       .is_declared = true,
                       .is_constraint = law->is_constraint};
    for (int i = 0; i < law->count; i++)
        if (is_in(&of_rate, law->states[i]) && !is_in(&normal, law->states[i])) phase.order = 2;
    phase.approach = 1000 * epi_tolerance_of(n, phase.order == 2 ? &of_rate : &normal) + 1e-100;
    return phase;
}

static bool is_same(const epi_phase *a, const epi_phase *b) {
    return a->input == b->input && a->level == b->level && a->offset == b->offset;
}

/* The force will act as the impulse did: along the normal, on each state by its own mobility. */
static void add_pushes(epi_nonsmooth *n, epi_phase *phase, epi_term phi, double change) {
    const double *before = (const double *)n->now->memory->before.items;
    const epi_gradient normal = epi_term_gradient(n, phi);
    const epi_gradient positions = epi_term_gradient(n, epi_term_of(n, phase->input));
    for (const epi_slope *s = normal.items; s < END(normal); s++)
        if (s->state < n->free->states.count && n->x[s->state] != before[s->state] &&
            !is_in(&positions, s->state))
            epi_add_part(n, phase,
                         (epi_phase_part){
                             EPI_PART_PUSH, s->state,
                             .values = {(n->x[s->state] - before[s->state]) / change / s->slope}});
}

/* Its index among the resets, or their count. */
static int find_reset(epi_nonsmooth *n, const epi_phase *phase) {
    const epi_list *resets = &n->now->memory->resets;
    int *hint = &n->facts[epi_term_of(n, phase->input)].reset;
    int i =
        *hint && *hint <= epi_list_count(resets) && is_same(epi_list_at(resets, *hint - 1), phase)
            ? *hint - 1
            : 0;
    while (i < epi_list_count(resets) && !is_same(epi_list_at(resets, i), phase)) i++;
    *hint = i + 1;
    return i;
}

/* Nothing is to be learnt from a known contact that is far from rest. */
static bool is_lively(epi_nonsmooth *n, const epi_phase *phase) {
    const epi_list *resets = &n->now->memory->resets;
    const int i = find_reset(n, phase);
    if (i == epi_list_count(resets)) return false;
    const double phi = epi_term_value(n, epi_rate_of(n, epi_term_of(n, phase->input))) -
                       epi_term_value(n, epi_rate_of(n, epi_term_of(n, phase->level)));
    return fabs(phi) > ((const epi_phase *)epi_list_at(resets, i))->lively;
}

static void remember(epi_nonsmooth *n, const epi_phase *phase) {
    epi_list *resets = &n->now->memory->resets;
    const int i = find_reset(n, phase);
    *(int *)epi_list_push(n->cx, &n->now->memory->bounced, (epi_shape)EPI_SHAPE(int, 0, 0)) = i;
    *(epi_phase *)(i < epi_list_count(resets) ? epi_list_at(resets, i)
                                              : epi_list_push(n->cx, resets, EPI_PHASE_SHAPE)) =
        *phase;
}

/* Whether a comparison changes just where a bounce has passed through rest, `share` of its way. */
static bool tests_approach(epi_nonsmooth *n, const epi_constraint *c, epi_term comparison,
                           double share) {
    const double *before = (const double *)n->now->memory->before.items;
    const double slow = epi_standing_of(n, c).slow;
    const epi_term *x = epi_tape_at(n->tape, comparison)->operands;
    const double late = epi_term_value(n, x[0]) - epi_term_value(n, x[1]);
    epi_terms_at(n, before);
    const double early = epi_term_value(n, x[0]) - epi_term_value(n, x[1]),
                 speed = epi_term_value(n, c->phi);
    epi_terms_at(n, n->now->moved);
    const double way = share * (late - early);
    return fabs((early + way) / way) <= 1e-7 + slow / fabs(speed);
}

/* A reset that turns an approach back, no faster than it came, would do so again and again. One
 * that only halts it is no constraint, unless its condition also asks for an approach. `partner` is
 * the rest of that condition, or 0. */
/* Whether a jump has reached the rate of a term, as far as a word of bits can tell. */
static bool may_have_turned(epi_nonsmooth *n, epi_term term) {
    const int count = n->free->states.count;
    if (count >= 64) return true;
    if (!n->facts[term].pulls) {
        const epi_term rate = epi_rate_of(n, term), *cone;
        uint64_t pulls = 1;
        for (int i = epi_tape_cone(n->tape, &rate, 1, &cone); i-- > 0;)
            pulls |= UINT64_C(1) << epi_facts_of(n, cone[i])->state;
        n->facts[term].pulls = pulls;
    }
    const double *before = (const double *)n->now->memory->before.items;
    for (uint64_t rest = n->facts[term].pulls >> 1; rest; rest &= rest - 1)
        if (before[__builtin_ctzll(rest)] != n->now->moved[__builtin_ctzll(rest)]) return true;
    return false;
}

static void watch_bounce(epi_nonsmooth *n, epi_phase phase, epi_term partner) {
    const epi_term input = epi_term_of(n, phase.input);
    const int impact = n->facts[input].impact;
    const epi_impact *law = impact ? &n->free->impacts.items[impact - 1] : NULL;
    if (law && law->is_constraint) return;
    if (!may_have_turned(n, input) && !may_have_turned(n, epi_term_of(n, phase.level))) return;
    phase.kind = EPI_CONTACT;
    phase.order = 2;
    epi_constraint c;
    if (!epi_constraint_of(n, &phase, &c)) return;
    epi_terms_at(n, (const double *)n->now->memory->before.items);
    const double before = epi_term_value(n, c.phi), was = epi_term_value(n, c.gap);
    const bool is_partner_true = epi_term_value(n, partner) != 0;
    epi_terms_at(n, n->now->moved);
    if (partner && before > 0) phase.sign = -phase.sign;
    if (before * phase.sign * c.phase.sign >= 0) return;
    const double after = epi_term_value(n, c.phi), gap = epi_term_value(n, c.gap);
    const double restitution = -after / before;
    if (!(restitution > -1e-6) || restitution > 1 + 1e-9 ||
        fabs(gap) > 2 * fabs(was) + EPI_INSTANT * n->now->resolution * fabs(before))
        return;
    phase.is_constraint = partner && tests_approach(n, &c, partner, 1 / (1 + restitution));
    if (!phase.is_constraint && (restitution <= 0 || (partner && !is_partner_true))) return;
    if (!phase.is_constraint && partner) phase.gate = epi_key_of(n, partner);
    if (law)
        phase = phase_of_law(n, law);
    else
        add_pushes(n, &phase, c.phi, after - before);
    phase.depth = EPI_INSTANT * n->now->resolution * fabs(before);
    phase.lively = LIVELY * epi_standing_of(n, &c).slow;
    if (phase.order == 2 && (law || phase.parts.count)) remember(n, &phase);
}

void epi_watch_bounces(epi_nonsmooth *n) {
    const epi_list *all = &n->now->memory->fired;
    for (int i = 0; i < epi_list_count(all); i++) {
        const epi_fired *f = epi_list_at(all, i);
        const epi_phase phase = epi_phase_of(n, f);
        const epi_term partner = f->guard < 0 ? n->facts[epi_term_of(n, f->origin)].partner : 0;
        const epi_phase other = partner ? phase_of_switch(n, partner, 1) : (epi_phase){0};
        if (is_lively(n, &phase) || (partner && is_lively(n, &other))) continue;
        if (phase.input) watch_bounce(n, phase, partner);
        if (partner) watch_bounce(n, other, epi_term_of(n, f->origin));
    }
}

static void add_if_touching(epi_nonsmooth *n, epi_constraints *set, const epi_phase *phase,
                            double speed) {
    for (int k = 0; k < set->all.count; k++)
        if (is_same(&set->all.items[k].phase, phase)) return;
    epi_constraint c;
    if (!epi_constraint_of(n, phase, &c) || (c.gate && epi_term_value(n, c.gate) == 0)) return;
    const epi_standing s = epi_standing_of(n, &c);
    const double reach = s.near + speed * EPI_INSTANT * n->now->resolution;
    /* A body that has gone through a mere reset is free. */
    if (!(s.gap <= reach) ||
        (!phase->is_constraint && s.gap < -reach - phase->depth - 1000 * s.gap_tolerance))
        return;
    /* An impact is found a little too deep, and a rebound that cannot climb out of that is the
     * last. */
    const bool is_trapped = !phase->is_constraint && s.phi > 0 && s.gap < 0 &&
                            s.gap >= -phase->depth && s.phi * s.phi <= 4 * s.drift * s.gap;
    if (speed == 0 && !is_trapped && (phase->order == 2 ? fabs(s.phi) : s.phi) > s.slow) return;
    for (int k = 0; !phase->is_declared && k < set->all.count; k++)
        if (epi_share_surface(n, set->all.items[k].gap, c.gap)) return;
    EPI_APPEND(n->cx, set->all, c);
}

void epi_add_touching(epi_nonsmooth *n, epi_constraints *set, bool all, double speed) {
    const epi_system *system = n->free;
    for (const epi_impact *law = system->impacts.items; law < END(system->impacts); law++) {
        if (!law->is_constraint || !(all || epi_may_touch(system, law))) continue;
        const epi_phase phase = phase_of_law(n, law);
        add_if_touching(n, set, &phase, speed);
    }
    const epi_list *resets = &n->now->memory->resets, *bounced = &n->now->memory->bounced;
    for (int i = 0; i < epi_list_count(all ? resets : bounced); i++) {
        const epi_phase *phase = epi_list_at(resets, all ? i : *(int *)epi_list_at(bounced, i));
        add_if_touching(n, set, phase, speed);
    }
}
