/* An open-addressed hash table keyed by an owner and a name. */
#include "kernel/base/text.h"

struct epi_table_entry {
    const void *owner;
    const char *name;
    void *value;
    uint64_t hash;
};

uint64_t epi_hash(uint64_t hash, const void *bytes, size_t size) {
    for (const unsigned char *byte = bytes; size--; byte++)
        hash = (hash ^ *byte) * UINT64_C(0x100000001b3);
    return hash;
}

static uint64_t hash_key(const void *owner, const char *name) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = (uintptr_t)owner * odd, word;
    size_t left = strlen(name);
    for (; left >= sizeof word; left -= sizeof word, name += sizeof word) {
        memcpy(&word, name, sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * odd;
    }
    for (word = 0; left--;) word = word << 8 | (unsigned char)name[left];
    hash = (hash ^ hash >> 32 ^ word) * odd;
    return hash ^ hash >> 32;
}

static struct epi_table_entry *find(const epi_table *table, const struct epi_table_entry *key) {
    for (size_t i = key->hash;; i++) {
        struct epi_table_entry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->name || (entry->hash == key->hash && entry->owner == key->owner &&
                             epi_same(entry->name, key->name)))
            return entry;
    }
}

void *epi_table_get(const epi_table *table, const void *owner, const char *name) {
    if (!table->count) return NULL;
    return find(table, &(struct epi_table_entry){owner, name, NULL, hash_key(owner, name)})->value;
}

void epi_table_put(epi_ctx *cx, epi_table *table, const void *owner, const char *name,
                   void *value) {
    if (4 * table->count >= 3 * table->capacity) {
        epi_table larger = {NULL, table->count, table->capacity ? 2 * table->capacity : 16};
        larger.entries = EPI_NEW(cx, struct epi_table_entry, larger.capacity);
        for (size_t i = 0; i < table->capacity; i++)
            if (table->entries[i].name) *find(&larger, &table->entries[i]) = table->entries[i];
        *table = larger;
    }
    const struct epi_table_entry key = {owner, name, value, hash_key(owner, name)};
    struct epi_table_entry *entry = find(table, &key);
    table->count += !entry->name;
    *entry = key;
}
