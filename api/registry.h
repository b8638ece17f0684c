/* The registry behind its handle. */
#ifndef EPI_API_REGISTRY_H
#define EPI_API_REGISTRY_H

#include "api/problem.h"
#include "kernel/base/files.h"
#include "kernel/moml/load.h"

struct epicycle_registry {
    epi_reporter reporter;
    epi_ctx cx;
    epi_arena arena;
    epi_names folders;
    epi_files files; /* its plugins */
    EPI_VECTOR(const epi_class *) types;
    bool no_native;
    bool is_faulty; /* a type was described wrongly */
};

/* The classes of a registry, which may be NULL, listed in cx->arena. */
const epi_catalog *epi_registry_catalog(epi_ctx *cx, const epicycle_registry *registry);
/* Readies libxml2 and GSL, once for the process. */
void epi_start_libraries(void);

#endif
