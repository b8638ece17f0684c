/* Writing a tree as plain MoML that Ptolemy II opens. */
#ifndef EPI_KERNEL_EXPORT_H
#define EPI_KERNEL_EXPORT_H

#include "kernel/moml/tree.h"

/* `tree` must not have been elaborated. Instances of MoML classes are spelt out, so the text needs
 * no other file. Fails as unsupported, naming them, if there are actors that only Epicycle has. */
const char *epi_export(epi_loader *loader, const epi_node *tree);

#endif
