/* Between iterations: looking after the phases in force, and for new ones. */
#include "kernel/nonsmooth/internal.h"

enum { DRIFT = 4 }; /* tolerances, beyond which it is removed */

static epi_constraints *in_force(epi_nonsmooth *n) {
    const epi_list *phases = &n->now->memory->phases;
    if (!n->in_force) {
        epi_arena *previous = epi_use_arena(n->cx, n->arena);
        n->in_force = EPI_NEW(n->cx, epi_constraints, 1);
        epi_constraint c;
        for (int k = 0; k < epi_list_count(phases); k++)
            if (epi_constraint_of(n, epi_list_at(phases, k), &c))
                EPI_APPEND(n->cx, n->in_force->all, c);
        if (phases->count) epi_constraints_join(n, n->in_force);
        epi_use_arena(n->cx, previous);
    }
    /* Lists move between iterations. */
    for (int k = 0, next = 0; k < n->in_force->all.count; k++, next++) {
        epi_phase *own = &n->in_force->all.items[k].phase;
        while (((const epi_phase *)epi_list_at(phases, next))->input != own->input) next++;
        *own = *(const epi_phase *)epi_list_at(phases, next);
    }
    return n->in_force;
}

static double constrained_value(const epi_nonsmooth *n, epi_term term) {
    return n->constrained->registers[epi_tape_register(n->constrained->tape, term)];
}

/* After an event, a contact whose force has become nothing is over too. */
static bool is_in_range(const epi_nonsmooth *n, const epi_constraint *c,
                        const epi_system_guard *limit) {
    const double z = constrained_value(n, limit->input), margin = c->phase.margin;
    if (c->phase.kind == EPI_SLIDING) return z > -margin && z < 1 + margin;
    return z > (n->now->follows_event ? margin / 100 : -margin);
}

/* A transition of one of two modes can be taken only by letting them alternate again. */
static bool has_alarm(const epi_nonsmooth *n) {
    for (int k = 0; k < n->free->guards.count; k++) {
        const epi_system_guard *guard = &n->constrained->guards.items[k];
        if (!guard->from && guard->input != n->free->guards.items[k].input &&
            constrained_value(n, guard->input) != 0)
            return true;
    }
    return false;
}

static bool has_left_modes(epi_nonsmooth *n, const epi_phase *phase) {
    bool is_on[2] = {true, true};
    for (int i = 0; i < epi_list_count(&phase->parts); i++) {
        const epi_phase_part *part = epi_part_at(phase, i);
        for (int side = EPI_PLUS; part->kind == EPI_PART_MODE && side <= EPI_MINUS; side++)
            is_on[side] &= epi_term_value(n, epi_term_of(n, part->term)) == part->values[side];
    }
    return !is_on[EPI_PLUS] && !is_on[EPI_MINUS];
}

static bool has_ended(epi_nonsmooth *n, const epi_constraint *c, const epi_standing *s) {
    if (c->gate && epi_term_value(n, c->gate) == 0) return true;
    if (c->phase.has_modes && (has_alarm(n) || has_left_modes(n, &c->phase))) return true;
    const bool chatters =
        c->phase.kind == EPI_SLIDING && epi_list_count(&n->now->memory->crossed) > 2;
    if (chatters && epi_add_flats(n, c, &(epi_phase){0})) return true;
    const double tolerances = n->now->follows_event || c->phase.is_dependent ? EPI_JUMP : INFINITY;
    return !(fabs(epi_term_value(n, c->whole_gap)) <=
             s->near + tolerances * (s->gap_tolerance + 1e-300)) ||
           !(fabs(s->phi) <= s->slow + tolerances * (s->phi_tolerance + 1e-300));
}

static bool any_presses(epi_nonsmooth *n, const epi_constraints *set, int first) {
    for (int k = first; k < set->all.count; k++) {
        const epi_standing s = epi_standing_of(n, &set->all.items[k]);
        if (s.drift < -s.slack) return true;
    }
    return false;
}

