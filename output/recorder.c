/* The list of formats, and the life of a recorder. */
#include "output/recorder.h"

#include "output/figure/order.h"

#include <strings.h>

extern const epi_format_def epi_csv_format, epi_jsonl_format, epi_html_format, epi_svg_format,
    epi_pdf_format, epi_png_format;

static const epi_format_def *const formats[] = {&epi_csv_format,  &epi_jsonl_format,
                                                &epi_html_format, &epi_svg_format,
                                                &epi_pdf_format,  &epi_png_format};

static const epi_format_def *format_of(epi_ctx *cx, const char *path) {
    if (epi_same(path, "-")) return &epi_csv_format;
    const char *extension = strrchr(path, '.');
    epi_text known = {.cx = cx};
    for (int i = 0; i < EPI_COUNT(formats); i++) {
        if (extension && strcasecmp(extension, formats[i]->extension) == 0) return formats[i];
        const char *separator = i == EPI_COUNT(formats) - 1 ? " or " : ", ";
        epi_text_printf(&known, "%s%s", i ? separator : "", formats[i]->extension);
    }
    epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "cannot tell the format of %s; end its name with %s",
                 path, epi_text_chars(&known));
}

epi_recorder *epi_recorder_open(epi_run *run, const char *path) {
    epi_ctx *cx = &run->cx;
    const epi_format_def *format = format_of(cx, path);
    epi_arena *previous = epi_use_arena(cx, &run->fixed);
    epi_recorder *r = EPI_NEW(cx, epi_recorder, 1);
    *r = (epi_recorder){format, cx, run, .state = epi_alloc_zeroed(cx, 1, format->state_size)};
    if (format->check) format->check(r);
    epi_figure_require(cx, path);
    r->stream = epi_stream_open(cx, path);
    epi_use_arena(cx, previous);
    return r;
}

static void call_lasting(epi_recorder *r, void (*hook)(epi_recorder *r)) {
    epi_arena *previous = epi_use_arena(r->cx, (epi_arena *)&r->run->fixed);
    if (hook) hook(r);
    epi_use_arena(r->cx, previous);
}

void epi_recorder_begin(epi_recorder *r) {
    if (r->format->is_table) epi_stream_show(r->stream);
    call_lasting(r, r->format->begin);
}

void epi_recorder_end(epi_recorder *r, epi_ending ending) {
    if (epi_stream_is_closed(r->stream)) return;
    call_lasting(r, r->format->end);
    epi_stream_close(r->stream, ending);
}
