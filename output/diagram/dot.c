/* The diagram in Graphviz's DOT language, with a cluster for each sheet. */
#include "output/diagram/sheet.h"

#include "output/json.h"
#include "output/markup.h"

/* Within quotes. Graphviz also reads backslashes and HTML entities in a label. */
static void escape(epi_stream *out, const char *text) {
    for (int length; *text; text += length ? length : 1) {
        length = epi_character_length(text);
        if (*text == '"' || *text == '\\') epi_stream_char(out, '\\');
        if (*text == '&')
            epi_stream_text(out, "&amp;");
        else if (length && (unsigned char)*text >= ' ')
            epi_stream_add(out, text, (size_t)length);
        else
            epi_stream_char(out, ' ');
    }
}

/* `first` may be NULL, and so may the others. */
static void write_label(epi_stream *out, const char *attribute, const char *first,
                        const char *const *others, int count) {
    epi_markup(out, "%s=\"", attribute);
    if (first) escape(out, first);
    for (int i = 0; i < count && others[i]; i++) {
        if (first || i) epi_stream_text(out, "\\n");
        escape(out, others[i]);
    }
    epi_stream_text(out, "\" ");
}

static void write_box(epi_stream *out, int sheet, int index, const epi_sheet_box *box) {
    static const char *const looks[] = {
        [EPI_BOX_ACTOR] = "shape=box",        [EPI_BOX_COMPOSITE] = "shape=box3d",
        [EPI_BOX_PORT] = "shape=cds",         [EPI_BOX_STATE] = "shape=ellipse",
        [EPI_BOX_TRANSITION] = "style=solid",
    };
    if (box->kind == EPI_BOX_TRANSITION)
        epi_markup(out, "    s%d_%d -> s%d_%d [", sheet, box->from, sheet, box->to);
    else
        epi_markup(out, "    s%d_%d [", sheet, index);
    write_label(out, "label", box->name, box->lines.items, box->lines.count);
    epi_markup(out, "%s%s%s];\n", looks[box->kind], box->initial ? " penwidth=2.5" : "",
               box->final ? " peripheries=2" : "");
}

static void write_net(epi_stream *out, int index, const epi_sheet *sheet, const epi_net *net) {
    const epi_net_end from = net->items[0];
    for (const epi_net_end *to = net->items + 1; to < net->items + net->count; to++) {
        epi_markup(out, "    s%d_%d -> s%d_%d [", index, from.box, index, to->box);
        const char *tail = sheet->boxes.items[from.box].pins.items[from.pin].label;
        const char *head = sheet->boxes.items[to->box].pins.items[to->pin].label;
        if (tail) write_label(out, "taillabel", tail, NULL, 0);
        if (head) write_label(out, "headlabel", head, NULL, 0);
        epi_markup(out, "];\n");
    }
}

void epi_diagram_write_dot(epi_stream *out, const epi_node *tree) {
    const epi_diagram diagram = epi_diagram_of(out->cx, tree, (epi_diagram_run){0});
    epi_markup(out, "digraph {\n  graph [rankdir=LR ranksep=1 fontname=Helvetica];\n"
                    "  node [fontname=Helvetica fontsize=11];\n"
                    "  edge [fontname=Helvetica fontsize=9];\n");
    for (int i = 0; i < diagram.sheets.count; i++) {
        const epi_sheet *sheet = &diagram.sheets.items[i];
        epi_markup(out, "  subgraph cluster_%d {\n    graph [", i);
        write_label(out, "label", sheet->title, &sheet->caption, 1);
        epi_markup(out, "];\n");
        if (sheet->left_out) epi_markup(out, "    \"%d more not shown\";\n", sheet->left_out);
        for (int b = 0; b < sheet->boxes.count; b++) write_box(out, i, b, &sheet->boxes.items[b]);
        for (int n = 0; n < sheet->nets.count; n++) write_net(out, i, sheet, &sheet->nets.items[n]);
        epi_markup(out, "  }\n");
    }
    if (diagram.left_out) epi_markup(out, "  \"%d more sheets not shown\";\n", diagram.left_out);
    epi_markup(out, "}\n");
}
