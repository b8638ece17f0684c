/* JSON Lines: one event a line. */
#include "output/json.h"
#include "output/recorder.h"

typedef struct {
    epi_stream *names; /* for each signal, what stands between the tag and the value */
    size_t *name_starts;
    epi_stream *stamp; /* the start of a line at `tag` */
    epi_tag tag;
} jsonl;

static void begin(epi_recorder *r) {
    const epi_model *model = r->run->model;
    jsonl *s = r->state;
    s->names = epi_stream_in_memory(r->cx);
    s->name_starts = EPI_NEW(r->cx, size_t, model->signals.count + 1);
    s->stamp = epi_stream_in_memory(r->cx);
    for (int i = 0; i < model->signals.count; i++) {
        epi_stream_text(s->names, ",\"signal\":");
        epi_json_string(s->names, model->signals.items[i].name);
        epi_stream_text(s->names, ",\"value\":");
        s->name_starts[i + 1] = s->names->length;
    }
}

static void restamp(jsonl *s, epi_tag tag, double resolution) {
    s->tag = tag;
    s->stamp->length = 0;
    epi_stream_text(s->stamp, "{\"time\":");
    epi_json_real(s->stamp, epi_shown_seconds(tag.time, resolution));
    epi_stream_text(s->stamp, ",\"microstep\":");
    epi_stream_integer(s->stamp, tag.microstep);
}

static void record(epi_recorder *r, int signal, epi_tag tag, epi_value value) {
    jsonl *s = r->state;
    if (!s->stamp->length || tag.time != s->tag.time || tag.microstep != s->tag.microstep)
        restamp(s, tag, r->run->resolution);
    const size_t *name = &s->name_starts[signal];
    epi_stream_add(r->stream, s->stamp->bytes, s->stamp->length);
    epi_stream_add(r->stream, s->names->bytes + name[0], name[1] - name[0]);
    epi_json_value(r->stream, value);
    epi_stream_text(r->stream, "}\n");
    epi_stream_end_record(r->stream);
}

const epi_format_def epi_jsonl_format = {".jsonl", sizeof(jsonl), .begin = begin, .record = record,
                                         .is_table = true};
