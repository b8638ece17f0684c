/* Checkpoints: the state of a run, with enough beside it to tell where it may be restored. */
#include "kernel/run/checkpoint.h"

#include "kernel/run/fingerprint.h"
#include "kernel/run/internal.h"

/* Raise it with any change to `heading`, to tokens, or to the runtime's own part of the state, and
 * go on reading the earlier ones. A change within one class raises its state_version instead. */
enum { FORMAT_VERSION = 2 };
enum { SIGNATURE_SIZE = sizeof EPI_CHECKPOINT_SIGNATURE - 1 };

/* The settings that shape a trajectory or its record. Zero means that one was not given. */
static const struct {
    size_t offset;
    const char *option;
} sizes[] = {
    {offsetof(epi_settings, rtol), "--rtol"},
    {offsetof(epi_settings, atol), "--atol"},
    {offsetof(epi_settings, step), "--step"},
    {offsetof(epi_settings, interval), "--interval"},
    {offsetof(epi_settings, zeno_window), "--zeno-window"},
};

typedef struct {
    epi_value model_name, solver;
    epi_list layouts;
    uint64_t meaning, signals, runtime;
    double sizes[EPI_COUNT(sizes)], stop_time;
    int64_t has_stop_time, has_seed, stop_at_zeno;
} heading;

/* What the run chose where the model left it open. It follows the heading from version 2 on. */
typedef struct {
    double resolution;
    int64_t old_defaults;
} defaults;

static const epi_shape DEFAULTS = EPI_SHAPE(defaults, 0, 0);
static const epi_shape HEADING = EPI_SHAPE(heading, 2, 1), LAYOUT = EPI_SHAPE(epi_layout, 1, 0);

static double *size_in(epi_settings *settings, int index) {
    return (double *)((char *)settings + sizes[index].offset);
}

static const char *solver_of(const epi_model *model) { return model->solver ? model->solver : ""; }

/* The sizes of the runtime's own structs, so that a change to them cannot go unnoticed. */
static uint64_t runtime_layout(void) {
    return sizeof(epi_counters) << 48 | sizeof(epi_status_bits) << 32 | sizeof(epi_clock) << 16 |
           (offsetof(epi_channel, reader) + sizeof(epi_list));
}

void epi_checkpoint_write(epi_run *run, void *notes, epi_shape shape, epi_text *bytes) {
    epi_ctx *cx = &run->cx;
    const epi_model *model = run->model;
    heading head = {
        .model_name = epi_string(cx, model->tree->site.name),
        .solver = epi_string(cx, solver_of(model)),
        .meaning = epi_fingerprint_meaning(model),
        .signals = epi_fingerprint_signals(model),
        .runtime = runtime_layout(),
        .stop_time = run->settings.stop_time,
        .has_stop_time = run->settings.has_stop_time,
        .has_seed = run->settings.has_seed,
        .stop_at_zeno = run->settings.stop_at_zeno,
    };
    for (int i = 0; i < EPI_COUNT(sizes); i++) head.sizes[i] = *size_in(&run->settings, i);
    for (int i = 0; i < model->units.count; i++) {
        const epi_class *def = run->actors[i].def;
        const epi_layout layout = {epi_string(cx, def->name), def->state, def->state_version};
        *(epi_layout *)epi_list_push(cx, &head.layouts, LAYOUT) = layout;
    }
    const uint32_t version = FORMAT_VERSION;
    epi_text_add(bytes, EPI_CHECKPOINT_SIGNATURE, SIGNATURE_SIZE);
    epi_text_add(bytes, (const char *)&version, sizeof version);
    epi_writer w = epi_writer_to(run, bytes);
    epi_write_part(&w, &head, HEADING);
    epi_write_part(&w, &(defaults){run->resolution, run->settings.old_defaults}, DEFAULTS);
    epi_write_part(&w, notes, shape);
    epi_write_run(&w);
    const uint64_t checksum = epi_hash(EPI_HASH_START, bytes->chars, bytes->length);
    epi_text_add(bytes, (const char *)&checksum, sizeof checksum);
}

