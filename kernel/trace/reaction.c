/* Running a reaction: from state to registers, and back. */
#include "kernel/trace/reaction.h"

#include "kernel/tape/graph.h"

#include <string.h>

/* Doubles hold these exactly, and their sums too. */
static inline bool is_small(int64_t n) {
    return (uint64_t)n + (UINT64_C(1) << 52) < UINT64_C(1) << 53;
}

static inline bool read_token(const epi_value *token, epi_kind kind, double *value) {
    *value = kind == EPI_DOUBLE ? token->real : (double)token->integer;
    return token->kind == kind;
}

static inline bool read_value(const epi_scene *scene, const epi_load *load, double *value) {
    const void *at = load->address;
    switch ((epi_field)load->type) {
    case EPI_FIELD_REGISTER: *value = epi_registers_read(scene->registers, load->index); break;
    case EPI_FIELD_DOUBLE: *value = *(const double *)at; break;
    case EPI_FIELD_BOOL: *value = *(const bool *)at; break;
    case EPI_FIELD_INT32: *value = *(const int32_t *)at; break;
    case EPI_FIELD_INT64:
        *value = (double)*(const int64_t *)at;
        return is_small(*(const int64_t *)at);
    case EPI_FIELD_TIME: {
        const epi_time t = *(const epi_time *)at;
        const epi_time ticks = (epi_time)((uint64_t)t - (uint64_t)scene->now);
        *value = (double)ticks;
        if (is_small(ticks)) return true;
        *value = t > 0 ? INFINITY : -INFINITY;
        return !epi_time_is_finite(t);
    }
    case EPI_FIELD_TOKEN: return read_token(at, (epi_kind)load->kind, value);
    case EPI_FIELD_ITEM:
        return load->index < epi_list_count(at) &&
               read_token(epi_list_token(at, load->index), (epi_kind)load->kind, value);
    case EPI_FIELD_PEEK: *value = load->peek((epi_actor *)at, load->index); break;
    default: *value = epi_time_seconds(scene->now, scene->resolution);
    }
    return true;
}

bool epi_load_value(const epi_scene *scene, const epi_load *load, double *value) {
    return read_value(scene, load, value);
}

/* One that shares its code is one of many, whose state is seldom in the cache. */
static void move_in(const epi_reaction *r) {
    epi_reaction_code *code = r->code;
    for (int i = 0; i < r->loads.count; i++) __builtin_prefetch(r->loads.items[i].address);
    for (int i = 0; i < r->effects.count; i++) __builtin_prefetch(r->effects.items[i].target);
    for (int i = 0; i < code->constants.count; i++)
        code->values[code->constants.items[i]] = r->constants[i];
    code->tenant = r->constants;
}

bool epi_reaction_holds(const epi_reaction *r, const epi_scene *scene) {
    if (r->code->tenant != r->constants) move_in(r);
    double *values = r->code->values;
    const epi_load *load = r->loads.items;
    for (int left = r->doubles; left; left--, load++)
        values[load->place] = *(const double *)load->address;
    for (int left = r->loads.count - r->doubles; left; left--, load++)
        if (!read_value(scene, load, &values[load->place])) return false;
    for (int i = 0; i < r->assumptions.count; i++) {
        const epi_assumption *a = &r->assumptions.items[i];
        if (memcmp(a->bytes, a->copy, a->size) != 0) return false;
    }
    epi_program_call(r->code->program, values);
    return values[r->verdict] != 0;
}

void epi_reaction_apply(const epi_reaction *r, epi_time now) {
    const double *values = r->code->values;
    const epi_effect *e = r->effects.items;
    for (int left = r->effects.count; left; left--, e++) e->apply(e, values[e->place], now);
}

static void store_double(const epi_effect *e, double x, epi_time now) { *(double *)e->target = x; }
static void store_bool(const epi_effect *e, double x, epi_time now) { *(bool *)e->target = x != 0; }

static void store_int32(const epi_effect *e, double x, epi_time now) {
    *(int32_t *)e->target = (int32_t)x;
}

static void store_int64(const epi_effect *e, double x, epi_time now) {
    *(int64_t *)e->target = (int64_t)x;
}

static void store_time(const epi_effect *e, double x, epi_time now) {
    *(epi_time *)e->target = !isinf(x) ? now + (epi_time)x : x > 0 ? EPI_NEVER : EPI_LONG_AGO;
}

static void store_token(const epi_effect *e, double x, epi_time now) {
    *(epi_value *)e->target = epi_scalar_token((epi_kind)e->numbers[0], x);
}

static void store_item(const epi_effect *e, double x, epi_time now) {
    *epi_list_token(e->target, e->numbers[1]) = epi_scalar_token((epi_kind)e->numbers[0], x);
}

epi_effect epi_store_effect(const epi_load *load) {
    static void (*const stores[])(const epi_effect *, double, epi_time) = {
        [EPI_FIELD_DOUBLE] = store_double, [EPI_FIELD_BOOL] = store_bool,
        [EPI_FIELD_INT32] = store_int32,   [EPI_FIELD_INT64] = store_int64,
        [EPI_FIELD_TIME] = store_time,     [EPI_FIELD_TOKEN] = store_token,
        [EPI_FIELD_ITEM] = store_item};
    return (epi_effect){stores[load->type], (void *)load->address, {load->kind, load->index}};
}
