/* Plain composites: transparent without a director, and opaque with one. */
#include "kernel/class.h"

const epi_class epi_typed_composite_class = {
    .name = "ptolemy.actor.TypedCompositeActor",
    .doc = "Holds other actors. With a director it is one actor to its container; without one its "
           "contents belong to the director above.",
    .traits = EPI_COMPOSITE,
};

const epi_class epi_composite_class = {
    .name = "ptolemy.actor.CompositeActor",
    .doc = "The same as TypedCompositeActor.",
    .traits = EPI_COMPOSITE,
};
