/* Built-in functions of arrays of numbers: statistics and signal processing. */
#include "kernel/expr/builtin.h"

#include <gsl/gsl_fft_complex.h>
#include <gsl/gsl_statistics_double.h>

/* The doubles of an array's tokens, as GSL takes a vector. */
enum { STRIDE = sizeof(epi_value) / sizeof(double) };
static const double *data(epi_value array) { return &array.box->items[0].real; }

/* An array of zeros, for the caller to fill with others of the same type. */
static epi_value zeros_like(epi_ctx *cx, epi_value array, int64_t count) {
    const epi_value zero = epi_type_example(cx, epi_type_basic(epi_element_kind(array)));
    return epi_repeat(cx, zero, epi_checked_length(cx, count));
}

typedef enum { SUM, SQUARES, PRODUCT, BITS } reduction;

/* From the left, as a model that wrote the sum out would round it. */
static double reduce(epi_ctx *cx, epi_value array, reduction how) {
    double total = how == PRODUCT;
    for (int k = 0; k < epi_length(cx, array); k++) {
        const double x = array.box->items[k].real;
        if (how == BITS && x < 0)
            epi_raise(cx, "entropy needs probabilities, which are not negative");
        if (how == PRODUCT)
            total *= x;
        else
            total += how == SUM ? x : how == SQUARES ? x * x : x == 0 ? 0 : -x * log2(x);
    }
    return total;
}

static epi_value total(epi_ctx *cx, const epi_value *a, int option) {
    return epi_double(reduce(cx, a[0], option));
}

static int sample_size(epi_ctx *cx, epi_value array) {
    if (!epi_length(cx, array)) epi_raise(cx, "an empty array has no mean or variance");
    return epi_length(cx, array);
}

static epi_value mean(epi_ctx *cx, const epi_value *a, int option) {
    const double n = sample_size(cx, a[0]), all = reduce(cx, a[0], option);
    return epi_double(option == SUM ? all / n : pow(all, 1 / n));
}

static epi_value norm(epi_ctx *cx, const epi_value *a, int option) {
    return epi_double(sqrt(reduce(cx, a[0], SQUARES)));
}

enum { VARIANCE, DEVIATION };

static epi_value spread(epi_ctx *cx, const epi_value *a, int option) {
    const int n = sample_size(cx, a[0]), is_sample = a[1].kind == EPI_BOOL && a[1].integer;
    const double variance = gsl_stats_tss(data(a[0]), STRIDE, (size_t)n) / (n - is_sample);
    return epi_double(option == DEVIATION ? sqrt(variance) : variance);
}

static epi_value dot_product(epi_ctx *cx, const epi_value *a, int option) {
    const int count = epi_length(cx, a[0]);
    if (count != epi_length(cx, a[1]))
        epi_raise(cx, "dotProduct needs arrays of equal length, not %d and %d", count,
                  epi_length(cx, a[1]));
    double sum = 0;
    for (int k = 0; k < count; k++) sum += a[0].box->items[k].real * a[1].box->items[k].real;
    return epi_double(sum);
}

static epi_value scale(epi_ctx *cx, const epi_value *a, int option) {
    return epi_length(cx, a[0]) ? epi_binary(cx, option, a[0], a[1]) : a[0];
}

static epi_value normalize(epi_ctx *cx, const epi_value *a, int option) {
    return scale(cx, (const epi_value[]){a[0], norm(cx, a, 0)}, EPI_DIVIDE);
}

static epi_value clamp(epi_ctx *cx, epi_value x, const void *arg) {
    const epi_value *bounds = arg;
    return epi_holds(cx, EPI_GREATER, x, bounds[1]) ? bounds[1]
           : epi_holds(cx, EPI_LESS, x, bounds[0])  ? bounds[0]
                                                    : x;
}

static epi_value limit(epi_ctx *cx, const epi_value *a, int option) {
    return epi_map_items(cx, a[0], epi_length(cx, a[0]), clamp, a + 1);
}

/* `count` elements, of which every `up`-th is the next `down`-th of the source, or else zero. */
static epi_value resample(epi_ctx *cx, epi_value source, int64_t count, int64_t up, int64_t down) {
    const epi_value result = zeros_like(cx, source, count);
    for (int64_t k = 0; k * up < count && k * down < epi_length(cx, source); k++)
        result.box->items[k * up] = source.box->items[k * down];
    return result;
}

static epi_value resize(epi_ctx *cx, const epi_value *a, int option) {
    return resample(cx, a[0], a[1].integer, 1, 1);
}

enum { UP, DOWN };

