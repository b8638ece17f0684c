/* Arenas: bump allocation from a chain of chunks, freed all at once. */
#include "kernel/base/context.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { FIRST_CHUNK = 8 << 10, LARGEST_CHUNK = 8 << 20 };
enum { LARGEST_PAGE = 64 << 10, HUGE_PAGE = 2 << 20 };
enum { LEAST_MAPPED = 1536 << 10, LEAST_DISCARDED = 256 << 10 };
/* An arena of this size is not a small model's, and goes on in whole huge pages. */
enum { LARGE_ARENA = 4 << 20 };
static const size_t LARGEST_BLOCK = (size_t)1 << 34;

struct epi_chunk {
    struct epi_chunk *previous;
    size_t size;
    size_t is_mapped; /* else it comes from malloc; as wide as it is to align what follows */
    char bytes[];
};

struct epi_deferred {
    struct epi_deferred *previous;
    void (*release)(void *resource);
    void *resource;
};

/* With small pages, a third of the time to load a large model goes on page faults. */
static void ask_for_huge_pages(void *block, size_t size) {
#ifdef MADV_HUGEPAGE
    madvise(block, size, MADV_HUGEPAGE);
#endif
}

/* Zeroed. Unlike malloc's, the memory goes back to the system when one stage of loading is over. */
static struct epi_chunk *map(size_t size) {
    size = (size + LARGEST_PAGE - 1) / LARGEST_PAGE * LARGEST_PAGE;
    char *room =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED) return NULL;
    const size_t before = -(uintptr_t)room % HUGE_PAGE;
    if (before) munmap(room, before);
    munmap(room + before + size, HUGE_PAGE - before);
    ask_for_huge_pages(room + before, size);
    struct epi_chunk *chunk = (struct epi_chunk *)(room + before);
    *chunk = (struct epi_chunk){.size = size, .is_mapped = true};
    return chunk;
}

static bool is_large(const epi_arena *arena) {
    return arena->size >= LARGE_ARENA && !arena->movable;
}

/* A run's heap is freed at each collection, and is better kept by malloc. */
static struct epi_chunk *reserve(const epi_arena *arena, size_t size) {
    if (size >= LEAST_MAPPED && !arena->movable) return map(size);
    void *block = size < HUGE_PAGE ? malloc(size) : NULL;
    if (size >= HUGE_PAGE && posix_memalign(&block, HUGE_PAGE, size) == 0)
        ask_for_huge_pages(block, size);
    if (block) *(struct epi_chunk *)block = (struct epi_chunk){.size = size};
    return block;
}

static char *add_chunk(epi_ctx *cx, size_t size) {
    epi_poll(cx);
    struct epi_chunk *chunk = reserve(cx->arena, sizeof *chunk + size);
    if (!chunk) epi_raise(cx, "out of memory");
    chunk->previous = cx->arena->chunks;
    cx->arena->chunks = chunk;
    cx->arena->size += size;
    return chunk->bytes;
}

void *epi_alloc_slowly(epi_ctx *cx, size_t size) {
    epi_arena *arena = cx->arena;
    if (size > LARGEST_BLOCK) epi_raise(cx, "out of memory");
    size = (size + 7) & ~(size_t)7;
    size_t chunk_size = arena->size < FIRST_CHUNK ? FIRST_CHUNK : arena->size / 16 * 8;
    if (chunk_size > LARGEST_CHUNK) chunk_size = LARGEST_CHUNK;
    if (is_large(arena))
        chunk_size = ((chunk_size - 1) / HUGE_PAGE + 1) * HUGE_PAGE - sizeof(struct epi_chunk);
    if (size > chunk_size / 4) return add_chunk(cx, size);
    char *block = add_chunk(cx, chunk_size);
    arena->next = block + size;
    arena->end = block + chunk_size;
    return block;
}

void *epi_alloc_zeroed(epi_ctx *cx, size_t count, size_t size) {
    if (size && count > LARGEST_BLOCK / size) epi_raise(cx, "out of memory");
    if (count * size >= LEAST_MAPPED && !cx->arena->movable) return add_chunk(cx, count * size);
    return memset(epi_alloc(cx, count * size), 0, count * size);
}

void *epi_grow(epi_ctx *cx, void *items, int count, int *capacity, size_t item_size) {
    if (count > INT_MAX / 2) epi_raise(cx, "out of memory");
    const int larger = count ? 2 * count : item_size < sizeof(void *) ? 4 : 2;
    void *moved = epi_alloc(cx, (size_t)larger * item_size);
    if (count) memcpy(moved, items, (size_t)count * item_size);
    *capacity = larger;
    return moved;
}

void epi_discard(void *block, size_t size) {
    if (size < LEAST_DISCARDED) return;
    const size_t before = -(uintptr_t)block % LARGEST_PAGE;
    madvise((char *)block + before, (size - before) / LARGEST_PAGE * LARGEST_PAGE, MADV_DONTNEED);
}

void epi_defer(epi_ctx *cx, void (*release)(void *resource), void *resource) {
    struct epi_deferred *entry = epi_alloc(cx, sizeof *entry);
    *entry = (struct epi_deferred){cx->arena->deferred, release, resource};
    cx->arena->deferred = entry;
}

void epi_arena_free(epi_arena *arena) {
    for (struct epi_deferred *entry = arena->deferred; entry; entry = entry->previous)
        entry->release(entry->resource);
    for (struct epi_chunk *chunk = arena->chunks, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        if (chunk->is_mapped) {
            munmap(chunk, chunk->size);
            continue;
        }
        if (is_large(arena)) epi_discard(chunk->bytes, chunk->size - sizeof *chunk);
        free(chunk);
    }
    *arena = (epi_arena){.movable = arena->movable};
}
