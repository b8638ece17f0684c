/* State as bytes that hold no addresses, and back. These unwind on failure. */
#ifndef EPI_KERNEL_RUN_SNAPSHOT_H
#define EPI_KERNEL_RUN_SNAPSHOT_H

#include "kernel/run/run.h"

typedef struct {
    epi_run *run;
    void (*write)(void *user, const void *bytes, size_t size);
    void *user;
} epi_writer;

/* A writer that adds to a text. */
epi_writer epi_writer_to(epi_run *run, epi_text *text);
/* Any struct that a shape describes. */
void epi_write_part(epi_writer *w, void *part, epi_shape shape);
void epi_write_run(epi_writer *w);

/* How the state of a class was laid out when it was saved. */
typedef struct {
    epi_value class_name;
    epi_shape shape;
    int32_t version;
} epi_layout;

typedef struct {
    epi_run *run;
    const char *next;
    size_t left;
    const epi_list *layouts; /* by unit; NULL if they are those of this release */
    /* The reader's own: */
    size_t promised; /* tokens that the open boxes have yet to read */
    int unit;
} epi_reader;

/* Fails, saying that the bytes are damaged, unless the condition holds. */
void epi_read_require(const epi_reader *r, bool condition);
/* Tokens and lists go to the run's heap. */
void epi_read_part(epi_reader *r, void *part, epi_shape shape);
/* Into a new run. It must take all the bytes that are left. */
void epi_read_run(epi_reader *r);

static inline bool epi_same_shape(epi_shape a, epi_shape b) {
    return a.size == b.size && a.tokens == b.tokens && a.lists == b.lists;
}
/* Whether a list that was read holds items of this shape. */
static inline bool epi_is_list_of(const epi_list *list, epi_shape shape) {
    return !list->count || epi_same_shape(list->shape, shape);
}

#endif
