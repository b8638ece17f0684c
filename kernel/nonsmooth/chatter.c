/* What may begin sliding: surfaces that are crossed again and again, at once. */
#include "kernel/nonsmooth/internal.h"

enum { NEAR = 10 /* tolerances */ };
/* Well above what a value just off zero leaves of a root of it. */
#define NO_JUMP 1e-12

/* Two modes are known to hand over to each other once the same crossing has come three times. */
static bool has_recurred(const epi_list *crossed) {
    const epi_fired *all = (const epi_fired *)crossed->items, *last = all + crossed->count - 1;
    int count = 0;
    for (const epi_fired *f = all; f <= last; f++) count += !memcmp(f, last, sizeof *f);
    return count >= 3;
}

static bool acts_on_rate(epi_nonsmooth *n, const epi_constraint *c) {
    epi_term sides[2];
    for (int side = EPI_PLUS; side <= EPI_MINUS; side++) {
        sides[side] = epi_rate_of(n, c->gap);
        epi_tape_substitute(n->tape, &c->at[side], &sides[side], 1);
    }
    const double plus = epi_term_value(n, sides[EPI_PLUS]),
                 minus = epi_term_value(n, sides[EPI_MINUS]);
    return fabs(plus - minus) > NO_JUMP * (fabs(plus) + fabs(minus)) + 1e-30;
}

/* A flow such as sqrt(|d|) sgn(d) has no jump, and yet arrives in a finite time. Its sides are
 * taken a tolerance away. */
static void widen(epi_nonsmooth *n, epi_constraint *c) {
    const epi_phase phase = c->phase;
    const double factor = epi_standing_of(n, c).gap_tolerance / EPI_JUST_OFF;
    for (int i = 0; i < epi_list_count(&phase.parts); i++) {
        double *values = ((epi_phase_part *)epi_list_at(&phase.parts, i))->values;
        for (int side = EPI_PLUS; side <= EPI_MINUS; side++)
            if (fabs(values[side]) == EPI_JUST_OFF) values[side] *= factor;
    }
    epi_constraint_of(n, &phase, c);
}

static bool add_surface(epi_nonsmooth *n, epi_constraints *set, epi_phase phase,
                        const epi_surfaces *surfaces) {
    epi_constraint c;
    if (!phase.input || !epi_constraint_of(n, &phase, &c)) return false;
    for (int k = 0; k < set->all.count; k++)
        if (epi_share_surface(n, set->all.items[k].whole_gap, c.gap)) return false;
    const epi_standing whole = epi_standing_of(n, &c);
    if (!(fabs(whole.gap) <= whole.near + NEAR * whole.gap_tolerance)) return false;
    epi_add_switches(n, surfaces, &c);
    phase = c.phase;
    if (epi_add_flats(n, &c, &phase) && !epi_constraint_of(n, &phase, &c)) return false;
    if (n->now->memory->crossed.count == EPI_ROUND && !acts_on_rate(n, &c)) widen(n, &c);
    if (!phase.has_modes && !acts_on_rate(n, &c)) {
        /* A switch that acts on the second derivative, once the swings about it have died away. */
        phase.order = 2;
        if (!epi_constraint_of(n, &phase, &c)) return false;
        const epi_standing s = epi_standing_of(n, &c);
        if (!(fabs(s.phi) <= s.slow)) return false;
        epi_add_rate_switches(n, surfaces, &c);
    }
    EPI_APPEND(n->cx, set->all, c);
    return true;
}

static epi_phase sliding_phase(epi_nonsmooth *n, const epi_list *crossings, int i) {
    epi_phase phase = epi_phase_of(n, epi_list_at(crossings, i));
    phase.sign = -phase.sign;
    phase.order = 1;
    phase.gate = 0;
    phase.multiplier = 0.5;
    return phase;
}

bool epi_add_chattering(epi_nonsmooth *n, epi_constraints *set) {
    epi_nonsmooth_memory *m = n->now->memory;
    if (!m->fired.count) return false;
    if (m->crossed.count == EPI_ROUND) epi_list_clear(&m->crossed);
    *(epi_fired *)epi_list_push(n->cx, &m->crossed, (epi_shape)EPI_SHAPE(epi_fired, 0, 0)) =
        *(const epi_fired *)epi_list_at(&m->fired, 0);
    if (!has_recurred(&m->crossed)) return false;

    const epi_surfaces surfaces = epi_find_surfaces(n);
    bool has_added = false;
    for (int i = 0; i < epi_list_count(&m->fired); i++) {
        epi_phase phase = sliding_phase(n, &m->fired, i);
        epi_add_modes(n, &phase);
        has_added |= add_surface(n, set, phase, &surfaces);
        if (phase.has_modes) return has_added;
    }
    for (int i = 0; m->crossed.count == EPI_ROUND && i < EPI_ROUND; i++)
        has_added |= add_surface(n, set, sliding_phase(n, &m->crossed, i), &surfaces);
    return has_added;
}
