/* What the files of the runtime share with one another. */
#ifndef EPI_KERNEL_RUN_INTERNAL_H
#define EPI_KERNEL_RUN_INTERNAL_H

#include "kernel/director.h"

/* Bits of epi_channel.habits. */
enum {
    EPI_HABIT_RAW = 1 << 0,       /* nothing is converted */
    EPI_HABIT_REMEMBERS = 1 << 1, /* plain tokens too are kept in memory */
    EPI_HABIT_DEFAULT = 1 << 2,   /* memory starts as the port's default */
    EPI_HABIT_MANUAL = 1 << 3,
    EPI_HABIT_PARAMETER = 1 << 4,
    EPI_HABIT_PROBE = 1 << 5, /* of a probe that no director fires */
    EPI_HABIT_UNFED = 1 << 6, /* nothing sends to it */
};

/* In epi_actor.input_flags, beside the flags of ports: a required input is unconnected; an input
 * has a dataflow rate. */
enum { EPI_LACKS_INPUT = 1 << 30, EPI_HAS_RATES = 1 << 29 };
/* A token_kind that no token has. */
enum { EPI_NO_KIND = 0xff };

/* The first required input that is unconnected, or -1. */
int epi_missing_input(const epi_unit *unit);

epi_value epi_channel_recall(epi_channel *c, epi_value taken);
static inline epi_value epi_channel_take(epi_channel *c) {
    const epi_value v = c->token;
    if (c->kind == EPI_QUEUE && epi_is_present(v)) {
        c->token = c->has_more ? *(epi_value *)epi_list_shift(epi_channel_behind(c)) : epi_absent();
        if (c->has_more) c->has_more = epi_list_count(epi_channel_behind(c));
        c->reader->status.waiting -= !c->is_inside;
    }
    if (v.kind == EPI_SMOOTH || c->memory.kind != EPI_ABSENT) return epi_channel_recall(c, v);
    return v;
}
/* Empties the receivers inside a composite, and gives each its default. */
void epi_reset_inside(epi_actor *self);
/* Records and empties the EPI_LATEST receivers of a composite's probes. */
void epi_record_probes(epi_actor *self);

/* Covers a port parameter with a token from its port. */
void epi_cover_param(epi_run *run, int param, epi_value v);
void epi_apply_deferred(epi_run *run);

void epi_start_clock(epi_actor *self);
/* Acts on a new value of a director's start time, stop time or clock rate. */
void epi_clock_param_changed(epi_actor *self, int param);

/* Calls visit on each struct of the run's state, in an order that depends only on the model. */
typedef void epi_state_visitor(void *user, void *part, epi_shape shape);
void epi_visit_state(epi_run *run, epi_state_visitor *visit, void *user);
/* Moves what the state reaches to a new heap, and frees the old one. */
void epi_collect(epi_run *run);

/* epi_try, giving a failure the run's present tag. */
bool epi_run_protect(epi_run *run, void (*body)(void *arg), void *arg);

#endif
