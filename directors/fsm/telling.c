/* Telling the owner of a run which states its machines are in. A machine inside a refinement is
 * started whether or not it is to run, and is heard of only while it is in force. */
#include "directors/fsm/modal.h"

extern const epi_class epi_fsm_actor_class;

static const epi_actor *owner_of(const epi_actor *m) {
    return epi_machine_of(m)->controls ? m->parent : m;
}

static void tell(const epi_actor *m, epi_tag tag) {
    const epi_observer *observer = &m->run->observer;
    observer->mode(observer->user, owner_of(m)->unit->node, epi_current_mode(m)->node, tag);
}

static void tell_all_within(const epi_actor *a, epi_tag tag) {
    if (!epi_has_modes(a->unit) && a->def != &epi_fsm_actor_class) {
        for (int i = 0; i < a->child_count; i++) tell_all_within(a->children[i], tag);
        return;
    }
    const epi_actor *m = a->inside ? epi_controller(a) : a;
    const epi_ints refinements = epi_current_mode(m)->refinements;
    tell(m, tag);
    for (int i = 0; i < refinements.count; i++)
        tell_all_within(epi_refinement(m, refinements, i), tag);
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

void epi_machine_tell_state(const epi_actor *m) {
    if (!m->run->observer.mode) return;
    const epi_tag tag = {epi_global_now(m), epi_microstep(m)};
    if (epi_state_of(m)->phase != EPI_STARTING)
        tell_all_within(owner_of(m), tag);
    else if (starts_in_force(owner_of(m)))
        tell(m, tag);
}
