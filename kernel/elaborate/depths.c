/* Depths: how far each port lies along the chains of instantaneous dependencies in a composite.
 *
 * Each port has two vertices, one as it receives and one as it sends. The inputs of a group all
 * receive by the vertex of the first. */
#include "kernel/director.h"
#include "kernel/elaborate/causality.h"

#include <limits.h>

enum { LONGEST_LOOP_SHOWN = 24 };

typedef struct {
    int before;   /* the vertex that this one must be as deep as */
    int next;     /* the vertex's next edge; 0 ends them */
    int receiver; /* of a receiving vertex: that by which it depends on the other */
} edge;

enum { UNSEEN, ON_PATH, FINISHED };

typedef struct {
    int edges; /* those not yet followed */
    unsigned depth : 30, state : 2;
} vertex;

typedef struct {
    epi_ctx *cx;
    const epi_model *model;
    const epi_unit *composite;
    const epi_actor *live;
    const bool *cut;
    epi_arena *lasting; /* for the result */
    epi_interior inside;
    vertex *vertices;
    EPI_VECTOR(edge) edges;
    /* The vertices of channels, from 1; 0 for one that has no place in the schedule. */
    int *of_receiver, *of_sender;
    int first_sender, senders;
    epi_ints path;
    epi_depths result;
} graph;

static int sending(int port) { return 2 * port + 1; }
static bool is_receiving(int v) { return v % 2 == 0; }

static int receiving(const graph *g, const epi_unit *child, int port) {
    return 2 * (g->inside.first_port[child->rank] + g->inside.causality[child->rank].group[port]);
}

static void add_edge(graph *g, int v, int before, int receiver) {
    EPI_APPEND(g->cx, g->edges, (edge){before, g->vertices[v].edges, receiver});
    g->vertices[v].edges = g->edges.count - 1;
}

/* Senders are numbered in the order of the tree, so those inside a composite lie close together. */
static void span_senders(graph *g) {
    int first = INT_MAX, end = 0;
    for (int i = -1; i < g->composite->children.count; i++) {
        const epi_unit *unit = i < 0 ? g->composite : g->composite->children.items[i];
        epi_read_ahead(unit, EPI_UNIT_BYTES);
        for (const epi_port *p = unit->ports; p < unit->ports + unit->port_count; p++) {
            if (p->senders && p->first_sender < first) first = p->first_sender;
            if (p->senders && p->first_sender + p->senders > end)
                end = p->first_sender + p->senders;
        }
    }
    g->first_sender = end ? first : 0;
    g->senders = end - g->first_sender;
}

static void place_channels(graph *g, const epi_port *port, int receives, int sends) {
    const int first = port->first_receiver - g->composite->first_receiver;
    for (int c = 0; first >= 0 && first < g->composite->receivers && c < port->receivers; c++)
        g->of_receiver[first + c] = receives + 1;
    for (int c = 0; c < port->senders; c++)
        g->of_sender[port->first_sender - g->first_sender + c] = sends + 1;
}

static void add_child(graph *g, const epi_unit *child) {
    epi_read_ahead(child, EPI_UNIT_BYTES);
    const epi_causality *c = &g->inside.causality[child->rank];
    for (int out = 0; out < c->ports; out++) {
        const int v = sending(g->inside.first_port[child->rank] + out);
        place_channels(g, &child->ports[out], receiving(g, child, out), v);
        for (int in = 0; child->ports[out].flags & EPI_OUT && in < c->ports; in++)
            if (c->depends[out * c->ports + in] && child->ports[in].flags & EPI_IN)
                add_edge(g, v, receiving(g, child, in), -1);
    }
}

static int vertex_of_sender(const graph *g, int sender) {
    const int place = sender - g->first_sender;
    return place >= 0 && place < g->senders ? g->of_sender[place] - 1 : -1;
}

static void add_connections(graph *g, int place) {
    const int receiver = g->composite->first_receiver + place, v = g->of_receiver[place] - 1;
    const epi_ints *senders = &g->model->receivers.items[receiver].senders;
    for (int i = 0; v >= 0 && i < senders->count; i++) {
        const int before = vertex_of_sender(g, senders->items[i]);
        if (before >= 0) add_edge(g, v, before, receiver);
    }
}

static const epi_node *port_on_path(const graph *g, int v) {
    if (is_receiving(v)) {
        const int receiver = g->edges.items[g->vertices[v].edges].receiver;
        return epi_port_at(g->model, g->model->receivers.items[receiver].at)->node;
    }
    int rank = g->composite->children.count - 1;
    while (g->inside.first_port[rank] > v / 2) rank--;
    return g->composite->children.items[rank]->ports[v / 2 - g->inside.first_port[rank]].node;
}

