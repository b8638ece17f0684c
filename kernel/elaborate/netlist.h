/* Ports and relations as a graph, from which widths and then channels are worked out. */
#ifndef EPI_KERNEL_NETLIST_H
#define EPI_KERNEL_NETLIST_H

#include "kernel/elaborate/stages.h"

enum { EPI_OUTSIDE, EPI_INSIDE };
enum { EPI_WIDTH_UNKNOWN = -1 };

typedef struct epi_terminal epi_terminal;
typedef struct epi_link epi_link;

typedef EPI_VECTOR(epi_link *) epi_links;

/* A group of joined relations. */
typedef struct {
    const epi_node *relation; /* the first of them */
    int width;
    bool given;           /* the width is not inferred */
    bool has_single_port; /* not all on it are multiports */
    bool is_laid_out;
    epi_links links;   /* in link order; once it is laid out, only those by which tokens leave */
    int *visits;       /* by channel: the last search that came here */
    int visit;         /* room for those of one channel */
    int source_offset; /* of the last output on it */
} epi_bus;

struct epi_link {
    epi_terminal *terminal;
    epi_bus *bus;
    int side;
    int offset; /* of the bus's channel 0 among the channels of that side */
};

typedef struct {
    epi_link *links;
    int count;
    int width;   /* of the links whose width is known */
    int unknown; /* how many are not */
    int ties;    /* the first that concerns it, from 1 */
} epi_side;

/* A port of a unit or of a transparent composite. */
struct epi_terminal {
    epi_node *node;
    epi_unit *unit;  /* NULL on a transparent composite */
    epi_unit *probe; /* that records it, or NULL */
    unsigned flags : 31, is_opaque : 1;
    int port;
    int first_receiver;
    int unsorted;
    epi_side outside;
    epi_side *inside; /* that of an atomic actor is shared, and empty */
};

/* Each vector of structs has room for all from the start, so its items stay in place. */
struct epi_netlist {
    EPI_VECTOR(epi_terminal) terminals;
    EPI_VECTOR(epi_bus) buses;
    EPI_VECTOR(struct epi_relation) relations;
    EPI_VECTOR(epi_terminal *) first_terminals; /* by unit; of a probe, that which it records */
    EPI_VECTOR(epi_terminal *) bridges;         /* the multiports of composites */
    epi_side no_side;
    epi_links spare;      /* a workspace */
    bool may_be_too_wide; /* some single port may have more than one channel */
    int *first_senders;   /* by receiver: room for one, as few have more */
};

static inline epi_side *epi_side_at(const epi_terminal *t, int side) {
    return side == EPI_OUTSIDE ? (epi_side *)&t->outside : t->inside;
}

/* NULL if the port has none. */
static inline epi_terminal *epi_terminal_of(const epi_elab *e, const epi_node *port) {
    const struct epi_netlist *net = e->netlist;
    epi_terminal *t = port->mark < net->terminals.count ? &net->terminals.items[port->mark] : NULL;
    return t && t->node == port ? t : NULL;
}

/* For a pass over them all. */
static inline epi_terminal *epi_terminal_at(const epi_elab *e, int index) {
    epi_terminal *terminal = &e->netlist->terminals.items[index];
    epi_read_ahead(terminal, sizeof *terminal);
    return terminal;
}

static inline epi_link *epi_link_at(const epi_bus *bus, int index) {
    epi_link *const *link = &bus->links.items[index];
    if (index + 2 * EPI_AHEAD < bus->links.count) {
        epi_prefetch(link[2 * EPI_AHEAD], sizeof **link);
        epi_prefetch(link[EPI_AHEAD]->terminal, sizeof(epi_terminal));
    }
    return *link;
}

/* A single port uses only the first channel of a wider bus. */
static inline int epi_link_width(const epi_link *link) {
    return link->bus->width > 1 && !(link->terminal->flags & EPI_MULTI) ? 1 : link->bus->width;
}

/* These three work in the current arena. */
void epi_netlist_init(epi_elab *e);
/* With its links, and the buses that they are the first to reach. */
epi_terminal *epi_add_terminal(epi_elab *e, epi_node *node, epi_unit *unit, int port,
                               unsigned flags);
/* Reads the widths of the buses, and puts their links in order. */
void epi_finish_buses(epi_elab *e);

#endif
