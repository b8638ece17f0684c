/* Routes wires round the boxes by A* on the grid, and draws them. Each pin is joined to what has
 * already been laid of its net. */
#include "output/diagram/layout.h"

#include "output/markup.h"

/* Costs, in steps. Nothing is forbidden, so there is always a route. */
enum { BEND = 5, CROSSING = 3, ALONG_BOX = 2, ON_WIRE = 40, IN_BOX = 200 };
/* After looking at this many places in a sheet, wires are drawn straight. */
enum { EFFORT = 6000000, MOST_CELLS = 2000000 };
enum { ACROSS, DOWN };

/* A place is a cell and the direction in which it was entered: cell * 2 + direction. */
typedef struct {
    int net; /* 1 + the net that runs through it, or 0 */
    int search, cost, previous;
} place;

typedef struct {
    int estimate, place;
} entry;

typedef struct {
    epi_stream *out;
    const epi_sheet *sheet;
    int columns, rows, search, effort;
    uint8_t *tolls; /* by cell */
    place *places;
    EPI_VECTOR(entry) open; /* a binary heap */
    int net, goal;          /* 1 + the net being laid; the cell of its first pin */
} router;

static void push(router *r, entry e) {
    EPI_APPEND(r->out->cx, r->open, e);
    int at = r->open.count - 1;
    for (; at && r->open.items[(at - 1) / 2].estimate > e.estimate; at = (at - 1) / 2)
        r->open.items[at] = r->open.items[(at - 1) / 2];
    r->open.items[at] = e;
}

