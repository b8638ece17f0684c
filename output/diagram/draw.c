/* The diagram as SVG: its sheets, one below another. */
#include "output/diagram/layout.h"

#include "output/markup.h"

enum { HEADER = 30, GAP = 14, TITLE_FONT = 13 };

static const struct {
    const char *class, *fill, *stroke;
    double radius;
} styles[] = {
    [EPI_BOX_ACTOR] = {"actor", "#fff", "#52606d", 4},
    [EPI_BOX_COMPOSITE] = {"composite", "#e3f1fa", "#0072b2", 4},
    [EPI_BOX_PORT] = {"port", "#e8ecf0", "#9aa5b1", 10},
    [EPI_BOX_STATE] = {"state", "#e1f5ee", "#009e73", 20},
    [EPI_BOX_TRANSITION] = {"transition", "#fff", "#dde3e9", 4},
};

static void draw_outline(epi_stream *out, const epi_sheet_box *box, double inset) {
    const epi_box_kind colours = box->is_refined ? EPI_BOX_COMPOSITE : box->kind;
    epi_markup(out,
               "<rect x='%f' y='%f' width='%f' height='%f' rx='%f' fill='%s' stroke='%s' "
               "stroke-width='%f'/>",
               box->x + inset, box->y + inset, box->width - 2 * inset, box->height - 2 * inset,
               styles[box->kind].radius - inset, styles[colours].fill, styles[colours].stroke,
               box->initial ? 2.4 : 1.2);
}

static void draw_text(epi_stream *out, const epi_sheet_box *box) {
    const epi_point centre = epi_box_centre(box);
    const double x = centre.x + (box->label_widths[0] - box->label_widths[1]) / 2;
    if (box->name)
        epi_markup(out, "<text x='%f' y='%f' font-weight='bold'>%s</text>", centre.x, box->y - 5,
                   box->name);
    for (int i = 0; i < box->lines.count; i++)
        epi_markup(out, "<text x='%f' y='%f' fill='%s'>%s</text>", x,
                   centre.y + 4 + (i - (box->lines.count - 1) / 2.0) * EPI_LINE_HEIGHT,
                   i < box->strong_lines ? "#1f2933" : "#616e7c", box->lines.items[i]);
    for (const epi_pin *pin = box->pins.items; pin < box->pins.items + box->pins.count; pin++)
        if (pin->label)
            epi_markup(
                out, "<text x='%f' y='%f' font-size='%d' fill='#616e7c' text-anchor='%s'>%s</text>",
                pin->is_output ? box->x + box->width - 4 : box->x + 4, box->y + pin->y + 3,
                EPI_PIN_FONT, pin->is_output ? "end" : "start", pin->label);
}

static void draw_box(epi_stream *out, const epi_sheet_box *box) {
    epi_markup(out, "<g class='%s' data-name='%s' data-refinements='%s'><title>%s: %s</title>",
               styles[box->kind].class, box->node->site.name,
               epi_node_text(box->node, "refinementName"), box->node->site.name,
               box->tip ? box->tip : epi_class_label(box->node));
    draw_outline(out, box, 0);
    if (box->final) draw_outline(out, box, 3.5);
    if (box->is_refined)
        epi_markup(out,
                   "<path d='M%f %fl4 4l-4 4' fill='none' stroke='#0072b2' stroke-width='1.5'/>",
                   box->x + box->width - 16, epi_box_centre(box).y - 4);
    if (box->initial)
        epi_markup(out, "<path d='M%f %fl-8 -4v3h-10v2h10v3z'/><circle cx='%f' cy='%f' r='4'/>",
                   box->x - 1, epi_box_centre(box).y, box->x - 21, epi_box_centre(box).y);
    draw_text(out, box);
    epi_markup(out, "</g>\n");
}

/* Transitions */

static epi_point between(epi_point a, epi_point b, double share) {
    return (epi_point){a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share};
}

/* Where the line from the centre of a state toward `aim` leaves its rounded outline. */
static epi_point rim(const epi_sheet_box *state, epi_point aim) {
    const epi_point centre = epi_box_centre(state);
    const double radius = state->height / 2;
    double inside = 0, outside = 1;
    while (outside - inside > 1e-3) {
        const double middle = (inside + outside) / 2;
        const epi_point p = between(centre, aim, middle);
        const double beyond = fmax(0, fabs(p.x - centre.x) - (state->width / 2 - radius));
        *(hypot(beyond, p.y - centre.y) < radius + 1 ? &inside : &outside) = middle;
    }
    return between(centre, aim, outside);
}

/* Two curves that meet smoothly behind the label. A loop leaves and returns side by side. */
static void draw_transition(epi_stream *out, const epi_sheet *sheet, const epi_sheet_box *label) {
    const epi_sheet_box *from = &sheet->boxes.items[label->from];
    const epi_sheet_box *to = &sheet->boxes.items[label->to];
    const epi_point a = epi_box_centre(from), b = epi_box_centre(to), via = epi_box_centre(label);
    epi_point along = {0.3 * (b.x - a.x), 0.3 * (b.y - a.y)};
    if (from == to) {
        const double scale = 34 / hypot(via.x - a.x, via.y - a.y);
        along = (epi_point){(a.y - via.y) * scale, (via.x - a.x) * scale};
    }
    const epi_point before = {via.x - along.x, via.y - along.y};
    const epi_point after = {via.x + along.x, via.y + along.y};
    const epi_point start = rim(from, before), tip = rim(to, after);
    epi_markup(out, "<g class='arc' data-name='%s'>", label->node->site.name);
    epi_markup(out, "<path fill='none' stroke='#52606d' stroke-width='1.2' d='M%f %fQ%f %f %f %f",
               start.x, start.y, before.x, before.y, via.x, via.y);
    epi_markup(out,
               "Q%f %f %f %f'/><path fill='#52606d' transform='translate(%f %f) rotate(%f)' "
               "d='M1 0l-10 -4v8z'/></g>\n",
               after.x, after.y, tip.x, tip.y, tip.x, tip.y,
               atan2(b.y - after.y, b.x - after.x) * 180 / M_PI);
}

