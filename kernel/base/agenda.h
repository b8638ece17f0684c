/* Which of a fixed number of items is due first: a tournament, replayed along one path per change.
 */
#ifndef EPI_KERNEL_AGENDA_H
#define EPI_KERNEL_AGENDA_H

#include "kernel/base/context.h"
#include "kernel/base/time.h"

typedef struct {
    epi_time *due;
    int *winners; /* of the subtrees of a complete binary tree, from index 1 */
    int leaves;
} epi_agenda;

/* Plays every match, after `due` has been written directly. */
static inline void epi_agenda_replay(const epi_agenda *a) {
    for (int i = 0; i < a->leaves; i++) a->winners[a->leaves + i] = i;
    for (ptrdiff_t at = a->leaves - 1; at > 0; at--) {
        const int left = a->winners[2 * at], right = a->winners[2 * at + 1];
        a->winners[at] = a->due[right] < a->due[left] ? right : left;
    }
}

/* None is ever due. */
static inline epi_agenda epi_agenda_new(epi_ctx *cx, int count) {
    epi_agenda a = {.leaves = 1};
    while (a.leaves < count) a.leaves *= 2;
    a.due = EPI_NEW(cx, epi_time, a.leaves);
    a.winners = EPI_NEW(cx, int, 2 * a.leaves);
    for (int i = 0; i < a.leaves; i++) a.due[i] = EPI_NEVER;
    epi_agenda_replay(&a);
    return a;
}

static inline int epi_agenda_first(const epi_agenda *a) { return a->winners[1]; }
static inline epi_time epi_agenda_next(const epi_agenda *a) { return a->due[a->winners[1]]; }

/* The one that is first if the first is put off. */
static inline int epi_agenda_second(const epi_agenda *a) {
    unsigned at = (unsigned)(a->leaves + epi_agenda_first(a));
    int second = epi_agenda_first(a);
    for (epi_time due = EPI_NEVER; at > 1; at >>= 1) {
        const int rival = a->winners[at ^ 1];
        second = a->due[rival] < due ? rival : second;
        due = a->due[rival] < due ? a->due[rival] : due;
    }
    return second;
}

static inline void epi_agenda_set(const epi_agenda *a, int item, epi_time due) {
    a->due[item] = due;
    int winner = item;
    for (unsigned at = (unsigned)(a->leaves + item); at > 1;) {
        const int rival = a->winners[at ^ 1];
        const epi_time other = a->due[rival];
        /* The one on the left wins a tie. */
        const bool loses = other - (epi_time)(at & 1) < due;
        winner = loses ? rival : winner;
        due = loses ? other : due;
        at >>= 1;
        if (a->winners[at] == winner && winner != item) return;
        a->winners[at] = winner;
    }
}

#endif
