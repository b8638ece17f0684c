/* A composite as boxes with pins, and the nets that join them. */
#include "output/diagram/sheet.h"

#include "kernel/equations/equations.h"

#include "output/markup.h"

enum { MOST_PINS = 24, WIDEST_LABEL = 80, WIDEST_NAME = 170 };

typedef struct {
    epi_ctx *cx;
    epi_sheet *sheet;
    epi_table net_of; /* by relation: a pointer to its number */
} wiring;

/* Relations that are linked to each other make one net. */
static int net_of(wiring *w, const epi_node *relation) {
    int *net = epi_table_get(&w->net_of, relation, "");
    if (net) return *net;
    net = EPI_NEW(w->cx, int, 1);
    *net = w->sheet->nets.count;
    EPI_APPEND(w->cx, w->sheet->nets, (epi_net){0});
    EPI_VECTOR(const epi_node *) pending = {0};
    EPI_APPEND(w->cx, pending, relation);
    while (pending.count) {
        const epi_node *next = pending.items[--pending.count];
        if (epi_table_get(&w->net_of, next, "")) continue;
        epi_table_put(w->cx, &w->net_of, next, "", net);
        for (int i = 0; i < epi_inside(next)->count; i++)
            if (epi_inside(next)->items[i]) EPI_APPEND(w->cx, pending, epi_inside(next)->items[i]);
    }
    return *net;
}

/* A port has a pin for each of its links, so that the channels of a multiport can be followed. */
static void add_pins(wiring *w, epi_sheet_box *box, const epi_node *port, const epi_nodes *links,
                     const char *label, bool is_output) {
    for (int i = 0; i < links->count && box->pins.count < MOST_PINS; i++) {
        if (!links->items[i]) continue;
        const epi_pin pin = {label, is_output, net_of(w, links->items[i]), .port = port};
        epi_net *net = &w->sheet->nets.items[pin.net];
        const epi_net_end end = {(int)(box - w->sheet->boxes.items), box->pins.count};
        EPI_APPEND(w->cx, box->pins, pin);
        EPI_APPEND(w->cx, *net, is_output && net->count ? net->items[0] : end);
        if (is_output) net->items[0] = end;
        if (label)
            box->label_widths[is_output] =
                fmax(box->label_widths[is_output], epi_text_width(label, EPI_PIN_FONT) + 4);
    }
}

static void place_pins(epi_sheet_box *box, double extra, int least_rows) {
    int counts[2] = {0}, placed[2] = {0};
    for (int i = 0; i < box->pins.count; i++) counts[box->pins.items[i].is_output]++;
    const double rows = fmax(least_rows, fmax(counts[0], counts[1]));
    epi_box_fit(box, extra + box->label_widths[0] + box->label_widths[1], rows * EPI_PIN_PITCH);
    for (epi_pin *pin = box->pins.items; pin < box->pins.items + box->pins.count; pin++)
        pin->y =
            ((rows - counts[pin->is_output] + 1) / 2 + placed[pin->is_output]++) * EPI_PIN_PITCH;
}

/* What an actor does is often told by one parameter better than by its class. */
static void describe(epi_ctx *cx, epi_sheet_box *box) {
    static const struct {
        const char *class, *parameter, *prefix;
    } captions[] = {
        {"Expression", "expression", ""}, {"Const", "value", ""},
        {"Scale", "factor", "× "},        {"Integrator", "initialState", "∫ from "},
        {"TimeDelay", "delay", "delay "}, {"Comparator", "comparison", ""},
        {"TrigFunction", "function", ""}, {"UnaryMathFunction", "function", ""},
        {"LogicGate", "logic", ""},       {"SetVariable", "variableName", "set "},
    };
    const char *class = epi_class_label(box->node);
    for (int i = 0; i < EPI_COUNT(captions); i++) {
        if (!epi_same(class, captions[i].class)) continue;
        box->tip = epi_node_text(box->node, captions[i].parameter);
        epi_box_add_line(cx, box, captions[i].prefix, box->tip);
    }
    epi_box_add_equations(cx, box);
    if (box->lines.count) return;
    const bool is_plain = strstr(class, "CompositeActor");
    epi_box_add_line(cx, box, "", is_plain || epi_same(class, box->name) ? box->name : class);
    if (is_plain || epi_same(class, box->name)) box->name = NULL;
}

static void add_entity(wiring *w, const epi_node *entity, int copies) {
    const epi_box_kind kind = epi_is_drawn_composite(entity) ? EPI_BOX_COMPOSITE : EPI_BOX_ACTOR;
    epi_sheet_box *box = epi_sheet_add_box(w->cx, w->sheet, kind, entity);
    if (!box) return;
    box->name = epi_text_fit(w->cx, epi_shown_name(entity), EPI_NAME_FONT, WIDEST_NAME);
    describe(w->cx, box);
    if (copies > 1) epi_box_add_line(w->cx, box, "", epi_format(w->cx, "one of %d", copies));
    const epi_nodes *ports = &entity->members[EPI_PORT];
    for (int i = 0; i < ports->count; i++) {
        const epi_node *port = ports->items[i];
        if (epi_equations_plumbing(port)) continue;
        const char *name = epi_text_fit(w->cx, epi_shown_name(port), EPI_PIN_FONT, WIDEST_LABEL);
        const bool is_obvious = epi_same(name, "input") || epi_same(name, "output") ||
                                (strstr(epi_class_name(entity), ".Integrator") &&
                                 (epi_same(name, "derivative") || epi_same(name, "state")));
        add_pins(w, box, port, &port->outside, is_obvious ? NULL : name,
                 port->flags & EPI_NODE_OUTPUT);
    }
    place_pins(box, 22, box->lines.count > 2 ? box->lines.count : 2);
    const double name_width = ceil(epi_text_width(box->name, EPI_NAME_FONT) / EPI_GRID) * EPI_GRID;
    box->width = fmax(box->width, name_width);
}

static void add_own_port(wiring *w, const epi_node *port, int copies) {
    if (epi_equations_plumbing(port)) return;
    epi_sheet_box *box = epi_sheet_add_box(w->cx, w->sheet, EPI_BOX_PORT, port);
    if (!box) return;
    epi_box_add_line(w->cx, box, "", epi_shown_name(port));
    const epi_nodes links = {epi_inside(port)->items, copies > 1 ? 1 : epi_inside(port)->count};
    add_pins(w, box, port, &links, NULL, !(port->flags & EPI_NODE_OUTPUT));
    place_pins(box, 24, 1);
}

void epi_sheet_add_blocks(epi_ctx *cx, epi_sheet *sheet) {
    wiring w = {cx, sheet};
    const epi_nodes *ports = &sheet->node->members[EPI_PORT];
    const epi_nodes entities = epi_drawn_entities(sheet->node);
    const int copies = 1 + sheet->node->members[EPI_ENTITY].count - entities.count;
    for (int i = 0; i < ports->count; i++)
        if (epi_inside(ports->items[i])->count) add_own_port(&w, ports->items[i], copies);
    for (int i = 0; i < entities.count; i++)
        if (!(entities.items[i]->flags & EPI_NODE_CLASS)) add_entity(&w, entities.items[i], copies);
}
