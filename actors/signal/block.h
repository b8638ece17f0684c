/* Reading a stream a block at a time. */
#ifndef EPI_ACTORS_SIGNAL_BLOCK_H
#define EPI_ACTORS_SIGNAL_BLOCK_H

#include "kernel/director.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/actor_parts.h"

/* The first ports of every actor here. */
enum { INPUT, OUTPUT };
enum { EPI_BLOCK_INPUT = EPI_IN | EPI_NEEDED | EPI_MANUAL | EPI_EVENTS };

/* Replaces the contents of `block` by the next `count` tokens of the input. */
const epi_value *epi_block_read(epi_actor *a, epi_list *block, int count);
void epi_block_send(epi_actor *a, const epi_value *tokens, int count);
/* For an actor whose state is just the block. */
#define EPI_BLOCK_STATE .state = EPI_SHAPE(epi_list, 0, 1)

/* Makes the output at least the element type of an input that carries arrays or matrices. */
void epi_block_declare_elements(epi_elab *e, epi_unit *unit, int input);

#endif
