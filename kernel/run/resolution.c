/* The time resolution of a run, where a hand-written model sets none.
 *
 * It is the usual one unless the run is too long for that, or is so short, or has such short delays
 * and periods, that ticks would show. Then it moves in steps of a thousand. */
#include "kernel/run/internal.h"

#define MOST_TICKS 1e18
#define COMFORTABLE_TICKS 1e15 /* a double can still tell them apart */
#define FEWEST_TICKS 1e8
/* How much of a duration rounding may change. */
#define HARMLESS 1e-7
#define NOTICEABLE 1e-3

typedef struct {
    double error; /* relative */
    double seconds;
    const epi_site *site;
} rounding;

static void try_duration(rounding *worst, double seconds, double resolution, const epi_site *site) {
    const double ticks = fabs(seconds) / resolution, error = fabs(ticks - rint(ticks)) / ticks;
    if (error > worst->error) *worst = (rounding){error, seconds, site};
}

static void try_value(rounding *worst, const epi_param *param, epi_value v, double resolution) {
    for (uint32_t i = 0; v.kind == EPI_ARRAY && i < v.box->count; i++)
        try_value(worst, param, v.box->items[i], resolution);
    if (v.kind != EPI_DOUBLE) return;
    /* The times that are drawn around a mean are no whole numbers of ticks. */
    const double ticks = floor(v.real / resolution) + 0.5;
    const bool is_drawn = param->def->flags & EPI_MEAN_DURATION && v.real > resolution;
    try_duration(worst, is_drawn ? ticks * resolution : v.real, resolution, &param->node->site);
}

static rounding worst_rounding(const epi_run *run, double resolution) {
    const epi_model *model = run->model;
    rounding worst = {0};
    for (int i = 0; i < model->durations.count; i++) {
        const int index = model->durations.items[i];
        try_value(&worst, &model->params.items[index], run->params[index], resolution);
    }
    for (int i = 0; i < model->fixed_durations.count; i++)
        try_duration(&worst, model->fixed_durations.items[i].seconds, resolution,
                     model->fixed_durations.items[i].site);
    return worst;
}

static double time_param(const epi_run *run, int param) {
    const bool is_given = param >= 0 && epi_is_present(run->params[param]);
    return is_given ? epi_real(run->actors->cx, run->params[param]) : NAN;
}

/* The largest time that the run will see, or NaN if it has no end. */
static double span_of(const epi_run *run) {
    const epi_unit *top = run->actors->unit;
    const double stop =
        run->settings.has_stop_time ? run->settings.stop_time : time_param(run, top->stop_param);
    return isfinite(stop) ? fmax(fabs(stop), fabs(time_param(run, top->start_param))) : NAN;
}

static bool wants_finer(const epi_run *run, double resolution, double span) {
    const double ticks = span / resolution, error = worst_rounding(run, resolution).error;
    const double interval = run->settings.interval;
    if (ticks * 1000 > MOST_TICKS) return false;
    return (ticks > 0 && ticks < FEWEST_TICKS) || (interval > 0 && interval < resolution) ||
           error > (ticks * 1000 <= COMFORTABLE_TICKS ? HARMLESS : NOTICEABLE / 10);
}

static double chosen_resolution(const epi_run *run) {
    enum { FINEST_EXPONENT = -100 };
    const double span = span_of(run);
    int exponent = (int)lrint(log10(run->model->resolution));
    if (span > MOST_TICKS * run->model->resolution) return pow(10, ceil(log10(span / MOST_TICKS)));
    while (exponent > FINEST_EXPONENT && wants_finer(run, pow(10, exponent), span)) exponent -= 3;
    return pow(10, exponent);
}

void epi_run_settle_resolution(epi_run *run) {
    const epi_model *model = run->model;
    if (run->has_resolution) return;
    const bool is_plain =
        run->actors->unit->dialect == EPI_DIALECT_PLAIN && !run->settings.old_defaults;
    if (is_plain && !model->sets_resolution) run->resolution = chosen_resolution(run);
    if (run->settings.interval > 0 && run->settings.interval < run->resolution)
        epi_raise_at(&run->cx, EPI_FAULT_USAGE, NULL,
                     "the output interval is below the model's time resolution, %g",
                     run->resolution);
    const rounding worst = is_plain ? worst_rounding(run, run->resolution) : (rounding){0};
    if (worst.error > NOTICEABLE)
        epi_raise_at(&run->cx, EPI_FAULT_MODEL, worst.site,
                     "a time of about %.3g s is too short for the time resolution, %g s, and would "
                     "be rounded by %.2g%%; %s",
                     worst.seconds, run->resolution, 100 * worst.error,
                     model->sets_resolution
                         ? "set a finer timeResolution on the director, or none"
                         : "a finer one cannot count to the stop time, so shorten the run, or "
                           "lengthen this time");
    run->has_resolution = true;
}
