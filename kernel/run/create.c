/* Instantiating a model: the handles and the zeroed state of a new run. */
#include "kernel/run/checkpoint.h"
#include "kernel/run/internal.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_MAX_MICROSTEPS = 100000, FIRST_COLLECTION = 1 << 19 };

static uint8_t plain_kind(const epi_type *type) {
    const bool plain = type && ((type->kind >= EPI_BOOL && type->kind <= EPI_DOUBLE) ||
                                type->kind == EPI_STRING || type->kind == EPI_COMPLEX);
    return plain ? (uint8_t)type->kind : EPI_NO_KIND;
}

static bool takes_anything(const epi_type *type) {
    return !type || type->kind == EPI_UNKNOWN || type->kind == EPI_GENERAL;
}

int epi_missing_input(const epi_unit *unit) {
    const unsigned excuses = EPI_OPTIONAL | EPI_MULTI | EPI_TRIGGER | EPI_PARAMETER;
    for (int i = 0; !unit->def->directing && i < unit->def->port_count; i++) {
        const epi_port *port = &unit->ports[i];
        if (port->flags & EPI_IN && !(port->flags & excuses) && !port->receivers) return i;
    }
    return -1;
}

static void make_channel(epi_run *run, int index) {
    const epi_receiver *receiver = &run->model->receivers.items[index];
    epi_channel *c = &run->channels[index];
    c->index = index;
    c->reader = &run->actors[receiver->at.unit];
    const epi_unit *director = epi_governor_of(run->model, index);
    c->is_inside = receiver->at.unit == director->index;
    c->has_many_senders = receiver->senders.count > 1;
    c->kind = (uint8_t)director->def->directing->receivers;
    if (c->kind == EPI_QUEUE && !run->behind)
        run->behind = EPI_NEW(&run->cx, epi_list, run->model->receivers.count);
    epi_read_ahead(c->reader->unit, EPI_UNIT_BYTES / 2);

    const epi_port *port = &c->reader->unit->ports[receiver->at.port];
    c->token_kind = plain_kind(port->type.type);
    if (port->flags & EPI_RAW || takes_anything(port->type.type)) c->habits |= EPI_HABIT_RAW;
    if (port->flags & EPI_MANUAL) c->habits |= EPI_HABIT_MANUAL;
    if (port->flags & EPI_PARAMETER) c->habits |= EPI_HABIT_PARAMETER;
    if (!receiver->senders.count) c->habits |= EPI_HABIT_UNFED;
    if (port->default_param >= 0) {
        c->habits |= EPI_HABIT_DEFAULT;
        if (run->params[port->default_param].kind != EPI_ARRAY) c->habits |= EPI_HABIT_REMEMBERS;
    }
    if (c->is_inside) return;
    if (!c->reader->input_count++) c->reader->inputs = c;
    c->reader->input_flags |= port->flags;
}

static void make_ports(epi_actor *a) {
    const epi_unit *unit = a->unit;
    a->ports = EPI_NEW(a->cx, epi_live_port, unit->port_count);
    for (int i = 0; i < unit->port_count; i++) {
        const epi_port *port = &unit->ports[i];
        a->ports[i] = (epi_live_port){
            .in = port->receivers ? a->run->channels + port->first_receiver : NULL,
            .out = port->senders ? a->run->model->senders.items + port->first_sender : NULL,
            .receivers = port->receivers,
            .senders = port->senders,
            .flags = port->flags,
            .token_kind = plain_kind(port->type.type),
        };
        a->input_flags |= port->flags & EPI_ENABLE;
        if (port->rate_param >= 0 || a->def->rates) a->input_flags |= EPI_HAS_RATES;
    }
    if (epi_missing_input(unit) >= 0) a->input_flags |= EPI_LACKS_INPUT;
}

static void make_inside(epi_actor *a) {
    a->inside = EPI_NEW(a->cx, epi_clock, 1);
    a->inside->stop = EPI_NEVER;
    a->inside->rate = 1;
    a->inside->has_microsteps = a->def->directing->has_microsteps;
    a->child_count = a->unit->children.count;
    a->children = EPI_NEW(a->cx, epi_actor *, a->child_count);
    for (int i = 0; i < a->child_count; i++)
        a->children[i] = &a->run->actors[a->unit->children.items[i]->index];
}

static void make_actor(epi_run *run, const epi_unit *unit) {
    epi_actor *a = &run->actors[unit->index];
    epi_read_ahead(unit, EPI_UNIT_BYTES);
    *a = (epi_actor){
        .def = unit->def,
        .run = run,
        .cx = &run->cx,
        .state = epi_alloc_zeroed(&run->cx, 1, unit->def->state.size),
        .params = unit->def->param_count ? run->params + unit->first_param : NULL,
        .parent = unit->parent ? &run->actors[unit->parent->index] : NULL,
        .rank = unit->rank,
        .port_count = unit->port_count,
        .site = &unit->node->site,
        .unit = unit,
        .plan = unit->plan,
    };
    make_ports(a);
    if (unit->def->directing) make_inside(a);
    a->clock = a->parent ? a->parent->inside : a->inside;
}

