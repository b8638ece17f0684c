/* The one list of every built-in class. */
#ifndef EPI_API_CATALOG_H
#define EPI_API_CATALOG_H

#include "kernel/moml/load.h"

/* It has no class path. */
epi_catalog epi_built_in_catalog(void);

#endif
