/* A run: all that changes while a model executes. */
#ifndef EPI_KERNEL_RUN_H
#define EPI_KERNEL_RUN_H

#include "kernel/model.h"

#include <stdatomic.h>

typedef struct epi_run epi_run;

/* A zero leaves the choice to the model. */
typedef struct {
    bool has_seed, has_stop_time;
    uint64_t seed; /* if there is none, the run picks one for whatever the model leaves unseeded */
    double stop_time;
    int64_t iterations;
    double rtol, atol, step, interval;
    bool stop_at_zeno;
    double zeno_window;     /* accumulating events are reported this close to their limit */
    int64_t max_chatter;    /* events in a row that hardly advance time */
    int64_t max_microsteps; /* at one instant */
    /* It goes on from what release 0.1 stored, so what the model leaves open is as it was there:
     * Ptolemy II's solver, fixed tolerances and resolution, and samples only at the ends of steps.
     */
    bool old_defaults;
    bool realtime;
    bool no_tape; /* fire every actor in every stage: the plain evaluator, which the tape equals */
    bool write_anywhere; /* file actors may write outside the working directory */
    bool no_native;      /* refuse code that comes with a model */
    bool no_files;       /* actors write none, as the run is one of many branches */
    int64_t file_number; /* goes into the names of their files, as the run is one of a sweep */
} epi_settings;

typedef struct {
    int64_t iterations, steps, rejected_steps, events, evaluations, tape_evaluations;
} epi_counters;

/* A state machine has started in, or changed to, a state. */
typedef struct {
    const epi_node *machine;
    const epi_node *state;      /* NULL if a machine around it has left it */
    const epi_node *transition; /* of this machine; NULL if it took none */
    epi_tag tag;
    bool
        follows; /* from a transition, its own or another's, and so holds from the next microstep */
} epi_mode_change;

/* What the owner of a run hears of it. Each member is optional; a clone starts with none. */
typedef struct {
    void *user;
    /* The token is borrowed for the call. */
    void (*record)(void *user, int signal, epi_tag tag, epi_value value);
    /* A part of the area between a signal's curve and the straight lines through its samples, in
     * ticks times its own unit. */
    void (*area)(void *user, int signal, double area);
    void (*mode)(void *user, const epi_mode_change *change);
    /* Text that the model writes to standard output. */
    void (*print)(void *user, const char *text);
    /* Picks one of `count` labelled alternatives, or returns -1 to leave it to chance. */
    int (*choose)(void *user, const epi_node *chooser, const char *const *labels, int count);
    /* A figure for the summary, given when the run finishes. */
    void (*statistic)(void *user, const epi_node *actor, const char *name, double value);
    const atomic_bool *interrupt; /* stops the run between iterations */
} epi_observer;

/* The time of one director. */
typedef struct {
    epi_tag now;
    epi_time start, stop;
    epi_time outer_anchor, local_anchor;
    double rate;
    bool has_microsteps; /* else now.microstep stays 0 */
    bool initializing;
    bool stop_asked;  /* by an actor, for the end of this iteration */
    bool stale_order; /* a child's causality or rates have changed */
} epi_clock;

/* A receiver in a run. It fills one line of the cache. */
typedef struct {
    _Alignas(EPI_CACHE_LINE) epi_value latched; /* what the current firing sees */
    epi_value token;                            /* the cell, or the head of the queue */
    epi_value memory; /* what a port with a default, or a smooth input, falls back on */
    /* The members from here on are not state. */
    epi_actor *reader;
    uint8_t kind;       /* an epi_receiver_kind */
    uint8_t token_kind; /* an epi_kind that needs no conversion */
    uint8_t habits;     /* the runtime's own */
    bool has_more : 1;  /* the rest of its queue, in run->behind, is not empty */
    bool is_inside : 1; /* of a composite's output */
    bool has_many_senders : 1;
    int index; /* in the model's receivers */
} epi_channel;

/* A port in a run. */
typedef struct {
    epi_channel *in;
    const epi_sender *out;
    /* The one receiver of channel 0, from 1, if a queue that takes its tokens as they are. */
    int sole;
    int receivers, senders;
    unsigned flags : 24;
    unsigned token_kind : 8; /* an epi_kind that is sure to fit the port's type */
} epi_live_port;

/* The state that the runtime keeps for every actor. */
typedef struct {
    int32_t waiting; /* tokens in its queues */
    bool started;
    bool ended; /* since its last start */
} epi_status_bits;

