/* Layout from the coordinates that a model saved or, failing those, from its links. */
#include "output/diagram/layout.h"

#include "kernel/value/decimal.h"

enum { MARGIN = 30, FARTHEST = 3000, MOST_LANES = 30 };
/* Our boxes hold text, and so are larger than the icons that were arranged. */
static const epi_point SPREAD = {1.55, 1.15};

/* Saved coordinates */

static bool saved_centre(const epi_node *node, epi_point *centre) {
    const char *text = epi_node_text(node, "_location"), *end;
    if (!text) return false;
    centre->x = SPREAD.x * epi_strtod(text + strspn(text, "[{ "), &end);
    text = end + strspn(end, ", ");
    centre->y = SPREAD.y * epi_strtod(text, &end);
    return end > text && fabs(centre->x) < FARTHEST && fabs(centre->y) < FARTHEST;
}

/* A loop goes below its state if the state's other labels lie above, and else above. */
static epi_point loop_direction(const epi_sheet *sheet, int state) {
    double lean = 0;
    for (const epi_sheet_box *b = sheet->boxes.items; b < sheet->boxes.items + sheet->boxes.count;
         b++)
        if (b->kind == EPI_BOX_TRANSITION && (b->from == state) != (b->to == state))
            lean += epi_box_centre(b).y - epi_box_centre(&sheet->boxes.items[state]).y;
    return (epi_point){0, lean < 0 ? 1 : -1};
}

/* Transitions that share their states bow out ever farther, each to its own left. */
static void place_label(const epi_sheet *sheet, epi_sheet_box *label) {
    const epi_sheet_box *from = &sheet->boxes.items[label->from];
    const epi_point a = epi_box_centre(from), b = epi_box_centre(&sheet->boxes.items[label->to]);
    const double length = hypot(b.x - a.x, b.y - a.y);
    const epi_point left = length ? (epi_point){(b.y - a.y) / length, (a.x - b.x) / length}
                                  : loop_direction(sheet, label->from);
    double bow = length ? 0 : from->height + 10;
    for (const epi_sheet_box *other = sheet->boxes.items; other <= label; other++) {
        if (other->kind != EPI_BOX_TRANSITION || other->from != label->from) continue;
        const double depth = fabs(left.x) * other->width + fabs(left.y) * other->height;
        if (other->to == label->to) bow += 14 + (other == label ? depth / 2 : depth);
    }
    epi_box_centre_at(label,
                      (epi_point){(a.x + b.x) / 2 + bow * left.x, (a.y + b.y) / 2 + bow * left.y});
}

/* States move apart until the labels of transitions fit between them. */
static void spread_states(epi_sheet *sheet) {
    epi_sheet_box *const first = sheet->boxes.items, *const end = first + sheet->boxes.count;
    double factor = 1;
    for (const epi_sheet_box *label = first; label < end; label++) {
        if (label->kind != EPI_BOX_TRANSITION) continue;
        const epi_point a = epi_box_centre(first + label->from),
                        b = epi_box_centre(first + label->to);
        const double wanted = label->width + first[label->from].width + MARGIN;
        if (fabs(a.x - b.x) > fabs(a.y - b.y))
            factor = fmax(factor, fmin(wanted / fabs(a.x - b.x), 2));
    }
    for (epi_sheet_box *box = first; box < end; box++) {
        const epi_point centre = epi_box_centre(box);
        epi_box_centre_at(box, (epi_point){factor * centre.x, 1.4 * centre.y});
        if (box->kind == EPI_BOX_TRANSITION && box->from != box->to) place_label(sheet, box);
    }
    for (epi_sheet_box *box = first; box < end; box++)
        if (box->kind == EPI_BOX_TRANSITION && box->from == box->to) place_label(sheet, box);
}

static bool use_saved_coordinates(epi_sheet *sheet) {
    for (int i = 0; i < sheet->boxes.count; i++) {
        epi_sheet_box *box = &sheet->boxes.items[i];
        epi_point centre;
        if (box->kind == EPI_BOX_TRANSITION) continue;
        if (!saved_centre(box->node, &centre)) return false;
        epi_box_centre_at(box, centre);
    }
    if (sheet->is_machine) spread_states(sheet);
    return true;
}

/* Links */

typedef struct {
    const epi_layout_edges *links;
    int *finished; /* by box: 0 until it is reached, then its place in the order of finishing */
    int count;
} search;

