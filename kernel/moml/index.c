/* Finding the members of a node by name. */
#include "kernel/moml/loader.h"

enum { FEW_MEMBERS = 16 };

/* Only a hint: the member there may have gone, or have been renamed. */
typedef struct {
    uint32_t hash;
    int place; /* its position among the members, from 1; 0 in an empty entry */
} entry;

struct epi_member_index {
    uint32_t count, capacity;
    entry entries[];
};

enum { DIGIT_BITS = 4 };

/* The last digit goes unmixed into the top bits. Names that count up then have their entries side
 * by side, which spares most trips to memory in a large model. */
static uint32_t hash_of(const char *name, size_t length) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    const unsigned char *c = (const unsigned char *)name;
    size_t last = length;
    while (last && c[last - 1] - (unsigned)'0' > 9) last--;
    const uint64_t digit = last ? c[last - 1] - (unsigned)'0' : 0;
    uint64_t hash = length;
    for (size_t i = 0; i + 1 < last; i++) hash = hash * 129 + c[i];
    for (size_t i = last; i < length; i++) hash = hash * 131 + c[i];
    hash = (hash ^ (uint64_t)last << 56) * odd;
    return (uint32_t)(digit << (32 - DIGIT_BITS) | (hash ^ hash >> 29) * odd >> (32 + DIGIT_BITS));
}

/* Each further try takes such neighbours the same distance on. */
static entry *entry_at(const struct epi_member_index *index, uint32_t hash, uint32_t tries) {
    const uint32_t place = hash + (hash >> (32 - DIGIT_BITS)) + tries * (hash << 4 >> 16 | 1);
    return (entry *)&index->entries[place & (index->capacity - 1)];
}

static struct epi_member_index *index_of(const epi_node *node, epi_node_kind kind) {
    return epi_extra_of(node) ? epi_extra_of(node)->index[kind] : NULL;
}

static bool is_named(const epi_node *node, const char *name, size_t length) {
    const char *own = node->site.name;
    for (size_t i = 0; i < length; i++)
        if (own[i] != name[i]) return false;
    return !own[length];
}

epi_node *epi_member_named(const epi_node *node, epi_node_kind kind, const char *name,
                           size_t length) {
    const epi_nodes *members = &node->members[kind];
    if (members->count <= FEW_MEMBERS) {
        for (int i = 0; i < members->count; i++)
            if (is_named(members->items[i], name, length)) return members->items[i];
        return NULL;
    }
    const struct epi_member_index *index = index_of(node, kind);
    for (uint32_t hash = hash_of(name, length), tries = 0;; tries++) {
        const entry *e = entry_at(index, hash, tries);
        if (!e->place) return NULL;
        if (e->hash == hash && e->place <= members->count &&
            is_named(members->items[e->place - 1], name, length))
            return members->items[e->place - 1];
    }
}

epi_node *epi_node_member(const epi_node *node, epi_node_kind kind, const char *name) {
    const epi_nodes *members = &node->members[kind];
    if (members->count > FEW_MEMBERS) return epi_member_named(node, kind, name, strlen(name));
    for (int i = 0; i < members->count; i++)
        if (epi_same(members->items[i]->site.name, name)) return members->items[i];
    return NULL;
}

static void insert(struct epi_member_index *index, entry e) {
    uint32_t tries = 0;
    while (entry_at(index, e.hash, tries)->place) tries++;
    *entry_at(index, e.hash, tries) = e;
    index->count++;
}

static entry entry_for(const epi_nodes *members, int position) {
    const char *name = members->items[position]->site.name;
    return (entry){hash_of(name, strlen(name)), position + 1};
}

static struct epi_member_index *new_index(epi_ctx *cx, uint32_t entries) {
    uint32_t capacity = 4 * FEW_MEMBERS;
    while (capacity <= 2 * entries) capacity *= 2;
    struct epi_member_index *index =
        epi_alloc_zeroed(cx, 1, sizeof *index + capacity * sizeof(entry));
    index->capacity = capacity;
    return index;
}

void epi_index_anew(epi_loader *loader, epi_node *parent, epi_node_kind kind) {
    const epi_nodes *members = &parent->members[kind];
    struct epi_member_index *index = new_index(loader->cx, (uint32_t)members->count);
    for (int i = 0; i < members->count; i++) insert(index, entry_for(members, i));
    epi_extra(loader, parent)->index[kind] = index;
}

void epi_index_member(epi_loader *loader, epi_node *parent, epi_node_kind kind, int position) {
    struct epi_member_index *index = index_of(parent, kind);
    if (!index) {
        if (parent->members[kind].count > FEW_MEMBERS) epi_index_anew(loader, parent, kind);
        return;
    }
    if (2 * index->count >= index->capacity) {
        struct epi_member_index *full = index;
        index = epi_extra_of(parent)->index[kind] = new_index(loader->cx, full->count);
        for (uint32_t i = 0; i < full->capacity; i++)
            if (full->entries[i].place) insert(index, full->entries[i]);
        epi_discard(full->entries, full->capacity * sizeof(entry));
    }
    insert(index, entry_for(&parent->members[kind], position));
}

void epi_index_removal(const epi_node *parent, epi_node_kind kind, int position) {
    struct epi_member_index *index = index_of(parent, kind);
    for (uint32_t i = 0; index && position < parent->members[kind].count && i < index->capacity;
         i++)
        index->entries[i].place -= index->entries[i].place > position + 1;
}

const char *epi_keep(epi_loader *loader, const char *text) {
    if (!text) return NULL;
    const size_t length = strlen(text);
    const unsigned char *c = (const unsigned char *)text;
    const size_t hash = ((length * 31 + c[0]) * 31 + c[length / 2]) * 31 + c[length - (length > 0)];
    const char **kept = &loader->recent[hash % EPI_RECENT_TEXTS];
    if (!*kept || !epi_same(*kept, text)) *kept = epi_copy_text(loader->cx, text, length);
    return *kept;
}