uint32_t epi_checkpoint_version(const char *bytes, size_t size) {
    uint32_t version = 0;
    if (size >= SIGNATURE_SIZE + sizeof version)
        memcpy(&version, bytes + SIGNATURE_SIZE, sizeof version);
    return version;
}

static epi_reader open_envelope(epi_run *run, const char *name, const char *bytes, size_t size) {
    epi_ctx *cx = &run->cx;
    const uint32_t version = epi_checkpoint_version(bytes, size);
    uint64_t checksum = 0;
    const size_t before = SIGNATURE_SIZE + sizeof version, around = before + sizeof checksum;
    if (size < SIGNATURE_SIZE || memcmp(bytes, EPI_CHECKPOINT_SIGNATURE, SIGNATURE_SIZE) != 0)
        epi_raise(cx, "%s is not a checkpoint; 'run --checkpoint FILE' makes one", name);
    if (size >= around) memcpy(&checksum, bytes + size - sizeof checksum, sizeof checksum);
    if (size < around || checksum != epi_hash(EPI_HASH_START, bytes, size - sizeof checksum))
        epi_raise(cx, "the checkpoint %s is damaged or cut short: its checksum is wrong", name);
    if (version < 1 || version > FORMAT_VERSION)
        epi_raise(cx,
                  "the checkpoint %s has version %u, and this release reads up to version %d; "
                  "restore it with a later release",
                  name, version, FORMAT_VERSION);
    return (epi_reader){run, bytes + before, size - around};
}

static const char *read_chars(const epi_reader *r, epi_value v) {
    epi_read_require(r, v.kind == EPI_STRING);
    return epi_chars(&r->run->cx, v);
}

static void check_model(const epi_reader *r, const heading *head, const char *name) {
    epi_ctx *cx = &r->run->cx;
    const epi_model *model = r->run->model;
    const char *model_name = read_chars(r, head->model_name), *solver = read_chars(r, head->solver);
    if (!epi_same(model_name, model->tree->site.name))
        epi_raise(cx, "the checkpoint %s belongs to another model, '%s'", name, model_name);
    if (head->meaning != epi_fingerprint_meaning(model))
        epi_raise(cx,
                  "the checkpoint %s belongs to another model: '%s' has been changed since, or has "
                  "other --set options",
                  name, model_name);
    if (!epi_same(solver, solver_of(model)))
        epi_raise(cx, "the checkpoint %s was made with %s--solver%s%s; restore it in the same way",
                  name, *solver ? "" : "no ", *solver ? " " : "", solver);
    if (head->signals != epi_fingerprint_signals(model))
        epi_raise(cx, "the checkpoint %s records other signals; give the same --probe options",
                  name);
}

static void check_layouts(const epi_reader *r, const heading *head, const char *name) {
    epi_run *run = r->run;
    epi_read_require(r, epi_is_list_of(&head->layouts, LAYOUT));
    bool same = head->runtime == runtime_layout() &&
                epi_list_count(&head->layouts) == run->model->units.count;
    for (int i = 0; same && i < run->model->units.count; i++) {
        const epi_layout *layout = epi_list_at(&head->layouts, i);
        same = epi_same(read_chars(r, layout->class_name), run->actors[i].def->name);
    }
    if (!same)
        epi_raise(&run->cx,
                  "the checkpoint %s was made by a build that lays this model out differently; "
                  "restore it with that one",
                  name);
}

static void adopt_settings(epi_run *run, const heading *head, const char *name) {
    epi_settings *settings = &run->settings;
    for (int i = 0; i < EPI_COUNT(sizes); i++) {
        double *size = size_in(settings, i);
        if (*size != 0 && *size != head->sizes[i])
            epi_raise(&run->cx,
                      "the checkpoint %s was not made with %s %g; leave that out, and the run goes "
                      "on as it began",
                      name, sizes[i].option, *size);
        *size = head->sizes[i];
    }
    settings->stop_at_zeno |= head->stop_at_zeno != 0;
    settings->has_seed = head->has_seed;
    settings->has_stop_time = head->has_stop_time;
    settings->stop_time = head->stop_time;
}

