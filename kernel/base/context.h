/* The context that all kernel code works in: an arena to allocate from, and a way to fail.
 *
 * A failure unwinds to the nearest epi_try. That is safe because nothing between the two owns
 * memory: it belongs to an arena, and any other resource is registered with epi_defer. */
#ifndef EPI_KERNEL_CONTEXT_H
#define EPI_KERNEL_CONTEXT_H

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EPI_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define EPI_PRINTF(string, first) __attribute__((format(printf, string, first)))

/* Why something failed. The numbers are the program's exit codes. */
typedef enum {
    EPI_FAULT_NONE = 0,
    EPI_FAULT_RUN = 1,
    EPI_FAULT_USAGE = 2, /* also: a file cannot be read or written */
    EPI_FAULT_MODEL = 3,
    EPI_FAULT_UNSUPPORTED = 4,
    EPI_FAULT_TEST = 5,
    EPI_FAULT_INTERRUPTED = 130,
} epi_fault;

/* A named place in a model file. Every node of the tree begins with one. */
typedef struct epi_site {
    const struct epi_site *parent;
    const char *name;
    const char *file; /* NULL for a built-in member, which is located by its parent */
    int line;
    int column; /* from 1, or 0 if only the line is known */
} epi_site;

/* An error or a warning. It holds no pointers, so it outlives the model. */
typedef struct {
    epi_fault fault; /* EPI_FAULT_NONE for a warning */
    int line, column;
    bool has_tag;
    int microstep;
    double time;
    char file[512];
    char element[512]; /* dotted path from the top level */
    char message[2048];
} epi_problem;

typedef struct {
    struct epi_chunk *chunks;
    struct epi_deferred *deferred;
    char *next, *end;
    size_t size;  /* bytes in all chunks */
    bool movable; /* a run's heap, whose boxes are moved by the collector */
} epi_arena;

typedef struct epi_ctx {
    epi_arena *arena;     /* where epi_alloc, and so every new token, comes from */
    const epi_site *site; /* what is being worked on; failures and warnings name it */
    epi_fault fault;      /* the kind that epi_raise gives: MODEL when loading, RUN when running */
    struct epi_trap *trap;
    /* Receives warnings, and the errors that epi_report passes on. May be NULL. */
    void (*listener)(void *user, const epi_problem *problem);
    void *listener_user;
    int reported;      /* errors passed on by epi_report */
    int depth;         /* of recursion that a model controls; restored by unwinding */
    int calls;         /* of functions, within the outermost call that is in progress */
    uint64_t entropy;  /* the stream behind the expression functions random and gaussian */
    bool used_entropy; /* an unseeded stream has been drawn from */
    const struct epi_object_ops *objects; /* gives meaning to EPI_OBJECT tokens */
    const atomic_bool *abandon; /* once true, work fails at its next epi_poll; may be NULL */
    struct epi_files *files;    /* those in use; may be NULL */
    epi_problem problem;        /* the latest failure */
} epi_ctx;

/* Failure */

/* Calls body(arg). Returns false if it failed, with cx->problem filled and cx->arena, cx->site
 * and cx->depth as they were before the call. */
bool epi_try(epi_ctx *cx, void (*body)(void *arg), void *arg);
/* Messages say what is wrong and what to change, in lower case with no final period. */
_Noreturn void epi_raise(epi_ctx *cx, const char *format, ...) EPI_PRINTF(2, 3);
/* The same with another kind, and at `site` unless that is NULL. */
_Noreturn void epi_raise_at(epi_ctx *cx, epi_fault fault, const epi_site *site, const char *format,
                            ...) EPI_PRINTF(4, 5);
_Noreturn void epi_raise_list(epi_ctx *cx, epi_fault fault, const epi_site *site,
                              const char *format, va_list arguments) EPI_PRINTF(4, 0);
/* Lets the failure that epi_try has just caught go on unwinding. */
_Noreturn void epi_reraise(epi_ctx *cx);
/* Gives the caught failure to the listener, so that work can go on and find others. */
void epi_report(epi_ctx *cx);
void epi_warn(epi_ctx *cx, const epi_site *site, const char *format, ...) EPI_PRINTF(3, 4);
/* For loops whose length a model controls: fails if the work has been abandoned. */
static inline void epi_poll(epi_ctx *cx) {
    if (cx->abandon && atomic_load_explicit(cx->abandon, memory_order_relaxed))
        epi_raise_at(cx, EPI_FAULT_RUN, NULL, "abandoned");
}

/* Memory. Allocation never returns NULL; it fails. Blocks are aligned to 8 bytes. */

void *epi_alloc_slowly(epi_ctx *cx, size_t size);
/* Uninitialised. */
static inline void *epi_alloc(epi_ctx *cx, size_t size) {
    epi_arena *arena = cx->arena;
    if (size >= (size_t)(arena->end - arena->next)) return epi_alloc_slowly(cx, size);
    void *block = arena->next;
    arena->next += (size + 7) & ~(size_t)7;
    return block;
}
enum { EPI_CACHE_LINE = 64 };
/* Uninitialised, and at the start of a line of the cache if it is large enough to gain by that. */
static inline void *epi_alloc_lines(epi_ctx *cx, size_t size) {
    if (size < 2 * (size_t)EPI_CACHE_LINE) return epi_alloc(cx, size);
    char *block = epi_alloc(cx, size + EPI_CACHE_LINE - 8);
    return block + -(uintptr_t)block % EPI_CACHE_LINE;
}
void *epi_alloc_zeroed(epi_ctx *cx, size_t count, size_t size);
#define EPI_NEW(cx, type, count) ((type *)epi_alloc_zeroed(cx, (size_t)(count), sizeof(type)))

/* Forgets what a block holds. If it is large, its pages go back to the system. */
void epi_discard(void *block, size_t size);

/* Calls release(resource) when the current arena is freed, latest first. */
void epi_defer(epi_ctx *cx, void (*release)(void *resource), void *resource);
/* Frees everything and leaves the arena empty. A zeroed arena is empty. */
void epi_arena_free(epi_arena *arena);
/* Makes `arena` current, and returns the one that was. */
static inline epi_arena *epi_use_arena(epi_ctx *cx, epi_arena *arena) {
    epi_arena *previous = cx->arena;
    cx->arena = arena;
    return previous;
}

/* A growable array in an arena: struct { T *items; int count, capacity; }. */
#define EPI_VECTOR(type)                                                                           \
    struct {                                                                                       \
        type *items;                                                                               \
        int count, capacity;                                                                       \
    }
void *epi_grow(epi_ctx *cx, void *items, int count, int *capacity, size_t item_size);
#define EPI_APPEND(cx, vector, ...)                                                                \
    do {                                                                                           \
        if ((vector).count == (vector).capacity)                                                   \
            (vector).items = epi_grow(cx, (vector).items, (vector).count, &(vector).capacity,      \
                                      sizeof *(vector).items);                                     \
        (vector).items[(vector).count] = (__VA_ARGS__);                                            \
        (vector).count++;                                                                          \
    } while (0)
/* For an empty vector that will hold at most so many. Pages that stay unused cost nothing. */
#define EPI_RESERVE(cx, vector, most)                                                              \
    ((vector).capacity = (most),                                                                   \
     (vector).items = epi_alloc(cx, (size_t)(vector).capacity * sizeof *(vector).items))
typedef EPI_VECTOR(int) epi_ints;

#endif
