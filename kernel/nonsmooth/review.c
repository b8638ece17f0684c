/* Between iterations: deciding which phases are in force, and keeping the states on their surfaces.
 */
#include "kernel/nonsmooth/internal.h"

/* In tolerances: the drift that is removed, and the jump that ends a phase. */
enum { DRIFT = 4, JUMP = 1000 };
/* Iterations that follow each other at once are a burst, which is looked at in windows of so many.
 */
enum { WINDOW = 16 };
/* Some of its impacts are endless if what they change in a window has fallen to this part. */
#define FADED 1e-7
/* All are taken to be if that happens again and again; or if it has fallen to this part, and the
 * burst is so long in iterations times contacts. */
#define FADING 0.05
enum { MOST_FADINGS = 3, LONG_BURST = 20000 };
#define LEAST_MARGIN 1e-9

/* The drifts as a + w z, in the multipliers z. */
typedef struct {
    ptrdiff_t count;
    double *w, *a, *z;
} linear;

static void set_multipliers(epi_nonsmooth *n, const epi_constraints *set, const double *z) {
    for (int k = 0; k < set->all.count; k++) epi_term_set(n, set->all.items[k].multiplier, z[k]);
}

static linear linear_new(const epi_nonsmooth *n, const epi_constraints *set) {
    const ptrdiff_t count = set->all.count;
    const linear l = {count, EPI_NEW(n->cx, double, count *count), EPI_NEW(n->cx, double, count),
                      EPI_NEW(n->cx, double, count)};
    for (int k = 0; k < count; k++) l.z[k] = set->all.items[k].phase.multiplier;
    return l;
}

static void linearise(epi_nonsmooth *n, const epi_constraints *set, const linear *l) {
    const epi_term_matrix *effect = &set->effect;
    set_multipliers(n, set, l->z);
    memset(l->w, 0, (size_t)(l->count * l->count) * sizeof *l->w);
    for (ptrdiff_t k = 0; k < l->count; k++) {
        memset(l->w + k * l->count, 0, (size_t)l->count * sizeof *l->w);
        l->a[k] = epi_term_value(n, set->drifts.items[k]);
        for (int i = effect->first[k]; i < effect->first[k + 1]; i++) {
            const int j = effect->columns.items[i];
            l->w[k * l->count + j] = epi_term_value(n, effect->entries.items[i]);
            l->a[k] -= l->w[k * l->count + j] * l->z[j];
        }
    }
}

static double drift_of(const linear *l, ptrdiff_t k) {
    double drift = l->a[k];
    for (int j = 0; j < l->count; j++) drift += l->w[k * l->count + j] * l->z[j];
    return drift;
}

/* Projections */

/* Moves the states as impulses `p` of the constraints would. */
static void apply(epi_nonsmooth *n, const epi_constraints *set, const linear *l, const double *p) {
    double largest = 0, size = 0, *moved = EPI_NEW(n->cx, double, l->count);
    double *changes = EPI_NEW(n->cx, double, set->rates.count);
    for (int k = 0; k < l->count; k++) {
        largest = fmax(largest, fabs(p[k]));
        size = fmax(size, set->all.items[k].phase.kind == EPI_SLIDING ? 0 : fabs(l->z[k]));
    }
    if (!(largest > 0 && isfinite(largest))) return;
    /* A power of two, and large enough that the difference of the rates is not mostly rounding. */
    const double scale = exp2(ceil(log2(fmax(size, 0.125) / largest)));
    for (int k = 0; k < l->count; k++) moved[k] = l->z[k] + scale * p[k];
    set_multipliers(n, set, moved);
    for (int i = 0; i < set->rates.count; i++) changes[i] = epi_term_value(n, set->rates.items[i]);
    set_multipliers(n, set, l->z);
    for (int i = 0; i < set->rates.count; i++) changes[i] -= epi_term_value(n, set->rates.items[i]);
    for (int i = 0; i < set->rates.count; i++) {
        const double x = n->now->moved[i] + changes[i] / scale;
        if (isfinite(x)) n->now->moved[i] = fabs(x) < 1e-12 * fabs(n->now->moved[i]) ? 0 : x;
    }
    epi_terms_at(n, n->now->moved);
}

