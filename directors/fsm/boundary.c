/* What enters and leaves a modal model, and which of its outputs are known to be absent. */
#include "directors/fsm/modal.h"

static epi_channel *receiver_at(const epi_actor *self, int port, int channel, int index) {
    return &self->run->channels[self->ports[port].out[channel].receivers.items[index]];
}

static int count_receivers(const epi_actor *self, int port, int channel) {
    return channel < epi_fanout(self, port) ? self->ports[port].out[channel].receivers.count : 0;
}

int epi_modal_inner_port(const epi_actor *self, int port, int channel, const epi_actor *child) {
    const epi_model *model = self->run->model;
    if (!(self->ports[port].flags & EPI_OUT)) {
        for (int i = 0; i < count_receivers(self, port, channel); i++) {
            const epi_channel *c = receiver_at(self, port, channel, i);
            if (c->reader == child) return model->receivers.items[c->index].at.port;
        }
    } else if (channel < epi_width(self, port)) {
        const epi_ints senders =
            model->receivers.items[self->ports[port].in[channel].index].senders;
        for (int i = 0; i < senders.count; i++) {
            const epi_endpoint at = model->senders.items[senders.items[i]].at;
            if (at.unit == child->unit->index) return at.port;
        }
    }
    return -1;
}

void epi_modal_deliver(epi_actor *self, int port, int channel, epi_value v) {
    const epi_modal *plan = self->plan;
    const bool *feeds = plan->feeds[epi_state_of(epi_controller(self))->current];
    for (int i = 0; i < count_receivers(self, port, channel); i++) {
        epi_channel *c = receiver_at(self, port, channel, i);
        const int rank = c->reader->rank;
        const bool is_child =
            rank >= 0 && rank < self->child_count && self->children[rank] == c->reader;
        if (!is_child || feeds[rank]) epi_put(c, v);
    }
}

void epi_modal_pass_inputs(epi_actor *self) {
    for (int port = 0; port < self->port_count; port++) {
        const epi_live_port *p = &self->ports[port];
        if ((p->flags & (EPI_IN | EPI_OUT)) != EPI_IN) continue;
        for (int i = 0; i < p->receivers || i < p->senders; i++)
            epi_modal_deliver(self, port, i,
                              p->flags & EPI_PARAMETER ? epi_in_at(self, port, i)
                                                       : epi_take(self, port, i));
    }
}

void epi_modal_empty_cells(epi_actor *self) {
    const epi_ints cells = ((const epi_modal *)self->plan)->cells;
    for (int i = 0; i < cells.count; i++) epi_channel_reset(&self->run->channels[cells.items[i]]);
}

static bool is_absent(epi_actor *self, int port, int channel, epi_firing firing);

/* A sub-machine can tell even while a preemptive guard keeps it from firing. */
static bool sub_machine_is_silent(epi_actor *self, epi_actor *sub, int port, int channel,
                                  epi_firing firing) {
    const int inner = epi_modal_inner_port(self, port, channel, sub);
    if (inner < 0 || channel >= epi_width(sub, inner)) return true;
    if (sub->def->directing->receivers != EPI_LATEST) return false;
    if (!epi_list_has(&epi_state_of(epi_controller(self))->fired, sub->unit->index)) {
        epi_modal_ready(sub, NULL);
        epi_modal_pass_inputs(sub);
        epi_machine_read(epi_controller(sub));
    }
    return is_absent(sub, inner, channel, firing);
}

static bool refinements_are_silent(epi_actor *self, int port, int channel, epi_firing firing) {
    const epi_actor *m = epi_controller(self);
    const epi_mode *mode = epi_current_mode(m);
    if (epi_state_of(m)->preempted || mode->final) return true;
    if (!mode->nests && epi_known(self, port, channel)) return true;
    for (int i = 0; i < mode->refinements.count; i++) {
        epi_actor *refinement = epi_refinement(m, mode->refinements, i);
        if (refinement->status.ended) continue;
        if (!mode->nests || !sub_machine_is_silent(self, refinement, port, channel, firing))
            return false;
    }
    return true;
}

static bool is_absent(epi_actor *self, int port, int channel, epi_firing firing) {
    const epi_actor *equations = epi_modal_equations(self);
    if (equations && epi_modal_inner_port(self, port, channel, equations) >= 0) return false;
    if (epi_has_new(self, port, channel) || !refinements_are_silent(self, port, channel, firing))
        return false;
    epi_actor *m = epi_controller(self);
    const int inner = epi_modal_inner_port(self, port, channel, m);
    return firing == EPI_REFINEMENTS_ONLY || inner < 0 || epi_machine_leaves_unwritten(m, inner);
}

/* The absence of a sub-machine does not erase what another refinement has written. */
static void send_absence(epi_actor *self, int port, int channel) {
    for (int i = 0; i < count_receivers(self, port, channel); i++) {
        epi_channel *c = receiver_at(self, port, channel, i);
        if (c->kind != EPI_LATEST || !epi_is_present(c->token)) epi_put(c, epi_absent());
    }
}

/* Once all inputs are known, a fixed-point director makes what is unwritten absent by itself. */
static bool must_assert_absence(const epi_actor *self) {
    if (!self->parent) return false;
    return self->parent->def->directing->receivers == EPI_LATEST || !epi_inputs_known(self);
}

static bool is_withheld(const epi_actor *self, int port, int channel) {
    const epi_actor *m = epi_controller(self);
    const epi_list *withheld = &epi_state_of(m)->withheld;
    return epi_list_count(withheld) &&
           epi_list_has(withheld, epi_modal_inner_port(self, port, channel, m));
}

/* A sub-machine that may yet write an output also holds back what another refinement wrote. */
void epi_modal_pass_outputs(epi_actor *self, epi_firing firing) {
    epi_actor *m = epi_controller(self);
    const epi_list *withheld = &epi_state_of(m)->withheld;
    for (int i = 0; i < epi_list_count(withheld); i++)
        epi_broadcast(m, epi_int_at(withheld, i), epi_unknown());
    const bool asserts = must_assert_absence(self);
    for (int port = 0; port < self->port_count; port++)
        for (int i = 0; self->ports[port].flags & EPI_OUT && i < epi_width(self, port); i++) {
            const epi_value v = epi_take(self, port, i);
            if (epi_is_present(v) || is_withheld(self, port, i))
                epi_send_at(self, port, i, v);
            else if (asserts && is_absent(self, port, i, firing))
                send_absence(self, port, i);
        }
}