static epi_review review_phases(epi_nonsmooth *n) {
    const epi_situation *now = n->now;
    const epi_constraints *were = in_force(n);
    const epi_system_guard *limit = n->constrained->guards.items;
    if (limit) limit += n->free->guards.count;
    epi_constraints set = {0}, ended = {0};
    bool is_open = were->all.count != epi_list_count(&now->memory->phases), has_drifted = false;
    for (const epi_constraint *c = were->all.items; c < END(were->all); c++) {
        const epi_standing s = epi_standing_of(n, c);
        epi_constraints *into = has_ended(n, c, &s) ? &ended : &set;
        EPI_APPEND(n->cx, into->all, *c);
        is_open |= into == &ended || !is_in_range(n, c, limit);
        /* A state that has always been 0 has no tolerance, though its rate has rounding. */
        const double instant = EPI_INSTANT * now->resolution, least = s.slack * instant;
        has_drifted |=
            fabs(s.gap) > DRIFT * s.gap_tolerance + least * (c->phase.order == 2 ? instant : 1) ||
            fabs(s.phi) > DRIFT * s.phi_tolerance + least;
        limit += c->phase.kind == EPI_SLIDING ? 2 : 1;
    }
    const int old = set.all.count;
    if (now->follows_event) epi_add_touching(n, &set, false, 0);
    is_open |= any_presses(n, &set, old);
    if (is_open) epi_add_touching(n, &set, true, 0);
    if (now->memory->chatter && now->memory->latest == now->time)
        is_open |= epi_add_chattering(n, &set);
    if (were->all.count != epi_list_count(&now->memory->phases) && !ended.all.count)
        EPI_APPEND(n->cx, ended.all, (epi_constraint){0});
    if (is_open && epi_decide(n, &set, old, &ended)) return EPI_PHASES_CHANGED;
    if (!has_drifted) return EPI_NOTHING_CHANGED;
    const epi_drifts l = epi_drifts_new(n, were);
    epi_project(n, were, &l, memset(EPI_NEW(n->cx, bool, l.count), true, (size_t)l.count));
    return EPI_DRIFT_REMOVED;
}

static bool may_touch(const epi_system *system, const epi_nonsmooth_memory *m) {
    for (int i = 0; i < system->impacts.count; i++)
        if (system->impacts.items[i].is_constraint &&
            epi_may_touch(system, &system->impacts.items[i]))
            return true;
    return m->bounced.count;
}

bool epi_nonsmooth_can_skip(const epi_nonsmooth_memory *m, epi_time now, int iterations) {
    return (now - m->latest > EPI_INSTANT ? 0 : m->burst % EPI_WINDOW) + iterations < EPI_WINDOW;
}

void epi_nonsmooth_skip(epi_nonsmooth_memory *m, epi_time now, int iterations) {
    if (now - m->latest > EPI_INSTANT) {
        m->burst = 0;
        m->latest = now;
    }
    m->burst += iterations;
}

epi_review epi_nonsmooth_review(epi_nonsmooth *n, const epi_situation *now) {
    epi_nonsmooth_memory *m = now->memory;
    const int count = n->free->states.count;
    const bool is_at_event =
        m->fired.count && m->latest == now->time && epi_list_count(&m->before) == count;
    if (is_at_event && !m->has_jumped &&
        memcmp(m->before.items, now->x, (size_t)count * sizeof(double)) != 0) {
        epi_nonsmooth_begin(n, now);
        epi_watch_bounces(n);
        m->has_jumped = true;
    }
    if (now->time - m->latest > EPI_INSTANT) {
        m->burst = 0;
        if (now->is_discrete) m->latest = now->time;
    }
    const bool is_counted = now->is_discrete || is_at_event;
    m->burst += is_counted;
    if (is_counted && m->burst % EPI_WINDOW == 0 && n->free->impacts.count + m->resets.count > 1 &&
        epi_review_burst(n, now))
        return EPI_STATES_JUMPED;
    if (now->is_discrete) return EPI_NOTHING_CHANGED;
    epi_review result = EPI_NOTHING_CHANGED;
    if (m->phases.count || (is_at_event && m->chatter) ||
        (now->follows_event && may_touch(n->free, m))) {
        epi_nonsmooth_begin(n, now);
        result = review_phases(n);
        epi_list_clear(&m->bounced);
    }
    epi_list_clear(&m->fired);
    return result;
}

const struct epi_actor *epi_nonsmooth_owner(epi_nonsmooth *n, const epi_nonsmooth_memory *m,
                                            int phase, epi_phase_kind *kind) {
    epi_constraint c;
    const bool is_known = epi_constraint_of(n, epi_list_at(&m->phases, phase), &c);
    *kind = c.phase.kind;
    return is_known ? epi_constraint_owner(n, &c) : NULL;
}