static double weight_of(const epi_nonsmooth *n, int state, double least) {
    return state < n->free->states.count ? fmax(epi_state_tolerance(n, state), least) / least : 0;
}

/* The least move, measured in tolerances, that brings gaps to their targets. NaN leaves one alone.
 */
static void close_gaps(epi_nonsmooth *n, const epi_constraints *set, const double *targets) {
    const ptrdiff_t count = set->all.count;
    epi_gradient *normals = EPI_NEW(n->cx, epi_gradient, count);
    double *m = EPI_NEW(n->cx, double, count *count), *p = EPI_NEW(n->cx, double, count);
    double *row = EPI_NEW(n->cx, double, n->free->states.count + 1), least = 1e-300;
    for (int k = 0; k < count; k++) {
        if (isnan(targets[k])) continue;
        normals[k] = epi_term_gradient(n, set->all.items[k].gap);
        p[k] = targets[k] - epi_term_value(n, set->all.items[k].gap);
        for (int i = 0; i < normals[k].count; i++)
            least = fmax(least, 1e-3 * epi_state_tolerance(n, normals[k].items[i].state));
    }
    for (ptrdiff_t k = 0; k < count; k++) {
        const epi_slope *own = normals[k].items, *end = own + normals[k].count;
        for (const epi_slope *s = own; s < end; s++)
            row[s->state] = s->slope * weight_of(n, s->state, least);
        for (int j = 0; j < count; j++)
            for (int i = 0; i < normals[j].count; i++)
                m[j * count + k] += normals[j].items[i].slope * row[normals[j].items[i].state];
        for (const epi_slope *s = own; s < end; s++) row[s->state] = 0;
    }
    epi_solve_rows((int)count, m, p, NULL);
    for (int k = 0; k < count; k++)
        for (const epi_slope *s = normals[k].items; s < normals[k].items + normals[k].count; s++)
            row[s->state] += p[k] * s->slope * weight_of(n, s->state, least);
    for (int i = 0; i < n->free->states.count; i++) {
        const double x = n->now->moved[i] + row[i];
        if (isfinite(x)) n->now->moved[i] = fabs(x) < 1e-12 * fabs(n->now->moved[i]) ? 0 : x;
    }
    epi_terms_at(n, n->now->moved);
}

/* Puts the states on the surfaces of the constraints that `holds` names. Where several bodies rest
 * on each other, rounding is left on the side on which their laws see them touch and not approach.
 */
static void project(epi_nonsmooth *n, const epi_constraints *set, const linear *l,
                    const bool *holds) {
    const ptrdiff_t count = l->count;
    double *targets = EPI_NEW(n->cx, double, count), *p = EPI_NEW(n->cx, double, count);
    double *m = EPI_NEW(n->cx, double, count *count), *parting = EPI_NEW(n->cx, double, count);
    for (int k = 0; k < count; k++) {
        const epi_constraint *c = &set->all.items[k];
        targets[k] = holds[k] && c->phase.order == 2 ? 0 : NAN;
        if (count == 1 || !c->phase.is_constraint || isnan(targets[k])) continue;
        const epi_gradient normal = epi_term_gradient(n, c->gap),
                           of_phi = epi_term_gradient(n, c->phi);
        targets[k] = -2 * epi_rounding_of(n, &normal);
        parting[k] = 4 * epi_rounding_of(n, &of_phi);
    }
    close_gaps(n, set, targets);
    for (int round = 0; round < 2; round++) {
        linearise(n, set, l);
        for (ptrdiff_t k = 0; k < count; k++) {
            p[k] = holds[k] ? parting[k] - epi_term_value(n, set->all.items[k].phi) : 0;
            for (int j = 0; j < count; j++)
                m[k * count + j] = holds[k] && holds[j] ? l->w[k * count + j] : 0;
        }
        epi_solve_rows((int)count, m, p, NULL);
        apply(n, set, l, p);
    }
}

