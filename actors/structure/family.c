/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_typed_composite_class, epi_composite_class,
    epi_multi_instance_composite_class, epi_publisher_class, epi_subscriber_class,
    epi_subscription_aggregator_class, epi_channel_relay_class;

const epi_class *const epi_structure_actors[] = {
    &epi_typed_composite_class,
    &epi_composite_class,
    &epi_multi_instance_composite_class,
    &epi_publisher_class,
    &epi_subscriber_class,
    &epi_subscription_aggregator_class,
    &epi_channel_relay_class,
    NULL,
};
