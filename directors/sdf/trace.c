/* An iteration of a single-rate graph in a compiled instant. A queue then passes on what it is
 * given, or holds one token from the iteration before. */
#include "kernel/trace.h"
#include "directors/sdf/schedule.h"

static bool is_single_rate(epi_actor *child) {
    for (int port = 0; port < child->port_count; port++)
        if (epi_port_rates(child, port).rate != 1) return false;
    return !child->inside && !child->status.ended;
}

/* Sets aside what a queue that holds a token has been given, so that its reader gets that token. */
static void delay(epi_lowering *l, epi_channel *c) {
    const epi_symbolic held = epi_lower_held(l, &c->token), given = epi_lower_channel(l, c);
    if (epi_symbolic_is_absent(held)) return;
    *epi_trace_note(l, c) = given;
    epi_lower_put(l, c, held);
}

static void delay_outputs(epi_lowering *l, const epi_actor *child) {
    for (const epi_live_port *p = child->ports; p < child->ports + child->port_count; p++)
        for (int i = 0; i < p->senders; i++)
            for (int k = 0; k < p->out[i].receivers.count; k++)
                delay(l, &child->run->channels[p->out[i].receivers.items[k]]);
}

bool epi_sdf_trace(epi_lowering *l, epi_actor *self, const epi_list *batches) {
    const bool is_first = !epi_lower_is_second_pass(l);
    epi_channel *channels = epi_inside_channels(self);
    for (int i = 0; is_first && i < self->unit->receivers; i++) {
        if (epi_channel_count(&channels[i]) > 1 || epi_is_present(channels[i].memory)) return false;
        delay(l, &channels[i]);
    }
    epi_lower_pass(l, EPI_IN);
    for (int i = 0; i < epi_list_count(batches); i++) {
        const epi_sdf_batch *batch = epi_list_at(batches, i);
        epi_actor *child = self->children[batch->child];
        if (batch->count != 1 || !is_single_rate(child) ||
            !epi_lower_child(l, child, (epi_symbolic){EPI_ABSENT}))
            return false;
        if (is_first) delay_outputs(l, child);
    }
    epi_lower_pass(l, EPI_OUT);
    for (int i = 0; !is_first && i < self->unit->receivers; i++) {
        epi_channel *c = &channels[i];
        const bool holds = epi_is_present(c->token);
        const epi_symbolic given = holds ? *epi_trace_note(l, c) : epi_lower_channel(l, c);
        if (given.kind <= EPI_UNKNOWN) return false;
        if (holds) epi_trace_hold(l, &c->token, given);
    }
    return self->inside->rate == 1;
}