/* A detector that has seen its input at the level must see it above, or it would miss the next
 * fall. */
static void rearm(epi_nonsmooth *n, const epi_constraints *ended) {
    double *targets = EPI_NEW(n->cx, double, ended->all.count);
    for (int k = 0; k < ended->all.count; k++) {
        const epi_constraint *c = &ended->all.items[k];
        const epi_standing s = epi_standing_of(n, c);
        const epi_gradient normal = epi_term_gradient(n, c->gap);
        const double lift = 8 * epi_rounding_of(n, &normal) + 1e-6 * s.gap_tolerance;
        const bool is_reset = c->phase.kind == EPI_CONTACT && !c->phase.is_constraint;
        targets[k] =
            is_reset && s.gap < lift && s.gap > -JUMP * s.gap_tolerance - s.near ? lift : NAN;
    }
    close_gaps(n, ended, targets);
}

/* Deciding */

static double most_of(const epi_constraint *c) {
    return c->phase.kind == EPI_SLIDING ? 1 : INFINITY;
}

/* Leaves the multipliers in l->z. A constraint whose multiplier works the wrong way has none. */
static bool solve(epi_nonsmooth *n, const epi_constraints *set, const linear *l, double *slack) {
    enum { ROUNDS = 6 };
    double *most = EPI_NEW(n->cx, double, l->count), *was = EPI_NEW(n->cx, double, l->count);
    for (int k = 0; k < l->count; k++) slack[k] = epi_standing_of(n, &set->all.items[k]).slack;
    for (int round = 0, moves = true; round < ROUNDS && moves; round++) {
        linearise(n, set, l);
        for (ptrdiff_t k = 0; k < l->count; k++) {
            most[k] = most_of(&set->all.items[k]);
            was[k] = l->z[k];
            if (l->w[k * l->count + k] > 0) continue;
            memset(l->w + k * l->count, 0, (size_t)l->count * sizeof *l->w);
            l->w[k * l->count + k] = l->a[k] = 1;
        }
        if (!epi_solve_box(n->cx, &(epi_box_problem){(int)l->count, l->w, l->a, most, slack}, l->z))
            return false;
        moves = false;
        for (int k = 0; k < l->count; k++)
            moves |= isfinite(most[k]) && fabs(l->z[k] - was[k]) > 1e-12;
    }
    return true;
}

static void find_dependent(const epi_nonsmooth *n, const linear *l, const bool *holds,
                           bool *is_dependent) {
    double *m = EPI_NEW(n->cx, double, l->count * l->count);
    for (ptrdiff_t k = 0; k < l->count; k++)
        for (int j = 0; holds[k] && j < l->count; j++)
            m[k * l->count + j] = holds[j] ? l->w[k * l->count + j] : 0;
    epi_solve_rows((int)l->count, m, EPI_NEW(n->cx, double, l->count), is_dependent);
}

