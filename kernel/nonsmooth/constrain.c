/* Rewriting a system for the phases in force, with their multipliers solved for on the tape. */
#include "kernel/nonsmooth/internal.h"

/* Where surfaces act on each other, the drifts are not linear in the multipliers. */
enum { NEWTON_STEPS = 8 };

static epi_term minus(epi_tape *tape, epi_term a, epi_term b) {
    return b ? epi_tape_op(tape, EPI_OP_SUBTRACT, a ? a : epi_tape_constant(tape, 0), b, 0) : a;
}

static epi_term quotient(epi_tape *tape, epi_term a, epi_term b) {
    return a && b ? epi_tape_op(tape, EPI_OP_DIVIDE, a, b, 0) : 0;
}

/* Gaussian elimination. The phases were chosen so that it needs no pivoting. */
static void solve(epi_tape *tape, ptrdiff_t count, epi_term *m, epi_term *z) {
    for (ptrdiff_t k = 0; k < count; k++)
        for (ptrdiff_t i = k + 1; i < count; i++) {
            const epi_term factor = quotient(tape, m[i * count + k], m[k * count + k]);
            for (ptrdiff_t j = k + 1; factor && j < count; j++)
                if (m[k * count + j])
                    m[i * count + j] = minus(tape, m[i * count + j],
                                             epi_tape_times(tape, factor, m[k * count + j]));
            if (factor) z[i] = minus(tape, z[i], epi_tape_times(tape, factor, z[k]));
        }
    for (ptrdiff_t k = count - 1; k >= 0; k--) {
        for (ptrdiff_t j = k + 1; j < count; j++)
            if (m[k * count + j])
                z[k] = minus(tape, z[k], epi_tape_times(tape, m[k * count + j], z[j]));
        z[k] = quotient(tape, z[k], m[k * count + k]);
    }
}

static epi_term *copy_of(epi_ctx *cx, const epi_ints *terms) {
    epi_term *copy = EPI_NEW(cx, epi_term, terms->count);
    for (int i = 0; i < terms->count; i++) copy[i] = terms->items[i];
    return copy;
}

static void improve(epi_nonsmooth *n, const epi_constraints *set, epi_replacements *guess) {
    const ptrdiff_t count = set->all.count;
    const epi_term_matrix *effect = &set->effect;
    epi_term *z = copy_of(n->cx, &set->drifts), *entries = copy_of(n->cx, &effect->entries);
    epi_tape_substitute(n->tape, guess, z, (int)count);
    epi_tape_substitute(n->tape, guess, entries, effect->entries.count);
    epi_term *m = EPI_NEW(n->cx, epi_term, count * count);
    for (ptrdiff_t k = 0; k < count; k++)
        for (int i = effect->first[k]; i < effect->first[k + 1]; i++) {
            const int j = effect->columns.items[i];
            if (!set->all.items[k].phase.is_dependent && !set->all.items[j].phase.is_dependent)
                m[k * count + j] = entries[i];
        }
    solve(n->tape, count, m, z);
    for (int k = 0; k < count; k++) guess->items[k].to = minus(n->tape, guess->items[k].to, z[k]);
}

static epi_replacements solve_multipliers(epi_nonsmooth *n, const epi_constraints *set) {
    epi_replacements guess = {0};
    for (int k = 0; k < set->all.count; k++) {
        const epi_constraint *c = &set->all.items[k];
        EPI_APPEND(
            n->cx, guess,
            (epi_replacement){c->multiplier, epi_tape_constant(n->tape, c->phase.multiplier)});
    }
    const epi_ints *entries = &set->effect.entries;
    epi_term *fixed = copy_of(n->cx, entries);
    epi_tape_substitute(n->tape, &guess, fixed, entries->count);
    bool is_linear = true;
    for (int i = 0; i < entries->count; i++) is_linear &= fixed[i] == entries->items[i];
    for (int k = 0; is_linear && k < set->all.count; k++)
        if (!set->all.items[k].phase.is_dependent)
            guess.items[k].to = epi_tape_constant(n->tape, 0);
    for (int round = 0; round < (is_linear ? 1 : NEWTON_STEPS); round++) improve(n, set, &guess);
    return guess;
}

/* The state that a term is a fixed linear function of, or -1. Holding it still leaves no rounding.
 */
static int only_state_of(epi_nonsmooth *n, epi_term term) {
    for (;;) {
        const epi_tape_node *node = epi_tape_at(n->tape, term);
        if (node->op != EPI_OP_ADD && node->op != EPI_OP_SUBTRACT && node->op != EPI_OP_MULTIPLY)
            return epi_facts_of(n, term)->state - 1;
        const bool first = epi_tape_at(n->tape, node->operands[0])->varies;
        if (first == epi_tape_at(n->tape, node->operands[1])->varies) return -1;
        term = node->operands[!first];
    }
}

/* Guards */

static void add_all(epi_ctx *cx, epi_replacements *to, const epi_replacements *from) {
    for (int i = 0; i < from->count; i++) EPI_APPEND(cx, *to, from->items[i]);
}

/* What would have run the law, or changed the mode, must no longer go off. Other conditions are as
 * they are on the surfaces, except that those of two modes count in either. */