/* Sheets */

static const char *title_of(epi_ctx *cx, const epi_sheet *sheet) {
    const char *title = epi_text_fit(cx, sheet->title, TITLE_FONT, 600);
    return sheet->left_out ? epi_format(cx, "%s (%d more not shown)", title, sheet->left_out)
                           : title;
}

static void draw_sheet(epi_stream *out, const epi_sheet *sheet, double top, double width) {
    epi_markup(out,
               "<g class='sheet' transform='translate(%d %f)' font-size='%d'>\n"
               "<rect width='%f' height='%f' rx='6' fill='#fbfcfd' stroke='#c3ccd5'/>"
               "<path d='M0 %dh%f' stroke='#dde3e9'/>"
               "<text x='12' y='20' font-size='%d' font-weight='bold'>%s</text>"
               "<text x='%f' y='19' text-anchor='end' fill='#00795a'>%s</text>\n"
               "<g transform='translate(%f %d)' text-anchor='middle'>\n",
               GAP, top, EPI_BODY_FONT, width, HEADER + sheet->height, HEADER, width, TITLE_FONT,
               title_of(out->cx, sheet), width - 12, sheet->caption,
               round((width - sheet->width) / 2), HEADER - 4);
    if (sheet->nets.count) epi_draw_wires(out, sheet);
    for (int i = 0; i < sheet->boxes.count; i++)
        if (sheet->boxes.items[i].kind == EPI_BOX_TRANSITION)
            draw_transition(out, sheet, &sheet->boxes.items[i]);
    for (int i = 0; i < sheet->boxes.count; i++) draw_box(out, &sheet->boxes.items[i]);
    epi_markup(out, "</g></g>\n");
}

/* Returns the width that it needs. */
static double lay_out(epi_ctx *cx, epi_sheet *sheet) {
    epi_sheet_lay_out(cx, sheet);
    const double header = epi_text_width(title_of(cx, sheet), TITLE_FONT + 1) +
                          epi_text_width(sheet->caption, EPI_BODY_FONT) + 60;
    return ceil(fmax(sheet->width, header));
}

void epi_diagram_write_svg(epi_stream *out, const epi_node *tree) {
    const epi_diagram diagram = epi_diagram_of(out->cx, tree, (epi_diagram_run){0});
    epi_sheet *const first = diagram.sheets.items, *const end = first + diagram.sheets.count;
    double width = 0, height = diagram.left_out ? GAP + HEADER : GAP, top = GAP;
    for (epi_sheet *sheet = first; sheet < end; sheet++) {
        width = fmax(width, lay_out(out->cx, sheet));
        height += HEADER + sheet->height + GAP;
    }
    epi_svg_begin(out, width + 2 * GAP, height, tree->site.name);
    for (const epi_sheet *sheet = first; sheet < end; top += HEADER + sheet++->height + GAP)
        draw_sheet(out, sheet, top, width);
    if (diagram.left_out)
        epi_markup(out, "<text x='%d' y='%f'>%d more sheets are not shown.</text>\n", GAP,
                   top + GAP, diagram.left_out);
    epi_markup(out, "</svg>\n");
}

/* The instances of a class share a sheet. -1 if it has none. */
static int sheet_of(const epi_diagram *diagram, const epi_node *composite) {
    const char *origin = epi_node_origin(composite);
    for (int i = 0; i < diagram->sheets.count; i++) {
        const epi_node *owner = diagram->sheets.items[i].owner;
        if (owner == composite ||
            (i && origin && epi_node_origin(owner) && epi_same(origin, epi_node_origin(owner))))
            return i;
    }
    return -1;
}

/* The ways into its parts. Those of a Row that are not drawn are copies of the one that is. */
static void write_doors(epi_stream *out, const epi_diagram *diagram, const epi_sheet *sheet) {
    enum { MOST_DOORS = 200 };
    const epi_nodes *members = &sheet->owner->members[EPI_ENTITY];
    const int drawn = epi_drawn_entities(sheet->owner).count;
    for (int i = 0; i < members->count && i < MOST_DOORS; i++) {
        const epi_node *member = members->items[i];
        const int index = epi_is_drawn_composite(member)
                              ? sheet_of(diagram, members->items[i < drawn ? i : 0])
                              : -1;
        if (index >= 0)
            epi_markup(out, "<button data-sheet='%d'>%s</button>", index, member->site.name);
    }
}

void epi_diagram_write_sheets(epi_stream *out, const epi_node *tree, epi_diagram_run run) {
    const epi_diagram diagram = epi_diagram_of(out->cx, tree, run);
    for (int i = 0; i < diagram.sheets.count; i++) {
        epi_sheet *sheet = &diagram.sheets.items[i];
        const double width = lay_out(out->cx, sheet);
        epi_markup(out, "<div class='leaf'>");
        epi_svg_begin(out, width + 2 * GAP, HEADER + sheet->height + 2, sheet->title);
        draw_sheet(out, sheet, 1, width);
        epi_markup(out, "</svg><nav>");
        write_doors(out, &diagram, sheet);
        epi_markup(out, "</nav></div>\n");
    }
    if (diagram.left_out)
        epi_markup(out, "<p class='note'>%d more sheets are not shown.</p>\n", diagram.left_out);
}
