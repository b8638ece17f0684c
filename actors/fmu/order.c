/* Which inputs an FMU's outputs wait for: in a run, and while it is initialized.
 *
 * An input that a start depends on is waited for unless it is fed back from the FMU, for many FMUs
 * say that everything depends on everything. Such a start is checked afterwards. */
#include "actors/fmu/fmu.h"
#include "kernel/director.h"

static bool lists(const epi_fmu_dependencies *list, const epi_fmu_variable *input) {
    for (int i = 0; i < list->on.count; i++)
        if (list->on.items[i] == input) return true;
    return !list->are_listed;
}

static bool feeds_through(const epi_fmu_link *output, const epi_fmu_variable *input) {
    const epi_fmu_variable *v = output->sized.variable;
    return !v->is_state && lists(&v->dependencies, input);
}

/* NULL unless the port is a connected input. */
static const epi_fmu_variable *input_at(const epi_unit *unit, int port) {
    const epi_fmu_plan *plan = unit->plan;
    if (!unit->ports[port].receivers) return NULL;
    return epi_table_get(&plan->binary.description->by_label, NULL,
                         unit->ports[port].node->site.name);
}

void epi_fmu_order_outputs(epi_elab *e, epi_unit *unit, epi_fmu_plan *plan) {
    for (int i = 0; i < unit->port_count && plan->binary.interface == EPI_MODEL_EXCHANGE; i++) {
        const epi_fmu_variable *input = input_at(unit, i);
        for (int j = 0; input && j < plan->outputs.count; j++) {
            epi_fmu_link *output = &plan->outputs.items[j];
            if (!feeds_through(output, input)) continue;
            unit->ports[i].flags &= ~(unsigned)EPI_LATE;
            EPI_APPEND(epi_elab_ctx(e), output->needs, i);
            EPI_APPEND(epi_elab_ctx(e), output->first_needs, i);
        }
    }
}

typedef struct {
    epi_ctx *cx;
    bool *seen; /* by receiver */
    epi_ints open;
} search;

static void visit(search *s, const epi_port *port) {
    for (int i = port->first_receiver; i < port->first_receiver + port->receivers; i++) {
        if (!s->seen[i]) EPI_APPEND(s->cx, s->open, i);
        s->seen[i] = true;
    }
}

static bool holds(const epi_unit *outer, const epi_unit *unit) {
    while (unit && unit != outer) unit = unit->parent;
    return unit;
}

/* Whether what comes into a port may wait for the unit's own outputs. */
static bool is_fed_back(epi_elab *e, const epi_unit *unit, int port) {
    const epi_model *model = epi_elab_model(e);
    search s = {epi_elab_ctx(e), EPI_NEW(epi_elab_ctx(e), bool, model->receivers.count)};
    visit(&s, &unit->ports[port]);
    while (s.open.count) {
        const epi_ints *senders = &model->receivers.items[s.open.items[--s.open.count]].senders;
        for (int i = 0; i < senders->count; i++) {
            const epi_endpoint at = model->senders.items[senders->items[i]].at;
            const epi_unit *source = model->units.items[at.unit];
            const bool is_outside = !(source->ports[at.port].flags & EPI_OUT);
            if (!is_outside && holds(source, unit)) return true;
            const unsigned late = source->traits & EPI_NON_STRICT ? EPI_LATE : 0;
            for (int j = 0; j < source->port_count; j++)
                if (is_outside ? j == at.port
                               : (source->ports[j].flags & (EPI_IN | late)) == EPI_IN)
                    visit(&s, &source->ports[j]);
        }
    }
    return false;
}

void epi_fmu_order_start(epi_elab *e, epi_unit *unit, epi_fmu_plan *plan) {
    bool *in_loop = EPI_NEW(epi_elab_ctx(e), bool, unit->port_count), is_cyclic = false;
    for (int i = 0; i < unit->port_count; i++) {
        in_loop[i] = input_at(unit, i) && is_fed_back(e, unit, i);
        is_cyclic |= in_loop[i] && !(unit->ports[i].flags & EPI_LATE);
    }
    /* In a cycle, a fixed point goes output by output only if no input is late; DE cannot at all.
     */
    if (is_cyclic && unit->parent->def->directing->domain == EPI_DOMAIN_DE) return;
    for (int i = 0; i < unit->port_count; i++) {
        const epi_fmu_variable *input = input_at(unit, i);
        if (is_cyclic) unit->ports[i].flags &= ~(unsigned)EPI_LATE;
        for (int j = 0; input && j < plan->outputs.count; j++) {
            epi_fmu_link *output = &plan->outputs.items[j];
            if (!lists(&output->sized.variable->initial_dependencies, input)) continue;
            if (in_loop[i] && !feeds_through(output, input)) output->loop = input;
            if (in_loop[i]) continue;
            unit->ports[i].flags &= ~(unsigned)EPI_LATE;
            EPI_APPEND(epi_elab_ctx(e), output->first_needs, i);
        }
    }
}

/* Inputs that no output waits for go together, apart from the rest. An actor is fired as early as
 * its earliest output, so those that lead nowhere are said to depend on everything. */
void epi_fmu_depend(epi_ctx *cx, const epi_unit *unit, const epi_actor *live, epi_causality *c) {
    const epi_fmu_plan *plan = unit->plan;
    for (int out = 0; out < c->ports; out++)
        for (int in = 0; in < c->ports; in++)
            c->depends[out * c->ports + in] =
                unit->ports[out].flags & EPI_OUT && unit->ports[in].flags & EPI_IN;
    for (int i = 0; i < plan->outputs.count; i++) {
        const epi_fmu_link *output = &plan->outputs.items[i];
        memset(&c->depends[(size_t)output->port * (size_t)c->ports], 0, (size_t)c->ports);
        for (int j = 0; j < output->first_needs.count; j++)
            c->depends[output->port * c->ports + output->first_needs.items[j]] = true;
    }
    int leaders[2] = {-1, -1};
    for (int i = 0; i < c->ports; i++) {
        if (!(unit->ports[i].flags & EPI_IN)) continue;
        int *leader = &leaders[(unit->ports[i].flags & EPI_LATE) != 0];
        c->group[i] = *leader < 0 ? (*leader = i) : *leader;
    }
}