static void search_from(search *s, int box) {
    if (s->finished[box]) return;
    s->finished[box] = -1;
    for (int i = 0; i < s->links->count; i++)
        if (s->links->items[i].from.box == box) search_from(s, s->links->items[i].to.box);
    s->finished[box] = ++s->count;
}

static bool is_source(const epi_sheet_box *box) {
    for (int i = 0; i < box->pins.count; i++)
        if (!box->pins.items[i].is_output) return false;
    return box->initial || box->pins.count;
}

static epi_layout_edges direct_links(epi_ctx *cx, const epi_sheet *sheet) {
    epi_layout_edges links = {0};
    for (const epi_net *net = sheet->nets.items; net < sheet->nets.items + sheet->nets.count; net++)
        for (int i = 1; i < net->count; i++)
            EPI_APPEND(cx, links, (epi_layout_edge){net->items[0], net->items[i]});
    for (int i = 0; i < sheet->boxes.count; i++) {
        const epi_sheet_box *box = &sheet->boxes.items[i];
        if (box->kind == EPI_BOX_TRANSITION)
            EPI_APPEND(cx, links, (epi_layout_edge){{box->from, -1}, {box->to, i}});
    }
    return links;
}

static bool is_integrator(const epi_sheet *sheet, epi_net_end end) {
    return epi_same(epi_class_label(sheet->boxes.items[end.box].node), "Integrator");
}

/* Equations read best as rows that end in their integrators, whose states are fed back. */
static epi_layout_edges without_state_feedback(epi_ctx *cx, const epi_sheet *sheet,
                                               epi_layout_edges all) {
    epi_layout_edges links = {0};
    for (int i = 0; i < all.count; i++) {
        const epi_layout_edge link = all.items[i];
        search s = {&all, EPI_NEW(cx, int, sheet->boxes.count)};
        if (is_integrator(sheet, link.from) && !is_integrator(sheet, link.to))
            search_from(&s, link.to.box);
        if (!s.finished[link.from.box]) EPI_APPEND(cx, links, link);
    }
    return links;
}

/* Links that close a loop are turned round, and a transition's label is put between its states. */
static epi_layout_edges forward_links(epi_ctx *cx, const epi_sheet *sheet) {
    const epi_layout_edges direct = without_state_feedback(cx, sheet, direct_links(cx, sheet));
    search s = {&direct, EPI_NEW(cx, int, sheet->boxes.count)};
    for (int i = 0; i < sheet->boxes.count; i++)
        if (is_source(&sheet->boxes.items[i])) search_from(&s, i);
    for (int i = 0; i < sheet->boxes.count; i++) search_from(&s, i);
    epi_layout_edges links = {0};
    for (int i = 0; i < direct.count; i++) {
        epi_layout_edge link = direct.items[i];
        const epi_net_end label = {link.to.pin, -1};
        if (sheet->is_machine) link.to.pin = -1;
        if (s.finished[link.from.box] < s.finished[link.to.box])
            link = (epi_layout_edge){{link.to.box, -1}, {link.from.box, -1}};
        const bool is_loop = link.from.box == link.to.box;
        if (sheet->is_machine) EPI_APPEND(cx, links, (epi_layout_edge){link.from, label});
        if (sheet->is_machine) link.from = label;
        if (!is_loop) EPI_APPEND(cx, links, link);
    }
    return links;
}

/* Tidying */

static double on_grid(double x) { return round(x / EPI_GRID) * EPI_GRID; }

static epi_point gap_of(const epi_sheet *sheet) {
    return sheet->is_machine ? (epi_point){24, 14} : (epi_point){40, 30};
}

static bool crowds(const epi_sheet_box *a, const epi_sheet_box *b, epi_point gap) {
    return a->x < b->x + b->width + gap.x && b->x < a->x + a->width + gap.x &&
           a->y < b->y + b->height + gap.y && b->y < a->y + a->height + gap.y;
}

/* Moves `box` right or down, whichever is nearer, if it is in the way of `other`. */
static bool give_way(epi_sheet_box *box, const epi_sheet_box *other, epi_point gap) {
    if (!crowds(box, other, gap)) return false;
    const double right = other->x + other->width + gap.x - box->x;
    const double down = other->y + other->height + gap.y - box->y;
    *(right < down ? &box->x : &box->y) += ceil(fmin(right, down) / EPI_GRID) * EPI_GRID;
    return true;
}

