/* Every family of classes, and the MoML library. */
#include "api/catalog.h"

extern const epi_class *const epi_sr_directors[];
extern const epi_class *const epi_continuous_directors[];
extern const epi_class *const epi_de_directors[];
extern const epi_class *const epi_qss_directors[];
extern const epi_class *const epi_fsm_directors[];
extern const epi_class *const epi_sdf_directors[];
extern const epi_class *const epi_algebraic_directors[];
extern const epi_class *const epi_iterate_directors[];
extern const epi_class *const epi_structure_actors[];
extern const epi_class *const epi_sources_actors[];
extern const epi_class *const epi_math_actors[];
extern const epi_class *const epi_logic_actors[];
extern const epi_class *const epi_routing_actors[];
extern const epi_class *const epi_arrays_actors[];
extern const epi_class *const epi_conversions_actors[];
extern const epi_class *const epi_strings_actors[];
extern const epi_class *const epi_random_actors[];
extern const epi_class *const epi_signal_actors[];
extern const epi_class *const epi_timed_actors[];
extern const epi_class *const epi_events_actors[];
extern const epi_class *const epi_synchronous_actors[];
extern const epi_class *const epi_continuous_actors[];
extern const epi_class *const epi_equations_actors[];
extern const epi_class *const epi_qss_actors[];
extern const epi_class *const epi_control_actors[];
extern const epi_class *const epi_sinks_actors[];
extern const epi_class *const epi_files_actors[];
extern const epi_class *const epi_physics_actors[];
extern const epi_class *const epi_entities_actors[];
extern const epi_class *const epi_devs_actors[];
extern const epi_class *const epi_fmu_actors[];

/* Generated from library/ by the build. */
extern const epi_library_file epi_library_files[];

static const epi_class *const *const families[] = {
    epi_sr_directors,        epi_continuous_directors,
    epi_de_directors,        epi_qss_directors,
    epi_fsm_directors,       epi_sdf_directors,
    epi_algebraic_directors, epi_iterate_directors,
    epi_structure_actors,    epi_sources_actors,
    epi_math_actors,         epi_logic_actors,
    epi_routing_actors,      epi_arrays_actors,
    epi_conversions_actors,  epi_strings_actors,
    epi_random_actors,       epi_signal_actors,
    epi_timed_actors,        epi_events_actors,
    epi_synchronous_actors,  epi_continuous_actors,
    epi_equations_actors,    epi_qss_actors,
    epi_control_actors,      epi_sinks_actors,
    epi_files_actors,        epi_physics_actors,
    epi_entities_actors,     epi_devs_actors,
    epi_fmu_actors,          NULL,
};

epi_catalog epi_built_in_catalog(void) { return (epi_catalog){families, epi_library_files, NULL}; }
