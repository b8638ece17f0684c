/* What follows from a system's terms. */
#include "kernel/system/system.h"

#include "kernel/tape/graph.h"

epi_system_state *epi_system_add_state(epi_ctx *cx, epi_system *system,
                                       const struct epi_actor *owner) {
    const epi_term leaf = epi_tape_leaf(system->tape, EPI_OP_STATE);
    EPI_APPEND(cx, system->states,
               (epi_system_state){leaf, epi_tape_constant(system->tape, 0), owner});
    return &system->states.items[system->states.count - 1];
}

static epi_ints copy_of(epi_ctx *cx, const epi_ints *terms) {
    epi_ints copy = {0};
    for (int i = 0; i < terms->count; i++) EPI_APPEND(cx, copy, terms->items[i]);
    return copy;
}

epi_ints epi_system_roots(epi_ctx *cx, const epi_system *system) {
    epi_ints roots = copy_of(cx, &system->outputs);
    for (int i = 0; i < system->states.count; i++)
        EPI_APPEND(cx, roots, system->states.items[i].rate);
    for (int i = 0; i < system->guards.count; i++) {
        EPI_APPEND(cx, roots, system->guards.items[i].input);
        if (system->guards.items[i].level) EPI_APPEND(cx, roots, system->guards.items[i].level);
    }
    return roots;
}

epi_smoothed epi_system_smooth(epi_ctx *cx, const epi_system *system) {
    const epi_ints roots = epi_system_roots(cx, system);
    return epi_tape_smooth(cx, system->tape, roots.items, roots.count);
}

/* A detector compares the ends of a step, so it too must see its input just before a jump. */
void epi_system_find_jumps(epi_ctx *cx, epi_system *system) {
    epi_ints seen = copy_of(cx, &system->outputs);
    for (int i = 0; i < system->guards.count; i++)
        if (system->guards.items[i].from) EPI_APPEND(cx, seen, system->guards.items[i].input);
    system->jumps = EPI_NEW(cx, bool, epi_tape_size(system->tape));
    if (!seen.count) return;
    const epi_term *cone;
    for (int i = epi_tape_cone(system->tape, seen.items, seen.count, &cone); i-- > 0;) {
        const epi_opcode op = epi_tape_at(system->tape, cone[i])->op;
        system->jumps[cone[i]] = op != EPI_OP_ABS && op != EPI_OP_MIN && op != EPI_OP_MAX;
    }
}
