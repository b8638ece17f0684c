/* The model behind its handle. */
#ifndef EPI_API_MODEL_H
#define EPI_API_MODEL_H

#include "api/registry.h"
#include "kernel/model.h"
#include "output/figure/order.h"

#include <stdatomic.h>

struct epicycle_model {
    epi_model core;
    epi_reporter reporter;
    epi_ctx cx;
    const epicycle_registry *registry;
    epi_names overrides, tunables, probes, inputs, held_inputs, solvers;
    bool lint, animated, as_ptolemy;
    bool is_exported; /* all ports of the top level are opened or recorded, for an FMU */
    bool is_class;    /* it has only been checked, and cannot run */
    epi_figure_order figure;
    const char *path, *xml; /* its source */
    double interval;        /* of the results, unless a run sets its own; or 0 */
    enum { EPI_MODEL_EMPTY, EPI_MODEL_BROKEN, EPI_MODEL_LOADED } phase;
    epi_problem warnings[16]; /* the first that loading gave, for reports */
    int warning_count, warnings_left_out;
    bool has_old_classes;
    _Atomic(epicycle_model *) old_twin; /* made when first asked for */
};

/* old_model.c */

/* The model with the actors that release 0.1 gave it, for what goes on from there. That is the
 * model itself or else one that it owns. Any thread may call this; a failure is raised in `cx`. */
const epicycle_model *epi_old_model(epi_ctx *cx, const epicycle_model *model);
/* The catalog without the classes that have since taken the place of others. */
const epi_catalog *epi_old_catalog(epi_ctx *cx, const epi_catalog *catalog);

#endif
