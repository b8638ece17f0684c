/* The constructive fixed point that resolves the signals of one tag, under SR and Continuous. */
#ifndef EPI_DIRECTORS_FIXED_POINT_H
#define EPI_DIRECTORS_FIXED_POINT_H

#include "kernel/director.h"
#include "kernel/elaborate/elaborate.h"

/* A child's place in the schedule. */
typedef struct {
    int position;            /* in the firing order */
    int first, last;         /* the positions that its strongly connected component spans */
    bool cyclic : 1;         /* that component must be iterated */
    bool has_late_input : 1; /* it may fire once for its outputs, and again for its other inputs */
    int commit_position : 30;
    epi_ints outputs; /* the receivers that it feeds */
} epi_slot;

enum { EPI_FROM_OUTSIDE = -1, EPI_FROM_NOWHERE = -2 };

typedef struct {
    int count;
    epi_slot *slots; /* by rank */
    int *firing;     /* ranks, each after all that its outputs wait for, except within a cycle */
    int *committing; /* ranks, by depth */
    int *sources;    /* by receiver, from the composite's first: the rank that feeds it */
} epi_schedule;

/* Refuses a loop that no input values could resolve, if the composite is sure to run. */
epi_schedule epi_schedule_of(epi_elab *e, const epi_unit *composite);
/* Whether no output of the receiver's unit ever waits for it. */
bool epi_is_late(const epi_model *model, int receiver);

/* For a pass over so many children, in one of the schedule's orders, that is at `position`: sends
 * for what the next ones will touch, if they are too many for the cache. */
void epi_prefetch_children(const epi_actor *self, const epi_schedule *schedule, const int *order,
                           int position);
static inline void epi_look_ahead(const epi_actor *self, const epi_schedule *schedule,
                                  const int *order, int position, int children) {
    enum { MANY = 2048 };
    if (children > MANY) epi_prefetch_children(self, schedule, order, position);
}

/* How far a child has come at the current tag. */
typedef struct {
    bool offered, fired, settled;
} epi_mark;

/* The marks, by rank, that a director keeps in `list`. */
epi_mark *epi_marks(epi_actor *self, epi_list *list);
/* Makes all signals unknown. */
void epi_forget_signals(epi_actor *self, epi_mark *marks);
/* Fires a child as far as its inputs allow, and makes absent what it then cannot send. */
void epi_offer(epi_actor *child, const epi_slot *slot, epi_mark *mark);
/* Offers the members of a cycle until no more of their outputs become known. */
void epi_resolve_cycle(epi_actor *self, const epi_schedule *schedule, const epi_slot *member,
                       epi_mark *marks);
/* Resolves what it can, going on from where the last call at this tag stopped. */
void epi_resolve_signals(epi_actor *self, const epi_schedule *schedule, epi_mark *marks);
/* Commits a child that has fired. Fails, spelling out the loop, if an input is still unknown. */
void epi_commit_child(epi_actor *child, const epi_mark *mark);
/* Commits all children, and forgets the signals. */
void epi_commit_all(epi_actor *self, const epi_schedule *schedule, epi_mark *marks);

/* Follows blocked receivers upstream from `receiver`, and fails with the loop that they form. */
_Noreturn void epi_refuse_loop(epi_ctx *cx, const epi_model *model, int receiver,
                               bool (*is_blocked)(const void *user, int receiver),
                               const void *user);

#endif