/* The first `old` of the set are in force. Returns whether the phases have changed. */
static bool decide(epi_nonsmooth *n, epi_constraints *set, int old, epi_constraints *ended) {
    epi_surfaces surfaces = {0};
    for (epi_constraint *c = set->all.items + old; c < set->all.items + set->all.count; c++) {
        if (c->phase.kind != EPI_CONTACT) continue;
        if (!surfaces.count) surfaces = epi_find_surfaces(n);
        epi_add_switches(n, &surfaces, c);
        epi_add_rate_switches(n, &surfaces, c);
    }
    epi_constraints_join(n, set);
    const linear l = linear_new(n, set);
    double *slack = EPI_NEW(n->cx, double, l.count);
    bool *holds = EPI_NEW(n->cx, bool, 2 * l.count), *is_dependent = holds + l.count;
    const bool is_solved = solve(n, set, &l, slack);
    for (ptrdiff_t k = 0; k < l.count; k++) {
        epi_phase *phase = &set->all.items[k].phase;
        const double effect = l.w[k * l.count + k];
        phase->margin = phase->kind == EPI_SLIDING ? LEAST_MARGIN
                                                   : 10 * slack[k] / effect + LEAST_MARGIN * l.z[k];
        holds[k] = is_solved && l.z[k] > (phase->kind == EPI_SLIDING ? 0 : slack[k] / effect) &&
                   l.z[k] < most_of(&set->all.items[k]);
        /* A flow along the surface is taken across it by the errors of the method. */
        if (is_solved && phase->kind == EPI_SLIDING && n->now->memory->crossed.count == EPI_ROUND)
            holds[k] |= fabs(drift_of(&l, k)) < LEAST_MARGIN / 2 * effect;
    }
    find_dependent(n, &l, holds, is_dependent);
    bool changes = ended->all.count;
    for (int k = 0; k < l.count; k++)
        changes |= holds[k] != (k < old) ||
                   (holds[k] && (is_dependent[k] || set->all.items[k].phase.is_dependent));
    if (!changes) return false;

    project(n, set, &l, holds);
    epi_list *phases = &n->now->memory->phases;
    *phases = (epi_list){0};
    for (int k = 0; k < l.count; k++) {
        epi_constraint *c = &set->all.items[k];
        if (!holds[k] && k < old) EPI_APPEND(n->cx, ended->all, *c);
        if (!holds[k]) continue;
        c->phase.multiplier = l.z[k];
        c->phase.is_dependent = is_dependent[k];
        c->phase.has_bounced = false;
        *(epi_phase *)epi_list_push(n->cx, phases, EPI_PHASE_SHAPE) = c->phase;
    }
    rearm(n, ended);
    return true;
}

/* The phases in force */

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
    const double tolerances = n->now->follows_event || c->phase.is_dependent ? JUMP : INFINITY;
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
    const epi_system_guard *limit = n->constrained->guards.items + n->free->guards.count;
    epi_constraints set = {0}, ended = {0};
    bool is_open = were->all.count != epi_list_count(&now->memory->phases), has_drifted = false;
    for (const epi_constraint *c = were->all.items; c < were->all.items + were->all.count; c++) {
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
    if (is_open && decide(n, &set, old, &ended)) return EPI_PHASES_CHANGED;
    if (!has_drifted) return EPI_NOTHING_CHANGED;
    const linear l = linear_new(n, were);
    project(n, were, &l, memset(EPI_NEW(n->cx, bool, l.count), true, (size_t)l.count));
    return EPI_DRIFT_REMOVED;
}

/* Inelastic collapse: impacts without end in one instant, whose limit is that of a plastic one. */

static bool is_immediate(const epi_constraint *c) { return c->impact && !c->impact->is_impulse; }

static void complete_collapse(epi_nonsmooth *n, epi_constraints *set, double speed) {
    epi_constraints_join(n, set);
    const linear l = linear_new(n, set);
    double *p = EPI_NEW(n->cx, double, 3 * l.count), *most = p + l.count, *slack = most + l.count;
    for (int k = 0; k < l.count; k++) l.z[k] = 0;
    linearise(n, set, &l);
    for (int k = 0; k < l.count; k++) {
        const epi_gradient of_phi = epi_term_gradient(n, set->all.items[k].phi);
        slack[k] = 16 * epi_rounding_of(n, &of_phi) + 1e-11 * speed;
        l.a[k] = epi_term_value(n, set->all.items[k].phi) - 2 * slack[k];
        most[k] = INFINITY;
    }
    if (epi_solve_box(n->cx, &(epi_box_problem){(int)l.count, l.w, l.a, most, slack}, p))
        apply(n, set, &l, p);
}

