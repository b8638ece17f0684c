/* Stepping through a periodic timetable. */
#include "actors/continuous/cycle.h"

static epi_value entry(const epi_actor *a, int param, int phase) {
    const epi_elements entries = epi_param_elements(a, param);
    if (phase >= entries.count) epi_fail(a, "offsets or values became shorter during a cycle");
    return entries.items[phase];
}

double epi_cycle_offset(const epi_actor *a, int phase) {
    return epi_real(a->cx, entry(a, OFFSETS, phase));
}

epi_value epi_cycle_value(const epi_actor *a, int phase) { return entry(a, VALUES, phase); }

int epi_cycle_length(const epi_actor *a) {
    const int count = epi_param_elements(a, OFFSETS).count;
    const int values = epi_param_elements(a, VALUES).count;
    if (!count || count != values)
        epi_fail(a, "offsets and values must be of one length, at least 1, but have %d and %d",
                 count, values);
    return count;
}

static void schedule(epi_actor *a, epi_cycle *cycle, int microstep) {
    const int phase = (int)cycle->phase;
    const double offset = epi_cycle_offset(a, phase), period = epi_param_real(a, PERIOD);
    if (!(offset >= (phase ? epi_cycle_offset(a, phase - 1) : 0) && offset <= period))
        epi_fail(a, "offsets must rise from 0 to at most the period, %g, but one is %g", period,
                 offset);
    const epi_time due = epi_time_add(cycle->start, epi_ticks(a, offset));
    cycle->due = (epi_tag){due, due == cycle->due.time ? cycle->due.microstep + 1 : microstep};
    epi_request(a, due);
}

void epi_cycle_start(epi_actor *a, epi_cycle *cycle, int microstep) {
    epi_cycle_length(a);
    *cycle = (epi_cycle){epi_now(a), {EPI_LONG_AGO}};
    schedule(a, cycle, microstep);
}

void epi_cycle_advance(epi_actor *a, epi_cycle *cycle, int microstep) {
    if (++cycle->phase >= epi_cycle_length(a)) {
        const epi_time period = epi_ticks(a, epi_param_real(a, PERIOD));
        if (!period) epi_fail(a, "period is shorter than the time resolution");
        cycle->phase = 0;
        cycle->start = epi_time_add(cycle->start, period);
    }
    schedule(a, cycle, microstep);
}
