/* The outcomes of an exploration as JSON Lines and as CSV. */
#include "api/explore.h"

#include "output/csv.h"
#include "output/json.h"

void epi_outcome_write_json(epi_stream *out, const epi_model *model, const epi_outcome *o) {
    epi_stream_text(out, "\"paths\":");
    epi_stream_text(out, o->paths);
    epi_stream_text(out, ",\"choices\":[");
    for (int i = 0; o->choices[i]; i++) {
        if (i) epi_stream_char(out, ',');
        epi_json_string(out, o->choices[i]);
    }
    epi_stream_text(out, "],\"final\":{");
    for (int i = 0, written = 0; i < o->signals; i++) {
        if (!epi_is_present(o->values[i])) continue;
        if (written++) epi_stream_char(out, ',');
        epi_json_string(out, model->signals.items[i].name);
        epi_stream_char(out, ':');
        epi_json_value(out, o->values[i]);
    }
    epi_stream_char(out, '}');
    if (o->error) {
        epi_stream_text(out, ",\"error\":");
        epi_json_string(out, o->error->text);
    }
    epi_stream_text(out, "}\n");
}

static void write_headings(epi_stream *out, const epi_model *model) {
    const char **headings = epi_csv_headings(out->cx, model);
    epi_stream_text(out, "paths,choices,error");
    for (int i = 0; i < model->signals.count; i++) {
        epi_stream_char(out, ',');
        epi_csv_text(out, headings[i]);
    }
    epi_stream_char(out, '\n');
}

void epi_outcome_write_row(epi_stream *out, const epi_outcome *o, const epi_value *values,
                           int count) {
    epi_text choices = {.cx = out->cx};
    for (int i = 0; o->choices[i]; i++)
        epi_text_printf(&choices, "%s%s", i ? "," : "", o->choices[i]);
    epi_stream_text(out, o->paths);
    epi_stream_char(out, ',');
    if (choices.length) epi_csv_text(out, choices.chars);
    epi_stream_char(out, ',');
    if (o->error) epi_csv_text(out, o->error->text);
    for (int i = 0; i < count; i++) {
        epi_stream_char(out, ',');
        epi_csv_value(out, values[i]);
    }
    epi_stream_char(out, '\n');
}

typedef struct {
    epicycle_exploration *x;
    const char *path;
} request;

static void write_file(void *arg) {
    const request *r = arg;
    epi_ctx *cx = &r->x->cx;
    const epi_model *model = &r->x->origin->model->core;
    const bool is_json = epi_has_extension(r->path, ".jsonl");
    if (!is_json && !epi_has_extension(r->path, ".csv") && !epi_same(r->path, "-"))
        epi_raise_at(cx, EPI_FAULT_USAGE, NULL,
                     "cannot tell the format of %s; end its name with .jsonl or .csv", r->path);
    cx->files = &r->x->origin->core->files;
    epi_stream *out = epi_stream_open(cx, r->path);
    if (!is_json) write_headings(out, model);
    for (int i = 0; i < r->x->outcomes.count; i++) {
        const epi_outcome *o = r->x->outcomes.items[i];
        if (is_json) {
            epi_stream_char(out, '{');
            epi_outcome_write_json(out, model, o);
        } else {
            epi_outcome_write_row(out, o, o->values, model->signals.count);
        }
        epi_stream_end_record(out);
    }
    epi_stream_close(out,
                     r->x->coverage == EPICYCLE_EXPLORED_TO_INTERRUPT ? EPI_WORTHLESS : EPI_WHOLE);
}

epicycle_status epicycle_exploration_write(epicycle_exploration *x, const char *path) {
    return epi_guard(&x->origin->reporter, &x->cx, write_file, &(request){x, path});
}
