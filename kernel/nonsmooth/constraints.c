/* The motion under a set of constraints, as terms in their multipliers. */
#include "kernel/nonsmooth/internal.h"
#include "kernel/tape/sums.h"

static epi_term op(const epi_nonsmooth *n, epi_opcode opcode, epi_term a, epi_term b) {
    return epi_tape_op(n->tape, opcode, a, b, 0);
}

static epi_term number(const epi_nonsmooth *n, double x) { return epi_tape_constant(n->tape, x); }
static epi_term or_zero(const epi_nonsmooth *n, epi_term term) {
    return term ? term : number(n, 0);
}

static bool add_replacements(epi_nonsmooth *n, epi_constraint *c, epi_replacements *modes,
                             epi_replacements *flats) {
    for (int i = 0; i < epi_list_count(&c->phase.parts); i++) {
        const epi_phase_part *part = epi_part_at(&c->phase, i);
        const epi_term term = part->kind < EPI_PART_WATCH ? epi_term_of(n, part->term) : 0;
        if (!term && part->kind == EPI_PART_MODE) return false;
        if (term && part->kind == EPI_PART_FLAT) {
            EPI_APPEND(n->cx, *flats, (epi_replacement){term, number(n, 0)});
            continue;
        }
        for (int place = 0; term && place < EPI_PLACES; place++) {
            const epi_term to = part->kind == EPI_PART_KINK
                                    ? epi_tape_at(n->tape, term)->operands[0]
                                    : number(n, part->values[place]);
            EPI_APPEND(n->cx, c->at[place], (epi_replacement){term, to});
            if (part->kind == EPI_PART_MODE && place == EPI_PLUS)
                EPI_APPEND(n->cx, *modes, (epi_replacement){term, to});
        }
    }
    return true;
}

const struct epi_actor *epi_constraint_owner(epi_nonsmooth *n, const epi_constraint *c) {
    if (c->impact) return c->impact->owner;
    const epi_term origin = epi_term_of(n, c->phase.origin);
    for (int k = 0; !origin && k < n->free->guards.count; k++)
        if (epi_watch_key(n, &n->free->guards.items[k]) == c->phase.origin)
            return n->free->guards.items[k].owner;
    return n->free->owners ? n->free->owners[origin ? origin : epi_term_of(n, c->phase.input)]
                           : NULL;
}

/* What switches with the gap is taken as it is between the sides. */
static void take_on_surface(epi_nonsmooth *n, const epi_constraint *c, epi_term *term) {
    epi_replacements between = {0};
    for (int i = 0; i < c->at[EPI_SURFACE].count; i++)
        if (c->at[EPI_PLUS].items[i].to != c->at[EPI_MINUS].items[i].to)
            EPI_APPEND(n->cx, between, c->at[EPI_SURFACE].items[i]);
    if (*term) epi_tape_substitute(n->tape, &between, term, 1);
}

bool epi_constraint_of(epi_nonsmooth *n, const epi_phase *phase, epi_constraint *c) {
    const epi_term input = epi_term_of(n, phase->input), level = epi_term_of(n, phase->level);
    *c = (epi_constraint){*phase, .gap = input, .gate = epi_term_of(n, phase->gate)};
    const int impact = n->facts[input].impact;
    epi_replacements modes = {0}, flats = {0};
    if (!input || !level != !phase->level || !c->gate != !phase->gate ||
        (phase->is_declared && !impact) || !add_replacements(n, c, &modes, &flats))
        return false;
    if (phase->is_declared) c->impact = &n->free->impacts.items[impact - 1];
    if (level) c->gap = op(n, EPI_OP_SUBTRACT, c->gap, level);
    c->gap = op(n, EPI_OP_SUBTRACT, c->gap, number(n, phase->offset));
    c->gap = op(n, EPI_OP_MULTIPLY, c->gap, number(n, phase->sign));
    if (modes.count) epi_tape_substitute(n->tape, &modes, &c->gap, 1);
    c->whole_gap = c->gap;
    if (flats.count) epi_tape_substitute(n->tape, &flats, &c->gap, 1);
    c->phi = phase->order == 1 ? c->gap : epi_rate_of(n, c->gap);
    if (phase->order == 2 && phase->kind == EPI_SLIDING) take_on_surface(n, c, &c->phi);
    return c->phi;
}

/* Sliding */

typedef struct {
    epi_nonsmooth *n;
    const epi_constraints *set;
    int size;
    int *surfaces; /* by term: 1 + the constraint on whose surface it switches, or 0 */
} blender;

static int first_surface(const blender *b, epi_term term) {
    const epi_term *cone;
    int first = 0;
    for (int i = epi_tape_cone(b->n->tape, &term, 1, &cone); i-- > 0;) {
        const int surface = cone[i] < b->size ? b->surfaces[cone[i]] : 0;
        if (surface && (!first || surface < first)) first = surface;
    }
    return first - 1;
}

