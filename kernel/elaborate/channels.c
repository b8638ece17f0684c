/* Publish and subscribe. */
#include "kernel/elaborate/stages.h"

bool epi_is_channel_end(const epi_node *node) { return false; }
void epi_join_channels(epi_elab *e) {}
