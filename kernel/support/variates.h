/* GSL's distributions as functions that an actor's expressions can call. */
#ifndef EPI_KERNEL_VARIATES_H
#define EPI_KERNEL_VARIATES_H

#include "kernel/support/random.h"

/* The state of GSL's taus2. Putting back an earlier copy undoes the draws since. */
typedef struct {
    unsigned long words[3];
} epi_taus;

/* Plain data, for the state of an actor whose parameters begin with EPI_SEED_PARAMS. */
typedef struct {
    epi_random seed; /* only to know the seed, and when it changes */
    epi_taus taus;
} epi_variates;

void epi_variates_start(epi_actor *a, epi_variates *v);

/* For a scope. A parameter that `owner` can see hides the function of its name. */
bool epi_variates_find(const epi_node *owner, const char *name, epi_binding *binding);
void epi_variates_suggest(epi_near *near);

/* Calls the function of a binding's index. */
epi_value epi_variates_draw(epi_actor *a, epi_variates *v, int index, const epi_value *arguments,
                            int count);
/* Runs code that may call those functions. */
epi_value epi_variates_run(epi_actor *a, epi_variates *v, const epi_code *code,
                           const epi_value *locals);

#endif
