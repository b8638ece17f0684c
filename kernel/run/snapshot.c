/* The state of a run as bytes, and back: the ground of clones and checkpoints. */
#include "kernel/run/snapshot.h"

#include "kernel/run/internal.h"

enum { DEEPEST_NESTING = 2000 };

/* The state of the run as a whole. */
typedef struct {
    epi_counters counters;
    uint64_t seed, chance, entropy;
    int64_t phase, used_entropy;
} summary;

static size_t plain_offset(epi_shape shape) {
    return shape.tokens * sizeof(epi_value) + shape.lists * sizeof(epi_list);
}

/* Writing */

static void append(void *text, const void *bytes, size_t size) { epi_text_add(text, bytes, size); }

epi_writer epi_writer_to(epi_run *run, epi_text *text) { return (epi_writer){run, append, text}; }

static void write_token(const epi_writer *w, epi_value v) {
    const uint8_t kind = (uint8_t)v.kind;
    w->write(w->user, &kind, 1);
    if (!epi_is_present(v)) return;
    w->write(w->user, &v.detail, sizeof v.detail);
    if (!epi_is_boxed(v)) {
        w->write(w->user, &v.integer, sizeof v.integer);
        return;
    }
    const uint32_t sizes[] = {v.box->count, v.box->size};
    w->write(w->user, sizes, sizeof sizes);
    for (uint32_t i = 0; i < v.box->count; i++) write_token(w, v.box->items[i]);
    w->write(w->user, epi_box_bytes(v.box), v.box->size);
}

void epi_write_part(epi_writer *w, void *part, epi_shape shape) {
    const epi_value *tokens = part;
    for (int i = 0; i < shape.tokens; i++) write_token(w, tokens[i]);
    const epi_list *lists = (const epi_list *)(tokens + shape.tokens);
    for (const epi_list *list = lists; list < lists + shape.lists; list++) {
        w->write(w->user, &list->count, sizeof list->count);
        if (list->count) w->write(w->user, &list->shape, sizeof list->shape);
        for (int i = 0; i < epi_list_count(list); i++)
            epi_write_part(w, epi_list_at(list, i), list->shape);
    }
    w->write(w->user, (char *)part + plain_offset(shape), shape.size - plain_offset(shape));
}

static void flush(epi_run *run) {
    for (int i = 0; i < run->model->units.count; i++) {
        epi_actor *a = &run->actors[i];
        if (a->def->flush) a->def->flush(a, a->state);
    }
}

static void write_visited(void *w, void *part, epi_shape shape) { epi_write_part(w, part, shape); }

void epi_write_run(epi_writer *w) {
    epi_run *run = w->run;
    flush(run);
    const summary whole = {run->counters,   run->settings.seed, run->chance,
                           run->cx.entropy, run->phase,         run->cx.used_entropy};
    w->write(w->user, &whole, sizeof whole);
    epi_visit_state(run, write_visited, w);
}

static void save(void *w) { epi_write_run(w); }

typedef struct {
    epi_writer to;
    const epi_value *tokens;
    int count;
} description;

/* What a channel latched belongs to a firing that is over. */
static void describe_part(void *user, void *part, epi_shape shape) {
    const epi_run *run = ((const epi_writer *)user)->run;
    const size_t offset = (uintptr_t)part - (uintptr_t)run->channels;
    if (offset >= (size_t)run->model->receivers.count * sizeof(epi_channel)) {
        epi_write_part(user, part, shape);
        return;
    }
    epi_channel channel = *(const epi_channel *)part;
    channel.latched = epi_absent();
    epi_write_part(user, &channel, shape);
}

static void describe(void *arg) {
    description *d = arg;
    epi_run *run = d->to.run;
    flush(run);
    d->to.write(d->to.user, &run->cx.entropy, sizeof run->cx.entropy);
    epi_visit_state(run, describe_part, &d->to);
    for (int i = 0; i < d->count; i++) write_token(&d->to, d->tokens[i]);
}

bool epi_run_describe(epi_run *run, const epi_value *tokens, int count,
                      void (*write)(void *user, const void *bytes, size_t size), void *user) {
    return epi_run_protect(run, describe, &(description){{run, write, user}, tokens, count});
}

/* Reading */

void epi_read_require(const epi_reader *r, bool condition) {
    if (!condition)
        epi_raise_at(&r->run->cx, EPI_FAULT_USAGE, NULL,
                     "the saved state is damaged, or belongs to another model");
}

static void read_bytes(epi_reader *r, void *bytes, size_t size) {
    epi_read_require(r, size <= r->left);
    memcpy(bytes, r->next, size);
    r->next += size;
    r->left -= size;
}

static epi_value read_token(epi_reader *r) {
    epi_ctx *cx = &r->run->cx;
    uint8_t kind;
    read_bytes(r, &kind, 1);
    epi_read_require(r, kind <= EPI_FUNCTION);
    epi_value v = {.kind = (epi_kind)kind};
    if (!epi_is_present(v)) return v;
    read_bytes(r, &v.detail, sizeof v.detail);
    if (!epi_is_boxed(v)) {
        read_bytes(r, &v.integer, sizeof v.integer);
        return v;
    }
    uint32_t sizes[2];
    read_bytes(r, sizes, sizeof sizes);
    r->promised += sizes[0];
    epi_read_require(r, r->promised + sizes[1] <= r->left && ++cx->depth < DEEPEST_NESTING);
    v.box = epi_box_new(cx, sizes[0], sizes[1]);
    for (uint32_t i = 0; i < sizes[0]; i++) {
        r->promised--;
        v.box->items[i] = read_token(r);
    }
    char *bytes = epi_box_bytes(v.box);
    read_bytes(r, bytes, sizes[1]);
    if (v.kind == EPI_STRING) epi_read_require(r, sizes[1] && !bytes[sizes[1] - 1]);
    if (v.kind == EPI_SMOOTH) epi_read_require(r, !sizes[0] && sizes[1] == sizeof(epi_smooth));
    cx->depth--;
    return v;
}

