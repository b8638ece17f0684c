/* Finding all that switches on a phase's surface: whatever is zero there too, with the same normal.
 */
#include "kernel/nonsmooth/internal.h"
#include "kernel/tape/sums.h"

#define PARALLEL 1e-7
enum { COINCIDENT = 100 /* tolerances */ };

typedef struct epi_surface {
    epi_opcode op; /* EPI_OP_STATE for a guard with a level */
    epi_key key;
    double value, whole; /* `whole` is the number at which a floor switches */
    epi_gradient gradient;
} surface;

/* Its operand is then what is fixed on each side. */
static bool has_corner_at_zero(epi_opcode op) {
    return op == EPI_OP_ABS || op == EPI_OP_SQRT || op == EPI_OP_CBRT;
}

static surface surface_of(epi_nonsmooth *n, epi_opcode op, epi_key key, epi_term a, epi_term b) {
    const epi_term difference = b ? epi_tape_op(n->tape, EPI_OP_SUBTRACT, a, b, 0) : a;
    const double value = epi_term_value(n, difference),
                 whole = op == EPI_OP_FLOOR ? rint(value) : 0;
    return (surface){op, key, value - whole, whole, epi_term_gradient(n, difference)};
}

epi_surfaces epi_find_surfaces(epi_nonsmooth *n) {
    epi_surfaces all = {0};
    for (epi_term term = 1; term < n->shared; term++) {
        const epi_tape_node node = *epi_tape_at(n->tape, term);
        const bool switches = has_corner_at_zero(node.op) || node.op == EPI_OP_FLOOR ||
                              (node.op >= EPI_OP_MIN && node.op <= EPI_OP_EQUAL);
        if (!switches || !node.varies || epi_is_wide(&node)) continue;
        if (has_corner_at_zero(node.op) && epi_tape_at(n->tape, node.operands[0])->op == EPI_OP_ABS)
            continue;
        const epi_key key = epi_key_of(n, has_corner_at_zero(node.op) ? node.operands[0] : term);
        const surface s = surface_of(n, node.op, key, node.operands[0], node.operands[1]);
        EPI_APPEND(n->cx, all, s);
    }
    for (int i = 0; i < n->free->guards.count; i++) {
        const epi_system_guard g = n->free->guards.items[i];
        if (!g.from) continue;
        epi_term input = g.input;
        /* That of a mode which is not in force is NaN. */
        for (double x;
             epi_tape_at(n->tape, input)->op == EPI_OP_SELECT &&
             epi_tape_is_constant(n->tape, epi_tape_at(n->tape, input)->operands[2], &x) &&
             isnan(x);)
            input = epi_tape_at(n->tape, input)->operands[1];
        const surface s = surface_of(n, EPI_OP_STATE, epi_watch_key(n, &g), input, g.level);
        EPI_APPEND(n->cx, all, s);
    }
    return all;
}

/* How many times as large as the other a function is near the surface that both are zero on, or 0.
 */
static double ratio_of(const epi_nonsmooth *n, const surface *s, const surface *other) {
    const epi_gradient *a = &s->gradient, *b = &other->gradient;
    if (a->count != b->count || !a->count) return 0;
    const double ratio = a->items[0].slope / b->items[0].slope;
    for (int i = 0; i < a->count; i++)
        if (a->items[i].state != b->items[i].state ||
            !(fabs(a->items[i].slope - ratio * b->items[i].slope) <=
              PARALLEL * fabs(a->items[i].slope)))
            return 0;
    const double apart = fabs(s->value - ratio * other->value);
    return apart <= COINCIDENT * epi_tolerance_of(n, a) + PARALLEL * fabs(s->value) ? ratio : 0;
}

bool epi_share_surface(epi_nonsmooth *n, epi_term a, epi_term b) {
    const surface first = surface_of(n, EPI_OP_STATE, 0, a, 0),
                  second = surface_of(n, EPI_OP_STATE, 0, b, 0);
    return ratio_of(n, &first, &second) != 0;
}

void epi_add_part(epi_nonsmooth *n, epi_phase *phase, epi_phase_part part) {
    *(epi_phase_part *)epi_list_push(n->cx, &phase->parts,
                                     (epi_shape)EPI_SHAPE(epi_phase_part, 0, 0)) = part;
}

/* `side` is the sign of the surface's own function. */
static double value_on(const surface *s, double side) {
    if (has_corner_at_zero(s->op)) return side == 0 ? 0 : side * EPI_JUST_OFF;
    return s->op == EPI_OP_FLOOR ? s->whole - (side < 0) : epi_op_value(s->op, side, 0, 0);
}

/* The multiplier of a phase of order 2 does not choose between the sides of φ = 0. */
static void add_switches_on(epi_nonsmooth *n, const epi_surfaces *surfaces, epi_phase *phase,
                            epi_term term, bool has_sides) {
    const surface own = surface_of(n, EPI_OP_STATE, 0, term, 0);
    for (const surface *s = surfaces->items; s < END(*surfaces); s++) {
        const double ratio = ratio_of(n, s, &own), side = has_sides ? copysign(1, ratio) : 0;
        if (ratio == 0) continue;
        epi_phase_part part = {EPI_PART_SWITCH, .term = s->key};
        if (s->op == EPI_OP_MIN || s->op == EPI_OP_MAX) part.kind = EPI_PART_KINK;
        if (s->op == EPI_OP_STATE) part.kind = EPI_PART_WATCH;
        for (int place = 0; part.kind == EPI_PART_SWITCH && place < EPI_PLACES; place++)
            part.values[place] = value_on(s, place == EPI_SURFACE ? 0
                                             : place == EPI_PLUS  ? side
                                                                  : -side);
        epi_add_part(n, phase, part);
    }
}

