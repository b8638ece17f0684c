/* The discrete Fourier transform and its inverse. */
#include "actors/signal/block.h"

#include <gsl/gsl_fft_complex.h>

enum { ORDER };
enum { HIGHEST_ORDER = 24 };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_BLOCK_INPUT, "complex", .rate = "1 << order"},
    [OUTPUT] = {"output", EPI_OUT, "complex", .rate = "1 << order"},
};
static const epi_param_def params[] = {[ORDER] = {"order", "8", "int", EPI_POSITIVE}};

static int block_size(const epi_actor *a) {
    const int order = epi_param_int(a, ORDER);
    if (order > HIGHEST_ORDER)
        epi_fail(a, "the order is %d, but can be at most %d: a block has 2^order samples", order,
                 HIGHEST_ORDER);
    return 1 << order;
}

static void setup(epi_actor *a, void *block) { block_size(a); }

/* GSL's transforms fail only on a size that is not a power of two. */
static void transform(epi_actor *a, epi_list *block, int (*in_place)(double *, size_t, size_t)) {
    const int size = block_size(a);
    const epi_value *x = epi_block_read(a, block, size);
    double(*z)[2] = epi_alloc(a->cx, (size_t)size * sizeof *z);
    for (int i = 0; i < size; i++) epi_complex_parts(a->cx, x[i], &z[i][0], &z[i][1]);
    in_place((double *)z, 1, (size_t)size);
    for (int i = 0; i < size; i++) epi_send(a, OUTPUT, epi_complex(a->cx, z[i][0], z[i][1]));
}

static void fire_forward(epi_actor *a, void *block) {
    transform(a, block, gsl_fft_complex_radix2_forward);
}

static void fire_inverse(epi_actor *a, void *block) {
    transform(a, block, gsl_fft_complex_radix2_inverse);
}

const epi_class epi_fft_class = {
    .name = "ptolemy.domains.sdf.lib.FFT",
    .doc = "Sends the discrete Fourier transform of each block of 2^order samples.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    EPI_BLOCK_STATE,
    .setup = setup,
    .fire = fire_forward,
};

const epi_class epi_ifft_class = {
    .name = "ptolemy.domains.sdf.lib.IFFT",
    .doc = "Sends the inverse discrete Fourier transform of each block of 2^order samples.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    EPI_BLOCK_STATE,
    .setup = setup,
    .fire = fire_inverse,
};
