/* The figures of an analysis: Bode plots, the pole map, and a fit with its residuals. */
#include "api/analysis/trials.h"

#include <stdlib.h>

enum { MOST_CHANNELS = 4, MOST_SERIES = 12, FREQUENCIES = 400, MOST_RESONANCES = 50 };

static epi_plot_series *add_panel(epi_ctx *cx, epi_analysis_panels *panels, epi_panel panel) {
    epi_plot_series *series = EPI_NEW(cx, epi_plot_series, panel.series_count);
    panel.series = series;
    EPI_APPEND(cx, *panels, panel);
    return series;
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Two decades beyond the poles, with points close to each sharp peak. Returns how many. */
static int choose_frequencies(const epi_result *poles, double *frequencies) {
    double low = INFINITY, high = 0;
    int count = 0;
    for (int i = 0; i < poles->rows; i++)
        high = fmax(high, hypot(epi_result_row(poles, i)[0], epi_result_row(poles, i)[1]));
    for (int i = 0; i < poles->rows; i++) {
        const double *pole = epi_result_row(poles, i), size = hypot(pole[0], pole[1]);
        if (size > 1e-12 * high) low = fmin(low, size);
        const double width = fmax(fabs(pole[0]), 1e-4 * size);
        for (int k = -2; k <= 2 && pole[1] > 20 * width && count < 5 * MOST_RESONANCES; k++)
            frequencies[count++] = pole[1] + (k + 0.01) * width;
    }
    if (!isfinite(low)) low = high = 1;
    const double from = floor(log10(low)) - 2, to = ceil(log10(high)) + 2;
    for (int k = 0; k < FREQUENCIES; k++)
        frequencies[count++] = pow(10, from + (to - from) * k / (FREQUENCIES - 1));
    qsort(frequencies, (size_t)count, sizeof *frequencies, rising);
    return count;
}

/* The phase is unwrapped. It starts at a lag, and a jump of half a turn is one too. */
static void trace_bode(const double *response, const double *frequencies, int count,
                       epi_point *gains, epi_point *phases) {
    double previous = -45;
    for (ptrdiff_t k = 0; k < count; k++) {
        const double gain = 20 * log10(hypot(response[2 * k], response[2 * k + 1]));
        const double angle = atan2(response[2 * k + 1], response[2 * k]) * 180 / M_PI;
        if (isfinite(gain)) previous = angle + 360 * round((previous - angle - 1) / 360);
        gains[k] = (epi_point){frequencies[k], gain};
        phases[k] = (epi_point){frequencies[k], isfinite(gain) ? previous : NAN};
    }
}

static void draw_bode(epicycle_analysis *a, epi_analysis_panels *panels) {
    epi_ctx *cx = &a->cx;
    const epi_result *u = &a->results[EPICYCLE_INPUTS], *y = &a->results[EPICYCLE_OUTPUTS];
    const int inputs = (int)fmin(u->rows, MOST_CHANNELS),
              outputs = (int)fmin(y->rows, MOST_CHANNELS);
    double frequencies[FREQUENCIES + 5 * MOST_RESONANCES + 5];
    const int count = choose_frequencies(&a->results[EPICYCLE_POLES], frequencies);
    const epi_result response = epi_frequency_response(a, frequencies, count, inputs, outputs);
    const epi_axis x = {"frequency (rad/s)", .logarithmic = true, .tight = true};
    for (int i = 0; i < inputs; i++) {
        const char *title = outputs == 1 ? epi_format(cx, "From %s to %s", u->names[i], y->names[0])
                                         : epi_format(cx, "From %s", u->names[i]);
        epi_plot_series *gains = add_panel(
            cx, panels,
            (epi_panel){
                title, x, {"gain (dB)"}, .series_count = outputs, .no_legend = outputs == 1});
        epi_plot_series *phases = add_panel(
            cx, panels,
            (epi_panel){
                NULL, x, {"phase (degrees)"}, .series_count = outputs, .no_legend = outputs == 1});
        for (int k = 0; k < outputs; k++) {
            epi_point *points = EPI_NEW(cx, epi_point, 2 * count);
            trace_bode(epi_result_row(&response, i * outputs + k), frequencies, count, points,
                       points + count);
            gains[k] = (epi_plot_series){y->names[k], EPI_LINE, points, count};
            phases[k] = (epi_plot_series){y->names[k], EPI_LINE, points + count, count};
        }
    }
}

static void draw_poles(epicycle_analysis *a, epi_analysis_panels *panels) {
    const epi_result *poles = &a->results[EPICYCLE_POLES];
    epi_point *points = EPI_NEW(&a->cx, epi_point, poles->rows);
    double reach = 0;
    for (int i = 0; i < poles->rows; i++) {
        points[i] = (epi_point){epi_result_row(poles, i)[0], epi_result_row(poles, i)[1]};
        reach = fmax(reach, hypot(points[i].x, points[i].y) / 10);
    }
    if (reach == 0) reach = 1;
    *add_panel(&a->cx, panels,
               (epi_panel){"Poles",
                           {"real part (1/s)", .from = -reach, .to = reach},
                           {"imaginary part (rad/s)", .from = -reach, .to = reach},
                           .series_count = 1,
                           .tall = true,
                           .no_legend = true}) =
        (epi_plot_series){"pole", EPI_DOTS, points, poles->rows};
}

static void draw_series(epicycle_analysis *a, epi_analysis_panels *panels, int index) {
    const epi_data_series *s = &a->series.items[index];
    const epi_result *points = &a->results[EPICYCLE_POINTS];
    epi_curve residuals = {0};
    for (int i = 0; i < points->rows; i++) {
        const double *row = epi_result_row(points, i);
        if (row[EPI_POINT_SERIES] == index)
            EPI_APPEND(
                &a->cx, residuals,
                (epi_point){row[EPI_POINT_TIME], row[EPI_POINT_MEASURED] - row[EPI_POINT_FITTED]});
    }
    const epi_axis x = {"time (s)", .from = s->fitted.count ? s->fitted.items->x : 0,
                        .to = a->settings.stop_time};
    epi_plot_series *series = add_panel(
        &a->cx, panels, (epi_panel){s->name, x, {s->name}, .series_count = 2, .tall = true});
    series[0] = (epi_plot_series){"measured", EPI_DOTS, s->measured.items, s->measured.count};
    series[1] = (epi_plot_series){"fitted", EPI_LINE, s->fitted.items, s->fitted.count};
    *add_panel(&a->cx, panels,
               (epi_panel){NULL, x, {"measured − fitted"}, .series_count = 1, .no_legend = true}) =
        (epi_plot_series){"residual", EPI_STEMS, residuals.items, residuals.count};
}

epi_analysis_panels epi_analysis_draw(epicycle_analysis *a) {
    epi_analysis_panels panels = {0};
    for (int i = 0; i < a->series.count && i < MOST_SERIES; i++) draw_series(a, &panels, i);
    if (a->question == EPICYCLE_LINEARIZE && a->results[EPICYCLE_OUTPUTS].rows)
        draw_bode(a, &panels);
    if (a->question != EPICYCLE_FIT) draw_poles(a, &panels);
    return panels;
}
