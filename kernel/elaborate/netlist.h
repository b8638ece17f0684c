/* Ports and relations as a graph, from which widths and then channels are worked out. */
#ifndef EPI_KERNEL_NETLIST_H
#define EPI_KERNEL_NETLIST_H

#include "kernel/elaborate/stages.h"

enum { EPI_OUTSIDE, EPI_INSIDE };
enum { EPI_WIDTH_UNKNOWN = -1 };

typedef struct epi_terminal epi_terminal;
typedef struct epi_link epi_link;

/* A group of joined relations. */
typedef struct {
    const epi_node *relation; /* the first of them */
    int width;
    bool given;        /* the width is not inferred */
    epi_link *links;   /* in link order, chained by `next` */
    epi_link *outlets; /* those by which tokens leave it, chained by `next_outlet` */
    int *visits;       /* by channel: the last search that came here */
} epi_bus;

struct epi_link {
    epi_terminal *terminal;
    int side;
    int offset; /* of the bus's channel 0 among the channels of that side */
    epi_bus *bus;
    epi_link *next, *next_outlet;
};

typedef struct {
    epi_link *links;
    int count;
    int width;   /* of the links whose width is known */
    int unknown; /* how many are not */
    struct epi_tie_list *ties;
} epi_side;

/* A port of a unit or of a transparent composite. */
struct epi_terminal {
    epi_node *node;
    unsigned flags;
    epi_unit *unit; /* NULL on a transparent composite */
    int port;
    epi_unit *probe; /* that records it, or NULL */
    epi_side sides[2];
    epi_link *unsorted;
};

/* While it exists, the slot of a port's node is its index in `terminals`. */
struct epi_netlist {
    EPI_VECTOR(epi_terminal *) terminals;
    EPI_VECTOR(epi_bus *) buses;
};

static inline epi_terminal *epi_terminal_of(const epi_elab *e, const epi_node *port) {
    return e->netlist->terminals.items[port->slot];
}

/* A single port uses only the first channel of a wider bus. */
static inline int epi_link_width(const epi_link *link) {
    return link->bus->width > 1 && !(link->terminal->flags & EPI_MULTI) ? 1 : link->bus->width;
}

/* Makes the buses and links of the terminals, in the current arena. */
void epi_link_terminals(epi_elab *e);

#endif
