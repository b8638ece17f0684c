/* Between public values and the kernel's tokens, which are the same two words. */
#ifndef EPI_API_VALUE_H
#define EPI_API_VALUE_H

#include "include/epicycle/epicycle.h"
#include "kernel/value/value.h"

typedef union {
    epicycle_value value;
    epi_value token;
} epi_value_pun;
_Static_assert(sizeof(epi_value) <= sizeof(epicycle_value), "a token must fit a public value");

static inline epi_value epi_token_of(epicycle_value value) { return (epi_value_pun){value}.token; }
static inline epicycle_value epi_public_value(epi_value token) {
    return (epi_value_pun){.token = token}.value;
}
/* The same token with all its boxes in cx->arena, wherever they were. */
epi_value epi_import(epi_ctx *cx, epi_value token);

#endif