/* The most that a state has changed in the window, which begins anew. */
static double end_window(const epi_nonsmooth *n, const epi_situation *now) {
    epi_list *window = &now->memory->window;
    const bool has_begun =
        now->memory->burst > WINDOW && epi_list_count(window) == n->free->states.count;
    epi_list_resize(n->cx, window, (epi_shape)EPI_SHAPE(double, 0, 0), n->free->states.count);
    double change = 0, *x = (double *)window->items;
    for (int i = 0; i < n->free->states.count; i++) {
        change = fmax(change, fabs(now->x[i] - x[i]));
        x[i] = now->x[i];
    }
    return has_begun ? change : NAN;
}

static bool review_burst(epi_nonsmooth *n, const epi_situation *now) {
    epi_nonsmooth_memory *m = now->memory;
    const double change = end_window(n, now);
    if (m->burst == WINDOW) m->fadings = 0;
    m->change = m->burst == WINDOW ? 0 : fmax(m->change, change);
    const int64_t count = n->free->impacts.count + epi_list_count(&m->resets);
    const bool is_long = m->burst * count >= LONG_BURST && m->burst >= 4 * count;
    const bool takes_all = is_long && (m->fadings || change <= FADING * m->change);
    const bool has_doubled = m->burst > WINDOW && !(m->burst & (m->burst - 1));
    if (!takes_all && !has_doubled && !(change <= FADED * m->change)) return false;

    epi_nonsmooth_begin(n, now);
    epi_constraints touching = {0}, set = {0};
    epi_add_touching(n, &touching, true, m->change + 1e-300);
    double approach = 0, fastest = 0;
    for (int k = 0; k < touching.all.count; k++)
        fastest = fmax(fastest, fabs(epi_term_value(n, touching.all.items[k].phi)));
    for (const epi_constraint *c = touching.all.items; c < touching.all.items + touching.all.count;
         c++) {
        const epi_standing s = epi_standing_of(n, c);
        /* An impulse that is on its way would still arrive. */
        if (c->phase.order == 1 || (now->is_discrete && !is_immediate(c))) continue;
        if (!takes_all && m->fadings < MOST_FADINGS && fabs(s.phi) > fmax(s.slow, FADED * fastest))
            continue;
        EPI_APPEND(n->cx, set.all, *c);
        approach = fmax(approach, -s.phi);
    }
    if (set.all.count < 2 || approach == 0) return false;
    complete_collapse(n, &set, approach);
    m->fadings++;
    return true;
}

/* All of it */

static bool may_touch(const epi_system *system, const epi_nonsmooth_memory *m) {
    for (int i = 0; i < system->impacts.count; i++)
        if (system->impacts.items[i].is_constraint &&
            epi_may_touch(system, &system->impacts.items[i]))
            return true;
    for (int i = 0; i < epi_list_count(&m->resets); i++)
        if (((const epi_phase *)epi_list_at(&m->resets, i))->has_bounced) return true;
    return false;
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
    if (is_counted && m->burst % WINDOW == 0 && n->free->impacts.count + m->resets.count > 1 &&
        review_burst(n, now))
        return EPI_STATES_JUMPED;
    if (now->is_discrete) return EPI_NOTHING_CHANGED;
    epi_review result = EPI_NOTHING_CHANGED;
    if (m->phases.count || (is_at_event && m->chatter) ||
        (now->follows_event && may_touch(n->free, m))) {
        epi_nonsmooth_begin(n, now);
        result = review_phases(n);
        for (int i = 0; i < epi_list_count(&m->resets); i++)
            ((epi_phase *)epi_list_at(&m->resets, i))->has_bounced = false;
    }
    epi_list_clear(&m->fired);
    return result;
}

const struct epi_actor *epi_nonsmooth_owner(epi_nonsmooth *n, const epi_nonsmooth_memory *m,
                                            int phase, epi_phase_kind *kind) {
    epi_constraint c;
    const bool is_known = epi_constraint_of(n, epi_list_at(&m->phases, phase), &c);
    *kind = c.phase.kind;
    return is_known ? c.owner : NULL;
}
