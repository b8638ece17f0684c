#include "kernel/support/actor_parts.h"

#include "kernel/director.h"

void epi_wait_for_events(epi_elab *e, epi_unit *unit) {
    if (unit->parent->def->directing->domain != EPI_DOMAIN_CONTINUOUS ||
        epi_unit_has_quirk(unit, EPI_QUIRK_FIRES_ON_STEPS))
        return;
    for (int i = 0; i < unit->port_count; i++)
        if (unit->ports[i].flags & EPI_IN) unit->ports[i].flags |= EPI_NEEDED;
}
