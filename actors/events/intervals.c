/* Actors that measure the time between events. */
#include "kernel/director.h"
#include "kernel/support/actor_parts.h"

enum { OUTPUT, INPUT };

static const epi_port_def gap_ports[] = {
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, "double"},
    [INPUT] = {"input", EPI_IN | EPI_ANY | EPI_EVENTS},
};

static void start_gap(epi_actor *a, void *last) { *(epi_time *)last = EPI_LONG_AGO; }

static void fire_gap(epi_actor *a, void *state) {
    const epi_time last = *(const epi_time *)state;
    if (last != EPI_LONG_AGO)
        epi_send_real(a, OUTPUT, epi_seconds(a, epi_time_add(epi_now(a), -last)));
}

static void commit_gap(epi_actor *a, void *last) { *(epi_time *)last = epi_now(a); }

const epi_class epi_time_gap_class = {
    .name = "ptolemy.domains.de.lib.TimeGap",
    .doc = "On each event but the first, sends the time since the one before.",
    EPI_PORTS(gap_ports),
    .state = EPI_SHAPE(epi_time, 0, 0),
    .declare = epi_wait_for_events,
    .start = start_gap,
    .fire = fire_gap,
    .commit = commit_gap,
};

enum { WAITER = INPUT, WAITEE };

static const epi_port_def waiting_ports[] = {
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS, "double"},
    [WAITER] = {"waiter", EPI_IN | EPI_MANUAL | EPI_ANY},
    [WAITEE] = {"waitee", EPI_IN | EPI_MANUAL | EPI_ANY},
};

static void start_waiting(epi_actor *a, void *arrivals) {
    if (epi_domain_of(a) != EPI_DOMAIN_DE) epi_fail(a, "this actor needs a DE director");
    epi_list_clear(arrivals);
}

static void fire_waiting(epi_actor *a, void *arrivals) {
    for (; epi_has_new(a, WAITER, 0); epi_take(a, WAITER, 0))
        *(epi_time *)epi_list_push(a->cx, arrivals, (epi_shape)EPI_SHAPE(epi_time, 0, 0)) =
            epi_now(a);
    for (; epi_has_new(a, WAITEE, 0); epi_take(a, WAITEE, 0)) {
        while (epi_list_count(arrivals) > 0) {
            const epi_time arrival = *(epi_time *)epi_list_shift(arrivals);
            epi_send_real(a, OUTPUT, epi_seconds(a, epi_time_add(epi_now(a), -arrival)));
        }
    }
}

const epi_class epi_waiting_time_class = {
    .name = "ptolemy.domains.de.lib.WaitingTime",
    .doc = "When an event comes to waitee, sends how long each event at waiter has waited for it.",
    .traits = EPI_EAGER,
    EPI_PORTS(waiting_ports),
    .state = EPI_SHAPE(epi_list, 0, 1),
    .start = start_waiting,
    .fire = fire_waiting,
};
