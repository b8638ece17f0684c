/* Sorting samples by signal, into columns that NumPy can use where they lie. */
#include "log.h"

#include <string.h>

void python_count(python_log *log) {
    for (int i = 0; i < PYTHON_COUNTERS; i++)
        log->counts[i] = epicycle_run_count(log->run, (epicycle_counter)i);
    log->used_seed = epicycle_run_used_seed(log->run, &log->seed);
}

void epicycle_python_tabulate(python_log *log, int64_t signals, int64_t *table) {
    if (log->run) python_count(log);
    const log_sample *samples = (const log_sample *)log->samples.bytes;
    const int64_t count = log->is_full ? 0 : (int64_t)(log->samples.size / sizeof *samples);
    int64_t *ends = table, *kinds = ends + signals, *times = kinds + signals;
    int64_t *microsteps = times + count, *values = microsteps + count, *marks = values + count;
    for (int64_t i = 0; i < count; i++) ends[samples[i].signal]++;
    for (int64_t s = 0, start = 0; s < signals; s++) {
        start += ends[s];
        ends[s] = start - ends[s];
    }
    for (int64_t i = 0, row = -1; i < count; i++) {
        const log_sample *s = &samples[i];
        const int64_t place = ends[s->signal]++;
        row += !i || s->time != s[-1].time || s->microstep != s[-1].microstep ||
               (kinds[s->signal] && marks[place - 1] >> 4 == row);
        kinds[s->signal] |= 1 << s->kind;
        memcpy(&times[place], &s->time, sizeof s->time);
        memcpy(&values[place], &s->value, sizeof s->value);
        microsteps[place] = s->microstep;
        marks[place] = row << 4 | s->kind;
    }
}
