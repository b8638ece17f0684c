/* Rounds of Parallel DEVS, under directors that queue tokens and under those that do not. */
#include "actors/devs/simulator.h"

#include "kernel/support/moore.h"

static int64_t port_at(const epi_devs *d, int index) {
    return ((const epi_devs_input *)epi_list_at(&d->bag, index))->port;
}

int epi_devs_bag_of(const epi_devs *d, int port, int *first) {
    int end = 0;
    for (*first = 0; end < epi_list_count(&d->bag) && port_at(d, end) <= port; end++)
        *first += port_at(d, end) < port;
    return end - *first;
}

static void advance(epi_actor *a, epi_devs *d, const epi_devs_functions *f) {
    const double span = f->time_advance(a);
    if (!(span >= 0))
        epi_fail(a,
                 "the time advance came to %g, but must be zero or more; a passive state has "
                 "Infinity",
                 span);
    d->last = d->round.time;
    d->next = epi_time_add(d->last, epi_time_nearest(span, a->run->resolution));
}

/* Renews the request, since an input may have moved the internal transition. */
static void reschedule(epi_actor *a, epi_devs *d, epi_time before) {
    if (before > epi_now(a) && before == d->next) return;
    if (before > epi_now(a) && before != EPI_NEVER) epi_withdraw(a, before);
    const bool is_sent_at_once = d->next <= epi_now(a) && !epi_inputs_persist(a);
    if (d->next != EPI_NEVER && !is_sent_at_once) epi_request(a, d->next);
}

static void make_transition(epi_actor *a, epi_devs *d, const epi_devs_functions *f) {
    const epi_time before = d->next;
    if (!d->has_sent) {
        if (f->transition(a, EPI_DEVS_EXTERNAL)) advance(a, d, f);
    } else if (!d->bag.count) {
        f->transition(a, EPI_DEVS_INTERNAL);
        advance(a, d, f);
    } else if (f->transition(a, EPI_DEVS_CONFLUENT)) {
        advance(a, d, f);
    } else {
        const epi_list bag = d->bag;
        d->bag.count = 0;
        f->transition(a, EPI_DEVS_INTERNAL);
        advance(a, d, f);
        d->bag = bag;
        if (f->transition(a, EPI_DEVS_EXTERNAL)) advance(a, d, f);
    }
    d->has_sent = false;
    epi_list_clear(&d->bag);
    reschedule(a, d, before);
}

void epi_devs_start(epi_actor *a, epi_devs *d, const epi_devs_functions *f) {
    if (!a->clock->has_microsteps)
        epi_fail(a, "a DEVS model needs a director with microsteps; use DE or Continuous");
    *d = (epi_devs){.round = a->clock->now};
    advance(a, d, f);
    if (d->next != EPI_NEVER) epi_request(a, d->next);
}

static bool is_imminent(const epi_actor *a, const epi_devs *d) {
    return d->next <= epi_now(a) && epi_microstep(a) > 0 && !d->has_sent;
}

static bool is_in_round(const epi_devs *d) { return d->has_sent || d->bag.count; }

/* Under DE more inputs may come in later firings at the same tag, so the transition waits for the
 * next. Elsewhere a firing may be repeated, and changes nothing. */
void epi_devs_fire(epi_actor *a, epi_devs *d, const epi_devs_functions *f) {
    if (is_in_round(d) && !epi_is_now(a, d->round)) make_transition(a, d, f);
    if (is_imminent(a, d)) f->output(a);
    epi_settle_outputs(a);
}

static void add_to_bag(epi_actor *a, epi_devs *d, int port, epi_value token) {
    if (epi_microstep(a) == 0)
        epi_fail(a, "the input '%s' is present between events; sample it, or detect a crossing",
                 a->unit->ports[port].node->site.name);
    int at = epi_list_count(&d->bag);
    while (at > 0 && port_at(d, at - 1) > port) at--;
    const epi_shape shape = EPI_SHAPE(epi_devs_input, 1, 0);
    *(epi_devs_input *)epi_list_insert(a->cx, &d->bag, shape, at) = (epi_devs_input){token, port};
}

static void collect(epi_actor *a, epi_devs *d) {
    for (int port = 0; port < a->port_count; port++)
        for (int channel = 0; channel < epi_width(a, port); channel++)
            while (epi_has_new(a, port, channel)) {
                add_to_bag(a, d, port, epi_take(a, port, channel));
                if (epi_inputs_persist(a)) break;
            }
}

void epi_devs_commit(epi_actor *a, epi_devs *d, const epi_devs_functions *f) {
    d->has_sent |= is_imminent(a, d);
    collect(a, d);
    if (!is_in_round(d)) return;
    d->round = a->clock->now;
    if (epi_inputs_persist(a))
        make_transition(a, d, f);
    else
        epi_request(a, epi_now(a));
}
