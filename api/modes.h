/* The states of probed machines as signals, and the time that is spent in each. */
#ifndef EPI_API_MODES_H
#define EPI_API_MODES_H

#include "kernel/run/run.h"

/* Of one state of a probed machine. */
typedef struct {
    int64_t ticks;  /* of the stays that have ended */
    epi_time since; /* when the present one began */
    int64_t is_current;
} epi_stay;

/* By the signals of machines, and then by their states. It is saved with the run. */
typedef EPI_VECTOR(epi_stay) epi_stays;

/* Makes them, in the run's fixed arena, unless that has been done. */
void epi_stays_begin(epi_stays *stays, epi_run *run);
/* If the machine is probed, gives the observer its token: the name of its state, or nil. */
void epi_stays_note(epi_stays *stays, epi_run *run, const epi_mode_change *change);
/* Gives the observer the time in each state as a statistic, such as "heating.time". */
void epi_stays_tell(epi_stays *stays, epi_run *run);

#endif