static epi_term muted_condition(epi_nonsmooth *n, const epi_constraints *set,
                                epi_system_guard guard, const epi_replacements *on_surfaces) {
    epi_replacements parting = {0};
    for (const epi_constraint *c = set->all.items; c < END(set->all); c++)
        if (c->phase.kind == EPI_CONTACT && (!c->impact || c->impact->owner == guard.owner))
            add_all(n->cx, &parting, &c->at[EPI_PLUS]);
    epi_term term = guard.input;
    epi_tape_substitute(n->tape, &parting, &term, 1);
    for (const epi_constraint *c = set->all.items; c < END(set->all); c++) {
        epi_term sides[2] = {term, term};
        for (int side = EPI_PLUS; c->phase.has_modes && side <= EPI_MINUS; side++)
            epi_tape_substitute(n->tape, &c->at[side], &sides[side], 1);
        term = epi_tape_op(n->tape, EPI_OP_OR, sides[EPI_PLUS], sides[EPI_MINUS], 0);
    }
    epi_tape_substitute(n->tape, on_surfaces, &term, 1);
    return term;
}

static void mute_watches(epi_nonsmooth *n, const epi_constraint *c, epi_system *system) {
    for (int i = 0; i < epi_list_count(&c->phase.parts); i++) {
        const epi_phase_part *part = epi_part_at(&c->phase, i);
        for (int k = 0; part->kind == EPI_PART_WATCH && k < n->free->guards.count; k++) {
            const epi_system_guard *guard = &n->free->guards.items[k];
            if (guard->from && epi_watch_key(n, guard) == part->term)
                system->guards.items[k].input = epi_tape_constant(n->tape, NAN);
        }
    }
}

static void add_limits(epi_nonsmooth *n, const epi_constraint *c, epi_term multiplier,
                       epi_system *system) {
    const epi_term least = epi_tape_constant(n->tape, -c->phase.margin);
    const epi_term most = epi_tape_constant(n->tape, 1 + c->phase.margin);
    EPI_APPEND(n->cx, system->guards,
               (epi_system_guard){multiplier, least, EPI_ABOVE, epi_constraint_owner(n, c)});
    if (c->phase.kind == EPI_SLIDING)
        EPI_APPEND(n->cx, system->guards,
                   (epi_system_guard){multiplier, most, EPI_BELOW, epi_constraint_owner(n, c)});
}

static void *duplicate(epi_ctx *cx, const void *items, int count, size_t size) {
    void *copy = epi_alloc_zeroed(cx, (size_t)count, size);
    return count ? memcpy(copy, items, (size_t)count * size) : copy;
}

epi_system epi_nonsmooth_constrain(epi_ctx *cx, epi_system *system, const epi_nonsmooth_memory *m,
                                   epi_ints *numbers, epi_ints *others) {
    epi_system free = *system;
    free.states.items =
        duplicate(cx, free.states.items, free.states.count, sizeof *free.states.items);
    free.guards.items =
        duplicate(cx, free.guards.items, free.guards.count, sizeof *free.guards.items);
    epi_nonsmooth *n = epi_nonsmooth_new(cx, &free, system);
    epi_terms_begin(n, system->tape);
    epi_constraints set = {0};
    epi_replacements on_surfaces = {0};
    for (int k = 0; k < epi_list_count(&m->phases); k++) {
        epi_constraint c;
        if (!epi_constraint_of(n, epi_list_at(&m->phases, k), &c)) continue;
        EPI_APPEND(cx, set.all, c);
        add_all(cx, &on_surfaces, &c.at[EPI_SURFACE]);
    }
    epi_constraints_join(n, &set);
    const epi_replacements solution = solve_multipliers(n, &set);

    epi_tape_substitute(n->tape, &solution, set.rates.items, set.rates.count);
    for (int i = 0; i < set.rates.count; i++) system->states.items[i].rate = set.rates.items[i];
    for (const epi_constraint *c = set.all.items; c < END(set.all); c++) {
        if (!c->phase.is_dependent) EPI_APPEND(cx, free.surfaces, c->gap);
        if (!c->phase.is_dependent && c->phi != c->gap) EPI_APPEND(cx, free.surfaces, c->phi);
        const int state = c->phase.is_dependent ? -1 : only_state_of(n, c->phi);
        if (state >= 0) system->states.items[state].rate = epi_tape_constant(n->tape, 0);
    }
    const int given = numbers->count;
    for (int k = 0; k < free.guards.count; k++)
        if (free.guards.items[k].from) EPI_APPEND(cx, *numbers, free.guards.items[k].input);
    epi_constraints_blend(n, &set, numbers->items, numbers->count);
    epi_tape_substitute(n->tape, &solution, numbers->items, numbers->count);
    epi_tape_substitute(n->tape, &on_surfaces, others->items, others->count);
    for (int k = 0, next = given; k < free.guards.count; k++)
        system->guards.items[k].input =
            free.guards.items[k].from
                ? numbers->items[next++]
                : muted_condition(n, &set, free.guards.items[k], &on_surfaces);
    numbers->count = given;
    for (int k = 0; k < set.all.count; k++) {
        mute_watches(n, &set.all.items[k], system);
        add_limits(n, &set.all.items[k], solution.items[k].to, system);
    }
    for (const epi_constraint *c = set.all.items; c < END(set.all); c++)
        if (epi_tape_at(n->tape, c->gate)->varies)
            EPI_APPEND(cx, system->guards,
                       (epi_system_guard){c->gate, .owner = epi_constraint_owner(n, c)});
    return free;
}
