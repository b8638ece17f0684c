/* The actors that deal in presence and absence. */
#include "kernel/class.h"

extern const epi_class epi_combine_class;
extern const epi_class epi_enabled_composite_class;
extern const epi_class epi_logic_gate_class;
extern const epi_class epi_non_strict_logic_gate_class;
extern const epi_class epi_non_strict_logic_function_class;
extern const epi_class epi_non_strict_delay_class;
extern const epi_class epi_pre_class;
extern const epi_class epi_current_class;
extern const epi_class epi_absent_class;
extern const epi_class epi_when_class;
extern const epi_class epi_default_class;
extern const epi_class epi_is_present_class;
extern const epi_class epi_true_gate_class;
extern const epi_class epi_single_token_distributor_class;

const epi_class *const epi_synchronous_actors[] = {
    &epi_combine_class,
    &epi_enabled_composite_class,
    &epi_logic_gate_class,
    &epi_non_strict_logic_gate_class,
    &epi_non_strict_logic_function_class,
    &epi_non_strict_delay_class,
    &epi_pre_class,
    &epi_current_class,
    &epi_absent_class,
    &epi_when_class,
    &epi_default_class,
    &epi_is_present_class,
    &epi_true_gate_class,
    &epi_single_token_distributor_class,
    NULL,
};
