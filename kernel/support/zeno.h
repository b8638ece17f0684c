/* Noticing events that accumulate at a finite time, and events that keep time from advancing.
 * Any director that takes steps can use it. */
#ifndef EPI_KERNEL_ZENO_H
#define EPI_KERNEL_ZENO_H

#include "kernel/actor.h"

/* Part of a director's state, with two lists. It starts zeroed. Times are the director's. */
typedef struct {
    /* One more than an index in `sources`. By unit, counted from the director's: its own; by unit
     * again: that of its latest guard; and then by guard. */
    epi_list places;
    epi_list sources; /* the history of each actor, or guard, that has caused an event */
    epi_time due;     /* the earliest limit that is awaited, if `is_due` */
    epi_time latest;  /* of the latest event that was not scheduled */
    epi_time burst_start;
    int64_t burst;  /* how many such events there have been since burst_start */
    int32_t moving; /* the most states seen to move while a limit has been awaited */
    uint8_t warnings, slow_bursts;
    bool is_due, has_warned_of_pace;
} epi_zeno;

typedef struct {
    const epi_actor *actor;
    epi_time time;
    bool is_scheduled; /* the time was asked for, and not found by watching a guard */
    double tolerance;  /* how small a guard's movement the solver may fail to see */
    double blind_time; /* and how short an excursion, in seconds */
    bool may_go_on;    /* the solver may find a motion after the limit, so it is given until then */
} epi_zeno_event;

/* Notes an event; repeats at one time count once. It fails on chattering, and at a Zeno point
 * unless the settings say to stop there. */
void epi_zeno_note(epi_zeno *zeno, epi_actor *director, epi_zeno_event event);
/* The same for a time that an actor has asked for, and quicker if it keeps its pace. */
void epi_zeno_note_scheduled(epi_zeno *zeno, epi_actor *director, const epi_actor *actor,
                             epi_time t);

/* The actor's next events are those of a guard, by a small number that no other has. Events of
 * unrelated guards would, taken together, now and then seem to accumulate. */
void epi_zeno_tell_apart(epi_zeno *zeno, epi_actor *director, const epi_actor *actor, int guard);

/* False where a Zeno point is only warned of: in a file that Ptolemy II saved, under its solvers.
 */
bool epi_zeno_ends_run(const epi_actor *director, bool is_located);

/* Bounces below the solver's tolerance go unseen, so accumulating events may just cease. While
 * zeno->is_due, call this after each step with the number of states that are moving. If fewer move
 * once the limit has passed, the model has brought them to rest itself, and nothing is reported.
 * Nor is it for an event that `may_go_on`, unless `has_escaped` says that the guard of its actor
 * has been left behind. */
void epi_zeno_review(epi_zeno *zeno, epi_actor *director, epi_time now, int moving,
                     bool (*has_escaped)(const epi_actor *director, const epi_actor *a));

/* The run has gone on past the events so far, by sliding or in contact. */
void epi_zeno_resolve(epi_zeno *zeno, const epi_actor *director);

/* Time stands still. If a Zeno point is awaited, this is it, and it is reported. */
void epi_zeno_conclude(epi_zeno *zeno, epi_actor *director);

/* How many events, or steps, in a row must be slow before that is called chattering. */
int64_t epi_zeno_patience(const epi_run *run);
/* Whether a run whose events or steps are `gap` ticks apart has as good as stalled. */
bool epi_zeno_is_stalled(const epi_actor *director, epi_time now, double gap);
/* Whether it would also never get to its stop time. */
bool epi_zeno_is_hopeless(const epi_actor *director, epi_time now, double gap);
#define EPI_CHATTER_ADVICE "give the switch hysteresis, or smooth it (as tanh does sgn)"

#endif
