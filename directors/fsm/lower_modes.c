/* A hybrid modal model on the tape: all its refinements are there, each switched on by its states,
 * so that a transition only changes registers. */
#include "directors/fsm/hybrid.h"
#include "kernel/trace.h"

static const epi_symbolic absent = {EPI_ABSENT}, unknown = {EPI_UNKNOWN};

typedef struct {
    epi_lowering *l;
    epi_actor *self, *m;
    const epi_machine *machine;
    bool *covered;       /* by state: whether the tape can stand in for it */
    epi_symbolic *given; /* by receiver of the modal model: what its equations send there */
    bool waits;          /* for an input, in a feedback loop */
} lowering;

static void pass_inputs(lowering *g) {
    const epi_actor *self = g->self;
    epi_lower_pass(g->l, EPI_IN);
    for (int port = 0; port < self->port_count; port++)
        for (int i = 0; self->ports[port].flags & EPI_IN && i < epi_width(self, port); i++)
            g->waits |= epi_lower_in(g->l, port, i).kind == EPI_UNKNOWN;
}

static bool refines(const epi_mode *mode, int unit) {
    return !mode->final && epi_ints_have(mode->refinements, unit);
}

static void lower_refinement(lowering *g, int unit) {
    epi_tape *tape = epi_lower_tape(g->l);
    const epi_mode *modes = g->machine->modes.items;
    epi_symbolic active = epi_symbolic_constant(tape, epi_bool(false));
    for (int i = 0; i < g->machine->modes.count; i++)
        if (refines(&modes[i], unit))
            active = epi_symbolic_binary(tape, EPI_LOGICAL_OR, active,
                                         epi_lower_is_current(g->l, g->m, i));
    epi_actor *refinement = &g->self->run->actors[unit];
    const bool lowered = refinement->inside && epi_lower_child(g->l, refinement, active) &&
                         !refinement->status.ended;
    for (int i = 0; !lowered && i < g->machine->modes.count; i++)
        if (refines(&modes[i], unit)) g->covered[i] = false;
}

static int place_of(const lowering *g, int port, int channel) {
    return g->self->ports[port].in[channel].index - g->self->unit->first_receiver;
}

static void read_equations(lowering *g) {
    const epi_actor *self = g->self, *equations = epi_modal_equations(self);
    g->given = EPI_NEW(self->cx, epi_symbolic, self->unit->receivers);
    for (int port = 0; port < self->port_count; port++)
        for (int i = 0; self->ports[port].flags & EPI_OUT && i < epi_width(self, port); i++)
            if (epi_modal_inner_port(self, port, i, equations) >= 0)
                g->given[place_of(g, port, i)] = epi_lower_channel(g->l, &self->ports[port].in[i]);
}

/* The last write wins, except that the absence of a sub-machine erases nothing. */
static epi_symbolic output_in(const lowering *g, int mode, int port, int channel) {
    const epi_mode *state = &g->machine->modes.items[mode];
    if (!g->covered[mode] || g->self->unit->ports[port].default_param >= 0) return unknown;
    epi_symbolic output = g->given ? g->given[place_of(g, port, channel)] : absent;
    for (int i = 0; !state->final && i < state->refinements.count; i++) {
        const epi_actor *refinement = epi_refinement(g->m, state->refinements, i);
        const int inner = epi_modal_inner_port(g->self, port, channel, refinement);
        if (inner < 0 || channel >= epi_width(refinement, inner)) continue;
        if (refinement->unit->ports[inner].default_param >= 0) return unknown;
        const epi_symbolic w = epi_lower_channel(g->l, &refinement->ports[inner].in[channel]);
        const bool erases = epi_is_fed(refinement, inner) && !epi_has_modes(refinement->unit);
        if (erases || !epi_symbolic_is_absent(w)) output = w;
    }
    return output.kind > EPI_UNKNOWN ? epi_symbolic_convert(output, epi_port_type(g->self, port))
                                     : output;
}

/* A symbolic value is of one kind, so the states that differ in that from the current one are left
 * out. */