static bool is_sound(epi_shape shape) {
    return shape.size >= plain_offset(shape) && (!plain_offset(shape) || shape.size % 8 == 0);
}

static void read_list(epi_reader *r, epi_list *list) {
    epi_ctx *cx = &r->run->cx;
    uint32_t count;
    epi_shape shape;
    *list = (epi_list){0};
    read_bytes(r, &count, sizeof count);
    if (!count) return;
    read_bytes(r, &shape, sizeof shape);
    epi_read_require(r, shape.size && is_sound(shape) && ++cx->depth < DEEPEST_NESTING);
    epi_read_require(r, count * (shape.size - plain_offset(shape)) <= r->left);
    while (count--) epi_read_part(r, epi_list_push(cx, list, shape), shape);
    cx->depth--;
}

void epi_read_part(epi_reader *r, void *part, epi_shape shape) {
    epi_value *tokens = part;
    for (int i = 0; i < shape.tokens; i++) tokens[i] = read_token(r);
    epi_list *lists = (epi_list *)(tokens + shape.tokens);
    for (int i = 0; i < shape.lists; i++) read_list(r, &lists[i]);
    read_bytes(r, (char *)part + plain_offset(shape), shape.size - plain_offset(shape));
}

static void read_actor(epi_reader *r, epi_actor *a) {
    const epi_class *def = a->def;
    const epi_layout *saved = r->layouts ? epi_list_at(r->layouts, a->unit->index) : NULL;
    if (!saved ||
        (saved->version == def->state_version && epi_same_shape(saved->shape, def->state))) {
        epi_read_part(r, a->state, def->state);
        return;
    }
    if (saved->version >= def->state_version || !def->migrate)
        epi_raise_at(a->cx, EPI_FAULT_USAGE, a->site,
                     "the saved state of %s (version %d, %d bytes) is not one that this release "
                     "reads (version %d, %d bytes); restore it with the release that saved it",
                     def->name, saved->version, saved->shape.size, def->state_version,
                     def->state.size);
    epi_read_require(r, is_sound(saved->shape));
    void *old = epi_alloc_zeroed(a->cx, 1, saved->shape.size);
    epi_read_part(r, old, saved->shape);
    def->migrate(a, a->state, old, saved->version);
}

/* An actor's own state is read right after its status, since it may once have had one and now
 * have none to visit. */
static void read_visited(void *user, void *part, epi_shape shape) {
    epi_reader *r = user;
    epi_actor *next = &r->run->actors[r->unit];
    if (r->unit && next[-1].def->state.size && part == next[-1].state) return;
    epi_read_part(r, part, shape);
    if (r->unit == r->run->model->units.count || part != &next->status) return;
    read_actor(r, next);
    r->unit++;
}

static void check_flag(const epi_reader *r, const bool *flag) {
    epi_read_require(r, *(const unsigned char *)flag <= 1);
}

/* The runtime's own, which it reads before any actor has a say. */
static void check_flags(const epi_reader *r) {
    const epi_run *run = r->run;
    for (int i = 0; i < run->model->params.count; i++) check_flag(r, &run->pinned[i]);
    for (int i = 0; i < run->model->units.count; i++) {
        const epi_actor *a = &run->actors[i];
        check_flag(r, &a->status.started);
        check_flag(r, &a->status.ended);
        if (!a->inside) continue;
        check_flag(r, &a->inside->has_microsteps);
        check_flag(r, &a->inside->initializing);
        check_flag(r, &a->inside->stop_asked);
        check_flag(r, &a->inside->stale_order);
    }
}

void epi_read_run(epi_reader *r) {
    epi_run *run = r->run;
    summary whole;
    read_bytes(r, &whole, sizeof whole);
    epi_read_require(r, whole.phase >= EPI_RUN_NEW && whole.phase <= EPI_RUN_FINISHED);
    epi_visit_state(run, read_visited, r);
    epi_read_require(r, r->left == 0);
    check_flags(r);
    for (int i = 0; run->behind && i < run->model->receivers.count; i++)
        run->channels[i].has_more = epi_list_count(&run->behind[i]);
    run->counters = whole.counters;
    run->settings.seed = whole.seed;
    run->chance = whole.chance;
    run->cx.entropy = whole.entropy;
    run->cx.used_entropy = whole.used_entropy;
    run->phase = (int)whole.phase;
}

static void load(void *r) { epi_read_run(r); }

epi_run *epi_run_copy(epi_run *run) {
    epi_text bytes = {.cx = &run->cx};
    if (!epi_run_protect(run, save, &(epi_writer){run, append, &bytes})) return NULL;
    epi_run *copy = epi_run_create(run->model, &run->settings);
    if (copy) {
        copy->resolution = run->resolution;
        copy->has_resolution = run->has_resolution;
    }
    if (copy && epi_run_protect(copy, load, &(epi_reader){copy, bytes.chars, bytes.length}))
        return copy;
    run->cx.problem =
        copy ? copy->cx.problem : (epi_problem){.fault = EPI_FAULT_RUN, .message = "out of memory"};
    epi_run_destroy(copy);
    return NULL;
}
