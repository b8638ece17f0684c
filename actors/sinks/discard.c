/* Actors that do nothing. */
#include "kernel/lower.h"

static const epi_port_def ports[] = {{"input", EPI_IN | EPI_MULTI | EPI_ANY}};
static const epi_param_def handler_params[] = {
    {"correctExceptionMessage", "", NULL, EPI_STRING_MODE},
    {"trainingMode", "false", "boolean"},
};

static bool lower(epi_lowering *l, epi_actor *a) { return true; }

const epi_class epi_discard_class = {
    .name = "ptolemy.actor.lib.Discard",
    .doc = "Takes tokens and drops them.",
    EPI_PORTS(ports),
    .lower = lower,
};

const epi_class epi_test_exception_handler_class = {
    .name = "ptolemy.actor.lib.TestExceptionHandler",
    .doc = "Marks a model that is meant to fail. It has no effect: the error is reported as usual.",
    EPI_PARAMS(handler_params),
    .lower = lower,
};
