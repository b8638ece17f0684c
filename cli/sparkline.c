/* Small text plots. */
#include "cli/sparkline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void widen(cli_range *range, double low, double high) {
    if (!range->used || low < range->low) range->low = low;
    if (!range->used || high > range->high) range->high = high;
    range->used = true;
}

bool cli_range_is_flat(cli_range range) {
    return range.high / 2 - range.low / 2 <= 1e-14 * fabs(range.high);
}

static void add_to_bin(cli_sparkline *line, int bin, cli_range range, double first, double last) {
    if (!line->bins[bin].range.used) line->bins[bin].first = first;
    line->bins[bin].last = last;
    widen(&line->bins[bin].range, range.low, range.high);
}

static void merge_pairs(cli_sparkline *line) {
    for (int i = 1; i < CLI_BINS; i++) {
        if (line->bins[i].range.used)
            add_to_bin(line, i / 2, line->bins[i].range, line->bins[i].first, line->bins[i].last);
        line->bins[i].range.used = false;
    }
    line->bin_width *= 2;
}

void cli_sparkline_add(cli_sparkline *line, double x, double y) {
    if (!isfinite(x) || !isfinite(y)) return;
    if (!line->all.used) line->origin = line->end = x;
    if (x > line->end) line->end = x;
    widen(&line->all, y, y);
    const double offset = line->end - line->origin;
    if (line->bin_width == 0) line->bin_width = offset / CLI_BINS;
    while (offset > 0 && offset >= CLI_BINS * line->bin_width) merge_pairs(line);
    const int bin = offset > 0 ? (int)(offset / line->bin_width) : 0;
    add_to_bin(line, bin < CLI_BINS ? bin : CLI_BINS - 1, (cli_range){y, y}, y, y);
}

static bool has_unicode(void) {
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (int i = 0; i < 3; i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale) return strstr(locale, "UTF-8") || strstr(locale, "utf8");
    }
    return false;
}

/* The bin of x, or the nearest. */
static int bin_at(const cli_sparkline *line, double x) {
    if (line->bin_width == 0) return 0;
    return (int)fmax(0, fmin(CLI_BINS - 1, (x - line->origin) / line->bin_width));
}

/* The value to draw for a span of bins: its extreme that lies farther from the value before it, so
 * that spikes survive; or, if it has no samples, that value held. */
static double span_value(const cli_sparkline *line, int first, int last) {
    cli_range range = {0};
    for (int i = first; i <= last; i++)
        if (line->bins[i].range.used)
            widen(&range, line->bins[i].range.low, line->bins[i].range.high);
    int before = first - 1;
    while (before >= 0 && !line->bins[before].range.used) before--;
    const double held = before < 0 ? line->bins[0].first : line->bins[before].last;
    if (!range.used) return held;
    return range.high - held > held - range.low ? range.high : range.low;
}

void cli_sparkline_print(const cli_sparkline *line, FILE *file, double from, double to, int width) {
    enum { LEVELS = 8 };
    static const char *const blocks[LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[LEVELS] = {"_", "_", ".", ".", "-", "-", "^", "^"};
    const char *const *levels = has_unicode() ? blocks : plain;
    const double step = (to - from) / width, spread = line->all.high / 2 - line->all.low / 2;
    for (int column = 0; column < width; column++) {
        const double left = from + column * step, right = column + 1 < width ? left + step : to;
        if (!line->all.used || right < line->origin || left > line->end) {
            fputc(' ', file);
            continue;
        }
        const double y = span_value(line, bin_at(line, left), bin_at(line, right));
        const double height =
            cli_range_is_flat(line->all) ? 0.5 : (y / 2 - line->all.low / 2) / spread;
        fputs(levels[lround(height * (LEVELS - 1))], file);
    }
}