/* One surface after another, so that the result is linear in each multiplier. */
static epi_term expand(const blender *b, epi_term term) {
    const int surface = first_surface(b, term);
    if (surface < 0) return term;
    const epi_constraint *c = &b->set->all.items[surface];
    epi_term sides[2] = {term, term};
    for (int side = EPI_PLUS; side <= EPI_MINUS; side++) {
        epi_tape_substitute(b->n->tape, &c->at[side], &sides[side], 1);
        sides[side] = expand(b, sides[side]);
    }
    if (sides[EPI_PLUS] == sides[EPI_MINUS]) return sides[EPI_PLUS];
    double x;
    if (epi_tape_is_constant(b->n->tape, sides[EPI_PLUS], &x) && fabs(x) == EPI_JUST_OFF)
        return number(b->n, 0);
    const epi_term jump = op(b->n, EPI_OP_SUBTRACT, sides[EPI_MINUS], sides[EPI_PLUS]);
    return op(b->n, EPI_OP_ADD, sides[EPI_PLUS], op(b->n, EPI_OP_MULTIPLY, c->multiplier, jump));
}

/* Whether blending its operands blends the term. */
static bool is_linear(const blender *b, epi_term term, const bool *switches) {
    const epi_tape_node *node = epi_tape_at(b->n->tape, term);
    const epi_term *x = node->operands;
    if (b->surfaces[term]) return false;
    switch (node->op) {
    case EPI_OP_ADD:
    case EPI_OP_SUBTRACT: return true;
    case EPI_OP_MULTIPLY: return !switches[x[0]] || !switches[x[1]];
    case EPI_OP_DIVIDE: return !switches[x[1]];
    case EPI_OP_SELECT: return !switches[x[0]];
    default: return false;
    }
}

void epi_constraints_blend(epi_nonsmooth *n, const epi_constraints *set, epi_term *terms,
                           int count) {
    epi_replacements fixed = {0};
    for (const epi_constraint *c = set->all.items; c < END(set->all); c++)
        for (int i = 0; i < c->at[EPI_SURFACE].count; i++) {
            const bool is_kink = c->at[EPI_PLUS].items[i].to == c->at[EPI_MINUS].items[i].to;
            if (c->phase.kind == EPI_CONTACT || is_kink)
                EPI_APPEND(n->cx, fixed, c->at[EPI_SURFACE].items[i]);
        }
    bool slides = false;
    for (const epi_constraint *c = set->all.items; c < END(set->all); c++)
        slides |= c->phase.kind == EPI_SLIDING;
    for (int i = 0; slides && i < count; i++) terms[i] = epi_tape_unroll(n->tape, terms[i]);
    const int size = epi_tape_size(n->tape);
    const blender b = {n, set, size, EPI_NEW(n->cx, int, size)};
    for (int k = set->all.count; k > 0; k--) {
        const epi_constraint *c = &set->all.items[k - 1];
        for (int i = 0; c->phase.kind == EPI_SLIDING && i < c->at[EPI_PLUS].count; i++)
            if (c->at[EPI_PLUS].items[i].to != c->at[EPI_MINUS].items[i].to)
                b.surfaces[c->at[EPI_PLUS].items[i].from] = k;
    }
    bool *switches = EPI_NEW(n->cx, bool, size), *is_wanted = EPI_NEW(n->cx, bool, size);
    for (epi_term term = 1; term < size; term++) {
        const epi_term *x = epi_tape_at(n->tape, term)->operands;
        switches[term] = b.surfaces[term] || switches[x[0]] || switches[x[1]] || switches[x[2]];
    }
    for (int i = 0; i < count; i++) is_wanted[terms[i]] = true;
    epi_replacements blends = {0};
    for (epi_term term = size - 1; term > 0; term--) {
        if (!is_wanted[term] || !switches[term]) continue;
        const bool passes_on = is_linear(&b, term, switches);
        for (int k = 0; passes_on && k < 3; k++)
            is_wanted[epi_tape_at(n->tape, term)->operands[k]] = true;
        if (passes_on) continue;
        const epi_term blended = expand(&b, term);
        EPI_APPEND(n->cx, blends, (epi_replacement){term, blended});
    }
    if (blends.count) epi_tape_substitute(n->tape, &blends, terms, count);
    if (fixed.count) epi_tape_substitute(n->tape, &fixed, terms, count);
}

/* Contact */

typedef struct {
    const epi_term *leaves, *parts;
    int count;
} direction;

static epi_term part_of(const void *user, epi_term leaf) {
    const direction *d = user;
    for (int i = 0; i < d->count; i++)
        if (d->leaves[i] == leaf) return d->parts[i];
    return 0;
}