static epi_value change_rate(epi_ctx *cx, const epi_value *a, int option) {
    const int64_t length = epi_length(cx, a[0]), factor = a[1].integer;
    if (factor < 1) epi_raise(cx, "a sampling factor must be at least 1, not %d", (int)factor);
    return option == UP ? resample(cx, a[0], length * factor, factor, 1)
                        : resample(cx, a[0], (length + factor - 1) / factor, 1, factor);
}

static epi_value convolve(epi_ctx *cx, const epi_value *a, int option) {
    const int m = epi_length(cx, a[0]), n = epi_length(cx, a[1]);
    const epi_value result = zeros_like(cx, a[0], m && n ? m + n - 1 : 0);
    epi_value *sums = result.box->items;
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            sums[i + j] =
                epi_binary(cx, EPI_ADD, sums[i + j],
                           epi_binary(cx, EPI_MULTIPLY, a[0].box->items[i], a[1].box->items[j]));
    return m && n ? epi_array_in(cx, result.box) : result;
}

/* Of 2^order points, if an order is given. */
static epi_value fourier_transform(epi_ctx *cx, const epi_value *a, int option) {
    enum { HIGHEST_ORDER = 24 };
    const size_t length = (size_t)epi_length(cx, a[0]);
    if (a[1].integer < 0 || a[1].integer > HIGHEST_ORDER)
        epi_raise(cx, "the order of an FFT must be from 0 to %d, not %d", HIGHEST_ORDER,
                  (int)a[1].integer);
    size_t size = (size_t)1 << a[1].integer;
    while (!epi_is_present(a[1]) && size < length) size *= 2;
    double *parts = EPI_NEW(cx, double, 2 * size);
    for (size_t k = 0; k < length && k < size; k++)
        epi_complex_parts(cx, a[0].box->items[k], &parts[2 * k], &parts[2 * k + 1]);
    gsl_fft_complex_radix2_forward(parts, 1, size);
    epi_box *box = epi_container_new(cx, size);
    for (size_t k = 0; k < size; k++)
        box->items[k] = epi_complex(cx, parts[2 * k], parts[2 * k + 1]);
    return epi_array_in(cx, box);
}

typedef enum { RECTANGULAR, BARTLETT, HAMMING, HANNING, BLACKMAN } window_shape;

static double window_at(window_shape shape, int k, int last) {
    const double w = 2 * M_PI / last * k;
    switch (last ? shape : RECTANGULAR) {
    case BARTLETT: return 1 - fabs(2.0 * k / last - 1);
    case HAMMING: return 0.54 - 0.46 * cos(w);
    case HANNING: return 0.5 - 0.5 * cos(w);
    case BLACKMAN: return 0.42 - 0.5 * cos(w) + 0.08 * cos(2 * w);
    default: return 1;
    }
}

static epi_value window(epi_ctx *cx, const epi_value *a, int option) {
    const int count = (int)a[0].integer;
    const epi_value result = epi_repeat(cx, epi_double(0), count);
    for (int k = 0; k < count; k++) result.box->items[k].real = window_at(option, k, count - 1);
    return result;
}

const epi_builtin epi_signal_functions[] = {
    {"mean", "D>d", mean, SUM},
    {"geometricMean", "D>d", mean, PRODUCT},
    {"sumOfSquares", "D>d", total, SQUARES},
    {"productOfElements", "D>d", total, PRODUCT},
    {"entropy", "D>d", total, BITS},
    {"l2norm", "D>d", norm},
    {"variance", "D>d", spread, VARIANCE},
    {NULL, "Db>d", spread, VARIANCE},
    {"standardDeviation", "D>d", spread, DEVIATION},
    {NULL, "Db>d", spread, DEVIATION},
    {"dotProduct", "DD>d", dot_product},
    {"normalize", "D>D", normalize},
    {"scale", "Dd>D", scale, EPI_MULTIPLY},
    {NULL, "Cc>C", scale, EPI_MULTIPLY},
    {"limit", "Iii>I", limit},
    {NULL, "Ddd>D", limit},
    {"resize", "Ii>I", resize},
    {NULL, "Di>D", resize},
    {NULL, "Ci>C", resize},
    {"upsample", "Di>D", change_rate, UP},
    {"downsample", "Di>D", change_rate, DOWN},
    {"convolve", "DD>D", convolve},
    {NULL, "CC>C", convolve},
    {"FFT", "C>C", fourier_transform},
    {NULL, "Ci>C", fourier_transform},
    {"generateRectangularWindow", "i>D", window, RECTANGULAR},
    {"generateBartlettWindow", "i>D", window, BARTLETT},
    {"generateHammingWindow", "i>D", window, HAMMING},
    {"generateHanningWindow", "i>D", window, HANNING},
    {"generateBlackmanWindow", "i>D", window, BLACKMAN},
    {0},
};
