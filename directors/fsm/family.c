/* State machines, modal models and their parts. */
#include "kernel/class.h"

extern const epi_class epi_case_director_class;
extern const epi_class epi_case_refinement_class;
extern const epi_class epi_case_class;
extern const epi_class epi_fsm_director_class;
extern const epi_class epi_state_class;
extern const epi_class epi_transition_class;
extern const epi_class epi_fsm_actor_class;
extern const epi_class epi_modal_controller_class;
extern const epi_class epi_hybrid_modal_director_class;
extern const epi_class epi_modal_model_class;
extern const epi_class epi_modal_refinement_class;
extern const epi_class epi_refinement_class;
extern const epi_class epi_transition_refinement_class;
extern const epi_class epi_multirate_fsm_director_class;
extern const epi_class epi_throw_model_error_class;

const epi_class *const epi_fsm_directors[] = {
    &epi_case_director_class,
    &epi_case_refinement_class,
    &epi_case_class,
    &epi_fsm_director_class,
    &epi_state_class,
    &epi_transition_class,
    &epi_fsm_actor_class,
    &epi_modal_controller_class,
    &epi_hybrid_modal_director_class,
    &epi_modal_model_class,
    &epi_modal_refinement_class,
    &epi_refinement_class,
    &epi_transition_refinement_class,
    &epi_multirate_fsm_director_class,
    &epi_throw_model_error_class,
    NULL,
};
