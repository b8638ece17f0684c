/* IterateOverArray. Elaboration puts an Unpack between each input and the body, and a Pack between
 * the body and each output, so that types and widths are inferred as anywhere else. */
#ifndef EPI_DIRECTORS_ITERATE_H
#define EPI_DIRECTORS_ITERATE_H

#include "kernel/director.h"
#include "kernel/elaborate/elaborate.h"

#define EPI_ITERATION_COUNT "iterationCount"

extern const epi_class epi_iterate_director_class, epi_unpack_class, epi_pack_class;

#endif