static epi_term partial(const epi_nonsmooth *n, epi_term term, epi_term leaf) {
    const epi_term one = number(n, 1);
    epi_tape_tangent(n->tape, part_of, &(direction){&leaf, &one, 1}, &term, 1);
    return term;
}

/* How the law's change of the states grows with the speed of approach. It is taken a little way
 * into an approach, since a law may have a kink at rest. */
static epi_term *pushes_of_law(const epi_nonsmooth *n, const epi_constraint *c) {
    const epi_impact *law = c->impact;
    epi_term *leaves = EPI_NEW(n->cx, epi_term, 3 * law->count), *normal = leaves + law->count;
    epi_term *pushes = normal + law->count, square = 0;
    for (int i = 0; i < law->count; i++) {
        leaves[i] = n->free->states.items[law->states[i]].state;
        const bool is_position = c->phase.order == 2 && partial(n, c->gap, leaves[i]);
        normal[i] = is_position ? 0 : partial(n, c->phi, leaves[i]);
        square = epi_tape_plus(n->tape, square, epi_tape_times(n->tape, normal[i], normal[i]));
        pushes[i] = is_position ? 0 : op(n, EPI_OP_SUBTRACT, leaves[i], law->after[i]);
    }
    epi_tape_tangent(n->tape, part_of, &(direction){leaves, normal, law->count}, pushes,
                     law->count);
    epi_replacements approaching = {0};
    for (int i = 0; i < law->count; i++) {
        if (!normal[i]) continue;
        const epi_term step =
            op(n, EPI_OP_DIVIDE, op(n, EPI_OP_MULTIPLY, number(n, c->phase.approach), normal[i]),
               square);
        EPI_APPEND(n->cx, approaching,
                   (epi_replacement){leaves[i], op(n, EPI_OP_SUBTRACT, leaves[i], step)});
    }
    epi_tape_substitute(n->tape, &approaching, pushes, law->count);
    return pushes;
}

static void push(const epi_nonsmooth *n, epi_term *rate, const epi_constraint *c, epi_term by) {
    *rate = or_zero(n, epi_tape_plus(n->tape, *rate, epi_tape_times(n->tape, c->multiplier, by)));
}

static void add_force(const epi_nonsmooth *n, const epi_constraint *c, epi_term *rates) {
    const epi_impact *law = c->impact;
    const epi_term *pushes = !law ? NULL : law->is_impulse ? law->after : pushes_of_law(n, c);
    for (int i = 0; law && i < law->count; i++) push(n, &rates[law->states[i]], c, pushes[i]);
    for (int i = 0; i < epi_list_count(&c->phase.parts); i++) {
        const epi_phase_part *part = epi_part_at(&c->phase, i);
        if (part->kind != EPI_PART_PUSH || part->state >= n->free->states.count) continue;
        const epi_term normal = partial(n, c->phi, n->free->states.items[part->state].state);
        push(n, &rates[part->state], c,
             epi_tape_plus(n->tape, epi_tape_times(n->tape, number(n, part->values[0]), normal),
                           number(n, part->values[1])));
    }
}

static void join_modes(const epi_nonsmooth *n, const epi_constraint *c, epi_term *rates) {
    for (int i = 0; i < epi_list_count(&c->phase.parts); i++) {
        const epi_phase_part *part = epi_part_at(&c->phase, i);
        if (part->state >= n->free->states.count || part->twin >= n->free->states.count) continue;
        if (part->kind == EPI_PART_RESET) rates[part->state] = number(n, 0);
        if (part->kind == EPI_PART_TWIN)
            rates[part->state] = rates[part->twin] =
                op(n, EPI_OP_ADD, rates[part->state], rates[part->twin]);
    }
}

void epi_constraints_join(epi_nonsmooth *n, epi_constraints *set) {
    epi_ints multipliers = {0};
    set->rates = set->drifts = (epi_ints){0};
    for (int i = 0; i < n->free->states.count; i++)
        EPI_APPEND(n->cx, set->rates, n->free->states.items[i].rate);
    for (epi_constraint *c = set->all.items; c < END(set->all); c++) {
        c->multiplier = epi_tape_leaf(n->tape, EPI_OP_HELD);
        EPI_APPEND(n->cx, multipliers, c->multiplier);
        EPI_APPEND(n->cx, set->drifts, c->phi);
    }
    epi_constraints_blend(n, set, set->rates.items, set->rates.count);
    for (int k = 0; k < set->all.count; k++) join_modes(n, &set->all.items[k], set->rates.items);
    for (int k = 0; k < set->all.count; k++) add_force(n, &set->all.items[k], set->rates.items);
    epi_terms_along(n, set->rates.items, set->drifts.items, set->drifts.count);
    for (int k = 0; k < set->all.count; k++)
        set->drifts.items[k] = or_zero(n, set->drifts.items[k]);
    epi_tape_jacobian(n->cx, n->tape, &set->drifts, &multipliers, false, &set->effect);
}
