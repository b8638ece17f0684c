/* The threads of one process, which take rows to do and give back their lines. */
#ifndef EPI_API_SWEEP_POOL_H
#define EPI_API_SWEEP_POOL_H

#include "api/sweep/sweep.h"
#include "kernel/base/wall_clock.h"

/* The most rows that are ever under way or waiting for an earlier one. */
enum { EPI_WINDOW = 1 << 14 };

typedef struct epi_pool epi_pool;

/* Those that this process may use. */
int epi_processor_count(void);

epi_pool *epi_pool_start(epicycle_sweep *s);
/* Drops whatever it has not finished. It happens at the latest when the sweep is freed. */
void epi_pool_stop(epi_pool *pool);
void epi_pool_give(epi_pool *pool, int64_t first, int64_t count);
/* Waits until the threads run short of rows, or for `seconds`, and times out the runs that are
 * overdue. Replaces `records` with the finished rows: of each its number, then its line as a
 * string. */
void epi_pool_collect(epi_pool *pool, double seconds, epi_stream *records);
/* How many more rows would keep it busy for a moment, and yet not hoard slow ones. */
int64_t epi_pool_appetite(const epi_pool *pool);

#endif
