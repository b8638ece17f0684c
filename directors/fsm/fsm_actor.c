/* The classes that make up a state machine. */
#include "directors/fsm/hybrid.h"

#include <stdlib.h>

static const epi_port_def state_ports[] = {
    {"incomingPort", EPI_IN | EPI_MULTI},
    {"outgoingPort", EPI_OUT | EPI_MULTI},
};
static const epi_param_def state_params[] = {
    {"refinementName", "", NULL, EPI_LITERAL},
    {"isInitialState", "false", "boolean"},
    {"isFinalState", "false", "boolean"},
};

const epi_class epi_state_class = {
    .name = "ptolemy.domains.modal.kernel.State",
    .doc = "A state of a state machine. In a modal model, the refinements that it names run while "
           "it is current.",
    .traits = EPI_PASSIVE,
    EPI_PORTS(state_ports),
    EPI_PARAMS(state_params),
};

static const epi_param_def transition_params[] = {
    {"guardExpression", "", NULL, EPI_LITERAL},
    {"outputActions", "", NULL, EPI_LITERAL},
    {"setActions", "", NULL, EPI_LITERAL},
    {"refinementName", "", NULL, EPI_LITERAL},
    {"preemptive", "false", "boolean"},
    {"immediate", "false", "boolean"},
    {"defaultTransition", "false", "boolean"},
    {"nondeterministic", "false", "boolean"},
    {"history", "false", "boolean"},
    {"error", "false", "boolean"},
    {"termination", "false", "boolean"},
};

const epi_class epi_transition_class = {
    .name = "ptolemy.domains.modal.kernel.Transition",
    .doc =
        "A change of state that is taken when its guard is true. Output actions send tokens, and "
        "set actions assign variables.",
    .traits = EPI_PASSIVE,
    EPI_PARAMS(transition_params),
};

#define MACHINE_PARAMS(state_dependent)                                                            \
    {                                                                                              \
        [EPI_INITIAL_STATE_NAME] = {"initialStateName", "", NULL, EPI_LITERAL},                    \
        [EPI_STATE_DEPENDENT] = {"stateDependentCausality", state_dependent, "boolean"},           \
        [EPI_MACHINE_SEED] = {"seed", "0L", "long", .family = "random"},                           \
        [EPI_RESET_SEED] = {"resetSeedOnEachRun", "false", "boolean"},                             \
    }
static const epi_param_def actor_params[] = MACHINE_PARAMS("false");
static const epi_param_def controller_params[] = MACHINE_PARAMS("stateDependentCausality");

static void set_up(epi_actor *m, void *state) { epi_machine_set_up(m); }

static void start(epi_actor *m, void *state) { epi_machine_start(m); }

static void commit(epi_actor *m, void *state) { epi_machine_commit(m); }

static bool chain_assigns(const epi_actor *m, int port) {
    for (int i = 0; i < epi_list_count(&epi_state_of(m)->chain); i++)
        if (epi_transition_assigns(epi_chain_at(m, i), port)) return true;
    return false;
}

/* Once all inputs are known, the director makes what is unwritten absent. */
static void fire(epi_actor *m, void *state) {
    epi_machine_fire(m);
    if (epi_inputs_known(m)) return;
    for (int port = 0; port < m->unit->port_count; port++)
        if (epi_fanout(m, port) && !chain_assigns(m, port) && epi_machine_leaves_unwritten(m, port))
            epi_broadcast(m, port, epi_absent());
}

static void rates(epi_actor *m, int port, epi_rates *result) {
    if (!result->initial) result->initial = epi_list_has(&epi_state_of(m)->initial_outputs, port);
}

#define MACHINE_HOOKS                                                                              \
    .traits = EPI_NON_STRICT | EPI_OPEN, .added_ports = EPI_MANUAL | EPI_OPTIONAL,                 \
    .state = EPI_SHAPE(epi_machine_state, 0, 9), .declare = epi_machine_declare,                   \
    .prepare = epi_machine_prepare, .causality = epi_machine_causality, .setup = set_up,           \
    .start = start, .fire = fire, .commit = commit, .rates = rates, .flush = epi_memory_flush,     \
    .release = free, .lower = epi_machine_lower

const epi_class epi_fsm_actor_class = {
    .name = "ptolemy.domains.modal.kernel.FSMActor",
    .doc = "A state machine whose guards read its inputs, and whose actions write its outputs.",
    EPI_PARAMS(actor_params),
    MACHINE_HOOKS,
    .tracing = &epi_machine_tracing,
};

const epi_class epi_modal_controller_class = {
    .name = "ptolemy.domains.modal.modal.ModalController",
    .doc = "The state machine inside a ModalModel.",
    EPI_PARAMS(controller_params),
    MACHINE_HOOKS,
};
