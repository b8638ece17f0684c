/* Telling the owner of a run which states its machines are in. A machine inside a refinement is
 * started whether or not it is to run, and is heard of only while it is in force. */
#include "directors/fsm/telling.h"
#include "directors/fsm/modal.h"

extern const epi_class epi_fsm_actor_class;

static const epi_actor *owner_of(const epi_actor *m) {
    return epi_machine_of(m)->controls ? m->parent : m;
}

static void tell(const epi_actor *m, epi_mode_change change, bool runs) {
    const epi_observer *observer = &m->run->observer;
    change.machine = owner_of(m)->unit->node;
    change.state = runs ? epi_current_mode(m)->node : NULL;
    observer->mode(observer->user, &change);
}

static void tell_all_within(const epi_actor *a, epi_mode_change change, bool runs) {
    if (!epi_has_modes(a->unit) && a->def != &epi_fsm_actor_class) {
        for (int i = 0; i < a->child_count; i++) tell_all_within(a->children[i], change, runs);
        return;
    }
    const epi_actor *m = a->inside ? epi_controller(a) : a;
    const epi_ints refinements = epi_current_mode(m)->refinements;
    tell(m, change, runs);
    change.transition = NULL;
    for (int i = 0; i < refinements.count; i++)
        tell_all_within(epi_refinement(m, refinements, i), change, runs);
}

/* A machine that is resetting its refinements speaks for them once it has changed state. */
static bool starts_in_force(const epi_actor *a) {
    for (; a->parent; a = a->parent) {
        if (!epi_has_modes(a->parent->unit)) continue;
        const epi_actor *m = epi_controller(a->parent);
        const epi_ints refinements = epi_current_mode(m)->refinements;
        int i = 0;
        while (i < refinements.count && epi_refinement(m, refinements, i) != a) i++;
        if (i == refinements.count || epi_state_of(m)->phase == EPI_COMMITTING) return false;
    }
    return true;
}

void epi_machine_tell_state(const epi_actor *m, const epi_transition *t) {
    if (!m->run->observer.mode) return;
    epi_mode_change change = {.tag = {epi_global_now(m), epi_microstep(m)}};
    if (epi_state_of(m)->phase == EPI_STARTING) {
        change.transition = t ? t->node : NULL;
        if (starts_in_force(owner_of(m))) tell(m, change, true);
        return;
    }
    change.follows = true;
    const epi_ints left = t ? epi_machine_of(m)->modes.items[t->from].refinements : (epi_ints){0};
    for (int i = 0; i < left.count; i++)
        if (!epi_ints_have(epi_current_mode(m)->refinements, left.items[i]))
            tell_all_within(epi_refinement(m, left, i), change, false);
    change.transition = t ? t->node : NULL;
    tell_all_within(owner_of(m), change, true);
}

void epi_tell_modes(const epi_run *run) {
    tell_all_within(run->actors, (epi_mode_change){.tag = run->actors->inside->now}, true);
}
