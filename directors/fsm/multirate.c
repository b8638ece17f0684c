/* The director of a modal model that takes its dataflow rates from its current refinement. */
#include "directors/fsm/modal.h"

static epi_actor *current_refinement(const epi_actor *self) {
    const epi_actor *m = epi_controller(self);
    const epi_mode *mode = epi_current_mode(m);
    if (!self->parent) epi_fail(self, "a MultirateFSMDirector must be inside another director");
    if (mode->refinements.count != 1 || mode->flags & EPI_PREEMPTIVE)
        epi_raise_at(self->cx, EPI_FAULT_MODEL, &mode->node->site,
                     "under a MultirateFSMDirector, a state that is not transient needs exactly "
                     "one refinement, and can have no preemptive transition");
    return epi_refinement(m, mode->refinements, 0);
}

static void rates(epi_actor *self, int port, epi_rates *result) {
    epi_actor *refinement = current_refinement(self);
    const int inner = epi_modal_inner_port(self, port, 0, refinement);
    if (inner >= 0) *result = epi_port_rates(refinement, inner);
}

static bool is_output(const epi_actor *self, int port) { return self->ports[port].flags & EPI_OUT; }

static void send_tokens(epi_actor *self, int port, int count) {
    for (int i = 0; i < epi_width(self, port); i++) {
        if (!epi_has(self, port, i, count))
            epi_fail(self, "the current state must produce %d tokens at '%s', but made only %d",
                     count, self->unit->ports[port].node->site.name,
                     epi_channel_count(&self->ports[port].in[i]));
        for (int j = 0; j < count; j++) epi_send_at(self, port, i, epi_take(self, port, i));
    }
}

static void discard_inputs(epi_actor *child) {
    for (int i = 0; i < child->input_count; i++) epi_channel_reset(&child->inputs[i]);
}

static void start(epi_actor *self, void *state) {
    epi_modal_start_children(self);
    self->clock->stale_order = true;
    for (int port = 0; port < self->port_count; port++)
        if (is_output(self, port)) send_tokens(self, port, epi_port_rates(self, port).initial);
}

static void take_tokens(epi_actor *self, int port, int count) {
    for (int i = 0; i < epi_width(self, port); i++)
        for (int j = 0; j < count && epi_has(self, port, i, 1); j++)
            epi_modal_deliver(self, port, i, epi_take(self, port, i));
}

static void fire(epi_actor *self, void *state) {
    discard_inputs(current_refinement(self));
    discard_inputs(epi_controller(self));
    for (int port = 0; port < self->port_count; port++)
        if ((self->ports[port].flags & (EPI_IN | EPI_OUT | EPI_PARAMETER)) == EPI_IN)
            take_tokens(self, port, epi_port_rates(self, port).rate);
    epi_machine_fire(epi_controller(self));
    for (int port = 0; port < self->port_count; port++)
        if (is_output(self, port)) send_tokens(self, port, epi_port_rates(self, port).rate);
}

static void commit(epi_actor *self, void *state) {
    epi_actor *m = epi_controller(self);
    const bool changes = epi_list_count(&epi_state_of(m)->chain);
    if (!epi_postfire(m)) epi_end(self);
    for (const epi_actor *a = self; changes && !self->status.ended && a->parent; a = a->parent)
        a->clock->stale_order = true;
}

static const epi_directing directing = {
    .domain = EPI_DOMAIN_MODAL,
    .receivers = EPI_QUEUE,
    .has_microsteps = true,
    .next_time = epi_modal_next_time,
};

const epi_class epi_multirate_fsm_director_class = {
    .name = "ptolemy.domains.modal.kernel.MultirateFSMDirector",
    .doc = "Runs a modal model whose dataflow rates are those of its current refinement, so that "
           "an enclosing SDF director schedules again after a transition.",
    EPI_MODAL_HOOKS,
    .start = start,
    .fire = fire,
    .commit = commit,
    .rates = rates,
    .directing = &directing,
};
