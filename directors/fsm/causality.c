/* Which outputs of a machine or a modal model depend at once on which inputs. */
#include "directors/fsm/modal.h"

static bool resolves_signals(const epi_unit *modal) {
    for (int i = 0; i < modal->children.count; i++) {
        const epi_unit *child = modal->children.items[i];
        if (!child->def->directing) continue;
        if (epi_has_modes(child) ? !resolves_signals(child)
                                 : child->def->directing->receivers != EPI_CELL)
            return false;
    }
    return true;
}

/* A machine is looked into only where signals may be unknown. */
static bool is_coarse(const epi_machine *p) {
    const epi_unit *parent = p->unit->parent;
    return p->controls ? !resolves_signals(parent) : parent->def->directing->receivers != EPI_CELL;
}

/* The state to consider, if the machine's causality depends on it, and otherwise -1. */
static int considered_mode(const epi_machine *p, const epi_actor *m) {
    if (!p->state_dependent) return -1;
    return m ? epi_state_of(m)->current : p->initial;
}

void epi_machine_causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live,
                           epi_causality *c) {
    const epi_machine *p = unit->plan;
    if (is_coarse(p)) return;
    const int mode = considered_mode(p, live);
    bool *grouped = EPI_NEW(cx, bool, c->ports), has_parameter_port = false;
    memset(c->depends, 0, (size_t)c->ports * (size_t)c->ports);
    for (int i = 0; i < p->transitions.count; i++) {
        const epi_transition *t = &p->transitions.items[i];
        for (int j = 0; (mode < 0 || t->from == mode) && j < t->mentions.count; j++) {
            const int input = p->inputs.items[t->mentions.items[j]].port;
            grouped[input] = true;
            for (int k = 0; k < t->output_actions.count; k++)
                c->depends[t->output_actions.items[k].port * c->ports + input] = true;
        }
    }
    for (int i = 0; i < c->ports; i++) has_parameter_port |= unit->ports[i].flags & EPI_PARAMETER;
    for (int i = 0, first = -1; i < c->ports; i++) {
        const bool joins = unit->ports[i].flags & EPI_IN && (grouped[i] || has_parameter_port);
        if (joins && first < 0) first = i;
        c->group[i] = joins ? first : i;
    }
}

void epi_modal_causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live,
                         epi_causality *c) {
    const epi_modal *plan = unit->plan;
    const epi_machine *p = unit->children.items[plan->controller]->plan;
    const int mode = considered_mode(p, live ? epi_controller(live) : NULL);
    if (mode < 0)
        epi_causality_by_paths(cx, plan->model, unit, live, c);
    else
        epi_causality_by_active_paths(cx, plan->model, unit, live, plan->feeds[mode], c);
}
