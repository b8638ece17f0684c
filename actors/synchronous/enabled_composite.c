/* A synchronous subsystem with a clock of its own. */
#include "kernel/class.h"

static const epi_port_def ports[] = {{"enable", EPI_IN | EPI_ENABLE, "boolean"}};

static void create(epi_loader *loader, epi_node *node) {
    epi_tree_add(loader, node, EPI_PROPERTY, "SRDirector", "ptolemy.domains.sr.kernel.SRDirector",
                 NULL);
}

const epi_class epi_enabled_composite_class = {
    .name = "ptolemy.domains.sr.lib.EnabledComposite",
    .doc = "An SR composite that ticks only when enable is present and true.",
    .traits = EPI_COMPOSITE,
    EPI_PORTS(ports),
    .create = create,
};
