/* Actors that remember a signal from one tick to the next. */
#include "kernel/director.h"
#include "kernel/lower.h"

enum { INPUT, OUTPUT };
enum { INITIAL };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT | EPI_CONTINUOUS},
};
static const epi_port_def pre_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT, .ignores = EPI_BIT(INPUT)},
};
static const epi_port_def delay_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_LATE | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS},
};
static const epi_param_def params[] = {
    [INITIAL] = {"initialValue"},
};

static void start_from_initial(epi_actor *a, void *state) {
    *(epi_value *)state = epi_param_value(a, INITIAL);
}

static void keep_if_present(epi_actor *a, void *state) {
    if (epi_present(a, INPUT)) *(epi_value *)state = epi_in(a, INPUT);
}

/* NonStrictDelay */

static void delay_causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live,
                            epi_causality *c) {
    if (unit->parent->def->directing->domain == EPI_DOMAIN_SR)
        c->depends[OUTPUT * c->ports + INPUT] = false;
}

static void delay_fire(epi_actor *a, void *state) { epi_send(a, OUTPUT, *(epi_value *)state); }

static void delay_commit(epi_actor *a, void *state) { *(epi_value *)state = epi_in(a, INPUT); }

const epi_class epi_non_strict_delay_class = {
    .name = "ptolemy.domains.sr.lib.NonStrictDelay",
    .doc = "Outputs what its input was in the previous tick, absence included. It breaks a "
           "feedback loop under SR.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(delay_ports),
    EPI_PARAMS(params),
    .types = "output >= input; output >= initialValue",
    .state = EPI_SHAPE(epi_value, 1, 0),
    .causality = delay_causality,
    .start = start_from_initial,
    .fire = delay_fire,
    .commit = delay_commit,
};

/* Pre */

static void pre_fire(epi_actor *a, void *state) {
    if (epi_present(a, INPUT)) epi_send(a, OUTPUT, *(epi_value *)state);
}

const epi_class epi_pre_class = {
    .name = "ptolemy.domains.sr.lib.Pre",
    .doc = "Whenever its input is present, outputs the previous present input.",
    EPI_PORTS(pre_ports),
    EPI_PARAMS(params),
    .types = "output >= input; output >= initialValue",
    .state = EPI_SHAPE(epi_value, 1, 0),
    .start = start_from_initial,
    .fire = pre_fire,
    .commit = keep_if_present,
    .lower = epi_lower_reactive,
};

/* Current */

static void current_start(epi_actor *a, void *state) { *(epi_value *)state = epi_absent(); }

static void current_fire(epi_actor *a, void *state) {
    keep_if_present(a, state);
    epi_send(a, OUTPUT, *(epi_value *)state);
}

static bool current_lower(epi_lowering *l, epi_actor *a) {
    epi_lower_out(l, OUTPUT, 0, epi_lower_held(l, a->state));
    return epi_symbolic_is_absent(epi_lower_in(l, INPUT, 0));
}

const epi_class epi_current_class = {
    .name = "ptolemy.domains.sr.lib.Current",
    .doc = "Outputs the latest present input, in every tick from the first one on.",
    .traits = EPI_EAGER,
    EPI_PORTS(ports),
    .state = EPI_SHAPE(epi_value, 1, 0),
    .start = current_start,
    .fire = current_fire,
    .lower = current_lower,
};