static defaults read_defaults(epi_reader *r, uint32_t version) {
    defaults chosen = {r->run->model->resolution, true};
    if (version > 1) epi_read_part(r, &chosen, DEFAULTS);
    return chosen;
}

bool epi_checkpoint_is_old(epi_run *run, const char *name, const char *bytes, size_t size) {
    epi_reader r = open_envelope(run, name, bytes, size);
    epi_read_part(&r, &(heading){0}, HEADING);
    return read_defaults(&r, epi_checkpoint_version(bytes, size)).old_defaults != 0;
}

void epi_checkpoint_read(epi_run *run, void *notes, epi_shape shape, const char *name,
                         const char *bytes, size_t size) {
    const epi_settings given = run->settings;
    epi_reader r = open_envelope(run, name, bytes, size);
    heading head;
    epi_read_part(&r, &head, HEADING);
    check_model(&r, &head, name);
    check_layouts(&r, &head, name);
    adopt_settings(run, &head, name);
    const defaults chosen = read_defaults(&r, epi_checkpoint_version(bytes, size));
    epi_read_require(&r, chosen.resolution > 0 && isfinite(chosen.resolution));
    run->resolution = chosen.resolution;
    run->has_resolution = true;
    run->settings.old_defaults = chosen.old_defaults != 0;
    epi_read_part(&r, notes, shape);
    r.layouts = &head.layouts;
    epi_read_run(&r);
    if (given.has_seed && given.seed != run->settings.seed)
        epi_raise(&run->cx,
                  "the checkpoint %s was not made with --seed %llu; leave that out, and its random "
                  "streams go on",
                  name, (unsigned long long)given.seed);
    /* A limit on iterations belongs to the command that gave it. */
    if (run->phase == EPI_RUN_DONE && !run->actors->status.ended && !head.has_stop_time)
        run->phase = EPI_RUN_GOING;
}

static bool keeps_own_stop(const epi_actor *top) {
    const epi_domain domain = top->def->directing->domain;
    return domain == EPI_DOMAIN_DE || domain == EPI_DOMAIN_CONTINUOUS;
}

double epi_run_planned_stop(const epi_run *run) {
    const epi_actor *top = run->actors;
    if (run->settings.has_stop_time) return run->settings.stop_time;
    if (!keeps_own_stop(top) || top->unit->stop_param < 0) return INFINITY;
    const epi_value own = run->params[top->unit->stop_param];
    return epi_is_present(own) ? epi_real(top->cx, own) : INFINITY;
}

static void tell_stop_moved(epi_actor *a, epi_time old) {
    a->cx->site = a->site;
    if (a->def->stop_moved && !a->status.ended) a->def->stop_moved(a, a->state, old);
}

void epi_run_move_stop(epi_run *run, double stop_time) {
    epi_actor *top = run->actors;
    epi_clock *clock = top->inside;
    const epi_time old = clock->stop, stop = epi_ticks(top, stop_time);
    const bool zeno_ends_it =
        run->settings.stop_at_zeno && old < epi_ticks(top, epi_run_planned_stop(run));
    run->settings.has_stop_time = true;
    run->settings.stop_time = stop_time;
    if (run->phase < EPI_RUN_GOING || stop == old || zeno_ends_it) return;
    const bool ended_at_stop = keeps_own_stop(top) && clock->now.time >= old && !clock->stop_asked;
    if (top->status.ended && !ended_at_stop) return;
    top->status.ended = false;
    run->phase = EPI_RUN_GOING;
    clock->stop = stop;
    tell_stop_moved(top, old);
    for (int i = 0; i < top->child_count; i++) tell_stop_moved(top->children[i], old);
}
