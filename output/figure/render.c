/* PDF and PNG, which librsvg and cairo make from the SVG. They are slow to load, so that is done
 * only for a figure that needs them; a build needs neither them nor their headers. */
#include "output/figure/order.h"

#include <dlfcn.h>
#include <math.h>

#define LIBRARY "librsvg-2.so.2"

static const double PIXELS_PER_INCH = 96, POINTS_PER_INCH = 72, DOTS_PER_INCH = 400;
enum { RGB24 = 1, WRITE_ERROR = 11, LARGEST_IMAGE = 16000 };

typedef struct {
    double x, y, width, height;
} rectangle;
typedef int writer(void *user, const unsigned char *bytes, unsigned size);

/* clang-format off */
#define FUNCTIONS(X) \
    X(void *, rsvg_handle_new_from_data, (const char *, size_t, void *)) \
    X(int, rsvg_handle_render_document, (void *, void *, const rectangle *, void *)) \
    X(void, g_object_unref, (void *)) \
    X(void *, cairo_image_surface_create, (int, int, int)) \
    X(void *, cairo_pdf_surface_create_for_stream, (writer *, void *, double, double)) \
    X(int, cairo_surface_write_to_png_stream, (void *, writer *, void *)) \
    X(void, cairo_surface_finish, (void *)) \
    X(int, cairo_surface_status, (void *)) \
    X(void, cairo_surface_destroy, (void *)) \
    X(void *, cairo_create, (void *)) \
    X(void, cairo_destroy, (void *))
/* clang-format on */

typedef struct {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define DECLARE(result, name, parameters) result(*name) parameters;
    FUNCTIONS(DECLARE)
} renderer;

/* It stays loaded, as GLib must. */
static renderer load(epi_ctx *cx, const char *path) {
    renderer r;
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL), *symbol = library;
#define LOAD(result, name, parameters)                                                             \
    if (symbol && (symbol = dlsym(library, #name))) memcpy(&r.name, &symbol, sizeof symbol);
    FUNCTIONS(LOAD)
    if (!symbol)
        epi_raise_at(
            cx, EPI_FAULT_UNSUPPORTED, NULL,
            "%s needs " LIBRARY ", release 2.46 or later; install librsvg2-2, or write .svg", path);
    return r;
}

static bool is_rendered(const char *path) {
    return epi_has_extension(path, ".pdf") || epi_has_extension(path, ".png");
}

bool epi_is_figure_path(const char *path) {
    return epi_has_extension(path, ".svg") || is_rendered(path);
}

void epi_figure_require(epi_ctx *cx, const char *path) {
    if (is_rendered(path)) load(cx, path);
}

typedef struct {
    epi_stream *out;
    const unsigned char *bytes;
    unsigned size;
} piece;

static void add_piece(void *arg) {
    const piece *p = arg;
    epi_stream_add(p->out, (const char *)p->bytes, p->size);
}

/* A failure must not unwind through cairo. */
static int take(void *out, const unsigned char *bytes, unsigned size) {
    return epi_try(((epi_stream *)out)->cx, add_piece, &(piece){out, bytes, size}) ? 0
                                                                                   : WRITE_ERROR;
}

static bool render(const renderer *r, epi_stream *out, const epi_stream *svg, epi_size size) {
    const bool is_pdf = epi_has_extension(out->file->path, ".pdf");
    const double scale = is_pdf ? POINTS_PER_INCH / PIXELS_PER_INCH
                                : fmin(DOTS_PER_INCH / PIXELS_PER_INCH,
                                       LARGEST_IMAGE / fmax(size.width, size.height));
    const rectangle view = {0, 0, size.width * scale, size.height * scale};
    void *picture = r->rsvg_handle_new_from_data(svg->bytes, svg->length, NULL);
    if (!picture) return false;
    void *surface = is_pdf
                        ? r->cairo_pdf_surface_create_for_stream(take, out, view.width, view.height)
                        : r->cairo_image_surface_create(RGB24, (int)lround(view.width),
                                                        (int)lround(view.height));
    void *pen = r->cairo_create(surface);
    bool is_done = r->rsvg_handle_render_document(picture, pen, &view, NULL);
    r->cairo_destroy(pen);
    if (!is_pdf) is_done &= !r->cairo_surface_write_to_png_stream(surface, take, out);
    r->cairo_surface_finish(surface);
    is_done &= !r->cairo_surface_status(surface);
    r->cairo_surface_destroy(surface);
    r->g_object_unref(picture);
    return is_done;
}

void epi_figure_save(epi_stream *out, const char *title, const epi_panel *panels, int count,
                     epi_size size) {
    const char *path = out->file->path;
    epi_stream *svg = is_rendered(path) ? epi_stream_in_memory(out->cx) : out;
    size = epi_figure_write(svg, title, panels, count, size);
    if (svg == out) return;
    const renderer r = load(out->cx, path);
    if (!render(&r, out, svg, size))
        epi_raise_at(out->cx, EPI_FAULT_USAGE, NULL,
                     "cannot render %s; choose fewer signals with --y, or write .svg", path);
}