static epi_symbolic select_output(const lowering *g, int port, int channel, bool *agree) {
    const int current = epi_state_of(g->m)->current;
    epi_symbolic output = output_in(g, current, port, channel);
    for (int i = 0; output.kind != EPI_UNKNOWN && i < g->machine->modes.count; i++) {
        const epi_symbolic w = output_in(g, i, port, channel);
        if (w.kind == EPI_UNKNOWN && g->covered[i] && g->waits) return unknown;
        if (w.kind != output.kind)
            agree[i] = false;
        else if (w.term != output.term || w.array != output.array)
            output = epi_symbolic_select(epi_lower_tape(g->l), epi_lower_is_current(g->l, g->m, i),
                                         w, output);
    }
    return output;
}

/* The controller reads the output too, and so does the model around a sub-machine. */
static void put_output(const lowering *g, int port, int channel, epi_symbolic w) {
    const int inner = epi_modal_inner_port(g->self, port, channel, g->m);
    if (inner >= 0 && channel < epi_width(g->m, inner))
        epi_lower_put(g->l, &g->m->ports[inner].in[channel], w);
    epi_lower_put(g->l, &g->self->ports[port].in[channel], w);
    epi_lower_out(g->l, port, channel, w);
}

static bool can_be_suspended(const epi_actor *self) {
    if (!epi_has_modes(self->parent->unit)) return false;
    const epi_machine *outer = epi_controller(self->parent)->plan;
    for (int i = 0; i < outer->modes.count; i++)
        if (outer->modes.items[i].flags & EPI_HISTORY) return true;
    return false;
}

static bool *all_true(epi_ctx *cx, int count) {
    return memset(EPI_NEW(cx, bool, count), true, (size_t)count);
}

bool epi_hybrid_lower(epi_lowering *l, epi_actor *self) {
    epi_actor *m = epi_controller(self);
    const epi_machine *p = m->plan;
    /* Refinements may feed each other only where the file does the wiring. The clock of a
     * sub-machine that Ptolemy II has suspended does not follow its anchor. */
    if (!epi_node_member(self->unit->node, EPI_PROPERTY, "directorClass")) return false;
    if (can_be_suspended(self) && epi_has_quirk(self, EPI_QUIRK_SUB_MACHINE_RUNS)) return false;

    lowering g = {l, self, m, p, all_true(self->cx, p->modes.count)};
    bool *agree = all_true(self->cx, p->modes.count);
    epi_lower_clock(l, absent);
    pass_inputs(&g);
    if (epi_modal_equations(self)) {
        if (!epi_lower_child(l, epi_modal_equations(self), absent)) return false;
        read_equations(&g);
    }
    for (int i = 0; i < p->refinements.count; i++) lower_refinement(&g, p->refinements.items[i]);
    for (int port = 0; port < self->port_count; port++)
        for (int i = 0; self->ports[port].flags & EPI_OUT && i < epi_width(self, port); i++)
            put_output(&g, port, i, select_output(&g, port, i, agree));
    if (!epi_lower_is_second_pass(l)) return true;

    bool sleeps = epi_lower_child(l, m, absent);
    for (int i = 0; i < p->modes.count; i++)
        if (!g.covered[i] || !agree[i]) sleeps &= epi_lower_without(l, m, i);
    return sleeps;
}

bool epi_trace_mode(epi_lowering *l, epi_actor *self, int mode) {
    epi_actor *m = epi_controller(self);
    const epi_machine *p = m->plan;
    const epi_ints refinements = p->modes.items[mode].refinements;
    lowering g = {l, self, m, p, all_true(self->cx, p->modes.count)};
    pass_inputs(&g);
    if (epi_modal_equations(self)) {
        if (!epi_trace_child(l, epi_modal_equations(self))) return false;
        read_equations(&g);
    }
    for (int i = 0; i < refinements.count; i++)
        if (!epi_lower_child(l, epi_refinement(m, refinements, i), absent)) return false;
    for (int port = 0; port < self->port_count; port++)
        for (int i = 0; self->ports[port].flags & EPI_OUT && i < epi_width(self, port); i++)
            put_output(&g, port, i, output_in(&g, mode, port, i));
    return !g.waits;
}
