/* Recorders write what a run records to a file. A new format is one epi_format_def, listed in
 * output/recorder.c. */
#ifndef EPI_OUTPUT_RECORDER_H
#define EPI_OUTPUT_RECORDER_H

#include "kernel/base/stream.h"
#include "kernel/run/run.h"

typedef struct {
    const struct epi_format_def *format;
    /* The run's. Hooks fail by raising. What they allocate lasts only for the iteration, unless
     * they switch to run->fixed, which is current in `begin` and `end`. */
    epi_ctx *cx;
    const epi_run *run;
    epi_stream *stream;
    void *state; /* state_size bytes, zeroed */
} epi_recorder;

/* The arguments are those of an epi_observer. Every hook but `record` is optional. */
typedef struct epi_format_def {
    const char *extension; /* ".csv" */
    size_t state_size;
    bool is_table; /* it is written record by record, and `end` only completes the last */
    void (*check)(epi_recorder *r); /* as it is opened, for what can be refused early */
    void (*begin)(epi_recorder *r); /* before the run first advances */
    void (*record)(epi_recorder *r, int signal, epi_tag tag, epi_value value);
    /* The same, for the model's hidden signals. */
    void (*record_hidden)(epi_recorder *r, int signal, epi_tag tag, epi_value value);
    void (*mode)(epi_recorder *r, const epi_mode_change *change);
    void (*statistic)(epi_recorder *r, const epi_node *actor, const char *name, double value);
    /* A warning, or the error that ends the run. It may come before `begin`, and must not raise. */
    void (*problem)(epi_recorder *r, const epi_problem *problem);
    void (*end)(epi_recorder *r); /* however the run ended */
} epi_format_def;

/* Picks the format by the extension ("-" is CSV) and claims the file. The
 * recorder lasts as long as the run. */
epi_recorder *epi_recorder_open(epi_run *run, const char *path);
void epi_recorder_begin(epi_recorder *r);
static inline void epi_recorder_tell(epi_recorder *r, const epi_problem *problem) {
    if (r->format->problem) r->format->problem(r, problem);
}
/* Completes and closes the file of one that was begun. */
void epi_recorder_end(epi_recorder *r, epi_ending ending);

/* A time as people expect to read it: 3000000000 ticks of 1e-10 are 0.3, which their product in
 * floating point need not be. */
static inline double epi_shown_seconds(epi_time t, double resolution) {
    const double per_second = rint(1 / resolution);
    if (epi_time_is_finite(t) && 1 / per_second == resolution) return (double)t / per_second;
    return epi_time_seconds(t, resolution);
}

#endif
