/* Everything that an actor's hooks may do during a run.
 *
 * Before each firing the runtime latches one token from every input channel that has one, and
 * updates the port parameters. `fire` and `commit` both see those tokens, under every director. */
#ifndef EPI_KERNEL_ACTOR_H
#define EPI_KERNEL_ACTOR_H

#include "kernel/run/run.h"

_Noreturn void epi_fail(const epi_actor *a, const char *format, ...) EPI_PRINTF(2, 3);
/* Never fire this actor again, unless it is restarted. */
static inline void epi_end(epi_actor *a) { a->status.ended = true; }

/* Latched inputs */

/* The number of channels on which a port receives, and on which it sends. */
static inline int epi_width(const epi_actor *a, int port) { return a->ports[port].receivers; }
static inline int epi_fanout(const epi_actor *a, int port) { return a->ports[port].senders; }
/* Whether anything can send to the port. */
static inline bool epi_is_fed(const epi_actor *a, int port) { return a->unit->ports[port].fed; }

/* A token, absent or (for a non-strict actor) unknown. A channel that does not exist is absent. */
static inline epi_value epi_in_at(const epi_actor *a, int port, int channel) {
    const epi_live_port *p = &a->ports[port];
    return channel < p->receivers ? p->in[channel].latched : epi_absent();
}
static inline epi_value epi_in(const epi_actor *a, int port) { return epi_in_at(a, port, 0); }
static inline bool epi_present(const epi_actor *a, int port) {
    return epi_is_present(epi_in(a, port));
}
static inline double epi_in_real(const epi_actor *a, int port) {
    return epi_real(a->cx, epi_in(a, port));
}
/* Whether some channel has a token; whether some channel carries true. */
bool epi_any_present(const epi_actor *a, int port);
bool epi_any_true(const epi_actor *a, int port);

/* Inputs that are read by hand: EPI_MANUAL ports, and any port in `ready` */

static inline bool epi_known(const epi_actor *a, int port, int channel) {
    const epi_live_port *p = &a->ports[port];
    return channel >= p->receivers || p->in[channel].token.kind != EPI_UNKNOWN;
}
/* A token that has arrived, as opposed to one that the port remembers. */
static inline bool epi_has_new(const epi_actor *a, int port, int channel) {
    const epi_live_port *p = &a->ports[port];
    return channel < p->receivers && epi_is_present(p->in[channel].token);
}
/* Whether `count` tokens can be taken. */
bool epi_has(const epi_actor *a, int port, int channel, int count);
/* The next token, or absent or unknown. Only a queue loses it. */
epi_value epi_take(epi_actor *a, int port, int channel);
/* Takes a token, if there is one, as the new value of a port parameter. */
void epi_update(epi_actor *a, int port);
/* Whether reading leaves a token where it is, so that a loop until empty would never end. */
bool epi_inputs_persist(const epi_actor *a);

/* Outputs */

/* Sending absent says so where receivers are cells, and does nothing to a queue. Sending unknown
 * does nothing, except to an EPI_LATEST receiver. A channel that does not exist ignores both. */
void epi_send_at(epi_actor *a, int port, int channel, epi_value v);
static inline void epi_send(epi_actor *a, int port, epi_value v) { epi_send_at(a, port, 0, v); }
static inline void epi_send_real(epi_actor *a, int port, double x) {
    epi_send_at(a, port, 0, epi_double(x));
}
void epi_broadcast(epi_actor *a, int port, epi_value v);
/* Sends absent on every channel, and in a saved file also empties the queues that the port feeds.
 */
void epi_clear(epi_actor *a, int port);
static inline const epi_type *epi_port_type(const epi_actor *a, int port) {
    return a->unit->ports[port].type.type;
}
void epi_observe(epi_actor *a, int port, int channel, epi_value v);

/* Parameters, by their index in the class's table */

static inline epi_value epi_param_value(const epi_actor *a, int param) { return a->params[param]; }
static inline double epi_param_real(const epi_actor *a, int param) {
    return epi_real(a->cx, a->params[param]);
}
static inline int epi_param_int(const epi_actor *a, int param) {
    const epi_value v = a->params[param];
    return v.kind == EPI_INT ? (int)v.integer : epi_integer(a->cx, v);
}
static inline bool epi_param_bool(const epi_actor *a, int param) {
    const epi_value v = a->params[param];
    return v.kind == EPI_BOOL ? v.integer != 0 : epi_truth(a->cx, v);
}
static inline const char *epi_param_chars(const epi_actor *a, int param) {
    return epi_chars(a->cx, a->params[param]);
}
/* The position of the value among the parameter's choices, ignoring case and outer blanks. */
static inline int epi_param_choice(const epi_actor *a, int param) {
    return (int)a->params[param].detail;
}
/* Gives the actor's port parameters the values written in the model, as each start does. */
void epi_restore_params(epi_actor *a);

/* Variables, by their index in the model; see epi_elab_assigns. Followers and owners are updated
 * at once. A deferred assignment waits for the end of the top-level iteration. */
void epi_assign(epi_run *run, int param, epi_value v);
void epi_assign_later(epi_run *run, int param, epi_value v);

/* Time, as the actor's own director has it */

static inline epi_time epi_now(const epi_actor *a) { return a->clock->now.time; }
/* 1 under a director that has no microsteps. */
static inline int64_t epi_microstep(const epi_actor *a) {
    return a->clock->has_microsteps ? a->clock->now.microstep : 1;
}
static inline epi_time epi_global_now(const epi_actor *a) {
    return a->run->actors[0].inside->now.time;
}
static inline double epi_seconds(const epi_actor *a, epi_time t) {
    return epi_time_seconds(t, a->run->resolution);
}
static inline epi_time epi_ticks(const epi_actor *a, double seconds) {
    return epi_time_of(a->cx, seconds, a->run->resolution);
}
/* now + delay, where a time too far off to count is never. */
epi_time epi_after(const epi_actor *a, double delay);
/* The same for a delay that seldom changes, whose ticks are kept in the actor's state. */
typedef struct {
    double seconds;
    epi_time ticks;
} epi_duration;
static inline epi_time epi_after_usual(const epi_actor *a, epi_duration *usual, double delay) {
    if (isnan(delay)) epi_fail(a, "a delay is NaN");
    if (delay != usual->seconds)
        *usual = (epi_duration){delay, epi_time_nearest(delay, a->run->resolution)};
    return epi_time_add(epi_now(a), usual->ticks);
}

/* Asks to be fired at a tag, and returns the time that the director offers. */
epi_time epi_request_tag(epi_actor *a, epi_time t, int64_t microstep);
/* Asks for (t, 1), which at the current time means the next microstep. Fails if refused. */
void epi_request(epi_actor *a, epi_time t);
/* Withdraws a request for (t, 1), where the director can. */
void epi_withdraw(epi_actor *a, epi_time t);
/* epi_withdraw, then epi_request, but quicker. Both times must be later than now. */
void epi_reschedule(epi_actor *a, epi_time from, epi_time to);
/* Asks the director to end after this iteration. */
static inline void epi_stop_director(epi_actor *a) { a->clock->stop_asked = true; }

/* Chance */

/* Picks one of `count` alternatives: `explore` tries them all, and a plain run draws one. */
int epi_choose(epi_actor *a, const char *const *labels, int count);
/* The same, but a plain run takes the first. */
int epi_choose_first(epi_actor *a, const char *const *labels, int count);
/* A seed for an actor that the model leaves unseeded, from the run's seed and the actor's name. */
uint64_t epi_fresh_seed(epi_actor *a);

#endif
