/* Hashes that tell whether stored results belong to a model. They are kept in users' files, so a
 * change to what they cover is a change of those formats. */
#ifndef EPI_KERNEL_FINGERPRINT_H
#define EPI_KERNEL_FINGERPRINT_H

#include "kernel/model.h"

/* Of its actors, its connections and the parameters that it or an override gives. Comments, layout,
 * drawings, the place of the file, and defaults that it leaves alone do not count. */
uint64_t epi_fingerprint_meaning(const epi_model *model);
/* Of the names of its signals, which probes add to. */
uint64_t epi_fingerprint_signals(const epi_model *model);

static inline uint64_t epi_hash_text(uint64_t hash, const char *text) {
    return text ? epi_hash(hash, text, strlen(text) + 1) : epi_hash(hash, "", 1);
}

#endif
