/* The order in which to write a tree's links so that reading them gives the same tree. */
#ifndef EPI_KERNEL_LINK_ORDER_H
#define EPI_KERNEL_LINK_ORDER_H

#include "kernel/moml/tree.h"

typedef struct {
    const epi_node *end; /* a port, or another relation */
    const epi_node *relation;
} epi_moml_link;
typedef EPI_VECTOR(epi_moml_link) epi_moml_links;

/* Maps (entity, "") to the epi_moml_links that belong in its element. */
epi_table epi_order_links(epi_loader *loader, const epi_node *tree);

#endif