/* Moves a box a little, if there is room, so that a wire into it runs straight. */
static void straighten(const epi_sheet *sheet, epi_sheet_box *box) {
    double shift = 2 * EPI_PIN_PITCH;
    for (const epi_pin *pin = box->pins.items; pin < box->pins.items + box->pins.count; pin++) {
        const epi_net_end end = sheet->nets.items[pin->net].items[0];
        const epi_sheet_box *source = &sheet->boxes.items[end.box];
        const double step = source->y + source->pins.items[end.pin].y - box->y - pin->y;
        if (source->x + source->width < box->x && fabs(step) < fabs(shift)) shift = step;
    }
    if (fabs(shift) == 2 * EPI_PIN_PITCH) return;
    epi_sheet_box moved = *box;
    moved.y += shift;
    for (int i = 0; i < sheet->boxes.count; i++)
        if (&sheet->boxes.items[i] != box && crowds(&moved, &sheet->boxes.items[i], gap_of(sheet)))
            return;
    *box = moved;
}

/* From the top left, each box gives way to those before it. */
static void separate(epi_ctx *cx, epi_sheet *sheet) {
    const int count = sheet->boxes.count;
    epi_sheet_box **order = EPI_NEW(cx, epi_sheet_box *, count);
    for (int i = 0; i < count; i++) {
        epi_sheet_box *box = &sheet->boxes.items[i];
        box->x = on_grid(box->x);
        box->y = on_grid(box->y);
        int at = i;
        for (; at && order[at - 1]->x + 2 * order[at - 1]->y > box->x + 2 * box->y; at--)
            order[at] = order[at - 1];
        order[at] = box;
    }
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            if (give_way(order[i], order[j], gap_of(sheet))) j = -1;
    for (int pass = 0; pass < 3; pass++)
        for (int i = 0; i < count; i++) straighten(sheet, order[i]);
}

/* Whether a net must move up or down between a pin that ends at `left` and the next column. */
static bool turns_between(const epi_sheet *sheet, const epi_net *net, double left, double right) {
    bool touches = false, is_level = true;
    double level = NAN;
    for (const epi_net_end *end = net->items; end < net->items + net->count; end++) {
        const epi_sheet_box *box = &sheet->boxes.items[end->box];
        const epi_pin *pin = &box->pins.items[end->pin];
        const double x = pin->is_output ? box->x + box->width : box->x;
        touches |= x >= left - 3 * EPI_GRID && x <= right + 3 * EPI_GRID;
        if (end == net->items) level = box->y + pin->y;
        is_level &= level == box->y + pin->y;
    }
    return touches && !is_level;
}

/* Widens each upright strip that is clear of boxes, until its wires fit side by side. */
static void make_room_for_wires(epi_sheet *sheet) {
    epi_sheet_box *const first = sheet->boxes.items, *const end = first + sheet->boxes.count;
    for (const epi_sheet_box *edge = first; edge < end; edge++) {
        const double left = edge->x + edge->width;
        double right = INFINITY;
        for (const epi_sheet_box *box = first; box < end; box++)
            if (box->x + box->width > left) right = fmin(right, box->x);
        if (right <= left || isinf(right)) continue;
        int lanes = 3;
        for (int i = 0; i < sheet->nets.count && lanes < MOST_LANES; i++)
            lanes += turns_between(sheet, &sheet->nets.items[i], left, right);
        for (epi_sheet_box *box = first; box < end; box++)
            if (box->x >= right) box->x += fmax(0, lanes * EPI_GRID - (right - left));
    }
}

static void frame(epi_sheet *sheet) {
    epi_sheet_box *const first = sheet->boxes.items, *const end = first + sheet->boxes.count;
    epi_point corner = {INFINITY, INFINITY};
    for (const epi_sheet_box *box = first; box < end; box++)
        corner = (epi_point){fmin(corner.x, box->x), fmin(corner.y, box->y)};
    for (epi_sheet_box *box = first; box < end; box++) {
        box->x += 2 * MARGIN - corner.x;
        box->y += MARGIN + EPI_GRID - corner.y;
        sheet->width = fmax(sheet->width, box->x + box->width + 2 * MARGIN);
        sheet->height = fmax(sheet->height, box->y + box->height + MARGIN);
    }
}

void epi_sheet_lay_out(epi_ctx *cx, epi_sheet *sheet) {
    if (!use_saved_coordinates(sheet)) {
        const epi_layout_edges links = forward_links(cx, sheet);
        const bool is_trivial = !sheet->is_machine && sheet->boxes.count <= 3;
        if (is_trivial || !epi_lay_out_by_graphviz(cx, sheet, &links))
            epi_lay_out_in_layers(cx, sheet, &links);
    }
    separate(cx, sheet);
    make_room_for_wires(sheet);
    frame(sheet);
}
