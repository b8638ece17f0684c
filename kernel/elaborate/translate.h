/* Making a hand-written model mean the same to Ptolemy II, before it is exported. */
#ifndef EPI_KERNEL_ELABORATE_TRANSLATE_H
#define EPI_KERNEL_ELABORATE_TRANSLATE_H

#include "kernel/model.h"

/* Edits `tree`, which is the source of `model` read afresh. */
void epi_translate_tree(epi_loader *loader, epi_node *tree, const epi_model *model);

#endif
