/* Reading from receivers, and the memory of ports. */
#include "kernel/run/internal.h"
#include "kernel/value/smooth.h"

__attribute__((noinline)) static epi_value remember(epi_channel *c, epi_value taken, epi_time now,
                                                    double resolution) {
    if (taken.kind == EPI_SMOOTH) {
        epi_smooth kept = *epi_smooth_of(taken);
        kept.stamp = now;
        kept.resolution = resolution;
        c->memory = epi_smooth_token(c->reader->cx, &kept);
    } else if (c->habits & EPI_HABIT_REMEMBERS) {
        c->memory = taken;
    } else if (!(c->habits & EPI_HABIT_DEFAULT)) {
        c->memory = epi_absent();
    }
    return taken;
}

__attribute__((noinline)) static epi_value extrapolate_memory(epi_channel *c, epi_time now,
                                                              double resolution) {
    const epi_smooth *kept = epi_smooth_of(c->memory);
    const epi_value v = c->memory = epi_smooth_new(c->reader->cx);
    epi_extrapolate(kept, (double)(now - kept->stamp) * resolution, now, resolution,
                    epi_box_bytes(v.box));
    return v;
}

/* Smooth tokens persist: each read leaves one stamped now, and the next extrapolates from it. */
epi_value epi_channel_recall(epi_channel *c, epi_value taken) {
    const epi_actor *director = epi_channel_director(c);
    const epi_time now = director->inside->now.time;
    const double resolution = director->run->resolution;
    if (taken.kind == EPI_UNKNOWN && !(c->habits & EPI_HABIT_DEFAULT)) return taken;
    const bool is_new = epi_is_present(taken);
    const epi_value v = is_new ? taken : c->memory;
    if (v.kind != EPI_SMOOTH) return is_new ? remember(c, v, now, resolution) : v;
    const epi_smooth *kept = epi_smooth_of(v);
    if (kept->stamp == now && kept->resolution != 0) return c->memory = v;
    /* A smooth default is first read as it stands. */
    if (is_new || kept->resolution == 0) return remember(c, v, now, resolution);
    return extrapolate_memory(c, now, resolution);
}

epi_value epi_take(epi_actor *a, int port, int channel) {
    const epi_live_port *p = &a->ports[port];
    return channel < p->receivers ? epi_channel_take(&p->in[channel]) : epi_absent();
}

bool epi_has(const epi_actor *a, int port, int channel, int count) {
    const epi_live_port *p = &a->ports[port];
    if (channel >= p->receivers) return count <= 0;
    const epi_channel *c = &p->in[channel];
    return epi_channel_count(c) >= count || epi_is_present(c->memory);
}

void epi_update(epi_actor *a, int port) {
    const epi_live_port *p = &a->ports[port];
    if (!p->receivers) return;
    const epi_value v = p->in->latched = epi_channel_take(p->in);
    if (epi_is_present(v)) epi_cover_param(a->run, a->unit->ports[port].param, v);
}

bool epi_any_present(const epi_actor *a, int port) {
    for (int i = 0; i < epi_width(a, port); i++)
        if (epi_is_present(epi_in_at(a, port, i))) return true;
    return false;
}

bool epi_any_true(const epi_actor *a, int port) {
    for (int i = 0; i < epi_width(a, port); i++) {
        const epi_value v = epi_in_at(a, port, i);
        if (epi_is_present(v) && epi_truth(a->cx, v)) return true;
    }
    return false;
}

bool epi_inputs_persist(const epi_actor *a) {
    return a->parent && a->parent->def->directing->receivers != EPI_QUEUE;
}

bool epi_inputs_known(const epi_actor *child) {
    for (int i = 0; i < child->input_count; i++)
        if (child->inputs[i].token.kind == EPI_UNKNOWN) return false;
    return true;
}

void epi_channel_reset(epi_channel *c) {
    if (c->kind == EPI_QUEUE) {
        if (!c->is_inside) c->reader->status.waiting -= epi_channel_count(c);
        if (c->has_more) epi_list_clear(epi_channel_behind(c));
        c->has_more = false;
    }
    const bool known = c->kind == EPI_QUEUE || (c->kind == EPI_CELL && c->habits & EPI_HABIT_UNFED);
    c->token = known ? epi_absent() : epi_unknown();
}

static epi_value default_of(const epi_channel *c) {
    if (!(c->habits & EPI_HABIT_DEFAULT)) return epi_absent();
    epi_run *run = c->reader->run;
    const epi_endpoint at = run->model->receivers.items[c->index].at;
    const epi_value v = run->params[c->reader->unit->ports[at.port].default_param];
    if (v.kind != EPI_ARRAY) return v;
    return at.channel < epi_length(&run->cx, v) ? epi_items(&run->cx, v)[at.channel] : epi_absent();
}

void epi_reset_inside(epi_actor *self) {
    epi_channel *channels = epi_inside_channels(self);
    for (int i = 0; i < self->unit->receivers; i++) {
        epi_channel_reset(&channels[i]);
        channels[i].latched = epi_absent();
        channels[i].memory = default_of(&channels[i]);
    }
}