/* The parts of a phase in force are the run's. */
static epi_phase copy_of(epi_nonsmooth *n, const epi_phase *original) {
    epi_phase phase = *original;
    phase.parts = (epi_list){0};
    for (int i = 0; i < epi_list_count(&original->parts); i++)
        epi_add_part(n, &phase, *epi_part_at(original, i));
    return phase;
}

static void add_switches(epi_nonsmooth *n, const epi_surfaces *surfaces, epi_constraint *c,
                         epi_term term, bool has_sides) {
    epi_phase phase = copy_of(n, &c->phase);
    add_switches_on(n, surfaces, &phase, term, has_sides);
    const epi_term multiplier = c->multiplier;
    epi_constraint_of(n, &phase, c);
    c->multiplier = multiplier;
}

void epi_add_switches(epi_nonsmooth *n, const epi_surfaces *surfaces, epi_constraint *c) {
    add_switches(n, surfaces, c, c->gap, true);
}

void epi_add_rate_switches(epi_nonsmooth *n, const epi_surfaces *surfaces, epi_constraint *c) {
    if (c->phi != c->gap) add_switches(n, surfaces, c, c->phi, false);
}

/* The curve x + v |v| of a time-optimal control loses its hold on v where v is zero too. */
bool epi_add_flats(epi_nonsmooth *n, const epi_constraint *c, epi_phase *phase) {
    const epi_term *cone;
    epi_ints within = {0};
    for (int i = epi_tape_cone(n->tape, &c->gap, 1, &cone); i-- > 0;)
        if (epi_tape_at(n->tape, cone[i])->op == EPI_OP_ABS && epi_key_of(n, cone[i]))
            EPI_APPEND(n->cx, within, cone[i]);
    const double height = within.count ? epi_standing_of(n, c).height : 0;
    bool has_added = false;
    for (int i = 0; i < within.count; i++) {
        const epi_term x = epi_tape_at(n->tape, within.items[i])->operands[0];
        const double haste = fabs(epi_term_value(n, epi_rate_of(n, x)));
        const double slow = haste * EPI_INSTANT * n->now->resolution + sqrt(2 * haste * height);
        if (!(fabs(epi_term_value(n, x)) < slow)) continue;
        *phase = copy_of(n, phase);
        epi_add_part(n, phase,
                     (epi_phase_part){EPI_PART_FLAT, .term = epi_key_of(n, within.items[i])});
        has_added = true;
    }
    return has_added;
}

/* Modes */

static bool is_still(const epi_nonsmooth *n, epi_term rate) {
    double x;
    return epi_tape_is_constant(n->tape, rate, &x) && x == 0;
}

/* A mode in blocks has integrators of its own, and a transition copies one to another. */
static void add_twins(epi_nonsmooth *n, epi_phase *phase, const epi_replacements *sides) {
    const epi_system_state *states = n->free->states.items;
    const int count = n->free->states.count;
    const double *before = (const double *)n->now->memory->before.items;
    epi_term *rates[2];
    for (int side = EPI_PLUS; side <= EPI_MINUS; side++) {
        rates[side] = EPI_NEW(n->cx, epi_term, count);
        for (int i = 0; i < count; i++) rates[side][i] = states[i].rate;
        epi_tape_substitute(n->tape, &sides[side], rates[side], count);
    }
    bool *is_taken = EPI_NEW(n->cx, bool, count);
    for (int i = 0; i < count; i++) {
        if (is_still(n, rates[EPI_PLUS][i]) || !is_still(n, rates[EPI_MINUS][i])) continue;
        int j = 0;
        while (j < count &&
               (is_taken[j] || n->x[j] != n->x[i] || states[j].owner == states[i].owner ||
                !is_still(n, rates[EPI_PLUS][j]) || is_still(n, rates[EPI_MINUS][j])))
            j++;
        if (j < count) is_taken[j] = true;
        if (j < count || before[i] != n->x[i])
            epi_add_part(
                n, phase,
                (epi_phase_part){j < count ? EPI_PART_TWIN : EPI_PART_RESET, i, j < count ? j : 0});
    }
}

void epi_add_modes(epi_nonsmooth *n, epi_phase *phase) {
    const epi_list *held = &n->now->memory->held;
    epi_replacements sides[2] = {{0}};
    if (epi_list_count(held) != n->free->parameters.count) return;
    for (int i = 0; i < n->free->parameters.count; i++) {
        const epi_term term = n->free->parameters.items[i].term;
        const double was = *(const double *)epi_list_at(held, i), is = epi_term_value(n, term);
        if (epi_bits_of(was) == epi_bits_of(is)) continue;
        epi_add_part(
            n, phase,
            (epi_phase_part){EPI_PART_MODE, .term = epi_key_of(n, term), .values = {is, was, is}});
        EPI_APPEND(n->cx, sides[EPI_PLUS], (epi_replacement){term, epi_tape_constant(n->tape, is)});
        EPI_APPEND(n->cx, sides[EPI_MINUS],
                   (epi_replacement){term, epi_tape_constant(n->tape, was)});
        phase->has_modes = true;
    }
    if (phase->has_modes) add_twins(n, phase, sides);
}
