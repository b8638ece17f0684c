/* What happens on the way through a long job: a line of progress, and checkpoints. */
#include "cli/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In seconds of wall time. */
static const double FIRST_SHOWN = 0.5, REDRAW = 0.1, SLICE = 0.01;
enum { BAR_WIDTH = 20, LONGEST_SLICE = 1 << 16 };

cli_meter cli_meter_start(bool wanted) {
    const char *kind = getenv("TERM");
    const bool is_seen = wanted && isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
    const double now = cli_seconds();
    return (cli_meter){now, is_seen ? now + FIRST_SHOWN : INFINITY};
}

bool cli_meter_is_due(cli_meter *meter) {
    const double now = cli_seconds();
    if (now < meter->due) return false;
    meter->due = now + REDRAW;
    return true;
}

void cli_meter_show(const cli_meter *meter, double part, const char *detail) {
    char text[160], bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', (size_t)(part * BAR_WIDTH));
    const double left = ceil((cli_seconds() - meter->began) * (1 - part) / part);
    const double unit = left < 120 ? 1 : left < 7200 ? 60 : 3600;
    snprintf(text, sizeof text, "[%-*s] %2.0f%%  %s about %.3g %s left", BAR_WIDTH, bar,
             floor(100 * part), detail, round(left / unit),
             unit == 1    ? "s"
             : unit == 60 ? "min"
                          : "h");
    cli_show_status(text);
}

static double part_done(const epicycle_run *run, double start_time, double iterations) {
    const double now = epicycle_run_tag(run).time, stop = epicycle_run_stop_time(run);
    const double done = (double)epicycle_run_count(run, EPICYCLE_COUNT_ITERATIONS);
    return fmin(1, fmax((now - start_time) / (stop - start_time), done / iterations));
}

static void show(const cli_meter *meter, const epicycle_run *run, double part) {
    const double now = epicycle_run_tag(run).time;
    const double done = (double)epicycle_run_count(run, EPICYCLE_COUNT_ITERATIONS);
    char text[80];
    if (part > 0) {
        snprintf(text, sizeof text, "time %-10.6g", now);
        cli_meter_show(meter, part, text);
    } else {
        snprintf(text, sizeof text, "time %-10.6g %.0f iterations; Ctrl-C stops it", now, done);
        cli_show_status(text);
    }
}

epicycle_status cli_advance(epicycle_run *run, const cli_journey *journey) {
    cli_meter meter = cli_meter_start(journey->shows_progress);
    if (isinf(meter.due) && isinf(journey->save_every) && !journey->watcher)
        return epicycle_run_until(run, INFINITY);
    epicycle_status status = epicycle_run_step(run, 1);
    const double start_time = epicycle_run_tag(run).time;
    double saved = meter.began;
    for (int64_t count = 1; !status && !epicycle_run_is_done(run);) {
        const double before = cli_seconds();
        status = epicycle_run_step(run, count);
        const double now = cli_seconds();
        if (now - before > SLICE)
            count = (count + 1) / 2;
        else if (count < LONGEST_SLICE)
            count *= 2;
        const double part = part_done(run, start_time, journey->iterations);
        if (!status && cli_meter_is_due(&meter)) show(&meter, run, part);
        if (journey->watcher) journey->watcher->has_done(journey->watcher->user, part);
        if (status || now - saved < journey->save_every) continue;
        /* A failure has been reported, and is no reason to lose the run as well. */
        epicycle_run_save(run, journey->checkpoint);
        saved = cli_seconds();
    }
    cli_erase_status();
    return status;
}
