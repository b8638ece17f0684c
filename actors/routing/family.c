/* The classes of this family. */
#include "kernel/class.h"

extern const epi_class epi_boolean_multiplexor_class, epi_boolean_select_class,
    epi_boolean_switch_class, epi_commutator_class, epi_configuration_select_class,
    epi_configuration_switch_class, epi_distributor_class, epi_multiplexor_class, epi_select_class,
    epi_sequencer_class, epi_switch_class, epi_synchronizer_class;

const epi_class *const epi_routing_actors[] = {
    &epi_boolean_multiplexor_class,
    &epi_boolean_select_class,
    &epi_boolean_switch_class,
    &epi_commutator_class,
    &epi_configuration_select_class,
    &epi_configuration_switch_class,
    &epi_distributor_class,
    &epi_multiplexor_class,
    &epi_select_class,
    &epi_sequencer_class,
    &epi_switch_class,
    &epi_synchronizer_class,
    NULL,
};
