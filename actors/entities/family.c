/* The classes of this family. */
#include "actors/entities/block.h"

extern const epi_block_class epi_entity_generator_class;
extern const epi_block_class epi_entity_sink_class;
extern const epi_block_class epi_entity_queue_class;
extern const epi_block_class epi_entity_server_class;
extern const epi_block_class epi_event_server_class;
extern const epi_block_class epi_resource_pool_class;
extern const epi_block_class epi_acquire_class;
extern const epi_block_class epi_release_class;
extern const epi_block_class epi_output_switch_class;
extern const epi_block_class epi_input_switch_class;
extern const epi_block_class epi_enabled_gate_class;
extern const epi_block_class epi_release_gate_class;
extern const epi_block_class epi_batch_class;
extern const epi_block_class epi_combiner_class;
extern const epi_block_class epi_unbatch_class;
extern const epi_block_class epi_replicate_class;
extern const epi_block_class epi_set_attribute_class;
extern const epi_block_class epi_get_attribute_class;
extern const epi_block_class epi_entity_to_event_class;
extern const epi_block_class epi_entity_counter_class;
extern const epi_block_class epi_start_timer_class;
extern const epi_block_class epi_read_timer_class;
extern const epi_class epi_change_to_event_class;
extern const epi_class epi_triggered_subsystem_class;

const epi_class *const epi_entities_actors[] = {
    &epi_entity_generator_class.def,
    &epi_entity_sink_class.def,
    &epi_entity_queue_class.def,
    &epi_entity_server_class.def,
    &epi_event_server_class.def,
    &epi_resource_pool_class.def,
    &epi_acquire_class.def,
    &epi_release_class.def,
    &epi_output_switch_class.def,
    &epi_input_switch_class.def,
    &epi_enabled_gate_class.def,
    &epi_release_gate_class.def,
    &epi_batch_class.def,
    &epi_combiner_class.def,
    &epi_unbatch_class.def,
    &epi_replicate_class.def,
    &epi_set_attribute_class.def,
    &epi_get_attribute_class.def,
    &epi_entity_to_event_class.def,
    &epi_entity_counter_class.def,
    &epi_start_timer_class.def,
    &epi_read_timer_class.def,
    &epi_change_to_event_class,
    &epi_triggered_subsystem_class,
    NULL,
};