static int pop(router *r) {
    entry *heap = r->open.items;
    const entry first = heap[0], last = heap[--r->open.count];
    int at = 0;
    for (int child; (child = 2 * at + 1) < r->open.count; at = child) {
        child += child + 1 < r->open.count && heap[child + 1].estimate < heap[child].estimate;
        if (heap[child].estimate >= last.estimate) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first.place;
}

static int cell_at(const router *r, epi_point p) {
    return (int)(p.y / EPI_GRID) * r->columns + (int)(p.x / EPI_GRID);
}

static epi_point point_of(const router *r, int cell) {
    const int row = cell / r->columns;
    return (epi_point){cell % r->columns * EPI_GRID, row * EPI_GRID};
}

static const epi_pin *pin_of(const router *r, epi_net_end end) {
    return &r->sheet->boxes.items[end.box].pins.items[end.pin];
}

/* A pin's place on its box, moved outward by `reach`. */
static epi_point beside(const router *r, epi_net_end end, double reach) {
    const epi_sheet_box *box = &r->sheet->boxes.items[end.box];
    const epi_pin *pin = pin_of(r, end);
    return (epi_point){pin->is_output ? box->x + box->width + reach : box->x - reach,
                       box->y + pin->y};
}

static void offer(router *r, int to, int from, int cost) {
    place *p = &r->places[to];
    if (p->search == r->search && p->cost <= cost) return;
    *p = (place){p->net, r->search, cost, from};
    const epi_point a = point_of(r, to / 2), b = point_of(r, r->goal);
    /* Less than the distance, so that a nearer part of the net is usually found first. */
    push(r, (entry){cost + (int)((fabs(a.x - b.x) + fabs(a.y - b.y)) / EPI_GRID * 0.6), to});
}

static bool is_foreign(const router *r, int at) {
    return r->places[at].net && r->places[at].net != r->net;
}

static void step(router *r, int from, int cell, int direction) {
    const int to = 2 * cell + direction;
    int cost = r->places[from].cost + 1 + r->tolls[cell];
    if (direction != from % 2) cost += is_foreign(r, from ^ 1) ? ON_WIRE : BEND;
    if (is_foreign(r, to)) cost += ON_WIRE;
    if (is_foreign(r, to ^ 1)) cost += CROSSING;
    if (cell == r->goal && direction == DOWN) cost += BEND;
    offer(r, to, from, cost);
}

/* The place at which a route from `start` meets the net, or -1 if the effort has run out. */
static int find_route(router *r, int start, bool is_first) {
    r->search++;
    r->open.count = 0;
    offer(r, 2 * start + ACROSS, -1, 0);
    while (r->open.count && r->effort++ < EFFORT) {
        const int at = pop(r), cell = at / 2, column = cell % r->columns, row = cell / r->columns;
        const bool is_laid = r->places[at].net == r->net || r->places[at ^ 1].net == r->net;
        if (cell == r->goal || (!is_first && is_laid && r->tolls[cell] < ALONG_BOX)) return at;
        if (column > 1) step(r, at, cell - 1, ACROSS);
        if (column < r->columns - 2) step(r, at, cell + 1, ACROSS);
        if (row > 1) step(r, at, cell - r->columns, DOWN);
        if (row < r->rows - 2) step(r, at, cell + r->columns, DOWN);
    }
    return -1;
}

static void line_to(const router *r, epi_point p) { epi_markup(r->out, "L%f %f", p.x, p.y); }

static void draw_branch(router *r, epi_net_end source, epi_net_end end, bool is_first) {
    int at = r->places ? find_route(r, cell_at(r, beside(r, end, EPI_GRID)), is_first) : -1;
    const bool branches = at >= 0 && !is_first;
    const epi_point start = branches ? point_of(r, at / 2) : beside(r, source, 0);
    if (branches) epi_markup(r->out, "<circle cx='%f' cy='%f' r='2.6'/>", start.x, start.y);
    epi_markup(r->out, "<path fill='none' d='M%f %f", start.x, start.y);
    line_to(r, at < 0 ? beside(r, source, EPI_GRID) : point_of(r, at / 2));
    for (int previous; at >= 0; at = previous) {
        previous = r->places[at].previous;
        r->places[at].net = r->net;
        if (previous < 0 || previous % 2 == at % 2) continue;
        r->places[previous ^ 1].net = r->net;
        line_to(r, point_of(r, previous / 2));
    }
    line_to(r, beside(r, end, EPI_GRID));
    const epi_point tip = beside(r, end, 0);
    line_to(r, tip);
    epi_markup(r->out, "'/>");
    if (!pin_of(r, end)->is_output)
        epi_markup(r->out, "<path stroke='none' d='M%f %fl-7 -3.5v7z'/>", tip.x, tip.y);
    epi_markup(r->out, "\n");
}

static void charge(router *r, const epi_sheet_box *box, int margin, uint8_t toll) {
    const int first = cell_at(r, (epi_point){box->x, box->y - (box->name ? EPI_GRID : 0)});
    const int last = cell_at(r, (epi_point){box->x + box->width, box->y + box->height});
    for (int row = first / r->columns - margin; row <= last / r->columns + margin; row++)
        for (int c = first % r->columns - margin; c <= last % r->columns + margin; c++)
            if (r->tolls[row * r->columns + c] < toll) r->tolls[row * r->columns + c] = toll;
}

/* The cell before each pin is kept for its net. */
static void survey(router *r) {
    const epi_sheet *sheet = r->sheet;
    r->tolls = EPI_NEW(r->out->cx, uint8_t, r->columns * r->rows);
    r->places = EPI_NEW(r->out->cx, place, 2 * r->columns * r->rows);
    for (int b = 0; b < sheet->boxes.count; b++) {
        const epi_sheet_box *box = &sheet->boxes.items[b];
        charge(r, box, 1, ALONG_BOX);
        charge(r, box, 0, IN_BOX);
        for (int p = 0; p < box->pins.count; p++) {
            const int at = 2 * cell_at(r, beside(r, (epi_net_end){b, p}, EPI_GRID));
            r->places[at + ACROSS].net = r->places[at + DOWN].net = 1 + box->pins.items[p].net;
        }
    }
}

void epi_draw_wires(epi_stream *out, const epi_sheet *sheet) {
    router r = {out, sheet, (int)(sheet->width / EPI_GRID) + 1,
                (int)(sheet->height / EPI_GRID) + 1};
    if ((double)r.columns * r.rows < MOST_CELLS) survey(&r);
    epi_markup(out, "<g class='wires' fill='#52606d' stroke='#52606d' stroke-width='1.2' "
                    "stroke-linejoin='round'>\n");
    for (r.net = 1; r.net <= sheet->nets.count; r.net++) {
        const epi_net *net = &sheet->nets.items[r.net - 1];
        r.goal = cell_at(&r, beside(&r, net->items[0], EPI_GRID));
        const epi_node *port = pin_of(&r, net->items[0])->port, *owner = epi_node_parent(port);
        const bool is_own = owner == sheet->node;
        const epi_point start = beside(&r, net->items[0], 3);
        epi_markup(out, "<g data-port='%s%s%s' data-at='%f %f'>", is_own ? "" : owner->site.name,
                   is_own ? "" : ".", port->site.name, start.x, start.y);
        for (int i = 1; i < net->count; i++) draw_branch(&r, net->items[0], net->items[i], i == 1);
        epi_markup(out, "</g>");
    }
    epi_markup(out, "</g>\n");
}
