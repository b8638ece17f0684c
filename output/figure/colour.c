/* The colours of series. */
#include "output/figure/figure.h"

#include <math.h>

const char *epi_series_colour(epi_ctx *cx, int index, int count) {
    static const char *const few[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#1f2933"};
    if (count <= EPI_COUNT(few)) return few[index % EPI_COUNT(few)];
    return epi_ramp_colour(cx, index / (count - 1.0));
}

const char *epi_ramp_colour(epi_ctx *cx, double share) {
    static const double ramp[][3] = {
        {68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {214, 200, 30}};
    const double along = fmax(0, fmin(share, 0.9999)) * (EPI_COUNT(ramp) - 1);
    const double *from = ramp[(int)along], *to = ramp[(int)along + 1];
    unsigned rgb = 0;
    for (int c = 0; c < 3; c++)
        rgb = rgb << 8 | (unsigned)lround(from[c] + (to[c] - from[c]) * fmod(along, 1));
    return epi_format(cx, "#%06x", rgb);
}
