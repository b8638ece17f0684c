/* Ending a run on a true token: normally, or with an error. */
#include "kernel/support/actor_parts.h"

enum { INPUT };
enum { MESSAGE, IN_POSTFIRE };

static const epi_port_def ports[] = {[INPUT] = {"input", EPI_IN | EPI_MULTI, "boolean"}};

static bool lower(epi_lowering *l, epi_actor *a) {
    const epi_symbolic any = epi_lower_fold(l, a, INPUT, EPI_LOGICAL_OR, epi_symbolic_absent());
    if (!epi_symbolic_is_absent(any)) epi_lower_alarm(l, any);
    return epi_width(a, INPUT) > 0;
}

/* Stop */

static void stop(epi_actor *a, void *state) {
    if (epi_width(a, INPUT) && !epi_any_true(a, INPUT)) return;
    epi_stop_director(a);
    epi_end(a);
}

const epi_class epi_stop_class = {
    .name = "ptolemy.actor.lib.Stop",
    .doc =
        "On a true token, or at once if unconnected, has its director finish after this iteration.",
    EPI_PORTS(ports),
    .commit = stop,
    .lower = lower,
};

/* ThrowException */

static const epi_param_def params[] = {
    [MESSAGE] = {"message", "Model triggered an exception.", NULL, EPI_LITERAL},
    [IN_POSTFIRE] = {"throwInPostfire", "false", "boolean"},
};

static void throw_if_true(epi_actor *a, void *state) {
    if (epi_any_true(a, INPUT)) epi_fail(a, "%s", epi_param_chars(a, MESSAGE));
}

static void fire(epi_actor *a, void *state) {
    if (!epi_param_bool(a, IN_POSTFIRE)) throw_if_true(a, state);
}

const epi_class epi_throw_exception_class = {
    .name = "ptolemy.actor.lib.ThrowException",
    .doc = "On a true token, ends the run with an error message.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .fire = fire,
    .commit = throw_if_true,
    .lower = lower,
};
