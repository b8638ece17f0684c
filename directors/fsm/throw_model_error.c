/* Reports a violated invariant to the enclosing modal model. */
#include "directors/fsm/machine.h"

enum { INPUT };
enum { MESSAGE, IN_POSTFIRE };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI, "boolean"},
};
static const epi_param_def params[] = {
    [MESSAGE] = {"message", "A model error.", NULL, EPI_LITERAL},
    [IN_POSTFIRE] = {"throwInPostfire", "false", "boolean"},
};

static void check(epi_actor *a) {
    if (!epi_any_true(a, INPUT)) return;
    const char *message = epi_param_chars(a, MESSAGE);
    if (!epi_handle_model_error(a, message)) epi_fail(a, "%s", message);
}

static void fire(epi_actor *a, void *state) {
    if (!epi_param_bool(a, IN_POSTFIRE)) check(a);
}

static void commit(epi_actor *a, void *state) {
    if (epi_param_bool(a, IN_POSTFIRE)) check(a);
}

const epi_class epi_throw_model_error_class = {
    .name = "ptolemy.actor.lib.ThrowModelError",
    .doc = "Raises a model error when an input is true. An error transition of the enclosing modal "
           "model can handle it; otherwise the run fails.",
    .traits = EPI_EAGER,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .fire = fire,
    .commit = commit,
};
