/* The balance equations: how often each actor fires in an iteration. */
#include "directors/sdf/schedule.h"

void epi_sdf_fail(const epi_sdf_graph *g, const epi_site *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    epi_raise_list(g->self->cx, g->self->cx->fault, site, format, arguments);
}

const epi_site *epi_sdf_port_site(const epi_sdf_graph *g, epi_endpoint at) {
    return &g->self->run->actors[at.unit].unit->ports[at.port].node->site;
}

static const char *port_path(const epi_sdf_graph *g, epi_endpoint at) {
    return epi_site_path(g->self->cx, epi_sdf_port_site(g, at));
}

static epi_rates checked_rates(const epi_sdf_graph *g, epi_actor *child, int port) {
    const epi_site *site = &child->unit->ports[port].node->site;
    const unsigned direction = child->ports[port].flags & (EPI_IN | EPI_OUT);
    if (direction == (EPI_IN | EPI_OUT))
        epi_sdf_fail(g, site, "under SDF a port cannot be both an input and an output");
    if (!direction) return (epi_rates){0, 0};
    const epi_rates rates = epi_port_rates(child, port);
    if (rates.rate < 0 || rates.initial < 0)
        epi_sdf_fail(g, site, "a token rate cannot be negative");
    return rates;
}

epi_sdf_graph epi_sdf_graph_of(epi_actor *self) {
    epi_sdf_graph g = {self, self->child_count + self->port_count};
    g.rates = EPI_NEW(self->cx, epi_rates *, self->child_count);
    for (int i = 0; i < self->child_count; i++) {
        epi_actor *child = self->children[i];
        g.rates[i] = EPI_NEW(self->cx, epi_rates, child->port_count);
        for (int port = 0; port < child->port_count; port++)
            g.rates[i][port] = checked_rates(&g, child, port);
    }
    return g;
}

/* Disjoint sets, in which each node knows how often it fires for each firing of its parent. */

typedef struct {
    int64_t over, under;
} ratio;

typedef struct {
    int parent, size;
    ratio to_parent;
    bool idle;        /* of a root: a rate of zero keeps the whole set from firing */
    bool linked;      /* something is connected to it */
    int64_t multiple; /* of a root: its firings */
} member;

static int64_t gcd(int64_t a, int64_t b) { return b ? gcd(b, a % b) : a; }

static int64_t product(const epi_sdf_graph *g, int64_t a, int64_t b) {
    if (b && a > INT32_MAX / b)
        epi_sdf_fail(g, &g->self->unit->director_node->site,
                     "the token rates call for more than %d firings of one actor in an iteration",
                     INT32_MAX);
    return a * b;
}

static ratio times(const epi_sdf_graph *g, ratio a, ratio b) {
    const int64_t x = gcd(a.over, b.under), y = gcd(b.over, a.under);
    return (ratio){product(g, a.over / x, b.over / y), product(g, a.under / y, b.under / x)};
}

static ratio inverse(ratio r) { return (ratio){r.under, r.over}; }

static member *singletons(const epi_sdf_graph *g) {
    member *sets = EPI_NEW(g->self->cx, member, g->node_count);
    for (int i = 0; i < g->node_count; i++) sets[i] = (member){i, 1, {1, 1}, .multiple = 1};
    return sets;
}

/* Also multiplies *scale by the node's firings for each firing of the root. */
static member *root_of(const epi_sdf_graph *g, member *sets, int node, ratio *scale) {
    for (; sets[node].parent != node; node = sets[node].parent)
        *scale = times(g, *scale, sets[node].to_parent);
    return &sets[node];
}

/* Records that a's firings × a_rate = b's firings × b_rate. Returns false if that cannot be. */
static bool join(const epi_sdf_graph *g, member *sets, int a, int a_rate, int b, int b_rate) {
    ratio a_flow = {a_rate, 1}, b_flow = {b_rate, 1};
    member *x = root_of(g, sets, a, &a_flow), *y = root_of(g, sets, b, &b_flow);
    ratio x_per_y = times(g, b_flow, inverse(a_flow));
    if (x == y) return x_per_y.over == x_per_y.under;
    if (x->size > y->size) {
        member *larger = x;
        x = y;
        y = larger;
        x_per_y = inverse(x_per_y);
    }
    x->parent = y->parent;
    x->to_parent = x_per_y;
    y->size += x->size;
    y->idle |= x->idle;
    return true;
}

static void balance_connection(const epi_sdf_graph *g, member *sets, const epi_receiver *receiver) {
    const epi_endpoint from = epi_sdf_source(g, receiver), to = receiver->at;
    if (receiver->senders.count > 1)
        epi_sdf_fail(
            g, epi_sdf_port_site(g, to),
            "under SDF a channel can have only one source, but %s and %s both feed this",
            port_path(g, from),
            port_path(g, g->self->run->model->senders.items[receiver->senders.items[1]].at));
    const int a = epi_sdf_node(g, from), written = epi_sdf_rates(g, from).rate;
    const int b = epi_sdf_node(g, to), read = epi_sdf_rates(g, to).rate;
    sets[a].linked = sets[b].linked = true;
    if (!written != !read) root_of(g, sets, written ? a : b, &(ratio){1, 1})->idle = true;
    if (written && read && !join(g, sets, a, written, b, read))
        epi_sdf_fail(g, epi_sdf_port_site(g, to),
                     "the balance equations have no solution: %s writes %d and this port reads %d "
                     "a firing, which another path between the two contradicts; change a rate",
                     port_path(g, from), written, read);
}

void epi_sdf_balance(epi_sdf_graph *g, int factor) {
    member *sets = singletons(g);
    for (int i = 0; i < g->self->unit->receivers; i++)
        if (epi_sdf_is_edge(g, epi_sdf_receiver(g, i)))
            balance_connection(g, sets, epi_sdf_receiver(g, i));
    for (int node = 0; node < g->node_count; node++) {
        ratio share = {1, 1};
        member *root = root_of(g, sets, node, &share);
        root->multiple = product(g, root->multiple, share.under / gcd(root->multiple, share.under));
    }
    g->firings = EPI_NEW(g->self->cx, int64_t, g->node_count);
    for (int node = 0; node < g->node_count; node++) {
        ratio share = {factor, 1};
        const member *root = root_of(g, sets, node, &share);
        if (!root->idle && (sets[node].linked || node < g->self->child_count))
            g->firings[node] = product(g, root->multiple / share.under, share.over);
    }
}

void epi_sdf_check_connected(const epi_sdf_graph *g) {
    const epi_actor *self = g->self;
    member *sets = singletons(g);
    for (int i = 0; i < self->unit->receivers; i++) {
        const epi_receiver *r = epi_sdf_receiver(g, i);
        if (epi_sdf_is_edge(g, r))
            join(g, sets, epi_sdf_node(g, epi_sdf_source(g, r)), 1, epi_sdf_node(g, r->at), 1);
    }
    ratio one = {1, 1};
    for (int i = 1; i < self->child_count; i++)
        if (root_of(g, sets, i, &one) != root_of(g, sets, 0, &one))
            epi_sdf_fail(g, self->children[i]->site,
                         "the SDF graph is disconnected: nothing joins this actor to %s; connect "
                         "them, or set the director's allowDisconnectedGraphs to true",
                         epi_site_path(self->cx, self->children[0]->site));
}
