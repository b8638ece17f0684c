/* Resolving and committing the signals of one tag. */
#include "directors/fixed_point/fixed_point.h"

epi_mark *epi_marks(epi_actor *self, epi_list *list) {
    if (!list->count)
        epi_list_resize(self->cx, list, (epi_shape)EPI_SHAPE(epi_mark, 0, 0),
                        self->child_count + 1);
    return epi_list_at(list, 0);
}

/* Each stage reads only what the one before it has sent for. */
void epi_prefetch_children(const epi_actor *self, const epi_schedule *schedule, const int *order,
                           int position) {
    enum { FAR = 12, MIDWAY = 7, NEAR = 3, MOST_CHANNELS = 4 };
    if (position + FAR >= schedule->count) return;
    epi_prefetch(self->children[order[position + FAR]], sizeof(epi_actor));
    epi_prefetch(&schedule->slots[order[position + FAR]], sizeof(epi_slot));

    const epi_actor *a = self->children[order[position + MIDWAY]];
    epi_prefetch(a->state, 3 * (size_t)EPI_CACHE_LINE); /* its ports follow */
    if (a->inside) epi_prefetch(a->unit, 2 * (size_t)EPI_CACHE_LINE);
    epi_prefetch(schedule->slots[a->rank].outputs.items, 1);
    for (int i = 0; i < a->input_count && i < MOST_CHANNELS; i++) epi_prefetch(&a->inputs[i], 1);

    a = self->children[order[position + NEAR]];
    const epi_ints *outputs = &schedule->slots[a->rank].outputs;
    for (int i = 0; i < outputs->count && i < MOST_CHANNELS; i++)
        epi_prefetch(&self->run->channels[outputs->items[i]], 1);
    for (int i = 0; i < a->port_count && i < MOST_CHANNELS; i++)
        if (a->ports[i].out) epi_prefetch(a->ports[i].out, sizeof(epi_sender));
}

void epi_forget_signals(epi_actor *self, epi_mark *marks) {
    epi_channel *channels = epi_inside_channels(self);
    for (int i = 0; i < self->unit->receivers; i++) epi_channel_reset(&channels[i]);
    memset(marks, 0, (size_t)self->child_count * sizeof *marks);
}

static void make_rest_absent(const epi_actor *child, const epi_slot *slot) {
    for (int i = 0; i < slot->outputs.count; i++) {
        epi_value *token = &child->run->channels[slot->outputs.items[i]].token;
        if (token->kind == EPI_UNKNOWN) *token = epi_absent();
    }
}

static bool only_late_inputs_unknown(const epi_actor *child) {
    for (const epi_live_port *p = child->ports; p < child->ports + child->port_count; p++)
        for (int i = 0; (p->flags & (EPI_IN | EPI_LATE)) == EPI_IN && i < p->receivers; i++)
            if (p->in[i].token.kind == EPI_UNKNOWN) return false;
    return true;
}

void epi_offer(epi_actor *child, const epi_slot *slot, epi_mark *mark) {
    if (mark->settled) return;
    mark->offered = true;
    const bool known = child->status.ended || epi_inputs_known(child);
    if (!known && !(child->unit->traits & EPI_NON_STRICT)) return;
    if (child->status.ended) {
        mark->fired = false;
    } else if (epi_prefire(child)) {
        epi_fire(child);
        mark->fired = true;
    } else if (mark->fired) {
        epi_fail(child, "it was ready to fire at this tag, but no longer is");
    }
    mark->settled = known;
    if (known || (slot->has_late_input && mark->fired && only_late_inputs_unknown(child)))
        make_rest_absent(child, slot);
}

static int unknown_outputs(const epi_actor *self, const epi_schedule *schedule,
                           const epi_slot *member) {
    int count = 0;
    for (int i = member->first; i <= member->last; i++) {
        const epi_ints *outputs = &schedule->slots[schedule->firing[i]].outputs;
        for (int j = 0; j < outputs->count; j++)
            count += self->run->channels[outputs->items[j]].token.kind == EPI_UNKNOWN;
    }
    return count;
}

void epi_resolve_cycle(epi_actor *self, const epi_schedule *schedule, const epi_slot *member,
                       epi_mark *marks) {
    int before, after = unknown_outputs(self, schedule, member);
    do {
        for (int i = member->first; i <= member->last; i++) {
            const int rank = schedule->firing[i];
            epi_offer(self->children[rank], &schedule->slots[rank], &marks[rank]);
        }
        before = after;
        after = unknown_outputs(self, schedule, member);
    } while (after < before);
}

void epi_resolve_signals(epi_actor *self, const epi_schedule *schedule, epi_mark *marks) {
    for (int i = 0; i < schedule->count; i++) {
        const int rank = schedule->firing[i];
        const epi_slot *slot = &schedule->slots[rank];
        epi_look_ahead(self, schedule, schedule->firing, i, schedule->count);
        if (slot->cyclic) {
            epi_resolve_cycle(self, schedule, slot, marks);
            i = slot->last;
        } else {
            epi_offer(self->children[rank], slot, &marks[rank]);
        }
    }
    for (int rank = 0; rank < schedule->count; rank++)
        if (!marks[rank].settled && schedule->slots[rank].has_late_input)
            epi_offer(self->children[rank], &schedule->slots[rank], &marks[rank]);
}

static bool is_unknown(const void *user, int receiver) {
    const epi_run *run = user;
    return run->channels[receiver].token.kind == EPI_UNKNOWN && !epi_is_late(run->model, receiver);
}

void epi_commit_child(epi_actor *child, const epi_mark *mark) {
    if (child->status.ended) return;
    for (int i = 0; !mark->settled && i < child->input_count; i++)
        if (child->inputs[i].token.kind == EPI_UNKNOWN)
            epi_refuse_loop(child->cx, child->run->model, child->inputs[i].index, is_unknown,
                            child->run);
    if (mark->fired) epi_postfire(child);
}

void epi_commit_all(epi_actor *self, const epi_schedule *schedule, epi_mark *marks) {
    for (int i = 0; i < schedule->count; i++)
        epi_commit_child(self->children[schedule->committing[i]], &marks[schedule->committing[i]]);
    epi_forget_signals(self, marks);
}
