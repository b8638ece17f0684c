/* Choosing ranges and round ticks. */
#include "output/figure/scale.h"

#include <math.h>

static const double MARGIN = 0.05;
/* Keeps differences finite, and powers of ten normal. */
static const double LARGEST = 1e300, SMALLEST = 1e-290;

/* 1, 2 or 5 times a power of ten. */
static double round_step(double rough) {
    const double power = pow(10, floor(log10(rough))), lead = rough / power;
    return power * (lead < 1.5 ? 1 : lead < 3.3 ? 2 : lead < 7.5 ? 5 : 10);
}

static const char *power_of_ten(epi_ctx *cx, int exponent) {
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    epi_text text = {.cx = cx};
    epi_text_printf(&text, "10");
    for (const char *c = epi_format(cx, "%d", exponent); *c; c++)
        epi_text_printf(&text, "%s", *c == '-' ? "⁻" : raised[*c - '0']);
    return epi_text_chars(&text);
}

const char *epi_number_label(epi_ctx *cx, double value) {
    const char *sign = value < 0 ? "−" : "";
    if (!value || (fabs(value) >= 1e-3 && fabs(value) < 1e6))
        return epi_format(cx, "%s%.10g", sign, fabs(value));
    const int exponent = (int)floor(log10(fabs(value)) + 1e-12);
    const char *lead = epi_format(cx, "%.10g×", fabs(value) / pow(10, exponent));
    return epi_format(cx, "%s%s%s", sign, epi_same(lead, "1×") ? "" : lead,
                      power_of_ten(cx, exponent));
}

/* All the labels of an axis have the same digits and exponent. */
static const char *label(epi_ctx *cx, double value, double step, double largest) {
    if (value == 0) return "0";
    const int size = (int)floor(log10(largest)), exponent = size > 5 || size < -4 ? size : 0;
    const int decimals = (int)fmax(0, exponent - floor(log10(step) + 1e-9));
    const char *digits =
        epi_format(cx, "%s%.*f", value < 0 ? "−" : "", decimals, fabs(value) / pow(10, exponent));
    return exponent ? epi_format(cx, "%s×%s", digits, power_of_ten(cx, exponent)) : digits;
}

static void add_round_ticks(epi_ctx *cx, epi_scale *s, int ticks, bool whole) {
    const double step = fmax(round_step((s->high - s->low) / ticks), whole);
    const double largest = fmax(fabs(s->low), fabs(s->high));
    const int64_t last = (int64_t)floor(s->high / step + 1e-6);
    for (int64_t i = (int64_t)ceil(s->low / step - 1e-6); i <= last; i++) {
        const double at = (double)i * step;
        EPI_APPEND(cx, s->ticks,
                   s->logarithmic ? (epi_tick){pow(10, at), power_of_ten(cx, (int)at)}
                                  : (epi_tick){at, label(cx, at, step, largest)});
    }
}

/* Two decades or less have too few powers of ten. */
static void add_fine_ticks(epi_ctx *cx, epi_scale *s, int ticks) {
    static const double leads[] = {1, 2, 5};
    if (s->high - s->low < 0.8) {
        epi_scale even = {false, pow(10, s->low), pow(10, s->high)};
        add_round_ticks(cx, &even, ticks, false);
        for (int i = 0; i < even.ticks.count; i++) EPI_APPEND(cx, s->ticks, even.ticks.items[i]);
        return;
    }
    for (int decade = (int)floor(s->low); decade <= s->high; decade++)
        for (int i = 0; i < EPI_COUNT(leads); i++) {
            const double power = pow(10, decade), at = leads[i] * power;
            if (log10(at) >= s->low - 1e-9 && log10(at) <= s->high + 1e-9)
                EPI_APPEND(cx, s->ticks, (epi_tick){at, label(cx, at, power, at)});
        }
}

/* A range that differs only by rounding errors is drawn as the constant that it is. */
static void widen(epi_scale *s) {
    if (s->low > s->high) {
        s->low = 0;
        s->high = 1;
    }
    s->low = fmax(-LARGEST, fmin(s->low, LARGEST));
    s->high = fmax(-LARGEST, fmin(s->high, LARGEST));
    const double size = fmax(fabs(s->low), fabs(s->high));
    if (s->high - s->low > fmax(1e-11 * size, SMALLEST)) return;
    const double half = size > SMALLEST && !s->logarithmic ? size / 2 : 1;
    s->low -= half;
    s->high += half;
}

epi_scale epi_scale_of(epi_ctx *cx, const epi_axis *axis, double low, double high, int ticks) {
    if (axis->from != axis->to) {
        low = fmin(low, axis->from);
        high = fmax(high, axis->to);
    }
    const epi_range r = axis->range;
    const bool has_low = r.has_low && (r.low > 0 || !axis->logarithmic);
    const bool has_high = r.has_high && (r.high > 0 || !axis->logarithmic);
    if (has_low) low = r.low, high = fmax(high, low);
    if (has_high) high = r.high, low = fmin(low, high);
    epi_scale s = {axis->logarithmic && low > 0 && low <= high, low, high};
    if (s.logarithmic) s = (epi_scale){true, log10(low), log10(high)};
    const double ends[] = {s.low, s.high};
    widen(&s);
    const double margin = axis->tight ? 0 : MARGIN * (s.high - s.low);
    s.low = has_low ? ends[0] : s.low - margin;
    s.high = has_high && ends[1] > s.low ? ends[1] : s.high + margin;
    if (s.logarithmic && s.high - s.low < 2)
        add_fine_ticks(cx, &s, ticks);
    else if (!axis->names)
        add_round_ticks(cx, &s, ticks, axis->whole || s.logarithmic);
    const int least = 1 + (axis->name_count - 1) / ticks;
    const int stride = least == 3 ? 4 : least > 5 ? (least + 4) / 5 * 5 : least;
    for (int i = 0; axis->names && i < axis->name_count; i += stride)
        EPI_APPEND(cx, s.ticks, (epi_tick){i, axis->names[i]});
    return s;
}

double epi_scale_place(const epi_scale *s, double value) {
    if (s->logarithmic) value = log10(value);
    return s->start + (value - s->low) / (s->high - s->low) * (s->end - s->start);
}
