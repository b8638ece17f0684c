/* CSV: a row for each tag, and a column for each signal. */
#include "output/csv.h"

#include "output/json.h"
#include "output/recorder.h"

typedef struct {
    size_t start, length; /* in the row's text; an absent cell has no length */
} cell;

typedef struct {
    epi_stream *text; /* of the cells of the row in progress, in the order they came */
    cell *cells;
    epi_tag tag;
} csv;

void epi_csv_text(epi_stream *out, const char *text) { epi_stream_cell(out, text, ",;\t"); }

static void json_cell(epi_stream *out, epi_value value) {
    const size_t start = out->length;
    epi_json_value(out, value);
    const char *json = epi_copy_text(out->cx, out->bytes + start, out->length - start);
    out->length = start;
    epi_csv_text(out, json);
}

void epi_csv_value(epi_stream *out, epi_value value) {
    switch (value.kind) {
    case EPI_ABSENT: break;
    case EPI_NIL:
    case EPI_BOOL: epi_json_value(out, value); break;
    case EPI_BYTE:
    case EPI_SHORT:
    case EPI_INT:
    case EPI_LONG: epi_stream_integer(out, value.integer); break;
    case EPI_FLOAT:
    case EPI_DOUBLE:
    case EPI_SMOOTH: epi_stream_real(out, epi_real(out->cx, value)); break;
    case EPI_STRING: epi_csv_text(out, epi_chars(out->cx, value)); break;
    case EPI_ARRAY:
    case EPI_RECORD: json_cell(out, value); break;
    default: epi_csv_text(out, epi_print(out->cx, value));
    }
}

const char **epi_csv_headings(epi_ctx *cx, const epi_model *model) {
    const epi_signal_def *signals = model->signals.items;
    const char **headings = EPI_NEW(cx, const char *, model->signals.count);
    epi_table users = {0}; /* by text: the one heading that has it, or `several` */
    void *const several = &users;
    epi_table_put(cx, &users, NULL, "time", several);
    epi_table_put(cx, &users, NULL, "microstep", several);
    for (int i = 0; i < model->signals.count; i++) {
        const char *legend = signals[i].legend;
        headings[i] = legend && *legend ? legend : signals[i].name;
        epi_table_put(cx, &users, NULL, headings[i],
                      epi_table_get(&users, NULL, headings[i]) ? several : &headings[i]);
    }
    for (int i = 0; i < model->signals.count; i++)
        if (headings[i] != signals[i].name && epi_table_get(&users, NULL, headings[i]) == several)
            headings[i] = epi_format(cx, "%s (%s)", headings[i], signals[i].name);
    return headings;
}

static void begin(epi_recorder *r) {
    const epi_model *model = r->run->model;
    csv *s = r->state;
    s->text = epi_stream_in_memory(r->cx);
    s->cells = EPI_NEW(r->cx, cell, model->signals.count);
    const char **headings = epi_csv_headings(r->cx, model);
    epi_stream_text(r->stream, "time,microstep");
    for (int i = 0; i < model->signals.count; i++) {
        epi_stream_char(r->stream, ',');
        epi_csv_text(r->stream, headings[i]);
    }
    epi_stream_char(r->stream, '\n');
}

static void end_row(epi_recorder *r) {
    csv *s = r->state;
    if (!s->text->length) return;
    epi_stream_real(r->stream, epi_shown_seconds(s->tag.time, r->run->resolution));
    epi_stream_char(r->stream, ',');
    epi_stream_integer(r->stream, s->tag.microstep);
    for (cell *c = s->cells, *end = c + r->run->model->signals.count; c < end; c++) {
        epi_stream_char(r->stream, ',');
        if (c->length) epi_stream_add(r->stream, s->text->bytes + c->start, c->length);
        c->length = 0;
    }
    s->text->length = 0;
    epi_stream_char(r->stream, '\n');
    epi_stream_end_record(r->stream);
}

static void record(epi_recorder *r, int signal, epi_tag tag, epi_value value) {
    csv *s = r->state;
    cell *c = &s->cells[signal];
    if (c->length || tag.time != s->tag.time || tag.microstep != s->tag.microstep) end_row(r);
    s->tag = tag;
    c->start = s->text->length;
    epi_csv_value(s->text, value);
    c->length = s->text->length - c->start;
}

const epi_format_def epi_csv_format = {".csv",           sizeof(csv),    .begin = begin,
                                       .record = record, .end = end_row, .is_table = true};
