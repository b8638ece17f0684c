/* A system as parts that share no state, so that each can be stepped apart from the others. */
#ifndef EPI_KERNEL_SYSTEM_PARTITION_H
#define EPI_KERNEL_SYSTEM_PARTITION_H

#include "kernel/system/system.h"

enum { EPI_NO_DEGREE = 5 };

/* What parts have in common that differ only in their inputs, which are the terms that do not vary.
 * It is a system of its own, on a sealed tape with a held leaf for each input. */
typedef struct {
    epi_system system;
    double *registers;
    epi_ints input_places;
    int *nodes;  /* by its term: the index in a part's `terms` */
    bool varies; /* anything in it does */
    bool has_time;
    int degree; /* of its states as polynomials in time, between events; EPI_NO_DEGREE if above 4 */
    uint64_t hash;
    EPI_VECTOR(struct epi_form_node) recipe;
} epi_form;

/* All are of the whole system, in the order of the form's own. */
typedef struct {
    int form;
    epi_ints states, guards, inputs, terms;
    epi_ints outputs;
} epi_part;

typedef struct {
    EPI_VECTOR(epi_part) parts;
    EPI_VECTOR(epi_form *) forms;
    struct epi_place {
        int part, index;
    } * places;        /* by state */
    epi_ints *readers; /* by held leaf: the parts whose inputs depend on it */
    uint64_t fingerprint;
} epi_partition;

/* The number of states in the largest part. */
int epi_largest_part(epi_ctx *cx, const epi_system *system);
/* In cx->arena. */
epi_partition epi_partition_of(epi_ctx *cx, const epi_system *system);

#endif
