/* Building the contents of a composite from integrators and arithmetic. */
#ifndef EPI_ACTORS_CONTINUOUS_NETWORK_H
#define EPI_ACTORS_CONTINUOUS_NETWORK_H

#include "kernel/elaborate/elaborate.h"

typedef struct {
    epi_elab *elab;
    epi_ctx *cx;
    epi_loader *loader;
    epi_node *node;
} epi_subcircuit;

/* Discards whatever entities and relations a file has saved in the composite. */
epi_subcircuit epi_network_begin(epi_elab *e, epi_node *node);
epi_value epi_network_param(const epi_subcircuit *n, const char *name);
bool epi_is_zero_matrix(epi_ctx *cx, epi_value matrix);
/* Adds an actor of a class such as "actor.lib.Scale", setting one parameter unless that is NULL. */
epi_node *epi_network_actor(const epi_subcircuit *n, const char *class_name, const char *name,
                            const char *parameter, const char *text);
epi_node *epi_network_integrator(const epi_subcircuit *n, const char *name, const char *initial);
/* A signal is a relation. This makes a new one at a port of an actor, or of the composite. */
epi_node *epi_network_signal(const epi_subcircuit *n, epi_node *owner, const char *port);
void epi_network_attach(const epi_subcircuit *n, epi_node *signal, epi_node *owner,
                        const char *port);

#endif
