/* An entity is an ordered record token: its id, priority and time of birth, then its attributes. */
#ifndef EPI_ACTORS_ENTITIES_ENTITY_H
#define EPI_ACTORS_ENTITIES_ENTITY_H

#include "kernel/value/layout.h"

enum { EPI_ENTITY_ID, EPI_ENTITY_PRIORITY, EPI_ENTITY_BORN, EPI_ENTITY_FIELDS };

/* Attributes that blocks keep: the entities in a batch, and the resources that one holds, as a
 * pool's unit and an amount for each claim. */
#define EPI_MEMBERS "members"
#define EPI_CLAIMS "claims"

static inline epi_value epi_entity_id(epi_value e) { return e.box->items[EPI_ENTITY_ID]; }
static inline int32_t epi_entity_priority(epi_value e) {
    return (int32_t)e.box->items[EPI_ENTITY_PRIORITY].integer;
}
static inline double epi_entity_born(epi_value e) { return e.box->items[EPI_ENTITY_BORN].real; }
static inline bool epi_entity_is_bare(epi_value e) { return e.box->count == EPI_ENTITY_FIELDS + 1; }

/* An entity with no attributes, whose labels and summary all new ones share. */
epi_value epi_entity_pattern(epi_ctx *cx);
static inline epi_value epi_entity_new(epi_ctx *cx, epi_value pattern, int32_t id, int32_t priority,
                                       double born) {
    epi_box *box = epi_container_new(cx, EPI_ENTITY_FIELDS + 1);
    memcpy(box->items, pattern.box->items,
           (EPI_ENTITY_FIELDS + 1) * sizeof(epi_value) + sizeof(epi_summary));
    box->items[EPI_ENTITY_ID].integer = id;
    box->items[EPI_ENTITY_PRIORITY].integer = priority;
    box->items[EPI_ENTITY_BORN].real = born;
    pattern.box = box;
    return pattern;
}
/* A copy with one field set, or left out if `value` is absent. */
epi_value epi_entity_with(epi_ctx *cx, epi_value entity, const char *label, epi_value value);
/* Whether only blocks may set this field. */
bool epi_entity_reserves(const char *label);

#endif
