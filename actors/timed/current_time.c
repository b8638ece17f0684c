/* Sources that tell the time and the microstep. */
#include "actors/timed/source.h"
#include "kernel/trace.h"

enum { USE_LOCAL_TIME = SOURCE_PARAMS };

static const epi_port_def time_ports[] = {
    [TRIGGER] = EPI_TRIGGER_PORT,
    [OUTPUT] = {"output", EPI_OUT, "double"},
};
static const epi_port_def microstep_ports[] = {
    [TRIGGER] = EPI_TRIGGER_PORT,
    [OUTPUT] = {"output", EPI_OUT, "int"},
};
static const epi_param_def params[] = {
    EPI_TIMED_SOURCE_PARAMS,
    [USE_LOCAL_TIME] = {"useLocalTime", "true", "boolean"},
};

static bool ready(epi_actor *a, void *state) { return epi_timed_source_lateness(a) < 0; }

static bool has_trigger_link(const epi_actor *a) {
    return a->unit->ports[TRIGGER].node->outside.count > 0;
}

static void fire_time(epi_actor *a, void *state) {
    const double now =
        epi_seconds(a, epi_param_bool(a, USE_LOCAL_TIME) ? epi_now(a) : epi_global_now(a));
    for (int channel = 0; channel < epi_width(a, TRIGGER); channel++)
        if (epi_is_present(epi_in_at(a, TRIGGER, channel))) epi_send_real(a, OUTPUT, now);
    if (!has_trigger_link(a)) epi_send_real(a, OUTPUT, now);
}

static void fire_global_time(epi_actor *a, void *state) {
    epi_send_real(a, OUTPUT, epi_seconds(a, epi_global_now(a)));
}

static bool lower_local_time(epi_lowering *l, const epi_actor *a) {
    if (has_trigger_link(a) || !epi_timed_source_never_stops(a)) return false;
    epi_lower_out(l, OUTPUT, 0, epi_lower_time(l));
    return true;
}

static bool lower_global_time(epi_lowering *l, epi_actor *a) {
    return !a->parent->parent && lower_local_time(l, a);
}

static bool lower_time(epi_lowering *l, epi_actor *a) {
    return epi_param_bool(a, USE_LOCAL_TIME) ? lower_local_time(l, a) : lower_global_time(l, a);
}

static bool react(epi_lowering *l, epi_actor *a) {
    if (!has_trigger_link(a) || epi_lower_any_present(l, a, TRIGGER))
        epi_lower_out(l, OUTPUT, 0, epi_lower_time(l));
    return epi_timed_source_never_stops(a);
}

static const epi_tracing tracing = {react};

static void fire_microstep(epi_actor *a, void *state) {
    if (!a->clock->has_microsteps)
        epi_fail(a, "this actor's director has no microsteps; use DE, SR or Continuous");
    epi_send(a, OUTPUT, epi_int((int32_t)epi_microstep(a)));
}

#define TIME_TELLER                                                                                \
    .state = EPI_SHAPE(epi_timed_source, 0, 0), .start = epi_timed_source_start, .ready = ready,   \
    .changed = epi_timed_source_changed

const epi_class epi_current_time_class = {
    .name = "ptolemy.actor.lib.CurrentTime",
    .doc = "Sends the time of its director: once for each trigger, or in every firing if it has "
           "none.",
    EPI_PORTS(time_ports),
    EPI_PARAMS(params),
    TIME_TELLER,
    .fire = fire_time,
    .lower = lower_time,
    .tracing = &tracing,
};

const epi_class epi_top_level_current_time_class = {
    .name = "ptolemy.actor.lib.TopLevelCurrentTime",
    .doc = "Sends the time of the top-level director.",
    EPI_PORTS(time_ports),
    .params = params,
    .param_count = SOURCE_PARAMS,
    TIME_TELLER,
    .fire = fire_global_time,
    .lower = lower_global_time,
};

const epi_class epi_current_microstep_class = {
    .name = "ptolemy.actor.lib.CurrentMicrostep",
    .doc = "Sends the microstep of its director.",
    EPI_PORTS(microstep_ports),
    .params = params,
    .param_count = SOURCE_PARAMS,
    TIME_TELLER,
    .fire = fire_microstep,
};
