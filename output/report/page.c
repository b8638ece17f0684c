/* The frame of a page. Its policy forbids every request, so it is the same offline. */
#include "output/report/page.h"

#include "output/markup.h"

void epi_page_begin(epi_stream *out, const char *title, const char *description) {
    epi_markup(out,
               "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
               "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
               "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
               "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
               "<title>%s</title>\n<style>\n",
               title);
    epi_stream_text(out, (const char *)epi_page_style);
    epi_markup(out, "</style>\n</head>\n<body>\n<header><h1>%s</h1>", title);
    if (description) epi_markup(out, "<p>%s</p>", description);
    epi_markup(out, "</header>\n");
}

void epi_page_panels(epi_stream *out, const epi_panel *panels, int count) {
    for (int i = 0; i < count; i++) {
        epi_markup(out, "<section class='card figure'>");
        epi_figure_write(out, panels[i].title, &panels[i], 1);
        epi_markup(out, "</section>\n");
    }
}

void epi_page_end(epi_stream *out) { epi_markup(out, "</body>\n</html>\n"); }
