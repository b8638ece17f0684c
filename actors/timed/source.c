/* The stop time of a timed source. */
#include "actors/timed/source.h"

static epi_time stop_time(const epi_actor *a) {
    return epi_time_nearest(epi_param_real(a, STOP_TIME), a->run->resolution);
}

int epi_timed_source_lateness(const epi_actor *a) {
    const epi_time now = epi_param_bool(a, STOP_IS_LOCAL) ? epi_now(a) : epi_global_now(a);
    const epi_time stop = stop_time(a);
    return (now > stop) - (now < stop);
}

bool epi_timed_source_never_stops(const epi_actor *a) {
    return stop_time(a) == EPI_NEVER && !epi_param_varies(a, STOP_TIME);
}

void epi_timed_source_start(epi_actor *a, void *state) {
    epi_timed_source *s = state;
    s->stop_requested = stop_time(a) != EPI_NEVER && epi_timed_source_lateness(a) < 0;
    if (s->stop_requested) epi_request_tag(a, stop_time(a), 1);
}

void epi_timed_source_commit(epi_actor *a, void *state) {
    if (epi_timed_source_lateness(a) >= 0) epi_end(a);
}

void epi_timed_source_changed(epi_actor *a, void *state, int param) {
    const epi_timed_source *s = state;
    if (param == STOP_TIME && s->stop_requested && stop_time(a) != EPI_NEVER)
        epi_request_tag(a, stop_time(a), 1);
}

/* The stop time is requested as a local time, so a global one may come unannounced. */
bool epi_timed_source_lower(epi_lowering *l, epi_actor *a) {
    const epi_timed_source *s = a->state;
    const bool announced =
        s->stop_requested && (epi_param_bool(a, STOP_IS_LOCAL) || !a->parent->parent);
    return (announced || epi_timed_source_never_stops(a)) && epi_lower_reactive(l, a);
}
