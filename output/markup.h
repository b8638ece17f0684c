/* Writing SVG and HTML in which a model's text stays text. */
#ifndef EPI_OUTPUT_MARKUP_H
#define EPI_OUTPUT_MARKUP_H

#include "kernel/base/stream.h"

/* A printf with only these conversions: %s is escaped, and NULL is empty; %d is an int; %f is a
 * coordinate, to a tenth; %g is a double in full. */
void epi_markup(epi_stream *out, const char *format, ...) EPI_PRINTF(2, 3);
/* Opens an <svg> on white, which stands alone or in a page. */
void epi_svg_begin(epi_stream *out, double width, double height, const char *title);

/* About how wide text is in the sans-serif font that epi_svg_begin sets. */
double epi_text_width(const char *text, double font_size);
/* The text on one line, cut with an ellipsis if it is wider than `width`. */
const char *epi_text_fit(epi_ctx *cx, const char *text, double font_size, double width);

#endif