/* The path runs against the flow of tokens, and its last vertex depends on `first`. */
static const char *describe_loop(const graph *g, int first) {
    epi_text text = {.cx = g->cx};
    int shown = 0;
    for (int i = g->path.count - 1;; i--) {
        const int v = g->path.items[i];
        if (shown++ < LONGEST_LOOP_SHOWN)
            epi_text_printf(&text, "%s  %s", text.length ? "\n" : "",
                            epi_node_label(g->cx, port_on_path(g, v)));
        if (v == first) break;
    }
    if (shown > LONGEST_LOOP_SHOWN)
        epi_text_printf(&text, "\n  and %d more ports", shown - LONGEST_LOOP_SHOWN);
    epi_arena *temporary = epi_use_arena(g->cx, g->lasting);
    const char *loop = epi_copy_text(g->cx, epi_text_chars(&text), text.length);
    epi_use_arena(g->cx, temporary);
    return loop;
}

/* A fixed-point director orders actors by depth too, but has its own words for a bad loop. */
static bool allows_loops(const graph *g) {
    const epi_directing *directing = g->composite->def->directing;
    return directing && directing->receivers == EPI_CELL;
}

static void visit(graph *g, int v) {
    g->vertices[v].state = ON_PATH;
    EPI_APPEND(g->cx, g->path, v);
}

/* An edge that closes a loop is left out. */
static void find_depth(graph *g, int start) {
    visit(g, start);
    while (g->path.count) {
        const int v = g->path.items[g->path.count - 1];
        vertex *at = &g->vertices[v];
        if (!at->edges) {
            at->state = FINISHED;
            g->path.count--;
            continue;
        }
        const edge *next = &g->edges.items[at->edges];
        const vertex *before = &g->vertices[next->before];
        if (before->state == UNSEEN) {
            visit(g, next->before);
            continue;
        }
        const int depth = before->depth + is_receiving(v);
        if (before->state == FINISHED && depth > at->depth) at->depth = depth;
        if (before->state == ON_PATH && !g->result.loop)
            g->result.loop = allows_loops(g) ? "" : describe_loop(g, next->before);
        at->edges = next->next;
    }
}

/* The least depth of its outputs or, if it has none, the greatest of its inputs. */
static int actor_depth(const graph *g, const epi_unit *child) {
    int output = -1, input = 0;
    epi_read_ahead(child, EPI_UNIT_BYTES);
    for (int p = 0; p < child->port_count; p++) {
        const int sends = g->vertices[sending(g->inside.first_port[child->rank] + p)].depth;
        if (child->ports[p].flags & EPI_OUT && (output < 0 || sends < output)) output = sends;
        if (!(child->ports[p].flags & EPI_IN)) continue;
        const int receives = g->vertices[receiving(g, child, p)].depth;
        if (receives > input) input = receives;
    }
    return output < 0 ? input : output;
}

static void measure(void *arg) {
    graph *g = arg;
    const epi_unit *composite = g->composite;
    epi_depths *d = &g->result;
    g->inside = epi_interior_of(g->cx, g->model, composite, g->live);
    span_senders(g);
    g->of_sender = EPI_NEW(g->cx, int, g->senders);
    g->of_receiver = d->of_receiver;
    g->vertices = EPI_NEW(g->cx, vertex, 2 * g->inside.ports);
    g->edges.capacity = g->inside.ports + composite->receivers + 1;
    g->edges.items = epi_alloc(g->cx, (size_t)g->edges.capacity * sizeof(edge));
    EPI_APPEND(g->cx, g->edges, (edge){0});
    for (int p = 0; p < composite->port_count; p++)
        place_channels(g, &composite->ports[p], 2 * p, sending(p));
    for (int i = 0; i < composite->children.count; i++) add_child(g, composite->children.items[i]);
    for (int i = 0; i < composite->receivers; i++)
        if (!g->cut || !g->cut[i]) add_connections(g, i);

    for (int v = 0; v < 2 * g->inside.ports; v++) {
        if (g->vertices[v].state == UNSEEN) find_depth(g, v);
        if (g->vertices[v].depth > d->deepest) d->deepest = g->vertices[v].depth;
    }
    for (int i = 0; i < composite->receivers; i++)
        if (g->of_receiver[i]) d->of_receiver[i] = g->vertices[g->of_receiver[i] - 1].depth;
    for (int i = 0; i < composite->children.count; i++)
        d->of_child[i] = actor_depth(g, composite->children.items[i]);
}

/* The graph is far larger than the result, so it has an arena of its own. */
epi_depths epi_depths_of(epi_ctx *cx, const epi_model *model, const epi_unit *composite,
                         const epi_actor *live, const bool *cut) {
    graph g = {cx, model, composite, live, cut, cx->arena};
    g.result = (epi_depths){EPI_NEW(cx, int, composite->receivers),
                            EPI_NEW(cx, int, composite->children.count)};
    epi_arena temporary = {0};
    epi_use_arena(cx, &temporary);
    const bool ok = epi_try(cx, measure, &g);
    epi_use_arena(cx, g.lasting);
    epi_arena_free(&temporary);
    if (!ok) epi_reraise(cx);
    return g.result;
}
