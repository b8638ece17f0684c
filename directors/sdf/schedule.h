/* Static schedules for synchronous dataflow. */
#ifndef EPI_DIRECTORS_SDF_SCHEDULE_H
#define EPI_DIRECTORS_SDF_SCHEDULE_H

#include "kernel/director.h"

/* The dataflow graph inside a composite. Its nodes are the children, by rank, and then the
 * composite's own ports, each of which moves one token when it "fires". */
typedef struct {
    epi_actor *self;
    int node_count;
    epi_rates **rates; /* by child, then port */
    int64_t *firings;  /* by node: in an iteration */
} epi_sdf_graph;

static inline bool epi_sdf_is_boundary(const epi_sdf_graph *g, epi_endpoint at) {
    return at.unit == g->self->unit->index;
}
static inline int epi_sdf_node(const epi_sdf_graph *g, epi_endpoint at) {
    return epi_sdf_is_boundary(g, at) ? g->self->child_count + at.port
                                      : g->self->run->actors[at.unit].rank;
}
static inline epi_rates epi_sdf_rates(const epi_sdf_graph *g, epi_endpoint at) {
    return epi_sdf_is_boundary(g, at) ? (epi_rates){1, 0} : g->rates[epi_sdf_node(g, at)][at.port];
}
/* The receivers inside are counted from 0. */
static inline const epi_receiver *epi_sdf_receiver(const epi_sdf_graph *g, int index) {
    return &g->self->run->model->receivers.items[g->self->unit->first_receiver + index];
}
/* Whether a receiver ends an edge: it has a source, and is not a probe's. */
static inline bool epi_sdf_is_edge(const epi_sdf_graph *g, const epi_receiver *receiver) {
    return receiver->senders.count > 0 &&
           (epi_sdf_is_boundary(g, receiver->at) || epi_sdf_node(g, receiver->at) >= 0);
}
/* The receiver must have one. */
static inline epi_endpoint epi_sdf_source(const epi_sdf_graph *g, const epi_receiver *receiver) {
    return g->self->run->model->senders.items[receiver->senders.items[0]].at;
}
_Noreturn void epi_sdf_fail(const epi_sdf_graph *g, const epi_site *site, const char *format, ...)
    EPI_PRINTF(3, 4);
const epi_site *epi_sdf_port_site(const epi_sdf_graph *g, epi_endpoint at);

/* Reads the children's rates as they are now. */
epi_sdf_graph epi_sdf_graph_of(epi_actor *self);
/* Solves the balance equations for `firings`, and multiplies them by `factor`. */
void epi_sdf_balance(epi_sdf_graph *g, int factor);
void epi_sdf_check_connected(const epi_sdf_graph *g);

typedef struct {
    int32_t child, count;
} epi_sdf_batch;

/* Fills a list of batches, and a list of int64_t with the most that each receiver holds. */
void epi_sdf_order(const epi_sdf_graph *g, epi_list *batches, epi_list *peaks);

/* trace.c: one pass of tracing over an iteration. Returns false unless all rates are 1. */
bool epi_sdf_trace(epi_lowering *l, epi_actor *self, const epi_list *batches);

#endif
