/* Strings in an arena: building them, naming sites, and suggesting a near name. */
#ifndef EPI_KERNEL_TEXT_H
#define EPI_KERNEL_TEXT_H

#include "kernel/base/context.h"

#include <string.h>

static inline bool epi_same(const char *a, const char *b) { return *a == *b && strcmp(a, b) == 0; }

char *epi_copy_text(epi_ctx *cx, const char *text, size_t length);
char *epi_format(epi_ctx *cx, const char *format, ...) EPI_PRINTF(2, 3);
/* A copy without white space at either end. */
char *epi_trim(epi_ctx *cx, const char *text);

/* Text under construction. Start from {.cx = cx}. */
typedef struct {
    epi_ctx *cx;
    char *chars;
    size_t length, capacity;
} epi_text;

void epi_text_add(epi_text *text, const char *chars, size_t length);
void epi_text_printf(epi_text *text, const char *format, ...) EPI_PRINTF(2, 3);
static inline const char *epi_text_chars(const epi_text *text) {
    return text->chars ? text->chars : "";
}

/* "Ball.v": the path from the top level, which is itself "". */
const char *epi_site_path(epi_ctx *cx, const epi_site *site);
/* ".model.Ball.v": Ptolemy II's full name, which seeds and some tokens depend on. */
const char *epi_site_full_name(epi_ctx *cx, const epi_site *site);
/* "model.xml:12" */
const char *epi_site_place(epi_ctx *cx, const epi_site *site);

/* Finds the name that was probably meant. Start from {.wanted = name} and offer each candidate. */
typedef struct {
    const char *wanted, *best;
    int distance;
} epi_near;

void epi_near_offer(epi_near *near, const char *candidate);
/* "; did you mean 'x'?", or "" if nothing was close. */
const char *epi_near_hint(epi_ctx *cx, const epi_near *near);

/* A hash table from (owner, name) to a pointer. Keys are borrowed. A zeroed table is empty. */
typedef struct {
    struct epi_table_entry *entries;
    size_t count, capacity;
} epi_table;

void *epi_table_get(const epi_table *table, const void *owner, const char *name);
void epi_table_put(epi_ctx *cx, epi_table *table, const void *owner, const char *name, void *value);

/* FNV-1a. Start from EPI_HASH_START. */
#define EPI_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t epi_hash(uint64_t hash, const void *bytes, size_t size);

#endif
