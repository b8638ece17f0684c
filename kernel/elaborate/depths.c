/* Depths: how far each port lies along the chains of instantaneous dependencies in a composite.
 *
 * Each port has two vertices, one as it receives and one as it sends. The inputs of a group all
 * receive by the vertex of the first. */
#include "kernel/director.h"
#include "kernel/elaborate/causality.h"

enum { LONGEST_LOOP_SHOWN = 24 };

typedef struct {
    int before;           /* the vertex that this one must be as deep as */
    int next;             /* the vertex's next edge; 0 ends them */
    const epi_node *port; /* the input by which it depends on that */
} edge;

typedef struct {
    int edges; /* those not yet followed */
    int depth;
    enum { UNSEEN, ON_PATH, FINISHED } state;
    const epi_node *output; /* of a sending vertex */
} vertex;

typedef struct {
    epi_ctx *cx;
    epi_interior inside;
    const bool *cut;
    epi_arena *lasting; /* for the result */
    vertex *vertices;
    EPI_VECTOR(edge) edges;
    epi_ints path;
    epi_depths result;
} graph;

static int sending(int port) { return 2 * port + 1; }
static bool is_receiving(int v) { return v % 2 == 0; }

/* -1 for a port that has no place in the schedule. */
static int receiving(const graph *g, epi_endpoint at) {
    const int port = epi_interior_port(&g->inside, at);
    const epi_unit *unit = g->inside.model->units.items[at.unit];
    if (port < 0) return -1;
    if (unit == g->inside.composite) return 2 * port;
    return 2 * (port - at.port + g->inside.causality[unit->rank].group[at.port]);
}

static void add_edge(graph *g, int v, int before, const epi_node *port) {
    EPI_APPEND(g->cx, g->edges, (edge){before, g->vertices[v].edges, port});
    g->vertices[v].edges = g->edges.count - 1;
}

static void add_dependencies(graph *g, const epi_unit *child) {
    epi_read_ahead(child, EPI_UNIT_BYTES);
    const epi_causality *c = &g->inside.causality[child->rank];
    for (int out = 0; out < c->ports; out++) {
        if (!(child->ports[out].flags & EPI_OUT)) continue;
        const int v = sending(g->inside.first_port[child->rank] + out);
        g->vertices[v].output = child->ports[out].node;
        for (int in = 0; in < c->ports; in++)
            if (c->depends[out * c->ports + in] && child->ports[in].flags & EPI_IN)
                add_edge(g, v, receiving(g, (epi_endpoint){child->index, in}),
                         child->ports[in].node);
    }
}

static void add_connections(graph *g, const epi_receiver *receiver) {
    const epi_model *model = g->inside.model;
    epi_read_ahead(model->units.items[receiver->at.unit], EPI_UNIT_BYTES / 2);
    const int v = receiving(g, receiver->at);
    for (int i = 0; v >= 0 && i < receiver->senders.count; i++) {
        const epi_endpoint from = model->senders.items[receiver->senders.items[i]].at;
        const int port = epi_interior_port(&g->inside, from);
        if (port >= 0) add_edge(g, v, sending(port), epi_port_at(model, receiver->at)->node);
    }
}

/* The path runs against the flow of tokens, and its last vertex depends on `first`. */
static const char *describe_loop(const graph *g, int first) {
    epi_text text = {.cx = g->cx};
    int shown = 0;
    for (int i = g->path.count - 1;; i--) {
        const int v = g->path.items[i];
        const vertex *at = &g->vertices[v];
        const epi_node *port = is_receiving(v) ? g->edges.items[at->edges].port : at->output;
        if (shown++ < LONGEST_LOOP_SHOWN)
            epi_text_printf(&text, "%s  %s", text.length ? "\n" : "", epi_node_label(g->cx, port));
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
    const epi_directing *directing = g->inside.composite->def->directing;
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
        const int receives = g->vertices[receiving(g, (epi_endpoint){child->index, p})].depth;
        if (receives > input) input = receives;
    }
    return output < 0 ? input : output;
}

static void measure(void *arg) {
    graph *g = arg;
    const epi_unit *composite = g->inside.composite;
    const epi_receiver *receivers = g->inside.model->receivers.items + composite->first_receiver;
    epi_depths *d = &g->result;
    g->vertices = EPI_NEW(g->cx, vertex, 2 * g->inside.ports);
    g->edges.capacity = g->inside.ports + composite->receivers + 1;
    g->edges.items = epi_alloc(g->cx, (size_t)g->edges.capacity * sizeof(edge));
    EPI_APPEND(g->cx, g->edges, (edge){0});
    for (int i = 0; i < composite->children.count; i++)
        add_dependencies(g, composite->children.items[i]);
    for (int i = 0; i < composite->receivers; i++)
        if (!g->cut || !g->cut[i]) add_connections(g, &receivers[i]);

    for (int v = 0; v < 2 * g->inside.ports; v++) {
        if (g->vertices[v].state == UNSEEN) find_depth(g, v);
        if (g->vertices[v].depth > d->deepest) d->deepest = g->vertices[v].depth;
    }
    for (int i = 0; i < composite->receivers; i++) {
        epi_read_ahead(g->inside.model->units.items[receivers[i].at.unit], EPI_UNIT_BYTES / 2);
        const int v = receiving(g, receivers[i].at);
        if (v >= 0) d->of_receiver[i] = g->vertices[v].depth;
    }
    for (int i = 0; i < composite->children.count; i++)
        d->of_child[i] = actor_depth(g, composite->children.items[i]);
}

/* The graph is far larger than the result, so it has an arena of its own. */
epi_depths epi_depths_of(epi_ctx *cx, const epi_model *model, const epi_unit *composite,
                         const epi_actor *live, const bool *cut) {
    graph g = {cx, epi_interior_of(cx, model, composite, live), cut, cx->arena};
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