/* What every firing reads comes first, and fills two lines of the cache. */
struct epi_actor {
    _Alignas(EPI_CACHE_LINE) const epi_class *def;
    epi_run *run;
    epi_ctx *cx;
    void *state;
    epi_live_port *ports;
    const epi_value *params; /* its table's */
    epi_actor *parent;       /* the composite whose director fires it */
    epi_clock *clock;        /* that director's; the top level has its own here */
    epi_channel *inputs;     /* the outside receivers of all its ports, which are consecutive */
    epi_channel *lone_input; /* its only one, if that is a plain queue and it is always ready */
    int input_count;
    unsigned input_flags; /* of all its connected inputs together */
    epi_status_bits status;
    bool asleep; /* its director keeps part of its state; see kernel/lower.h */
    int rank, port_count;
    const epi_site *site;
    epi_clock *inside; /* of a composite, else NULL */
    const epi_unit *unit;
    const void *plan;
    void *cache;
    /* Of a composite: */
    epi_actor **children;
    int child_count;
};

struct epi_run {
    epi_ctx cx;
    const epi_model *model;
    double resolution;
    bool has_resolution; /* it is settled */
    epi_settings settings;
    epi_observer observer;
    epi_counters counters;
    int64_t reactions; /* how many compiled instants it has played; no snapshot has this */
    epi_actor *actors; /* by unit */
    epi_channel *channels;
    epi_list *behind; /* by channel: the rest of its queue; NULL if none is a queue */
    epi_value *params;
    epi_value *beneath; /* by parameter: its own value, while a token from its port covers it */
    bool *pinned;       /* by parameter: assigned, so that it no longer follows its text */
    epi_list forecasts; /* kernel/run/forecast.h */
    const epi_actor *sampler; /* the director that may yet withdraw what is being recorded */
    epi_table made_nodes;     /* that directors have made for the observer, by parent and name */
    epi_list deferred;        /* assignments for the end of the top-level iteration */
    uint64_t chance;          /* the stream behind nondeterministic choices */
    int64_t assignments;      /* a count that grows whenever a parameter changes */
    epi_time
        horizon; /* epi_run_advance's limit, which a director that runs on by itself respects */
    int64_t unattended_until; /* the count of iterations up to which epi_run_on agrees */
    enum { EPI_RUN_NEW, EPI_RUN_SET_UP, EPI_RUN_GOING, EPI_RUN_DONE, EPI_RUN_FINISHED } phase;
    bool failed_at_start; /* so what it has written is not worth an earlier result */
    epi_files files;
    epi_arena fixed;    /* what lasts as long as the run and never moves */
    epi_arena heap;     /* tokens and lists */
    epi_arena old_heap; /* during a collection */
    size_t collect_at;
    double wall_origin; /* the wall clock at model time 0, when the run is paced */
};

/* The composite whose director governs a receiver. */
static inline epi_actor *epi_channel_director(const epi_channel *c) {
    return c->is_inside ? c->reader : c->reader->parent;
}
/* The tokens of a queue after the first. */
static inline epi_list *epi_channel_behind(const epi_channel *c) {
    return &c->reader->run->behind[c->index];
}

/* Fixes run->resolution from the parameters and the settings as they are now. Setting up does it.
 */
void epi_run_settle_resolution(epi_run *run);

/* These do not unwind: each returns false or NULL, and leaves the failure in run->cx.problem. */

/* NULL only if memory runs out. The model must outlive the run. */
epi_run *epi_run_create(const epi_model *model, const epi_settings *settings);
void epi_run_destroy(epi_run *run);
/* Sets a tunable parameter, before the start or between iterations. */
bool epi_run_tune(epi_run *run, int param, epi_value value);
/* Does the checks that need a run but fire nothing. Advancing does it too. */
bool epi_run_setup(epi_run *run);
/* Starts if need be, then does top-level iterations until the model is done, `count` have been
 * done, or every tag up to `horizon` has been. */
bool epi_run_advance(epi_run *run, int64_t count, epi_time horizon);
/* Lets the actors check and close what they hold. Call it once, also after a failure. */
bool epi_run_finish(epi_run *run);

/* Scrambles 64 bits, one to one. */
uint64_t epi_mix(uint64_t x);

/* Snapshots, between iterations. */

epi_run *epi_run_copy(epi_run *run);
/* Gives `write` only what decides how the run goes on, apart from its choices, and then `count`
 * tokens of the caller's. Runs that give the same bytes have the same futures. */
bool epi_run_describe(epi_run *run, const epi_value *tokens, int count,
                      void (*write)(void *user, const void *bytes, size_t size), void *user);

#endif