static void mark_probes(epi_run *run, const epi_unit *composite) {
    for (int i = 0; i < composite->probes.count; i++) {
        const epi_actor *probe = &run->actors[composite->probes.items[i]->index];
        for (int j = 0; j < probe->input_count; j++)
            if (probe->inputs[j].kind != EPI_CELL) probe->inputs[j].habits |= EPI_HABIT_PROBE;
    }
}

static void find_sole_receivers(epi_actor *a) {
    for (epi_live_port *p = a->ports; p < a->ports + a->port_count; p++) {
        if (!p->senders || p->out->receivers.count != 1) continue;
        epi_channel *c = &a->run->channels[p->out->receivers.items[0]];
        if (c->kind == EPI_QUEUE && !(c->habits & EPI_HABIT_PROBE) &&
            c->token_kind == p->token_kind)
            p->sole = c->index + 1;
    }
}

static void find_lone_input(epi_actor *a) {
    const unsigned harmless = EPI_IN | EPI_MULTI | EPI_OPTIONAL | EPI_LATE | EPI_RAW | EPI_ANY |
                              EPI_EVENTS | EPI_CONTINUOUS;
    if (a->input_count == 1 && a->inputs->kind == EPI_QUEUE && !(a->input_flags & ~harmless) &&
        !a->inside && !a->def->ready && a->def->fire)
        a->lone_input = a->inputs;
}

static void *new_lines(epi_ctx *cx, int count, size_t size) {
    char *block = epi_alloc_zeroed(cx, 1, (size_t)count * size + EPI_CACHE_LINE);
    return block + -(uintptr_t)block % EPI_CACHE_LINE;
}

static void instantiate(void *arg) {
    epi_run *run = arg;
    const epi_model *model = run->model;
    epi_ctx *cx = &run->cx;
    run->params = EPI_NEW(cx, epi_value, model->params.count);
    run->beneath = EPI_NEW(cx, epi_value, model->params.count);
    run->pinned = EPI_NEW(cx, bool, model->params.count);
    for (int i = 0; i < model->params.count; i++) run->params[i] = model->params.items[i].value;
    run->behind = NULL;
    run->actors = new_lines(cx, model->units.count, sizeof(epi_actor));
    run->channels = new_lines(cx, model->receivers.count, sizeof(epi_channel));
    for (int i = 0; i < model->units.count; i++) make_actor(run, model->units.items[i]);
    for (int i = 0; i < model->receivers.count; i++) make_channel(run, i);
    for (int i = 0; i < model->units.count; i++)
        if (run->actors[i].inside) mark_probes(run, model->units.items[i]);
    for (int i = 0; run->behind && i < model->units.count; i++) {
        find_sole_receivers(&run->actors[i]);
        find_lone_input(&run->actors[i]);
    }
}

/* Small enough to type after --seed. */
static uint64_t pick_seed(const epi_run *run) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const uint64_t nanoseconds = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
    return epi_mix(epi_mix(nanoseconds) ^ (uintptr_t)run ^ (uint64_t)getpid()) % 999999999U + 1;
}

epi_run *epi_run_create(const epi_model *model, const epi_settings *settings) {
    epi_run *run = calloc(1, sizeof *run);
    if (!run) return NULL;
    run->model = model;
    run->resolution = model->resolution;
    run->settings = *settings;
    if (!settings->has_seed && !settings->seed) run->settings.seed = pick_seed(run);
    if (!settings->max_microsteps) run->settings.max_microsteps = DEFAULT_MAX_MICROSTEPS;
    run->chance = epi_mix(run->settings.seed);
    run->horizon = EPI_NEVER;
    run->wall_origin = NAN;
    run->heap.movable = true;
    run->files = (epi_files){&run->fixed, &model->files};
    run->cx.files = &run->files;
    run->cx.arena = &run->fixed;
    run->cx.fault = EPI_FAULT_RUN;
    run->cx.objects = model->objects;
    run->cx.entropy = epi_mix(run->chance);
    if (!epi_try(&run->cx, instantiate, run)) {
        epi_arena_free(&run->fixed);
        free(run);
        return NULL;
    }
    run->cx.arena = &run->heap;
    run->collect_at = FIRST_COLLECTION + run->fixed.size;
    return run;
}

void epi_run_remodel(epi_run *run, const epi_model *model) {
    run->model = model;
    run->cx.objects = model->objects;
    epi_arena *heap = epi_use_arena(&run->cx, &run->fixed);
    instantiate(run);
    epi_use_arena(&run->cx, heap);
}

void epi_run_destroy(epi_run *run) {
    if (!run) return;
    for (int i = 0; i < run->model->units.count; i++) {
        const epi_actor *a = &run->actors[i];
        if (a->cache && a->def->release) a->def->release(a->cache);
    }
    epi_arena_free(&run->old_heap);
    epi_arena_free(&run->heap);
    epi_arena_free(&run->fixed);
    free(run);
}
