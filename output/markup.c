/* Escaping, formatting and measuring for SVG and HTML. */
#include "output/markup.h"

#include "output/json.h"

static bool is_xml_character(const char *c, int length) {
    if (length == 1) return (unsigned char)*c >= ' ' || *c == '\n' || *c == '\t';
    return length && !(strncmp(c, "\xef\xbf", 2) == 0 && (unsigned char)c[2] >= 0xbe);
}

/* For content or a quoted attribute. Replaces what XML cannot hold. */
static void escape(epi_stream *out, const char *text) {
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    while (text && *text) {
        const int length = epi_character_length(text);
        const char *found = strchr(special, *text);
        if (found)
            epi_stream_text(out, entities[found - special]);
        else if (is_xml_character(text, length))
            epi_stream_add(out, text, (size_t)length);
        else
            epi_stream_text(out, "\ufffd");
        text += length ? length : 1;
    }
}

static void coordinate(epi_stream *out, double x) {
    const int64_t tenths = llround(10 * fmax(-1e7, fmin(x, 1e7)));
    const int64_t size = tenths < 0 ? -tenths : tenths;
    if (tenths < 0) epi_stream_char(out, '-');
    epi_stream_integer(out, size / 10);
    if (size % 10) epi_stream_add(out, (char[]){'.', (char)('0' + size % 10)}, 2);
}

void epi_markup(epi_stream *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *percent; (percent = strchr(format, '%')); format = percent + 2) {
        epi_stream_add(out, format, (size_t)(percent - format));
        switch (percent[1]) {
        case 's': escape(out, va_arg(arguments, const char *)); break;
        case 'd': epi_stream_integer(out, va_arg(arguments, int)); break;
        case 'f': coordinate(out, va_arg(arguments, double)); break;
        case 'g': epi_stream_real(out, va_arg(arguments, double)); break;
        default: epi_stream_char(out, percent[1]);
        }
    }
    va_end(arguments);
    epi_stream_text(out, format);
}

void epi_svg_begin(epi_stream *out, double width, double height, const char *title) {
    epi_markup(out,
               "<svg xmlns='http://www.w3.org/2000/svg' width='%f' height='%f' viewBox='0 0 %f %f' "
               "role='img' aria-label='%s' font-family='Helvetica, Arial, sans-serif' "
               "font-size='12' fill='#1f2933'>\n<rect width='%f' height='%f' fill='#fff'/>\n",
               width, height, width, height, title, width, height);
}

static double character_width(char c) {
    if ((c & 0xc0) == 0x80) return 0;
    if ((unsigned char)c >= 0xe3) return 1;
    if (strchr(" \n\t!'(),-./:;I[]fijlrt{|}", c)) return 0.3;
    if (strchr("%@MWmw", c)) return 0.87;
    if (strchr("+<=>~", c)) return 0.6;
    return c >= 'A' && c <= 'Z' ? 0.69 : 0.57;
}

double epi_text_width(const char *text, double font_size) {
    double width = 0;
    for (; text && *text; text++) width += character_width(*text);
    return width * font_size;
}

const char *epi_text_fit(epi_ctx *cx, const char *text, double font_size, double width) {
    static const char space[] = " \t\r\n";
    epi_text line = {.cx = cx};
    double room = width / font_size;
    for (text += strspn(text, space); *text; text++) {
        const bool is_space = strchr(space, *text);
        if (is_space && strchr(space, text[1])) continue;
        room -= character_width(*text);
        if (room < -1e-9) return epi_format(cx, "%s…", epi_text_chars(&line));
        epi_text_add(&line, is_space ? " " : text, 1);
    }
    return epi_text_chars(&line);
}
