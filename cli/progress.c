/* A line of progress for a long run on a terminal. */
#include "cli/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In seconds of wall time. */
static const double FIRST_SHOWN = 0.5, REDRAW = 0.1, SLICE = 0.01;
enum { BAR_WIDTH = 20, LONGEST_SLICE = 1 << 16 };

static void show(const epicycle_run *run, double start_time, double iterations, double elapsed) {
    const double now = epicycle_run_tag(run).time, stop = epicycle_run_stop_time(run);
    const double done = (double)epicycle_run_count(run, EPICYCLE_COUNT_ITERATIONS);
    const double part = fmin(1, fmax((now - start_time) / (stop - start_time), done / iterations));
    char text[128];
    if (part > 0) {
        char bar[BAR_WIDTH + 1] = "";
        memset(bar, '#', (size_t)(part * BAR_WIDTH));
        const double left = ceil(elapsed * (1 - part) / part);
        const double unit = left < 120 ? 1 : left < 7200 ? 60 : 3600;
        snprintf(text, sizeof text, "[%-*s] %2.0f%%  time %-10.6g about %.3g %s left", BAR_WIDTH,
                 bar, floor(100 * part), now, round(left / unit),
                 unit == 1    ? "s"
                 : unit == 60 ? "min"
                              : "h");
    } else {
        snprintf(text, sizeof text, "time %-10.6g %.0f iterations; Ctrl-C stops it", now, done);
    }
    cli_show_status(text);
}

static bool has_terminal(void) {
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

epicycle_status cli_advance_with_progress(epicycle_run *run, double iterations) {
    if (!has_terminal()) return epicycle_run_until(run, INFINITY);
    const double began = cli_seconds();
    epicycle_status status = epicycle_run_step(run, 1);
    const double start_time = epicycle_run_tag(run).time;
    double before = began, due = began + FIRST_SHOWN;
    for (int64_t count = 1; !status && !epicycle_run_is_done(run);) {
        status = epicycle_run_step(run, count);
        const double now = cli_seconds();
        if (now - before > SLICE)
            count = (count + 1) / 2;
        else if (count < LONGEST_SLICE)
            count *= 2;
        before = now;
        if (status || now < due) continue;
        show(run, start_time, iterations, now - began);
        due = now + REDRAW;
    }
    cli_erase_status();
    return status;
}
