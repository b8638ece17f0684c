/* The classes of this family. */
#include "kernel/class.h"

const epi_class *const epi_routing_actors[] = {
    NULL,
};
